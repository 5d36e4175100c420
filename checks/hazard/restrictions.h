/* A restriction is a table row that one instruction breaks by itself, wherever it stands. */
#ifndef WAVELINT_CHECKS_HAZARD_RESTRICTIONS_H
#define WAVELINT_CHECKS_HAZARD_RESTRICTIONS_H

#include "checks/hazard/table.h"
#include "model/kernel.h"

struct restriction {
    struct rule rule;           /* Without an id, the row adds to the rule above it... */
    const struct rule *adds_to; /* ...or to this one, which is in no table. */
    const char *message;        /* Follows the operand's name if it starts with a blank. */
    const char *advice;         /* The fix, in words. */
    struct insn_filter insn;
    /* Whether an operand that fits `insn.operands` is at fault. Without it, any is. */
    bool (*offends)(const struct analysis *analysis, const struct insn *insn,
                    const struct operand *operand);
    const char *doubt;    /* Why it is only a warning; NULL for most. */
    const char *disputed; /* This and the next are as in struct hazard. */
    unsigned only_on;
    uint16_t needs, lacks; /* enum feature: what a processor must have, and must not. */
};

struct restriction_table {
    const struct restriction *rows;
    size_t count;
};

extern const struct restriction_table gcn_restrictions, rdna_operand_restrictions,
    rdna_immediate_restrictions, rdna_place_restrictions, gfx1250_restrictions;

/* For `offends`: whether an operand other than the result shares a register with it. */
bool overlaps_result(const struct analysis *analysis, const struct insn *insn,
                     const struct operand *source);

/* The operand in that role if it is a register; otherwise NULL. */
static inline const struct operand *register_in(const struct program *program,
                                                const struct insn *insn, enum role role)
{
    const struct operand *operand = program_operand(program, insn, role);
    return operand && operand->count ? operand : NULL;
}

/* Of the function that holds the instruction; 0 where it has no descriptor. */
uint32_t descriptor_field(const struct analysis *analysis, const struct insn *insn,
                          enum kernel_field field);

static inline uint32_t index_of(const struct analysis *analysis, const struct insn *insn)
{
    return (uint32_t)(insn - analysis->program->insns.items);
}

/* The row at that place in all the tables together, or NULL. */
const struct restriction *restriction_at(size_t index);

#endif
