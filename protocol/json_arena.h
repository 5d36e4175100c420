/* Values that belong to an arena. Running out of memory fails the arena, so nothing here returns
 * NULL and nothing needs freeing. */
#ifndef WAVELINT_PROTOCOL_JSON_ARENA_H
#define WAVELINT_PROTOCOL_JSON_ARENA_H

#include "protocol/json_io.h"

/* As json_pack. Give it the arena's values as `O`. */
json_t *pack(struct arena *arena, const char *format, ...);

/* As json_text_of, but NULL gives an empty string. */
json_t *string_of(struct arena *arena, const char *text);

/* These add a reference to `value`. `key` may hold any bytes. */
void set_member(struct arena *arena, json_t *object, const char *key, json_t *value);
void add_item(struct arena *arena, json_t *array, json_t *value);

#endif
