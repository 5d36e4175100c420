/* The format of a settings file. docs/schema/settings.json says the same for editors. */
#ifndef WAVELINT_PROJECT_FORMAT_H
#define WAVELINT_PROJECT_FORMAT_H

#include "project/project.h"

enum {
    MAX_SETTINGS_BYTES = 1 << 20,
};

/* The file's object, which the arena owns, if all of it is valid; otherwise NULL, with the fault's
 * place and message. */
json_t *settings_parse(struct arena *arena, struct span bytes, struct settings_fault *fault);

/* Wherever the format has a list of strings, one string may stand for it. NULL past the last. */
static inline json_t *list_item(const json_t *list, size_t index)
{
    if (json_is_array(list))
        return json_array_get(list, index);
    return index ? NULL : (json_t *)list;
}

#endif
