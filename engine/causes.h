/* What lets findings be grouped, compared between builds and recognised when met twice. */
#ifndef WAVELINT_ENGINE_CAUSES_H
#define WAVELINT_ENGINE_CAUSES_H

#include "base/name_table.h"
#include "engine/engine.h"

/* For the findings of one program, in order. Zero all but the first two fields. */
struct cause_namer {
    struct arena *arena;
    const struct program *program;
    const struct function *function; /* Of the latest finding. */
    uint64_t function_hash;
    struct name_table plain_paths;
};

/* Sets the diagnostic's `pattern`, `cause_id` and `code_id`. */
void name_cause(struct cause_namer *namer, const struct finding *finding,
                struct diagnostic *diagnostic);

/* Gives a race the cause of a missing wait that would cure it too. The diagnostics are those of the
 * program's findings, in order. */
void share_causes(const struct program *program, struct diagnostic *diagnostics, uint32_t count);

#endif
