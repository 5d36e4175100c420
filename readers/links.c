#include "readers/links.h"

#include "readers/characters.h"
#include "readers/pins.h"

static void add(link_list *links, struct symbols *symbols, struct span text, bool is_branch)
{
    struct link link = {
        .section = symbols->here.section, .insn = symbols->here.insn, .is_branch = is_branch};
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
        add(links, symbols, parsed->destination, true);
    } else if (parsed->deferred.length) {
        add(links, symbols, parsed->deferred, false);
    }
}

uint32_t label_insn(const struct definition *label, const struct placement *placements)
{
    if (label->state != DEFINITION_LABEL || label->spot.section == NO_SECTION || label->on_data)
        return NO_INSN;
    const struct placement *placement = &placements[label->spot.section];
    uint32_t insn = placement->first + label->spot.insn;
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

static uint32_t computed_destination(const struct link *link, struct symbols *symbols,
                                     const struct placement *placement,
                                     const struct program *program)
{
    const struct insn *branch = &program->insns.items[placement->first + link->insn];
    int64_t address;
    if (!link_address(link, symbols, branch->address - placement->address, &address))
        return NO_INSN;
    address += placement->address;
    if (address < placement->address || address > UINT32_MAX)
        return NO_INSN;
    uint32_t insn = program_insn_at(program, (uint32_t)address);
    return insn < placement->end ? insn : NO_INSN;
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

static void resolve_source(const struct link *link, struct symbols *symbols,
                           const struct placement *placement, struct program *program)
{
    struct insn *insn = &program->insns.items[placement->first + link->insn];
    struct value value;
    struct span variant = {0};
    if (!formula_evaluate(symbols, &link->formula, &value, &variant))
        return;
    bool wide = (insn->traits & T_SALU) && insn->size == 12; /* gfx1250's 64-bit literal */
    uint32_t literal_address = insn->address - placement->address + insn->size - (wide ? 8 : 4);
    if ((value.drift || variant.length) &&
        (value.drift != section_drift(link->section) ||
         !make_relative(link, variant, literal_address, &value.number)))
        return;

    bool fits = value.number >= INT32_MIN && value.number <= (wide ? INT32_MAX : UINT32_MAX);
    struct operand *operands = program->operands.items + insn->operands;
    for (unsigned i = 0; i < insn->operand_count; i++)
        if (operands[i].first == REG_RELOCATED &&
            !(value.uses_function && (value.drift || variant.length)))
            operands[i].first = fits ? REG_LITERAL : REG_OPAQUE;
    insn->literal = (uint32_t)value.number;
}

void links_resolve(const link_list *links, struct symbols *symbols,
                   const struct placement *placements, uint32_t placement_count,
                   struct program *program)
{
    FOR_EACH(const struct link, link, links) {
        guard_spend(program->arena->guard, 1);
        const struct placement *placement = &placements[link->section];
        struct insn *insn = &program->insns.items[placement->first + link->insn];
        if (!link->is_branch) {
            resolve_source(link, symbols, placement, program);
        } else if (link_names_label(link)) {
            insn->destination = label_insn(link->label, placements);
        } else {
            insn->destination = computed_destination(link, symbols, placement, program);
            if (insn->destination != NO_INSN)
                program->insns.items[insn->destination].marks |= MARK_LABEL;
        }
    }
    pin_measured_code(links, symbols, placements, placement_count, program);
}
