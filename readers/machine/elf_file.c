#include "readers/machine/elf_file.h"

#include <errno.h>

/* Before any thread starts, since it sets a global of libelf's. Every user of libelf must, and
 * there is only one version. */
__attribute__((constructor)) static void choose_elf_version(void)
{
    elf_version(EV_CURRENT);
}

static void end_elf(void *handle)
{
    elf_end(handle);
}

Elf *elf_handle_of(struct arena *arena, struct span bytes)
{
    void **handle = arena_defer(arena, end_elf);
    *handle = elf_memory((char *)bytes.data, bytes.length);
    return *handle;
}

static const char *read_sections(struct arena *arena, struct span bytes, struct elf_file *file)
{
    size_t count, names, total = 0;
    if (!file->header.e_shoff)
        return "the ELF file has no section headers, so its code cannot be found";
    if (elf_getshdrnum(file->handle, &count) || !count || elf_getshdrstrndx(file->handle, &names))
        return "the ELF file is truncated or corrupt: its section headers lie outside it";
    for (size_t i = 0; i < count; i++) {
        arena_spend(arena, 10);
        struct elf_section *section = VECTOR_PUSH(arena, &file->sections);
        *section = (struct elf_section){.handle = elf_getscn(file->handle, i), .bytes = {"", 0}};
        const GElf_Shdr *header = gelf_getshdr(section->handle, &section->header);
        /* libelf would unpack compressed names, whatever size they claim. */
        if (!header || (header->sh_type == SHT_STRTAB && header->sh_flags & SHF_COMPRESSED))
            return "the ELF file is corrupt: a section header cannot be read";
        if (header->sh_type != SHT_NOBITS && header->sh_type != SHT_NULL &&
            !span_slice(bytes, header->sh_offset, header->sh_size, &section->bytes))
            return arena_printf(
                arena, "the ELF file is truncated or corrupt: section %zu lies outside it", i);
        if (header->sh_type == SHT_STRTAB && section->bytes.length &&
            section->bytes.data[section->bytes.length - 1])
            return "the ELF file is corrupt: a table of names has no end";
        total += section->bytes.length;
        if (total > bytes.length)
            return "the ELF file is corrupt: its sections overlap";
    }
    FOR_EACH(struct elf_section, section, &file->sections) {
        section->name = elf_strptr(file->handle, names, section->header.sh_name);
        if (!section->name)
            return "the ELF file is corrupt: a section's name cannot be read";
    }
    return NULL;
}

const char *elf_file_open(struct arena *arena, struct span bytes, struct elf_file *file)
{
    errno = 0;
    *file = (struct elf_file){.arena = arena, .handle = elf_handle_of(arena, bytes)};
    const char *failure = file->handle && gelf_getehdr(file->handle, &file->header)
                              ? read_sections(arena, bytes, file)
                              : "the ELF file is truncated or corrupt: its headers cannot be read";
    if (failure)
        arena_fail_on_enomem(arena);
    return failure;
}

/* When it has no memory to align them, libelf gives empty data rather than none. */
Elf_Data *elf_file_data(const struct elf_file *file, const struct elf_section *section)
{
    errno = 0;
    Elf_Data *data = elf_getdata(section->handle, NULL);
    if (!data || !data->d_buf)
        arena_fail_on_enomem(file->arena);
    return data;
}

struct span elf_file_next_note(const struct elf_file *file, const char *owner, unsigned type,
                               struct note_cursor *cursor)
{
    for (; cursor->section < file->sections.count; cursor->section++) {
        const struct elf_section *section = &file->sections.items[cursor->section];
        Elf_Data *data = section->header.sh_type == SHT_NOTE ? elf_file_data(file, section) : NULL;
        GElf_Nhdr note;
        size_t name, contents;
        while (data && (cursor->at = gelf_getnote(data, cursor->at, &note, &name, &contents))) {
            const char *start = data->d_buf;
            if (note.n_type == type && note.n_namesz == strlen(owner) + 1 &&
                !memcmp(start + name, owner, note.n_namesz))
                return (struct span){start + contents, note.n_descsz};
        }
    }
    return (struct span){0};
}
