/* Compiles shaders/races.cl, whose kernels must be clean. Without its barriers of any one number, a
 * kernel must have a race, at most one for each that is gone, and the fixes must end them all. */
#include <criterion/criterion.h>

#include "tests/support/checking.h"
#include "tests/support/process.h"

enum {
    KERNELS = 10,
    BARRIER_NUMBERS = 3,
};

struct mutant {
    text_buffer text;
    struct {
        const char *name;
        unsigned removed;
    } kernels[KERNELS];
};

static struct mutant without_barriers(const char *assembly, unsigned number)
{
    struct mutant mutant = {0};
    const char *mark = test_printf("; barrier %u", number);
    unsigned count = 0;
    bool removing = false, in_kernel = false;
    for (const char *at = assembly, *end; (end = strchr(at, '\n')); at = end + 1) {
        const char *line = arena_string(test_arena(), (struct span){at, (size_t)(end - at)});
        /* Clang also emits each kernel as a function, whose name starts with `_`. */
        bool starts = strstr(line, "; @");
        in_kernel = starts ? *line != '_' : in_kernel;
        if (starts && in_kernel) {
            cr_assert_lt(count, KERNELS);
            mutant.kernels[count++].name = strchr(line, '@') + 1;
        }
        removing |= in_kernel && strstr(line, mark);
        if (!removing || !strstr(line, "\ts_barrier")) {
            text_printf(test_arena(), &mutant.text, "%s\n", line);
        } else if (!strstr(line, "signal")) {
            mutant.kernels[count - 1].removed++;
            removing = false;
        }
    }
    cr_assert_eq(count, KERNELS);
    return mutant;
}

/* Data decides a sort's swaps, and an address of the histogram. */
static bool is_expected_note(const struct diagnostic *diagnostic)
{
    return !strcmp(diagnostic->rule->id, "race/not-covered") &&
           (strstr(diagnostic->function, "sort") || !strcmp(diagnostic->function, "histogram"));
}

static void expect_clean(const char *text, const char *what)
{
    struct report report;
    check_text(text, STRINGS("race/not-covered"), &report);
    cr_expect(report.complete && report.lds_accesses.placed, "%s: not checked", what);
    FOR_EACH(const struct diagnostic, diagnostic, &report.diagnostics)
        cr_expect(is_expected_note(diagnostic), "%s: %s: %s", what, diagnostic->function,
                  diagnostic->message);
    report_free(&report);
}

static void expect_races(const char *assembly, unsigned number)
{
    struct mutant mutant = without_barriers(assembly, number);
    struct report report;
    check_text(mutant.text.items, NULL, &report);
    for (unsigned i = 0; i < KERNELS; i++) {
        unsigned found = 0, removed = mutant.kernels[i].removed;
        FOR_EACH(const struct diagnostic, diagnostic, &report.diagnostics)
            found += diagnostic->witness && diagnostic->severity == SEVERITY_ERROR &&
                     !strcmp(diagnostic->function, mutant.kernels[i].name);
        cr_expect(found <= removed && !found == !removed, "%s: %u races for %u of barrier %u",
                  mutant.kernels[i].name, found, removed, number);
    }
    const char *fixed = apply_edits(mutant.text.items, &report);
    cr_assert_not_null(fixed);
    expect_clean(fixed, test_printf("with barrier %u restored", number));
    report_free(&report);
}

static void test_shapes(const char *processor, const char *option)
{
    const char *source = SOURCE_ROOT "/tests/checks/shaders/races.cl";
    struct outcome clang = run_command((struct command){
        .argv = STRINGS(LLVM("clang"), "--target=amdgcn-amd-amdhsa", "-nogpulib", "-O2",
                        "-fno-unroll-loops", test_printf("-mcpu=%s", processor), "-S", "-o", "-",
                        source, option)});
    cr_assert_eq(clang.status, 0, "%s", clang.err);
    expect_clean(clang.out, "as written");
    for (unsigned number = 1; number <= BARRIER_NUMBERS; number++)
        expect_races(clang.out, number);
}

#define SHAPES(name, processor, option)                                                            \
    Test(race_shapes, name)                                                                        \
    {                                                                                              \
        test_shapes(processor, option);                                                            \
    }

SHAPES(gfx803, "gfx803", NULL)
SHAPES(gfx906, "gfx906", NULL)
SHAPES(gfx942, "gfx942", NULL)
SHAPES(gfx1030, "gfx1030", NULL)
SHAPES(gfx1100, "gfx1100", NULL)
SHAPES(gfx1100_cu_mode, "gfx1100", "-mcumode")
SHAPES(gfx1100_wave64, "gfx1100", "-mwavefrontsize64")
SHAPES(gfx1201, "gfx1201", NULL)
SHAPES(gfx1250, "gfx1250", NULL)
