/* An editor's text may hold half of a surrogate pair, or bytes that are not UTF-8, and jansson
 * refuses both. Each gets a stand-in that counts the same in every encoding of positions. */
#ifndef WAVELINT_LSP_TRANSPORT_SURROGATES_H
#define WAVELINT_LSP_TRANSPORT_SURROGATES_H

#include "lsp/documents/text.h"

/* In the text of a message, in place: U+FFFD for a lone surrogate, escaped or not, and `?` for any
 * other byte that is no character's. */
void replace_non_characters(char *json, size_t length);

/* If the position, in UTF-16, lies between the halves of a pair, puts U+FFFD for each of them. */
void split_surrogate_pair(struct arena *arena, struct text *text, const json_t *position);

#endif
