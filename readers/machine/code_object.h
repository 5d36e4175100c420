/* One AMDGPU code object, relocatable or linked. readers/containers/cutter.h finds them in files.
 */
#ifndef WAVELINT_READERS_MACHINE_CODE_OBJECT_H
#define WAVELINT_READERS_MACHINE_CODE_OBJECT_H

#include "readers/reading.h"

/* The object's own target counts. That of the options must suit it, and can only settle what it
 * leaves open. */
void read_code_object(struct arena *arena, const struct read_options *options, struct span bytes,
                      struct reading *reading);

#endif
