/* Commits through real Git, with the plain hook and with pre-commit. */
#include <criterion/criterion.h>
#include <unistd.h>

#include "project/paths.h"
#include "tests/support/clients/peer.h"

#define TARGET "; wavelint: target=gfx942:xnack-\n"
#define LOAD "global_load_dword v4, v[0:1], off\n"
#define WAIT "s_waitcnt vmcnt(0)\n"
#define USE "v_mul_f32 v6, v4, v4\ns_endpgm\n"
#define FAULTY TARGET LOAD USE
#define FIXED TARGET LOAD WAIT USE
#define RULE "wait/read-before-load"
#define HOOK "repo/.git/hooks/pre-commit"

/* Runs in a folder of the scratch folder, with none of the user's Git settings. */
static struct outcome run_in(const char *folder, const char *const *words)
{
    VECTOR(const char *) argv = {0};
    for (const char *const *word = STRINGS("env", "-C", folder); *word; word++)
        *VECTOR_PUSH(test_arena(), &argv) = *word;
    do
        *VECTOR_PUSH(test_arena(), &argv) = *words;
    while (*words++);
    return run_command((struct command){
        .argv = argv.items,
        .environment = STRINGS(test_printf("GIT_CONFIG_GLOBAL=%s", scratch_path("gitconfig")),
                               "GIT_CONFIG_NOSYSTEM=1"),
    });
}

static void expect_outcome(struct outcome outcome, int status, const char *part)
{
    const char *output = test_printf("%s%s", outcome.out, outcome.err);
    cr_assert(outcome.status == status && strstr(output, part), "wanted %d and `%s`, got %d: %s",
              status, part, outcome.status, output);
}

#define RUN(...) run_in("repo", STRINGS(__VA_ARGS__))
#define MUST(...) expect_outcome(RUN(__VA_ARGS__), 0, "")
#define COMMIT "git", "commit", "-m", "Change"

static void put(const char *name, const char *text)
{
    scratch_file(test_printf("repo/%s", name), text);
}

static void stage(const char *name, const char *text)
{
    put(name, text);
    MUST("git", "--literal-pathspecs", "add", "--", name);
}

static void start_repository(void)
{
    require_program("git");
    scratch_file("gitconfig", "[user]\nname = test\nemail = test@example.invalid\n");
    expect_outcome(run_in(".", STRINGS("git", "init", "repo")), 0, "");
}

static void start_with_hook(void)
{
    start_repository();
    MUST(WAVELINT_BINARY, "hook", "install");
}

TestSuite(hook, .init = start_with_hook);

Test(hook, a_partly_staged_file_counts_as_it_is_staged)
{
    stage("k.s", FAULTY);
    put("k.s", FIXED);
    expect_outcome(RUN(COMMIT), 1, RULE);
    stage("k.s", FIXED);
    put("k.s", FAULTY);
    expect_outcome(RUN(COMMIT), 0, "0 errors");
    /* Each of these commits from an index of its own. */
    expect_outcome(RUN(COMMIT, "--all"), 1, RULE);
    expect_outcome(RUN(COMMIT, "k.s"), 1, RULE);
}

Test(hook, a_change_to_an_include_rechecks_its_users)
{
    stage("src/k.s", TARGET LOAD ".include \"../inc/outer.inc\"\n" USE);
    stage("inc/outer.inc", ".include \"wait.inc\"\n");
    put("inc/wait.inc", WAIT);
    expect_outcome(RUN(COMMIT), 1, "wait.inc");
    stage("inc/wait.inc", WAIT);
    MUST(COMMIT);
    stage("inc/wait.inc", "s_nop 0\n");
    put("inc/wait.inc", WAIT);
    expect_outcome(RUN(COMMIT), 1, RULE);
    MUST("git", "rm", "--cached", "--force", "inc/wait.inc");
    expect_outcome(RUN(COMMIT), 1, "wait.inc");
}

Test(hook, links_are_followed_in_the_index_and_ignored_includes_on_disk)
{
    stage(".gitignore", "made/\n");
    put("made/load.inc", LOAD);
    stage("real/wait.inc", WAIT);
    put("real/wait.inc", "");
    cr_assert(!symlink("real", scratch_path("repo/link")));
    MUST("git", "add", "link");
    stage("k.s", TARGET ".include \"made/load.inc\"\n.include \"link/wait.inc\"\n" USE);
    expect_outcome(RUN(COMMIT), 0, "0 errors");
    cr_assert(!symlink("loop.s", scratch_path("repo/loop.s")));
    MUST("git", "add", "loop.s");
    expect_outcome(RUN(COMMIT), 1, "cannot read `loop.s`");
}

static void stage_link(const char *name, const char *destination)
{
    MUST("ln", "-sfn", destination, name);
    MUST("git", "add", name);
}

Test(hook, a_change_behind_a_link_rechecks_its_users)
{
    stage("good/wait.inc", WAIT);
    stage("bad/wait.inc", "s_nop 0\n");
    stage("body.txt", TARGET LOAD ".include \"alias.inc\"\n" USE);
    stage_link("current", "good");
    stage_link("alias.inc", "current/wait.inc");
    stage_link("k.s", "body.txt");
    MUST(COMMIT);
    stage("good/wait.inc", "s_nop 0\n");
    expect_outcome(RUN(COMMIT), 1, RULE);
    MUST("git", "reset", "--hard");
    stage_link("current", "bad");
    expect_outcome(RUN(COMMIT), 1, RULE);
    MUST("git", "reset", "--hard");
    stage("body.txt", FAULTY);
    expect_outcome(RUN(COMMIT), 1, RULE);
}

Test(hook, the_staged_settings_govern_and_recheck)
{
    const char *lenient = quoted("{'target': 'gfx942', 'rules': {'wait/*': 'off'}}");
    stage("k.s", LOAD USE);
    put(".wavelint.json", lenient);
    expect_outcome(RUN(COMMIT), 1, "target");
    stage(".wavelint.json", lenient);
    MUST(COMMIT);
    stage(".wavelint.json", quoted("{'target': 'gfx942'}"));
    put(".wavelint.json", lenient);
    expect_outcome(RUN(COMMIT), 1, RULE);
    stage(".wavelint.json", quoted("{'exclude': 'k.s'}"));
    MUST(COMMIT);
}

Test(hook, odd_names_renames_and_deletions)
{
    static const char *const names[] = {"-x.s", "a b/\xc3\xa9 $(y) '\".S", "line\nbreak.s",
                                        ":0:*.s", "\xff.s"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        stage(names[i], FAULTY);
        expect_outcome(RUN(COMMIT), 1, RULE);
        stage(names[i], FIXED);
        expect_outcome(RUN(COMMIT), 0, "of 1 file");
    }
    stage("notes.txt", FAULTY);
    MUST(COMMIT);
    MUST("git", "mv", "notes.txt", "k.s");
    expect_outcome(RUN(COMMIT), 1, RULE);
    MUST("git", "rm", "--force", "--", "k.s", "-x.s");
    MUST(COMMIT);
}

Test(hook, other_architectures_pass_but_code_without_a_target_does_not)
{
    stage("x86.s", "movl $1, %eax\nret\n");
    MUST(COMMIT);
    stage("k.s", "s_endpgm\n");
    expect_outcome(RUN(COMMIT), 1, "target");
}

Test(hook, a_worktree_is_checked_by_its_own_index)
{
    MUST(COMMIT, "--allow-empty");
    MUST("git", "worktree", "add", "../other");
    scratch_file("other/k.s", FAULTY);
    MUST("git", "-C", "../other", "add", "k.s");
    expect_outcome(run_in("other", STRINGS(COMMIT)), 1, RULE);
    expect_outcome(run_in("other", STRINGS(WAVELINT_BINARY, "hook", "uninstall")), 0, "removed");
    expect_outcome(run_in("other", STRINGS(COMMIT)), 0, "");
}

Test(hook, it_goes_where_core_hooks_path_says)
{
    MUST("git", "config", "core.hooksPath", "tools/git hooks");
    stage("src/k.s", FAULTY);
    expect_outcome(run_in("repo/src", STRINGS(WAVELINT_BINARY, "hook", "install")), 0,
                   "repo/tools/git hooks/pre-commit");
    expect_outcome(RUN(COMMIT), 1, RULE);
}

Test(hook, another_hook_is_never_changed)
{
    MUST(WAVELINT_BINARY, "hook", "install");
    const char *edited = test_printf("%s# mine\n", read_file(scratch_path(HOOK)).data);
    const char *hook = scratch_file(HOOK, edited);
    expect_outcome(RUN(WAVELINT_BINARY, "hook", "install"), 2, "wavelint check --staged");
    expect_outcome(RUN(WAVELINT_BINARY, "hook", "uninstall"), 2, "left as it is");
    cr_assert_str_eq(read_file(hook).data, edited);
    cr_assert(!unlink(hook) && !symlink("nowhere", hook));
    expect_outcome(RUN(WAVELINT_BINARY, "hook", "install"), 2, "left as it is");
}

Test(hook, the_daemon_is_used_while_it_is_up)
{
    struct server server = server_start(STRINGS("--max-instructions=2"));
    const char *variable = test_printf("WAVELINT_SERVER=%s", server.addresses[0]);
    stage("k.s", TARGET LOAD ".include \"wait.inc\"\n" USE);
    stage("wait.inc", WAIT);
    expect_outcome(RUN(variable, COMMIT), 1, "input/limit");
    const char *const *as_pre_commit = STRINGS(variable, WAVELINT_BINARY, "check", "--hook", "k.s");
    expect_outcome(run_in("repo", as_pre_commit), 2, "input/limit");
    server_stop(&server);
    expect_outcome(run_in("repo", as_pre_commit), 0, "checking in this process");
    expect_outcome(RUN(variable, COMMIT), 0, "checking in this process");
}

/* The hook's files as they are in the checkout, committed or not, behind a Git URL. */
static void start_with_pre_commit(const char *id)
{
    require_program("pre-commit");
    start_repository();
    MUST("git", "init", "../project");
    MUST("cp", "-r", test_printf("%s/.pre-commit-hooks.yaml", SOURCE_ROOT),
         test_printf("%s/.llvm-version", SOURCE_ROOT), test_printf("%s/scripts", SOURCE_ROOT),
         "../project");
    MUST("git", "-C", "../project", "add", ".");
    expect_outcome(run_in("project", STRINGS(COMMIT)), 0, "");
    stage(".pre-commit-config.yaml",
          test_printf("repos:\n- repo: file://%s\n  rev: %s  hooks:\n  - id: %s\n",
                      scratch_path("project"),
                      RUN("git", "-C", "../project", "rev-parse", "HEAD").out, id));
    MUST(test_printf("PRE_COMMIT_HOME=%s", scratch_path("cache")), "pre-commit", "install");
}

static struct outcome commit_with_path(const char *path)
{
    return RUN(test_printf("PRE_COMMIT_HOME=%s", scratch_path("cache")),
               test_printf("PATH=%s:/usr/bin:/bin", path), COMMIT);
}

static struct outcome commit_with_wavelint(void)
{
    return commit_with_path(arena_string(test_arena(), path_parent(span_of(WAVELINT_BINARY))));
}

Test(pre_commit, it_blocks_a_faulty_commit_and_passes_the_fixed_one)
{
    start_with_pre_commit("wavelint");
    stage("x86.s", "ret\n");
    stage(".wavelint.json", quoted("{'exclude': 'old.s'}"));
    stage("old.s", FAULTY);
    stage("-k 1.s", FAULTY);
    expect_outcome(commit_with_wavelint(), 1, RULE);
    stage("-k 1.s", FIXED);
    expect_outcome(commit_with_wavelint(), 0, "Passed");
}

Test(pre_commit, the_fix_hook_edits_the_file_for_the_next_attempt)
{
    start_with_pre_commit("wavelint-fix");
    stage("x86.s", "ret\n");
    stage("k.s", FAULTY);
    expect_outcome(commit_with_wavelint(), 1, "files were modified");
    cr_assert_str_eq(read_file(scratch_path("repo/k.s")).data, FIXED);
    MUST("git", "add", "k.s");
    expect_outcome(commit_with_wavelint(), 0, "Passed");
}

Test(pre_commit, a_failed_build_says_what_to_install)
{
    if (!access("/usr/bin/wavelint", X_OK))
        cr_skip_test("wavelint is installed, so the hook would not build it");
    start_with_pre_commit("wavelint"); /* That project has no sources. */
    stage("k.s", FIXED);
    expect_outcome(commit_with_path("/bin"), 1, "apt-get install gcc");
}
