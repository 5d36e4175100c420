/* MIR, through the whole engine. */
#include "tests/fuzz/harness.h"

int fuzz_mir(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct check_request request = thorough_request(&arena, "input.mir", size);
    request.text = (struct span){(const char *)data, size};
    request.is_mir = true;
    check_and_render(&request);
    arena_free(&arena);
    return 0;
}
