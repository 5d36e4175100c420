/* First come the branches that lead to accesses not yet reached. While there is budget left for
 * variety, there follow the other ways of branches, odd values for what decides addresses and
 * masks, and exits from loops after each of the first few trips. In a plan for barriers, those
 * take the place of accesses. */
#include "checks/race/run/agenda.h"

enum {
    VARIETY_PER_WAVE = 1 << 12,
    VARIETY_PER_INSN = 16,
    COUNTED_TRIPS = 6,
    USUAL_TRIP = 2, /* At which a loop is first left. */
    MAX_FAILURES = 4,
    MAX_VARIED_INPUTS = 8,
    MAX_SHRUNK_INPUTS = 64,
    MAX_KEPT_DERIVATIONS = 1 << 19, /* About 64 MiB. */
    ARGUMENT_BONUS =
        8, /* Where arguments alone decide, there are few enough cases to try them all. */
};

enum rank {
    RANK_NEW_ACCESS,
    RANK_NEW_WAY,
    RANK_NEW_TRIP,
    RANK_NONE,
};

/* Around the sizes of waves and work-groups. */
static const uint16_t odd_values[] = {31, 0, 255, 1, 97, 455};

/* For barriers, what counts is a bound that falls between two waves, in the first trip of a loop or
 * a later one. Each is so many halves of the work-group, and so much more. */
static const struct {
    uint8_t halves;
    uint16_t more;
} parting_values[] = {{1, 0}, {3, 0},  {0, 1},   {0, 31},  {0, 5},
                      {5, 0}, {0, 97}, {0, 455}, {0, 1500}};

struct agenda agenda_open(struct group_runner *runner)
{
    struct arena *arena = runner->inputs.arena;
    uint32_t count = runner->plan->graph->nodes.count;
    struct agenda agenda = {.runner = runner,
                            .variety_budget = (uint64_t)VARIETY_PER_WAVE * runner->group.waves +
                                              VARIETY_PER_INSN * graph_size(runner->plan->graph),
                            .reached = ARENA_NEW(arena, bool, count),
                            .before_new = ARENA_NEW(arena, bool, count + 1)};
    agenda.ways = arena_alloc(arena, count, sizeof *agenda.ways);
    return agenda;
}

static bool is_sought(const struct run_plan *plan, uint32_t node)
{
    return plan->subject == PLAN_BARRIERS ? plan->nodes[node].has_barrier
                                          : plan->nodes[node].has_access;
}

/* Whether only the other way leads to what is sought. */
static bool turns_away(const struct agenda *agenda, const struct decision *decision)
{
    const struct plan_node *node = &agenda->runner->plan->nodes[decision->node];
    return (agenda->before_new[node->ways[!decision->way]] &&
            !agenda->before_new[node->ways[decision->way]]) ||
           (node->is_wanted[!decision->way] && !node->is_wanted[decision->way]);
}

static uint8_t trip_bit(const struct decision *decision)
{
    return (uint8_t)BIT(min_unsigned(decision->trip, COUNTED_TRIPS + 1));
}

static bool behaves_anew(struct agenda *agenda)
{
    const struct group_runner *runner = agenda->runner;
    uint64_t *digest = ARENA_NEW(runner->inputs.arena, uint64_t, 1);
    *digest = runner->wave_number + 1;
    FOR_EACH(const struct event, event, &runner->trace->events)
        if (event->step->duties & (STEP_ACCESSES | STEP_SYNCS) ||
            runner->plan->analysis->traits & T_TO_LDS)
            *digest = stirred(*digest, event->step->insn);
    FOR_EACH(const struct lds_access, access, &runner->trace->accesses)
        *digest = stirred(stirred(*digest, access->footprint->lanes),
                          (uint64_t)access->low << 32 | access->high);
    bool *known =
        name_table_get(runner->inputs.arena, &agenda->behaviours, BYTES_OF(*digest), sizeof *known);
    return !*known && (*known = true);
}

bool agenda_learn(struct agenda *agenda)
{
    struct group_runner *runner = agenda->runner;
    struct derivations *derivations = &runner->recorder->derivations;
    struct course *course = NULL;
    FOR_EACH(const struct passage, passage, &runner->trace->passages) {
        agenda->has_progressed |=
            !agenda->reached[passage->node] && is_sought(runner->plan, passage->node);
        agenda->reached[passage->node] = true;
    }
    uint32_t accesses = runner->trace->accesses.count + runner->trace->arrivals.count +
                        runner->trace->executions.count;
    if ((runner->trace->ended || runner->plan->subject == PLAN_PATHS) &&
        accesses > agenda->widest_accesses) {
        agenda->widest_accesses = accesses;
        agenda->widest = runner->run->choices;
    }
    FOR_EACH(const struct decision, decision, &derivations->decisions)
        agenda->ways[decision->node][decision->way].taken |= trip_bit(decision);
    FOR_EACH(const struct decision, decision, &derivations->decisions) {
        struct way_record *other = &agenda->ways[decision->node][!decision->way];
        if (agenda->kept >= MAX_KEPT_DERIVATIONS ||
            ((turns_away(agenda, decision) ? 0 : other->taken) | other->wanted) &
                trip_bit(decision) ||
            decision->trip > COUNTED_TRIPS || other->failures >= MAX_FAILURES)
            continue;
        other->wanted |= trip_bit(decision);
        course = course ? course : ARENA_NEW(runner->inputs.arena, struct course, 1);
        *VECTOR_PUSH(runner->inputs.arena, &agenda->goals) = (struct goal){
            course, (uint32_t)(decision - derivations->decisions.items), runner->wave_number};
    }
    if (course) {
        *course = (struct course){.derivations = *derivations, .choices = runner->run->choices};
        agenda->kept += derivations->list.count;
        runner->exhausted |= agenda->kept >= MAX_KEPT_DERIVATIONS;
        *derivations = (struct derivations){0};
    }
    return behaves_anew(agenda);
}

/* Marks the nodes from which an access that is not yet reached can be. */
static void find_new_accesses(struct agenda *agenda)
{
    const struct run_plan *plan = agenda->runner->plan;
    uint32_t count = plan->graph->nodes.count;
    memset(agenda->before_new, 0, count * sizeof *agenda->before_new);
    for (unsigned pass = 0; pass < 2; pass++) {
        for (uint32_t at = count; at-- > 0;) {
            const struct node *node = &plan->graph->nodes.items[at];
            bool leads = is_sought(plan, at) && !agenda->reached[at];
            for (uint32_t i = 0; i < node->successor_count; i++)
                leads |= agenda->before_new[graph_successors(plan->graph, node)[i]];
            agenda->before_new[at] = leads;
        }
    }
    runner_spend(agenda->runner, count / 4 + agenda->goals.count / 4);
}

static const struct decision *decision_of(struct goal goal)
{
    return &goal.course->derivations.decisions.items[goal.decision];
}

static enum rank rank_of(const struct agenda *agenda, struct goal goal)
{
    const struct decision *decision = decision_of(goal);
    const struct plan_node *node = &agenda->runner->plan->nodes[decision->node];
    const struct way_record *way = &agenda->ways[decision->node][!decision->way];
    bool ends_long_loop = agenda->ways[decision->node][decision->way].taken >> (COUNTED_TRIPS + 1);
    if (way->failures >= MAX_FAILURES)
        return RANK_NONE;
    /* A way that was taken before may lead further with these arguments. */
    if (turns_away(agenda, decision))
        return RANK_NEW_ACCESS;
    if (way->taken & trip_bit(decision) || !(node->matters || (ends_long_loop && !way->taken)))
        return RANK_NONE;
    if (way->taken)
        return RANK_NEW_TRIP;
    return agenda->before_new[node->ways[!decision->way]] ? RANK_NEW_ACCESS : RANK_NEW_WAY;
}

/* Takes out the best goal that is of that rank or better. False if there is none. */
static bool take_goal(struct agenda *agenda, enum rank worst, struct goal *taken)
{
    struct goal *best = NULL;
    unsigned best_score = 2 * (worst + 1);
    FOR_EACH(struct goal, goal, &agenda->goals) {
        unsigned score = 2 * rank_of(agenda, *goal) + (decision_of(*goal)->trip != USUAL_TRIP);
        if (score < best_score || (best && score == best_score && goal->course != best->course)) {
            best = goal;
            best_score = score;
        }
    }
    runner_spend(agenda->runner, agenda->goals.count / 4);
    if (!best)
        return false;
    *taken = *best;
    memmove(best, best + 1,
            (size_t)(agenda->goals.items + --agenda->goals.count - best) * sizeof *best);
    return true;
}

static bool pursue(struct agenda *agenda, enum rank worst, uint64_t budget, struct run *run)
{
    for (struct goal goal; agenda->runner->work < budget && take_goal(agenda, worst, &goal);) {
        const struct decision *decision = decision_of(goal);
        struct way_record *way = &agenda->ways[decision->node][!decision->way];
        enum rank rank = rank_of(agenda, goal);
        run->choices = steer(agenda->runner, goal.course, goal.decision, rank != RANK_NEW_TRIP);
        /* A later run may get there another way. A run that misses its goal also counts. */
        way->wanted &= (uint8_t)~trip_bit(decision);
        way->failures += !run->choices || rank != RANK_NEW_TRIP;
        if (run->choices) {
            way->wanted |= rank == RANK_NEW_TRIP ? trip_bit(decision) : 0;
            agenda->scout = goal.wave;
            return true;
        }
    }
    return false;
}

/* Each input that decides a mask or an address gets each odd value in turn. Where it decides the
 * layout, that is added to the usual value, since a small stride would make most kernels race; and
 * 0 stands for the size of the work-group. */
static bool vary(struct agenda *agenda, struct run *run)
{
    struct inputs *inputs = &agenda->runner->inputs;
    const struct run_input *varied[MAX_VARIED_INPUTS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < inputs->list.count && count < MAX_VARIED_INPUTS; i++) {
        const struct run_input *input = inputs->list.items[i];
        if ((input->kind == INPUT_ARGUMENT ||
             (input->kind == INPUT_DATA && (inputs->for_barriers || agenda->runner->reliance))) &&
            !input->is_pointer && input->most > 1 && input->uses & (USE_MASK | USE_ADDRESS))
            varied[count++] = input;
    }
    bool parts_waves = agenda->runner->plan->subject == PLAN_BARRIERS;
    size_t values = parts_waves ? COUNT_OF(parting_values) : COUNT_OF(odd_values);
    while (agenda->variations < 2 * values * count) {
        uint32_t turn = agenda->variations++;
        const struct run_input *input = varied[turn / 2 % count];
        uint32_t row = turn / 2 / count;
        uint32_t value = parts_waves
                             ? parting_values[row].halves * agenda->runner->group.items / 2 +
                                   parting_values[row].more
                             : odd_values[row];
        if (turn % 2 && !input_is_selector(input))
            value = value ? value + input->usual : agenda->runner->group.items;
        bool is_repeated = turn % 2 && input_is_selector(input) && input->uses & USE_MASK;
        if (is_repeated || !(input->uses & (turn % 2 ? USE_ADDRESS : USE_MASK)) ||
            value == input_value(input, agenda->widest))
            continue;
        struct input_choice *choice = ARENA_NEW(inputs->arena, struct input_choice, 1);
        *choice = (struct input_choice){input, value, agenda->widest};
        run->choices = choice;
        return true;
    }
    return false;
}

/* A mask often takes several words of data that are each below a count, which is loaded first. */
static bool shrink_data(struct agenda *agenda, struct run *run)
{
    struct inputs *inputs = &agenda->runner->inputs;
    if (agenda->runner->plan->subject != PLAN_PATHS || agenda->shrunk_at == agenda->widest_accesses)
        return false;
    agenda->shrunk_at = agenda->widest_accesses;
    const struct input_choice *choices = agenda->widest;
    for (uint32_t i = 0, value = MAX_SHRUNK_INPUTS; i < inputs->list.count && value; i++) {
        const struct run_input *input = inputs->list.items[i];
        if (input->kind != INPUT_DATA || (input->uses & ~USE_OTHER) != USE_MASK)
            continue;
        struct input_choice *choice = ARENA_NEW(inputs->arena, struct input_choice, 1);
        *choice = (struct input_choice){input, value--, choices};
        choices = choice;
    }
    runner_spend(agenda->runner, inputs->list.count);
    run->choices = choices == agenda->widest ? NULL : choices;
    return run->choices;
}

static bool depends_on_data(const struct group_runner *runner)
{
    const struct inputs *inputs = &runner->inputs;
    for (uint32_t i = 0; i < inputs->list.count; i++)
        if (inputs->list.items[i]->kind == INPUT_DATA && inputs->list.items[i]->uses)
            return true;
    return runner->has_guessed;
}

/* A ring of many buffers goes wrong only where it wraps. */
static bool run_long(struct agenda *agenda, uint64_t budget, struct run *run)
{
    run->is_long = agenda->runner->has_cut_loop && !agenda->has_run_long &&
                   agenda->runner->work + LONG_RUN_FACTOR * agenda->first_cost < budget;
    agenda->has_run_long |= run->is_long;
    return run->is_long;
}

bool agenda_next(struct agenda *agenda, struct run *run)
{
    struct group_runner *runner = agenda->runner;
    agenda->scout = NO_SCOUT;
    run->is_short = agenda->only_reaches;
    if (!runner->run_count)
        return true;
    agenda->first_cost = runner->run_count == 1 ? runner->work : agenda->first_cost;
    agenda->progress = agenda->has_progressed ? runner->work : agenda->progress;
    agenda->has_progressed = false;
    find_new_accesses(agenda);
    /* Some accesses cannot be reached, so the search for them ends once it stops finding any. */
    uint64_t patience = agenda->progress + agenda->variety_budget;
    if (pursue(agenda, RANK_NEW_ACCESS, patience < runner->budget ? patience : runner->budget, run))
        return true;
    if (agenda->only_reaches)
        return false;
    uint64_t budget = agenda->variety_budget * (depends_on_data(runner) ? 1 : ARGUMENT_BONUS);
    if (shrink_data(agenda, run) || pursue(agenda, RANK_NEW_WAY, budget, run))
        return true;
    /* The last two take turns. */
    bool varies = runner->work < budget && runner->run_count % 2 && vary(agenda, run);
    return varies || pursue(agenda, RANK_NEW_TRIP, budget, run) ||
           (runner->work < budget && vary(agenda, run)) || run_long(agenda, budget, run);
}
