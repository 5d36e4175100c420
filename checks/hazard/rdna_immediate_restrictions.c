/* Which offsets and other immediates one instruction may not have on gfx10 and later. */
#include "checks/hazard/restrictions.h"

static bool may_offset_global(const struct analysis *analysis, const struct insn *insn)
{
    const struct intent *intent = program_intent(analysis->program, index_of(analysis, insn));
    return insn->immediate && (!intent || !intent->spaces || intent->spaces & SPACE_GLOBAL);
}

static bool has_negative_odd_offset(const struct analysis *analysis, const struct insn *insn)
{
    return insn->immediate < 0 && insn->immediate & 3 &&
           register_in(analysis->program, insn, ROLE_ADDRESS);
}

static bool is_below_buffer(const struct analysis *analysis, const struct insn *insn)
{
    return insn->immediate < 0 && register_in(analysis->program, insn, ROLE_DESCRIPTOR);
}

static bool is_below_base(const struct analysis *analysis, const struct insn *insn)
{
    return insn->immediate < 0 && register_in(analysis->program, insn, ROLE_BASE) &&
           !register_in(analysis->program, insn, ROLE_OFFSET);
}

static bool has_negative_address(const struct analysis *analysis, const struct insn *insn)
{
    return insn->immediate < 0 && !register_in(analysis->program, insn, ROLE_ADDRESS) &&
           !register_in(analysis->program, insn, ROLE_BASE);
}

/* gfx11 asks this of the form with an SGPR, and gfx12 of the form with no register. */
static bool has_unaligned_offset(const struct analysis *analysis, const struct insn *insn)
{
    const struct operand *data =
        program_operand(analysis->program, insn, insn->traits & T_LOAD ? ROLE_DST : ROLE_DATA);
    return data && (data->count == 2 || data->count == 4) &&
           insn->immediate & (data->count * 4 - 1) &&
           !register_in(analysis->program, insn, ROLE_ADDRESS) &&
           !register_in(analysis->program, insn, ROLE_BASE) != target_in(analysis->target, GFX11);
}

static bool has_bad_counter_offset(const struct analysis *analysis, const struct insn *insn)
{
    (void)analysis;
    return insn->immediate & 3;
}

static bool has_reserved_immediate(const struct analysis *analysis, const struct insn *insn)
{
    unsigned value = (unsigned)insn->immediate;
    switch (insn->op) {
    case OP_S_INST_PREFETCH:
        return !value || value > 3;
    case OP_S_TRAP:
        return !(value & (target_in(analysis->target, GFX12) ? 0xf : 0xff));
    case OP_S_DELAY_ALU:
        return (value & 15) > 11 || (value >> 4 & 7) > 5 || (value >> 7 & 15) > 11;
    default:
        return false;
    }
}

/* A bit for each code of s_sendmsg, and of s_sendmsg_rtn from 0x80 on, that a manual lists or LLVM
 * has a name for. */
static const struct {
    unsigned families;
    uint8_t mask;
    uint32_t plain, returning;
} messages[] = {
    {GFX10, 0x0f, 0xfffe, 0},
    {GFX11, 0xff, 0x026e, 0x0000007f},
    {GFX120, 0xff, 0x020e, 0x000000ff},
    {GFX_ALL, 0xff, 0x061a, 0x010001ff},
};

static bool has_reserved_message(const struct analysis *analysis, const struct insn *insn)
{
    size_t row = 0;
    while (!target_in(analysis->target, messages[row].families))
        row++;
    bool returns = insn->op == OP_S_SENDMSG_RTN;
    unsigned code = ((unsigned)insn->immediate & messages[row].mask) ^ (returns ? 0x80 : 0);
    return code >= 32 || !((returns ? messages[row].returning : messages[row].plain) >> code & 1);
}

static const struct restriction rows[] = {
    {.rule = {.id = "hazard/flat-offset",
              .severity = SEVERITY_WARNING,
              .families = GFX101,
              .summary = "A flat access has an offset, which is dropped for global memory",
              .explanation = "The offset counts only where the address is in LDS or scratch. An "
                             "access whose stated address space is not global is not reported.",
              .source = "LLVM, FeatureFlatSegmentOffsetBug",
              .example_target = "gfx1010",
              .example = "-flat_store_dword v[0:1], v2 offset:16\n"
                         "+global_store_dword v[0:1], v2, off offset:16"},
     .message = "the offset is ignored if this access reaches global memory",
     .advice = "add the offset to the address, or use a `global_` instruction",
     .insn = {.any = T_FLAT, .also = may_offset_global}},

    {.rule = {.id = "hazard/unsupported-offset",
              .families = GFX10_UP,
              .summary =
                  "A memory instruction has an offset that it can encode but does not support",
              .explanation =
                  "A scratch address may not be negative, nor may a buffer's immediate offset. On "
                  "gfx10.1, a scratch access through a VGPR reaches the wrong place if its offset "
                  "is negative and no multiple of 4. `ds_append` and `ds_consume` need a multiple "
                  "of 4. A strict check also reports a scalar load whose only offset is negative, "
                  "and a wide scratch access without a VGPR whose offset is no multiple of its "
                  "size.",
              .source =
                  "AMD's ISA manuals: RDNA2 7.2.1, RDNA3 and RDNA4 8.1.1 and 11.2, RDNA4 9.1, "
                  "DS_CONSUME; LLVM, FeatureNegativeUnalignedScratchOffsetBug",
              .example_target = "gfx1010",
              .example = "-scratch_load_ubyte v1, v0, off offset:-1\n+v_add_nc_u32 v0, -1, v0\n"
                         "+scratch_load_ubyte v1, v0, off"},
     .message = "a buffer's immediate offset may not be negative",
     .insn = {.any = T_SMEM | T_BUFFER, .also = is_below_buffer}},
    {.message = "a scalar load's offsets may not add up to a negative number",
     .advice = "add the offset to the address",
     .insn = {.all = T_SMEM | T_LOAD, .also = is_below_base},
     .disputed = "AMD's manual demands this; rocSPARSE ships with such loads"},
    {.message = "a scratch address may not be negative",
     .insn = {.any = T_SCRATCH, .also = has_negative_address}},
    {.message =
         "a negative offset that is no multiple of 4 makes this access reach the wrong place",
     .advice = "add the offset to the address",
     .insn = {.any = T_SCRATCH, .also = has_negative_odd_offset},
     .only_on = GFX101},
    {.message = "the offset of this scratch access is no multiple of its size",
     .insn = {.any = T_SCRATCH, .also = has_unaligned_offset},
     .only_on = GFX11 | GFX120,
     .disputed = "AMD's manual (11.2) demands this; LLVM 22 aligns such accesses to 4 bytes"},
    {.message = "the offset of an append or consume counter must be a multiple of 4",
     .insn = {.ops = {OP_DS_APPEND}, .also = has_bad_counter_offset}},

    {.rule = {.id = "hazard/reserved-immediate",
              .severity = SEVERITY_WARNING,
              .families = GFX10_UP,
              .summary = "An instruction's immediate has a reserved value",
              .explanation = "That is a message which neither the manual nor LLVM knows, trap 0, a "
                             "prefetch distance other than 1 to 3, or an `s_delay_alu` code that "
                             "has no meaning.",
              .source = "AMD's ISA manuals: \"Send Message Types\", S_TRAP, S_DELAY_ALU, "
                        "S_INST_PREFETCH and S_SET_INST_PREFETCH_DISTANCE",
              .example_target = "gfx1030",
              .example = "-s_inst_prefetch 0\n+s_inst_prefetch 1"},
     .message = "this value of the immediate is reserved",
     .insn = {.ops = {OP_S_INST_PREFETCH, OP_S_TRAP, OP_S_DELAY_ALU},
              .also = has_reserved_immediate}},
    {.message = "this processor has no such message",
     .insn = {.ops = {OP_S_SENDMSG, OP_S_SENDMSG_RTN}, .also = has_reserved_message}},
};

const struct restriction_table rdna_immediate_restrictions = {rows, COUNT_OF(rows)};
