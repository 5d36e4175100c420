/* Cuts a macro's arguments apart as llvm-mc does: at commas, and at blanks that no operator stands
 * beside, except within parentheses. Strings lose their quotes. */
#include <inttypes.h>
#include <stdio.h>

#include "readers/assembly/reader.h"

enum {
    NUMBER_ROOM = 22, /* For the value of `%x`. */
};

void arguments_start(struct reader *reader, struct span text)
{
    size_t room = text.length + 1;
    for (size_t i = 0; reader->expansion.alternate && i < text.length; i++)
        room += text.data[i] == '%' ? NUMBER_ROOM : 0;
    /* All at once, so that earlier values do not move. */
    reader->expansion.argument_text.count = 0;
    VECTOR_RESERVE(reader->arena, &reader->expansion.argument_text, room);
}

static void put(text_buffer *out, const char *start, const char *end)
{
    memcpy(out->items + out->count, start, (size_t)(end - start));
    out->count += (uint32_t)(end - start);
}

static size_t operator_length(const char *at, const char *end)
{
    bool last = end - at < 2;
    switch (at < end ? *at : '\0') {
    case '<':
    case '>':
    case '!':
    case '=':
        return !last && at[1] == '=' ? 2 : *at != '=';
    case '+':
    case '-':
    case '~':
    case '*':
    case '/':
    case '|':
    case '^':
    case '&':
        return 1;
    case '.':
        return last || !char_in_name(at[1]);
    default:
        return 0;
    }
}

/* Copies a name, a literal, an operator or one other character, and returns its end. */
static const char *put_token(text_buffer *out, const char *at, const char *end)
{
    const char *stop = at;
    if (*at == '"') {
        stop = past_string(at, end);
        put(out, at + 1, stop - (stop > at + 1 && stop[-1] == '"'));
        return stop;
    }
    while (stop < end && char_in_name(*stop))
        stop++;
    if (*at == '\'')
        stop = past_character(at, end);
    else if (stop == at)
        stop += operator_length(at, end) == 2 ? 2 : 1;
    put(out, at, stop);
    return stop;
}

/* These return the argument's end, or NULL after a report. */
static const char *put_plain(struct reader *reader, struct span text)
{
    text_buffer *out = &reader->expansion.argument_text;
    const char *at = text.data, *end = span_end(text);
    size_t depth = 0;
    while (at < end && (depth || *at != ',')) {
        const char *next = skip_spacing(at, end);
        size_t length = depth ? 0 : operator_length(next, end);
        if (length) {
            put(out, next, next + length);
            at = skip_spacing(next + length, end);
        } else if (next > at && !depth) {
            break;
        } else if (next > at) {
            out->items[out->count++] = ' ';
            at = next;
        } else if (*at == '=' && !operator_length(at, end)) {
            reader_report(reader, PROBLEM_SYNTAX, (struct span){at, 1},
                          "an argument with `=` in it needs double quotes");
            return NULL;
        } else {
            depth += *at == '(';
            depth -= *at == ')' && depth;
            at = put_token(out, at, end);
        }
    }
    if (depth)
        reader_report(reader, PROBLEM_SYNTAX, text, "this argument has no closing `)`");
    return depth ? NULL : at;
}

static const char *put_value(struct reader *reader, struct span text)
{
    int64_t number;
    take_char(&text, '%');
    if (!reader_take_leading_number(reader, &text, &number))
        return NULL;
    text_buffer *out = &reader->expansion.argument_text;
    out->count += (uint32_t)snprintf(out->items + out->count, NUMBER_ROOM, "%" PRId64, number);
    reader->expansion.choices++;
    return text.data;
}

/* `<text>`, in which `!` makes the next character plain. */
static const char *put_bracketed(struct reader *reader, struct span text)
{
    text_buffer *out = &reader->expansion.argument_text;
    uint32_t start = out->count;
    for (const char *at = text.data + 1, *end = span_end(text); at < end; at++) {
        if (*at == '>')
            return at + 1;
        at += *at == '!' && end - at > 1;
        out->items[out->count++] = *at;
    }
    frames_spend(reader, text.length / BYTES_PER_STEP);
    guard_spend(reader->arena->guard, out->count - start);
    out->count = start;
    return put_plain(reader, text);
}

bool argument_take(struct reader *reader, struct span *text, bool variadic, struct span *value)
{
    text_buffer *out = &reader->expansion.argument_text;
    uint32_t start = out->count;
    bool alternate = reader->expansion.alternate && text->length;
    const char *end = span_end(*text), *stop = end;
    guard_spend(reader->arena->guard, 1);
    if (alternate && text->data[0] == '%')
        stop = put_value(reader, *text);
    else if (alternate && text->data[0] == '<')
        stop = put_bracketed(reader, *text);
    else if (variadic)
        put(out, text->data, end);
    else
        stop = put_plain(reader, *text);
    if (!stop)
        return false;
    *value = (struct span){stop > text->data ? out->items + start : NULL, out->count - start};
    *text = span_between(skip_spacing(stop, end), end);
    take_char(text, ',');
    return true;
}
