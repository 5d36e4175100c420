/* Memory and files that last as long as one test. Criterion gives each test a process of its own,
 * and all of this is released when that process exits. A failure here fails the test. */
#ifndef WAVELINT_TESTS_SUPPORT_SCRATCH_H
#define WAVELINT_TESTS_SUPPORT_SCRATCH_H

#include "base/text.h"
#include "readers/decoder/command.h"

/* Holds every string that the support functions return. */
struct arena *test_arena(void);
PRINTF_LIKE(1) char *test_printf(const char *format, ...);

/* The test's own temporary folder. Programs that it starts run there. */
const char *scratch_folder(void);

/* The absolute path of `name` in that folder. Its parent folders are created. */
const char *scratch_path(const char *name);

/* These write the file and return its absolute path. */
const char *scratch_file(const char *name, const char *text);
const char *scratch_bytes(const char *name, struct span bytes);

/* The contents, followed by a NUL. */
struct span read_file(const char *path);

/* The decoder that was built with the tests. */
extern const struct decoder_command test_decoder_command;

#endif
