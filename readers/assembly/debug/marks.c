/* Notes `.file`, `.loc` and the comments that show who wrote the code. */
#include "readers/assembly/reader.h"
#include "readers/text/spans.h"

/* As LLVM's AsmPrinter writes them. */
static const struct {
    const char *start;
    enum author author;
    bool opens_statement;
} author_comments[] = {
    {"; %bb.", AUTHOR_COMPILER, false},
    {";;#ASMSTART", AUTHOR_INLINE_ASM, true},
    {";;#ASMEND", AUTHOR_COMPILER, false},
    {"; -- End function", AUTHOR_UNKNOWN, false},
    {"; Start of file scope inline assembly", AUTHOR_INLINE_ASM, false},
    {"; End of file scope inline assembly", AUTHOR_UNKNOWN, false},
};

static void add_mark(struct reader *reader, debug_mark_list *marks, struct debug_mark mark)
{
    mark.address = reader->section->size;
    if (marks->count && marks->items[marks->count - 1].address == mark.address)
        marks->count--;
    *VECTOR_PUSH(reader->arena, marks) = mark;
}

void read_loc(struct reader *reader, struct span arguments)
{
    struct debug_mark mark = {.text = arguments.data,
                              .length = (uint32_t)(reader->statement.end - arguments.data)};
    add_mark(reader, &reader->section->debug_marks.locs, mark);
}

void read_file_number(struct reader *reader, struct span arguments)
{
    if (frames_keep(reader, sizeof arguments))
        *VECTOR_PUSH(reader->arena, &reader->debug.files) = arguments;
}

void follow_author(struct reader *reader, struct span comment)
{
    struct section *section = reader->section;
    for (size_t i = 0; i < COUNT_OF(author_comments); i++) {
        if (!span_has_prefix(comment, author_comments[i].start))
            continue;
        enum author author = author_comments[i].author;
        add_mark(reader, &section->debug_marks.authors, (struct debug_mark){.author = author});
        section->in_asm = author_comments[i].opens_statement;
        section->asm_begun = false;
    }
}

static void join_marks(struct arena *arena, debug_mark_list *all, const debug_mark_list *more,
                       uint32_t address)
{
    if (!all->count && !address) {
        *all = *more;
        return;
    }
    FOR_EACH(const struct debug_mark, mark, more) {
        struct debug_mark *moved = VECTOR_PUSH(arena, all);
        *moved = *mark;
        moved->address += address;
    }
}

void debug_publish(struct reader *reader, const struct placement *placements)
{
    struct debug_text *debug = ARENA_NEW(reader->arena, struct debug_text, 1);
    *debug = reader->debug;
    debug->arena = reader->arena;
    debug->symbols = reader->symbols.table;
    debug->placements = placements;
    for (uint32_t i = 0; i < reader->code_sections.count; i++) {
        const struct debug_marks *marks = &reader->code_sections.items[i]->debug_marks;
        if (placements[i].first == placements[i].end)
            continue;
        join_marks(reader->arena, &debug->marks.locs, &marks->locs, placements[i].address);
        join_marks(reader->arena, &debug->marks.authors, &marks->authors, placements[i].address);
    }
    reader->map->debug = debug;
}
