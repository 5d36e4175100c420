/* What the cutter shares with the functions that cut each format. */
#ifndef WAVELINT_READERS_CONTAINERS_PARTS_H
#define WAVELINT_READERS_CONTAINERS_PARTS_H

#include "readers/containers/cutter.h"
#include "readers/machine/elf_file.h"
#include "readers/text/characters.h"

#define BUNDLE_MAGIC "__CLANG_OFFLOAD_BUNDLE__"
#define OFFLOAD_BINARY_MAGIC "\x10\xff\x10\xad"
#define GZIP_MAGIC "\x1f\x8b\x08"
#define BZIP2_MAGIC "BZh"
#define XZ_MAGIC "\xfd\x37zXZ"
#define ZSTD_MAGIC "\x28\xb5\x2f\xfd"
#define BITCODE_MAGIC "BC\xc0\xde"

struct part {
    struct piece piece;
    struct unpacker *unpacker; /* If it stands for the rest of a package. */
    unsigned depth, packages;
    bool is_code_object;
    bool is_frame; /* Of zstd, in a `.kpack`. */
    bool in_data;  /* A host's own bytes follow it. */
};

static inline bool starts_with(struct span bytes, const char *magic)
{
    return bytes.length >= strlen(magic) && !memcmp(bytes.data, magic, strlen(magic));
}

static inline bool contains(struct span bytes, const char *word)
{
    return memmem(bytes.data, bytes.length, word, strlen(word));
}

static inline bool is_code_object(struct span bytes)
{
    return starts_with(bytes, ELFMAG) &&
           span_number(bytes, offsetof(Elf64_Ehdr, e_machine), 2) == EM_AMDGPU;
}

void part_fail(struct cutter *cutter, const struct part *outer, enum problem problem,
               const char *failure);

/* The same part, as the member of that name within it. */
struct part part_named(struct arena *arena, const struct part *outer, struct span name);

/* Takes that much off the allowance. False, and none is left, if it was not enough. */
bool cutter_may_unpack(struct cutter *cutter, uint64_t bytes);

/* False when there is no room for more. */
bool part_add_inner(struct cutter *cutter, const struct part *outer, struct span bytes);

/* Likewise. `id` names the image's triple; one for the host or another maker's GPU is left out. */
bool part_add_image(struct cutter *cutter, const struct part *outer, struct span id,
                    struct span image);

/* In offload.c. */
void cut_bundle(struct cutter *cutter, const struct part *part);
void cut_compressed(struct cutter *cutter, const struct part *part);
void cut_offload_binary(struct cutter *cutter, const struct part *part);
struct span offload_binary_first_image(struct span bytes);
void cut_kpack(struct cutter *cutter, const struct part *part);

/* In members.c. */
void cut_package(struct cutter *cutter, const struct part *part);
void part_fail_unpacking(struct cutter *cutter, const struct part *member);
void cut_next_member(struct cutter *cutter, const struct part *part);

/* In host.c. */
void cut_host_file(struct cutter *cutter, const struct part *part, const struct elf_file *file);
bool add_embedded(struct cutter *cutter, const struct part *part, struct span data);
void cut_unparsed(struct cutter *cutter, const struct part *part);
void refuse_if_for_gpu(struct cutter *cutter, const struct part *part);

#endif
