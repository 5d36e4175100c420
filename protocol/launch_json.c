#include "protocol/launch_json.h"

static int64_t size_of(const json_t *value)
{
    return json_is_integer(value) ? json_integer_value(value) : NOT_A_SIZE;
}

const char *launch_read_workgroup(struct launch *launch, const json_t *value)
{
    if (!value)
        return NULL;
    if (!json_is_array(value) && !json_is_integer(value))
        return "takes an integer, or an array such as [16, 16]";
    int64_t sizes[COUNT_OF(launch->workgroup)];
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        sizes[i] = size_of(json_is_array(value) ? json_array_get(value, i) : value);
    return launch_set_workgroup(launch, sizes, json_is_array(value) ? json_array_size(value) : 1);
}

const char *launch_read_lds(struct launch *launch, const json_t *value)
{
    return value ? launch_set_lds(launch, size_of(value)) : NULL;
}

json_t *workgroup_json(const uint16_t sizes[3])
{
    return json_pack("[i,i,i]", sizes[0], sizes[1], sizes[2]);
}
