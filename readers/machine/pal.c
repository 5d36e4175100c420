/* Graphics shaders have no descriptors. A MessagePack note gives each hardware stage's entry point
 * and modes (AMDGPUUsage, "AMDPAL"). */
#include "readers/machine/msgpack_read.h"
#include "readers/machine/object.h"

enum {
    OSABI_PAL = 65,
};

static struct pal_stage read_stage(msgpack_object map)
{
    msgpack_object wave = msgpack_member(map, ".wavefront_size"),
                   wgp = msgpack_member(map, ".wgp_mode");
    struct pal_stage stage = {.entry_point =
                                  msgpack_text(msgpack_member(map, ".entry_point_symbol"))};
    if (!stage.entry_point.length)
        stage.entry_point = msgpack_text(msgpack_member(map, ".entry_point"));
    if (wave.type == MSGPACK_OBJECT_POSITIVE_INTEGER)
        stage.modes.wave = wave.via.u64 == 32 ? 32 : 64;
    stage.modes.cumode = wgp.type == MSGPACK_OBJECT_BOOLEAN && !wgp.via.boolean;
    return stage;
}

bool object_read_pal_stages(const struct object *object, pal_stage_list *stages)
{
    struct span note = elf_file_note(&object->file, "AMDGPU", NOTE_METADATA);
    if (object->file.header.e_ident[EI_OSABI] != OSABI_PAL || !note.length)
        return true;
    msgpack_object root = msgpack_read(object->arena, note);
    if (root.type == MSGPACK_OBJECT_NIL)
        return false;
    msgpack_object list = msgpack_member(root, "amdpal.pipelines");
    for (uint32_t i = 0; list.type == MSGPACK_OBJECT_ARRAY && i < list.via.array.size; i++) {
        msgpack_object map = msgpack_member(list.via.array.ptr[i], ".hardware_stages");
        for (uint32_t k = 0; map.type == MSGPACK_OBJECT_MAP && k < map.via.map.size; k++)
            *VECTOR_PUSH(object->arena, stages) = read_stage(map.via.map.ptr[k].val);
        map = msgpack_member(list.via.array.ptr[i], ".shader_functions");
        for (uint32_t k = 0; map.type == MSGPACK_OBJECT_MAP && k < map.via.map.size; k++)
            *VECTOR_PUSH(object->arena, stages) = (struct pal_stage){
                .entry_point = msgpack_text(map.via.map.ptr[k].key), .is_function = true};
    }
    return true;
}
