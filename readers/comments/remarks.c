/* A remark must not be lost to the way that it was typed, and neither prose about wavelint nor code
 * that was commented out may be taken for one. So the name and a colon suffice only where nothing
 * but marks precede them. Elsewhere the words that follow must be those of an annotation. */
#include "readers/comments/remarks.h"

#include "base/chunk.h"
#include "readers/text/lookalikes.h"
#include "readers/text/spans.h"
#include "readers/text/statement.h"

enum word_class {
    WORD_KEY = 1,
    WORD_MODE = 2,
    WORD_VERB = 4,
    WORD_VALUE = 8,
    WORD_ASSIGNED = 16, /* `=` follows. */
    WORD_RULE = 32,     /* `/` follows. */
    WORD_PLAIN = 64,    /* Letters, and none of the above. */
    WORD_NONE = 128,
    WORD_SETTING = 256,
    WORD_SCOPE = 512, /* These are plain words too. */
};

/* The last verbs are other linters' for `allow`. */
static const struct {
    unsigned class;
    const char *words[6];
} vocabulary[] = {
    {WORD_KEY, {"ordering", "scope", "failure", "space"}},
    {WORD_KEY | WORD_SETTING, {"target", "wave"}},
    {WORD_SCOPE | WORD_PLAIN, {"wavefront", "workgroup", "cluster", "agent", "system"}},
    {WORD_MODE | WORD_SETTING, {"tgsplit", "cumode"}},
    {WORD_VERB, {"fence", "allow", "ignore", "disable", "suppress"}},
    {WORD_VALUE, {"monotonic", "acquire", "release", "acq_rel", "seq_cst"}},
};

static bool is_wordy(char c)
{
    return c != '.' && c != '$' && c != '?' && char_in_name(c);
}

/* Past any characters that pass for one of `set`. */
static const char *past_any(const char *set, const char *at, const char *end)
{
    for (const char *member = set; *member;) {
        size_t length = passes_for(*member, at, end);
        at += length;
        member = length ? set : member + 1;
    }
    return at;
}

static struct span word_at(const char *at, const char *end)
{
    struct span word = {at, 0};
    while (span_end(word) < end && is_wordy(*span_end(word)))
        word.length++;
    return word;
}

/* Takes a word and the spacing around it. */
static unsigned take_class(struct span *text)
{
    const char *end = span_end(*text);
    struct span word = word_at(past_any(" ", text->data, end), end);
    *text = span_between(past_any(" ", span_end(word), end), end);
    if (!word.length)
        return !text->length || span_has_prefix(*text, "--") ? WORD_NONE : 0;
    unsigned class = span_starts_with_word(word, "gfx") ? WORD_VALUE : 0;
    for (size_t i = 0; i < COUNT_OF(vocabulary); i++)
        for (size_t k = 0; k < COUNT_OF(vocabulary[i].words) && vocabulary[i].words[k]; k++)
            class |= span_is_word(word, vocabulary[i].words[k]) ? vocabulary[i].class : 0;
    if (passes_for('=', text->data, end) || (class & WORD_KEY && passes_for(':', text->data, end)))
        class |= WORD_ASSIGNED;
    /* Without a value these are plain words. */
    if (class & WORD_ASSIGNED && (span_is_word(word, "workgroup") || span_is_word(word, "lds") ||
                                  span_is_word(word, "convention")))
        class = WORD_KEY | WORD_SETTING | WORD_ASSIGNED;
    if (passes_for('/', span_end(word), end))
        class |= WORD_RULE;
    bool letters = true;
    for (size_t i = 0; i < word.length; i++)
        letters &= !char_is_digit(word.data[i]) && word.data[i] != '_';
    return !class && letters ? WORD_PLAIN : class;
}

/* Whether the text starts as an annotation does, even a faulty one. After a colon less will do, and
 * where no prose leads up to it, a lone value. */
static bool starts_as_annotation(struct span text, bool after_colon, bool after_prose)
{
    unsigned first = take_class(&text);
    if (!after_colon)
        text = span_between(past_any(",=([{", text.data, span_end(text)), span_end(text));
    unsigned second = take_class(&text);
    if (after_colon)
        return first & ~(WORD_PLAIN | WORD_SCOPE | WORD_NONE | WORD_RULE) ||
               second & (WORD_ASSIGNED | WORD_RULE);
    return (first & WORD_KEY && first & WORD_ASSIGNED) ||
           (first & (WORD_KEY | WORD_ASSIGNED | WORD_SCOPE) && second & WORD_VALUE) ||
           (first & WORD_VALUE &&
            second & (WORD_ASSIGNED | WORD_SCOPE | (after_prose ? 0 : WORD_NONE))) ||
           (first & (WORD_VERB | WORD_MODE) && second & ~WORD_PLAIN);
}

static bool starts_as_prose(struct span text)
{
    unsigned first = take_class(&text), second = take_class(&text);
    return first & WORD_PLAIN && !(first & WORD_ASSIGNED) && second &&
           !(second & (WORD_ASSIGNED | WORD_RULE | WORD_NONE));
}

struct span remarks_next_name(struct span text)
{
    const char *end = span_end(text);
    for (size_t at = 0; at < text.length; at += sizeof(chunk))
        FOR_EACH_BIT(bit, chunk_bits((chunk_before(text.data + at, end) | ('a' - 'A')) == 'w')) {
            const char *start = text.data + at + bit;
            if (!span_starts_with_word(span_between(start, end), "wave") ||
                (start > text.data && is_wordy(start[-1])))
                continue;
            struct span rest = word_at(past_any(" -_", start + strlen("wave"), end), end);
            if (span_is_word(rest, "lint"))
                return span_between(start, span_end(rest));
        }
    return (struct span){0};
}

/* Whether a line comment starts here or a block comment ends, even inside another comment. */
static bool is_break(const char *at, const char *end)
{
    return *at == ';' || (end - at > 1 && at[1] == '/' && (*at == '/' || *at == '*'));
}

static const char *next_break(const char *at, const char *end)
{
    while (at < end && !is_break(at, end))
        at++;
    return at;
}

/* Whether the line starts as an instruction, a directive or an assignment does. */
static bool starts_as_code(struct span line, bool or_lone_label)
{
    const char *start = past_any(" ;#*/", line.data, span_end(line));
    struct span text = span_between(start, next_break(start, span_end(line)));
    struct span name = take_name(&text);
    bool labelled = false;
    for (; name.length && take_char(&text, ':'); name = take_name(&text))
        labelled = true;
    if (!name.length)
        return or_lone_label && labelled && !text.length;
    if (name.length > 1 && (name.data[0] == '.' || name.data[0] == '$'))
        return is_wordy(name.data[1]);
    return span_has_prefix(text, "=") || span_holds(text, "$") ||
           ((span_holds(name, "_") || span_is_word(name, "exp") || span_is_word(name, "export")) &&
            !starts_as_prose(text));
}

/* A label alone is no sign of it, since a heading looks the same. */
static bool holds_code(struct span comment)
{
    while (comment.length)
        if (starts_as_code(cut_line(&comment), false))
            return true;
    return false;
}

/* One line of a comment. */
struct comment_line {
    const char *start, *end;
    const char *comment_end, *text_end;
    bool after_code; /* Or after a remark. */
};

/* In a block comment a remark runs on over lines, up to prose or one that names wavelint. */
static const char *remark_end(const struct comment_line *line, const char *at)
{
    const char *stop = line->end, *end = line->comment_end;
    while ((at = next_break(at, stop)) == stop && stop < end) {
        const char *next_stop = line_end(line_after(stop, end), end);
        struct span next =
            span_between(past_any(" *", line_after(stop, end), next_stop), next_stop);
        if (starts_as_prose(next) || remarks_next_name(next).length)
            break;
        stop = next_stop;
    }
    return at;
}

/* The next line without its marks, if it is comment too. */
static struct span next_comment_line(const struct comment_line *line)
{
    if (line->end == line->text_end || !char_ends_line(*line->end))
        return (struct span){0};
    bool in_block = line->end < line->comment_end;
    const char *end = in_block ? line->comment_end : line->text_end;
    const char *start = past_any(" ", line_after(line->end, end), end);
    const char *words = past_any(" ;#*/", start, end);
    return in_block || words > start ? span_between(words, line_end(words, end)) : (struct span){0};
}

/* What follows the name, if it is meant as an annotation; otherwise `data` is NULL. */
static struct span text_after(const struct comment_line *line, struct span name, bool opens_comment)
{
    const char *gap = past_any(" ])", span_end(name), line->end);
    bool colon = passes_for(':', gap, line->end);
    const char *start = past_any(colon ? ": ([{" : ",;=>-([{", gap, line->end);
    struct span words = span_between(start + lookalike_length(start, line->end), line->end);
    bool meant = starts_as_annotation(words, colon, !opens_comment);
    if (past_any(" ", start, line->end) == line->end) {
        /* Its words may have wrapped. Some readers give one line at a time. */
        struct span next = next_comment_line(line);
        meant = next.length ? starts_as_annotation(next, false, !colon)
                            : colon && line->after_code && line->end == line->text_end;
    } else if (!colon && gap > span_end(name) && start > gap && word_at(start, line->end).length) {
        /* An option of the command, or an aside on how it was run. */
        meant &= strchr("([{", *gap) && (opens_comment || !(take_class(&words) & WORD_SETTING));
    }
    return meant || (opens_comment && colon) ? span_between(start, remark_end(line, start))
                                             : (struct span){0};
}

/* What a line holds up to `at`. */
struct lead {
    const char *at;
    const char *words;     /* The first; NULL while there are only marks. */
    const char *part;      /* The start of the line, or the last marker that follows a word. */
    const char *quote_end; /* Of the last quotation. */
    bool part_has_words;
};

/* Past the quotation that `at` opens; past the mark alone if nothing closes it. */
static const char *past_quotation(const char *at, const char *end)
{
    const char *inside = past_any("`", at + 1, end);
    const char *close = memchr(inside, *at, (size_t)(end - inside));
    return close ? past_any("`", close + 1, end) : inside;
}

static void advance(struct lead *lead, const char *to, const char *end)
{
    while (lead->at < to) {
        const char *at = lead->at;
        size_t like = lookalike_length(at, end);
        lead->at += like ? like : 1;
        /* Right after a word it is an apostrophe, or stands for inches. */
        if ((*at == '`' || *at == '"') && at >= lead->quote_end &&
            !(lead->words && is_wordy(at[-1])))
            lead->quote_end = past_quotation(at, end);
        if (!like && (is_wordy(*at) || *at & 0x80)) {
            lead->words = lead->words ? lead->words : at;
            lead->part_has_words = true;
        } else if (lead->part_has_words && (is_break(at, end) || *at == '#' ||
                                            span_has_prefix(span_between(at, end), "/*"))) {
            lead->part = at;
            lead->part_has_words = false;
        }
    }
}

/* Returns where it stopped, which is on a later line if a remark runs on. */
static const char *find_in_line(struct arena *arena, struct comment_line line, remark_list *remarks)
{
    const char *start = past_any(" ", line.start, line.end), *from = start;
    struct lead lead = {.at = start, .part = start, .quote_end = start};
    bool is_code = starts_as_code(span_between(start, line.end), true);
    for (struct span name; (name = remarks_next_name(span_between(from, line.end))).length;) {
        arena_spend(arena, 1);
        advance(&lead, name.data, line.end);
        if (is_code && lead.part > start && !line.after_code)
            break;
        from = span_end(name);
        bool follows_marker = line.after_code && lead.words && !lead.part_has_words;
        bool opens_comment = follows_marker || !lead.words;
        struct span text = name.data < lead.quote_end && !follows_marker
                               ? (struct span){0}
                               : text_after(&line, name, opens_comment);
        if (!text.data)
            continue;
        from = span_end(text);
        *VECTOR_PUSH(arena, remarks) =
            (struct remark){span_between(lead.part, from), text,
                            opens_comment ? (struct span){0} : span_between(lead.words, name.data),
                            from == line.end && from == line.comment_end ? next_comment_line(&line)
                                                                         : (struct span){0}};
        if (from >= line.end)
            return from;
        line.after_code = true;
    }
    return line.end;
}

void remarks_find(struct arena *arena, struct span comment, const char *text_end, bool after_code,
                  remark_list *remarks)
{
    if (!remarks_next_name(comment).length)
        return;
    const char *end = span_end(comment);
    struct comment_line line = {comment.data, line_end(comment.data, end), end, text_end,
                                after_code || remarks->count};
    /* Among code that a block comment disables, line comments are disabled too. */
    bool disables = line.end < end && holds_code(comment);
    for (const char *stop = find_in_line(arena, line, remarks); stop < end;) {
        arena_spend(arena, 1);
        line.after_code = !char_ends_line(*stop);
        line.start = line.after_code ? stop : line_after(stop, end);
        line.end = line_end(line.start, end);
        const char *first = past_any(" *", line.start, line.end);
        bool disabled =
            disables && first < line.end && (is_break(first, line.end) || *first == '#');
        stop = disabled ? line.end : find_in_line(arena, line, remarks);
    }
}
