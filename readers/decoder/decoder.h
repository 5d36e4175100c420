/* Machine code to instructions. libLLVM decodes in a child process, since it crashes on some
 * bytes; each distinct encoding is decoded and parsed once. */
#ifndef WAVELINT_READERS_DECODER_DECODER_H
#define WAVELINT_READERS_DECODER_DECODER_H

#include "readers/decoder/command.h"
#include "readers/syntax/syntax.h"

struct catalog;

/* For one thread at a time. It starts its helper on first use and again after a crash. It is not in
 * an arena, and survives a guard's stop. */
struct decoder;

/* It borrows `command`; with NULL it refuses all code. Without a `shared` catalog it keeps a small
 * one of its own. NULL when memory runs out, which the functions below take as such. */
struct decoder *decoder_new(const struct decoder_command *command, struct catalog *shared);
void decoder_free(struct decoder *decoder);

/* Fit for program_repeat, and valid until decoder_release. */
struct decoded {
    struct insn insn;     /* With its size; all but operands, address, destination and marks. */
    int16_t branch_words; /* With `branches`: the destination, in words after this instruction. */
    unsigned short text_length : 15, branches : 1;
    struct operand operands[]; /* The text follows them. */
};

static inline struct span decoded_text(const struct decoded *decoded)
{
    return (struct span){(const char *)(decoded->operands + decoded->insn.operand_count),
                         decoded->text_length};
}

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

/* Ends one input: its results are no longer used, so the catalog may let them go. */
void decoder_release(struct decoder *decoder);

#endif
