/* Each format's function turns one part into the parts inside it, in the file's order. Parts never
 * add up to more than what holds them and their depth is limited, so the work is linear.
 * Layouts: Clang's "Offload Bundler" manual, and LLVM's Object/OffloadBinary.h. */
#include "readers/machine/cutter.h"

#include <ar.h>
#include <stdlib.h>

#include "readers/machine/compressed.h"
#include "readers/machine/elf_target.h"

#define BUNDLE_MAGIC "__CLANG_OFFLOAD_BUNDLE__"

enum {
    MAX_DEPTH = 8,
    MAX_PENDING = 1 << 18,
    MAX_NAMED_TARGETS = 32,
};

struct part {
    struct piece piece;
    unsigned depth;
    bool is_code_object;
};

static bool starts_with(struct span bytes, const char *magic)
{
    return bytes.length >= strlen(magic) && !memcmp(bytes.data, magic, strlen(magic));
}

static bool contains(struct span bytes, const char *word)
{
    return memmem(bytes.data, bytes.length, word, strlen(word));
}

static void fail(struct cutter *cutter, const struct part *outer, enum problem problem,
                 const char *failure)
{
    *VECTOR_PUSH(&cutter->arena, &cutter->pending) =
        (struct part){.piece = {.bundle = outer->piece.bundle,
                                .failure = arena_string(&cutter->arena, span_of(failure)),
                                .problem = problem}};
}

/* False when there is no room for more. */
static bool add_inner(struct cutter *cutter, const struct part *outer, struct span bytes)
{
    if (cutter->pending.count >= MAX_PENDING || outer->depth == MAX_DEPTH) {
        fail(cutter, outer, PROBLEM_LIMIT,
             "the file has too many parts, or nests them too deeply; the rest was not checked");
        return false;
    }
    struct part inner = *outer;
    inner.piece.bytes = bytes;
    inner.depth++;
    *VECTOR_PUSH(&cutter->arena, &cutter->pending) = inner;
    return true;
}

/* `id` names the image's triple. One for the host or another maker's GPU is none of our business.
 */
static bool add_image(struct cutter *cutter, const struct part *outer, struct span id,
                      struct span image)
{
    if (!image.length || (!contains(id, "amdgcn") && !contains(id, "amdhsa") &&
                          !(starts_with(image, ELFMAG) && span_number(image, 18, 2) == EM_AMDGPU)))
        return true;
    if (is_binary(image) || cutter->pending.count >= MAX_PENDING)
        return add_inner(cutter, outer, image);
    fail(cutter, outer, PROBLEM_UNSUPPORTED,
         arena_printf(&cutter->scratch,
                      "the image for `%.*s` is not machine code; if it is bitcode or SPIR-V, check "
                      "what it is compiled and linked to",
                      (int)(id.length < 80 ? id.length : 80), id.data));
    return true;
}

/* A section holds one bundle for each source file, with zeros between. */
static void add_rest(struct cutter *cutter, const struct part *part, size_t at)
{
    struct span bytes = part->piece.bytes;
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

static void cut_bundle(struct cutter *cutter, const struct part *part)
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
        if (!add_image(cutter, &bundle, id, image))
            return;
    }
    if (left || at > bytes.length)
        fail(cutter, &bundle, PROBLEM_UNREADABLE,
             "an offload bundle is truncated or corrupt: its entries overlap or lie outside it");
    else
        add_rest(cutter, part, end > at ? end : at);
}

static void cut_compressed(struct cutter *cutter, const struct part *part)
{
    struct part bundle = numbered(cutter, part);
    if (part->piece.packed.data) {
        fail(cutter, &bundle, PROBLEM_UNSUPPORTED, "a compressed offload bundle holds another");
        return;
    }
    free(cutter->unpacked);
    struct unpacked unpacked = bundle_unpack(part->piece.bytes);
    cutter->unpacked = unpacked.data;
    arena_spend(&cutter->arena, (uint32_t)unpacked.length);
    bundle.piece.packed = (struct span){part->piece.bytes.data, unpacked.consumed};
    if (unpacked.failure)
        fail(cutter, &bundle, unpacked.problem, unpacked.failure);
    else if (add_inner(cutter, &bundle, (struct span){unpacked.data, unpacked.length}))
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

static void cut_offload_binary(struct cutter *cutter, const struct part *part)
{
    enum {
        HEADER_BYTES = 32,
        ENTRY_BYTES = 40,
        STRING_BYTES = 16,
    };
    struct part bundle = numbered(cutter, part);
    struct span bytes = part->piece.bytes, whole, entry, strings, image, triple = span_of("");
    if (span_number(bytes, 4, 4) != 1 || !span_slice(bytes, 0, span_number(bytes, 8, 8), &whole) ||
        whole.length < HEADER_BYTES ||
        !span_slice(whole, span_number(whole, 16, 8), ENTRY_BYTES, &entry) ||
        !span_slice(whole, span_number(entry, 8, 8), span_number(entry, 16, 4) * STRING_BYTES,
                    &strings) ||
        !span_slice(whole, span_number(entry, 24, 8), span_number(entry, 32, 8), &image)) {
        fail(cutter, &bundle, PROBLEM_UNREADABLE,
             "an offload binary is truncated, corrupt, or not of version 1");
        return;
    }
    for (size_t at = 0; at < strings.length; at += STRING_BYTES)
        if (span_is(string_at(whole, span_number(strings, at, 8)), "triple"))
            triple = string_at(whole, span_number(strings, at + 8, 8));
    if (add_image(cutter, &bundle, triple, image))
        add_rest(cutter, part, whole.length);
}

static void note_unwanted(struct cutter *cutter, const char *name)
{
    cutter->unwanted++;
    for (uint32_t i = 0; i < cutter->other_targets.count; i++)
        if (!strcmp(cutter->other_targets.items[i], name))
            return;
    if (cutter->other_targets.count < MAX_NAMED_TARGETS)
        *VECTOR_PUSH(&cutter->arena, &cutter->other_targets) =
            arena_string(&cutter->arena, span_of(name));
}

static void add_code_object(struct cutter *cutter, const struct part *part,
                            const struct elf_file *file)
{
    struct target target;
    const char *refusal = elf_target(&cutter->scratch, file, &target);
    const char *name = refusal ? "an unknown target" : target_name(&cutter->scratch, &target);
    if (cutter->wanted && (refusal ? part->depth > 0 : !target_suits(&target, cutter->wanted))) {
        note_unwanted(cutter, name);
    } else if (refusal) {
        fail(cutter, part, PROBLEM_TARGET, refusal);
    } else {
        struct part object = {.piece = part->piece, .is_code_object = true};
        object.piece.target = arena_string(&cutter->arena, span_of(name));
        *VECTOR_PUSH(&cutter->arena, &cutter->pending) = object;
    }
}

static void cut_elf(struct cutter *cutter, const struct part *part)
{
    struct elf_file file;
    const char *failure = elf_file_open(&cutter->scratch, part->piece.bytes, &file);
    if (!failure && file.header.e_machine == EM_AMDGPU) {
        add_code_object(cutter, part, &file);
        return;
    }
    if (failure || part->piece.bundle) {
        fail(cutter, part, PROBLEM_UNREADABLE,
             failure ? failure : "an image for AMDGPU is an ELF file of another machine");
        return;
    }
    bool room = true;
    FOR_EACH(const struct elf_section, section, &file.sections) {
        if (!room || !section->bytes.length)
            continue;
        struct span name = {section->name, strnlen(section->name, 256)};
        if (span_is(name, ".hip_fatbin") || span_is(name, ".llvm.offloading"))
            room = add_inner(cutter, part, section->bytes);
        else if (starts_with(name, BUNDLE_MAGIC))
            room = add_image(cutter, part, name, section->bytes);
    }
}

static void cut_archive(struct cutter *cutter, const struct part *part)
{
    struct span bytes = part->piece.bytes, contents;
    Elf *archive = elf_handle_of(&cutter->scratch, bytes);
    size_t end = SARMAG;
    for (Elf_Cmd command = ELF_C_READ_MMAP; archive && command != ELF_C_NULL;) {
        arena_spend(&cutter->arena, 100);
        Elf *member = elf_begin(-1, command, archive);
        const Elf_Arhdr *header = member ? elf_getarhdr(member) : NULL;
        bool whole = header && span_slice(bytes, (uint64_t)elf_getbase(member),
                                          (uint64_t)header->ar_size, &contents);
        command = whole ? elf_next(member) : ELF_C_NULL;
        elf_end(member);
        if (whole)
            end = (size_t)(contents.data - bytes.data) + contents.length;
        if (whole && is_binary(contents) && !add_inner(cutter, part, contents))
            return;
    }
    if (end + 1 < bytes.length)
        fail(cutter, part, PROBLEM_UNREADABLE, "the archive is truncated or corrupt");
}

static const struct format {
    const char *magic;
    void (*cut)(struct cutter *cutter, const struct part *part);
} formats[] = {
    {ELFMAG, cut_elf},        {BUNDLE_MAGIC, cut_bundle},
    {ARMAG, cut_archive},     {"\x10\xff\x10\xad", cut_offload_binary},
    {"CCOB", cut_compressed},
};

static const struct format *format_of(struct span bytes)
{
    /* A label may start with the same letters, but no text has the zero of a version's high byte.
     */
    if (starts_with(bytes, "CCOB") && span_number(bytes, 5, 1))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (starts_with(bytes, formats[i].magic))
            return &formats[i];
    return NULL;
}

bool is_binary(struct span bytes)
{
    return format_of(bytes);
}

static void cut_part(struct cutter *cutter, struct part part)
{
    uint32_t first = cutter->pending.count;
    const struct format *format = format_of(part.piece.bytes);
    if (format)
        format->cut(cutter, &part);
    else
        fail(cutter, &part, PROBLEM_UNREADABLE,
             part.depth || cutter->bundles
                 ? "the file is corrupt: what should be an offload bundle is none"
                 : "the input is not a code object, an offload bundle or a host file in ELF");
    arena_free(&cutter->scratch);
    struct part *parts = cutter->pending.items;
    for (uint32_t end = cutter->pending.count; first + 1 < end; first++, end--) {
        part = parts[first];
        parts[first] = parts[end - 1];
        parts[end - 1] = part;
    }
}

void cutter_open(struct cutter *cutter, struct guard *guard, struct span bytes,
                 const struct target *wanted)
{
    *cutter = (struct cutter){.wanted = wanted, .arena.guard = guard, .scratch.guard = guard};
    *VECTOR_PUSH(&cutter->arena, &cutter->pending) = (struct part){.piece.bytes = bytes};
}

static const char *none_wanted(struct cutter *cutter)
{
    text_buffer message = {0};
    text_printf(&cutter->arena, &message, "the target is `%s`, but the file has code only for ",
                target_name(&cutter->arena, cutter->wanted));
    for (uint32_t i = 0; i < cutter->other_targets.count; i++)
        text_printf(&cutter->arena, &message, "%s%s", i ? ", " : "",
                    cutter->other_targets.items[i]);
    return message.items;
}

bool cutter_next(struct cutter *cutter, struct piece *piece)
{
    while (cutter->pending.count) {
        arena_spend(&cutter->arena, 100);
        struct part part = cutter->pending.items[--cutter->pending.count];
        if (part.is_code_object || part.piece.failure) {
            *piece = part.piece;
            cutter->given++;
            return true;
        }
        cut_part(cutter, part);
    }
    if (cutter->given || !cutter->unwanted)
        return false;
    *piece = (struct piece){.failure = none_wanted(cutter), .problem = PROBLEM_TARGET};
    cutter->given++;
    return true;
}

void cutter_close(struct cutter *cutter)
{
    free(cutter->unpacked);
    arena_free(&cutter->scratch);
    arena_free(&cutter->arena);
    *cutter = (struct cutter){0};
}
