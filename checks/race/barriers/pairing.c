/* Walks two waves side by side, and counts their barriers at each place that both pass. Unequal
 * counts are legal: one wave may end early, or make up the difference, as in a ping-pong. They are
 * a fault if they stay unequal, and something shows that the barriers were meant to match. */
#include "checks/flow/dependence.h"
#include "checks/race/barriers/faults.h"
#include "checks/race/judge/order.h"
#include "checks/race/judge/witnesses.h"

enum {
    USUAL_WAVE = 64,
    MANY_TURNS = 4,
    HOPELESS_GAP = 64, /* In barriers, where a loop is too long to be followed to its end. */
};

/* From the weakest. */
enum evidence {
    EVIDENCE_NONE,
    EVIDENCE_LOAD,      /* The wave that skipped a barrier loads what it may be meant to order. */
    EVIDENCE_DRIFT,     /* The difference grows from trip to trip. */
    EVIDENCE_SHARED,    /* Both pass one barrier, at different counts. */
    EVIDENCE_BOTH_ARMS, /* A wave passes one barrier with some lanes, and the next with others. */
};

struct walker {
    unsigned wave;
    const struct trace *trace;
    uint32_t passage, arrivals; /* Before that passage. */
};

/* Since the counts were last equal. */
struct skew {
    struct walker parted[2]; /* Just after the last place that both passed with equal counts. */
    struct walker joined[2]; /* At the first with unequal ones; `trace` is NULL before it. */
    uint32_t shared;         /* Barriers that both have passed since. */
    uint32_t header, header_gap;
    bool drifts, varies;
};

struct mismatch {
    enum evidence evidence;
    unsigned waves[2];  /* The first passes the extra barrier. */
    uint32_t branch;    /* A node. */
    uint32_t at, other; /* That barrier, and the instruction that shows the fault. */
    uint32_t number;    /* Which of the wave's barriers it is, from 1. */
    bool splits_wave, is_stagger, rests_on_data;
};

static uint32_t gap_between(uint32_t a, uint32_t b)
{
    return max_unsigned(a, b) - min_unsigned(a, b);
}

static struct passage passage_of(struct walker walker)
{
    return walker.trace->passages.items[walker.passage];
}

static void step(struct walker *walker)
{
    while (walker->arrivals < walker->trace->arrivals.count &&
           walker->trace->arrivals.items[walker->arrivals].passage == walker->passage)
        walker->arrivals++;
    walker->passage++;
}

static void pass_together(const struct run_plan *plan, struct walker walkers[2], struct skew *skew)
{
    uint32_t node = passage_of(walkers[0]).node, before = walkers[0].arrivals;
    uint32_t gap = gap_between(before, walkers[1].arrivals);
    if (gap && !skew->joined[0].trace)
        memcpy(skew->joined, walkers, sizeof skew->joined);
    if (gap && plan->loops->header[node] == node && (!skew->header_gap || node <= skew->header)) {
        skew->drifts |= node == skew->header && skew->header_gap && gap > skew->header_gap;
        skew->header = node;
        skew->header_gap = gap;
    }
    step(&walkers[0]);
    step(&walkers[1]);
    skew->shared += walkers[0].arrivals - before;
    skew->varies |= gap > 1;
    if (!gap)
        *skew = (struct skew){.parted = {walkers[0], walkers[1]}};
}

/* A load that both waves come to, if the one stored to memory on its way to the extra barrier. */
static uint32_t unordered_load(const struct run_plan *plan, struct walker ahead, uint32_t extra)
{
    const struct arrival *arrivals = ahead.trace->arrivals.items;
    uint32_t from = extra ? arrivals[extra - 1].passage : 0;
    bool stores = false;
    for (uint32_t passage = from; !stores && passage <= arrivals[extra].passage; passage++) {
        uint32_t store =
            plan_memory_access(plan, ahead.trace->passages.items[passage].node, T_STORE);
        stores = store < (passage == arrivals[extra].passage ? arrivals[extra].insn : NO_INSN);
    }
    return stores ? plan_sure_load(plan, passage_of(ahead).node) : NO_INSN;
}

static bool uses_lds(const struct run_plan *plan)
{
    return plan->analysis->traits & (T_DS | T_TO_LDS);
}

/* Waves are set a barrier apart by an arm that holds nothing else, and then take turns at LDS. */
static bool is_stagger(const struct run_plan *plan, const struct skew *skew,
                       const struct trace *trace, const struct arrival *extra)
{
    const struct node *node = &plan->graph->nodes.items[trace->passages.items[extra->passage].node];
    uint64_t traits = 0;
    for (uint32_t index = node->first; index < node->end; index++)
        traits |= analysis_insn(plan->analysis, index)->traits;
    return !(traits & (T_LOAD | T_STORE)) && !skew->varies && skew->shared > 1 && uses_lds(plan);
}

static struct mismatch weigh(struct barrier_case *self, const struct skew *skew)
{
    const struct run_plan *plan = self->plan;
    unsigned side = skew->joined[1].arrivals > skew->joined[0].arrivals;
    struct walker ahead = skew->joined[side], behind = skew->joined[!side];
    const struct arrival *arrivals = ahead.trace->arrivals.items;
    uint32_t extra = behind.arrivals, first = skew->parted[side].arrivals;
    uint32_t items =
        min_unsigned(self->runner->group.items - ahead.wave * plan->analysis->target->wave,
                     plan->analysis->target->wave);
    struct mismatch found = {
        .waves = {ahead.wave, behind.wave},
        .branch = ahead.trace->passages.items[skew->parted[side].passage - 1].node,
        .at = arrivals[extra].insn,
        .number = extra + 1,
        .splits_wave = (unsigned)__builtin_popcountll(arrivals[extra].lanes) < items};
    for (uint32_t i = max_unsigned(first, 1);
         i < ahead.trace->arrivals.count && i <= ahead.arrivals; i++) {
        if (arrivals[i - 1].lanes && arrivals[i].lanes &&
            !(arrivals[i - 1].lanes & arrivals[i].lanes)) {
            found.evidence = EVIDENCE_BOTH_ARMS;
            found.at = arrivals[i - 1].insn;
            found.other = arrivals[i].insn;
            found.splits_wave = true;
            return found;
        }
    }
    /* Two roles that take many turns at LDS, one barrier apart. */
    if (!found.splits_wave && !skew->varies && extra >= first + MANY_TURNS && uses_lds(plan))
        return found;
    if (extra < behind.trace->arrivals.count) {
        found.evidence = skew->shared   ? EVIDENCE_SHARED
                         : skew->drifts ? EVIDENCE_DRIFT
                                        : EVIDENCE_NONE;
        found.other = behind.trace->arrivals.items[extra].insn;
        found.is_stagger =
            !found.splits_wave && is_stagger(plan, skew, ahead.trace, &arrivals[extra]);
    } else {
        found.other = unordered_load(plan, ahead, extra);
        found.evidence = found.other == NO_INSN ? EVIDENCE_NONE : EVIDENCE_LOAD;
    }
    return found;
}

static bool has_doubt(struct barrier_case *self, const struct skew *skew, unsigned taints)
{
    bool doubts = false;
    for (const struct walker *each = skew->parted; each < skew->parted + 2; each++)
        doubts |= !each->trace || is_in_doubt(self, each->trace, each->passage - 1, taints);
    return doubts;
}

static struct mismatch compare_waves(struct barrier_case *self, const struct run *run, unsigned a,
                                     unsigned b)
{
    const struct trace *left = &run->traces[a], *right = &run->traces[b];
    struct walker walkers[2] = {{.wave = a, .trace = left}, {.wave = b, .trace = right}};
    struct skew skew = {0};
    bool have_ended = left->ended && right->ended;
    if (a == b || (have_ended && left->arrivals.count == right->arrivals.count))
        return (struct mismatch){0};
    runner_spend(self->runner, left->passages.count + right->passages.count);
    while (walkers[0].passage < left->passages.count &&
           walkers[1].passage < right->passages.count) {
        int order = compare_positions(run, (struct position){passage_of(walkers[0]), 0},
                                      (struct position){passage_of(walkers[1]), 0});
        if (order)
            step(&walkers[order > 0]);
        else
            pass_together(self->plan, walkers, &skew);
    }
    if (!(have_ended || skew.header_gap >= HOPELESS_GAP) || has_doubt(self, &skew, TAINT_ROWS))
        return (struct mismatch){0};
    /* Waves that never meet again may have different tasks, but a wave has no two. */
    bool meet_again = skew.joined[0].trace;
    for (unsigned side = 0; !meet_again && side < 2; side++) {
        skew.joined[side] = walkers[side];
        skew.joined[side].passage = walkers[side].trace->passages.count - 1;
        skew.joined[side].arrivals = walkers[side].trace->arrivals.count;
    }
    struct mismatch found = weigh(self, &skew);
    found.rests_on_data = has_doubt(self, &skew, TAINT_DATA);
    return meet_again || found.evidence == EVIDENCE_BOTH_ARMS ? found : (struct mismatch){0};
}

/* A race is put down to the mismatch if it follows the branch, and a barrier lies between its two
 * accesses. The layout shows that well enough. */
static bool explains(const struct barrier_case *self, const struct mismatch *mismatch,
                     const struct finding *race)
{
    if (!race->witness || race->accepted || race->withdrawn ||
        race->witness->sides[0].wave == race->witness->sides[1].wave)
        return false;
    uint32_t earlier = race->witness->sides[0].insn, later = race->witness->sides[1].insn;
    uint32_t low = min_unsigned(earlier, later), high = max_unsigned(earlier, later);
    bool repeats = self->plan->loops->header[mismatch->branch] != NO_NODE;
    if (high < self->plan->graph->nodes.items[mismatch->branch].end && !repeats)
        return false;
    arena_spend(self->analysis->scratch, high - low);
    while (low < high && !op_is_barrier(analysis_insn(self->analysis, low)->op))
        low++;
    return low < high || earlier > later;
}

static const char *message_of(struct arena *arena, const struct mismatch *mismatch)
{
    const unsigned *waves = mismatch->waves;
    if (mismatch->evidence == EVIDENCE_BOTH_ARMS)
        return arena_printf(
            arena,
            "wave %u passes a barrier in each arm of a divergent branch and wave %u "
            "in only one, so they pair up the wrong barriers",
            waves[0], waves[1]);
    return arena_printf(
        arena, "wave %u passes this barrier and wave %u does not, so %s", waves[0], waves[1],
        mismatch->evidence == EVIDENCE_LOAD ? "it does not order that wave's later loads"
                                            : "they pair up the wrong barriers");
}

static const char *other_label(struct arena *arena, const struct mismatch *mismatch)
{
    if (mismatch->evidence == EVIDENCE_BOTH_ARMS)
        return arena_printf(arena, "wave %u passes this too, with its other lanes",
                            mismatch->waves[0]);
    if (mismatch->evidence == EVIDENCE_LOAD)
        return arena_printf(arena, "wave %u loads here without having waited", mismatch->waves[1]);
    return arena_printf(arena, "barrier %u of wave %u, which meets it", mismatch->number,
                        mismatch->waves[1]);
}

/* Whole waves may be meant to pass different barriers, so there a race is the surer finding, and
 * only learns of its cause. Returns whether there is one. */
static bool annotate_races(struct barrier_case *self, const struct mismatch *mismatch)
{
    const struct analysis *analysis = self->analysis;
    struct findings *findings = analysis->findings;
    bool found = false;
    for (uint32_t i = self->first_finding; i < findings->list.count; i++) {
        struct finding *race = &findings->list.items[i];
        if (!explains(self, mismatch, race))
            continue;
        found = true;
        finding_relate(analysis, race,
                       whole_insn(mismatch->at,
                                  arena_printf(findings->arena,
                                               "wave %u passes this and wave %u does not, so their "
                                               "barriers do not match",
                                               mismatch->waves[0], mismatch->waves[1])));
    }
    return found;
}

static void replace_races(struct barrier_case *self, const struct mismatch *mismatch,
                          struct finding *finding)
{
    struct findings *findings = self->analysis->findings;
    bool is_first = true;
    for (uint32_t i = self->first_finding; i < findings->list.count; i++) {
        struct finding *race = &findings->list.items[i];
        if (!explains(self, mismatch, race))
            continue;
        race->withdrawn = true;
        finding->severity = min_unsigned(finding->severity, race->severity);
        if (is_first)
            finding_relate(self->analysis, finding,
                           whole_insn(race->at.insn, "this then races with another wave on LDS"));
        is_first = false;
    }
}

/* Where the size is open, any launch of several waves has the first 64 work-items and some more. */
static bool is_certain(const struct barrier_case *self, const struct mismatch *mismatch)
{
    const struct group *group = &self->runner->group;
    unsigned last = max_unsigned(mismatch->waves[0], mismatch->waves[1]);
    return mismatch->evidence != EVIDENCE_LOAD && !mismatch->rests_on_data &&
           (group->source == GROUP_STATED ||
            (group->source == GROUP_LARGEST && !group->may_have_rows &&
             (group->items < MAX_WORKGROUP_SIZE ||
              last * self->analysis->target->wave <= USUAL_WAVE)));
}

static void report(struct barrier_case *self, const struct run *run,
                   const struct mismatch *mismatch)
{
    const struct analysis *analysis = self->analysis;
    struct arena *arena = analysis->findings->arena;
    if ((!mismatch->splits_wave && annotate_races(self, mismatch)) || mismatch->is_stagger)
        return;
    struct finding *finding = report_breach(
        self,
        (struct breach){BARRIER_MISMATCHED, mismatch->at,
                        branch_of(analysis, &self->plan->graph->nodes.items[mismatch->branch]),
                        message_of(run->arena, mismatch), "the waves go different ways here",
                        "move the barrier to where every wave passes it equally often"});
    if (!finding)
        return;
    finding->severity = is_certain(self, mismatch) ? SEVERITY_ERROR : SEVERITY_WARNING;
    finding_relate(analysis, finding, whole_insn(mismatch->other, other_label(arena, mismatch)));
    const unsigned *waves = mismatch->waves;
    note_witness(self->runner, run, finding, waves[0],
                 arena_printf(run->arena, "barriers passed: %u by wave %u and %u by wave %u",
                              run->traces[waves[0]].arrivals.count, waves[0],
                              run->traces[waves[1]].arrivals.count, waves[1]));
    if (!finding->accepted)
        replace_races(self, mismatch, finding);
}

static bool pass_same_barriers(const struct trace *a, const struct trace *b)
{
    for (uint32_t i = 0; i < a->arrivals.count && i < b->arrivals.count; i++)
        if (a->arrivals.items[i].insn != b->arrivals.items[i].insn)
            return false;
    return a->arrivals.count == b->arrivals.count;
}

/* Code that was written for fewer waves may give the others no role. So where nothing bounds the
 * size, only the first two roles count. */
static unsigned waves_that_count(const struct group *group, const struct run *run)
{
    if (group->source == GROUP_STATED || group->items < MAX_WORKGROUP_SIZE)
        return group->waves;
    unsigned last = 1;
    while (last + 1 < group->waves && pass_same_barriers(&run->traces[0], &run->traces[last]))
        last++;
    return last + 1;
}

/* Each wave is compared with the one that passes most barriers. */
void judge_pairing(struct barrier_case *self, struct run *run)
{
    unsigned count = waves_that_count(&self->runner->group, run), busiest = 0;
    for (unsigned wave = 0; wave < count; wave++)
        if (run->traces[wave].arrivals.count > run->traces[busiest].arrivals.count)
            busiest = wave;
    struct mismatch worst = {0};
    for (unsigned wave = 0; wave < count; wave++) {
        struct mismatch mismatch = compare_waves(self, run, busiest, wave);
        worst = mismatch.evidence > worst.evidence ? mismatch : worst;
    }
    if (worst.evidence)
        report(self, run, &worst);
}
