/* Source lines from DWARF, read when the first place is asked for. They only add to a place, so
 * DWARF that cannot be read leaves it as it is. */
#include <errno.h>
#include <stdlib.h>

#include "base/budget.h"
#include "base/search.h"
#include "readers/containers/compressed.h"
#include "readers/machine/object.h"

enum {
    RELOCATION_ABS64 = 3,
    RELOCATION_ABS32 = 6,
};

static bool has_lines(const struct object *object)
{
    FOR_EACH(const struct elf_section, section, &object->file.sections)
        if (!strcmp(section->name, ".debug_line"))
            return true;
    return false;
}

/* Empty if it cannot be read, or if too much has been unpacked with it. */
static struct span unpack(const struct object *object, const struct elf_file *copy,
                          const struct elf_section *section, uint64_t *unpacked)
{
    if (section->header.sh_flags & SHF_COMPRESSED) {
        uint64_t size = span_number(section->bytes, offsetof(Elf64_Chdr, ch_size), 8);
        *unpacked += size;
        if (size > UINT32_MAX || !unpacking_is_modest(object->bytes.length, *unpacked) ||
            !budget_allows(*unpacked))
            return (struct span){0};
        errno = 0;
        if (elf_compress(section->handle, 0, 0) < 0) {
            arena_fail_on_enomem(object->arena);
            return (struct span){0};
        }
    }
    const Elf_Data *data = elf_file_data(copy, section);
    return data && data->d_buf ? (struct span){data->d_buf, data->d_size} : (struct span){0};
}

/* libdw's own relocator knows no AMDGPU. Code gets the program's addresses. */
static void relocate(const struct object *object, const struct elf_section *table,
                     struct span section)
{
    Elf_Data *relocations = elf_file_data(&object->file, table);
    GElf_Rela relocation;
    for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
        uint64_t type = GELF_R_TYPE(relocation.r_info), width = type == RELOCATION_ABS64 ? 8 : 4;
        struct span field;
        if ((type != RELOCATION_ABS64 && type != RELOCATION_ABS32) ||
            GELF_R_SYM(relocation.r_info) >= object->symbols.count ||
            !span_slice(section, relocation.r_offset, width, &field))
            continue;
        const GElf_Sym *symbol = &object->symbols.items[GELF_R_SYM(relocation.r_info)];
        uint32_t address = object_symbol_address(object, symbol);
        uint64_t value =
            (address == NO_ADDRESS ? symbol->st_value : address) + (uint64_t)relocation.r_addend;
        for (unsigned k = 0; k < width; k++)
            ((char *)field.data)[k] = (char)(value >> 8 * k);
    }
}

/* Unpacking and relocating write to the object, so they work on a copy. */
static Dwarf *open_dwarf(const struct object *object)
{
    struct arena *scratch = arena_child(object->arena);
    struct span bytes = {arena_string(scratch, object->bytes), object->bytes.length};
    struct elf_file copy;
    if (elf_file_open(scratch, bytes, &copy)) /* The original could be opened. */
        arena_fail(scratch);
    struct span sections[DWARF_SECTIONS] = {0};
    struct span *by_index = ARENA_NEW(scratch, struct span, copy.sections.count);
    uint64_t unpacked = 0;
    for (uint32_t i = 0; i < copy.sections.count; i++) {
        const struct elf_section *section = &copy.sections.items[i];
        unsigned number = dwarf_section_number(span_of(object->file.sections.items[i].name));
        if (number < DWARF_SECTIONS && !sections[number].length &&
            !(section->header.sh_flags & SHF_GROUP))
            sections[number] = by_index[i] = unpack(object, &copy, section, &unpacked);
    }
    FOR_EACH(const struct elf_section, table, &object->file.sections) {
        uint32_t index = table->header.sh_info;
        if (!object_is_linked(object) && table->header.sh_type == SHT_RELA &&
            index < copy.sections.count && by_index[index].length)
            relocate(object, table, by_index[index]);
    }
    Dwarf *dwarf = dwarf_open(object->arena, sections);
    arena_free(scratch);
    return dwarf;
}

/* libdw joins a file's name to its folder's, but not a relative folder to the compiler's own. That
 * one is of no use if a prefix map has made it relative too. */
static const char *compilation_folder(Dwarf_Files *files)
{
    const char *const *folders;
    size_t count;
    if (dwarf_getsrcdirs(files, &folders, &count) || !count || !folders[0])
        return NULL;
    return *folders[0] == '/' ? folders[0] : NULL;
}

static void add_row(struct object *object, Dwarf_Line *line, const char *folder)
{
    Dwarf_Addr address;
    int number, column;
    bool ends;
    if (dwarf_lineaddr(line, &address) || dwarf_lineno(line, &number) ||
        dwarf_linecol(line, &column) || dwarf_lineendsequence(line, &ends))
        return;
    address -= object_is_linked(object) ? object->lowest : 0;
    if (address >= NO_ADDRESS)
        return;
    struct source_row row = {.address = (uint32_t)address};
    if (!ends)
        row = (struct source_row){row.address,
                                  object->rows.count + 1,
                                  number > 0 ? number : 0,
                                  column > 0 ? column : 0,
                                  dwarf_linesrc(line, NULL, NULL),
                                  folder};
    *VECTOR_PUSH(object->arena, &object->rows) = row;
}

static int compare_rows(const void *left, const void *right)
{
    const struct source_row *a = left, *b = right;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static const char *file_of_call(void *self, Dwarf_Die *call, Dwarf_Word number)
{
    Dwarf_Die unit;
    Dwarf_Files *files;
    if (!dwarf_diecu(call, &unit, NULL, NULL) || dwarf_getsrcfiles(&unit, &files, NULL))
        return NULL;
    const char *name = dwarf_filesrc(files, number, NULL, NULL);
    return name ? source_path(self, compilation_folder(files), name) : NULL;
}

static void read_rows(struct object *object)
{
    struct arena *arena = object->arena;
    Dwarf *dwarf = open_dwarf(object);
    Dwarf_CU *unit = NULL;
    Dwarf_Files *files;
    Dwarf_Lines *lines;
    size_t count;
    for (Dwarf_Off at = 0;
         dwarf && !dwarf_next_lines(dwarf, at, &at, &unit, &files, NULL, &lines, &count);) {
        arena_spend(arena, 100 + (uint32_t)count);
        const char *folder = compilation_folder(files);
        for (size_t i = 0; i < count; i++)
            add_row(object, dwarf_onesrcline(lines, i), folder);
    }
    dwarf_use_end(arena);
    object->inlining = (struct inlining){.arena = arena,
                                         .dwarf = dwarf,
                                         .lowest = object_is_linked(object) ? object->lowest : 0,
                                         .file_of = file_of_call,
                                         .self = arena};
    inlining_read(&object->inlining);
    if (object->rows.count)
        qsort(object->rows.items, object->rows.count, sizeof *object->rows.items, compare_rows);
}

void object_add_source(struct object *object, uint32_t address, struct place *place)
{
    if (!object->rows_read && has_lines(object))
        read_rows(object);
    object->rows_read = true;
    uint32_t before;
    BISECT(before, object->rows.count, object->rows.items[before].address <= address);
    const struct source_row *row = before ? &object->rows.items[before - 1] : NULL;
    if (!row || !row->file)
        return;
    struct source_frame frame = {.file = source_path(object->arena, row->folder, row->file),
                                 .line = row->line,
                                 .column = row->column};
    inlining_complete(&object->inlining, address, &frame);
    place->source = source_frame_add(object->arena, frame);
    if (!row->line || !*frame.file)
        return;
    place->file = row->folder && *row->file != '/'
                      ? arena_printf(object->arena, "%s/%s", row->folder, row->file)
                      : arena_string(object->arena, span_of(row->file));
    place->line = row->line;
    place->column = row->column;
}
