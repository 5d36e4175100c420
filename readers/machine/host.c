/* Finds the GPU code in a host's program, library or object. */
#include "readers/machine/kpack.h"
#include "readers/machine/parts.h"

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

/* Code objects in a program's data, as `.incbin` and GCC's offloading put them. */
static bool add_embedded(struct cutter *cutter, const struct part *part, struct span data)
{
    const char *end = data.data + data.length;
    for (const char *at = data.data; (at = memchr(at, ELFMAG0, (size_t)(end - at)));) {
        arena_spend(&cutter->arena, 1);
        size_t length = embedded_length((struct span){at, (size_t)(end - at)});
        if (length && !part_add_inner(cutter, part, (struct span){at, length}))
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
        else if (section->header.sh_type == SHT_PROGBITS &&
                 (section->header.sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC)
            room = add_embedded(cutter, part, section->bytes);
    }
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
}
