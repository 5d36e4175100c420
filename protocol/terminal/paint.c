#include "protocol/terminal/paint.h"

#include <wchar.h>

/* One character of the input and how it is shown. */
struct glyph {
    size_t size, width;
    char escape[16]; /* Empty when the character stands for itself. */
};

/* Unicode's Bidi_Control characters, which make a line read differently from how it is stored. */
static bool reorders_text(wchar_t character)
{
    return character == 0x061C || character == 0x200E || character == 0x200F ||
           (character >= 0x202A && character <= 0x202E) ||
           (character >= 0x2066 && character <= 0x2069);
}

static struct glyph first_glyph(const char *text, size_t length)
{
    unsigned char byte = (unsigned char)*text;
    if (byte >= ' ' && byte <= '~')
        return (struct glyph){.size = 1, .width = 1};

    struct glyph glyph = {.size = 1};
    wchar_t character = 0;
    size_t size = mbrtowc(&character, text, length, &(mbstate_t){0});
    if (byte == '\t') {
        snprintf(glyph.escape, sizeof glyph.escape, "    ");
    } else if (size < 2 || size > length) {
        snprintf(glyph.escape, sizeof glyph.escape, "\\x%02x", byte);
    } else if (wcwidth(character) < 0 || reorders_text(character)) {
        glyph.size = size;
        snprintf(glyph.escape, sizeof glyph.escape, "\\u{%x}", (unsigned)character);
    } else {
        return (struct glyph){.size = size, .width = (size_t)wcwidth(character)};
    }
    glyph.width = strlen(glyph.escape);
    return glyph;
}

void paint(const struct terminal *terminal, enum style style, struct span text)
{
    static const char *const codes[] = {
        [STYLE_STRONG] = "1",     [STYLE_FRAME] = "1;34", [STYLE_ERROR] = "1;31",
        [STYLE_WARNING] = "1;33", [STYLE_NOTE] = "1;36",  [STYLE_ADDED] = "32",
        [STYLE_REMOVED] = "31",
    };
    bool coloured = terminal->colour && style != STYLE_PLAIN && text.length;
    if (coloured)
        fprintf(terminal->stream, "\033[%sm", codes[style]);
    for (size_t at = 0; at < text.length;) {
        struct glyph glyph = first_glyph(text.data + at, text.length - at);
        if (glyph.escape[0])
            fputs(glyph.escape, terminal->stream);
        else
            fwrite(text.data + at, 1, glyph.size, terminal->stream);
        at += glyph.size;
    }
    if (coloured)
        fputs("\033[0m", terminal->stream);
}

void print_source(FILE *stream, bool on_terminal, struct span text)
{
    const char *start = text.data, *end = text.data + text.length;
    for (const char *at = start; on_terminal && at < end; at++) {
        if (*at != '\t' && *at != '\n' && (*at != '\r' || at + 1 == end || at[1] != '\n'))
            continue;
        paint(&(struct terminal){stream, false}, STYLE_PLAIN,
              (struct span){start, (size_t)(at - start)});
        fputc(*at, stream);
        start = at + 1;
    }
    if (on_terminal)
        paint(&(struct terminal){stream, false}, STYLE_PLAIN,
              (struct span){start, (size_t)(end - start)});
    else
        fwrite(text.data, 1, text.length, stream);
}

size_t paint_width(struct span text)
{
    size_t width = 0;
    for (size_t at = 0; at < text.length;) {
        struct glyph glyph = first_glyph(text.data + at, text.length - at);
        width += glyph.width;
        at += glyph.size;
    }
    return width;
}
