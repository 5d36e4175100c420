#include "base/pages.h"

#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

void pages_prefer_huge(void *block, size_t size)
{
    enum {
        WORTHWHILE = 2 << 20
    };
    if (size < WORTHWHILE)
        return;
    /* To the block's very ends: advice for a part splits its mapping, which realloc must copy. */
    size_t before = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    (void)madvise((char *)block - before, before + malloc_usable_size(block), MADV_HUGEPAGE);
}

void pages_forget(struct span mapping, struct span part)
{
    uintptr_t offset = (uintptr_t)part.data - (uintptr_t)mapping.data;
    if (offset >= mapping.length || part.length > mapping.length - offset)
        return;
    size_t before = offset % (size_t)sysconf(_SC_PAGESIZE);
    (void)madvise((char *)part.data - before, before + part.length, MADV_DONTNEED);
}
