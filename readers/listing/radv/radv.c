/* Each shader becomes a section of its own, and so a snippet. */
#include "readers/listing/radv/radv.h"

#include "model/flow/blocks.h"
#include "readers/listing/radv/lines.h"
#include "readers/listing/radv/shaders.h"
#include "readers/problems.h"

enum {
    /* Fewer lines that look like instructions may be the end of ACO's IR. */
    LINES_THAT_SHOW_ASSEMBLY = 64,
    USUAL_WAVE = 64, /* RADV's. */
};

/* A directive, or a comment in which a dump may be quoted. */
static bool only_assembly_has(struct span line)
{
    return (line.length > 1 && line.data[0] == '.' && line.data[1] >= 'a' && line.data[1] <= 'z') ||
           (span_has_prefix(line, "/*") && !span_holds(line, "*/"));
}

/* A log of any length may come first, so it is the signs of assembly that end the search. */
bool looks_like_radv_dump(struct span text)
{
    text = span_without_byte_order_mark(text);
    bool after_heading = false, after_label = false;
    for (unsigned instructions = 0; text.length && instructions < LINES_THAT_SHOW_ASSEMBLY;) {
        struct row row = radv_row_parse(cut_line(&text));
        if (span_has_prefix(row.text, "shader: MESA_SHADER_") ||
            span_has_prefix(row.text, "ACO shader stage:") ||
            span_has_prefix(row.text, "WARNING: radv ") ||
            (after_heading && ((after_label && row.size) || radv_lacks_disassembler(row.text))))
            return true;
        if (only_assembly_has(row.text))
            return false;
        if (row.kind == ROW_BLANK || row.kind == ROW_COMMENT)
            continue;
        /* LLVM's code has labels of other names. It is refused later, with the reason. */
        after_label =
            row.kind == ROW_SYMBOL || (row.kind == ROW_UNKNOWN && span_end(row.text)[-1] == ':');
        after_heading = row.kind == ROW_SECTION || (after_heading && after_label);
        instructions += row.kind == ROW_UNKNOWN &&
                        (span_has_prefix(row.text, "s_") || span_has_prefix(row.text, "v_")) &&
                        !span_holds(row.text, "%");
    }
    return false;
}

/* A branch is aimed at the label that it names, so that the shader is checked as it reads even if
 * lines have been added or lost. Clears `intact` if so. */
static uint32_t first_word(struct arena *arena, const struct dumped_shader *shader,
                           const struct row *row, bool *intact)
{
    uint32_t word = row_word(row, 0);
    struct span label = radv_branch_label(row);
    if (!label.length)
        return word;
    const uint64_t *address = name_table_find(arena, &shader->labels, label);
    int64_t words = ((int64_t)(address ? *address : shader->size) - (int64_t)row->address) / 4 - 1;
    *intact &= address && words == (int16_t)word;
    return words == (int16_t)words ? (word & 0xffff0000) | (uint16_t)words : word;
}

static void write_code(struct transcript *transcript, const struct row *row, uint32_t first)
{
    uint32_t times = radv_is_repetition(row) ? radv_repetitions(row) : 1;
    for (uint32_t time = 0; time < times; time++) {
        arena_spend(transcript->arena, 1);
        for (uint32_t i = 0; i < row->size / 4; i++)
            transcript_put_word(transcript, i ? row_word(row, i) : first, !time && !i);
    }
    transcript_end_with_remark(transcript, row);
}

static void write_shader(struct transcript *transcript, const struct dumped_shader *shader)
{
    const struct row *rows = transcript->rows.items;
    transcript_end_line(transcript, &rows[shader->first],
                        arena_printf(transcript->arena, ".section .text.%u,\"ax\"", shader->first));
    bool intact = true;
    for (const struct row *row = rows + shader->first; row < rows + shader->end; row++) {
        bool was_intact = intact;
        if (row->size)
            write_code(transcript, row, first_word(transcript->arena, shader, row, &intact));
        else if (row->kind == ROW_COMMENT)
            transcript_end_with_remark(transcript, row);
        if (was_intact && !intact)
            transcript_report(
                transcript, PROBLEM_UNREADABLE, row,
                "this branch's word does not lead to its label, so lines of the "
                "dump are missing or added; only the lines as they stand are checked");
    }
}

static void write_dump(struct transcript *transcript, const dumped_shader_list *shaders)
{
    uint32_t next = 0;
    for (uint32_t i = 0; i < transcript->rows.count;) {
        const struct row *row = &transcript->rows.items[i];
        if (next < shaders->count && shaders->items[next].first == i) {
            write_shader(transcript, &shaders->items[next]);
            i = shaders->items[next++].end;
            continue;
        }
        if (row->kind == ROW_COMMENT)
            transcript_end_with_remark(transcript, row);
        i++;
    }
}

/* Words for one processor may well decode on another, but seldom with the same lengths and ends.
 * NULL if all agree, or if a word that either side refused has put the two out of step. */
static const struct row *misread_row(const struct transcript *transcript,
                                     const struct dumped_shader *shader,
                                     const struct program *program, const struct function *function)
{
    const struct insn *first = program->insns.items + function->first;
    const struct insn *end = program->insns.items + function->end;
    for (const struct insn *insn = first; insn < end; insn++)
        if (insn->op == OP_UNREAD)
            return NULL;
    const struct insn *insn = first;
    for (uint32_t i = shader->first; i < shader->end; i++) {
        const struct row *row = &transcript->rows.items[i];
        if (row->kind == ROW_WORDS && !radv_is_repetition(row))
            return NULL;
        if (row->kind != ROW_CODE)
            continue;
        while (insn < end && insn->address - first->address + insn->size <= row->address)
            insn++;
        bool decoded = insn < end && insn->address - first->address <= row->address;
        if ((decoded && insn->size != row->size) ||
            (row_ends_path(row) && !row_branches(row) && (!decoded || runs_on(insn))))
            return row;
    }
    return NULL;
}

static void refuse_target(const struct transcript *transcript, const struct row *row,
                          const struct target *target, struct reading *reading)
{
    problems_add(reading, PROBLEM_TARGET, transcript_place(transcript, row),
                 arena_printf(transcript->arena,
                              "these words are not this instruction on %s; give the target that "
                              "the dump was made for",
                              target->processor->name));
    problems_discard_program(reading);
}

static void describe_functions(const struct transcript *transcript,
                               const dumped_shader_list *shaders, struct reading *reading)
{
    uint32_t begun = 0;
    FOR_EACH(struct function, function, &reading->program.functions) {
        /* RADV never has faulting accesses replayed, and ACO relies on that. */
        if (function->target.xnack == SETTING_ANY)
            function->target.xnack = SETTING_OFF;
        uint32_t row = transcript_row_of(transcript, reading, function->first);
        while (begun < shaders->count && shaders->items[begun].first <= row)
            begun++;
        if (!begun)
            continue;
        const struct dumped_shader *shader = &shaders->items[begun - 1];
        function->name = shader->name;
        function->launch = launch_or(function->launch, shader->launch);
        const struct row *misread = misread_row(transcript, shader, &reading->program, function);
        if (misread) {
            refuse_target(transcript, misread, &function->target, reading);
            return;
        }
    }
}

void read_radv_dump(struct arena *arena, const struct read_options *options, struct span text,
                    struct reading *reading)
{
    struct transcript *transcript = transcript_new(arena, options, text, reading);
    if (!transcript)
        return;
    transcript->counts_from_functions = true;
    dumped_shader_list shaders = radv_find_shaders(transcript, options->max_instructions);
    write_dump(transcript, &shaders);

    uint8_t *waves = ARENA_NEW(arena, uint8_t, (size_t)shaders.count + 1);
    for (uint32_t i = 0; i < shaders.count; i++)
        waves[i + 1] = (uint8_t)shaders.items[i].wave;
    struct read_options shown = *options;
    shown.section_waves = waves;
    shown.fallback_wave = options->fallback_wave ? options->fallback_wave : USUAL_WAVE;
    transcript_read(transcript, &shown,
                    "the dump holds no machine code; make it with `RADV_DEBUG=shaders,nocache`",
                    reading);
    FOR_EACH(struct read_problem, problem, &reading->problems)
        if (problem->kind == PROBLEM_UNKNOWN_INSTRUCTION)
            problem->message = arena_printf(
                arena, "%s; see whether the dump was made for this target", problem->message);
    reading->ident = CONVENTION_ACO;
    describe_functions(transcript, &shaders, reading);
}
