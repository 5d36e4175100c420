/* RFC 8259, by recursive descent, into jansson's values. jansson's own parser (2.14) does not check
 * that its buffer has grown: when memory runs out it drops a character, aborts or overruns the
 * heap. A fault is placed as jansson places it, at the last character of the token to blame. */
#include "protocol/json_parse.h"

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/budget.h"

enum {
    MAX_DEPTH = 2048,
    LONGEST_QUOTED_TOKEN = 20,
    HIGH_SURROGATE = 0xd800,
    LOW_SURROGATE = 0xdc00,
    SURROGATE_MASK = 0xfc00,
};

/* A bracket, a colon or a comma is its own token. */
enum {
    TOKEN_END = 256,
    TOKEN_FAILED, /* The fault is set. */
    TOKEN_INVALID,
    TOKEN_STRING,
    TOKEN_INTEGER,
    TOKEN_REAL,
    TOKEN_WORD,
};

struct json_parser {
    const char *start, *end;
    const char *token_start, *at;
    int token;
    bool has_escapes;    /* Of a string. */
    struct span decoded; /* The latest string or number, terminated, in `buffer`. */
    char *buffer;
    size_t capacity;
    const atomic_bool *cancelled;
    struct json_fault *fault;
};

/* Only the first fault is kept. Returns TOKEN_FAILED. */
PRINTF_LIKE(2) static int fail(struct json_parser *parser, const char *format, ...)
{
    struct json_fault *fault = parser->fault;
    if (fault->line)
        return TOKEN_FAILED;
    fault->line = 1;
    for (const char *at = parser->start; at < parser->at; at++) {
        fault->line += *at == '\n';
        fault->column = *at == '\n' ? 0 : fault->column + !continues_code_point(*at);
    }
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(fault->text, sizeof fault->text, format, arguments);
    va_end(arguments);
    return TOKEN_FAILED;
}

static json_t *unexpected(struct json_parser *parser, const char *expected)
{
    size_t length = (size_t)(parser->at - parser->token_start);
    if (parser->token == TOKEN_END)
        fail(parser, "expected %s before the end of file", expected);
    else if (length <= LONGEST_QUOTED_TOKEN && *parser->token_start)
        fail(parser, "expected %s, not `%.*s`", expected, (int)length, parser->token_start);
    else
        fail(parser, "expected %s", expected);
    return NULL;
}

/* -1 at the end. */
static int peek(const struct json_parser *parser)
{
    return parser->at < parser->end ? (unsigned char)*parser->at : -1;
}

static bool skip_one_of(struct json_parser *parser, const char *characters)
{
    bool found = peek(parser) > 0 && strchr(characters, peek(parser));
    parser->at += found;
    return found;
}

static bool skip_digits(struct json_parser *parser)
{
    const char *first = parser->at;
    while (peek(parser) >= '0' && peek(parser) <= '9')
        parser->at++;
    return parser->at > first;
}

static bool skip_character(struct json_parser *parser)
{
    size_t size =
        utf8_character_size((struct span){parser->at, (size_t)(parser->end - parser->at)});
    if (!size) {
        fail(parser, "the byte 0x%02x is not UTF-8", peek(parser));
        parser->fault->column++;
    }
    parser->at += size;
    return size;
}

/* After a backslash. */
static bool skip_escape(struct json_parser *parser)
{
    bool valid = skip_one_of(parser, "\"\\/bfnrt");
    if (!valid && skip_one_of(parser, "u")) {
        valid = true;
        for (unsigned i = 0; valid && i < 4; i++)
            valid = skip_one_of(parser, "0123456789abcdefABCDEF");
    }
    if (!valid && (peek(parser) < 0 || skip_character(parser)))
        fail(parser, "invalid escape");
    return valid;
}

static int scan_string(struct json_parser *parser)
{
    parser->has_escapes = false;
    for (;;) {
        int next = peek(parser);
        if (next < 0)
            return fail(parser, "a string is still open at the end of file");
        if (next < ' ')
            return fail(parser, "the control character 0x%02x must be escaped in a string", next);
        if (next >= 0x80) {
            if (!skip_character(parser))
                return TOKEN_FAILED;
            continue;
        }
        parser->at++;
        if (next == '"')
            return TOKEN_STRING;
        if (next == '\\') {
            parser->has_escapes = true;
            if (!skip_escape(parser))
                return TOKEN_FAILED;
        }
    }
}

static int scan_number(struct json_parser *parser)
{
    skip_one_of(parser, "-");
    if (skip_one_of(parser, "0") ? peek(parser) >= '0' && peek(parser) <= '9'
                                 : !skip_digits(parser))
        return TOKEN_INVALID;
    bool has_fraction = skip_one_of(parser, ".");
    if (has_fraction && !skip_digits(parser))
        return TOKEN_INVALID;
    if (!skip_one_of(parser, "eE"))
        return has_fraction ? TOKEN_REAL : TOKEN_INTEGER;
    skip_one_of(parser, "+-");
    return skip_digits(parser) ? TOKEN_REAL : TOKEN_INVALID;
}

static int scan(struct json_parser *parser)
{
    while (skip_one_of(parser, " \t\r\n"))
        continue;
    parser->token_start = parser->at;
    int first = peek(parser);
    if (first < 0)
        return TOKEN_END;
    if (skip_one_of(parser, "\",:{}[]"))
        return first == '"' ? scan_string(parser) : first;
    if (first == '-' || (first >= '0' && first <= '9'))
        return scan_number(parser);
    while ((peek(parser) | ' ') >= 'a' && (peek(parser) | ' ') <= 'z')
        parser->at++;
    if (parser->at > parser->token_start)
        return TOKEN_WORD;
    return skip_character(parser) ? TOKEN_INVALID : TOKEN_FAILED;
}

static int advance(struct json_parser *parser)
{
    return parser->token = scan(parser);
}

static struct span token_text(const struct json_parser *parser)
{
    return (struct span){parser->token_start, (size_t)(parser->at - parser->token_start)};
}

/* Room for the token and a NUL; NULL if memory ran out. */
static char *reserve(struct json_parser *parser)
{
    size_t size = token_text(parser).length + 1;
    if (size > parser->capacity) {
        budget_free(parser->buffer);
        parser->buffer = budget_malloc(size);
        parser->capacity = parser->buffer ? size : 0;
    }
    return parser->buffer;
}

/* What the `\uXXXX` there stands for; 0 if there is none. */
static uint32_t code_unit_at(const char *at)
{
    char digits[5] = {0};
    if (at[0] != '\\' || at[1] != 'u')
        return 0;
    return (uint32_t)strtoul(memcpy(digits, at + 2, 4), NULL, 16);
}

static char *put_utf8(char *out, uint32_t point)
{
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    unsigned more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    *out++ = (char)(leads[more] | point >> 6 * more);
    while (more--)
        *out++ = (char)(0x80 | (point >> 6 * more & 0x3f));
    return out;
}

/* The scan has checked the form of each escape. */
static bool decode_string(struct json_parser *parser)
{
    static const char escapes[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    char *out = reserve(parser);
    if (!out)
        return false;
    for (const char *at = parser->token_start + 1; at < parser->at - 1;) {
        if (*at != '\\') {
            *out++ = *at++;
        } else if (at[1] != 'u') {
            *out++ = meanings[strchr(escapes, at[1]) - escapes];
            at += 2;
        } else {
            uint32_t point = code_unit_at(at), half = point & SURROGATE_MASK;
            at += strlen("\\uXXXX");
            if (half == HIGH_SURROGATE && (code_unit_at(at) & SURROGATE_MASK) == LOW_SURROGATE) {
                point = 0x10000 + ((point - half) << 10) + (code_unit_at(at) - LOW_SURROGATE);
                at += strlen("\\uXXXX");
            } else if (half == HIGH_SURROGATE || half == LOW_SURROGATE) {
                fail(parser, "`\\u%04X` is half of a surrogate pair", point);
                return false;
            }
            out = put_utf8(out, point);
        }
    }
    *out = '\0';
    parser->decoded = (struct span){parser->buffer, (size_t)(out - parser->buffer)};
    return true;
}

static json_t *parse_string(struct json_parser *parser)
{
    if (!parser->has_escapes)
        return json_stringn_nocheck(parser->token_start + 1, token_text(parser).length - 2);
    return decode_string(parser)
               ? json_stringn_nocheck(parser->decoded.data, parser->decoded.length)
               : NULL;
}

static json_t *parse_number(struct json_parser *parser)
{
    char *digits = reserve(parser);
    if (!digits)
        return NULL;
    *(char *)mempcpy(digits, parser->token_start, token_text(parser).length) = '\0';
    if (parser->token == TOKEN_INTEGER) {
        errno = 0;
        json_int_t integer = strtoll(digits, NULL, 10);
        if (errno != ERANGE)
            return json_integer(integer);
    } else {
        locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
        if (!plain)
            return NULL;
        double real = strtod_l(digits, NULL, plain);
        freelocale(plain);
        if (!isinf(real))
            return json_real(real);
    }
    fail(parser, "the number does not fit in 64 bits");
    return NULL;
}

static json_t *parse_word(struct json_parser *parser)
{
    struct span word = token_text(parser);
    if (span_is(word, "true") || span_is(word, "false"))
        return json_boolean(*word.data == 't');
    return span_is(word, "null") ? json_null() : unexpected(parser, "a value");
}

/* NOLINTBEGIN(misc-no-recursion): to MAX_DEPTH */
static json_t *parse_value(struct json_parser *parser, unsigned depth);

/* The key goes in first, since reading the value reuses the buffer. */
static bool parse_member(struct json_parser *parser, json_t *object, unsigned depth)
{
    if (parser->token != TOKEN_STRING)
        return unexpected(parser, "a key in double quotes");
    if (!decode_string(parser))
        return false;
    const char *key = parser->decoded.data;
    if (strlen(key) != parser->decoded.length) {
        fail(parser, "a key cannot hold NUL");
        return false;
    }
    size_t before = json_object_size(object);
    if (json_object_set_new_nocheck(object, key, json_null()))
        return false;
    if (json_object_size(object) == before) {
        fail(parser, "duplicate key `%.80s`", key);
        return false;
    }
    void *member = json_object_iter_at(object, key);
    if (advance(parser) != ':')
        return unexpected(parser, "`:`");
    advance(parser);
    return !json_object_iter_set_new(object, member, parse_value(parser, depth));
}

static bool parse_element(struct json_parser *parser, json_t *array, unsigned depth)
{
    return !json_array_append_new(array, parse_value(parser, depth));
}

static json_t *parse_container(struct json_parser *parser, unsigned depth)
{
    bool is_object = parser->token == '{';
    int closer = is_object ? '}' : ']';
    json_t *container = is_object ? json_object() : json_array();
    if (!container || advance(parser) == closer)
        return container;
    while ((is_object ? parse_member : parse_element)(parser, container, depth)) {
        if (advance(parser) == closer)
            return container;
        if (parser->token != ',') {
            unexpected(parser, is_object ? "`,` or `}`" : "`,` or `]`");
            break;
        }
        advance(parser);
    }
    json_decref(container);
    return NULL;
}

/* Starts at the current token. NULL without a fault means that memory ran out. */
static json_t *parse_value(struct json_parser *parser, unsigned depth)
{
    if (depth == MAX_DEPTH) {
        fail(parser, "the depth of nesting is limited to %d", MAX_DEPTH);
        return NULL;
    }
    if (parser->cancelled && atomic_load_explicit(parser->cancelled, memory_order_relaxed)) {
        fail(parser, "reading was cancelled");
        return NULL;
    }
    switch (parser->token) {
    case '{':
    case '[':
        return parse_container(parser, depth + 1);
    case TOKEN_STRING:
        return parse_string(parser);
    case TOKEN_INTEGER:
    case TOKEN_REAL:
        return parse_number(parser);
    case TOKEN_WORD:
        return parse_word(parser);
    default:
        return unexpected(parser, "a value");
    }
}
/* NOLINTEND(misc-no-recursion) */

static struct json_parser parser_at_first_token(struct span text, struct json_fault *fault)
{
    struct json_parser parser = {.start = text.length ? text.data : "", .fault = fault};
    parser.at = parser.start;
    parser.end = parser.start + text.length;
    *fault = (struct json_fault){0};
    advance(&parser);
    return parser;
}

json_t *json_parse(struct span bytes, const atomic_bool *cancelled, struct json_fault *fault)
{
    struct json_parser parser = parser_at_first_token(span_without_byte_order_mark(bytes), fault);
    parser.cancelled = cancelled;
    json_t *value = parse_value(&parser, 0);
    budget_free(parser.buffer);
    if (value && advance(&parser) != TOKEN_END) {
        json_decref(value);
        return unexpected(&parser, "the end of file");
    }
    if (!value && !fault->line)
        *fault = (struct json_fault){
            .line = 1, .column = 1, .out_of_memory = true, .text = "out of memory"};
    return value;
}

size_t json_token_length(struct span text)
{
    struct json_fault fault;
    struct json_parser parser = parser_at_first_token(text, &fault);
    return (size_t)(parser.at - parser.start);
}
