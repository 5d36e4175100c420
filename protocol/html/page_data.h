/* What the page's script is given: the `PageData` of page/types.js. */
#ifndef WAVELINT_PROTOCOL_HTML_PAGE_DATA_H
#define WAVELINT_PROTOCOL_HTML_PAGE_DATA_H

#include "protocol/json_io.h"

/* The arena owns the result. */
const json_t *page_data(struct arena *arena, const json_t *overview);

#endif
