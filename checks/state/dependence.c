#include "checks/state/dependence.h"

#include "model/isa.h"
#include "model/semantics/operation.h"

#define T_MEMORY (T_VMEM | T_SMEM | T_DS | T_TENSOR | T_LDS_DIRECT)

/* How results depend on sources, where that is not on all of them. */
enum blend {
    /* It takes each part of the result from one source or another. */
    BLEND_PICKS = 1 << 0,
    /* A result that is also read is summed into. Any other is only kept in part. */
    BLEND_ACCUMULATES = 1 << 1,
    BLEND_CANCELS = 1 << 2, /* Two equal sources give a constant. */
    BLEND_ZEROES = 1 << 3,  /* So does a source of 0. */
    BLEND_BY_EXEC = 1 << 4, /* With EXEC, it gives the active lanes a constant. */
    /* Of two lane masks, one may hide the other, as when a compiler computes `found && x > best`
     * before `best` has a value. */
    BLEND_MASKS = 1 << 6,
    BLEND_SWIZZLES = 1 << 5, /* A word of the result may come from any word of a source. */
};

/* By a part of the mnemonic. */
static const struct {
    const char *part;
    unsigned blend;
} blends[] = {
    {"cndmask", BLEND_PICKS},
    {"s_cselect", BLEND_PICKS},
    {"v_perm_", BLEND_PICKS},
    {"v_bfi", BLEND_PICKS},
    {"v_align", BLEND_PICKS},
    {"_pack_", BLEND_PICKS},
    {"_pk_", BLEND_SWIZZLES},
    {"_swap_", BLEND_PICKS},
    {"v_pk_mov", BLEND_PICKS},
    {"cvt_pk", BLEND_PICKS},
    {"32_pk_", BLEND_PICKS},
    {"mac", BLEND_ACCUMULATES},
    {"dot", BLEND_ACCUMULATES},
    {"wmma", BLEND_ACCUMULATES},
    {"s_addk", BLEND_ACCUMULATES},
    {"s_mulk", BLEND_ACCUMULATES},
    {"xor_b", BLEND_CANCELS},
    {"_sub", BLEND_CANCELS},
    {"_cmp", BLEND_CANCELS},
    {"_and_b", BLEND_ZEROES},
    {"_mul_", BLEND_ZEROES},
    {"s_and_b", BLEND_MASKS},
    {"s_cmov", BLEND_PICKS},
    {"s_bitset", BLEND_ACCUMULATES},
    {"s_orn2_b", BLEND_MASKS},
    {"s_or_not1_b", BLEND_MASKS},
    {"s_andn2_b", BLEND_BY_EXEC | BLEND_MASKS},
    {"s_and_not1_b", BLEND_BY_EXEC | BLEND_MASKS},
    {"s_or_b", BLEND_BY_EXEC | BLEND_MASKS},
};

static unsigned blend_of(const struct insn *insn, bool second_half)
{
    const char *name = isa_mnemonic_name(
        second_half ? (uint16_t)modifier_field_of(insn->modifiers, PLAIN_Y_MNEMONIC)
                    : insn->mnemonic);
    unsigned blend = 0;
    for (size_t i = 0; i < COUNT_OF(blends); i++)
        if (strstr(name, blends[i].part))
            blend |= blends[i].blend;
    return blend;
}

/* The operands of an instruction, or of one half of a VOPD pair. */
struct part {
    const struct operand *first, *end;
    unsigned blend;
};

static struct part part_with(const struct program *program, const struct insn *insn,
                             const struct operand *result)
{
    const struct operand *first = program->operands.items + insn->operands;
    struct part part = {first, first + insn->operand_count, 0};
    const struct operand *second =
        insn->traits & T_VOPD ? program_operand(program, insn, ROLE_DST2) : NULL;
    if (second)
        *(result < second ? &part.end : &part.first) = second;
    part.blend = blend_of(insn, part.first == second);
    return part;
}

static bool gives_constant(const struct insn *insn, struct part part)
{
    const struct operand *previous = NULL;
    for (const struct operand *operand = part.first; operand < part.end; operand++) {
        int32_t value;
        if (!operand_is_source(*operand))
            continue;
        if ((part.blend & BLEND_ZEROES && operand_constant(insn, *operand, &value) && !value) ||
            (part.blend & BLEND_BY_EXEC && operand->first == REG_EXEC &&
             !(insn->traits & T_WRITES_EXEC) && (previous || scalar_term(insn) == TERM_OR)) ||
            (part.blend & BLEND_CANCELS && previous && previous->first == operand->first))
            return true;
        previous = operand;
    }
    return false;
}

static bool picks_something_set(struct part part, const uint64_t *set)
{
    for (const struct operand *operand = part.first; operand < part.end; operand++)
        if ((operand_is_source(*operand) || (operand->read && operand->written)) &&
            !is_wholly_unset(set, *operand))
            return true;
    return false;
}

static bool has_other_mask(struct part part, const uint64_t *set)
{
    for (const struct operand *operand = part.first; operand < part.end; operand++)
        if (operand_is_source(*operand) && operand->count && operand->first != REG_EXEC &&
            !unset_words(set, *operand))
            return true;
    return false;
}

/* Sources and results of one width go word by word, as in a 64-bit addition whose high half nobody
 * wants. Another source counts if all of it is unset, or any of it in a comparison, as a double or
 * as a matrix's factor. */
static uint64_t spoiling_words(const struct insn *insn, unsigned blend, struct operand source,
                               struct operand result, unsigned word, const uint64_t *set)
{
    uint64_t unset = unset_words(set, source);
    if (is_wholly_unset(set, source) ||
        (insn->traits & (T_COMPARE | T_DOUBLE) && operand_is_source(source) &&
         !(blend & BLEND_SWIZZLES) && source.role != ROLE_SRC2) ||
        (insn->traits & (T_MFMA | T_WMMA) &&
         (source.role == ROLE_SRC0 || source.role == ROLE_SRC1)))
        return unset;
    return source.count == result.count && !(blend & BLEND_SWIZZLES) ? unset & BIT(word) : 0;
}

static bool keeps_part_of_result(const struct insn *insn, const struct operand *result)
{
    return result->halves != HALF_BOTH || insn->traits & (T_PARTIAL_WRITE | T_DPP);
}

struct source spoiling_source(const struct program *program, const struct insn *insn,
                              const struct operand *result, unsigned word, const uint64_t *set,
                              bool is_computed)
{
    bool moves_lanes = insn_is_ds_without_memory(insn);
    if ((insn->traits & T_MEMORY && !moves_lanes) || insn->marks & MARK_INDEXED ||
        insn->op == OP_V_WRITELANE || op_indexes_registers(insn->op) ||
        (!is_computed && keeps_part_of_result(insn, result) &&
         bits_test(set, result->first + word)))
        return (struct source){0};
    struct part part = part_with(program, insn, result);
    if (gives_constant(insn, part) ||
        (is_computed && part.blend & BLEND_MASKS && has_other_mask(part, set)))
        return (struct source){0};
    bool picks_set = !is_computed && part.blend & BLEND_PICKS && picks_something_set(part, set);
    for (const struct operand *source = part.first; source < part.end; source++) {
        if (!source->read || (picks_set && (operand_is_source(*source) || source->written)) ||
            (source->written && source->first != REG_SCC && !(part.blend & BLEND_ACCUMULATES)) ||
            (insn->traits & T_VOPD && source->position == POSITION_NONE))
            continue;
        uint64_t words = spoiling_words(insn, part.blend, *source, *result, word, set);
        if (words)
            return (struct source){
                source,
                source->first + (words & BIT(word) ? word : (unsigned)__builtin_ctzll(words))};
    }
    return (struct source){0};
}

/* Most messages ignore M0, the instructions that set the index mode only merge into it, and a flat
 * access is not bounded by it. */
bool needs_m0(const struct program *program, const struct insn *insn)
{
    bool indexes = op_indexes_registers(insn->op) && !(insn->traits & T_WRITES_M0);
    return (insn->traits & ((T_MEMORY & ~T_FLAT) | T_INTERP) || indexes) &&
           program_access(program, insn, false, REG_M0, 1);
}

const char *decided_by(const struct program *program, const struct insn *insn,
                       const struct operand *operand)
{
    if (operand->first == REG_M0 && operand->position == POSITION_NONE)
        return !needs_m0(program, insn)  ? NULL
               : insn->traits & T_MEMORY ? "which bytes of LDS are accessed"
                                         : "which register is used";
    /* LLVM sets up FLAT_SCRATCH from an unset offset in a kernel that has no scratch memory. */
    if (insn->op == OP_S_SETREG && (hwreg_id(insn) & ~1U) != HWREG_SCRATCH_BASE_LO)
        return "a hardware register";
    if (insn->traits & T_CONTROL)
        return "where a branch goes";
    if (!(insn->traits & T_MEMORY) || operand->role == ROLE_DST || operand->role == ROLE_DST2)
        return NULL;
    if (operand->role != ROLE_DATA)
        return "an address";
    return insn->traits & T_STORE ? "what is stored" : NULL;
}

bool computes_with(const struct insn *insn, struct source source, const uint64_t *set)
{
    bool moves = insn->op == OP_V_ACCVGPR_READ || insn->op == OP_V_ACCVGPR_WRITE ||
                 insn->traits & T_DS || strstr(isa_mnemonic_name(insn->mnemonic), "_mov_");
    return !moves &&
           (is_wholly_unset(set, *source.operand) || insn->traits & (T_MFMA | T_WMMA | T_COMPARE));
}

bool may_be_padded(const struct insn *insn, const struct operand *operand)
{
    return operand->role == ROLE_DATA || insn->traits & (T_IMAGE | T_TENSOR | T_CONTROL);
}
