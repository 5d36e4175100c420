/* Where functions, kernels and data start, by the same rules as in assembly: a function symbol or
 * a descriptor starts one, and a plain label does not. */
#include <stdlib.h>

#include "base/name_table.h"
#include "base/search.h"
#include "readers/kernel/descriptor.h"
#include "readers/kernel/metadata.h"
#include "readers/machine/object.h"

enum {
    STT_OLD_KERNEL = 10,    /* Its descriptor stands before its code. */
    ENTRY_OFFSET_AT = 16,   /* In either form of descriptor. */
    NOTE_OLD_METADATA = 10, /* Of the owner `AMD`. */
};

static bool holds_code(const struct elf_section *section)
{
    return section->header.sh_flags & SHF_EXECINSTR && section->bytes.length;
}

static void add_start(struct object *object, struct start start)
{
    *VECTOR_PUSH(object->arena, &object->starts) = start;
}

static const char *place_sections(struct object *object)
{
    object->addresses = ARENA_NEW(object->arena, uint32_t, object->file.sections.count);
    uint64_t next = 0;
    for (uint32_t i = 0; i < object->file.sections.count; i++) {
        const struct elf_section *section = &object->file.sections.items[i];
        object->addresses[i] = NO_ADDRESS;
        object->reading->program.holds_shaders |= !strcmp(section->name, SHADER_CONFIG_SECTION);
        if (!strcmp(section->name, ".comment"))
            object->reading->ident = convention_of_ident(section->bytes);
        if (!i || !holds_code(section))
            continue;
        if (!object->starts.count)
            object->lowest = section->header.sh_addr;
        uint64_t address = object_is_linked(object)
                               ? section->header.sh_addr - object->lowest
                               : (next + 4 + 255) & ~255ULL; /* As an entry is aligned. */
        if (address < next || address >= INT32_MAX || section->bytes.length >= INT32_MAX)
            return "the code object's sections of code overlap, are out of order or span over 2 "
                   "GiB";
        next = address + section->bytes.length;
        object->addresses[i] = (uint32_t)address;
        add_start(object, (struct start){.section = i, .address = (uint32_t)address});
    }
    return NULL;
}

static const struct elf_section *section_of_type(const struct object *object, unsigned type)
{
    FOR_EACH(const struct elf_section, section, &object->file.sections)
        if (section->header.sh_type == type)
            return section;
    return NULL;
}

static const char *name_of(const struct object *object, const GElf_Sym *symbol)
{
    return elf_strptr(object->file.handle, object->symbol_names, symbol->st_name);
}

static const char *read_symbols(struct object *object)
{
    const struct elf_section *table = section_of_type(object, SHT_SYMTAB);
    const struct elf_section *numbers = section_of_type(object, SHT_SYMTAB_SHNDX);
    if (!table)
        table = section_of_type(object, SHT_DYNSYM);
    if (!table)
        return NULL;
    object->symbol_names = table->header.sh_link;
    Elf_Data *data = elf_file_data(&object->file, table);
    for (size_t i = 0; i < table->bytes.length / sizeof(Elf64_Sym); i++) {
        GElf_Sym *symbol = VECTOR_PUSH(object->arena, &object->symbols);
        const char *name = gelf_getsym(data, (int)i, symbol) ? name_of(object, symbol) : NULL;
        if (!name ||
            (symbol->st_shndx >= object->file.sections.count && symbol->st_shndx < SHN_LORESERVE))
            return "the code object is corrupt: a symbol cannot be read";
        if (numbers && symbol->st_shndx == SHN_XINDEX)
            return "the code object has more than 65,279 sections, which is not supported";
        if (symbol->st_shndx >= SHN_LORESERVE)
            symbol->st_shndx = 0;
        arena_spend(object->arena, 10 + (uint32_t)strlen(name) / 16);
    }
    return NULL;
}

/* The bytes from the symbol to the end of its section; false if it lies outside that. */
static bool bytes_at(const struct object *object, const GElf_Sym *symbol, struct span *bytes)
{
    const struct elf_section *section = &object->file.sections.items[symbol->st_shndx];
    uint64_t offset = symbol->st_value - (object_is_linked(object) ? section->header.sh_addr : 0);
    return span_slice(section->bytes, offset, section->bytes.length - offset, bytes);
}

uint32_t object_symbol_address(const struct object *object, const GElf_Sym *symbol)
{
    struct span bytes;
    uint32_t base = object->addresses[symbol->st_shndx];
    if (base == NO_ADDRESS || !bytes_at(object, symbol, &bytes))
        return NO_ADDRESS;
    return base + (uint32_t)(bytes.data - object->file.sections.items[symbol->st_shndx].bytes.data);
}

/* The linker keeps the note of each object that it joins. */
static void find_metadata(struct object *object)
{
    struct note_cursor cursor = {0};
    for (struct span note;
         (note = elf_file_next_note(&object->file, "AMDGPU", NOTE_METADATA, &cursor)).data;)
        metadata_add(object->arena, &object->metadata, METADATA_MSGPACK, note);
    struct span old = elf_file_note(&object->file, "AMD", NOTE_OLD_METADATA);
    if (old.data)
        metadata_add(object->arena, &object->metadata, METADATA_VERSION_2, old);
}

static void describe_kernel(struct object *object, struct start *start, enum descriptor_form form,
                            struct span descriptor)
{
    struct kernel *kernel = ARENA_NEW(object->arena, struct kernel, 1);
    *kernel =
        (struct kernel){start->name, descriptor_decode(form, descriptor, object->target.processor),
                        object->metadata};
    const uint32_t *values = kernel->descriptor.values;
    start->kind = START_KERNEL;
    start->kernel = kernel;
    start->modes = (struct modes){.wave = (uint8_t)values[KERNEL_WAVE_SIZE],
                                  .tgsplit = values[KERNEL_TG_SPLIT],
                                  .cumode = !values[KERNEL_WGP_MODE],
                                  .preloads = values[KERNEL_PRELOAD_LENGTH]};
}

static bool add_old_kernel(struct object *object, struct start start, struct span bytes)
{
    uint64_t entry = span_number(bytes, ENTRY_OFFSET_AT, 8);
    if (entry < KERNEL_CODE_BYTES || entry > bytes.length)
        return false;
    add_start(object, (struct start){START_DATA, start.section, start.address, .size = entry});
    start.address += (uint32_t)entry;
    start.size = start.size > entry ? start.size - entry : 0;
    describe_kernel(object, &start, DESCRIPTOR_KERNEL_CODE, bytes);
    add_start(object, start);
    return true;
}

/* `named` gets a start for every symbol in code, which a descriptor may yet make a kernel. */
static const char *add_symbol(struct object *object, const GElf_Sym *symbol,
                              struct name_table *named)
{
    unsigned type = GELF_ST_TYPE(symbol->st_info);
    struct span bytes;
    if (object->addresses[symbol->st_shndx] == NO_ADDRESS || type == STT_SECTION)
        return NULL;
    if (!bytes_at(object, symbol, &bytes))
        return type == STT_NOTYPE ? NULL
                                  : "the code object is corrupt: a symbol lies outside its section";
    struct start start = {.section = symbol->st_shndx,
                          .address = object_symbol_address(object, symbol),
                          .size = symbol->st_size,
                          .name = name_of(object, symbol)};
    *(struct start *)name_table_get(object->arena, named, span_of(start.name), sizeof start) =
        start;
    if (type == STT_OLD_KERNEL) {
        if (!add_old_kernel(object, start, bytes))
            return "the code object is corrupt: a kernel has no valid amd_kernel_code_t";
    } else if (type == STT_FUNC) {
        bool local = GELF_ST_BIND(symbol->st_info) == STB_LOCAL;
        start.kind = local ? START_LOCAL_FUNCTION : START_FUNCTION;
        add_start(object, start);
    } else if (type == STT_OBJECT) {
        add_start(object, (struct start){START_DATA, start.section, start.address, .size = 0});
        if (start.size && start.size < bytes.length)
            add_start(object, (struct start){.section = start.section,
                                             .address = start.address + (uint32_t)start.size});
    } else {
        *VECTOR_PUSH(object->arena, &object->labels) = start.address;
        /* The linker makes a hidden symbol local. */
        if (GELF_ST_BIND(symbol->st_info) != STB_LOCAL ||
            GELF_ST_VISIBILITY(symbol->st_other) != STV_DEFAULT)
            *VECTOR_PUSH(object->arena, &object->exported_labels) = start.address;
    }
    return NULL;
}

/* In a linked object the descriptor says where its kernel is, even if that has no symbol. */
static bool find_entry(const struct object *object, uint64_t entry, struct start *kernel)
{
    uint64_t address = entry - object->lowest;
    if (kernel->section && kernel->address == address)
        return true;
    arena_spend(object->arena, object->file.sections.count);
    for (uint32_t i = 0; i < object->file.sections.count; i++) {
        if (object->addresses[i] != NO_ADDRESS &&
            address - object->addresses[i] < object->file.sections.items[i].bytes.length) {
            *kernel = (struct start){.section = i, .address = (uint32_t)address};
            return true;
        }
    }
    return kernel->section;
}

static const char *add_descriptor(struct object *object, const GElf_Sym *symbol,
                                  struct name_table *named)
{
    struct span name = span_of(name_of(object, symbol)), bytes;
    if (!symbol->st_shndx || name.length <= 3 || strcmp(name.data + name.length - 3, ".kd") != 0)
        return NULL;
    name.length -= 3;
    if (!bytes_at(object, symbol, &bytes) || bytes.length < DESCRIPTOR_BYTES)
        return "the code object is corrupt: a kernel descriptor lies outside its section";
    const struct start *same_name = name_table_find(object->arena, named, name);
    struct start kernel = same_name ? *same_name : (struct start){0};
    uint64_t entry = symbol->st_value + span_number(bytes, ENTRY_OFFSET_AT, 8);
    if (object_is_linked(object) && !find_entry(object, entry, &kernel))
        return "the code object is corrupt: a kernel descriptor leads to no code";
    kernel.name = arena_string(object->arena, name);
    describe_kernel(object, &kernel, DESCRIPTOR_AMDHSA, bytes);
    if (kernel.section)
        add_start(object, kernel);
    return NULL;
}

static const char *add_pal_stages(struct object *object, struct name_table *named)
{
    pal_stage_list stages = {0};
    if (!object_read_pal_stages(object, &stages))
        return "the code object is corrupt: its PAL metadata cannot be read";
    object->reading->program.holds_shaders |= stages.count > 0;
    FOR_EACH(const struct pal_stage, stage, &stages) {
        struct start *start = name_table_find(object->arena, named, stage->entry_point);
        if (!start)
            continue;
        start->kind = stage->is_function ? START_SHADER_FUNCTION : START_KERNEL;
        start->modes = stage->modes;
        add_start(object, *start);
    }
    return NULL;
}

static int compare_starts(const void *left, const void *right)
{
    const struct start *a = left, *b = right;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    if (a->section != b->section)
        return a->section < b->section ? -1 : 1;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    return a->name && b->name ? strcmp(a->name, b->name) : 0;
}

static void sort_starts(struct object *object)
{
    struct start *starts = object->starts.items;
    uint32_t count = object->starts.count;
    if (count)
        qsort(starts, count, sizeof *starts, compare_starts);
    object->starts.count = 0;
    for (uint32_t i = 0; i < count; i++)
        if (i + 1 == count || starts[i + 1].address != starts[i].address)
            starts[object->starts.count++] = starts[i];
}

const char *object_find_starts(struct object *object)
{
    struct name_table named = {0};
    find_metadata(object);
    const char *failure = place_sections(object);
    if (!object->options.wave)
        target_prefer_wave(object->arena, &object->target,
                           conventions[stated_convention(&object->options, object->reading)].wave);
    if (!failure)
        failure = read_symbols(object);
    for (uint32_t i = 0; !failure && i < object->symbols.count; i++)
        failure = add_symbol(object, &object->symbols.items[i], &named);
    for (uint32_t i = 0; !failure && i < object->symbols.count; i++)
        failure = add_descriptor(object, &object->symbols.items[i], &named);
    if (!failure)
        failure = add_pal_stages(object, &named);
    sort_starts(object);
    return failure;
}

const struct start *object_start_at(const struct object *object, uint32_t address)
{
    uint32_t before;
    BISECT(before, object->starts.count, object->starts.items[before].address <= address);
    return &object->starts.items[before ? before - 1 : 0];
}
