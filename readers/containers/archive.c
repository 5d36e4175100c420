/* Neither libelf nor libarchive reads thin archives or AIX's, nor libarchive COFF's names, so the
 * headers of <ar.h> are walked here. */
#include "readers/containers/archive.h"

#include <ar.h>
#include <ctype.h>
#include <limits.h>

#include "readers/machine/elf_file.h"
#include "readers/text/spans.h"

/* UINT64_MAX, which is no offset or size, if it does not start with a digit. */
static uint64_t decimal(const char *field, size_t width)
{
    uint64_t number = 0;
    size_t digits = 0;
    for (; digits < width && isdigit((unsigned char)field[digits]); digits++)
        number = 10 * number + (uint64_t)(field[digits] - '0');
    return digits ? number : UINT64_MAX;
}

/* Up to `ending` or a NUL, less the slash or the blanks that close it. */
static struct span name_in(struct span field, char ending)
{
    size_t length = 0;
    while (length < field.length && length < PATH_MAX && field.data[length] &&
           field.data[length] != ending)
        length++;
    struct span name = span_trimmed((struct span){field.data, length});
    name.length -= name.length && span_end(name)[-1] == '/';
    return name;
}

/* `/OFFSET` stands for a line of the table of names. Empty if there is no such line. */
static struct span name_of(const struct static_archive *archive, const struct ar_hdr *header)
{
    struct span field = {header->ar_name, sizeof header->ar_name};
    if (header->ar_name[0] != '/')
        return name_in(field, '/');
    uint64_t offset = decimal(header->ar_name + 1, sizeof header->ar_name - 1);
    return span_slice(archive->long_names, offset, archive->long_names.length - offset, &field)
               ? name_in(field, '\n')
               : span_of("");
}

/* Members form a list, which is taken to run forwards. Source: AIX's "ar File Format (Big)". */
static bool read_big_member(struct static_archive *archive, struct archive_member *member)
{
    enum {
        NUMBER = 20,
        FILE_HEADER = SARMAG + 6 * NUMBER,
        FIRST_AT = SARMAG + 3 * NUMBER,
        LAST_AT = SARMAG + 4 * NUMBER,
        NAME_LENGTH_AT = 3 * NUMBER + 4 * 12,
        NAME_AT = NAME_LENGTH_AT + 4,
    };
    *member = (struct archive_member){0};
    struct span bytes = archive->bytes, header;
    if (bytes.length < FILE_HEADER)
        return false;
    uint64_t at = archive->read ? SARMAG + archive->read : decimal(bytes.data + FIRST_AT, NUMBER);
    archive->read = bytes.length;
    if (!at)
        return true;
    if (!span_slice(bytes, at, NAME_AT, &header) ||
        !span_slice(bytes, at + NAME_AT, decimal(header.data + NAME_LENGTH_AT, 4), &member->name) ||
        !span_slice(bytes, at + NAME_AT + (member->name.length + 1) / 2 * 2 + strlen(ARFMAG),
                    decimal(header.data, NUMBER), &member->bytes))
        return false;
    if (at == decimal(bytes.data + LAST_AT, NUMBER))
        return true;
    uint64_t next = decimal(header.data + NUMBER, NUMBER);
    archive->read = next - SARMAG;
    return next >= (size_t)(span_end(member->bytes) - bytes.data) && next < bytes.length;
}

/* Leaves the member empty if it is a table. */
static bool read_member(struct static_archive *archive, struct archive_member *member)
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
    member->name = name_of(archive, header);
    member->is_elsewhere = !is_table && !memcmp(archive->bytes.data, THIN_ARCHIVE_MAGIC, SARMAG);
    if (member->is_elsewhere)
        return member->name.length;

    if (!span_slice(archive->bytes, SARMAG + archive->read,
                    decimal(header->ar_size, sizeof header->ar_size), &body))
        return false;
    archive->read += body.length + body.length % 2;
    if (is_table && name[1] == '/')
        archive->long_names = body;
    /* BSD's `#1/LENGTH` puts the name before the contents. */
    bool is_bsd = !memcmp(name, "#1/", 3) && isdigit((unsigned char)name[3]);
    uint64_t skipped = is_bsd ? decimal(name + 3, sizeof header->ar_name - 3) : 0;
    if (is_bsd && skipped <= body.length)
        member->name = name_in((struct span){body.data, skipped}, '\n');
    return is_table || span_slice(body, skipped, body.length - skipped, &member->bytes);
}

bool archive_next(struct static_archive *archive, struct archive_member *member)
{
    while (!archive->damaged && SARMAG + archive->read < archive->bytes.length) {
        archive->damaged = !(memcmp(archive->bytes.data, BIG_ARCHIVE_MAGIC, SARMAG)
                                 ? read_member
                                 : read_big_member)(archive, member);
        if (!archive->damaged && (member->bytes.length || member->is_elsewhere))
            return true;
    }
    return false;
}
