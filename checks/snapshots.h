/* What is in flight at chosen instructions. */
#ifndef WAVELINT_CHECKS_SNAPSHOTS_H
#define WAVELINT_CHECKS_SNAPSHOTS_H

#include "checks/analysis.h"

/* One operation, unfinished on some path to `insn`. It may be listed there more than once. */
struct snapshot_entry {
    uint32_t insn;
    uint32_t operation; /* NO_INSN for what a caller left. */
    const char *counter;
    unsigned age;
    bool before_wait;   /* Before the instruction's own wait, and not after it. */
    bool holds_sources; /* And not its result. */
};

struct snapshots {
    struct arena *arena;
    const uint64_t *wanted; /* A bit for each instruction. */
    VECTOR(struct snapshot_entry) entries;
};

void take_snapshots(const struct analysis *analysis, struct snapshots *snapshots);

#endif
