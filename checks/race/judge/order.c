#include "checks/race/judge/order.h"

#include "checks/race/judge/clocks.h"

/* The accesses that one wave has in flight in one queue, oldest first. */
struct flight_queue {
    VECTOR(uint32_t) accesses;
    uint32_t finished;
};

struct timing {
    struct arena *arena;
    const struct counters *counters;
    struct wave_order *order;
    uint32_t issued[QUEUE_FIRST_SOURCE];
    struct flight_queue queues[QUEUE_FIRST_SOURCE];
    uint32_t busy; /* A bit for each queue that has been used. */
};

static void add_sync(struct timing *timing, struct sync sync)
{
    memcpy(sync.issued, timing->issued, sizeof sync.issued);
    timing->order->syncs.items[timing->order->syncs.count++] = sync;
    if (sync.op != OP_S_BARRIER)
        return;
    sync.op = OP_S_BARRIER_WAIT;
    timing->order->syncs.items[timing->order->syncs.count++] = sync;
}

static const struct sync *last_sync(const struct timing *timing)
{
    return &timing->order->syncs.items[timing->order->syncs.count - 1];
}

/* Ends the accesses that have at least that many younger operations in their queue. */
static void retire(struct timing *timing, unsigned queue, unsigned age, uint32_t event)
{
    struct flight_queue *flights = &timing->queues[queue];
    for (; flights->finished < flights->accesses.count; flights->finished++) {
        struct lifetime *lifetime =
            &timing->order->lifetimes[flights->accesses.items[flights->finished]];
        if (timing->issued[queue] - lifetime->sequence < age)
            break;
        lifetime->end = last_sync(timing);
        lifetime->finish = event;
    }
}

static void time_event(struct timing *timing, const struct plan_step *step, uint32_t event)
{
    const struct counters *counters = timing->counters;
    if (step->duties & STEP_WAITS)
        FOR_EACH_BIT(queue, timing->busy)
            if (step->wait.count[counters->counter_of[queue]] != NO_WAIT)
                retire(timing, (unsigned)queue, step->wait.count[counters->counter_of[queue]],
                       event);
    FOR_EACH_BIT(queue, step->queues) {
        timing->issued[queue] += queue_is_ordered(queue);
        retire(timing, (unsigned)queue, counters->capacity[counters->counter_of[queue]], event);
    }
}

/* Adds the barriers of the gaps that lie before instruction `end` in the passage, from `*next` on.
 */
static void pass_gaps(struct timing *timing, gap_list added, const struct node *node,
                      uint32_t passage, uint32_t *next, uint32_t end)
{
    for (; *next < added.count && added.items[*next].insn < end; ++*next)
        if (added.items[*next].insn >= node->first)
            add_sync(timing, (struct sync){.op = OP_S_BARRIER,
                                           .operand = UINT32_MAX,
                                           .gap = added.items[*next],
                                           .is_added = true,
                                           .passage = passage});
}

static uint32_t most_syncs(const struct group_runner *runner, const struct trace *trace,
                           gap_list added)
{
    uint32_t count = 0;
    FOR_EACH(const struct event, event, &trace->events)
        count += (event->step->duties & STEP_SYNCS) != 0;
    FOR_EACH(const struct gap, gap, &added) {
        FOR_EACH(const struct passage, passage, &trace->passages) {
            const struct node *node = &runner->plan->graph->nodes.items[passage->node];
            count += gap->insn >= node->first && gap->insn < node->end;
        }
    }
    return 2 * count + 1;
}

static void time_wave(struct group_runner *runner, const struct trace *trace, gap_list added,
                      struct timing *timing)
{
    struct wave_order *order = timing->order;
    order->syncs.items = ARENA_NEW(timing->arena, struct sync, most_syncs(runner, trace, added));
    order->syncs.count = 1;
    order->lifetimes = ARENA_NEW(timing->arena, struct lifetime, trace->accesses.count);
    uint32_t at = 0, access = 0;
    for (uint32_t passage = 0; passage < trace->passages.count; passage++) {
        const struct node *node =
            &runner->plan->graph->nodes.items[trace->passages.items[passage].node];
        uint32_t gap = 0;
        for (; at < trace->events.count && trace->events.items[at].passage == passage; at++) {
            const struct event *event = &trace->events.items[at];
            uint32_t insn = event->step->insn;
            pass_gaps(timing, added, node, passage, &gap, insn);
            if (gap < added.count && !added.items[gap].after)
                pass_gaps(timing, added, node, passage, &gap, insn + 1);
            time_event(timing, event->step, at);
            if (event->step->duties & STEP_SYNCS)
                add_sync(timing, (struct sync){.op = runner->program->insns.items[insn].op,
                                               .operand = event->operand,
                                               .gap = {insn, false},
                                               .passage = passage});
            for (; access < trace->accesses.count && trace->accesses.items[access].event == at;
                 access++) {
                unsigned queue = trace->accesses.items[access].queue;
                order->lifetimes[access] =
                    (struct lifetime){&trace->accesses.items[access], last_sync(timing), NULL,
                                      timing->issued[queue], 0};
                *VECTOR_PUSH(timing->arena, &timing->queues[queue].accesses) = access;
                timing->busy |= 1U << queue;
            }
        }
        pass_gaps(timing, added, node, passage, &gap, node->end);
    }
    FOR_EACH_BIT(queue, timing->busy)
        retire(timing, (unsigned)queue, 0, at);
    order->lifetime_count = access;
    runner_spend(runner, at / 2 + (added.count + 1) * trace->passages.count / 4);
}

void order_run(struct group_runner *runner, const struct run *run, gap_list added,
               struct order *order)
{
    *order = (struct order){.stuck = NO_INSN};
    for (unsigned wave = 0; wave < runner->group.waves; wave++) {
        struct timing timing = {
            .arena = run->arena, .counters = &runner->plan->counters, .order = &order->waves[wave]};
        time_wave(runner, &run->traces[wave], added, &timing);
    }
    set_clocks(runner, run, order);
}

struct position position_of(const struct run *run, unsigned wave, uint32_t event)
{
    const struct trace *trace = &run->traces[wave];
    const struct event *happened = &trace->events.items[event];
    return (struct position){trace->passages.items[happened->passage], happened->step->insn};
}

/* Nodes are in reverse post-order, and a loop as a whole stands where its header does. */
int compare_positions(const struct run *run, struct position a, struct position b)
{
    const struct trip *trips = run->trips.items;
    const struct trip *left = &trips[a.passage.trip], *right = &trips[b.passage.trip];
    for (; left->depth > right->depth; left = &trips[left->outer])
        a.passage.node = left->header;
    for (; right->depth > left->depth; right = &trips[right->outer])
        b.passage.node = right->header;
    int order = compare_unsigned(a.passage.node, b.passage.node);
    order = order ? order : compare_unsigned(a.insn, b.insn);
    for (;; left = &trips[left->outer], right = &trips[right->outer]) {
        if (left->header != right->header)
            order = compare_unsigned(left->header, right->header);
        else if (left->number != right->number)
            order = compare_unsigned(left->number, right->number);
        if (!left->depth)
            return order;
    }
}
