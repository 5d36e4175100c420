/* No format records which headers are a library's, so that is judged from the paths in a chain. */
#include "readers/source/frames.h"

#include "readers/text/spans.h"

/* Wherever one of these stands in a path, the file came with the system, ROCm or a compiler. */
static const char *const system_folders[] = {
    "/usr/include/",
    "/usr/local/include/",
    "/usr/local/cuda",
    "/opt/rocm/",
    "/opt/rocm-",
    "/lib/clang/",
    "/lib/gcc/",
    "/include/c++/",
    "/include/hip/",
    "/device-libs/",
    "/triton/language/",
    "/triton/experimental/",
    "/torch/_inductor/runtime/",
};

static const char *const package_folders[] = {"/site-packages/", "/dist-packages/"};

/* Below the user's folder, these hold the code of others. */
static const char *const library_folders[] = {
    "/include/", "/third_party/", "/third-party/", "/thirdparty/", "/3rdparty/",   "/external/",
    "/extern/",  "/vendor/",      "/deps/",        "/_deps/",      "/submodules/",
};

/* Files that are compiled or run, and not included. */
static const char *const main_endings[] = {".hip", ".cu", ".cpp", ".cc",
                                           ".cxx", ".c",  ".cl",  ".py"};

static void add_steps(struct arena *arena, text_buffer *path, uint32_t *fixed, const char *steps)
{
    while (*steps) {
        struct span step = {steps, strcspn(steps, "/")};
        steps += step.length + (steps[step.length] == '/');
        bool goes_up = span_is(step, "..");
        if (goes_up && path->count > *fixed) {
            for (path->count--; path->count > *fixed && path->items[path->count - 1] != '/';)
                path->count--;
        } else if (step.length && !span_is(step, ".")) {
            text_append(arena, path, step);
            text_append(arena, path, span_of("/"));
            *fixed = goes_up ? path->count : *fixed;
        }
    }
}

const char *source_path(struct arena *arena, const char *folder, const char *name)
{
    bool has_drive = *name && name[1] == ':';
    if (!folder || *name == '/' || has_drive)
        folder = "";
    if (!*name || strnlen(folder, LONGEST_PATH) + strnlen(name, LONGEST_PATH + 1) > LONGEST_PATH)
        return "";
    text_buffer path = {0};
    text_append(arena, &path, span_of(*(*folder ? folder : name) == '/' ? "/" : ""));
    uint32_t fixed = path.count;
    add_steps(arena, &path, &fixed, folder);
    add_steps(arena, &path, &fixed, name);
    arena_spend(arena, path.count / 16);
    path.items[path.count ? path.count - 1 : 0] = '\0';
    return path.items;
}

const char *source_function(struct arena *arena, const char *name)
{
    int length = name ? (int)strnlen(name, LONGEST_FUNCTION + 1) : 0;
    if (length <= LONGEST_FUNCTION)
        return length ? arena_string(arena, span_of(name)) : NULL;
    const char *bracket = memchr(name, '<', LONGEST_FUNCTION);
    return bracket ? arena_printf(arena, "%.*s<...>", (int)(bracket - name), name)
                   : arena_printf(arena, "%.*s...", LONGEST_FUNCTION, name);
}

/* What follows the first of the folders that the path goes through, or NULL. */
static const char *past_any(const char *path, const char *const *folders, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t length = strlen(folders[i]);
        if (!strncmp(path, folders[i] + 1, length - 1))
            return path + length - 1;
        const char *found = strstr(path, folders[i]);
        if (found)
            return found + length;
    }
    return NULL;
}

static bool is_main_file(const char *path)
{
    const char *ending = strrchr(path, '.');
    for (size_t i = 0; ending && i < COUNT_OF(main_endings); i++)
        if (!strcmp(ending, main_endings[i]))
            return true;
    return false;
}

/* Beside the user's file, or below it in no library's folder. */
static bool is_near(const char *path, const char *users)
{
    const char *slash = strrchr(users, '/');
    size_t folder = slash ? (size_t)(slash + 1 - users) : 0;
    return !strncmp(path, users, folder) && path[folder] != '/' &&
           !past_any(path + folder, library_folders, COUNT_OF(library_folders));
}

static bool is_in_library(const char *path, const struct source_frame *callers)
{
    if (past_any(path, system_folders, COUNT_OF(system_folders)))
        return true;
    /* The installed package that holds the kernel is the one being checked. */
    const char *package = past_any(path, package_folders, COUNT_OF(package_folders));
    size_t package_end = package ? (size_t)(package - path) + strcspn(package, "/") + 1 : 0;
    bool has_user = false;
    for (const struct source_frame *caller = callers; caller; caller = caller->caller) {
        if (caller->in_library)
            continue;
        has_user = true;
        if (package ? !strncmp(path, caller->file, package_end) : is_near(path, caller->file))
            return false;
    }
    return has_user && (package || !is_main_file(path));
}

const struct source_frame *source_frame_add(struct arena *arena, struct source_frame frame)
{
    if (!frame.file || !*frame.file || !frame.line)
        return frame.caller;
    uint32_t depth = 0;
    for (const struct source_frame *caller = frame.caller; caller; caller = caller->caller)
        depth++;
    if (frame.caller && depth == MAX_INLINING)
        frame.caller = frame.caller->caller;
    arena_spend(arena, (depth + 1) * (uint32_t)(strlen(frame.file) / 16 + 1));
    frame.in_library = is_in_library(frame.file, frame.caller);
    struct source_frame *added = ARENA_NEW(arena, struct source_frame, 1);
    *added = frame;
    return added;
}
