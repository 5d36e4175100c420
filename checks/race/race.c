/* Finds races on LDS by running the whole work-group with concrete arguments, so that every finding
 * has a witness. run/ chooses the arguments and runs the waves; judge/ compares their accesses. */
#include <stdlib.h>

#include "checks/checks.h"
#include "checks/race/coverage.h"
#include "checks/race/judge/judge.h"
#include "checks/race/report.h"
#include "checks/race/run/agenda.h"
#include "model/kernel.h"

/* A unit of work is about one scalar instruction of one wave. */
enum {
    BUDGET_FLOOR = 1 << 21,
    BUDGET_PER_INSN = 512,
    BUDGET_CEILING = 1 << 24, /* Which bounds the memory too. */
    VARIETY_PER_WAVE = 1 << 12,
    VARIETY_PER_INSN = 16,
    DEFAULT_LARGEST_GROUP = MAX_WORKGROUP_SIZE, /* What HIP allows a kernel that sets no bound. */
};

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
    uint32_t first_insn, end_insn;
    bool writes, has_flat_lds;
    uint32_t call; /* The first, or NO_INSN. */
};

struct search {
    struct arena *arena;
    const struct lds_survey *survey;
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
    struct lds_survey survey = {
        .first_insn = UINT32_MAX, .has_flat_lds = kernel_has_flat_lds(analysis), .call = NO_INSN};
    FOR_EACH(const struct node, node, &graph->nodes) {
        survey.first_insn = min_unsigned(survey.first_insn, node->first);
        survey.end_insn = max_unsigned(survey.end_insn, node->end);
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
    for (unsigned wave = 0; runner->group.may_overflow && wave < runner->group.waves; wave++) {
        struct trace *trace = &run->traces[wave];
        uint32_t kept = 0;
        FOR_EACH(struct lds_access, access, &trace->accesses) {
            if (straddles_fixed_lds(runner, access->insn)) {
                if (access->kind != TOUCH_READ && !access->guessed &&
                    access->high > runner->group.fixed_lds)
                    result = max_unsigned(result,
                                          access->is_bounded ? RUN_EXCEEDS_BOUND : RUN_OVERFLOWS);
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
                               struct race_verdict *verdict)
{
    run.arena = arena_child(runner->inputs.arena);
    runner->run_count++;
    uint8_t *sightings = memcpy(ARENA_NEW(run.arena, uint8_t, runner->insn_count),
                                runner->sightings, runner->insn_count);
    runner->work += runner->insn_count / 256;
    /* Most of the budget is kept for judging, so that a loop that never ends leaves some. */
    uint64_t budget = runner->budget, share = (budget - runner->work) / 4 / runner->group.waves;
    bool scouts = agenda && agenda->scout != NO_SCOUT, is_new = true;
    for (unsigned turn = 0; is_new && turn < runner->group.waves; turn++) {
        runner->budget = runner->work + share;
        run_wave(runner, &run, (turn + (scouts ? agenda->scout : 0)) % runner->group.waves);
        runner->exhausted |= runner->work >= runner->budget;
        is_new = !agenda || agenda_learn(agenda) || turn || !scouts;
    }
    runner->budget = budget;
    if (!is_new) {
        arena_free(run.arena);
        return RUN_REPEATS;
    }
    enum run_result result = drop_overflow(runner, &run);
    if (result != RUN_EXCEEDS_BOUND)
        judge_run(verdict, runner, &run);
    for (uint32_t i = 0; result == RUN_EXCEEDS_BOUND && i < runner->insn_count; i++)
        if (runner->sightings[i] & ~sightings[i] & SEEN_PLACED)
            runner->sightings[i] = (runner->sightings[i] & ~SEEN_PLACED) | SEEN_OUT_OF_RANGE;
    runner->exhausted |= runner->work >= budget;
    arena_free(run.arena);
    return result;
}

/* Two waves that write the same bytes show a launch that is too large, where nothing bounds it. */
static bool shows_wrong_launch(const struct search *search)
{
    const struct group *group = &search->runner.group;
    FOR_EACH(const struct cause, cause, &search->verdict.causes) {
        const struct witness_side *sides = cause->witness->sides;
        bool both_write = !strcmp(sides[0].kind, "write") && !strcmp(sides[1].kind, "write");
        bool is_unbounded = group->items == DEFAULT_LARGEST_GROUP || group->source == GROUP_REDUCED;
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
    uint64_t size = graph_size(plan->graph);
    uint32_t insn_count = search->survey->end_insn - search->survey->first_insn;
    *runner = (struct group_runner){
        .plan = plan,
        .program = plan->analysis->program,
        .group = group,
        .inputs = {.arena = arena,
                   .kernel = plan->analysis->function->kernel,
                   .group = &runner->group},
        .sightings = ARENA_NEW(arena, uint8_t, insn_count),
        .first_insn = search->survey->first_insn,
        .insn_count = insn_count,
        .budget = size < (BUDGET_CEILING - BUDGET_FLOOR) / BUDGET_PER_INSN
                      ? BUDGET_FLOOR + BUDGET_PER_INSN * size
                      : BUDGET_CEILING,
        .obstacle = NO_INSN,
        .wave = wave,
        .recorder = ARENA_NEW(arena, struct recorder, 1),
        .footprints = ARENA_NEW(arena, struct cached_footprint, REG_END - REG_VGPR + 1),
    };
    runner->recorder->arena = arena;
    search->verdict = verdict_open(runner, arena, (gap_list){0});
    struct agenda agenda =
        agenda_open(runner, (uint64_t)VARIETY_PER_WAVE * group.waves + VARIETY_PER_INSN * size);
    for (struct run run = {0}; !search->verdict.overflowed && agenda_next(&agenda, &run);
         run = (struct run){0}) {
        enum run_result result = try_run(runner, run, &agenda, &search->verdict);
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
            try_run(&runner, *run, NULL, verdict);
    return runner.work < runner.budget ? verdict : NULL;
}

static bool has_lds(const struct analysis *analysis)
{
    const struct kernel *kernel = analysis->function->kernel;
    return kernel && (kernel->descriptor.values[KERNEL_LDS_SIZE] ||
                      declares_dynamic_lds(kernel_metadata(kernel)));
}

static bool is_wanted(const struct analysis *analysis)
{
    bool wanted = false;
    for (enum race_kind kind = 0; kind < RACE_NOT_COVERED; kind++)
        wanted |= analysis_enables(analysis, race_rule(kind));
    return wanted &&
           (analysis->traits & T_MAY_ACCESS_LDS || analysis_has_op(analysis, OP_S_SWAPPC) ||
            analysis_has_op(analysis, OP_S_CALL)) &&
           analysis->function->kind != FUNCTION_CALLABLE;
}

void check_races(const struct analysis *analysis, struct race_request request)
{
    if (!is_wanted(analysis))
        return;
    struct lds_survey survey = survey_of(analysis);
    if (!survey.writes) {
        if (survey.call != NO_INSN && has_lds(analysis))
            cover_call(analysis, survey.call, survey.accesses, request.coverage);
        return;
    }
    struct group group;
    const char *obstacle = group_of(analysis, request.launch, &group);
    if (obstacle) {
        /* A snippet with no barrier gives no sign of being for several waves. */
        bool is_noted = analysis->function->kernel || analysis_arrives_at_barrier(analysis);
        cover_nothing(analysis, survey.accesses, is_noted ? obstacle : NULL, launch_help,
                      request.coverage);
        return;
    }
    if (group.waves == 1 && !(analysis->traits & (T_TO_LDS | T_FROM_LDS)))
        return;
    struct run_plan plan =
        request.is_joined ? (struct run_plan){0} : plan_of(analysis, survey.has_flat_lds);
    if (!plan.complete) {
        cover_nothing(analysis, survey.accesses, "its budget of work ran out", NULL,
                      request.coverage);
        return;
    }
    if (!*request.wave)
        *request.wave = ARENA_NEW(analysis->findings->arena, struct wave, 1);
    struct search search = {arena_child(analysis->scratch), &survey, .runs = {0}};
    for (enum search_outcome outcome;
         (outcome = search_races(&search, &plan, group, *request.wave)) != OUTCOME_DONE;) {
        if (group.waves == 1)
            return;
        arena_free(search.arena);
        search = (struct search){search.arena, &survey, .runs = {0}};
        group_reduce(&group, analysis->target->wave);
        if (group.waves == 1 || outcome == OUTCOME_HAS_ROWS) {
            cover_nothing(analysis, survey.accesses,
                          outcome == OUTCOME_HAS_ROWS ? "the shape of the work-group is not known"
                                                      : "the kernel is evidently not written for "
                                                        "the largest work-group that it allows",
                          launch_help, request.coverage);
            return;
        }
    }
    report_races(&search.runner, &search.verdict, recheck(&search), request.first_finding);
    cover_run(&search.runner, &search.verdict, survey.accesses, request.coverage);
}
