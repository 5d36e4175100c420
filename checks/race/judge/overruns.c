/* The descriptor leaves out dynamic LDS, so an access past its size is no fault by itself. But an
 * instruction that goes both inside and past it runs off a static array. */
#include "checks/race/judge/overruns.h"

#include "checks/race/judge/order.h"
#include "checks/race/judge/witnesses.h"
#include "checks/race/rules.h"
#include "checks/race/run/accesses.h"
#include "checks/race/run/runner.h"
#include "checks/race/run/uniformity.h"

enum {
    ADJOINING_BYTES = 64,

    MAX_RELATED = 3,
    IMPATIENCE = 8, /* Beside the search for races, with accesses that no run reaches. */
};

enum proof {
    PROOF_NONE,
    PROOF_LIKELY,
    PROOF_CERTAIN,
};

/* What a run shows of an instruction. */
enum reach {
    REACHES_FIXED = 1,
    REACHES_ALLOCATED = 2,
    REACHES_SEVERAL = 4, /* Addresses, in one wave. */
};

struct inquiry {
    struct overruns *overruns;
    struct group_runner *runner;
    struct run *run;
    uint8_t *reaches; /* As runner.sightings. */
    struct later_uses later;
    const struct payload *payloads; /* Of the wave in hand; made on demand. */
};

static int64_t end_of(const struct lds_access *access)
{
    return access->footprint->high + (int32_t)access->offset;
}

static uint64_t lanes_past(const struct lds_access *access, uint32_t limit, int64_t far)
{
    uint64_t lanes = 0;
    FOR_EACH_BIT(lane, access->footprint->lanes) {
        int64_t start = access_start(access, (unsigned)lane);
        lanes |= start + access->footprint->size > limit && start < far ? BIT(lane) : 0;
    }
    return lanes;
}

/* A generator turns lanes off by giving them all one address, or addresses that are far away. */
static uint64_t stray_lanes(const struct group *group, const struct lds_access *access,
                            uint32_t limit, unsigned reach)
{
    bool ever_inside = reach & REACHES_ALLOCATED;
    uint64_t lanes = lanes_past(
        access, limit, max_unsigned(far_past(limit), ever_inside ? 0 : group->most_lds - 4));
    /* With all LDS allocated, adding a little turns a lane off. Running off the end takes the last
     * lanes, and not scattered ones. */
    if (!lanes ||
        (limit == group->most_lds && (access->footprint->lanes & ~lanes) > (lanes & -lanes)))
        return 0;
    int64_t first = access_start(access, (unsigned)__builtin_ctzll(lanes));
    FOR_EACH_BIT(lane, lanes)
        if (access_start(access, (unsigned)lane) != first)
            return lanes;
    bool is_marker =
        lanes & (lanes - 1) && (reach & REACHES_SEVERAL || first >= group->most_lds - 4);
    return !is_marker && (!ever_inside || first < limit + ADJOINING_BYTES) ? lanes : 0;
}

static uint64_t lanes_that_count(struct inquiry *inquiry, const struct lds_access *access)
{
    if (access->kind != TOUCH_READ)
        return UINT64_MAX;
    if (!inquiry->payloads)
        inquiry->payloads =
            replay_wave(inquiry->runner, inquiry->run, access->wave, ASK_USES, &inquiry->later);
    const struct payload *payload =
        inquiry->payloads + (access - inquiry->run->traces[access->wave].accesses.items);
    uint64_t used = 0;
    for (unsigned word = 0; word < MAX_ACCESS_WORDS; word++)
        used |= payload->used[word];
    return used;
}

/* A bound that the search made up may be one that the host keeps small. One on the global id is
 * not, since it lets every lane of most work-groups through. */
static enum proof proof_under_bound(unsigned taints)
{
    return !taints                                       ? PROOF_CERTAIN
           : taints == (TAINT_ARGUMENT | TAINT_GROUP_ID) ? PROOF_LIKELY
                                                         : PROOF_NONE;
}

/* The trip of that loop in which the access is made, or NULL. */
static const struct trip *trip_of(const struct run *run, const struct lds_access *access,
                                  uint32_t header)
{
    const struct trip *trip =
        &run->trips.items[position_of(run, access->wave, access->event).passage.trip];
    while (trip->depth && trip->header != header)
        trip = &run->trips.items[trip->outer];
    return trip->depth ? trip : NULL;
}

/* Whether a later trip takes the instruction back down, as in a ring of buffers. Then the code
 * itself, and not the number of trips, decides how far it goes. */
static bool wraps_round(const struct inquiry *inquiry, const struct lds_access *access,
                        const struct trip *trip, uint32_t limit)
{
    const struct trace *trace = &inquiry->run->traces[access->wave];
    const struct lds_access *end = trace->accesses.items + trace->accesses.count;
    for (const struct lds_access *later = access + 1;
         later < end && runner_spend(inquiry->runner, 1); later++) {
        if (later->insn != access->insn || later->part != access->part)
            continue;
        const struct trip *next = trip_of(inquiry->run, later, trip->header);
        if (!next || next->outer != trip->outer)
            break;
        if (next->number > trip->number && later->footprint->lanes == access->footprint->lanes &&
            end_of(later) <= limit)
            return true;
    }
    return false;
}

/* A branch on inputs is harmless if all waves go one way, and that only selects code which is at
 * fault whenever it runs. */
static enum proof proof_on_path(struct inquiry *inquiry, const struct lds_access *access,
                                uint32_t limit, bool ever_inside)
{
    struct group_runner *runner = inquiry->runner;
    const struct run_plan *plan = runner->plan;
    const struct trace *trace = &inquiry->run->traces[access->wave];
    uint32_t until = trace->events.items[access->event].passage;
    uint32_t node = trace->passages.items[until].node, ring = NO_NODE;
    enum proof proof = proof_under_bound(access->lane_taints);
    runner_spend(runner, trace->open_branches.count / 4);
    FOR_EACH(const struct open_branch, branch, &trace->open_branches) {
        if (branch->passage >= until)
            break;
        uint32_t at = trace->passages.items[branch->passage].node;
        bool is_around = at < node && node < plan->joins[at];
        if (plan_may_end_loop(plan, at)) {
            uint32_t header = plan->loops->header[at];
            const struct trip *trip = trip_of(inquiry->run, access, header);
            if (trip && trip->number > 1 && header != ring &&
                !wraps_round(inquiry, access, trip, limit))
                return PROOF_NONE;
            ring = trip ? header : ring;
            is_around &= trip != NULL;
        }
        if (is_around && (!branch->taints || !ever_inside))
            return PROOF_NONE;
        if (is_around && branch_varies(runner, at))
            proof = min_unsigned(proof, proof_under_bound(branch->taints));
    }
    return proof;
}

/* A compiler's default bound says nothing of the launch. */
static enum proof proof_in_group(const struct group *group, unsigned wave, unsigned lane)
{
    if (group->source == GROUP_STATED || !(wave || lane))
        return PROOF_CERTAIN;
    bool is_own_bound =
        group->source == GROUP_LARGEST && !group->may_have_rows && !group->has_default_bound;
    return is_own_bound || (group->source == GROUP_UNKNOWN && !wave) ? PROOF_LIKELY : PROOF_NONE;
}

static void report(struct inquiry *inquiry, const struct lds_access *access, unsigned lane,
                   uint32_t limit, enum proof proof)
{
    struct group_runner *runner = inquiry->runner;
    struct overruns *overruns = inquiry->overruns;
    const struct analysis *analysis = runner->plan->analysis;
    struct findings *findings = analysis->findings;
    const struct insn *insn = analysis_insn(analysis, access->insn);
    int64_t start = access_start(access, lane);
    const char *who = insn->traits & T_TENSOR
                          ? arena_printf(findings->arena, "wave %u", access->wave)
                          : arena_printf(findings->arena, "lane %u of wave %u", lane, access->wave);
    struct mention mention =
        whole_insn(access->insn, arena_printf(findings->arena, "%s goes to byte 0x%x", who,
                                              max_unsigned((uint32_t)start, limit)));
    bits_set(overruns->reported, access->insn - runner->first_insn);
    *sighting_of(runner, access->insn) |= SEEN_PLACED;
    /* One allocation that is too small is the cause of them all. */
    if (overruns->finding) {
        struct finding *first = &findings->list.items[overruns->finding - 1];
        if (first->related.count < MAX_RELATED)
            finding_relate(analysis, first, mention);
        first->severity = proof == PROOF_CERTAIN ? SEVERITY_ERROR : first->severity;
        return;
    }
    if (!analysis_fault(analysis, &(struct visit){.reporting = true}))
        return;
    bool reads = access->kind == TOUCH_READ;
    struct finding *finding = analysis_report(
        analysis, overrun_rule(), mention, "LDS is %s past the %u bytes that are allocated, so %s",
        reads ? "read" : "written", limit, reads ? "the result is zero" : "the data is dropped");
    finding->severity = proof == PROOF_CERTAIN ? SEVERITY_ERROR : SEVERITY_WARNING;
    finding->fix = "allocate more LDS, or mend the address";
    note_witness(runner, inquiry->run, finding, access->wave, who);
    uint32_t asked =
        limit < runner->group.allocated_lds ? runner->group.fixed_lds : runner->group.lds;
    if (asked < limit)
        finding_note(analysis, finding, "%u bytes are asked for, and LDS comes in granules of %u",
                     asked, runner->group.granule);
    if (limit < runner->group.allocated_lds)
        finding_note(analysis, finding,
                     "if the launch adds dynamic LDS, give its size with `--lds`");
    overruns->finding = finding->accepted ? 0 : findings->list.count;
}

static void judge_access(struct inquiry *inquiry, const struct lds_access *access)
{
    struct group_runner *runner = inquiry->runner;
    const struct group *group = &runner->group;
    uint32_t number = access->insn - runner->first_insn;
    unsigned reach = inquiry->reaches[number];
    uint32_t limit = group->may_overflow && reach & REACHES_FIXED
                         ? in_granules(group, group->fixed_lds)
                         : group->allocated_lds;
    if (end_of(access) <= limit || access->guessed || access->address_taints ||
        bits_test(inquiry->overruns->reported, number) || !runner_spend(runner, 8))
        return;
    bool ever_inside = reach & REACHES_ALLOCATED;
    uint64_t lanes = stray_lanes(group, access, limit, reach);
    enum proof proof =
        lanes ? proof_in_group(group, access->wave, (unsigned)__builtin_ctzll(lanes)) : PROOF_NONE;
    proof = proof ? min_unsigned(proof, proof_on_path(inquiry, access, limit, ever_inside)) : proof;
    lanes &= proof ? lanes_that_count(inquiry, access) : 0;
    if (!lanes)
        return;
    unsigned lane = (unsigned)__builtin_ctzll(lanes);
    proof = min_unsigned(proof, proof_in_group(group, access->wave, lane));
    if (proof)
        report(inquiry, access, lane, limit, proof);
}

static bool may_overrun(const struct group *group, const struct run *run)
{
    uint32_t least =
        group->may_overflow ? in_granules(group, group->fixed_lds) : group->allocated_lds;
    for (unsigned wave = 0; wave < group->waves; wave++)
        FOR_EACH(const struct lds_access, access, &run->traces[wave].accesses)
            if (end_of(access) > least)
                return true;
    return false;
}

void find_overruns(struct overruns *overruns, struct group_runner *runner, struct run *run)
{
    const struct group *group = &runner->group;
    if (!may_overrun(group, run))
        return;
    if (!overruns->reported)
        overruns->reported =
            ARENA_NEW(runner->plan->analysis->scratch, uint64_t, WORDS_FOR(runner->insn_count));
    struct inquiry inquiry = {overruns, runner, run,
                              .reaches = ARENA_NEW(run->arena, uint8_t, runner->insn_count)};
    for (unsigned wave = 0; wave < group->waves; wave++) {
        FOR_EACH(const struct lds_access, access, &run->traces[wave].accesses) {
            int64_t low = access->footprint->low + (int32_t)access->offset;
            inquiry.reaches[access->insn - runner->first_insn] |=
                (low < group->fixed_lds ? REACHES_FIXED : 0) |
                (low < group->allocated_lds ? REACHES_ALLOCATED : 0) |
                (end_of(access) - low > access->footprint->size ? REACHES_SEVERAL : 0);
        }
    }
    /* This has a budget of its own, so it takes nothing from the search for races. */
    uint64_t work = runner->work;
    runner->work = overruns->work;
    for (unsigned wave = 0; wave < group->waves; wave++) {
        inquiry.payloads = NULL;
        FOR_EACH(const struct lds_access, access, &run->traces[wave].accesses)
            judge_access(&inquiry, access);
    }
    overruns->work = runner->work;
    runner->work = work;
}

void search_overruns(struct overruns *overruns, const struct run_plan *plan, struct group group,
                     struct wave *wave)
{
    unsigned size = plan->analysis->target->wave;
    bool is_open = proof_in_group(&group, 1, 0) == PROOF_NONE;
    if (is_open)
        group_resize(&group, min_unsigned(group.items, size), size);
    struct group_runner runner;
    runner_open(&runner, plan->analysis->scratch, plan, group, wave);
    struct agenda agenda = agenda_open(&runner);
    agenda.only_reaches = true;
    /* Where only one lane can prove anything, the first run is all that it is worth. */
    agenda.variety_budget =
        is_open && group.source == GROUP_LARGEST ? 0 : agenda.variety_budget / IMPATIENCE;
    for (struct run run = {0}; run_next(&agenda, &run);)
        find_overruns(overruns, &runner, &run);
}
