/* A launch as parameters and settings state it. */
#ifndef WAVELINT_PROTOCOL_LAUNCH_JSON_H
#define WAVELINT_PROTOCOL_LAUNCH_JSON_H

#include <jansson.h>

#include "model/launch.h"

/* As launch_set_workgroup and launch_set_lds. A NULL value states nothing. */
const char *launch_read_workgroup(struct launch *launch, const json_t *value);
const char *launch_read_lds(struct launch *launch, const json_t *value);

json_t *workgroup_json(const uint16_t sizes[3]);

#endif
