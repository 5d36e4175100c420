/* The containers that hold one image for each target.
 * Layouts: Clang's "Offload Bundler" manual, and LLVM's Object/OffloadBinary.h. */
#include "base/budget.h"
#include "readers/containers/compressed.h"
#include "readers/containers/kpack.h"
#include "readers/containers/parts.h"

/* A section holds one bundle for each source file, with zeros between. */
static void add_rest(struct cutter *cutter, const struct part *part, size_t at)
{
    struct span bytes = part->piece.bytes;
    if (part->in_data) {
        struct part host = {
            .piece = {.member = part->piece.member, .is_transient = part->piece.is_transient},
            .depth = part->depth - 1,
            .packages = part->packages};
        add_embedded(cutter, &host, span_between(bytes.data + at, span_end(bytes)));
        return;
    }
    while (at < bytes.length && !bytes.data[at])
        at++;
    if (at == bytes.length)
        return;
    struct part *rest = VECTOR_PUSH(&cutter->arena, &cutter->pending);
    *rest = *part;
    rest->piece.bytes = (struct span){bytes.data + at, bytes.length - at};
}

static struct part numbered(struct cutter *cutter, const struct part *part)
{
    struct part bundle = *part;
    if (!bundle.piece.bundle)
        bundle.piece.bundle = ++cutter->bundles;
    return bundle;
}

void cut_bundle(struct cutter *cutter, const struct part *part)
{
    struct part bundle = numbered(cutter, part);
    struct span bytes = part->piece.bytes, id, image;
    size_t at = strlen(BUNDLE_MAGIC) + 8, end = 0, total = 0;
    uint64_t left = span_number(bytes, at - 8, 8);
    for (; left; left--) {
        arena_spend(&cutter->arena, 10);
        uint64_t offset = span_number(bytes, at, 8);
        if (!span_slice(bytes, at + 24, span_number(bytes, at + 16, 8), &id) ||
            !span_slice(bytes, offset, span_number(bytes, at + 8, 8), &image))
            break;
        at += 24 + id.length;
        total += image.length;
        end = offset + image.length > end ? offset + image.length : end;
        if (total > end)
            break;
        if (!part_add_image(cutter, &bundle, id, image))
            return;
    }
    if (left || at > bytes.length)
        part_fail(
            cutter, &bundle, PROBLEM_UNREADABLE,
            "an offload bundle is truncated or corrupt: its entries overlap or lie outside it");
    else
        add_rest(cutter, part, end > at ? end : at);
}

void cut_compressed(struct cutter *cutter, const struct part *part)
{
    struct part bundle = numbered(cutter, part);
    bundle.is_frame = bundle.in_data = false;
    if (part->piece.packed.data) {
        part_fail(cutter, &bundle, PROBLEM_UNSUPPORTED,
                  "compressed code holds more compressed code");
        return;
    }
    if (part->packages && !cutter->allowance)
        return; /* The limit has been reported. */
    budget_free(cutter->unpacked);
    struct unpacked unpacked = (part->is_frame ? frame_unpack : bundle_unpack)(part->piece.bytes);
    cutter->unpacked = unpacked.data;
    if (unpacked.out_of_memory && cutter->arena.guard)
        arena_fail(&cutter->arena);
    arena_spend(&cutter->arena, (uint32_t)unpacked.length);
    bundle.piece.packed = (struct span){part->piece.bytes.data, unpacked.consumed};
    bundle.piece.is_transient = true;
    if (part->packages && !cutter_may_unpack(cutter, unpacked.length))
        part_fail_unpacking(cutter, &bundle);
    else if (unpacked.failure)
        part_fail(cutter, &bundle, unpacked.problem, unpacked.failure);
    else if (part_add_inner(cutter, &bundle, (struct span){unpacked.data, unpacked.length}))
        add_rest(cutter, part, unpacked.consumed);
}

/* Cut short, since only names are looked for. */
static struct span string_at(struct span bytes, uint64_t offset)
{
    if (offset >= bytes.length)
        return span_of("");
    size_t room = bytes.length - offset;
    return (struct span){bytes.data + offset, strnlen(bytes.data + offset, room < 80 ? room : 80)};
}

/* Version 1 has one entry. Version 2 has a count of them, and a size after each string's offsets.
 */
void cut_offload_binary(struct cutter *cutter, const struct part *part)
{
    enum {
        HEADER_BYTES = 32,
        ENTRY_BYTES = 40,
    };
    struct part bundle = numbered(cutter, part);
    struct span bytes = part->piece.bytes, whole = {0}, entry, strings, image;
    uint64_t version = span_number(bytes, 4, 4), string_bytes = version == 1 ? 16 : 24;
    if (version != 1 && version != 2) {
        part_fail(cutter, &bundle, PROBLEM_UNREADABLE,
                  "an offload binary is corrupt, or of an unknown version; wavelint reads 1 and 2");
        return;
    }
    span_slice(bytes, 0, span_number(bytes, 8, 8), &whole);
    uint64_t left = version == 1 ? 1 : span_number(whole, 24, 8), total = 0;
    for (uint64_t at = span_number(whole, 16, 8); left; left--, at += ENTRY_BYTES) {
        arena_spend(&cutter->arena, 10);
        if (!span_slice(whole, at, ENTRY_BYTES, &entry) ||
            !span_slice(whole, span_number(entry, 8, 8), span_number(entry, 16, 4) * string_bytes,
                        &strings) ||
            !span_slice(whole, span_number(entry, 24, 8), span_number(entry, 32, 8), &image))
            break;
        total += strings.length + image.length;
        if (total > whole.length)
            break;
        struct span triple = span_of("");
        for (size_t pair = 0; pair < strings.length; pair += string_bytes)
            if (span_is(string_at(whole, span_number(strings, pair, 8)), "triple"))
                triple = string_at(whole, span_number(strings, pair + 8, 8));
        if (!part_add_image(cutter, &bundle, triple, image))
            return;
    }
    if (left || whole.length < HEADER_BYTES)
        part_fail(cutter, &bundle, PROBLEM_UNREADABLE, "an offload binary is truncated or corrupt");
    else
        add_rest(cutter, part, whole.length);
}

struct span offload_binary_first_image(struct span bytes)
{
    uint64_t entry = span_number(bytes, 16, 8);
    struct span image = span_of("");
    span_slice(bytes, span_number(bytes, entry + 24, 8), span_number(bytes, entry + 32, 8), &image);
    return image;
}

void cut_kpack(struct cutter *cutter, const struct part *part)
{
    struct kpack kpack;
    const char *failure = kpack_read(&cutter->scratch, part->piece.bytes, &kpack);
    if (failure) {
        part_fail(cutter, part, PROBLEM_UNREADABLE, failure);
        return;
    }
    FOR_EACH(const struct kpack_image, image, &kpack.images) {
        struct part named = part_named(&cutter->arena, part, image->name);
        struct span key = kpack_key(image->name);
        if (key.length && !name_table_find(&cutter->arena, &cutter->kpacked, key))
            name_table_get(&cutter->arena, &cutter->kpacked,
                           (struct span){arena_string(&cutter->arena, key), key.length}, 1);
        struct part outer = numbered(cutter, &named);
        outer.is_frame = kpack.compressed;
        if (!part_add_inner(cutter, &outer, image->bytes))
            return;
    }
}
