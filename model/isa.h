/* The instruction table that tools/isagen writes: for each mnemonic, the forms that it takes on
 * each instruction set. A form is one encoding with one shape of operands. */
#ifndef WAVELINT_MODEL_ISA_H
#define WAVELINT_MODEL_ISA_H

#include "model/insn.h"
#include "model/target.h"

/* What may stand in an operand's place. */
enum accepts {
    ACCEPTS_VGPR = 1 << 0,
    ACCEPTS_HALF = 1 << 1,  /* `.l` and `.h` */
    ACCEPTS_UPPER = 1 << 2, /* VGPRs from v128 on, as well as those below. */
    ACCEPTS_AGPR = 1 << 3,
    ACCEPTS_SCALAR = 1 << 4, /* Every scalar register but the next two. */
    ACCEPTS_VCC = 1 << 5,
    ACCEPTS_M0 = 1 << 6,
    ACCEPTS_LDS_DIRECT = 1 << 7,
    ACCEPTS_OFF = 1 << 8,
    ACCEPTS_NUMBER = 1 << 9,
    ACCEPTS_LITERAL = 1 << 10, /* Also numbers that are no inline constant. */
    ACCEPTS_NEG_ABS = 1 << 11,
    ACCEPTS_SEXT = 1 << 12,
    ACCEPTS_LIST = 1 << 13, /* An image address in registers that need not be consecutive. */
    ACCEPTS_LITERAL64 = 1 << 14,
};

/* How a number in an operand's place is read. */
enum value_type {
    VALUE_NONE,
    /* Sources, which differ in their inline constants. */
    VALUE_32,
    VALUE_INT64,
    VALUE_FLOAT64,
    VALUE_INT16,
    VALUE_FLOAT16,
    VALUE_BFLOAT16,
    VALUE_PACKED_INT16,
    VALUE_PACKED_FLOAT16,
    VALUE_PACKED_BFLOAT16,
    VALUE_SPLAT_FLOAT16, /* From gfx11 on, an inline float fills both halves. */
    /* Sources that are encoded one way, whatever their value. */
    VALUE_LITERAL16,
    VALUE_LITERAL32,
    VALUE_LITERAL64,
    VALUE_SIGNED16,
    VALUE_UNSIGNED16,
    /* From here on they are no operand. */
    VALUE_IMMEDIATE16,
    VALUE_OFFSET,
    VALUE_OFFSET8,
    /* From here on each has a syntax of its own. */
    VALUE_IGNORED,
    VALUE_LABEL,
    VALUE_WAITCNT,
    VALUE_DEPCTR,
    VALUE_DELAY,
    VALUE_HWREG,
    VALUE_MESSAGE,
    VALUE_EVENT,
    VALUE_GPR_IDX,
    VALUE_EXPORT_TARGET,
    VALUE_ATTRIBUTE,
    VALUE_PARAMETER,
};

/* Modifiers, in groups that a form takes or refuses as a whole. */
enum modifier_group {
    GROUP_OFFSET = 1 << 0,
    GROUP_OFFSET_PAIR = 1 << 1,
    GROUP_GDS = 1 << 2,
    GROUP_POLICY = 1 << 3,
    GROUP_OFFEN = 1 << 4,
    GROUP_IDXEN = 1 << 5,
    GROUP_ADDR64 = 1 << 6,
    GROUP_LDS = 1 << 7,
    GROUP_TFE = 1 << 8,
    GROUP_FORMAT = 1 << 9,
    GROUP_IMAGE = 1 << 10,
    GROUP_CLAMP = 1 << 11,
    GROUP_OMOD = 1 << 12,
    GROUP_OP_SEL = 1 << 13,
    GROUP_PACKED = 1 << 14,
    GROUP_DPP16 = 1 << 15,
    GROUP_DPP8 = 1 << 16,
    GROUP_DPP_MASKS = 1 << 17,
    GROUP_FI = 1 << 18,
    GROUP_SDWA = 1 << 19,
    GROUP_INTERP = 1 << 20,
    GROUP_EXPORT = 1 << 21,
    GROUP_MFMA = 1 << 22,
    GROUP_WMMA = 1 << 23,
    GROUP_WAIT_DIRECT = 1 << 24,
    GROUP_ROW = 1 << 25,
    GROUP_BYTE_SEL = 1 << 26,
    GROUP_BITOP3 = 1 << 27,
    GROUP_SCALE_SEL = 1 << 28,
    GROUP_RETURN = 1 << 29, /* The policy bit that makes an atomic return. */
    GROUP_SCALAR = 1 << 30, /* Cache policy as scalar memory spells it. */
};

/* In the order in which the assembler tries them. */
enum encoding {
    ENCODING_PLAIN,
    ENCODING_E64,
    ENCODING_SDWA,
    ENCODING_DPP,
    ENCODING_E64_DPP,
    ENCODING_DUAL_X,
    ENCODING_DUAL_Y,
    ENCODING_DUAL3_X,
    ENCODING_DUAL3_Y,
};

enum form_flag {
    FORM_MOVES_RAY = 1,   /* Writes back the third and fourth members of its address. */
    FORM_BYTE_RESULT = 2, /* `byte_sel` picks a byte of the result, not of a source. */
    FORM_MAY_RETURN = 4,  /* Writes its first operand only with GROUP_RETURN. */
};

struct isa_slot {
    struct operand
        operand;     /* `first` and `count` are set only where the text does not give them. */
    uint32_t widths; /* Bit n: a tuple of n + 1 registers. */
    uint16_t accepts;
    uint8_t value; /* enum value_type */
};

struct isa_form {
    uint64_t traits;
    uint32_t allowed, required; /* enum modifier_group */
    uint16_t slots;             /* In isa_slot_lists: those in the text, then the implicit ones. */
    uint8_t explicit_count, implicit_count;
    uint8_t op;
    uint8_t encoding;
    uint8_t size;           /* Without a literal or further NSA words. */
    uint8_t passes;         /* Or the access size, as in struct insn. */
    uint8_t partial_op_sel; /* The bits of `op_sel` that make the write partial. */
    uint8_t flags;
};

/* Every `sets` below is a mask over processor.instruction_set. */
struct isa_choice {
    uint32_t sets;
    uint16_t form;
};

enum {
    ISA_NAME_SIZE = 40,
    ISA_MAX_EXPLICIT = 7, /* Operands in the text of one form. */
};

/* Its choices are in the order in which the assembler tries them. */
struct isa_mnemonic {
    char name[ISA_NAME_SIZE];
    uint16_t choices, choice_count;
};

struct isa_alias {
    char name[ISA_NAME_SIZE];
    uint32_t sets;
    uint16_t mnemonic;
};

/* A name inside hwreg() or sendmsg(). */
struct isa_symbol {
    char name[ISA_NAME_SIZE + 8];
    uint32_t sets;
    uint16_t value;
};

/* How an opcode of machine IR is written in assembly. Its shape is what follows the mnemonic: an
 * encoding suffix, then words. A word stands for itself, unless it ends in a code and the number of
 * an explicit operand, results first:
 *
 *   %n  the operand                      ?n  likewise, but the word is left out if it is zero
 *   !n  nothing, and left out if zero    @n  an export's target and sources
 *   ^n  the cache policy                 <n, >n  source modifiers that may select part of a result
 *   =n  nothing; these come last, and say what the operand adds to insn.modifiers
 */
struct isa_pseudo {
    uint32_t name, shape; /* In isa_pseudo_text. */
    uint32_t sets;
    uint16_t mnemonic;
};

/* Generated. Whatever has a name is sorted by it. */
extern const struct isa_slot isa_slots[];
extern const uint16_t isa_slot_lists[];
extern const struct isa_form isa_forms[];
extern const struct isa_choice isa_choices[];
extern const struct isa_mnemonic isa_mnemonics[];
extern const struct isa_alias isa_aliases[];
extern const struct isa_symbol isa_symbols[];
extern const struct isa_pseudo isa_pseudos[];
extern const char isa_pseudo_text[];
extern const unsigned isa_mnemonic_count, isa_alias_count, isa_symbol_count, isa_pseudo_count;

static inline uint32_t isa_set_of(const struct processor *processor)
{
    return UINT32_C(1) << processor->instruction_set;
}

static inline const struct isa_slot *isa_slot(const struct isa_form *form, unsigned index)
{
    return &isa_slots[isa_slot_lists[form->slots + index]];
}

/* What a lower-case name without encoding suffix means on any of `sets`, or NULL. */
const struct isa_mnemonic *isa_find_mnemonic(const char *name, uint32_t sets);

/* NULL when none of `sets` has the symbol. */
const struct isa_symbol *isa_find_symbol(const char *name, uint32_t sets);

/* NULL when none of `sets` has the opcode. */
const struct isa_pseudo *isa_find_pseudo(const char *name, uint32_t sets);

/* The name of an insn.mnemonic, as the disassembler prints it but for the encoding suffix. */
const char *isa_mnemonic_name(uint16_t mnemonic);

#endif
