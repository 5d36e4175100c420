/* What lets findings be grouped, compared between builds and recognised when met twice. */
#ifndef WAVELINT_ENGINE_CAUSES_H
#define WAVELINT_ENGINE_CAUSES_H

#include "engine/engine.h"

/* For the findings of one program, in order. Zero all but the first two fields. */
struct cause_namer {
    struct arena *arena;
    const struct program *program;
    const struct function *function; /* Of the latest finding. */
    uint64_t function_hash;
    uint32_t counted_to, ordinal; /* How many of its instructions before that one are hashed. */
};

/* Sets the diagnostic's `pattern`, `cause_id` and `code_id`. */
void name_cause(struct cause_namer *namer, const struct finding *finding,
                struct diagnostic *diagnostic);

#endif
