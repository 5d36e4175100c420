/* Puts arguments into a body, and notes each replacement, so that places lead back to the body. */
#include <inttypes.h>
#include <stdio.h>

#include "readers/assembly/reader.h"

struct writer {
    struct reader *reader;
    const struct substitution *with;
    struct span body;
    const char *copied; /* The body has been written up to here. */
};

static const char *word_end(const char *at, const char *end)
{
    while (at < end && char_in_name(*at) && *at != '?')
        at++;
    return at;
}

/* Returns where to go on: after what was replaced, or at the body's end past a limit. */
static const char *replace(struct writer *writer, const char *start, const char *end,
                           struct span value)
{
    struct reader *reader = writer->reader;
    text_buffer *text = &reader->expansion.text;
    if (!frames_keep(reader,
                     value.length + (size_t)(end - writer->copied) + sizeof(struct body_range)))
        return span_end(writer->body);
    text_append(reader->arena, text, span_between(writer->copied, start));
    *VECTOR_PUSH(reader->arena, &reader->map->pieces) = (struct body_range){
        text->count, text->count + (uint32_t)value.length, (uint32_t)(start - writer->body.data),
        (uint32_t)(end - writer->body.data)};
    if (value.length)
        text_append(reader->arena, text, value);
    writer->copied = end;
    return end;
}

static const char *replace_counter(struct writer *writer, const char *at, uint64_t counter)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, counter);
    writer->reader->expansion.upsets++;
    return replace(writer, at, at + 2, span_of(digits));
}

/* `start` is the name's backslash, if it has one. */
static const char *replace_name(struct writer *writer, const char *start, struct span name)
{
    const struct substitution *with = writer->with;
    const char *end = span_end(name);
    if (with->count >= 64 && !frames_spend(writer->reader, with->count / 64))
        return span_end(writer->body);
    for (uint32_t i = 0; i < with->count; i++) {
        struct span known = with->parameters[i].name;
        if (span_equals(known, name)) {
            bool joined = with->alternate && end < span_end(writer->body) && *end == '&';
            return replace(writer, start, end + joined, with->values[i]);
        }
    }
    return end;
}

static const char *replace_escape(struct writer *writer, const char *at)
{
    const char *end = span_end(writer->body);
    if (end - at < 2)
        return end;
    if (at[1] == '@' && writer->with->numbered)
        return replace_counter(writer, at, writer->with->serial);
    if (at[1] == '+')
        return replace_counter(writer, at, writer->with->previous);
    if (at[1] == '(' && end - at > 2 && at[2] == ')')
        return replace(writer, at, at + 3, (struct span){0});
    return replace_name(writer, at, span_between(at + 1, word_end(at + 1, end)));
}

static void replace_all(struct writer *writer)
{
    const char *at = writer->body.data, *end = span_end(writer->body);
    if (!writer->with->alternate || !writer->with->count) {
        while ((at = memchr(at, '\\', (size_t)(end - at))))
            at = replace_escape(writer, at);
        return;
    }
    while (at < end) {
        const char *stop = word_end(at, end);
        if (stop > at)
            at = replace_name(writer, at, span_between(at, stop));
        else
            at = *at == '\\' ? replace_escape(writer, at) : at + 1;
    }
}

void substitute_frame(struct reader *reader, struct frame *frame)
{
    struct source_map *map = reader->map;
    struct span body = frame->body.text;
    struct context context = {
        .text = body,
        .file = map->contexts.items[frame->body.context].file,
        .macro = frame->name,
        .body = {frame->body.context,
                 (uint32_t)(body.data - map->contexts.items[frame->body.context].text.data)},
        .call = frame->call,
        .first_piece = map->pieces.count};
    text_buffer *text = &reader->expansion.text;
    struct writer writer = {reader, &frame->substitution, body, body.data};
    text->count = 0;
    guard_spend(reader->arena->guard, (uint32_t)(body.length / 32));
    if (frames_spend(reader, body.length / BYTES_PER_STEP))
        replace_all(&writer);
    context.piece_count = map->pieces.count - context.first_piece;
    struct span rest = span_between(writer.copied, span_end(body));
    if (frames_keep(reader, sizeof context + (context.piece_count ? rest.length : 0)) &&
        context.piece_count) {
        text_append(reader->arena, text, rest);
        context.text = (struct span){
            arena_string(reader->arena, (struct span){text->items, text->count}), text->count};
    }
    frame->context = map->contexts.count;
    *VECTOR_PUSH(reader->arena, &map->contexts) = context;
}
