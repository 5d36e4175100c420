/* Who a spin loop waits for. Machine code does not say, so this weighs what signs there are. */
#ifndef WAVELINT_CHECKS_MEMORY_POLLS_H
#define WAVELINT_CHECKS_MEMORY_POLLS_H

#include "base/name_table.h"
#include "checks/memory/spins.h"

/* What is learnt of one function. Start with only the first two set. */
struct poll_context {
    const struct analysis *analysis;
    const struct memory_model *model;
    bool surveyed;
    struct name_table stores; /* By address. */
    bool has_wave_ids;        /* A scalar branch may tell the waves of a work-group apart. */
    bool has_lds_pointers;
    uint32_t last_sum;         /* In a matrix kernel, the last floating-point atomic; or 0. */
    uint32_t last_vector_read; /* Of global memory; or the last cache instruction. */
};

/* SCOPE_AGENT, unless the code shows that the other side is in the same work-group or cluster.
 * SCOPE_WAVEFRONT for a poll that may be of LDS. */
enum scope scope_of_poll(struct poll_context *context, const struct spin_access *poll);

/* False where the wave only waits for its turn to write, or for the flag's own value. */
bool poll_takes_data(struct poll_context *context, const struct spin_access *poll);

/* Whether scalar loads may be of what was handed over: the poll is one, or no other kind follows.
 */
bool poll_guards_scalars(struct poll_context *context, const struct spin_access *poll);

/* Whether it is a scalar load through a pointer that was not loaded, as that to the arguments. */
bool reads_launch_data(const struct analysis *analysis, uint32_t node, uint32_t index);

#endif
