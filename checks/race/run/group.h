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
};

struct group {
    uint16_t size[3];
    uint32_t items, waves;
    enum group_source source;
    uint32_t fixed_lds, lds; /* The kernel's own bytes, and all that a run may use. */
    bool may_have_rows;      /* The kernel is given ids for y or z, and is taken not to use them. */
    bool may_overflow;       /* Nothing says whether there is any LDS past its own. */
};

/* Returns NULL, or why the size is not known. */
const char *group_of(const struct analysis *analysis, struct launch launch, struct group *group);

/* Goes on to the next smaller power of two. */
void group_reduce(struct group *group, unsigned wave_size);

#endif
