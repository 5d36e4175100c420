#include "cli/inputs/file_names.h"

#include <unistd.h>

#include "lsp/documents/uri.h"
#include "project/paths.h"

const char *absolute_name(struct arena *arena, const char *path)
{
    const char *working = *path == '/' ? NULL : real_name(arena, ".");
    return path_resolve(arena, working ? working : "", path);
}

const char *name_from(struct arena *arena, const char *folder, const char *path)
{
    const char *whole = absolute_name(arena, path);
    if (path_under(folder, whole))
        return path_under(folder, whole);
    const char *real_folder = real_name(arena, folder), *real = real_name(arena, whole);
    if (real_folder && real && path_under(real_folder, real))
        return path_under(real_folder, real);
    text_buffer name = {0};
    for (; *folder && !path_under(folder, whole); folder = path_resolve(arena, folder, ".."))
        text_append(arena, &name, span_of("../"));
    text_append(arena, &name, span_of(*whole ? path_under(folder, whole) : "."));
    return name.items;
}

const char *checkout_root(struct arena *arena)
{
    const char *working = absolute_name(arena, ".");
    for (const char *folder = working; *folder; folder = path_resolve(arena, folder, ".."))
        if (!access(path_resolve(arena, folder, ".git"), F_OK))
            return folder;
    return working;
}

const char *uri_from(struct arena *arena, const char *root, const char *path)
{
    const char *real = real_name(arena, path);
    const char *whole = root && real && path_under(root, real) ? real : absolute_name(arena, path);
    const char *uri = uri_of_path(arena, *whole ? whole : "/");
    return root && path_under(root, whole) ? uri + strlen(uri_of_path(arena, root)) + 1 : uri;
}
