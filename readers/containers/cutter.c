/* Each format's function turns one part into the parts inside it, in the file's order. Parts add up
 * to a bounded multiple of the file and their depth is limited, so the work is linear. */
#include "readers/containers/cutter.h"

#include <ar.h>

#include "base/budget.h"
#include "readers/containers/archive.h"
#include "readers/containers/kpack.h"
#include "readers/containers/parts.h"
#include "readers/machine/elf_target.h"
#include "readers/text/spans.h"

enum {
    MAX_DEPTH = 16,
    LONGEST_MEMBER_NAME = 1024,
    MAX_PACKAGE_RATIO = 1000,
    LEAST_ALLOWANCE = 16 << 20, /* A small file of much padding is no danger. */
    MAX_PENDING = 1 << 18,
    MAX_NAMED_TARGETS = 32,
};

void part_fail(struct cutter *cutter, const struct part *outer, enum problem problem,
               const char *failure)
{
    const char *member = outer->piece.member;
    *VECTOR_PUSH(&cutter->arena, &cutter->pending) = (struct part){
        .piece = {.bundle = outer->piece.bundle,
                  .member = member ? arena_string(&cutter->arena, span_of(member)) : NULL,
                  .failure = arena_string(&cutter->arena, span_of(failure)),
                  .problem = problem}};
}

struct part part_named(struct arena *arena, const struct part *outer, struct span name)
{
    struct part member = *outer;
    const char *before = outer->piece.member;
    cut_prefix(&name, "./");
    size_t room = LONGEST_MEMBER_NAME - (before ? strlen(before) : 0);
    if (name.length && room > 1)
        member.piece.member =
            arena_printf(arena, "%s%s%.*s", before ? before : "", before ? "!" : "",
                         (int)(name.length < room ? name.length : room - 1), name.data);
    return member;
}

const char *member_label(struct arena *arena, const char *archive, const char *member)
{
    return archive ? arena_printf(arena, "%s(%s)", archive, member)
                   : arena_string(arena, span_of(member));
}

bool cutter_may_unpack(struct cutter *cutter, uint64_t bytes)
{
    arena_spend(&cutter->arena, (uint32_t)(bytes / 8));
    cutter->allowance -= bytes < cutter->allowance ? bytes : cutter->allowance;
    return cutter->allowance;
}

bool part_add_inner(struct cutter *cutter, const struct part *outer, struct span bytes)
{
    if (cutter->pending.count >= MAX_PENDING || outer->depth == MAX_DEPTH) {
        part_fail(
            cutter, outer, PROBLEM_LIMIT,
            "the file has too many parts, or nests them too deeply; the rest was not checked");
        return false;
    }
    struct part inner = *outer;
    inner.piece.bytes = bytes;
    inner.depth++;
    *VECTOR_PUSH(&cutter->arena, &cutter->pending) = inner;
    return true;
}

bool part_add_image(struct cutter *cutter, const struct part *outer, struct span id,
                    struct span image)
{
    if (!image.length || !(contains(id, "amdgcn") || contains(id, "amdgpu") ||
                           contains(id, "amdhsa") || is_code_object(image)))
        return true;
    if ((is_binary(image) && !starts_with(image, BITCODE_MAGIC)) ||
        cutter->pending.count >= MAX_PENDING)
        return part_add_inner(cutter, outer, image);
    part_fail(
        cutter, outer, PROBLEM_UNSUPPORTED,
        arena_printf(&cutter->scratch,
                     "the image for `%.*s` is not machine code; if it is bitcode or SPIR-V, check "
                     "what it is compiled and linked to",
                     (int)(id.length < 80 ? id.length : 80), id.data));
    return true;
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
        part_fail(cutter, part, PROBLEM_TARGET, refusal);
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
        part_fail(cutter, part, PROBLEM_UNREADABLE,
                  failure ? failure : "an image for AMDGPU is an ELF file of another machine");
        return;
    }
    cut_host_file(cutter, part, &file);
}

/* Only the outermost archive has a folder to find its members in. */
static bool add_thin_member(struct cutter *cutter, const struct part *part, struct span path)
{
    if (!part_add_inner(cutter, part, span_of("")))
        return false;
    struct piece *piece = &cutter->pending.items[cutter->pending.count - 1].piece;
    piece->problem = PROBLEM_UNSUPPORTED;
    piece->failure = "a thin archive holds only the names of its members; check those files, or "
                     "give its own path to `wavelint check`";
    piece->path = part->depth ? NULL : arena_string(&cutter->arena, path);
    return !part->depth && cutter->follows_names;
}

static void cut_archive(struct cutter *cutter, const struct part *part)
{
    struct static_archive archive = {.bytes = part->piece.bytes};
    struct span last = {0};
    bool room = true;
    for (struct archive_member member; room && archive_next(&archive, &member);
         last = member.name) {
        arena_spend(&cutter->arena, 100);
        if (is_binary(member.bytes)) {
            struct part named = part_named(&cutter->arena, part, member.name);
            room = part_add_inner(cutter, &named, member.bytes);
        } else if (member.is_elsewhere && !span_equals(member.name, last)) {
            /* GNU ar names an archive once for each of its members. */
            room = add_thin_member(cutter, part, member.name);
        }
    }
    if (archive.damaged)
        part_fail(cutter, part, PROBLEM_UNREADABLE, "the archive is truncated or corrupt");
}

static void refuse_aotriton(struct cutter *cutter, const struct part *part)
{
    part_fail(cutter, part, PROBLEM_UNSUPPORTED,
              "AOTriton's archives of kernels are not read; check the .hsaco files that they are "
              "made from");
}

static const struct container_format {
    const char *magic;
    void (*cut)(struct cutter *cutter, const struct part *part);
    bool like_text; /* A label may start so too, but no text has a zero in its first bytes. */
    uint16_t offset;
} formats[] = {
    {"ustar", cut_package, true, 257}, /* First, since tar starts with a name, which may be any. */
    {ELFMAG, cut_elf, false, 0},
    {BUNDLE_MAGIC, cut_bundle, false, 0},
    {ARMAG, cut_archive, false, 0},
    {THIN_ARCHIVE_MAGIC, cut_archive, false, 0},
    {OFFLOAD_BINARY_MAGIC, cut_offload_binary, false, 0},
    {"CCOB", cut_compressed, true, 0},
    {"KPAK", cut_kpack, true, 0},
    {BITCODE_MAGIC, refuse_if_for_gpu, false, 0},
    {"MZ", refuse_if_for_gpu, true, 0},
    {"\x64\x86", refuse_if_for_gpu, false, 0},    /* COFF for x86-64. */
    {"\xcf\xfa\xed\xfe", cut_unparsed, false, 0}, /* Mach-O. */
    {"\xca\xfe\xba\xbe", cut_unparsed, false, 0}, /* Mach-O for several processors. */
    {BIG_ARCHIVE_MAGIC, cut_archive, false, 0},
    {"AKS2", refuse_aotriton, true, 0},
    {"PK\3\4", cut_package, false, 0},
    {"PK\5\6", cut_package, false, 0}, /* An empty zip. */
    {GZIP_MAGIC, cut_package, false, 0},
    {"1AY&SY", cut_package, false, 4}, /* bzip2's first block. */
    {XZ_MAGIC, cut_package, false, 0},
    {ZSTD_MAGIC, cut_package, false, 0},
};

static const struct container_format *format_of(struct span bytes)
{
    for (const struct container_format *format = formats; format < formats + COUNT_OF(formats);
         format++) {
        struct span rest;
        if (span_slice(bytes, format->offset, bytes.length - format->offset, &rest) &&
            starts_with(rest, format->magic) &&
            (!format->like_text || memchr(rest.data, 0, rest.length < 8 ? rest.length : 8)))
            return format;
    }
    return NULL;
}

bool is_binary(struct span bytes)
{
    return format_of(bytes);
}

bool is_compiler_intermediate(struct span bytes)
{
    if (starts_with(bytes, OFFLOAD_BINARY_MAGIC))
        bytes = offload_binary_first_image(bytes);
    return starts_with(bytes, BITCODE_MAGIC);
}

static void cut_part(struct cutter *cutter, struct part part)
{
    uint32_t first = cutter->pending.count;
    const struct container_format *format = format_of(part.piece.bytes);
    if (part.unpacker)
        cut_next_member(cutter, &part);
    else if (part.is_frame)
        cut_compressed(cutter, &part);
    else if (format)
        format->cut(cutter, &part);
    else
        part_fail(
            cutter, &part, PROBLEM_UNREADABLE,
            part.depth || cutter->bundles
                ? "the file is corrupt: what should be an offload bundle or a code object is none"
                : "the input is not a code object, an offload bundle, a host file in ELF or an "
                  "archive; bare machine words need `--raw` or `code`");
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
    *cutter =
        (struct cutter){.wanted = wanted,
                        .arena.guard = guard,
                        .scratch.guard = guard,
                        .allowance = (uint64_t)bytes.length * MAX_PACKAGE_RATIO + LEAST_ALLOWANCE};
    *VECTOR_PUSH(&cutter->arena, &cutter->pending) = (struct part){.piece.bytes = bytes};
}

void cutter_supply(struct cutter *cutter, const char *path, struct span bytes)
{
    cutter->given--;
    cutter->allowance += (uint64_t)bytes.length * MAX_PACKAGE_RATIO;
    struct part member = part_named(&cutter->arena, &(struct part){0}, span_of(path));
    if (is_binary(bytes))
        part_add_inner(cutter, &member, bytes);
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

/* Once all is cut, it is known which of them a `.kpack` makes up for. */
static bool add_hollow_members(struct cutter *cutter)
{
    while (cutter->hollow.count) {
        struct part part = cutter->hollow.items[--cutter->hollow.count];
        if (!name_table_find(&cutter->arena, &cutter->kpacked,
                             kpack_key(span_of(part.piece.member))))
            *VECTOR_PUSH(&cutter->arena, &cutter->pending) = part;
    }
    return cutter->pending.count;
}

bool cutter_next(struct cutter *cutter, struct piece *piece)
{
    while (cutter->pending.count || add_hollow_members(cutter)) {
        arena_spend(&cutter->arena, 100);
        struct part part = cutter->pending.items[--cutter->pending.count];
        if (part.is_code_object || part.piece.is_text || part.piece.failure) {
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
    budget_free(cutter->unpacked);
    arena_free(&cutter->scratch);
    arena_free(&cutter->arena);
    *cutter = (struct cutter){0};
}
