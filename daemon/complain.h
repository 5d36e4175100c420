/* The program's own messages, as opposed to diagnostics. */
#ifndef WAVELINT_DAEMON_COMPLAIN_H
#define WAVELINT_DAEMON_COMPLAIN_H

#include "base/text.h"

/* Prints one line on standard error, with control characters made harmless. */
PRINTF_LIKE(1) void complain(const char *format, ...);

#endif
