/* Short texts that describe what a reader made of its input. */
#ifndef WAVELINT_TESTS_SUPPORT_READING_H
#define WAVELINT_TESTS_SUPPORT_READING_H

#include <criterion/criterion.h>

#include "readers/reading.h"
#include "tests/support/scratch.h"

#define EXPECT_TEXT(actual, expected)                                                              \
    do {                                                                                           \
        const char *got = (actual), *wanted = (expected);                                          \
        cr_expect(!strcmp(got, wanted), "got `%s`, expected `%s`", got, wanted);                   \
    } while (0)

/* Options for a file `in.s`. `target` may be NULL. */
struct read_options options_for(const char *target);

/* `syntax@3 bad-operand@4`, with each problem's index in a stream and otherwise its line. */
const char *problems_of(const struct reading *reading);

/* A word for each instruction: `i` for a real one, `>3` for a direct branch to instruction 3, `>?`
 * for one to nowhere, `fence`, `diverge`, `unread`, or `-` for any other pseudo-instruction. One
 * that a label stands on starts with `:`. */
const char *outline_of(const struct reading *reading);

/* The bytes that a place marks. */
const char *marked_text(struct place place);

/* Fails the test unless the program keeps the promises of model/program.h and every instruction
 * can be located and asked for edits. */
void expect_well_formed(const struct reading *reading);

#endif
