/* Each target has the signature of LLVMFuzzerTestOneInput, and the linker makes it that in its own
 * fuzzer. tests/fuzz/fuzz_test.c calls them on saved inputs. A target aborts when a promise is
 * broken.
 */
#ifndef WAVELINT_TESTS_FUZZ_TARGETS_H
#define WAVELINT_TESTS_FUZZ_TARGETS_H

#include <stddef.h>
#include <stdint.h>

int fuzz_assembly(const uint8_t *data, size_t size);
int fuzz_bundles(const uint8_t *data, size_t size);
int fuzz_dumps(const uint8_t *data, size_t size);
int fuzz_expressions(const uint8_t *data, size_t size);
int fuzz_framing(const uint8_t *data, size_t size);
int fuzz_mir(const uint8_t *data, size_t size);
int fuzz_sources(const uint8_t *data, size_t size);
int fuzz_streams(const uint8_t *data, size_t size);
int fuzz_words(const uint8_t *data, size_t size);

#endif
