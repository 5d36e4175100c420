/* A result is the JSON that the daemon would send. Its other forms are made when asked for. */
#ifndef WAVELINT_LIBRARY_RESULT_H
#define WAVELINT_LIBRARY_RESULT_H

#include "engine/engine.h"
#include "library/wavelint.h"

struct wavelint_result {
    enum wavelint_verdict verdict;
    json_t *report; /* NULL if there was no check. */
    char *name;     /* With `source`: the text that was checked, if it has diagnostics to quote. */
    char *source;
    size_t source_length;
    char *json, *text;
};

/* Each of these returns NULL if memory ran out. */
wavelint_result *result_of_report(const struct report *report, const struct check_request *request);
wavelint_result *result_without_check(enum wavelint_verdict verdict, const char *reason);

/* The caller frees it. */
char *terminal_form(const wavelint_result *result);

#endif
