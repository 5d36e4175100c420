/* Recognises the findings that docs/llvm-faults.md lays at LLVM's door. */
#ifndef WAVELINT_ENGINE_LLVM_FAULTS_H
#define WAVELINT_ENGINE_LLVM_FAULTS_H

#include "model/finding.h"
#include "model/program.h"

/* What LLVM does wrong, or NULL. The finding, and its cause if it has one, must be a compiler's
 * instructions. */
const char *llvm_fault_of(const struct program *program, const struct finding *finding);

#endif
