/* Calling conventions: what the code on each side of a call, a return or a jump to the next part of
 * a shader may take for granted. */
#ifndef WAVELINT_MODEL_CONVENTION_H
#define WAVELINT_MODEL_CONVENTION_H

#include "model/insn.h"

enum convention_id {
    CONVENTION_UNSTATED,
    CONVENTION_LLVM,
    CONVENTION_GCC,
    CONVENTION_ACO,
    CONVENTION_COUNT,
};

#define CONVENTION_CHOICES "llvm, gcc or aco"

struct register_range {
    uint8_t first, end;
};

/* Under each of them a function returns with no result in flight. */
struct convention {
    const char *name;
    const char *ident;       /* Part of what its compiler puts in `.ident`; may be NULL. */
    uint16_t return_address; /* REG_END if no register is set aside for it. */
    /* A call may change these SGPRs, except those of the stack and frame pointers. */
    struct register_range volatile_sgprs, stack;
    uint8_t least_wait_states; /* Of a callee that is not in the input. */
    uint8_t wave;              /* The one size that its compiler uses, or 0. */
    uint8_t least_arguments;   /* Bytes that its runtime passes, whatever size a kernel states. */
    /* A function waits on entry for all but stores. Otherwise its caller leaves no result in
     * flight, and nobody waits for the rest. */
    bool callee_waits;
    bool keeps_exec, keeps_m0;
    bool only_shaders;
};

/* The row of CONVENTION_UNSTATED is empty. */
extern const struct convention conventions[CONVENTION_COUNT];

/* These give CONVENTION_UNSTATED where none fits. A name may be in any case. */
enum convention_id convention_named(struct span name);
enum convention_id convention_of_ident(struct span ident);

/* For an SGPR, VCC, EXEC or SCC. */
bool call_changes(const struct convention *convention, unsigned reg);

#endif
