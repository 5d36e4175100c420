#include "readers/links.h"

#include "model/references.h"
#include "readers/pins/pins.h"
#include "readers/text/characters.h"

static void add(link_list *links, struct symbols *symbols, struct span text, bool is_branch,
                bool may_mean_register)
{
    struct link link = {.section = symbols->here.section,
                        .insn = symbols->here.insn,
                        .is_branch = is_branch,
                        .may_mean_register = may_mean_register};
    if (formula_bind(symbols, text, &link.formula))
        return;
    link.label = is_branch ? formula_label(&link.formula) : NULL;
    if (link.label)
        link.label->branched_to = true;
    *VECTOR_PUSH(symbols->arena, links) = link;
}

void links_add(link_list *links, struct symbols *symbols, struct parsed_insn *parsed)
{
    if (parsed->destination.length) {
        parsed->insn.destination = NO_INSN;
        add(links, symbols, parsed->destination, true, false);
    } else if (parsed->deferred.length) {
        add(links, symbols, parsed->deferred, false, parsed->may_mean_register);
    }
}

void links_add_data(link_list *links, struct symbols *symbols, struct formula formula,
                    unsigned width)
{
    *VECTOR_PUSH(symbols->arena, links) = (struct link){
        .formula = formula, .section = NO_SECTION, .is_data = true, .width = (uint8_t)width};
}

void links_add_global(link_list *links, struct symbols *symbols, struct definition *symbol)
{
    struct formula formula = {span_of("symbol"), ARENA_NEW(symbols->arena, struct definition *, 1),
                              1};
    formula.bindings[0] = symbol;
    symbol->exported = true;
    links_add_data(links, symbols, formula, 0);
}

bool address_of_value(struct value value, const struct placement *placements,
                      uint32_t placement_count, uint32_t *address)
{
    uint64_t section = section_of_drift(value.drift);
    if (section < placement_count)
        *address = placements[section].address + (uint32_t)value.number;
    return section < placement_count;
}

uint32_t label_insn(const struct definition *label, const struct placement *placements)
{
    if (label->state != DEFINITION_LABEL || label->at.section == NO_SECTION || label->on_data)
        return NO_INSN;
    const struct placement *placement = &placements[label->at.section];
    uint32_t insn = placement->first + label->at.insn;
    return insn < placement->end ? insn : NO_INSN;
}

/* A number counts words from the end of the branch. */
bool link_address(const struct link *link, struct symbols *symbols, uint32_t from, int64_t *address)
{
    struct value value = {.number = link->words};
    struct span variant = {0};
    if (link->formula.text.length &&
        (!formula_evaluate(symbols, &link->formula, &value, &variant) || variant.length))
        return false;
    if (!value.drift && value.number >= INT16_MIN && value.number <= UINT16_MAX) {
        *address = (int64_t)from + 4 + 4 * (int64_t)(int16_t)value.number;
        return true;
    }
    *address = value.number;
    return value.drift == section_drift(link->section) && value.number <= UINT32_MAX;
}

struct linker {
    struct symbols *symbols;
    const struct placement *placements;
    uint32_t placement_count;
    struct program *program;
};

static uint32_t computed_destination(const struct linker *linker, const struct link *link)
{
    const struct placement *placement = &linker->placements[link->section];
    const struct insn *branch = &linker->program->insns.items[placement->first + link->insn];
    int64_t address;
    if (!link_address(link, linker->symbols, branch->address - placement->address, &address))
        return NO_INSN;
    address += placement->address;
    if (address < placement->address || address > UINT32_MAX)
        return NO_INSN;
    uint32_t insn = program_insn_at(linker->program, (uint32_t)address);
    return insn < placement->end ? insn : NO_INSN;
}

static void resolve_branch(const struct linker *linker, const struct link *link)
{
    struct program *program = linker->program;
    uint32_t branch = linker->placements[link->section].first + link->insn;
    uint32_t destination = link_names_label(link) ? label_insn(link->label, linker->placements)
                                                  : computed_destination(linker, link);
    program->insns.items[branch].destination = destination;
    if (destination != NO_INSN && !link_names_label(link))
        program->insns.items[destination].marks |= MARK_LABEL;
    program_note_entrance(program, branch, destination);
}

/* Turns an address into what the assembler encodes for it: its distance from the literal. That
 * holds for a symbol with a `rel` variant, and for one with none unless something is subtracted. */
static bool make_relative(const struct link *link, struct span variant, uint32_t literal_address,
                          int64_t *number)
{
    *number = (int64_t)((uint64_t)*number - literal_address);
    if (span_is_word(variant, "rel32@hi")) {
        *number = (int64_t)((uint64_t)*number >> 32);
        return true;
    }
    if (!variant.length)
        return !memchr(link->formula.text.data, '-', link->formula.text.length);
    return span_is_word(variant, "rel32@lo") || span_is_word(variant, "rel32") ||
           span_is_word(variant, "rel64");
}

static void settle_operand(struct program *program, const struct insn *insn, enum reg kind)
{
    struct operand *operands = program->operands.items + insn->operands;
    for (unsigned i = 0; i < insn->operand_count; i++)
        if (operands[i].first == REG_RELOCATED)
            operands[i].first = kind;
}

static void resolve_source(const struct linker *linker, const struct link *link)
{
    struct program *program = linker->program;
    const struct placement *placement = &linker->placements[link->section];
    uint32_t index = placement->first + link->insn, address = 0;
    struct insn *insn = &program->insns.items[index];
    struct value value;
    struct span variant = {0};
    if (!formula_evaluate(linker->symbols, &link->formula, &value, &variant))
        return;
    for (uint32_t i = 0; i < link->formula.binding_count; i++)
        if (!link->formula.bindings[i]->is_here)
            program_note_entrance(program, index,
                                  label_insn(link->formula.bindings[i], linker->placements));
    bool wide = (insn->traits & T_SALU) && insn->size == 12; /* gfx1250's 64-bit literal */
    bool relocated = value.drift || variant.length;
    if (relocated) {
        if (!address_of_value(value, linker->placements, linker->placement_count, &address))
            return;
        value.number += linker->placements[section_of_drift(value.drift)].address;
        if (!make_relative(link, variant, insn->address + insn->size - (wide ? 8 : 4),
                           &value.number)) {
            if (span_starts_with_word(variant, "abs"))
                references_add_address(program, address, REFERENCE_STORED);
            /* Here the number counts to the linker's entry, which holds the symbol's address. */
            if (span_starts_with_word(variant, "gotpcrel"))
                references_add(program, label_insn(link->formula.bindings[0], linker->placements),
                               REFERENCE_STORED);
            if (value.uses_function && span_starts_with_word(variant, "abs"))
                insn->literal = ~address;
            settle_operand(program, insn, value.uses_function ? REG_RELOCATED : REG_OPAQUE);
            return;
        }
    }
    bool fits = value.number >= INT32_MIN && value.number <= (wide ? INT32_MAX : UINT32_MAX);
    if (!value.uses_function || !relocated)
        settle_operand(program, insn, fits ? REG_LITERAL : REG_OPAQUE);
    insn->literal = (uint32_t)value.number;
}

/* A distance within one section, such as a size, is a plain number. */
static void resolve_data(const struct linker *linker, const struct link *link)
{
    const struct definition *label = formula_label(&link->formula);
    enum reference_kind kind = link->width ? REFERENCE_STORED : REFERENCE_EXPORTED;
    struct value value;
    struct span variant = {0};
    uint32_t address;
    if (label && label->state == DEFINITION_LABEL) {
        references_add(linker->program, label_insn(label, linker->placements), kind);
        return;
    }
    bool known = formula_evaluate(linker->symbols, &link->formula, &value, &variant);
    if (known && address_of_value(value, linker->placements, linker->placement_count, &address)) {
        references_add_address(linker->program, address,
                               span_starts_with_word(variant, "rel") ? REFERENCE_MEASURED : kind);
    } else if (!known || value.drift) {
        for (uint32_t i = 0; i < link->formula.binding_count; i++)
            if (!link->formula.bindings[i]->is_here)
                references_add(linker->program,
                               label_insn(link->formula.bindings[i], linker->placements),
                               REFERENCE_MEASURED);
    }
}

void links_resolve(const link_list *links, struct symbols *symbols,
                   const struct placement *placements, uint32_t placement_count,
                   struct program *program)
{
    const struct linker linker = {symbols, placements, placement_count, program};
    FOR_EACH(const struct link, link, links) {
        guard_spend(program->arena->guard, 1);
        if (link->is_data)
            resolve_data(&linker, link);
        else if (link->is_branch)
            resolve_branch(&linker, link);
        else
            resolve_source(&linker, link);
    }
    pin_measured_code(links, symbols, placements, placement_count, program);
}
