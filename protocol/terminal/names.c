/* libiberty's demangler allocates nothing, so it can be left at any time. It is linked statically
 * and, unlike the C++ library of Debian 12, knows `_Float16` and `__bf16`. */
#include "protocol/terminal/names.h"

#include <libiberty/demangle.h>

#include "base/text.h"

enum {
    LONGEST_MANGLED = 4096, /* It bounds the demangler's use of the stack. */
    LONGEST_DEMANGLED = 1 << 16,
};

struct demangling {
    struct arena *arena;
    const char *name;
    struct guard guard;
    text_buffer text;
    bool succeeded;
};

/* A name may refer to its own parts, and so double in length with every few bytes. */
static void add_piece(const char *piece, size_t length, void *data)
{
    struct demangling *demangling = data;
    if (demangling->text.count > LONGEST_DEMANGLED)
        guard_stop(&demangling->guard, STOP_CANCELLED);
    text_append(demangling->arena, &demangling->text, (struct span){piece, length});
}

static void demangle(void *data)
{
    struct demangling *demangling = data;
    demangling->succeeded = cplus_demangle_v3_callback(
        demangling->name, DMGL_PARAMS | DMGL_NO_RECURSE_LIMIT, add_piece, demangling);
}

const char *demangled(struct arena *arena, const char *name)
{
    if (strncmp(name, "_Z", 2) != 0 || strlen(name) > LONGEST_MANGLED)
        return name;
    struct demangling demangling = {.arena = arena, .name = name};
    guard_run(&demangling.guard, demangle, &demangling);
    return demangling.succeeded ? demangling.text.items : name;
}
