/* One line of a function's body, split into its parts. */
#ifndef WAVELINT_READERS_MIR_INSTRUCTION_H
#define WAVELINT_READERS_MIR_INSTRUCTION_H

#include "model/insn.h"
#include "readers/text/spans.h"

enum {
    MAX_MIR_OPERANDS = 32, /* More than any opcode has; a list that goes on says nothing we need. */
};

struct mir_instruction {
    struct span text, opcode;
    struct span memory; /* What follows `::`. */
    struct span mmra;   /* The metadata node, such as `!3`. */
    unsigned count, results;
    /* Without their flags, results first. Implicit ones are left out: those that the hardware has
     * are in the instruction table, and the rest only carry liveness. */
    struct span operands[MAX_MIR_OPERANDS];
};

void mir_split(struct span text, struct mir_instruction *instruction);

/* The first virtual register of a line; `data` is NULL if it has none. */
struct span mir_virtual_register(struct span text);

struct mir_register {
    unsigned first, count, halves; /* As in struct operand. */
    const char *name;              /* In assembly; for a numbered register, its file's prefix. */
    unsigned number;               /* In that file. */
    bool numbered;
};

bool mir_register(struct span text, struct mir_register *reg);

/* Appends its spelling in assembly. */
void mir_register_write(struct arena *arena, text_buffer *text, struct mir_register reg);

#endif
