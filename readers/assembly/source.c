#include "readers/assembly/source.h"

#include "base/pages.h"
#include "readers/annotation.h"
#include "readers/spans.h"
#include "readers/statement.h"
#include "readers/syntax.h"

/* An instruction's statement, scanned again. */
struct site {
    struct arena *arena;
    const struct source_map *map;
    uint32_t context;
    const struct insn *insn;
    const char *start;
    struct statement statement;
};

static void note_marker(struct arena *arena, struct file *file, struct span line)
{
    if (!take_char(&line, '#') || !line.length || !char_is_digit(line.data[0]))
        return;
    struct expression number = expression_read(take_name(&line), NULL);
    if (number.status == EVALUATED && span_starts_with_word(line, "\""))
        *VECTOR_PUSH(arena, &file->markers) = (struct line_marker){
            file->line_starts.count, (uint32_t)number.value, arena_string(arena, take_name(&line))};
}

static void index_lines(struct arena *arena, const struct context *context)
{
    const char *at = context->text.data, *end = span_end(context->text);
    for (;;) {
        guard_spend(arena->guard, 1);
        *VECTOR_PUSH(arena, &context->file->line_starts) = (uint32_t)(at - context->text.data);
        const char *stop = line_end(at, end);
        note_marker(arena, context->file, span_between(at, stop));
        if (stop == end)
            return;
        const char *next = line_after(stop, end);
        pages_pass(context->file->mapping, at, next);
        at = next;
    }
}

/* How many of the sorted items start with a 32-bit number that is at most `key`. */
static uint32_t count_up_to(const void *items, uint32_t count, size_t size, uint32_t key)
{
    uint32_t low = 0;
    while (low < count) {
        uint32_t middle = low + (count - low) / 2;
        if (*(const uint32_t *)((const char *)items + middle * size) <= key)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* From 0. */
static uint32_t line_of(struct arena *arena, const struct context *context, const char *at)
{
    const struct file *file = context->file;
    if (!file->line_starts.count)
        index_lines(arena, context);
    return count_up_to(file->line_starts.items, file->line_starts.count, sizeof(uint32_t),
                       (uint32_t)(at - context->text.data)) -
           1;
}

/* The bytes of the body that one byte of an expansion came from. */
static struct piece written_as(const struct source_map *map, const struct context *context,
                               uint32_t offset)
{
    const struct piece *pieces =
        context->piece_count ? map->pieces.items + context->first_piece : NULL;
    uint32_t before = count_up_to(pieces, context->piece_count, sizeof *pieces, offset);
    struct piece last = pieces && before ? pieces[before - 1] : (struct piece){0};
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

struct place place_in_file(struct arena *arena, const struct context *context, struct span marked)
{
    uint32_t line = line_of(arena, context, marked.data);
    const struct file *file = context->file;
    uint32_t markers =
        count_up_to(file->markers.items, file->markers.count, sizeof(struct line_marker), line);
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

static const struct context *context_of(const struct site *site)
{
    return &site->map->contexts.items[site->context];
}

static struct site site_of(const struct reading *reading, uint32_t insn)
{
    const struct source_map *map = reading->source_map;
    struct origin origin = map->origins.items[insn];
    struct site site = {
        .arena = reading->program.arena,
        .map = map,
        .context = origin.context,
        .insn = &reading->program.insns.items[insn],
    };
    struct span text = context_of(&site)->text;
    site.start = text.data + origin.offset;
    statement_scan(site.arena, site.start, span_end(text), &site.statement);
    return site;
}

/* Moves the site from an expansion to the statement that was written. */
static void move_to_file(struct site *site)
{
    struct mentioned written =
        trace_to_file(site->arena, site->map, (struct mentioned){{site->start, 0}, site->context});
    site->context = written.context;
    site->start = written.text.data;
    statement_scan(site->arena, site->start, span_end(context_of(site)->text), &site->statement);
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
    return source_place(site.arena, site.map, (struct mentioned){marked, site.context});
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
    struct place from =
        place_in_file(site->arena, context_of(site), (struct span){replaced.data, 0});
    struct place to =
        place_in_file(site->arena, context_of(site), (struct span){span_end(replaced), 0});
    return (struct edit){from.file, from.line,           from.column, to.line, to.column,
                         NO_INDEX,  replaced.length > 0, text,        replaced};
}

/* Only plain numbers can be written anew. A parameter or a symbol may have another value in another
 * expansion, target or build, and a comment within the statement would be lost. */
static bool can_be_rewritten(const struct reading *reading, const struct site *site, uint32_t insn)
{
    struct span expanded = site_of(reading, insn).statement.code, code = site->statement.code;
    if (!span_equals(code, expanded) || span_holds(code, "/*"))
        return false;
    struct parsed_insn parsed;
    struct syntax_error error;
    struct syntax *without_symbols = syntax_new(
        site->arena, program_function_of(&reading->program, insn)->target.processor, NULL);
    return syntax_parse(without_symbols, code, &parsed, &error) && !parsed.deferred.length;
}

/* The written statement with the modifiers; NULL if that takes more than adding to its end, and
 * an argument may hold what has to change. */
static const char *with_modifiers(struct arena *arena, struct span written, struct span expanded,
                                  const char *modifiers)
{
    const char *changed = syntax_with_modifiers(arena, expanded, modifiers);
    if (written.length == expanded.length && !memcmp(written.data, expanded.data, written.length))
        return changed;
    if (strncmp(changed, expanded.data, expanded.length) != 0)
        return NULL;
    return arena_printf(arena, "%s%s", arena_string(arena, written), changed + expanded.length);
}

static bool holds_allowance(struct arena *arena, const struct statement *statement)
{
    struct annotation annotation;
    FOR_EACH(const struct remark, remark, &statement->remarks)
        if (!annotation_parse(arena, remark->text, &annotation) &&
            annotation.kind == ANNOTATION_ALLOW)
            return true;
    return false;
}

/* An `allow` on a line of its own is for the next instruction, so nothing may come between them. */
static const char *above_allowances(const struct site *site, const char *start)
{
    const struct context *context = context_of(site);
    struct statement above = {0};
    for (uint32_t line = line_of(site->arena, context, start); line-- > 0;) {
        guard_spend(site->arena->guard, 1);
        const char *at = context->text.data + context->file->line_starts.items[line];
        struct span text = span_between(at, line_end(at, start));
        statement_scan(site->arena, at, span_end(text), &above);
        bool allows = holds_allowance(site->arena, &above);
        bool ends_comment = span_holds(text, "*/") && !span_holds(text, "/*");
        if (above.code.length || ends_comment || (above.remarks.count && !allows))
            break;
        if (allows)
            start = at;
    }
    return start;
}

bool source_edit(const struct reading *reading, const struct fix_step *step, struct edit *edit)
{
    struct site site = site_of(reading, step->insn);
    struct arena *arena = site.arena;
    struct span expanded = site.statement.code;
    move_to_file(&site);
    struct place place = place_in_file(arena, context_of(&site), (struct span){site.start, 0});
    /* Under a line marker, the text is not that of the file which the place names. */
    if (place.file != context_of(&site)->file->name ||
        (step->action == FIX_REPLACE && !can_be_rewritten(reading, &site, step->insn)))
        return false;
    struct span line = place.excerpt;
    struct span code = site.statement.code, none = {0}, indent = {line.data, 0};
    while (span_end(indent) < site.start && char_is_blank(*span_end(indent)))
        indent.length++;
    bool first_on_line = span_end(indent) == site.start, pseudo = site.insn->traits & T_PSEUDO;
    if (!pseudo)
        indent = blanks_under(arena, span_between(line.data, site.start));
    struct span ending = ending_of(context_of(&site), line);
    struct span separator = span_of(lay_out(arena, ending, "", none, indent));

    /* A label, and a comment that shares its line, have room only after them. */
    enum fix_action action = step->action;
    if (action == FIX_INSERT && pseudo && !(site.insn->op == OP_FENCE && first_on_line))
        action = FIX_INSERT_AFTER;
    if (site.insn->op == OP_UNREAD || (pseudo && (action == FIX_REPLACE || action == FIX_MODIFIER)))
        return false;

    const char *modified =
        action == FIX_MODIFIER ? with_modifiers(arena, code, expanded, step->text) : "";
    if (!modified)
        return false;

    if (action == FIX_INSERT && first_on_line)
        *edit = edit_of(&site, (struct span){above_allowances(&site, line.data), 0},
                        lay_out(arena, indent, step->text, separator, ending));
    else if (action == FIX_INSERT)
        *edit = edit_of(&site, (struct span){site.start, 0},
                        lay_out(arena, none, step->text, separator, separator));
    else if (action == FIX_INSERT_AFTER)
        *edit = edit_of(&site, (struct span){site.statement.end, 0},
                        lay_out(arena, separator, step->text, separator, none));
    else if (action == FIX_REPLACE && !*step->text && first_on_line &&
             span_end(code) == ending.data)
        *edit = edit_of(&site, span_between(line.data, span_end(ending)), "");
    else if (action == FIX_REPLACE)
        *edit = edit_of(&site, code, lay_out(arena, none, step->text, separator, none));
    else
        *edit = edit_of(&site, code, modified);
    return true;
}
