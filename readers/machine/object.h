/* What the parts of the code object reader share. An address here is the program's: sections of
 * code lie one after another, or in a linked object at their own distances. */
#ifndef WAVELINT_READERS_MACHINE_OBJECT_H
#define WAVELINT_READERS_MACHINE_OBJECT_H

#include "readers/machine/elf_file.h"
#include "readers/source/inlining.h"

#define NO_ADDRESS UINT32_MAX
/* As a destination: the last instruction of its function. */
#define PAST_FUNCTION (UINT32_MAX - 1)

enum {
    NOTE_METADATA = 32, /* Of the owner `AMDGPU`. */
};

/* Of several at one address, the last of these counts. */
enum start_kind {
    START_SECTION, /* Code under no symbol. */
    START_DATA,
    START_LOCAL_FUNCTION,
    START_FUNCTION,
    START_SHADER_FUNCTION, /* PAL's metadata lists it as no entry. */
    START_KERNEL,
};

/* What a kernel's descriptor or metadata says of how it runs. */
struct modes {
    uint8_t wave; /* 0 when nothing describes it. */
    bool tgsplit, cumode;
    bool preloads; /* Its arguments; the firmware may then enter it further in. */
};

/* It reaches to the next one, or to the end of its section. */
struct start {
    enum start_kind kind;
    uint32_t section, address;
    uint64_t size; /* The symbol's; 0 if not stated. */
    const char *name;
    bool continues; /* Its code is more of the function before it. */
    struct modes modes;
    const struct kernel *kernel; /* May be NULL. */
};

struct source_row {
    uint32_t address, order;
    uint32_t line, column; /* Line 0 ends the rows before it. */
    const char *file;
    const char *folder; /* Where it was compiled, if that is known. */
};

struct object {
    struct arena *arena;
    struct read_options options; /* A copy: places are asked for long after reading. */
    struct reading *reading;
    struct span bytes;
    struct elf_file file;
    struct target target;
    const char *target_id;

    uint32_t *addresses;         /* Of each section; NO_ADDRESS unless it holds code. */
    uint64_t lowest;             /* What a linked object calls address 0. */
    uint32_t symbol_names;       /* A section. */
    VECTOR(GElf_Sym) symbols;    /* With st_shndx 0 unless it is a section's number. */
    VECTOR(struct start) starts; /* In order, each at an address of its own. */
    VECTOR(uint32_t) labels, exported_labels;
    struct metadata_table *metadata; /* May be NULL. */

    VECTOR(const struct decoded *) decoded; /* For each instruction; NULL for T_PSEUDO. */
    VECTOR(uint32_t) branches;              /* The instructions with a destination, in order. */
    VECTOR(struct source_row) rows;
    struct inlining inlining;
    bool rows_read;
};

static inline bool object_is_linked(const struct object *object)
{
    return object->file.header.e_type != ET_REL;
}

/* The assembler pads with `s_nop 0` or `s_code_end`, and the linker with zeros. */
static inline bool is_padding_word(uint64_t word)
{
    return !word || word == S_NOP_WORD || word == S_CODE_END_WORD;
}

/* Also starts the reading, whose source map it is. */
struct object *object_new(struct arena *arena, const struct read_options *options,
                          struct span bytes, struct reading *reading);

/* Reports a problem with the whole object, and leaves no program. */
void object_refuse(struct object *object, enum problem kind, const char *message);

/* Of a word that is shown as a number. */
struct place object_word_place(struct object *object, uint32_t address);

/* Decodes and links the code, once the target and the starts are known. */
void object_read_functions(struct object *object);

/* Fills the addresses, symbols, starts and labels. Returns NULL, or what is wrong. */
const char *object_find_starts(struct object *object);

/* NO_ADDRESS unless the symbol is in code. */
uint32_t object_symbol_address(const struct object *object, const GElf_Sym *symbol);

/* The last start at or before the address; there must be one. */
const struct start *object_start_at(const struct object *object, uint32_t address);

/* A hardware stage, or one of the functions that stages call or chain to. */
struct pal_stage {
    struct span entry_point;
    struct modes modes;
    bool is_function;
};

typedef VECTOR(struct pal_stage) pal_stage_list;

/* False if there is PAL metadata that cannot be read. */
bool object_read_pal_stages(const struct object *object, pal_stage_list *stages);

/* Turns each `destination` from an address into an instruction, after applying relocations, and
 * finds the references to code. Returns NULL, or what is wrong. */
const char *object_link(struct object *object);

/* Sets the file, line, column and source, if DWARF gives them. */
void object_add_source(struct object *object, uint32_t address, struct place *place);

#endif
