/* What the embedded IR module says that the machine functions do not. */
#ifndef WAVELINT_READERS_MIR_MODULE_H
#define WAVELINT_READERS_MIR_MODULE_H

#include "base/name_table.h"
#include "model/program.h"
#include "readers/text/spans.h"

struct ir_function {
    bool is_entry;
    struct span header; /* What follows its parameters. */
    /* By ordering: the scopes of its fences, each as bit `2 * scope + one_address_space`. */
    uint16_t fence_scopes[ORDERING_SEQ_CST + 1];
};

struct ir_module {
    struct arena *arena;
    struct span triple;
    struct name_table functions;   /* Of struct ir_function. */
    struct name_table definitions; /* Of spans: attribute groups `#0` and metadata `!0`. */
    struct name_table seen_scopes;
    VECTOR(struct span) scopes; /* In order of appearance, which is how LLVM numbers them. */
    struct ir_function *current;
};

void module_read_line(struct ir_module *module, struct span line);

/* The text of an attribute group or of a metadata node; or empty. */
struct span module_definition(const struct ir_module *module, struct span name);

/* A string attribute; `data` is NULL if the function lacks it. `key` has its quotes and `="`. */
struct span module_attribute(const struct ir_module *module, const struct ir_function *function,
                             const char *key);

/* The text of the function's metadata node of that kind, such as `!reqd_work_group_size`; or empty.
 */
struct span module_attachment(const struct ir_module *module, const struct ir_function *function,
                              const char *kind);

/* Sets the scope that ATOMIC_FENCE gives as a number. `function` may be NULL. */
bool module_fence_scope(const struct ir_module *module, const struct ir_function *function,
                        int64_t number, struct intent *intent);

/* The address spaces to which an `mmra` node narrows a fence, or 0. */
unsigned module_fence_spaces(const struct ir_module *module, struct span node);

/* From the words of IR. The first is ORDERING_NONE for any other word. */
enum ordering ordering_named(struct span word);
bool scope_named(struct span name, struct intent *intent);

#endif
