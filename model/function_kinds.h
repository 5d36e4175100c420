/* What the code shows of its calling convention, and of which functions are called. */
#ifndef WAVELINT_MODEL_FUNCTION_KINDS_H
#define WAVELINT_MODEL_FUNCTION_KINDS_H

#include "model/program.h"

/* Whether the function's processor can run shaders. */
static inline bool may_be_shader(const struct function *function)
{
    return function->target.processor && !target_in(&function->target, GFX908 | GFX90A_UP | GFX125);
}

/* For a program whose convention nothing states. Needs each function's `has_end`. */
enum convention_id recognise_convention(const struct program *program);

/* Whether a FUNCTION_SYMBOL is a kernel or is callable, once the convention is settled. */
enum function_kind kind_of_symbol(const struct program *program, const struct function *function);

#endif
