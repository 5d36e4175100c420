/* libelf reads neither thin archives nor BSD's names, so the headers of <ar.h> are walked here. */
#include "readers/containers/archive.h"

#include <ar.h>
#include <ctype.h>
#include <limits.h>

#include "readers/machine/elf_file.h"

/* UINT64_MAX, which is no offset or size, if it does not start with a digit. */
static uint64_t decimal(const char *field, size_t width)
{
    uint64_t number = 0;
    size_t digits = 0;
    for (; digits < width && isdigit((unsigned char)field[digits]); digits++)
        number = 10 * number + (uint64_t)(field[digits] - '0');
    return digits ? number : UINT64_MAX;
}

/* `/OFFSET` stands for a line of the table of names. Either kind of name ends in a slash. */
static bool find_path(const struct archive *archive, const struct ar_hdr *header, struct span *path)
{
    *path = (struct span){header->ar_name, sizeof header->ar_name};
    const char *ending = "/";
    if (header->ar_name[0] == '/') {
        uint64_t offset = decimal(header->ar_name + 1, sizeof header->ar_name - 1);
        if (!span_slice(archive->long_names, offset, archive->long_names.length - offset, path))
            return false;
        ending = "/\n";
    }
    const char *end = path->length
                          ? memmem(path->data, path->length < PATH_MAX ? path->length : PATH_MAX,
                                   ending, strlen(ending))
                          : NULL;
    path->length = end ? (size_t)(end - path->data) : 0;
    return path->length;
}

/* Leaves the member empty if it is a table. */
static bool read_member(struct archive *archive, struct archive_member *member)
{
    *member = (struct archive_member){0};
    struct span raw, body;
    if (!span_slice(archive->bytes, SARMAG + archive->read, sizeof(struct ar_hdr), &raw))
        return false;
    const struct ar_hdr *header = (const struct ar_hdr *)raw.data;
    const char *name = header->ar_name;
    archive->read += raw.length;
    if (memcmp(header->ar_fmag, ARFMAG, sizeof header->ar_fmag) != 0)
        return false;
    bool is_table = name[0] == '/' && !isdigit((unsigned char)name[1]);
    if (!is_table && !memcmp(archive->bytes.data, THIN_ARCHIVE_MAGIC, SARMAG))
        return find_path(archive, header, &member->path);

    if (!span_slice(archive->bytes, SARMAG + archive->read,
                    decimal(header->ar_size, sizeof header->ar_size), &body))
        return false;
    archive->read += body.length + body.length % 2;
    if (is_table && name[1] == '/')
        archive->long_names = body;
    /* BSD's `#1/LENGTH` puts the name before the contents. */
    bool is_bsd = !memcmp(name, "#1/", 3) && isdigit((unsigned char)name[3]);
    uint64_t skipped = is_bsd ? decimal(name + 3, sizeof header->ar_name - 3) : 0;
    return is_table || span_slice(body, skipped, body.length - skipped, &member->bytes);
}

bool archive_next(struct archive *archive, struct archive_member *member)
{
    while (!archive->damaged && SARMAG + archive->read < archive->bytes.length) {
        archive->damaged = !read_member(archive, member);
        if (!archive->damaged && (member->bytes.length || member->path.length))
            return true;
    }
    return false;
}
