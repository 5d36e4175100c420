/* Writing to a terminal: colour, and text that cannot act on the terminal. Characters beyond
 * ASCII need LC_CTYPE to be a UTF-8 locale; in any other they are shown as escapes. */
#ifndef WAVELINT_PROTOCOL_TERMINAL_PAINT_H
#define WAVELINT_PROTOCOL_TERMINAL_PAINT_H

#include <stdio.h>

#include "base/text.h"

struct terminal {
    FILE *stream;
    bool colour;
};

enum style {
    STYLE_PLAIN,
    STYLE_STRONG,
    STYLE_FRAME,
    STYLE_ERROR,
    STYLE_WARNING,
    STYLE_NOTE,
    STYLE_ADDED,
    STYLE_REMOVED,
};

/* Writes any bytes. A tab becomes spaces; a control character, a line end included, becomes an
 * escape such as \x1b. */
void paint(const struct terminal *terminal, enum style style, struct span text);

/* Writes the very bytes, or on a terminal paints all but tabs and line ends. */
void print_source(FILE *stream, bool on_terminal, struct span text);

/* The columns that `paint` takes for the text. */
size_t paint_width(struct span text);

#endif
