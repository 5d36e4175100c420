/* Adds modifiers to an instruction's text, where the assembler expects them. */
#include <strings.h>

#include "readers/syntax/scanner.h"

/* The assembler wants these after any other modifier that a fix adds. */
static const char trailing_modifiers[] = "scope r128 a16 tfe lwe da d16 lds wait_vm_vsrc";

/* The next name that starts an operand or a modifier, rather than continue an expression. */
static struct span next_item(struct scanner *scanner)
{
    bool continues = false;
    for (char c = scan_peek(scanner); scanner->at < scanner->end; c = scan_peek(scanner)) {
        struct span name = scan_name(scanner);
        if (name.length && !continues)
            return name;
        continues = !name.length && c != ',' && c != ']' && c != ')';
        scanner->at += !name.length;
    }
    return scan_since(scanner, scanner->at);
}

static bool same_name(struct span a, struct span b)
{
    return a.length == b.length && !strncasecmp(a.data, b.data, a.length);
}

/* The bytes that the modifier `name` replaces: its earlier self, or none where it belongs. */
static struct span place_for(struct span text, struct span name)
{
    struct scanner scanner = {.at = text.data, .end = span_end(text)};
    const char *before = NULL;
    scan_name(&scanner);
    for (struct span item = next_item(&scanner); item.length; item = next_item(&scanner)) {
        bool denies = span_starts_with_word(item, "no") &&
                      same_name(span_between(item.data + 2, span_end(item)), name);
        if (scan_accept(&scanner, ':'))
            scanner.at += expression_read(span_between(scanner.at, scanner.end), NULL).length;
        if (denies || same_name(item, name))
            return scan_since(&scanner, item.data);
        if (!before && word_index(trailing_modifiers, item) >= 0)
            before = item.data;
    }
    return (struct span){before ? before : scanner.end, 0};
}

const char *syntax_with_modifiers(struct arena *arena, struct span text, const char *modifiers)
{
    while (text.length && char_is_blank(text.data[text.length - 1]))
        text.length--;
    for (modifiers += strspn(modifiers, " "); *modifiers; modifiers += strspn(modifiers, " ")) {
        struct span modifier = {modifiers, strcspn(modifiers, " ")};
        struct span place = place_for(text, (struct span){modifiers, strcspn(modifiers, " :")});
        bool last = place.data == span_end(text);
        text_buffer result = {0};
        text_append(arena, &result, span_between(text.data, place.data));
        text_append(arena, &result, span_of(last ? " " : ""));
        text_append(arena, &result, modifier);
        text_append(arena, &result, span_of(last || place.length ? "" : " "));
        text_append(arena, &result, span_between(span_end(place), span_end(text)));
        text = (struct span){result.items, result.count};
        modifiers += modifier.length;
    }
    return arena_string(arena, text);
}
