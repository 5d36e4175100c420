#include "readers/text/symbols.h"

#include "readers/text/characters.h"

enum {
    MAX_CHAIN = 256, /* Symbols defined by later symbols, one through another. */
};

struct evaluator {
    struct definition *const *next;
    bool drifted;
    struct span *variant;
};

static bool evaluate(struct symbols *symbols, const struct formula *formula, struct value *value,
                     struct span *variant, unsigned depth);

static struct definition *new_definition(struct symbols *symbols)
{
    return ARENA_NEW(symbols->arena, struct definition, 1);
}

static struct symbol *symbol_named(struct symbols *symbols, struct span name)
{
    return name_table_get(symbols->arena, &symbols->table, name, sizeof(struct symbol));
}

static struct definition *await(struct symbols *symbols, struct definition **slot)
{
    if (!*slot)
        *slot = new_definition(symbols);
    return *slot;
}

static bool is_numeric(struct span name)
{
    for (size_t i = 0; i < name.length; i++)
        if (!char_is_digit(name.data[i]))
            return false;
    return name.length > 0;
}

/* Whether the definition has a value by now; a formula that has one is replaced by it. */
static bool settle(struct symbols *symbols, struct definition *definition, unsigned depth)
{
    if (definition->state == DEFINITION_FORMULA && depth < MAX_CHAIN) {
        struct value value;
        struct span variant = {0};
        definition->state = DEFINITION_EVALUATING;
        if (evaluate(symbols, &definition->formula, &value, &variant, depth + 1)) {
            definition->state = variant.length ? DEFINITION_UNKNOWABLE : DEFINITION_VALUE;
            definition->value = value;
        } else {
            definition->state = DEFINITION_FORMULA;
        }
    }
    return definition->state == DEFINITION_VALUE ||
           (definition->state == DEFINITION_LABEL && definition->at.section != NO_SECTION);
}

static struct value value_of(const struct definition *definition)
{
    if (definition->state == DEFINITION_VALUE)
        return definition->value;
    return (struct value){definition->at.address, section_drift(definition->at.section), true,
                          definition->names_function, definition->at.address};
}

static bool look_up_binding(void *self, struct span name, struct span variant, int64_t *number)
{
    (void)name;
    struct evaluator *evaluator = self;
    struct value value = value_of(*evaluator->next++);
    *number = (int64_t)((uint64_t)value.number + (evaluator->drifted ? value.drift : 0));
    if (variant.length)
        *evaluator->variant = variant;
    return true;
}

static bool evaluate(struct symbols *symbols, const struct formula *formula, struct value *value,
                     struct span *variant, unsigned depth)
{
    *value = (struct value){0};
    bool anchored = false;
    guard_spend(symbols->arena->guard, (uint32_t)(formula->text.length / 8 + 1));
    for (uint32_t i = 0; i < formula->binding_count; i++) {
        if (!settle(symbols, formula->bindings[i], depth))
            return false;
        struct value part = value_of(formula->bindings[i]);
        if (part.drift && !anchored)
            value->anchor = part.anchor;
        anchored |= part.drift != 0;
        value->uses_label |= part.uses_label;
        value->uses_function |= part.uses_function;
    }
    struct evaluator evaluator = {formula->bindings, false, variant};
    struct symbol_source source = {look_up_binding, &evaluator, symbols->processor};
    struct expression fixed = expression_read(formula->text, &source), drifted = fixed;
    if (value->uses_label) {
        evaluator = (struct evaluator){formula->bindings, true, variant};
        drifted = expression_read(formula->text, &source);
    }
    value->number = fixed.value;
    value->drift = (uint64_t)drifted.value - (uint64_t)fixed.value;
    return fixed.status == EVALUATED && drifted.status == EVALUATED;
}

bool formula_evaluate(struct symbols *symbols, const struct formula *formula, struct value *value,
                      struct span *variant)
{
    return evaluate(symbols, formula, value, variant, 0);
}

static bool look_up_constant(void *self, struct span name, struct span variant, int64_t *number)
{
    struct symbols *symbols = self;
    symbols->lookups++;
    struct symbol *symbol = name_table_find(symbols->arena, &symbols->table, name);
    if (variant.length || !symbol || !symbol->current || !settle(symbols, symbol->current, 0))
        return false;
    struct value value = value_of(symbol->current);
    *number = value.number;
    return !value.uses_label;
}

void symbols_init(struct symbols *symbols, struct arena *arena)
{
    *symbols = (struct symbols){.arena = arena, .constants = {look_up_constant, symbols, NULL}};
}

struct definition *symbols_get(struct symbols *symbols, struct span name)
{
    struct definition *definition = await(symbols, &symbol_named(symbols, name)->current);
    definition->held = true;
    return definition;
}

struct definition *symbols_define_label(struct symbols *symbols, struct span name,
                                        struct section_offset at)
{
    struct symbol *symbol = symbol_named(symbols, name);
    if (is_numeric(name)) {
        symbol->current = symbol->next;
        symbol->next = NULL;
    }
    struct definition *label = await(symbols, &symbol->current);
    if (label->state != DEFINITION_AWAITED)
        return NULL;
    label->state = DEFINITION_LABEL;
    label->at = at;
    symbols->changes++;
    return label;
}

bool symbols_assign(struct symbols *symbols, struct span name, struct formula formula)
{
    struct symbol *symbol = symbol_named(symbols, name);
    if (await(symbols, &symbol->current)->state == DEFINITION_LABEL)
        return false;
    if (symbol->current->state != DEFINITION_AWAITED)
        symbol->current = new_definition(symbols);
    symbol->current->state = DEFINITION_FORMULA;
    symbol->current->formula = formula;
    symbols->changes++;
    settle(symbols, symbol->current, 0); /* At once, so that a counter builds no long chain. */
    return true;
}

void symbol_set(struct symbols *symbols, struct symbol *symbol, int64_t number)
{
    if (await(symbols, &symbol->current)->held && symbol->current->state != DEFINITION_AWAITED)
        symbol->current = new_definition(symbols);
    symbol->current->state = DEFINITION_VALUE;
    symbols->changes++;
    symbol->current->implied = false;
    symbol->current->value = (struct value){.number = number};
}

struct symbol *symbols_set(struct symbols *symbols, struct span name, int64_t number)
{
    struct symbol *symbol = symbol_named(symbols, name);
    if (symbol->current && symbol->current->state == DEFINITION_LABEL)
        return NULL;
    symbol_set(symbols, symbol, number);
    return symbol;
}

bool symbols_is_defined(struct symbols *symbols, struct span name)
{
    const struct symbol *symbol = name_table_find(symbols->arena, &symbols->table, name);
    struct definition *definition = symbol ? symbol->current : NULL;
    return definition && !definition->implied &&
           (definition->state == DEFINITION_LABEL || settle(symbols, definition, 0));
}

static struct definition *definition_for(struct symbols *symbols, struct span name)
{
    if (span_is(name, ".")) {
        struct definition *here = new_definition(symbols);
        *here =
            (struct definition){.state = DEFINITION_LABEL, .is_here = true, .at = symbols->here};
        return here;
    }
    struct span number = {name.data, name.length - (name.length > 0)};
    if (!is_numeric(number) || (*span_end(number) != 'f' && *span_end(number) != 'b'))
        return symbols_get(symbols, name);
    struct symbol *symbol = symbol_named(symbols, number);
    return await(symbols, *span_end(number) == 'f' ? &symbol->next : &symbol->current);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is symbol_source's */
static bool bind_name(void *self, struct span name, struct span variant, int64_t *number)
{
    (void)variant;
    (void)number;
    struct symbols *symbols = self;
    struct definition *definition = definition_for(symbols, name);
    *VECTOR_PUSH(symbols->arena, &symbols->scratch) = definition;
    return false;
}

const char *formula_bind(struct symbols *symbols, struct span text, struct formula *formula)
{
    symbols->scratch.count = 0;
    struct symbol_source source = {bind_name, symbols, NULL};
    struct expression expression = expression_read(text, &source);
    if (expression.status == EVALUATION_FAILED)
        return expression.error;
    if (skip_spacing(text.data + expression.length, span_end(text)) != span_end(text))
        return "unexpected text after the expression";
    *formula = (struct formula){text, NULL, symbols->scratch.count};
    if (formula->binding_count)
        formula->bindings = ARENA_NEW(symbols->arena, struct definition *, formula->binding_count);
    for (uint32_t i = 0; i < formula->binding_count; i++)
        formula->bindings[i] = symbols->scratch.items[i];
    return NULL;
}

struct definition *formula_label(const struct formula *formula)
{
    if (formula->binding_count != 1)
        return NULL;
    struct span text = formula->text;
    bool quoted = text.data[0] == '"' && span_end(text)[-1] == '"';
    for (size_t i = 0; i < text.length && !quoted; i++)
        if (!char_in_name(text.data[i]))
            return NULL;
    return formula->bindings[0];
}
