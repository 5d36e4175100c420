#include "checks/race/report.h"

#include "checks/placement.h"
#include "checks/race/judge/witnesses.h"
#include "checks/race/run/accesses.h"
#include "checks/wait/wait_ctx.h"

static const struct wording {
    const char *kind, *active, *passive, *noun;
} wordings[] = {
    {"read", "reads", "read", "read"},
    {"write", "writes", "written", "write"},
    {"atomic", "updates", "updated", "atomic"},
    {"copy", "copies to", "filled by a copy", "copy"},
    {"copy-out", "copies from", "copied out", "copy"},
};

static const struct wording *wording_of(const struct witness_side *side)
{
    const struct wording *wording = wordings;
    while (strcmp(wording->kind, side->kind) != 0)
        wording++;
    return wording;
}

static const char *message_of(struct arena *arena, const struct cause *cause)
{
    const struct wording *earlier = wording_of(&cause->witness->sides[0]);
    const struct wording *later = wording_of(&cause->witness->sides[1]);
    switch (cause->kind) {
    case RACE_MISSING_BARRIER:
        return arena_printf(arena,
                            "LDS is %s with no barrier after another wave's %s of the same bytes",
                            later->passive, earlier->noun);
    case RACE_SAME_BYTES:
        return "two waves write different data to the same bytes of LDS here";
    case RACE_OWN_COPY:
        return wait_rules[FAULT_COPY_OVERLAP].message;
    default:
        return arena_printf(arena,
                            "LDS is %s while another wave's %s of the same bytes may be unfinished",
                            later->passive, earlier->noun);
    }
}

static struct mention mention_of(struct arena *arena, const struct witness *witness, unsigned side)
{
    const struct witness_side *own = &witness->sides[side];
    return whole_insn(own->insn, arena_printf(arena, "wave %u %s byte 0x%x", own->wave,
                                              wording_of(own)->active, witness->byte));
}

static const struct needed_wait *find_wait(const struct race_verdict *verdict, struct gap gap,
                                           bool is_added, struct wait *merged)
{
    const struct needed_wait *found = NULL;
    *merged = wait_for_nothing();
    FOR_EACH(const struct cause, cause, &verdict->causes) {
        FOR_EACH(const struct needed_wait, wait, &cause->waits) {
            if (cause->accepted || !same_gap(wait->gap, gap) || wait->is_added != is_added)
                continue;
            found = wait;
            for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
                wait_require(merged, counter, wait->wait.count[counter]);
        }
    }
    return found;
}

/* Waits may still be missing, if they are before the added barriers or are reported anyway. */
static bool recheck_is_clean(const struct race_verdict *verdict, const struct race_verdict *recheck)
{
    struct wait merged;
    if (!recheck || recheck->splits_barrier || recheck->stuck != verdict->stuck ||
        recheck->overflowed)
        return false;
    FOR_EACH(const struct cause, cause, &recheck->causes) {
        if (!cause->accepted && !cause->waits.count)
            return false;
        FOR_EACH(const struct needed_wait, wait, &cause->waits)
            if (!cause->accepted && !wait->is_added &&
                !find_wait(verdict, wait->gap, false, &merged))
                return false;
    }
    return true;
}

static void advise_barrier(const struct analysis *analysis, struct finding *finding,
                           const struct barrier_places *places, const struct race_verdict *recheck,
                           bool is_clean)
{
    struct arena *arena = analysis->findings->arena;
    struct gap gap = places->gaps[0];
    if (!places->count) {
        finding->fix = "put a barrier between the two accesses, on the path of every wave";
        finding->declined = "waves may take different branches between the two accesses, so there "
                            "is no one place for a barrier";
        return;
    }
    const char *text =
        target_in(analysis->target, GFX12) ? "s_barrier_signal -1\ns_barrier_wait -1" : "s_barrier";
    struct counters counters = counters_of(analysis->target);
    struct wait nothing = wait_for_nothing(), wait = nothing;
    if (recheck)
        find_wait(recheck, gap, true, &wait);
    drains_for_new_barrier(analysis, &counters, gap.insn + gap.after, &wait);
    if (memcmp(&wait, &nothing, sizeof wait) != 0)
        text = arena_printf(arena, "%s\n%s", wait_spelling(arena, &counters, wait), text);
    if (gap.insn != finding->at.insn)
        finding_relate(analysis, finding,
                       whole_insn(gap.insn, gap.after ? "a barrier belongs after this"
                                                      : "a barrier belongs before this"));
    if (gap.after)
        finding_fix(analysis, finding, FIX_INSERT_AFTER, gap.insn, text);
    else
        insertion_fix(analysis, finding, gap.insn, text);
    if (!is_clean)
        finding->declined =
            recheck ? "a race would remain with the barrier in place"
                    : "there was no budget left to check the kernel with the barrier in place";
}

static void advise_waits(const struct analysis *analysis, struct finding *finding,
                         const struct race_verdict *verdict, const struct race_verdict *recheck,
                         const struct cause *cause)
{
    FOR_EACH(const struct needed_wait, needed, &cause->waits) {
        struct wait wait = needed->wait;
        if (cause->kind == RACE_OWN_COPY) {
            wait_fix(analysis, finding, needed->gap.insn, wait);
            continue;
        }
        /* Findings that need waits before one barrier all get the strongest, so their edits agree.
         */
        if (!cause->accepted && !find_wait(recheck ? recheck : verdict, needed->gap, false, &wait))
            continue;
        struct finding *part = VECTOR_PUSH(analysis->findings->arena, &finding->barrier_fixes);
        *part = (struct finding){.rule = finding->rule, .at = whole_insn(needed->gap.insn, NULL)};
        wait_fix(analysis, part, needed->gap.insn, wait);
        finding_relate(analysis, finding,
                       whole_insn(needed->gap.insn, "a wait belongs before this barrier"));
    }
}

static void note_assumptions(const struct group_runner *runner, const struct cause *cause,
                             struct finding *finding)
{
    const struct analysis *analysis = runner->plan->analysis;
    if (cause->guessed)
        finding_note(
            analysis, finding,
            "one of the two accesses depends on a test of data, which is taken to go either way");
    if (runner->group.source == GROUP_LARGEST)
        finding_note(analysis, finding,
                     "the work-group is assumed to have %u work-items, the most that the kernel "
                     "allows; `--workgroup` sets another size",
                     runner->group.items);
    if (runner->group.source == GROUP_REDUCED) {
        finding->severity = SEVERITY_WARNING;
        finding_note(analysis, finding,
                     "the work-group is assumed to have %u work-items, since the kernel is "
                     "evidently not written for more; `--workgroup` sets its size",
                     runner->group.items);
    }
}

/* The waits that come with the missing barriers may do for this one too. */
static bool is_cured(const struct race_verdict *recheck, const struct cause *cause)
{
    struct wait wait;
    FOR_EACH(const struct needed_wait, needed, &cause->waits)
        if (find_wait(recheck, needed->gap, false, &wait))
            return false;
    return cause->waits.count && !cause->accepted && cause->kind != RACE_OWN_COPY;
}

/* The wait family may have found the same by itself. */
static bool is_reported(const struct findings *findings, uint32_t first, const struct cause *cause)
{
    for (uint32_t i = first; i < findings->list.count; i++) {
        const struct finding *finding = &findings->list.items[i];
        if (finding->rule != race_rule(RACE_OWN_COPY) || finding->witness)
            continue;
        FOR_EACH(const struct mention, copy, &finding->related)
            if (finding->at.insn == cause->witness->sides[1].insn ||
                (!finding->accepted && copy->insn == cause->witness->sides[0].insn))
                return true;
    }
    return false;
}

static bool is_decided(const struct group_runner *runner, uint32_t insn)
{
    return (*sighting_of(runner, insn) & SEEN_ANYTHING) == SEEN_PLACED;
}

/* That warning is for addresses that cannot be compared. */
static void withdraw_guesses(const struct group_runner *runner, uint32_t first)
{
    struct findings *findings = runner->plan->analysis->findings;
    for (uint32_t i = first;
         !runner->exhausted && runner->group.source != GROUP_REDUCED && i < findings->list.count;
         i++) {
        struct finding *finding = &findings->list.items[i];
        if (finding->rule != &wait_rules[FAULT_COPY_NEVER_AWAITED].rule)
            continue;
        finding->withdrawn = is_decided(runner, finding->at.insn);
        FOR_EACH(const struct mention, copy, &finding->related)
            finding->withdrawn &= !insn_is_copy(&runner->program->insns.items[copy->insn]) ||
                                  is_decided(runner, copy->insn);
    }
}

void report_races(const struct group_runner *runner, const struct race_verdict *verdict,
                  const struct race_verdict *recheck, uint32_t first_finding)
{
    const struct analysis *analysis = runner->plan->analysis;
    struct arena *arena = analysis->findings->arena;
    bool is_clean = recheck_is_clean(verdict, recheck);
    withdraw_guesses(runner, first_finding);
    FOR_EACH(const struct cause, cause, &verdict->causes) {
        if ((is_clean && is_cured(recheck, cause)) ||
            (cause->kind == RACE_OWN_COPY &&
             is_reported(analysis->findings, first_finding, cause)) ||
            !analysis_fault(analysis, &(struct visit){.reporting = true}))
            continue;
        const struct witness *witness = cause->witness;
        struct finding *finding =
            analysis_report(analysis, race_rule(cause->kind), mention_of(arena, witness, 1), "%s",
                            message_of(arena, cause));
        finding->witness = witness;
        if (witness->is_certain)
            finding->confirmation =
                confirmation_of(runner, witness->sides[1].wave, witness->arguments);
        if (witness->sides[0].insn != witness->sides[1].insn || cause->kind != RACE_SAME_BYTES)
            finding_relate(analysis, finding, mention_of(arena, witness, 0));
        note_assumptions(runner, cause, finding);
        if (cause->kind == RACE_MISSING_BARRIER)
            advise_barrier(analysis, finding, &cause->places, recheck,
                           is_clean && !cause->accepted);
        else
            advise_waits(analysis, finding, verdict, is_clean ? recheck : NULL, cause);
    }
}
