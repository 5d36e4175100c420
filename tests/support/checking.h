/* Checking assembly in the test's own process, and fixing it as its diagnostics advise. */
#ifndef WAVELINT_TESTS_SUPPORT_CHECKING_H
#define WAVELINT_TESTS_SUPPORT_CHECKING_H

#include "engine/engine.h"
#include "tests/support/scratch.h"

/* Among the rules to enable, this asks for a strict check. */
#define STRICTLY "--strict"

/* With the default limits. `enable` is as in the request, and race/not-covered needs it too. The
 * caller frees the report. */
void check_text(const char *text, const char *const *enable, struct report *report);

/* The text with every edit of its report applied; NULL if edits overlap or lie outside it. */
const char *apply_edits(const char *text, const struct report *report);

/* One line for each diagnostic, for a failure message. */
const char *describe_report(const struct report *report);

/* NULL if the edits of the report make the text clean; otherwise what is wrong. */
const char *why_not_fixed(const char *text, const char *const *enable, const struct report *report);

#endif
