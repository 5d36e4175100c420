#include "checks/race/run/group.h"

#include "model/kernel.h"

enum {
    OPENCL_LARGEST_GROUP = 256,
};

/* The most that one work-group can have, from LLVM 22, AMDGPU.td, "addressablelocalmemorysize".
 * The granules are those of AMD's manuals, "LDS Allocation", and for gfx6 of AMDGPUUsage,
 * GRANULATED_LDS_SIZE. From gfx1030 on, they are larger than the descriptor's unit. */
static const struct {
    unsigned families;
    uint32_t bytes, granule;
} lds_sizes[] = {
    {GFX125, MAX_LDS_SIZE, 2048},
    {GFX950, 160 * 1024, 1280},
    {GFX103 | GFX11 | GFX120, 64 * 1024, 1024},
    {GFX6, 32 * 1024, 256},
    {GFX_ALL, 64 * 1024, 512},
};

static void size_lds(const struct analysis *analysis, const struct kernel *kernel,
                     struct launch launch, struct group *group)
{
    size_t row = 0;
    while (!target_in(analysis->target, lds_sizes[row].families))
        row++;
    const struct kernel_metadata *metadata = kernel_metadata(kernel);
    group->lds = group->most_lds = lds_sizes[row].bytes;
    group->granule = lds_sizes[row].granule;
    /* Where the two accounts differ, HIP goes by the metadata. */
    uint32_t listed = metadata->fields.values[KERNEL_LDS_SIZE];
    group->fixed_lds =
        min_unsigned(listed ? listed : kernel->descriptor.values[KERNEL_LDS_SIZE], group->lds);
    if (launch.states_lds && group->fixed_lds + launch.lds)
        group->lds = min_unsigned(group->fixed_lds + launch.lds, group->lds);
    bool has_none = launch.states_lds && !launch.lds && !group->fixed_lds &&
                    kernel_states(&kernel->descriptor, KERNEL_LDS_SIZE);
    group->allocated_lds = has_none ? 0 : in_granules(group, group->lds);
    group->may_overflow = group->fixed_lds && !launch.states_lds && !declares_dynamic_lds(metadata);
}

static void set_size(struct group *group, const uint32_t size[3], unsigned wave_size)
{
    for (unsigned i = 0; i < 3; i++)
        group->size[i] = (uint16_t)size[i];
    group->items = size[0] * size[1] * size[2];
    group->waves = (group->items + wave_size - 1) / wave_size;
}

void group_resize(struct group *group, uint32_t items, unsigned wave_size)
{
    set_size(group, (uint32_t[3]){items, 1, 1}, wave_size);
}

static bool fits(const uint32_t size[3], uint32_t most)
{
    return size[0] && size[1] && size[2] && size[0] <= most && size[1] <= most && size[2] <= most &&
           size[0] * size[1] * size[2] <= most;
}

const char *group_of(const struct analysis *analysis, struct launch launch, struct group *group)
{
    static const struct kernel no_kernel;
    const struct kernel *kernel =
        analysis->function->kernel ? analysis->function->kernel : &no_kernel;
    const struct kernel_fields *fields = &kernel_metadata(kernel)->fields;
    const uint32_t *required = &fields->values[KERNEL_WORKGROUP_SIZE_X];
    uint32_t largest[3] = {fields->values[KERNEL_MAX_WORKGROUP_SIZE], 1, 1};
    uint32_t given[3] = {launch.workgroup[0], launch.workgroup[1], launch.workgroup[2]};
    bool has_largest = fits(largest, MAX_WORKGROUP_SIZE);
    *group = (struct group){0};
    size_lds(analysis, kernel, launch, group);
    group_resize(group, has_largest ? largest[0] : MAX_WORKGROUP_SIZE, analysis->target->wave);
    if (fits(required, MAX_WORKGROUP_SIZE)) {
        set_size(group, required, analysis->target->wave);
    } else if (given[0]) {
        if (has_largest && !fits(given, largest[0])) {
            group->source = GROUP_UNKNOWN;
            return "the work-group that was given is larger than the kernel allows";
        }
        set_size(group, given, analysis->target->wave);
    } else if (has_largest && kernel_states(&kernel->descriptor, KERNEL_ENABLE_WORKITEM_ID)) {
        group->source = GROUP_LARGEST;
        group->has_default_bound =
            largest[0] ==
            (kernel_metadata(kernel)->is_opencl ? OPENCL_LARGEST_GROUP : MAX_WORKGROUP_SIZE);
        group->may_have_rows = kernel->descriptor.values[KERNEL_ENABLE_WORKITEM_ID];
    } else {
        group->source = GROUP_UNKNOWN;
        return "the size of the work-group is not known";
    }
    return NULL;
}

void group_reduce(struct group *group, unsigned wave_size)
{
    group_resize(group, 1U << (31 - __builtin_clz(group->items - 1)), wave_size);
    group->source = GROUP_REDUCED;
}
