#include "readers/pins/pinner.h"
#include "readers/text/characters.h"

static void start(struct pinner *pinner)
{
    if (pinner->until)
        return;
    struct program *program = pinner->program;
    pinner->until = ARENA_NEW(program->arena, uint32_t, program->insns.count + 1);
    pinner->link_plus = ARENA_NEW(program->arena, uint32_t, program->insns.count);
    pinner->seen_by = ARENA_NEW(program->arena, uint32_t, program->insns.count);
    for (uint32_t i = 0; i < pinner->links->count; i++) {
        const struct link *link = &pinner->links->items[i];
        if (!link->is_data)
            pinner->link_plus[pinner->placements[link->section].first + link->insn] = i + 1;
    }
}

const struct link *link_of(const struct pinner *pinner, uint32_t index)
{
    return pinner->link_plus[index] ? &pinner->links->items[pinner->link_plus[index] - 1] : NULL;
}

uint32_t label_place(const struct pinner *pinner, const struct definition *label)
{
    uint32_t address;
    if (label->state == DEFINITION_VALUE &&
        address_of_value((struct value){.number = label->value.anchor, .drift = label->value.drift},
                         pinner->placements, pinner->placement_count, &address))
        return program_insn_from(pinner->program, address);
    if (label->state != DEFINITION_LABEL || label->at.section == NO_SECTION)
        return NO_INSN;
    return program_insn_from(pinner->program,
                             pinner->placements[label->at.section].address + label->at.address);
}

void pin_between(struct pinner *pinner, uint32_t a, uint32_t b)
{
    start(pinner);
    uint32_t first = min_unsigned(a, b);
    pinner->until[first] = max_unsigned(pinner->until[first], max_unsigned(a, b));
}

/* An address that is no instruction's may be that of data, anywhere in its direction. */
void pin_offset(struct pinner *pinner, uint32_t from, int64_t offset)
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

void pin_function(struct pinner *pinner, uint32_t index)
{
    if (index >= pinner->program->insns.count)
        return;
    const struct function *function = program_function_of(pinner->program, index);
    pin_between(pinner, function->first + 1, function->end);
}

void pin_from_labels(struct pinner *pinner, const struct formula *formula, uint32_t address,
                     uint32_t base)
{
    const struct program *program = pinner->program;
    uint32_t to = program_insn_from(program, address);
    for (uint32_t i = 0; i < formula->binding_count; i++) {
        const struct definition *symbol = formula->bindings[i];
        uint32_t label = label_place(pinner, symbol);
        /* Code that goes after an instruction, or before a `.`, moves the label itself. */
        if (label != NO_INSN && label != base && (label != to || symbol->is_here))
            pin_between(pinner, min_unsigned(label, to),
                        min_unsigned(max_unsigned(label + 1, to), program->insns.count));
        /* An assigned distance does not tell which labels it was made of. */
        else if (label == NO_INSN && symbol->state == DEFINITION_VALUE &&
                 symbol->value.uses_label && to < program->insns.count &&
                 program_function_of(program, to)->first != to)
            pin_between(pinner, program_function_of(program, to)->first,
                        program_function_of(program, to)->end);
    }
}

static void pin_branch(struct pinner *pinner, const struct link *link)
{
    uint32_t branch = pinner->section->first + link->insn;
    uint32_t destination = insn_at(pinner, branch)->destination;
    struct value value = {.number = link->words};
    struct span variant = {0};
    if (link->formula.text.length &&
        !formula_evaluate(pinner->symbols, &link->formula, &value, &variant))
        return;
    if (!value.drift)
        pin_offset(pinner, branch, 4 * (int64_t)(int16_t)value.number);
    else if (destination == NO_INSN)
        pin_function(pinner, branch);
    else
        pin_from_labels(pinner, &link->formula, insn_at(pinner, destination)->address, NO_INSN);
}

/* A distance in a byte or two could outgrow them. */
static void pin_narrow_distance(struct pinner *pinner, const struct formula *formula)
{
    uint32_t low = NO_INSN, high = 0;
    for (uint32_t i = 0; i < formula->binding_count; i++) {
        uint32_t label = label_place(pinner, formula->bindings[i]);
        low = min_unsigned(low, label);
        high = label == NO_INSN ? high : max_unsigned(high, label);
    }
    if (low < high)
        pin_between(pinner, low, high);
}

/* For data, or for an instruction's literal if that is an absolute address. */
static void pin_stored_value(struct pinner *pinner, const struct link *link)
{
    struct value value;
    struct span variant = {0};
    uint32_t address;
    if (!formula_evaluate(pinner->symbols, &link->formula, &value, &variant) ||
        !(link->is_data || span_starts_with_word(variant, "abs")))
        return;
    if (address_of_value(value, pinner->placements, pinner->placement_count, &address))
        pin_from_labels(pinner, &link->formula, address, NO_INSN);
    else if (link->width == 1 || link->width == 2)
        pin_narrow_distance(pinner, &link->formula);
}

static void pin_computed(struct pinner *pinner)
{
    for (uint32_t i = pinner->section->first; i < pinner->section->end; i++) {
        enum op op = insn_at(pinner, i)->op;
        if (op != OP_S_GETPC && op != OP_S_ADD_PC && op != OP_S_CALL)
            continue;
        start(pinner);
        pin_computed_address(pinner, i);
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
    struct pinner pinner = {.program = program,
                            .symbols = symbols,
                            .links = links,
                            .placements = placements,
                            .placement_count = placement_count};
    const struct placement *end = placements + placement_count;
    FOR_EACH(const struct link, link, links) {
        if (!link->is_branch) {
            pin_stored_value(&pinner, link);
        } else if (!link_names_label(link)) {
            pinner.section = &placements[link->section];
            pin_branch(&pinner, link);
        }
    }
    for (pinner.section = placements; pinner.section < end; pinner.section++)
        pin_computed(&pinner);
    for (pinner.section = placements; pinner.until && pinner.section < end; pinner.section++)
        mark_section(&pinner);
}
