/* What the user says of a launch, where the kernel's record leaves it open. */
#ifndef WAVELINT_MODEL_LAUNCH_H
#define WAVELINT_MODEL_LAUNCH_H

#include "base/text.h"

enum {
    MAX_WORKGROUP_SIZE = 1024,
    MAX_LDS_SIZE = 320 * 1024, /* gfx1250's */
    NOT_A_SIZE = -1,           /* Stands for a value that is no number. */
};

struct launch {
    uint16_t workgroup[3]; /* All 0 if not stated; otherwise each is at least 1. */
    bool states_lds;
    uint32_t lds; /* Bytes that the launch adds to the kernel's own. */
};

/* `launch`, with what it leaves open taken from `fallback`. */
static inline struct launch launch_or(struct launch launch, struct launch fallback)
{
    struct launch merged = launch.workgroup[0] ? launch : fallback;
    merged.states_lds = launch.states_lds || fallback.states_lds;
    merged.lds = launch.states_lds ? launch.lds : fallback.lds;
    return merged;
}

static inline bool launch_is_stated(struct launch launch)
{
    return launch.workgroup[0] || launch.states_lds;
}

/* Each returns NULL, or a refusal that follows the name of the option, such as `takes ...`. */
const char *launch_set_workgroup(struct launch *launch, const int64_t *sizes, size_t count);
const char *launch_set_lds(struct launch *launch, int64_t bytes);
const char *launch_parse_workgroup(struct launch *launch, struct span text);
const char *launch_parse_lds(struct launch *launch, struct span text);

#endif
