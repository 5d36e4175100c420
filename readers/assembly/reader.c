#include "readers/assembly/reader.h"

#include "base/pages.h"

struct origin reader_origin(const struct reader *reader, const char *at)
{
    const char *start = reader->map->contexts.items[reader->context].text.data;
    return (struct origin){reader->context, (uint32_t)(at - start)};
}

struct mentioned reader_mention(const struct reader *reader, struct span text)
{
    return (struct mentioned){text, reader->context};
}

struct place reader_place(struct reader *reader, struct mentioned mentioned)
{
    if (!mentioned.text.data)
        return (struct place){.file = reader->options->name, .index = NO_INDEX};
    return source_place(reader->arena, reader->map, mentioned);
}

void reader_report(struct reader *reader, enum problem kind, struct span where, const char *format,
                   ...)
{
    bool may_follow = kind == PROBLEM_SYNTAX || kind == PROBLEM_UNKNOWN_INSTRUCTION ||
                      kind == PROBLEM_BAD_OPERAND;
    if (problems_stopped(reader->reading) || (reader->lacks_include && may_follow))
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vprintf(reader->arena, format, arguments);
    va_end(arguments);
    problems_add(reader->reading, kind, reader_place(reader, reader_mention(reader, where)),
                 message);
}

bool reader_next(struct reader *reader)
{
    if (reader->at == reader->end || problems_stopped(reader->reading))
        return false;
    guard_spend(reader->arena->guard, 1);
    const char *start = reader->at;
    reader->at = statement_scan(reader->arena, start, reader->end, &reader->statement);
    pages_pass(reader->options->mapping, start, reader->at);
    /* A long line is work, whatever it yields. */
    if (reader->at - start > 8 * (ptrdiff_t)BYTES_PER_STEP)
        frames_spend(reader, (size_t)(reader->at - start) / BYTES_PER_STEP);
    if (reader->statement.unclosed_comment)
        reader_report(reader, PROBLEM_SYNTAX, (struct span){reader->statement.unclosed_comment, 2},
                      "this comment has no closing `*/`");
    return true;
}

struct unknown_symbol_search {
    const struct symbol_source *known;
    struct span unknown;
};

static bool note_unknown(void *self, struct span name, struct span variant, int64_t *value)
{
    struct unknown_symbol_search *search = self;
    bool known = search->known->lookup(search->known->self, name, variant, value);
    if (!known && !search->unknown.length)
        search->unknown = name;
    return known;
}

static const char *describe_unknown(struct reader *reader, struct span expression)
{
    struct unknown_symbol_search search = {.known = &reader->symbols.constants};
    expression_read(expression, &(struct symbol_source){note_unknown, &search, NULL});
    if (!search.unknown.length || symbols_is_defined(&reader->symbols, search.unknown))
        return "expected a number that is known at this point";
    return arena_printf(reader->arena,
                        "`%s` has no value at this point; `--defsym` can give it one",
                        problems_quote(reader->arena, search.unknown));
}

bool reader_take_leading_number(struct reader *reader, struct span *text, int64_t *number)
{
    struct expression expression = expression_read(*text, &reader->symbols.constants);
    struct span written = {text->data, expression.length}, variant = {0};
    struct value value = {.number = expression.value};
    const char *error = expression.error;
    if (expression.status == EVALUATION_DEFERRED) { /* It may still be a distance between labels. */
        struct formula formula;
        reader->needed_processor |= !reader->processor;
        reader->expansion.upsets++;
        frames_keep(reader, BYTES_PER_DEFINITION);
        reader->symbols.here = section_end(reader->section);
        if (formula_bind(&reader->symbols, written, &formula) ||
            !formula_evaluate(&reader->symbols, &formula, &value, &variant) || value.drift)
            error = describe_unknown(reader, written);
    }
    if (error) {
        reader_report(reader, PROBLEM_SYNTAX, *text, "%s", error);
        return false;
    }
    *number = value.number;
    *text = span_between(skip_spacing(span_end(written), span_end(*text)), span_end(*text));
    return true;
}

bool reader_take_number(struct reader *reader, struct span *text, int64_t *number)
{
    if (!reader_take_leading_number(reader, text, number))
        return false;
    if (take_char(text, ',') || !text->length)
        return true;
    reader_report(reader, PROBLEM_SYNTAX, *text, "unexpected text after the expression");
    return false;
}
