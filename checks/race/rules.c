#include "checks/race/rules.h"

#include "checks/checks.h"
#include "checks/wait/wait_ctx.h"

#define EXECUTION_MODEL "AMD's ISA manuals, \"Barriers\"; LLVM, AMDGPUExecutionSynchronization"
#define TWO_WAVES "gfx942 workgroup=128"
/* v1 is the work-item's own word, and v2 that of one in the other wave. */
#define ADDRESSES "v_lshlrev_b32 v1, 2, v0\nv_xor_b32 v2, 0x100, v1\n"
#define USE_RESULT "s_waitcnt lgkmcnt(0)\nglobal_store_dword v1, v3, s[0:1]\ns_endpgm"

static const struct rule rules[RACE_OWN_COPY] = {
    [RACE_MISSING_BARRIER] =
        {.id = "race/missing-barrier",
         .families = GFX_ALL,
         .summary = "Two waves touch one byte of LDS, one writes, and no barrier orders them",
         .explanation =
             "Waves run at their own pace, so either access may come first. Put a barrier between "
             "the two, where every wave reaches it, and wait for the earlier access before it. If "
             "the waves were meant to use different bytes, the fault is in an address or a buffer "
             "index. If both accesses are atomic in the source, say so with a comment such as "
             "`wavelint: ordering=monotonic scope=workgroup`.",
         .source = EXECUTION_MODEL,
         .example_target = TWO_WAVES,
         .example = ADDRESSES "ds_write_b32 v1, v0\n"
                              "+s_waitcnt lgkmcnt(0)\n"
                              "+s_barrier\n"
                              "ds_read_b32 v3, v2\n" USE_RESULT},
    [RACE_MISSING_WAIT] =
        {.id = "race/missing-wait",
         .families = GFX_ALL,
         .summary =
             "A barrier should order a copy and another wave's access, but one is unfinished",
         .explanation =
             "A barrier waits for waves, not for their memory operations. A copy to LDS that is in "
             "flight there may land after another wave has read the bytes, and a read that is in "
             "flight may see another wave's copy. Wait for the earlier access before the barrier.",
         .source = EXECUTION_MODEL "; ROCm/rocm-libraries pull request 10653",
         .example_target = TWO_WAVES,
         .example = ADDRESSES "s_nop 0\n"
                              "v_readfirstlane_b32 s4, v1\n"
                              "s_mov_b32 m0, s4\n"
                              "s_nop 0\n"
                              "global_load_lds_dword v1, s[0:1]\n"
                              "+s_waitcnt vmcnt(0)\n"
                              "s_barrier\n"
                              "ds_read_b32 v3, v2\n" USE_RESULT},
    [RACE_DS_IN_FLIGHT] =
        {.id = "race/ds-in-flight",
         .severity = SEVERITY_WARNING,
         .families = GFX_ALL,
         .summary = "A DS instruction is unfinished at the barrier that orders it before another",
         .explanation =
             "LLVM's memory model says that LDS may reorder the operations of different waves, and "
             "AMD's emulator counts this as a race. Yet llc leaves the wait out for some fences, "
             "and no failure on hardware is known, so this is a warning. Wait for the earlier "
             "access before the barrier.",
         .source = "LLVM 22, AMDGPUUsage, \"Memory Model GFX90A\"; ROCm's rocjitsu",
         .example_target = TWO_WAVES,
         .example = ADDRESSES "ds_write_b32 v1, v0\n"
                              "+s_waitcnt lgkmcnt(0)\n"
                              "s_barrier\n"
                              "ds_read_b32 v3, v2\n" USE_RESULT},
    [RACE_SAME_BYTES] =
        {.id = "race/same-bytes",
         .families = GFX_ALL,
         .summary = "One instruction writes different data to the same LDS bytes in two waves",
         .explanation =
             "Either wave's data may be left, and no barrier can come between them. Give each wave "
             "its own bytes, let only one wave write, or use an atomic. Writes of identical data "
             "are not reported.",
         .source = EXECUTION_MODEL,
         .example_target = TWO_WAVES,
         .example = "-v_and_b32 v1, 63, v0\n"
                    "+v_and_b32 v1, 127, v0\n"
                    "v_lshlrev_b32 v1, 2, v1\n"
                    "ds_write_b32 v1, v0\n"
                    "s_endpgm"},
    [RACE_NOT_COVERED] =
        {.id = "race/not-covered",
         .severity = SEVERITY_NOTE,
         .families = GFX_ALL,
         .summary = "Some LDS accesses of a kernel were not checked for races",
         .explanation =
             "Races are found by running the work-group with concrete arguments. That needs its "
             "size, and addresses that do not depend on data. The note says what stood in the way "
             "and what would help. It changes no exit status.",
         .source = "The limits of this checker",
         .example_target = "gfx942",
         .example = "+; wavelint: workgroup=128\n" ADDRESSES "ds_write_b32 v1, v0\n"
                    "s_waitcnt lgkmcnt(0)\n"
                    "s_barrier\n"
                    "ds_read_b32 v3, v2\n" USE_RESULT},
};

static const struct rule overrun = {
    .id = "state/lds-out-of-range",
    .families = GFX_ALL,
    .summary = "A lane accesses LDS past the end of the work-group's allocation",
    .explanation =
        "The hardware drops such a write, and such a read gives zero. Allocate more, or mend the "
        "address. The allocation is the descriptor's size and what `--lds` adds, in whole "
        "granules. Without `--lds`, an instruction that stays wholly past the descriptor's size is "
        "taken to use dynamic LDS. Lanes that are sent far out of range, to turn them off, are not "
        "reported.",
    .source = "AMD's ISA manuals, \"LDS Allocation\" and \"Out-of-Range Behavior\"",
    .example_target = TWO_WAVES " lds=512",
    .example = "-v_lshlrev_b32 v1, 3, v0\n"
               "+v_lshlrev_b32 v1, 2, v0\n"
               "ds_write_b32 v1, v0\n"
               "s_endpgm"};

const struct rule *overrun_rule(void)
{
    return &overrun;
}

const struct rule *race_rule(enum race_kind kind)
{
    return kind == RACE_OWN_COPY ? &wait_rules[FAULT_COPY_OVERLAP].rule : &rules[kind];
}

const struct rule *race_rule_at(size_t index)
{
    return index < COUNT_OF(rules) ? &rules[index] : index == COUNT_OF(rules) ? &overrun : NULL;
}
