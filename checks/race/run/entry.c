/* The registers that a wave starts with. */
#include "checks/race/run/loads.h"
#include "model/kernel.h"

/* Where the SGPR with the work-group's size also has the wave's id. AMD's manuals for CDNA3, RDNA2
 * and RDNA3, on the SGPRs of a compute shader. */
enum {
    INFO_HAS_WAVE_ID = GFX942_UP | GFX103 | GFX11,
    INFO_WAVE_ID_SHIFT = 20,
    INFO_FIRST_WAVE_SHIFT = 31,
};

static void set_bits(struct wave *wave, unsigned reg, const struct entry_register *entry,
                     uint32_t value)
{
    wave->scalars[reg].value |= value << entry->shift;
    wave->scalars[reg].known = UINT32_MAX;
}

static void set_item_ids(struct group_runner *runner, const struct entry_register *entry)
{
    struct wave *wave = runner->wave;
    struct lanes *lanes = &wave->vectors[entry->first - REG_VGPR];
    const uint16_t *size = runner->group.size;
    unsigned axis = entry->value - ENTRY_WORKITEM_ID_X;
    uint32_t stride = axis == 0 ? 1U : axis == 1 ? size[0] : (uint32_t)size[0] * size[1];
    uint32_t first = runner->wave_number * wave->size;
    uint32_t within = first % stride, id = first / stride % size[axis];
    for (unsigned lane = 0; lane < wave->size; lane++) {
        lanes->values[lane] = (entry->shift ? lanes->values[lane] : 0) | id << entry->shift;
        within = within + 1 < stride ? within + 1 : 0;
        id = within ? id : id + 1 < size[axis] ? id + 1 : 0;
    }
    if (axis && runner->group.may_have_rows)
        runner->recorder->references[entry->first] =
            record_input(runner->recorder, input_at(&runner->inputs, input_key(INPUTS_ROWS, 0)), 0,
                         32, TAINT_ROWS);
    wave_write_lanes(wave, entry->first, NULL, UINT64_MAX, (struct mask){{UINT64_MAX, UINT64_MAX}});
}

/* A function or a shader has other things in those registers, which only an exact run minds. */
static bool has_item_ids(const struct run_plan *plan)
{
    return plan->subject != PLAN_PATHS || !(plan->analysis->function->kind == FUNCTION_CALLABLE ||
                                            plan->analysis->program->holds_shaders);
}

static void set_entry(struct group_runner *runner, const struct entry_register *entry)
{
    static const uint8_t spaces[ENTRY_VALUE_COUNT] = {[ENTRY_DISPATCH_PTR] = INPUTS_DISPATCH,
                                                      [ENTRY_QUEUE_PTR] = INPUTS_QUEUE,
                                                      [ENTRY_KERNARG_PTR] = INPUTS_KERNARG};
    struct wave *wave = runner->wave;
    enum entry_value value = entry->value;
    uint32_t items =
        min_unsigned(runner->group.items - runner->wave_number * wave->size, wave->size);
    bool is_id = value >= ENTRY_WORKITEM_ID_X && value <= ENTRY_WORKITEM_ID_Z;
    for (unsigned i = 0, reg = entry->first; i < entry->count; i++, reg++) {
        if (runner->reliance && (is_id || value == ENTRY_WAVE_ID || value == ENTRY_WORKGROUP_INFO))
            runner->reliance->of_registers[reg] |= BIT(RELIES_ON_WAVE);
        if (spaces[value])
            set_bits(wave, reg, entry, i ? spaces[value] : 0);
        else if (value == ENTRY_KERNARGS)
            load_input(runner, reg, input_key(INPUTS_KERNARG, entry->kernarg_offset + 4 * i), 4,
                       false);
        else if (value >= ENTRY_WORKGROUP_ID_X && value <= ENTRY_WORKGROUP_ID_Z && !entry->shift)
            load_input(runner, reg, input_key(INPUTS_GROUP_ID, 4 * (value - ENTRY_WORKGROUP_ID_X)),
                       4, false);
        else if (value >= ENTRY_WORKGROUP_COUNT_X && value <= ENTRY_WORKGROUP_COUNT_Z)
            set_bits(wave, reg, entry, GRID_GROUPS);
        else if (value >= ENTRY_WAVE_ID && value <= ENTRY_CLUSTER_WORKGROUP_MAX_FLAT_ID)
            set_bits(wave, reg, entry, value == ENTRY_WAVE_ID ? runner->wave_number : 0);
        else if (value == ENTRY_WORKGROUP_INFO && wave->families & INFO_HAS_WAVE_ID)
            set_bits(wave, reg, entry,
                     (uint32_t)!runner->wave_number << INFO_FIRST_WAVE_SHIFT |
                         runner->wave_number << INFO_WAVE_ID_SHIFT | runner->group.waves);
        else if (value == ENTRY_EXEC)
            set_bits(wave, reg, entry, (uint32_t)(UINT64_MAX >> (MAX_LANES - items) >> 32 * i));
        else if (is_id && has_item_ids(runner->plan))
            set_item_ids(runner, entry);
    }
}

/* Code without a descriptor has its work-item ids where a kernel would. Any SGPR may hold data. */
static void list_snippet_entries(struct group_runner *runner, struct entry_registers *entries)
{
    const uint16_t *size = runner->group.size;
    struct kernel plain = {.descriptor = {.stated = KERNEL_ENTRY_FIELDS}};
    kernel_set(&plain.descriptor, KERNEL_ENABLE_WORKITEM_ID, size[2] > 1 ? 2 : size[1] > 1);
    kernel_entry_registers(&plain, runner->plan->analysis->target, entries);
    for (unsigned reg = 0; reg <= REG_SCC; reg++)
        if (bits_test(runner->plan->entry_reads, reg) &&
            (reg < REG_VCC || (runner->reliance && (reg < REG_TTMP || reg == REG_SCC))))
            load_input(runner, reg, input_key(INPUTS_REGISTER, 4 * reg), 4, false);
}

void enter_wave(struct group_runner *runner, struct run *run, unsigned wave_number)
{
    const struct analysis *analysis = runner->plan->analysis;
    struct wave *wave = runner->wave;
    runner->run = run;
    runner->trace = &run->traces[wave_number];
    runner->trace->stop = NO_INSN;
    runner->wave_number = wave_number;
    runner->wave_count++;
    runner->barriers = 0;
    runner->route = 0;
    runner->guessed_until = NO_NODE;
    runner->polled = runner->skips_vectors = false;
    runner->may_have_stored = runner->must_restart = false;
    if (runner->reliance)
        reliance_reset(runner->reliance);
    recorder_reset(runner->recorder);
    wave_reset(wave, analysis->target);
    wave->guesses = runner->plan->subject != PLAN_PATHS;
    struct entry_registers entries;
    const struct kernel *kernel = analysis->function->kernel;
    if (!kernel || !kernel_entry_registers(kernel, analysis->target, &entries))
        list_snippet_entries(runner, &entries);
    for (unsigned i = 0; i < entries.count; i++)
        set_entry(runner, &entries.items[i]);
    runner_spend(runner, 20);
}
