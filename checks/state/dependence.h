/* Which unset sources spoil an instruction's results, and which decide what it does. Compilers
 * leave a register unset wherever its value cannot matter, so each answer errs towards harmless. */
#ifndef WAVELINT_CHECKS_STATE_DEPENDENCE_H
#define WAVELINT_CHECKS_STATE_DEPENDENCE_H

#include "model/program.h"

/* A register that an instruction reads. There is none if `operand` is NULL. */
struct source {
    const struct operand *operand;
    unsigned reg;
};

/* The source outside `set` on which one word of a result depends. A select, or a write to part of a
 * register, ignores a source that is merely unset if another has a value; but not if `is_computed`
 * says that the code has computed those outside the set. */
struct source spoiling_source(const struct program *program, const struct insn *insn,
                              const struct operand *result, unsigned word, const uint64_t *set,
                              bool is_computed);

/* Whether the result is more than a copy of that unset source, or the unwanted half of a sum. */
bool computes_with(const struct insn *insn, struct source source, const uint64_t *set);

/* What the operand decides, such as `an address`; NULL if it only feeds results. */
const char *decided_by(const struct program *program, const struct insn *insn,
                       const struct operand *operand);

/* Whether compilers may leave some of the operand's registers unset, as padding. */
bool may_be_padded(const struct insn *insn, const struct operand *operand);

bool needs_m0(const struct program *program, const struct insn *insn);

#define UNBOUND_LDS "s_mov_b32 m0, -1"

/* AMDGPUUsage, "Kernel Prolog": M0. */
static inline bool bounds_lds_by_m0(const struct target *target, const struct insn *insn)
{
    return target_in(target, GFX6 | GFX7 | GFX8) && (insn->traits & (T_DS | T_GDS)) == T_DS;
}

static inline uint64_t unset_words(const uint64_t *set, struct operand operand)
{
    return operand.count ? ~bits_range(set, operand.first, operand.count) & (BIT(operand.count) - 1)
                         : 0;
}

static inline bool is_wholly_unset(const uint64_t *set, struct operand operand)
{
    return operand.count && !bits_range(set, operand.first, operand.count);
}

#endif
