/* What a command line asks to have checked, and where. */
#ifndef WAVELINT_CLI_INPUTS_SELECTION_H
#define WAVELINT_CLI_INPUTS_SELECTION_H

#include "cli/inputs/inputs.h"
#include "cli/options.h"
#include "cli/transport/client.h"

struct selection {
    input_list inputs;       /* Each with its settings. Only a hook's may be empty. */
    uint32_t excluded;       /* Files, by the settings. */
    struct project *project; /* May be NULL. */
};

/* False after a complaint. */
bool select_inputs(struct arena *arena, const struct options *options, struct selection *selection);

/* Connects to the daemon, if one is named; otherwise `*client` is NULL. A hook goes on without a
 * daemon that is down, which is then taken out of the options. False after a complaint. */
bool select_daemon(struct arena *arena, struct options *options, struct rpc_client **client);

#endif
