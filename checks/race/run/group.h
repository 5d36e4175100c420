/* The work-group that a kernel is run with. */
#ifndef WAVELINT_CHECKS_RACE_RUN_GROUP_H
#define WAVELINT_CHECKS_RACE_RUN_GROUP_H

#include "checks/analysis.h"

enum {
    MAX_WAVES = MAX_WORKGROUP_SIZE / 32,
    GRID_GROUPS = 1024, /* In each dimension. */
};

enum group_source {
    GROUP_STATED,
    GROUP_LARGEST, /* The most that the kernel allows. */
    GROUP_REDUCED, /* Less, since the kernel was evidently not written for that. */
    GROUP_UNKNOWN,
};

struct group {
    uint16_t size[3];
    uint32_t items, waves;
    enum group_source source;
    uint32_t fixed_lds, lds; /* The kernel's own bytes, and all that a run may use. */
    uint32_t granule;        /* Of LDS. */
    uint32_t allocated_lds;  /* `lds`, in whole granules; 0 if the launch is stated to have none. */
    uint32_t most_lds;       /* That any launch has. */
    bool may_have_rows;      /* The kernel is given ids for y or z, and is taken not to use them. */
    bool has_default_bound;  /* Its largest size is what the compiler allows where none is set. */
    bool may_overflow;       /* Nothing says whether there is any LDS past its own. */
};

static inline uint32_t in_granules(const struct group *group, uint32_t bytes)
{
    return min_unsigned(round_up(bytes, group->granule), group->most_lds);
}

/* Lanes that go this far from an allocation are taken to be sent there on purpose. */
static inline uint32_t far_past(uint32_t allocation)
{
    return max_unsigned(2 * allocation, 1 << 15);
}

/* Returns NULL, or why the size is not known. The group then has the largest that there is. */
const char *group_of(const struct analysis *analysis, struct launch launch, struct group *group);

/* Makes it one row of that many work-items. */
void group_resize(struct group *group, uint32_t items, unsigned wave_size);

/* Goes on to the next smaller power of two. */
void group_reduce(struct group *group, unsigned wave_size);

#endif
