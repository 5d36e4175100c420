/* The causes of a run as one page that needs nothing but a browser. */
#ifndef WAVELINT_PROTOCOL_HTML_HTML_H
#define WAVELINT_PROTOCOL_HTML_HTML_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

/* `overview` has `totals`, a sentence; `notices`, more of them; and `causes`, the most urgent
 * first. A cause has an `example`, the counts `errors`, `warnings`, `notes` and `functions`, its
 * `targets`, and its `files`, each with `file`, `count` and the `place` of its first finding.
 * page/types.js lists what is read of an example. False if memory ran out. */
bool html_write(FILE *stream, const json_t *overview);

#endif
