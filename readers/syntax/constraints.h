/* What an instruction's operands must satisfy together, beyond fitting one by one. */
#ifndef WAVELINT_READERS_SYNTAX_CONSTRAINTS_H
#define WAVELINT_READERS_SYNTAX_CONSTRAINTS_H

#include "model/insn.h"
#include "model/target.h"

/* LLVM's FeatureRequiresAlignedVGPRs. */
enum {
    ALIGNED_TUPLE_FAMILIES = GFX90A_UP | GFX125
};

struct violation {
    const char *message; /* NULL when there is none. */
    unsigned position;   /* Of the operand to blame. */
};

/* The first constraint that the instruction breaks. */
struct violation constraints_check(const struct processor *processor, const struct insn *insn,
                                   const struct operand *operands);

/* Whether a pair's registers would suit VOPD, as well as the longer VOPD3. */
bool constraints_suit_short_pair(const struct processor *processor, const struct insn *insn,
                                 const struct operand *operands);

/* Whether other numbers for its registers could break a constraint, alignment of tuples aside. */
bool constraints_bind_numbers(const struct insn *insn, const struct operand *operands);

#endif
