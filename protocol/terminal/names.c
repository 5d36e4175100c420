#include "protocol/terminal/names.h"

#include "base/text.h"
#include "protocol/reports/demangle.h"

enum {
    MOST_LEVELS = 4 /* Of brackets, in a name that is abridged. */
};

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
