/* `file:` URIs, as RFC 8089 has them. */
#ifndef WAVELINT_LSP_DOCUMENTS_URI_H
#define WAVELINT_LSP_DOCUMENTS_URI_H

#include "base/text.h"

/* NULL unless it names a file on this machine. */
const char *uri_to_path(struct arena *arena, const char *uri);

const char *uri_of_path(struct arena *arena, const char *absolute_path);

#endif
