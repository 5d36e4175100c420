/* The instructions around a finding, for a reader who does not have the input at hand. */
#ifndef WAVELINT_ENGINE_LISTING_H
#define WAVELINT_ENGINE_LISTING_H

#include "engine/engine.h"

void add_listing(struct arena *arena, const struct reading *reading, const struct finding *finding,
                 struct diagnostic *diagnostic);

#endif
