/* For each rule, what a wave must have done to show its fault. */
#ifndef WAVELINT_CHECKS_CONFIRM_METHODS_H
#define WAVELINT_CHECKS_CONFIRM_METHODS_H

#include "checks/analysis.h"

/* What a replay does where the wave's path is not known. */
enum gap_rule {
    GAP_ENDS,     /* All that came before may count. */
    GAP_RESTARTS, /* Nothing before the cause counts. */
    GAP_IF_QUIET, /* Likewise, and it goes on where no way changes a counter. */
};

/* Of the cause and the faulty instruction. */
enum lane_rule {
    LANES_EACH,   /* Each has an active lane. */
    LANES_SHARED, /* One lane is active in both. */
    LANES_ANY,
};

struct method {
    /* Must find the fault again on the wave's path. NULL if it holds on every path that passes the
     * cause. */
    void (*check)(const struct analysis *analysis);
    enum gap_rule gaps;
    enum lane_rule lanes;
    bool counts_skipped;  /* What VSKIP skips may still take a wait state. */
    bool lacks_nodes;     /* Its findings do not say in which node they were made. */
    bool stands_on_cause; /* They mention where the fault shows. */
};

/* NULL if errors of that rule are not replayed. */
const struct method *method_of(const struct rule *rule);

#endif
