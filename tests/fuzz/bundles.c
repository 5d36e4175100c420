/* Archives, host files, offload bundles and code objects, through the whole engine. */
#include "tests/fuzz/harness.h"

int fuzz_bundles(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct check_request request = thorough_request(&arena, "input.co", size);
    request.binary = (struct span){(const char *)data, size};
    /* An odd length asks for one target's code only. */
    request.target = size % 2 ? request.fallback_targets.items : NULL;
    check_and_render(&request);
    arena_free(&arena);
    return 0;
}
