/* What each target needs for an ordering at each scope. */
#ifndef WAVELINT_CHECKS_MEMORY_REQUIREMENTS_H
#define WAVELINT_CHECKS_MEMORY_REQUIREMENTS_H

#include "model/program.h"

/* Cache operations, as bits, in the order in which they should issue. */
enum cache_step {
    INV_L2 = 1 << 0,
    INV_L1 = 1 << 1,
    INV_L1_VOL = 1 << 2,
    INV_SC0 = 1 << 3,
    INV_SC1 = 1 << 4,
    INV_SC0_SC1 = 1 << 5,
    INV_GL1 = 1 << 6,
    INV_GL0 = 1 << 7,
    INV_SE = 1 << 8,
    INV_DEV = 1 << 9,
    INV_SYS = 1 << 10,
    WB_L2 = 1 << 11,
    WB_SC1 = 1 << 12,
    WB_SC0_SC1 = 1 << 13,
    WB_DEV = 1 << 14,
    WB_SYS = 1 << 15,

    CACHE_STEP_COUNT = 16,
    WRITE_BACKS = WB_L2 | WB_SC1 | WB_SC0_SC1 | WB_DEV | WB_SYS,
    INVALIDATES = ((1 << CACHE_STEP_COUNT) - 1) & ~WRITE_BACKS,
};
_Static_assert(CACHE_STEP_COUNT <= 16, "a requirement keeps a set of steps in 16 bits");

enum access_kind {
    ACCESS_LOAD,
    ACCESS_STORE,
    ACCESS_RMW,
    ACCESS_KIND_COUNT,
};

/* For global memory. LDS accesses complete at workgroup scope and wider on every target. */
struct requirement {
    uint8_t policy[ACCESS_KIND_COUNT];
    bool release_waits; /* Earlier loads and stores complete before a release. */
    uint16_t write_back;
    bool acquire_waits; /* The atomic completes before later accesses. */
    uint16_t invalidates;
};

struct memory_model {
    unsigned families;
    bool has_lds;
    unsigned write_backs, invalidates; /* Of all scopes together. */
    unsigned unordered_steps;          /* Those that accesses can overtake, or be overtaken by. */
    struct requirement at[SCOPE_SYSTEM + 1];
};

struct memory_model memory_model_of(const struct target *target);

enum access_kind access_kind_of(const struct insn *insn);

/* The modifiers that an access lacks to be coherent at that scope, or NULL. */
const char *missing_policy(const struct memory_model *model, const struct insn *insn,
                           enum scope scope);

/* The invalidates of the caches that a load's policy takes it past. */
unsigned invalidates_bypassed(const struct memory_model *model, const struct insn *load);

/* The write-backs that a store's data needs: none for a scope that it writes through to. It is
 * taken to have the policy of its `stated` scope. */
unsigned write_backs_needed(const struct memory_model *model, const struct insn *store,
                            enum scope stated);

/* The steps that a cache instruction carries out; a wide one includes the narrower. */
unsigned steps_of(const struct memory_model *model, const struct insn *insn);

/* `steps` and those that they include. */
unsigned steps_included(unsigned steps);

/* Of `steps`, those that achieve nothing while one of `outstanding` is still to come. */
unsigned steps_out_of_order(unsigned steps, unsigned outstanding);

/* The fewest instructions for the steps, with `separator` between them. */
const char *steps_spelling(struct arena *arena, unsigned steps, const char *separator);

/* The lines that make those invalidates take effect before the next load. */
const char *invalidates_spelling(struct arena *arena, const struct memory_model *model,
                                 unsigned steps);

#endif
