/* The files that one input includes, read for a check here or in a daemon. */
#ifndef WAVELINT_CLI_INPUTS_INCLUDED_H
#define WAVELINT_CLI_INPUTS_INCLUDED_H

#include <jansson.h>

#include "cli/inputs/inputs.h"
#include "engine/engine.h"

struct included {
    struct arena *arena;
    const struct staged *staged;    /* As in struct input. */
    json_t *params;                 /* Of `check`; its `files` grow. */
    bool sends;                     /* Every file that is opened goes into them. */
    VECTOR(struct contents) in_use; /* Until included_release. */
    const char *failure;            /* Of a file that changed while it was being copied. */
};

/* include_search.open, for a struct included. */
bool included_open(void *self, const char *name, struct span *text);

/* Reads the request here, and adds every file that it includes to the parameters. False if there
 * is no new one. A daemon thus has no say in which files it is sent. */
bool included_supply(struct included *included, const struct check_request *request);

/* Returns NULL, or why what was read of some file cannot be trusted. */
const char *included_release(struct included *included);

#endif
