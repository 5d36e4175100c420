/* Compiles each file of tests/checks/shaders with llc 22, at -O0 and -O2. The output must be clean,
 * and must be flagged when a wait is taken out. Comments in the file say how:
 *
 *   ; targets: PROCESSOR...
 *   ; expert: PROCESSOR...    those to compile for in expert scheduling mode as well
 *   ; raises: RULE...         each is raised by taking out some wait
 *   ; spare: WORD...          at -O2 every wait is needed, unless it or the instruction that it
 *                             guards holds such a word */
#include <criterion/criterion.h>

#include "tests/support/checking.h"
#include "tests/support/process.h"

struct shader {
    const char *path, *text;
    text_buffer raised; /* Rule identifiers. */
};

struct build {
    const char *processor, *level;
    bool expert;
};

/* The words of the comment that starts with `key`, ending in NULL. */
static const char **words_of(const struct shader *shader, const char *key)
{
    VECTOR(const char *) words = {0};
    const char *found = strstr(shader->text, key);
    for (const char *at = found ? found + strlen(key) : ""; *at == ' ';) {
        size_t length = strcspn(++at, " \r\n");
        *VECTOR_PUSH(test_arena(), &words) = arena_string(test_arena(), (struct span){at, length});
        at += length;
    }
    *VECTOR_PUSH(test_arena(), &words) = NULL;
    return words.items;
}

static const char *compile(const struct shader *shader, struct build build)
{
    bool hsa = strstr(shader->text, "amdgpu_kernel") && strcmp(build.processor, "gfx600") != 0;
    struct outcome llc = run_command((struct command){
        .argv = STRINGS(LLVM("llc"), hsa ? "-mtriple=amdgcn-amd-amdhsa" : "-mtriple=amdgcn--",
                        test_printf("-mcpu=%s", build.processor), build.level,
                        test_printf("-amdgpu-expert-scheduling-mode=%d", build.expert), "-o", "-",
                        shader->path)});
    cr_assert_eq(llc.status, 0, "%s: %s", build.processor, llc.err);
    return test_printf("; wavelint: target=%s\n%s", build.processor, llc.out);
}

static const char *line_at(const char *text, uint32_t line)
{
    for (; line > 1; line--)
        text = strchr(text, '\n') + 1;
    return arena_string(test_arena(), (struct span){text, strcspn(text, "\n")});
}

static const char *mnemonic_at(const char *text, uint32_t line)
{
    const char *start = line_at(text, line) + 1;
    return arena_string(test_arena(), (struct span){start, strcspn(start, " ")});
}

/* The gaps in LLVM 22's expert mode that docs/waits.md lists. */
static bool is_llvm_gap(const char *text, const struct diagnostic *diagnostic)
{
    const char *mnemonic = mnemonic_at(text, diagnostic->place.line);
    if (!strcmp(diagnostic->rule->id, "hazard/expert-valu-memory"))
        return strstr(mnemonic, "_load") || strstr(mnemonic, "_bvh");
    const char *before = mnemonic_at(text, diagnostic->place.line - 1);
    return !strcmp(diagnostic->rule->id, "hazard/expert-memory-source") &&
           strstr(before, "s_wait_") && strstr(before, "cnt");
}

/* Returns the text with LLVM's gaps closed. */
static const char *expect_clean(const char *name, const char *text, bool expert)
{
    struct report report;
    check_text(text, NULL, &report);
    cr_expect(report.complete && report.instructions, "%s was not checked", name);
    FOR_EACH(const struct diagnostic, diagnostic, &report.diagnostics)
        cr_expect(!strcmp(diagnostic->rule->id, "hazard/gfx6-m0-sendmsg") ||
                      (expert && is_llvm_gap(text, diagnostic)),
                  "%s: %s: %s", name, diagnostic->message, line_at(text, diagnostic->place.line));
    if (report.diagnostics.count) {
        const char *why = why_not_fixed(text, NULL, &report);
        cr_assert_null(why, "%s: %s", name, why);
        text = apply_edits(text, &report);
    }
    report_free(&report);
    return text;
}

/* Strictly, and with the opt-in rule, since LLVM knows more of LDS addresses than the assembly
 * shows. */
static uint32_t count_findings(const char *text, text_buffer *raised)
{
    struct report report;
    check_text(text, STRINGS("wait/lds-copy-pending", STRICTLY), &report);
    cr_expect(report.complete, "%s", describe_report(&report));
    if (raised)
        FOR_EACH(const struct diagnostic, diagnostic, &report.diagnostics)
            text_printf(test_arena(), raised, "%s ", diagnostic->rule->id);
    uint32_t count = report.diagnostics.count;
    report_free(&report);
    return count;
}

/* What stands for the line once its wait is gone, or NULL if it has none. */
static const char *without_wait(const char *line)
{
    const char *field = strstr(line, "wait_exp:");
    if (field && !strstr(field, ":7"))
        return test_printf("%.*swait_exp:7", (int)(field - line), line);
    return strstr(line, "\ts_wait") ? "" : NULL;
}

static bool is_spare(const struct shader *shader, const char *wait)
{
    const char *guarded = wait;
    while (strstr(line_at(guarded, 1), "\ts_wait"))
        guarded = strchr(guarded, '\n') + 1;
    for (const char **word = words_of(shader, "; spare:"); *word; word++)
        if (strstr(line_at(wait, 1), *word) || strstr(line_at(guarded, 1), *word))
            return true;
    return false;
}

static void test_build(struct shader *shader, struct build build)
{
    const char *name =
        test_printf("%s %s%s", build.processor, build.level, build.expert ? " expert" : "");
    const char *text = expect_clean(name, compile(shader, build), build.expert);
    uint32_t baseline = count_findings(text, NULL);
    unsigned flagged = 0;
    for (const char *at = text, *end; (end = strchr(at, '\n')); at = end + 1) {
        const char *line = line_at(at, 1);
        const char *weakened = without_wait(line);
        if (!weakened)
            continue;
        const char *mutant = test_printf("%.*s%s%s", (int)(at - text), text, weakened, end);
        if (count_findings(mutant, &shader->raised) > baseline)
            flagged++;
        else if (!strcmp(build.level, "-O2"))
            cr_expect(is_spare(shader, at), "%s: not missed:%s, before%s", name, line,
                      line_at(at, 2));
    }
    cr_expect_gt(flagged, 0, "%s: no wait is missed", name);
}

static void test_shader(const char *file)
{
    require_program(LLVM("llc"));
    struct shader shader = {.path = test_printf(SOURCE_ROOT "/tests/checks/shaders/%s.ll", file)};
    shader.text = read_file(shader.path).data;
    for (int expert = 0; expert < 2; expert++) {
        const char **processor = words_of(&shader, expert ? "; expert:" : "; targets:");
        for (; *processor; processor++) {
            test_build(&shader, (struct build){*processor, "-O0", expert});
            test_build(&shader, (struct build){*processor, "-O2", expert});
        }
    }
    cr_assert_gt(shader.raised.count, 0);
    for (const char **rule = words_of(&shader, "; raises:"); *rule; rule++)
        cr_expect(strstr(shader.raised.items, *rule), "nothing raises %s", *rule);
}

#define SHADER(name)                                                                               \
    Test(shaders, name)                                                                            \
    {                                                                                              \
        test_shader(#name);                                                                        \
    }

SHADER(pixel)
SHADER(parameters)
SHADER(vertex)
SHADER(geometry)
SHADER(rays)
SHADER(copy_single)
SHADER(copy_wide)
SHADER(copy_double)
SHADER(copy_async)
SHADER(gds)
SHADER(gds_rdna)
SHADER(clock)
SHADER(messages)
SHADER(split_barrier)
SHADER(compute)
