/* Reads an instruction's text into its section. */
#include "base/pages.h"
#include "readers/assembly/reader.h"

static bool may_add_instruction(struct reader *reader, struct span code)
{
    reader->needed_processor |= !reader->processor;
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

static inline void take_in(struct reader *reader, struct insn *appended, struct register_ends ends,
                           struct span code)
{
    if (++reader->reading->instruction_count == INSTRUCTIONS_BEFORE_MEMOS)
        reader->memos = memos_new(reader->arena, reader->processor);
    bool *yields_code = reader->map->contexts.items[reader->context].file->yields_code;
    if (yields_code)
        *yields_code = true;
    count_registers(reader, ends);
    section_place(reader->section, appended, reader_origin(reader, code.data));
    section_advance(reader, appended->size);
}

/* A memo stands for a whole line, so that must hold nothing else that matters. */
static bool fills_shaped_line(const struct reader *reader, struct span code)
{
    const struct source_statement *statement = &reader->statement;
    return reader->shaped_line.length && span_end(reader->shaped_line) == reader->at &&
           code.data == statement->code.data && !statement->remarks.count &&
           !statement->hash_comment && !statement->unclosed_comment &&
           !memchr(code.data, '/', code.length);
}

void recall_instructions(struct reader *reader)
{
    struct section *section = reader->section;
    reader->shaped_line.length = 0;
    if (!reader->memos || !section->holds_code || reader->expansion.skipping)
        return;
    struct line_shape shapes[2], *shape = &shapes[0], *next = &shapes[1];
    shape_of(reader->memos, span_between(reader->at, reader->end), shape);
    while (shape->length &&
           reader->reading->instruction_count < reader->options->max_instructions &&
           !problems_stopped(reader->reading)) {
        const char *line = reader->at;
        /* A line ahead, so that its memo is in the cache by its turn. */
        shape_of(reader->memos, span_between(line + shape->length, reader->end), next);
        struct recalled recalled;
        if (!memos_recall(reader->memos, shape, line, reader->expansion.upsets, &section->code,
                          &recalled)) {
            reader->shaped_line = (struct span){line, shape->length};
            reader->shape = *shape;
            return;
        }
        reader->at += shape->length;
        struct line_shape *spare = shape;
        shape = next;
        next = spare;
        reader->statement.code = recalled.code;
        guard_spend(reader->arena->guard, 1);
        pages_pass(reader->options->mapping, line, reader->at);
        take_in(reader, recalled.insn, recalled.ends, recalled.code);
    }
}

bool read_instruction(struct reader *reader, struct span mnemonic, struct span code)
{
    if ((!reader->syntax && refuse_dialect(reader, mnemonic)) || !may_add_instruction(reader, code))
        return false;
    struct section *section = reader->section;
    struct parsed_insn parsed;
    struct syntax_error error;
    uint64_t lookups = reader->symbols.lookups;
    if (!syntax_parse(reader->syntax, code, &parsed, &error)) {
        if (refuse_dialect(reader, mnemonic))
            return false;
        reader_report(reader, error.kind, error.where.data ? error.where : code, "%s",
                      error.message);
        section_append_unread(reader, code.data);
        return true;
    }
    bool links = parsed.destination.length || parsed.deferred.length;
    if (links) {
        reader->symbols.here = section_end(section);
        links_add(&reader->links, &reader->symbols, &parsed);
    }
    struct insn *appended = program_append(&section->code, &parsed.insn, parsed.operands);
    unsigned sgprs = numbered_sgprs(reader->processor);
    if (!links && lookups == reader->symbols.lookups && fills_shaped_line(reader, code))
        memos_note(reader->memos, &reader->shape, reader->shaped_line.data, code,
                   reader->expansion.upsets, &section->code, sgprs);
    take_in(reader, appended, register_ends_of(parsed.operands, appended->operand_count, sgprs),
            code);
    return true;
}
