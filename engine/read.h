/* Chooses the reader for a request, and runs it. */
#ifndef WAVELINT_ENGINE_READ_H
#define WAVELINT_ENGINE_READ_H

#include "engine/engine.h"

/* A `binary` must be one code object. `fallback` is one of the request's, or NULL. */
void read_request(struct arena *arena, const struct check_request *request,
                  const struct target *fallback, struct reading *reading);

#endif
