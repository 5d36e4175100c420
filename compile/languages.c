#include "compile/languages.h"

#include <strings.h>

#include "base/text.h"

static const struct source_type source_types[] = {
    {".hip", "hip", LANGUAGE_HIP},        {".cu", "hip", LANGUAGE_HIP},
    {".cpp", "hip", LANGUAGE_HIP},        {".cc", "hip", LANGUAGE_HIP},
    {".cxx", "hip", LANGUAGE_HIP},        {".cuh", "hip", LANGUAGE_HIP},
    {".hpp", "hip", LANGUAGE_HIP},        {".cl", "cl", LANGUAGE_OPENCL},
    {".clcpp", "clcpp", LANGUAGE_OPENCL}, {".ll", "ir", LANGUAGE_IR},
    {".bc", "ir", LANGUAGE_IR},
};

const struct source_type *source_type_of(const char *path)
{
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < COUNT_OF(source_types); i++)
        if (!strcasecmp(dot, source_types[i].suffix))
            return &source_types[i];
    return NULL;
}

const struct source_type *source_type_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(source_types); i++)
        if (!strcmp(name, source_types[i].name))
            return &source_types[i];
    return NULL;
}
