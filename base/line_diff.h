/* The lines in which two texts differ. */
#ifndef WAVELINT_BASE_LINE_DIFF_H
#define WAVELINT_BASE_LINE_DIFF_H

#include "base/text.h"

typedef VECTOR(struct span) line_list;

/* Lines `old` up to `old_end` become `new` up to `new_end`. They count from 0. */
struct line_change {
    uint32_t old, old_end, new, new_end;
};

typedef VECTOR(struct line_change) line_changes;

/* In order, with an unchanged line between any two. The time is linear, and the result is always
 * right, but it is the shortest only for changes such as fixes make. */
line_changes line_diff(struct arena *arena, const line_list *old, const line_list *new);

#endif
