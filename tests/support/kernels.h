/* The kernel records that readers make of text and of objects. */
#ifndef WAVELINT_TESTS_SUPPORT_KERNELS_H
#define WAVELINT_TESTS_SUPPORT_KERNELS_H

#include "model/kernel.h"
#include "tests/support/binaries.h"
#include "tests/support/reading.h"

/* One of each kind that launches differently; ends in NULL. */
extern const char *const launch_processors[];

/* `target` may be NULL. */
const struct reading *reading_of_text(const char *target, const char *text);
const struct reading *reading_of_object(struct span bytes);

/* Makes NAME.s and NAME.o. `system` is the triple's last two parts. */
void compile_module(const char *name, const char *system, const char *processor, const char *option,
                    const char *module);

/* By kernel_describe; `none` if the function has no record. */
const char *record_of(const struct function *function);

/* The object's records must be those of the text, less what only text can state. */
void expect_same_records(const struct reading *text, const struct reading *object);

#endif
