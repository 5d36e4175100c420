#include "readers/syntax/scanner.h"

#include <inttypes.h>
#include <strings.h>

bool scan_fail(struct scanner *scanner, struct span where, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vprintf(scanner->arena, format, arguments);
    va_end(arguments);
    *scanner->error = (struct syntax_error){PROBLEM_BAD_OPERAND, message, where};
    return false;
}

/* The name at `at`, or else one UTF-8 character, or at the end nothing. */
static struct span token_at(const struct scanner *scanner, const char *at)
{
    const char *end = at;
    while (end < scanner->end && char_in_name(*end))
        end++;
    if (end == at && end < scanner->end)
        for (end++; end < scanner->end && continues_code_point(*end);)
            end++;
    return span_between(at, end);
}

bool scan_expected(struct scanner *scanner, const char *what)
{
    scan_peek(scanner);
    return scan_fail(scanner, token_at(scanner, scanner->at), "expected %s", what);
}

static bool ends_number(const char *at, const char *end)
{
    if (at == end || *at == ',' || *at == ')' || *at == ']' || *at == ':')
        return true;
    return *at == ' ' && end - at > 1 && char_in_name(at[1]);
}

bool scan_plain_number(struct scanner *scanner, int64_t *value)
{
    enum {
        SAFE_DIGITS = 15
    };
    const char *at = scanner->at;
    bool hex = scanner->end - at > 2 && at[0] == '0' && at[1] == 'x';
    const char *digits = at += hex ? 2 : 0;
    uint64_t sum = 0;
    for (; at < scanner->end; at++) {
        if (char_is_digit(*at))
            sum = sum * (hex ? 16 : 10) + (unsigned)(*at - '0');
        else if (hex && *at >= 'a' && *at <= 'f')
            sum = sum * 16 + (unsigned)(*at - 'a' + 10);
        else
            break;
    }
    bool octal = !hex && at - digits > 1 && *digits == '0';
    if (at == digits || at - digits > SAFE_DIGITS || octal || !ends_number(at, scanner->end))
        return false;
    scanner->at = at;
    *value = (int64_t)sum;
    return true;
}

bool scan_accept_call(struct scanner *scanner, const char *word)
{
    struct span name = scan_peek_name(scanner);
    if (!span_is_word(name, word) || scan_after(scanner, span_end(name)) != '(')
        return false;
    scanner->at = span_end(name);
    return scan_accept(scanner, '(');
}

bool scan_expression(struct scanner *scanner, bool term, struct expression *expression)
{
    scan_peek(scanner);
    struct span rest = span_between(scanner->at, scanner->end);
    *expression = term ? expression_read_term(rest, scanner->symbols)
                       : expression_read(rest, scanner->symbols);
    scanner->at += expression->length;
    if (expression->status != EVALUATION_FAILED)
        return true;
    return scan_fail(scanner, token_at(scanner, scanner->at), "%s", expression->error);
}

bool scan_integer(struct scanner *scanner, const char *what, int64_t least, int64_t most,
                  int64_t *value)
{
    scan_peek(scanner);
    const char *start = scanner->at;
    if (!scan_plain_number(scanner, value)) {
        struct expression expression;
        *value = least;
        if (!scan_expression(scanner, false, &expression))
            return false;
        if (expression.status == EVALUATION_DEFERRED)
            return scanner->locating ||
                   scan_fail(scanner, scan_since(scanner, start),
                             "%s uses a symbol that has no value at this point", what);
        *value = expression.value;
    }
    if (*value >= least && *value <= most)
        return true;
    return scan_fail(scanner, scan_since(scanner, start),
                     "%s must be from %" PRId64 " to %" PRId64 " on %s, not %" PRId64, what, least,
                     most, scanner->processor->name, *value);
}

int word_index(const char *words, struct span name)
{
    for (int index = 0; *words; index++) {
        size_t length = strcspn(words, " ");
        if (length == name.length && !strncasecmp(words, name.data, length))
            return index;
        words += length + (words[length] == ' ');
    }
    return -1;
}

bool scan_choice(struct scanner *scanner, const char *words, int64_t *index)
{
    struct span name = scan_peek_name(scanner);
    *index = word_index(words, name);
    if (*index < 0)
        return scan_expected(scanner, arena_printf(scanner->arena, "one of: %s", words));
    scanner->at = span_end(name);
    return true;
}
