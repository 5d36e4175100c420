#include "compile/comments.h"

#include "engine/allowances.h"
#include "protocol/terminal/source_files.h"
#include "readers/text/spans.h"

/* From its marker to its end. One in a string is for the assembly, and gets there by itself. */
static struct span next_comment(struct span *line, const char *marker)
{
    for (bool quoted = false; line->length; *line = span_between(line->data + 1, span_end(*line))) {
        const char *start = line->data;
        if (!quoted && span_has_prefix(*line, marker))
            return cut_line(line);
        if (!quoted && cut_prefix(line, "/*"))
            return cut_through(line, "*/") ? span_between(start, line->data)
                                           : span_between(start, span_end(cut_line(line)));
        if (line->length > 2 && (cut_prefix(line, "\\") || (!quoted && cut_prefix(line, "'\""))))
            continue;
        quoted ^= *start == '"';
    }
    return span_of("");
}

/* False if the line has no such comment. `fault` is NULL, or what is wrong with it. */
static bool read_comment(struct arena *arena, struct span line, const char *marker,
                         struct annotation *annotation, const char **fault)
{
    remark_list remarks = {0};
    if (!remarks_next_name(line).length)
        return false;
    for (struct span rest = line, comment; (comment = next_comment(&rest, marker)).length;)
        remarks_find(arena, comment, span_end(line), false, &remarks);
    if (!remarks.count)
        return false;
    *fault = annotation_read(arena, remarks.items, annotation);
    for (uint32_t i = 0; !*fault && i < annotation->rules.count; i++)
        *fault = allowance_refusal(arena, annotation->rules.items[i]);
    return true;
}

static bool is_all_comment(struct span line, const char *marker)
{
    line = span_trimmed(line);
    return line.length &&
           next_comment(&(struct span){line.data, line.length}, marker).length == line.length;
}

static const char *add_settings(struct arena *arena, const struct annotation *stated,
                                struct source_settings *settings)
{
    if (stated->kind != ANNOTATION_SETTINGS || stated->tgsplit || stated->cumode ||
        stated->convention)
        return "in source, a `wavelint:` comment takes `allow`, `target`, `wave`, `workgroup` or "
               "`lds`; the compiler decides the rest";
    if ((stated->target.data && settings->target) || (stated->wave && settings->wave) ||
        (stated->launch.workgroup[0] && settings->launch.workgroup[0]) ||
        (stated->launch.states_lds && settings->launch.states_lds))
        return "in source, a setting holds for the whole file, and this one is stated twice; for "
               "one kernel, write asm volatile(\"; wavelint: workgroup=64\") in it";
    if (stated->target.data)
        settings->target = arena_string(arena, stated->target);
    settings->wave |= stated->wave;
    settings->launch = launch_or(settings->launch, stated->launch);
    return NULL;
}

const char *comments_read_settings(struct arena *arena, struct span source, const char *marker,
                                   struct source_settings *settings, uint32_t *line)
{
    *settings = (struct source_settings){0};
    for (*line = 1; source.length; ++*line) {
        struct annotation annotation;
        const char *fault;
        if (!read_comment(arena, cut_line(&source), marker, &annotation, &fault))
            continue;
        if (!fault && annotation.kind != ANNOTATION_ALLOW)
            fault = add_settings(arena, &annotation, settings);
        if (fault)
            return fault;
    }
    *line = 0;
    return NULL;
}

struct allowance_search {
    struct arena *arena;
    const char *marker, *folder;
    struct source_cache files;
    struct name_table by_place; /* Of text_buffer: the comments for the assembly. */
};

/* Those on the line, and on the lines of comment just above it. */
static void find_allowances(struct allowance_search *search, const char *file, uint32_t line,
                            text_buffer *comments)
{
    struct lines *lines = source_named(&search->files, file, search->folder);
    for (uint32_t at = line; lines && at; at--) {
        struct span text = line_at(search->arena, lines, at);
        if (!text.data || (at < line && !is_all_comment(text, search->marker)))
            return;
        struct annotation annotation;
        const char *fault;
        if (read_comment(search->arena, text, search->marker, &annotation, &fault) && !fault)
            for (uint32_t i = 0; i < annotation.rules.count; i++)
                text_printf(search->arena, comments, "; wavelint: allow %s\n",
                            annotation.rules.items[i]);
    }
}

/* Takes `:NUMBER` off the end. */
static bool cut_last_number(struct span *text, uint32_t *number)
{
    const char *colon = memrchr(text->data, ':', text->length);
    if (!colon)
        return false;
    struct span digits = span_between(colon + 1, span_end(*text));
    if (!cut_number(&digits, number) || digits.length)
        return false;
    *text = span_between(text->data, colon);
    return true;
}

/* `place` is FILE:LINE:COLUMN, or has no column. */
static struct span allowances_at(struct allowance_search *search, struct span place)
{
    text_buffer *comments = name_table_find(search->arena, &search->by_place, place);
    if (!comments) {
        comments = name_table_get(search->arena, &search->by_place, place, sizeof *comments);
        uint32_t line = 0;
        if (cut_last_number(&place, &line))
            cut_last_number(&place, &line);
        find_allowances(search, arena_string(search->arena, place), line, comments);
    }
    return (struct span){comments->items, comments->count};
}

/* LLVM describes a `.loc` in a comment: `inner.h:6:14 @[ k.hip:3:7 ]`. */
static void allowances_of_chain(struct allowance_search *search, struct span chain,
                                text_buffer *comments)
{
    comments->count = 0;
    for (bool more = cut_through(&chain, ";"); more;) {
        struct span place = chain;
        more = cut_through(&chain, "@[");
        if (more)
            place = span_between(place.data, chain.data - strlen("@["));
        while (place.length && strchr(" ]", span_end(place)[-1]))
            place.length--;
        text_append(search->arena, comments, allowances_at(search, span_trimmed(place)));
    }
}

static bool is_instruction(struct span code)
{
    return code.length && !strchr(".;/#", *code.data) && span_end(code)[-1] != ':';
}

struct span comments_carry_allowances(struct arena *arena, struct span assembly, const char *marker,
                                      const char *folder)
{
    struct allowance_search search = {arena, marker, arena_printf(arena, "%s/", folder),
                                      .files.arena = arena};
    text_buffer carried = {0}, comments = {0};
    const char *copied = assembly.data;
    for (struct span rest = assembly; rest.length;) {
        struct span line = cut_line(&rest), code = span_trimmed(line);
        if (span_has_prefix(code, ".loc\t") || span_has_prefix(code, ".Lfunc_end")) {
            allowances_of_chain(&search, code, &comments);
        } else if (comments.count && is_instruction(code)) {
            text_append(arena, &carried, span_between(copied, line.data));
            text_append(arena, &carried, (struct span){comments.items, comments.count});
            copied = line.data;
        }
    }
    if (!carried.count)
        return assembly;
    text_append(arena, &carried, span_between(copied, span_end(assembly)));
    return (struct span){carried.items, carried.count};
}
