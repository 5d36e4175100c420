/* What the judges of barriers share. */
#ifndef WAVELINT_CHECKS_RACE_BARRIERS_FAULTS_H
#define WAVELINT_CHECKS_RACE_BARRIERS_FAULTS_H

#include "checks/race/barriers/rules.h"
#include "checks/race/run/run.h"

/* One function. */
struct barrier_case {
    const struct analysis *analysis;
    const struct run_plan *plan;
    struct group_runner *runner; /* NULL until there are runs. */
    uint32_t first_finding;
    uint64_t *blamed; /* A bit for each of the plan's instructions that a finding has named. */
    bool has_breach;  /* One that the user does not accept. */
    bool has_group;   /* In a work-group of one wave, only the cluster's barrier does anything. */

    const char *hindrance; /* Why some run could not be judged, or NULL. */

    /* follow_splits sets these. */
    uint32_t undecided;  /* The first instruction at which the paths alone do not show whether the
                            protocol is kept, or NO_INSN. */
    bool signals_others; /* Some instruction may signal a barrier that is not the work-group's. */
    bool sets_members;   /* Some instruction may give a named barrier its count. */
    bool waits_at_named; /* Some instruction, or some callee, may wait at a named barrier. */
};

/* Where one wave breaks the protocol. `cause` is the earlier instruction, or NO_INSN. */
struct breach {
    enum barrier_fault fault;
    uint32_t at, cause;
    const char *message, *cause_label, *advice;
};

/* NULL if it is known already, or cannot be reported. */
struct finding *report_breach(struct barrier_case *self, struct breach breach);

/* The three that need no second wave. `name` is the barrier's, as in "the cluster's barrier". */
struct breach second_signal(const struct barrier_case *self, const char *name, uint32_t at,
                            uint32_t first);
struct breach end_without_wait(const struct barrier_case *self, const char *name, uint32_t end,
                               uint32_t signal);
struct breach wait_without_signal(uint32_t at);

extern const char group_barrier_name[];

/* Whether a guess decided which barriers the wave passed from that passage on, or else a value with
 * one of those taints that may differ between waves. */
bool is_in_doubt(struct barrier_case *self, const struct trace *trace, uint32_t passage,
                 unsigned taints);

/* The judges. The first needs no run, and reports what is wrong on every path. */
void follow_splits(struct barrier_case *self);
bool judge_protocol(struct barrier_case *self, struct run *run); /* False at a fault. */
void judge_pairing(struct barrier_case *self, struct run *run);

#endif
