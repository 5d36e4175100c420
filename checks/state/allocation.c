#include "checks/state/allocation.h"

#include <stdlib.h>

#include "checks/state/rules.h"
#include "model/kernel.h"

enum {
    NO_LIMIT = INT32_MAX,
    SHARED_VGPR_BLOCK = 8,
};

/* The hardware's blocks, which can be larger than those that a descriptor counts in. Sources: "VGPR
 * Allocation and Alignment" in each manual; for the size of a
 * wave's scratch memory, AMDGPUUsage's "Flat Scratch" and LLVM's AMDGPUAsmPrinter.cpp. */
static const struct granules {
    uint16_t families;
    uint16_t vgpr_words, scratch_bytes; /* Each is for a whole wave. */
} granules[] = {
    {GFX90A_UP | GFX103, 512, 1024},
    {GFX6_TO_9 | GFX101, 256, 1024},
    {GFX_ALL, 512, 256},
};

/* These have half as many VGPRs again, in blocks to match (LLVM's Feature1_5xVGPRs). */
static const char *const with_more_vgprs[] = {"gfx1100", "gfx1101", "gfx1151",
                                              "gfx1200", "gfx1201", "gfx12-generic"};

static struct granules granules_of(const struct target *target)
{
    size_t row = 0;
    while (!target_in(target, granules[row].families))
        row++;
    struct granules found = granules[row];
    for (size_t i = 0; i < COUNT_OF(with_more_vgprs); i++)
        if (!strcmp(target->processor->name, with_more_vgprs[i]))
            found.vgpr_words += found.vgpr_words / 2;
    return found;
}

static uint32_t in_granules(const struct kernel_fields *fields, enum kernel_field field,
                            unsigned granule)
{
    if (!kernel_states(fields, field) || !granule)
        return NO_LIMIT;
    return round_up(min_unsigned(fields->values[field], NO_LIMIT), granule);
}

/* The VGPRs from `accum_offset` on are the AGPRs under other names. LLVM never uses those names,
 * but MIOpen's and aiter's kernels do where they have no use for AGPRs. */
static void limit_vector_registers(const struct function *function, unsigned granule,
                                   bool keeps_files_apart, uint32_t *limits)
{
    const struct kernel_fields *fields = &function->kernel->descriptor;
    uint32_t count = in_granules(fields, KERNEL_ALLOCATED_VGPRS, granule);
    limits[RESOURCE_AGPRS] = count;
    limits[RESOURCE_VGPRS] = count + SHARED_VGPR_BLOCK * fields->values[KERNEL_SHARED_VGPRS];
    if (!kernel_states(fields, KERNEL_ACCUM_OFFSET))
        return;
    uint32_t offset = min_unsigned(count, fields->values[KERNEL_ACCUM_OFFSET]);
    limits[RESOURCE_AGPRS] = count - offset;
    limits[RESOURCE_VGPRS] = keeps_files_apart ? offset : count;
}

/* The metadata's size counts too, since a disagreement is a finding of its own. */
static uint32_t scratch_limit(const struct kernel *kernel, unsigned granule)
{
    const struct kernel_fields *own = &kernel->descriptor;
    const struct kernel_fields *listed = &kernel_metadata(kernel)->fields;
    if (kernel_states(own, KERNEL_ENABLE_PRIVATE_SEGMENT) &&
        !own->values[KERNEL_ENABLE_PRIVATE_SEGMENT])
        return 0;
    if (!kernel_states(own, KERNEL_DYNAMIC_STACK) || own->values[KERNEL_DYNAMIC_STACK])
        return NO_LIMIT;
    return max_unsigned(in_granules(own, KERNEL_SCRATCH_SIZE, granule),
                        listed->values[KERNEL_SCRATCH_SIZE]);
}

/* A special register takes its place at the top only if it is used. */
static unsigned special_sgprs(const struct target *target, const struct usage *usage)
{
    bool flat_scratch = usage->uses[RESOURCE_FLAT_SCRATCH].amount;
    bool xnack = target->xnack == SETTING_ON, vcc = usage->uses[RESOURCE_VCC].amount;
    if (flat_scratch || xnack)
        return kernel_reserved_sgprs(target->processor, vcc, flat_scratch, xnack);
    return vcc ? 2 : 0;
}

static void find_limits(const struct function *function, const struct usage *usage, bool strict,
                        uint32_t *limits)
{
    const struct kernel_fields *fields = &function->kernel->descriptor;
    const struct target *target = &function->target;
    struct granules sizes = granules_of(target);
    unsigned lanes = fields->values[KERNEL_WAVE_SIZE];
    limit_vector_registers(function, sizes.vgpr_words / lanes,
                           strict || usage->uses[RESOURCE_AGPRS].amount, limits);
    if (usage->uses[RESOURCE_DYNAMIC_VGPRS].amount)
        limits[RESOURCE_VGPRS] = NO_LIMIT;
    limits[RESOURCE_SGPRS] = in_granules(fields, KERNEL_ALLOCATED_SGPRS, sgpr_block(target)) -
                             special_sgprs(target, usage);
    uint32_t bytes = scratch_limit(function->kernel, sizes.scratch_bytes / lanes);
    limits[RESOURCE_SCRATCH] = bytes;
    limits[RESOURCE_SCRATCH_BYTES] = bytes ? bytes : NO_LIMIT;
}

struct overuse {
    const struct function *function;
    const struct usage *usage; /* Of the whole kernel. */
    enum resource resource;
    uint32_t limit;
    struct use first; /* Where the limit is first passed. */
    uint32_t call;    /* The kernel's call that leads there, or NO_INSN. */
};

static struct mention place_of(const struct overuse *overuse, const char *label)
{
    return overuse->call == NO_INSN ? whole_insn(overuse->first.insn, label)
                                    : whole_insn(overuse->call, "the callee needs more");
}

static struct finding *report_scratch(const struct analysis *analysis,
                                      const struct overuse *overuse)
{
    const struct rule *rule = &state_rules[STATE_SCRATCH_NOT_ALLOCATED];
    const uint32_t *values = overuse->function->kernel->descriptor.values;
    struct mention at = place_of(overuse, "uses scratch memory");
    if (overuse->limit)
        return analysis_report(
            analysis, rule, at,
            "byte %u of scratch memory is used, but the kernel has %u bytes for each work-item",
            overuse->first.amount - 1, values[KERNEL_SCRATCH_SIZE]);
    struct finding *finding =
        analysis_report(analysis, rule, at, "scratch memory is used, but the descriptor %s",
                        values[KERNEL_SCRATCH_SIZE] ? "does not enable it" : "allocates none");
    finding_note(analysis, finding, "it needs `.amdhsa_private_segment_fixed_size` and `%s 1`",
                 target_in(&overuse->function->target, ARCHITECTED_FLAT_SCRATCH)
                     ? ".amdhsa_enable_private_segment"
                     : ".amdhsa_system_sgpr_private_segment_wavefront_offset");
    return finding;
}

static void note_directives(const struct analysis *analysis, struct finding *finding,
                            const struct overuse *overuse)
{
    const struct use *uses = overuse->usage->uses;
    uint32_t vgprs = uses[RESOURCE_VGPRS].amount, agprs = uses[RESOURCE_AGPRS].amount;
    uint32_t offset = round_up(max_unsigned(vgprs, 1), 4);
    if (overuse->resource == RESOURCE_VGPRS &&
        overuse->limit == overuse->function->kernel->descriptor.values[KERNEL_ACCUM_OFFSET])
        finding_note(analysis, finding, "`accum_offset` makes `v%u` the same register as `a0`%s",
                     overuse->limit,
                     agprs ? "" : ", which only LLVM's rules forbid in a kernel without AGPRs");
    if (overuse->resource == RESOURCE_SGPRS)
        finding_note(
            analysis, finding,
            "the code needs at least `.amdhsa_next_free_sgpr %u`, with room above that for the "
            "special registers that it uses",
            uses[RESOURCE_SGPRS].amount);
    else if (target_in(&overuse->function->target, GFX90A_UP))
        finding_note(
            analysis, finding,
            "the code needs at least `.amdhsa_accum_offset %u` and `.amdhsa_next_free_vgpr %u`",
            offset, agprs ? offset + agprs : vgprs);
    else
        finding_note(analysis, finding, "the code needs at least `.amdhsa_next_free_vgpr %u`",
                     max_unsigned(vgprs, agprs));
}

static struct finding *report_registers(const struct analysis *analysis,
                                        const struct overuse *overuse)
{
    static const struct {
        enum reg first;
        const char *name;
    } files[] = {[RESOURCE_VGPRS] = {REG_VGPR, "VGPRs"},
                 [RESOURCE_AGPRS] = {REG_AGPR, "AGPRs"},
                 [RESOURCE_SGPRS] = {REG_SGPR, "SGPRs"}};
    unsigned reg = files[overuse->resource].first + overuse->first.amount - 1;
    struct mention at = place_of(overuse, "out of range");
    if (overuse->call == NO_INSN)
        FOR_EACH_OPERAND(operand, analysis->program, analysis_insn(analysis, at.insn))
            if (operand_covers(*operand, reg, 1))
                at.position = operand->position;
    struct finding *finding =
        analysis_report(analysis, &state_rules[STATE_REGISTER_NOT_ALLOCATED], at,
                        "`%s` is used, but the descriptor gives the kernel %u %s",
                        reg_name(analysis->findings->arena, reg, 1, HALF_BOTH), overuse->limit,
                        files[overuse->resource].name);
    note_directives(analysis, finding, overuse);
    return finding;
}

/* The kernel's own first use past the limit, or else its first call that leads to one. */
static void locate(const struct analysis *analysis, const struct usage_table *table,
                   const struct call *calls, const struct call *calls_end, struct overuse *overuse)
{
    struct usage so_far = {0};
    const struct use *use = &so_far.uses[overuse->resource];
    for (uint32_t index = overuse->function->first;
         index < overuse->function->end && use->amount <= overuse->limit; index++)
        usage_add_registers(&so_far, analysis->program, index);
    for (; calls < calls_end && use->amount <= overuse->limit; calls++) {
        use = &table->usages[calls->callee].uses[overuse->resource];
        overuse->call = use->amount > overuse->limit ? calls->insn : NO_INSN;
    }
    overuse->first = use->amount > overuse->limit ? *use : overuse->usage->uses[overuse->resource];
}

static void report(const struct analysis *analysis, const struct overuse *overuse)
{
    bool scratch = overuse->resource >= RESOURCE_SCRATCH_BYTES;
    if (!state_reports(analysis,
                       scratch ? STATE_SCRATCH_NOT_ALLOCATED : STATE_REGISTER_NOT_ALLOCATED))
        return;
    struct finding *finding = (scratch ? report_scratch : report_registers)(analysis, overuse);

    if (overuse->call != NO_INSN)
        finding_relate(analysis, finding, whole_insn(overuse->first.insn, "used here"));
}

static int compare_calls(const void *left, const void *right)
{
    const struct call *a = left, *b = right;
    return a->caller == b->caller ? compare_unsigned(a->insn, b->insn)
                                  : compare_unsigned(a->caller, b->caller);
}

void check_allocations(const struct analysis *analysis, struct usage_table *table)
{
    const struct program *program = analysis->program;
    usage_add_callees(table, analysis->scratch, program->functions.count);
    VECTOR_RESERVE(analysis->scratch, &table->calls, 1);
    qsort(table->calls.items, table->calls.count, sizeof(struct call), compare_calls);
    const struct call *calls_end = table->calls.items;
    for (uint32_t number = 0; number < program->functions.count; number++) {
        const struct function *function = &program->functions.items[number];
        const struct usage *usage = &table->usages[number];
        const struct call *calls = calls_end;
        while (calls_end < table->calls.items + table->calls.count && calls_end->caller == number)
            calls_end++;
        if (!function_has_descriptor(function))
            continue;
        uint32_t limits[RESOURCE_ALLOCATED_END];
        find_limits(function, usage, analysis->policy->strict, limits);
        for (enum resource resource = 0; resource < RESOURCE_ALLOCATED_END; resource++) {
            if (usage->uses[resource].amount <= limits[resource])
                continue;
            struct overuse overuse = {function, usage, resource, limits[resource], .call = NO_INSN};
            locate(analysis, table, calls, calls_end, &overuse);
            report(analysis, &overuse);
        }
    }
}
