#include "readers/source/dwarf_image.h"

#include <errno.h>

#include "readers/machine/elf_file.h"

enum {
    PADDING = 16 /* Zeros after a section: libdw 0.188 trusts its last string to end. */
};

static const char section_names[DWARF_SECTIONS][sizeof ".debug_str_offsets"] = {
    ".debug_info", ".debug_abbrev",   ".debug_str",    ".debug_str_offsets", ".debug_addr",
    ".debug_line", ".debug_line_str", ".debug_ranges", ".debug_rnglists",
};

unsigned dwarf_section_number(struct span name)
{
    unsigned number = 0;
    while (number < DWARF_SECTIONS && !span_is(name, section_names[number]))
        number++;
    return number;
}

static struct span make_image(struct arena *arena, const struct span *sections)
{
    struct head {
        Elf64_Ehdr file;
        Elf64_Shdr none, of_names, sections[DWARF_SECTIONS];
        char no_name, names[sizeof section_names];
    };
    size_t size = sizeof(struct head);
    for (size_t i = 0; i < DWARF_SECTIONS; i++)
        size += sections[i].length + PADDING;
    struct head *head = arena_alloc(arena, 1, size);
    head->file = (Elf64_Ehdr){
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_version = EV_CURRENT,
        .e_shoff = offsetof(struct head, none),
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = 2 + DWARF_SECTIONS,
        .e_shstrndx = 1,
    };
    head->of_names = (Elf64_Shdr){.sh_type = SHT_STRTAB,
                                  .sh_offset = offsetof(struct head, no_name),
                                  .sh_size = 1 + sizeof section_names};
    memcpy(head->names, section_names, sizeof section_names);
    for (size_t i = 0, at = sizeof *head; i < DWARF_SECTIONS;
         at += sections[i++].length + PADDING) {
        head->sections[i] = (Elf64_Shdr){.sh_name = (Elf64_Word)(1 + i * sizeof *section_names),
                                         .sh_type = SHT_PROGBITS,
                                         .sh_offset = at,
                                         .sh_size = sections[i].length};
        if (sections[i].length)
            memcpy((char *)head + at, sections[i].data, sections[i].length);
    }
    return (struct span){(char *)head, size};
}

/* libdw's own handler would end the process. It takes no context. */
static _Thread_local struct arena *using_arena; /* NOLINT(*-non-const-global-variables) */

__attribute__((noreturn)) static void stop_using(void)
{
    arena_fail(using_arena);
}

/* Whether libdw or libelf has met an error since the last call. */
static bool take_library_error(void)
{
    int dwarf_error = dwarf_errno(), elf_error = elf_errno();
    return dwarf_error || elf_error;
}

void dwarf_use_begin(struct arena *arena)
{
    using_arena = arena;
    errno = 0;
    (void)take_library_error();
}

/* libdw passes over some of what it has no memory for. A malloc may set errno and succeed. */
void dwarf_use_end(struct arena *arena)
{
    if (take_library_error())
        arena_fail_on_enomem(arena);
}

static void end_dwarf(void *dwarf)
{
    dwarf_end(dwarf);
}

Dwarf *dwarf_open(struct arena *arena, const struct span sections[DWARF_SECTIONS])
{
    Elf *elf = elf_handle_of(arena, make_image(arena, sections));
    if (!elf) /* The image is well formed. */
        arena_fail(arena);
    void **dwarf = arena_defer(arena, end_dwarf);
    dwarf_use_begin(arena);
    *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    if (*dwarf)
        dwarf_new_oom_handler(*dwarf, stop_using);
    return *dwarf;
}
