/* Lines on standard error, written by a thread of their own so that a stalled reader cannot stall
 * the daemon. Lines that find the buffer full are dropped and counted. */
#ifndef WAVELINT_DAEMON_MONITORING_LOG_H
#define WAVELINT_DAEMON_MONITORING_LOG_H

#include "base/text.h"

/* NULL if there is no memory or no thread for it. */
struct log *log_start(void);

/* Gives the reader a moment to take what is left. Call it only when the process is about to end. */
void log_stop(struct log *log);

/* The time goes in front, and a newline behind. */
PRINTF_LIKE(2) void log_printf(struct log *log, const char *format, ...);

uint64_t log_dropped(struct log *log);

#endif
