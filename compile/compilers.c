#include "compile/compilers.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    NEWEST_CLANG = 40,
    OLDEST_CLANG = 15,
};

/* What CMake, hipcc and Clang's driver heed, and the compiler's place under each. */
static const struct {
    const char *variable, *within;
} named_places[] = {
    {"HIP_CLANG_PATH", "/clang"},
    {"ROCM_PATH", "/llvm/bin/clang"},
    {"HIP_PATH", "/llvm/bin/clang"},
};

static const char *program_at(struct arena *arena, const char *folder, const char *name)
{
    const char *path = arena_printf(arena, "%s%s", folder, name);
    return access(path, X_OK) ? NULL : path;
}

/* A distribution's plain `clang` is often too old for the processors of the day. */
static const char *compiler_in(struct arena *arena, const char *folder, enum language language)
{
    const char *path = language == LANGUAGE_HIP ? program_at(arena, folder, "/hipcc") : NULL;
    if (!path)
        path = program_at(arena, folder, "/amdclang");
    for (int release = NEWEST_CLANG; !path && release >= OLDEST_CLANG; release--)
        path = program_at(arena, folder, arena_printf(arena, "/clang-%d", release));
    return path ? path : program_at(arena, folder, "/clang");
}

/* A relative folder of PATH could be one of the project's. */
static const char *compiler_on_path(struct arena *arena, enum language language)
{
    const char *path = NULL;
    const char *folders = getenv("PATH");
    char *rest = arena_string(arena, span_of(folders ? folders : ""));
    for (const char *folder; !path && (folder = strsep(&rest, ":"));)
        path = *folder == '/' ? compiler_in(arena, folder, language) : NULL;
    return path;
}

const char *find_compiler(struct arena *arena, enum language language)
{
    const char *path = language == LANGUAGE_HIP ? getenv("HIPCXX") : NULL;
    if (path && *path)
        return path;
    path = NULL;
    for (size_t i = 0; !path && i < COUNT_OF(named_places); i++) {
        const char *folder = getenv(named_places[i].variable);
        if (folder && *folder)
            path = program_at(arena, folder, named_places[i].within);
    }
    if (!path)
        path = compiler_on_path(arena, language);
    return path ? path : program_at(arena, "/opt/rocm", "/llvm/bin/clang");
}
