#include "readers/suffixes.h"

#include <strings.h>

#include "base/text.h"

/* Compared without regard to case. */
static const struct suffix suffixes[] = {
    {".s", INPUT_TEXT, true},
    {".asm", INPUT_TEXT, true},
    {".amdgcn", INPUT_TEXT, true},
    {".gcn", INPUT_TEXT, true},
    {".mir", INPUT_TEXT, true},
    {".json", INPUT_PARAMS, false},
    {".co", INPUT_CODE_OBJECT, true},
    {".hsaco", INPUT_CODE_OBJECT, true},
    {".hipfb", INPUT_CODE_OBJECT, true},
    {".kpack", INPUT_CODE_OBJECT, true},
    {".o", INPUT_HOST, true},
    {".so", INPUT_HOST, true},
    {".a", INPUT_HOST, true},
    {".elf", INPUT_HOST, true},
    {".out", INPUT_HOST, true},
    {".fatbin", INPUT_HOST, true},
    {".bin", INPUT_HOST, true},
    {".obj", INPUT_HOST, true},
    {".lib", INPUT_HOST, true},
    {".dll", INPUT_HOST, true},
    {".exe", INPUT_HOST, true},
    {".whl", INPUT_HOST, true},
    {".zip", INPUT_HOST, true},
    {".deb", INPUT_HOST, true},
    {".tar", INPUT_HOST, true},
    {".tgz", INPUT_HOST, true},
};

struct suffix suffix_of(const char *path)
{
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < COUNT_OF(suffixes); i++) {
        if (!strcasecmp(dot, suffixes[i].text))
            return suffixes[i];
    }
    const char *tar = strcasestr(basename(path), ".tar.");
    if (tar && tar + strlen(".tar") == dot)
        return (struct suffix){".tar", INPUT_HOST, true};
    const char *version = strcasestr(basename(path), ".so.");
    if (version && !version[strlen(".so") + strspn(version + strlen(".so"), ".0123456789")])
        return (struct suffix){".so", INPUT_HOST, true};
    return (struct suffix){"", INPUT_TEXT, false};
}

bool is_source_name(const char *path)
{
    struct suffix suffix = suffix_of(path);
    return suffix.sought && suffix.kind == INPUT_TEXT;
}
