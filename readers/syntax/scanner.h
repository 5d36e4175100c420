/* A cursor over one instruction's text. Whatever returns false has filled in the error. */
#ifndef WAVELINT_READERS_SYNTAX_SCANNER_H
#define WAVELINT_READERS_SYNTAX_SCANNER_H

#include "readers/syntax/syntax.h"
#include "readers/text/characters.h"

struct scanner {
    const char *at, *end;
    struct arena *arena;
    const struct processor *processor;
    const struct symbol_source *symbols;
    struct syntax_error *error;
    enum dialect dialect;
    bool locating; /* Only extents are wanted, so symbols need no value. */
    bool capitals_are_symbols;
    bool met_capitals; /* In a name that it took for a register or a modifier. */
};

/* Reports a bad operand at `where`. */
__attribute__((cold)) PRINTF_LIKE(3) bool scan_fail(struct scanner *scanner, struct span where,
                                                    const char *format, ...);

/* Reports that `what` should come next. */
__attribute__((cold)) bool scan_expected(struct scanner *scanner, const char *what);

/* How much of a name a message may quote, for `%.*s`. */
static inline int quoted_length(struct span name)
{
    return name.length < 64 ? (int)name.length : 64;
}

static inline bool scan_on(const struct scanner *scanner, unsigned families)
{
    return scanner->processor->families & families;
}

/* From `start` to the cursor. */
static inline struct span scan_since(const struct scanner *scanner, const char *start)
{
    return span_between(start, scanner->at);
}

/* Moves to the next token, and returns its first character or, at the end, zero. */
static inline char scan_peek(struct scanner *scanner)
{
    const char *at = scanner->at;
    at += at < scanner->end && *at == ' ';
    if (at < scanner->end && (*at <= ' ' || *at == '/'))
        at = skip_spacing(at, scanner->end);
    scanner->at = at;
    return (char)(at < scanner->end ? *at : '\0');
}

/* The first character of the token after `at`, or zero. */
static inline char scan_after(const struct scanner *scanner, const char *at)
{
    at = skip_spacing(at, scanner->end);
    return (char)(at < scanner->end ? *at : '\0');
}

/* Takes `c` if it comes next; otherwise the cursor stays, even before blanks. */
static inline bool scan_accept(struct scanner *scanner, char c)
{
    const char *at = scanner->at;
    if (at < scanner->end && *at != c)
        at = skip_spacing(at, scanner->end);
    if (at == scanner->end || *at != c)
        return false;
    scanner->at = at + 1;
    return true;
}

static inline bool scan_expect(struct scanner *scanner, char c)
{
    return scan_accept(scanner, c) || scan_expected(scanner, (const char[]){'`', c, '`', '\0'});
}

/* The name that comes next, which may be empty. The cursor stops before it. */
static inline struct span scan_peek_name(struct scanner *scanner)
{
    scan_peek(scanner);
    const char *end = scanner->at;
    while (end < scanner->end && char_in_name(*end))
        end++;
    return span_between(scanner->at, end);
}

static inline struct span scan_name(struct scanner *scanner)
{
    struct span name = scan_peek_name(scanner);
    scanner->at = span_end(name);
    return name;
}

/* Takes a decimal or hexadecimal number that is plainly no part of a longer expression. */
bool scan_plain_number(struct scanner *scanner, int64_t *value);

/* Takes `word(`, in any case. */
bool scan_accept_call(struct scanner *scanner, const char *word);

/* Takes any expression, or only a term. */
bool scan_expression(struct scanner *scanner, bool term, struct expression *expression);

/* Takes an expression whose value must be known, and within bounds. `what` names it. */
bool scan_integer(struct scanner *scanner, const char *what, int64_t least, int64_t most,
                  int64_t *value);

/* The index of `name` among words that are separated by single spaces, in any case; or -1. */
int word_index(const char *words, struct span name);

/* Takes one of `words`, and gives its index. */
bool scan_choice(struct scanner *scanner, const char *words, int64_t *index);

#endif
