/* The sources are the validators of LLVM 22's AMDGPUAsmParser.cpp, named at each constraint, and
 * the register classes of SIRegisterInfo.td. */
#include "readers/syntax/constraints.h"

#include "model/isa.h"

enum {
    LONG_PAIR_SIZE = 12,
    PAIR_PORTS = 4,
    WIDEST_OVERLAPPING_RESULT = 4,
};

#define NO_VIOLATION ((struct violation){0})
#define VIOLATION(operand, message) ((struct violation){(message), (operand).position})

/* Instructions that are treated apart, by the start of their mnemonic. */
static const char *const unaligned_results[] = {"ds_read_b96_tr_b6", "ds_load_tr6_b96",
                                                "global_load_tr6_b96", NULL};
static const char *const even_data[] = {"ds_gws_", NULL};
static const char *const left_shift[] = {"v_lshlrev_b64", NULL};
static const char *const right_shifts[] = {"v_lshrrev_b64", "v_ashrrev_i64", NULL};
static const char *const unchecked_accumulators[] = {"v_mfma_f32_32x32x64_f8f6f4",
                                                     "v_mfma_scale_f32_32x32x64_f8f6f4", NULL};
static const char *const lane_select_off_bus[] = {"v_writelane_b32", NULL};

static bool is_among(const struct insn *insn, const char *const *starts)
{
    for (; *starts; starts++)
        if (!strncmp(isa_mnemonic_name(insn->mnemonic), *starts, strlen(*starts)))
            return true;
    return false;
}

static bool is_literal(struct operand operand)
{
    return operand.first == REG_LITERAL || operand.first == REG_RELOCATED;
}

/* validateVGPRAlign, validateGWS */
static struct violation check_alignment(const struct insn *insn, const struct operand *operands)
{
    for (unsigned i = 0; i < insn->operand_count; i++) {
        struct operand operand = operands[i];
        if (!(operand.first & 1) || !reg_is_vector(operand.first))
            continue;
        if (operand.count > 1 && !(operand.written && is_among(insn, unaligned_results)))
            return VIOLATION(operand, "a tuple of vector registers must start at an even number");
        if (insn->traits & T_DS && operand.role == ROLE_DATA && is_among(insn, even_data))
            return VIOLATION(operand, "the data of a GWS instruction must be in an even register");
    }
    return NO_VIOLATION;
}

static bool takes_bus(struct operand operand)
{
    if (operand.role == ROLE_IMPLICIT)
        return operand.first == REG_M0 && operand.read;
    return (operand_is_source(operand) || operand.role == ROLE_MASK_IN) &&
           (is_literal(operand) || (operand.first < REG_VGPR && operand.first != REG_LDS_DIRECT));
}

/* The table has one width for a lane mask, whichever the wave has. */
static bool is_same_scalar(struct operand a, struct operand b)
{
    return a.first == b.first &&
           (a.count == b.count || a.role == ROLE_MASK_IN || b.role == ROLE_MASK_IN);
}

/* getConstantBusLimit */
static bool has_wide_bus(const struct processor *processor, const struct insn *insn)
{
    return processor->families & GFX10_UP && !is_among(insn, left_shift) &&
           (processor->families & GFX125 || !is_among(insn, right_shifts));
}

/* validateConstantBusLimitations */
static struct violation check_bus(const struct processor *processor, const struct insn *insn,
                                  const struct operand *operands)
{
    unsigned taken = 0, blamed = 0;
    for (unsigned i = 0; i < insn->operand_count; i++) {
        if (!takes_bus(operands[i]))
            continue;
        unsigned twin = 0;
        while (!takes_bus(operands[twin]) || !is_same_scalar(operands[twin], operands[i]))
            twin++;
        taken += twin == i;
        blamed = twin == i && operand_is_source(operands[i]) ? i : blamed;
    }
    if (taken < 2)
        return NO_VIOLATION;
    if (has_wide_bus(processor, insn))
        return taken == 2
                   ? NO_VIOLATION
                   : VIOLATION(operands[blamed], "the constant bus has room for only two scalar "
                                                 "values, literals and lane masks included");
    if (operands[blamed].first == REG_M0 && operands[blamed].role == ROLE_SRC1 &&
        is_among(insn, lane_select_off_bus))
        return NO_VIOLATION;
    return VIOLATION(operands[blamed],
                     "the constant bus has room for only one scalar value, a literal, "
                     "a lane mask or an index in `m0` included");
}

/* The VGPRs of a pair's halves, by result and source. Where there is none, `count` is 0. */
struct pair {
    struct operand ports[2][PAIR_PORTS];
    bool only_moves, has_literal;
};

static struct pair pair_of(const struct insn *insn, const struct operand *operands)
{
    struct pair pair = {.only_moves = true};
    for (unsigned i = 0, half = 0; i < insn->operand_count; i++) {
        struct operand operand = operands[i];
        half |= operand.role == ROLE_DST2;
        pair.only_moves &= operand.role != ROLE_SRC1;
        pair.has_literal |= is_literal(operand);
        if (!reg_is_vector(operand.first))
            continue;
        struct operand *ports = pair.ports[half];
        ports[operand_is_source(operand) ? 1 + operand.role - ROLE_SRC0 : 0] = operand;
        if (operand.written && operand.read) /* An accumulator is the third source. */
            ports[PAIR_PORTS - 1] = operand;
    }
    return pair;
}

/* The two halves must differ in the bits of `mask`. VOPD_VGPR_BANK_MASKS and VOPD3_VGPR_BANK_MASKS
 * in AMDGPUBaseInfo.h. */
static const struct {
    unsigned mask;
    const char *message;
} banks[2][PAIR_PORTS] = {
#define BY_FOUR(which)                                                                             \
    {3, "the " which " sources of a pair must be in different VGPR banks: their numbers must "     \
        "differ modulo 4"}
    {{1, "one result of a pair must be an even register and the other odd"},
     BY_FOUR("first"),
     BY_FOUR("second"),
     {1,
      "of a pair's third sources or accumulators, one must be an even register and the other odd"}},
    {{UINT16_MAX, "the results of a pair must be different registers"},
     BY_FOUR("first"),
     BY_FOUR("second"),
     BY_FOUR("third")},
#undef BY_FOUR
};

static bool share_bank(struct operand x, struct operand y, unsigned mask)
{
    for (unsigned i = 0; i < x.count; i++)
        for (unsigned k = 0; k < y.count; k++)
            if (!(((x.first + i) ^ (y.first + k)) & mask))
                return true;
    return false;
}

/* checkVOPDRegBankConstraints. From gfx12 on, a second move reads through the third source's port.
 * Both halves may also read the very same register there, by the RDNA4 manual (7.8). ACO emits
 * that, although LLVM 22 takes it only for gfx1250. */
static struct violation check_pair(const struct processor *processor, const struct pair *pair,
                                   bool is_long)
{
    unsigned ports = pair->only_moves && processor->families & GFX12 ? 1 : PAIR_PORTS;
    for (unsigned i = 0; i < ports; i++) {
        struct operand x = pair->ports[0][i], y = pair->ports[1][i];
        bool shared = i && processor->families & GFX12 && x.first == y.first && x.count == y.count;
        if (!shared && share_bank(x, y, banks[is_long][i].mask))
            return VIOLATION(y, banks[is_long][i].message);
    }
    return NO_VIOLATION;
}

bool constraints_suit_short_pair(const struct processor *processor, const struct insn *insn,
                                 const struct operand *operands)
{
    struct pair pair = pair_of(insn, operands);
    return !check_pair(processor, &pair, false).message;
}

/* validateMFMA */
static struct violation check_accumulator(const struct insn *insn, const struct operand *operands)
{
    struct operand result = operands[0];
    for (unsigned i = 1; i < insn->operand_count && result.count > WIDEST_OVERLAPPING_RESULT; i++)
        if (operands[i].role == ROLE_SRC2 && operands[i].first != result.first &&
            operand_covers(operands[i], result.first, result.count) &&
            !is_among(insn, unchecked_accumulators))
            return VIOLATION(operands[i],
                             "C must be the same registers as the result, or apart from them");
    return NO_VIOLATION;
}

/* Sources that these encodings take only from VGPRs: FeatureSDWAScalar and FeatureDPPSrc1SGPR. */
static const struct {
    uint64_t trait;
    unsigned families, roles;
    const char *message;
} vector_sources[] = {
    {T_SDWA, GFX8, BIT(ROLE_SRC0) | BIT(ROLE_SRC1), "the sources of SDWA must be VGPRs"},
    {T_DPP, GFX110, BIT(ROLE_SRC1), "with DPP the second source must be a VGPR"},
};

static struct violation check_vector_sources(const struct processor *processor,
                                             const struct insn *insn,
                                             const struct operand *operands)
{
    for (size_t row = 0; row < COUNT_OF(vector_sources); row++) {
        if (!(insn->traits & vector_sources[row].trait) ||
            !(processor->families & vector_sources[row].families))
            continue;
        for (unsigned i = 0; i < insn->operand_count; i++)
            if (vector_sources[row].roles >> operands[i].role & 1 &&
                !reg_is_vector(operands[i].first))
                return VIOLATION(operands[i], vector_sources[row].message);
    }
    return NO_VIOLATION;
}

struct violation constraints_check(const struct processor *processor, const struct insn *insn,
                                   const struct operand *operands)
{
    struct violation violation = NO_VIOLATION;
    if (insn->traits & T_SALU)
        return violation;
    if (processor->families & ALIGNED_TUPLE_FAMILIES)
        violation = check_alignment(insn, operands);
    if (!violation.message && insn->traits & T_VOPD) {
        struct pair pair = pair_of(insn, operands);
        violation = check_pair(processor, &pair, insn->size == LONG_PAIR_SIZE && !pair.has_literal);
    }
    if (!violation.message && insn->traits & (T_SDWA | T_DPP))
        violation = check_vector_sources(processor, insn, operands);
    if (!violation.message && insn->traits & T_MFMA)
        violation = check_accumulator(insn, operands);
    if (!violation.message && insn->traits & T_VALU)
        return check_bus(processor, insn, operands);
    return violation;
}

bool constraints_bind_numbers(const struct insn *insn, const struct operand *operands)
{
    if (insn->traits & (T_VOPD | T_GDS) ||
        (insn->traits & T_MFMA && operands[0].count > WIDEST_OVERLAPPING_RESULT))
        return true;
    unsigned scalars = 0;
    for (unsigned i = 0; i < insn->operand_count && insn->traits & T_VALU; i++)
        scalars += takes_bus(operands[i]);
    return scalars > 1;
}
