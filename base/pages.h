/* Advice to the kernel about large allocations. */
#ifndef WAVELINT_BASE_PAGES_H
#define WAVELINT_BASE_PAGES_H

#include <stddef.h>

/* For a whole block from malloc. Huge pages save most of the faults that filling it takes, and of
 * the translations that searching it takes. A small block is left alone. */
void pages_prefer_huge(void *block, size_t size);

#endif
