#include "protocol/reports/demangle.h"

#include "base/text.h"

static demangler *in_use; /* NOLINT(*-non-const-global-variables) */

void demangle_use(demangler *chosen)
{
    in_use = chosen;
}

const char *demangled(struct arena *arena, const char *name)
{
    if (!in_use || strncmp(name, "_Z", 2) != 0 || strlen(name) > LONGEST_MANGLED)
        return name;
    char answer[LONGEST_DEMANGLED + 1];
    in_use(name, answer);
    return *answer ? arena_string(arena, span_of(answer)) : name;
}
