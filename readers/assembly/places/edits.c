/* Writes a step of a fix as an edit of the source, in the manner of the lines around it. */
#include "readers/assembly/places/site.h"
#include "readers/comments/annotation.h"
#include "readers/syntax/syntax.h"
#include "readers/text/spans.h"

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
        if (!continues_code_point(prefix.data[i]))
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
        place_in_file(site->arena, site_context(site), (struct span){replaced.data, 0});
    struct place to =
        place_in_file(site->arena, site_context(site), (struct span){span_end(replaced), 0});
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
    if (span_equals(written, expanded))
        return changed;
    if (strncmp(changed, expanded.data, expanded.length) != 0)
        return NULL;
    return arena_printf(arena, "%s%s", arena_string(arena, written), changed + expanded.length);
}

static bool holds_allowance(struct arena *arena, const struct source_statement *statement)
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
    const struct context *context = site_context(site);
    struct source_statement above = {0};
    for (uint32_t line = line_in_file(site->arena, context, start); line-- > 0;) {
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
    site_move_to_file(&site);
    struct place place = place_in_file(arena, site_context(&site), (struct span){site.start, 0});
    /* Under a line marker, the text is not that of the file which the place names. */
    if (place.file != site_context(&site)->file->name ||
        (step->action == FIX_REPLACE && !can_be_rewritten(reading, &site, step->insn)))
        return false;
    struct span line = place.excerpt;
    struct span code = site.statement.code, none = {0}, indent = {line.data, 0};
    while (span_end(indent) < site.start && char_is_blank(*span_end(indent)))
        indent.length++;
    bool first_on_line = span_end(indent) == site.start, pseudo = site.insn->traits & T_PSEUDO;
    if (!pseudo)
        indent = blanks_under(arena, span_between(line.data, site.start));
    struct span ending = ending_of(site_context(&site), line);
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
