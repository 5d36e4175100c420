/* libiberty's demangler allocates nothing, so it can be left at any time. It is linked statically
 * and, unlike the C++ library of Debian 12, knows `_Float16` and `__bf16`. */
#include "protocol/terminal/names.h"

#include <libiberty/demangle.h>

#include "base/text.h"

enum {
    LONGEST_MANGLED = 4096, /* It bounds the demangler's use of the stack. */
    LONGEST_DEMANGLED = 1 << 16,
    FEW_REFERENCES = 20, /* Each ends in an underscore, and at most doubles the name. */
    MOST_LEVELS = 4,     /* Of brackets, in a name that is abridged. */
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

/* NULL if it fails. */
static const char *try_demangling(struct arena *arena, const char *name)
{
    struct demangling demangling = {.arena = arena, .name = name};
    guard_run(&demangling.guard, demangle, &demangling);
    return demangling.succeeded ? demangling.text.items : NULL;
}

/* The demangler searches a pack expansion before it writes any of it, so nothing would stop it in
 * one that doubles. It is first given the name with a pointer or a minus in place of each. */
static bool has_modest_packs(struct arena *arena, const char *name)
{
    text_buffer plain = {0};
    unsigned references = 0;
    for (const char *at = name; *at; at++) {
        bool of_type = !strncmp(at, "Dp", 2);
        bool of_value = !strncmp(at, "sp", 2) || !strncmp(at, "sZ", 2);
        references += *at == '_';
        text_append(arena, &plain,
                    of_type || of_value ? span_of(of_type ? "P" : "ng") : (struct span){at, 1});
        at += of_type || of_value;
    }
    return references <= FEW_REFERENCES || try_demangling(arena, plain.items);
}

const char *demangled(struct arena *arena, const char *name)
{
    if (strncmp(name, "_Z", 2) != 0 || strlen(name) > LONGEST_MANGLED ||
        !has_modest_packs(arena, name))
        return name;
    const char *readable = try_demangling(arena, name);
    return readable ? readable : name;
}

/* Leaves out what lies in more than `levels` brackets. */
static const char *abridged(struct arena *arena, const char *name, unsigned levels)
{
    text_buffer text = {0};
    unsigned depth = 0;
    for (const char *at = name; *at; at++) {
        depth -= depth && strchr(">)", *at);
        if (depth <= levels)
            text_append(arena, &text, (struct span){at, 1});
        if (strchr("<(", *at) && depth++ == levels && !strchr(">)", at[1]))
            text_append(arena, &text, span_of("..."));
    }
    return depth ? name : text.items; /* An operator's name upsets the count. */
}

/* Template arguments tell a kernel from its siblings, so its parameters go first. */
static const char *without_parameters(struct arena *arena, const char *name)
{
    size_t start = strlen(name);
    for (unsigned depth = 0; start && (depth || name[start - 1] == ')');) {
        start--;
        depth += (name[start] == ')') - (name[start] == '(');
        if (!depth)
            return arena_printf(arena, "%.*s(...)", (int)start, name);
    }
    return name;
}

const char *readable_name(struct arena *arena, const char *name, size_t width)
{
    const char *whole = demangled(arena, name);
    if (strlen(whole) <= width || !strpbrk(whole, "<("))
        return whole;
    const char *shown = whole = without_parameters(arena, whole);
    for (unsigned levels = MOST_LEVELS; strlen(shown) > width && levels--;)
        shown = abridged(arena, whole, levels);
    return shown;
}

const char *with_readable_names(struct arena *arena, const char *text, size_t width)
{
    text_buffer readable = {0};
    for (const char *name; (name = strstr(text, "`_Z"));) {
        struct span mangled = {name + 1, strcspn(name + 1, "`")};
        text_append(arena, &readable, (struct span){text, (size_t)(mangled.data - text)});
        text_append(arena, &readable,
                    span_of(readable_name(arena, arena_string(arena, mangled), width)));
        text = mangled.data + mangled.length;
    }
    text_append(arena, &readable, span_of(text));
    return readable.items;
}
