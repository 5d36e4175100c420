/* Reads assembly statement by statement, for the first processor that is named. It is read a second
 * time only if that name came too late, or another overrides it. */
#include "readers/assembly/assembly.h"

#include "readers/assembly/reader.h"
#include "readers/text/lookalikes.h"
#include "readers/text/spans.h"

enum content {
    CONTENT_NONE, /* Comments, labels and directives. */
    CONTENT_INSTRUCTION,
    CONTENT_SKIPPED_INSTRUCTION,
};

/* Many directives pass over their arguments, where a no-break space could change the meaning. */
static void refuse_lookalike(struct reader *reader, struct span code)
{
    struct span stray = stray_character(code);
    if (stray.length && lookalike_length(stray.data, span_end(stray)))
        reader_report(reader, PROBLEM_SYNTAX, stray, "%s",
                      stray_character_message(reader->arena, stray));
}

static enum content read_code(struct reader *reader, struct span code)
{
    while (code.length) {
        struct span rest = code, name = take_name(&rest);
        if (code.data[0] == '.' && read_conditional(reader, name, rest))
            break;
        if (reader->expansion.skipping)
            break;
        if (name.length && take_char(&rest, ':')) {
            section_define_label(reader, name);
            code = rest;
            continue;
        }
        if (name.length && take_char(&rest, '='))
            read_assignment(reader, name, rest);
        else if (read_invocation(reader, name, rest))
            break;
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
    if (insn == NO_INSN && section->words.statement_end == reader->statement.end)
        insn = section->words.data.items[section->words.data.count - 1].insn;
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
    const char *error = annotation_read(reader->arena, remark, &annotation);
    if (error)
        return error;
    if (annotation.kind == ANNOTATION_SETTINGS) {
        settings_add_comment(reader, &annotation, remark->comment);
        launches_add_comment(reader, annotation.launch, insn);
        return annotation_state_convention(reader->arena, &annotation,
                                           &reader->reading->convention);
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
        if (!reader->statement.code.length && is_disabled_invocation(reader, remark->prose))
            continue;
        /* Its place is kept, with every invocation that led to it. */
        frames_keep(reader, (reader->expansion.frames.count + 1) * sizeof(struct allowance) +
                                remark->text.length);
        const char *error = read_remark(reader, remark, content, insn);
        if (error)
            reader_report(reader, PROBLEM_BAD_ANNOTATION, remark->comment, "%s", error);
    }
}

static void read_statement(struct reader *reader)
{
    const struct source_statement *statement = &reader->statement;
    uint32_t before = reader->reading->instruction_count;
    if (statement->hash_comment && !reader->expansion.skipping)
        refuse_preprocessor(reader, statement->hash_comment);
    struct span code = statement->code;
    uint32_t problems = reader->reading->problems.count;
    bool skipped = reader->expansion.skipping;
    enum content content = read_code(reader, code);
    if (content == CONTENT_NONE && !skipped && reader->reading->problems.count == problems &&
        !span_is_ascii(code))
        refuse_lookalike(reader, code);
    if (!code.length)
        follow_author(reader, span_trimmed(span_between(code.data, statement->end)));
    if (statement->remarks.count && !reader->expansion.skipping)
        read_remarks(reader, content);
    if (reader->expansion.frames.count && reader->reading->instruction_count == before)
        frames_spend(reader, 1);
}

static void read_pass(struct reader *reader, const struct reader *blank,
                      const struct processor *processor)
{
    *reader = *blank;
    reader->reading->problems.count = 0;
    problems_discard_program(reader->reading);
    symbols_init(&reader->symbols, reader->arena);
    section_switch(reader, span_of(".text"), true);
    predefine_symbols(reader);
    settings_adopt(reader, processor ? processor : settings_processor(reader));
    while (frames_advance(reader)) {
        recall_instructions(reader);
        if (!reader_next(reader))
            break;
        read_statement(reader);
    }
    report_open_condition(reader);
    report_open_descriptor(reader);
}

/* Whether a name such as `V2` was taken for a symbol that the file neither defines nor declares. */
static bool mistook_register(const struct reader *reader)
{
    FOR_EACH(const struct link, link, &reader->links)
        for (uint32_t i = 0; link->may_mean_register && i < link->formula.binding_count; i++)
            if (link->formula.bindings[i]->state == DEFINITION_AWAITED &&
                !link->formula.bindings[i]->exported)
                return true;
    return false;
}

void read_assembly(struct arena *arena, const struct read_options *options, struct span text,
                   struct reading *reading)
{
    struct source_map *map = ARENA_NEW(arena, struct source_map, 1);
    *reading = (struct reading){.program.arena = arena,
                                .source_map = map,
                                .locate = source_locate,
                                .first_uses = source_first_uses,
                                .edit = source_edit};
    struct place whole = {.file = options->name, .index = NO_INDEX};
    const char *refusal = file_add(arena, map, options->name, text);
    if (refusal) {
        problems_add(reading, text.length < UINT32_MAX ? PROBLEM_UNREADABLE : PROBLEM_LIMIT, whole,
                     refusal);
        return;
    }
    text = map->contexts.items[0].text;
    map->contexts.items[0].file->mapping = options->mapping;

    struct reader blank = {.arena = arena,
                           .options = options,
                           .reading = reading,
                           .map = map,
                           .at = text.data,
                           .end = span_end(text)};
    struct reader reader;
    read_pass(&reader, &blank, NULL);
    const struct processor *processor = settings_processor(&reader);
    if (processor && (reader.needed_processor || processor != reader.processor))
        read_pass(&reader, &blank, processor);
    blank.prefers_registers = mistook_register(&reader);
    if (blank.prefers_registers)
        read_pass(&reader, &blank, processor);
    struct target target;
    if (problems_stopped(reading) || reader.foreign || !settings_target(&reader, &target))
        problems_discard_program(reading);
    else
        lay_out_program(&reader, &target);
    source_describe_problems(reading);
}
