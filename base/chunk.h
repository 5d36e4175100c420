/* Sixteen bytes of text at once. Comparing a chunk with a character gives a chunk of hits. */
#ifndef WAVELINT_BASE_CHUNK_H
#define WAVELINT_BASE_CHUNK_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the lowest bits come first");

typedef signed char chunk __attribute__((vector_size(16)));

static inline chunk chunk_at(const char *at)
{
    chunk bytes;
    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

/* The last chunk of a text is filled up with line ends. */
chunk chunk_at_end(const char *at, const char *end);

static inline chunk chunk_before(const char *at, const char *end)
{
    return end - at >= (ptrdiff_t)sizeof(chunk) ? chunk_at(at) : chunk_at_end(at, end);
}

/* A bit for each hit. */
static inline uint64_t chunk_bits(chunk hits)
{
#ifdef __SSE2__
    typedef char plain __attribute__((vector_size(16)));
    return (unsigned)__builtin_ia32_pmovmskb128((plain)hits);
#else
    const uint64_t tops = UINT64_C(0x8080808080808080), gather = UINT64_C(0x0002040810204081);
    uint64_t halves[2];
    memcpy(halves, &hits, sizeof halves);
    return (halves[0] & tops) * gather >> 56 | (halves[1] & tops) * gather >> 56 << 8;
#endif
}

#endif
