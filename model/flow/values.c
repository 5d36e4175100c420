#include "model/flow/values.h"

static const struct value unknown = {0};

static struct value constant(uint32_t bits)
{
    return (struct value){.kind = VALUE_CONSTANT, .bits = bits};
}

struct value values_get(const struct values *values, unsigned slot)
{
    return bits_test(values->known, slot) ? values->slots[slot] : unknown;
}

void values_set(struct values *values, unsigned slot, struct value value)
{
    values->slots[slot] = value;
    (value.kind && bits_test(values->tracked, slot) ? bits_set : bits_clear)(values->known, slot);
}

const struct function *conventional_callee(const struct program *program, uint32_t insn)
{
    if (insn >= program->insns.count)
        return NULL;
    const struct function *function = program_function_of(program, insn);
    return function->first == insn && function_obeys_convention(function) ? function : NULL;
}

static struct value value_of(const struct values *values, const struct insn *insn,
                             const struct operand *operand)
{
    int32_t bits;
    if (!operand)
        return unknown;
    if (operand_constant(insn, *operand, &bits))
        return constant((uint32_t)bits);
    if (operand->first == REG_RELOCATED)
        return (struct value){.kind = VALUE_FOREIGN, .bits = insn->literal};
    return reg_is_scalar(operand->first) ? values_get(values, operand->first) : unknown;
}

static struct value source(const struct values *values, const struct insn *insn, unsigned nth)
{
    return value_of(values, insn, program_source(values->program, insn, nth));
}

/* The result of a computation that is not modelled. */
static struct value blend(struct value a, struct value b)
{
    struct value worst = a.kind > b.kind ? a : b;
    if (value_is_address(worst))
        return (struct value){.kind = VALUE_LOST};
    return worst.kind >= VALUE_LOST ? worst : unknown;
}

uint32_t values_member_count(const struct values *values, struct value value)
{
    return value_is_choice(value) ? values->choices->list.items[value.bits].choice.count : 1;
}

struct value values_member(const struct values *values, struct value value, uint32_t nth)
{
    if (!value_is_choice(value))
        return value;
    return (struct value){.kind = value_is_address(value) ? VALUE_ADDRESS : VALUE_CONSTANT,
                          .bits = values->choices->list.items[value.bits].choice.items[nth]};
}

/* The values that a register may hold, as they are found. */
struct options {
    struct choice numbers;
    struct value blended; /* What is known if they make no choice. */
    struct value first;
    bool any, differ, mixed;
};

static void add_option(struct options *options, struct value value)
{
    if (!options->any)
        options->first = value;
    options->any = true;
    options->differ |= !same_value(value, options->first);
    options->blended = blend(options->blended, value);
    bool alike = (value_is_constant(value) && value_is_constant(options->first)) ||
                 (value_is_address(value) && value_is_address(options->first));
    options->mixed |= !alike || !choice_add(&options->numbers, value.bits);
}

static struct value one_of(const struct values *values, const struct options *options)
{
    if (!options->differ)
        return options->first;
    uint32_t index = values->choices && !options->mixed
                         ? choices_store(values->choices, &options->numbers)
                         : NO_CHOICE;
    if (index == NO_CHOICE)
        return options->blended;
    return (struct value){.kind =
                              value_is_address(options->first) ? VALUE_ADDRESSES : VALUE_CONSTANTS,
                          .bits = index};
}

struct value values_either(const struct values *values, struct value a, struct value b)
{
    if (same_value(a, b))
        return a;
    struct options options = {0};
    for (uint32_t i = 0; i < values_member_count(values, a); i++)
        add_option(&options, values_member(values, a, i));
    for (uint32_t i = 0; i < values_member_count(values, b); i++)
        add_option(&options, values_member(values, b, i));
    return one_of(values, &options);
}

/* A function's address needs no node of its own. This function's two ends are left out, as a long
 * branch may lead to either. */
static bool is_callee(const struct values *values, uint32_t address)
{
    const struct program *program = values->program;
    uint32_t insn = program_insn_at(program, address);
    return insn != values->function->first && insn != values->function->end &&
           conventional_callee(program, insn);
}

static struct value callee_at(uint32_t address)
{
    return (struct value){.kind = VALUE_FOREIGN, .bits = ~address};
}

static struct value sum(const struct values *values, struct value a, struct value b)
{
    struct value base = a.kind > b.kind ? a : b;
    struct value offset = a.kind > b.kind ? b : a;
    if (value_is_address(base) && offset.kind == VALUE_FOREIGN) {
        if (!offset.bits)
            return offset;
        base.bits += offset.bits;
        uint32_t insn = program_insn_at(values->program, base.bits);
        return insn == NO_INSN || conventional_callee(values->program, insn) ? callee_at(base.bits)
                                                                             : base;
    }
    if (base.kind == VALUE_FOREIGN && offset.kind != VALUE_CONSTANT)
        return (struct value){.kind = VALUE_LOST};
    if (base.kind == VALUE_FOREIGN)
        return base;
    if (offset.kind != VALUE_CONSTANT || base.kind >= VALUE_LOST)
        return blend(a, b);
    base.bits += offset.bits;
    if (value_is_address(base) && is_callee(values, base.bits))
        return callee_at(base.bits);
    return base;
}

static struct value difference(const struct values *values, struct value a, struct value b)
{
    if (value_is_address(a) && value_is_address(b))
        return constant(a.bits - b.bits);
    return b.kind == VALUE_CONSTANT ? sum(values, a, constant(-b.bits)) : blend(a, b);
}

static struct value fold(enum op op, uint32_t a, uint32_t b)
{
    switch (op) {
    case OP_S_MUL:
        return constant(a * b);
    case OP_S_AND:
        return constant(a & b);
    case OP_S_ANDN2:
        return constant(a & ~b);
    case OP_S_OR:
        return constant(a | b);
    case OP_S_XOR:
        return constant(a ^ b);
    case OP_S_LSHL:
        return constant(a << b % 32);
    case OP_S_LSHR:
        return constant(a >> b % 32);
    default:
        return unknown;
    }
}

/* Neither source is a choice. */
static struct value compute(const struct values *values, const struct insn *insn, struct value a,
                            struct value b)
{
    switch (insn->op) {
    case OP_S_GETPC:
        return (struct value){.kind = VALUE_ADDRESS, .bits = address_after(insn)};
    case OP_S_ADD:
    case OP_S_ADD_PC:
        return sum(values, a, b);
    case OP_S_SUB:
        return difference(values, a, b);
    case OP_S_ABS:
        return a.kind == VALUE_CONSTANT ? constant(a.bits >> 31 ? -a.bits : a.bits) : blend(a, b);
    default:
        return a.kind == VALUE_CONSTANT && b.kind == VALUE_CONSTANT ? fold(insn->op, a.bits, b.bits)
                                                                    : blend(a, b);
    }
}

static struct value compute_each(const struct values *values, const struct insn *insn,
                                 struct value a, struct value b)
{
    if (!value_is_choice(a) && !value_is_choice(b))
        return compute(values, insn, a, b);
    struct options options = {0};
    for (uint32_t i = 0; i < values_member_count(values, a) && !options.mixed; i++) {
        arena_spend(values->choices->arena, values_member_count(values, b));
        for (uint32_t k = 0; k < values_member_count(values, b); k++)
            add_option(&options, compute(values, insn, values_member(values, a, i),
                                         values_member(values, b, k)));
    }
    return options.mixed ? blend(a, b) : one_of(values, &options);
}

/* The low 32 bits of a scalar instruction's result. */
static struct value result_of(const struct values *values, const struct insn *insn)
{
    struct value a = source(values, insn, 0);
    struct value b = source(values, insn, 1);
    if (insn->op != OP_S_CSELECT && insn->op != OP_S_CMOV)
        return insn->op == OP_S_MOV ? a : compute_each(values, insn, a, b);
    struct value scc = values_get(values, REG_SCC);
    /* The first source of s_cmov is its destination, which stays when SCC is clear. */
    if (scc.kind == VALUE_CONSTANT)
        return scc.bits == (insn->op == OP_S_CSELECT) ? a : b;
    return values_either(values, a, b);
}

static struct value condition_of(const struct values *values, const struct insn *insn)
{
    FOR_EACH_OPERAND(operand, values->program, insn)
        if (operand->count > 1)
            return unknown;
    struct value a = source(values, insn, 0);
    struct value b = source(values, insn, 1);
    bool compares = insn->op >= OP_S_BITCMP0 && insn->op <= OP_S_CMP_GE_U32;
    return compares && a.kind == VALUE_CONSTANT && b.kind == VALUE_CONSTANT
               ? constant(op_compares_true(insn->op, a.bits, b.bits))
               : unknown;
}

static void forget_results(struct values *values, const struct insn *insn)
{
    FOR_EACH_OPERAND(operand, values->program, insn)
        if (operand->written && operand->first <= REG_SCC)
            for (unsigned i = 0; i < operand->count && operand->first + i <= REG_SCC; i++)
                bits_clear(values->known, operand->first + i);
}

/* For when registers change that no operand names. */
static void forget_constants(struct values *values)
{
    for (unsigned word = 0; word < SLOT_WORDS; word++)
        FOR_EACH_BIT(bit, values->known[word])
            if (value_is_constant(values->slots[word * 64 + bit]))
                bits_clear(values->known, word * 64 + bit);
}

static void step_scalar(struct values *values, const struct insn *insn)
{
    const struct operand *result = program_operand(values->program, insn, ROLE_DST);
    bool tracked =
        result && reg_is_scalar(result->first) && bits_test(values->tracked, result->first);
    struct value low = tracked ? result_of(values, insn) : unknown;
    struct value condition = result ? unknown : condition_of(values, insn);
    forget_results(values, insn);
    if (insn->op == OP_S_MOVRELD || insn->op == OP_S_MOVRELSD)
        forget_constants(values);
    else if (tracked)
        values_set(values, result->first, low);
    else if (condition.kind)
        values_set(values, REG_SCC, condition);
}

static bool may_be_return_address(struct value value)
{
    return value.kind == VALUE_RETURN || value.kind == VALUE_ADDRESSES;
}

void values_step(struct values *values, const struct insn *insn)
{
    if (insn->traits & T_SALU) {
        step_scalar(values, insn);
    } else if (insn->traits & (T_READS_SCALAR | T_WRITES_SCALAR)) {
        FOR_EACH_OPERAND(operand, values->program, insn)
            if (operand->read && may_be_return_address(value_of(values, insn, operand)))
                values_set(values, SLOT_ESCAPED, (struct value){.kind = VALUE_LOST});
        forget_results(values, insn);
    } else if (insn->op == OP_UNREAD) {
        forget_constants(values);
    }
}

/* Without this, paths that came by different jumps would never meet again. */
static void spend(struct values *values, struct value address)
{
    for (unsigned word = 0; word < SLOT_WORDS; word++) {
        FOR_EACH_BIT(bit, values->known[word] & ~values->reused[word]) {
            struct value *value = &values->slots[word * 64 + bit];
            if (value_is_address(*value) && value->bits == address.bits &&
                value_is_choice(*value) == value_is_choice(address))
                *value = (struct value){.kind = VALUE_SPENT, .bits = word * 64 + bit};
        }
    }
}

struct value values_take_target(struct values *values, const struct insn *jump)
{
    struct value target = source(values, jump, 0);
    if (jump->op == OP_S_ADD_PC)
        return compute_each(values, jump, target,
                            (struct value){.kind = VALUE_ADDRESS, .bits = address_after(jump)});
    if (value_is_address(target))
        spend(values, target);
    return target;
}

static bool writes_scc(const struct program *program, const struct insn *insn)
{
    FOR_EACH_OPERAND(operand, program, insn)
        if (operand->written && operand->first == REG_SCC)
            return true;
    return false;
}

/* Code does not wrap round the address space, so nothing is carried out of that half. */
void values_settle_carry(struct values *values, uint32_t first, uint32_t jump)
{
    const struct program *program = values->program;
    const struct insn *insns = program->insns.items;
    const struct operand *address = program_source(program, &insns[jump], 0);
    if (!address || !value_is_address(value_of(values, &insns[jump], address)))
        return;
    for (const struct insn *insn = insns + jump; insn != insns + first;) {
        insn--;
        const struct operand *result = program_operand(program, insn, ROLE_DST);
        bool upper = result && operand_covers(*result, address->first + 1U, 1);
        const struct operand *addend = program_source(program, insn, 1);
        int32_t bits;
        if (upper && (insn->op == OP_S_ADDC || insn->op == OP_S_SUBB) && addend &&
            operand_constant(insn, *addend, &bits) && !bits)
            values_set(values, REG_SCC, constant(0));
        if (upper || writes_scc(program, insn) || insn->op == OP_UNREAD)
            return;
    }
}

void values_call(struct values *values, const struct insn *call, bool followed)
{
    const struct operand *link = program_operand(values->program, call, ROLE_DST);
    forget_results(values, call);
    if (!followed)
        forget_constants(values);
    else if (link && reg_is_scalar(link->first))
        values_set(values, link->first,
                   (struct value){.kind = VALUE_RETURN, .bits = address_after(call)});
}

bool values_allow(const struct values *values, const struct insn *branch, bool taken)
{
    struct value scc = values_get(values, REG_SCC);
    if (scc.kind != VALUE_CONSTANT ||
        (branch->op != OP_S_CBRANCH_SCC0 && branch->op != OP_S_CBRANCH_SCC1))
        return true;
    for (unsigned word = 0; word < SLOT_WORDS; word++)
        FOR_EACH_BIT(bit, values->known[word])
            if (values->slots[word * 64 + bit].kind == VALUE_ADDRESS)
                return taken == (scc.bits == (branch->op == OP_S_CBRANCH_SCC1));
    return true;
}
