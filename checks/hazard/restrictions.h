/* A restriction is a table row that one instruction breaks by itself, wherever it stands. */
#ifndef WAVELINT_CHECKS_HAZARD_RESTRICTIONS_H
#define WAVELINT_CHECKS_HAZARD_RESTRICTIONS_H

#include "checks/hazard/table.h"

struct restriction {
    struct rule rule;    /* Without an id, the row adds to the rule above it. */
    const char *message; /* Follows the operand's name if it starts with a blank. */
    const char *advice;  /* The fix, in words. */
    struct insn_filter insn;
    /* Whether an operand that fits `insn.operands` is at fault. Without it, any is. */
    bool (*offends)(const struct analysis *analysis, const struct insn *insn,
                    const struct operand *operand);
    unsigned only_on; /* These four are as in struct hazard. */
    uint16_t needs, lacks;
    const char *disputed;
    const char *doubt; /* Why it is only a warning; NULL for most. */
};

struct restriction_table {
    const struct restriction *rows;
    size_t count;
};

extern const struct restriction_table gcn_restrictions, rdna_restrictions, gfx1250_restrictions;

/* The row at that place in all the tables together, or NULL. */
const struct restriction *restriction_at(size_t index);

#endif
