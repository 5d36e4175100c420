/* Cuts a binary into its code objects, one at a time, through any nesting of packages, archives,
 * host files, offload bundles, offload binaries and `.kpack` files. It holds at most one unpacked
 * bundle, and one member of each package that it is in. */
#ifndef WAVELINT_READERS_CONTAINERS_CUTTER_H
#define WAVELINT_READERS_CONTAINERS_CUTTER_H

#include "base/name_table.h"
#include "model/problem.h"
#include "model/target.h"

#define NO_GPU_CODE "the file holds no AMDGPU code"

/* A code object, a text in a package, or something that could not be cut. */
struct piece {
    struct span bytes;
    struct span packed;  /* The compressed bundle that it came from, if any. */
    const char *target;  /* May be NULL. */
    uint32_t bundle;     /* From 1, in the order of the file; 0 outside any. */
    const char *failure; /* Or NULL. */
    enum problem problem;
    bool is_text;
    bool is_transient; /* Its bytes were unpacked. */
    const char
        *member;      /* Its name in an archive, with `!` between those of nested ones; or NULL. */
    const char *path; /* With a failure: the file that a thin archive names, or NULL. */
};

struct part;

struct cutter {
    const struct target *wanted;
    bool follows_names; /* Set by a caller of cutter_supply, which is then told of every path. */
    bool skips_text;    /* In packages. */
    struct arena arena, scratch;
    VECTOR(struct part) pending; /* The last is next. */
    char *unpacked;
    uint64_t allowance;         /* Bytes that packages may still unpack to. */
    VECTOR(struct part) hollow; /* Members whose code was moved to a `.kpack`. */
    struct name_table kpacked;  /* The files that the `.kpack` files so far hold code of. */
    uint32_t bundles, given;
    uint32_t unwanted; /* Code objects for other targets. */
    VECTOR(const char *) other_targets;
};

/* Whether the first bytes are those of a format that a cutter takes. */
bool is_binary(struct span bytes);

/* Whether they are bitcode, bare or as the first image of an offload binary. */
bool is_compiler_intermediate(struct span bytes);

/* `ARCHIVE(MEMBER)`, as linkers write it. `archive` may be NULL. */
const char *member_label(struct arena *arena, const char *archive, const char *member);

/* With `wanted`, only code that can run there is given, and it is a failure if that leaves none.
 * `guard` may be NULL. */
void cutter_open(struct cutter *cutter, struct guard *guard, struct span bytes,
                 const struct target *wanted);

/* False at the end. Unpacked bytes last until the next call, and strings until cutter_close. */
bool cutter_next(struct cutter *cutter, struct piece *piece);

/* Whoever may open the `path` of the last piece can put its bytes in that piece's place. The
 * pieces up to the next with a `path` come from them. */
void cutter_supply(struct cutter *cutter, const char *path, struct span bytes);

/* Also for a zeroed cutter. */
void cutter_close(struct cutter *cutter);

#endif
