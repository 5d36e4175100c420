#include "tests/support/scratch.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static struct guard unlimited;
static struct arena arena = {.guard = &unlimited};
static const char *folder;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

__attribute__((destructor)) static void release(void)
{
    if (folder)
        nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    arena_free(&arena);
}

struct arena *test_arena(void)
{
    return &arena;
}

char *test_printf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *string = arena_vprintf(&arena, format, arguments);
    va_end(arguments);
    return string;
}

const char *scratch_folder(void)
{
    if (!folder) {
        /* Not under TMPDIR, which may be too long for the path of a Unix socket. */
        folder = mkdtemp(test_printf("/tmp/wavelint-test-XXXXXX"));
        cr_assert_not_null(folder, "mkdtemp: %s", strerror(errno));
    }
    return folder;
}

const char *scratch_path(const char *name)
{
    char *path = test_printf("%s/%s", scratch_folder(), name);
    for (char *slash = path + strlen(folder); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        cr_assert(!mkdir(path, 0700) || errno == EEXIST, "%s: %s", path, strerror(errno));
        *slash = '/';
    }
    return path;
}

const char *scratch_bytes(const char *name, struct span bytes)
{
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "we");
    cr_assert_not_null(file, "%s: %s", path, strerror(errno));
    if (bytes.length)
        fwrite(bytes.data, 1, bytes.length, file);
    bool failed = ferror(file);
    failed |= fclose(file) != 0;
    cr_assert_not(failed, "cannot write %s", path);
    return path;
}

const char *scratch_file(const char *name, const char *text)
{
    return scratch_bytes(name, span_of(text));
}

struct span read_file(const char *path)
{
    FILE *file = fopen(path, "re");
    cr_assert_not_null(file, "%s: %s", path, strerror(errno));
    text_buffer text = {0};
    char chunk[1 << 16];
    while (!feof(file) && !ferror(file))
        text_append(&arena, &text, (struct span){chunk, fread(chunk, 1, sizeof chunk, file)});
    bool failed = ferror(file);
    failed |= fclose(file) != 0;
    cr_assert_not(failed, "cannot read %s", path);
    return (struct span){text.items, text.count};
}

const struct decoder_command test_decoder_command = {.path = WAVELINT_BINARY "-decode"};
