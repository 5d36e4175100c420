/* Follows the low half of a code address from where it is made, along branches and through copies,
 * to see which numbers are added to it. Where that cannot be told, its whole function is pinned. */
#include "model/flow/blocks.h"
#include "model/semantics/operation.h"
#include "readers/pins/pinner.h"
#include "readers/text/characters.h"

enum {
    MAX_WALKS = 64, /* Waiting their turn. */
};

enum anchor {
    ANCHOR_PC,    /* The result of the s_getpc, plus `offset`. */
    ANCHOR_LABEL, /* A label's address or a return address, which moves with its instruction. */
    ANCHOR_DATA,  /* The address of data among code. */
    ANCHOR_INDEXED_DATA,
};

/* One register that holds the address, from instruction `at` on. */
struct address_holder {
    uint32_t at, number;
    unsigned reg;
    enum anchor anchor;
    int64_t offset;
    uint32_t label; /* Where the anchor stands. */
};

struct address_search {
    struct pinner *pinner;
    uint32_t origin; /* The instruction that made the address. */
    struct address_holder walks[MAX_WALKS];
    uint32_t count, steps;
};

/* The next instruction after `index` that reads or writes the register, or NO_INSN. */
static uint32_t next_use(const struct pinner *pinner, uint32_t index, unsigned reg, uint32_t reach)
{
    for (uint32_t at = index + 1; at < pinner->section->end && at - index <= reach; at++) {
        guard_spend(pinner->program->arena->guard, 1);
        if (insn_at(pinner, at)->op != OP_S_SEXT_I16 &&
            (pinner_touches(pinner, at, reg, false) || pinner_touches(pinner, at, reg, true)))
            return at;
    }
    return NO_INSN;
}

static bool is_jump(const struct insn *insn)
{
    return insn->op == OP_S_SETPC || insn->op == OP_S_SWAPPC;
}

static unsigned result_of(const struct pinner *pinner, uint32_t index)
{
    const struct operand *result =
        program_operand(pinner->program, insn_at(pinner, index), ROLE_DST);
    return result ? result->first : REG_NULL;
}

static void lose(struct address_search *search, const struct address_holder *walk)
{
    pin_function(search->pinner, search->origin);
    pin_function(search->pinner, walk->label);
    if (walk->anchor != ANCHOR_PC && walk->label < search->pinner->program->insns.count)
        pin_between(search->pinner, walk->label, walk->label + 1);
}

/* A shader may want only the high half of what s_getpc gives. Other addresses live long. */
static void abandon(struct address_search *search, const struct address_holder *walk)
{
    if (walk->anchor == ANCHOR_PC && !walk->offset &&
        next_use(search->pinner, search->origin, walk->reg + 1, MAX_SEQUENCE) == NO_INSN)
        lose(search, walk);
}

static void go_on(struct address_search *search, struct address_holder walk, uint32_t at)
{
    walk.at = at;
    if (at == NO_INSN || search->count == MAX_WALKS)
        abandon(search, &walk);
    else
        search->walks[search->count++] = walk;
}

/* Starts a walk for the result of the instruction at `walk.at`. */
static void hand_on(struct address_search *search, struct address_holder walk, uint32_t at)
{
    walk.reg = result_of(search->pinner, walk.at);
    walk.number = ++search->pinner->walks;
    if (reg_is_scalar(walk.reg))
        go_on(search, walk, at);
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
    struct expression addend =
        expression_read(link_of(pinner, index)->formula.text,
                        &(struct symbol_source){relocated_is_zero, NULL, NULL});
    uint32_t distance = insn_at(pinner, index)->address - insn_at(pinner, getpc)->address;
    return addend.status == EVALUATED ? (int32_t)addend.value - (int64_t)distance : 0;
}

/* The label that the formula measures from, or NO_INSN. One just after the s_getpc holds wherever
 * it is; from any other, the code in between is counted by number. */
static uint32_t pin_from_base(struct pinner *pinner, uint32_t getpc, const struct formula *formula)
{
    uint32_t base = NO_INSN;
    bool moves = true;
    for (uint32_t i = 0; formula->binding_count > 1 && i < formula->binding_count; i++) {
        uint32_t label = label_place(pinner, formula->bindings[i]);
        if (label <= getpc + 1 && (base == NO_INSN || label > base)) {
            base = label;
            moves = formula->bindings[i]->is_here;
        }
    }
    if (base != NO_INSN)
        pin_between(pinner, base, getpc + 1 + moves);
    return base;
}

/* Whether the formula names a function, or something that is not in this input's code. */
static bool names_no_plain_label(const struct pinner *pinner, const struct formula *formula)
{
    return formula->binding_count == 1 && formula->bindings[0]->state != DEFINITION_VALUE &&
           (formula->bindings[0]->names_function ||
            label_place(pinner, formula->bindings[0]) == NO_INSN);
}

/* Few call into the middle of a function, so there a number that is too large counts an
 * instruction that has been lost, and leaves it room. */
static void pin_relocation(struct pinner *pinner, uint32_t getpc, uint32_t low, unsigned reg)
{
    uint32_t high = next_use(pinner, low, reg + 1, MAX_SEQUENCE);
    if (high == NO_INSN || !link_of(pinner, high)) {
        pin_between(pinner, getpc + 1, low + 1);
        return;
    }
    int64_t excess = excess_of(pinner, getpc, low);
    uint32_t use = excess < 4 ? NO_INSN : next_use(pinner, high, reg, MAX_FOLLOWED);
    bool has_room = use != NO_INSN && is_jump(insn_at(pinner, use)) &&
                    names_no_plain_label(pinner, &link_of(pinner, low)->formula);
    if (!has_room)
        pin_between(pinner, getpc + 1, low + 1);
    if (excess_of(pinner, getpc, high) - excess < 4)
        pin_between(pinner, low + 1, high + 1);
}

static bool names_code(const struct pinner *pinner, const struct formula *formula)
{
    for (uint32_t i = 0; i < formula->binding_count; i++)
        if (label_place(pinner, formula->bindings[i]) != NO_INSN ||
            (formula->bindings[i]->state == DEFINITION_VALUE &&
             formula->bindings[i]->value.uses_label))
            return true;
    return false;
}

/* With `@gotpcrel32` the address is that of an entry in the linker's table. */
static bool names_table_entry(struct pinner *pinner, const struct formula *formula)
{
    struct value value;
    struct span variant = {0};
    formula_evaluate(pinner->symbols, formula, &value, &variant);
    return span_starts_with_word(variant, "gotpcrel");
}

/* The instruction at `walk.at` adds what `symbol` has as its literal, and `extra`. */
static void add_symbol(struct address_search *search, struct address_holder walk, uint32_t symbol,
                       int32_t extra)
{
    struct pinner *pinner = search->pinner;
    const struct formula *formula = &link_of(pinner, symbol)->formula;
    uint32_t getpc = search->origin, base = pin_from_base(pinner, getpc, formula);
    if (base == NO_INSN && symbol != walk.at)
        pin_between(pinner, getpc + 1, symbol + 1);
    else if (base == NO_INSN)
        pin_relocation(pinner, getpc, symbol, walk.reg);
    if (!names_code(pinner, formula) || names_table_entry(pinner, formula))
        return;
    uint32_t address = insn_at(pinner, getpc)->address + insn_at(pinner, getpc)->size +
                       (uint32_t)walk.offset + insn_at(pinner, symbol)->literal + (uint32_t)extra;
    pin_from_labels(pinner, formula, address, base);
    if (base == NO_INSN && label_place(pinner, formula->bindings[0]) == NO_INSN)
        pin_between(pinner, getpc + 1, program_insn_from(pinner->program, address));
    walk.offset = 0;
    walk.label = program_insn_from(pinner->program, address);
    walk.anchor = program_insn_at(pinner->program, address) == NO_INSN ? ANCHOR_DATA : ANCHOR_LABEL;
    hand_on(search, walk, walk.at + 1);
}

static void add_number(struct address_search *search, struct address_holder walk, int32_t number)
{
    struct pinner *pinner = search->pinner;
    if (walk.anchor == ANCHOR_PC) {
        walk.offset += number;
        pin_offset(pinner, search->origin, walk.offset);
    } else if (number) {
        uint32_t address = insn_at(pinner, walk.label)->address + (uint32_t)number;
        uint32_t to = program_insn_at(pinner->program, address);
        if (to == NO_INSN || walk.offset) {
            lose(search, &walk);
            return;
        }
        pin_between(pinner, min_unsigned(walk.label, to), max_unsigned(walk.label + 1, to));
        walk.label = to;
        walk.offset = number;
    }
    hand_on(search, walk, walk.at + 1);
}

static void add_offsets(struct address_search *search, struct address_holder walk)
{
    struct offset_list offsets;
    if (!offsets_added(search->pinner, walk.at, walk.reg, &offsets)) {
        lose(search, &walk);
        return;
    }
    FOR_EACH(const struct offset, offset, &offsets) {
        if (offset->insn == NO_INSN)
            add_number(search, walk, offset->extra);
        else if (walk.anchor == ANCHOR_PC)
            add_symbol(search, walk, offset->insn, offset->extra);
        else
            lose(search, &walk);
    }
}

/* The callee may add to the return address. */
static void follow_return_address(struct address_search *search, uint32_t call, uint32_t callee)
{
    if (call + 1 < search->pinner->program->insns.count)
        hand_on(search,
                (struct address_holder){.at = call, .anchor = ANCHOR_LABEL, .label = call + 1},
                callee);
}

static void use(struct address_search *search, struct address_holder walk)
{
    const struct insn *insn = insn_at(search->pinner, walk.at);
    if (is_jump(insn)) {
        if (walk.anchor == ANCHOR_INDEXED_DATA)
            lose(search, &walk);
        else if (walk.anchor == ANCHOR_LABEL && insn->op == OP_S_SWAPPC)
            follow_return_address(search, walk.at, walk.label);
    } else if (scalar_term(insn) == TERM_SRC0 || scalar_term(insn) == TERM_SELECT) {
        hand_on(search, walk, walk.at + 1);
    } else if (walk.anchor == ANCHOR_PC) {
        add_offsets(search, walk);
    } else if (insn->traits & T_SALU && result_of(search->pinner, walk.at) != REG_NULL) {
        if (walk.anchor == ANCHOR_LABEL) {
            add_offsets(search, walk);
            return;
        }
        walk.anchor = ANCHOR_INDEXED_DATA;
        hand_on(search, walk, walk.at + 1);
    }
}

static bool ends_life(const struct pinner *pinner, const struct address_holder *walk)
{
    const struct insn *insn = insn_at(pinner, walk->at);
    return pinner_touches(pinner, walk->at, walk->reg, true) ||
           (insn->op == OP_S_SETPC && pinner_touches(pinner, walk->at, walk->reg, false));
}

static void run_walk(struct address_search *search, struct address_holder walk)
{
    struct pinner *pinner = search->pinner;
    for (; walk.at < pinner->program->insns.count && pinner->seen_by[walk.at] != walk.number;
         walk.at++) {
        const struct insn *insn = insn_at(pinner, walk.at);
        pinner->seen_by[walk.at] = walk.number;
        if (search->steps++ >= MAX_FOLLOWED) {
            abandon(search, &walk);
            return;
        }
        if (pinner_touches(pinner, walk.at, walk.reg, false))
            use(search, walk);
        if (ends_life(pinner, &walk))
            return;
        if (has_destination(insn))
            go_on(search, walk, insn->destination);
        else if (control_of(insn) == CONTROL_JUMP)
            abandon(search, &walk);
        if (!runs_on(insn))
            return;
    }
}

static void pin_relative_jump(struct pinner *pinner, uint32_t index)
{
    const struct insn *insn = insn_at(pinner, index);
    const struct operand *source = program_source(pinner->program, insn, 0);
    const struct link *link = link_of(pinner, index);
    int32_t number;
    if (!source || !operand_constant(insn, *source, &number)) {
        if (!link)
            pin_function(pinner, index);
    } else if (link && names_code(pinner, &link->formula)) {
        pin_from_labels(pinner, &link->formula, insn->address + insn->size + (uint32_t)number,
                        pin_from_base(pinner, index, &link->formula));
    } else {
        pin_offset(pinner, index, number);
    }
}

void pin_computed_address(struct pinner *pinner, uint32_t index)
{
    const struct insn *insn = insn_at(pinner, index);
    struct address_search search;
    search.pinner = pinner;
    search.origin = index;
    search.count = search.steps = 0;
    if (insn->op == OP_S_ADD_PC)
        pin_relative_jump(pinner, index);
    else if (insn->op == OP_S_CALL)
        follow_return_address(&search, index, insn->destination);
    else
        hand_on(&search, (struct address_holder){.at = index, .label = index}, index + 1);
    while (search.count)
        run_walk(&search, search.walks[--search.count]);
    guard_spend(pinner->program->arena->guard, search.steps);
}
