/* Finds the GPU code in a host's program, library or object. */
#include "base/chunk.h"
#include "readers/containers/compressed.h"
#include "readers/containers/kpack.h"
#include "readers/containers/parts.h"

enum {
    SECTION_LLVM_OFFLOADING = 0x6fff4c0b
};

static bool holds_bundles(const struct elf_section *section)
{
    return !strcmp(section->name, ".hip_fatbin") || !strcmp(section->name, ".llvm.offloading") ||
           section->header.sh_type == SECTION_LLVM_OFFLOADING;
}

/* Where the code object that starts the bytes ends; 0 if it is no more than a header's likeness. */
static size_t embedded_length(struct span bytes)
{
    Elf64_Ehdr header;
    Elf64_Shdr section;
    struct span table;
    if (bytes.length < sizeof header || !is_code_object(bytes))
        return 0;
    memcpy(&header, bytes.data, sizeof header);
    if (!header.e_shnum || header.e_shentsize != sizeof section ||
        !span_slice(bytes, header.e_shoff, header.e_shnum * sizeof section, &table))
        return 0;
    uint64_t end = header.e_shoff + table.length;
    for (size_t at = 0; at < table.length; at += sizeof section) {
        memcpy(&section, table.data + at, sizeof section);
        if (section.sh_type != SHT_NOBITS && section.sh_offset + section.sh_size > end)
            end = section.sh_offset + section.sh_size;
    }
    return end < bytes.length ? end : bytes.length;
}

/* Where the first bytes of ELF's magic or of `CCOB` next stand, or `end`. */
static const char *next_magic(const char *at, const char *end)
{
    for (; end - at > (ptrdiff_t)sizeof(chunk); at += sizeof(chunk)) {
        chunk first = chunk_at(at), second = chunk_at(at + 1);
        uint64_t hits = chunk_bits(((first == ELFMAG0) & (second == ELFMAG1)) |
                                   ((first == 'C') & (second == 'C')));
        if (hits)
            return at + __builtin_ctzll(hits);
    }
    return end;
}

/* What `.incbin` and GCC's offloading put among a host's bytes. Not every compressed bundle states
 * its length, so the search goes on once it is unpacked. */
bool add_embedded(struct cutter *cutter, const struct part *part, struct span data)
{
    const char *end = span_end(data);
    for (const char *at = data.data; (at = next_magic(at, end)) < end;) {
        arena_spend(&cutter->arena, 1);
        struct part outer = *part;
        outer.in_data = is_compressed_bundle(span_between(at, end));
        size_t length = outer.in_data ? (size_t)(end - at) : embedded_length(span_between(at, end));
        if (length && !part_add_inner(cutter, &outer, (struct span){at, length}))
            return false;
        at += length ? length : 1;
    }
    return true;
}

/* Reports a host file that has lost its code. In a file of debugging information the host's code is
 * gone too, and nothing is missing. */
static bool report_moved_code(struct cutter *cutter, const struct part *part,
                              const struct elf_file *file)
{
    bool moved = false;
    struct span path = span_of("");
    FOR_EACH(const struct elf_section, section, &file->sections) {
        bool is_hollow = section->header.sh_type == SHT_NOBITS && section->header.sh_size;
        if (is_hollow && section->header.sh_flags & SHF_EXECINSTR)
            return false;
        bool refers = !strcmp(section->name, ".rocm_kpack_ref");
        if (refers)
            path = kpack_path(&cutter->scratch, section->bytes);
        moved |= refers || (is_hollow && holds_bundles(section));
    }
    if (moved)
        part_fail(
            cutter, part, PROBLEM_UNSUPPORTED,
            arena_printf(&cutter->scratch,
                         "the code of `.hip_fatbin` has been moved out of this file; check the "
                         ".kpack file that holds it%s%.*s%s",
                         path.length ? ", `" : "", (int)(path.length < 256 ? path.length : 256),
                         path.data, path.length ? "`" : ""));
    if (moved && part->packages && part->piece.member)
        *VECTOR_PUSH(&cutter->arena, &cutter->hollow) =
            cutter->pending.items[--cutter->pending.count];
    return moved;
}

void cut_host_file(struct cutter *cutter, const struct part *part, const struct elf_file *file)
{
    bool room = !report_moved_code(cutter, part, file);
    FOR_EACH(const struct elf_section, section, &file->sections) {
        if (!room || !section->bytes.length)
            continue;
        struct span name = {section->name, strnlen(section->name, 256)};
        if (holds_bundles(section))
            room = part_add_inner(cutter, part, section->bytes);
        else if (starts_with(name, BUNDLE_MAGIC))
            room = part_add_image(cutter, part, name, section->bytes);
        else if (section->header.sh_type == SHT_PROGBITS && !starts_with(name, ".debug"))
            room = add_embedded(cutter, part, section->bytes);
    }
}

/* A host's file whose structure is not read is searched as a whole. */
void cut_unparsed(struct cutter *cutter, const struct part *part)
{
    if (part->piece.bundle)
        part_fail(cutter, part, PROBLEM_UNSUPPORTED, "an image for AMDGPU is not in ELF");
    else
        add_embedded(cutter, part, part->piece.bytes);
}

/* Bitcode and Windows' files are not read, but names in them show whether they hold GPU code. */
void refuse_if_for_gpu(struct cutter *cutter, const struct part *part)
{
    static const char *const signs[] = {"amdgcn-amd-", "amdgpu-amd-", ".hip_fat",
                                        "__hipRegisterFatBinary", "llvm.embedded.object"};
    struct span bytes = part->piece.bytes;
    bool found = part->piece.bundle;
    for (size_t i = 0; !found && i < COUNT_OF(signs); i++)
        found = contains(bytes, signs[i]);
    if (found)
        part_fail(
            cutter, part, PROBLEM_UNSUPPORTED,
            starts_with(bytes, BITCODE_MAGIC)
                ? "LLVM bitcode with GPU code is not machine code; check what it is compiled and "
                  "linked to"
                : "the GPU code is in a PE or COFF file, which wavelint does not read; check what "
                  "`llvm-objdump --offloading` extracts");
    else
        cut_unparsed(cutter, part);
}
