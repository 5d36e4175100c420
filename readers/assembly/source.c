#include "readers/assembly/source.h"

#include "readers/statement.h"
#include "readers/syntax.h"

/* An instruction's statement, scanned again. */
struct site {
    struct arena *arena;
    struct context *context;
    const struct insn *insn;
    const char *start;
    struct statement statement;
};

static void index_lines(struct arena *arena, struct context *context)
{
    const char *at = context->text.data, *end = span_end(context->text);
    for (;;) {
        guard_spend(arena->guard, 1);
        *VECTOR_PUSH(arena, &context->line_starts) = (uint32_t)(at - context->text.data);
        at = line_end(at, end);
        if (at == end)
            return;
        at = line_after(at, end);
    }
}

/* From 0. */
static uint32_t line_of(struct arena *arena, struct context *context, const char *at)
{
    if (!context->line_starts.count)
        index_lines(arena, context);
    uint32_t low = 0, high = context->line_starts.count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if (context->text.data + context->line_starts.items[middle] <= at)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static bool starts_code_point(char c)
{
    return (c & 0xc0) != 0x80;
}

static uint32_t count_code_points(const char *at, const char *end)
{
    uint32_t count = 0;
    for (; at < end; at++)
        count += starts_code_point(*at);
    return count;
}

struct place source_place(struct arena *arena, struct context *context, struct span marked)
{
    uint32_t line = line_of(arena, context, marked.data);
    const char *start = context->text.data + context->line_starts.items[line];
    const char *end = line_end(marked.data, span_end(context->text));
    const char *mark_end = span_end(marked) < end ? span_end(marked) : end;
    guard_spend(arena->guard, (uint32_t)(end - start) / 16 + 1);
    uint32_t column = count_code_points(start, marked.data) + 1;
    return (struct place){
        .file = context->name,
        .line = line + 1,
        .column = column,
        .end_column = column + count_code_points(marked.data, mark_end),
        .index = NO_INDEX,
        .excerpt = span_between(start, end),
        .mark_start = (uint32_t)(marked.data - start),
        .mark_end = (uint32_t)(mark_end - start),
    };
}

static struct site site_of(const struct reading *reading, uint32_t insn)
{
    struct source_map *map = reading->source_map;
    struct origin origin = map->origins.items[insn];
    struct site site = {
        .arena = reading->program.arena,
        .context = &map->contexts.items[origin.context],
        .insn = &reading->program.insns.items[insn],
    };
    site.start = site.context->text.data + origin.offset;
    statement_scan(site.arena, site.start, span_end(site.context->text), &site.statement);
    return site;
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
    return source_place(site.arena, site.context, marked);
}

/* The line's own ending, or for a last line without one, that of the line before. */
static struct span ending_of(const struct context *context, struct span line)
{
    const char *end = span_end(context->text);
    if (span_end(line) < end)
        return span_between(span_end(line), line_after(span_end(line), end));
    size_t before = (size_t)(line.data - context->text.data);
    if (before >= 2 && !memcmp(line.data - 2, "\r\n", 2))
        return span_of("\r\n");
    return before ? (struct span){line.data - 1, 1} : span_of("\n");
}

/* Blanks that reach as far as `prefix` does. */
static struct span blanks_under(struct arena *arena, struct span prefix)
{
    struct span blanks = {NULL, 0};
    char *room = ARENA_NEW(arena, char, prefix.length + 1);
    for (size_t i = 0; i < prefix.length; i++)
        if (starts_code_point(prefix.data[i]))
            room[blanks.length++] = prefix.data[i] == '\t' ? '\t' : ' ';
    blanks.data = room;
    return blanks;
}

/* `lines`, with `separator` in place of each newline, between `before` and `after`. */
static const char *lay_out(struct arena *arena, struct span before, const char *lines,
                           struct span separator, struct span after)
{
    text_buffer text = {0};
    text_append(arena, &text, before);
    for (const char *newline; (newline = strchr(lines, '\n')); lines = newline + 1) {
        text_append(arena, &text, span_between(lines, newline));
        text_append(arena, &text, separator);
    }
    text_append(arena, &text, span_of(lines));
    text_append(arena, &text, after);
    return text.items;
}

static struct edit edit_of(struct site *site, struct span replaced, const char *text)
{
    struct place from = source_place(site->arena, site->context, (struct span){replaced.data, 0});
    struct place to =
        source_place(site->arena, site->context, (struct span){span_end(replaced), 0});
    return (struct edit){from.file, from.line, from.column,         to.line,
                         to.column, NO_INDEX,  replaced.length > 0, text};
}

bool source_edit(const struct reading *reading, const struct fix_step *step, struct edit *edit)
{
    struct site site = site_of(reading, step->insn);
    struct arena *arena = site.arena;
    struct span line = source_place(arena, site.context, (struct span){site.start, 0}).excerpt;
    struct span code = site.statement.code, none = {0}, indent = {line.data, 0};
    while (span_end(indent) < site.start && char_is_blank(*span_end(indent)))
        indent.length++;
    bool first_on_line = span_end(indent) == site.start, pseudo = site.insn->traits & T_PSEUDO;
    if (!pseudo)
        indent = blanks_under(arena, span_between(line.data, site.start));
    struct span ending = ending_of(site.context, line);
    struct span separator = span_of(lay_out(arena, ending, "", none, indent));

    /* A label, and a comment that shares its line, have room only after them. */
    enum fix_action action = step->action;
    if (action == FIX_INSERT && pseudo && !(site.insn->op == OP_FENCE && first_on_line))
        action = FIX_INSERT_AFTER;
    if (site.insn->op == OP_UNREAD || (pseudo && (action == FIX_REPLACE || action == FIX_MODIFIER)))
        return false;

    if (action == FIX_INSERT && first_on_line)
        *edit = edit_of(&site, (struct span){line.data, 0},
                        lay_out(arena, indent, step->text, separator, ending));
    else if (action == FIX_INSERT)
        *edit = edit_of(&site, (struct span){site.start, 0},
                        lay_out(arena, none, step->text, separator, separator));
    else if (action == FIX_INSERT_AFTER)
        *edit = edit_of(&site, (struct span){site.statement.end, 0},
                        lay_out(arena, separator, step->text, separator, none));
    else if (action == FIX_REPLACE)
        *edit = edit_of(&site, code, lay_out(arena, none, step->text, separator, none));
    else
        *edit = edit_of(&site, code, syntax_with_modifiers(arena, code, step->text));
    return true;
}
