/* What makes a label a function or a kernel: symbol types, descriptors and metadata. */
#include "readers/assembly/reader.h"

#include "readers/kernel/metadata.h"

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

static void start_descriptor(struct reader *reader, struct declaration *kernel,
                             enum descriptor_form form)
{
    if (!kernel->descriptor)
        kernel->descriptor = ARENA_NEW(reader->arena, struct written_descriptor, 1);
    *kernel->descriptor = (struct written_descriptor){.form = form};
    kernel->described = true;
}

void read_descriptor_start(struct reader *reader, struct span arguments)
{
    report_open_descriptor(reader);
    reader->descriptor_start = reader_mention(reader, reader->statement.code);
    reader->descriptor = declare_kernel(reader, take_symbol(reader, &arguments));
    reader->descriptor->mention = reader->descriptor_start;
    start_descriptor(reader, reader->descriptor, DESCRIPTOR_AMDHSA);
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

/* The fields that decide a kernel's target, of both kinds of descriptor. They need a value at once.
 */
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

static void read_mode(struct reader *reader, struct declaration *kernel, struct span name,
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
        if (fields[i].field == FIELD_WAVE32 || fields[i].field == FIELD_WAVE_LOG2)
            kernel_set(&kernel->descriptor->fields, KERNEL_WAVE_SIZE, kernel->wave);
    }
}

static void set_field(struct written_descriptor *descriptor, enum kernel_field field, int64_t value)
{
    if (value >= 0 && value <= UINT32_MAX)
        kernel_set(&descriptor->fields, field, (uint32_t)value);
}

static void read_field(struct reader *reader, struct declaration *kernel, enum descriptor_form form,
                       struct span name, struct span text)
{
    read_mode(reader, kernel, name, text);
    struct deferred_field later = {.descriptor = kernel->descriptor,
                                   .field = descriptor_field_named(form, name)};
    if (later.field == KERNEL_FIELD_COUNT)
        return;
    later.descriptor->written |= BIT(later.field);
    kernel_unset(&later.descriptor->fields, later.field);
    struct expression plain = expression_read(text, &reader->symbols.constants);
    if (plain.status == EVALUATED && plain.length == text.length)
        set_field(later.descriptor, later.field, plain.value);
    if (plain.status != EVALUATION_DEFERRED)
        return;
    frames_keep(reader, BYTES_PER_DEFINITION + 4 * text.length);
    reader->symbols.here = section_end(reader->section);
    if (!formula_bind(&reader->symbols, text, &later.formula))
        *VECTOR_PUSH(reader->arena, &reader->deferred_fields) = later;
}

/* Backwards, because a field's last value counts. */
void resolve_descriptors(struct reader *reader)
{
    reader->symbols.processor = reader->processor;
    for (uint32_t i = reader->deferred_fields.count; i--;) {
        const struct deferred_field *later = &reader->deferred_fields.items[i];
        struct value value;
        struct span variant = {0};
        if (!kernel_states(&later->descriptor->fields, later->field) &&
            formula_evaluate(&reader->symbols, &later->formula, &value, &variant) && !value.drift &&
            !variant.length)
            set_field(later->descriptor, later->field, value.number);
    }
}

const struct kernel *record_kernel(struct reader *reader, const struct declaration *declaration,
                                   const struct function *function)
{
    if (!declaration->descriptor && !declaration->listed)
        return NULL;
    struct kernel *kernel = ARENA_NEW(reader->arena, struct kernel, 1);
    kernel->name = function->name;
    kernel->metadata = reader->metadata;
    if (declaration->descriptor)
        kernel->descriptor = descriptor_assemble(declaration->descriptor, &function->target);
    return kernel;
}

void read_descriptor_field(struct reader *reader, struct span name, struct span arguments)
{
    if (reader->descriptor)
        read_field(reader, reader->descriptor, DESCRIPTOR_AMDHSA, name, arguments);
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
    struct declaration *kernel = &reader->unnamed_kernel;
    if (section->open_labels.count && section->last_name.length)
        kernel = declare_kernel(reader, section->last_name);
    kernel->mention = reader_mention(reader, opener);
    start_descriptor(reader, kernel, DESCRIPTOR_KERNEL_CODE);
    if (section->holds_code)
        section_advance(reader, KERNEL_CODE_BYTES);
    while (reader_next(reader)) {
        struct span text = reader->statement.code, name = take_name(&text);
        if (span_is_word(name, ".end_amd_kernel_code_t"))
            return;
        if (take_char(&text, '='))
            read_field(reader, kernel, DESCRIPTOR_KERNEL_CODE, name, text);
        else if (reader->statement.code.length)
            reader_report(reader, PROBLEM_SYNTAX, reader->statement.code,
                          "expected `field = value` or `.end_amd_kernel_code_t`");
    }
    report_unclosed(reader, opener);
}

/* Takes a line of YAML, in which the assembler's comments and quotes mean nothing. `value` gets
 * the value's first word. False at the block's end, with its closing directive, if any, as `key`.
 */
static bool next_metadata_line(struct reader *reader, struct span opener, struct span *key,
                               struct span *value)
{
    if (reader->at == reader->end) {
        report_unclosed(reader, opener);
        *key = (struct span){0};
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

/* The block that starts at `start` has just been passed. */
static void keep_metadata(struct reader *reader, struct span opener, const char *start,
                          struct span closer)
{
    enum metadata_format format = METADATA_YAML;
    if (!span_is_word(opener, ".amdgpu_metadata"))
        format = METADATA_VERSION_2;
    else if (!closer.data)
        format = METADATA_UNCLOSED;
    frames_keep(reader, sizeof(struct metadata_document));
    metadata_add(reader->arena, &reader->metadata, format,
                 span_between(start, closer.data ? closer.data : start));
}

/* The block is kept unparsed. But it gives the wave size where a descriptor leaves that to the
 * assembler's options: each kernel has one `.symbol` and one `.wavefront_size`, in either order. */
void read_metadata(struct reader *reader, struct span arguments)
{
    (void)arguments;
    struct span opener = opener_of(reader), key, value, symbol = {0}, size = {0};
    const char *start = reader->at;
    while (next_metadata_line(reader, opener, &key, &value)) {
        if (span_is(key, ".symbol"))
            symbol = value;
        else if (span_is(key, ".wavefront_size"))
            size = value;
        if (!symbol.length || !size.length)
            continue;
        symbol.length -= min_unsigned(symbol.length, strlen(".kd"));
        struct declaration *kernel = declare(reader, symbol);
        kernel->listed = true;
        if (!kernel->wave)
            kernel->wave = wave_of(size);
        symbol.length = size.length = 0;
    }
    keep_metadata(reader, opener, start, key);
}

/* Each hardware stage names its entry point. Keys are sorted, so its modes come after that.
 * Other functions are the keys of `.shader_functions`, which have no dot. */
void read_pal_metadata(struct reader *reader, struct span arguments)
{
    (void)arguments;
    struct span opener = opener_of(reader), key, value;
    reader->holds_shaders = true;
    struct declaration *stage = NULL;
    bool in_functions = false;
    while (next_metadata_line(reader, opener, &key, &value)) {
        if (!value.length) {
            stage = NULL; /* Another map starts. */
            if (in_functions && key.length && key.data[0] != '.')
                declare(reader, key)->shader_function = true;
            in_functions |= span_is(key, ".shader_functions");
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
