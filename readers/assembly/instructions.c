/* Reads an instruction's text into its section. */
#include "readers/assembly/reader.h"

enum {
    INSTRUCTIONS_BEFORE_MEMOS = 2000, /* Fewer would not repay their memory. */
};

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

static void take_in(struct reader *reader, struct insn *appended, struct register_ends ends,
                    struct span code)
{
    if (++reader->reading->instruction_count == INSTRUCTIONS_BEFORE_MEMOS)
        reader->memos = ARENA_NEW(reader->arena, struct memo, 1 << MEMO_BITS);
    bool *yields_code = reader->map->contexts.items[reader->context].file->yields_code;
    if (yields_code)
        *yields_code = true;
    count_registers(reader, ends);
    section_place(reader->section, appended, reader_origin(reader, code.data));
    section_advance(reader, appended->size);
}

bool read_instruction(struct reader *reader, struct span mnemonic, struct span code)
{
    if ((!reader->syntax && refuse_dialect(reader, mnemonic)) || !may_add_instruction(reader, code))
        return false;
    struct section *section = reader->section;
    struct memo_key key;
    struct memo *memo =
        reader->memos && memo_key_of(code, &key) ? memo_slot(reader->memos, &key) : NULL;
    if (memo && memo_holds(memo, &key)) {
        take_in(reader, program_repeat(&section->code, &memo->insn, memo->operands), memo->ends,
                code);
        return true;
    }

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
    struct register_ends ends = register_ends_of(reader->processor, &parsed);
    bool links = parsed.destination.length || parsed.deferred.length;
    if (links) {
        reader->symbols.here = section_spot(section);
        links_add(&reader->links, &reader->symbols, &parsed);
    }
    struct insn *appended = program_append(&section->code, &parsed.insn, parsed.operands);
    if (memo && !links && lookups == reader->symbols.lookups &&
        appended->operand_count <= USUAL_OPERANDS) {
        memo->key = key;
        memo->ends = ends;
        memo->insn = *appended;
        memcpy(memo->operands, parsed.operands, sizeof memo->operands);
    }
    take_in(reader, appended, ends, code);
    return true;
}
