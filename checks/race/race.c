/* Finds races on LDS by running the whole work-group with concrete arguments, so that every finding
 * has a witness. run/ chooses the arguments and runs the waves; judge/ compares their accesses. */
#include <stdlib.h>

#include "checks/checks.h"
#include "checks/race/barriers/search.h"
#include "checks/race/coverage.h"
#include "checks/race/judge/judge.h"
#include "checks/race/judge/overruns.h"
#include "checks/race/report.h"
#include "checks/race/run/runner.h"
#include "model/kernel.h"

static const char launch_help[] =
    "give its size with `--workgroup X,Y,Z` or a comment `wavelint: workgroup=X,Y,Z`";

/* The last two are for a launch that was assumed. */
enum search_outcome {
    OUTCOME_DONE,
    OUTCOME_TOO_LARGE,
    OUTCOME_HAS_ROWS,
};

enum run_result {
    RUN_JUDGED,
    RUN_OVERFLOWS,     /* Judged too, and a write went past the kernel's LDS. */
    RUN_EXCEEDS_BOUND, /* An argument let it, so it is larger than any host passes. Not judged. */
    RUN_REPEATS,       /* The wave that was steered did nothing new, so the others were not run. */
};

struct lds_survey {
    insn_list accesses;
    bool writes, has_flat_lds;
    uint32_t call; /* The first, or NO_INSN. */
};

struct search {
    struct arena *arena;
    struct overruns *overruns;
    struct group_runner runner;
    struct race_verdict verdict;
    VECTOR(struct run) runs; /* Only what each was given. */
};

static int compare_indices(const void *left, const void *right)
{
    return compare_unsigned(*(const uint32_t *)left, *(const uint32_t *)right);
}

/* Code that the entry never reaches cannot race. */
static struct lds_survey survey_of(const struct analysis *analysis)
{
    const struct graph *graph = &analysis->flow->lane_graph;
    struct lds_survey survey = {.has_flat_lds = kernel_has_flat_lds(analysis), .call = NO_INSN};
    FOR_EACH(const struct node, node, &graph->nodes) {
        if (node->exit == EXIT_CALL)
            survey.call = min_unsigned(survey.call, node->end - 1);
        for (uint32_t index = node->first; index < node->end; index++) {
            uint64_t traits = analysis_insn(analysis, index)->traits;
            if (!(traits & T_MAY_ACCESS_LDS) ||
                !accesses_lds(analysis->program, index, survey.has_flat_lds))
                continue;
            *VECTOR_PUSH(analysis->scratch, &survey.accesses) = index;
            survey.writes |= traits & T_TO_LDS || (traits & T_STORE && !(traits & T_FROM_LDS));
        }
    }
    uint32_t *items = survey.accesses.items, kept = 0;
    if (items)
        qsort(items, survey.accesses.count, sizeof *items, compare_indices);
    for (uint32_t i = 0; i < survey.accesses.count; i++)
        if (!kept || items[kept - 1] != items[i])
            items[kept++] = items[i];
    survey.accesses.count = kept;
    return survey;
}

static bool straddles_fixed_lds(const struct group_runner *runner, uint32_t insn)
{
    unsigned both = SEEN_IN_FIXED_LDS | SEEN_PAST_FIXED_LDS;
    return runner->group.may_overflow && (*sighting_of(runner, insn) & both) == both;
}

/* What lies wholly past the kernel's own LDS is taken to be dynamic. An instruction that also goes
 * inside has lanes out of range, which hardware drops. Returns what the writes among them show. */
static enum run_result drop_overflow(struct group_runner *runner, struct run *run)
{
    enum run_result result = RUN_JUDGED;
    for (unsigned wave = 0; wave < runner->group.waves; wave++) {
        struct trace *trace = &run->traces[wave];
        uint32_t kept = 0;
        FOR_EACH(struct lds_access, access, &trace->accesses) {
            if (straddles_fixed_lds(runner, access->insn)) {
                if (access->kind != TOUCH_READ && !access->guessed &&
                    access->high > runner->group.fixed_lds)
                    result = max_unsigned(result, access->lane_taints & TAINT_ARGUMENT
                                                      ? RUN_EXCEEDS_BOUND
                                                      : RUN_OVERFLOWS);
                access->high = min_unsigned(access->high, runner->group.fixed_lds);
            }
            if (access->low < access->high)
                trace->accesses.items[kept++] = *access;
        }
        trace->accesses.count = kept;
    }
    return result;
}

static enum run_result try_run(struct group_runner *runner, struct run run, struct agenda *agenda,
                               struct race_verdict *verdict, struct overruns *overruns)
{
    run.arena = arena_child(runner->inputs.arena);
    uint8_t *sightings = memcpy(ARENA_NEW(run.arena, uint8_t, runner->insn_count),
                                runner->sightings, runner->insn_count);
    runner->work += runner->insn_count / 256;
    if (!run_group(runner, &run, agenda)) {
        arena_free(run.arena);
        return RUN_REPEATS;
    }
    if (overruns)
        find_overruns(overruns, runner, &run);
    enum run_result result = drop_overflow(runner, &run);
    if (result != RUN_EXCEEDS_BOUND)
        judge_run(verdict, runner, &run);
    for (uint32_t i = 0; result == RUN_EXCEEDS_BOUND && i < runner->insn_count; i++)
        if (runner->sightings[i] & ~sightings[i] & SEEN_PLACED)
            runner->sightings[i] = (runner->sightings[i] & ~SEEN_PLACED) | SEEN_OUT_OF_RANGE;
    runner->exhausted |= runner->work >= runner->budget;
    arena_free(run.arena);
    return result;
}

/* Two waves that write the same bytes show a launch that is too large, where nothing bounds it.
 * HIP allows the most that there is to a kernel that sets no bound. */
static bool shows_wrong_launch(const struct search *search)
{
    const struct group *group = &search->runner.group;
    FOR_EACH(const struct cause, cause, &search->verdict.causes) {
        const struct witness_side *sides = cause->witness->sides;
        bool both_write = !strcmp(sides[0].kind, "write") && !strcmp(sides[1].kind, "write");
        bool is_unbounded = group->items == MAX_WORKGROUP_SIZE || group->source == GROUP_REDUCED;
        if (cause->same_role || (both_write && is_unbounded && !cause->waits.count))
            return true;
    }
    return false;
}

static enum search_outcome search_races(struct search *search, const struct run_plan *plan,
                                        struct group group, struct wave *wave)
{
    struct arena *arena = search->arena;
    struct group_runner *runner = &search->runner;
    runner_open(runner, arena, plan, group, wave);
    search->verdict = verdict_open(runner, arena, (gap_list){0});
    struct agenda agenda = agenda_open(runner);
    for (struct run run = {0}; !search->verdict.overflowed && agenda_next(&agenda, &run);
         run = (struct run){0}) {
        enum run_result result = try_run(runner, run, &agenda, &search->verdict, search->overruns);
        if (result != RUN_REPEATS)
            *VECTOR_PUSH(arena, &search->runs) = run;
        if (group.may_have_rows &&
            input_at(&runner->inputs, input_key(INPUTS_ROWS, 0))->uses & ~USE_OTHER)
            return OUTCOME_HAS_ROWS;
        if (group.source != GROUP_STATED &&
            ((result != RUN_JUDGED && runner->run_count == 1) || shows_wrong_launch(search)))
            return OUTCOME_TOO_LARGE;
    }
    runner->exhausted |= runner->work >= runner->budget;
    return OUTCOME_DONE;
}

static int compare_gaps(const void *left, const void *right)
{
    const struct gap *a = left, *b = right;
    return compare_unsigned(2 * a->insn + a->after, 2 * b->insn + b->after);
}

/* Runs the same arguments again with the missing barriers in place. NULL if none has a place, or if
 * the budget does not allow it. */
static const struct race_verdict *recheck(struct search *search)
{
    gap_list gaps = {0};
    FOR_EACH(const struct cause, cause, &search->verdict.causes)
        if (!cause->accepted && cause->places.count)
            *VECTOR_PUSH(search->arena, &gaps) = cause->places.gaps[0];
    if (!gaps.count)
        return NULL;
    qsort(gaps.items, gaps.count, sizeof *gaps.items, compare_gaps);
    struct group_runner runner = search->runner;
    struct race_verdict *verdict = ARENA_NEW(search->arena, struct race_verdict, 1);
    runner.work = 0;
    runner.inputs.group = &runner.group;
    *verdict = verdict_open(&runner, search->arena, gaps);
    verdict->later = search->verdict.later;
    FOR_EACH(const struct run, run, &search->runs)
        if (runner.work < runner.budget)
            try_run(&runner, *run, NULL, verdict, NULL);
    return runner.work < runner.budget ? verdict : NULL;
}

static bool has_lds(const struct analysis *analysis)
{
    const struct kernel *kernel = analysis->function->kernel;
    return kernel && (kernel->descriptor.values[KERNEL_LDS_SIZE] ||
                      declares_dynamic_lds(kernel_metadata(kernel)));
}

static bool wants_races(const struct analysis *analysis)
{
    bool wanted = false;
    for (enum race_kind kind = 0; kind < RACE_NOT_COVERED; kind++)
        wanted |= analysis_enables(analysis, race_rule(kind));
    return wanted;
}

static struct run_plan outline_for(const struct analysis *analysis, const struct lds_survey *survey)
{
    return plan_outline(analysis, survey->has_flat_lds ? PLAN_FLAT_LDS : PLAN_LDS);
}

/* Says why not, where that leaves something unchecked. `obstacle` is what group_of gave. */
static bool may_race(const struct analysis *analysis, const struct lds_survey *survey,
                     const struct group *group, const char *obstacle, struct race_request request)
{
    if (!survey->writes) {
        if (survey->call != NO_INSN && has_lds(analysis))
            cover_call(analysis, survey->call, survey->accesses, request.coverage);
        return false;
    }
    if (obstacle) {
        /* A snippet with no barrier gives no sign of being for several waves. */
        bool is_noted = analysis->function->kernel || analysis_arrives_at_barrier(analysis);
        cover_nothing(analysis, survey->accesses, is_noted ? obstacle : NULL, launch_help,
                      request.coverage);
        return false;
    }
    return group->waves > 1 || analysis->traits & (T_TO_LDS | T_FROM_LDS);
}

static void find_races(const struct analysis *analysis, const struct lds_survey *survey,
                       struct group group, struct overruns *overruns, struct race_request request)
{
    struct run_plan plan = request.is_joined ? (struct run_plan){0} : outline_for(analysis, survey);
    if (request.is_joined || !plan_steps(&plan)) {
        cover_nothing(analysis, survey->accesses, "its budget of work ran out", NULL,
                      request.coverage);
        return;
    }
    struct wave *wave = kept_wave(analysis, request.wave);
    struct search search = {arena_child(analysis->scratch), overruns, .runs = {0}};
    for (enum search_outcome outcome;
         (outcome = search_races(&search, &plan, group, wave)) != OUTCOME_DONE;) {
        if (group.waves == 1)
            return;
        arena_free(search.arena);
        search = (struct search){search.arena, overruns, .runs = {0}};
        group_reduce(&group, analysis->target->wave);
        if (group.waves == 1 || outcome == OUTCOME_HAS_ROWS) {
            cover_nothing(analysis, survey->accesses,
                          outcome == OUTCOME_HAS_ROWS ? "the shape of the work-group is not known"
                                                      : "the kernel is evidently not written for "
                                                        "the largest work-group that it allows",
                          launch_help, request.coverage);
            return;
        }
    }
    report_races(&search.runner, &search.verdict, recheck(&search), request.first_finding);
    cover_run(&search.runner, &search.verdict, survey->accesses, request.coverage);
}

/* Overruns are found in the runs for races, or else in the few that reach each access. */
static void check_lds(const struct analysis *analysis, struct race_request request)
{
    bool seeks_races = wants_races(analysis);
    bool seeks_overruns = analysis_enables(analysis, overrun_rule());
    if (!(seeks_races || seeks_overruns) || analysis->function->kind == FUNCTION_CALLABLE ||
        !(analysis->traits & T_MAY_ACCESS_LDS || analysis_has_op(analysis, OP_S_SWAPPC) ||
          analysis_has_op(analysis, OP_S_CALL)))
        return;
    struct lds_survey survey = survey_of(analysis);
    struct group group;
    const char *obstacle = group_of(analysis, request.launch, &group);
    struct overruns overruns = {0};
    if (seeks_races && may_race(analysis, &survey, &group, obstacle, request)) {
        find_races(analysis, &survey, group, seeks_overruns ? &overruns : NULL, request);
    } else if (seeks_overruns && survey.accesses.count && !request.is_joined &&
               (analysis->function->kernel || request.launch.states_lds || !obstacle)) {
        struct run_plan plan = outline_for(analysis, &survey);
        if (plan_steps(&plan))
            search_overruns(&overruns, &plan, group, kept_wave(analysis, request.wave));
    }
}

void check_races(const struct analysis *analysis, struct race_request request)
{
    check_lds(analysis, request);
    arena_free(analysis->scratch);
    search_barriers(analysis, request);
}
