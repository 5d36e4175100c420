/* The members of a static library: System V's and GNU's, BSD's, or a thin one. */
#ifndef WAVELINT_READERS_CONTAINERS_ARCHIVE_H
#define WAVELINT_READERS_CONTAINERS_ARCHIVE_H

#include "base/text.h"

#define THIN_ARCHIVE_MAGIC "!<thin>\n"

/* Zero all but `bytes`. */
struct archive {
    struct span bytes;
    struct span long_names;
    size_t read; /* Bytes after the magic. */
    bool damaged;
};

struct archive_member {
    struct span bytes;
    struct span path; /* In a thin archive, which holds no bytes: from the archive's folder. */
};

/* False at the end, or at damage. Tables of symbols and names are left out. */
bool archive_next(struct archive *archive, struct archive_member *member);

#endif
