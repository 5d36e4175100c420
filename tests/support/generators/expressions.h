/* Random integer expressions in LLVM IR, with no poison for any input. */
#ifndef WAVELINT_TESTS_SUPPORT_GENERATORS_EXPRESSIONS_H
#define WAVELINT_TESTS_SUPPORT_GENERATORS_EXPRESSIONS_H

#include <stdbool.h>

#include "tests/support/generators/random.h"

enum {
    ARGUMENTS = 4, /* Of each kind: the uniform %s0 to %s3, then the divergent %v0 to %v3. */
};

/* Instructions that compute the i64 %result from those i32 arguments. Consecutive values of `turn`
 * put each pattern in turn outermost, where nothing can hide a wrong result. */
const char *expression_make(struct random *random, unsigned turn, bool has_perm);

/* Often one at an edge: near 0, a power of two, or a width. */
uint32_t expression_input(struct random *random);

/* One for each row of the semantics table that llc often selects for them, a space after each. */
extern const char expression_mnemonics[];

#endif
