#include "base/budget.h"

#include <malloc.h>

static _Thread_local struct budget *current; /* NOLINT(*-non-const-global-variables) */

void budget_use(struct budget *budget)
{
    current = budget;
}

bool budget_allows(size_t more)
{
    if (!current || !current->limit)
        return true;
    int64_t left = current->limit - current->used;
    current->exceeded |= left < 0 || more > (uint64_t)left;
    return !current->exceeded;
}

/* With malloc's own word, which matters for small values. */
static int64_t size_of(void *block)
{
    return (int64_t)(malloc_usable_size(block) + sizeof(size_t));
}

void budget_add(void *block)
{
    if (!current || !block)
        return;
    current->used += size_of(block);
    if (current->used > current->peak)
        current->peak = current->used;
}

void budget_remove(void *block)
{
    if (current && block)
        current->used -= size_of(block);
}

void *budget_malloc(size_t size)
{
    void *block = budget_allows(size) ? malloc(size) : NULL;
    budget_add(block);
    return block;
}

void budget_free(void *block)
{
    budget_remove(block);
    free(block);
}
