#include "readers/assembly/reader.h"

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
    return source_place(reader->arena, &reader->map->contexts.items[mentioned.context],
                        mentioned.text);
}

void reader_report(struct reader *reader, enum problem kind, struct span where, const char *format,
                   ...)
{
    if (problems_stopped(reader->reading))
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
    reader->at = statement_scan(reader->arena, reader->at, reader->end, &reader->statement);
    if (reader->statement.unclosed_comment)
        reader_report(reader, PROBLEM_SYNTAX, (struct span){reader->statement.unclosed_comment, 2},
                      "this comment has no closing `*/`");
    return true;
}

bool reader_take_number(struct reader *reader, struct span *text, int64_t *number)
{
    struct expression expression = expression_read(*text, &reader->symbols.constants);
    struct span written = {text->data, expression.length}, variant = {0};
    struct value value = {.number = expression.value};
    const char *error = expression.error;
    if (expression.status == EVALUATION_DEFERRED) { /* It may still be a distance between labels. */
        struct formula formula;
        reader->symbols.here = section_spot(reader->section);
        if (formula_bind(&reader->symbols, written, &formula) ||
            !formula_evaluate(&reader->symbols, &formula, &value, &variant) || value.drift)
            error = "expected a number that is known at this point";
    }
    if (error) {
        reader_report(reader, PROBLEM_SYNTAX, *text, "%s", error);
        return false;
    }
    *number = value.number;
    *text = span_between(skip_spacing(span_end(written), span_end(*text)), span_end(*text));
    if (take_char(text, ',') || !text->length)
        return true;
    reader_report(reader, PROBLEM_SYNTAX, *text, "unexpected text after the expression");
    return false;
}
