/* The waves take turns, one operation each, which is a schedule that hardware may follow. Source:
 * AMD's CDNA5 manual, "Barriers". */
#include "checks/race/judge/clocks.h"

struct barrier {
    uint32_t members, signalled, completions;
    uint32_t gathered[MAX_WAVES]; /* The clock of all who have ever signalled it. */
    const uint32_t *last_clock;   /* One that is already in there. */
};

struct completion {
    const uint32_t *clock; /* NULL once it has been waited for. */
    uint32_t number;
};

struct barrier_listener {
    uint32_t at; /* Its last sync. */
    uint32_t joined;
    struct completion group, cluster, named;
};

struct schedule {
    struct arena *arena;
    struct order *order;
    unsigned wave_count;
    uint64_t arrived, ended; /* A bit for each wave; the first is for the work-group's barrier. */
    struct barrier barriers[BARRIER_COUNT];
    struct barrier_listener listeners[MAX_WAVES];
};

unsigned barrier_of(const struct sync *sync)
{
    int32_t id = (int32_t)sync->operand;
    if (id < 0)
        return id == -1 ? GROUP_BARRIER : id == -3 ? CLUSTER_BARRIER : 0;
    return (id & 31) <= NAMED_BARRIERS ? id & 31 : 0;
}

static struct completion *completion_for(struct barrier_listener *listener, unsigned barrier)
{
    return barrier == GROUP_BARRIER     ? &listener->group
           : barrier == CLUSTER_BARRIER ? &listener->cluster
                                        : &listener->named;
}

static void complete_if_due(struct schedule *schedule, unsigned id)
{
    struct barrier *barrier = &schedule->barriers[id];
    if (id == GROUP_BARRIER ? !schedule->arrived || (schedule->arrived | schedule->ended) !=
                                                        BIT(schedule->wave_count) - 1
                            : !barrier->members || barrier->signalled < barrier->members)
        return;
    uint32_t *clock = ARENA_NEW(schedule->arena, uint32_t, schedule->wave_count);
    memcpy(clock, barrier->gathered, schedule->wave_count * sizeof *clock);
    barrier->signalled = 0;
    barrier->completions++;
    schedule->arrived &= id == GROUP_BARRIER ? 0 : UINT64_MAX;
    for (unsigned wave = 0; wave < schedule->wave_count; wave++)
        /* A wave may go on after the first completion of a named barrier, however late it waits
         * here. */
        if (id > NAMED_BARRIERS ||
            (schedule->listeners[wave].joined == id && !schedule->listeners[wave].named.clock))
            *completion_for(&schedule->listeners[wave], id) =
                (struct completion){clock, barrier->completions};
}

static void publish(struct schedule *schedule, unsigned id, unsigned wave, const uint32_t *clock,
                    uint32_t epoch)
{
    struct barrier *barrier = &schedule->barriers[id];
    for (unsigned i = 0; clock != barrier->last_clock && i < schedule->wave_count; i++)
        barrier->gathered[i] = max_unsigned(barrier->gathered[i], clock[i]);
    barrier->last_clock = clock;
    barrier->gathered[wave] = epoch;
}

static const uint32_t *later_clock(struct schedule *schedule, const uint32_t *own,
                                   const uint32_t *heard)
{
    unsigned ahead = 0;
    for (unsigned i = 0; i < schedule->wave_count; i++)
        ahead |= own[i] > heard[i];
    if (!ahead)
        return heard;
    uint32_t *clock = ARENA_NEW(schedule->arena, uint32_t, schedule->wave_count);
    for (unsigned i = 0; i < schedule->wave_count; i++)
        clock[i] = max_unsigned(own[i], heard[i]);
    return clock;
}

static bool try_wait(struct schedule *schedule, struct barrier_listener *listener,
                     struct sync *sync)
{
    unsigned id = barrier_of(sync);
    struct completion *completion = completion_for(listener, id);
    if (!id || (id <= NAMED_BARRIERS && !listener->joined))
        return true;
    if (!completion->clock)
        return false;
    sync->clock = later_clock(schedule, sync->clock, completion->clock);
    sync->phase = id == GROUP_BARRIER ? completion->number : sync->phase;
    sync->waits++;
    completion->clock = NULL;
    return true;
}

static bool try_signal(struct schedule *schedule, unsigned wave, struct sync *sync)
{
    unsigned id = barrier_of(sync);
    struct wave_order *order = &schedule->order->waves[wave];
    schedule->order->splits_barrier |= sync->is_added && sync->signals > sync->phase;
    if (!id || (id == GROUP_BARRIER && schedule->arrived >> wave & 1))
        return !id;
    *VECTOR_PUSH(schedule->arena, &order->signals) = (uint32_t)(sync - order->syncs.items);
    publish(schedule, id, wave, sync->clock, ++sync->epoch);
    sync->signals += id == GROUP_BARRIER;
    schedule->arrived |= id == GROUP_BARRIER ? BIT(wave) : 0;
    schedule->barriers[id].signalled++;
    complete_if_due(schedule, id);
    return true;
}

static bool try_sync(struct schedule *schedule, unsigned wave, struct sync *sync)
{
    struct barrier_listener *listener = &schedule->listeners[wave];
    unsigned id = barrier_of(sync), members = members_of(sync);
    sync->clock = sync[-1].clock;
    sync->epoch = sync[-1].epoch;
    sync->waits = sync[-1].waits;
    sync->phase = sync[-1].phase;
    sync->signals = sync[-1].signals;
    switch (sync->op) {
    case OP_S_BARRIER_WAIT:
        return try_wait(schedule, listener, sync);
    case OP_S_BARRIER_JOIN:
        listener->joined = id <= NAMED_BARRIERS ? id : listener->joined;
        return true;
    case OP_S_BARRIER_LEAVE:
        schedule->barriers[listener->joined].members -=
            schedule->barriers[listener->joined].members > 0;
        complete_if_due(schedule, listener->joined);
        listener->joined = 0;
        return true;
    default:
        if (members && id && id <= NAMED_BARRIERS)
            schedule->barriers[id].members = members;
        if (sync->op == OP_S_BARRIER_INIT && id <= NAMED_BARRIERS)
            schedule->barriers[id].signalled = 0;
        return sync->op == OP_S_BARRIER_INIT || try_signal(schedule, wave, sync);
    }
}

/* A wave that ends leaves the work-group's barrier, and its accesses have finished by then. */
static bool advance(struct schedule *schedule, unsigned wave)
{
    struct wave_order *order = &schedule->order->waves[wave];
    struct barrier_listener *listener = &schedule->listeners[wave];
    struct sync *last = &order->syncs.items[listener->at];
    if (listener->at + 1 < order->syncs.count) {
        bool advanced = try_sync(schedule, wave, last + 1);
        listener->at += advanced;
        return advanced;
    }
    schedule->ended |= BIT(wave);
    publish(schedule, GROUP_BARRIER, wave, last->clock, last->epoch + 1);
    complete_if_due(schedule, GROUP_BARRIER);
    return true;
}

static void abandon(struct wave_order *order, uint32_t last)
{
    const struct sync *limit = &order->syncs.items[last];
    order->syncs.count = last + 1;
    order->is_stuck = true;
    while (order->lifetime_count && order->lifetimes[order->lifetime_count - 1].start > limit)
        order->lifetime_count--;
    for (uint32_t i = 0; i < order->lifetime_count; i++)
        order->lifetimes[i].end = order->lifetimes[i].end > limit ? limit : order->lifetimes[i].end;
}

void set_clocks(struct group_runner *runner, const struct run *run, struct order *order)
{
    static const uint32_t launch_clock[MAX_WAVES];
    unsigned count = runner->group.waves;
    struct schedule schedule = {.arena = run->arena, .order = order, .wave_count = count};
    schedule.barriers[CLUSTER_BARRIER].members = 1; /* One wave signals for the work-group. */
    bool all_ended = true;
    for (unsigned wave = 0; wave < count; wave++) {
        order->waves[wave].syncs.items[0].clock = launch_clock;
        all_ended &= run->traces[wave].ended;
    }
    for (bool moved = true; moved;) {
        moved = false;
        FOR_EACH_BIT(wave, (BIT(count) - 1) & ~schedule.ended)
            moved |= advance(&schedule, (unsigned)wave);
        runner_spend(runner, count);
    }
    FOR_EACH_BIT(wave, (BIT(count) - 1) & ~schedule.ended) {
        uint32_t last = schedule.listeners[wave].at;
        if (all_ended && order->stuck == NO_INSN)
            order->stuck = order->waves[wave].syncs.items[last + 1].gap.insn;
        abandon(&order->waves[wave], last);
    }
}
