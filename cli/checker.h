/* Checks one unit after another, here or through a daemon. One belongs to one thread. */
#ifndef WAVELINT_CLI_CHECKER_H
#define WAVELINT_CLI_CHECKER_H

#include "cli/inputs/units.h"
#include "cli/options.h"

struct checker {
    const struct options *options;
    struct rpc_client *client;     /* Opened when first needed; the owner closes it. */
    atomic_bool *daemon_is_lost;   /* Shared by the run. Needed only with a daemon. */
    struct decoder *decoder;       /* The owner's. */
    const assumption_list *assume; /* That parameter of `check`; may be NULL. */
    /* If set, it takes the place of the check, and leaves in the request the text reported on. */
    json_t *(*answer)(void *self, struct check_request *request);
    void *self;
    bool spoilt; /* The last report says only that a file changed while it was being read. */
};

/* The report as JSON. Whatever goes wrong is a diagnostic in it; NULL means memory ran out. */
json_t *checker_run(struct checker *checker, const struct unit *unit);

/* Each one, for people or as JSON Lines. `report` may be NULL. */
void print_diagnostics(const struct options *options, FILE *stream, const json_t *report);

#endif
