#include "checks/race/run/runner.h"

/* A unit of work is about one scalar instruction of one wave. */
enum {
    BUDGET_FLOOR = 1 << 21,
    BUDGET_PER_INSN = 512,
    BUDGET_CEILING = 1 << 24, /* Which bounds the memory too. */
};

struct wave *kept_wave(const struct analysis *analysis, struct wave **kept)
{
    if (!*kept)
        *kept = ARENA_NEW(analysis->findings->arena, struct wave, 1);
    return *kept;
}

void runner_open(struct group_runner *runner, struct arena *arena, const struct run_plan *plan,
                 struct group group, struct wave *wave)
{
    uint64_t size = graph_size(plan->graph);
    uint32_t insn_count = plan->end_insn - plan->first_insn;
    *runner = (struct group_runner){
        .plan = plan,
        .program = plan->analysis->program,
        .group = group,
        .inputs = {.arena = arena,
                   .kernel = plan->analysis->function->kernel,
                   .group = &runner->group,
                   .for_barriers = plan->subject == PLAN_BARRIERS},
        .sightings = ARENA_NEW(arena, uint8_t, insn_count),
        .first_insn = plan->first_insn,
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
    if (plan->subject == PLAN_PATHS) {
        runner->reliance = ARENA_NEW(arena, struct reliance, 1);
        runner->reliance->arena = arena;
        runner->bypassed_by = ARENA_NEW(arena, uint32_t, plan->graph->nodes.count);
    }
}

bool run_group(struct group_runner *runner, struct run *run, struct agenda *agenda)
{
    runner->run_count++;
    /* Most of the budget is kept for judging, so that a loop that never ends leaves some. */
    uint64_t budget = runner->budget, share = (budget - runner->work) / 4 / runner->group.waves;
    bool scouts = agenda && agenda->scout != NO_SCOUT, is_new = true;
    for (unsigned turn = 0; is_new && turn < runner->group.waves; turn++) {
        runner->budget = runner->work + share;
        run_wave(runner, run, (turn + (scouts ? agenda->scout : 0)) % runner->group.waves);
        runner->exhausted |= runner->work >= runner->budget;
        is_new = !agenda || agenda_learn(agenda) || turn || !scouts;
    }
    runner->budget = budget;
    return is_new;
}

bool run_next(struct agenda *agenda, struct run *run)
{
    struct group_runner *runner = agenda->runner;
    struct arena *arena = run->arena ? run->arena : arena_child(runner->inputs.arena);
    do {
        arena_free(arena);
        *run = (struct run){.arena = arena};
        if (runner->work >= runner->budget || !agenda_next(agenda, run))
            return false;
    } while (!run_group(runner, run, agenda));
    return true;
}
