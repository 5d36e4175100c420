/* wavelint finds missing waits, hazards and memory-ordering faults in AMDGPU code.
 *
 * No function prints, exits or touches the process's signals. Where memory runs out a handle is
 * NULL, which every function accepts, so that only the verdict needs testing. Strings are UTF-8.
 * The manual's page for this header is library.md. */
#ifndef WAVELINT_H
#define WAVELINT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* What is kept from one check to the next: the decoders of machine code, and what they have learnt.
 * Any number of threads may use one at once, and so may the child of a fork. */
typedef struct wavelint_checker wavelint_checker;

/* For one thread at a time. It borrows nothing, and may outlive its checker. */
typedef struct wavelint_result wavelint_result;

/* Which parameter of `check` the bytes are. */
enum wavelint_input {
    WAVELINT_INPUT_TEXT = 0,   /* Assembly, MIR or a driver's dump. */
    WAVELINT_INPUT_CODE = 1,   /* Bare machine words. */
    WAVELINT_INPUT_BINARY = 2, /* Machine code in any container. */
    WAVELINT_INPUT_STREAM = 3  /* None: the parameters hold `instructions` or `blocks`. */
};

/* The first three are the exit statuses of `wavelint check`. */
enum wavelint_verdict {
    WAVELINT_PASSED = 0,     /* No errors. There may be warnings and notes. */
    WAVELINT_FAILED = 1,     /* Errors. */
    WAVELINT_INCOMPLETE = 2, /* Something could not be checked, as an `input/` diagnostic says. */
    WAVELINT_REFUSED = 3,    /* A parameter is wrong, as wavelint_result_text says. */
    WAVELINT_CANCELLED = 4,
    WAVELINT_NO_MEMORY = 5
};

/* Such as "0.1.0". */
const char *wavelint_version(void);

wavelint_checker *wavelint_checker_new(void);

/* Once no thread is using it. */
void wavelint_checker_free(wavelint_checker *checker);

/* `params` is a JSON object with the other parameters of `check`, such as {"target": "gfx942"},
 * or NULL for none. The caller frees the result. */
wavelint_result *wavelint_check(wavelint_checker *checker, const char *params,
                                enum wavelint_input input, const void *bytes, size_t size);

/* Ends the checker's checks, those under way and those to come, until wavelint_resume. Any thread
 * or signal handler may call these. */
void wavelint_cancel(wavelint_checker *checker);
void wavelint_resume(wavelint_checker *checker);

/* The strings that a result gives last until it is freed. */
void wavelint_result_free(wavelint_result *result);

enum wavelint_verdict wavelint_result_verdict(const wavelint_result *result);

/* The diagnostics as a terminal shows them, or why there was no check. Never NULL. To quote their
 * lines, it reads the source files that the code's debug information names. */
const char *wavelint_result_text(wavelint_result *result);

/* The result of `check`; NULL if there was no check, or if memory runs out. */
const char *wavelint_result_json(wavelint_result *result);

size_t wavelint_diagnostic_count(const wavelint_result *result);

/* A diagnostic's field by its path in the JSON, such as "rule", "offset", "fix.description" or
 * "source.0.line". Where there is no such string the answer is NULL, and for a number -1. */
const char *wavelint_diagnostic_string(const wavelint_result *result, size_t index,
                                       const char *path);
int64_t wavelint_diagnostic_number(const wavelint_result *result, size_t index, const char *path);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
