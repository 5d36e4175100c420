/* A limit on the memory that one thread takes for one piece of work. Arenas and unpacked code
 * count towards it, and JSON values if the program gives jansson an allocator that counts them. It
 * lives with the thread, since that allocator takes no context. */
#ifndef WAVELINT_BASE_BUDGET_H
#define WAVELINT_BASE_BUDGET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct budget {
    int64_t limit;      /* In bytes; 0 for none. */
    int64_t used, peak; /* Freeing an older block can take `used` below 0. */
    bool exceeded;      /* It stays so, whatever is freed. */
};

/* Holds this thread to the budget from now on, or to none if it is NULL. */
void budget_use(struct budget *budget);

/* Whether `more` bytes may be allocated. If not, the budget is exceeded. */
bool budget_allows(size_t more);

/* For a block from malloc, or NULL: after allocating it, and before freeing it. */
void budget_add(void *block);
void budget_remove(void *block);

/* malloc and free, with all of the above. */
void *budget_malloc(size_t size);
void budget_free(void *block);

#endif
