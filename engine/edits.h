/* Turns a finding's fix into edits, if that is safe, and otherwise says why not. */
#ifndef WAVELINT_ENGINE_EDITS_H
#define WAVELINT_ENGINE_EDITS_H

#include "base/name_table.h"
#include "checks/analysis.h"
#include "engine/engine.h"
#include "engine/reach.h"

struct editor {
    struct arena *arena;
    const struct reading *reading;
    const uint32_t *first_use; /* From reading.first_uses. */
    uint32_t *use_counts;      /* By first use. */
    struct name_table demands; /* What the uses of a shared statement ask for. */
    struct reach reach;
};

/* `findings` are all that stand; a use without one needs nothing. */
struct editor editor_open(struct arena *arena, const struct reading *reading,
                          const struct findings *findings);

/* Sets the diagnostic's `fix`, and its `edits` or `declined`. */
void editor_add_fix(const struct editor *editor, const struct finding *finding,
                    struct diagnostic *diagnostic);

#endif
