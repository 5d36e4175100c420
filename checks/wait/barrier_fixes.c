/* Puts the waits of fixes before barriers. A wait speaks only of the wave's own accesses, so other
 * waves gain nothing from one that follows the barrier, although the code then checks clean.
 *
 * Tuned kernels keep LDS traffic in flight across barriers, so this makes no finding. It runs only
 * where a fix already waits, and adds to that fix. */
#include "checks/wait/barrier_fixes.h"

#include "base/name_table.h"
#include "checks/wait/crossings.h"
#include "checks/wait/wait_ctx.h"

enum {
    MAX_SHOWN_BARRIERS = 8,
    MAX_EARLIER_PLACES = 4,
};

/* Findings that need waits before one barrier all get the strongest, so their edits agree. */
static void share_waits(const struct analysis *analysis, uint32_t first, struct needs *needs)
{
    uint32_t count = analysis->findings->list.count - first;
    struct name_table strongest = {0};
    for (unsigned pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < count; i++) {
            const struct finding *finding = &analysis->findings->list.items[first + i];
            if (sites_hold(&analysis->policy->allowed, finding->rule, finding->at.insn))
                continue;
            FOR_EACH(struct need, need, &needs[i].at_barriers) {
                struct span key = BYTES_OF(need->barrier);
                struct wait **shared =
                    name_table_get(analysis->scratch, &strongest, key, sizeof(struct wait *));
                if (!*shared)
                    *shared = &need->wait;
                for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
                    wait_require(*shared, counter, need->wait.count[counter]);
                need->wait = **shared;
            }
        }
    }
}

/* A barrier in a macro cannot be edited for one use alone, but the code before that use can. */
static void offer_earlier_places(const struct analysis *analysis, struct finding *part)
{
    struct counters counters = counters_of(analysis->target);
    struct fix_step offer = part->other_fixes.items[0];
    for (uint32_t at = offer.insn;
         at > analysis->function->first && offer.insn - at < MAX_EARLIER_PLACES; at--) {
        const struct insn *insn = analysis_insn(analysis, at);
        if (insn->marks & MARK_LABEL || insn[-1].traits & T_CONTROL)
            break;
        *VECTOR_PUSH(analysis->findings->arena, &part->other_fixes) =
            (struct fix_step){FIX_INSERT_AFTER, at - 1, offer.text};
        if (queues_joined(&counters, analysis->program, at - 1))
            break;
    }
}

static void amend(const struct analysis *analysis, struct finding *finding,
                  const struct needs *needs)
{
    if (needs->moves) {
        struct wait nothing = wait_for_nothing();
        finding_drop_fix(finding);
        finding->notes.count = 0;
        if (memcmp(&needs->in_place, &nothing, sizeof nothing) != 0)
            wait_fix(analysis, finding, finding->at.insn, needs->in_place);
    }
    finding_note(analysis, finding, "%s",
                 needs->moves ? "other waves rely on the copy once they pass the barrier, so the "
                                "wait belongs before it"
                              : "an LDS access is in flight at a barrier next to this wait, and "
                                "other waves rely on it, so the fix waits there too");
    FOR_EACH(const struct need, need, &needs->at_barriers) {
        struct finding *part = VECTOR_PUSH(analysis->findings->arena, &finding->barrier_fixes);
        *part = (struct finding){.rule = finding->rule, .at = whole_insn(need->barrier, NULL)};
        wait_fix(analysis, part, need->barrier, need->wait);
        offer_earlier_places(analysis, part);
        if (finding->barrier_fixes.count <= MAX_SHOWN_BARRIERS)
            finding_relate(analysis, finding,
                           whole_insn(need->barrier, "does not wait for memory"));
    }
}

void wait_before_barriers(const struct analysis *analysis, uint32_t first)
{
    struct findings *findings = analysis->findings;
    findings_count(findings, analysis->program);
    uint32_t count = findings->list.count - first;
    if (!count || !analysis_arrives_at_barrier(analysis) ||
        !(analysis->traits & (T_DS | T_FLAT | T_TO_LDS | T_FROM_LDS)))
        return;
    bool given_up;
    struct needs *needs = crossings_needs(analysis, first, &given_up);
    share_waits(analysis, first, needs);
    for (uint32_t i = 0; i < count; i++) {
        struct finding *finding = &findings->list.items[first + i];
        if (given_up && finding->wait)
            finding->declined = "LDS accesses pass barriers in flight by too many ways to follow, "
                                "so it is not known whether the wait belongs before one";
        else if (needs[i].at_barriers.count)
            amend(analysis, finding, &needs[i]);
    }
}
