/* What is in flight at chosen instructions, for people to look at. Unlike the check, it follows
 * each operation and not each register, and assumes no fix. */
#include "checks/snapshots.h"

#include "checks/wait/waiter.h"

enum {
    OPERATION_TOKENS = 2000 /* Operations this far apart share one, and show as the younger. */
};

struct observer {
    struct waiter waiter;
    struct snapshots *snapshots;
};

static void record(struct observer *observer, bool before_wait)
{
    struct inflight *inflight = &observer->waiter.inflight;
    struct snapshots *snapshots = observer->snapshots;
    inflight_settle(inflight);
    FOR_EACH(const struct pending, entry, &inflight->entries) {
        enum counter counter = inflight->counters.counter_of[entry->queue];
        *VECTOR_PUSH(snapshots->arena, &snapshots->sightings) =
            (struct sighting){observer->waiter.index,
                              entry->origin,
                              counter_name(&inflight->counters, counter),
                              inflight_age(inflight, entry),
                              before_wait,
                              entry->queue >= QUEUE_FIRST_SOURCE};
    }
    arena_spend(snapshots->arena, inflight->entries.count);
}

static void issue(struct waiter *waiter)
{
    uint64_t queues = queues_joined(&waiter->inflight.counters, waiter->program, waiter->index);
    inflight_issue(&waiter->inflight, queues);
    enum queue completion =
        queues & REPLAY_QUEUES ? replay_issue(waiter, queues) : completion_of(queues);
    struct holding operation = {.first = TOKEN_KNOWN_COPIES + waiter->index % OPERATION_TOKENS};
    FOR_EACH_BIT(queue, queues)
        inflight_hold(&waiter->inflight, queue,
                      queue < QUEUE_FIRST_SOURCE ? QUEUE_NONE : completion, operation,
                      waiter->index);
}

static void run_node(void *self, struct visit *visit)
{
    struct observer *observer = self;
    struct waiter *waiter = &observer->waiter;
    inflight_load(&waiter->inflight, visit);
    for (uint32_t index = visit->node->first; index < visit->node->end; index++) {
        waiter->index = index;
        waiter->insn = analysis_insn(waiter->analysis, index);
        bool wanted = bits_test(observer->snapshots->wanted, index);
        visit->found_fault |= wanted; /* So that the solver comes back when it has settled. */
        struct wait wait;
        if (waiter->insn->traits & T_MAY_WAIT &&
            wait_of(&waiter->inflight.counters, waiter->program, waiter->insn, &wait)) {
            if (wanted && visit->reporting)
                record(observer, true);
            waiter_wait(waiter, wait);
        }
        if (wanted && visit->reporting)
            record(observer, false);
        issue(waiter);
    }
    if (visit->node->exit == EXIT_CALL)
        convention_after_call(waiter);
    inflight_save(&waiter->inflight, visit);
}

static void start_root(void *self, struct visit *visit)
{
    struct waiter *waiter = &((struct observer *)self)->waiter;
    inflight_load(&waiter->inflight, &(struct visit){0});
    if (visit->node->root == ROOT_ENTRY && waiter->analysis->function->kind == FUNCTION_CALLABLE)
        convention_enter(waiter);
    inflight_save(&waiter->inflight, visit);
}

void take_snapshots(const struct analysis *analysis, struct snapshots *snapshots)
{
    struct observer observer = {{.analysis = analysis, .program = analysis->program}, snapshots};
    inflight_init(&observer.waiter.inflight, analysis);
    solve(analysis->scratch, analysis->graph, &(struct dataflow){start_root, run_node, &observer});
}
