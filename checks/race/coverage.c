#include "checks/race/coverage.h"

#include "model/flow/blocks.h"

/* The first row that fits an instruction explains it. */
static const struct {
    enum sighting seen;
    const char *reason;
} reasons[] = {
    {SEEN_UNKNOWN_ADDRESS,
     "the address depends on loaded data, or on an instruction that is not evaluated"},
    {SEEN_AFTER_POLL, "waves may signal each other through LDS here, which is not modelled"},
    {SEEN_GUESSED, "whether a lane gets there depends on loaded data"},
    {SEEN_OUT_OF_RANGE, "the address is past the end of LDS; `--lds` gives what the launch adds"},
    {0, "no arguments were found that take a lane there"},
};

static const char call_help[] = "code that is inlined, as it is from `-O1` on, can be checked";

static struct finding *report(const struct analysis *analysis, uint32_t insn, const char *message)
{
    analysis->findings->node = NO_NODE;
    return analysis_report(analysis, race_rule(RACE_NOT_COVERED), whole_insn(insn, NULL), "%s",
                           message);
}

static size_t reason_for(unsigned seen)
{
    size_t row = 0;
    while (reasons[row].seen && !(seen & reasons[row].seen))
        row++;
    return row;
}

static void note_limits(const struct group_runner *runner, const struct race_verdict *verdict,
                        struct finding *finding)
{
    const struct analysis *analysis = runner->plan->analysis;
    if (runner->exhausted)
        finding_note(analysis, finding,
                     "the budget of work for this kernel ran out, so races may be missed even "
                     "where accesses were placed; a smaller `--workgroup` takes less");
    if (verdict->overflowed)
        finding_note(analysis, finding,
                     "the search stopped at %u races; mend those and check again",
                     verdict->causes.count);
    if (runner->obstacle != NO_INSN &&
        control_of(analysis_insn(analysis, runner->obstacle)) == CONTROL_CALL)
        finding_note(analysis, finding, "%s", call_help);
    finding_relate(analysis, finding,
                   whole_insn(runner->obstacle, "waves were not followed past this"));
    finding_relate(analysis, finding, whole_insn(verdict->stuck, "this barrier does not complete"));
}

void cover_run(const struct group_runner *runner, const struct race_verdict *verdict,
               insn_list accesses, struct lds_coverage *coverage)
{
    const struct analysis *analysis = runner->plan->analysis;
    uint32_t counts[COUNT_OF(reasons)] = {0}, firsts[COUNT_OF(reasons)] = {0};
    uint32_t placed = 0, unplaced = 0, first = NO_INSN;
    FOR_EACH(const uint32_t, insn, &accesses) {
        unsigned seen = *sighting_of(runner, *insn);
        if (seen & SEEN_PLACED && !(seen & SEEN_UNKNOWN_ADDRESS)) {
            placed++;
        } else if (seen & SEEN_ANYTHING || !(analysis_insn(analysis, *insn)->traits & T_FLAT)) {
            size_t row = reason_for(seen);
            firsts[row] = counts[row]++ ? firsts[row] : *insn;
            first = unplaced++ ? first : *insn;
        }
    }
    coverage->placed += placed;
    coverage->unplaced += unplaced;
    if (!unplaced && !runner->exhausted && !verdict->overflowed && runner->obstacle == NO_INSN &&
        verdict->stuck == NO_INSN)
        return;
    struct arena *arena = analysis->findings->arena;
    struct finding *finding =
        unplaced
            ? report(analysis, first,
                     arena_printf(arena, "%u of %u LDS instructions were not checked for races",
                                  unplaced, placed + unplaced))
            : report(analysis, *accesses.items,
                     "the search for races did not cover the whole kernel");
    for (size_t row = 0; row < COUNT_OF(reasons); row++) {
        if (counts[row])
            finding_note(analysis, finding, "for %u, %s", counts[row], reasons[row].reason);
        if (counts[row] && firsts[row] != first)
            finding_relate(analysis, finding, whole_insn(firsts[row], reasons[row].reason));
    }
    if (runner->group.source == GROUP_REDUCED)
        finding_note(analysis, finding,
                     "the work-group is assumed to have %u work-items; `--workgroup` sets its size",
                     runner->group.items);
    note_limits(runner, verdict, finding);
}

void cover_nothing(const struct analysis *analysis, insn_list accesses, const char *reason,
                   const char *help, struct lds_coverage *coverage)
{
    coverage->unplaced += accesses.count;
    if (!reason)
        return;
    struct finding *finding = report(
        analysis, *accesses.items,
        arena_printf(analysis->findings->arena, "LDS was not checked for races, since %s", reason));
    if (help)
        finding_note(analysis, finding, "%s", help);
}

void cover_call(const struct analysis *analysis, uint32_t call, insn_list accesses,
                struct lds_coverage *coverage)
{
    coverage->unplaced += accesses.count;
    finding_note(
        analysis,
        report(analysis, call, "LDS was not checked for races, since calls are not followed"), "%s",
        call_help);
}
