/* Gives a wave its inputs: at its launch, and where it loads. */
#ifndef WAVELINT_CHECKS_RACE_RUN_LOADS_H
#define WAVELINT_CHECKS_RACE_RUN_LOADS_H

#include "checks/race/run/run.h"

/* Bytes in each register of a load whose result can be an input; otherwise 0. */
unsigned load_size(const struct insn *insn);

/* The sum of a memory instruction's address operands in one lane, known or not. */
uint64_t memory_address(const struct runner *runner, const struct insn *insn, unsigned lane);

/* False, with nothing changed, unless all active lanes read one known address. */
bool load_inputs(struct runner *runner, const struct insn *insn);

/* Gives a register some bits of the input with that key, in each active lane. */
void load_input(struct runner *runner, unsigned reg, uint64_t key, unsigned size, bool is_signed);

#endif
