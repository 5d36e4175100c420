/* Baselines, through the real binary. */
#include <criterion/criterion.h>
#include <sys/stat.h>
#include <unistd.h>

#include "protocol/json_io.h"
#include "tests/support/clients/peer.h"

#define HEAD "; wavelint: target=gfx942:xnack-\n"
#define LOAD "global_load_dword v4, v[0:1], off\n"
#define USE "v_mul_f32 v6, v4, v4\n"
#define FAULT LOAD USE
#define OTHER_FAULT LOAD "v_add_f32 v6, v4, v4\n"
#define END "s_endpgm\n"

#define WRITE(...) RUN_WAVELINT("check", "--write-baseline", "known.json", __VA_ARGS__)
#define CHECK(...) RUN_WAVELINT("check", "--format=jsonl", "--baseline=known.json", __VA_ARGS__)
#define TOOL(...) tool(STRINGS(__VA_ARGS__))

static void tool(const char *const *argv)
{
    require_program(argv[0]);
    struct outcome outcome = run_command((struct command){.argv = argv});
    cr_assert_eq(outcome.status, 0, "%s: %s", argv[0], outcome.err);
}

/* `lines` has that of each diagnostic, and a space after it. */
static void expect(struct outcome outcome, int status, const char *lines, const char *summary)
{
    const char *found = "";
    for (const char *line = outcome.out, *end; (end = strchr(line, '\n')); line = end + 1) {
        json_t *diagnostic = json_loadb(line, (size_t)(end - line), 0, NULL);
        if (diagnostic)
            found = test_printf("%s%lld ", found, json_integer_value(json_at(diagnostic, "line")));
        json_decref(diagnostic);
    }
    cr_expect(outcome.status == status && !strcmp(found, lines) && strstr(outcome.err, summary),
              "expected %d `%s` `%s`, got %d `%s`:\n%s%s", status, lines, summary, outcome.status,
              found, outcome.out, outcome.err);
}

static void accept_text(const char *text)
{
    scratch_file("k.s", text);
    expect(WRITE("k.s"), 0, "", "written to the baseline");
}

static struct outcome check_text(const char *text)
{
    scratch_file("k.s", text);
    return CHECK("k.s");
}

static const char *stored(void)
{
    return read_file(scratch_path("known.json")).data;
}

Test(baseline, only_new_findings_fail)
{
    accept_text(HEAD FAULT END);
    expect(CHECK("k.s"), 0, "", "1 finding known to the baseline\n");
    expect(check_text(HEAD OTHER_FAULT FAULT END), 1, "3 ", "1 error,");
    expect(check_text(HEAD OTHER_FAULT END), 1, "3 ", "0 findings known to the baseline, 1 stale");
    scratch_file("copy.s", HEAD FAULT END);
    expect(CHECK("copy.s"), 1, "3 ", "0 findings known to the baseline\n");
}

Test(baseline, survives_edits_that_leave_the_code_alone)
{
    accept_text(HEAD FAULT END);
    const char *const *edited =
        STRINGS(HEAD "\n\ns_nop 0\n" FAULT END,
                "\xef\xbb\xbf" HEAD LOAD "\t V_MUL_F32   v6 ,v4,v4 ; déjà vu\r\n" END,
                HEAD LOAD "here: v_mul_f32 v6, /* a; b */ v4, v4 // why\n" END,
                HEAD LOAD "/* two;\nlines; */ v_mul_f32 v6, v4, v4\n" END,
                HEAD ".section .rodata\n.asciz \"/*\"\n.text\n" FAULT END,
                test_printf(HEAD LOAD "%200sv_mul_f32 v6, v4, v4 ;%400s\n" END, "", "long"));
    for (; *edited; edited++)
        expect(check_text(*edited), 0, "", "1 finding known to the baseline\n");
}

Test(baseline, is_written_the_same_whatever_ends_the_lines)
{
    char *text = test_printf(HEAD LOAD "v_mul_f32 v6, v4,%400sv4\n" END, "");
    accept_text(text);
    const char *with_feeds = stored();
    for (char *feed = text; (feed = strchr(feed, '\n'));)
        *feed = '\r';
    expect(check_text(text), 0, "", "1 finding known to the baseline\n");
    accept_text(text);
    cr_expect_str_eq(stored(), with_feeds);
}

Test(baseline, survives_a_move_and_another_working_folder)
{
    scratch_file("a/src/é %.s", HEAD FAULT END);
    expect(RUN_WAVELINT("check", "--write-baseline=a/ci.json", "a/src", "a/src/é %.s"), 0, "",
           "1 finding written");
    TOOL("mv", "a", "b");
    TOOL("ln", "-s", "b", "link");
    const char *const *paths = STRINGS("b", "./b/src/../src", scratch_path("b"), "link/src");
    for (; *paths; paths++)
        expect(RUN_WAVELINT("check", "--baseline=b/ci.json", *paths), 0, "", "1 finding known");
    expect(run_command((struct command){.argv = STRINGS("env", "-C", "b/src", WAVELINT_BINARY,
                                                        "check", "--baseline=../ci.json", ".")}),
           0, "", "1 finding known");
}

#define FIRST "s_mov_b32 s0, 0\n" FAULT "s_mov_b32 s1, 1\n"
#define SECOND "s_mov_b32 s2, 2\n" FAULT "s_mov_b32 s3, 3\n"
#define THIRD "s_mov_b32 s4, 4\n" FAULT "s_mov_b32 s5, 5\n"

Test(baseline, equal_findings_are_counted_and_the_new_one_is_shown)
{
    accept_text(HEAD FIRST SECOND END);
    expect(check_text(HEAD THIRD FIRST SECOND END), 1, "4 ", "2 findings known");
    expect(check_text(HEAD FIRST THIRD SECOND END), 1, "8 ", "2 findings known");
    expect(check_text(HEAD "global_load_dword v4, v[2:3], off\n" USE FAULT FAULT END), 1, "3 ",
           "2 findings known");
    struct outcome outcome = check_text(HEAD FIRST SECOND THIRD END);
    expect(outcome, 1, "12 ", "2 findings known");
    cr_expect(strstr(outcome.out, "the baseline accepts 2 like this"));
    expect(check_text(HEAD THIRD END), 0, "", "1 finding known to the baseline, 1 stale entry");
}

#define MACRO HEAD ".macro step n\n" FAULT "s_nop \\n\n.endm\n"

Test(baseline, another_use_of_a_faulty_macro_is_new)
{
    accept_text(MACRO "step 1\n" END);
    struct outcome outcome = check_text(MACRO "step 2\nstep 1\n" END);
    expect(outcome, 1, "4 ", "1 finding known");
    cr_expect(strstr(outcome.out, "step 2") && !strstr(outcome.out, "step 1"), "%s", outcome.out);
}

Test(baseline, targets_are_told_apart_wherever_they_come_from)
{
    scratch_file("k.s", FAULT END);
    expect(WRITE("--target=gfx900", "k.s"), 0, "", "1 finding written");
    expect(CHECK("--target=gfx942", "k.s"), 1, "2 ", "0 findings known to the baseline\n");
    scratch_file(".wavelint.json", quoted("{'target':'gfx900'}"));
    expect(CHECK("k.s"), 0, "", "1 finding known");
    scratch_file(".wavelint.json", quoted("{'target':['gfx900','gfx942']}"));
    struct outcome outcome = CHECK("k.s");
    expect(outcome, 1, "2 ", "");
    cr_expect(strstr(outcome.out, "not in the baseline for gfx942"), "%s", outcome.out);
    expect(WRITE("--target=gfx942", "k.s"), 0, "", "1 finding written");
    expect(CHECK("k.s"), 0, "", "known to the baseline\n");
}

static void assemble(const char *text)
{
    scratch_file("k.s", test_printf(".type k,@function\nk:\n%s", text));
    TOOL(LLVM("llvm-mc"), "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-filetype=obj", "k.s", "-o",
         "k.o");
}

Test(baseline, machine_code_may_move)
{
    assemble(LOAD "v_add_u32 v6, 0x1234, v4\n" END);
    expect(WRITE("k.o"), 0, "", "1 finding written");
    assemble("s_nop 1\ns_nop 2\n" LOAD "v_add_u32 v6, 0x5678, v4\n" END);
    expect(CHECK("k.o"), 0, "", "1 finding known to the baseline\n");
    assemble(LOAD "v_add_u32 v6, 0x1234, v4\n" FAULT END);
    expect(CHECK("k.o"), 1, "0 ", "1 finding known");
}

Test(baseline, what_was_not_checked_is_never_accepted)
{
    accept_text(HEAD FAULT OTHER_FAULT END);
    scratch_file("k.s", HEAD FAULT "v_nonsense v0\n" END);
    expect(WRITE("--format=jsonl", "k.s"), 2, "4 ", "1 finding written to the baseline;");
    cr_expect(!strstr(stored(), "input/") && strstr(stored(), "v_add_f32"), "%s", stored());
    scratch_file("known.json", quoted("{'wavelint_baseline':1,'findings':[{'file':'k.s','rule':"
                                      "'input/unknown-instruction','code':'v_nonsense v0',"
                                      "'target':'gfx942:xnack-'}]}"));
    expect(CHECK("k.s"), 2, "4 3 ", "0 findings known");
}

Test(baseline, writing_keeps_what_it_did_not_check_and_drops_what_is_gone)
{
    for (const char *const *name = STRINGS("c.s", "b.s", "a.s"); *name; name++)
        scratch_file(*name, HEAD FAULT END);
    expect(WRITE("c.s", "a.s", "b.s"), 0, "", "3 findings written");
    const char *first = stored();
    cr_expect(strstr(first, "a.s") < strstr(first, "b.s"));
    cr_assert(!chmod(scratch_path("known.json"), 0640));
    expect(WRITE("b.s"), 0, "", "1 finding written to the baseline\n");
    cr_expect_str_eq(stored(), first);
    struct stat status;
    cr_expect(!stat(scratch_path("known.json"), &status) && (status.st_mode & 0777) == 0640);

    scratch_file("a.s", HEAD END);
    cr_assert(!unlink(scratch_path("b.s")));
    expect(WRITE("a.s"), 0, "", "2 stale entries removed");
    cr_expect(!strstr(stored(), "a.s") && !strstr(stored(), "b.s") && strstr(stored(), "c.s"));
}

Test(baseline, other_files_are_neither_used_nor_overwritten)
{
    scratch_file("k.s", HEAD FAULT END);
    expect(CHECK("k.s"), 2, "", "No such file");
    const char *const *cases = STRINGS(
        END, "not a baseline", "{'target':'gfx942'}", "not a baseline",
        "{'wavelint_baseline':3,'other':0}", "its version is 3",
        "{'wavelint_baseline':2,'findings':[{'file':'a','rule':'b','version':2}]}", "`version`",
        "{'wavelint_baseline':1,'fin", "damaged", "{'wavelint_baseline':1}", "damaged",
        "{\n<<<<<<< HEAD\n", "merge conflict", "{'wavelint_baseline':1,'findings':[7]}",
        "entry 1 needs a string as its `file`",
        "{'wavelint_baseline':1,'findings':[{'file':'a','rule':'b','cod':''}]}", "unknown key",
        "{'wavelint_baseline':1,'findings':[{'file':'a','rule':'b','context':'c'}]}", "`context`");
    for (; *cases; cases += 2) {
        scratch_file("known.json", quoted(cases[0]));
        expect(CHECK("k.s"), 2, "", cases[1]);
        expect(WRITE("k.s"), 2, "", cases[1]);
        cr_expect_str_eq(stored(), quoted(cases[0]));
    }
    scratch_bytes("known.json", (struct span){"\xff\xfe{\0}\0", 6});
    expect(CHECK("k.s"), 2, "", "UTF-16");
    expect(RUN_WAVELINT("check", "--write-baseline=.", "k.s"), 2, "", "not a regular file");
    expect(RUN_WAVELINT("check", "--write-baseline=no/such.json", "k.s"), 2, "", "No such file");
    expect(CHECK("--write-baseline=other.json", "k.s"), 2, "", "only one of");
    expect(RUN_WAVELINT("fix", "--baseline=known.json", "k.s"), 2, "", "`wavelint check` only");
}

Test(baseline, a_byte_order_mark_and_crlf_are_read)
{
    accept_text(HEAD FAULT END);
    TOOL("sed", "-i", "s/$/\\r/; 1s/^/\xef\xbb\xbf/", "known.json");
    const char *converted = stored();
    expect(CHECK("k.s"), 0, "", "1 finding known");
    expect(WRITE("k.s"), 0, "", "1 finding written");
    cr_expect_str_eq(stored(), converted + 3);
}

Test(baseline, the_settings_name_it_and_a_hook_reads_the_staged_one)
{
    scratch_file(".wavelint.json", quoted("{'baseline':'known.json'}"));
    accept_text(HEAD FAULT END);
    expect(RUN_WAVELINT("check", "k.s"), 0, "", "1 finding known");
    expect(RUN_WAVELINT("check", "--no-baseline", "k.s"), 1, "", "1 error");
    TOOL("git", "init", "-q");
    TOOL("git", "add", "k.s", "known.json", ".wavelint.json");
    expect(RUN_WAVELINT("check", "--staged"), 0, "", "1 finding known");
    accept_text(HEAD FAULT OTHER_FAULT END);
    TOOL("git", "add", "k.s");
    expect(RUN_WAVELINT("check", "--staged"), 1, "", "1 error");
}

Test(baseline, a_daemon_gives_the_same)
{
    accept_text(HEAD FAULT END);
    struct outcome here = check_text(HEAD FAULT OTHER_FAULT END);
    struct server server = server_start(NULL);
    struct outcome there = CHECK("--server", server.addresses[0], "k.s");
    expect(there, 1, "5 ", here.err);
    cr_expect_str_eq(there.out, here.out);
    server_stop(&server);
}

#define SECOND_USE "v_mov_b32 v7, v4\n"

Test(baseline, a_known_finding_hides_no_new_one)
{
    accept_text(HEAD FAULT END);
    struct outcome here = check_text(HEAD FAULT SECOND_USE END);
    expect(here, 1, "4 ", "1 finding known");
    cr_expect(!strstr(here.out, "sites"), "%s", here.out);
    expect(CHECK("--hook", "k.s"), 1, "4 ", "1 finding known");
    struct server server = server_start(NULL);
    cr_expect_str_eq(CHECK("--server", server.addresses[0], "k.s").out, here.out);
    server_stop(&server);
    expect(check_text(HEAD FAULT USE END), 1, "4 ", "1 finding known");
}

Test(baseline, a_new_fault_is_still_one_finding_and_hides_no_known_one)
{
    accept_text(HEAD FAULT END);
    expect(check_text(HEAD FAULT SECOND_USE SECOND_USE END), 1, "4 ", "1 finding known");
    expect(check_text(HEAD LOAD SECOND_USE SECOND_USE USE END), 1, "3 ",
           "1 finding known to the baseline\n");
    scratch_file(".wavelint.json", quoted("{'rules':{'wait/read-before-load':'warning'}}"));
    expect(check_text(HEAD FAULT SECOND_USE "v_mov_b32 v4, 0\n" END), 1, "4 5 ", "1 error,");
}

Test(baseline, nothing_hides_where_targets_take_other_code)
{
    scratch_file(".wavelint.json", quoted("{'target':['gfx900:xnack-','gfx1030']}"));
    const char *start = ".if .amdgcn.gfx_generation_number == 10\ns_nop 0\n.endif\n" FAULT;
    accept_text(test_printf("%s" END, start));
    expect(check_text(test_printf("%s" SECOND_USE SECOND_USE "s_nop 0\n" OTHER_FAULT END, start)),
           1, "6 10 ", "1 finding known");
}

#define PINNED SOURCE_ROOT "/tests/cli/baselines/"

static void expect_valid(const char *baseline)
{
    char *line = test_printf("%s", baseline);
    for (char *end; (end = strchr(line, '\n'));)
        *end = ' ';
    expect_schema("baseline", line);
}

Test(baseline, version_1_keeps_its_meaning)
{
    scratch_bytes("kernel.s", read_file(PINNED "kernel.s"));
    struct span pinned = read_file(PINNED "version-1.json");
    scratch_bytes("known.json", pinned);
    expect(CHECK("kernel.s"), 0, "", "4 findings known to the baseline\n");
    cr_assert(!unlink(scratch_path("known.json")));
    expect(WRITE("kernel.s"), 0, "", "4 findings written");
    cr_expect_str_eq(strstr(stored(), "findings"), strstr(pinned.data, "findings"));
    expect_valid(pinned.data);
    expect_valid(stored());
}

static void restore_hiding(void)
{
    scratch_file(".wavelint.json", quoted("{'rules':{'race/*':'off'}}"));
    scratch_bytes("hiding.s", read_file(PINNED "hiding.s"));
    scratch_bytes("known.json", read_file(PINNED "hiding-1.json"));
}

Test(baseline, version_1_accepts_what_it_hid_and_says_so)
{
    restore_hiding();
    struct outcome here = CHECK("hiding.s");
    expect(here, 0, "", "5 findings known to the baseline, 4 stale");
    expect(here, 0, "", "hide 10 more findings");
    expect(here, 0, "", "those too\n0 errors");
    struct server server = server_start(NULL);
    expect(CHECK("--server", server.addresses[0], "hiding.s"), 0, "", here.err);
    server_stop(&server);
    scratch_file(".wavelint.json",
                 quoted("{'rules':{'race/*':'off','wait/read-before-load':'warning'}}"));
    expect(CHECK("hiding.s"), 0, "", "5 findings known");
}

Test(baseline, version_1_accepts_its_machine_code)
{
    restore_hiding();
    TOOL(LLVM("llvm-mc"), "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-mattr=-xnack",
         "-filetype=obj", "hiding.s", "-o", "hiding.o");
    expect(CHECK("hiding.o"), 0, "", "4 findings known to the baseline\n");
}

Test(baseline, version_1_covers_nothing_where_the_code_has_changed)
{
    restore_hiding();
    TOOL("sed", "-i", "11a v_mul_f32 v30, v7, v7", "hiding.s");
    expect(CHECK("hiding.s"), 1, "12 ", "5 findings known");
    restore_hiding();
    TOOL("sed", "-i", "24a ds_read_b32 v30, v0\\nv_mov_b32 v31, v30\\nv_mov_b32 v32, v30",
         "hiding.s");
    expect(CHECK("hiding.s"), 1, "26 ", "5 findings known");
}

Test(baseline, version_1_is_upgraded_file_by_file)
{
    restore_hiding();
    scratch_file("hiding.o", "");
    accept_text(HEAD FAULT END);
    cr_expect(strstr(stored(), "\"wavelint_baseline\": 2") && strstr(stored(), "\"version\": 1"));
    expect_valid(stored());
    expect(CHECK("hiding.s"), 0, "", "hide 10 more findings");
    expect(WRITE("hiding.s"), 0, "", "15 findings written");
    struct outcome upgraded = CHECK("hiding.s");
    expect(upgraded, 0, "", "15 findings known to the baseline\n");
    cr_expect(!strstr(upgraded.err, "version 1"));
    TOOL("sed", "-i", "23a v_mov_b32 v30, v20", "hiding.s");
    expect(CHECK("hiding.s"), 1, "24 ", "15 findings known");
}
