/* Gives a wave its inputs: at its launch, and where it loads. */
#ifndef WAVELINT_CHECKS_RACE_RUN_LOADS_H
#define WAVELINT_CHECKS_RACE_RUN_LOADS_H

#include "checks/race/run/run.h"

/* Whether it is a load whose lanes may well all read one address. */
bool may_load_input(const struct program *program, uint32_t index);

/* The sum of a memory instruction's address operands in one lane, known or not. */
uint64_t memory_address(const struct group_runner *runner, const struct insn *insn, unsigned lane);

/* Whether it is known, and the same in all active lanes. */
bool is_uniform(const struct wave *wave, unsigned reg, struct mask exec);

/* False, with nothing changed, unless all active lanes read one known address. With `if_used`, also
 * if nothing has depended on what is there. */
bool load_inputs(struct group_runner *runner, const struct insn *insn, bool if_used);

/* Gives a register some bits of the input with that key, in each active lane. */
void load_input(struct group_runner *runner, unsigned reg, uint64_t key, unsigned size,
                bool is_signed);

#endif
