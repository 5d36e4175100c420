#include "checks/confirm/methods.h"

#include "checks/checks.h"
#include "checks/hazard/hazard.h"
#include "checks/hazard/restrictions.h"
#include "checks/race/barriers/search.h"
#include "checks/state/unset.h"
#include "checks/wait/wait_ctx.h"

/* Without the search for the best place for each fix. */
static void replay_waits(const struct analysis *analysis)
{
    struct dataflow dataflow = wait_dataflow(analysis, 0);
    analysis_solve(analysis, &dataflow);
}

/* Without those that only the layout of the code decides. */
static void replay_hazards(const struct analysis *analysis)
{
    check_spacing(analysis);
    check_partial_forwarding(analysis);
    check_sgpr_reuse(analysis);
}

static void replay_unset_values(const struct analysis *analysis)
{
    struct analysis on_lanes = *analysis;
    on_lanes.graph = &analysis->flow->lane_graph;
    pointer_uses pointers = find_pointer_uses(&on_lanes);
    check_unset_values(analysis, &pointers);
}

static const struct method loads = {replay_waits, GAP_IF_QUIET, .lanes = LANES_SHARED};
static const struct method waits = {replay_waits, .gaps = GAP_RESTARTS};
static const struct method hazards = {replay_hazards, GAP_RESTARTS, .counts_skipped = true};
static const struct method memory = {check_memory, .gaps = GAP_ENDS};
static const struct method splits = {check_splits, .lacks_nodes = true};
static const struct method unset_values = {replay_unset_values, .lacks_nodes = true,
                                           .stands_on_cause = true};
static const struct method executed = {.lanes = LANES_EACH};
static const struct method reached = {.lanes = LANES_ANY};

/* The first that starts a rule's id decides. */
static const struct {
    const char *prefix;
    const struct method *method;
} methods[] = {
    {"wait/read-before-load", &loads},
    {"wait/write-before-load", &loads},
    {"wait/", &waits},
    {"hazard/expert-", &waits},
    {"hazard/vccz-stale", &waits},
    {"hazard/smem-soft-clause", &executed},
    {"hazard/vmem-soft-clause", &executed},
    {"hazard/shift64-high-reg", &executed},
    {"hazard/export-priority-drop", &executed},
    {"hazard/vopd-last-vgpr", &executed},
    {"hazard/dealloc-not-last", &reached},
    {"hazard/clause-", &reached},
    {"hazard/lds-misaligned", &executed},
    {"hazard/scratch-address-carry", &executed},
    {"hazard/global-transpose-exec", &executed},
    {"hazard/transpose-partial-exec", &executed},
    {"hazard/wmma-partial-exec", &executed},
    {"hazard/", &hazards},
    {"memory/", &memory},
    {"flow/signal-without-wait", &splits},
    {"flow/second-signal", &splits},
    {"flow/endless-barrier-wait", &splits},
    {"flow/empty-exec", &reached},
    {"state/unset-register", &unset_values},
    {"state/kernarg-overrun", &unset_values},
    {"state/register-not-allocated", &executed},
    {"state/scratch-not-allocated", &executed},
};

const struct method *method_of(const struct rule *rule)
{
    const struct restriction *row;
    for (size_t i = 0; (row = restriction_at(i)); i++)
        if (rule == &row->rule)
            return &executed;
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        if (!strncmp(rule->id, methods[i].prefix, strlen(methods[i].prefix)))
            return methods[i].method;
    return NULL;
}
