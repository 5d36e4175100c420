#include "base/chunk.h"

chunk chunk_at_end(const char *at, const char *end)
{
    char tail[sizeof(chunk)];
    memset(tail, '\n', sizeof tail);
    memcpy(tail, at, (size_t)(end - at));
    return chunk_at(tail);
}
