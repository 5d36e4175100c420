/* Picks the form that the assembler would, or says why none fits. */
#include "readers/syntax/statement.h"

/* How many of the statement's operands fit the form before one does not. */
static inline unsigned fitting_tokens(const struct processor *processor,
                                      const struct isa_form *form, struct statement *statement)
{
    unsigned count = min_unsigned(form->explicit_count, statement->token_count);
    for (unsigned i = 0; i < count; i++) {
        const struct isa_slot *slot = isa_slot(form, i);
        struct token *token = &statement->tokens[i];
        if (token->needs & ~slot->accepts || !(token->widths & slot->widths) ||
            (token->kind >= TOKEN_INTEGER && !encode_number(processor, slot, token)))
            return i;
    }
    return count;
}

static inline uint32_t clashing_groups(const struct isa_form *form, uint32_t groups)
{
    return (groups & ~form->allowed) | (form->required & ~groups);
}

const struct isa_form *match_form(const struct processor *processor, struct statement *statement,
                                  unsigned encodings)
{
    const struct spelling *spelling = statement->spelling;
    for (unsigned i = 0; i < spelling->form_count; i++) {
        const struct isa_form *form = spelling->forms[i];
        if (form->explicit_count == statement->token_count && encodings >> form->encoding & 1 &&
            !clashing_groups(form, statement->modifiers.groups) &&
            fitting_tokens(processor, form, statement) == statement->token_count)
            return form;
    }
    return NULL;
}

/* The right count of operands tells most about what was meant, then the modifiers. */
static unsigned closeness(const struct processor *processor, const struct isa_form *form,
                          struct statement *statement)
{
    unsigned fitting = fitting_tokens(processor, form, statement);
    unsigned clashes = __builtin_popcount(clashing_groups(form, statement->modifiers.groups));
    bool counted = form->explicit_count == statement->token_count;
    bool whole = counted && fitting == statement->token_count;
    return 1 + ((whole + counted) * 64 + 32 - clashes) * 16 + fitting;
}

static const char *describe_slot(struct arena *arena, const struct isa_slot *slot)
{
    bool scalar = slot->accepts & ACCEPTS_SCALAR;
    bool literal = slot->accepts & ACCEPTS_LITERAL;
    const char *number = slot->value == VALUE_OFFSET8    ? "an integer of 8 bits"
                         : slot->value == VALUE_OFFSET   ? "an integer of 32 bits"
                         : slot->value >= VALUE_SIGNED16 ? "an integer of 16 bits"
                         : literal                       ? "a number that fits it"
                                                         : "an inline constant";
    const struct {
        bool applies, sized;
        const char *noun;
    } kinds[] = {
        {slot->accepts & ACCEPTS_VGPR, true, "VGPR"},
        {slot->accepts & ACCEPTS_AGPR, true, "AGPR"},
        {scalar, true, "SGPR"},
        {slot->accepts & ACCEPTS_HALF, false, "a VGPR's half"},
        {!scalar && slot->accepts & ACCEPTS_VCC, false, "`vcc`"},
        {!scalar && slot->accepts & ACCEPTS_M0, false, "`m0`"},
        {slot->accepts & ACCEPTS_OFF, false, "`off`"},
        {slot->accepts & ACCEPTS_NUMBER, false, number},
    };
    unsigned width = __builtin_popcount(slot->widths) == 1 ? __builtin_ctz(slot->widths) + 1 : 0;
    text_buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (!kinds[i].applies)
            continue;
        text_printf(arena, &text, "%s", text.count ? " or " : "");
        if (kinds[i].sized && width)
            text_printf(arena, &text, "%u ", width);
        text_printf(arena, &text, "%s%s", kinds[i].noun, kinds[i].sized && width != 1 ? "s" : "");
    }
    return text.items;
}

static bool explain_operand(struct scanner *scanner, const struct statement *statement,
                            const struct isa_slot *slot, unsigned index)
{
    const struct token *token = &statement->tokens[index];
    const char *name = isa_mnemonic_name(statement->spelling->mnemonic);
    unsigned lacking = token->needs & ~slot->accepts;
    if (token->kind == TOKEN_DEFERRED && slot->accepts & ACCEPTS_NUMBER)
        return scan_fail(scanner, token->text,
                         "operand %u of `%s` uses a symbol that has no value at this point",
                         index + 1, name);
    if (lacking && !(lacking & ~(ACCEPTS_NEG_ABS | ACCEPTS_SEXT)))
        return scan_fail(scanner, token->text, "operand %u of `%s` takes no %s here", index + 1,
                         name, lacking & ACCEPTS_SEXT ? "sext()" : "negation or absolute value");
    if (lacking == ACCEPTS_UPPER)
        return scan_fail(scanner, token->text, "operand %u of `%s` must be below v128 here",
                         index + 1, name);
    return scan_fail(scanner, token->text, "operand %u of `%s` must be %s", index + 1, name,
                     describe_slot(scanner->arena, slot));
}

bool explain_mismatch(struct scanner *scanner, struct statement *statement, unsigned encodings)
{
    const struct spelling *spelling = statement->spelling;
    const char *name = isa_mnemonic_name(spelling->mnemonic);
    const struct isa_form *best = NULL;
    unsigned best_closeness = 0;
    for (unsigned i = 0; i < spelling->form_count; i++) {
        const struct isa_form *form = spelling->forms[i];
        unsigned own = closeness(scanner->processor, form, statement);
        /* Among equals, the 64-bit encoding accepts the most. */
        bool better =
            own > best_closeness || (own == best_closeness && form->encoding == ENCODING_E64);
        if (encodings >> form->encoding & 1 && better) {
            best = form;
            best_closeness = own;
        }
    }
    if (!best)
        return scan_fail(scanner, statement->name,
                         encodings & 1 << ENCODING_PLAIN
                             ? "`%s` is half of a pair: `::` and the other half must follow"
                             : "`%s` cannot be this half of a pair",
                         name);
    if (best->explicit_count != statement->token_count)
        return scan_fail(scanner, scan_since(scanner, statement->name.data),
                         "too few operands: `%s` takes %u, not %u", name, spelling->most_tokens,
                         statement->token_count);
    unsigned fitting = fitting_tokens(scanner->processor, best, statement);
    if (fitting < statement->token_count)
        return explain_operand(scanner, statement, isa_slot(best, fitting), fitting);
    uint32_t refused = statement->modifiers.groups & ~best->allowed;
    uint32_t missing = best->required & ~statement->modifiers.groups;
    return scan_fail(scanner, scan_since(scanner, statement->name.data),
                     "with these operands, `%s` %s `%s`", name, refused ? "does not take" : "needs",
                     modifier_name(scanner, &statement->modifiers, refused ? refused : missing));
}
