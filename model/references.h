/* The ways into code other than a function's start or a branch: labels that the input exports, or
 * whose addresses it keeps in data. */
#ifndef WAVELINT_MODEL_REFERENCES_H
#define WAVELINT_MODEL_REFERENCES_H

#include "model/program.h"

/* Does nothing for NO_INSN. */
void references_add(struct program *program, uint32_t insn, enum reference_kind kind);

/* An address within an instruction counts as a distance to that; one outside the code is passed
 * over. */
void references_add_address(struct program *program, uint32_t address, enum reference_kind kind);

/* Sorts them, and drops those to a kernel or to a function that is called by the convention. The
 * kinds of functions must be settled. */
void references_finish(struct program *program);

/* Those to instructions first to end - 1. */
reference_list references_within(const struct program *program, uint32_t first, uint32_t end);

#endif
