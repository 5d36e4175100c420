/* Runs assembly on the concrete evaluator. */
#ifndef WAVELINT_TESTS_SUPPORT_WAVES_H
#define WAVELINT_TESTS_SUPPORT_WAVES_H

#include "model/semantics/lanes.h"

/* The text must read without a problem. */
const struct program *waves_read(const char *processor, unsigned wave_size, const char *text);

/* With all lanes on, and nothing else known. */
struct wave *wave_new(unsigned size);

void wave_set_scalar(struct wave *wave, unsigned reg, uint32_t value);

/* False if that is not known. */
bool wave_takes_branch(const struct wave *wave, const struct program *program,
                       const struct insn *branch, bool *taken);

/* Follows branches, and stops at one whose condition is unknown; then it is false. Sets
 * `rows[index]` for each row of the table that it runs. */
bool wave_run(struct wave *wave, const struct program *program, const struct function *function,
              bool *rows);

/* The index of the row that names the mnemonic. */
unsigned row_named(struct span mnemonic);

#endif
