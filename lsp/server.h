/* The language server: a session on standard input and output, with the daemon's workers. */
#ifndef WAVELINT_LSP_SERVER_H
#define WAVELINT_LSP_SERVER_H

#include "lsp/client.h"

/* Returns whether the client asked for `shutdown` before the end. */
bool server_run(unsigned workers, struct compiling compiling);

#endif
