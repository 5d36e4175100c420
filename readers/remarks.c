/* A remark must not be lost to the way that it was typed, and neither prose about wavelint nor code
 * that was commented out may be taken for one. So the name and a colon suffice only where nothing
 * but marks precede them. Elsewhere the words that follow must be those of an annotation. */
#include "readers/remarks.h"

#include "base/chunk.h"
#include "readers/lookalikes.h"
#include "readers/spans.h"
#include "readers/statement.h"

enum word_class {
    WORD_KEY = 1,
    WORD_MODE = 2,
    WORD_VERB = 4,
    WORD_VALUE = 8,
    WORD_ASSIGNED = 16, /* `=` follows. */
    WORD_RULE = 32,     /* `/` follows. */
    WORD_PLAIN = 64,    /* Letters, and none of the above. */
    WORD_NONE = 128,
};

/* The last verbs are other linters' for `allow`. */
static const struct {
    enum word_class class;
    const char *words[6];
} vocabulary[] = {
    {WORD_KEY, {"ordering", "scope", "failure", "space", "target", "wave"}},
    {WORD_MODE, {"tgsplit", "cumode"}},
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
    if (passes_for('/', span_end(word), end))
        class |= WORD_RULE;
    bool letters = true;
    for (size_t i = 0; i < word.length; i++)
        letters &= !char_is_digit(word.data[i]) && word.data[i] != '_';
    return !class && letters ? WORD_PLAIN : class;
}

/* Whether the text starts as an annotation does, even a faulty one. After a colon less will do. */
static bool starts_as_annotation(struct span text, bool after_colon)
{
    unsigned first = take_class(&text), second = take_class(&text);
    if (after_colon)
        return first & ~(WORD_PLAIN | WORD_NONE | WORD_RULE) ||
               second & (WORD_ASSIGNED | WORD_RULE);
    return (first & WORD_KEY && (first & WORD_ASSIGNED || second & WORD_VALUE)) ||
           (first & (WORD_VERB | WORD_MODE) && second & ~WORD_PLAIN);
}

static bool starts_as_prose(struct span text)
{
    unsigned first = take_class(&text), second = take_class(&text);
    return first == WORD_PLAIN && second && !(second & (WORD_ASSIGNED | WORD_RULE | WORD_NONE));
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

/* Whether the line starts as an instruction, a directive, an assignment or a lone label does. */
static bool starts_as_code(struct span line)
{
    const char *start = past_any(" ;#*/", line.data, span_end(line));
    struct span text = span_between(start, next_break(start, span_end(line)));
    struct span name = take_name(&text);
    bool labelled = false;
    for (; name.length && take_char(&text, ':'); name = take_name(&text))
        labelled = true;
    if (!name.length)
        return labelled && !text.length;
    if (name.length > 1 && (name.data[0] == '.' || name.data[0] == '$'))
        return is_wordy(name.data[1]);
    return span_has_prefix(text, "=") || span_holds(text, "$") ||
           ((span_holds(name, "_") || span_is_word(name, "exp") || span_is_word(name, "export")) &&
            !starts_as_prose(text));
}

static bool holds_code(struct span comment)
{
    while (comment.length)
        if (starts_as_code(cut_line(&comment)))
            return true;
    return false;
}

/* One line of a comment. */
struct line {
    const char *start, *end;
    const char *comment_end;
    bool after_code; /* Or after a remark. */
};

/* In a block comment a remark runs on over lines, up to prose or one that names wavelint. */
static const char *remark_end(const struct line *line, const char *at)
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

/* What follows the name, if it is meant as an annotation; otherwise `data` is NULL. */
static struct span text_after(const struct line *line, struct span name, bool opens_comment)
{
    const char *gap = past_any(" ])", span_end(name), line->end);
    bool colon = passes_for(':', gap, line->end);
    const char *start = past_any(colon ? ": " : ",;=>-", gap, line->end);
    bool option = !colon && gap > span_end(name) && start > gap && word_at(start, line->end).length;
    struct span words = span_between(start + lookalike_length(start, line->end), line->end);
    if (!(opens_comment && colon) && (option || !starts_as_annotation(words, colon)))
        return (struct span){0};
    return span_between(start, remark_end(line, start));
}

/* What a line holds up to `at`. */
struct lead {
    const char *at;
    const char *words; /* The first; NULL while there are only marks. */
    const char *part;  /* The start of the line, or the last marker that follows a word. */
    bool part_has_words, quoted;
};

static void advance(struct lead *lead, const char *to, const char *end)
{
    while (lead->at < to) {
        const char *at = lead->at;
        size_t like = lookalike_length(at, end);
        lead->at += like ? like : 1;
        lead->quoted ^= *at == '`' || *at == '"';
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
static const char *find_in_line(struct arena *arena, struct line line, remark_list *remarks)
{
    const char *start = past_any(" ", line.start, line.end), *from = start;
    struct lead lead = {.at = start, .part = start};
    bool is_code = starts_as_code(span_between(start, line.end));
    for (struct span name; (name = remarks_next_name(span_between(from, line.end))).length;) {
        arena_spend(arena, 1);
        advance(&lead, name.data, line.end);
        if (is_code && lead.part > start && !line.after_code)
            break;
        from = span_end(name);
        bool follows_marker = line.after_code && lead.words && !lead.part_has_words;
        bool opens_comment = follows_marker || !lead.words;
        struct span text = lead.quoted && !follows_marker ? (struct span){0}
                                                          : text_after(&line, name, opens_comment);
        if (!text.data)
            continue;
        from = span_end(text);
        *VECTOR_PUSH(arena, remarks) =
            (struct remark){span_between(lead.part, from), text,
                            opens_comment ? (struct span){0} : span_between(lead.words, name.data)};
        if (from >= line.end)
            return from;
        line.after_code = true;
    }
    return line.end;
}

void remarks_find(struct arena *arena, struct span comment, bool after_code, remark_list *remarks)
{
    if (!remarks_next_name(comment).length)
        return;
    const char *end = span_end(comment);
    struct line line = {comment.data, line_end(comment.data, end), end,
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
