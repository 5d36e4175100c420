/* Data and padding among code. They move the address as in the assembler. Padding is otherwise
 * ignored, which can only understate the wait states; data is kept for words.c. Of data elsewhere,
 * only the labels that it names matter. */
#include "readers/assembly/reader.h"

#define NO_FILL INT64_MIN /* The assembler then pads code with s_nop. */

enum {
    MAX_DATA_WORDS = 32 << 20, /* That are kept for decoding, in one input. */
};

static const struct data_directive directives[] = {
    {".byte", SHAPE_LIST, 1},
    {".long", SHAPE_LIST, 4},
    {".short", SHAPE_LIST, 2},
    {".quad", SHAPE_LIST, 8},
    {".asciz", SHAPE_STRINGS, 1},
    {".ascii", SHAPE_STRINGS, 0},
    {".string", SHAPE_STRINGS, 1},
    {".uleb128", SHAPE_LEB128, 0},
    {".sleb128", SHAPE_LEB128, 1},
    {".p2align", SHAPE_ALIGN_POWER, 1},
    {".p2alignw", SHAPE_ALIGN_POWER, 2},
    {".p2alignl", SHAPE_ALIGN_POWER, 4},
    {".align", SHAPE_ALIGN_BYTES, 1},
    {".balign", SHAPE_ALIGN_BYTES, 1},
    {".balignw", SHAPE_ALIGN_BYTES, 2},
    {".balignl", SHAPE_ALIGN_BYTES, 4},
    {".fill", SHAPE_FILL, 0},
    {".zero", SHAPE_SPACE, 0},
    {".space", SHAPE_SPACE, 0},
    {".skip", SHAPE_SPACE, 0},
    {".int", SHAPE_LIST, 4},
    {".value", SHAPE_LIST, 2},
    {".2byte", SHAPE_LIST, 2},
    {".4byte", SHAPE_LIST, 4},
    {".8byte", SHAPE_LIST, 8},
    {".octa", SHAPE_OTHER_LIST, 16},
    {".float", SHAPE_OTHER_LIST, 4},
    {".single", SHAPE_OTHER_LIST, 4},
    {".double", SHAPE_OTHER_LIST, 8},
    {".incbin", SHAPE_UNKNOWN_SIZE, 0},
    {".org", SHAPE_UNKNOWN_SIZE, 0},
};

/* Returns room for the bytes, if they are `known` and within what the input may hold as code. */
static char *data_add(struct reader *reader, struct span directive, uint64_t bytes, bool known)
{
    struct section *section = reader->section;
    struct words *words = &section->words;
    struct datum datum = {.insn = section->code.insns.count, .address = section->size};
    if (!bytes || bytes > UINT32_MAX - section->size) {
        section_advance(reader, bytes);
        return NULL;
    }
    datum.on_object = section->on_object;
    section_append_pseudo(section, OP_OTHER, reader_origin(reader, directive.data));
    section_advance(reader, bytes);
    datum.size = (uint32_t)bytes;
    datum.offset = words->bytes.count + (datum.address - words->bytes.count) % 4;
    /* Any word kept may be an instruction. */
    uint64_t room = min_unsigned(reader->options->max_instructions, MAX_DATA_WORDS) * UINT64_C(4);
    datum.opaque = !known || reader->data_bytes + bytes > room;
    *VECTOR_PUSH(reader->arena, &words->data) = datum;
    words->statement_end = reader->statement.end;
    frames_keep(reader, sizeof(struct insn) + sizeof datum);
    if (datum.opaque)
        return NULL;
    reader->data_bytes += bytes;
    VECTOR_RESERVE(reader->arena, &words->bytes, bytes + 3);
    words->bytes.count = datum.offset + datum.size;
    return words->bytes.items + datum.offset;
}

static void add_filled(struct reader *reader, struct span directive, uint64_t bytes, int64_t width,
                       int64_t value)
{
    char *room = data_add(reader, directive, bytes, true);
    uint64_t pattern = (uint32_t)value; /* The assembler keeps four bytes of it. */
    for (uint64_t i = 0; room && i < bytes; i++)
        room[i] = (char)(pattern >> 8 * (i % (uint64_t)width));
}

/* False when the value is malformed. */
static bool take_value(struct reader *reader, struct span *list, char *room, unsigned width)
{
    struct words *words = &reader->section->words;
    struct expression expression = expression_read(*list, &reader->symbols.constants);
    if (expression.status == EVALUATION_FAILED)
        return false;
    memcpy(room, &expression.value, width);
    if (expression.status == EVALUATION_DEFERRED) {
        const struct datum *datum = &words->data.items[words->data.count - 1];
        struct late_value late = {.datum = words->data.count - 1,
                                  .offset = (uint32_t)(room - words->bytes.items),
                                  .width = width};
        reader->symbols.here = (struct section_offset){
            reader->section->number, datum->insn, datum->address + (late.offset - datum->offset)};
        if (formula_bind(&reader->symbols, (struct span){list->data, expression.length},
                         &late.formula))
            return false;
        frames_keep(reader, BYTES_PER_DEFINITION);
        *VECTOR_PUSH(reader->arena, &words->late_values) = late;
        links_add_data(&reader->links, &reader->symbols, late.formula, width);
    }
    const char *end = span_end(*list);
    *list = span_between(skip_spacing(list->data + expression.length, end), end);
    return !list->length || take_char(list, ',');
}

static uint64_t count_values(struct span list)
{
    uint64_t count = list.length > 0;
    ptrdiff_t depth = 0;
    const char *end = span_end(list);
    for (const char *at = list.data; (at = skip_spacing(at, end)) < end; at++) {
        if (*at == '\'' && end - at > 2)
            at += at[1] == '\\' && end - at > 3 ? 3 : 2;
        else
            depth += (*at == '(') - (*at == ')');
        count += *at == ',' && !depth;
    }
    return count;
}

static void read_list(struct reader *reader, struct span name, struct span list, unsigned width)
{
    struct words *words = &reader->section->words;
    uint64_t count = count_values(list);
    char *room = data_add(reader, name, count * width, true);
    for (uint64_t i = 0; room && i < count; i++) {
        if (!take_value(reader, &list, room + i * width, width)) {
            words->data.items[words->data.count - 1].opaque = true;
            return;
        }
    }
}

static uint64_t count_string_bytes(struct reader *reader, struct span list, unsigned terminator)
{
    uint64_t bytes = 0;
    for (struct span string; (string = take_unescaped(reader->arena, &list)).data;
         take_char(&list, ','))
        bytes += string.length + terminator;
    frames_keep(reader, bytes);
    return bytes;
}

static uint64_t count_leb128_bytes(struct reader *reader, struct span list, bool is_signed)
{
    uint64_t bytes = 0;
    for (int64_t value; list.length && reader_take_number(reader, &list, &value); bytes++) {
        uint64_t bits = (uint64_t)(is_signed && value < 0 ? ~value : value) << is_signed;
        while (bits >>= 7)
            bytes++;
    }
    return bytes;
}

/* Reads up to three numbers; one that is left out keeps its default. */
static bool read_numbers(struct reader *reader, struct span list, int64_t numbers[3])
{
    if (!reader_take_number(reader, &list, &numbers[0]))
        return false;
    for (unsigned i = 1; i < 3 && list.length; i++)
        if (!take_char(&list, ',') && !reader_take_number(reader, &list, &numbers[i]))
            return false;
    if (list.length)
        reader_report(reader, PROBLEM_SYNTAX, list, "too many arguments");
    return !list.length;
}

static bool is_padding(int64_t width, int64_t value)
{
    return width == 4 && ((uint32_t)value == S_NOP_WORD || (uint32_t)value == S_CODE_END_WORD);
}

static void read_fill(struct reader *reader, struct span name, struct span arguments, bool sized)
{
    int64_t numbers[3] = {0, sized, 0};
    if (!read_numbers(reader, arguments, numbers))
        return;
    int64_t count = numbers[0], width = !sized ? 1 : numbers[1] < 8 ? numbers[1] : 8;
    if (count <= 0 || width <= 0)
        return;
    uint64_t bytes = count > UINT32_MAX ? UINT64_MAX : (uint64_t)(count * width);
    /* Compilers end their code with an alignment and such a fill. */
    if (is_padding(width, numbers[2]) && reader->section->aligned_size == reader->section->size + 1)
        section_advance(reader, bytes);
    else
        add_filled(reader, name, bytes, width, numbers[sized ? 2 : 1]);
}

static void read_alignment(struct reader *reader, const struct data_directive *directive,
                           struct span name, struct span arguments)
{
    int64_t numbers[3] = {0, NO_FILL, 0};
    if (!read_numbers(reader, arguments, numbers))
        return;
    uint64_t alignment = numbers[0] ? (uint64_t)numbers[0] : 1;
    if (directive->shape == SHAPE_ALIGN_POWER)
        alignment = (uint64_t)numbers[0] < 32 ? BIT(numbers[0]) : 0;
    if (!alignment || alignment > BIT(31) || (alignment & (alignment - 1))) {
        reader_report(reader, PROBLEM_SYNTAX, arguments,
                      "an alignment is a power of two, of at most 2 GiB");
        return;
    }
    struct section *section = reader->section;
    section->alignment = max_unsigned(section->alignment, (unsigned)alignment);
    if (alignment > 4 && frames_keep(reader, sizeof(struct padding)))
        *VECTOR_PUSH(reader->arena, &section->paddings) =
            (struct padding){section->code.insns.count, (uint32_t)alignment};
    uint64_t bytes = -(uint64_t)section->size & (alignment - 1);
    if (numbers[2] > 0 && bytes > (uint64_t)numbers[2])
        return;
    bool adjoins = section->aligned_size == section->size + 1;
    section->run_alignment =
        max_unsigned(adjoins ? section->run_alignment : 0, (unsigned)alignment);
    if (numbers[1] == NO_FILL || is_padding(directive->width, numbers[1]))
        section_advance(reader, bytes);
    else
        add_filled(reader, name, bytes, directive->width, numbers[1]);
    section->aligned_size = section->size + 1;
}

static void read_in_code(struct reader *reader, const struct data_directive *directive,
                         struct span name, struct span arguments)
{
    switch (directive->shape) {
    case SHAPE_LIST:
        read_list(reader, name, arguments, directive->width);
        break;
    case SHAPE_OTHER_LIST:
        data_add(reader, name, count_values(arguments) * directive->width, false);
        break;
    case SHAPE_STRINGS:
        data_add(reader, name, count_string_bytes(reader, arguments, directive->width), false);
        break;
    case SHAPE_LEB128:
        data_add(reader, name, count_leb128_bytes(reader, arguments, directive->width), false);
        break;
    case SHAPE_SPACE:
    case SHAPE_FILL:
        read_fill(reader, name, arguments, directive->shape == SHAPE_FILL);
        break;
    case SHAPE_ALIGN_POWER:
    case SHAPE_ALIGN_BYTES:
        read_alignment(reader, directive, name, arguments);
        break;
    default:
        reader_report(reader, PROBLEM_UNSUPPORTED, name, "`%s` is not supported among code",
                      directive->name);
        section_append_unread(reader, name.data);
        reader->section->has_unknown_layout = true;
    }
}

/* What is malformed is left to the assembler, since it is no code. */
static void link_labels(struct reader *reader, struct span list, unsigned width)
{
    reader->symbols.here = section_end(reader->section);
    do {
        struct expression value = expression_read(list, &reader->symbols.constants);
        struct formula formula;
        if (value.status == EVALUATION_FAILED)
            return;
        if (value.status == EVALUATION_DEFERRED && frames_keep(reader, BYTES_PER_DEFINITION) &&
            !formula_bind(&reader->symbols, (struct span){list.data, value.length}, &formula))
            links_add_data(&reader->links, &reader->symbols, formula, width);
        list = span_between(skip_spacing(list.data + value.length, span_end(list)), span_end(list));
    } while (take_char(&list, ','));
}

const struct data_directive *data_directive_named(struct span name)
{
    for (size_t i = 0; i < COUNT_OF(directives); i++)
        if (span_is_word(name, directives[i].name))
            return &directives[i];
    return NULL;
}

bool read_data_directive(struct reader *reader, struct span name, struct span arguments)
{
    const struct data_directive *directive = data_directive_named(name);
    if (!directive)
        return false;
    if (reader->section->holds_code)
        read_in_code(reader, directive, name, arguments);
    else if (directive->shape == SHAPE_LIST && !reader->section->unloaded)
        link_labels(reader, arguments, directive->width);
    return true;
}
