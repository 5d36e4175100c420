/* Sections, and the labels and instructions that go into them. */
#include "readers/assembly/reader.h"

static void return_to(struct reader *reader, struct section *section, struct section *previous)
{
    reader->section = section;
    reader->previous_section = previous;
    if (section->holds_code) {
        reader->last_code_section = section;
        launches_enter_section(reader);
    }
    reader->misplaced_code_reported = false;
}

void section_switch(struct reader *reader, struct span name, bool executable)
{
    struct section *section =
        name_table_get(reader->arena, &reader->section_names, name, sizeof *section);
    if (!section->declared && executable) {
        *section = (struct section){.holds_code = true,
                                    .number = reader->code_sections.count,
                                    .code.arena = reader->arena,
                                    .alignment = 4};
        *VECTOR_PUSH(reader->arena, &reader->code_sections) = section;
    }
    section->declared = true;
    return_to(reader, section, reader->section ? reader->section : section);
}

/* Unquoted, a section's name may hold dashes and more. */
static struct span take_section_name(struct span *text)
{
    if (text->length && text->data[0] == '"')
        return take_name(text);
    const char *at = text->data, *end = span_end(*text);
    while (at < end && *at != ',' && skip_spacing(at, end) == at)
        at++;
    struct span name = span_between(text->data, at);
    *text = span_between(skip_spacing(at, end), end);
    return name;
}

/* Flags are letters in quotes, or words such as `#alloc`. */
static bool flags_hold(struct span flags, char letter, const char *word)
{
    if (flags.length && flags.data[0] != '"')
        return memmem(flags.data, flags.length, word, strlen(word));
    struct span letters = take_name(&flags);
    return letters.length && memchr(letters.data, letter, letters.length);
}

void read_section(struct reader *reader, struct span arguments)
{
    struct span name = take_section_name(&arguments);
    if (!name.length) {
        reader_report(reader, PROBLEM_SYNTAX, reader->statement.code, "expected a section's name");
        return;
    }
    struct span flags = take_char(&arguments, ',') ? arguments : span_of("");
    bool executable = span_is_word(name, ".text") || span_starts_with_word(name, ".text.") ||
                      span_is_word(name, ".hsatext") || flags_hold(flags, 'x', "#execinstr");
    bool loaded = executable || span_starts_with_word(name, ".rodata") ||
                  span_starts_with_word(name, ".data") || flags_hold(flags, 'a', "#alloc");
    reader->holds_shaders |= span_is(name, SHADER_CONFIG_SECTION);
    bool is_new = !name_table_find(reader->arena, &reader->section_names, name);
    section_switch(reader, name, executable);
    if (is_new)
        reader->section->unloaded = !loaded;
    /* Text that is repeated or substituted is no compiler's. */
    if (span_starts_with_word(name, ".debug_") && !reader->context)
        *VECTOR_PUSH(reader->arena, &reader->debug.stretches) =
            (struct debug_stretch){name, span_between(reader->at, reader->end)};
}

void read_push_section(struct reader *reader, struct span arguments)
{
    *VECTOR_PUSH(reader->arena, &reader->section_stack) = reader->previous_section;
    *VECTOR_PUSH(reader->arena, &reader->section_stack) = reader->section;
    read_section(reader, arguments);
}

void read_pop_section(struct reader *reader, struct span arguments)
{
    (void)arguments;
    if (!reader->section_stack.count) {
        reader_report(reader, PROBLEM_SYNTAX, reader->statement.code,
                      "`.popsection` without `.pushsection`");
        return;
    }
    reader->section_stack.count -= 2;
    struct section **pair = reader->section_stack.items + reader->section_stack.count;
    return_to(reader, pair[1], pair[0]);
}

void read_previous_section(struct reader *reader, struct span arguments)
{
    (void)arguments;
    return_to(reader, reader->previous_section, reader->section);
}

struct section_offset section_end(const struct section *section)
{
    return (struct section_offset){section->holds_code ? section->number : NO_SECTION,
                                   section->code.insns.count, section->size};
}

void section_advance(struct reader *reader, uint64_t bytes)
{
    if (bytes <= UINT32_MAX - reader->section->size)
        reader->section->size += (uint32_t)bytes;
    else
        reader_report(reader, PROBLEM_LIMIT, reader->statement.code,
                      "code is limited to 4 GiB; nothing was checked");
}

void section_place(struct section *section, struct insn *appended, struct origin origin)
{
    appended->address = section->size;
    appended->marks = section->open_labels.count ? MARK_LABEL : 0;
    appended->marks |= section->asm_begun ? MARK_SAME_ASM : 0;
    section->asm_begun = section->in_asm;
    *VECTOR_PUSH(section->code.arena, &section->origins) = origin;
    section->open_labels.count = 0;
    section->awaiting = NULL;
    section->on_object = false;
}

void section_append_pseudo(struct section *section, enum op op, struct origin origin)
{
    struct insn insn = {.traits = T_PSEUDO, .op = op};
    section_place(section, program_append(&section->code, &insn, NULL), origin);
}

void section_append_unread(struct reader *reader, const char *at)
{
    if (!reader->section->holds_code)
        return;
    frames_keep(reader, sizeof(struct insn));
    section_append_pseudo(reader->section, OP_UNREAD, reader_origin(reader, at));
    section_advance(reader, 4); /* Its size is unknown, but what follows has another address. */
}

void section_close_labels(struct section *section)
{
    if (!section->awaiting)
        return;
    uint32_t address = section->awaiting->at.address; /* Padding may have followed it. */
    section_append_pseudo(section, OP_OTHER, section->last_label);
    section->code.insns.items[section->code.insns.count - 1].address = address;
}

void section_define_label(struct reader *reader, struct span name)
{
    struct section *section = reader->section;
    bool local = name_is_local(name);
    frames_keep(reader, BYTES_PER_DEFINITION);
    /* Any other name may yet be declared a function, which an earlier label is no part of. */
    if (!local)
        section_close_labels(section);
    struct definition *label = symbols_define_label(&reader->symbols, name, section_end(section));
    if (!label) {
        reader_report(reader, PROBLEM_SYNTAX, name, "`%s` is already defined",
                      problems_quote(reader->arena, name));
        return;
    }
    if (!section->holds_code)
        return;
    section->on_object |= label->names_object;
    label->loosely_aligned =
        section->aligned_size == section->size + 1 && section->run_alignment < ENTRY_ALIGNMENT;
    if (!local)
        section->last_name = name;
    if (label->branched_to && !section->awaiting)
        section->awaiting = label;
    section->last_label = reader_origin(reader, name.data);
    *VECTOR_PUSH(reader->arena, &section->open_labels) = label;
    *VECTOR_PUSH(reader->arena, &section->words.labels) = label;
}
