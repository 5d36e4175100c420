/* What the input says of a kernel's launch. The descriptor, which the hardware obeys, and the
 * metadata, which the runtime obeys, are kept apart because they can disagree. */
#ifndef WAVELINT_MODEL_KERNEL_H
#define WAVELINT_MODEL_KERNEL_H

#include "base/name_table.h"
#include "model/program.h"

/* Sizes are in bytes. */
enum kernel_field {
    /* From either source. */
    KERNEL_LDS_SIZE,     /* For a work-group, without what the launch adds. */
    KERNEL_SCRATCH_SIZE, /* For a work-item, without a dynamic stack. */
    KERNEL_DYNAMIC_STACK,
    KERNEL_KERNARG_SIZE, /* A descriptor's 0 leaves the size open. */
    KERNEL_WAVE_SIZE,
    KERNEL_WGP_MODE,
    /* Exact counts, which a descriptor has only as text or in its old form. */
    KERNEL_VGPR_COUNT, /* From gfx90a on, with the AGPRs. */
    KERNEL_SGPR_COUNT, /* With those reserved for VCC, FLAT_SCRATCH and XNACK_MASK. */

    /* From the descriptor. */
    KERNEL_ALLOCATED_VGPRS, /* The counts above, in the whole granules that it encodes. */
    KERNEL_ALLOCATED_SGPRS, /* Not stated from gfx10 on, where every wave has them all. */
    KERNEL_ACCUM_OFFSET,    /* How many of the allocated VGPRs come before a0. */
    KERNEL_SHARED_VGPRS,    /* In blocks of 8. */
    KERNEL_RESERVE_VCC,     /* These two only as text. */
    KERNEL_RESERVE_FLAT_SCRATCH,
    KERNEL_TG_SPLIT,

    /* From the descriptor too. These decide which registers a launch sets. */
    KERNEL_ENTRY_FIRST,
    KERNEL_USER_SGPR_COUNT = KERNEL_ENTRY_FIRST,
    KERNEL_PRELOAD_LENGTH, /* These two are in dwords. */
    KERNEL_PRELOAD_OFFSET,
    KERNEL_ENABLE_PRIVATE_SEGMENT_BUFFER,
    KERNEL_ENABLE_DISPATCH_PTR,
    KERNEL_ENABLE_QUEUE_PTR,
    KERNEL_ENABLE_KERNARG_PTR,
    KERNEL_ENABLE_DISPATCH_ID,
    KERNEL_ENABLE_FLAT_SCRATCH_INIT,
    KERNEL_ENABLE_PRIVATE_SEGMENT_SIZE,
    KERNEL_ENABLE_WORKGROUP_COUNT_X,
    KERNEL_ENABLE_WORKGROUP_COUNT_Y,
    KERNEL_ENABLE_WORKGROUP_COUNT_Z,
    KERNEL_ENABLE_WORKGROUP_ID_X,
    KERNEL_ENABLE_WORKGROUP_ID_Y,
    KERNEL_ENABLE_WORKGROUP_ID_Z,
    KERNEL_ENABLE_WORKGROUP_INFO,
    KERNEL_ENABLE_PRIVATE_SEGMENT,
    KERNEL_ENABLE_WORKITEM_ID, /* 0 for x, 1 for x and y, 2 for all three. */
    KERNEL_ENTRY_END,

    /* From the metadata. */
    KERNEL_AGPR_COUNT = KERNEL_ENTRY_END,
    KERNEL_KERNARG_ALIGN,
    KERNEL_MAX_WORKGROUP_SIZE, /* In work-items. */
    KERNEL_WORKGROUP_SIZE_X,   /* The size that every launch must have. */
    KERNEL_WORKGROUP_SIZE_Y,
    KERNEL_WORKGROUP_SIZE_Z,
    KERNEL_FIELD_COUNT,
};

#define KERNEL_ENTRY_FIELDS (BIT(KERNEL_ENTRY_END) - BIT(KERNEL_ENTRY_FIRST))

enum {
    /* The hardware sets FLAT_SCRATCH itself. AMDGPUUsage, "Processors". */
    ARCHITECTED_FLAT_SCRATCH = GFX942_UP | GFX11 | GFX12,
    PACKED_WORKITEM_IDS = GFX90A_UP | GFX11 | GFX12, /* All three are in v0. */
};

/* A default of the assembler counts as stated; an expression that never gets a value does not. */
struct kernel_fields {
    uint64_t stated;                     /* A bit for each field. */
    uint32_t values[KERNEL_FIELD_COUNT]; /* 0 where not stated. */
};

static inline bool kernel_states(const struct kernel_fields *fields, enum kernel_field field)
{
    return fields->stated & BIT(field);
}

static inline void kernel_set(struct kernel_fields *fields, enum kernel_field field, uint32_t value)
{
    fields->stated |= BIT(field);
    fields->values[field] = value;
}

static inline void kernel_unset(struct kernel_fields *fields, enum kernel_field field)
{
    fields->stated &= ~BIT(field);
    fields->values[field] = 0;
}

struct kernel_argument {
    uint32_t offset, size;
    uint32_t pointee_align; /* Of a `dynamic_shared_pointer`; 0 if not stated. */
    /* In the metadata's words, and empty if not stated. */
    const char *kind; /* `by_value`, `global_buffer`, `hidden_group_size_x`... */
    const char *name, *address_space;
};

struct kernel_metadata {
    const char *failure; /* Why it cannot be read, in which case it states nothing; or NULL. */
    struct kernel_fields fields;
    bool lists_arguments;
    bool is_opencl; /* It gives the types of its arguments, as only OpenCL's compilers do. */
    VECTOR(struct kernel_argument) arguments; /* As listed, with the hidden ones. */
};

struct metadata_table;

struct metadata_document {
    struct span bytes;
    /* Adds its kernels to the table. Returns NULL, or why it cannot be read. */
    const char *(*parse)(struct metadata_table *table, struct span bytes);
};

/* The metadata of all kernels of an input. Parsing it takes longer than checking small kernels, so
 * that waits until some is asked for. */
struct metadata_table {
    struct arena *arena;
    VECTOR(struct metadata_document) documents;
    uint32_t parsed;                 /* Documents so far. */
    struct name_table kernels;       /* Of struct kernel_metadata, by the kernel's name. */
    struct kernel_metadata unlisted; /* What the others get. */
};

struct kernel {
    const char *name;
    struct kernel_fields descriptor;
    struct metadata_table *metadata; /* For kernel_metadata; may be NULL. */
};

static inline bool function_has_descriptor(const struct function *function)
{
    return function->kernel && function->kernel->descriptor.stated;
}

/* Never NULL. The first call for an input allocates in the program's arena, under its guard. */
const struct kernel_metadata *kernel_metadata(const struct kernel *kernel);

/* Whether an argument shows that the launch adds LDS. It may do so without one. */
bool declares_dynamic_lds(const struct kernel_metadata *metadata);

/* What the launch puts in a register. Values for x, y and z are consecutive. */
enum entry_value {
    ENTRY_PRIVATE_SEGMENT_BUFFER,
    ENTRY_DISPATCH_PTR,
    ENTRY_QUEUE_PTR,
    ENTRY_KERNARG_PTR,
    ENTRY_DISPATCH_ID,
    ENTRY_FLAT_SCRATCH_INIT,
    ENTRY_PRIVATE_SEGMENT_SIZE,
    ENTRY_WORKGROUP_COUNT_X,
    ENTRY_WORKGROUP_COUNT_Y,
    ENTRY_WORKGROUP_COUNT_Z,
    ENTRY_KERNARGS,       /* Preloaded, from `kernarg_offset` on. */
    ENTRY_WORKGROUP_ID_X, /* In a launch with clusters, the cluster's id. */
    ENTRY_WORKGROUP_ID_Y,
    ENTRY_WORKGROUP_ID_Z,
    ENTRY_WORKGROUP_INFO,
    ENTRY_SCRATCH_WAVE_OFFSET,
    ENTRY_WAVE_ID,                /* Within the work-group. */
    ENTRY_CLUSTER_WORKGROUP_ID_X, /* These seven are set only in a launch with clusters. */
    ENTRY_CLUSTER_WORKGROUP_ID_Y,
    ENTRY_CLUSTER_WORKGROUP_ID_Z,
    ENTRY_CLUSTER_WORKGROUP_MAX_ID_X,
    ENTRY_CLUSTER_WORKGROUP_MAX_ID_Y,
    ENTRY_CLUSTER_WORKGROUP_MAX_ID_Z,
    ENTRY_CLUSTER_WORKGROUP_MAX_FLAT_ID,
    ENTRY_SCRATCH_BASE, /* The wave's own. */
    ENTRY_EXEC,         /* The lanes that have a work-item. */
    ENTRY_WORKITEM_ID_X,
    ENTRY_WORKITEM_ID_Y,
    ENTRY_WORKITEM_ID_Z,
    ENTRY_ZERO, /* The bits above packed work-item ids. */
    ENTRY_VALUE_COUNT,
};

struct entry_register {
    enum entry_value value;
    uint16_t first, count; /* enum reg */
    uint8_t shift, width;  /* Its bits in each register: 0 and 32 unless values share one. */
    uint16_t kernarg_offset;
};

/* No value comes twice. */
struct entry_registers {
    unsigned count;
    struct entry_register items[ENTRY_VALUE_COUNT];
};

/* How many SGPRs are allocated beyond the numbered ones, for the special registers in use. */
unsigned kernel_reserved_sgprs(const struct processor *processor, bool vcc, bool flat_scratch,
                               bool xnack);

/* The hardware's block of SGPRs, which can be larger than the one that a descriptor counts in; 0
 * where every wave gets them all. Source: "SGPR Allocation and storage" in each manual. */
static inline unsigned sgpr_block(const struct target *target)
{
    return target_in(target, GFX6 | GFX7) ? 8 : target_in(target, GFX8 | GFX9) ? 16 : 0;
}

/* How many user SGPRs the enabled values take. */
uint32_t kernel_enabled_user_sgprs(const struct kernel_fields *descriptor);

/* The registers that are set when a wave starts. False, with none, if the descriptor leaves them
 * open or asks for what the hardware lacks. */
bool kernel_entry_registers(const struct kernel *kernel, const struct target *target,
                            struct entry_registers *registers);

/* Appends the record and the entry registers, as whole lines. */
void kernel_describe(struct arena *arena, text_buffer *text, const struct kernel *kernel,
                     const struct target *target);

#endif
