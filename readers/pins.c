#include "readers/pins.h"

enum {
    MAX_FOLLOWED = 4096, /* Instructions after an s_getpc. */
    MAX_SEQUENCE = 16,   /* Instructions between the parts of one address. */
};

struct pinner {
    struct program *program;
    struct symbols *symbols;
    const link_list *links;
    const struct placement *placements, *section;
    /* These are by instruction, and made when first needed. */
    uint32_t *until;     /* For the first of a pinned range, the end of that range. */
    uint32_t *link_plus; /* Its link's index plus one. */
};

static void start(struct pinner *pinner)
{
    if (pinner->until)
        return;
    struct program *program = pinner->program;
    pinner->until = ARENA_NEW(program->arena, uint32_t, program->insns.count + 1);
    pinner->link_plus = ARENA_NEW(program->arena, uint32_t, program->insns.count);
    for (uint32_t i = 0; i < pinner->links->count; i++) {
        const struct link *link = &pinner->links->items[i];
        pinner->link_plus[pinner->placements[link->section].first + link->insn] = i + 1;
    }
}

static const struct link *link_of(const struct pinner *pinner, uint32_t index)
{
    return pinner->link_plus[index] ? &pinner->links->items[pinner->link_plus[index] - 1] : NULL;
}

static const struct insn *insn_at(const struct pinner *pinner, uint32_t index)
{
    return &pinner->program->insns.items[index];
}

/* Code may still go before the later of the two. */
static void pin_between(struct pinner *pinner, uint32_t a, uint32_t b)
{
    uint32_t first = min_unsigned(a, b);
    pinner->until[first] = max_unsigned(pinner->until[first], max_unsigned(a, b));
}

/* An address that is no instruction's may be that of data, anywhere in its direction. */
static void pin_offset(struct pinner *pinner, uint32_t from, int64_t offset)
{
    const struct insn *insn = insn_at(pinner, from);
    int64_t address = (int64_t)insn->address + insn->size + offset;
    uint32_t to = address >= 0 && address <= UINT32_MAX
                      ? program_insn_at(pinner->program, (uint32_t)address)
                      : NO_INSN;
    if (to < pinner->section->first || to >= pinner->section->end)
        to = offset < 0 ? pinner->section->first : pinner->section->end;
    pin_between(pinner, from + 1, to);
}

static void pin_function(struct pinner *pinner, uint32_t index)
{
    const struct function *function = program_function_of(pinner->program, index);
    pin_between(pinner, function->first + 1, function->end);
}

static void pin_branch(struct pinner *pinner, const struct link *link)
{
    uint32_t branch = pinner->section->first + link->insn;
    uint32_t destination = insn_at(pinner, branch)->destination;
    struct value value;
    struct span variant = {0};
    if (!formula_evaluate(pinner->symbols, &link->formula, &value, &variant))
        return;
    start(pinner);
    if (!value.drift)
        pin_offset(pinner, branch, 4 * (int64_t)(int16_t)value.number);
    else if (destination == NO_INSN)
        pin_function(pinner, branch);
    else
        pin_between(pinner, branch + 1, destination);
    for (uint32_t i = 0; destination != NO_INSN && i < link->formula.binding_count; i++) {
        uint32_t label = label_insn(link->formula.bindings[i], pinner->placements);
        if (label != NO_INSN)
            pin_between(pinner, label, destination);
    }
}

static bool touches(const struct pinner *pinner, uint32_t index, unsigned reg, bool written)
{
    FOR_EACH_OPERAND(operand, pinner->program, insn_at(pinner, index))
        if ((written ? operand->written : operand->read) && operand_covers(*operand, reg, 1))
            return true;
    return false;
}

/* The next instruction after `index` that reads or writes the register, or NO_INSN. */
static uint32_t next_use(const struct pinner *pinner, uint32_t index, unsigned reg, uint32_t reach)
{
    for (uint32_t at = index + 1; at < pinner->section->end && at - index <= reach; at++) {
        guard_spend(pinner->program->arena->guard, 1);
        if (insn_at(pinner, at)->op != OP_S_SEXT_I16 &&
            (touches(pinner, at, reg, false) || touches(pinner, at, reg, true)))
            return at;
    }
    return NO_INSN;
}

static bool is_jump(const struct insn *insn)
{
    return insn->op == OP_S_SETPC || insn->op == OP_S_SWAPPC;
}

static bool relocated_is_zero(void *self, struct span name, struct span variant, int64_t *value)
{
    (void)self, (void)name;
    *value = 0;
    return variant.length;
}

/* By how many bytes the number in `sym@rel32@lo+4` exceeds the distance that it makes up for. */
static int64_t excess_of(const struct pinner *pinner, uint32_t getpc, uint32_t index)
{
    struct expression addend = expression_read(link_of(pinner, index)->formula.text,
                                               &(struct symbol_source){relocated_is_zero, NULL});
    uint32_t distance = insn_at(pinner, index)->address - insn_at(pinner, getpc)->address;
    return addend.status == EVALUATED ? (int32_t)addend.value - (int64_t)distance : 0;
}

/* Whether the formula measures from a label just after the s_getpc, and so holds wherever it is.
 * A difference from an earlier label counts the code in between by number. */
static bool measures_from_label(struct pinner *pinner, uint32_t getpc, uint32_t index)
{
    const struct formula *formula = &link_of(pinner, index)->formula;
    if (formula->binding_count < 2)
        return false;
    uint32_t nearest = getpc + 1;
    for (uint32_t i = 0; i < formula->binding_count; i++) {
        uint32_t label = label_insn(formula->bindings[i], pinner->placements);
        if (label == getpc + 1 && insn_at(pinner, label)->marks & MARK_LABEL)
            return true;
        if (label <= getpc && (nearest > getpc || label > nearest))
            nearest = label;
    }
    pin_between(pinner, nearest, getpc + 1);
    return false;
}

/* `low` adds a symbol to the result of the s_getpc. Nobody calls into the middle of a function, so
 * there a number that is too large counts an instruction that has been lost, and leaves it room. */
static void pin_symbol(struct pinner *pinner, uint32_t getpc, uint32_t low, unsigned reg)
{
    if (measures_from_label(pinner, getpc, low))
        return;
    uint32_t high = next_use(pinner, low, reg + 1, MAX_SEQUENCE);
    if (high == NO_INSN || !link_of(pinner, high)) {
        pin_between(pinner, getpc + 1, low + 1);
        return;
    }
    uint32_t use = next_use(pinner, high, reg, MAX_FOLLOWED);
    int64_t excess = excess_of(pinner, getpc, low);
    if (excess < 4 || use == NO_INSN || !is_jump(insn_at(pinner, use)))
        pin_between(pinner, getpc + 1, low + 1);
    if (excess_of(pinner, getpc, high) - excess < 4)
        pin_between(pinner, low + 1, high + 1);
}

/* As in `s_add_i32 s2, label, 4`, whose result is then added to the s_getpc's. */
static uint32_t symbol_in_register(const struct pinner *pinner, uint32_t getpc, uint32_t add,
                                   unsigned reg)
{
    for (uint32_t at = add - 1; at > getpc && add - at <= MAX_SEQUENCE; at--)
        if (link_of(pinner, at) && touches(pinner, at, reg, true))
            return at;
    return NO_INSN;
}

/* What an addition or subtraction combines with the register; NULL for any other instruction. */
static const struct operand *addend_of(const struct pinner *pinner, uint32_t index, unsigned reg)
{
    const struct insn *insn = insn_at(pinner, index);
    if (insn->op != OP_S_ADD && insn->op != OP_S_SUB)
        return NULL;
    const struct operand *first = program_source(pinner->program, insn, 0);
    return first && first->first == reg ? program_source(pinner->program, insn, 1) : first;
}

static unsigned result_of(const struct pinner *pinner, uint32_t index)
{
    const struct operand *result =
        program_operand(pinner->program, insn_at(pinner, index), ROLE_DST);
    return result ? result->first : REG_NULL;
}

/* Follows the low half of the address in layout order. False if what it spans is not known. */
static bool pin_address(struct pinner *pinner, uint32_t getpc)
{
    unsigned reg = result_of(pinner, getpc);
    int64_t offset = 0;
    for (uint32_t at = getpc, steps = 0; steps < MAX_SEQUENCE; steps++) {
        at = next_use(pinner, at, reg, MAX_FOLLOWED);
        if (at == NO_INSN) /* A shader may want only the high half. */
            return steps || next_use(pinner, getpc, reg + 1, MAX_SEQUENCE) != NO_INSN;
        const struct insn *insn = insn_at(pinner, at);
        if (is_jump(insn) || !touches(pinner, at, reg, false))
            return true;
        const struct operand *addend = addend_of(pinner, at, reg);
        if (!addend)
            return false;
        int32_t number;
        if (link_of(pinner, at)) {
            pin_symbol(pinner, getpc, at, reg);
            return true;
        }
        if (!operand_constant(insn, *addend, &number)) {
            uint32_t symbol = symbol_in_register(pinner, getpc, at, addend->first);
            if (symbol != NO_INSN && !measures_from_label(pinner, getpc, symbol))
                pin_between(pinner, getpc + 1, symbol + 1);
            return symbol != NO_INSN;
        }
        offset += insn->op == OP_S_SUB ? -(int64_t)number : number;
        pin_offset(pinner, getpc, offset);
        reg = result_of(pinner, at);
    }
    return false;
}

static bool pin_relative_jump(struct pinner *pinner, uint32_t index)
{
    const struct insn *insn = insn_at(pinner, index);
    const struct operand *source = program_source(pinner->program, insn, 0);
    int32_t number;
    if (link_of(pinner, index))
        return true;
    if (!source || !operand_constant(insn, *source, &number))
        return false;
    pin_offset(pinner, index, number);
    return true;
}

static void pin_computed(struct pinner *pinner)
{
    for (uint32_t i = pinner->section->first; i < pinner->section->end; i++) {
        enum op op = insn_at(pinner, i)->op;
        if (op != OP_S_GETPC && op != OP_S_ADD_PC)
            continue;
        start(pinner);
        if (!(op == OP_S_GETPC ? pin_address(pinner, i) : pin_relative_jump(pinner, i)))
            pin_function(pinner, i);
    }
}

/* Padding inside a span changes with all the code since the last alignment that is as large. */
static void pin_before_padding(struct pinner *pinner)
{
    const struct placement *section = pinner->section;
    uint32_t latest[32] = {0}; /* By the alignment's logarithm. */
    uint32_t next = section->first, end = 0;
    FOR_EACH(const struct padding, padding, &section->paddings) {
        uint32_t at = section->first + padding->insn;
        for (; next <= at && next < section->end; next++)
            end = max_unsigned(end, pinner->until[next]);
        unsigned power = (unsigned)__builtin_ctz(padding->alignment);
        if (at <= end)
            pin_between(pinner, section->first + latest[power], at);
        for (unsigned i = 0; i <= power; i++)
            latest[i] = padding->insn;
    }
}

static void mark_section(struct pinner *pinner)
{
    pin_before_padding(pinner);
    for (uint32_t i = pinner->section->first, end = 0; i < pinner->section->end; i++) {
        end = max_unsigned(end, pinner->until[i]);
        if (i < end)
            pinner->program->insns.items[i].marks |= MARK_PINNED;
    }
}

void pin_measured_code(const link_list *links, struct symbols *symbols,
                       const struct placement *placements, uint32_t placement_count,
                       struct program *program)
{
    struct pinner pinner = {
        .program = program, .symbols = symbols, .links = links, .placements = placements};
    FOR_EACH(const struct link, link, links) {
        pinner.section = &placements[link->section];
        if (link->is_branch && !link_names_label(link))
            pin_branch(&pinner, link);
    }
    for (pinner.section = placements; pinner.section < placements + placement_count;
         pinner.section++) {
        pin_computed(&pinner);
        if (pinner.until)
            mark_section(&pinner);
    }
}
