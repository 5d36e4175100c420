/* What one instruction may not do on gfx125x alone. */
#include "checks/hazard/restrictions.h"

static bool sleeps_forever(const struct analysis *analysis, const struct insn *insn)
{
    (void)analysis;
    return insn->immediate & SLEEP_FOREVER;
}

static const struct restriction rows[] = {
    {.rule = {.id = "hazard/cvt-scale-overlap",
              .families = GFX125,
              .summary = "A scaled conversion of 8 or 16 values overwrites one of its sources",
              .explanation = "The manual forbids this, although the assembler accepts it.",
              .source = CDNA5("7.6.3, and under each V_CVT_SCALE instruction"),
              .example_target = "gfx1250",
              .example = "-v_cvt_scale_pk8_f16_fp4 v[0:3], v0, v8\n"
                         "+v_cvt_scale_pk8_f16_fp4 v[0:3], v4, v8"},
     .message = " is both a source of the conversion and part of its result",
     .advice = "put the result in other registers",
     .insn = {.ops = {OP_V_CVT_SCALE_WIDE}, .operands = {READS, VECTORS, ~AS(DST)}},
     .offends = overlaps_result},

    {.rule = {.id = "hazard/block-load-overlap",
              .severity = SEVERITY_WARNING,
              .families = GFX12,
              .summary = "A block load's address lies among the 32 VGPRs that it may load",
              .explanation = "It must not load into its own address. That is harmless only if the "
                             "register's bit in M0 is clear.",
              .source = "AMD's RDNA4 and CDNA5 manuals, \"Block VGPR Load & Store\"",
              .example_target = "gfx1250",
              .example = "-global_load_block v[0:31], v[2:3], off\n"
                         "+global_load_block v[0:31], v[32:33], off"},
     .message = " is the address of a block load that may overwrite it",
     .advice = "keep the address outside the block",
     .insn = {.ops = {OP_LOAD_BLOCK}, .operands = {READS, VECTORS, AS(ADDRESS)}},
     .offends = overlaps_result},

    {.rule = {.id = "hazard/monitor-sleep-forever",
              .severity = SEVERITY_WARNING,
              .families = GFX125,
              .disputed = "section 10.10 of the CDNA5 manual and later LLVM forbid this, but the "
                          "manual's Table 15 says how to do it",
              .summary = "`s_monitor_sleep` has no time limit",
              .explanation =
                  "The manual calls this unsafe: if the wake-up is lost, the wave hangs. "
                  "Give it a count, and poll again.",
              .source = CDNA5("10.10") "; LLVM after release 22, GCNFeatures.td, NoSleepForever",
              .example_target = "gfx1250",
              .example = "-s_monitor_sleep 0x8000\n+s_monitor_sleep 127"},
     .message = "`s_monitor_sleep` may never wake up",
     .advice = "clear bit 15, and sleep again in a loop",
     .insn = {.ops = {OP_S_MONITOR_SLEEP}, .also = sleeps_forever}},
};

const struct restriction_table gfx1250_restrictions = {rows, COUNT_OF(rows)};
