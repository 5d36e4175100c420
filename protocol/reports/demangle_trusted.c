/* libiberty, unlike the C++ library of Debian 12, knows `_Float16` and `__bf16`. This is a file of
 * its own so that the shared library, which does not call it, does not link libiberty. */
#include <libiberty/demangle.h>

#include "base/text.h"
#include "protocol/reports/demangle.h"

struct demangling {
    const char *name;
    char *answer;
    size_t length;
    struct guard guard;
};

/* A name may refer to its own parts, and so double in length with every few bytes. */
static void add_piece(const char *piece, size_t length, void *data)
{
    struct demangling *demangling = data;
    if (length > LONGEST_DEMANGLED - demangling->length)
        guard_stop(&demangling->guard, STOP_CANCELLED);
    memcpy(demangling->answer + demangling->length, piece, length);
    demangling->length += length;
}

static void demangle(void *data)
{
    struct demangling *demangling = data;
    if (!cplus_demangle_v3_callback(demangling->name, DMGL_PARAMS | DMGL_NO_RECURSE_LIMIT,
                                    add_piece, demangling))
        demangling->length = 0;
}

void demangle_trusted(const char *name, char *answer)
{
    struct demangling demangling = {.name = name, .answer = answer};
    enum stop stop = guard_run(&demangling.guard, demangle, &demangling);
    answer[stop == STOP_NONE ? demangling.length : 0] = '\0';
}
