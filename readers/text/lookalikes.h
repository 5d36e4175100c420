/* Characters that word processors, web pages and input methods put in place of ASCII's. */
#ifndef WAVELINT_READERS_TEXT_LOOKALIKES_H
#define WAVELINT_READERS_TEXT_LOOKALIKES_H

#include "readers/text/characters.h"

/* The length of the character at `at` if it passes for `ascii`, else 0. Invisible ones pass for a
 * space. */
size_t passes_for(char ascii, const char *at, const char *end);

/* The length of the lookalike at `at`, else 0. */
size_t lookalike_length(const char *at, const char *end);

/* The first character that is neither printable ASCII nor spacing, outside double quotes and block
 * comments; or an empty span. */
struct span stray_character(struct span code);

/* Names such a character, and says what to write instead. */
const char *stray_character_message(struct arena *arena, struct span character);

#endif
