/* The target that a code object was built for. */
#ifndef WAVELINT_READERS_MACHINE_ELF_TARGET_H
#define WAVELINT_READERS_MACHINE_ELF_TARGET_H

#include "model/target.h"
#include "readers/machine/elf_file.h"

/* With the processor's default wave size. Returns NULL, or why the target is not known. */
const char *elf_target(struct arena *arena, const struct elf_file *file, struct target *target);

/* Whether code built for `built` can run on `wanted`. */
bool target_suits(const struct target *built, const struct target *wanted);

#endif
