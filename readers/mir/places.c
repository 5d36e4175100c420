/* Keeps each instruction and each problem together with its place in the file. */
#include "readers/mir/reader.h"

struct place mir_place(const struct mir_reader *reader, struct span where)
{
    return place_in_file(reader->arena, &reader->map->context, where);
}

bool mir_fail(struct mir_reader *reader, enum problem kind, struct span where, const char *format,
              ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vprintf(reader->arena, format, arguments);
    va_end(arguments);
    problems_add(reader->reading, kind, mir_place(reader, where), message);
    return false;
}

void mir_append(struct mir_reader *reader, struct insn insn, const struct operand *operands)
{
    insn.address = reader->address;
    reader->address += insn.op == OP_UNREAD ? 4 : insn.size;
    program_append(&reader->reading->program, &insn, operands);
    *VECTOR_PUSH(reader->arena, &reader->map->origins) = reader->origin;
}

void mir_append_pseudo(struct mir_reader *reader, enum op op)
{
    mir_append(reader, (struct insn){.traits = T_PSEUDO, .op = op}, NULL);
}

struct place mir_locate(const struct reading *reading, uint32_t insn, unsigned position)
{
    struct mir_map *map = reading->source_map;
    const struct mir_origin *origin = &map->origins.items[insn];
    struct span marked = origin->text;
    if (position < POSITION_NONE && origin->operands[position]) {
        struct mir_instruction instruction;
        mir_split(origin->text, &instruction);
        marked = instruction.operands[origin->operands[position] - 1];
    }
    struct place place = place_in_file(reading->program.arena, &map->context, marked);
    place.source = mir_source_of(map, origin->text);
    place.author = span_holds(origin->text, "INLINEASM") ? AUTHOR_INLINE_ASM : AUTHOR_COMPILER;
    return place;
}
