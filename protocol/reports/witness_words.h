/* The facts of a race's witness in words, for terminals and editors alike. */
#ifndef WAVELINT_PROTOCOL_REPORTS_WITNESS_WORDS_H
#define WAVELINT_PROTOCOL_REPORTS_WITNESS_WORDS_H

#include "protocol/json_io.h"

/* What a member such as `waves` says of one of the two sides. */
static inline json_t *witness_side(const json_t *witness, const char *key, size_t side)
{
    return json_array_get(json_object_get(witness, key), side);
}

/* Phrases such as `byte 0x800` and `n = 1`. Those of arguments may hold any character. */
typedef VECTOR(const char *) phrase_list;
phrase_list witness_phrases(struct arena *arena, const json_t *witness);

#endif
