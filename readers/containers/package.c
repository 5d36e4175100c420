/* libarchive is loaded when it is first needed: with the libraries that it brings along, loading it
 * takes longer than checking a small file. */
#include "readers/containers/package.h"

#include <archive.h>
#include <archive_entry.h>
#include <dlfcn.h>
#include <errno.h>
#include <locale.h>
#include <stdlib.h>

#include "readers/containers/parts.h"

#define LIBARCHIVE_FUNCTIONS(X)                                                                    \
    X(read_new)                                                                                    \
    X(read_append_filter)                                                                          \
    X(read_support_format_raw)                                                                     \
    X(read_support_format_tar)                                                                     \
    X(read_support_format_zip_seekable)                                                            \
    X(read_open_memory)                                                                            \
    X(read_next_header)                                                                            \
    X(read_data)                                                                                   \
    X(read_free)                                                                                   \
    X(format)                                                                                      \
    X(errno)                                                                                       \
    X(error_string)                                                                                \
    X(entry_filetype)                                                                              \
    X(entry_hardlink)                                                                              \
    X(entry_pathname)                                                                              \
    X(entry_size)                                                                                  \
    X(entry_size_is_set)

struct package {
#define X(name) __typeof__(archive_##name) *(archive_##name);
    LIBARCHIVE_FUNCTIONS(X)
#undef X
    struct archive *reader;
    locale_t locale; /* libarchive gives names in the thread's encoding, or else not at all. */
    const char *failure;
    bool has_ended;
};

/* Only the outermost is undone. libarchive would go through 25, whose work nothing could bound. */
static const struct {
    const char *magic;
    int filter;
} compressions[] = {
    {GZIP_MAGIC, ARCHIVE_FILTER_GZIP},
    {BZIP2_MAGIC, ARCHIVE_FILTER_BZIP2},
    {XZ_MAGIC, ARCHIVE_FILTER_XZ},
    {ZSTD_MAGIC, ARCHIVE_FILTER_ZSTD},
};

static bool load(struct package *package)
{
    void *library = dlopen("libarchive.so.13", RTLD_LAZY | RTLD_LOCAL);
    bool whole = library;
#define X(name)                                                                                    \
    whole = whole && (package->archive_##name =                                                    \
                          (__typeof__(archive_##name) *)dlsym(library, "archive_" #name));
    LIBARCHIVE_FUNCTIONS(X)
#undef X
    return whole;
}

static void note_failure(struct package *package)
{
    const char *reason = package->archive_error_string(package->reader);
    package->failure = reason ? reason : "it cannot be unpacked";
}

static int choose_format(struct package *package, struct span bytes)
{
    for (size_t i = 0; i < COUNT_OF(compressions); i++)
        if (starts_with(bytes, compressions[i].magic))
            return package->archive_read_support_format_tar(package->reader) ||
                   package->archive_read_support_format_raw(package->reader) ||
                   package->archive_read_append_filter(package->reader, compressions[i].filter);
    return package->archive_read_support_format_tar(package->reader) ||
           package->archive_read_support_format_zip_seekable(package->reader);
}

struct package *package_open(struct span bytes)
{
    struct package *package = calloc(1, sizeof *package);
    if (!package)
        return NULL;
    package->has_ended = !load(package);
    if (package->has_ended) {
        package->failure = "reading it needs libarchive (libarchive13), which is not installed";
        return package;
    }
    package->reader = package->archive_read_new();
    if (!package->reader) {
        free(package);
        return NULL;
    }
    package->locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    package->has_ended =
        choose_format(package, bytes) ||
        package->archive_read_open_memory(package->reader, bytes.data, bytes.length);
    if (package->has_ended)
        note_failure(package);
    return package;
}

void package_close(void *package)
{
    struct package *open = package;
    if (open->reader)
        open->archive_read_free(open->reader);
    if (open->locale)
        freelocale(open->locale);
    free(open);
}

static struct package_entry entry_of(const struct package *package, struct archive_entry *header)
{
    int format = package->archive_format(package->reader) & ARCHIVE_FORMAT_BASE_MASK;
    const char *name = package->archive_entry_pathname(header);
    return (struct package_entry){
        .name = format == ARCHIVE_FORMAT_RAW ? ""
                : name                       ? name
                                             : "?",
        .size =
            package->archive_entry_size_is_set(header) ? package->archive_entry_size(header) : -1,
        .is_file = package->archive_entry_filetype(header) == AE_IFREG &&
                   !package->archive_entry_hardlink(header),
        .is_free_to_skip = format != ARCHIVE_FORMAT_TAR,
    };
}

bool package_next(struct package *package, struct package_entry *entry)
{
    if (package->has_ended)
        return false;
    package->failure = NULL;
    locale_t callers = uselocale(package->locale);
    struct archive_entry *header;
    int status = package->archive_read_next_header(package->reader, &header);
    package->has_ended = status != ARCHIVE_OK && status != ARCHIVE_WARN;
    if (!package->has_ended)
        *entry = entry_of(package, header);
    else if (status != ARCHIVE_EOF)
        note_failure(package);
    uselocale(callers);
    return !package->has_ended;
}

ssize_t package_read(struct package *package, char *buffer, size_t room)
{
    size_t filled = 0;
    for (ssize_t count = 1; count && filled < room; filled += (size_t)count) {
        count = package->archive_read_data(package->reader, buffer + filled, room - filled);
        if (count < 0) {
            note_failure(package);
            return -1;
        }
    }
    return (ssize_t)filled;
}

const char *package_failure(const struct package *package)
{
    return package->failure;
}

bool package_lacks_memory(const struct package *package)
{
    return package->reader && package->archive_errno(package->reader) == ENOMEM;
}
