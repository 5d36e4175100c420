/* Cuts a binary into its code objects, one at a time, through any nesting of archives, host files,
 * offload bundles, offload binaries and `.kpack` files. It touches only headers, and holds at most
 * one unpacked bundle. */
#ifndef WAVELINT_READERS_CONTAINERS_CUTTER_H
#define WAVELINT_READERS_CONTAINERS_CUTTER_H

#include "model/problem.h"
#include "model/target.h"

#define NO_GPU_CODE "the file holds no AMDGPU code"

/* A code object, or something that could not be cut. */
struct piece {
    struct span bytes;
    struct span packed;  /* The compressed bundle that it came from, if any. */
    const char *target;  /* May be NULL. */
    uint32_t bundle;     /* From 1, in the order of the file; 0 outside any. */
    const char *failure; /* Or NULL. */
    enum problem problem;
    const char *member; /* With a failure: the file that a thin archive names, or NULL. */
};

struct part;

struct cutter {
    const struct target *wanted;
    bool follows_names; /* Set by a caller of cutter_supply, which is then told of every member. */
    struct arena arena, scratch;
    VECTOR(struct part) pending; /* The last is next. */
    char *unpacked;
    uint32_t bundles, given;
    uint32_t unwanted; /* Code objects for other targets. */
    VECTOR(const char *) other_targets;
};

/* Whether the first bytes are those of a format that a cutter takes. */
bool is_binary(struct span bytes);

/* Whether they are bitcode, bare or as the first image of an offload binary. */
bool is_compiler_intermediate(struct span bytes);

/* With `wanted`, only code that can run there is given, and it is a failure if that leaves none.
 * `guard` may be NULL. */
void cutter_open(struct cutter *cutter, struct guard *guard, struct span bytes,
                 const struct target *wanted);

/* False at the end. Unpacked bytes last until the next call, and strings until cutter_close. */
bool cutter_next(struct cutter *cutter, struct piece *piece);

/* Whoever may open the `member` of the last piece can put its bytes in that piece's place. The
 * pieces up to the next with a `member` come from them. */
void cutter_supply(struct cutter *cutter, struct span bytes);

/* Also for a zeroed cutter. */
void cutter_close(struct cutter *cutter);

#endif
