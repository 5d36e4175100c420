/* Where an included file is looked for. The daemon and the command line share this order, so that
 * both give a file the same name. */
#ifndef WAVELINT_PROTOCOL_INCLUDE_SEARCH_H
#define WAVELINT_PROTOCOL_INCLUDE_SEARCH_H

#include <jansson.h>

#include "readers/includes.h"

struct include_search {
    name_list folders;
    const json_t *files; /* Texts by name, as a client sends them; may be NULL. */
    /* Asked for a name that is not among `files`; NULL in the daemon. */
    bool (*open)(void *self, const char *name, struct span *text);
    void *self;
};

/* includes.resolve, for a struct include_search. */
bool include_search_resolve(void *self, struct include_query *query);

#endif
