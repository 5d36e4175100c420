#include "readers/decoder/command.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

const char *decoder_path_from(const char *file, const char *installed, char path[PATH_MAX])
{
    const char *slash = strrchr(file, '/');
    if (!slash)
        return NULL;
    int folder = (int)(slash - file);
    int length = snprintf(path, PATH_MAX, "%.*s/wavelint-decode", folder, file);
    if (access(path, F_OK))
        length = snprintf(path, PATH_MAX, "%.*s/%s/wavelint-decode", folder, file, installed);
    return length < PATH_MAX ? path : NULL;
}
