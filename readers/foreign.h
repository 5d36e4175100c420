/* Tells other architectures' assembly from AMDGPU's, since they share their suffixes. */
#ifndef WAVELINT_READERS_FOREIGN_H
#define WAVELINT_READERS_FOREIGN_H

#include "base/text.h"

/* Whether the assembly or MIR shows no sign of AMDGPU code. In doubt it is false, so that the text
 * is checked or reported. `name` may be NULL. */
bool is_foreign_assembly(const char *name, struct span text);

/* For a file that the user has given a target: what may be AMDGPU code is taken for it. */
bool is_foreign_despite_target(const char *name, struct span text);

#endif
