/* Finds barriers that are used wrongly. */
#ifndef WAVELINT_CHECKS_RACE_BARRIERS_SEARCH_H
#define WAVELINT_CHECKS_RACE_BARRIERS_SEARCH_H

#include "checks/checks.h"

/* It comes after the search for races, some of which it may explain. */
void search_barriers(const struct analysis *analysis, struct race_request request);

/* Only the signals and waits that are wrong on every path of the analysis's graph. */
void check_splits(const struct analysis *analysis);

#endif
