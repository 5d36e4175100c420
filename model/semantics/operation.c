#include "model/semantics/operation.h"

#include <assert.h>
#include <pthread.h>

#include "base/search.h"
#include "model/isa.h"

enum {
    MAX_MNEMONICS = 4096,
};

/* Filled once and never changed. A row is its index plus 1. */
static struct {
    uint8_t row;
    bool wide;
} rows_by_mnemonic[MAX_MNEMONICS];

static void index_names(const char *names, unsigned row, bool wide)
{
    while (names && *names) {
        size_t length = strcspn(names, " ");
        uint32_t at;
        BISECT(at, isa_mnemonic_count, strncmp(isa_mnemonics[at].name, names, length) < 0);
        assert(at < min_unsigned(isa_mnemonic_count, MAX_MNEMONICS) && row < UINT8_MAX &&
               span_is((struct span){names, length}, isa_mnemonics[at].name));
        rows_by_mnemonic[at].row = (uint8_t)(row + 1);
        rows_by_mnemonic[at].wide = wide;
        names += length + (names[length] == ' ');
    }
}

static void index_rows(void)
{
    for (unsigned row = 0; row < semantics_count; row++) {
        index_names(semantics_table[row].names, row, false);
        index_names(semantics_table[row].wide_names, row, true);
    }
}

static const struct semantics *row_of(const struct insn *insn, unsigned mnemonic)
{
    static pthread_once_t indexed = PTHREAD_ONCE_INIT;
    if (!(insn->traits & (T_SALU | T_VALU | T_DS)) ||
        insn->traits & (T_SOPP | T_MFMA | T_WMMA | T_INTERP) || insn->marks & MARK_INDEXED)
        return NULL;
    pthread_once(&indexed, index_rows);
    unsigned row = rows_by_mnemonic[mnemonic].row;
    return row ? &semantics_table[row - 1] : NULL;
}

/* Of the operands from `first` up to `end`. */
static bool match_operands(struct operation *operation, const struct operand *first,
                           const struct operand *end)
{
    for (const struct operand *operand = first; operand < end; operand++) {
        if (operand->count && operand->halves != HALF_BOTH && !operation->row->halves)
            return false;
        if (operand_is_source(*operand))
            operation->sources[operand->role - ROLE_SRC0] = operand;
        else if (operand->role == ROLE_DST || operand->role == ROLE_DST2)
            *(operation->result ? &operation->swapped : &operation->result) = operand;
        else if (operand->role == ROLE_DATA || operand->role == ROLE_ADDRESS)
            operation->sources[operand->role == ROLE_ADDRESS] = operand;
        else if (operand->role == ROLE_MASK_OUT)
            operation->mask_out = operand;
        else if (operand->role == ROLE_MASK_IN)
            operation->mask_in = operand;
    }
    return true;
}

static bool match_modifiers(struct operation *operation)
{
    const struct insn *insn = operation->insn;
    if (!(insn->traits & T_VALU)) {
        operation->truth_table = (uint8_t)insn->immediate;
        return true;
    }
    operation->clamps = insn->modifiers.clamp;
    operation->truth_table = (uint8_t)modifier_field_of(insn->modifiers, PLAIN_BITOP3);
    bool permutes =
        operation->row->routing == ROUTE_PERMUTE || operation->row->routing == ROUTE_SWAP;
    return !insn->modifiers.other && (!operation->clamps || operation->row->clamped) &&
           (!insn->modifiers.op_sel || permutes || operation->row->halves);
}

static bool match(struct operation *operation, const struct insn *insn, unsigned mnemonic,
                  const struct operand *first, const struct operand *end, bool any_row)
{
    const struct semantics *row = row_of(insn, mnemonic);
    if (!row || (!any_row && (row->halves || row->floating || row->through_lds)))
        return false;
    *operation = (struct operation){row, insn, .wide = rows_by_mnemonic[mnemonic].wide};
    return match_operands(operation, first, end) && match_modifiers(operation);
}

static unsigned match_all(const struct program *program, const struct insn *insn,
                          struct operation operations[MAX_OPERATIONS], bool any_row)
{
    const struct operand *first = program->operands.items + insn->operands;
    const struct operand *end = first + insn->operand_count;
    if (!(insn->traits & T_VOPD))
        return match(operations, insn, insn->mnemonic, first, end, any_row);
    const struct operand *second = program_operand(program, insn, ROLE_DST2);
    if (!second)
        return 0;
    unsigned count = match(operations, insn, insn->mnemonic, first, second, any_row);
    return count + match(operations + count, insn,
                         modifier_field_of(insn->modifiers, PLAIN_Y_MNEMONIC), second, end,
                         any_row);
}

unsigned operations_of(const struct program *program, const struct insn *insn,
                       struct operation operations[MAX_OPERATIONS])
{
    return match_all(program, insn, operations, false);
}

/* Against the manuals, some hardware applies DPP to the second source of v_subrev, v_lshlrev and
 * their like: llvm-project pull request 216835. */
static bool is_reversed_dpp(const struct program *program, const struct insn *insn)
{
    return insn->traits & T_DPP && program_operand(program, insn, ROLE_SRC1) &&
           strstr(isa_mnemonic_name(insn->mnemonic), "rev_");
}

unsigned lane_operations_of(const struct program *program, const struct insn *insn,
                            struct operation operations[MAX_OPERATIONS])
{
    unsigned count =
        is_reversed_dpp(program, insn) ? 0 : match_all(program, insn, operations, true);
    for (struct operation *each = operations; each < operations + count; each++) {
        const struct semantics *row = each->row;
        each->sets_flag = insn->traits & T_SALU
                              ? program_access(program, insn, true, REG_SCC, 1) != NULL
                              : each->mask_out || insn->traits & T_COMPARE;
        each->inputs = (uint16_t)(terms_inputs(row->result) |
                                  terms_inputs(each->sets_flag ? row->flag : NULL) |
                                  terms_inputs(each->clamps ? row->clamped : NULL));
        each->inputs &= ~BIT(TERM_RESULT);
        if (routing_is_between_lanes(row->routing))
            each->inputs |= row->routing == ROUTE_SWAP ? BIT(TERM_OLD) : BIT(TERM_SRC0);
    }
    return count;
}

bool operation_constant(const struct operation *operation, unsigned source, unsigned half,
                        uint32_t *value)
{
    const struct operand *operand = operation->sources[source];
    int32_t constant = 0;
    /* The manuals: a signed operation extends the sign, whatever the assembler was told. */
    if (operand && operand->first == REG_HIGH_LITERAL) {
        *value = half ? 0 : operation->insn->literal;
        return !half || !strstr(isa_mnemonic_name(operation->insn->mnemonic), "_i64");
    }
    if (!operand ||
        (operand->first != REG_NULL && !operand_constant(operation->insn, *operand, &constant)))
        return false;
    bool extends = half && constant < 0 && !(operation->row->narrow_sources >> source & 1);
    *value = half ? -(uint32_t)extends : (uint32_t)constant;
    /* Whether a literal's sign is extended depends on the operand's type and the generation. */
    return !extends || operand->first != REG_LITERAL;
}

uint64_t terms_evaluate(const uint8_t *terms, const uint64_t inputs[TERM_INPUT_END], bool wide)
{
    uint64_t stack[MAX_TERM_DEPTH] = {0};
    for (unsigned depth = 0; *terms; terms++, depth++) {
        depth -= term_arity(*terms);
        /* NOLINTNEXTLINE(*.ArrayBound): every term of a row finds its arguments on the stack */
        stack[depth] =
            *terms < TERM_INPUT_END ? inputs[*terms] : term_apply(*terms, stack + depth, wide);
    }
    return stack[0];
}

unsigned terms_inputs(const uint8_t *terms)
{
    unsigned inputs = 0;
    for (; terms && *terms; terms++)
        inputs |= *terms < TERM_INPUT_END ? 1U << *terms : 0;
    return inputs;
}

bool terms_are_bitwise(const uint8_t *terms)
{
    for (; *terms; terms++)
        if (*terms > TERM_ONES && *terms != TERM_AND && *terms != TERM_OR && *terms != TERM_XOR &&
            *terms != TERM_SELECT)
            return false;
    return true;
}

enum term scalar_term(const struct insn *insn)
{
    const struct semantics *row = insn->traits & T_SALU ? row_of(insn, insn->mnemonic) : NULL;
    if (!row || !row->result || row->routing != ROUTE_PLAIN || row->floating)
        return TERM_END;
    const uint8_t *term = row->result;
    while (term[1] && *term < TERM_INPUT_END)
        term++;
    return term[1] ? TERM_END : *term;
}
