/* A compiler's text holds its DWARF as data directives. They are assembled here into sections,
 * so that libdw reads them as it does an object's. A label in code stands for its address in the
 * program, and one in DWARF for its offset. Two passes are enough, since only distances in code
 * decide the size of anything. */
#include "readers/assembly/reader.h"
#include "readers/text/spans.h"

struct assembler {
    struct debug_text *debug;
    struct arena *arena;
    struct name_table offsets;
    text_buffer sections[DWARF_SECTIONS];
    struct source_statement statement;
};

/* What is not known counts as 0: a section's own name, or the address of a variable. */
static bool look_up(void *self, struct span name, struct span variant, int64_t *value)
{
    (void)variant;
    const struct assembler *assembler = self;
    const uint32_t *offset = name_table_find(assembler->arena, &assembler->offsets, name);
    const struct symbol *symbol =
        offset ? NULL : name_table_find(assembler->arena, &assembler->debug->symbols, name);
    const struct definition *label = symbol ? symbol->current : NULL;
    *value = offset ? *offset : 0;
    if (label && label->state == DEFINITION_LABEL && label->at.section != NO_SECTION)
        *value = assembler->debug->placements[label->at.section].address + label->at.address;
    return true;
}

static void add_leb128(struct arena *arena, text_buffer *bytes, int64_t value, bool is_signed)
{
    uint64_t sign = is_signed && value < 0 ? UINT64_MAX : 0, rest = (uint64_t)value;
    for (bool more = true; more;) {
        more = (rest ^ sign) >> (is_signed ? 6 : 7);
        *VECTOR_PUSH(arena, bytes) = (char)((rest & 0x7f) | (more ? 0x80 : 0));
        rest = rest >> 7 | sign << 57;
    }
}

static bool add_value(struct assembler *assembler, const struct data_directive *directive,
                      struct span *list, text_buffer *bytes)
{
    if (directive->shape == SHAPE_STRINGS) {
        struct span string = take_unescaped(assembler->arena, list);
        if (string.data)
            text_append(assembler->arena, bytes,
                        (struct span){string.data, string.length + directive->width});
        return string.data;
    }
    struct expression value =
        expression_read(*list, &(struct symbol_source){look_up, assembler, NULL});
    if (value.status != EVALUATED)
        return false;
    if (directive->shape == SHAPE_LEB128)
        add_leb128(assembler->arena, bytes, value.value, directive->width);
    else if (directive->shape == SHAPE_LIST)
        text_append(assembler->arena, bytes,
                    (struct span){(const char *)&value.value, directive->width});
    else
        return false;
    *list = span_trimmed(span_between(list->data + value.length, span_end(*list)));
    return true;
}

/* False for any statement but labels and data. */
static bool add_statement(struct assembler *assembler, struct span code, text_buffer *bytes)
{
    struct span name = take_name(&code);
    for (; name.length && take_char(&code, ':'); name = take_name(&code))
        *(uint32_t *)name_table_get(assembler->arena, &assembler->offsets, name, sizeof(uint32_t)) =
            bytes->count;
    if (!name.length)
        return !code.length;
    const struct data_directive *directive = data_directive_named(name);
    while (directive && add_value(assembler, directive, &code, bytes))
        if (!take_char(&code, ','))
            return true;
    return false;
}

static void add_stretch(struct assembler *assembler, struct span text, text_buffer *bytes)
{
    const char *at = text.data, *end = span_end(text);
    do {
        const char *start = at;
        at = statement_scan(assembler->arena, at, end, &assembler->statement);
        arena_spend(assembler->arena, 1 + (uint32_t)(at - start) / BYTES_PER_STEP);
    } while (add_statement(assembler, assembler->statement.code, bytes) && at < end);
}

static void run_pass(struct assembler *assembler)
{
    for (size_t i = 0; i < DWARF_SECTIONS; i++)
        assembler->sections[i].count = 0;
    FOR_EACH(const struct debug_stretch, stretch, &assembler->debug->stretches) {
        unsigned number = dwarf_section_number(stretch->section);
        if (number < DWARF_SECTIONS && stretch->text.length)
            add_stretch(assembler, stretch->text, &assembler->sections[number]);
    }
}

Dwarf *debug_assemble(struct debug_text *debug)
{
    struct assembler assembler = {.debug = debug, .arena = debug->arena};
    run_pass(&assembler);
    if (!assembler.sections[DWARF_INFO].count)
        return NULL;
    run_pass(&assembler);
    struct span sections[DWARF_SECTIONS];
    for (size_t i = 0; i < DWARF_SECTIONS; i++)
        sections[i] = (struct span){assembler.sections[i].items, assembler.sections[i].count};
    Dwarf *dwarf = dwarf_open(debug->arena, sections);
    dwarf_use_end(debug->arena);
    return dwarf;
}
