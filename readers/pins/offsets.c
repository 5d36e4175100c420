/* Finds the numbers and symbols that may be added to an address, also from a register, as after
 * `s_add_i32 s2, label, 4` or `s_cselect_b32 s2, one-base, two-base`. */
#include "model/flow/blocks.h"
#include "model/semantics/operation.h"
#include "readers/pins/pinner.h"

enum {
    MAX_COPIES = 3, /* Registers that an offset passes through. */
};

/* What an addition or subtraction combines with an operand; NULL for any other instruction. */
static const struct operand *addend_of(const struct pinner *pinner, uint32_t index, unsigned reg)
{
    const struct insn *insn = insn_at(pinner, index);
    if (scalar_term(insn) != TERM_ADD && scalar_term(insn) != TERM_SUB)
        return NULL;
    const struct operand *first = program_source(pinner->program, insn, 0);
    return first && first->first == reg ? program_source(pinner->program, insn, 1) : first;
}

/* A constant that is assigned further down is a number like any other. */
static bool has_symbol(const struct pinner *pinner, uint32_t index)
{
    const struct link *link = link_of(pinner, index);
    struct value value;
    struct span variant = {0};
    return link && (!formula_evaluate(pinner->symbols, &link->formula, &value, &variant) ||
                    value.uses_label || variant.length);
}

static void note_branches(struct pinner *pinner)
{
    const struct program *program = pinner->program;
    pinner->branches = ARENA_NEW(program->arena, struct branch_sources, program->insns.count);
    for (uint32_t i = 0; i < program->insns.count; i++) {
        enum control control = control_of(insn_at(pinner, i));
        uint32_t to = insn_at(pinner, i)->destination;
        if ((control != CONTROL_BRANCH && control != CONTROL_CONDITIONAL) || to == NO_INSN)
            continue;
        struct branch_sources *sources = &pinner->branches[to];
        *sources = (struct branch_sources){sources->end ? sources->first : i, i + 1};
    }
}

/* The write of the register that every path to `use` passes last, or NO_INSN. */
static uint32_t sole_writer(struct pinner *pinner, uint32_t use, unsigned reg)
{
    if (!pinner->branches)
        note_branches(pinner);
    uint32_t earliest_branch = use;
    for (uint32_t at = use; at > pinner->section->first && use - at < MAX_SEQUENCE; at--) {
        struct branch_sources sources = pinner->branches[at];
        if (sources.end > use || (!sources.end && !runs_on(insn_at(pinner, at - 1))))
            break;
        if (sources.end)
            earliest_branch = min_unsigned(earliest_branch, sources.first);
        enum op op = insn_at(pinner, at - 1)->op;
        if (pinner_touches(pinner, at - 1, reg, true) && op != OP_S_ABS)
            return earliest_branch >= at && op != OP_S_CMOV ? at - 1 : NO_INSN;
    }
    return NO_INSN;
}

static bool add_offset(struct offset_list *offsets, uint32_t insn, int32_t extra)
{
    if (offsets->count == COUNT_OF(offsets->items))
        return false;
    offsets->items[offsets->count++] = (struct offset){insn, extra};
    return true;
}

static bool add_writers(struct pinner *pinner, uint32_t use, unsigned reg, unsigned copies,
                        struct offset_list *offsets);

static bool add_source(struct pinner *pinner, uint32_t index, const struct operand *source,
                       unsigned copies, struct offset_list *offsets)
{
    int32_t number;
    if (!source)
        return false;
    if (source->first >= REG_LITERAL && has_symbol(pinner, index))
        return add_offset(offsets, index, 0);
    if (operand_constant(insn_at(pinner, index), *source, &number))
        return add_offset(offsets, NO_INSN, number);
    return reg_is_scalar(source->first) && copies < MAX_COPIES &&
           add_writers(pinner, index, source->first, copies + 1, offsets);
}

static bool add_writer(struct pinner *pinner, uint32_t writer, unsigned copies,
                       struct offset_list *offsets)
{
    const struct insn *insn = insn_at(pinner, writer);
    enum term term = scalar_term(insn);
    if (term == TERM_ADD) {
        const struct operand *other = addend_of(pinner, writer, REG_LITERAL);
        int32_t extra = 0;
        return has_symbol(pinner, writer) && other && operand_constant(insn, *other, &extra) &&
               add_offset(offsets, writer, extra);
    }
    if (term != TERM_SRC0 && term != TERM_SELECT)
        return false;
    for (unsigned i = 0; i < 1U + (term == TERM_SELECT && insn->op != OP_S_CMOV); i++)
        if (!add_source(pinner, writer, program_source(pinner->program, insn, i), copies, offsets))
            return false;
    return true;
}

static bool add_writers(struct pinner *pinner, uint32_t use, unsigned reg, unsigned copies,
                        struct offset_list *offsets)
{
    uint32_t sole = sole_writer(pinner, use, reg), before = offsets->count;
    if (sole != NO_INSN)
        return add_writer(pinner, sole, copies, offsets);
    const struct function *function = program_function_of(pinner->program, use);
    if (function->end - function->first > MAX_FOLLOWED)
        return false;
    guard_spend(pinner->program->arena->guard, function->end - function->first);
    for (uint32_t at = function->first; at < function->end; at++)
        if (pinner_touches(pinner, at, reg, true) && !add_writer(pinner, at, copies, offsets))
            return false;
    return offsets->count > before;
}

bool offsets_added(struct pinner *pinner, uint32_t add, unsigned reg, struct offset_list *offsets)
{
    const struct operand *addend = addend_of(pinner, add, reg);
    offsets->count = 0;
    if (!add_source(pinner, add, addend, 0, offsets))
        return false;
    FOR_EACH(struct offset, offset, offsets) {
        if (offset->insn != NO_INSN || scalar_term(insn_at(pinner, add)) != TERM_SUB)
            continue;
        /* A number in a register may have lost its sign to an s_abs. */
        if (reg_is_scalar(addend->first) && offset->extra < 0)
            return false;
        offset->extra = (int32_t)-(uint32_t)offset->extra;
    }
    return true;
}
