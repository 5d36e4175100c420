/* Source: AMDGPUUsage, "Code Object V3 Metadata" and its additions for V4 and V5. YAML and
 * MessagePack are read into the same tree. */
#include "readers/kernel/metadata.h"

#include "readers/kernel/yaml_read.h"
#include "readers/text/expression.h"
#include "readers/text/spans.h"

static const struct {
    const char *key;
    enum kernel_field field;
} keys[] = {
    {".group_segment_fixed_size", KERNEL_LDS_SIZE},
    {".private_segment_fixed_size", KERNEL_SCRATCH_SIZE},
    {".uses_dynamic_stack", KERNEL_DYNAMIC_STACK},
    {".kernarg_segment_size", KERNEL_KERNARG_SIZE},
    {".kernarg_segment_align", KERNEL_KERNARG_ALIGN},
    {".wavefront_size", KERNEL_WAVE_SIZE},
    {".vgpr_count", KERNEL_VGPR_COUNT},
    {".agpr_count", KERNEL_AGPR_COUNT},
    {".sgpr_count", KERNEL_SGPR_COUNT},
    {".workgroup_processor_mode", KERNEL_WGP_MODE},
    {".max_flat_workgroup_size", KERNEL_MAX_WORKGROUP_SIZE},
};

static bool number_in_text(struct span text, uint64_t *number)
{
    if (span_is_word(text, "true") || span_is_word(text, "false")) {
        *number = span_is_word(text, "true");
        return true;
    }
    if (!text.length || !char_is_digit(text.data[0]))
        return false;
    struct expression term = expression_read_term(text, NULL);
    *number = (uint64_t)term.value;
    return term.status == EVALUATED && term.length == text.length;
}

/* A flag counts as a number, and so does a string that spells one. */
static bool number_of(msgpack_object value, uint32_t *number)
{
    uint64_t wide;
    if (value.type == MSGPACK_OBJECT_POSITIVE_INTEGER)
        wide = value.via.u64;
    else if (value.type == MSGPACK_OBJECT_BOOLEAN)
        wide = value.via.boolean;
    else if (!number_in_text(msgpack_text(value), &wide))
        return false;
    *number = (uint32_t)wide;
    return wide <= UINT32_MAX;
}

static const char *text_of(struct arena *arena, msgpack_object map, const char *key)
{
    struct span text = msgpack_text(msgpack_member(map, key));
    return text.length ? arena_string(arena, text) : "";
}

static const char *read_arguments(struct arena *arena, msgpack_object list,
                                  struct kernel_metadata *kernel)
{
    if (list.type == MSGPACK_OBJECT_NIL)
        return NULL;
    if (list.type != MSGPACK_OBJECT_ARRAY)
        return "`.args` is not a list";
    kernel->lists_arguments = true;
    for (uint32_t i = 0; i < list.via.array.size; i++) {
        arena_spend(arena, 10);
        msgpack_object map = list.via.array.ptr[i], align = msgpack_member(map, ".pointee_align");
        kernel->is_opencl |= msgpack_text(msgpack_member(map, ".type_name")).length != 0;
        struct kernel_argument argument = {.kind = text_of(arena, map, ".value_kind"),
                                           .name = text_of(arena, map, ".name"),
                                           .address_space = text_of(arena, map, ".address_space")};
        if (!number_of(msgpack_member(map, ".offset"), &argument.offset) ||
            !number_of(msgpack_member(map, ".size"), &argument.size) ||
            argument.size > UINT32_MAX - argument.offset ||
            (align.type != MSGPACK_OBJECT_NIL && !number_of(align, &argument.pointee_align)))
            return arena_printf(arena, "argument %u has no valid offset, size or alignment", i);
        *VECTOR_PUSH(arena, &kernel->arguments) = argument;
    }
    return NULL;
}

static bool read_workgroup_size(msgpack_object list, struct kernel_fields *fields)
{
    if (list.type != MSGPACK_OBJECT_ARRAY || list.via.array.size != 3)
        return list.type == MSGPACK_OBJECT_NIL;
    uint32_t sizes[3];
    for (unsigned i = 0; i < 3; i++)
        if (!number_of(list.via.array.ptr[i], &sizes[i]))
            return false;
    /* Three zeros are the documented default, and require nothing. */
    for (unsigned i = 0; i < 3 && (sizes[0] || sizes[1] || sizes[2]); i++)
        kernel_set(fields, KERNEL_WORKGROUP_SIZE_X + i, sizes[i]);
    return true;
}

static const char *read_kernel(struct arena *arena, msgpack_object map,
                               struct kernel_metadata *kernel)
{
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        msgpack_object value = msgpack_member(map, keys[i].key);
        uint32_t number;
        if (number_of(value, &number))
            kernel_set(&kernel->fields, keys[i].field, number);
        else if (value.type != MSGPACK_OBJECT_NIL)
            return arena_printf(arena, "`%s` is not a number of 32 bits", keys[i].key);
    }
    if (!read_workgroup_size(msgpack_member(map, ".reqd_workgroup_size"), &kernel->fields))
        return "`.reqd_workgroup_size` is not three numbers";
    return read_arguments(arena, msgpack_member(map, ".args"), kernel);
}

/* A fault in one kernel's entry leaves the others readable. */
static const char *read_kernels(struct metadata_table *table, msgpack_object root)
{
    struct arena *arena = table->arena;
    msgpack_object list = msgpack_member(root, "amdhsa.kernels");
    if (list.type != MSGPACK_OBJECT_ARRAY)
        return "it has no list `amdhsa.kernels`";
    const char *unnamed = NULL;
    for (uint32_t i = 0; i < list.via.array.size; i++) {
        arena_spend(arena, 10);
        msgpack_object map = list.via.array.ptr[i];
        struct span name = span_of(text_of(arena, map, ".symbol"));
        if (!name.length) {
            unnamed = "a kernel has no `.symbol`";
            continue;
        }
        if (name.length > 3 && !strcmp(span_end(name) - 3, ".kd"))
            name.length -= 3;
        size_t before = table->kernels.count;
        struct kernel_metadata *kernel =
            name_table_get(arena, &table->kernels, name, sizeof *kernel);
        const char *failure = table->kernels.count == before ? "it lists this kernel twice"
                                                             : read_kernel(arena, map, kernel);
        if (failure)
            *kernel = (struct kernel_metadata){.failure = failure};
    }
    return unnamed;
}

static const char *parse_msgpack(struct metadata_table *table, struct span bytes)
{
    struct arena *tree = arena_child(table->arena);
    msgpack_object root = msgpack_read(tree, bytes);
    const char *failure =
        root.type == MSGPACK_OBJECT_NIL ? "its MessagePack is damaged" : read_kernels(table, root);
    arena_free(tree);
    return failure;
}

/* Up to a comment of the assembler or of YAML. */
static struct span without_comment(struct span line)
{
    char quote = 0;
    for (size_t i = 0; i < line.length; i++) {
        char c = line.data[i], before = (char)(i ? line.data[i - 1] : ' ');
        if (quote == '"' && c == '\\')
            i++;
        else if (quote)
            quote = (char)(c == quote ? 0 : quote);
        else if ((c == '"' || c == '\'') && (char_is_blank(before) || strchr("[{,'", before)))
            quote = c;
        else if (c == ';' || (c == '#' && char_is_blank(before)))
            line.length = i;
        else if (c == '/' && before == '/')
            line.length = i - 1;
    }
    while (line.length && char_is_blank(line.data[line.length - 1]))
        line.length--;
    return line;
}

static const char *parse_yaml(struct metadata_table *table, struct span block)
{
    struct arena *tree = arena_child(table->arena);
    text_buffer text = {0};
    text_append(tree, &text, span_of(""));
    while (block.length) {
        arena_spend(tree, 1);
        text_append(tree, &text, without_comment(cut_line(&block)));
        text_append(tree, &text, span_of("\n"));
    }
    msgpack_object root;
    const char *failure = yaml_read(tree, (struct span){text.items, text.count}, &root);
    failure = failure ? arena_string(table->arena, span_of(failure)) : read_kernels(table, root);
    arena_free(tree);
    return failure;
}

void metadata_add(struct arena *arena, struct metadata_table **table, enum metadata_format format,
                  struct span bytes)
{
    if (!*table) {
        *table = ARENA_NEW(arena, struct metadata_table, 1);
        (*table)->arena = arena;
    }
    if (format == METADATA_UNCLOSED)
        (*table)->unlisted.failure = "its block has no end";
    else if (format == METADATA_VERSION_2)
        (*table)->unlisted.failure = "that of code object version 2 is not supported";
    else
        *VECTOR_PUSH(arena, &(*table)->documents) =
            (struct metadata_document){bytes, format == METADATA_YAML ? parse_yaml : parse_msgpack};
}
