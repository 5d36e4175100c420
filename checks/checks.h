/* Runs every check on a program. */
#ifndef WAVELINT_CHECKS_CHECKS_H
#define WAVELINT_CHECKS_CHECKS_H

#include "checks/snapshots.h"

/* Findings come in program order, each once. `scratch` and `graphs` are working memory, which the
 * caller frees afterwards, also if the guard stops the run. */
struct check_run {
    const struct program *program;
    struct resolved_program resolved; /* What the findings speak of. Set by run_checks. */
    struct rule_policy policy;
    struct launch launch, fallback_launch; /* Before and after what a function states. */
    bool skips_confirming;                 /* No error is confirmed. */
    struct findings findings;
    struct lds_coverage coverage; /* run_checks adds to it. */
    struct snapshots *snapshots;  /* May be NULL. */
    struct arena scratch, graphs;
    struct rows *rows; /* These four are set by run_checks. */
    uint32_t *replayed_at;
    struct wave *wave;
    struct state_run *state;
};

void run_checks(struct check_run *run);

/* How many instructions all its functions together may follow in other functions. */
uint64_t foreign_budget_of(const struct program *program);

/* The families. Each has a function that gives its rules in turn, then NULL. */
void check_waits(const struct analysis *analysis);
const struct rule *wait_rule_at(size_t index);

void check_hazards(const struct analysis *analysis);
void check_hazards_across_calls(const struct analysis *analysis);
const struct rule *hazard_rule_at(size_t index);

void check_memory(const struct analysis *analysis);
const struct rule *memory_rule_at(size_t index);

/* Gives a margin to the findings from `first` on. */
void measure_margins(const struct analysis *analysis, uint32_t first);

/* Runs last, and only on a function without errors. */
void check_slack(const struct analysis *analysis);
const struct rule *slack_rule_at(size_t index);

void check_barriers(const struct analysis *analysis);
const struct rule *barrier_rule_at(size_t index);

void check_divergence(const struct analysis *analysis);
const struct rule *divergence_rule_at(size_t index);

struct race_request {
    struct launch launch;
    bool is_joined;         /* The function stands for several. */
    uint32_t first_finding; /* The first of the other families in this function. */
    struct lds_coverage *coverage;
    struct wave **wave; /* Where it keeps its registers between functions. */
};

/* Runs on the lane graph, after the other families. */
void check_races(const struct analysis *analysis, struct race_request request);
const struct rule *race_rule_at(size_t index);

struct confirm_request {
    struct launch launch;
    uint32_t first_finding, end_finding; /* Those of this function. */
    bool is_joined;
    bool confirms_none;     /* Not even by a witness. */
    struct wave **wave;     /* As for races. */
    uint32_t **replayed_at; /* More room that it keeps between functions. */
};

/* Leaves a confirmation on the errors that a concrete run shows, and on no other finding. */
void confirm_errors(const struct analysis *analysis, struct confirm_request request);

/* What the state family keeps between functions. check_kernel_records comes after them all, and
 * its analysis has no function or graph. */
struct state_run *state_run_new(struct arena *arena, const struct program *program);
void check_state(const struct analysis *given, struct state_run *run, bool is_joined);
void check_kernel_records(const struct analysis *analysis, struct state_run *run);
const struct rule *state_rule_at(size_t index);

const struct rule *input_rule_at(size_t index);

#endif
