/* Precedence climbing over unsigned 64-bit values, so that overflow wraps. Every symbol is looked
 * up exactly once, from left to right, even after one had no value: callers rely on that order. */
#include "readers/text/expression.h"

#include "model/kernel.h"
#include "readers/text/characters.h"

enum {
    MAX_NESTING = 128,
};

struct parser {
    const char *at, *end;
    const struct symbol_source *symbols;
    unsigned nesting;
    bool deferred;
    const char *error;
};

enum opcode {
    EITHER,
    BOTH,
    EQUAL,
    UNEQUAL,
    LESS,
    AT_MOST,
    GREATER,
    AT_LEAST,
    ADD,
    SUBTRACT,
    OR,
    OR_NOT,
    XOR,
    AND,
    MULTIPLY,
    DIVIDE,
    REMAINDER,
    SHIFT_LEFT,
    SHIFT_RIGHT,
};

/* The GNU assembler's precedence, which is not C's. Longer spellings come first. */
static const struct binary_operator {
    char spelling[3];
    uint8_t precedence, operation;
} operators[] = {
    {"||", 1, EITHER},      {"&&", 2, BOTH},    {"==", 3, EQUAL},    {"!=", 3, UNEQUAL},
    {"<>", 3, UNEQUAL},     {"<=", 3, AT_MOST}, {">=", 3, AT_LEAST}, {"<<", 6, SHIFT_LEFT},
    {">>", 6, SHIFT_RIGHT}, {"<", 3, LESS},     {">", 3, GREATER},   {"+", 4, ADD},
    {"-", 4, SUBTRACT},     {"|", 5, OR},       {"!", 5, OR_NOT},    {"^", 5, XOR},
    {"&", 5, AND},          {"*", 6, MULTIPLY}, {"/", 6, DIVIDE},    {"%", 6, REMAINDER},
};

enum builtin {
    BUILTIN_MAX,
    BUILTIN_OR,
    BUILTIN_ALIGN,
    BUILTIN_EXTRA_SGPRS, /* These two depend on the processor, and serve only descriptors. */
    BUILTIN_TOTAL_VGPRS,
    BUILTIN_OCCUPANCY, /* Serves only comments: left unknown. */
};

static const struct builtin_function {
    const char *name;
    enum builtin kind;
    unsigned arguments; /* 0 for any number. */
} functions[] = {
    {"max", BUILTIN_MAX, 0},
    {"or", BUILTIN_OR, 0},
    {"alignto", BUILTIN_ALIGN, 2},
    {"extrasgprs", BUILTIN_EXTRA_SGPRS, 3},
    {"totalnumvgprs", BUILTIN_TOTAL_VGPRS, 2},
    {"occupancy", BUILTIN_OCCUPANCY, 0},
};

static uint64_t read_binary(struct parser *parser, unsigned lowest);

static uint64_t fail(struct parser *parser, const char *error)
{
    if (!parser->error)
        parser->error = error;
    return 0;
}

static char peek(const struct parser *parser, size_t ahead)
{
    return (char)((size_t)(parser->end - parser->at) > ahead ? parser->at[ahead] : '\0');
}

static bool accept(struct parser *parser, char c)
{
    const char *next = skip_spacing(parser->at, parser->end);
    if (parser->error || next == parser->end || *next != c)
        return false;
    parser->at = next + 1;
    return true;
}

static struct span take_word(struct parser *parser)
{
    const char *start = parser->at;
    while (parser->at < parser->end && char_in_name(*parser->at))
        parser->at++;
    return span_between(start, parser->at);
}

static uint64_t read_symbol(struct parser *parser, struct span name)
{
    struct span variant = {parser->at, 0};
    if (peek(parser, 0) == '@') {
        const char *start = parser->at + 1;
        while (peek(parser, 0) == '@') {
            parser->at++;
            if (!take_word(parser).length)
                return fail(parser, "expected a relocation such as `rel32@lo` after `@`");
        }
        variant = span_between(start, parser->at);
    }
    int64_t value = 0;
    if (parser->symbols && parser->symbols->lookup(parser->symbols->self, name, variant, &value))
        return (uint64_t)value;
    parser->deferred = true;
    return 0;
}

static uint64_t read_digits(struct parser *parser, struct span digits, unsigned base)
{
    uint64_t value = 0;
    const char *error = digits.length ? NULL : "not an integer";
    for (size_t i = 0; i < digits.length && !error; i++) {
        char c = ascii_lower(digits.data[i]);
        unsigned digit = char_is_digit(c) ? (unsigned)c - '0' : c >= 'a' ? c - 'a' + 10U : base;
        if (digit >= base)
            error =
                base == 8 && digit < 10 ? "a number that starts with 0 is octal" : "not an integer";
        else if (__builtin_mul_overflow(value, base, &value) ||
                 __builtin_add_overflow(value, digit, &value))
            error = "the number does not fit in 64 bits";
    }
    if (!error)
        return value;
    parser->at = digits.data;
    return fail(parser, error);
}

static bool drop_suffix(struct span *word, char suffix)
{
    bool found = ascii_lower(word->data[word->length - 1]) == suffix;
    word->length -= found;
    return found;
}

/* `1b` or `1f` */
static bool names_local_label(struct span word)
{
    size_t digits = 0;
    while (digits < word.length && char_is_digit(word.data[digits]))
        digits++;
    return digits + 1 == word.length && (word.data[digits] == 'b' || word.data[digits] == 'f');
}

static uint64_t read_number(struct parser *parser)
{
    struct span word = take_word(parser);
    if (word.length == 1)
        return (uint64_t)(word.data[0] - '0');
    if (names_local_label(word))
        return read_symbol(parser, word);
    if (drop_suffix(&word, 'h'))
        return read_digits(parser, word, 16);
    if (drop_suffix(&word, 'l'))
        drop_suffix(&word, 'l');
    drop_suffix(&word, 'u');
    bool hex = span_starts_with_word(word, "0x");
    if (hex || span_starts_with_word(word, "0b"))
        return read_digits(parser, span_between(word.data + 2, span_end(word)), hex ? 16 : 2);
    return read_digits(parser, word, word.data[0] == '0' ? 8 : 10);
}

static uint64_t read_character(struct parser *parser)
{
    static const char escapes[] = "bfnrt", meanings[] = "\b\f\n\r\t";
    size_t escaped = peek(parser, 1) == '\\';
    if (peek(parser, 2 + escaped) != '\'')
        return fail(parser, "expected one character between the single quotes");
    char c = peek(parser, 1 + escaped);
    parser->at += 3 + escaped;
    const char *escape = escaped ? memchr(escapes, c, sizeof escapes - 1) : NULL;
    return (unsigned char)(escape ? meanings[escape - escapes] : c);
}

static uint64_t read_quoted_symbol(struct parser *parser)
{
    size_t close = 1;
    for (; peek(parser, close) != '"'; close += peek(parser, close) == '\\' ? 2 : 1)
        if (!peek(parser, close))
            return fail(parser, "the quoted symbol has no closing quote");
    struct span name = {parser->at + 1, close - 1};
    parser->at += close + 1;
    return read_symbol(parser, name);
}

static uint64_t divide(struct parser *parser, uint64_t left, uint64_t right, bool remainder)
{
    if (!right)
        return parser->deferred ? 0 : fail(parser, "division by zero");
    if (right == UINT64_MAX) /* The most negative value over -1 would trap. */
        return remainder ? 0 : -left;
    return (uint64_t)(remainder ? (int64_t)left % (int64_t)right : (int64_t)left / (int64_t)right);
}

static uint64_t count_registers(struct parser *parser, enum builtin kind, const uint64_t *arguments)
{
    const struct processor *processor = parser->symbols ? parser->symbols->processor : NULL;
    if (!processor || kind == BUILTIN_OCCUPANCY) {
        parser->deferred = true;
        return 0;
    }
    if (kind == BUILTIN_EXTRA_SGPRS)
        return kernel_reserved_sgprs(processor, arguments[0], arguments[1], arguments[2]);
    uint64_t agprs = arguments[0], vgprs = arguments[1];
    if (agprs && processor->families & GFX90A_UP) /* One file holds both. */
        return (vgprs + 3) / 4 * 4 + agprs;
    return agprs > vgprs ? agprs : vgprs;
}

static uint64_t read_call(struct parser *parser, const struct builtin_function *function)
{
    uint64_t value = read_binary(parser, 0), arguments[3] = {value};
    unsigned count = 1;
    for (; accept(parser, ','); count++) {
        uint64_t next = read_binary(parser, 0);
        if (count < COUNT_OF(arguments))
            arguments[count] = next;
        if (function->kind == BUILTIN_MAX)
            value = (int64_t)next > (int64_t)value ? next : value;
        else if (function->kind == BUILTIN_OR)
            value |= next;
        else if (function->kind == BUILTIN_ALIGN)
            value = divide(parser, value + next - 1, next, false) * next;
    }
    if (function->arguments && count != function->arguments)
        return fail(parser, "wrong number of arguments");
    if (function->kind >= BUILTIN_EXTRA_SGPRS)
        value = count_registers(parser, function->kind, arguments);
    return accept(parser, ')') ? value : fail(parser, "expected `)`");
}

static uint64_t read_name(struct parser *parser)
{
    struct span name = take_word(parser);
    const char *after = parser->at;
    if (accept(parser, '('))
        for (size_t i = 0; i < COUNT_OF(functions); i++)
            if (span_is_word(name, functions[i].name))
                return read_call(parser, &functions[i]);
    parser->at = after;
    return read_symbol(parser, name);
}

static uint64_t read_term(struct parser *parser);

/* A term that starts with a bracket or a unary operator. */
static uint64_t read_nested(struct parser *parser, char opener)
{
    if (opener == '(' || opener == '[') {
        uint64_t value = read_binary(parser, 0);
        if (accept(parser, opener == '(' ? ')' : ']'))
            return value;
        return fail(parser, opener == '(' ? "expected `)`" : "expected `]`");
    }
    uint64_t value = read_term(parser);
    if (opener == '!')
        return !value;
    if (opener == '~')
        return ~value;
    return opener == '-' ? -value : value;
}

static uint64_t read_term(struct parser *parser)
{
    parser->at = skip_spacing(parser->at, parser->end);
    char c = peek(parser, 0);
    if (char_is_digit(c))
        return read_number(parser);
    if (c == '\'')
        return read_character(parser);
    if (c == '"')
        return read_quoted_symbol(parser);
    if (parser->nesting == MAX_NESTING)
        return fail(parser, "the expression nests more than 128 deep");
    parser->nesting++;
    uint64_t value;
    if (char_in_name(c)) {
        value = read_name(parser);
    } else if (c && strchr("([-+~!", c)) {
        parser->at++;
        value = read_nested(parser, c);
    } else {
        value = fail(parser, "expected a number or a symbol");
    }
    parser->nesting--;
    return value;
}

/* A true comparison is -1, but a true `&&` or `||` is 1. */
static uint64_t apply(struct parser *parser, enum opcode operation, uint64_t left, uint64_t right)
{
    switch (operation) {
    case EITHER:
        return left || right;
    case BOTH:
        return left && right;
    case EQUAL:
        return -(uint64_t)(left == right);
    case UNEQUAL:
        return -(uint64_t)(left != right);
    case LESS:
        return -(uint64_t)((int64_t)left < (int64_t)right);
    case AT_MOST:
        return -(uint64_t)((int64_t)left <= (int64_t)right);
    case GREATER:
        return -(uint64_t)((int64_t)left > (int64_t)right);
    case AT_LEAST:
        return -(uint64_t)((int64_t)left >= (int64_t)right);
    case ADD:
        return left + right;
    case SUBTRACT:
        return left - right;
    case OR:
        return left | right;
    case OR_NOT:
        return left | ~right;
    case XOR:
        return left ^ right;
    case AND:
        return left & right;
    case MULTIPLY:
        return left * right;
    case SHIFT_LEFT:
        return left << right % 64;
    case SHIFT_RIGHT:
        return left >> right % 64;
    default:
        return divide(parser, left, right, operation == REMAINDER);
    }
}

static const struct binary_operator *operator_at(const char *at, const char *end)
{
    if (at == end || *at == ',' || *at == ')' || char_in_name(*at)) /* The usual ends. */
        return NULL;
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        const char *spelling = operators[i].spelling;
        if (at[0] == spelling[0] && (!spelling[1] || (end - at > 1 && at[1] == spelling[1])))
            return &operators[i];
    }
    return NULL;
}

static uint64_t read_binary(struct parser *parser, unsigned lowest)
{
    uint64_t value = read_term(parser);
    while (!parser->error) {
        const char *next = skip_spacing(parser->at, parser->end);
        const struct binary_operator *found = operator_at(next, parser->end);
        if (!found || found->precedence < lowest)
            break;
        parser->at = next + strlen(found->spelling);
        uint64_t right = read_binary(parser, found->precedence + 1U);
        value = apply(parser, found->operation, value, right);
    }
    return value;
}

static struct expression result_of(const struct parser *parser, struct span text, uint64_t value)
{
    struct expression result = {.length = (size_t)(parser->at - text.data), .error = parser->error};
    if (parser->error)
        result.status = EVALUATION_FAILED;
    else if (parser->deferred)
        result.status = EVALUATION_DEFERRED;
    else
        result.value = (int64_t)value;
    return result;
}

struct expression expression_read(struct span text, const struct symbol_source *symbols)
{
    struct parser parser = {.at = text.data, .end = span_end(text), .symbols = symbols};
    uint64_t value = read_binary(&parser, 0);
    return result_of(&parser, text, value);
}

struct expression expression_read_term(struct span text, const struct symbol_source *symbols)
{
    struct parser parser = {.at = text.data, .end = span_end(text), .symbols = symbols};
    uint64_t value = read_term(&parser);
    return result_of(&parser, text, value);
}
