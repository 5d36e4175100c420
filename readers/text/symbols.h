/* Labels and assigned symbols. An expression that cannot be evaluated yet is kept as a formula,
 * bound to the definitions that its names had where it was written, so that neither reassignment
 * nor a reused `1:` changes its meaning. */
#ifndef WAVELINT_READERS_TEXT_SYMBOLS_H
#define WAVELINT_READERS_TEXT_SYMBOLS_H

#include "base/name_table.h"
#include "readers/text/expression.h"

#define NO_SECTION UINT32_MAX

/* A point in the code. `insn` and `address` count from the start of the section. */
struct section_offset {
    uint32_t section; /* NO_SECTION outside code, where addresses are not followed. */
    uint32_t insn, address;
};

struct formula {
    struct span text;
    struct definition **bindings; /* One for each symbol in the text, in order. */
    uint32_t binding_count;
};

/* An expression is evaluated twice: with every section at address 0, and with each moved by its
 * own amount. How far the result moves tells a plain number from an address, and in which section.
 */
struct value {
    int64_t number;
    uint64_t drift;
    bool uses_label, uses_function;
    uint32_t anchor; /* Of an address: that of the label from which it is counted. */
};

enum definition_state {
    DEFINITION_AWAITED, /* Used, and not yet defined. */
    DEFINITION_LABEL,
    DEFINITION_VALUE,
    DEFINITION_FORMULA,
    DEFINITION_EVALUATING,
    DEFINITION_UNKNOWABLE,
};

struct definition {
    enum definition_state state;
    bool branched_to;
    bool on_data; /* A label that data follows, before any instruction. */
    bool names_function;
    bool names_object : 1; /* Declared to be data. */
    bool exported : 1;
    bool loosely_aligned : 1; /* A label that follows an alignment to less than an entry needs. */
    bool is_here : 1;         /* It stands for `.` in one formula. */
    bool held : 1;            /* Something points to it, so a new value needs a new definition. */
    bool implied : 1; /* It has a value, although the assembler would not call it defined. */
    union {
        struct section_offset at;
        struct value value;
        struct formula formula;
    };
};

struct symbol {
    struct definition *current; /* NULL until it is used or defined. */
    struct definition *next;    /* Of a numeric label, once `1f` has been used. */
};

struct symbols {
    struct arena *arena;
    struct name_table table;
    struct section_offset here; /* The value of `.`; readers set it before they make a formula. */
    /* For the instruction parser. As in the assembler, only plain numbers are known to it. */
    struct symbol_source constants;
    const struct processor *processor; /* As in symbol_source, for formulas; may be NULL. */
    uint64_t changes;                  /* Labels defined and values assigned so far. */
    uint64_t lookups;                  /* Through `constants`. */
    VECTOR(struct definition *) scratch;
};

/* `symbols` must not move afterwards. Names are borrowed. */
void symbols_init(struct symbols *symbols, struct arena *arena);

/* The name's present definition, which may be an awaited one. */
struct definition *symbols_get(struct symbols *symbols, struct span name);

/* NULL when the name is taken. Only a name of digits can be defined again. */
struct definition *symbols_define_label(struct symbols *symbols, struct span name,
                                        struct section_offset at);

/* False when the name is a label's. */
bool symbols_assign(struct symbols *symbols, struct span name, struct formula formula);

/* Assigns a plain number, most often without taking memory. NULL when the name is a label's. */
struct symbol *symbols_set(struct symbols *symbols, struct span name, int64_t number);
void symbol_set(struct symbols *symbols, struct symbol *symbol, int64_t number);

/* As `.ifdef` has it. */
bool symbols_is_defined(struct symbols *symbols, struct span name);

/* Binds the expression that is all of `text`. Returns NULL, or what is wrong with it. */
const char *formula_bind(struct symbols *symbols, struct span text, struct formula *formula);

/* False while a symbol has no value. `variant` gets what follows a symbol's `@`, or stays as is. */
bool formula_evaluate(struct symbols *symbols, const struct formula *formula, struct value *value,
                      struct span *variant);

/* The label that is the whole formula, or NULL. */
struct definition *formula_label(const struct formula *formula);

/* The drift of an address in that section. */
static inline uint64_t section_drift(uint32_t section)
{
    return (2 * (uint64_t)section + 1) * UINT64_C(0x9e3779b97f4a7c15);
}

/* The section that an address with this drift lies in; for any other value, a number past all. */
static inline uint64_t section_of_drift(uint64_t drift)
{
    uint64_t odd = drift * UINT64_C(0xf1de83e19937733d); /* The inverse of the factor above. */
    return odd % 2 ? odd / 2 : UINT64_MAX;
}

#endif
