/* Sources: AMDGPUUsage, "Kernel Descriptor" and ".amdhsa_kernel"; LLVM's AMDHSAKernelDescriptor.h
 * and amd_kernel_code_t. The tests compare both forms with what llvm-mc 22 makes of them. */
#include "readers/kernel/descriptor.h"

#include "readers/machine/elf_file.h"
#include "readers/text/characters.h"

enum {
    RSRC3 = 44,
    RSRC1 = 48,
    RSRC2 = 52,
    PROPERTIES = 56,
    PRELOAD = 58,
    WAVE_LOG2 = 103,
    PROPERTY_WAVE32 = 1 << 10,
    SGPR_GRANULE = 8,
    ACCUM_GRANULE = 4,
    SGPRS_WITH_INIT_BUG = 96,
};

#define DIRECTIVE_PREFIX ".amdhsa_"

/* How one form holds a field. Either part may be missing. */
struct slot {
    struct span name;
    uint8_t byte, shift, width;
};

/* clang-format off */
#define NAME(text) {text, sizeof(text) - 1}
#define NONE {NULL, 0}
#define ALIKE(directive, member, ...) {{NAME(directive), __VA_ARGS__}, {NAME(member), __VA_ARGS__}}

static const struct {
    enum kernel_field field;
    uint16_t families;
    struct slot forms[2];
} rows[] = {
    {KERNEL_LDS_SIZE, GFX_ALL,
     {{NAME("group_segment_fixed_size"), 0, 0, 32},
      {NAME("workgroup_group_segment_byte_size"), 64, 0, 32}}},
    {KERNEL_SCRATCH_SIZE, GFX_ALL,
     {{NAME("private_segment_fixed_size"), 4, 0, 32},
      {NAME("workitem_private_segment_byte_size"), 60, 0, 32}}},
    {KERNEL_DYNAMIC_STACK, GFX_ALL,
     {{NAME("uses_dynamic_stack"), PROPERTIES, 11, 1},
      {NAME("is_dynamic_callstack"), PROPERTIES, 20, 1}}},
    {KERNEL_KERNARG_SIZE, GFX_ALL,
     {{NAME("kernarg_size"), 8, 0, 32}, {NAME("kernarg_segment_byte_size"), 72, 0, 32}}},
    {KERNEL_VGPR_COUNT, GFX_ALL,
     {{NAME("next_free_vgpr"), 0, 0, 0}, {NAME("workitem_vgpr_count"), 86, 0, 16}}},
    {KERNEL_SGPR_COUNT, GFX_ALL,
     {{NAME("next_free_sgpr"), 0, 0, 0}, {NAME("wavefront_sgpr_count"), 84, 0, 16}}},
    {KERNEL_ALLOCATED_VGPRS, GFX_ALL,
     {{NONE, RSRC1, 0, 6}, {NAME("granulated_workitem_vgpr_count"), RSRC1, 0, 6}}},
    {KERNEL_ALLOCATED_SGPRS, GFX6_TO_9,
     {{NONE, RSRC1, 6, 4}, {NAME("granulated_wavefront_sgpr_count"), RSRC1, 6, 4}}},
    {KERNEL_ACCUM_OFFSET, GFX90A_UP, {{NAME("accum_offset"), RSRC3, 0, 6}}},
    {KERNEL_SHARED_VGPRS, GFX10 | GFX11, {{NAME("shared_vgpr_count"), RSRC3, 0, 4}}},
    {KERNEL_RESERVE_VCC, GFX_ALL, {{NAME("reserve_vcc"), 0, 0, 0}}},
    {KERNEL_RESERVE_FLAT_SCRATCH, GFX_ALL & ~ARCHITECTED_FLAT_SCRATCH,
     {{NAME("reserve_flat_scratch"), 0, 0, 0}}},
    {KERNEL_TG_SPLIT, GFX90A_UP, {{NAME("tg_split"), RSRC3, 16, 1}}},
    {KERNEL_WGP_MODE, GFX10_UP & ~GFX125,
     ALIKE("workgroup_processor_mode", "enable_wgp_mode", RSRC1, 29, 1)},
    {KERNEL_USER_SGPR_COUNT, GFX_ALL & ~GFX125,
     ALIKE("user_sgpr_count", "user_sgpr_count", RSRC2, 1, 5)},
    {KERNEL_USER_SGPR_COUNT, GFX125, ALIKE("user_sgpr_count", "user_sgpr_count", RSRC2, 1, 6)},
    {KERNEL_PRELOAD_LENGTH, GFX_ALL, {{NAME("user_sgpr_kernarg_preload_length"), PRELOAD, 0, 7}}},
    {KERNEL_PRELOAD_OFFSET, GFX_ALL, {{NAME("user_sgpr_kernarg_preload_offset"), PRELOAD, 7, 9}}},
    {KERNEL_ENABLE_PRIVATE_SEGMENT_BUFFER, GFX_ALL,
     ALIKE("user_sgpr_private_segment_buffer", "enable_sgpr_private_segment_buffer",
           PROPERTIES, 0, 1)},
    {KERNEL_ENABLE_DISPATCH_PTR, GFX_ALL,
     ALIKE("user_sgpr_dispatch_ptr", "enable_sgpr_dispatch_ptr", PROPERTIES, 1, 1)},
    {KERNEL_ENABLE_QUEUE_PTR, GFX_ALL,
     ALIKE("user_sgpr_queue_ptr", "enable_sgpr_queue_ptr", PROPERTIES, 2, 1)},
    {KERNEL_ENABLE_KERNARG_PTR, GFX_ALL,
     ALIKE("user_sgpr_kernarg_segment_ptr", "enable_sgpr_kernarg_segment_ptr", PROPERTIES, 3, 1)},
    {KERNEL_ENABLE_DISPATCH_ID, GFX_ALL,
     ALIKE("user_sgpr_dispatch_id", "enable_sgpr_dispatch_id", PROPERTIES, 4, 1)},
    {KERNEL_ENABLE_FLAT_SCRATCH_INIT, GFX_ALL,
     ALIKE("user_sgpr_flat_scratch_init", "enable_sgpr_flat_scratch_init", PROPERTIES, 5, 1)},
    {KERNEL_ENABLE_PRIVATE_SEGMENT_SIZE, GFX_ALL,
     ALIKE("user_sgpr_private_segment_size", "enable_sgpr_private_segment_size", PROPERTIES, 6, 1)},
    {KERNEL_ENABLE_WORKGROUP_COUNT_X, GFX_ALL,
     {[DESCRIPTOR_KERNEL_CODE] = {NAME("enable_sgpr_grid_workgroup_count_x"), PROPERTIES, 7, 1}}},
    {KERNEL_ENABLE_WORKGROUP_COUNT_Y, GFX_ALL,
     {[DESCRIPTOR_KERNEL_CODE] = {NAME("enable_sgpr_grid_workgroup_count_y"), PROPERTIES, 8, 1}}},
    {KERNEL_ENABLE_WORKGROUP_COUNT_Z, GFX_ALL,
     {[DESCRIPTOR_KERNEL_CODE] = {NAME("enable_sgpr_grid_workgroup_count_z"), PROPERTIES, 9, 1}}},
    {KERNEL_ENABLE_WORKGROUP_ID_X, GFX_ALL,
     ALIKE("system_sgpr_workgroup_id_x", "enable_sgpr_workgroup_id_x", RSRC2, 7, 1)},
    {KERNEL_ENABLE_WORKGROUP_ID_Y, GFX_ALL,
     ALIKE("system_sgpr_workgroup_id_y", "enable_sgpr_workgroup_id_y", RSRC2, 8, 1)},
    {KERNEL_ENABLE_WORKGROUP_ID_Z, GFX_ALL,
     ALIKE("system_sgpr_workgroup_id_z", "enable_sgpr_workgroup_id_z", RSRC2, 9, 1)},
    {KERNEL_ENABLE_WORKGROUP_INFO, GFX_ALL,
     ALIKE("system_sgpr_workgroup_info", "enable_sgpr_workgroup_info", RSRC2, 10, 1)},
    {KERNEL_ENABLE_PRIVATE_SEGMENT, GFX_ALL & ~ARCHITECTED_FLAT_SCRATCH,
     ALIKE("system_sgpr_private_segment_wavefront_offset",
           "enable_sgpr_private_segment_wave_byte_offset", RSRC2, 0, 1)},
    {KERNEL_ENABLE_PRIVATE_SEGMENT, ARCHITECTED_FLAT_SCRATCH,
     ALIKE("enable_private_segment", "enable_sgpr_private_segment_wave_byte_offset", RSRC2, 0, 1)},
    {KERNEL_ENABLE_WORKITEM_ID, GFX_ALL,
     ALIKE("system_vgpr_workitem_id", "enable_vgpr_workitem_id", RSRC2, 11, 2)},
};
/* clang-format on */

/* amd_kernel_code_t also takes the hardware's names. */
static const struct {
    const char *name;
    enum kernel_field field;
} register_names[] = {
    {"compute_pgm_rsrc1_vgprs", KERNEL_ALLOCATED_VGPRS},
    {"compute_pgm_rsrc1_sgprs", KERNEL_ALLOCATED_SGPRS},
    {"compute_pgm_rsrc1_wgp_mode", KERNEL_WGP_MODE},
    {"compute_pgm_rsrc2_user_sgpr", KERNEL_USER_SGPR_COUNT},
    {"compute_pgm_rsrc2_tgid_x_en", KERNEL_ENABLE_WORKGROUP_ID_X},
    {"compute_pgm_rsrc2_tgid_y_en", KERNEL_ENABLE_WORKGROUP_ID_Y},
    {"compute_pgm_rsrc2_tgid_z_en", KERNEL_ENABLE_WORKGROUP_ID_Z},
    {"compute_pgm_rsrc2_tg_size_en", KERNEL_ENABLE_WORKGROUP_INFO},
    {"compute_pgm_rsrc2_scratch_en", KERNEL_ENABLE_PRIVATE_SEGMENT},
    {"compute_pgm_rsrc2_tidig_comp_cnt", KERNEL_ENABLE_WORKITEM_ID},
};

enum kernel_field descriptor_field_named(enum descriptor_form form, struct span name)
{
    if (form == DESCRIPTOR_AMDHSA)
        name = span_between(name.data + strlen(DIRECTIVE_PREFIX), span_end(name));
    for (size_t i = 0; i < COUNT_OF(rows) && name.length; i++) {
        struct span known = rows[i].forms[form].name;
        if (known.length == name.length && span_starts_with_word(name, known.data))
            return rows[i].field;
    }
    for (size_t i = 0; form == DESCRIPTOR_KERNEL_CODE && i < COUNT_OF(register_names); i++)
        if (span_is_word(name, register_names[i].name))
            return register_names[i].field;
    return KERNEL_FIELD_COUNT;
}

static unsigned vgpr_granule(const struct processor *processor, unsigned wave)
{
    if (processor->families & GFX125)
        return 16;
    return processor->families & GFX90A_UP || (processor->families & GFX10_UP && wave == 32) ? 8
                                                                                             : 4;
}

/* The encoding of a count is its granules, less one. */
static void expand(struct kernel_fields *fields, enum kernel_field field, unsigned granule)
{
    if (kernel_states(fields, field))
        fields->values[field] = (fields->values[field] + 1) * granule;
}

static void expand_counts(struct kernel_fields *fields, const struct processor *processor)
{
    expand(fields, KERNEL_ALLOCATED_VGPRS,
           vgpr_granule(processor, fields->values[KERNEL_WAVE_SIZE]));
    expand(fields, KERNEL_ALLOCATED_SGPRS, SGPR_GRANULE);
}

struct kernel_fields descriptor_decode(enum descriptor_form form, struct span bytes,
                                       const struct processor *processor)
{
    /* What a form cannot enable is off. */
    struct kernel_fields fields = {.stated = KERNEL_ENTRY_FIELDS};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const struct slot *slot = &rows[i].forms[form];
        if (slot->width && rows[i].families & processor->families)
            kernel_set(&fields, rows[i].field,
                       span_number(bytes, slot->byte, (slot->shift + slot->width + 7) / 8) >>
                               slot->shift &
                           (BIT(slot->width) - 1));
    }
    bool wave32 = span_number(bytes, PROPERTIES, 2) & PROPERTY_WAVE32 ||
                  (form == DESCRIPTOR_KERNEL_CODE && span_number(bytes, WAVE_LOG2, 1) == 5);
    kernel_set(&fields, KERNEL_WAVE_SIZE, wave32 ? 32 : 64);
    expand_counts(&fields, processor);
    expand(&fields, KERNEL_ACCUM_OFFSET, ACCUM_GRANULE);
    return fields;
}

/* False if the assembler demands the field, or works it out from others. */
static bool default_of(enum descriptor_form form, enum kernel_field field,
                       const struct target *target, uint32_t *value)
{
    bool amdhsa = form == DESCRIPTOR_AMDHSA;
    switch (field) {
    case KERNEL_RESERVE_VCC:
    case KERNEL_RESERVE_FLAT_SCRATCH:
    case KERNEL_ENABLE_WORKGROUP_ID_X:
        *value = amdhsa;
        return true;
    case KERNEL_TG_SPLIT:
        *value = target->tgsplit;
        return true;
    case KERNEL_WGP_MODE:
        *value = !target->cumode;
        return true;
    case KERNEL_VGPR_COUNT:
    case KERNEL_SGPR_COUNT:
    case KERNEL_ACCUM_OFFSET:
    case KERNEL_USER_SGPR_COUNT:
        *value = 0;
        return !amdhsa;
    default:
        *value = 0;
        return true;
    }
}

static uint32_t allocated_for(uint32_t count, unsigned granule)
{
    return round_up(max_unsigned(count, 1), granule);
}

/* These always get the same number (LLVM's FeatureSGPRInitBug). */
static bool has_sgpr_init_bug(const struct processor *processor)
{
    return !strcmp(processor->name, "gfx802") || !strcmp(processor->name, "gfx805");
}

static void allocate_registers(struct kernel_fields *fields, uint64_t unknown,
                               const struct target *target)
{
    uint32_t *values = fields->values;
    if (kernel_states(fields, KERNEL_VGPR_COUNT))
        kernel_set(fields, KERNEL_ALLOCATED_VGPRS,
                   allocated_for(values[KERNEL_VGPR_COUNT],
                                 vgpr_granule(target->processor, values[KERNEL_WAVE_SIZE])));
    if (unknown & (BIT(KERNEL_RESERVE_VCC) | BIT(KERNEL_RESERVE_FLAT_SCRATCH)))
        kernel_unset(fields, KERNEL_SGPR_COUNT);
    if (!kernel_states(fields, KERNEL_SGPR_COUNT))
        return;
    if (values[KERNEL_PRELOAD_LENGTH]) /* The code need not name what is preloaded. */
        values[KERNEL_SGPR_COUNT] =
            max_unsigned(values[KERNEL_SGPR_COUNT], values[KERNEL_USER_SGPR_COUNT]);
    values[KERNEL_SGPR_COUNT] +=
        kernel_reserved_sgprs(target->processor, values[KERNEL_RESERVE_VCC],
                              values[KERNEL_RESERVE_FLAT_SCRATCH], target->xnack != SETTING_OFF);
    if (target_in(target, GFX6_TO_9))
        kernel_set(fields, KERNEL_ALLOCATED_SGPRS,
                   has_sgpr_init_bug(target->processor)
                       ? SGPRS_WITH_INIT_BUG
                       : allocated_for(values[KERNEL_SGPR_COUNT], SGPR_GRANULE));
}

struct kernel_fields descriptor_assemble(const struct written_descriptor *descriptor,
                                         const struct target *target)
{
    enum descriptor_form form = descriptor->form;
    struct kernel_fields fields = {.stated = KERNEL_ENTRY_FIELDS};
    uint64_t unknown = 0;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        enum kernel_field field = rows[i].field;
        const struct slot *slot = &rows[i].forms[form];
        if (!slot->name.length || !target_in(target, rows[i].families))
            continue;
        uint32_t value = descriptor->fields.values[field];
        /* The assembler refuses a value that does not fit. */
        bool plain = slot->width && field != KERNEL_ACCUM_OFFSET;
        bool known = descriptor->written & BIT(field) ? kernel_states(&descriptor->fields, field) &&
                                                            value < BIT(plain ? slot->width : 16)
                                                      : default_of(form, field, target, &value);
        kernel_set(&fields, field, known ? value : 0);
        unknown |= known ? 0 : BIT(field);
    }
    fields.stated &= ~unknown;
    uint32_t wave = descriptor->fields.values[KERNEL_WAVE_SIZE];
    kernel_set(&fields, KERNEL_WAVE_SIZE, wave ? wave : target->wave);
    if (form == DESCRIPTOR_KERNEL_CODE) {
        expand_counts(&fields, target->processor);
        return fields;
    }
    if (!(descriptor->written & BIT(KERNEL_USER_SGPR_COUNT)) &&
        (unknown & KERNEL_ENTRY_FIELDS) == BIT(KERNEL_USER_SGPR_COUNT))
        kernel_set(&fields, KERNEL_USER_SGPR_COUNT, kernel_enabled_user_sgprs(&fields));
    allocate_registers(&fields, unknown, target);
    return fields;
}
