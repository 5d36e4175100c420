#include "model/flow/jump_values.h"

#include "model/semantics/operation.h"

static const struct jump_value unknown = {0};

static struct jump_value constant(uint32_t bits)
{
    return (struct jump_value){.kind = JUMP_CONSTANT, .bits = bits};
}

struct jump_value jump_state_get(const struct jump_state *state, unsigned slot)
{
    return bits_test(state->known, slot) ? state->slots[slot] : unknown;
}

void jump_state_set(struct jump_state *state, unsigned slot, struct jump_value value)
{
    state->slots[slot] = value;
    (value.kind && bits_test(state->tracked, slot) ? bits_set : bits_clear)(state->known, slot);
}

const struct function *conventional_callee(const struct program *program, uint32_t insn)
{
    if (insn >= program->insns.count)
        return NULL;
    const struct function *function = program_function_of(program, insn);
    return function->first == insn && function_obeys_convention(function) ? function : NULL;
}

static struct jump_value value_of(const struct jump_state *state, const struct insn *insn,
                                  const struct operand *operand)
{
    int32_t bits;
    if (!operand)
        return unknown;
    if (operand_constant(insn, *operand, &bits))
        return constant((uint32_t)bits);
    if (operand->first == REG_RELOCATED)
        return (struct jump_value){.kind = JUMP_FOREIGN, .bits = insn->literal};
    return reg_is_scalar(operand->first) ? jump_state_get(state, operand->first) : unknown;
}

static struct jump_value source(const struct jump_state *state, const struct insn *insn,
                                unsigned nth)
{
    return value_of(state, insn, program_source(state->program, insn, nth));
}

/* The result of a computation that is not modelled. */
static struct jump_value unmodelled(struct jump_value a, struct jump_value b)
{
    struct jump_value worst = a.kind > b.kind ? a : b;
    if (is_address(worst))
        return (struct jump_value){.kind = JUMP_LOST};
    return worst.kind >= JUMP_LOST ? worst : unknown;
}

uint32_t jump_state_member_count(const struct jump_state *state, struct jump_value value)
{
    return is_choice(value) ? state->choices->list.items[value.bits].choice.count : 1;
}

struct jump_value jump_state_member(const struct jump_state *state, struct jump_value value,
                                    uint32_t nth)
{
    if (!is_choice(value))
        return value;
    return (struct jump_value){.kind = is_address(value) ? JUMP_ADDRESS : JUMP_CONSTANT,
                               .bits = state->choices->list.items[value.bits].choice.items[nth]};
}

/* The values that a register may hold, as they are found. */
struct candidates {
    struct choice numbers;
    struct jump_value otherwise; /* What is known if they make no choice. */
    struct jump_value first;
    bool any, differ, mixed;
};

static void add_candidate(struct candidates *candidates, struct jump_value value)
{
    if (!candidates->any)
        candidates->first = value;
    candidates->any = true;
    candidates->differ |= !same_value(value, candidates->first);
    candidates->otherwise = unmodelled(candidates->otherwise, value);
    bool alike = (is_constant(value) && is_constant(candidates->first)) ||
                 (is_address(value) && is_address(candidates->first));
    candidates->mixed |= !alike || !choice_add(&candidates->numbers, value.bits);
}

static struct jump_value one_of(const struct jump_state *state, const struct candidates *candidates)
{
    if (!candidates->differ)
        return candidates->first;
    uint32_t index = state->choices && !candidates->mixed
                         ? choices_store(state->choices, &candidates->numbers)
                         : NO_CHOICE;
    if (index == NO_CHOICE)
        return candidates->otherwise;
    return (struct jump_value){
        .kind = is_address(candidates->first) ? JUMP_ADDRESSES : JUMP_CONSTANTS, .bits = index};
}

struct jump_value jump_state_either(const struct jump_state *state, struct jump_value a,
                                    struct jump_value b)
{
    if (same_value(a, b))
        return a;
    struct candidates candidates = {0};
    for (uint32_t i = 0; i < jump_state_member_count(state, a); i++)
        add_candidate(&candidates, jump_state_member(state, a, i));
    for (uint32_t i = 0; i < jump_state_member_count(state, b); i++)
        add_candidate(&candidates, jump_state_member(state, b, i));
    return one_of(state, &candidates);
}

/* A function's address needs no node of its own. This function's two ends are left out, as a long
 * branch may lead to either. */
static bool is_callee(const struct jump_state *state, uint32_t address)
{
    const struct program *program = state->program;
    uint32_t insn = program_insn_at(program, address);
    return insn != state->function->first && insn != state->function->end &&
           conventional_callee(program, insn);
}

static struct jump_value callee_at(uint32_t address)
{
    return (struct jump_value){.kind = JUMP_FOREIGN, .bits = ~address};
}

static struct jump_value sum(const struct jump_state *state, struct jump_value a,
                             struct jump_value b)
{
    struct jump_value base = a.kind > b.kind ? a : b;
    struct jump_value offset = a.kind > b.kind ? b : a;
    if (is_address(base) && offset.kind == JUMP_FOREIGN) {
        if (!offset.bits)
            return offset;
        base.bits += offset.bits;
        uint32_t insn = program_insn_at(state->program, base.bits);
        return insn == NO_INSN || conventional_callee(state->program, insn) ? callee_at(base.bits)
                                                                            : base;
    }
    if (base.kind == JUMP_FOREIGN && offset.kind != JUMP_CONSTANT)
        return (struct jump_value){.kind = JUMP_LOST};
    if (base.kind == JUMP_FOREIGN)
        return base;
    if (offset.kind != JUMP_CONSTANT || base.kind >= JUMP_LOST)
        return unmodelled(a, b);
    base.bits += offset.bits;
    if (is_address(base) && is_callee(state, base.bits))
        return callee_at(base.bits);
    return base;
}

static struct jump_value difference(const struct jump_state *state, struct jump_value a,
                                    struct jump_value b)
{
    if (is_address(a) && is_address(b))
        return constant(a.bits - b.bits);
    return b.kind == JUMP_CONSTANT ? sum(state, a, constant(-b.bits)) : unmodelled(a, b);
}

static bool is_tied(const struct program *program, const struct insn *insn)
{
    const struct operand *result = program_operand(program, insn, ROLE_DST);
    return result && result->read;
}

/* Runs one expression of the instruction's row on constants. `a` and `b` are its first two inputs
 * in the order of its operands, so a tied result comes first. */
static struct jump_value fold(const struct jump_state *state, const struct insn *insn, bool flag,
                              struct jump_value a, struct jump_value b)
{
    struct operation operations[MAX_OPERATIONS];
    if (!operations_of(state->program, insn, operations) || operations->row->routing != ROUTE_PLAIN)
        return unknown;
    const uint8_t *terms = flag ? operations->row->flag : operations->row->result;
    if (!terms || (operations->wide && !terms_are_bitwise(terms)))
        return unknown;
    bool tied = is_tied(state->program, insn);
    unsigned first = tied ? TERM_OLD : TERM_SRC0, second = tied ? TERM_SRC0 : TERM_SRC1;
    unsigned known = (a.kind == JUMP_CONSTANT) << first | (b.kind == JUMP_CONSTANT) << second;
    uint64_t inputs[TERM_INPUT_END] = {0};
    inputs[first] = a.bits;
    inputs[second] = b.bits;
    return terms_inputs(terms) & ~known ? unknown
                                        : constant((uint32_t)terms_evaluate(terms, inputs, false));
}

/* Neither source is a choice. */
static struct jump_value compute(const struct jump_state *state, const struct insn *insn,
                                 struct jump_value a, struct jump_value b)
{
    enum term term = scalar_term(insn);
    if (insn->op == OP_S_GETPC)
        return (struct jump_value){.kind = JUMP_ADDRESS, .bits = address_after(insn)};
    if (term == TERM_ADD || insn->op == OP_S_ADD_PC)
        return sum(state, a, b);
    if (term == TERM_SUB)
        return difference(state, a, b);
    struct jump_value folded = fold(state, insn, false, a, b);
    return folded.kind ? folded : unmodelled(a, b);
}

static struct jump_value compute_each(const struct jump_state *state, const struct insn *insn,
                                      struct jump_value a, struct jump_value b)
{
    if (!is_choice(a) && !is_choice(b))
        return compute(state, insn, a, b);
    struct candidates candidates = {0};
    for (uint32_t i = 0; i < jump_state_member_count(state, a) && !candidates.mixed; i++) {
        arena_spend(state->choices->arena, jump_state_member_count(state, b));
        for (uint32_t k = 0; k < jump_state_member_count(state, b); k++)
            add_candidate(&candidates, compute(state, insn, jump_state_member(state, a, i),
                                               jump_state_member(state, b, k)));
    }
    return candidates.mixed ? unmodelled(a, b) : one_of(state, &candidates);
}

/* The low 32 bits of a scalar instruction's result. */
static struct jump_value result_of(const struct jump_state *state, const struct insn *insn)
{
    struct jump_value a = source(state, insn, 0);
    struct jump_value b = source(state, insn, 1);
    enum term term = scalar_term(insn);
    if (term != TERM_SELECT)
        return term == TERM_SRC0 ? a : compute_each(state, insn, a, b);
    struct jump_value scc = jump_state_get(state, REG_SCC);
    /* The first source of s_cmov is its destination, which stays when SCC is clear. */
    if (scc.kind == JUMP_CONSTANT)
        return scc.bits == !is_tied(state->program, insn) ? a : b;
    return jump_state_either(state, a, b);
}

static struct jump_value condition_of(const struct jump_state *state, const struct insn *insn)
{
    return fold(state, insn, true, source(state, insn, 0), source(state, insn, 1));
}

static void forget_results(struct jump_state *state, const struct insn *insn)
{
    FOR_EACH_OPERAND(operand, state->program, insn)
        if (operand->written && operand->first <= REG_SCC)
            for (unsigned i = 0; i < operand->count && operand->first + i <= REG_SCC; i++)
                bits_clear(state->known, operand->first + i);
}

/* For when registers change that no operand names. */
static void forget_constants(struct jump_state *state)
{
    for (unsigned word = 0; word < SLOT_WORDS; word++)
        FOR_EACH_BIT(bit, state->known[word])
            if (is_constant(state->slots[word * 64 + bit]))
                bits_clear(state->known, word * 64 + bit);
}

static void step_scalar(struct jump_state *state, const struct insn *insn)
{
    const struct operand *result = program_operand(state->program, insn, ROLE_DST);
    bool tracked =
        result && reg_is_scalar(result->first) && bits_test(state->tracked, result->first);
    struct jump_value low = tracked ? result_of(state, insn) : unknown;
    struct jump_value condition = result ? unknown : condition_of(state, insn);
    forget_results(state, insn);
    if (insn->op == OP_S_MOVRELD || insn->op == OP_S_MOVRELSD)
        forget_constants(state);
    else if (tracked)
        jump_state_set(state, result->first, low);
    else if (condition.kind)
        jump_state_set(state, REG_SCC, condition);
}

static bool may_be_return_address(struct jump_value value)
{
    return value.kind == JUMP_RETURN || value.kind == JUMP_ADDRESSES;
}

void jump_state_step(struct jump_state *state, const struct insn *insn)
{
    if (insn->traits & T_SALU) {
        step_scalar(state, insn);
    } else if (insn->traits & (T_READS_SCALAR | T_WRITES_SCALAR)) {
        FOR_EACH_OPERAND(operand, state->program, insn)
            if (operand->read && may_be_return_address(value_of(state, insn, operand)))
                jump_state_set(state, SLOT_ESCAPED, (struct jump_value){.kind = JUMP_LOST});
        forget_results(state, insn);
    } else if (insn->op == OP_UNREAD) {
        forget_constants(state);
    }
}

/* Without this, paths that came by different jumps would never meet again. */
static void use_up(struct jump_state *state, struct jump_value address)
{
    for (unsigned word = 0; word < SLOT_WORDS; word++) {
        FOR_EACH_BIT(bit, state->known[word] & ~state->reused[word]) {
            struct jump_value *value = &state->slots[word * 64 + bit];
            if (is_address(*value) && value->bits == address.bits &&
                is_choice(*value) == is_choice(address))
                *value = (struct jump_value){.kind = JUMP_SPENT, .bits = word * 64 + bit};
        }
    }
}

struct jump_value jump_state_take_target(struct jump_state *state, const struct insn *jump)
{
    struct jump_value target = source(state, jump, 0);
    if (jump->op == OP_S_ADD_PC)
        return compute_each(state, jump, target,
                            (struct jump_value){.kind = JUMP_ADDRESS, .bits = address_after(jump)});
    if (is_address(target))
        use_up(state, target);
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
void jump_state_settle_carry(struct jump_state *state, uint32_t first, uint32_t jump)
{
    const struct program *program = state->program;
    const struct insn *insns = program->insns.items;
    const struct operand *address = program_source(program, &insns[jump], 0);
    if (!address || !is_address(value_of(state, &insns[jump], address)))
        return;
    for (const struct insn *insn = insns + jump; insn != insns + first;) {
        insn--;
        const struct operand *result = program_operand(program, insn, ROLE_DST);
        bool upper = result && operand_covers(*result, address->first + 1U, 1);
        const struct operand *addend = program_source(program, insn, 1);
        int32_t bits;
        if (upper && (insn->op == OP_S_ADDC || insn->op == OP_S_SUBB) && addend &&
            operand_constant(insn, *addend, &bits) && !bits)
            jump_state_set(state, REG_SCC, constant(0));
        if (upper || writes_scc(program, insn) || insn->op == OP_UNREAD)
            return;
    }
}

void jump_state_call(struct jump_state *state, const struct insn *call, bool followed)
{
    const struct operand *link = program_operand(state->program, call, ROLE_DST);
    forget_results(state, call);
    if (!followed)
        forget_constants(state);
    else if (link && reg_is_scalar(link->first))
        jump_state_set(state, link->first,
                       (struct jump_value){.kind = JUMP_RETURN, .bits = address_after(call)});
}

bool jump_state_allow(const struct jump_state *state, const struct insn *branch, bool taken)
{
    struct jump_value scc = jump_state_get(state, REG_SCC);
    if (scc.kind != JUMP_CONSTANT ||
        (branch->op != OP_S_CBRANCH_SCC0 && branch->op != OP_S_CBRANCH_SCC1))
        return true;
    for (unsigned word = 0; word < SLOT_WORDS; word++)
        FOR_EACH_BIT(bit, state->known[word])
            if (state->slots[word * 64 + bit].kind == JUMP_ADDRESS)
                return taken == (scc.bits == (branch->op == OP_S_CBRANCH_SCC1));
    return true;
}
