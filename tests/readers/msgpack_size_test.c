#include <criterion/criterion.h>
#include <msgpack.h>

#include "readers/machine/msgpack_size.h"

Test(msgpack_size, refuses_counts_that_the_bytes_cannot_hold)
{
    cr_expect(!msgpack_is_whole(span_of("\xdf\xff\xff\xff\xff\x01\x01")));
    cr_expect(!msgpack_is_whole(span_of("\x81\xa1k\xdd\x7f\xff\xff\xff\x01")));
    cr_expect(msgpack_is_whole(span_of("\x81\xa1k\xce\xdd\xff\xff\xff")));
}

/* Every first byte, cut off at every length. */
static void expect_agreement(size_t last_of_count)
{
    enum {
        UNUSED_FORMAT = 0xc1,
        ARRAY_32 = 0xdd,
        MAP_32 = 0xdf,
        LONGEST = 40,
    };
    for (unsigned first = 0; first <= UINT8_MAX; first++) {
        char bytes[LONGEST] = {(char)first};
        bytes[last_of_count] = 3;
        bool is_huge = last_of_count < 4 && (first == ARRAY_32 || first == MAP_32);
        for (size_t length = 0; first != UNUSED_FORMAT && !is_huge && length <= LONGEST; length++) {
            msgpack_unpacked value = {0};
            size_t at = 0;
            bool read = msgpack_unpack_next(&value, bytes, length, &at) == MSGPACK_UNPACK_SUCCESS;
            msgpack_unpacked_destroy(&value);
            cr_assert_eq(msgpack_is_whole((struct span){bytes, length}), read, "%#x, %zu bytes",
                         first, length);
        }
    }
}

Test(msgpack_size, agrees_with_the_library)
{
    for (size_t width = 1; width <= 4; width *= 2)
        expect_agreement(width);
}
