/* Assembly or an objdump listing, through the whole engine. Form feeds cut the input into files:
 * the first is checked, and `.include` finds each under its number, from "0". */
#include "engine/fixer.h"
#include "tests/fuzz/harness.h"

enum {
    MAX_FILES = 10,
    FIXED_SHARE = 4, /* Fixing takes several checks, so only one length in four gets it. */
};

struct files {
    struct span texts[MAX_FILES];
    unsigned count;
};

static struct files cut_files(struct arena *arena, struct span rest)
{
    struct files files = {0};
    for (;;) {
        const char *end = files.count + 1 < MAX_FILES ? memchr(rest.data, '\f', rest.length) : NULL;
        size_t length = end ? (size_t)(end - rest.data) : rest.length;
        files.texts[files.count++] = exact_copy(arena, (struct span){rest.data, length});
        if (!end)
            return files;
        rest = (struct span){end + 1, rest.length - length - 1};
    }
}

static bool serve_file(void *self, struct include_query *query)
{
    const struct files *files = self;
    unsigned number = (unsigned)(query->asked[0] - '0');
    query->name = arena_string(query->arena, span_of(query->asked));
    if (number >= files->count || query->asked[1]) {
        *VECTOR_PUSH(query->arena, query->missing) = query->name;
        return false;
    }
    query->text = files->texts[number];
    return true;
}

int fuzz_assembly(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct files files = cut_files(&arena, (struct span){(const char *)data, size});
    struct check_request request = thorough_request(&arena, "0", size);
    request.text = files.texts[0];
    request.includes = (struct includes){serve_file, &files};
    request.insight_lines = (struct line_range){1, UINT32_MAX};
    if (check_and_render(&request) && size % FIXED_SHARE == 0) {
        struct fix_result result;
        fix_all(&request, FIX_ERRORS_AND_WARNINGS, &result);
        REQUIRE(result.fixes || !result.files.count);
        fix_result_free(&result);
    }
    arena_free(&arena);
    return 0;
}
