#include "protocol/reports/fingerprint.h"

#include <ctype.h>
#include <nettle/base16.h>
#include <nettle/sha2.h>

#include "checks/rules.h"
#include "protocol/json_io.h"
#include "readers/text/statement.h"

#define ELLIPSIS "…"

enum {
    FINGERPRINT_LENGTH = 16,
    ELLIPSIS_SIZE = sizeof ELLIPSIS - 1,
};

struct indexed_line {
    struct span text;
    const char *code;
    uint32_t before, after; /* The nearest lines with code, from 1; or 0. */
    const char *digest;     /* Of the code, once it is needed. */
};

struct indexed_file {
    struct arena *arena;
    const char *name;
    VECTOR(struct indexed_line) lines;
};

static char *digest(struct arena *arena, const char *text, size_t length)
{
    struct sha256_ctx hash;
    uint8_t bytes[SHA256_DIGEST_SIZE];
    sha256_init(&hash);
    sha256_update(&hash, strlen(text), (const uint8_t *)text);
    sha256_digest(&hash, sizeof bytes, bytes);
    char *digits = ARENA_NEW(arena, char, length + 1);
    base16_encode_update(digits, length / 2, bytes);
    return digits;
}

static bool holds_at(struct span text, size_t at, const char *part)
{
    size_t length = strlen(part);
    return text.length - at >= length && !memcmp(text.data + at, part, length);
}

static bool is_visible(char character)
{
    return character > ' ' && character <= '~';
}

static bool is_word_character(char character)
{
    return ascii_is_alphanumeric(character) || (character && strchr("_.$%@\\", character));
}

/* A word is a name or a number, a quoted string, or any other character. */
static size_t word_end(struct span line, size_t start)
{
    size_t end = start + 1;
    if (line.data[start] == '"') {
        const char *quote = memchr(line.data + end, '"', line.length - end);
        return quote ? (size_t)(quote + 1 - line.data) : end;
    }
    while (is_word_character(line.data[start]) && end < line.length &&
           is_word_character(line.data[end]))
        end++;
    return end;
}

/* `spaced` says that blanks or a comment came before. */
static void append_word(struct arena *arena, text_buffer *code, struct span word, bool spaced)
{
    int last = code->count ? code->items[code->count - 1] : '\0';
    bool ends_operand = is_word_character((char)last) || last == ']' || last == ')';
    if (last == ',' || (spaced && ends_operand && is_word_character(word.data[0])))
        text_append(arena, code, span_of(" "));
    text_append(arena, code, word);
    for (char *at = code->items + code->count - word.length; at != code->items + code->count; at++)
        *at = (char)(*at == ' ' || is_visible(*at) ? ascii_lower(*at) : '?');
}

/* The statement on a line, without what editing or relinking changes. */
static const char *code_of(struct arena *arena, struct span line, bool is_decoded, bool *in_comment)
{
    text_buffer code = {0};
    bool spaced = false, in_brackets = false;
    unsigned words = 0;
    for (size_t at = 0, end; at < line.length; at = end) {
        char first = line.data[at];
        end = at + 1;
        if (holds_at(line, at, *in_comment ? "*/" : "/*")) {
            *in_comment = !*in_comment;
            spaced = true;
            end++;
        } else if (*in_comment || !is_visible(first)) {
            spaced = true;
        } else if (first == ';' || holds_at(line, at, "//") || (first == '#' && !words)) {
            break;
        } else if (holds_at(line, at, "*/") || (first == ':' && words == 1)) {
            end += first == '*'; /* All so far was a comment's last line, or a label. */
            code.count = words = 0;
        } else {
            end = word_end(line, at);
            in_brackets = first == '[' || (in_brackets && first != ']');
            bool moves = is_decoded ? !in_brackets : at && line.data[at - 1] == '!';
            bool masked = moves && isdigit((unsigned char)first);
            append_word(arena, &code,
                        masked ? span_of("n") : (struct span){line.data + at, end - at}, spaced);
            spaced = false;
            words++;
        }
    }
    return code.count ? code.items : "";
}

static void split_lines(struct indexed_file *source, struct span text)
{
    bool in_comment = false;
    uint32_t latest = 0;
    while (text.length) {
        const char *end = span_end(text), *next = line_after(line_end(text.data, end), end);
        struct span line = span_between(text.data, next);
        text = span_between(next, end);
        const char *code = code_of(source->arena, line, false, &in_comment);
        *VECTOR_PUSH(source->arena, &source->lines) =
            (struct indexed_line){.text = line, .code = code, .before = latest};
        if (!*code)
            continue;
        if (latest)
            source->lines.items[latest - 1].after = source->lines.count;
        latest = source->lines.count;
    }
}

static struct span excerpt_of(const json_t *place)
{
    return span_of(json_member_text(json_object_get(place, "excerpt"), "text"));
}

/* NULL unless the place is a line of the source. A line marker can make it claim to be one. */
static const struct indexed_line *line_of(const struct indexed_file *source, const json_t *place)
{
    json_int_t number = json_integer_value(json_object_get(place, "line"));
    if (number < 1 || number > source->lines.count ||
        strcmp(json_member_text(place, "file"), source->name) != 0)
        return NULL;
    struct span part = excerpt_of(place);
    if (holds_at(part, 0, ELLIPSIS))
        part = (struct span){part.data + ELLIPSIS_SIZE, part.length - ELLIPSIS_SIZE};
    size_t plain = 0;
    while (plain < part.length && isascii((unsigned char)part.data[plain]))
        plain++;
    const struct indexed_line *line = &source->lines.items[number - 1];
    return *line->code && memmem(line->text.data, line->text.length, part.data, plain) ? line
                                                                                       : NULL;
}

static const char *code_at(const struct indexed_file *source, const json_t *place)
{
    const struct indexed_line *line = line_of(source, place);
    return line ? line->code
                : code_of(source->arena, excerpt_of(place), json_object_get(place, "offset"),
                          &(bool){false});
}

static void append_codes(const struct indexed_file *source, text_buffer *text, const json_t *places)
{
    for (size_t i = 0; i < json_array_size(places); i++)
        text_printf(source->arena, text, "%s\n", code_at(source, json_array_get(places, i)));
}

static const char *neighbour_digest(struct indexed_file *source, uint32_t number)
{
    if (!number)
        return "0000";
    struct indexed_line *line = &source->lines.items[number - 1];
    if (!line->digest)
        line->digest = digest(source->arena, line->code, CONTEXT_PART_LENGTH);
    return line->digest;
}

static const char *context_of(struct indexed_file *source, const json_t *diagnostic)
{
    const json_t *expansions = json_object_get(diagnostic, "expansions");
    text_buffer causes = {0};
    append_codes(source, &causes, expansions);
    append_codes(source, &causes, json_object_get(diagnostic, "related"));
    size_t depth = json_array_size(expansions);
    const struct indexed_line *line =
        line_of(source, depth ? json_array_get(expansions, depth - 1) : diagnostic);
    return arena_printf(
        source->arena, "%s%s%s",
        digest(source->arena, causes.count ? causes.items : "", CONTEXT_PART_LENGTH),
        neighbour_digest(source, line ? line->before : 0),
        neighbour_digest(source, line ? line->after : 0));
}

struct identity *identify_findings(struct arena *arena, const json_t *report, const char *name,
                                   struct span text)
{
    const json_t *diagnostics = json_object_get(report, "diagnostics");
    size_t count = json_array_size(diagnostics);
    if (!count)
        return NULL;
    struct indexed_file source = {.arena = arena, .name = name};
    split_lines(&source, text);
    struct identity *identities = ARENA_NEW(arena, struct identity, count);
    for (size_t i = 0; i < count; i++) {
        const json_t *diagnostic = json_array_get(diagnostics, i);
        identities[i] = (struct identity){
            .rule = json_member_text(diagnostic, "rule"),
            .function = json_member_text(diagnostic, "function"),
            .code = code_at(&source, diagnostic),
            .context = context_of(&source, diagnostic),
        };
    }
    return identities;
}

const char *finding_target(const json_t *report, const json_t *diagnostic, size_t index)
{
    const json_t *targets = json_object_get(diagnostic, "targets");
    if (index || json_array_size(targets))
        return json_string_value(json_array_get(targets, index));
    return json_member_text(json_object_get(diagnostic, "target") ? diagnostic : report, "target");
}

const char *fingerprint(struct arena *arena, const struct identity *identity, const char *target)
{
    return digest(arena,
                  arena_printf(arena, "%s\n%s\n%s\n%s\n", identity->rule, target,
                               identity->function, identity->code),
                  FINGERPRINT_LENGTH);
}

bool means_unchecked(const char *rule)
{
    if (!holds_at(span_of(rule), 0, "input/"))
        return false;
    const struct rule *known = rule_find(span_of(rule));
    return !known || known->severity != SEVERITY_NOTE;
}

bool is_coverage_note(const json_t *diagnostic)
{
    return !strcmp(json_member_text(diagnostic, "rule"), "race/not-covered") &&
           !strcmp(json_member_text(diagnostic, "severity"), "note");
}
