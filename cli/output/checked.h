/* A report, and what must be learnt of its findings before its unit is released. */
#ifndef WAVELINT_CLI_OUTPUT_CHECKED_H
#define WAVELINT_CLI_OUTPUT_CHECKED_H

#include "cli/checker.h"
#include "protocol/reports/fingerprint.h"

struct checked {
    const struct input *input;
    bool is_code_object;
    json_t *report;              /* NULL if memory ran out. */
    struct identity *identities; /* After checked_identify. */
    size_t hidden;               /* Findings that a baseline's version 1 entries keep out of it. */
    struct arena arena;
};

struct checked checked_run(struct checker *checker, const struct unit *unit);
void checked_identify(struct checked *checked, const struct unit *unit);
void checked_free(struct checked *checked);

static inline json_t *checked_diagnostics(const struct checked *checked)
{
    return json_object_get(checked->report, "diagnostics");
}

/* Takes out the flagged diagnostics, and returns how many. It cannot fail. */
size_t checked_drop(struct checked *checked, const bool *flags);

/* A report spells a name that is not UTF-8 otherwise than the disk does. */
const char *reported_name(struct arena *arena, const struct input *input);

#endif
