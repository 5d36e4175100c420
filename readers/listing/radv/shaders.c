#include "readers/listing/radv/shaders.h"

#include "readers/listing/radv/lines.h"
#include "readers/listing/radv/signs.h"
#include "readers/problems.h"

enum stage {
    BETWEEN_SHADERS,
    AFTER_HEADING,
    IN_SHADER,
    IN_REFUSED_SHADER, /* It has been reported, and the rest of it is passed over. */
};

struct finder {
    struct transcript *transcript;
    dumped_shader_list shaders;
    enum stage stage;
    struct row heading;
    struct row last_code; /* The shader's last with words of its own. */
    struct row stray;     /* The first line since then that is no part of a shader; may be empty. */
    bool runs_on, told_of_disassembler;
    struct span previous, title; /* Of the lines between shaders; the last that names one. */
    struct compute_header header;
    uint64_t repeated_words;
};

static void report(struct finder *finder, const struct row *row, const char *message)
{
    transcript_report(finder->transcript, PROBLEM_UNREADABLE, row, message);
}

static struct dumped_shader *last_shader(const struct finder *finder)
{
    return &finder->shaders.items[finder->shaders.count - 1];
}

static void keep(struct finder *finder, struct row row)
{
    *VECTOR_PUSH(finder->transcript->arena, &finder->transcript->rows) = row;
}

static void close_shader(struct finder *finder)
{
    if (finder->stage == AFTER_HEADING || (finder->stage == IN_SHADER && finder->runs_on))
        report(finder, finder->last_code.size ? &finder->last_code : &finder->heading,
               "the shader breaks off here, so the dump is cut short; save all of RADV's standard "
               "error");
    if (finder->stage == IN_SHADER) {
        struct dumped_shader *shader = last_shader(finder);
        const struct row *rows = finder->transcript->rows.items;
        shader->end = finder->transcript->rows.count;
        unsigned wave = radv_wave_of_code(rows + shader->first, rows + shader->end);
        shader->wave = wave ? wave : shader->wave;
    }
    finder->stage = BETWEEN_SHADERS;
    finder->last_code = finder->stray = (struct row){0};
}

static void open_shader(struct finder *finder, const struct row *label)
{
    struct arena *arena = finder->transcript->arena;
    struct dumped_shader shader = {.first = finder->transcript->rows.count};
    if (finder->stage != AFTER_HEADING)
        close_shader(finder);
    else if (finder->title.length)
        shader.name = arena_string(arena, finder->title);
    if (span_is(finder->title, "Compute Shader")) {
        const struct compute_header *header = &finder->header;
        if (header->count == 1)
            shader.launch = header->launch;
        if (header->count == 1 && header->least_wave == header->most_wave)
            shader.wave =
                header->most_wave == 32 || header->most_wave == 64 ? header->most_wave : 0;
        finder->header = (struct compute_header){0};
    }
    *VECTOR_PUSH(arena, &finder->shaders) = shader;
    finder->stage = IN_SHADER;
    finder->heading = *label;
    finder->title = finder->previous = (struct span){0};
    finder->runs_on = true;
}

static bool names_shader(struct span line)
{
    return span_holds(line, " Shader") || span_holds(line, " prolog") ||
           span_holds(line, " epilog");
}

/* The name stands right above the heading, or in a report of a hang above the IR, with a colon. */
static void read_heading(struct finder *finder, const struct row *row)
{
    close_shader(finder);
    if (names_shader(finder->previous) && span_end(finder->previous)[-1] != ':')
        finder->title = finder->previous;
    finder->heading = *row;
    finder->stage = AFTER_HEADING;
}

static void read_other(struct finder *finder, const struct row *row)
{
    if (!finder->stray.text.length)
        finder->stray = *row;
    finder->previous = row->text;
    if (span_end(row->text)[-1] == ':' && names_shader(row->text))
        finder->title = (struct span){row->text.data, row->text.length - 1};
    compute_header_read(&finder->header, row->text);
}

static void read_code(struct finder *finder, struct row row)
{
    struct dumped_shader *shader = last_shader(finder);
    if (finder->stray.text.length)
        report(finder, &finder->stray,
               "a dump is checked by the words after each `;`, and this line inside a shader has "
               "none; restore it or remove it");
    finder->stray = (struct row){0};
    row.address = shader->size;
    if (row.kind == ROW_SYMBOL) {
        *(uint64_t *)name_table_get(finder->transcript->arena, &shader->labels, row.text,
                                    sizeof(uint64_t)) = row.address;
    } else if (!radv_is_repetition(&row)) {
        finder->last_code = row;
        finder->runs_on = row_is_padding(&row) ? finder->runs_on : !row_ends_path(&row);
        shader->size += row.size;
    } else if (finder->last_code.size) {
        row.words = finder->last_code.words;
        row.size = finder->last_code.size;
        uint64_t bytes = (uint64_t)row.size * radv_repetitions(&row);
        shader->size += bytes;
        finder->repeated_words += bytes / 4;
    } else {
        report(finder, &row, "the instruction that this repeats is missing from the dump");
        return;
    }
    keep(finder, row);
}

static void refuse_shader(struct finder *finder, const struct row *row)
{
    if (!radv_lacks_disassembler(row->text))
        report(finder, row,
               "this shader does not start with `BB0:`; lines are missing, or it is not ACO's, as "
               "with `RADV_DEBUG=llvm`");
    else if (!finder->told_of_disassembler)
        report(finder, row,
               "this Mesa has no disassembler, so the dump holds no machine code; make it with a "
               "Mesa that is built with LLVM");
    finder->told_of_disassembler |= radv_lacks_disassembler(row->text);
    finder->stage = IN_REFUSED_SHADER;
}

static void read_row(struct finder *finder, const struct row *row)
{
    if (row->remark.length && row->kind != ROW_CODE && row->kind != ROW_WORDS)
        keep(finder, (struct row){.kind = ROW_COMMENT, .text = row->remark, .remark = row->remark});
    if (row->kind == ROW_BLANK || row->kind == ROW_COMMENT)
        return;
    if (row->kind == ROW_SYMBOL && span_is(row->text, "BB0"))
        open_shader(finder, row);
    if (row->kind == ROW_SECTION)
        read_heading(finder, row);
    else if (finder->stage == AFTER_HEADING || (finder->stage == BETWEEN_SHADERS && row->size))
        refuse_shader(finder, row);
    else if (row->kind == ROW_UNKNOWN)
        read_other(finder, row);
    else if (finder->stage == IN_SHADER)
        read_code(finder, *row);
}

dumped_shader_list radv_find_shaders(struct transcript *transcript, uint32_t max_repeated)
{
    struct finder finder = {.transcript = transcript};
    for (struct span text = transcript->context.text; text.length;) {
        arena_spend(transcript->arena, 1);
        struct row row = radv_row_parse(cut_line(&text));
        read_row(&finder, &row);
        if (finder.repeated_words > max_repeated) {
            transcript_report(transcript, PROBLEM_LIMIT, &row,
                              arena_printf(transcript->arena,
                                           "the repetitions pass the limit of %u instructions; "
                                           "nothing was checked",
                                           max_repeated));
            return (dumped_shader_list){0};
        }
    }
    close_shader(&finder);
    return finder.shaders;
}
