#include "cli/inputs.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/git/staged.h"
#include "readers/foreign.h"
#include "readers/machine/cutter.h"
#include "readers/name_table.h"

/* Compared without regard to case. */
static const struct suffix {
    const char *text;
    enum input_kind kind;
    bool sought; /* In folders, where most JSON is not meant for us. */
} suffixes[] = {
    {".s", INPUT_TEXT, true},
    {".asm", INPUT_TEXT, true},
    {".amdgcn", INPUT_TEXT, true},
    {".gcn", INPUT_TEXT, true},
    {".mir", INPUT_TEXT, true},
    {".json", INPUT_PARAMS, false},
    {".co", INPUT_CODE_OBJECT, true},
    {".hsaco", INPUT_CODE_OBJECT, true},
    {".hipfb", INPUT_CODE_OBJECT, true},
    {".o", INPUT_HOST, true},
    {".so", INPUT_HOST, true},
    {".a", INPUT_HOST, true},
    {".elf", INPUT_HOST, true},
    {".out", INPUT_HOST, true},
    {".fatbin", INPUT_HOST, true},
};

static struct suffix suffix_of(const char *path)
{
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < COUNT_OF(suffixes); i++) {
        if (!strcasecmp(dot, suffixes[i].text))
            return suffixes[i];
    }
    const char *version = strstr(path, ".so.");
    if (version && !version[strlen(".so") + strspn(version + strlen(".so"), ".0123456789")])
        return (struct suffix){".so", INPUT_HOST, true};
    return (struct suffix){"", INPUT_TEXT, false};
}

bool is_source_name(const char *path)
{
    struct suffix suffix = suffix_of(path);
    return suffix.sought && suffix.kind == INPUT_TEXT;
}

static const char *cannot_read(struct arena *arena, const char *name, int error)
{
    char reason[128];
    return arena_printf(arena, "cannot read `%s`: %s", name,
                        strerror_r(error, reason, sizeof reason));
}

static void add_file(struct arena *arena, input_list *inputs, const char *path, const char *failure)
{
    const char *copy = arena_string(arena, span_of(path));
    *VECTOR_PUSH(arena, inputs) = (struct input){
        .name = copy, .path = copy, .kind = suffix_of(path).kind, .failure = failure};
}

/* Programs have no suffix. One that cannot be read is taken for a binary, and so reported. */
static bool is_program(const FTSENT *entry)
{
    if (!(entry->fts_statp->st_mode & (S_IXUSR | S_IXGRP | S_IXOTH)))
        return false;
    int descriptor = open(entry->fts_accpath, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return true;
    char start[32];
    ssize_t count = read(descriptor, start, sizeof start);
    close(descriptor);
    return count < 0 || is_binary((struct span){start, (size_t)count});
}

/* A library has several names, and is checked under the first. */
static void add_host_file(struct arena *arena, input_list *inputs, const FTSENT *entry,
                          struct name_table *seen)
{
    const char *identity =
        arena_printf(arena, "%llx:%llx", (unsigned long long)entry->fts_statp->st_dev,
                     (unsigned long long)entry->fts_statp->st_ino);
    bool *known = name_table_get(arena, seen, span_of(identity), sizeof *known);
    if (*known)
        return;
    *known = true;
    add_file(arena, inputs, entry->fts_path, NULL);
    inputs->items[inputs->count - 1].may_lack_code = true;
}

static void add_entry(struct arena *arena, input_list *inputs, const FTSENT *entry,
                      struct name_table *seen)
{
    const char *path = entry->fts_path;
    struct suffix suffix = suffix_of(entry->fts_name);
    bool sought = suffix.sought;
    switch (entry->fts_info) {
    case FTS_F:
        if (suffix.kind == INPUT_HOST || (!sought && is_program(entry)))
            add_host_file(arena, inputs, entry, seen);
        else if (sought)
            add_file(arena, inputs, path, NULL);
        break;
    case FTS_SLNONE:
        if (sought)
            add_file(arena, inputs, path, NULL);
        break;
    case FTS_DEFAULT: /* Opening a pipe that nobody named could wait for ever. */
        if (sought)
            add_file(arena, inputs, path, arena_printf(arena, "`%s` is not a regular file", path));
        break;
    case FTS_DNR:
    case FTS_ERR:
    case FTS_NS: /* It may be a folder full of code, unless it is a link to itself. */
        if (sought || entry->fts_errno != ELOOP)
            add_file(arena, inputs, path, cannot_read(arena, path, entry->fts_errno));
        break;
    default: /* A folder, or a link back to one that is being walked. */
        break;
    }
}

static int compare_names(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static void add_folder(struct arena *arena, input_list *inputs, char *path)
{
    uint32_t before = inputs->count;
    struct name_table seen = {0};
    FTS *walk = fts_open((char *[]){path, NULL}, FTS_LOGICAL | FTS_NOCHDIR, compare_names);
    for (const FTSENT *entry; walk && (entry = fts_read(walk));)
        add_entry(arena, inputs, entry, &seen);
    int error = errno; /* fts_read clears it at the end of the walk. */
    if (walk)
        fts_close(walk);

    if (error)
        add_file(arena, inputs, path, cannot_read(arena, path, error));
    else if (inputs->count == before)
        add_file(
            arena, inputs, path,
            arena_printf(
                arena,
                "the folder `%s` holds no .s, .S, .asm, .amdgcn, .gcn or .mir file, and no binary",
                path));
}

void inputs_add(struct arena *arena, input_list *inputs, char *path)
{
    struct stat status;
    if (!strcmp(path, "-"))
        *VECTOR_PUSH(arena, inputs) = (struct input){.name = "<stdin>"};
    else if (!stat(path, &status) && S_ISDIR(status.st_mode))
        add_folder(arena, inputs, path);
    else
        add_file(arena, inputs, path, NULL);
}

/* Returns 0, or an errno. */
static int read_stream(int descriptor, struct contents *contents)
{
    enum {
        FIRST_CAPACITY = 64 * 1024
    };
    struct span *bytes = &contents->bytes;
    for (size_t capacity = 0;;) {
        if (bytes->length == capacity) {
            capacity = capacity ? 2 * capacity : FIRST_CAPACITY;
            char *larger = realloc((char *)bytes->data, capacity);
            if (!larger)
                return ENOMEM;
            bytes->data = larger;
        }
        ssize_t count =
            read(descriptor, (char *)bytes->data + bytes->length, capacity - bytes->length);
        if (count <= 0)
            return count ? errno : 0;
        bytes->length += (size_t)count;
    }
}

int contents_read(int descriptor, struct contents *contents)
{
    struct stat status;
    if (fstat(descriptor, &status))
        return errno;
    /* Standard input may be a file of which a part has been read. */
    if (!S_ISREG(status.st_mode) || !status.st_size || lseek(descriptor, 0, SEEK_CUR))
        return read_stream(descriptor, contents);
    size_t size = (size_t)status.st_size;
    const char *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (data == MAP_FAILED)
        return errno;
    *contents = (struct contents){{data, size}, true};
    return 0;
}

const char *input_read(struct arena *arena, const struct input *input, struct contents *contents)
{
    *contents = (struct contents){0};
    if (input->failure)
        return input->failure;
    if (input->staged) {
        int error = staged_read(input->staged, input->path, contents);
        return error ? cannot_read(arena, input->name, error) : NULL;
    }
    int descriptor = input->path ? open(input->path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
    int error = descriptor < 0 ? errno : contents_read(descriptor, contents);
    if (input->path && descriptor >= 0)
        close(descriptor);
    return error ? cannot_read(arena, input->name, error) : NULL;
}

/* Standard input has no suffix to go by, and no assembly starts with a brace. */
bool input_holds_params(const struct input *input, struct span bytes)
{
    if (input->path)
        return input->kind == INPUT_PARAMS;
    size_t at = bytes.length >= 3 && !memcmp(bytes.data, "\xef\xbb\xbf", 3) ? 3 : 0;
    while (at < bytes.length && isspace((unsigned char)bytes.data[at]))
        at++;
    return at < bytes.length && bytes.data[at] == '{';
}

bool input_is_foreign(const struct input *input, struct span text)
{
    return input->may_be_foreign && !input_holds_params(input, text) &&
           is_foreign_assembly(input->name, text);
}

void contents_release(struct contents *contents)
{
    if (contents->mapped)
        munmap((char *)contents->bytes.data, contents->bytes.length);
    else
        free((char *)contents->bytes.data);
    *contents = (struct contents){0};
}
