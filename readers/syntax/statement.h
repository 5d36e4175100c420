/* An instruction is read in three steps: its text becomes a statement, the statement is matched
 * against its mnemonic's forms, and the first form that fits gives the operands their roles. */
#ifndef WAVELINT_READERS_SYNTAX_STATEMENT_H
#define WAVELINT_READERS_SYNTAX_STATEMENT_H

#include "model/isa.h"
#include "readers/syntax/scanner.h"

enum {
    MAX_ADDRESS_LIST = 13,
    ANY_WIDTH = -1,
};

/* A mnemonic as it is spelled, encoding suffix and all, on one processor. */
struct spelling {
    struct spelling *next; /* In its hash bucket. */
    uint64_t key[(ISA_NAME_SIZE + 8) / 8];
    uint32_t allowed; /* The modifier groups of any of its forms. */
    uint16_t mnemonic;
    uint8_t most_tokens;
    uint8_t fields[ISA_MAX_EXPLICIT]; /* The value type of a place that has its own syntax, or 0. */
    bool takes_list;
    unsigned form_count;
    const struct isa_form *forms[];
};

enum token_kind {
    TOKEN_REGISTER,
    TOKEN_LIST,
    TOKEN_FIELD,
    /* Numbers */
    TOKEN_INTEGER,
    TOKEN_FLOAT, /* `value` holds the bits of a double. */
    TOKEN_DEFERRED,
};

enum token_flag {
    TOKEN_NEGATED = 1,
    TOKEN_ABSOLUTE = 2,
    TOKEN_LITERAL32 = 4,  /* lit() */
    TOKEN_LITERAL64 = 8,  /* lit64() */
    TOKEN_TESTS_VCC = 16, /* vccz */
    TOKEN_TESTS_EXEC = 32,
    TOKEN_SIGN_EXTENDED = 64,
};

/* One operand as written. */
struct token {
    struct span text;
    struct span expression; /* Of TOKEN_DEFERRED. */
    int64_t value;
    uint64_t literal;      /* Of a number, as the form that was last tried encodes it... */
    uint8_t literal_bytes; /* ...in this many bytes after the instruction. */
    uint8_t kind, flags, count, halves;
    bool disassembled; /* Of a number. */
    uint16_t first;
    uint16_t needs;  /* enum accepts */
    uint32_t widths; /* As in isa_slot. */
};

/* The modifiers whose values go into struct alu_modifiers. */
enum alu_control {
    CONTROL_OP_SEL,
    CONTROL_OP_SEL_HI,
    CONTROL_CLAMP,
    CONTROL_BITOP3,
    CONTROL_DST_SEL,
    CONTROL_DST_UNUSED,
    CONTROL_SRC0_SEL,
    CONTROL_SRC1_SEL,
    CONTROL_DPP, /* dpp_ctrl, or DPP8's selects */
    CONTROL_ROW_MASK,
    CONTROL_BANK_MASK,
    CONTROL_BOUND_CTRL,
    CONTROL_FI,
    CONTROL_COUNT,
};

struct modifiers {
    uint64_t seen[2]; /* By row of the table of modifiers. */
    uint32_t groups;
    int32_t immediate;
    uint16_t given; /* A bit for each of statement.controls that is set. */
    uint8_t policy;
    bool other; /* As in struct alu_modifiers. */
};

struct statement {
    const struct spelling *spelling;
    struct span name;
    struct modifiers modifiers;
    uint32_t controls[CONTROL_COUNT];
    unsigned token_count, member_count;
    unsigned flags; /* Of all its tokens. */
    struct token tokens[ISA_MAX_EXPLICIT];
    struct {
        uint16_t first, count;
    } members[MAX_ADDRESS_LIST]; /* Of the TOKEN_LIST. */
};

static inline uint32_t control_or(const struct statement *statement, enum alu_control control,
                                  uint32_t absent)
{
    return statement->modifiers.given >> control & 1 ? statement->controls[control] : absent;
}

enum outcome {
    OUTCOME_ABSENT, /* Something else comes next, and the cursor has not passed it. */
    OUTCOME_READ,
    OUTCOME_FAILED,
};

static inline enum outcome outcome_of(bool read)
{
    return read ? OUTCOME_READ : OUTCOME_FAILED;
}

/* spellings.c */
enum {
    SPELLING_BUCKETS = 512
};
const struct spelling *read_spelling(struct scanner *scanner, struct spelling **buckets);

/* operands.c: all that follows the mnemonic, up to the end or `::`. */
bool read_operands(struct scanner *scanner, struct statement *statement);

/* registers.c */
enum outcome read_register(struct scanner *scanner, struct token *token);
/* The fast path: takes as many operands as are valid VGPRs or SGPRs in the printer's spelling, each
 * with its comma. */
void read_plain_registers(struct scanner *scanner, struct statement *statement);
bool read_address_list(struct scanner *scanner, struct statement *statement, struct token *token);

/* fields.c */
bool read_field(struct scanner *scanner, enum value_type type, int64_t *value);

/* modifiers.c */
enum outcome read_modifier(struct scanner *scanner, struct statement *statement);
/* The first of the statement's modifiers, or else the first of all, that is in one of `groups`. */
const char *modifier_name(const struct scanner *scanner, const struct modifiers *modifiers,
                          uint32_t groups);

/* controls.c: adds what the statement says to the modifiers of a vector ALU instruction. */
void keep_alu_modifiers(const struct statement *statement, const struct isa_form *form,
                        struct insn *insn);

/* constants.c: whether the number can stand in the slot. Sets `first` and the literal. */
bool encode_number(const struct processor *processor, const struct isa_slot *slot,
                   struct token *token);

/* match.c: the first form that fits, among `encodings`, a mask over enum encoding; or NULL. */
const struct isa_form *match_form(const struct processor *processor, struct statement *statement,
                                  unsigned encodings);
bool explain_mismatch(struct scanner *scanner, struct statement *statement, unsigned encodings);

#endif
