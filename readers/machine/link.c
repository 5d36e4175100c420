/* Gives branches their destinations, and relocated operands the values that links.c gives them in
 * assembly. The types are those of AMDGPUUsage, "Relocation Records". */
#include "base/search.h"
#include "model/references.h"
#include "readers/decoder/decoder.h"
#include "readers/machine/object.h"

enum {
    RELOCATION_NONE = 0,
    RELOCATION_ABS32_LO = 1,
    RELOCATION_ABS64 = 3,
    RELOCATION_REL32 = 4,
    RELOCATION_REL64 = 5,
    RELOCATION_ABS32 = 6,
    RELOCATION_GOTPCREL = 7,
    RELOCATION_GOTPCREL32_LO = 8,
    RELOCATION_REL32_LO = 10,
    RELOCATION_REL32_HI = 11,
    RELOCATION_RELATIVE64 = 13,
    RELOCATION_REL16 = 14,
};

/* The last instruction at or before the address, or NO_INSN. */
static uint32_t insn_before(const struct program *program, uint32_t address)
{
    uint32_t before;
    BISECT(before, program->insns.count, program->insns.items[before].address <= address);
    return before ? before - 1 : NO_INSN;
}

/* An unlinked literal is 0, which may have been read as the inline constant. */
static struct operand *literal_of(struct program *program, const struct insn *insn)
{
    struct operand *zero = NULL;
    for (unsigned i = 0; i < insn->operand_count; i++) {
        struct operand *operand = &program->operands.items[insn->operands + i];
        if (operand->first == REG_LITERAL || operand->first == REG_OPAQUE)
            return operand;
        if (operand->first == REG_INLINE)
            zero = operand;
    }
    return zero;
}

static bool is_absolute(uint64_t type)
{
    return type == RELOCATION_ABS64 || type == RELOCATION_ABS32 || type == RELOCATION_ABS32_LO;
}

static void relocate(struct object *object, uint32_t section, const GElf_Rela *relocation,
                     const GElf_Sym *symbol)
{
    struct program *program = &object->reading->program;
    uint32_t place = object->addresses[section] + (uint32_t)relocation->r_offset;
    uint32_t index = insn_before(program, place);
    while (index != NO_INSN && !object->decoded.items[index])
        index = index ? index - 1 : NO_INSN;
    if (index == NO_INSN)
        return;
    struct insn *insn = &program->insns.items[index];
    if (place - insn->address >= insn->size)
        return;

    uint64_t type = GELF_R_TYPE(relocation->r_info);
    uint32_t address = object_symbol_address(object, symbol);
    uint64_t value = address + (uint64_t)relocation->r_addend;
    if (object->decoded.items[index]->branches) {
        bool known = address != NO_ADDRESS && type == RELOCATION_REL16;
        insn->destination = known ? (uint32_t)value : NO_ADDRESS;
        return;
    }
    struct operand *operand = literal_of(program, insn);
    if (!operand)
        return;
    bool known =
        address != NO_ADDRESS && (type == RELOCATION_REL32 || type == RELOCATION_REL64 ||
                                  type == RELOCATION_REL32_LO || type == RELOCATION_REL32_HI);
    bool is_label = address != NO_ADDRESS && GELF_ST_TYPE(symbol->st_info) != STT_FUNC;
    operand->first = !is_label ? REG_RELOCATED : known ? REG_LITERAL : REG_OPAQUE;
    insn->literal =
        known ? (uint32_t)((value - place) >> (type == RELOCATION_REL32_HI ? 32 : 0)) : 0;
    if (address != NO_ADDRESS && !is_label && is_absolute(type))
        insn->literal = ~(uint32_t)value;
}

/* Without an addend of its own, a relocation takes the word that it replaces. */
static bool read_relocation(const struct elf_file *file, const struct elf_section *table,
                            struct span code, int index, GElf_Rela *relocation)
{
    Elf_Data *data = elf_file_data(file, table);
    if (table->header.sh_type == SHT_RELA)
        return gelf_getrela(data, index, relocation);
    GElf_Rel bare;
    if (!gelf_getrel(data, index, &bare))
        return false;
    *relocation = (GElf_Rela){bare.r_offset, bare.r_info, 0};
    if (GELF_R_TYPE(bare.r_info) != RELOCATION_REL16)
        relocation->r_addend = (int32_t)span_number(code, bare.r_offset, 4);
    return true;
}

/* Where in the program the relocation points, or NO_ADDRESS. */
static uint32_t address_meant(const struct object *object, const GElf_Rela *relocation,
                              const GElf_Sym *symbol)
{
    uint64_t addend = (uint64_t)relocation->r_addend;
    if (object_is_linked(object)) {
        uint64_t address = symbol->st_value + addend - object->lowest;
        return address < NO_ADDRESS ? (uint32_t)address : NO_ADDRESS;
    }
    uint32_t base = object_symbol_address(object, symbol);
    return base == NO_ADDRESS ? NO_ADDRESS : base + (uint32_t)addend;
}

/* A distance of 64 bits does not count, since each descriptor holds one to its kernel. */
static void add_reference(struct object *object, const GElf_Rela *relocation,
                          const GElf_Sym *symbol, bool from_code)
{
    struct program *program = &object->reading->program;
    uint64_t type = GELF_R_TYPE(relocation->r_info);
    bool stores = is_absolute(type) || type == RELOCATION_RELATIVE64;
    if (type == RELOCATION_GOTPCREL || type == RELOCATION_GOTPCREL32_LO)
        references_add_address(program, object_symbol_address(object, symbol), REFERENCE_STORED);
    if (stores || (type == RELOCATION_REL32 && !from_code))
        references_add_address(program, address_meant(object, relocation, symbol),
                               stores ? REFERENCE_STORED : REFERENCE_MEASURED);
}

/* Those of a linked object name dynamic symbols. */
static bool read_symbol(const struct object *object, const struct elf_section *table,
                        uint64_t index, GElf_Sym *symbol)
{
    if (object_is_linked(object)) {
        uint32_t symbols = table->header.sh_link;
        return !index ||
               (symbols < object->file.sections.count && index <= INT32_MAX &&
                gelf_getsym(elf_file_data(&object->file, &object->file.sections.items[symbols]),
                            (int)index, symbol));
    }
    if (index < object->symbols.count)
        *symbol = object->symbols.items[index];
    return index < object->symbols.count;
}

/* Debugging and unwinding tables name labels too, but no jump goes by them. */
static bool bears_on_execution(const struct object *object, const struct elf_section *table)
{
    const struct elf_section *section =
        object_is_linked(object) ? table : &object->file.sections.items[table->header.sh_info];
    return section->header.sh_flags & (SHF_ALLOC | SHF_EXECINSTR) &&
           strcmp(section->name, ".eh_frame") != 0;
}

static bool apply_table(struct object *object, const struct elf_section *table)
{
    uint32_t section = table->header.sh_info, type = table->header.sh_type;
    if (type != SHT_RELA && type != SHT_REL)
        return true;
    if (section >= object->file.sections.count)
        return false;
    if (!bears_on_execution(object, table))
        return true;
    struct span bytes = object->file.sections.items[section].bytes;
    bool in_code = !object_is_linked(object) && object->addresses[section] != NO_ADDRESS;
    size_t count =
        table->bytes.length / (type == SHT_RELA ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel));
    for (size_t i = 0; i < count; i++) {
        arena_spend(object->arena, 10);
        GElf_Rela relocation;
        GElf_Sym symbol = {0};
        if (!read_relocation(&object->file, table, bytes, (int)i, &relocation) ||
            !read_symbol(object, table, GELF_R_SYM(relocation.r_info), &symbol) ||
            (in_code && relocation.r_offset >= bytes.length))
            return false;
        if (in_code && GELF_R_TYPE(relocation.r_info) != RELOCATION_NONE)
            relocate(object, section, &relocation, &symbol);
        add_reference(object, &relocation, &symbol, in_code);
    }
    return true;
}

/* What follows an undecodable word has been reported with it, and counts as that word. */
static uint32_t destination_at(const struct object *object, uint32_t address)
{
    const struct program *program = &object->reading->program;
    uint32_t insn = program_insn_at(program, address);
    if (insn != NO_INSN || address == NO_ADDRESS)
        return insn;
    insn = insn_before(program, address);
    bool is_unread =
        insn != NO_INSN && program->insns.items[insn].op == OP_UNREAD &&
        object_start_at(object, address)->address <= program->insns.items[insn].address;
    return is_unread ? insn : NO_INSN;
}

static void mark_label(struct program *program, uint32_t insn)
{
    if (insn != NO_INSN)
        program->insns.items[insn].marks |= MARK_LABEL;
}

const char *object_link(struct object *object)
{
    struct program *program = &object->reading->program;
    FOR_EACH(const struct elf_section, table, &object->file.sections)
        if (!apply_table(object, table))
            return "the code object is corrupt: a relocation cannot be read";
    FOR_EACH(const struct function, function, &program->functions)
        mark_label(program, function->name ? function->first : NO_INSN);
    FOR_EACH(const uint32_t, branch, &object->branches) {
        arena_spend(object->arena, 10);
        struct insn *insn = &program->insns.items[*branch];
        insn->destination = insn->destination == PAST_FUNCTION
                                ? program_function_of(program, *branch)->end - 1
                                : destination_at(object, insn->destination);
        mark_label(program, insn->destination);
    }
    for (uint32_t i = 0; i < object->labels.count; i++)
        mark_label(program, program_insn_at(program, object->labels.items[i]));
    FOR_EACH(const uint32_t, label, &object->exported_labels)
        references_add(program, program_insn_at(program, *label), REFERENCE_EXPORTED);
    return NULL;
}
