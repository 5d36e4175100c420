/* Machine code to instructions. libLLVM decodes in a child process, since it crashes on some
 * bytes; each distinct encoding is decoded and parsed once. */
#ifndef WAVELINT_READERS_MACHINE_DECODER_H
#define WAVELINT_READERS_MACHINE_DECODER_H

#include "readers/syntax.h"

/* For one thread at a time. It starts its helper on first use and again after a crash, and keeps
 * a bounded cache between inputs. It is not in an arena, and survives a guard's stop. */
struct decoder;

/* NULL when memory runs out, which the functions below take as such. */
struct decoder *decoder_new(void);
void decoder_free(struct decoder *decoder);

/* Valid until decoder_release. */
struct decoded {
    struct insn insn; /* With its size; all but operands, address, destination and marks. */
    const struct operand *operands;
    struct span text;
    int32_t branch_words; /* With `branches`: the destination, in words after this instruction. */
    bool branches;
};

struct decoding {
    VECTOR(const struct decoded *) insns; /* Consecutive, from the first byte. */
    size_t length;                        /* Bytes that they cover. */
    /* If that is not all: why not. PROBLEM_UNKNOWN_INSTRUCTION for an undecodable word or a crash;
     * PROBLEM_UNSUPPORTED when nothing can be decoded, with what to install. */
    enum problem problem;
    const char *message;
};

/* Stops at the first word that is no instruction. Obeys the arena's guard. */
struct decoding decoder_run(struct decoder *decoder, struct arena *arena,
                            const struct target *target, struct span code);

/* Ends one input: its results are no longer used, so the cache may be cut back. */
void decoder_release(struct decoder *decoder);

#endif
