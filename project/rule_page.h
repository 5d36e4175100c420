/* The pages under docs/rules/, from the rules' own records. */
#ifndef WAVELINT_PROJECT_RULE_PAGE_H
#define WAVELINT_PROJECT_RULE_PAGE_H

#include <stdbool.h>
#include <stdio.h>

#include "base/arena.h"

/* False if there is no such family. */
bool print_rule_page(struct arena *arena, FILE *page, const char *family);

#endif
