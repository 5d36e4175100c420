/* A fix inserts a few lines or rewrites one, so after each difference the nearest pair of equal
 * lines is taken. */
#include "base/line_diff.h"

#include "base/bits.h"

enum {
    MAX_SKIPPED_LINES = 64
};

struct versions {
    const line_list *old, *new;
};

static bool agree(struct versions texts, uint32_t old, uint32_t new)
{
    if (old >= texts.old->count || new >= texts.new->count)
        return old == texts.old->count && new == texts.new->count;
    return span_equals(texts.old->items[old], texts.new->items[new]);
}

static struct line_change change_at(struct versions texts, uint32_t old, uint32_t new)
{
    /* No fix deletes a line, so at least as many come as go. */
    for (uint32_t added = 1; added <= MAX_SKIPPED_LINES; added++)
        for (uint32_t removed = 0; removed <= added; removed++)
            if (agree(texts, old + removed, new + added))
                return (struct line_change){old, old + removed, new, new + added};
    return (struct line_change){old, min_unsigned(old + MAX_SKIPPED_LINES, texts.old->count), new,
                                min_unsigned(new + MAX_SKIPPED_LINES, texts.new->count)};
}

line_changes line_diff(struct arena *arena, const line_list *old, const line_list *new)
{
    struct versions texts = {old, new};
    line_changes changes = {0};
    struct line_change *open = NULL; /* Until an unchanged line follows it. */
    for (uint32_t from = 0, to = 0; from < old->count || to < new->count;) {
        if (agree(texts, from, to)) {
            open = NULL;
            from++;
            to++;
            continue;
        }
        struct line_change change = change_at(texts, from, to);
        if (!open) {
            open = VECTOR_PUSH(arena, &changes);
            *open = change;
        }
        open->old_end = from = change.old_end;
        open->new_end = to = change.new_end;
    }
    return changes;
}
