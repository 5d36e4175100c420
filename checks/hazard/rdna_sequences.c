/* Orders of instructions that the RDNA manuals forbid. */
#include "checks/hazard/table.h"

static unsigned reads_what_was_set(const struct hazard_pair *pair)
{
    unsigned id = hwreg_id(pair->second);
    return id == HWREG_STATE_PRIV || (id == HWREG_STATUS && pair->first->op == OP_S_SETHALT);
}

static const struct hazard rows[] = {
    {.rule = {.id = "hazard/smem-invalidate-group",
              .severity = SEVERITY_WARNING,
              .families = GFX10_UP,
              .summary = "A scalar cache invalidate adjoins another scalar memory instruction",
              .explanation = "Scalar memory instructions that follow one another are issued as a "
                             "group, and an invalidate must be a group by itself. Any other "
                             "instruction parts them. The manuals do not say what goes wrong.",
              .source = "AMD's ISA manuals: RDNA1 and RDNA2 7.4; RDNA3, RDNA4 and CDNA5 8.3",
              .example_target = "gfx1100",
              .example = "s_load_b32 s4, s[0:1], 0x0\n+s_nop 0\ns_dcache_inv"},
     .message = "a scalar memory instruction directly follows a scalar cache invalidate",
     .first = {.ops = {OP_S_DCACHE_INV}},
     .second = {.any = T_SMEM, .none = T_LOAD}, /* A load needs a wait, which parts them. */
     .distance = 1},
    {.message = "a scalar cache invalidate directly follows a scalar memory instruction",
     .first = {.any = T_SMEM},
     .second = {.ops = {OP_S_DCACHE_INV}},
     .distance = 1},

    {.rule = {.id = "hazard/setreg-adjacent",
              .severity = SEVERITY_WARNING,
              .families = GFX10,
              .disputed = "the RDNA1 and RDNA2 manuals demand this in 5.8, and say in 4.5 that no "
                          "`s_nop` is ever needed",
              .summary = "A hardware register is set by two instructions in a row",
              .explanation = "The second `s_setreg` needs 1 wait state.",
              .source = "AMD's ISA manuals: RDNA1 and RDNA2 5.8",
              .example_target = "gfx1030",
              .example = "s_setreg_b32 hwreg(HW_REG_MODE, 0, 4), s0\n+s_nop 0\n"
                         "s_setreg_b32 hwreg(HW_REG_MODE, 4, 4), s1"},
     .message = "a hardware register is set again directly after `s_setreg` wrote it",
     .first = {SETREG_OPS},
     .second = {SETREG_OPS},
     .distance = 1,
     .distance_of = if_same_hwreg},

    {.rule = {.id = "hazard/wave-state-getreg",
              .families = GFX120,
              .summary = "`s_getreg` reads the wave's state directly after it was changed",
              .explanation = "STATE_PRIV needs 1 wait state after `s_setprio` or `s_sethalt`, and "
                             "STATUS after `s_sethalt`.",
              .source = "AMD's RDNA4 ISA manual, 5.7.2",
              .example_target = "gfx1200",
              .example = "s_setprio 1\n+s_nop 0\ns_getreg_b32 s0, hwreg(HW_REG_STATE_PRIV)"},
     .message = "`s_getreg` may not see the change that the instruction before it made",
     .first = {.ops = {OP_S_SETPRIO, OP_S_SETHALT}},
     .second = {.ops = {OP_S_GETREG}},
     .distance = 1,
     .distance_of = reads_what_was_set},

    {.rule = {.id = "hazard/message-vccz",
              .families = GFX11 | GFX12,
              .summary = "A branch tests VCCZ after `s_sendmsg_rtn` wrote VCC",
              .explanation = "The message's answer leaves the VCCZ bit undefined. Any later write "
                             "to VCC sets it again.",
              .source = "AMD's ISA manuals from RDNA3 on, S_SENDMSG_RTN_B32",
              .example_target = "gfx1100",
              .example = "s_sendmsg_rtn_b64 vcc, sendmsg(MSG_RTN_GET_REALTIME)\n"
                         "s_waitcnt lgkmcnt(0)\n+s_mov_b64 vcc, vcc\ns_cbranch_vccz done\ndone:"},
     .message = "the branch tests a VCCZ bit that `s_sendmsg_rtn` left undefined",
     .first = {.ops = {OP_S_SENDMSG_RTN}, .operands = {WRITES, VCC}},
     .second = {.ops = {OP_S_CBRANCH_VCCZ, OP_S_CBRANCH_VCCNZ}, .operands = {READS, VCC}},
     .between = {.any = T_SALU | T_VALU | T_SMEM, .operands = {WRITES, VCC}},
     .unless_between = true,
     UNTIL(0),
     .remedy = REMEDY_REWRITE_VCC},
};

const struct hazard_table rdna_sequences = {rows, COUNT_OF(rows)};
