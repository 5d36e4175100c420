/* Integer expressions with llvm-mc's operators and precedence. */
#ifndef WAVELINT_READERS_TEXT_EXPRESSION_H
#define WAVELINT_READERS_TEXT_EXPRESSION_H

#include "model/target.h"

struct symbol_source {
    /* False when the symbol has no value yet. `variant` is what follows its `@`, or empty. */
    bool (*lookup)(void *self, struct span name, struct span variant, int64_t *value);
    void *self;
    /* For `extrasgprs` and `totalnumvgprs`, which have no value while it is NULL. */
    const struct processor *processor;
};

enum evaluation {
    EVALUATED,
    EVALUATION_DEFERRED, /* Well formed, but a symbol has no value yet. */
    EVALUATION_FAILED,
};

struct expression {
    enum evaluation status;
    int64_t value;
    size_t length;     /* Bytes taken, without trailing blanks; on failure, up to the fault. */
    const char *error; /* Static text, on failure. */
};

/* Reads the longest expression that `text` starts with. `symbols` may be NULL. */
struct expression expression_read(struct span text, const struct symbol_source *symbols);

/* Reads one term without binary operators, as between the bars of `|x|`. */
struct expression expression_read_term(struct span text, const struct symbol_source *symbols);

#endif
