#include "readers/listing/transcript.h"

#include "readers/assembly/assembly.h"
#include "readers/problems.h"
#include "readers/syntax/syntax.h"

static struct place whole_input(const struct read_options *options)
{
    return (struct place){.file = options->name, .index = NO_INDEX};
}

struct transcript *transcript_new(struct arena *arena, const struct read_options *options,
                                  struct span text, struct reading *reading)
{
    if (text.length >= UINT32_MAX) {
        *reading = (struct reading){.program.arena = arena};
        problems_add(reading, PROBLEM_LIMIT, whole_input(options),
                     "the input is past the limit of 4 GiB");
        return NULL;
    }
    struct transcript *transcript = ARENA_NEW(arena, struct transcript, 1);
    *transcript = (struct transcript){.arena = arena,
                                      .context = {.file = ARENA_NEW(arena, struct file, 1),
                                                  .text = span_without_byte_order_mark(text)},
                                      .faults.program.arena = arena};
    transcript->context.file->name = options->name;
    return transcript;
}

static struct place place_of(const struct transcript *transcript, const struct row *row,
                             struct span mark)
{
    struct place place = place_in_file(transcript->arena, &transcript->context, mark);
    place.offset = row->address;
    place.size = row->size;
    return place;
}

struct place transcript_place(const struct transcript *transcript, const struct row *row)
{
    return place_of(transcript, row, row->text);
}

static const struct row *row_at(const struct transcript *transcript, struct place written)
{
    if (!written.line || written.line > transcript->row_of_line.count)
        return NULL;
    return &transcript->rows.items[transcript->row_of_line.items[written.line - 1]];
}

static struct place mapped(const struct transcript *transcript, struct place written)
{
    const struct row *row = row_at(transcript, written);
    return row ? transcript_place(transcript, row) : written;
}

static struct place locate_written(const struct transcript *transcript,
                                   const struct reading *reading, uint32_t insn, unsigned position)
{
    struct reading inner = *reading;
    inner.source_map = transcript->written.source_map;
    return transcript->written.locate(&inner, insn, position);
}

uint32_t transcript_row_of(const struct transcript *transcript, const struct reading *reading,
                           uint32_t insn)
{
    return transcript->row_of_line
        .items[locate_written(transcript, reading, insn, POSITION_NONE).line - 1];
}

static struct place locate(const struct reading *reading, uint32_t insn, unsigned position)
{
    const struct transcript *transcript = reading->source_map;
    struct place written = locate_written(transcript, reading, insn, position);
    const struct row *row = row_at(transcript, written);
    if (!row || (row->kind != ROW_CODE && row->kind != ROW_WORDS))
        return mapped(transcript, written);
    const struct insn *insns = reading->program.insns.items;
    const struct function *function = program_function_of(&reading->program, insn);
    uint64_t offset = transcript->counts_from_functions
                          ? insns[insn].address - insns[function->first].address
                          : row->address;
    if (row->kind == ROW_CODE && offset == row->address)
        return place_of(transcript, row,
                        syntax_operand_span(transcript->arena, function->target.processor,
                                            row->text, position));
    /* The row does not spell this instruction, so the decoder's text is shown. */
    struct place place = transcript_place(transcript, row);
    place.offset = offset;
    place.size = insns[insn].size;
    place.excerpt = written.excerpt;
    place.mark_start = written.mark_start;
    place.mark_end = written.mark_end;
    return place;
}

void transcript_report(struct transcript *transcript, enum problem kind, const struct row *row,
                       const char *message)
{
    if (!problems_stopped(&transcript->faults))
        problems_add(&transcript->faults, kind, transcript_place(transcript, row), message);
}

void transcript_put(struct transcript *transcript, struct span text)
{
    text_append(transcript->arena, &transcript->assembly, text);
}

void transcript_put_word(struct transcript *transcript, uint32_t word, bool starts_line)
{
    text_printf(transcript->arena, &transcript->assembly, "%s0x%x", starts_line ? ".long " : ",",
                word);
}

void transcript_end_line(struct transcript *transcript, const struct row *row, const char *last)
{
    transcript_put(transcript, span_of(last));
    transcript_put(transcript, span_of("\n"));
    *VECTOR_PUSH(transcript->arena, &transcript->row_of_line) =
        (uint32_t)(row - transcript->rows.items);
}

void transcript_end_with_remark(struct transcript *transcript, const struct row *row)
{
    if (row->remark.length) {
        transcript_put(transcript, span_of(" ; "));
        transcript_put(transcript, row->remark);
    }
    transcript_end_line(transcript, row, "");
}

void transcript_read(struct transcript *transcript, const struct read_options *options,
                     const char *if_empty, struct reading *reading)
{
    read_assembly(transcript->arena, options,
                  (struct span){transcript->assembly.items, transcript->assembly.count}, reading);
    transcript->written = *reading;
    reading->source_map = transcript;
    reading->locate = locate;
    reading->first_uses = NULL;
    reading->edit = NULL;
    FOR_EACH(struct allowance, allowance, &reading->allowances)
        allowance->place = mapped(transcript, allowance->place);
    FOR_EACH(struct read_problem, problem, &reading->problems)
        problem->place = mapped(transcript, problem->place);
    FOR_EACH(const struct read_problem, fault, &transcript->faults.problems)
        problems_add(reading, fault->kind, fault->place, fault->message);
    if (problems_stopped(reading))
        problems_discard_program(reading);
    else if (!reading->problems.count && !reading->instruction_count)
        problems_add(reading, PROBLEM_UNREADABLE, whole_input(options), if_empty);
}
