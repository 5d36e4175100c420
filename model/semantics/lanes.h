/* Runs instructions on one wave, lane by lane, with numbers. What is not known stays so.
 *
 * A lane mask that depends on unknown data is followed in two worlds: in the first each such test
 * holds, and in the second it fails. A bit on which they agree counts as known, so EXEC is known
 * again once both arms of a branch have run. */
#ifndef WAVELINT_MODEL_SEMANTICS_LANES_H
#define WAVELINT_MODEL_SEMANTICS_LANES_H

#include "model/semantics/operation.h"

enum {
    SHARED_APERTURE = 0x10000, /* Stands for the high half of LDS's flat address. */
};

/* An unknown lane's value is still the same function of the values that it was made from. */
struct lanes {
    uint32_t values[MAX_LANES];
    uint64_t known;           /* A bit for each lane. */
    uint64_t known_halves[2]; /* Lanes of which only the low or the high 16 bits are. */
    uint64_t absent[2];       /* Lanes that were not active in that world when they were written. */
    uint32_t writes;          /* Counts them, so that a change is cheap to notice. */
};

/* A bit that is not known has `value` in the first world, and the opposite in the second. */
struct scalar {
    uint32_t value, known;
    bool is_mask;
};

struct mask {
    uint64_t worlds[2];
};

/* Start one zeroed, with wave_reset. */
struct wave {
    unsigned size;
    unsigned families;
    /* Trust the two worlds where several tests meet, and keep what is written in only one of them.
     * Then what is known holds in both worlds, but perhaps not for all data. */
    bool guesses;
    struct scalar scalars[REG_SCC + 1];
    uint64_t written[WORDS_FOR(REG_END - REG_VGPR)]; /* Of `vectors`, by wave_write_lanes. */
    struct lanes vectors[REG_END - REG_VGPR];
};

/* Then it knows nothing, and every value is 0. */
void wave_reset(struct wave *wave, const struct target *target);

static inline uint64_t mask_certain(struct mask mask)
{
    return mask.worlds[0] & mask.worlds[1];
}

static inline uint64_t mask_possible(struct mask mask)
{
    return mask.worlds[0] | mask.worlds[1];
}

static inline uint64_t wave_all_lanes(const struct wave *wave)
{
    return UINT64_MAX >> (MAX_LANES - wave->size);
}

static inline struct mask wave_mask(const struct wave *wave, unsigned reg)
{
    if (reg + 1 >= REG_SCC)
        return (struct mask){{0, wave_all_lanes(wave)}};
    struct scalar low = wave->scalars[reg], high = wave->scalars[reg + 1];
    uint64_t value = (uint64_t)high.value << 32 | low.value;
    uint64_t known = (uint64_t)high.known << 32 | low.known;
    return (struct mask){{value & wave_all_lanes(wave), (value ^ ~known) & wave_all_lanes(wave)}};
}

/* The lanes whose value is known to an instruction that runs under `exec`. */
static inline uint64_t lanes_known(const struct lanes *lanes, struct mask exec)
{
    return lanes->known & ~(lanes->absent[0] & exec.worlds[0]) &
           ~(lanes->absent[1] & exec.worlds[1]);
}

/* Gives the lanes of `written` the values, which are known in the lanes of `known`. */
void wave_write_lanes(struct wave *wave, unsigned reg, const uint32_t *values, uint64_t known,
                      struct mask written);

/* Runs an instruction whose operands are resolved. It does not branch, and loads give unknowns. */
void wave_step(struct wave *wave, const struct program *program, const struct insn *insn);

/* False if the operations are of a vector instruction and can give no active lane a known value. */
bool wave_may_know(const struct wave *wave, const struct operation *operations, unsigned count);

/* Like wave_step, with what lane_operations_of gave for it, or with none of that. */
void wave_apply(struct wave *wave, const struct program *program, const struct insn *insn,
                const struct operation *operations, unsigned count);

#endif
