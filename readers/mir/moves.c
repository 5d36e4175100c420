/* Copies and spills, which become one instruction for each 32-bit register. */
#include "readers/mir/reader.h"

static struct mir_register part_of(struct mir_register reg, unsigned index)
{
    if (reg.numbered) {
        reg.first += index;
        reg.number += index;
        reg.count = 1;
    }
    return reg;
}

/* `format` holds a `%` for each register in turn. */
static bool emit(struct mir_reader *reader, const char *format, struct mir_register first,
                 struct mir_register second)
{
    reader->assembly.count = 0;
    for (unsigned written = 0; *format; format++) {
        if (*format == '%')
            mir_register_write(reader->arena, &reader->assembly, written++ ? second : first);
        else
            text_append(reader->arena, &reader->assembly, (struct span){format, 1});
    }
    return mir_assemble(reader);
}

static const char *move_between(const struct target *target, struct mir_register to,
                                struct mir_register from)
{
    if (to.first >= REG_AGPR && to.first < REG_END) {
        if (from.first < REG_AGPR || from.first >= REG_END)
            return "v_accvgpr_write_b32 %, %";
        return "v_accvgpr_mov_b32 %, %";
    }
    if (!reg_is_vector(to.first))
        return to.count == 2 ? "s_mov_b64 %, %" : "s_mov_b32 %, %";
    if (from.first >= REG_AGPR && from.first < REG_END)
        return "v_accvgpr_read_b32 %, %";
    return to.halves != HALF_BOTH && target_in(target, GFX11 | GFX12) ? "v_mov_b16 %, %"
                                                                      : "v_mov_b32 %, %";
}

/* A named pair, such as `vcc`, has names for its halves too. */
static struct mir_register source_part(struct arena *arena, struct mir_register reg, unsigned index)
{
    if (!reg.numbered && reg.count == 2)
        reg.name = reg_name(arena, reg.first + index, 1, HALF_BOTH);
    return part_of(reg, index);
}

bool mir_lower_copy(struct mir_reader *reader)
{
    const struct mir_instruction *instruction = &reader->instruction;
    struct mir_register to, from = {.first = REG_OPAQUE, .halves = HALF_BOTH, .name = "0.5"};
    bool constant = instruction->count > 1 && !span_has_prefix(instruction->operands[1], "$");
    if (!mir_register_at(reader, 0, &to) || (!constant && !mir_register_at(reader, 1, &from)))
        return false;
    if (to.first == from.first && to.halves == from.halves)
        return true;
    reader->origin.operands[0] = 1;
    reader->origin.operands[1] = 2;
    if (to.first == REG_SCC)
        return emit(reader, from.count == 2 ? "s_cmp_lg_u64 %, 0" : "s_cmp_lg_u32 %, 0", from, to);
    if (from.first == REG_SCC && !reg_is_vector(to.first))
        return emit(reader, to.count == 2 ? "s_cselect_b64 %, 1, 0" : "s_cselect_b32 %, 1, 0", to,
                    from);
    bool widened = to.halves != HALF_BOTH && !target_in(&reader->target, GFX11 | GFX12);
    if (!target_in(&reader->target, GFX11 | GFX12))
        to.halves = from.halves = HALF_BOTH;
    uint32_t first = reader->reading->program.insns.count;
    if (!reg_is_vector(to.first) && to.count == 2)
        return emit(reader, move_between(&reader->target, to, from), to, from);
    for (unsigned i = 0; i < to.count; i++) {
        /* Tuples that overlap are copied from the end that is safe. */
        unsigned part = to.first > from.first ? to.count - 1 - i : i;
        struct mir_register result = part_of(to, part);
        if (!emit(reader, move_between(&reader->target, result, from), result,
                  source_part(reader->arena, from, part)))
            return false;
    }
    if (widened || span_is(instruction->opcode, "WWM_COPY"))
        mir_mark_inexact(reader, first);
    return true;
}

/* The operands are the data, the slot and the stack pointer. The scratch descriptor is not among
 * them, so a register that the compiler never allocates stands for it. */
bool mir_lower_spill(struct mir_reader *reader)
{
    struct mir_register data, base;
    if (!mir_register_at(reader, 0, &data) || !mir_register_at(reader, 2, &base))
        return false;
    bool flat = target_in(&reader->target, GFX942_UP | GFX11 | GFX12);
    const char *save =
        flat ? "scratch_store_dword off, %, %" : "buffer_store_dword %, off, ttmp[4:7], %";
    const char *restore =
        flat ? "scratch_load_dword %, off, %" : "buffer_load_dword %, off, ttmp[4:7], %";
    data.halves = HALF_BOTH;
    reader->origin.operands[flat && !reader->instruction.results] = 1;
    for (unsigned i = 0; i < data.count; i++) {
        if (!emit(reader, reader->instruction.results ? restore : save, part_of(data, i), base))
            return false;
        if (!flat)
            program_set_intent(&reader->reading->program, (struct intent){.spaces = SPACE_SCRATCH});
    }
    return true;
}
