/* MIR has no descriptor yet, but already holds some of what the metadata will say. */
#include "model/kernel.h"

#include "readers/mir/reader.h"

static void set_field(struct kernel_fields *fields, enum kernel_field field, struct span text)
{
    int64_t value;
    if (span_integer(text, &value) && value >= 0 && value <= UINT32_MAX)
        kernel_set(fields, field, (uint32_t)value);
}

const struct kernel *mir_record_kernel(struct mir_reader *reader,
                                       const struct mir_function *function, const char *name)
{
    struct kernel_fields fields = {0};
    set_field(&fields, KERNEL_LDS_SIZE, function->lds_size);
    struct span range =
        module_attribute(&reader->module, reader->source, "\"amdgpu-flat-work-group-size\"=\"");
    if (range.length && cut_through(&range, ","))
        set_field(&fields, KERNEL_MAX_WORKGROUP_SIZE, span_trimmed(range));
    struct span sizes = module_attachment(&reader->module, reader->source, "!reqd_work_group_size");
    cut_through(&sizes, "{");
    for (unsigned i = 0; i < 3; i++) {
        cut_item(&sizes, " "); /* The type. */
        set_field(&fields, KERNEL_WORKGROUP_SIZE_X + i, cut_item(&sizes, ",}"));
    }
    if (!fields.stated)
        return NULL;
    struct kernel *kernel = ARENA_NEW(reader->arena, struct kernel, 1);
    kernel->name = name;
    kernel->metadata = ARENA_NEW(reader->arena, struct metadata_table, 1);
    *kernel->metadata = (struct metadata_table){.arena = reader->arena, .unlisted.fields = fields};
    return kernel;
}
