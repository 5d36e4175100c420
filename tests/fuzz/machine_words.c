/* Bare words and RADV's dumps, through the whole engine. Neither names its processor, so the first
 * byte chooses one. */
#include "tests/fuzz/harness.h"

static void check_as(bool is_dump, const uint8_t *data, size_t size)
{
    /* tools/fuzz_seeds.py has the same list. */
    static const char *const processors_by_byte[] = {"gfx900", "gfx1030", "gfx1100", "gfx1201"};
    if (!size)
        return;
    struct arena arena = {0};
    struct check_request request = thorough_request(&arena, "input", size);
    const char *name = processors_by_byte[data[0] % COUNT_OF(processors_by_byte)];
    REQUIRE(!target_parse(&arena, span_of(name), request.fallback_targets.items));
    *(is_dump ? &request.text : &request.code) = (struct span){(const char *)data + 1, size - 1};
    check_and_render(&request);
    arena_free(&arena);
}

int fuzz_dumps(const uint8_t *data, size_t size)
{
    check_as(true, data, size);
    return 0;
}

int fuzz_words(const uint8_t *data, size_t size)
{
    check_as(false, data, size);
    return 0;
}
