/* `wavelint fix`, on real files. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/fix/sources.h"
#include "tests/support/clients/peer.h"
#include "tests/support/reading.h"
#include "tests/support/tracing.h"

#define TARGET "; wavelint: target=gfx900:xnack-\n"
#define LOAD "global_load_dword v0, v[2:3], off\n"
#define USE "v_mov_b32 v1, v0\n"
#define WAIT "s_waitcnt vmcnt(0)\n"

#define AWKWARD(wait)                                                                              \
    "\xef\xbb\xbf; wavelint: target=gfx900:xnack-\r\n; caf\xe9 \xa9\r\n"                           \
    "\tglobal_load_dword v0, v[2:3], off\r\n\t/* \xa9\xff */ s_waitcnt " wait " ; \xe9\r\n"        \
    "\tv_mov_b32 v1, v0 // last"

static void expect_file(const char *name, const char *text)
{
    EXPECT_TEXT(read_file(scratch_path(name)).data, text);
}

Test(fix, keeps_every_other_byte_and_the_permissions_and_links)
{
    const char *path = scratch_file("real/k.s", AWKWARD("vmcnt(1)"));
    cr_assert(!chmod(path, 0754) && !symlink("real/k.s", scratch_path("link.s")));
    cr_expect_eq(RUN_WAVELINT("fix", "link.s", "real").status, 0);
    expect_file("real/k.s", AWKWARD("vmcnt(0)"));
    struct stat link, first, second;
    cr_assert(!lstat(scratch_path("link.s"), &link) && !stat(path, &first));
    cr_expect(S_ISLNK(link.st_mode));
    cr_expect_eq(first.st_mode & ALLPERMS, 0754);

    cr_expect(strstr(RUN_WAVELINT("fix", "link.s").err, "changed 0 files"));
    cr_assert(!stat(path, &second));
    cr_expect_eq(first.st_ino, second.st_ino);
}

Test(fix, spares_a_file_that_changed_meanwhile)
{
    struct sources sources = {.arena = test_arena()};
    const char *spoilage = NULL;
    struct source_file *file = sources_read(&sources, scratch_file("k.s", "old"), &spoilage);
    file->text = span_of("ours");
    scratch_file("k.s", "new");
    EXPECT_TEXT(source_replace(test_arena(), file), "it has changed since it was read");
    EXPECT_TEXT(
        run_command((struct command){.argv = STRINGS("sh", "-c", "cat k.s .wavelint*")}).out,
        "new");
}

Test(fix, prints_a_diff_that_patch_and_git_take)
{
    static const char *const programs[] = {"patch --binary -p1", "git apply"};
    require_program("patch");
    require_program("git");
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        scratch_file("a b/k.s", AWKWARD("vmcnt(1)"));
        scratch_file("long.s", TARGET LOAD USE USE USE USE USE USE USE LOAD USE LOAD USE);
        struct outcome diff = RUN_WAVELINT("fix", "--diff", "./a b/k.s", "long.s");
        cr_expect_eq(diff.status, 1);
        expect_file("a b/k.s", AWKWARD("vmcnt(1)"));
        struct outcome applied = run_command(
            (struct command){.argv = STRINGS("sh", "-c", programs[i]), .input = span_of(diff.out)});
        cr_expect_eq(applied.status, 0, "%s%s", applied.err, diff.out);
        expect_file("a b/k.s", AWKWARD("vmcnt(0)"));
        expect_file("long.s",
                    TARGET LOAD WAIT USE USE USE USE USE USE USE LOAD WAIT USE LOAD WAIT USE);
    }
}

Test(fix, filters_standard_input_and_says_aside_what_remains)
{
    struct outcome outcome = run_command(
        (struct command){.argv = STRINGS(WAVELINT_BINARY, "fix", "-"),
                         .input = span_of(TARGET LOAD USE LOAD ".rept 2\n" USE ".endr\n")});
    EXPECT_TEXT(outcome.out, TARGET LOAD WAIT USE LOAD ".rept 2\n" USE ".endr\n");
    cr_expect(strstr(outcome.err, "= no edit: a macro"), "%s", outcome.err);
    cr_expect_eq(outcome.status, 1);
}

Test(fix, edits_an_included_file_only_if_its_users_agree)
{
    scratch_file(".wavelint.json", "{\"include_dirs\": [\"lib\"]}");
    scratch_file("lib/m.s", ".macro use\n" USE ".endm\n");
    scratch_file("a.s", TARGET ".include \"m.s\"\n" LOAD "use\n");
    scratch_file("b.s", TARGET ".include \"lib/../lib/m.s\"\n" LOAD "use\n");
    scratch_file("idle.s", TARGET ".include \"m.s\"\ns_endpgm\n");
    scratch_file("other.s", TARGET ".include \"m.s\"\ns_branch 1\nuse\ns_endpgm\n");
    struct outcome outcome = RUN_WAVELINT("fix", "--format", "jsonl", "a.s", "other.s");
    cr_expect_eq(outcome.status, 1);
    cr_expect(strstr(outcome.out, "\"declined\":\"`a.s` and `other.s`"), "%s", outcome.out);
    expect_file("lib/m.s", ".macro use\n" USE ".endm\n");
    cr_expect_eq(RUN_WAVELINT("fix", "a.s", "b.s", "idle.s").status, 0);
    expect_file("lib/m.s", ".macro use\n" WAIT USE ".endm\n");
}

Test(fix, changes_no_file_that_standard_input_includes)
{
    scratch_file("m.s", LOAD USE);
    struct command command = {.argv = STRINGS(WAVELINT_BINARY, "fix", "-"),
                              .input = span_of(TARGET LOAD USE ".include \"m.s\"\n")};
    struct outcome outcome = run_command(command);
    EXPECT_TEXT(outcome.out, TARGET LOAD WAIT USE ".include \"m.s\"\n");
    cr_expect(strstr(outcome.err, "m.s`, and `fix -` changes no file"), "%s", outcome.err);
    cr_expect_eq(outcome.status, 1);
    command.argv = STRINGS(WAVELINT_BINARY, "fix", "--diff", "-");
    cr_expect(strstr(run_command(command).out, "+++ b/m.s"));
    expect_file("m.s", LOAD USE);
}

static const char *files_in(const char *folder)
{
    return run_command((struct command){.argv = STRINGS("ls", "-A", folder)}).out;
}

Test(fix, leaves_no_empty_baseline_when_it_is_stopped)
{
    const char *source = scratch_file("k.s", TARGET LOAD USE),
               *path = scratch_path("new/known.json");
    struct process check;
    cr_assert(process_hold(STRINGS(WAVELINT_BINARY, "check", "--write-baseline", path, source),
                           (struct breakpoint){"new", IN_CREATE, 0}, &check));
    kill(check.pid, SIGTERM);
    process_resume(&check);
    cr_expect_eq(process_wait(&check).status, 128 + SIGTERM);
    cr_expect_eq(RUN_WAVELINT("check", "--baseline", path, source).status, 0);
}

Test(fix, leaves_no_temporary_file_when_it_is_stopped)
{
    static const int signals[] = {SIGTERM, SIGINT, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        sigaction(signals[i], &(struct sigaction){.sa_handler = SIG_DFL},
                  NULL); /* Under nohup too. */
        struct breakpoint moment = {"src", IN_CREATE, 0};
        for (bool held = true; held; moment.calls++) {
            scratch_file("src/k.s", TARGET LOAD USE);
            struct process fix;
            held = process_hold(STRINGS(WAVELINT_BINARY, "fix", "src"), moment, &fix);
            if (held) {
                kill(fix.pid, signals[i]);
                process_resume(&fix);
            }
            cr_expect_eq(process_wait(&fix).status, held ? 128 + signals[i] : 0);
            EXPECT_TEXT(files_in("src"), "k.s\n");
            expect_file("src/k.s", TARGET LOAD WAIT USE);
        }
        cr_expect_gt(moment.calls, 1);
    }
    scratch_file("src/k.s", test_printf(TARGET LOAD USE ";%*s\n", 1 << 20, ""));
    struct outcome limited = run_command((struct command){
        .argv = STRINGS("sh", "-c", "ulimit -f 64; exec \"$0\" fix src", WAVELINT_BINARY)});
    cr_expect_eq(limited.status, 2);
    EXPECT_TEXT(files_in("src"), "k.s\n");
}

static const char *shown_on_terminal(struct command command)
{
    int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    cr_assert(terminal >= 0 && !unlockpt(terminal));
    command.output_path = ptsname(terminal);
    run_command(command);
    text_buffer shown = {0};
    char part[256];
    for (ssize_t count; (count = read(terminal, part, sizeof part)) > 0;)
        text_append(test_arena(), &shown, (struct span){part, (size_t)count});
    close(terminal);
    cr_assert(shown.count);
    return shown.items;
}

#define CONTROLS "\033]0;title\a\xc2\x9b\b\xe2\x80\xae\xe2\x80\xac"

Test(fix, escapes_controls_on_a_terminal_only)
{
    const char *name = "k" CONTROLS ".s", *text = TARGET LOAD "\t; " CONTROLS "\n" USE;
    scratch_file(name, text);
    for (const char *const *path = STRINGS(name, "-"); *path; path++) {
        const char *shown = shown_on_terminal((struct command){
            .argv = STRINGS(WAVELINT_BINARY, "fix", *path, *path == name ? "--diff" : NULL),
            .input = span_of(text)});
        cr_expect(strstr(shown, "\t; \\x1b]0;title\\x07\\u{9b}\\x08\\u{202e}"), "%s", shown);
        cr_expect_null(strpbrk(shown, "\033\a\b\x9b\xae"));
    }
    cr_expect(strstr(RUN_WAVELINT("fix", "--diff", name).out, " \t; " CONTROLS "\n"));
}

Test(fix, declines_what_is_not_assembly)
{
    const char *json =
        quoted("{'target': 'gfx900', 'text': 'ds_read_b32 v0, v1\\nv_mov_b32 v1, v0'}");
    scratch_file("k.json", json);
    struct outcome outcome = RUN_WAVELINT("fix", "k.json");
    cr_expect_eq(outcome.status, 1);
    cr_expect(strstr(outcome.out, "only assembly is fixed"), "%s", outcome.out);
    expect_file("k.json", json);
    cr_expect_eq(RUN_WAVELINT("fix", "missing.s").status, 2);
    cr_expect_eq(RUN_WAVELINT("check", "--diff", "k.json").status, 2);
}

/* The man page and the completions are made from the help. */
Test(fix, help_names_just_the_options_of_check_that_it_refuses)
{
    const char *exceptions = strstr(RUN_WAVELINT("fix", "--help").out, ", except ");
    cr_assert_not_null(exceptions);
    exceptions = test_printf("%.*s", (int)strcspn(exceptions, "."), exceptions);
    const char *help = RUN_WAVELINT("check", "--help").out;
    for (const char *at = help; (at = strstr(at, "\n  -")); at++) {
        const char *line = test_printf("%.*s", (int)strcspn(at + 1, "\n"), at + 1);
        const char *start = strstr(line, "--");
        if (!start)
            continue;
        const char *option = test_printf("%.*s", (int)strcspn(start, " "), start);
        bool refused = strstr(RUN_WAVELINT("fix", option, "1").err, "`wavelint check` only");
        cr_expect_eq(refused, strstr(exceptions, option) != NULL, "%s", option);
    }
}
