/* A diagnostic for people. It is drawn from its JSON alone, so that a daemon's answer looks the
 * same as one computed here. */
#ifndef WAVELINT_PROTOCOL_TERMINAL_TERMINAL_H
#define WAVELINT_PROTOCOL_TERMINAL_TERMINAL_H

#include <jansson.h>

#include "protocol/reports/leading_frame.h"
#include "protocol/terminal/paint.h"

/* Ends with an empty line. A place may have `line_before`, to fill a gap of one line, and an edit
 * `old_line`, the line that it starts in, and a frame of its source `text`. `asides` maps more
 * kinds of `= kind: text` line to their texts. False if memory ran out. */
bool terminal_print(const struct terminal *terminal, const json_t *diagnostic);

#endif
