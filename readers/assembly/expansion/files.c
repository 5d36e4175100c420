/* The input and the files that it includes. The caller supplies them; nothing is opened here. */
#include "readers/assembly/reader.h"

/* What came of one name asked for by one file. */
struct inclusion {
    uint32_t context;
    const char *failure;
};

static const char *refuse_encoding(struct span text)
{
    if (text.length < 2)
        return NULL;
    if (!memcmp(text.data, "\xff\xfe", 2) || !memcmp(text.data, "\xfe\xff", 2) ||
        (text.length >= 4 && !text.data[0] != !text.data[1] && !text.data[0] == !text.data[2] &&
         !text.data[1] == !text.data[3]))
        return "the file is encoded as UTF-16; save it as UTF-8";
    if (memchr(text.data, '\0', text.length < 1024 ? text.length : 1024))
        return "the input is binary, not assembly text";
    return NULL;
}

const char *file_add(struct arena *arena, struct source_map *map, const char *name,
                     struct span text)
{
    const char *refusal = refuse_encoding(text);
    if (refusal)
        return refusal;
    if (text.length >= UINT32_MAX)
        return "assembly text is limited to 4 GiB a file";
    if (!text.length)
        text = span_of("");
    text = span_without_byte_order_mark(text);
    struct file *file = ARENA_NEW(arena, struct file, 1);
    file->name = name;
    *VECTOR_PUSH(arena, &map->contexts) = (struct context){.file = file, .text = text};
    return NULL;
}

static struct inclusion fetch(struct reader *reader, const char *includer, struct span asked)
{
    const struct includes *includes = &reader->options->includes;
    struct include_query query = {.arena = reader->arena,
                                  .includer = includer,
                                  .asked = arena_string(reader->arena, asked),
                                  .missing = &reader->reading->missing_files};
    if (!includes->resolve || !includes->resolve(includes->self, &query))
        return (struct inclusion){.failure = "no such file can be read; name its folder with `-I`"};
    uint32_t context = reader->map->contexts.count;
    const char *failure = file_add(reader->arena, reader->map, query.name, query.text);
    if (!failure)
        reader->map->contexts.items[context].file->yields_code = query.yields_code;
    return (struct inclusion){context, failure};
}

static const struct inclusion *look_up(struct reader *reader, struct span asked)
{
    struct file *includer = reader->map->contexts.items[reader->context].file;
    struct inclusion *inclusion =
        name_table_get(reader->arena, &includer->inclusions, asked, sizeof *inclusion);
    if (inclusion->context || inclusion->failure)
        return inclusion;
    if (++reader->map->inclusion_count > MAX_INCLUDED_FILES)
        reader_report(reader, PROBLEM_LIMIT, reader->statement.code,
                      "this is past the limit of %d included files; nothing was checked",
                      MAX_INCLUDED_FILES);
    else
        *inclusion = fetch(reader, includer->name, asked);
    return inclusion;
}

void read_include(struct reader *reader, struct span arguments)
{
    struct span code = reader->statement.code, rest = arguments, asked = take_name(&rest);
    if (!asked.length || asked.data == arguments.data || rest.length) {
        reader_report(reader, PROBLEM_SYNTAX, code, "expected a file's name in double quotes");
        section_append_unread(reader, code.data);
        return;
    }
    const struct inclusion *inclusion = look_up(reader, asked);
    if (inclusion->failure) {
        reader_report(reader, PROBLEM_UNREADABLE, arguments, "cannot include `%s`: %s",
                      problems_quote(reader->arena, asked), inclusion->failure);
        section_append_unread(reader, code.data);
        reader->lacks_include = true;
        return;
    }
    struct frame *frame = frames_push(reader, (struct span){0}, code);
    if (!frame)
        return;
    /* A context for each time that the file is included, so that places can tell them apart. */
    struct context included = reader->map->contexts.items[inclusion->context];
    included.call = reader_mention(reader, code);
    frame->context = reader->map->contexts.count;
    *VECTOR_PUSH(reader->arena, &reader->map->contexts) = included;
}
