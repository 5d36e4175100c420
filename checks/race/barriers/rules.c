#include "checks/race/barriers/rules.h"

#include "model/target.h"

#define SPLIT_BARRIERS                                                                             \
    "AMD's RDNA4 and CDNA5 manuals, \"Barriers\"; LLVM, AMDGPUExecutionSynchronization"
#define NAMED_BARRIERS                                                                             \
    "AMD's CDNA5 manual, \"Named Barriers\"; LLVM, AMDGPUExecutionSynchronization"

static const struct rule rules[BARRIER_FAULTS] = {
    [BARRIER_MISMATCHED] =
        {.id = "flow/mismatched-barrier",
         .families = GFX_ALL,
         .summary = "One wave passes more barriers than another, so they pair up the wrong ones",
         .explanation =
             "A barrier counts waves, whatever their EXEC and whichever instruction each is at. "
             "Once a wave has passed a barrier that another skipped, each later barrier of the one "
             "meets a different barrier of the other, and no longer orders what it was meant to. "
             "Move the barrier to where all waves pass it, or give the other waves one to match. "
             "Waves that make up the difference later, or that end early, are not reported.",
         .source = "AMD's ISA manuals, S_BARRIER; LLVM, AMDGPUExecutionSynchronization",
         .example_target = "gfx900:xnack- workgroup=128",
         .example = "v_cmp_gt_u32 vcc, 64, v0\n"
                    "s_cbranch_vccz join\n"
                    "global_store_dword v2, v0, s[0:1]\n"
                    "s_waitcnt vmcnt(0)\n"
                    "-s_barrier\n"
                    "join:\n"
                    "+s_barrier\n"
                    "global_store_dword v2, v1, s[2:3]\n"
                    "s_waitcnt vmcnt(0)\n"
                    "s_barrier\n"
                    "s_endpgm"},
    [BARRIER_NOT_AWAITED] =
        {.id = "flow/signal-without-wait",
         .families = GFX12,
         .summary = "A barrier is signalled, and a wave goes on without waiting for it",
         .explanation =
             "A wave that signals the barrier of its work-group or cluster must wait for it before "
             "it ends, or the barrier may be left unusable for the other waves. The same holds "
             "before it leaves a named barrier. A wave that misses one wait for the cluster passes "
             "the next too soon. Put `s_barrier_wait` on every path after the signal.",
         .source = SPLIT_BARRIERS,
         .example_target = "gfx1200",
         .example = "s_barrier_signal -1\n"
                    "+s_barrier_wait -1\n"
                    "s_endpgm"},
    [BARRIER_SIGNALLED_TWICE] =
        {.id = "flow/second-signal",
         .families = GFX12,
         .summary = "A barrier is signalled again before the wait for the first signal",
         .explanation =
             "A barrier counts signals and does not know who gave them, so the second stands in "
             "for a wave that has not arrived, and the barrier completes too soon. Wait between "
             "the two. A cluster's barrier counts work-groups, so only one wave of each may signal "
             "it.",
         .source = SPLIT_BARRIERS,
         .example_target = "gfx1200",
         .example = "s_barrier_signal -1\n"
                    "+s_barrier_wait -1\n"
                    "s_barrier_signal -1\n"
                    "s_barrier_wait -1\n"
                    "s_endpgm"},
    [BARRIER_NEVER_COMPLETES] =
        {.id = "flow/endless-barrier-wait",
         .families = GFX12,
         .summary = "A wave waits at a barrier that cannot complete",
         .explanation =
             "The wave hangs. The work-group's barrier needs a signal from every wave that has not "
             "ended, the waiting one too. A named barrier needs as many signals as it has members, "
             "and a wave that ends does not leave it. A cluster's barrier needs a signal from one "
             "wave of each work-group.",
         .source = SPLIT_BARRIERS,
         .example_target = "gfx1200",
         .example = "+s_barrier_signal -1\n"
                    "s_barrier_wait -1\n"
                    "s_endpgm"},
    [BARRIER_NOT_INITIALISED] =
        {.id = "flow/uninitialised-barrier",
         .families = GFX125,
         .summary = "A named barrier is signalled before it is sure to have a count of members",
         .explanation =
             "The launch gives a named barrier no count, so it may complete at any signal or "
             "never. "
             "Set the count with `s_barrier_init`, followed by the work-group's barrier if other "
             "waves use it, or give it in bits 16 to 22 of M0 with the signal.",
         .source = NAMED_BARRIERS,
         .example_target = "gfx1250 workgroup=64",
         .example = "+s_mov_b32 m0, 0x20001\n"
                    "+s_barrier_init m0\n"
                    "s_barrier_join 1\n"
                    "s_barrier_signal -1\n"
                    "s_barrier_wait -1\n"
                    "s_barrier_signal 1\n"
                    "s_barrier_wait 1\n"
                    "s_endpgm"},
    [BARRIER_NOT_JOINED] =
        {.id = "flow/unjoined-barrier",
         .families = GFX125,
         .summary = "A wave waits at a named barrier that it has not joined in time",
         .explanation =
             "A wave hears only of the named barrier that it last joined. With none, the wait does "
             "nothing. If the barrier can complete before the wave joins, the wave misses that and "
             "hangs. Put `s_barrier_join` before the wave's own signal, or before a barrier that "
             "the signalling waves pass first.",
         .source = NAMED_BARRIERS,
         .example_target = "gfx1250 workgroup=64",
         .example = "s_mov_b32 m0, 0x20001\n"
                    "+s_barrier_join m0\n"
                    "s_barrier_signal m0\n"
                    "s_barrier_wait 1\n"
                    "s_endpgm"},
    [BARRIER_NOT_COVERED] =
        {.id = "flow/barrier-not-covered",
         .severity = SEVERITY_NOTE,
         .families = GFX12,
         .summary = "It could not be decided whether a barrier's signals and waits match",
         .explanation =
             "Where a signal and its wait are not on the same paths, and for named and cluster "
             "barriers, the waves are run with concrete arguments. The note says what stood in the "
             "way of that. It changes no exit status.",
         .source = "The limits of this checker",
         .example_target = "gfx1200",
         .example = "-s_cmp_lt_f32 s0, s1\n"
                    "-s_cbranch_scc1 signalled\n"
                    "s_barrier_signal -1\n"
                    "-signalled:\n"
                    "-s_cmp_lt_f32 s0, s1\n"
                    "-s_cbranch_scc1 end\n"
                    "s_barrier_wait -1\n"
                    "-end:\n"
                    "s_endpgm"},
};

const struct rule *barrier_fault_rule(size_t fault)
{
    return fault < BARRIER_FAULTS ? &rules[fault] : NULL;
}
