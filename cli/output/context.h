/* Lines of the source that people are shown, but a report does not carry. */
#ifndef WAVELINT_CLI_OUTPUT_CONTEXT_H
#define WAVELINT_CLI_OUTPUT_CONTEXT_H

#include "base/name_table.h"
#include "engine/engine.h"

/* Gives `line_before` to each place that is two lines below another of its diagnostic, and
 * `old_line` to each edit. */
void context_add(struct arena *arena, json_t *report, const struct check_request *request);

/* The files that chains have named, each read once. It starts zeroed but for the arena. */
struct source_cache {
    struct arena *arena;
    struct name_table files;
    size_t bytes;
};

/* Where their files are at hand, gives `text` to the frames of the diagnostic and of its related
 * places, and `lines`, as `{"first": N, "text": [...]}`, to the frame that each leads with. */
void context_add_source(struct source_cache *cache, json_t *diagnostic);

#endif
