/* The rules of the race family. */
#ifndef WAVELINT_CHECKS_RACE_RULES_H
#define WAVELINT_CHECKS_RACE_RULES_H

#include "model/finding.h"

enum race_kind {
    RACE_MISSING_BARRIER,
    RACE_MISSING_WAIT,
    RACE_DS_IN_FLIGHT,
    RACE_SAME_BYTES,
    RACE_NOT_COVERED,
    RACE_OWN_COPY, /* Within one wave, so it is reported under a rule of the wait family. */
};

const struct rule *race_rule(enum race_kind kind);

/* Of the state family, but found in the same runs. */
const struct rule *overrun_rule(void);

#endif
