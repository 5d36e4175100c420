#include "readers/text/lookalikes.h"

#include "readers/text/statement.h"

enum {
    FULL_WIDTH_OFFSET = 0xfee0, /* From `!` to `~`. */
    NOT_UTF8 = 0xfffd,
};

/* Code points are those of the Unicode Standard. */
static const struct lookalike {
    uint16_t first, last;
    char ascii; /* 0 for one that does not show. */
    const char *name;
} lookalikes[] = {
    {0x00a0, 0x00a0, ' ', "a no-break space"},
    {0x00ad, 0x00ad, 0, "a soft hyphen"},
    {0x00b4, 0x00b4, '\'', "an acute accent"},
    {0x00d7, 0x00d7, '*', "a multiplication sign"},
    {0x1680, 0x1680, ' ', "an Ogham space mark"},
    {0x2000, 0x2006, ' ', "a typographic space"},
    {0x2007, 0x2007, ' ', "a no-break figure space"},
    {0x2008, 0x200a, ' ', "a thin space"},
    {0x200b, 0x200b, 0, "a zero-width space"},
    {0x200c, 0x200c, 0, "a zero-width non-joiner"},
    {0x200d, 0x200d, 0, "a zero-width joiner"},
    {0x200e, 0x200f, 0, "a mark of text direction"},
    {0x2010, 0x2011, '-', "a typographic hyphen"},
    {0x2012, 0x2012, '-', "a figure dash"},
    {0x2013, 0x2013, '-', "an en dash"},
    {0x2014, 0x2015, '-', "an em dash"},
    {0x2018, 0x201b, '\'', "a typographic single quote"},
    {0x201c, 0x201f, '"', "a typographic double quote"},
    {0x2028, 0x2029, '\n', "a line or paragraph separator"},
    {0x202a, 0x202e, 0, "a mark of text direction"},
    {0x202f, 0x202f, ' ', "a narrow no-break space"},
    {0x205f, 0x205f, ' ', "a mathematical space"},
    {0x2060, 0x2060, 0, "a zero-width word joiner"},
    {0x2066, 0x2069, 0, "a mark of text direction"},
    {0x2212, 0x2212, '-', "a minus sign"},
    {0x2236, 0x2236, ':', "a ratio sign"},
    {0x3000, 0x3000, ' ', "an ideographic space"},
    {0x3001, 0x3001, ',', "an ideographic comma"},
    {0xfe55, 0xfe55, ':', "a small colon"},
    {0xfeff, 0xfeff, 0, "a byte order mark"},
};

/* The character at `at`: its first byte, and those that the byte announces and that are there. */
static struct span character_at(const char *at, const char *end)
{
    size_t announced = (size_t)__builtin_clz(~((uint32_t)(unsigned char)*at << 24)), length = 1;
    while (length < announced && at + length < end && continues_code_point(at[length]))
        length++;
    return (struct span){at, length};
}

static uint32_t code_point_of(struct span character)
{
    uint32_t point = (unsigned char)character.data[0];
    if (point < 0x80)
        return point;
    if (character.length < 2 || character.length > 4 || point & 0x80 >> character.length)
        return NOT_UTF8;
    point &= 0x7f >> character.length;
    for (size_t i = 1; i < character.length; i++)
        point = point << 6 | (character.data[i] & 0x3f);
    return point;
}

/* Its name is NULL if it is none. */
static struct lookalike lookalike_of(uint32_t point)
{
    if (point >= FULL_WIDTH_OFFSET + '!' && point <= FULL_WIDTH_OFFSET + '~')
        return (struct lookalike){.ascii = (char)(point - FULL_WIDTH_OFFSET),
                                  .name = "a full-width character"};
    for (size_t i = 0; i < COUNT_OF(lookalikes); i++)
        if (point >= lookalikes[i].first && point <= lookalikes[i].last)
            return lookalikes[i];
    return (struct lookalike){0};
}

size_t passes_for(char ascii, const char *at, const char *end)
{
    if (at == end)
        return 0;
    if (!(*at & 0x80))
        return *at == ascii || (ascii == ' ' && char_is_blank(*at));
    struct span character = character_at(at, end);
    struct lookalike like = lookalike_of(code_point_of(character));
    return like.name && (like.ascii ? like.ascii : ' ') == ascii ? character.length : 0;
}

size_t lookalike_length(const char *at, const char *end)
{
    if (at == end || !(*at & 0x80))
        return 0;
    struct span character = character_at(at, end);
    uint32_t point = code_point_of(character);
    return point == NOT_UTF8 || lookalike_of(point).name ? character.length : 0;
}

struct span stray_character(struct span code)
{
    const char *end = span_end(code);
    for (const char *at = code.data; at < end;) {
        unsigned char byte = (unsigned char)*at;
        if (byte > '~' || (byte < ' ' && !char_is_blank(*at) && !char_ends_line(*at)))
            return character_at(at, end);
        const char *next = byte == '"' ? past_string(at, end) : skip_spacing(at, end);
        if (next == at && span_starts_with_word(span_between(at, end), "/*"))
            break;
        at = next > at ? next : at + 1;
    }
    return (struct span){0};
}

const char *stray_character_message(struct arena *arena, struct span character)
{
    uint32_t point = code_point_of(character);
    if (point == NOT_UTF8)
        return "this byte is not UTF-8, and may be a no-break space or a dash in another encoding; "
               "retype it in ASCII";
    struct lookalike like = lookalike_of(point);
    if (!like.name)
        return arena_printf(arena, "%s (U+%04X) cannot be read here; %s",
                            point < 0xa0 ? "a control character" : "a character outside ASCII",
                            point, point < 0xa0 ? "delete it" : "retype it in ASCII");
    const char *remedy = !like.ascii         ? "delete it"
                         : like.ascii == ' ' ? "replace it with a plain space"
                         : like.ascii == '\n'
                             ? "replace it with a line feed"
                             : arena_printf(arena, "replace it with `%c`", like.ascii);
    return arena_printf(arena, "%s (U+%04X) cannot be read here; %s", like.name, point, remedy);
}
