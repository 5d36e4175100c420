/* The files that one input includes, read for a check here or in a daemon. */
#ifndef WAVELINT_CLI_INPUTS_INCLUDED_H
#define WAVELINT_CLI_INPUTS_INCLUDED_H

#include <jansson.h>

#include "base/name_table.h"
#include "cli/inputs/inputs.h"
#include "engine/engine.h"

struct included_file {
    const char *name;
    struct contents contents;
    struct span text; /* As it would read in a request: UTF-8. */
};

struct included {
    struct arena *arena;
    const struct staged *staged;          /* As in struct input. */
    const name_list *only_under;          /* The folders to keep to; may be NULL. */
    VECTOR(struct included_file *) files; /* Open until included_release. */
    struct name_table by_name;
    const char *failure; /* Of a file that changed while it was being read. */
};

/* include_search.open, for a struct included. */
bool included_open(void *self, const char *name, struct span *text);

/* Reads the request here, and adds every file that it includes to the `files` of the parameters,
 * which become NULL if memory runs out. False if there is no new one. A daemon thus has no say in
 * which files it is sent. */
bool included_supply(struct included *included, const struct check_request *request,
                     json_t **params);

/* Returns NULL, or why what was read of some file cannot be trusted. */
const char *included_release(struct included *included);

#endif
