/* Finds barriers that are used wrongly. */
#ifndef WAVELINT_CHECKS_RACE_BARRIERS_SEARCH_H
#define WAVELINT_CHECKS_RACE_BARRIERS_SEARCH_H

#include "checks/checks.h"

/* It comes after the search for races, some of which it may explain. */
void search_barriers(const struct analysis *analysis, struct race_request request);

#endif
