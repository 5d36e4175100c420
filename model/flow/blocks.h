/* Where runs of instructions start and end. */
#ifndef WAVELINT_MODEL_FLOW_BLOCKS_H
#define WAVELINT_MODEL_FLOW_BLOCKS_H

#include "model/program.h"

enum control {
    CONTROL_NONE,
    CONTROL_END,
    CONTROL_BRANCH,
    CONTROL_CONDITIONAL,
    CONTROL_JUMP, /* To a computed address. */
    CONTROL_CALL,
    CONTROL_STACK, /* Through the branch stack of gfx6 to gfx9. */
};

struct blocks {
    const struct program *program;
    const struct function *function;       /* May span several of the program's... */
    const struct function *first_function; /* ...of which this is the first. */
    uint64_t *leaders;    /* A bit for each of the function's instructions, and one for its end. */
    bool jumps_by_values; /* It both makes code addresses and jumps through registers. */
};

enum control control_of(const struct insn *insn);

struct blocks blocks_of(struct arena *arena, const struct program *program,
                        const struct function *function);

/* Does nothing for an instruction of another function. */
void blocks_add_leader(struct blocks *blocks, uint32_t insn);

/* The end of the run that starts at any instruction of the program. */
uint32_t blocks_run_end(const struct blocks *blocks, uint32_t first);

/* Whether it is a branch or call that names where it leads. */
static inline bool has_destination(const struct insn *insn)
{
    enum control control = control_of(insn);
    return control == CONTROL_BRANCH || control == CONTROL_CONDITIONAL || insn->op == OP_S_CALL;
}

/* Whether execution can go on at the next instruction, if only after a call. */
static inline bool runs_on(const struct insn *insn)
{
    enum control control = control_of(insn);
    return control != CONTROL_END && control != CONTROL_BRANCH && control != CONTROL_JUMP;
}

static inline const struct function *blocks_owner(const struct blocks *blocks, uint32_t insn)
{
    return function_holds(blocks->first_function, insn)
               ? blocks->first_function
               : program_function_of(blocks->program, insn);
}

#endif
