/* Suggestions for misspelt names. */
#ifndef WAVELINT_BASE_GUESS_H
#define WAVELINT_BASE_GUESS_H

#include <stddef.h>

/* The known name that a misspelt one most resembles. */
struct guess {
    const char *typed;
    const char *best; /* NULL until one is near enough. */
    size_t distance;
};

void guess_offer(struct guess *guess, const char *name);

#endif
