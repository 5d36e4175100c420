/* Gives branches their destinations, and relocated operands the values that links.c gives them in
 * assembly. The types are those of AMDGPUUsage, "Relocation Records". */
#include "base/search.h"
#include "readers/machine/decoder.h"
#include "readers/machine/object.h"

enum {
    RELOCATION_NONE = 0,
    RELOCATION_REL32 = 4,
    RELOCATION_REL64 = 5,
    RELOCATION_REL32_LO = 10,
    RELOCATION_REL32_HI = 11,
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
    bool is_label = symbol->st_shndx == section && GELF_ST_TYPE(symbol->st_info) != STT_FUNC;
    operand->first = known && is_label ? REG_LITERAL : REG_RELOCATED;
    insn->literal =
        known ? (uint32_t)((value - place) >> (type == RELOCATION_REL32_HI ? 32 : 0)) : 0;
}

/* Without an addend of its own, a relocation takes the word that it replaces. */
static bool read_relocation(const struct elf_section *table, struct span code, int index,
                            GElf_Rela *relocation)
{
    Elf_Data *data = elf_getdata(table->handle, NULL);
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

static bool apply_table(struct object *object, const struct elf_section *table)
{
    uint32_t section = table->header.sh_info, type = table->header.sh_type;
    if (type != SHT_RELA && type != SHT_REL)
        return true;
    if (section >= object->file.sections.count)
        return false;
    struct span code = object->file.sections.items[section].bytes;
    size_t count =
        table->bytes.length / (type == SHT_RELA ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel));
    for (size_t i = 0; object->addresses[section] != NO_ADDRESS && i < count; i++) {
        arena_spend(object->arena, 10);
        GElf_Rela relocation;
        if (!read_relocation(table, code, (int)i, &relocation) ||
            GELF_R_SYM(relocation.r_info) >= object->symbols.count ||
            relocation.r_offset >= code.length)
            return false;
        if (GELF_R_TYPE(relocation.r_info) != RELOCATION_NONE)
            relocate(object, section, &relocation,
                     &object->symbols.items[GELF_R_SYM(relocation.r_info)]);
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
        if (!object_is_linked(object) && !apply_table(object, table))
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
    return NULL;
}
