/* Restrictions on what an instruction's registers hold. Only a proven breach is reported: most
 * addresses and masks cannot be known. */
#include "checks/hazard/hazard.h"
#include "checks/hazard/restrictions.h"

const struct rule misaligned_lds_rule = {
    .id = "hazard/lds-misaligned",
    .families = GFX101,
    .summary = "In WGP mode, an LDS access of several dwords is not aligned to its size",
    .explanation = "An access of 8 bytes needs a multiple of 8, and a wider one of 16. Use "
                   "narrower accesses, such as `ds_read2_b32`, or CU mode. It is reported where "
                   "the low bits of the address are known. A flat access gives a warning, if its "
                   "function names the LDS aperture.",
    .source = "LLVM, FeatureLDSMisalignedBug",
    .example_target = "gfx1010",
    .example = "v_lshlrev_b32 v0, 3, v0\n-ds_write_b64 v0, v[2:3] offset:4\n"
               "+ds_write2_b32 v0, v2, v3 offset0:1 offset1:2",
};

const struct rule scratch_carry_rule = {
    .id = "hazard/scratch-address-carry",
    .families = GFX11,
    .summary = "The low two bits of a scratch access's VGPR and SGPR carry when they are added",
    .explanation = "With both registers, the hardware swizzles the address wrongly if adding the "
                   "VGPR to the SGPR and the offset carries out of bit 1. Add them beforehand. It "
                   "is reported where those bits are known.",
    .source = "LLVM, GCNSubtarget.h, hasFlatScratchSVSSwizzleBug",
    .example_target = "gfx1100",
    .example = "s_mov_b32 s0, 2\nv_mov_b32 v0, 2\n-scratch_load_u8 v1, v0, s0\n"
               "+v_add_nc_u32 v0, s0, v0\n+scratch_load_u8 v1, v0, off",
};

const struct rule transpose_exec_rule = {
    .id = "hazard/global-transpose-exec",
    .families = GFX12,
    .summary = "A transposing global load runs with some lanes off",
    .explanation = "Lanes exchange what they load, so the result is undefined unless EXEC is full "
                   "or empty. It is reported where EXEC is known to lack a lane.",
    .source = "AMD's ISA manuals, \"WMMA Load-Transpose Instructions\" (RDNA4 11.6.2)",
    .example_target = "gfx1200",
    .example = "-s_mov_b32 exec_lo, 0xffff\n+s_mov_b32 exec_lo, -1\n"
               "global_load_tr_b64 v[2:3], v0, s[0:1]",
};

const struct rule lds_transpose_exec_rule = {
    .id = "hazard/transpose-partial-exec",
    .severity = SEVERITY_WARNING,
    .families = GFX950,
    .summary = "A transposing LDS load runs while EXEC lacks lanes",
    .explanation =
        "`ds_read_*_tr_*` moves data between lanes, and needs all of them. It is reported "
        "where EXEC is known to lack a lane. A strict check also reports it where the last "
        "write to EXEC in straight code applies a condition, which all lanes may share.",
    .source = "AMD's CDNA4 manual, 11.4",
    .example_target = "gfx950",
    .example = "-s_mov_b64 exec, 0xffff\n+s_mov_b64 exec, -1\nds_read_b64_tr_b16 v[2:3], v0",
};

const struct rule wmma_exec_rule = {
    .id = "hazard/wmma-partial-exec",
    .families = GFX125,
    .summary = "A WMMA runs with some lanes off",
    .explanation = "Its matrices are spread over all lanes, so EXEC must be full. It is reported "
                   "where EXEC is known to lack a lane.",
    .source = CDNA5("7.12"),
    .example_target = "gfx1250",
    .example = "-s_mov_b32 exec_lo, 0xffff\n+s_mov_b32 exec_lo, -1\n"
               "v_wmma_f32_16x16x32_f16 v[16:23], v[0:7], v[8:15], v[16:23]",
};

/* The low bits of a register plus an offset that are known to be set. */
static uint32_t ones_of_sum(const struct reg_state *state, const struct operand *operand,
                            int32_t offset)
{
    struct range range = regs_read(state, operand->first).range;
    uint32_t known = range.zeros | range.ones;
    return offset ? (range.ones + (uint32_t)offset) & known & ~(known + 1) : range.ones;
}

static unsigned bytes_of(const struct program *program, const struct insn *insn)
{
    if (insn->traits & T_DS)
        return insn->access_size;
    const struct operand *data =
        register_in(program, insn, insn->traits & T_STORE ? ROLE_DATA : ROLE_DST);
    return data && !(insn->traits & T_ATOMIC) ? 4U * data->count : 0;
}

static bool is_wide_in_wgp_mode(const struct analysis *analysis, const struct insn *insn)
{
    return insn->traits & (T_LOAD | T_STORE) && !(insn->traits & T_GDS) &&
           !analysis->target->cumode && bytes_of(analysis->program, insn) > 4 &&
           register_in(analysis->program, insn, ROLE_ADDRESS);
}

static bool names_lds_aperture(const struct analysis *analysis)
{
    return program_names_lds_aperture(analysis->program, analysis->function->first,
                                      analysis->function->end);
}

static bool is_misaligned(const struct reg_state *state, const struct insn *insn)
{
    return ones_of_sum(state, register_in(state->program, insn, ROLE_ADDRESS),
                       insn->traits & T_DS_PAIR ? 0 : insn->immediate) &
           (bytes_of(state->program, insn) > 8 ? 15 : 7);
}

static bool has_two_registers(const struct analysis *analysis, const struct insn *insn)
{
    return register_in(analysis->program, insn, ROLE_ADDRESS) &&
           register_in(analysis->program, insn, ROLE_BASE);
}

static bool carries(const struct reg_state *state, const struct insn *insn)
{
    uint32_t vector = ones_of_sum(state, register_in(state->program, insn, ROLE_ADDRESS), 0);
    uint32_t scalar =
        ones_of_sum(state, register_in(state->program, insn, ROLE_BASE), insn->immediate);
    return (vector & 3) + (scalar & 3) > 3;
}

static uint64_t lanes_of(const struct target *target)
{
    return target->wave == 64 ? UINT64_MAX : UINT32_MAX;
}

static bool lacks_lanes(const struct reg_state *state, const struct insn *insn)
{
    (void)insn;
    return ~regs_mask(state, REG_EXEC, false) & lanes_of(state->target);
}

static bool lacks_only_some_lanes(const struct reg_state *state, const struct insn *insn)
{
    return lacks_lanes(state, insn) && regs_mask(state, REG_EXEC, false) & lanes_of(state->target);
}

static bool changes_exec(const struct analysis *analysis)
{
    return analysis->traits & T_WRITES_EXEC;
}

#define ALL_LANES "set EXEC to all ones first"

static const struct value_restriction {
    const struct rule *rule;
    const char *message;
    struct insn_filter insn;
    bool (*is_broken)(const struct reg_state *state, const struct insn *insn);
    bool (*concerns)(const struct analysis *analysis); /* The function; NULL for any. */
    const char *advice;                                /* May be NULL. */
} rows[] = {
    {&misaligned_lds_rule,
     "the address of this LDS access is no multiple of its size",
     {.any = T_DS, .also = is_wide_in_wgp_mode},
     is_misaligned,
     NULL,
     NULL},
    {&misaligned_lds_rule,
     "the address of this flat access is no multiple of its size, and may be in LDS",
     {.any = T_FLAT, .also = is_wide_in_wgp_mode},
     is_misaligned,
     names_lds_aperture,
     NULL},
    {&scratch_carry_rule,
     "the parts of this scratch address carry out of their low two bits",
     {.any = T_SCRATCH, .also = has_two_registers},
     carries,
     NULL,
     NULL},
    {&transpose_exec_rule,
     "a transposing load needs all lanes, and EXEC lacks some",
     {.ops = {OP_GLOBAL_LOAD_TR}},
     lacks_only_some_lanes,
     changes_exec,
     ALL_LANES},
    {&lds_transpose_exec_rule,
     "a transposing load runs while EXEC lacks lanes",
     {.ops = {OP_DS_READ_TR}},
     lacks_lanes,
     changes_exec,
     ALL_LANES},
    {&wmma_exec_rule,
     "a WMMA needs all lanes, and EXEC lacks some",
     {.any = T_WMMA},
     lacks_only_some_lanes,
     changes_exec,
     ALL_LANES},
};

/* The values are worked out for the first row that needs them, and kept for the rest. */
static void check_row(const struct analysis *analysis, const struct value_restriction *row,
                      struct values *values, struct value_cursor **cursor)
{
    FOR_EACH(const struct node, node, &analysis->graph->nodes) {
        struct visit reporting = {.node = node, .reporting = true};
        for (uint32_t index = node->first; index < node->end; index++) {
            const struct insn *insn = analysis_insn(analysis, index);
            if (!filter_fits(&row->insn, insn) ||
                (row->insn.also && !row->insn.also(analysis, insn)))
                continue;
            if (!*cursor) {
                *values = values_of(analysis->scratch, analysis->program, analysis->target,
                                    &analysis->flow->lane_graph, VALUES_ALL);
                *cursor = value_cursor_new(analysis->scratch, values);
            }
            if (!row->is_broken(value_cursor_seek(*cursor, node, index), insn) ||
                !analysis_warning(analysis, &reporting, index, index))
                continue;
            struct finding *finding =
                analysis_report(analysis, row->rule, whole_insn(index, NULL), "%s", row->message);
            if (insn->traits & T_FLAT)
                finding->severity = SEVERITY_WARNING;
            finding->fix = row->advice;
            finding->demand = 1; /* A proven breach is kept over a suspected one. */
        }
    }
}

void check_known_values(const struct analysis *analysis)
{
    struct values values;
    struct value_cursor *cursor = NULL;
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (target_in(analysis->target, rows[i].rule->families) &&
            filter_may_fit(&rows[i].insn, analysis) && analysis_enables(analysis, rows[i].rule) &&
            (!rows[i].concerns || rows[i].concerns(analysis)))
            check_row(analysis, &rows[i], &values, &cursor);
}
