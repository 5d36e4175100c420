/* Kernel descriptors, as bytes and as text. */
#ifndef WAVELINT_READERS_KERNEL_DESCRIPTOR_H
#define WAVELINT_READERS_KERNEL_DESCRIPTOR_H

#include "model/kernel.h"

enum descriptor_form {
    DESCRIPTOR_AMDHSA,
    DESCRIPTOR_KERNEL_CODE, /* The older amd_kernel_code_t. */
};

enum {
    DESCRIPTOR_BYTES = 64,
    KERNEL_CODE_BYTES = 256,
};

/* `bytes` holds a whole descriptor. */
struct kernel_fields descriptor_decode(enum descriptor_form form, struct span bytes,
                                       const struct processor *processor);

/* A descriptor in assembly, with its values as they are written; but the wave size is 32 or 64. */
struct written_descriptor {
    enum descriptor_form form;
    uint64_t written; /* A bit for each field, with a value or not. */
    struct kernel_fields fields;
};

/* The field that a directive or a member of amd_kernel_code_t sets, or KERNEL_FIELD_COUNT. The
 * wave size, which has several spellings, is left to the caller. */
enum kernel_field descriptor_field_named(enum descriptor_form form, struct span name);

/* What the assembler makes of it. `target` stands for the assembler's options. */
struct kernel_fields descriptor_assemble(const struct written_descriptor *descriptor,
                                         const struct target *target);

#endif
