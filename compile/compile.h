/* Compiles a source file's device code to assembly, and to the MIR that states its intent. */
#ifndef WAVELINT_COMPILE_COMPILE_H
#define WAVELINT_COMPILE_COMPILE_H

#include "compile/plan.h"

struct compiled {
    struct compile_failure failure;
    struct span errors; /* With a failure: all that the compiler said. */
    const struct compilation *compilation;
    struct span assembly;
    struct span intent;   /* `data` is NULL if the compiler gave none. */
    bool lacks_orderings; /* The intent has no fence or atomic, so it is no loss. */
    const char *assembly_name, *intent_name;
};

struct compile_manner {
    const char *name; /* Of the source, for the user. */
    bool takes_two_cores;
    const atomic_bool *cancelled; /* May be NULL. */
};

struct compiled compile(struct arena *arena, const struct compilation *compilation,
                        struct compile_manner manner);

/* Makes it the code of a check. Call it before the settings are applied. */
void compiled_fill_params(struct arena *arena, const struct compiled *compiled,
                          struct check_params *params);

/* Whether a diagnostic of that rule in that file says only that the intent was of no use. */
bool compiled_intent_failed(const struct compiled *compiled, const char *rule, const char *file);

/* A comment in source covers all the instructions of its line, of which few have a finding. */
static inline bool rule_suits_source(const char *rule)
{
    return strcmp(rule, unused_allowance_rule.id) != 0;
}

#define UNUSED_INTENT "not all fences and atomics were checked against the compiler's MIR"

#endif
