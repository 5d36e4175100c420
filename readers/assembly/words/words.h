/* Machine code given as data. While the text is read, each data directive among code leaves its
 * bytes and one placeholder instruction. Once labels and wave sizes are known, the words that
 * execution reaches are decoded (words.c) and take the placeholders' places (splice.c). */
#ifndef WAVELINT_READERS_ASSEMBLY_WORDS_WORDS_H
#define WAVELINT_READERS_ASSEMBLY_WORDS_WORDS_H

#include "readers/decoder/decoder.h"
#include "readers/links.h"

struct reader;
struct section;

/* The data of one directive. */
struct datum {
    uint32_t insn; /* Its placeholder. */
    uint32_t address, size;
    uint32_t offset;  /* In `bytes`; equal to the address, modulo 4. */
    uint32_t run_end; /* The address at which known bytes stop following it. */
    uint8_t wave;
    bool opaque;    /* Its bytes are not known. */
    bool on_object; /* Its label is declared to be data. */
    bool unread;    /* Execution reaches its start, which cannot be decoded. */
};

/* A value that names a symbol defined further down. */
struct late_value {
    struct formula formula;
    uint32_t datum, offset, width;
};

enum word_state {
    WORD_UNSEEN,
    WORD_REACHED,
    WORD_UNPROVEN, /* Only a computed jump could lead to it. */
    WORD_INSIDE,
    WORD_FAILED,
};

struct words {
    VECTOR(struct datum) data;
    VECTOR(char) bytes;
    VECTOR(struct late_value) late_values;
    VECTOR(struct definition *) labels; /* All of the section's. */
    const char *statement_end;          /* Of the last directive. */

    uint8_t *states; /* By word of `bytes`, as is `decoded`. */
    const struct decoded **decoded;
    VECTOR(const struct decoded *) by_insn; /* After splicing; NULL for what was written as text. */
};

void words_decode(struct reader *reader, const struct target *target);
void words_splice(struct reader *reader, struct section *section);

/* Makes findings on decoded words show their text. */
void words_publish(struct reader *reader, const struct placement *placements);

#endif
