/* Replays tests/fuzz/saved/TARGET/ through each fuzz target, which aborts if a promise is broken.
 * Faults of memory and undefined behaviour show in the build with sanitizers. */
#include <criterion/criterion.h>
#include <glob.h>

#include "tests/fuzz/harness.h"
#include "tests/support/scratch.h"

static void replay(const char *name, int (*target)(const uint8_t *data, size_t size))
{
    glob_t found;
    int status = glob(test_printf(SOURCE_ROOT "/tests/fuzz/saved/%s/*", name), 0, NULL, &found);
    cr_assert_eq(status, 0, "%s has no saved input", name);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        cr_log_info("%s", found.gl_pathv[i]);
        struct span input = exact_copy(test_arena(), read_file(found.gl_pathv[i]));
        target((const uint8_t *)input.data, input.length);
    }
    globfree(&found);
}

Test(fuzz, assembly)
{
    replay("assembly", fuzz_assembly);
}

Test(fuzz, bundles)
{
    replay("bundles", fuzz_bundles);
}

Test(fuzz, dumps)
{
    replay("dumps", fuzz_dumps);
}

Test(fuzz, expressions)
{
    replay("expressions", fuzz_expressions);
}

Test(fuzz, framing)
{
    replay("framing", fuzz_framing);
}

Test(fuzz, mir)
{
    replay("mir", fuzz_mir);
}

Test(fuzz, sources)
{
    replay("sources", fuzz_sources);
}

Test(fuzz, streams)
{
    replay("streams", fuzz_streams);
}

Test(fuzz, words)
{
    replay("words", fuzz_words);
}
