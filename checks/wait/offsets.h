/* Follows registers that hold a constant, or another register plus a constant, far enough to
 * compare LDS addresses. What is known of a register ends when its base is overwritten. */
#ifndef WAVELINT_CHECKS_WAIT_OFFSETS_H
#define WAVELINT_CHECKS_WAIT_OFFSETS_H

#include "model/facts.h"

enum {
    BASE_NONE = 0x7ff, /* Of a constant. */
    OFFSET_BITS = 21,  /* Sums wrap there, well past the size of any LDS. */
};

struct sum {
    unsigned base : 11;
    unsigned offset : OFFSET_BITS;
};

struct offsets {
    struct sum values[REG_END];
    uint16_t known[REG_END];
    uint32_t known_count;
    /* Filter: registers that are known, or are the base of one that is. */
    uint64_t involved[WORDS_FOR(REG_END) + 1];
};

void offsets_load(struct offsets *offsets, const struct visit *visit);
void offsets_save(const struct offsets *offsets, struct visit *visit);
void offsets_forget_all(struct offsets *offsets);

/* A register of which nothing is known is its own base. */
struct sum offsets_of(const struct offsets *offsets, unsigned reg);

/* What the instruction will write, in terms of the registers before it. False if unknown. */
bool offsets_result(const struct offsets *offsets, const struct program *program,
                    const struct insn *insn, struct sum *result);

void offsets_step(struct offsets *offsets, const struct program *program, const struct insn *insn);

#endif
