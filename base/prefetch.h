/* Advice to the processor about memory that will soon be read. */
#ifndef WAVELINT_BASE_PREFETCH_H
#define WAVELINT_BASE_PREFETCH_H

#include <stddef.h>

enum {
    CACHE_LINE = 64,
};

/* Inlined, or gcc takes it for a function without effect and drops a call of it. */
__attribute__((always_inline)) static inline void prefetch_bytes(const void *start, size_t size)
{
    for (size_t at = 0; at < size; at += CACHE_LINE)
        __builtin_prefetch((const char *)start + at);
}

#endif
