/* Directives by name. One that is not known is reported: it may have been meant to yield code. */
#include "readers/assembly/reader.h"

/* In lower case and filled up with zeros, so that comparing two takes a step or two. */
typedef char directive_name[32];

/* These change nothing about the code. */
static const directive_name ignored[] = {
    ".hidden",
    ".protected",
    ".internal",
    ".local",
    ".extern",
    ".comm",
    ".common",
    ".lcomm",
    ".addrsig",
    ".addrsig_sym",
    ".amdgpu_lds",
    ".hsa_code_object_version",
    ".hsa_code_object_isa",
    ".amd_amdgpu_pal_metadata",
    ".symver",
    ".weakref",
    ".no_dead_strip",
    ".cg_profile",
    ".loc_label",
    ".line",
    ".print",
    ".warning",
    ".version",
    ".pseudoprobe",
};

void read_assignment(struct reader *reader, struct span name, struct span expression)
{
    if (span_is(name, ".")) {
        reader->section->has_unknown_layout = true;
        if (reader->section->holds_code)
            reader_report(reader, PROBLEM_UNSUPPORTED, name,
                          "setting the address is not supported among code");
        return;
    }
    struct expression plain = expression_read(expression, &reader->symbols.constants);
    if (plain.status == EVALUATED && plain.length == expression.length &&
        symbols_set(&reader->symbols, name, plain.value))
        return;
    struct formula formula;
    frames_keep(reader, BYTES_PER_DEFINITION + 4 * expression.length);
    reader->symbols.here = section_end(reader->section);
    const char *error = formula_bind(&reader->symbols, expression, &formula);
    if (error)
        reader_report(reader, PROBLEM_SYNTAX, expression, "%s", error);
    else if (!symbols_assign(&reader->symbols, name, formula))
        reader_report(reader, PROBLEM_SYNTAX, name, "`%s` is already a label",
                      problems_quote(reader->arena, name));
}

static void read_ident(struct reader *reader, struct span arguments)
{
    if (!reader->reading->ident)
        reader->reading->ident = convention_of_ident(arguments);
}

static void read_set(struct reader *reader, struct span arguments)
{
    struct span rest = arguments, name = take_name(&rest);
    if (name.length && take_char(&rest, ','))
        read_assignment(reader, name, rest);
    else
        reader_report(reader, PROBLEM_SYNTAX, arguments, "expected a name, a comma and a value");
}

static void read_subsection(struct reader *reader, struct span arguments)
{
    int64_t number = 0;
    if (arguments.length && reader_take_number(reader, &arguments, &number) && number &&
        reader->section->holds_code)
        reader_report(reader, PROBLEM_UNSUPPORTED, reader->statement.code,
                      "subsections of code are not supported");
}

static void read_error(struct reader *reader, struct span arguments)
{
    reader_report(reader, PROBLEM_SYNTAX, reader->statement.code,
                  "the source stops its own assembly here%s%s", arguments.length ? ": " : "",
                  arena_printf(reader->arena, "%.*s", (int)min_unsigned(arguments.length, 400),
                               arguments.data));
}

static const struct {
    directive_name name;
    void (*read)(struct reader *reader, struct span arguments);
} handlers[] = {
    {".set", read_set},
    {".rept", read_repeat},
    {".rep", read_repeat},
    {".irp", read_repeat_values},
    {".irpc", read_repeat_characters},
    {".macro", read_macro},
    {".exitm", read_exit_macro},
    {".purgem", read_purge_macro},
    {".altmacro", read_alternate_macros},
    {".noaltmacro", read_plain_macros},
    {".endm", read_stray_closer},
    {".endmacro", read_stray_closer},
    {".endr", read_stray_closer},
    {".equ", read_set},
    {".equiv", read_set},
    {".section", read_section},
    {".pushsection", read_push_section},
    {".popsection", read_pop_section},
    {".previous", read_previous_section},
    {".subsection", read_subsection},
    {".type", read_type},
    {".globl", read_global},
    {".global", read_global},
    {".weak", read_global},
    {".size", read_size},
    {".end_amdhsa_kernel", read_descriptor_end},
    {".amd_kernel_code_t", read_kernel_code},
    {".amdgpu_hsa_kernel", read_kernel_symbol},
    {".amdgpu_metadata", read_metadata},
    {".amd_amdgpu_hsa_metadata", read_metadata},
    {".amdgpu_pal_metadata", read_pal_metadata},
    {".amdgcn_target", read_target},
    {".amd_amdgpu_isa", read_target},
    {".ident", read_ident},
    {".include", read_include},
    {".file", read_file_number},
    {".err", read_error},
    {".error", read_error},
    {".abort", read_error},
    {".end", read_end},
};

/* The sections that have a directive of their own. */
static const struct {
    directive_name name;
    bool executable;
} sections[] = {
    {".text", true}, {".hsatext", true}, {".rodata", false}, {".data", false}, {".bss", false},
};

static bool read_listed(struct reader *reader, struct span name, struct span arguments)
{
    directive_name lower = {0};
    if (name.length >= sizeof lower)
        return false;
    for (size_t i = 0; i < name.length; i++)
        lower[i] = ascii_lower(name.data[i]);
    for (size_t i = 0; i < COUNT_OF(handlers); i++)
        if (!memcmp(lower, handlers[i].name, sizeof lower)) {
            handlers[i].read(reader, arguments);
            return true;
        }
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        if (!memcmp(lower, sections[i].name, sizeof lower)) {
            section_switch(reader, span_of(sections[i].name), sections[i].executable);
            read_subsection(reader, arguments);
            return true;
        }
    for (size_t i = 0; i < COUNT_OF(ignored); i++)
        if (!memcmp(lower, ignored[i], sizeof lower))
            return true;
    return false;
}

/* They are most of the lines of a small kernel, so they skip the lists. */
static void read_amdhsa(struct reader *reader, struct span name, struct span arguments)
{
    if (span_is_word(name, ".amdhsa_kernel"))
        read_descriptor_start(reader, arguments);
    else if (!span_is_word(name, ".amdhsa_code_object_version"))
        read_descriptor_field(reader, name, arguments);
}

void read_directive(struct reader *reader, struct span name, struct span arguments)
{
    if (span_starts_with_word(name, ".cfi_"))
        return;
    if (span_is_word(name, ".loc")) {
        read_loc(reader, arguments);
    } else if (span_starts_with_word(name, ".amdhsa_")) {
        read_amdhsa(reader, name, arguments);
    } else if (!read_listed(reader, name, arguments) &&
               !read_data_directive(reader, name, arguments) && !refuse_dialect(reader, name)) {
        reader_report(reader, PROBLEM_SYNTAX, name, "unknown directive `%s`",
                      problems_quote(reader->arena, name));
        section_append_unread(reader, name.data);
    }
}
