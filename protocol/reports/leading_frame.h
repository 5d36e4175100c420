#ifndef WAVELINT_PROTOCOL_REPORTS_LEADING_FRAME_H
#define WAVELINT_PROTOCOL_REPORTS_LEADING_FRAME_H

#include <jansson.h>

/* The frame of a place's source that people are shown first: the innermost outside libraries, or
 * else the innermost of all. NULL without a source. */
json_t *leading_frame(const json_t *place);

#endif
