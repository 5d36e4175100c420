/* The header is: magic (4 bytes), version (4), and the offset (8) of an index in MessagePack.
 * Source: kpack.py and compression.py of ROCm's rocm-kpack. */
#include "readers/containers/kpack.h"

#include <limits.h>

#include "readers/machine/elf_file.h"
#include "readers/machine/msgpack_read.h"

static bool slice_at(struct span bytes, msgpack_object map, const char *offset_key,
                     const char *size_key, struct span *part)
{
    msgpack_object offset = msgpack_member(map, offset_key), size = msgpack_member(map, size_key);
    return offset.type == MSGPACK_OBJECT_POSITIVE_INTEGER &&
           size.type == MSGPACK_OBJECT_POSITIVE_INTEGER &&
           span_slice(bytes, offset.via.u64, size.via.u64, part);
}

static bool read_blobs(struct arena *arena, struct span bytes, msgpack_object index,
                       struct kpack *kpack)
{
    msgpack_object blobs = msgpack_member(index, "blobs");
    if (blobs.type != MSGPACK_OBJECT_ARRAY)
        return false;
    size_t total = 0;
    for (uint32_t i = 0; i < blobs.via.array.size && total <= bytes.length; i++) {
        struct span image;
        if (!slice_at(bytes, blobs.via.array.ptr[i], "offset", "size", &image))
            return false;
        *VECTOR_PUSH(arena, &kpack->images) = (struct kpack_image){.bytes = image};
        total += image.length;
    }
    return total <= bytes.length;
}

/* A count, then each frame after its size; the numbers take 4 bytes. */
static bool read_frames(struct arena *arena, struct span bytes, msgpack_object index,
                        struct kpack *kpack)
{
    struct span frames, frame;
    if (!slice_at(bytes, index, "zstd_offset", "zstd_size", &frames))
        return false;
    size_t at = 4;
    for (uint64_t left = span_number(frames, 0, 4); left; left--) {
        arena_spend(arena, 1);
        if (!span_slice(frames, at + 4, span_number(frames, at, 4), &frame) || !frame.length)
            return false;
        *VECTOR_PUSH(arena, &kpack->images) = (struct kpack_image){.bytes = frame};
        at += 4 + frame.length;
    }
    return at == frames.length;
}

/* `toc` maps a file to its processors, and each of those to the ordinal of an image. */
static void read_names(msgpack_object toc, struct kpack *kpack)
{
    for (uint32_t file = 0; toc.type == MSGPACK_OBJECT_MAP && file < toc.via.map.size; file++) {
        msgpack_object entries = toc.via.map.ptr[file].val;
        for (uint32_t i = 0; entries.type == MSGPACK_OBJECT_MAP && i < entries.via.map.size; i++) {
            msgpack_object ordinal = msgpack_member(entries.via.map.ptr[i].val, "ordinal");
            struct span name = msgpack_text(toc.via.map.ptr[file].key);
            if (ordinal.type == MSGPACK_OBJECT_POSITIVE_INTEGER &&
                ordinal.via.u64 < kpack->images.count && name.length < PATH_MAX)
                kpack->images.items[ordinal.via.u64].name = name;
        }
    }
}

struct span kpack_key(struct span name)
{
    size_t start = name.length;
    while (start && name.data[start - 1] != '/' && name.data[start - 1] != '!')
        start--;
    size_t end = start;
    while (end < name.length && name.data[end] != '#')
        end++;
    return end > start ? (struct span){name.data + start, end - start} : span_of("");
}

const char *kpack_read(struct arena *arena, struct span bytes, struct kpack *kpack)
{
    static const char damaged[] = "the .kpack file is truncated or corrupt";
    *kpack = (struct kpack){0};
    if (span_number(bytes, 4, 4) != 1)
        return "the .kpack file is not of version 1";
    uint64_t offset = span_number(bytes, 8, 8);
    struct span packed;
    if (!span_slice(bytes, offset, bytes.length - offset, &packed))
        return damaged;
    msgpack_object index = msgpack_read(arena, packed);
    struct span scheme = msgpack_text(msgpack_member(index, "compression_scheme"));
    kpack->compressed = span_is(scheme, "zstd-per-kernel");
    if (!kpack->compressed && scheme.length && !span_is(scheme, "none"))
        return "the .kpack file is compressed in an unknown way; wavelint reads `none` and "
               "`zstd-per-kernel`";
    if (!(kpack->compressed ? read_frames : read_blobs)(arena, bytes, index, kpack))
        return damaged;
    read_names(msgpack_member(index, "toc"), kpack);
    return NULL;
}

struct span kpack_path(struct arena *arena, struct span reference)
{
    msgpack_object paths = msgpack_member(msgpack_read(arena, reference), "kpack_search_paths");
    return paths.type == MSGPACK_OBJECT_ARRAY && paths.via.array.size
               ? msgpack_text(paths.via.array.ptr[0])
               : span_of("");
}
