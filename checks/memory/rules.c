/* The records of the memory rules. */
#include "checks/checks.h"
#include "checks/memory/ordering.h"
#include "checks/memory/scalar_stores.h"
#include "checks/memory/unstated.h"

const struct rule memory_rules[MEMORY_RULE_COUNT] = {
    [RULE_RELEASE_IN_FLIGHT] =
        {
            .id = "memory/release-before-complete",
            .families = GFX_ALL,
            .summary = "A release takes effect while an earlier access is in flight",
            .explanation =
                "A wave that sees a release may rely on everything before it. An earlier store "
                "that "
                "is still in flight can arrive after the flag, and an earlier load can read what "
                "that "
                "wave writes next. Wait for those accesses before the atomic or, after a release "
                "fence, before the next store, atomic or barrier.",
            .source = COUNTED_SOURCE,
            .example_target = "gfx900",
            .example =
                "global_store_dword v[2:3], v0, off\n"
                "+s_waitcnt vmcnt(0)\n"
                "global_store_dword v[4:5], v1, off ; wavelint: ordering=release scope=agent\n",
        },
    [RULE_MISSING_WRITE_BACK] =
        {
            .id = "memory/missing-write-back",
            .families = WRITE_BACK_FAMILIES,
            .summary = "A release leaves earlier stores in a cache that its scope does not share",
            .explanation =
                "A completed store may have gone no further than L2, which other agents, and on "
                "some "
                "targets other parts of the same agent, do not see. Issue a write-back of the "
                "release's scope or wider after the last store, and wait for it.",
            .source = CACHES_SOURCE,
            .example_target = "gfx942:xnack-",
            .example =
                "global_store_dword v[2:3], v0, off\n"
                "+buffer_wbl2 sc1\n"
                "s_waitcnt vmcnt(0)\n"
                "global_store_dword v[4:5], v1, off sc1 ; wavelint: ordering=release scope=agent\n",
        },
    [RULE_WRITE_BACK_IN_FLIGHT] =
        {
            .id = "memory/write-back-in-flight",
            .families = WRITE_BACK_FAMILIES,
            .summary = "A release takes effect before its write-back completes",
            .explanation =
                "A write-back counts like a store, and the flag can overtake the lines that "
                "it writes. Wait for it before the release.",
            .source = COUNTED_SOURCE,
            .example_target = "gfx942:xnack-",
            .example =
                "global_store_dword v[2:3], v0, off\n"
                "s_waitcnt vmcnt(0)\n"
                "buffer_wbl2 sc1\n"
                "+s_waitcnt vmcnt(0)\n"
                "global_store_dword v[4:5], v1, off sc1 ; wavelint: ordering=release scope=agent\n",
        },
    [RULE_ACQUIRE_IN_FLIGHT] =
        {
            .id = "memory/access-before-acquire",
            .families = GFX_ALL,
            .summary = "An access issues before an earlier acquire completes",
            .explanation =
                "An access that overtakes the acquiring atomic can read data older than the flag, "
                "or "
                "overwrite data that another wave still needs. Wait for the atomic, even if it "
                "returns nothing. An acquire fence needs this for every atomic read above it.",
            .source = COUNTED_SOURCE,
            .example_target = "gfx900:xnack-",
            .example = "ds_read_b32 v1, v0 ; wavelint: ordering=acquire scope=workgroup\n"
                       "+s_waitcnt lgkmcnt(0)\n"
                       "global_load_dword v6, v[2:3], off\n",
        },
    [RULE_MISSING_INVALIDATE] =
        {
            .id = "memory/missing-invalidate",
            .families = GFX_ALL,
            .summary = "A load after an acquire may hit a stale cache line",
            .explanation =
                "Caches that the acquire's scope does not share keep their old lines when "
                "another wave writes. Invalidate each of them once the atomic has "
                "completed, and before the next load.",
            .source = CACHES_SOURCE,
            .example_target = "gfx900:xnack-",
            .example =
                "global_load_dword v1, v[4:5], off glc ; wavelint: ordering=acquire scope=agent\n"
                "s_waitcnt vmcnt(0)\n"
                "+buffer_wbinvl1_vol\n"
                "global_load_dword v6, v[2:3], off\n",
        },
    [RULE_EARLY_INVALIDATE] =
        {
            .id = "memory/early-invalidate",
            .families = GFX_ALL,
            .summary = "An acquire's invalidate issues too early to help",
            .explanation =
                "While the atomic is in flight, other waves can refill the cache with lines older "
                "than the value that it reads. Wait for the atomic before the invalidate. On gfx10 "
                "and gfx11, GL0 refills from GL1, so `buffer_gl1_inv` comes before "
                "`buffer_gl0_inv`.",
            .source = MEMORY_MODEL_SOURCE,
            .example_target = "gfx900:xnack-",
            .example =
                "global_load_dword v1, v[4:5], off glc ; wavelint: ordering=acquire scope=agent\n"
                "+s_waitcnt vmcnt(0)\n"
                "buffer_wbinvl1_vol\n"
                "global_load_dword v6, v[2:3], off\n",
        },
    [RULE_SEQ_CST_IN_FLIGHT] =
        {
            .id = "memory/seq-cst-order",
            .families = GFX_ALL,
            .summary = "A seq_cst load may overtake an earlier seq_cst atomic",
            .explanation =
                "All waves must agree on one order of seq_cst operations. If two waves each "
                "store and then load, and the loads overtake the stores, both read the old "
                "values. Wait for the earlier atomic; no write-back is needed.",
            .source = COUNTED_SOURCE,
            .example_target = "gfx900:xnack-",
            .example =
                "global_store_dword v[2:3], v0, off ; wavelint: ordering=seq_cst scope=agent\n"
                "+s_waitcnt vmcnt(0)\n"
                "global_load_dword v1, v[4:5], off glc ; wavelint: ordering=seq_cst scope=agent\n",
        },
    [RULE_NARROW_POLICY] =
        {
            .id = "memory/narrow-cache-policy",
            .families = GFX_ALL,
            .summary = "An atomic's cache policy is narrower than its scope",
            .explanation =
                "The policy bits decide which cache serves an access. With too few, a load "
                "can spin on a stale line for ever, and a store can stay where other waves "
                "do not look. Monotonic atomics need the bits too.",
            .source = CACHES_SOURCE,
            .example_target = "gfx900:xnack-",
            .example =
                "-global_load_dword v1, v[4:5], off ; wavelint: ordering=monotonic scope=agent\n"
                "+global_load_dword v1, v[4:5], off glc ; wavelint: ordering=monotonic "
                "scope=agent\n",
        },
    [RULE_INEFFECTIVE_INTENT] =
        {
            .id = "memory/ineffective-intent",
            .severity = SEVERITY_WARNING,
            .families = GFX_ALL,
            .summary = "An instruction states an ordering that it cannot give",
            .explanation = "Scratch, GDS and asynchronous accesses are outside the memory model, "
                           "as is LDS under tgsplit. No sequence makes such an intent true: remove "
                           "it, or use an atomic on global memory or LDS.",
            .source = MEMORY_MODEL_SOURCE,
            .example_target = "gfx900:xnack-",
            .example =
                "-scratch_store_dword v4, v1, off ; wavelint: ordering=release scope=agent\n"
                "+global_store_dword v[4:5], v1, off ; wavelint: ordering=release scope=agent\n",
        },
};

const struct rule *memory_rule_at(size_t index)
{
    if (index < MEMORY_RULE_COUNT)
        return &memory_rules[index];
    index -= MEMORY_RULE_COUNT;
    if (index < UNSTATED_RULE_COUNT)
        return &unstated_rules[index];
    return index == UNSTATED_RULE_COUNT ? &scalar_store_rule : NULL;
}
