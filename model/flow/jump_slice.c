#include "model/flow/jump_values.h"

#include "model/semantics/operation.h"

static void add_sources(const struct program *program, const struct insn *insn, uint64_t *set)
{
    FOR_EACH_OPERAND(operand, program, insn)
        if (operand->read && reg_is_scalar(operand->first))
            bits_set(set, operand->first);
}

void jump_state_track_slice(struct jump_state *state)
{
    const struct program *program = state->program;
    uint64_t *tracked = state->tracked;
    uint64_t before[SLOT_WORDS]; /* What jumps read, where an earlier call has found it. */
    memcpy(before, tracked, sizeof before);
    uint64_t feeds[REG_SCALAR_END][SLOT_WORDS] = {0};
    const struct insn *test =
        NULL; /* The latest in the text; a wrong guess only loses precision. */
    for (uint32_t i = state->function->first; i < state->function->end; i++) {
        const struct insn *insn = &program->insns.items[i];
        if (!(insn->traits & T_SALU))
            continue;
        const struct operand *result = program_operand(program, insn, ROLE_DST);
        if (insn->op == OP_S_SETPC || insn->op == OP_S_SWAPPC || insn->op == OP_S_ADD_PC)
            add_sources(program, insn, tracked);
        else if (result && reg_is_scalar(result->first))
            add_sources(program, insn, feeds[result->first]);
        if (!result && program_access(program, insn, true, REG_SCC, 1))
            test = insn;
        if (state->choices && scalar_term(insn) == TERM_SELECT && result &&
            reg_is_scalar(result->first)) {
            add_sources(program, insn, state->selected);
            if (test)
                add_sources(program, test, feeds[result->first]);
        }
        /* A return address is followed even if no jump reads it, to see whether it escapes. */
        if (result && reg_is_scalar(result->first) && insn_calls(insn))
            bits_set(tracked, result->first);
    }
    for (unsigned word = 0; word < SLOT_WORDS; word++)
        state->selected[word] &= before[word];
    for (bool grew = true; grew;) {
        grew = false;
        for (unsigned reg = 0; reg < REG_SCALAR_END; reg++) {
            for (unsigned word = 0; word < SLOT_WORDS && bits_test(tracked, reg); word++) {
                grew |= (feeds[reg][word] & ~tracked[word]) != 0;
                tracked[word] |= feeds[reg][word];
            }
        }
    }
    bits_clear(state->selected, REG_SCC);
    bits_set(tracked, REG_SCC);
    bits_set(tracked, SLOT_ESCAPED);
}
