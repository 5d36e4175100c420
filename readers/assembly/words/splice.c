/* Puts decoded words in their placeholders' stead, and renumbers what refers to instructions. */
#include "readers/assembly/reader.h"

struct splicer {
    struct reader *reader;
    struct section *section;
    struct program old;
    origin_list old_origins;
    uint32_t *numbers; /* By old instruction: the first new one that is not before it. */
};

static void append(struct splicer *splice, uint32_t old, const struct insn *insn,
                   const struct operand *operands, const struct decoded *decoded)
{
    struct section *section = splice->section;
    struct arena *arena = splice->reader->arena;
    arena_spend(arena, 1);
    program_append(&section->code, insn, operands);
    *VECTOR_PUSH(arena, &section->origins) = splice->old_origins.items[old];
    *VECTOR_PUSH(arena, &section->words.by_insn) = decoded;
}

static void append_unread(struct splicer *splice, uint32_t old, uint32_t address, uint8_t marks)
{
    struct insn unread = {.traits = T_PSEUDO, .op = OP_UNREAD, .address = address, .marks = marks};
    splice->section->has_unknown_layout = true;
    append(splice, old, &unread, NULL, NULL);
}

static void append_decoded(struct splicer *splice, uint32_t old, const struct decoded *decoded,
                           uint32_t address, uint8_t marks)
{
    struct reader *reader = splice->reader;
    struct insn insn = decoded->insn;
    insn.address = address;
    insn.marks = marks;
    if (decoded->branches)
        *VECTOR_PUSH(reader->arena, &reader->links) =
            (struct link){.section = splice->section->number,
                          .insn = splice->section->code.insns.count,
                          .is_branch = true,
                          .words = (int16_t)decoded->branch_words};
    /* Distances from an encoded s_getpc are plain numbers. */
    splice->section->has_unknown_layout |= insn.op == OP_S_GETPC;
    reader->reading->instruction_count++;
    append(splice, old, &insn, decoded->operands, decoded);
}

static void append_datum(struct splicer *splice, const struct datum *datum)
{
    const struct words *words = &splice->section->words;
    if (datum->unread)
        append_unread(splice, datum->insn, datum->address,
                      splice->old.insns.items[datum->insn].marks);
    for (uint32_t at = -datum->address % 4; !datum->opaque && at < datum->size; at += 4) {
        uint32_t word = (datum->offset + at) / 4;
        uint8_t state = words->states[word];
        uint8_t marks = at ? 0 : splice->old.insns.items[datum->insn].marks;
        if (state == WORD_FAILED)
            append_unread(splice, datum->insn, datum->address + at, marks);
        else if (state == WORD_REACHED || state == WORD_UNPROVEN)
            append_decoded(splice, datum->insn, words->decoded[word], datum->address + at,
                           marks | (state == WORD_UNPROVEN ? MARK_UNPROVEN : 0));
    }
}

static void copy_instructions(struct splicer *splice)
{
    struct program *code = &splice->section->code;
    const struct words *words = &splice->section->words;
    uint32_t datum = 0;
    for (uint32_t i = 0; i < splice->old.insns.count; i++) {
        const struct insn *insn = &splice->old.insns.items[i];
        splice->numbers[i] = code->insns.count;
        if (datum < words->data.count && words->data.items[datum].insn == i) {
            append_datum(splice, &words->data.items[datum++]);
            continue;
        }
        append(splice, i, insn, splice->old.operands.items + insn->operands, NULL);
        if (insn->marks & MARK_INTENT)
            program_set_intent(code, *program_intent(&splice->old, i));
    }
    splice->numbers[splice->old.insns.count] = code->insns.count;
}

static void renumber_label(const struct splicer *splice, struct definition *label)
{
    uint32_t old = label->at.insn, new = splice->numbers[old];
    label->at.insn = new;
    label->on_data =
        old < splice->old.insns.count &&
        (new == splice->numbers[old + 1] ||
         splice->section->code.insns.items[new].address != splice->old.insns.items[old].address);
}

void words_splice(struct reader *reader, struct section *section)
{
    uint32_t link_count = reader->links.count;
    struct splicer splice = {
        .reader = reader,
        .section = section,
        .old = section->code,
        .old_origins = section->origins,
        .numbers = ARENA_NEW(reader->arena, uint32_t, (size_t)section->code.insns.count + 1),
    };
    section->code = (struct program){.arena = reader->arena};
    section->origins = (origin_list){0};
    copy_instructions(&splice);
    for (uint32_t i = 0; i < link_count; i++)
        if (reader->links.items[i].section == section->number)
            reader->links.items[i].insn = splice.numbers[reader->links.items[i].insn];
    for (uint32_t i = 0; i < section->words.labels.count; i++)
        renumber_label(&splice, section->words.labels.items[i]);
    FOR_EACH(struct allowance, allowance, &section->allowances) {
        allowance->first = splice.numbers[allowance->first];
        allowance->end = splice.numbers[allowance->end];
    }
    FOR_EACH(struct launch_mark, mark, &section->launches)
        mark->insn = splice.numbers[mark->insn];
    FOR_EACH(struct padding, padding, &section->paddings)
        padding->insn = splice.numbers[padding->insn];
    if (reader->reading->instruction_count > reader->options->max_instructions)
        problems_add_too_long(reader->reading, reader_place(reader, (struct mentioned){0}),
                              reader->options->max_instructions);
}

static struct place locate_word(const struct reading *reading, uint32_t insn, unsigned position)
{
    const struct decoded *decoded = ((struct source_map *)reading->source_map)->decoded[insn];
    if (!decoded)
        return source_locate(reading, insn, position);
    struct place place = source_locate(reading, insn, POSITION_NONE);
    struct span marked = syntax_operand_span(
        reading->program.arena, program_function_of(&reading->program, insn)->target.processor,
        decoded_text(decoded), position);
    place.excerpt = decoded_text(decoded);
    place.mark_start = (uint32_t)(marked.data - place.excerpt.data);
    place.mark_end = place.mark_start + (uint32_t)marked.length;
    return place;
}

static bool edit_text_only(const struct reading *reading, const struct fix_step *step,
                           struct edit *edit)
{
    return !((struct source_map *)reading->source_map)->decoded[step->insn] &&
           source_edit(reading, step, edit);
}

void words_publish(struct reader *reader, const struct placement *placements)
{
    struct source_map *map = reader->map;
    for (uint32_t i = 0; i < reader->code_sections.count; i++) {
        const struct words *words = &reader->code_sections.items[i]->words;
        if (!words->by_insn.count)
            continue;
        if (!map->decoded)
            map->decoded = ARENA_NEW(reader->arena, const struct decoded *,
                                     reader->reading->program.insns.count);
        for (uint32_t k = 0; k < words->by_insn.count; k++)
            map->decoded[placements[i].first + k] = words->by_insn.items[k];
        reader->reading->locate = locate_word;
        reader->reading->edit = edit_text_only;
    }
}
