#include "checks/wait/offsets.h"

void offsets_forget_all(struct offsets *offsets)
{
    offsets->known_count = 0;
    memset(offsets->involved, 0, sizeof offsets->involved);
}

static void learn(struct offsets *offsets, unsigned reg, struct sum value)
{
    offsets->values[reg] = value;
    offsets->known[offsets->known_count++] = (uint16_t)reg;
    bits_set(offsets->involved, reg);
    if (value.base != BASE_NONE)
        bits_set(offsets->involved, value.base);
}

void offsets_load(struct offsets *offsets, const struct visit *visit)
{
    offsets_forget_all(offsets);
    FOR_EACH(const struct fact, fact, &visit->entry)
        if ((fact->key & FACT_KIND) == FACT_AGREED)
            learn(offsets, fact->key & ~FACT_KIND,
                  (struct sum){fact->value >> OFFSET_BITS, fact->value});
}

void offsets_save(const struct offsets *offsets, struct visit *visit)
{
    for (uint32_t i = 0; i < offsets->known_count; i++) {
        struct sum value = offsets->values[offsets->known[i]];
        visit_keep(visit, FACT_AGREED | offsets->known[i],
                   (uint32_t)value.base << OFFSET_BITS | value.offset, NO_INSN);
    }
}

struct sum offsets_of(const struct offsets *offsets, unsigned reg)
{
    if (bits_test(offsets->involved, reg))
        for (uint32_t i = 0; i < offsets->known_count; i++)
            if (offsets->known[i] == reg)
                return offsets->values[offsets->known[i]];
    return (struct sum){.base = reg};
}

static void forget(struct offsets *offsets, struct operand written)
{
    if (!bits_range(offsets->involved, written.first, written.count))
        return;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < offsets->known_count; i++) {
        unsigned reg = offsets->known[i];
        if (!operand_covers(written, reg, 1) &&
            !operand_covers(written, offsets->values[reg].base, 1))
            offsets->known[kept++] = (uint16_t)reg;
    }
    offsets->known_count = kept;
    for (unsigned i = 0; i < written.count; i++)
        bits_clear(offsets->involved, written.first + i);
}

static bool source_sum(const struct offsets *offsets, const struct program *program,
                       const struct insn *insn, unsigned nth, struct sum *sum)
{
    const struct operand *source = program_source(program, insn, nth);
    int32_t constant;
    if (source && operand_constant(insn, *source, &constant))
        *sum = (struct sum){BASE_NONE, (uint32_t)constant};
    else if (source && source->count == 1)
        *sum = offsets_of(offsets, source->first);
    else
        return false;
    return true;
}

bool offsets_result(const struct offsets *offsets, const struct program *program,
                    const struct insn *insn, struct sum *result)
{
    struct sum right;
    switch (insn->op) {
    case OP_S_MOV:
    case OP_V_MOV:
    case OP_V_READFIRSTLANE:
        return source_sum(offsets, program, insn, 0, result);
    case OP_S_ADD:
    case OP_V_ADD:
    case OP_S_SUB:
        if (!source_sum(offsets, program, insn, 0, result) ||
            !source_sum(offsets, program, insn, 1, &right))
            return false;
        if (insn->op == OP_S_SUB) {
            result->offset -= right.offset;
            return right.base == BASE_NONE;
        }
        result->offset += right.offset;
        if (result->base != BASE_NONE)
            return right.base == BASE_NONE;
        result->base = right.base;
        return true;
    default:
        return false;
    }
}

void offsets_step(struct offsets *offsets, const struct program *program, const struct insn *insn)
{
    struct sum result;
    bool known = offsets_result(offsets, program, insn, &result);
    FOR_EACH_OPERAND(operand, program, insn) {
        if (operand->written && operand->count) {
            forget(offsets, *operand);
            known = known && !operand_covers(*operand, result.base, 1);
        }
    }
    const struct operand *destination = known ? program_operand(program, insn, ROLE_DST) : NULL;
    if (destination && destination->count == 1)
        learn(offsets, destination->first, result);
}
