/* The registers that a launch sets. Sources: AMDGPUUsage, "Initial Kernel Execution State" and
 * "Preloaded Kernel Arguments"; for gfx12, "CS SGPR Load" in the RDNA4 and CDNA5 manuals. The tests
 * compare it with where llc 22 reads each value. */
#include "model/kernel.h"

enum {
    WORKITEM_ID_BITS = 10,
};

/* Those that are enabled lie one after another. */
struct sgpr_row {
    enum entry_value value;
    enum kernel_field enable;
    uint8_t count; /* For each unit of the field. */
    uint16_t families;
};

static const struct sgpr_row user_sgprs[] = {
    {ENTRY_PRIVATE_SEGMENT_BUFFER, KERNEL_ENABLE_PRIVATE_SEGMENT_BUFFER, 4, GFX_ALL},
    {ENTRY_DISPATCH_PTR, KERNEL_ENABLE_DISPATCH_PTR, 2, GFX_ALL},
    {ENTRY_QUEUE_PTR, KERNEL_ENABLE_QUEUE_PTR, 2, GFX_ALL},
    {ENTRY_KERNARG_PTR, KERNEL_ENABLE_KERNARG_PTR, 2, GFX_ALL},
    {ENTRY_DISPATCH_ID, KERNEL_ENABLE_DISPATCH_ID, 2, GFX_ALL},
    {ENTRY_FLAT_SCRATCH_INIT, KERNEL_ENABLE_FLAT_SCRATCH_INIT, 2, GFX_ALL},
    {ENTRY_PRIVATE_SEGMENT_SIZE, KERNEL_ENABLE_PRIVATE_SEGMENT_SIZE, 1, GFX_ALL},
    /* Only amd_kernel_code_t has these three. */
    {ENTRY_WORKGROUP_COUNT_X, KERNEL_ENABLE_WORKGROUP_COUNT_X, 1, GFX_ALL},
    {ENTRY_WORKGROUP_COUNT_Y, KERNEL_ENABLE_WORKGROUP_COUNT_Y, 1, GFX_ALL},
    {ENTRY_WORKGROUP_COUNT_Z, KERNEL_ENABLE_WORKGROUP_COUNT_Z, 1, GFX_ALL},
    {ENTRY_KERNARGS, KERNEL_PRELOAD_LENGTH, 1, GFX90A_UP | GFX125},
};

static const struct sgpr_row system_sgprs[] = {
    {ENTRY_WORKGROUP_ID_X, KERNEL_ENABLE_WORKGROUP_ID_X, 1, GFX_ALL & ~GFX12},
    {ENTRY_WORKGROUP_ID_Y, KERNEL_ENABLE_WORKGROUP_ID_Y, 1, GFX_ALL & ~GFX12},
    {ENTRY_WORKGROUP_ID_Z, KERNEL_ENABLE_WORKGROUP_ID_Z, 1, GFX_ALL & ~GFX12},
    {ENTRY_WORKGROUP_INFO, KERNEL_ENABLE_WORKGROUP_INFO, 1, GFX_ALL},
    {ENTRY_SCRATCH_WAVE_OFFSET, KERNEL_ENABLE_PRIVATE_SEGMENT, 1,
     GFX_ALL & ~ARCHITECTED_FLAT_SCRATCH},
};

#define GRID_YZ (BIT(KERNEL_ENABLE_WORKGROUP_ID_Y) | BIT(KERNEL_ENABLE_WORKGROUP_ID_Z))

/* Those with a place of their own. */
static const struct {
    struct entry_register place;
    uint16_t families;
    uint64_t enables; /* Any of these fields; 0 for always. */
} fixed_registers[] = {
    {{ENTRY_WORKGROUP_ID_X, REG_TTMP + 9, 1, 0, 32, 0}, GFX12, 0},
    {{ENTRY_WORKGROUP_ID_Y, REG_TTMP + 7, 1, 0, 16, 0}, GFX12, GRID_YZ},
    {{ENTRY_WORKGROUP_ID_Z, REG_TTMP + 7, 1, 16, 16, 0}, GFX12, GRID_YZ},
    {{ENTRY_WAVE_ID, REG_TTMP + 8, 1, 25, 5, 0}, GFX12, 0},
    {{ENTRY_CLUSTER_WORKGROUP_ID_X, REG_TTMP + 6, 1, 0, 4, 0}, GFX125, 0},
    {{ENTRY_CLUSTER_WORKGROUP_ID_Y, REG_TTMP + 6, 1, 4, 4, 0}, GFX125, 0},
    {{ENTRY_CLUSTER_WORKGROUP_ID_Z, REG_TTMP + 6, 1, 8, 4, 0}, GFX125, 0},
    {{ENTRY_CLUSTER_WORKGROUP_MAX_ID_X, REG_TTMP + 6, 1, 12, 4, 0}, GFX125, 0},
    {{ENTRY_CLUSTER_WORKGROUP_MAX_ID_Y, REG_TTMP + 6, 1, 16, 4, 0}, GFX125, 0},
    {{ENTRY_CLUSTER_WORKGROUP_MAX_ID_Z, REG_TTMP + 6, 1, 20, 4, 0}, GFX125, 0},
    {{ENTRY_CLUSTER_WORKGROUP_MAX_FLAT_ID, REG_TTMP + 6, 1, 24, 4, 0}, GFX125, 0},
    {{ENTRY_SCRATCH_BASE, REG_FLAT_SCRATCH, 2, 0, 32, 0},
     ARCHITECTED_FLAT_SCRATCH,
     BIT(KERNEL_ENABLE_PRIVATE_SEGMENT)},
};

static struct entry_register *add(struct entry_registers *registers, enum entry_value value,
                                  unsigned first, unsigned count)
{
    struct entry_register *entry = &registers->items[registers->count++];
    *entry = (struct entry_register){value, (uint16_t)first, (uint16_t)count, .width = 32};
    return entry;
}

/* What does not fit before `end` is not set. */
static void add_sgprs(struct entry_registers *registers, const uint32_t *values,
                      const struct target *target, const struct sgpr_row *rows, size_t row_count,
                      unsigned next, unsigned end)
{
    for (const struct sgpr_row *row = rows; row < rows + row_count; row++) {
        unsigned count = min_unsigned(row->count * values[row->enable], end - next);
        if (!count || !target_in(target, row->families))
            continue;
        struct entry_register *entry = add(registers, row->value, REG_SGPR + next, count);
        if (row->value == ENTRY_KERNARGS)
            entry->kernarg_offset = (uint16_t)(4 * values[KERNEL_PRELOAD_OFFSET]);
        next += count;
    }
}

static void add_workitem_ids(struct entry_registers *registers, const struct target *target,
                             unsigned dimensions)
{
    bool packed = target_in(target, PACKED_WORKITEM_IDS);
    for (unsigned i = 0; i < dimensions + packed; i++) {
        bool rest = i == dimensions;
        struct entry_register *entry = add(registers, rest ? ENTRY_ZERO : ENTRY_WORKITEM_ID_X + i,
                                           REG_VGPR + (packed ? 0 : i), 1);
        if (packed) {
            entry->shift = (uint8_t)(i * WORKITEM_ID_BITS);
            entry->width = (uint8_t)(rest ? 32 - entry->shift : WORKITEM_ID_BITS);
        }
    }
}

uint32_t kernel_enabled_user_sgprs(const struct kernel_fields *descriptor)
{
    uint32_t count = 0;
    for (size_t i = 0; i < COUNT_OF(user_sgprs); i++)
        count += user_sgprs[i].count * descriptor->values[user_sgprs[i].enable];
    return count;
}

bool kernel_entry_registers(const struct kernel *kernel, const struct target *target,
                            struct entry_registers *registers)
{
    const uint32_t *values = kernel->descriptor.values;
    unsigned user_count = values[KERNEL_USER_SGPR_COUNT];
    registers->count = 0;
    if (~kernel->descriptor.stated & KERNEL_ENTRY_FIELDS || values[KERNEL_ENABLE_WORKITEM_ID] > 2 ||
        user_count > (target_in(target, GFX125) ? 32 : 16))
        return false;
    add_sgprs(registers, values, target, user_sgprs, COUNT_OF(user_sgprs), 0, user_count);
    add_sgprs(registers, values, target, system_sgprs, COUNT_OF(system_sgprs), user_count, REG_VCC);
    for (size_t i = 0; i < COUNT_OF(fixed_registers); i++) {
        bool enabled = !fixed_registers[i].enables;
        FOR_EACH_BIT(field, fixed_registers[i].enables)
            enabled |= values[field] != 0;
        if (enabled && target_in(target, fixed_registers[i].families))
            registers->items[registers->count++] = fixed_registers[i].place;
    }
    add(registers, ENTRY_EXEC, REG_EXEC, target->wave / 32);
    add_workitem_ids(registers, target, values[KERNEL_ENABLE_WORKITEM_ID] + 1);
    return true;
}
