/* What the targets share: small limits, and the promises that every report must keep. */
#ifndef WAVELINT_TESTS_FUZZ_HARNESS_H
#define WAVELINT_TESTS_FUZZ_HARNESS_H

#include "engine/engine.h"
#include "tests/fuzz/targets.h"

enum {
    FUZZ_MAX_INSTRUCTIONS = 1000,
    FUZZ_MAX_DIAGNOSTICS = 20,
};

/* Unlike assert, it holds in every build type. */
#define REQUIRE(condition) ((condition) ? (void)0 : broken_promise(__FILE__, __LINE__, #condition))
_Noreturn void broken_promise(const char *file, int line, const char *condition);

/* Never NULL, and with nothing after it that ASan would let a reader touch. */
struct span exact_copy(struct arena *arena, struct span bytes);

/* One for the process, since starting its helper takes longer than a hundred checks. */
struct decoder *shared_decoder(void);

/* With every opt-in rule on, and a target for an input that names none. By the input's size, now
 * and then there are two. */
struct check_request thorough_request(struct arena *arena, const char *name, size_t size);

/* Gives the request small limits, checks it, and renders the report as JSON and for a terminal.
 * Returns whether a diagnostic has edits. */
bool check_and_render(struct check_request *request);

#endif
