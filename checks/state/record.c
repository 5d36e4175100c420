#include "checks/state/record.h"

#include "checks/state/rules.h"
#include "model/kernel.h"

enum {
    HALF_OF_LDS = 32 * 1024,
};

/* What a launch takes from either account. Register counts in the metadata only inform. */
static const struct shared_field {
    enum kernel_field field;
    unsigned granule; /* The least in which any processor allocates it. */
    const char *what, *key;
} shared_fields[] = {
    {KERNEL_WAVE_SIZE, 1, "wave size", ".wavefront_size"},
    {KERNEL_LDS_SIZE, 256, "LDS size", ".group_segment_fixed_size"},
    {KERNEL_SCRATCH_SIZE, 4, "scratch size", ".private_segment_fixed_size"},
    {KERNEL_DYNAMIC_STACK, 1, "flag for a dynamic stack", ".uses_dynamic_stack"},
    {KERNEL_KERNARG_SIZE, 4, "size of the arguments", ".kernarg_segment_size"},
};

static bool disagree(const struct shared_field *row, uint64_t in_descriptor, uint64_t in_metadata,
                     bool strict)
{
    if (row->field == KERNEL_KERNARG_SIZE && !in_descriptor)
        return false;
    /* Tensile's descriptors claim half or all of the LDS, which is more than the kernels use. */
    if (row->field == KERNEL_LDS_SIZE && in_metadata && in_descriptor > in_metadata &&
        in_descriptor % HALF_OF_LDS == 0 && !strict)
        return false;
    return (in_descriptor + row->granule - 1) / row->granule !=
           (in_metadata + row->granule - 1) / row->granule;
}

static void compare_accounts(const struct analysis *analysis, const struct function *function)
{
    const struct kernel_fields *own = &function->kernel->descriptor;
    const struct kernel_fields *listed = &kernel_metadata(function->kernel)->fields;
    struct finding *finding = NULL;
    for (size_t i = 0; i < COUNT_OF(shared_fields); i++) {
        enum kernel_field field = shared_fields[i].field;
        uint32_t in_descriptor = own->values[field], in_metadata = listed->values[field];
        if (!kernel_states(own, field) || !kernel_states(listed, field) ||
            !disagree(&shared_fields[i], in_descriptor, in_metadata, analysis->policy->strict))
            continue;
        const char *words = arena_printf(
            analysis->scratch, "the %s is %u in the descriptor, but `%s` is %u in the metadata",
            shared_fields[i].what, in_descriptor, shared_fields[i].key, in_metadata);
        if (finding)
            finding_note(analysis, finding, "%s", words);
        else if (state_reports(analysis, STATE_METADATA_MISMATCH))
            finding =
                analysis_report(analysis, &state_rules[STATE_METADATA_MISMATCH],
                                whole_insn(function->first, "the kernel starts here"), "%s", words);
    }
}

/* NULL if every check can run. */
static const char *what_is_left_out(const struct analysis *analysis,
                                    const struct function *function)
{
    const struct kernel_fields *own = &function->kernel->descriptor;
    const char *failure = kernel_metadata(function->kernel)->failure;
    struct entry_registers entries;
    if (!kernel_entry_registers(function->kernel, &function->target, &entries))
        return "unset registers were not sought, since the descriptor does not show which ones "
               "the launch sets";
    if (!kernel_states(own, KERNEL_ALLOCATED_VGPRS) || !kernel_states(own, KERNEL_SCRATCH_SIZE) ||
        (target_in(&function->target, GFX6_TO_9) && !kernel_states(own, KERNEL_ALLOCATED_SGPRS)))
        return "what the kernel uses was not compared with what it is given, since a count in the "
               "descriptor has no value";
    return failure ? arena_printf(analysis->scratch,
                                  "the descriptor was not compared with the metadata: %s", failure)
                   : NULL;
}

void check_record(const struct analysis *analysis, const struct function *function)
{
    compare_accounts(analysis, function);
    const char *left_out = what_is_left_out(analysis, function);
    if (left_out && state_reports(analysis, STATE_NOT_COVERED))
        analysis_report(analysis, &state_rules[STATE_NOT_COVERED],
                        whole_insn(function->first, NULL), "%s", left_out);
}
