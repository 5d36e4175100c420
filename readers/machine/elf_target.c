/* The numbers are those of AMDGPUUsage, "ELF Code Object". */
#include "readers/machine/elf_target.h"

enum {
    OSABI_HSA = 64,
    ABI_V2 = 0,
    ABI_V4 = 2,
    ABI_V6 = 4,
    MACHINE_MASK = 0xff,
    XNACK_V2 = 0x1,
    XNACK_V3 = 0x100,
    SRAMECC_V3 = 0x200,
    XNACK_SHIFT_V4 = 8,
    SRAMECC_SHIFT_V4 = 10,
    NOTE_ISA_VERSION = 3,
};

static const struct processor *processor_of_machine(unsigned machine)
{
    for (unsigned i = 0; i < processor_count; i++)
        if (processors[i].elf_machine == machine)
            return &processors[i];
    return NULL;
}

/* The names are those of LLVM's ELF.h, past and present, for processors of no known family. */
static const char *refuse_machine(struct arena *arena, unsigned machine)
{
    static const char *const names[MACHINE_MASK + 1] = {
        [0x40] = "gfx940",          [0x4b] = "gfx941",        [0x50] = "gfx1310",
        [0x5c] = "gfx1172",         [0x5d] = "gfx1170",       [0x5e] = "gfx1171",
        [0x62] = "gfx11-7-generic", [0x63] = "gfx13-generic",
    };
    const char *name =
        names[machine] ? arena_printf(arena, "`%s`", names[machine]) : "of this code object";
    return unknown_processor(arena,
                             arena_printf(arena, "%s (EF_AMDGPU_MACH 0x%02x)", name, machine));
}

/* Version 2 may name it in a note alone, where gfx900 to gfx906 add one to mean xnack. */
static const struct processor *processor_of_note(const struct elf_file *file, unsigned *flags)
{
    struct span note = elf_file_note(file, "AMD", NOTE_ISA_VERSION);
    uint64_t major = span_number(note, 4, 4), minor = span_number(note, 8, 4);
    uint64_t stepping = span_number(note, 12, 4);
    if (major == 9 && !minor && stepping < 8 && stepping % 2) {
        stepping--;
        *flags |= XNACK_V2;
    }
    for (unsigned i = 0; i < processor_count; i++)
        if (processors[i].major == major && processors[i].minor == minor &&
            processors[i].stepping == stepping)
            return &processors[i];
    return NULL;
}

static void read_features(bool hsa, unsigned abi, unsigned flags, struct target *target)
{
    /* For gfx125x, LLVM 24 may write "unsupported" of a feature that the processor has. */
    enum setting unsupported = target_in(target, GFX125) ? SETTING_ANY : SETTING_OFF;
    const enum setting settings[] = {unsupported, SETTING_ANY, SETTING_OFF, SETTING_ON};
    if (hsa && abi >= ABI_V4) {
        target->xnack = settings[flags >> XNACK_SHIFT_V4 & 3];
        target->sramecc = settings[flags >> SRAMECC_SHIFT_V4 & 3];
    } else { /* For other systems, LLVM sets these bits for "any" too. */
        enum setting set = hsa ? SETTING_ON : SETTING_ANY;
        target->xnack = flags & XNACK_V3 ? set : SETTING_OFF;
        target->sramecc = flags & SRAMECC_V3 ? set : SETTING_OFF;
    }
    if (!(target->processor->features & FEATURE_XNACK))
        target->xnack = SETTING_OFF;
    if (!(target->processor->features & FEATURE_SRAMECC))
        target->sramecc = SETTING_OFF;
}

const char *elf_target(struct arena *arena, const struct elf_file *file, struct target *target)
{
    const unsigned char *ident = file->header.e_ident;
    unsigned flags = file->header.e_flags, abi = ident[EI_ABIVERSION];
    bool hsa = ident[EI_OSABI] == OSABI_HSA;
    if (ident[EI_CLASS] != ELFCLASS64 || ident[EI_DATA] != ELFDATA2LSB)
        return "the code object is not 64-bit little-endian ELF; R600 code is not checked";
    if (hsa && abi > ABI_V6)
        return arena_printf(arena, "the code object is of version %u; wavelint reads 2 to 6",
                            abi + 2);
    unsigned machine = flags & MACHINE_MASK;
    *target = (struct target){.processor = processor_of_machine(machine)};
    if (!target->processor && abi == ABI_V2) {
        target->processor = processor_of_note(file, &flags);
        flags |= flags & XNACK_V2 ? XNACK_V3 : 0;
    }
    if (!target->processor)
        return refuse_machine(arena, machine);
    target->wave = target_in(target, GFX10_UP) ? 32 : 64;
    read_features(hsa, abi, flags, target);
    return NULL;
}

static bool agree(enum setting a, enum setting b)
{
    return a == b || a == SETTING_ANY || b == SETTING_ANY;
}

bool target_suits(const struct target *built, const struct target *wanted)
{
    const struct processor *own = built->processor, *other = wanted->processor;
    if (own != other && (!strstr(own->name, "generic") || other->families & ~own->families))
        return false;
    return agree(built->xnack, wanted->xnack) &&
           (!(own->features & FEATURE_SRAMECC) || agree(built->sramecc, wanted->sramecc));
}
