/* A file is cut while the real command is held by ptrace: after the first system call that follows
 * its opening, then in another run after the second, and so on until the command ends first. */
#include <criterion/criterion.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "tests/support/binaries.h"
#include "tests/support/tracing.h"

#define TARGET "; wavelint: target=gfx900:xnack-\n"
#define CHECKING(...) STRINGS(WAVELINT_BINARY, "check", "-j1", "--format=jsonl", __VA_ARGS__)

struct trial {
    const char *const *argv;
    const char *victim;
    size_t kept;
    const char *intact; /* Text that the output holds whatever becomes of the victim; or NULL. */
};

static bool run_cut(struct trial trial, unsigned calls, struct outcome *outcome)
{
    struct process process;
    bool held =
        process_hold(trial.argv, (struct breakpoint){trial.victim, IN_OPEN, calls}, &process);
    if (held) {
        cr_assert_not(truncate(scratch_path(trial.victim), (off_t)trial.kept));
        process_resume(&process);
    }
    *outcome = process_wait(&process);
    return held;
}

static bool is_same(struct outcome a, struct outcome b)
{
    return a.status == b.status && !strcmp(a.out, b.out);
}

/* The verdict is on the file as it was before the cut, or after it, or else the cut is reported. */
static void try_every_moment(struct trial trial)
{
    struct span whole = read_file(scratch_path(trial.victim));
    struct outcome before = run_command((struct command){.argv = trial.argv});
    scratch_bytes(trial.victim, (struct span){whole.data, trial.kept});
    struct outcome after = run_command((struct command){.argv = trial.argv});
    cr_assert_not(is_same(before, after), "%s%s", before.out, before.err);
    const char *news = test_printf("%s` was truncated or changed while it was", trial.victim);
    unsigned reported = 0;
    bool held = true;
    for (unsigned calls = 0; held; calls++) {
        struct outcome outcome;
        scratch_bytes(trial.victim, whole);
        held = run_cut(trial, calls, &outcome);
        bool says_so =
            outcome.status == 2 && (strstr(outcome.out, news) || strstr(outcome.err, news));
        cr_assert(says_so || is_same(outcome, before) || is_same(outcome, after),
                  "cut after %u calls: status %d\n%s%s", calls, outcome.status, outcome.out,
                  outcome.err);
        cr_assert(!trial.intact || strstr(outcome.out, trial.intact), "cut after %u calls:\n%s",
                  calls, outcome.out);
        reported += says_so;
    }
    cr_expect_gt(reported, 0);
}

/* Several pages, with the fault on the last. */
static const char *long_text(void)
{
    text_buffer text = {0};
    text_append(test_arena(), &text, span_of(TARGET));
    for (int i = 0; i < 800; i++)
        text_append(test_arena(), &text, span_of("v_mov_b32 v1, v2\n"));
    text_append(test_arena(), &text, span_of(LOAD USE END));
    return text.items;
}

/* A cut within the last page raises no signal. */
static void try_every_cut(const char *const *argv, const char *victim)
{
    const char *text = long_text();
    const size_t lengths[] = {0, 5000, strlen(text) - strlen(USE END)};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        scratch_file(victim, text);
        try_every_moment((struct trial){argv, victim, lengths[i], NULL});
    }
}

Test(truncation, of_a_source_is_reported)
{
    try_every_cut(CHECKING("k.s"), "k.s");
    scratch_file("k.s", TARGET LOAD USE END);
    try_every_moment((struct trial){CHECKING("--format=sarif", "k.s"), "k.s", 0, NULL});
}

Test(truncation, does_not_make_a_source_look_foreign)
{
    scratch_file("k.s", long_text());
    try_every_moment((struct trial){CHECKING("--hook", "k.s"), "k.s", 0, NULL});
}

Test(truncation, of_an_included_file_is_reported)
{
    scratch_file("k.s", TARGET ".include \"part.inc\"\n");
    try_every_cut(CHECKING("k.s"), "part.inc");
    struct server server = server_start(NULL);
    scratch_file("part.inc", long_text());
    try_every_moment(
        (struct trial){CHECKING("--server", server.addresses[0], "k.s"), "part.inc", 0, NULL});
    server_stop(&server);
}

Test(truncation, of_the_settings_is_reported)
{
    scratch_file("k.s", LOAD USE END);
    scratch_file(".wavelint.json", "{\"target\": \"gfx900\"}");
    try_every_moment((struct trial){CHECKING("k.s"), ".wavelint.json", 0, NULL});
}

Test(truncation, is_reported_by_a_diff)
{
    scratch_file("k.s", TARGET ".include \"part.inc\"\n");
    for (const char *const *input = STRINGS("part.inc", "k.s"); *input; input++) {
        scratch_file("part.inc", long_text());
        const char *const *argv = STRINGS(WAVELINT_BINARY, "fix", "--diff", *input);
        try_every_moment((struct trial){argv, "part.inc", 5000, NULL});
    }
}

Test(truncation, makes_fix_write_nothing_but_a_whole_text)
{
    const char *text = long_text();
    scratch_file("k.s", TARGET ".include \"part.inc\"\n");
    for (const char *const *input = STRINGS("part.inc", "k.s"); *input; input++) {
        struct trial trial = {STRINGS(WAVELINT_BINARY, "fix", *input), "part.inc", 0, NULL};
        unsigned reported = 0;
        bool held = true;
        for (unsigned calls = 0; held; calls++) {
            struct outcome outcome;
            scratch_file("part.inc", text);
            held = run_cut(trial, calls, &outcome);
            struct span left = read_file(scratch_path("part.inc"));
            cr_assert(outcome.status == 0 || outcome.status == 2, "%d", outcome.status);
            cr_assert(!left.length ||
                      strlen(left.data) == strlen(text) + strlen("s_waitcnt vmcnt(0)\n"));
            reported += outcome.status == 2 && strstr(outcome.out, "was truncated");
        }
        cr_expect_gt(reported, 0);
    }
}

Test(truncation, of_an_archive_or_a_thin_ones_member_is_reported)
{
    assemble("a", "gfx900", PLAIN, FAULTY);
    TOOL(LLVM("llvm-ar"), "rc", "--thin", "thin.a", "a.o");
    TOOL(LLVM("llvm-ar"), "rc", scratch_path("lib/whole.a"), "a.o");
    try_every_moment((struct trial){CHECKING("lib"), "lib/whole.a", 0, NULL});
    try_every_moment((struct trial){CHECKING("thin.a"), "a.o", 0, NULL});
}

/* The decoder's answers are shared, and must not be filed under the zeros that a cut leaves. */
Test(truncation, of_one_object_leaves_the_verdict_on_the_next)
{
    assemble("a", "gfx900", PLAIN, FUNCTION("k") END);
    assemble("b", "gfx900", PLAIN, FUNCTION("k") LOAD ".long 0\n" USE END);
    try_every_moment((struct trial){CHECKING("a.o", "b.o"), "a.o", 0, "wait/read-before-load"});
}
