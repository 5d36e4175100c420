/* A MIR file is a stream of YAML documents: perhaps an IR module, then one for each function.
 * Only three keys matter, and places must be exact, so it is read by lines. */
#include "readers/mir/mir.h"

#include "readers/mir/reader.h"

enum section {
    SECTION_OUTSIDE,
    SECTION_MODULE,
    SECTION_KEYS,
    SECTION_BODY,
};

struct yaml_document {
    enum section section;
    struct span start;
    struct mir_function function;
};

bool looks_like_mir(const char *name, struct span text)
{
    const char *suffix = name ? strrchr(name, '.') : NULL;
    if (suffix && span_is_word(span_of(suffix), ".mir"))
        return true;
    text = span_without_byte_order_mark(text);
    while (text.length) {
        struct span line = span_trimmed(cut_line(&text));
        if (line.length && line.data[0] != '#')
            return span_has_prefix(line, "---");
    }
    return false;
}

static void finish_document(struct mir_reader *reader, struct yaml_document *document)
{
    struct mir_function *function = &document->function;
    if (function->name.data)
        mir_read_function(reader, function);
    else if (function->has_body)
        mir_fail(reader, PROBLEM_SYNTAX, document->start, "this function has no `name`");
    function->lines.count = 0;
    *function = (struct mir_function){.lines = function->lines};
}

static struct span unquoted(struct span value)
{
    if (value.length >= 2 && (value.data[0] == '\'' || value.data[0] == '"'))
        return (struct span){value.data + 1, value.length - 2};
    return value;
}

static void read_key(struct mir_reader *reader, struct yaml_document *document, struct span line)
{
    struct mir_function *function = &document->function;
    bool nested = char_is_blank(line.data[0]) || line.data[0] == '-';
    struct span rest = line;
    if (cut_through(&rest, "isEntryFunction:"))
        function->kind =
            span_has_prefix(span_trimmed(rest), "true") ? FUNCTION_KERNEL : FUNCTION_CALLABLE;
    rest = line;
    struct span key = cut_item(&rest, ":"), value = cut_item(&rest, "#");
    if (nested && span_is(key, "ldsSize"))
        function->lds_size = value;
    if (nested && !span_is(key, "body"))
        return;
    document->section = SECTION_KEYS;
    if (span_is(key, "name")) {
        if (function->name.data)
            mir_fail(reader, PROBLEM_SYNTAX, key,
                     "a second `name`; start each function with `---`");
        function->name = unquoted(value);
    } else if (span_is(key, "body")) {
        document->section = SECTION_BODY;
        function->has_body = true;
        if (value.length && value.data[0] != '|')
            mir_fail(reader, PROBLEM_SYNTAX, value, "expected `|`, and the body on the next lines");
    } else if (!span_holds(line, ":") || span_holds(key, " ") || span_has_prefix(key, "bb.")) {
        mir_fail(reader, PROBLEM_SYNTAX, line,
                 "expected a key such as `name:` or `body:`; the lines of a body are indented");
    }
}

/* `line` is no part of a body. In YAML a `#` after a blank starts a comment. */
static void read_remarks(struct mir_reader *reader, struct span line)
{
    struct span rest = line;
    bool trailing = !strchr("#;", line.data[0]) && cut_through(&rest, " #");
    const remark_list *remarks = mir_remarks(reader, line);
    if (trailing && !remarks->count)
        remarks = mir_remarks(reader, span_between(rest.data - 1, span_end(rest)));
    FOR_EACH(const struct remark, remark, remarks)
        if (mir_read_remark(reader, remark))
            mir_fail(reader, PROBLEM_BAD_ANNOTATION, remark->comment,
                     "put `; wavelint: allow` in the body, on or before its instruction");
}

static void read_line(struct mir_reader *reader, struct yaml_document *document, struct span line)
{
    struct span text = span_trimmed(line);
    if (!text.length)
        return;
    bool indented = text.data != line.data;
    if (text.data[0] == '#') {
        read_remarks(reader, text);
        return;
    }
    if (indented && document->section == SECTION_BODY) {
        *VECTOR_PUSH(reader->arena, &document->function.lines) = text;
        return;
    }
    struct span rest = text;
    if (!indented && (cut_prefix(&rest, "---") || cut_prefix(&rest, "..."))) {
        finish_document(reader, document);
        document->start = line;
        document->section =
            span_has_prefix(span_trimmed(rest), "|") ? SECTION_MODULE : SECTION_OUTSIDE;
    } else if (indented && document->section == SECTION_MODULE) {
        module_read_line(&reader->module, text);
    } else {
        read_key(reader, document, line);
    }
    read_remarks(reader, text);
}

/* The text of a fix is assembly, which has no place in MIR. */
void read_mir(struct arena *arena, const struct read_options *options, struct span text,
              struct reading *reading)
{
    text = span_without_byte_order_mark(text);
    struct mir_map *map = ARENA_NEW(arena, struct mir_map, 1);
    map->context = (struct context){.file = ARENA_NEW(arena, struct file, 1), .text = text};
    map->context.file->name = options->name;
    *reading = (struct reading){.program.arena = arena, .source_map = map, .locate = mir_locate};
    reading->program.names_banks = true;
    struct mir_reader reader = {
        .arena = arena, .options = options, .reading = reading, .map = map, .module.arena = arena};
    struct place whole = {.file = options->name, .index = NO_INDEX};
    if (text.length >= UINT32_MAX) {
        problems_add(reading, PROBLEM_LIMIT, whole, "the input is past the limit of 4 GiB");
        return;
    }
    struct yaml_document document = {.start = {text.data, 0}};
    while (text.length && !problems_stopped(reading)) {
        guard_spend(arena->guard, 1);
        read_line(&reader, &document, cut_line(&text));
    }
    finish_document(&reader, &document);
    map->module = reader.module;
    if (problems_stopped(reading))
        problems_discard_program(reading);
    else if (!reading->problems.count && !reading->program.functions.count)
        problems_add(reading, PROBLEM_UNREADABLE, whole,
                     "the input holds no machine function with a body");
}
