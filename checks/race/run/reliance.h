/* The inputs that a wave's path relies on. Derivations follow one lane and may miss an input; this
 * may name one too many, but misses none. It is kept only in a plan for paths. */
#ifndef WAVELINT_CHECKS_RACE_RUN_RELIANCE_H
#define WAVELINT_CHECKS_RACE_RUN_RELIANCE_H

#include "checks/race/run/inputs.h"
#include "checks/race/run/plan.h"

/* A set has a bit for each input, in the order in which the wave met them. */
enum {
    RELIES_ON_REST = 62, /* Stands for that input and all later ones. */
    RELIES_ON_WAVE = 63, /* On which wave of the work-group it is. */
};

struct reliance {
    struct arena *arena;
    VECTOR(struct run_input *) inputs;
    uint64_t of_path; /* Of all its branches so far. */
    uint64_t of_registers[REG_END];
};

void reliance_reset(struct reliance *reliance);

uint64_t reliance_of(const struct reliance *reliance, unsigned first, unsigned count);

/* Call it before the wave runs the step. */
void reliance_step(struct reliance *reliance, const struct wave *wave,
                   const struct program *program, const struct plan_step *step);

void reliance_load(struct reliance *reliance, unsigned reg, struct run_input *input);

static inline bool relies_on(uint64_t set, uint32_t place)
{
    return set >> min_unsigned(place, RELIES_ON_REST) & 1;
}

#endif
