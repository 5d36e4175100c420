/* Source: the MessagePack specification's table of formats. */
#include "readers/machine/msgpack_size.h"

enum {
    FIXMAP = 0x80,
    FIXARRAY = 0x90,
    FIXSTR = 0xa0,
    NIL = 0xc0,
    NEGATIVE_FIXINT = 0xe0,
};

/* After the first byte come a count of `width` bytes and `fixed` more. The count is of bytes or,
 * with `values`, of entries that hold so many values each. */
struct msgpack_format {
    uint8_t width, fixed, values;
};

static const struct msgpack_format formats[NEGATIVE_FIXINT - NIL] = {
    {0},        {0},       {0},       {0},       /* nil, unused, false, true */
    {1, 0, 0},  {2, 0, 0}, {4, 0, 0},            /* bin */
    {1, 1, 0},  {2, 1, 0}, {4, 1, 0},            /* ext */
    {0, 4, 0},  {0, 8, 0},                       /* float */
    {0, 1, 0},  {0, 2, 0}, {0, 4, 0}, {0, 8, 0}, /* uint */
    {0, 1, 0},  {0, 2, 0}, {0, 4, 0}, {0, 8, 0}, /* int */
    {0, 2, 0},  {0, 3, 0}, {0, 5, 0}, {0, 9, 0}, /* fixext */
    {0, 17, 0},                                  /* fixext 16 */
    {1, 0, 0},  {2, 0, 0}, {4, 0, 0},            /* str */
    {2, 0, 1},  {4, 0, 1},                       /* array */
    {2, 0, 2},  {4, 0, 2},                       /* map */
};

bool msgpack_is_whole(struct span bytes)
{
    const uint8_t *data = (const uint8_t *)bytes.data;
    uint64_t at = 0, awaited = 1;
    /* Each awaited value takes a byte at least. */
    while (awaited && at + awaited <= bytes.length) {
        uint8_t first = data[at++];
        awaited--;
        if (first < FIXMAP || first >= NEGATIVE_FIXINT)
            continue;
        struct msgpack_format format = {.values = first < FIXARRAY ? 2 : first < FIXSTR};
        uint64_t count = first >= NIL ? 0 : first & (first < FIXSTR ? 0x0f : 0x1f);
        if (first >= NIL)
            format = formats[first - NIL];
        if (at + format.width > bytes.length)
            return false;
        for (unsigned i = 0; i < format.width; i++)
            count = count << 8 | data[at++];
        at += format.fixed + (format.values ? 0 : count);
        awaited += format.values * count;
    }
    return !awaited && at <= bytes.length;
}
