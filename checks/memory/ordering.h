/* The parts of the memory check. A `check_` function judges an event before it issues, and leaves
 * the state as if its fix were in place, unless the finding is accepted; a `record_` function
 * applies what the event does. */
#ifndef WAVELINT_CHECKS_MEMORY_ORDERING_H
#define WAVELINT_CHECKS_MEMORY_ORDERING_H

#include "checks/memory/state.h"

#define MEMORY_MODEL_SOURCE "LLVM 22, AMDGPUUsage, \"Memory Model\""
#define COUNTED_SOURCE "AMD's ISA manuals, \"Data Dependency Resolution\"; " MEMORY_MODEL_SOURCE
#define CACHES_SOURCE "AMD's ISA manuals, on cache controls and scopes; " MEMORY_MODEL_SOURCE
#define WRITE_BACK_FAMILIES (GFX90A_UP | GFX12)

#define GLOBAL_QUEUES                                                                              \
    (BIT(QUEUE_VMEM) | BIT(QUEUE_STORE) | BIT(QUEUE_SAMPLE) | BIT(QUEUE_BVH) | BIT(QUEUE_FLAT_VMEM))

enum memory_rule {
    RULE_RELEASE_IN_FLIGHT,
    RULE_MISSING_WRITE_BACK,
    RULE_WRITE_BACK_IN_FLIGHT,
    RULE_ACQUIRE_IN_FLIGHT,
    RULE_MISSING_INVALIDATE,
    RULE_EARLY_INVALIDATE,
    RULE_SEQ_CST_IN_FLIGHT,
    RULE_NARROW_POLICY,
    RULE_INEFFECTIVE_INTENT,
    MEMORY_RULE_COUNT,
};

extern const struct rule memory_rules[MEMORY_RULE_COUNT];

static inline bool is_accepted(const struct memory_state *state, enum memory_rule rule,
                               const struct memory_event *event)
{
    return analysis_accepts(state->analysis, &memory_rules[rule], event->index);
}

/* memory.c */
struct memory_event access_of(const struct insn *insn, uint32_t index, const struct intent *intent,
                              uint64_t queues);

/* release.c */
void check_release(struct memory_state *state, const struct memory_event *event);
void check_seq_cst_load(struct memory_state *state, const struct memory_event *event);
void record_release_fence(struct memory_state *state, const struct memory_event *fence);
void record_write_back(struct memory_state *state, unsigned steps, uint64_t queues,
                       uint32_t origin);

/* acquire.c */
void check_invalidated(struct memory_state *state, const struct memory_event *event);
void check_acquired(struct memory_state *state, const struct memory_event *event);
void record_acquire(struct memory_state *state, const struct memory_event *event, uint64_t queues,
                    enum space space);
void record_acquire_fence(struct memory_state *state, const struct memory_event *fence);
void record_invalidate(struct memory_state *state, unsigned steps, uint32_t origin);
void record_wait(struct memory_state *state, struct wait wait);

/* wording.c */

/* `agent-scope release`, `workgroup-scope acquire fence`: of an instruction with an intent. */
const char *guarantee_words(const struct analysis *analysis, uint32_t index, const char *ordering);

/* `global store`, `LDS load`, `write-back` */
const char *operation_words(const struct analysis *analysis, uint32_t index);

/* Those of the first operation that must complete. */
const char *required_wait_words(const struct analysis *analysis,
                                const struct required_wait *required);

void relate_required_wait(const struct analysis *analysis, struct finding *finding,
                          const struct required_wait *required, const char *label);

static inline bool ordering_acquires(enum ordering ordering)
{
    return ordering == ORDERING_ACQUIRE || ordering == ORDERING_ACQ_REL ||
           ordering == ORDERING_SEQ_CST;
}

static inline bool intent_acquires(const struct intent *intent)
{
    return intent && (ordering_acquires(intent->ordering) || ordering_acquires(intent->failure));
}

static inline unsigned fenced_spaces(const struct intent *fence)
{
    return fence->spaces ? fence->spaces : SPACE_GLOBAL | SPACE_LDS;
}

static inline bool intent_releases(const struct intent *intent)
{
    return intent && (intent->ordering == ORDERING_RELEASE ||
                      intent->ordering == ORDERING_ACQ_REL || intent->ordering == ORDERING_SEQ_CST);
}

static inline bool intent_is_seq_cst(const struct intent *intent)
{
    return intent && (intent->ordering == ORDERING_SEQ_CST || intent->failure == ORDERING_SEQ_CST);
}

static inline bool intent_orders_lds(const struct memory_state *state, const struct intent *intent)
{
    return state->model.has_lds && intent->scope >= SCOPE_WORKGROUP && !intent->one_address_space;
}

/* What global memory needs for an atomic on `spaces`. LDS is shared by a workgroup at most. */
static inline const struct requirement *
intent_requirement(const struct memory_state *state, const struct intent *intent, unsigned spaces)
{
    if (spaces & SPACE_GLOBAL)
        return &state->model.at[intent->scope];
    return &state->model.at[intent_orders_lds(state, intent) ? SCOPE_WORKGROUP : SCOPE_WAVEFRONT];
}

#endif
