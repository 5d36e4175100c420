/* The command line, through the real binary. */
#include <criterion/criterion.h>
#include <sys/stat.h>
#include <unistd.h>

#include "checks/rules.h"
#include "protocol/json_io.h"
#include "tests/support/checking.h"
#include "tests/support/clients/peer.h"

#define TARGET "; wavelint: target=gfx942:xnack-\n"
#define LOAD "    global_load_dword v4, v[0:1], off\n"
#define USE "    v_mul_f32 v6, v4, v4\n"
#define END "    s_endpgm\n"
#define FAULTY TARGET LOAD USE END
#define CLEAN TARGET LOAD "    s_waitcnt vmcnt(0)\n" USE END

static const char examples[] = SOURCE_ROOT "/examples";

static void expect_in(const char *text, const char *part)
{
    cr_expect(strstr(text, part), "`%s` is not in:\n%s", part, text);
}

static void expect_outcome(struct outcome outcome, int status, const char *out, const char *err)
{
    cr_expect_eq(outcome.status, status, "status %d:\n%s%s", outcome.status, outcome.out,
                 outcome.err);
    expect_in(outcome.out, out);
    expect_in(outcome.err, err);
}

/* The `key` of each line of JSON, with a space after each. */
static const char *values_of(const char *lines, const char *key)
{
    text_buffer values = {0};
    for (const char *end; (end = strchr(lines, '\n')); lines = end + 1) {
        json_t *diagnostic = json_loadb(lines, (size_t)(end - lines), JSON_ALLOW_NUL, NULL);
        cr_assert_not_null(diagnostic, "not JSON: %s", lines);
        text_append(test_arena(), &values, json_span(json_object_get(diagnostic, key)));
        text_append(test_arena(), &values, span_of(" "));
        json_decref(diagnostic);
    }
    cr_assert_str_empty(lines);
    return values.count ? values.items : "";
}

Test(cli, has_help_and_a_version)
{
    expect_outcome(RUN_WAVELINT("--version"), 0, "wavelint " WAVELINT_VERSION "\n", "");
    expect_outcome(RUN_WAVELINT(NULL), 2, "", "Usage: wavelint");
    for (const char *const *name = STRINGS("check", "serve", "explain", "rules", "targets"); *name;
         name++) {
        const char *usage = test_printf("Usage: wavelint %s", *name);
        expect_outcome(RUN_WAVELINT("--help"), 0, test_printf("\n  %s ", *name), "");
        expect_outcome(RUN_WAVELINT(*name, "--help"), 0, usage, "");
        expect_outcome(RUN_WAVELINT("help", *name), 0, usage, "");
    }
}

Test(cli, says_what_is_wrong_with_a_command_line)
{
    static const struct {
        const char *words[4], *complaint;
    } cases[] = {
        {{"chekc"}, "did you mean `check`?"},
        {{"check"}, "nothing to check"},
        {{"check", "--traget", "gfx900", "a.s"}, "did you mean `--target`?"},
        {{"check", "a.s", "--targe", "gfx900"},
         "unknown option `--targe`; did you mean `--target`?"},
        {{"check", "--targ=gfx900", "a.s"}, "unknown option `--targ`"},
        {{"fix", "--dif", "a.s"}, "unknown option `--dif`"},
        {{"serve", "--list", "unix:s"}, "unknown option `--list`"},
        {{"check", "a.s", "--target"}, "`--target` needs a value"},
        {{"check", "--target", "gfx9999", "a.s"}, "gfx9999"},
        {{"check", "--target=gfx900", "--wave=32", "a.s"}, "gfx900"},
        {{"check", "--target=gfx900", "--target=gfx942", "a.s"}, "only one --target"},
        {{"check", "--wave", "16", "a.s"}, "--wave takes 32|64, not `16`"},
        {{"check", "--format", "xml", "a.s"}, "not `xml`"},
        {{"check", "-j", "0", "a.s"}, "-j takes a number"},
        {{"check", "-j", "-1", "a.s"}, "-j takes a number"},
        {{"check", "--enable", "nothing", "a.s"}, "unknown rule `nothing`"},
        {{"check", "-", "-"}, "only once"},
        {{"check", "--server=unix:s", "--max-seconds=1", "a.s"}, "its own limits"},
        {{"check", "--server=unix:absent", "a.s"}, "absent"},
        {{"explain", "read-before-lod"}, "did you mean `wait/read-before-load`?"},
        {{"explain"}, "Usage: wavelint explain RULE"},
        {{"\033[2J"}, "`\\x1b[2J`"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *const *words = cases[i].words;
        struct outcome outcome = RUN_WAVELINT(words[0], words[1], words[2], words[3]);
        expect_outcome(outcome, 2, "", cases[i].complaint);
        cr_expect_str_empty(outcome.out);
    }
}

Test(cli, lists_and_explains_every_rule)
{
    const char *listing = RUN_WAVELINT("rules").out;
    for (size_t i = 0; rule_at(i); i++) {
        const struct rule *rule = rule_at(i);
        expect_in(listing, rule->id);
        expect_outcome(RUN_WAVELINT("explain", rule->id), 0, rule->summary, "");
    }
    expect_in(RUN_WAVELINT("explain", "wait/read-before-load").out, "\n  + ");
}

Test(cli, lists_every_processor)
{
    struct outcome outcome = RUN_WAVELINT("targets");
    for (unsigned i = 0; i < processor_count; i++)
        expect_in(outcome.out, test_printf("%-17swave", processors[i].name));
    expect_outcome(outcome, 0, "gfx942           wave64 sramecc xnack\n", "");
    expect_outcome(outcome, 0, "gfx1100          wave32 wave64\n", "");
}

Test(cli, tells_clean_from_faulty_from_unchecked)
{
    scratch_file("clean.s", CLEAN);
    scratch_file("faulty.s", FAULTY);
    scratch_file("bare.s", LOAD END);
    struct outcome clean = RUN_WAVELINT("check", "clean.s");
    expect_outcome(clean, 0, "", "0 errors, 0 warnings in 4 instructions of 1 file\n");
    cr_expect_str_empty(clean.out);
    expect_outcome(RUN_WAVELINT("check", "clean.s", "faulty.s"), 1, "faulty.s:3:19", "1 error,");
    expect_outcome(RUN_WAVELINT("check", "absent.s", "faulty.s"), 2, "cannot read `absent.s`",
                   "1 file could not be checked");
    expect_outcome(RUN_WAVELINT("check", "bare.s"), 2, "[input/target]", "");
    expect_outcome(RUN_WAVELINT("check", "--target", "gfx900", "bare.s"), 0, "", "0 errors");
    expect_outcome(RUN_WAVELINT("check", "--max-instructions=2", "clean.s"), 2, "[input/limit]",
                   "");
}

Test(cli, reads_standard_input_and_json)
{
    struct command piped = {.argv = STRINGS("sh", "-c", "cat | \"$0\" check -", WAVELINT_BINARY),
                            .input = span_of(FAULTY)};
    expect_outcome(run_command(piped), 1, "--> <stdin>:3:19", "");
    piped.input = span_of("\xef\xbb\xbf\r\n{\"target\": \"gfx900\", \"instructions\": "
                          "[\"ds_read_b32 v0, v1\", \"v_mov_b32 v2, v0\"]}");
    expect_outcome(run_command(piped), 1, "[wait/read-before-load]", "");
    scratch_file("broken.json", "{\n  \"target\": gfx900}");
    expect_outcome(RUN_WAVELINT("check", "broken.json"), 2, "--> broken.json:2:", "");
    scratch_file("list.json", "[]");
    expect_outcome(RUN_WAVELINT("check", "list.json"), 2, "[input/unreadable]", "");
}

Test(cli, an_option_replaces_a_bad_parameter_of_a_json_input)
{
    static const struct {
        const char *members, *option, *refusal;
    } cases[] = {
        {"'target':1030", "--target=gfx1030", "`target` must be a string"},
        {"'target':'gfx1030','wave':33", "--wave=64", "`wave` must be 32 or 64"},
        {"'target':'gfx1030','wave':'64'", "--wave=64", "`wave` must be an integer"},
        {"'target':'gfx1030','defsym':{'N':'1'}", "--defsym=N=1", "`N` must be an integer"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        scratch_file("k.json",
                     quoted(test_printf("{%s,'text':'ds_read_b32 v0, v1\\nv_mov_b32 v2, v0'}",
                                        cases[i].members)));
        expect_outcome(RUN_WAVELINT("check", "k.json"), 2, cases[i].refusal, "");
        expect_outcome(RUN_WAVELINT("check", cases[i].option, "k.json"), 1,
                       "[wait/read-before-load]", "");
    }
}

Test(cli, searches_folders_in_order)
{
    scratch_file("src/b/deep.S", FAULTY);
    scratch_file("src/a.s", FAULTY);
    scratch_file("src/é.asm", FAULTY);
    scratch_file("src/package.json", "{}");
    scratch_file("other/notes.txt", FAULTY);
    cr_assert_not(symlink("..", scratch_path("src/b/loop")));
    struct outcome outcome = RUN_WAVELINT("check", "--format=jsonl", "src");
    cr_expect_str_eq(values_of(outcome.out, "file"), "src/a.s src/b/deep.S src/é.asm ");
    cr_expect_str_empty(outcome.err);
    expect_outcome(RUN_WAVELINT("check", "other"), 2, "holds no .s", "");
    cr_assert_not(mkfifo(scratch_path("other/pipe.s"), 0600));
    expect_outcome(RUN_WAVELINT("check", "other"), 2, "not a regular file", "");
}

Test(cli, prints_the_same_whatever_the_jobs)
{
    for (int i = 0; i < 100; i++)
        scratch_file(test_printf("src/%d.s", i), i % 3 ? FAULTY : CLEAN);
    struct outcome alone = RUN_WAVELINT("check", "--all", "-j1", "src");
    expect_outcome(alone, 1, "src/98.s", "66 errors");
    cr_expect_str_eq(RUN_WAVELINT("check", "--all", "-j4", "src").out, alone.out);
    cr_expect_str_eq(RUN_WAVELINT("check", "-j4", "src").out,
                     RUN_WAVELINT("check", "-j1", "src").out);
}

Test(cli, prints_the_same_through_a_daemon)
{
    scratch_file("src/latin1.s", TARGET LOAD "v_mul_f32 v6, v4, v4 ; caf\xe9\n" END);
    scratch_file("src/gap.s", TARGET LOAD "s_nop 0\n" USE END);
    scratch_file("src/unknown.s", TARGET "s_nonsense\n");
    scratch_file("src/empty.s", "");
    const char *stream = test_printf("%s/stream.json", examples);
    struct server server = server_start(NULL);
    for (const char *const *format = STRINGS("--format=human", "--format=jsonl"); *format;
         format++) {
        struct outcome here = RUN_WAVELINT("check", *format, examples, stream, "src");
        expect_outcome(here, 2, "src/latin1.s", "");
        for (size_t i = 0; i < COUNT_OF(server.addresses); i++) {
            struct outcome there = RUN_WAVELINT("check", *format, examples, stream, "src",
                                                "--server", server.addresses[i]);
            cr_expect_eq(there.status, here.status);
            cr_expect_str_eq(there.out, here.out);
            cr_expect_str_eq(there.err, here.err);
        }
    }
    server_stop(&server);
}

Test(cli, takes_the_daemon_from_the_environment)
{
    scratch_file("a.s", CLEAN);
    struct command command = {.argv = STRINGS(WAVELINT_BINARY, "check", "a.s"),
                              .environment = STRINGS("WAVELINT_SERVER=unix:absent")};
    expect_outcome(run_command(command), 2, "", "absent");
    command.argv = STRINGS(WAVELINT_BINARY, "check", "--server=", "a.s");
    expect_outcome(run_command(command), 0, "", "0 errors");
}

Test(cli, fails_when_its_output_is_lost)
{
    scratch_file("a.s", FAULTY);
    static const char *const formats[] = {"human", "jsonl", "sarif"};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        struct outcome outcome = run_command((struct command){
            .argv = STRINGS(WAVELINT_BINARY, "check", "--format", formats[i], "a.s"),
            .output_path = "/dev/full"});
        expect_outcome(outcome, 2, "", "cannot write to standard output");
        const char *first = strstr(outcome.err, "cannot write");
        cr_expect(first && !strstr(first + 1, "cannot write"), "%s", outcome.err);
    }
}

Test(cli, shows_a_file_as_saved_like_a_clean_one)
{
    scratch_file("a.s", TARGET LOAD "    s_nop 0\n" USE END);
    const char *clean = RUN_WAVELINT("check", "a.s").out;
    expect_in(clean, "3 |     s_nop 0\n");
    scratch_file("a.s", "\xef\xbb\xbf; wavelint: target=gfx942:xnack-\r\n"
                        "\tglobal_load_dword v4, v[0:1], off\r\n\ts_nop 0\r\n"
                        "    v_mul_f32 v6, v4, v4\r\n\ts_endpgm");
    cr_expect_str_eq(RUN_WAVELINT("check", "a.s").out, clean);
}

Test(cli, shows_the_line_that_a_fix_replaces)
{
    scratch_file("a.s", TARGET LOAD "    s_waitcnt vmcnt(1)\n" USE END);
    expect_in(RUN_WAVELINT("check", "a.s").out,
              "3 -     s_waitcnt vmcnt(1)\n3 +     s_waitcnt vmcnt(0)\n");
}

Test(cli, keeps_control_characters_from_the_terminal)
{
    const char *name = "a\033[2J\n.s";
    scratch_file(name,
                 TARGET LOAD "v_mul_f32 v6, v4, v4 ; \033]0;x\a \xc2\x9b \xe2\x80\xae é\n" END);
    struct outcome outcome = RUN_WAVELINT("check", name);
    expect_outcome(outcome, 1, "--> a\\x1b[2J\\x0a.s:3", "");
    expect_in(outcome.out, "; \\x1b]0;x\\x07 \\u{9b} \\u{202e} é\n");
    cr_expect_null(strpbrk(outcome.out, "\033\a\x9b"));
    cr_expect_str_eq(values_of(RUN_WAVELINT("check", "--format=jsonl", name).out, "file"),
                     test_printf("%s ", name));
}

/* script(1) gives it a terminal. */
static bool colours_a_terminal(const char *setting, const char *option)
{
    const char *line = test_printf("\"$BINARY\" check %s a.s", option);
    struct outcome outcome = run_command((struct command){
        .argv = STRINGS("script", "--quiet", "--return", "--command", line, "/dev/null"),
        .environment = STRINGS(setting, "SHELL=/bin/sh", test_printf("BINARY=%s", WAVELINT_BINARY)),
    });
    expect_outcome(outcome, 1, "error[wait/read-before-load]", "");
    return strchr(outcome.out, '\033');
}

Test(cli, colours_only_a_terminal_that_wants_it)
{
    require_program("script");
    scratch_file("a.s", FAULTY);
    cr_expect(colours_a_terminal("TERM=xterm", ""));
    cr_expect(colours_a_terminal("NO_COLOR=", ""));
    cr_expect(colours_a_terminal("NO_COLOR=1", "--color=always"));
    cr_expect_not(colours_a_terminal("NO_COLOR=1", ""));
    cr_expect_not(colours_a_terminal("TERM=dumb", ""));
    cr_expect_not(colours_a_terminal("TERM=xterm", "--color=never"));
    cr_expect_null(strchr(RUN_WAVELINT("check", "a.s").out, '\033'));
}

Test(cli, finds_what_the_examples_promise)
{
    const char *faults = test_printf("%s/faults.s", examples);
    const char *fixed = test_printf("%s/mended.s", examples);
    expect_outcome(RUN_WAVELINT("check", faults), 1, "error[memory/", "3 errors, 0 warnings");
    expect_outcome(RUN_WAVELINT("check", fixed), 0, "", "0 errors, 0 warnings");
    expect_outcome(RUN_WAVELINT("check", test_printf("%s/stream.json", examples)), 1,
                   "error[hazard/vcmpx-exec-war]", "1 error,");

    const char *text = read_file(faults).data;
    struct report report;
    check_text(text, NULL, &report);
    const char *edited = apply_edits(text, &report);
    report_free(&report);
    cr_assert_not_null(edited);
    cr_expect_str_eq(strstr(edited, "; wavelint:"), strstr(read_file(fixed).data, "; wavelint:"));
}

static const char *fenced_block(const char *page, const char *opening)
{
    const char *start = strstr(page, opening);
    cr_assert_not_null(start, "no %s", opening);
    start += strlen(opening);
    return arena_string(test_arena(), (struct span){start, (size_t)(strstr(start, "```") - start)});
}

Test(cli, does_what_its_manual_says)
{
    const char *page = read_file(SOURCE_ROOT "/docs/command-line.md").data;
    scratch_file("scale.s", fenced_block(page, "```asm\n"));
    cr_expect_str_eq(RUN_WAVELINT("check", "scale.s").out,
                     test_printf("%s\n", fenced_block(page, "```text\n")));

    const char *help = RUN_WAVELINT("check", "--help").out;
    for (const char *option = help; (option = strstr(option, " --")); option++)
        expect_in(page, test_printf("%.*s", (int)strcspn(option + 1, " \n"), option + 1));
}

Test(catalog, rule_pages_are_current)
{
    const char *checked = "";
    for (size_t i = 0; rule_at(i); i++) {
        const char *family = test_printf("%.*s", (int)strcspn(rule_at(i)->id, "/"), rule_at(i)->id);
        if (strcmp(family, checked) == 0)
            continue;
        checked = family;
        struct span page = read_file(test_printf(SOURCE_ROOT "/docs/rules/%s.md", family));
        cr_expect(span_is(page, RUN_WAVELINT("rules", "--markdown", family).out),
                  "docs/rules/%s.md is out of date; run scripts/rule-pages", family);
    }
    cr_expect_eq(RUN_WAVELINT("rules", "--markdown", "waits").status, 2);
}
