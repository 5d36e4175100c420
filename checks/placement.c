#include "checks/placement.h"

enum {
    LONGEST_SEQUENCE = 2 * 64, /* The longest clause, with room for pseudo-instructions. */
};

uint32_t enclosing_clause(const struct program *program, uint32_t index)
{
    unsigned between = 0;
    for (uint32_t back = 1; back <= index && back <= LONGEST_SEQUENCE; back++) {
        uint32_t at = index - back;
        const struct insn *insn = &program->insns.items[at];
        if (insn->op == OP_S_CLAUSE)
            return between < clause_length(insn) ? at : NO_INSN;
        between += !(insn->traits & T_PSEUDO);
    }
    return NO_INSN;
}

static uint32_t enclosing_getpc(const struct analysis *analysis, uint32_t index)
{
    for (uint32_t at = index; at > 0 && index - at < LONGEST_SEQUENCE &&
                              analysis_insn(analysis, at)->marks & MARK_PINNED;
         at--)
        if (analysis_insn(analysis, at - 1)->op == OP_S_GETPC)
            return at - 1;
    return NO_INSN;
}

static bool can_move_up(const struct analysis *analysis, const struct finding *finding,
                        uint32_t index, uint32_t start)
{
    if (start < analysis->function->first || analysis_insn(analysis, start)->marks & MARK_PINNED)
        return false;
    for (uint32_t at = start; at < index; at++)
        if (analysis_insn(analysis, at)->traits & T_CONTROL ||
            analysis_insn(analysis, at + 1)->marks & MARK_LABEL)
            return false;
    FOR_EACH(const struct mention, cause, &finding->related)
        if (cause->insn >= start && cause->insn < index)
            return false;
    return true;
}

uint32_t place_outside_sequence(const struct analysis *analysis, struct finding *finding,
                                uint32_t index)
{
    uint32_t clause = enclosing_clause(analysis->program, index);
    uint32_t start = clause != NO_INSN ? clause : enclosing_getpc(analysis, index);
    if (start == NO_INSN || !can_move_up(analysis, finding, index, start))
        return index;
    finding_note(analysis, finding, "the fix goes before the `%s`, which counts what follows it",
                 clause != NO_INSN ? "s_clause" : "s_getpc_b64");
    return start;
}

uint32_t place_before_delay(const struct analysis *analysis, uint32_t index)
{
    if (index <= analysis->function->first)
        return index;
    const struct insn *insn = analysis_insn(analysis, index);
    return insn[-1].op == OP_S_DELAY_ALU && !(insn->marks & MARK_LABEL) ? index - 1 : index;
}

void offer_insertion(const struct analysis *analysis, struct finding *finding, uint32_t index,
                     const char *text)
{
    struct arena *arena = analysis->findings->arena;
    uint32_t delay = place_before_delay(analysis, index);
    *VECTOR_PUSH(arena, &finding->other_fixes) = (struct fix_step){FIX_INSERT, delay, text};
    if (delay != index)
        *VECTOR_PUSH(arena, &finding->other_fixes) = (struct fix_step){FIX_INSERT, index, text};
}

void insertion_fix(const struct analysis *analysis, struct finding *finding, uint32_t index,
                   const char *text)
{
    index = place_outside_sequence(analysis, finding, index);
    offer_insertion(analysis, finding, index, text);
    finding_fix(analysis, finding, FIX_INSERT, place_before_delay(analysis, index), text);
}
