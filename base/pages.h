/* Advice to the kernel about large pieces of memory. */
#ifndef WAVELINT_BASE_PAGES_H
#define WAVELINT_BASE_PAGES_H

#include "base/text.h"

/* For a whole block from malloc. Huge pages save most of the faults that filling it takes, and of
 * the translations that searching it takes. A small block is left alone. */
void pages_prefer_huge(void *block, size_t size);

/* `mapping` is a whole file that is mapped for reading, or empty. If `part` lies in it, the system
 * may take back its pages. They stay readable. */
void pages_forget(struct span mapping, struct span part);

/* Call it at each move of a pass over a text. Now and then it forgets what lies well behind. */
static inline void pages_pass(struct span mapping, const char *from, const char *to)
{
    const uintptr_t step = 2 << 20;
    if ((uintptr_t)from / step == (uintptr_t)to / step)
        return;
    uintptr_t passed = (uintptr_t)to - (uintptr_t)mapping.data;
    if (passed <= mapping.length && passed > step)
        pages_forget(mapping, (struct span){mapping.data, passed - step});
}

#endif
