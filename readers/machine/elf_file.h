/* What every reader of ELF needs from libelf, with the bounds checked. */
#ifndef WAVELINT_READERS_MACHINE_ELF_FILE_H
#define WAVELINT_READERS_MACHINE_ELF_FILE_H

#include <gelf.h>

#include "base/text.h"

struct elf_section {
    Elf_Scn *handle;
    GElf_Shdr header;
    const char *name;
    struct span bytes; /* Empty if it takes no room in the file. */
};

struct elf_file {
    struct arena *arena;
    Elf *handle;
    GElf_Ehdr header;
    VECTOR(struct elf_section) sections; /* By their numbers. */
};

/* libelf's handle, which lasts as long as the arena; NULL if the bytes are refused. */
Elf *elf_handle_of(struct arena *arena, struct span bytes);

/* Returns NULL, or what is wrong with the file. It borrows the bytes. */
const char *elf_file_open(struct arena *arena, struct span bytes, struct elf_file *file);

/* As elf_getdata, but running out of memory stops the file's arena. */
Elf_Data *elf_file_data(const struct elf_file *file, const struct elf_section *section);

/* Starts zeroed. */
struct note_cursor {
    uint32_t section;
    size_t at;
};

/* The contents of the next note of that owner and type; `data` is NULL if there is none. */
struct span elf_file_next_note(const struct elf_file *file, const char *owner, unsigned type,
                               struct note_cursor *cursor);

static inline struct span elf_file_note(const struct elf_file *file, const char *owner,
                                        unsigned type)
{
    return elf_file_next_note(file, owner, type, &(struct note_cursor){0});
}

/* Whether `length` bytes at `offset` lie inside `whole`, and which they are. */
static inline bool span_slice(struct span whole, uint64_t offset, uint64_t length,
                              struct span *part)
{
    if (offset > whole.length || length > whole.length - offset)
        return false;
    *part = (struct span){whole.data + offset, length};
    return true;
}

/* A little-endian number of `width` bytes; those past the end count as zero. */
static inline uint64_t span_number(struct span bytes, uint64_t offset, unsigned width)
{
    uint64_t number = 0;
    for (unsigned i = 0; i < width && offset < bytes.length && i < bytes.length - offset; i++)
        number |= (uint64_t)(unsigned char)bytes.data[offset + i] << 8 * i;
    return number;
}

#endif
