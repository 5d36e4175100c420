/* Reads assembly statement by statement. Instructions are parsed for the processor that is known
 * when the first is met; only if the input names another further down is it read a second time. */
#include "readers/assembly.h"

#include "readers/assembly/reader.h"

static void start_instructions(struct reader *reader)
{
    reader->met_instruction = true;
    if (!reader->processor)
        reader->processor = settings_processor(reader);
    if (reader->processor)
        reader->syntax = syntax_new(reader->arena, reader->processor, &reader->symbols.constants);
}

static bool may_add_instruction(struct reader *reader, struct span code)
{
    if (!reader->met_instruction)
        start_instructions(reader);
    if (!reader->syntax)
        return false;
    if (!reader->section->holds_code) {
        if (!reader->misplaced_code_reported)
            reader_report(reader, PROBLEM_UNSUPPORTED, code,
                          "code in a section that is not executable is not checked; is `.text` "
                          "missing?");
        reader->misplaced_code_reported = true;
        return false;
    }
    if (reader->reading->instruction_count < reader->options->max_instructions)
        return true;
    problems_add_too_long(reader->reading, reader_place(reader, reader_mention(reader, code)),
                          reader->options->max_instructions);
    return false;
}

/* False when nothing was added to the section. */
static bool read_instruction(struct reader *reader, struct span mnemonic, struct span code)
{
    if (!may_add_instruction(reader, code))
        return false;
    struct section *section = reader->section;
    struct parsed_insn parsed;
    struct syntax_error error;
    if (reader->macros.count && name_table_find(reader->arena, &reader->macros, mnemonic)) {
        section_append_unread(reader, code.data); /* Its definition was reported. */
        return true;
    }
    if (!syntax_parse(reader->syntax, code, &parsed, &error)) {
        reader_report(reader, error.kind, error.where.data ? error.where : code, "%s",
                      error.message);
        section_append_unread(reader, code.data);
        return true;
    }
    if (parsed.destination.length || parsed.deferred.length) {
        reader->symbols.here = section_spot(section);
        links_add(&reader->links, &reader->symbols, &parsed);
    }
    reader->reading->instruction_count++;
    section_append(section, &parsed.insn, parsed.operands, reader_origin(reader, code.data));
    section_advance(reader, parsed.insn.size);
    return true;
}

enum content {
    CONTENT_NONE, /* Comments, labels and directives. */
    CONTENT_INSTRUCTION,
    CONTENT_SKIPPED_INSTRUCTION,
};

static enum content read_code(struct reader *reader, struct span code)
{
    while (code.length) {
        struct span rest = code, name = take_name(&rest);
        if (name.length && take_char(&rest, ':')) {
            section_define_label(reader, name);
            code = rest;
            continue;
        }
        if (name.length && take_char(&rest, '='))
            read_assignment(reader, name, rest);
        else if (code.data[0] == '.')
            read_directive(reader, name, rest);
        else
            return read_instruction(reader, name, code) ? CONTENT_INSTRUCTION
                                                        : CONTENT_SKIPPED_INSTRUCTION;
        break;
    }
    return CONTENT_NONE;
}

static void add_allowances(struct reader *reader, const struct annotation *annotation,
                           struct span comment, uint32_t insn)
{
    struct section *section = reader->last_code_section;
    struct allowance allowance = {
        .first = insn == NO_INSN ? section->code.insns.count : insn,
        .end = insn == NO_INSN ? 0 : insn + 1,
        .place = reader_place(reader, reader_mention(reader, comment)),
    };
    for (uint32_t i = 0; i < annotation->rules.count; i++) {
        allowance.rule = annotation->rules.items[i];
        *VECTOR_PUSH(reader->arena, &section->allowances) = allowance;
    }
}

/* `insn` is the instruction on the remark's line, or NO_INSN. Returns NULL, or what is wrong. */
static const char *read_remark(struct reader *reader, const struct remark *remark,
                               enum content content, uint32_t insn)
{
    struct annotation annotation;
    struct section *section = reader->section;
    const char *error = annotation_parse(reader->arena, remark->text, &annotation);
    if (error)
        return error;
    if (annotation.kind == ANNOTATION_SETTINGS) {
        settings_add_comment(reader, &annotation, remark->comment);
        return NULL;
    }
    if (content == CONTENT_SKIPPED_INSTRUCTION)
        return NULL;
    if (annotation.kind == ANNOTATION_ALLOW) {
        add_allowances(reader, &annotation, remark->comment, insn);
        return NULL;
    }
    if (annotation.kind == ANNOTATION_ACCESS)
        return insn == NO_INSN || insn + 1 != section->code.insns.count
                   ? "an ordering belongs right after its instruction, on the same line; a fence "
                     "is written `wavelint: fence ordering=... scope=...`"
                   : annotation_set_intent(&section->code, &annotation.words);
    if (!section->holds_code)
        return "a fence belongs in a section of code";
    section_append_pseudo(section, OP_OTHER, reader_origin(reader, remark->comment.data));
    return annotation_make_fence(&section->code, &annotation.words);
}

static void read_remarks(struct reader *reader, enum content content)
{
    uint32_t insn =
        content == CONTENT_INSTRUCTION ? reader->section->code.insns.count - 1 : NO_INSN;
    FOR_EACH(const struct remark, remark, &reader->statement.remarks) {
        guard_spend(reader->arena->guard, 1);
        const char *error = read_remark(reader, remark, content, insn);
        if (error)
            reader_report(reader, PROBLEM_BAD_ANNOTATION, remark->comment, "%s", error);
    }
}

/* The assembler takes these lines for comments, but their author did not mean them so. */
static void refuse_preprocessor(struct reader *reader, const char *hash)
{
    static const char *const directives[] = {"include", "define", "if", "ifdef", "ifndef"};
    struct span rest = span_between(hash + 1, reader->statement.end), name = take_name(&rest);
    for (size_t i = 0; i < COUNT_OF(directives); i++)
        if (span_is(name, directives[i]))
            reader_report(reader, PROBLEM_UNSUPPORTED, span_between(hash, span_end(name)),
                          "`#%s` needs the C preprocessor; check the output of `clang -E`",
                          directives[i]);
}

static void read_pass(struct reader *reader, const struct reader *blank,
                      const struct processor *processor)
{
    *reader = *blank;
    reader->processor = processor;
    reader->reading->problems.count = 0;
    problems_discard_program(reader->reading);
    symbols_init(&reader->symbols, reader->arena);
    section_switch(reader, span_of(".text"), true);
    while (reader_next(reader)) {
        if (reader->statement.hash_comment)
            refuse_preprocessor(reader, reader->statement.hash_comment);
        enum content content = read_code(reader, reader->statement.code);
        if (reader->statement.remarks.count)
            read_remarks(reader, content);
    }
    report_open_descriptor(reader);
}

/* NULL when the bytes can be assembly text. */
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

void read_assembly(struct arena *arena, const struct read_options *options, struct span text,
                   struct reading *reading)
{
    struct source_map *map = ARENA_NEW(arena, struct source_map, 1);
    *reading = (struct reading){
        .program.arena = arena, .source_map = map, .locate = source_locate, .edit = source_edit};
    struct place whole = {.file = options->name, .index = NO_INDEX};
    const char *refusal = refuse_encoding(text);
    if (refusal) {
        problems_add(reading, PROBLEM_UNREADABLE, whole, refusal);
        return;
    }
    if (text.length >= UINT32_MAX) {
        problems_add(reading, PROBLEM_LIMIT, whole, "assembly text is limited to 4 GiB a file");
        return;
    }
    if (!text.length)
        text = span_of("");
    if (span_starts_with_word(text, "\xef\xbb\xbf"))
        text = span_between(text.data + 3, span_end(text));
    *VECTOR_PUSH(arena, &map->contexts) = (struct context){.name = options->name, .text = text};

    const struct reader blank = {.arena = arena,
                                 .options = options,
                                 .reading = reading,
                                 .map = map,
                                 .at = text.data,
                                 .end = span_end(text)};
    struct reader reader;
    read_pass(&reader, &blank, NULL);
    const struct processor *processor = settings_processor(&reader);
    if (reader.met_instruction && processor && processor != reader.processor)
        read_pass(&reader, &blank, processor);
    struct target target;
    if (problems_stopped(reading) || !settings_target(&reader, &target))
        problems_discard_program(reading);
    else
        lay_out_program(&reader, &target);
}
