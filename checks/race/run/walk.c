/* Takes one wave through the graph. A branch on known registers goes its real way. One on unknown
 * data is guessed alike in all waves, and what follows is marked as guessed up to its join. In
 * a plan for paths it is bypassed instead. */
#include "checks/race/run/accesses.h"
#include "checks/race/run/bypass.h"
#include "checks/race/run/loads.h"
#include "checks/race/run/specials.h"
#include "checks/race/run/spills.h"
#include "checks/race/run/uniformity.h"
#include "model/flow/blocks.h"

enum {
    MAX_OPEN_TRIPS = 8,     /* Of a loop that the inputs end. Another run will leave it sooner. */
    MAX_FLAGGED_TRIPS = 24, /* Of one that they may end through a flag. */
    GUESSED_TRIPS = 2,      /* Of one that unknown data ends. */
    SHORT_TRIPS = 3,        /* In which two buffers that take turns wrap round. */
    MAX_LOOP_DEPTH = 64,    /* Comparing two places in a run takes a step for each. */
    LONGEST_CALLEE = 4096,
    VECTOR_WORK = 4,
};

void compute_step(struct group_runner *runner, const struct plan_step *step)
{
    const struct insn *insn = &runner->program->insns.items[step->insn];
    if (runner->reliance)
        reliance_step(runner->reliance, runner->wave, runner->program, step);
    struct spill spill = spill_of(runner->plan, insn);
    if (spill.count) {
        uint32_t *references = runner->recorder->references;
        memcpy(references + spill.to, references + spill.from, spill.count * sizeof *references);
        spill_move(runner->wave, spill);
        return;
    }
    if (step->duties & STEP_TESTS_FLOATS && compare_uniform_floats(runner, insn))
        return;
    if (step->duties & STEP_LOADS && load_inputs(runner, insn, false))
        return;
    unsigned count = wave_may_know(runner->wave, step->operations, step->operation_count)
                         ? step->operation_count
                         : 0;
    record_step(runner->recorder, runner->wave, runner->program, insn, step->operations, count);
    wave_apply(runner->wave, runner->program, insn, step->operations, count);
    if (insn->op != OP_OTHER)
        compute_special(runner, insn);
    /* Once all lanes are back, what had turned them off no longer matters. */
    if (insn->traits & T_WRITES_EXEC && scalar_term(insn) == TERM_OR &&
        mask_certain(wave_mask(runner->wave, REG_EXEC)) == wave_all_lanes(runner->wave))
        runner->recorder->references[REG_EXEC] = runner->recorder->references[REG_EXEC + 1] = 0;
    runner->work += insn->traits & T_VALU && count ? VECTOR_WORK : 0;
}

static uint32_t barrier_operand(struct group_runner *runner, const struct insn *insn)
{
    if (op_waits_at_barrier(insn->op)) {
        runner->barriers++;
        runner->polled = false;
        return insn->op == OP_S_BARRIER ? UINT32_MAX : (uint32_t)(int16_t)insn->immediate;
    }
    uint32_t value = 0;
    if (insn->op == OP_S_BARRIER_LEAVE)
        return 0;
    struct scalar m0 = runner->wave->scalars[REG_M0];
    const struct operand *source = program_source(runner->program, insn, 0);
    bool is_constant = source && source->first != REG_M0 && scalar_source(runner, insn, 0, &value);
    if (is_constant && insn->op != OP_S_BARRIER_INIT)
        return value;
    runner->trace->guesses_barrier |=
        m0.known != UINT32_MAX || runner->recorder->references[REG_M0];
    /* The count of members is in M0 even if the number is not. */
    return m0.known != UINT32_MAX ? 0 : is_constant ? value | (m0.value & ~0xffffU) : m0.value;
}

static void add_event(struct group_runner *runner, const struct plan_step *step,
                      const struct insn *insn)
{
    struct trace *trace = runner->trace;
    struct event event = {step, trace->passages.count - 1,
                          step->duties & STEP_SYNCS ? barrier_operand(runner, insn) : 0};
    *VECTOR_PUSH(runner->run->arena, &trace->events) = event;
    if (runner->plan->subject == PLAN_BARRIERS && op_arrives_at_barrier(insn->op) &&
        event.operand == UINT32_MAX)
        *VECTOR_PUSH(runner->run->arena, &trace->arrivals) = (struct arrival){
            event.passage, step->insn, mask_possible(wave_mask(runner->wave, REG_EXEC))};
}

static void add_execution(struct group_runner *runner, const struct plan_step *step,
                          const struct insn *insn)
{
    struct execution execution = {runner->trace->passages.count - 1,
                                  step->insn,
                                  {{UINT64_MAX, UINT64_MAX}},
                                  runner->reliance->of_path,
                                  runner->route};
    if (!(insn->traits & (T_SALU | T_SMEM | T_PSEUDO))) {
        execution.lanes = wave_mask(runner->wave, REG_EXEC);
        execution.reliance |= reliance_of(runner->reliance, REG_EXEC, 2);
        record_use(runner->recorder, REG_EXEC, USE_MASK);
    }
    *VECTOR_PUSH(runner->run->arena, &runner->trace->executions) = execution;
}

static void run_node(struct group_runner *runner, const struct plan_node *node)
{
    runner->may_have_stored |= node->after_store;
    for (uint32_t i = 0; i < node->step_count && runner->trace->stop == NO_INSN; i++) {
        const struct plan_step *step = &node->steps[i];
        const struct insn *insn = &runner->program->insns.items[step->insn];
        if (runner->skips_vectors && vskip_skips(insn)) {
            /* The slice may have left out the write whose value stays. */
            if (runner->plan->subject == PLAN_PATHS && step->duties & STEP_COMPUTES)
                forget_results(runner, insn);
            continue;
        }
        if (step->duties & STEP_TIMED)
            add_event(runner, step, insn);
        if (step->duties & STEP_ACCESSES)
            place_accesses(runner, step);
        if (step->duties & STEP_WATCHED)
            add_execution(runner, step, insn);
        if (step->duties & STEP_COMPUTES)
            compute_step(runner, step);
        runner->may_have_stored |= (step->duties & STEP_STORES) != 0;
    }
}

bool skip_call(struct group_runner *runner, const struct node *node)
{
    const struct function *callee = node->callee;
    if (!callee || callee->end - callee->first > LONGEST_CALLEE)
        return false;
    struct scalar *scalars = runner->wave->scalars,
                  exec[2] = {scalars[REG_EXEC], scalars[REG_EXEC + 1]};
    runner_spend(runner, callee->end - callee->first);
    for (uint32_t index = callee->first; index < callee->end; index++) {
        const struct insn *insn = &runner->program->insns.items[index];
        if (op_is_barrier(insn->op) || control_of(insn) == CONTROL_CALL || insn->op == OP_UNREAD ||
            (insn->op == OP_S_SETPC && !program_is_return(runner->program, insn)) ||
            plan_follows_access(runner->plan, index))
            return false;
        record_step(runner->recorder, runner->wave, runner->program, insn, NULL, 0);
        wave_apply(runner->wave, runner->program, insn, NULL, 0);
        memcpy(scalars + REG_EXEC, exec, sizeof exec);
    }
    return true;
}

/* An irregular trip counts as one of the loop around its cycle. */
static uint32_t trip_at(struct group_runner *runner, struct passage from, uint32_t node)
{
    struct run *run = runner->run;
    const struct run_plan *plan = runner->plan;
    uint32_t at = from.trip;
    while (run->trips.items[at].depth && !plan_loop_holds(plan, run->trips.items[at].header, node))
        at = run->trips.items[at].outer;
    struct trip trip = run->trips.items[at];
    if (plan->loops->header[node] == node && trip.header != node)
        trip = (struct trip){node, 1, at, trip.depth + 1, false};
    else if (node <= from.node && from.node != NO_NODE)
        trip = (struct trip){trip.header, trip.number + 1, trip.outer, trip.depth,
                             trip.header != node};
    else
        return at;
    *VECTOR_PUSH(run->arena, &run->trips) = trip;
    return run->trips.count - 1;
}

static bool leaves_loop(const struct run_plan *plan, uint32_t from, uint32_t to, uint32_t other)
{
    uint32_t loop = plan->loops->header[from];
    if (loop != NO_NODE && plan_loop_holds(plan, loop, to) != plan_loop_holds(plan, loop, other))
        return !plan_loop_holds(plan, loop, to);
    return other <= from && to > from;
}

static void record_decision(struct group_runner *runner, struct passage passage, uint32_t reference,
                            bool way)
{
    struct recorder *recorder = runner->recorder;
    recorder->derivations.list.items[reference / DERIVATION_PARTS].uses |= USE_BRANCH;
    *VECTOR_PUSH(recorder->arena, &recorder->derivations.decisions) = (struct decision){
        reference, passage.node, runner->run->trips.items[passage.trip].number, way};
}

/* The guess is an input, so that another run can be steered the other way. */
static bool free_choice(struct group_runner *runner, struct passage passage, bool usual_way)
{
    struct run_input *input = input_at(&runner->inputs, input_key(INPUTS_GUESS, 4 * passage.node));
    bool way = usual_way != (input_value(input, runner->run->choices) != 0);
    if (runner->plan->nodes[passage.node].condition)
        record_decision(runner, passage, record_input(runner->recorder, input, 0, 32, TAINT_DATA),
                        way);
    return way;
}

static uint32_t guess_way(struct group_runner *runner, struct passage passage)
{
    const struct run_plan *plan = runner->plan;
    const struct node *node = &plan->graph->nodes.items[passage.node];
    const struct plan_node *planned = &plan->nodes[passage.node];
    const uint32_t *ways = planned->condition ? planned->ways : graph_successors(plan->graph, node);
    if (ways[0] == NO_NODE || ways[1] == NO_NODE)
        return NO_NODE;
    uint32_t join = plan->joins[passage.node];
    bool stays = runner->run->trips.items[passage.trip].number < GUESSED_TRIPS;
    unsigned way;
    if (leaves_loop(plan, passage.node, ways[0], ways[1]))
        way = stays;
    else if (leaves_loop(plan, passage.node, ways[1], ways[0]))
        way = !stays;
    else if (runner->tries_guesses && planned->matters)
        way = free_choice(runner, passage, ways[0] == join || plan->nodes[ways[0]].is_tail);
    else if (planned->condition == REG_EXEC)
        way = 1;
    else if (plan->nodes[ways[0]].is_tail || plan->nodes[ways[1]].is_tail)
        return ways[plan->nodes[ways[0]].is_tail];
    else if (planned->matters && (ways[0] == join || ways[1] == join))
        way = ways[0] == join; /* Skipping a barrier by a guess could make a race. */
    else
        way = free_choice(runner, passage, ways[1] == join);
    runner->has_guessed |= plan->subject == PLAN_BARRIERS && planned->matters;
    /* Where EXEC is in doubt, the accesses show that themselves. */
    if (planned->condition != REG_EXEC && runner->guessed_until == NO_NODE)
        runner->guessed_until = join;
    return ways[way];
}

static uint32_t choose_way(struct group_runner *runner, struct passage passage)
{
    const struct run_plan *plan = runner->plan;
    const struct node *node = &plan->graph->nodes.items[passage.node];
    const struct plan_node *planned = &plan->nodes[passage.node];
    if (node->divergent || planned->unread != NO_INSN ||
        (node->exit == EXIT_CALL ? !skip_call(runner, node)
                                 : node->exit != EXIT_PLAIN && node->exit != EXIT_RETURN)) {
        runner->obstacle = runner->obstacle == NO_INSN
                               ? min_unsigned(planned->unread, node->end - 1)
                               : runner->obstacle;
        return NO_NODE;
    }
    runner->trace->ended = !node->successor_count;
    uint32_t next = plan_known_way(planned, runner->wave);
    if (plan->subject == PLAN_PATHS && next == NO_NODE)
        return bypass_branch(runner, passage.node);
    if (runner->reliance && planned->condition)
        runner->reliance->of_path |=
            reliance_of(runner->reliance, planned->condition,
                        planned->condition == REG_SCC ? 1 : runner->wave->size / 32);
    struct trip trip = runner->run->trips.items[passage.trip];
    bool is_open =
        next == NO_NODE || (planned->condition && runner->recorder->references[planned->condition]);
    if (is_open && (trip.is_irregular ? trip.number >= MAX_OPEN_TRIPS
                                      : planned->decides_flag && trip.number >= MAX_FLAGGED_TRIPS))
        return NO_NODE;
    if (!is_open || (next == NO_NODE && node->successor_count < 2))
        return next;
    struct recorder *recorder = runner->recorder;
    /* Where barriers are followed, a branch on lanes is what a mask is to an access. */
    enum input_use use =
        plan->subject == PLAN_BARRIERS && planned->matters && branch_varies(runner, passage.node)
            ? USE_MASK
            : 0;
    *VECTOR_PUSH(runner->run->arena, &runner->trace->open_branches) = (struct open_branch){
        runner->trace->passages.count - 1,
        next == NO_NODE ? 0 : (uint8_t)record_use(recorder, planned->condition, use)};
    if (next == NO_NODE)
        return guess_way(runner, passage);
    bool way = next == planned->ways[1];
    record_decision(runner, passage, recorder->references[planned->condition], way);
    uint32_t most = runner->run->is_short
                        ? SHORT_TRIPS
                        : MAX_OPEN_TRIPS * (runner->run->is_long ? LONG_RUN_FACTOR : 1);
    bool is_cut = trip.number >= most && leaves_loop(plan, passage.node, planned->ways[!way], next);
    runner->has_cut_loop |= is_cut;
    return is_cut ? NO_NODE : next;
}

static void walk(struct group_runner *runner, struct run *run, unsigned wave)
{
    enter_wave(runner, run, wave);
    if (!run->trips.count)
        *VECTOR_PUSH(run->arena, &run->trips) = (struct trip){.header = NO_NODE, .number = 1};
    struct passage passage = {NO_NODE, 0};
    for (uint32_t node = runner->plan->entry; node < runner->plan->graph->nodes.count;) {
        const struct plan_node *planned = &runner->plan->nodes[node];
        passage = (struct passage){node, trip_at(runner, passage, node)};
        bool is_too_deep = run->trips.items[passage.trip].depth > MAX_LOOP_DEPTH;
        runner->exhausted |= is_too_deep;
        if (is_too_deep || !runner_spend(runner, planned->step_count + 2))
            break;
        *VECTOR_PUSH(run->arena, &runner->trace->passages) = passage;
        runner->route += stirred(node, UINT64_MAX);
        if (node == runner->guessed_until)
            runner->guessed_until = NO_NODE;
        run_node(runner, planned);
        runner->trace->ended = planned->is_tail;
        bool stops = runner->must_restart || runner->trace->stop != NO_INSN;
        node = planned->is_tail || stops ? NO_NODE : choose_way(runner, passage);
    }
}

void run_wave(struct group_runner *runner, struct run *run, unsigned wave)
{
    for (walk(runner, run, wave); runner->must_restart; walk(runner, run, wave))
        run->traces[wave] = (struct trace){0};
    recorder_finish(runner->recorder, runner->run_count);
}
