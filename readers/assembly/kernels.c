/* What makes a label a function or a kernel: symbol types, descriptors and metadata. */
#include "readers/assembly/reader.h"

enum {
    DESCRIPTOR_BYTES = 64,
    KERNEL_CODE_BYTES = 256,
};

static struct declaration *declare(struct reader *reader, struct span name)
{
    return name_table_get(reader->arena, &reader->declarations, name, sizeof(struct declaration));
}

static struct declaration *declare_function(struct reader *reader, struct span name)
{
    struct declaration *function = declare(reader, name);
    if (!function->label) {
        function->name = name;
        function->mention = reader_mention(reader, name);
        function->label = symbols_get(&reader->symbols, name);
        function->label->names_function = true;
        *VECTOR_PUSH(reader->arena, &reader->functions) = function;
    }
    return function;
}

static struct declaration *declare_kernel(struct reader *reader, struct span name)
{
    struct declaration *kernel = declare_function(reader, name);
    kernel->kernel = true;
    return kernel;
}

static struct span take_symbol(struct reader *reader, struct span *arguments)
{
    struct span name = take_name(arguments);
    if (!name.length)
        reader_report(reader, PROBLEM_SYNTAX, reader->statement.code, "expected a symbol's name");
    return name;
}

void read_type(struct reader *reader, struct span arguments)
{
    struct span name = take_symbol(reader, &arguments);
    take_char(&arguments, ',');
    if (!take_char(&arguments, '@') && !take_char(&arguments, '%'))
        take_char(&arguments, '#');
    struct span type = take_name(&arguments);
    if (span_is_word(type, "function") || span_is_word(type, "stt_func"))
        declare_function(reader, name);
    else if (span_is_word(type, "object") || span_is_word(type, "stt_object"))
        symbols_get(&reader->symbols, name)->names_object = true;
}

void read_global(struct reader *reader, struct span arguments)
{
    for (struct span name; (name = take_name(&arguments)).length; take_char(&arguments, ',')) {
        frames_keep(reader, BYTES_PER_DEFINITION);
        links_add_global(&reader->links, &reader->symbols, symbols_get(&reader->symbols, name));
    }
}

void read_size(struct reader *reader, struct span arguments)
{
    section_close_labels(reader->section);
    declare(reader, take_name(&arguments))->sized = true;
}

void read_kernel_symbol(struct reader *reader, struct span arguments)
{
    declare_kernel(reader, take_symbol(reader, &arguments));
}

void report_open_descriptor(struct reader *reader)
{
    if (reader->descriptor)
        problems_add(reader->reading, PROBLEM_SYNTAX,
                     reader_place(reader, reader->descriptor_start),
                     "`.amdhsa_kernel` has no `.end_amdhsa_kernel`");
}

void read_descriptor_start(struct reader *reader, struct span arguments)
{
    report_open_descriptor(reader);
    reader->descriptor_start = reader_mention(reader, reader->statement.code);
    reader->descriptor = declare_kernel(reader, take_symbol(reader, &arguments));
    reader->descriptor->mention = reader->descriptor_start;
    reader->descriptor->described = true;
}

void read_descriptor_end(struct reader *reader, struct span arguments)
{
    (void)arguments;
    if (!reader->descriptor)
        reader_report(reader, PROBLEM_SYNTAX, reader->statement.code,
                      "`.end_amdhsa_kernel` without `.amdhsa_kernel`");
    else if (reader->section->holds_code)
        section_advance(reader, DESCRIPTOR_BYTES);
    reader->descriptor = NULL;
}

enum field {
    FIELD_WAVE32,
    FIELD_WAVE_LOG2,
    FIELD_TGSPLIT,
    FIELD_WGP_MODE,
    FIELD_PRELOAD,
};

/* The fields that bear on any check, of both kinds of descriptor. */
static const struct {
    const char *name;
    enum field field;
} fields[] = {
    {".amdhsa_wavefront_size32", FIELD_WAVE32},
    {".amdhsa_tg_split", FIELD_TGSPLIT},
    {".amdhsa_workgroup_processor_mode", FIELD_WGP_MODE},
    {".amdhsa_user_sgpr_kernarg_preload_length", FIELD_PRELOAD},
    {"enable_wavefront_size32", FIELD_WAVE32},
    {"wavefront_size", FIELD_WAVE_LOG2},
    {"enable_wgp_mode", FIELD_WGP_MODE},
};

static void read_field(struct reader *reader, struct declaration *kernel, struct span name,
                       struct span text)
{
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        int64_t value;
        if (!span_is_word(name, fields[i].name) || !reader_take_number(reader, &text, &value))
            continue;
        if (fields[i].field == FIELD_TGSPLIT)
            kernel->tgsplit = value;
        else if (fields[i].field == FIELD_PRELOAD)
            kernel->preloads = value;
        else if (fields[i].field == FIELD_WGP_MODE)
            kernel->cumode = !value;
        else
            kernel->wave = (fields[i].field == FIELD_WAVE32 ? value != 0 : value == 5) ? 32 : 64;
    }
}

void read_descriptor_field(struct reader *reader, struct span name, struct span arguments)
{
    if (reader->descriptor)
        read_field(reader, reader->descriptor, name, arguments);
    else
        reader_report(reader, PROBLEM_SYNTAX, name, "`%s` belongs inside `.amdhsa_kernel`",
                      problems_quote(reader->arena, name));
}

static void report_unclosed(struct reader *reader, struct span opener)
{
    const char *name =
        problems_quote(reader->arena, (struct span){opener.data + 1, opener.length - 1});
    reader_report(reader, PROBLEM_SYNTAX, opener, "`.%s` has no `.end_%s`", name, name);
}

/* The directive's name, which stands just before its arguments. */
static struct span opener_of(const struct reader *reader)
{
    struct span code = reader->statement.code, name = take_name(&code);
    while (take_char(&code, ':'))
        name = take_name(&code);
    return name;
}

/* The old descriptor stands between the kernel's label and its code. */
void read_kernel_code(struct reader *reader, struct span arguments)
{
    (void)arguments;
    struct span opener = opener_of(reader);
    struct section *section = reader->section;
    struct declaration unnamed = {0}, *kernel = &unnamed;
    if (section->open_labels.count && section->last_name.length)
        kernel = declare_kernel(reader, section->last_name);
    kernel->mention = reader_mention(reader, opener);
    kernel->described = true;
    if (section->holds_code)
        section_advance(reader, KERNEL_CODE_BYTES);
    while (reader_next(reader)) {
        struct span text = reader->statement.code, name = take_name(&text);
        if (span_is_word(name, ".end_amd_kernel_code_t"))
            return;
        if (take_char(&text, '='))
            read_field(reader, kernel, name, text);
        else if (reader->statement.code.length)
            reader_report(reader, PROBLEM_SYNTAX, reader->statement.code,
                          "expected `field = value` or `.end_amd_kernel_code_t`");
    }
    report_unclosed(reader, opener);
}

/* Takes a line of YAML, in which the assembler's comments and quotes mean nothing. `value` gets
 * the value's first word. False at the block's end. */
static bool next_metadata_line(struct reader *reader, struct span opener, struct span *key,
                               struct span *value)
{
    if (reader->at == reader->end) {
        report_unclosed(reader, opener);
        return false;
    }
    guard_spend(reader->arena->guard, 1);
    const char *end = line_end(reader->at, reader->end);
    *value = span_between(skip_spacing(reader->at, end), end);
    reader->at = line_after(end, reader->end);
    take_char(value, '-');
    *key = take_name(value);
    bool more = take_char(value, ':') || !span_starts_with_word(*key, ".end_amd");
    take_char(value, '\'');
    *value = take_name(value);
    return more;
}

static uint8_t wave_of(struct span size)
{
    return expression_read(size, NULL).value == 32 ? 32 : 64;
}

/* It gives the wave size where a descriptor leaves that to the assembler's options. Each kernel has
 * one `.symbol` and one `.wavefront_size`, in either order. */
void read_metadata(struct reader *reader, struct span arguments)
{
    (void)arguments;
    struct span opener = opener_of(reader), key, value, symbol = {0}, size = {0};
    while (next_metadata_line(reader, opener, &key, &value)) {
        if (span_is(key, ".symbol"))
            symbol = value;
        else if (span_is(key, ".wavefront_size"))
            size = value;
        if (!symbol.length || !size.length)
            continue;
        symbol.length -= min_unsigned(symbol.length, strlen(".kd"));
        struct declaration *kernel = declare(reader, symbol);
        if (!kernel->wave)
            kernel->wave = wave_of(size);
        symbol.length = size.length = 0;
    }
}

/* Each hardware stage names its entry point. Keys are sorted, so its modes come after that. */
void read_pal_metadata(struct reader *reader, struct span arguments)
{
    (void)arguments;
    struct span opener = opener_of(reader), key, value;
    reader->holds_shaders = true;
    struct declaration *stage = NULL;
    while (next_metadata_line(reader, opener, &key, &value)) {
        if (!value.length) {
            stage = NULL; /* Another map starts. */
        } else if (span_is(key, ".entry_point") || span_is(key, ".entry_point_symbol")) {
            stage = declare_kernel(reader, value);
        } else if (stage && span_is(key, ".wavefront_size")) {
            stage->wave = wave_of(value);
            stage->described = true;
        } else if (stage && span_is(key, ".wgp_mode")) {
            stage->cumode = span_is(value, "false");
            stage->described = true;
        }
    }
}
