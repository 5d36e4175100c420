#include <criterion/criterion.h>

#include "base/arena.h"

/* 40 MB, which outgrows the small shared blocks and then the first of the huge ones. */
Test(arena, many_small_allocations_are_zeroed_and_apart)
{
    enum {
        COUNT = 10000,
        WORDS = 1000,
    };
    struct arena arena = {0};
    for (unsigned use = 0; use < 2; use++) {
        uint32_t **rooms = ARENA_NEW(&arena, uint32_t *, COUNT);
        size_t unzeroed = 0, overwritten = 0;
        for (uint32_t i = 0; i < COUNT; i++) {
            rooms[i] = ARENA_NEW(&arena, uint32_t, WORDS);
            for (unsigned word = 0; word < WORDS; word++) {
                unzeroed += rooms[i][word] != 0;
                rooms[i][word] = i;
            }
        }
        for (uint32_t i = 0; i < COUNT; i++)
            overwritten += rooms[i][0] != i || rooms[i][WORDS - 1] != i;
        cr_expect_eq(unzeroed, 0);
        cr_expect_eq(overwritten, 0);
        arena_free(&arena);
    }
}
