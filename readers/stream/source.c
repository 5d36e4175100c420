#include "readers/stream/source.h"

#include "readers/source/frames.h"
#include "readers/syntax/syntax.h"
#include "readers/text/characters.h"

struct place stream_place(const struct stream_map *map, const struct sent *sent, struct span marked)
{
    const char *file = json_string_value(json_object_get(sent->location, "file"));
    return (struct place){
        .file = file ? file : map->name,
        .line = (uint32_t)json_integer_value(json_object_get(sent->location, "line")),
        .column = (uint32_t)json_integer_value(json_object_get(sent->location, "column")),
        .index = sent->index,
        .excerpt = sent->text,
        .mark_start = (uint32_t)(marked.data - sent->text.data),
        .mark_end = (uint32_t)(span_end(marked) - sent->text.data),
    };
}

struct place stream_locate(const struct reading *reading, uint32_t insn, unsigned position)
{
    const struct stream_map *map = reading->source_map;
    const struct program *program = &reading->program;
    const struct sent *sent = &map->sent.items[insn];
    struct span marked = sent->text;
    if (position != POSITION_NONE && !(program->insns.items[insn].traits & T_PSEUDO))
        marked = syntax_operand_span(program->arena, program->functions.items->target.processor,
                                     marked, position);
    struct place place = stream_place(map, sent, marked);
    const json_t *file = json_object_get(sent->location, "file");
    struct source_frame frame = {
        .file = json_string_length(file) <= LONGEST_PATH ? json_string_value(file) : NULL,
        .line = place.line,
        .column = place.column,
    };
    place.source = source_frame_add(program->arena, frame);
    return place;
}

bool stream_edit(const struct reading *reading, const struct fix_step *step, struct edit *edit)
{
    const struct stream_map *map = reading->source_map;
    const struct program *program = &reading->program;
    const struct sent *sent = &map->sent.items[step->insn];
    const struct insn *insn = &program->insns.items[step->insn];
    if (sent->index == NO_INDEX || insn->op == OP_UNREAD)
        return false;
    *edit = (struct edit){.index = sent->index, .text = step->text};
    if (step->action == FIX_INSERT)
        return true;
    /* Before the next instruction would be after its label, and so on other paths too. */
    if (step->action == FIX_INSERT_AFTER && step->insn + 1 < program->insns.count &&
        !(insn[1].marks & MARK_LABEL)) {
        edit->index++;
        return true;
    }
    if (insn->traits & T_PSEUDO)
        return false;
    edit->replaces = true;
    if (step->action == FIX_INSERT_AFTER)
        edit->text = arena_printf(program->arena, "%s\n%s",
                                  arena_string(program->arena, sent->text), step->text);
    else if (step->action == FIX_MODIFIER)
        edit->text = syntax_with_modifiers(program->arena, sent->text, step->text);
    return true;
}
