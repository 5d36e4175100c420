/* The files that one input includes, read for a check here or in a daemon. */
#ifndef WAVELINT_CLI_INCLUDED_H
#define WAVELINT_CLI_INCLUDED_H

#include <jansson.h>

#include "cli/inputs.h"

struct included {
    struct arena *arena;
    const struct staged *staged;    /* As in struct input. */
    json_t *params;                 /* Of `check`; its `files` grow. */
    VECTOR(struct contents) in_use; /* Until included_release. */
};

/* include_search.open, for a struct included. */
bool included_open(void *self, const char *name, struct span *text);

/* Adds the report's `missing_files` that exist to the parameters. False if there is none. */
bool included_supply(struct included *included, const json_t *report);

void included_release(struct included *included);

#endif
