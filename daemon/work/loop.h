#ifndef WAVELINT_DAEMON_WORK_LOOP_H
#define WAVELINT_DAEMON_WORK_LOOP_H

#include <uv.h>

/* Closes every handle that is still open, runs their last callbacks, and closes the loop. */
void loop_finish(uv_loop_t *loop);

#endif
