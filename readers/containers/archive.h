/* The members of a static library or a Debian package: System V's and GNU's, BSD's, COFF's, AIX's,
 * or a thin one. */
#ifndef WAVELINT_READERS_CONTAINERS_ARCHIVE_H
#define WAVELINT_READERS_CONTAINERS_ARCHIVE_H

#include "base/text.h"

#define THIN_ARCHIVE_MAGIC "!<thin>\n"
#define BIG_ARCHIVE_MAGIC "<bigaf>\n"

/* Zero all but `bytes`. */
struct static_archive {
    struct span bytes;
    struct span long_names;
    size_t read; /* Bytes after the magic. */
    bool damaged;
};

struct archive_member {
    struct span name; /* In a thin archive, the path from its folder. */
    struct span bytes;
    bool is_elsewhere; /* The archive is thin. */
};

/* False at the end, or at damage. Tables of symbols and names are left out. */
bool archive_next(struct static_archive *archive, struct archive_member *member);

#endif
