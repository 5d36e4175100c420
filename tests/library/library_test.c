/* libwavelint.so, through wavelint.h alone. */
#include <criterion/criterion.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wavelint.h>

#include "tests/support/binaries.h"

#define RULE "wait/read-before-load"
#define GFX900 "{'target':'gfx900:xnack-'}"
#define WAIT "s_waitcnt vmcnt(0)\n"

/* LOAD USE END, and the same with WAIT. */
static const uint32_t faulty_words[] = {0xdc508000, 0x047f0000, 0x0a0c0904, 0xbf810000};
static const uint32_t mended_words[] = {0xdc508000, 0x047f0000, 0xbf8c0f70, 0x0a0c0904, 0xbf810000};

static wavelint_checker *checker; /* NOLINT(*-non-const-global-variables) */

static void open_checker(void)
{
    checker = wavelint_checker_new();
}

static void close_checker(void)
{
    wavelint_checker_free(checker);
}

TestSuite(library, .init = open_checker, .fini = close_checker, .timeout = 120);

static void release(void *result)
{
    wavelint_result_free(result);
}

/* The result lasts as long as the test. */
static wavelint_result *check(const char *params, enum wavelint_input input, struct span bytes)
{
    return *arena_defer(test_arena(), release) = wavelint_check(
               checker, params ? quoted(params) : NULL, input, bytes.data, bytes.length);
}

static wavelint_result *expect_verdict(wavelint_result *result, enum wavelint_verdict verdict)
{
    cr_expect_eq(wavelint_result_verdict(result), verdict, "%d, not %d:\n%s",
                 wavelint_result_verdict(result), verdict, wavelint_result_text(result));
    return result;
}

static void expect_fault(wavelint_result *result, const char *path, int64_t place)
{
    expect_verdict(result, WAVELINT_FAILED);
    cr_assert_eq(wavelint_diagnostic_count(result), 1, "%s", wavelint_result_text(result));
    cr_expect_str_eq(wavelint_diagnostic_string(result, 0, "rule"), RULE);
    cr_expect_eq(wavelint_diagnostic_number(result, 0, path), place);
}

static void expect_clean(wavelint_result *result)
{
    expect_verdict(result, WAVELINT_PASSED);
    cr_expect_str_empty(wavelint_result_text(result));
}

Test(library, checks_text)
{
    expect_fault(check(GFX900, WAVELINT_INPUT_TEXT, span_of(LOAD USE END)), "line", 2);
    expect_clean(check(GFX900, WAVELINT_INPUT_TEXT, span_of(LOAD WAIT USE END)));
    expect_fault(
        check(NULL, WAVELINT_INPUT_TEXT,
              span_of("\xef\xbb\xbf; wavelint: target=gfx900\r\n; caf\xe9\r\n" LOAD USE END)),
        "line", 4);
}

Test(library, checks_bare_words)
{
    require_program(WAVELINT_BINARY "-decode");
    expect_fault(check(GFX900, WAVELINT_INPUT_CODE, BYTES_OF(faulty_words)), "offset", 8);
    expect_clean(check(GFX900, WAVELINT_INPUT_CODE, BYTES_OF(mended_words)));
}

Test(library, checks_an_object_and_quotes_its_source)
{
    const char *source = scratch_file("k.hip", "load();\nuse(\"café\");\n");
    assemble("k", "gfx900", PLAIN,
             test_printf(".file 1 \"%s\"\n" FUNCTION("k") ".loc 1 1\n" LOAD ".loc 1 2\n" USE END,
                         source));
    wavelint_result *result = check(NULL, WAVELINT_INPUT_BINARY, read_file(scratch_path("k.co")));
    expect_fault(result, "source.0.line", 2);
    expect_in(wavelint_result_text(result), "2 | use(\"café\");");
    cr_expect_null(strstr(wavelint_result_json(result), "café"));
}

Test(library, checks_a_stream)
{
    expect_fault(check("{'target':'gfx900:xnack-','instructions':['s_load_dword s4, s[0:1], 0',"
                       "{'op':'v_mov_b32','operands':['v1','s4']},'s_endpgm']}",
                       WAVELINT_INPUT_STREAM, (struct span){0}),
                 "index", 1);
}

Test(library, says_what_the_command_says)
{
    const char *text = "; é\n" LOAD "s_nop 0\nv_mul_f32 v6, v4, v4 ; 値\n" END;
    scratch_file("k.s", text);
    char *borrowed = strdup(text);
    cr_assert_not_null(borrowed);
    wavelint_result *result =
        check("{'target':'gfx900','name':'k.s'}", WAVELINT_INPUT_TEXT, span_of(borrowed));
    memset(borrowed, 'x', strlen(text));
    free(borrowed);
    cr_expect_str_eq(wavelint_result_text(result),
                     RUN_WAVELINT("check", "--target=gfx900", "k.s").out);
    const char *line = CHECK("--target=gfx900", "k.s").out;
    cr_expect_str_eq(wavelint_result_json(result),
                     test_printf("{\"diagnostics\":[%.*s],\"complete\":true,\"instructions\":4,"
                                 "\"target\":\"gfx900\"}",
                                 (int)strlen(line) - 1, line));
    expect_in(RUN_WAVELINT("--version").out, test_printf(" %s\n", wavelint_version()));
}

Test(library, gives_fields_by_their_paths)
{
    wavelint_result *result = check(GFX900, WAVELINT_INPUT_TEXT, span_of(LOAD USE END));
    cr_expect_str_eq(wavelint_diagnostic_string(result, 0, "fix.description"),
                     "insert s_waitcnt vmcnt(0)");
    cr_expect_eq(wavelint_diagnostic_number(result, 0, "related.0.line"), 1);
    cr_expect_eq(wavelint_diagnostic_number(result, 0, "confirmed.workgroup_assumed"), 1);
    for (const char *const *path =
             STRINGS("", ".", "offset", "fix", "rule.", "related.1.line", "related.x.line",
                     "related..line", "related.-1.line", "related.99999999999999999999.line");
         *path; path++) {
        cr_expect_null(wavelint_diagnostic_string(result, 0, *path), "%s", *path);
        cr_expect_eq(wavelint_diagnostic_number(result, 0, *path), -1, "%s", *path);
    }
    cr_expect_null(wavelint_diagnostic_string(result, 1, "rule"));
    cr_expect_null(wavelint_diagnostic_string(result, 0, NULL));
}

Test(library, passes_a_warning_and_not_what_it_cannot_read)
{
    wavelint_result *warned = check("{'target':'gfx900:xnack-','severities':{'wait/*':'warning'}}",
                                    WAVELINT_INPUT_TEXT, span_of(LOAD USE END));
    expect_verdict(warned, WAVELINT_PASSED);
    cr_expect_eq(wavelint_diagnostic_count(warned), 1);
    expect_verdict(check(GFX900, WAVELINT_INPUT_TEXT, span_of(LOAD USE "v_oops\n")),
                   WAVELINT_INCOMPLETE);
    expect_verdict(check(NULL, WAVELINT_INPUT_TEXT, span_of(END)), WAVELINT_INCOMPLETE);
    expect_verdict(check(NULL, WAVELINT_INPUT_BINARY, span_of("junk")), WAVELINT_INCOMPLETE);
    expect_verdict(check(NULL, WAVELINT_INPUT_BINARY, (struct span){0}), WAVELINT_INCOMPLETE);
    expect_verdict(check(GFX900, WAVELINT_INPUT_CODE, (struct span){0}), WAVELINT_INCOMPLETE);
}

Test(library, refuses_a_wrong_call_with_the_reason)
{
    const struct {
        const char *params;
        int input;
        struct span bytes;
        const char *reason;
    } calls[] = {
        {"{'target':gfx900}", WAVELINT_INPUT_TEXT, span_of(END), "not JSON: at 1:13"},
        {"[]", WAVELINT_INPUT_TEXT, span_of(END), "must be an object"},
        {"{'taget':'gfx900'}", WAVELINT_INPUT_TEXT, span_of(END), "unknown parameter `taget`"},
        {"{'target':'gfx9000'}", WAVELINT_INPUT_TEXT, span_of(END), "did you mean `gfx900`"},
        {"{'text':''}", WAVELINT_INPUT_TEXT, span_of(END), "`text` is given twice"},
        {"{'instructions':[]}", WAVELINT_INPUT_CODE, span_of("word"), "exactly one of"},
        {GFX900, WAVELINT_INPUT_STREAM, {0}, "exactly one of"},
        {GFX900, WAVELINT_INPUT_STREAM, span_of(END), "takes no bytes"},
        {GFX900, WAVELINT_INPUT_TEXT, {NULL, 4}, "NULL"},
        {GFX900, 9, span_of(END), "no input 9"},
    };
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        wavelint_result *result = check(calls[i].params, calls[i].input, calls[i].bytes);
        expect_in(wavelint_result_text(expect_verdict(result, WAVELINT_REFUSED)), calls[i].reason);
        cr_expect_null(wavelint_result_json(result));
        cr_expect_eq(wavelint_diagnostic_count(result), 0);
    }
}

Test(library, takes_null_as_lack_of_memory)
{
    wavelint_cancel(NULL);
    wavelint_resume(NULL);
    wavelint_checker_free(NULL);
    wavelint_result *result = wavelint_check(NULL, NULL, WAVELINT_INPUT_TEXT, END, strlen(END));
    expect_in(wavelint_result_text(expect_verdict(result, WAVELINT_NO_MEMORY)), "memory");
    cr_expect_null(wavelint_result_json(result));
    cr_expect_eq(wavelint_diagnostic_number(result, 0, "line"), -1);
    wavelint_result_free(result);
}

static void *cancel_soon(void *unused)
{
    usleep(20 * 1000);
    wavelint_cancel(checker);
    return unused;
}

/* Left alone, the check would take seconds. */
Test(library, is_cancelled_until_it_is_resumed)
{
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, NULL, cancel_soon, NULL), 0);
    const char *lengthy = ".rept 19000\n.rept 1000\ns_nop 0\n.endr\n.endr\n" END;
    expect_verdict(check(GFX900, WAVELINT_INPUT_TEXT, span_of(lengthy)), WAVELINT_CANCELLED);
    pthread_join(thread, NULL);
    expect_verdict(check(GFX900, WAVELINT_INPUT_TEXT, span_of(END)), WAVELINT_CANCELLED);
    wavelint_resume(checker);
    expect_clean(check(GFX900, WAVELINT_INPUT_TEXT, span_of(END)));
}

static const char *children(void)
{
    struct outcome outcome = run_command((struct command){
        .argv = STRINGS("pgrep", "-P", test_printf("%d", getpid()), "wavelint-decode")});
    return outcome.out;
}

/* `v_mov_b32 vN, 0` and `s_endpgm`: with a new N, the decoder has to be asked. */
static bool decodes(uint32_t number)
{
    const uint32_t words[] = {0x7e000280 | number << 17, 0xbf810000};
    wavelint_result *result = wavelint_check(checker, "{\"target\":\"gfx900\"}",
                                             WAVELINT_INPUT_CODE, words, sizeof words);
    bool passed = wavelint_result_verdict(result) == WAVELINT_PASSED;
    wavelint_result_free(result);
    return passed;
}

Test(library, keeps_one_decoder_until_the_checker_is_freed)
{
    require_program(WAVELINT_BINARY "-decode");
    cr_assert_eq(chdir("/"), 0);
    cr_assert(decodes(1));
    const char *first = children();
    cr_assert_str_not_empty(first);
    cr_expect(decodes(2));
    cr_expect_str_eq(children(), first);

    kill((pid_t)strtol(first, NULL, 10), SIGKILL);
    cr_expect(decodes(3));
    wavelint_checker_free(checker);
    checker = NULL;
    cr_expect_str_empty(children());
}

Test(library, gives_the_child_of_a_fork_a_decoder_of_its_own)
{
    require_program(WAVELINT_BINARY "-decode");
    cr_assert(decodes(0));
    const char *before = children();
    pid_t child = fork();
    cr_assert_geq(child, 0);
    bool all = true;
    for (uint32_t number = 1; number < 128; number++)
        all &= decodes(child ? number : 128 + number);
    if (!child) {
        bool has_decoder = !waitpid(-1, NULL, WNOHANG);
        wavelint_checker_free(checker);
        _exit(!all || !has_decoder);
    }
    int status;
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_expect_eq(status, 0);
    cr_expect(all && decodes(128));
    cr_expect_str_eq(children(), before);
}

Test(library, serves_eight_threads_at_once)
{
    assemble("k", "gfx900", PLAIN, FAULTY);
    scratch_bytes("k.bin", BYTES_OF(faulty_words));
    expect_in(TOOL(STRESS_LIBRARY, "20", quoted("{'target':'gfx900'}"), "k.s", "k.o", "k.bin"),
              " 0 wrong");
}

/* A name may be added here, but none may go while the soname stays. */
Test(library, exports_its_header_and_no_more)
{
    cr_expect_str_eq(TOOL("env", "LC_ALL=C", "nm", "--dynamic", "--defined-only", "--just-symbols",
                          SHARED_LIBRARY),
                     "wavelint_cancel\n"
                     "wavelint_check\n"
                     "wavelint_checker_free\n"
                     "wavelint_checker_new\n"
                     "wavelint_diagnostic_count\n"
                     "wavelint_diagnostic_number\n"
                     "wavelint_diagnostic_string\n"
                     "wavelint_result_free\n"
                     "wavelint_result_json\n"
                     "wavelint_result_text\n"
                     "wavelint_result_verdict\n"
                     "wavelint_resume\n"
                     "wavelint_version\n");
    const char *links = TOOL("env", "LC_ALL=C", "readelf", "--dynamic", SHARED_LIBRARY);
    expect_in(links, "soname: [libwavelint.so.0]");
    for (const char *const *name = STRINGS("libuv", "libsystemd", "libmicrohttpd", "LLVM"); *name;
         name++)
        cr_expect_null(strstr(links, *name), "%s", *name);
}

Test(library, the_example_jit_is_stopped_only_when_it_forgets_a_wait)
{
    require_program(WAVELINT_BINARY "-decode");
    cr_expect_str_eq(TOOL(EXAMPLE_JIT), "ready to launch\n");
    struct outcome outcome =
        run_command((struct command){.argv = STRINGS(EXAMPLE_JIT, "--forget-wait")});
    cr_expect_eq(outcome.status, 1);
    cr_expect_str_eq(outcome.out, RULE " at byte 24\nnot launched\n");
    expect_in(outcome.err, "v_mul_f32");
}
