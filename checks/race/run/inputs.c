/* Sources: AMDGPUUsage, "Code Object V5 Metadata", for the hidden arguments; the HSA runtime's
 * hsa_kernel_dispatch_packet_t and amd_queue_t. */
#include "checks/race/run/inputs.h"

#include "model/kernel.h"
#include "model/semantics/lanes.h"

enum {
    USUAL_VALUE = 4096, /* A multiple of any tile, and enough to fill a work-group. */
    LARGEST_VALUE = 1 << 20,
    LDS_ALIGNMENT = 256,
    PACKET_GROUP_SIZE = 4,
    PACKET_GRID_SIZE = 12,
    PACKET_LDS_SIZE = 28,
    QUEUE_SHARED_APERTURE = 0x40,
};

static bool holds(const struct kernel_argument *argument, uint32_t offset)
{
    return argument->offset < offset + 4 && offset < (uint64_t)argument->offset + argument->size;
}

static bool is_lds_pointer(const struct kernel_argument *argument)
{
    return !strcmp(argument->kind, "dynamic_shared_pointer");
}

/* Each such argument gets an equal share of what the kernel leaves. */
static uint32_t lds_pointer(const struct inputs *inputs, const struct kernel_metadata *metadata,
                            const struct kernel_argument *wanted)
{
    uint32_t before = 0, count = 0;
    FOR_EACH(const struct kernel_argument, argument, &metadata->arguments) {
        count += is_lds_pointer(argument);
        before += is_lds_pointer(argument) && argument < wanted;
    }
    uint32_t first = (inputs->group->fixed_lds + LDS_ALIGNMENT - 1) & -LDS_ALIGNMENT;
    uint32_t rest = inputs->group->lds > first ? inputs->group->lds - first : 0;
    return first + before * (rest / max_unsigned(count, 1) & -16U);
}

static uint32_t dimensions_of(const struct group *group)
{
    return group->size[2] > 1 ? 3 : group->size[1] > 1 ? 2 : 1;
}

static uint32_t hidden_value(const struct group *group, const char *kind)
{
    unsigned axis = (unsigned)(kind[strlen(kind) - 1] - 'x');
    if (strstr(kind, "_group_size_") && axis < 3)
        return group->size[axis];
    if (strstr(kind, "_block_count_"))
        return GRID_GROUPS;
    if (strstr(kind, "_grid_dims"))
        return dimensions_of(group);
    if (strstr(kind, "_dynamic_lds_size"))
        return group->lds - group->fixed_lds;
    return strstr(kind, "_shared_base") ? SHARED_APERTURE : 0;
}

static void describe_argument(const struct inputs *inputs, struct run_input *input)
{
    uint32_t offset = (uint32_t)input->key, fixed = 0;
    input->kind = INPUT_ARGUMENT;
    if (!inputs->kernel)
        return;
    const struct kernel_metadata *metadata = kernel_metadata(inputs->kernel);
    arena_spend(inputs->arena, metadata->arguments.count);
    FOR_EACH(const struct kernel_argument, argument, &metadata->arguments) {
        if (!holds(argument, offset))
            continue;
        bool is_high = argument->offset < offset;
        if (!strcmp(argument->kind, "by_value")) {
            input->usual =
                is_high && argument->size == 8 && inputs->for_barriers ? 0 : input->usual;
            continue;
        }
        input->kind = INPUT_FIXED;
        if (is_lds_pointer(argument)) {
            fixed = lds_pointer(inputs, metadata, argument);
            input->kind = INPUT_ARGUMENT;
            input->is_pointer = input->is_lds_pointer = true;
        } else if (!strncmp(argument->kind, "hidden_", strlen("hidden_"))) {
            fixed |= is_high
                         ? 0
                         : hidden_value(inputs->group, argument->kind) << argument->offset % 4 * 8;
        } else {
            fixed = is_high ? INPUTS_BUFFERS + (uint32_t)(argument - metadata->arguments.items) : 0;
            input->kind = INPUT_ARGUMENT;
            input->is_pointer = true;
        }
        input->usual = fixed;
    }
}

static uint32_t packet_word(const struct group *group, uint32_t offset)
{
    if (offset - PACKET_GRID_SIZE < 12)
        return (uint32_t)GRID_GROUPS * group->size[(offset - PACKET_GRID_SIZE) / 4];
    switch (offset) {
    case 0:
        return dimensions_of(group) << 16;
    case PACKET_GROUP_SIZE:
        return group->size[0] | (uint32_t)group->size[1] << 16;
    case PACKET_GROUP_SIZE + 4:
        return group->size[2];
    default:
        return offset == PACKET_LDS_SIZE ? group->lds : 0;
    }
}

struct run_input *input_at(struct inputs *inputs, uint64_t key)
{
    struct run_input *input = name_table_find(inputs->arena, &inputs->by_key, BYTES_OF(key));
    if (input)
        return input;
    uint64_t *kept = ARENA_NEW(inputs->arena, uint64_t, 1);
    *kept = key;
    input = name_table_get(inputs->arena, &inputs->by_key, BYTES_OF(*kept), sizeof *input);
    *input = (struct run_input){.key = key,
                                .number = inputs->list.count,
                                .usual = USUAL_VALUE,
                                .most = LARGEST_VALUE,
                                .kind = INPUT_DATA};
    *VECTOR_PUSH(inputs->arena, &inputs->list) = input;
    uint32_t space = (uint32_t)(key >> 32), offset = (uint32_t)key;
    if (space == INPUTS_KERNARG) {
        describe_argument(inputs, input);
    } else if (space == INPUTS_GROUP_ID) {
        input->kind = INPUT_ARGUMENT;
        input->usual = 0;
        input->most = GRID_GROUPS - 1;
    } else if (space == INPUTS_GUESS) {
        input->kind = INPUT_ARGUMENT;
        input->usual = 0;
        input->most = 1;
    } else if (key == input_key(INPUTS_REGISTER, 4 * REG_SCC) ||
               key == input_key(INPUTS_REGISTER, 4 * (REG_VCC + 1))) {
        input->usual = 0; /* So that one input can turn a branch. */
        input->most = 1;
    } else if (space == INPUTS_REGISTER && inputs->for_barriers) {
        input->kind = INPUT_ARGUMENT;
    } else if (space == INPUTS_DISPATCH) {
        input->kind = INPUT_FIXED;
        input->usual = packet_word(inputs->group, offset);
    } else if (key == input_key(INPUTS_QUEUE, QUEUE_SHARED_APERTURE)) {
        input->kind = INPUT_FIXED;
        input->usual = SHARED_APERTURE;
    }
    return input;
}

uint32_t input_value(const struct run_input *input, const struct input_choice *choices)
{
    while (choices && choices->input != input)
        choices = choices->earlier;
    return choices ? choices->value : input->usual;
}

const char *input_address(struct arena *arena, const struct run_input *input)
{
    return input->key >> 32 == INPUTS_KERNARG
               ? arena_printf(arena, "kernarg+0x%x", (uint32_t)input->key)
               : arena_printf(arena, "memory[0x%llx]", (unsigned long long)input->key);
}

const char *input_name(struct arena *arena, const struct inputs *inputs,
                       const struct run_input *input)
{
    uint32_t space = (uint32_t)(input->key >> 32), offset = (uint32_t)input->key;
    if (space == INPUTS_GROUP_ID)
        return arena_printf(arena, "workgroup_id_%c", 'x' + offset / 4);
    if (space == INPUTS_REGISTER)
        return reg_name(arena, offset / 4, 1, HALF_BOTH);
    if (space >= INPUTS_LDS && space < 2U * INPUTS_GROUP_ID)
        return arena_printf(arena, "lds[0x%x] after barrier %u", offset, space - INPUTS_LDS);
    const struct kernel_argument *named = NULL;
    if (inputs->kernel) {
        const struct kernel_metadata *metadata = kernel_metadata(inputs->kernel);
        FOR_EACH(const struct kernel_argument, argument, &metadata->arguments)
            if (space == INPUTS_KERNARG
                    ? !named && holds(argument, offset)
                    : space == INPUTS_BUFFERS + (argument - metadata->arguments.items))
                named = argument;
    }
    if (!named || !*named->name)
        return input_address(arena, input);
    if (space != INPUTS_KERNARG)
        return arena_printf(arena, "%s[0x%x]", named->name, offset);
    return named->offset >= offset || input->is_pointer
               ? arena_string(arena, span_of(named->name))
               : arena_printf(arena, "%s+0x%x", named->name, offset - named->offset);
}
