/* What is in flight at chosen instructions, for people to look at. Unlike the check, it follows
 * each operation and not each register, and assumes no fix. */
#include "checks/snapshots.h"

#include "checks/wait/wait_ctx.h"

enum {
    OPERATION_TOKENS = 2000 /* Operations this far apart share one, and show as the younger. */
};
_Static_assert(TOKEN_KNOWN_COPIES + OPERATION_TOKENS <= HOLDING_END, "a holding has room for each");

struct snapshot_walk {
    struct wait_ctx ctx;
    struct snapshots *snapshots;
};

static void record(struct snapshot_walk *walk, bool before_wait)
{
    struct inflight *inflight = &walk->ctx.inflight;
    struct snapshots *snapshots = walk->snapshots;
    inflight_prune(inflight);
    FOR_EACH(const struct pending, entry, &inflight->entries) {
        enum counter counter = inflight->counters.counter_of[entry->queue];
        *VECTOR_PUSH(snapshots->arena, &snapshots->entries) =
            (struct snapshot_entry){walk->ctx.index,
                                    entry->origin,
                                    counter_name(&inflight->counters, counter),
                                    inflight_age(inflight, entry),
                                    before_wait,
                                    entry->queue >= QUEUE_FIRST_SOURCE};
    }
    arena_spend(snapshots->arena, inflight->entries.count);
}

static void issue(struct wait_ctx *ctx)
{
    uint64_t queues = queues_joined(&ctx->inflight.counters, ctx->program, ctx->index);
    inflight_issue(&ctx->inflight, queues);
    enum queue completion =
        queues & REPLAY_QUEUES ? replay_issue(ctx, queues) : completion_of(queues);
    struct holding operation = {.first = TOKEN_KNOWN_COPIES + ctx->index % OPERATION_TOKENS};
    FOR_EACH_BIT(queue, queues)
        inflight_hold(&ctx->inflight, queue, queue < QUEUE_FIRST_SOURCE ? QUEUE_NONE : completion,
                      operation, ctx->index);
}

static void run_node(void *self, struct visit *visit)
{
    struct snapshot_walk *walk = self;
    struct wait_ctx *ctx = &walk->ctx;
    inflight_load(&ctx->inflight, visit);
    for (uint32_t index = visit->node->first; index < visit->node->end; index++) {
        ctx->index = index;
        ctx->insn = analysis_insn(ctx->analysis, index);
        bool wanted = bits_test(walk->snapshots->wanted, index);
        visit->found_fault |= wanted; /* So that the solver comes back when it has settled. */
        struct wait wait;
        if (ctx->insn->traits & T_MAY_WAIT &&
            wait_of(&ctx->inflight.counters, ctx->program, ctx->insn, &wait)) {
            if (wanted && visit->reporting)
                record(walk, true);
            apply_wait(ctx, wait);
        }
        if (wanted && visit->reporting)
            record(walk, false);
        issue(ctx);
    }
    if (visit->node->exit == EXIT_CALL)
        convention_after_call(ctx);
    inflight_save(&ctx->inflight, visit);
}

static void start_root(void *self, struct visit *visit)
{
    struct wait_ctx *ctx = &((struct snapshot_walk *)self)->ctx;
    inflight_load(&ctx->inflight, &(struct visit){0});
    if (visit->node->root == ROOT_ENTRY && ctx->analysis->function->kind == FUNCTION_CALLABLE)
        convention_enter(ctx);
    inflight_save(&ctx->inflight, visit);
}

void take_snapshots(const struct analysis *analysis, struct snapshots *snapshots)
{
    struct snapshot_walk walk = {{.analysis = analysis, .program = analysis->program}, snapshots};
    inflight_init(&walk.ctx.inflight, analysis);
    solve(analysis->scratch, analysis->graph, &(struct dataflow){start_root, run_node, &walk});
}
