/* One instruction in LLVM's assembly syntax, for every reader whose input holds such text. */
#ifndef WAVELINT_READERS_SYNTAX_SYNTAX_H
#define WAVELINT_READERS_SYNTAX_SYNTAX_H

#include "model/insn.h"
#include "model/problem.h"
#include "model/target.h"
#include "readers/text/expression.h"

/* How parsing depends on a register's number is repeated in readers/assembly/memo.c. */
enum {
    FEWEST_SGPRS = 102,
    UPPER_VGPRS = 128, /* From here on, out of reach for short encodings with halves. */
    VECTOR_FILE_SIZE = 256,
};

enum dialect {
    DIALECT_ASSEMBLY,
    DIALECT_MIR,         /* Names gfx1250's upper VGPRs outright, as `v256`. */
    DIALECT_DISASSEMBLY, /* Prints some inline constants as if they were literals. */
    DIALECT_PADDING,     /* A word of zeros, which before gfx10 overfills the constant bus. */
};

struct syntax; /* Lives in its arena, for one processor and one thread. */

struct parsed_insn {
    struct insn insn; /* All but operands, address, destination and marks. */
    struct operand operands[MAX_OPERANDS];
    /* A direct branch's or call's target as written, label or number; otherwise empty. */
    struct span destination;
    /* A source whose value is not known yet; otherwise empty. Its operand is REG_RELOCATED and it
     * is sized as a literal. A reader that later knows it makes that REG_LITERAL. */
    struct span deferred;
    bool may_mean_register; /* That source is a name such as `V2`. */
};

struct syntax_error {
    enum problem kind;
    const char *message;
    struct span where;
};

/* `symbols` may be NULL, and is borrowed. */
struct syntax *syntax_new(struct arena *arena, const struct processor *processor,
                          const struct symbol_source *symbols);

/* For text that no person wrote. */
void syntax_set_dialect(struct syntax *syntax, enum dialect dialect);

/* Takes a name such as `V2` for a register, unless it has a value. */
void syntax_prefer_registers(struct syntax *syntax);

/* `text` starts at the mnemonic and holds one instruction, with no label and no line comment;
 * block comments count as blanks. */
bool syntax_parse(struct syntax *syntax, struct span text, struct parsed_insn *parsed,
                  struct syntax_error *error);

/* The bytes of the operand at `position` in an instruction that parsed, found without the help of
 * symbols; the whole instruction when there is no such operand. */
struct span syntax_operand_span(struct arena *arena, const struct processor *processor,
                                struct span text, unsigned position);

/* The instruction with FIX_MODIFIER's `modifiers` applied. */
const char *syntax_with_modifiers(struct arena *arena, struct span text, const char *modifiers);

#endif
