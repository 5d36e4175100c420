/* The records of the memory rules that need no intent. Intrinsics can make each of these
 * sequences on purpose, so they are warnings. */
#include "checks/memory/ordering.h"
#include "checks/memory/unstated.h"

#define UNORDERED_SOURCE                                                                           \
    "The CDNA5 manual, 5.7.1.2; LLVM after 22, SIMemoryLegalizer.cpp, "                            \
    "hasINVWBL2WaitCntRequirement"

const struct rule unstated_rules[UNSTATED_RULE_COUNT] = {
    [RULE_UNAWAITED_ATOMIC] =
        {
            .id = "memory/unawaited-atomic",
            .severity = SEVERITY_WARNING,
            .families = GFX_ALL,
            .summary = "An invalidate issues while the coherent access before it is in flight",
            .explanation =
                "A coherent load or a read-modify-write, then an invalidate, looks like an "
                "acquire. Until the access completes, the cache can refill with lines older than "
                "the value that it reads. Wait for it before the invalidate.",
            .source = MEMORY_MODEL_SOURCE,
            .example_target = "gfx900:xnack-",
            .example = "global_load_dword v1, v[4:5], off glc\n"
                       "+s_waitcnt vmcnt(0)\n"
                       "buffer_wbinvl1_vol\n",
        },
    [RULE_UNAWAITED_WRITE_BACK] =
        {
            .id = "memory/unawaited-write-back",
            .severity = SEVERITY_WARNING,
            .families = WRITE_BACK_FAMILIES,
            .summary = "A store issues while the write-back before it is in flight",
            .explanation =
                "A write-back, then a store or a read-modify-write, looks like a release. The "
                "store can overtake the lines being written back, so another agent sees the flag "
                "before the data. Wait for the write-back before the store.",
            .source = COUNTED_SOURCE,
            .example_target = "gfx942:xnack-",
            .example = "buffer_wbl2 sc1\n"
                       "+s_waitcnt vmcnt(0)\n"
                       "global_store_dword v[4:5], v1, off sc1\n",
        },
    [RULE_UNAWAITED_INVALIDATE] =
        {
            .id = "memory/unawaited-invalidate",
            .severity = SEVERITY_WARNING,
            .families = GFX125,
            .summary = "A load may overtake an invalidate of agent or system scope",
            .explanation =
                "Such an invalidate keeps no order with later loads, which can still hit the stale "
                "lines. Wait for it before the next load, barrier or return: on loadcnt, or on "
                "storecnt for `global_wbinv`. It is an error in a function that states an acquire "
                "of that scope. llc 22 omits the wait.",
            .source = UNORDERED_SOURCE,
            .example_target = "gfx1250",
            .example = "global_inv scope:SCOPE_SYS\n"
                       "+s_wait_loadcnt 0x0\n"
                       "global_load_b64 v[2:3], v0, s[4:5]\n",
        },
    [RULE_EARLY_WRITE_BACK] =
        {
            .id = "memory/early-write-back",
            .severity = SEVERITY_WARNING,
            .families = GFX125,
            .summary = "A write-back of agent or system scope may overtake a store",
            .explanation =
                "Such a write-back takes only the data that has reached L2. Wait for earlier "
                "stores and atomics before it. It is an error in a function that states a release "
                "of that scope. llc 22 omits the wait.",
            .source = UNORDERED_SOURCE,
            .example_target = "gfx1250",
            .example = "global_store_b64 v0, v[2:3], s[4:5]\n"
                       "+s_wait_storecnt 0x0\n"
                       "global_wb scope:SCOPE_SYS\n",
        },
    [RULE_PARTIAL_INVALIDATE] =
        {
            .id = "memory/partial-invalidate",
            .severity = SEVERITY_WARNING,
            .families = GFX90A | GFX10 | GFX11,
            .summary = "An outer cache is invalidated, and the inner one keeps its stale lines",
            .explanation =
                "A load looks in the inner cache first. `buffer_gl1_inv` needs `buffer_gl0_inv` "
                "after it, and `buffer_invl2` needs `buffer_wbinvl1_vol`, before the next load.",
            .source = CACHES_SOURCE,
            .example_target = "gfx1030",
            .example = "buffer_gl1_inv\n"
                       "+buffer_gl0_inv\n"
                       "global_load_dword v1, v[4:5], off\n",
        },
    [RULE_DLC_WITHOUT_GLC] =
        {
            .id = "memory/dlc-without-glc",
            .severity = SEVERITY_WARNING,
            .families = GFX10,
            .summary = "A load goes past GL1, but may hit a stale line in GL0",
            .explanation = "On gfx10, `dlc` makes a load miss GL1 and `glc` makes it miss GL0, "
                           "which it tries first. A coherent load needs both.",
            .source = CACHES_SOURCE,
            .example_target = "gfx1030",
            .example = "-global_load_dword v1, v[4:5], off dlc\n"
                       "+global_load_dword v1, v[4:5], off glc dlc\n",
        },
    [RULE_DLC_ON_STORE] =
        {
            .id = "memory/dlc-on-store",
            .severity = SEVERITY_WARNING,
            .families = GFX10,
            .disputed = "Mesa's ACO forbids this; the RDNA2 manual (8.1.10) gives it a meaning",
            .summary = "A store or an atomic has `dlc`",
            .explanation = "Stores and atomics always go past GL1. Mesa has seen corruption and "
                           "hangs when they have the bit.",
            .source = "Mesa, ACO's README-ISA.md; the RDNA1 and RDNA2 manuals, 8.1.10",
            .example_target = "gfx1030",
            .example = "-global_store_dword v[4:5], v1, off glc dlc\n"
                       "+global_store_dword v[4:5], v1, off glc\n",
        },
    [RULE_CACHED_MONITOR] =
        {
            .id = "memory/cached-monitor",
            .severity = SEVERITY_WARNING,
            .families = GFX125,
            .summary = "A monitoring load has the scope of the WGP",
            .explanation = "L2 watches the line for `s_monitor_sleep`, so the load must get there. "
                           "With this scope it can hit in the WGP's cache, and then no store "
                           "wakes the wave.",
            .source = "The CDNA5 manual, 10.10",
            .example_target = "gfx1250",
            .example = "-global_load_monitor_b32 v1, v[4:5], off\n"
                       "+global_load_monitor_b32 v1, v[4:5], off scope:SCOPE_DEV\n",
        },
    [RULE_CACHED_POLL] =
        {
            .id = "memory/cached-poll",
            .severity = SEVERITY_WARNING,
            .families = GFX_ALL,
            .summary = "A spin loop polls through a cache that another work-group's store misses",
            .explanation =
                "The loop ends only when a load of one address gives another value. A cache keeps "
                "its line when a work-group elsewhere stores there, so the load may hit that line "
                "for ever. Give the load the policy bits of agent scope, or invalidate on each "
                "trip. It is a warning because the store may come from the same work-group.",
            .source = CACHES_SOURCE,
            .example_target = "gfx942:xnack-",
            .example = "poll:\n"
                       "-global_load_dword v1, v[4:5], off\n"
                       "+global_load_dword v1, v[4:5], off sc1\n"
                       "s_waitcnt vmcnt(0)\n"
                       "v_cmp_eq_u32 vcc, 0, v1\n"
                       "s_cbranch_vccnz poll\n",
        },
    [RULE_STALE_AFTER_SPIN] =
        {
            .id = "memory/stale-after-spin",
            .severity = SEVERITY_WARNING,
            .families = GFX_ALL,
            .summary = "A cached load follows a spin loop with no invalidate between",
            .explanation =
                "A wave that waits for a flag or a lock usually goes on to read what another "
                "work-group has stored. Its caches may still hold older lines. Invalidate them "
                "after the loop, as an acquire does, or give the load policy bits that take it "
                "past them. It is a warning because the load may be of other data, or of memory "
                "that is not cached.",
            .source = CACHES_SOURCE,
            .example_target = "gfx942:xnack-",
            .example = "poll:\n"
                       "global_load_dword v1, v[4:5], off sc1\n"
                       "s_waitcnt vmcnt(0)\n"
                       "v_cmp_eq_u32 vcc, 0, v1\n"
                       "s_cbranch_vccnz poll\n"
                       "+buffer_inv sc1\n"
                       "global_load_dword v2, v[6:7], off\n",
        },
    [RULE_LDS_WRITE_AT_BARRIER] =
        {
            .id = "memory/lds-write-at-barrier",
            .severity = SEVERITY_WARNING,
            .opt_in = true,
            .families = GFX_ALL,
            .summary = "A wave arrives at a barrier with an LDS write in flight",
            .explanation =
                "A barrier does not wait for memory, so another wave can pass it and read the old "
                "data. Wait for the write first. The rule is opt-in because pipelined code leaves "
                "writes in flight on purpose when nobody reads them before the next barrier.",
            .source = "AMD's ISA manuals, S_BARRIER; " MEMORY_MODEL_SOURCE,
            .example_target = "gfx942:xnack-",
            .example = "ds_write_b32 v0, v1\n"
                       "+s_waitcnt lgkmcnt(0)\n"
                       "s_barrier\n",
        },
};
