/* An instruction's `.loc` gives its innermost place. The calls that led there are in the text's own
 * DWARF, and LLVM 22 also writes them in a comment: `; a.h:3:1 @[ b.h:7:2 @[ k.hip:9:5 ] ]`. */
#include "base/search.h"
#include "readers/assembly/debug/debug.h"
#include "readers/text/spans.h"
#include "readers/text/statement.h"

static bool take_count(struct span *text, uint32_t *count)
{
    struct span rest = *text;
    int64_t value;
    if (!span_integer(take_name(&rest), &value) || value < 0 || value > UINT32_MAX)
        return false;
    *count = (uint32_t)value;
    *text = rest;
    return true;
}

static void name_path(struct debug_text *debug, const char *name, const char *path)
{
    const char **known =
        name_table_get(debug->arena, &debug->paths_by_name, span_of(name), sizeof *known);
    *known = *known ? *known : path;
}

static const char *path_numbered(void *self, Dwarf_Die *call, Dwarf_Word number)
{
    (void)call;
    struct debug_text *debug = self;
    const char **path = name_table_find(debug->arena, &debug->paths_by_number, BYTES_OF(number));
    return path ? *path : NULL;
}

/* `.file NUMBER ["FOLDER"] "NAME"`; the name is NULL if it is anything else. */
struct numbered_file {
    Dwarf_Word number;
    const char *folder, *name;
};

static struct numbered_file parse_file(struct arena *arena, struct span text)
{
    uint32_t number;
    if (!take_count(&text, &number))
        return (struct numbered_file){0};
    const char *first = take_unescaped(arena, &text).data,
               *second = take_unescaped(arena, &text).data;
    return (struct numbered_file){number, second ? first : NULL, second ? second : first};
}

/* Before DWARF 5, which has it as file 0, only the unit says where it was compiled. */
static const char *compilation_folder(const struct debug_text *debug)
{
    struct numbered_file first = {0};
    for (uint32_t i = 0; i < debug->files.count && !first.name; i++)
        first = parse_file(debug->arena, debug->files.items[i]);
    const char *folder = !first.number && first.folder ? first.folder : debug->inlining.folder;
    return folder && *folder == '/' ? folder : NULL;
}

static void add_file(struct debug_text *debug, struct numbered_file file, const char *compiled_in)
{
    struct arena *arena = debug->arena;
    const char *written = source_path(arena, file.folder, file.name);
    const char *path = source_path(arena, compiled_in, written);
    Dwarf_Word *number = ARENA_NEW(arena, Dwarf_Word, 1);
    *number = file.number;
    *(const char **)name_table_get(arena, &debug->paths_by_number, BYTES_OF(*number), sizeof path) =
        path;
    /* A comment leaves out a folder that is absolute. */
    name_path(debug, written, path);
    if (file.folder && *file.folder == '/')
        name_path(debug, source_path(arena, NULL, file.name), path);
}

static void parse(struct debug_text *debug)
{
    debug->parsed = true;
    debug->inlining = (struct inlining){.arena = debug->arena,
                                        .dwarf = debug_assemble(debug),
                                        .file_of = path_numbered,
                                        .self = debug};
    inlining_read(&debug->inlining);
    const char *compiled_in = compilation_folder(debug);
    FOR_EACH(const struct span, arguments, &debug->files) {
        struct numbered_file file = parse_file(debug->arena, *arguments);
        if (file.name)
            add_file(debug, file, compiled_in);
    }
}

/* Takes `:NUMBER` from the end. */
static bool take_last_number(struct span *text, uint32_t *number)
{
    const char *colon = text->length ? memrchr(text->data, ':', text->length) : NULL;
    struct span digits = colon ? span_between(colon + 1, span_end(*text)) : span_of("");
    uint32_t value;
    if (!colon || !cut_number(&digits, &value) || digits.length)
        return false;
    *number = value;
    *text = span_between(text->data, colon);
    return true;
}

static struct source_frame commented_frame(struct debug_text *debug, struct span text)
{
    struct source_frame frame = {0};
    while (text.length && (span_end(text)[-1] == ']' || char_is_blank(span_end(text)[-1])))
        text.length--;
    if (take_last_number(&text, &frame.column) && !take_last_number(&text, &frame.line))
        frame = (struct source_frame){.line = frame.column};
    const char *name = source_path(debug->arena, NULL, arena_string(debug->arena, text));
    const char **path = name_table_find(debug->arena, &debug->paths_by_name, span_of(name));
    frame.file = path ? *path : name;
    return frame;
}

static const struct source_frame *commented_callers(struct debug_text *debug, struct span comment)
{
    static const char opening[] = " @[ ";
    const size_t length = sizeof opening - 1;
    const struct source_frame *callers = NULL;
    arena_spend(debug->arena, (uint32_t)comment.length / 16);
    for (size_t at = comment.length; at >= length; at--) {
        if (memcmp(comment.data + at - length, opening, length) != 0)
            continue;
        struct source_frame frame =
            commented_frame(debug, span_between(comment.data + at, span_end(comment)));
        frame.caller = callers;
        callers = source_frame_add(debug->arena, frame);
        comment.length = at - length;
        at = comment.length + 1;
    }
    return callers;
}

/* A `.loc` may hold for many instructions, and `.rept` repeats its text. */
static const struct source_frame *callers_after(struct debug_text *debug,
                                                const struct debug_mark *loc, struct span comment)
{
    struct {
        bool parsed;
        const struct source_frame *callers;
    } *known = name_table_get(debug->arena, &debug->comments, BYTES_OF(loc->text), sizeof *known);
    if (!known->parsed)
        known->callers = commented_callers(debug, comment);
    known->parsed = true;
    return known->callers;
}

static const struct source_frame *chain_at(struct debug_text *debug, const struct debug_mark *loc,
                                           uint32_t address)
{
    struct span text = {loc->text, loc->length};
    struct source_frame frame = {0};
    uint32_t file;
    if (!take_count(&text, &file) || !take_count(&text, &frame.line))
        return NULL;
    take_count(&text, &frame.column);
    if (!debug->parsed)
        parse(debug);
    frame.file = path_numbered(debug, NULL, file);
    if (!inlining_complete(&debug->inlining, address, &frame))
        frame.caller = callers_after(debug, loc, text);
    return source_frame_add(debug->arena, frame);
}

/* How many of the marks lie at or before the address. */
static uint32_t marks_through(const debug_mark_list *marks, uint32_t address)
{
    uint32_t count;
    BISECT(count, marks->count, marks->items[count].address <= address);
    return count;
}

/* NULL if the last mark before the instruction belongs to an earlier function. */
static const struct debug_mark *mark_over(const debug_mark_list *marks,
                                          const struct program *program, uint32_t insn)
{
    const struct insn *insns = program->insns.items;
    uint32_t first = program_function_of(program, insn)->first;
    uint32_t count = marks_through(marks, insns[insn].address);
    return count > (first ? marks_through(marks, insns[first - 1].address) : 0)
               ? &marks->items[count - 1]
               : NULL;
}

static enum author author_of(const debug_mark_list *marks, const struct program *program,
                             uint32_t insn)
{
    if (!marks->items)
        return AUTHOR_UNKNOWN;
    const struct debug_mark *mark = mark_over(marks, program, insn);
    if (mark && mark->author)
        return mark->author;
    /* A function that holds inline assembly further down is a compiler's. */
    const struct insn *insns = program->insns.items;
    uint32_t next = marks_through(marks, insns[insn].address);
    uint32_t last = program_function_of(program, insn)->end - 1;
    if (next >= marks->count || marks->items[next].address > insns[last].address)
        return AUTHOR_UNKNOWN;
    return marks->items[next].author == AUTHOR_INLINE_ASM ? AUTHOR_COMPILER : AUTHOR_UNKNOWN;
}

void debug_describe(struct debug_text *debug, const struct program *program, uint32_t insn,
                    struct place *place)
{
    const struct debug_mark *loc = mark_over(&debug->marks.locs, program, insn);
    if (loc)
        place->source = chain_at(debug, loc, program->insns.items[insn].address);
    place->author = author_of(&debug->marks.authors, program, insn);
}
