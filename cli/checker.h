/* Checks one unit after another, here or through a daemon. One belongs to one thread. */
#ifndef WAVELINT_CLI_CHECKER_H
#define WAVELINT_CLI_CHECKER_H

#include "cli/options.h"
#include "cli/units.h"

struct checker {
    const struct options *options;
    struct client *client;   /* Opened when first needed; the owner closes it. */
    struct decoder *decoder; /* The owner's. */
};

/* The report as JSON. Whatever goes wrong is a diagnostic in it; NULL means memory ran out. */
json_t *checker_run(struct checker *checker, const struct unit *unit);

#endif
