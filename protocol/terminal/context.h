/* Lines of the source that people are shown, but a report does not carry. */
#ifndef WAVELINT_PROTOCOL_TERMINAL_CONTEXT_H
#define WAVELINT_PROTOCOL_TERMINAL_CONTEXT_H

#include "engine/engine.h"

/* Gives `line_before` to each place that is two lines below another of its diagnostic, and
 * `old_line` to each edit. Where their files are at hand, it gives `text` to the frames of each
 * place, and `lines`, as `{"first": N, "text": [...]}`, to the frame that the place leads with. */
void context_add(struct arena *arena, json_t *report, const struct check_request *request);

#endif
