/* Graphics shaders have no descriptors. A MessagePack note gives each hardware stage's entry point
 * and modes (AMDGPUUsage, "AMDPAL"). */
#include <msgpack.h>

#include "readers/machine/msgpack_size.h"
#include "readers/machine/object.h"

enum {
    OSABI_PAL = 65,
    NOTE_METADATA = 32,
};

static struct span text_of(msgpack_object value)
{
    return value.type == MSGPACK_OBJECT_STR ? (struct span){value.via.str.ptr, value.via.str.size}
                                            : span_of("");
}

static msgpack_object member(msgpack_object map, const char *key)
{
    for (uint32_t i = 0; map.type == MSGPACK_OBJECT_MAP && i < map.via.map.size; i++)
        if (span_is(text_of(map.via.map.ptr[i].key), key))
            return map.via.map.ptr[i].val;
    return (msgpack_object){.type = MSGPACK_OBJECT_NIL};
}

static struct pal_stage read_stage(msgpack_object map)
{
    msgpack_object wave = member(map, ".wavefront_size"), wgp = member(map, ".wgp_mode");
    struct pal_stage stage = {.entry_point = text_of(member(map, ".entry_point_symbol"))};
    if (!stage.entry_point.length)
        stage.entry_point = text_of(member(map, ".entry_point"));
    if (wave.type == MSGPACK_OBJECT_POSITIVE_INTEGER)
        stage.modes.wave = wave.via.u64 == 32 ? 32 : 64;
    stage.modes.cumode = wgp.type == MSGPACK_OBJECT_BOOLEAN && !wgp.via.boolean;
    return stage;
}

static void release_unpacked(void *unpacked)
{
    msgpack_unpacked_destroy(unpacked);
}

bool object_read_pal_stages(const struct object *object, pal_stage_list *stages)
{
    struct span note = elf_file_note(&object->file, "AMDGPU", NOTE_METADATA);
    if (object->file.header.e_ident[EI_OSABI] != OSABI_PAL || !note.length)
        return true;
    msgpack_unpacked *root = ARENA_NEW(object->arena, msgpack_unpacked, 1);
    *arena_defer(object->arena, release_unpacked) = root;
    size_t at = 0;
    if (!msgpack_is_whole(note) ||
        msgpack_unpack_next(root, note.data, note.length, &at) != MSGPACK_UNPACK_SUCCESS)
        return false;
    msgpack_object list = member(root->data, "amdpal.pipelines");
    for (uint32_t i = 0; list.type == MSGPACK_OBJECT_ARRAY && i < list.via.array.size; i++) {
        msgpack_object map = member(list.via.array.ptr[i], ".hardware_stages");
        for (uint32_t k = 0; map.type == MSGPACK_OBJECT_MAP && k < map.via.map.size; k++)
            *VECTOR_PUSH(object->arena, stages) = read_stage(map.via.map.ptr[k].val);
    }
    return true;
}
