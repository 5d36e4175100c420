#include "readers/assembly/places/source.h"

#include "base/chunk.h"
#include "base/pages.h"
#include "base/search.h"
#include "readers/assembly/debug/debug.h"
#include "readers/assembly/places/site.h"
#include "readers/syntax/syntax.h"
#include "readers/text/spans.h"

static void note_marker(struct arena *arena, struct file *file, struct span line)
{
    if (!take_char(&line, '#') || !line.length || !char_is_digit(line.data[0]))
        return;
    struct expression number = expression_read(take_name(&line), NULL);
    if (number.status == EVALUATED && span_starts_with_word(line, "\""))
        *VECTOR_PUSH(arena, &file->markers) = (struct line_marker){
            file->line_starts.count, (uint32_t)number.value, arena_string(arena, take_name(&line))};
}

static inline void start_line(struct arena *arena, const struct context *context, const char *at)
{
    const char *end = span_end(context->text);
    *VECTOR_PUSH(arena, &context->file->line_starts) = (uint32_t)(at - context->text.data);
    if (at < end && *at == '#')
        note_marker(arena, context->file, span_between(at, line_end(at, end)));
}

static void index_lines(struct arena *arena, const struct context *context)
{
    const char *at = context->text.data, *end = span_end(context->text);
    start_line(arena, context, at);
    for (; end - at >= 64; at += 64) {
        uint64_t hits = 0;
        for (unsigned i = 0; i < 64; i += sizeof(chunk))
            hits |= chunk_bits((chunk_at(at + i) == '\n') | (chunk_at(at + i) == '\r')) << i;
        FOR_EACH_BIT(bit, hits)
            if (at[bit] == '\n' || line_after(at + bit, end) == at + bit + 1)
                start_line(arena, context, at + bit + 1);
        guard_spend(arena->guard, 1);
        pages_pass(context->file->mapping, at, at + 64);
    }
    while ((at = line_end(at, end)) < end) {
        at = line_after(at, end);
        start_line(arena, context, at);
    }
}

uint32_t line_in_file(struct arena *arena, const struct context *context, const char *at)
{
    const struct file *file = context->file;
    if (!file->line_starts.count)
        index_lines(arena, context);
    uint32_t offset = (uint32_t)(at - context->text.data), begun;
    BISECT(begun, file->line_starts.count, file->line_starts.items[begun] <= offset);
    return begun - 1;
}

/* The bytes of the body that one byte of an expansion came from. */
static struct body_range written_as(const struct source_map *map, const struct context *context,
                                    uint32_t offset)
{
    uint32_t first = context->first_piece, before;
    BISECT(before, context->piece_count, map->pieces.items[first + before].start <= offset);
    struct body_range last =
        before ? map->pieces.items[first + before - 1] : (struct body_range){0};
    if (offset >= last.end) {
        last.body_start = last.body_end + (offset - last.end);
        last.body_end = last.body_start + 1;
    }
    return last;
}

/* The same text in its file. Any part of an argument leads to all of the parameter's name. */
static struct mentioned trace_to_file(struct arena *arena, const struct source_map *map,
                                      struct mentioned mentioned)
{
    for (const struct context *context;
         (context = &map->contexts.items[mentioned.context])->macro.length;) {
        guard_spend(arena->guard, 1);
        uint32_t offset = (uint32_t)(mentioned.text.data - context->text.data);
        uint32_t length = (uint32_t)mentioned.text.length;
        uint32_t start = written_as(map, context, offset).body_start;
        uint32_t end = length ? written_as(map, context, offset + length - 1).body_end : start;
        const char *body =
            map->contexts.items[context->body.context].text.data + context->body.offset;
        mentioned = (struct mentioned){{body + start, end - start}, context->body.context};
    }
    return mentioned;
}

static uint32_t count_code_points(const char *at, const char *end)
{
    uint32_t count = 0;
    for (; at < end; at++)
        count += !continues_code_point(*at);
    return count;
}

struct place place_in_file(struct arena *arena, const struct context *context, struct span marked)
{
    uint32_t line = line_in_file(arena, context, marked.data);
    const struct file *file = context->file;
    uint32_t markers;
    BISECT(markers, file->markers.count, file->markers.items[markers].from <= line);
    struct line_marker marker =
        markers ? file->markers.items[markers - 1] : (struct line_marker){0, 1, file->name};
    const char *start = context->text.data + file->line_starts.items[line];
    const char *end = line_end(marked.data, span_end(context->text));
    const char *mark_end = span_end(marked) < end ? span_end(marked) : end;
    guard_spend(arena->guard, (uint32_t)(end - start) / 16 + 1);
    uint32_t column = count_code_points(start, marked.data) + 1;
    return (struct place){
        .file = marker.name,
        .line = marker.line + (line - marker.from),
        .column = column,
        .end_column = column + count_code_points(marked.data, mark_end),
        .index = NO_INDEX,
        .excerpt = span_between(start, end),
        .mark_start = (uint32_t)(marked.data - start),
        .mark_end = (uint32_t)(mark_end - start),
    };
}

struct place source_place(struct arena *arena, const struct source_map *map,
                          struct mentioned mentioned)
{
    struct place innermost;
    for (struct place *place = &innermost;;) {
        struct mentioned written = trace_to_file(arena, map, mentioned);
        *place = place_in_file(arena, &map->contexts.items[written.context], written.text);
        const struct context *context = &map->contexts.items[mentioned.context];
        if (!context->macro.length && !context->call.text.data)
            return innermost;
        struct place *caller = ARENA_NEW(arena, struct place, 1);
        if (context->macro.length) {
            place->macro = arena_string(arena, context->macro);
            place->expanded_from = caller;
        } else {
            place->included_from = caller;
        }
        place = caller;
        mentioned = context->call;
    }
}

struct site site_of(const struct reading *reading, uint32_t insn)
{
    const struct source_map *map = reading->source_map;
    struct origin origin = map->origins.items[insn];
    struct site site = {
        .arena = reading->program.arena,
        .map = map,
        .context = origin.context,
        .insn = &reading->program.insns.items[insn],
    };
    struct span text = site_context(&site)->text;
    site.start = text.data + origin.offset;
    statement_scan(site.arena, site.start, span_end(text), &site.statement);
    return site;
}

void site_move_to_file(struct site *site)
{
    struct mentioned written =
        trace_to_file(site->arena, site->map, (struct mentioned){{site->start, 0}, site->context});
    site->context = written.context;
    site->start = written.text.data;
    statement_scan(site->arena, site->start, span_end(site_context(site)->text), &site->statement);
}

struct place source_locate(const struct reading *reading, uint32_t insn, unsigned position)
{
    struct site site = site_of(reading, insn);
    struct span marked = site.statement.code;
    if (site.insn->op == OP_FENCE || !marked.length)
        marked = span_between(site.start, site.statement.end);
    else if (position != POSITION_NONE && !(site.insn->traits & T_PSEUDO))
        marked = syntax_operand_span(site.arena,
                                     program_function_of(&reading->program, insn)->target.processor,
                                     marked, position);
    struct place place =
        source_place(site.arena, site.map, (struct mentioned){marked, site.context});
    if (site.map->debug)
        debug_describe(site.map->debug, &reading->program, insn, &place);
    return place;
}

void source_describe_problems(struct reading *reading)
{
    const struct source_map *map = reading->source_map;
    uint32_t left = map->debug ? reading->problems.count : 0;
    for (uint32_t insn = 0; left && insn < reading->program.insns.count; insn++) {
        if (reading->program.insns.items[insn].op != OP_UNREAD)
            continue;
        left--;
        struct place unread = source_locate(reading, insn, POSITION_NONE);
        FOR_EACH(struct read_problem, problem, &reading->problems)
            if (unread.source && problem->place.excerpt.data == unread.excerpt.data)
                problem->place.source = unread.source;
    }
}

/* A file may have been read more than once, and under other names, so its text identifies it. */
static uint32_t *uses_in(struct arena *arena, struct name_table *texts,
                         const struct context *context)
{
    if (!context->file->first_uses)
        context->file->first_uses = name_table_get(arena, texts, context->text,
                                                   (context->text.length + 1) * sizeof(uint32_t));
    return context->file->first_uses;
}

const uint32_t *source_first_uses(const struct reading *reading)
{
    const struct source_map *map = reading->source_map;
    struct arena *arena = reading->program.arena;
    if (map->contexts.count < 2)
        return NULL;
    uint32_t *first_uses = ARENA_NEW(arena, uint32_t, reading->program.insns.count);
    struct name_table texts = {0};
    for (uint32_t i = 0; i < reading->program.insns.count; i++) {
        struct origin origin = map->origins.items[i];
        struct span start = {map->contexts.items[origin.context].text.data + origin.offset, 0};
        struct mentioned written =
            trace_to_file(arena, map, (struct mentioned){start, origin.context});
        const struct context *file = &map->contexts.items[written.context];
        uint32_t *first = uses_in(arena, &texts, file) + (written.text.data - file->text.data);
        if (!*first)
            *first = i + 1;
        first_uses[i] = *first - 1;
    }
    return first_uses;
}
