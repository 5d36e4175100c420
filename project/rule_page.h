/* The pages under docs/rules/, from the rules' own records. */
#ifndef WAVELINT_PROJECT_RULE_PAGE_H
#define WAVELINT_PROJECT_RULE_PAGE_H

#include <stdio.h>

/* Returns the exit status. */
int print_rule_page(FILE *page, const char *family);

#endif
