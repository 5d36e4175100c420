/* v_fma_mixlo and v_fma_mixhi write half of a VGPR. LLVM takes them to read the half that they
 * keep, and ACO does not. */
#ifndef WAVELINT_CHECKS_HAZARD_KEPT_HALF_H
#define WAVELINT_CHECKS_HAZARD_KEPT_HALF_H

#include "model/insn.h"

#define KEPT_HALF_DISPUTE                                                                          \
    "LLVM 22 counts the half that is kept as a source, but the code of Mesa's ACO does without "   \
    "the wait"

static inline bool is_kept_half(const struct insn *insn, struct operand operand)
{
    return operand.role == ROLE_DST && (insn->op == OP_V_MIXLO || insn->op == OP_V_MIXHI);
}

#endif
