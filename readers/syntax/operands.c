/* The operands and modifiers after a mnemonic. As for llvm-mc, commas between them are optional. */
#include <stdlib.h>

#include "readers/syntax/statement.h"

static bool is_letter(char c)
{
    return ascii_lower(c) >= 'a' && ascii_lower(c) <= 'z';
}

/* Whether a floating-point number starts at `at`: `1.0`, `.5`, `1e3`, `0x1p-2`. */
static bool starts_float(const char *at, const char *end)
{
    bool hex = span_starts_with_word(span_between(at, end), "0x");
    const char *start = at;
    for (at += hex ? 2 : 0; at < end; at++)
        if (!char_is_digit(*at) && !(hex && ascii_lower(*at) >= 'a' && ascii_lower(*at) <= 'f'))
            break;
    if (at == end)
        return false;
    if (*at == '.')
        return at > start || (end - at > 1 && char_is_digit(at[1]));
    return at > start && ascii_lower(*at) == (hex ? 'p' : 'e') && end - at > 1 &&
           (char_is_digit(at[1]) || at[1] == '-' || at[1] == '+');
}

static bool read_float(struct scanner *scanner, bool negative, struct token *token)
{
    char digits[128] = {0};
    size_t left = (size_t)(scanner->end - scanner->at);
    memcpy(digits, scanner->at, left < sizeof digits ? left : sizeof digits - 1);
    char *after;
    double value = strtod(digits, &after);
    const char *start = scanner->at;
    scanner->at += after - digits;
    if (scanner->at < scanner->end && char_in_name(*scanner->at)) {
        scan_name(scanner);
        return scan_fail(scanner, scan_since(scanner, start), "not a floating-point number");
    }
    value = negative ? -value : value;
    memcpy(&token->value, &value, sizeof value);
    token->kind = TOKEN_FLOAT;
    return true;
}

static bool read_number(struct scanner *scanner, bool term, struct token *token)
{
    token->kind = TOKEN_INTEGER;
    token->needs = ACCEPTS_NUMBER;
    token->widths = (uint32_t)ANY_WIDTH;
    token->count = 0;
    token->disassembled = scanner->dialect == DIALECT_DISASSEMBLY;
    token->halves = HALF_BOTH;
    bool negative = scan_peek(scanner) == '-';
    if (scan_plain_number(scanner, &token->value))
        return true;
    const char *start = scanner->at;
    const char *digits = negative ? skip_spacing(start + 1, scanner->end) : start;
    if (starts_float(digits, scanner->end)) {
        scanner->at = digits;
        return read_float(scanner, negative, token);
    }
    struct expression expression;
    if (!scan_expression(scanner, term, &expression))
        return false;
    token->value = expression.value;
    token->expression = scan_since(scanner, start);
    if (expression.status == EVALUATION_DEFERRED)
        token->kind = TOKEN_DEFERRED;
    return true;
}

/* A minus before a number is part of it; before a register, `lit` or `abs` it is a modifier. */
static bool accept_minus(struct scanner *scanner)
{
    if (scan_peek(scanner) != '-')
        return false;
    struct scanner ahead = *scanner;
    ahead.at++;
    struct token unused = {0};
    bool modifies = scan_peek(&ahead) == '|' || scan_accept_call(&ahead, "abs") ||
                    scan_accept_call(&ahead, "lit") || scan_accept_call(&ahead, "lit64") ||
                    read_register(&ahead, &unused) != OUTCOME_ABSENT;
    scanner->at += modifies;
    return modifies;
}

static bool read_bare_source(struct scanner *scanner, bool term, struct token *token)
{
    bool wide = scan_accept_call(scanner, "lit64");
    if (wide || scan_accept_call(scanner, "lit")) {
        token->flags |= wide ? TOKEN_LITERAL64 : TOKEN_LITERAL32;
        return read_number(scanner, false, token) && scan_expect(scanner, ')');
    }
    enum outcome outcome = read_register(scanner, token);
    return outcome == OUTCOME_ABSENT ? read_number(scanner, term, token) : outcome == OUTCOME_READ;
}

/* A register or a number, inside any of sext(), neg(), `-`, abs() and `||`. */
static bool read_source(struct scanner *scanner, struct token *token)
{
    if (scan_accept_call(scanner, "sext")) {
        if (!read_bare_source(scanner, false, token))
            return false;
        token->needs |= ACCEPTS_SEXT;
        token->flags |= TOKEN_SIGN_EXTENDED;
        return scan_expect(scanner, ')');
    }
    bool minus = accept_minus(scanner);
    bool neg = !minus && scan_accept_call(scanner, "neg");
    bool bars = scan_accept(scanner, '|');
    bool abs = !bars && scan_accept_call(scanner, "abs");
    if (!read_bare_source(scanner, bars, token))
        return false;
    token->flags |= (minus || neg ? TOKEN_NEGATED : 0) | (bars || abs ? TOKEN_ABSOLUTE : 0);
    if (token->flags & (TOKEN_NEGATED | TOKEN_ABSOLUTE) && token->kind == TOKEN_REGISTER)
        token->needs |= ACCEPTS_NEG_ABS;
    return (!(bars || abs) || scan_expect(scanner, bars ? '|' : ')')) &&
           (!neg || scan_expect(scanner, ')'));
}

static bool reject_extra(struct scanner *scanner, const struct statement *statement)
{
    const char *start = scanner->at;
    struct token extra = {0};
    if (!read_source(scanner, &extra))
        return false;
    struct span text = scan_since(scanner, start);
    scanner->at = start;
    struct span name = scan_peek_name(scanner);
    if (extra.kind == TOKEN_DEFERRED && name.length == text.length)
        return scan_fail(scanner, name, "unknown modifier `%.*s`", quoted_length(name), name.data);
    return scan_fail(scanner, text, "too many operands: `%s` takes %u",
                     isa_mnemonic_name(statement->spelling->mnemonic),
                     statement->spelling->most_tokens);
}

/* On gfx90a `scc` is a cache policy as well as a register. */
static bool at_scc_policy(struct scanner *scanner, const struct statement *statement)
{
    return scan_on(scanner, GFX90A) && statement->spelling->allowed & GROUP_POLICY &&
           span_is(scan_peek_name(scanner), "scc");
}

/* Reads the operand or modifier that starts with `c`. */
static inline bool read_item(struct scanner *scanner, struct statement *statement, char c)
{
    const struct spelling *spelling = statement->spelling;
    unsigned index = statement->token_count;
    if (index == spelling->most_tokens) {
        enum outcome outcome = read_modifier(scanner, statement);
        return outcome == OUTCOME_ABSENT ? reject_extra(scanner, statement)
                                         : outcome == OUTCOME_READ;
    }
    const char *start = scanner->at;
    struct token *token = &statement->tokens[index];
    token->flags = 0;
    enum outcome outcome;
    if (spelling->fields[index]) {
        token->kind = TOKEN_FIELD;
        token->needs = 0;
        token->widths = (uint32_t)ANY_WIDTH;
        outcome = outcome_of(read_field(scanner, spelling->fields[index], &token->value));
    } else if (char_is_digit(c)) {
        outcome = outcome_of(read_number(scanner, false, token));
    } else if (c == '[' && index == 1 && spelling->takes_list) {
        outcome = outcome_of(read_address_list(scanner, statement, token));
    } else {
        outcome =
            at_scc_policy(scanner, statement) ? OUTCOME_ABSENT : read_register(scanner, token);
    }
    if (outcome == OUTCOME_ABSENT) {
        outcome = is_letter(c) ? read_modifier(scanner, statement) : OUTCOME_ABSENT;
        if (outcome != OUTCOME_ABSENT)
            return outcome == OUTCOME_READ;
        outcome = outcome_of(read_source(scanner, token));
    }
    token->text = scan_since(scanner, start);
    statement->flags |= token->flags;
    statement->token_count += outcome == OUTCOME_READ;
    return outcome == OUTCOME_READ;
}

bool read_operands(struct scanner *scanner, struct statement *statement)
{
    statement->token_count = statement->member_count = statement->flags = 0;
    statement->modifiers = (struct modifiers){0};
    while (scanner->at < scanner->end) {
        read_plain_registers(scanner, statement);
        char c = scan_peek(scanner);
        if (scanner->at == scanner->end ||
            (c == ':' && scanner->end - scanner->at > 1 && scanner->at[1] == ':'))
            break;
        if (!read_item(scanner, statement, c))
            return false;
        scan_accept(scanner, ',');
    }
    return true;
}
