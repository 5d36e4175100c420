#include "model/kernel.h"

_Static_assert(KERNEL_FIELD_COUNT <= 64, "kernel_fields.stated has a bit for each");

const struct kernel_metadata *kernel_metadata(const struct kernel *kernel)
{
    static const struct kernel_metadata none;
    struct metadata_table *table = kernel->metadata;
    if (!table)
        return &none;
    for (; table->parsed < table->documents.count; table->parsed++) {
        const struct metadata_document *document = &table->documents.items[table->parsed];
        const char *failure = document->parse(table, document->bytes);
        if (!table->unlisted.failure)
            table->unlisted.failure = failure;
    }
    const struct kernel_metadata *listed =
        name_table_find(table->arena, &table->kernels, span_of(kernel->name));
    return listed ? listed : &table->unlisted;
}

/* They lie in a fixed order, so one brings those above it. LLVM's getNumExtraSGPRs. */
unsigned kernel_reserved_sgprs(const struct processor *processor, bool vcc, bool flat_scratch,
                               bool xnack)
{
    unsigned families = processor->families;
    if (families & (GFX8 | GFX9) && (flat_scratch || families & ARCHITECTED_FLAT_SCRATCH))
        return 6;
    if ((families & (GFX8 | GFX9) && xnack) || (families & (GFX6 | GFX7) && flat_scratch))
        return 4;
    return vcc ? 2 : 0;
}

/* The fields without a name show in the entry registers. */
static const char *const field_names[KERNEL_FIELD_COUNT] = {
    [KERNEL_LDS_SIZE] = "lds_size",
    [KERNEL_SCRATCH_SIZE] = "scratch_size",
    [KERNEL_DYNAMIC_STACK] = "dynamic_stack",
    [KERNEL_KERNARG_SIZE] = "kernarg_size",
    [KERNEL_WAVE_SIZE] = "wave_size",
    [KERNEL_VGPR_COUNT] = "vgprs",
    [KERNEL_SGPR_COUNT] = "sgprs",
    [KERNEL_ALLOCATED_VGPRS] = "allocated_vgprs",
    [KERNEL_ALLOCATED_SGPRS] = "allocated_sgprs",
    [KERNEL_ACCUM_OFFSET] = "accum_offset",
    [KERNEL_SHARED_VGPRS] = "shared_vgpr_blocks",
    [KERNEL_RESERVE_VCC] = "reserve_vcc",
    [KERNEL_RESERVE_FLAT_SCRATCH] = "reserve_flat_scratch",
    [KERNEL_TG_SPLIT] = "tg_split",
    [KERNEL_WGP_MODE] = "wgp_mode",
    [KERNEL_USER_SGPR_COUNT] = "user_sgprs",
    [KERNEL_ENABLE_PRIVATE_SEGMENT] = "scratch_enabled",
    [KERNEL_AGPR_COUNT] = "agprs",
    [KERNEL_KERNARG_ALIGN] = "kernarg_align",
    [KERNEL_MAX_WORKGROUP_SIZE] = "max_workgroup_size",
    [KERNEL_WORKGROUP_SIZE_X] = "workgroup_size_x",
    [KERNEL_WORKGROUP_SIZE_Y] = "workgroup_size_y",
    [KERNEL_WORKGROUP_SIZE_Z] = "workgroup_size_z",
};

static const char *const value_names[ENTRY_VALUE_COUNT] = {
    [ENTRY_PRIVATE_SEGMENT_BUFFER] = "private_segment_buffer",
    [ENTRY_DISPATCH_PTR] = "dispatch_ptr",
    [ENTRY_QUEUE_PTR] = "queue_ptr",
    [ENTRY_KERNARG_PTR] = "kernarg_segment_ptr",
    [ENTRY_DISPATCH_ID] = "dispatch_id",
    [ENTRY_FLAT_SCRATCH_INIT] = "flat_scratch_init",
    [ENTRY_PRIVATE_SEGMENT_SIZE] = "private_segment_size",
    [ENTRY_WORKGROUP_COUNT_X] = "workgroup_count_x",
    [ENTRY_WORKGROUP_COUNT_Y] = "workgroup_count_y",
    [ENTRY_WORKGROUP_COUNT_Z] = "workgroup_count_z",
    [ENTRY_KERNARGS] = "kernargs",
    [ENTRY_WORKGROUP_ID_X] = "workgroup_id_x",
    [ENTRY_WORKGROUP_ID_Y] = "workgroup_id_y",
    [ENTRY_WORKGROUP_ID_Z] = "workgroup_id_z",
    [ENTRY_WORKGROUP_INFO] = "workgroup_info",
    [ENTRY_SCRATCH_WAVE_OFFSET] = "scratch_wave_offset",
    [ENTRY_WAVE_ID] = "wave_id",
    [ENTRY_CLUSTER_WORKGROUP_ID_X] = "cluster_workgroup_id_x",
    [ENTRY_CLUSTER_WORKGROUP_ID_Y] = "cluster_workgroup_id_y",
    [ENTRY_CLUSTER_WORKGROUP_ID_Z] = "cluster_workgroup_id_z",
    [ENTRY_CLUSTER_WORKGROUP_MAX_ID_X] = "cluster_workgroup_max_id_x",
    [ENTRY_CLUSTER_WORKGROUP_MAX_ID_Y] = "cluster_workgroup_max_id_y",
    [ENTRY_CLUSTER_WORKGROUP_MAX_ID_Z] = "cluster_workgroup_max_id_z",
    [ENTRY_CLUSTER_WORKGROUP_MAX_FLAT_ID] = "cluster_workgroup_max_flat_id",
    [ENTRY_SCRATCH_BASE] = "scratch_base",
    [ENTRY_EXEC] = "active_lanes",
    [ENTRY_WORKITEM_ID_X] = "workitem_id_x",
    [ENTRY_WORKITEM_ID_Y] = "workitem_id_y",
    [ENTRY_WORKITEM_ID_Z] = "workitem_id_z",
    [ENTRY_ZERO] = "0",
};

static void describe_fields(struct arena *arena, text_buffer *text, const char *source,
                            const struct kernel_fields *fields)
{
    if (!fields->stated)
        return;
    text_printf(arena, text, "%s:", source);
    FOR_EACH_BIT(field, fields->stated)
        if (field_names[field])
            text_printf(arena, text, " %s=%u", field_names[field], fields->values[field]);
    text_printf(arena, text, "\n");
}

/* Words of the input must not break a line or drive a terminal. */
static void append_word(struct arena *arena, text_buffer *text, const char *before,
                        const char *word)
{
    if (!*word)
        return;
    text_append(arena, text, span_of(before));
    uint32_t start = text->count;
    text_append(arena, text, span_of(word));
    for (uint32_t i = start; i < text->count; i++)
        if (text->items[i] < ' ' || text->items[i] > '~')
            text->items[i] = '?';
}

static void describe_argument(struct arena *arena, text_buffer *text,
                              const struct kernel_argument *argument)
{
    text_printf(arena, text, "argument: offset=%u size=%u", argument->offset, argument->size);
    append_word(arena, text, " kind=", argument->kind);
    append_word(arena, text, " address_space=", argument->address_space);
    if (argument->pointee_align)
        text_printf(arena, text, " pointee_align=%u", argument->pointee_align);
    append_word(arena, text, " name=", argument->name);
    text_printf(arena, text, "\n");
}

static void describe_register(struct arena *arena, text_buffer *text,
                              const struct entry_register *entry)
{
    unsigned first = entry->first;
    const char *file = first >= REG_VGPR ? "v" : first >= REG_TTMP ? "ttmp" : "s";
    unsigned number = first - (first >= REG_VGPR ? REG_VGPR : first >= REG_TTMP ? REG_TTMP : 0);
    if (first == REG_EXEC)
        text_printf(arena, text, "entry: exec%s", entry->count == 1 ? "_lo" : "");
    else if (first == REG_FLAT_SCRATCH)
        text_printf(arena, text, "entry: flat_scratch");
    else if (entry->count == 1)
        text_printf(arena, text, "entry: %s%u", file, number);
    else
        text_printf(arena, text, "entry: %s[%u:%u]", file, number, number + entry->count - 1);
    if (entry->width < 32)
        text_printf(arena, text, " bits %u-%u", entry->shift, entry->shift + entry->width - 1U);
    text_printf(arena, text, " = %s", value_names[entry->value]);
    if (entry->value == ENTRY_KERNARGS)
        text_printf(arena, text, " from offset %u", entry->kernarg_offset);
    text_printf(arena, text, "\n");
}

void kernel_describe(struct arena *arena, text_buffer *text, const struct kernel *kernel,
                     const struct target *target)
{
    const struct kernel_metadata *metadata = kernel_metadata(kernel);
    describe_fields(arena, text, "descriptor", &kernel->descriptor);
    describe_fields(arena, text, "metadata", &metadata->fields);
    if (metadata->failure)
        text_printf(arena, text, "metadata: cannot be read: %s\n", metadata->failure);
    FOR_EACH(const struct kernel_argument, argument, &metadata->arguments)
        describe_argument(arena, text, argument);
    struct entry_registers registers;
    if (!kernel_entry_registers(kernel, target, &registers))
        text_printf(arena, text, "entry: not known\n");
    for (unsigned i = 0; i < registers.count; i++)
        describe_register(arena, text, &registers.items[i]);
}

bool declares_dynamic_lds(const struct kernel_metadata *metadata)
{
    FOR_EACH(const struct kernel_argument, argument, &metadata->arguments)
        if (!strcmp(argument->kind, "dynamic_shared_pointer") ||
            !strcmp(argument->kind, "hidden_dynamic_lds_size"))
            return true;
    return false;
}
