#include "model/launch.h"

const char *launch_set_workgroup(struct launch *launch, const int64_t *sizes, size_t count)
{
    if (count < 1 || count > COUNT_OF(launch->workgroup))
        return "takes one to three sizes";
    int64_t items = 1;
    for (size_t i = 0; i < count; i++) {
        if (sizes[i] < 1)
            return "takes whole numbers of at least 1";
        if (sizes[i] > MAX_WORKGROUP_SIZE / items)
            return "is limited to 1024 work-items in all";
        items *= sizes[i];
    }
    for (size_t i = 0; i < COUNT_OF(launch->workgroup); i++)
        launch->workgroup[i] = i < count ? (uint16_t)sizes[i] : 1;
    return NULL;
}

const char *launch_set_lds(struct launch *launch, int64_t bytes)
{
    if (bytes < 0 || bytes > MAX_LDS_SIZE)
        return "takes a number of bytes from 0 to 327680";
    launch->states_lds = true;
    launch->lds = (uint32_t)bytes;
    return NULL;
}

/* Decimal, after any blanks; otherwise NOT_A_SIZE. A huge number stays huge. */
static int64_t size_in(struct span text)
{
    int64_t size = NOT_A_SIZE;
    for (size_t i = 0; i < text.length; i++) {
        char digit = text.data[i];
        if (size == NOT_A_SIZE && (digit == ' ' || digit == '\t'))
            continue;
        if (digit < '0' || digit > '9')
            return NOT_A_SIZE;
        if (size < INT32_MAX)
            size = (size == NOT_A_SIZE ? 0 : 10 * size) + (digit - '0');
    }
    return size;
}

const char *launch_parse_workgroup(struct launch *launch, struct span text)
{
    int64_t sizes[COUNT_OF(launch->workgroup) + 1];
    size_t count = 0;
    for (size_t start = 0, end = 0; end <= text.length && count < COUNT_OF(sizes); end++) {
        if (end < text.length && text.data[end] != ',')
            continue;
        sizes[count] = size_in((struct span){text.data + start, end - start});
        if (sizes[count++] == NOT_A_SIZE)
            return "takes X[,Y[,Z]] in decimal, such as 256 or 16,16";
        start = end + 1;
    }
    return launch_set_workgroup(launch, sizes, count);
}

const char *launch_parse_lds(struct launch *launch, struct span text)
{
    return launch_set_lds(launch, size_in(text));
}
