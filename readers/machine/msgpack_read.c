#include "readers/machine/msgpack_read.h"

#include <errno.h>

#include "readers/machine/msgpack_size.h"

static const msgpack_object nil = {.type = MSGPACK_OBJECT_NIL};

static void release_unpacked(void *unpacked)
{
    msgpack_unpacked_destroy(unpacked);
}

msgpack_object msgpack_read(struct arena *arena, struct span bytes)
{
    msgpack_unpacked *root = ARENA_NEW(arena, msgpack_unpacked, 1);
    *arena_defer(arena, release_unpacked) = root;
    size_t at = 0;
    errno = 0;
    bool is_read = msgpack_is_whole(bytes) && msgpack_unpack_next(root, bytes.data, bytes.length,
                                                                  &at) == MSGPACK_UNPACK_SUCCESS;
    if (!is_read) /* MSGPACK_UNPACK_NOMEM_ERROR also stands for deep nesting. */
        arena_fail_on_enomem(arena);
    return is_read ? root->data : nil;
}

msgpack_object msgpack_member(msgpack_object map, const char *key)
{
    for (uint32_t i = 0; map.type == MSGPACK_OBJECT_MAP && i < map.via.map.size; i++)
        if (span_is(msgpack_text(map.via.map.ptr[i].key), key))
            return map.via.map.ptr[i].val;
    return nil;
}

struct span msgpack_text(msgpack_object value)
{
    return value.type == MSGPACK_OBJECT_STR ? (struct span){value.via.str.ptr, value.via.str.size}
                                            : span_of("");
}
