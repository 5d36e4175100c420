/* The files under page/, which the build embeds. */
#ifndef WAVELINT_PROTOCOL_HTML_ASSETS_H
#define WAVELINT_PROTOCOL_HTML_ASSETS_H

#include "base/text.h"

extern const struct span html_frame; /* Has a `{{name}}` for each part that html.c writes. */
extern const struct span html_style;
extern const struct span html_script;

#endif
