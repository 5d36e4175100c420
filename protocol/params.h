/* The parameters of `check`, as a client sends them or a `.json` file holds them. */
#ifndef WAVELINT_PROTOCOL_PARAMS_H
#define WAVELINT_PROTOCOL_PARAMS_H

#include "engine/engine.h"

/* Fills the whole request, with the default limits; it borrows from `params` and `arena`. Otherwise
 * `error` says which parameter is wrong and why, and may hold any bytes. What is wrong inside the
 * code itself is left for the reader, which can say where. `includes.self` is a struct
 * include_search that opens nothing. */
bool params_to_request(struct arena *arena, const json_t *params, struct check_request *request,
                       const char **error);

#endif
