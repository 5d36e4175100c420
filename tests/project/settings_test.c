/* `.wavelint.json` and `allow` comments, through the real binary. */
#include <criterion/criterion.h>
#include <sys/stat.h>

#include "project/project.h"
#include "protocol/json_io.h"
#include "tests/support/clients/peer.h"

#define LOAD "global_load_dword v4, v[0:1], off\n"
#define USE "v_mul_f32 v6, v4, v4"
#define END "\ns_endpgm\n"
#define EARLY_READ LOAD USE END
#define READ_RULE "wait/read-before-load"
#define SCALE "v_div_scale_f32 v0, vcc, v1, v2, v1\n"
#define FMAS "v_div_fmas_f32 v3, v4, v5, v6"
#define FMAS_RULE "hazard/valu-vcc-div-fmas"
/* A fault on gfx9, and none on gfx1030 in waves of 64. */
#define GFX9_FAULT SCALE FMAS END
#define BARRIER_RULE "flow/divergent-barrier"
#define DIVERGENT_BARRIER                                                                          \
    "v_cmp_gt_u32 vcc, 7, v0\ns_and_saveexec_b64 s[0:1], vcc\ns_cbranch_execz join\n"              \
    "s_barrier\njoin:\ns_or_b64 exec, exec, s[0:1]" END

#define CHECK(...) RUN_WAVELINT("check", "--format=jsonl", __VA_ARGS__)

static void settle(const char *json)
{
    scratch_file(".wavelint.json", quoted(json));
}

/* For each diagnostic, those of the keys that it has, and a semicolon. */
static const char *digest(struct outcome outcome, const char *const *keys)
{
    text_buffer text = {0};
    for (const char *line = outcome.out, *end; (end = strchr(line, '\n')); line = end + 1) {
        json_t *diagnostic = json_loadb(line, (size_t)(end - line), 0, NULL);
        cr_assert_not_null(diagnostic, "not JSON: %s", line);
        for (const char *const *key = keys; *key; key++) {
            const json_t *value = json_at(diagnostic, *key);
            const char *gap = key == keys ? "" : " ";
            if (json_is_string(value))
                text_printf(test_arena(), &text, "%s%s", gap, json_string_value(value));
            else if (value)
                text_printf(test_arena(), &text, "%s%lld", gap, json_integer_value(value));
        }
        text_append(test_arena(), &text, span_of(";"));
        json_decref(diagnostic);
    }
    return text.count ? text.items : "";
}

static void expect_found(struct outcome outcome, int status, const char *const *keys,
                         const char *expected)
{
    cr_expect(outcome.status == status && !strcmp(digest(outcome, keys), expected),
              "expected %d `%s`, got %d `%s`:\n%s%s", status, expected, outcome.status,
              digest(outcome, keys), outcome.out, outcome.err);
}

#define RULES STRINGS("rule", "severity")
#define FILES STRINGS("file")
#define TARGETS STRINGS("rule", "target", "targets.1", "targets.2")

Test(settings, the_nearest_file_governs)
{
    scratch_file(".wavelint.json", "\xef\xbb\xbf{\r\n\t\"target\": \"gfx900\"\r\n}");
    scratch_file("b/.wavelint.json", quoted("{'target':'gfx1030','wave':64}"));
    scratch_file("c/.wavelint.json", "{}");
    for (const char *const *path = STRINGS("a/é/k.s", "b/deep/k.s", "c/k.s"); *path; path++)
        scratch_file(*path, GFX9_FAULT);
    expect_found(CHECK("."), 2, STRINGS("file", "rule"),
                 "./a/é/k.s " FMAS_RULE ";./c/k.s input/target;");
    expect_found(CHECK("b/../a/é/k.s", scratch_path("b/deep/k.s")), 1, FILES, "b/../a/é/k.s;");
    expect_found(CHECK("--no-config", "a"), 2, RULES, "input/target error;");
    expect_found(CHECK("--config", "b/.wavelint.json", "."), 0, RULES, "");
    expect_found(CHECK("--config", "absent.json", "."), 2, STRINGS("file", "rule"),
                 "absent.json input/bad-settings;");
    struct command piped = {.argv = STRINGS(WAVELINT_BINARY, "check", "--format=jsonl", "-"),
                            .input = span_of(GFX9_FAULT)};
    expect_found(run_command(piped), 1, RULES, FMAS_RULE " error;");
}

Test(settings, the_target_and_the_wave_size_come_last)
{
    settle("{'target':['gfx900','gfx906'],'wave':64}");
    scratch_file("bare.s", GFX9_FAULT);
    scratch_file("comment.s", "; wavelint: target=gfx1030\n" GFX9_FAULT);
    scratch_file("directive.s", GFX9_FAULT ".amdgcn_target \"amdgcn-amd-amdhsa--gfx908\"\n");
    expect_found(CHECK("--target=gfx1030", "bare.s"), 0, TARGETS, "");
    expect_found(CHECK("comment.s", "directive.s"), 1, TARGETS, FMAS_RULE ";");

    /* Only a wave of 64 reads the second half of a lane mask. */
    const char *code = "s_load_dword vcc_hi, s[0:1], 0\ns_cbranch_vccz end\nend:" END;
    settle("{'target':['gfx1030','gfx900'],'rules':{'hazard/*':'off'},"
           "'overrides':[{'paths':'64','wave':64},"
           "{'paths':'32','wave':32}]}");
    scratch_file("32/k.s", code);
    scratch_file("64/k.s", code);
    scratch_file("64/own.s", test_printf("; wavelint: wave=32 target=gfx1030\n%s", code));
    expect_found(CHECK("32", "64"), 1, STRINGS("file", "target"), "32/k.s gfx900;64/k.s gfx1030;");
    expect_found(CHECK("--target=gfx1030", "--wave=32", "64"), 0, FILES, "");
}

Test(settings, patterns_choose_files)
{
    for (const char *const *path = STRINGS("a.s", "x/.h/b.s", "x/a.s", "x/x/y/a.s", "xy/c.s");
         *path; path++)
        scratch_file(test_printf("p[1]/%s", *path), EARLY_READ);
    static const char *const cases[][2] = {
        {"*.s", "a.s"},
        {"**/a.s", "a.s x/a.s x/x/y/a.s"},
        {"x/**/b.s", "x/.h/b.s"},
        {"./x/", "x/.h/b.s x/a.s x/x/y/a.s"},
        {"**/x/y", "x/x/y/a.s"},
        {"x?/[b-d].s", "xy/c.s"},
        {"x/*/*.s", "x/.h/b.s"},
        {"../*/xy/**", "xy/c.s"},
        {"A.s", ""},
        {"y", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        scratch_file("p[1]/.wavelint.json",
                     quoted(test_printf("{'target':'gfx900','rules':{'wait/*':'off'},'overrides':"
                                        "[{'paths':'%s','rules':{'wait/*':'note'}}]}",
                                        cases[i][0])));
        text_buffer expected = {0};
        text_append(test_arena(), &expected, span_of(""));
        for (const char *name = cases[i][1]; *name;) {
            int length = (int)strcspn(name, " ");
            text_printf(test_arena(), &expected, "p[1]/%.*s;", length, name);
            name += length + (name[length] == ' ');
        }
        expect_found(CHECK("p[1]"), 0, FILES, expected.items);
    }
}

Test(settings, exclusion_spares_what_is_named)
{
    settle("{'target':'gfx900','exclude':['build','**/*.gen.s']}");
    for (const char *const *path = STRINGS("a.s", "build/b.s", "src/c.gen.s"); *path; path++)
        scratch_file(*path, EARLY_READ);
    expect_found(CHECK("."), 1, FILES, "./a.s;");
    expect_found(CHECK("build/b.s", "src"), 1, FILES, "build/b.s;");
    expect_found(CHECK("build"), 2, RULES, "input/unreadable error;");
    cr_expect(strstr(RUN_WAVELINT("check", ".").err, "of 1 file; the settings exclude 2 files"));
}

static struct outcome check_with_rules(const char *defaults, const char *later, const char *option)
{
    settle(test_printf("{'target':'gfx900','rules':{%s},'overrides':[{'paths':'**','rules':{%s}}]}",
                       defaults, later));
    return CHECK(option, "k.s");
}

Test(settings, severities_change_findings_and_the_status)
{
    scratch_file("k.s", GFX9_FAULT);
    expect_found(check_with_rules("'hazard/*':'warning'", "", "-j1"), 0, RULES,
                 FMAS_RULE " warning;");
    expect_found(check_with_rules("'" FMAS_RULE "':'note','hazard/*':'off'", "", "-j1"), 0, RULES,
                 FMAS_RULE " note;");
    expect_found(check_with_rules("'" FMAS_RULE "':'note'", "'hazard/*':'off'", "-j1"), 0, RULES,
                 "");
    expect_found(check_with_rules("'hazard/*':'off'", "", "--enable=" FMAS_RULE), 1, RULES,
                 FMAS_RULE " error;");

    scratch_file("k.s", LOAD USE "\n" LOAD USE "\n" LOAD USE END);
    expect_found(check_with_rules("'wait/*':'off'", "", "--max-diagnostics=2"), 0, RULES, "");
}

Test(settings, a_rule_that_is_off_hides_no_other)
{
    scratch_file("k.s", LOAD "global_load_dword v5, v[0:1], off\nv_mov_b32 v5, 0\n" USE END);
    expect_found(check_with_rules("'wait/write-before-load':'off'", "", "-j1"), 1, RULES,
                 READ_RULE " error;");
}

Test(settings, only_its_name_turns_on_an_opt_in_rule)
{
    scratch_file("k.s", DIVERGENT_BARRIER);
    expect_found(check_with_rules("'flow/*':'error'", "", "-j1"), 0, RULES, "");
    expect_found(check_with_rules("'flow/*':'error'", "", "--enable=" BARRIER_RULE), 1, RULES,
                 BARRIER_RULE " error;");
    expect_found(check_with_rules("'" BARRIER_RULE "':'error'", "'flow/*':'note'", "-j1"), 0, RULES,
                 BARRIER_RULE " note;");
    expect_found(check_with_rules("'" BARRIER_RULE "':'off'", "'flow/*':'note'", "-j1"), 0, RULES,
                 "");
}

Test(settings, several_targets_share_their_diagnostics)
{
    settle("{'target':['gfx1030','gfx900','gfx906','gfx900'],'wave':64}");
    scratch_file("k.s", LOAD USE "\n" GFX9_FAULT);
    scratch_file("k.json",
                 quoted("{'instructions':['s_load_dword s4, s[0:1], 0','s_mov_b32 s5, s4']}"));
    expect_found(CHECK("k.s"), 1, TARGETS,
                 READ_RULE " gfx1030 gfx900 gfx906;" FMAS_RULE " gfx900 gfx906;");
    expect_found(CHECK("k.json"), 1, TARGETS, READ_RULE " gfx1030 gfx900 gfx906;");
    struct outcome here = RUN_WAVELINT("check", "k.s");
    cr_expect(strstr(here.out, "= targets: gfx900, gfx906\n"), "%s", here.out);
    cr_expect(strstr(here.err, "2 errors, 0 warnings in 5 instructions of 1 file"), "%s", here.err);

    settle("{'target':['gfx900','gfx803']}");
    scratch_file("k.s", LOAD END);
    expect_found(CHECK("k.s"), 2, TARGETS, "input/unknown-instruction gfx803;");
}

static bool is_strict(const char *path, struct check_params params)
{
    struct project *project = project_open(test_arena(), settings_on_disk, NULL);
    struct file_settings settings = project_settings(project, scratch_path(path));
    file_settings_apply(test_arena(), &settings, &params);
    struct check_request request;
    cr_assert_null(request_from_params(test_arena(), &params, &request));
    return request.strict;
}

Test(settings, strictness_goes_by_path_and_yields_to_a_parameter)
{
    const char *json = "{'strict':true,'overrides':[{'paths':'mesa','strict':false}]}";
    settle(json);
    expect_schema("settings", quoted(json));
    cr_expect(is_strict("k.s", (struct check_params){0}));
    cr_expect(!is_strict("k.s", (struct check_params){.has_strict = true}));
    cr_expect(!is_strict("mesa/k.s", (struct check_params){0}));
    cr_expect(is_strict("mesa/k.s", (struct check_params){.strict = true}));
}

Test(settings, a_strict_check_is_asked_for_by_option_or_setting)
{
    scratch_file("k.s", "v_cmp_lt_f32 vcc, 0, v5\ns_and_saveexec_b64 s[4:5], vcc\n" LOAD
                        "s_andn2_b64 exec, s[4:5], exec\nv_mov_b32 v4, 0" END);
    const char *found = "wait/write-before-load error;";
    struct server server = server_start(NULL);
    for (const char *const *address = STRINGS("", server.addresses[0]); *address; address++) {
        settle("{'target':'gfx900:xnack-'}");
        expect_found(CHECK("--server", *address, "k.s"), 0, RULES, "");
        expect_found(CHECK("--server", *address, "--strict", "k.s"), 1, RULES, found);
        settle("{'target':'gfx900:xnack-','strict':true}");
        expect_found(CHECK("--server", *address, "k.s"), 1, RULES, found);
    }
    server_stop(&server);
}

Test(settings, a_daemon_gives_the_same_output)
{
    settle("{'target':['gfx1030','gfx900'],'wave':64,'rules':{'hazard/*':'note','" BARRIER_RULE
           "':'error'}}");
    scratch_file("k.s", LOAD USE "\n" SCALE FMAS "\n" DIVERGENT_BARRIER);
    struct server server = server_start(NULL);
    struct outcome here = RUN_WAVELINT("check", "k.s");
    struct outcome there = RUN_WAVELINT("check", "--server", server.addresses[0], "k.s");
    cr_expect(strstr(here.out, "note[" FMAS_RULE) && strstr(here.out, "error[" BARRIER_RULE));
    cr_expect_str_eq(here.out, there.out);
    cr_expect_str_eq(here.err, there.err);

    struct peer peer = peer_open(server.addresses[0]);
    const char *call = "{'jsonrpc':'2.0','id':1,'method':'check','params':{'instructions':['x'],";
    const char *good = test_printf("%s'fallback_targets':['gfx900','gfx906'],'fallback_wave':32,'"
                                   "severities':{'wait/*':'off'}}}",
                                   call);
    expect_at(peer_ask(&peer, good), "result.diagnostics.0.target", "'gfx900'");
    expect_schema("request", quoted(good));
    expect_error(peer_ask(&peer, test_printf("%s'severities':{'input/syntax':'off'}}}", call)),
                 -32602, "cannot be lowered");
    expect_error(peer_ask(&peer, test_printf("%s'fallback_targets':[1]}}", call)), -32602,
                 "`fallback_targets[0]`");
    expect_schema("response", peer.heard.items);
    peer_close(&peer);
    server_stop(&server);
}

Test(settings, include_folders_and_symbols_reach_the_assembler)
{
    scratch_file(
        "p/.wavelint.json",
        quoted("{'target':['gfx900','gfx906'],'include_dirs':'first','symbols':{'N':0,'R':4},"
               "'overrides':[{'paths':'late','include_dirs':['later'],'symbols':{'N':1}}]}"));
    for (const char *const *path = STRINGS("p/first/use.inc", "p/later/use.inc", "own/use.inc");
         *path; path++)
        scratch_file(*path, "v_mov_b32 v6, v[R]\n");
    const char *code = LOAD "s_waitcnt vmcnt(N)\n.include \"use.inc\"" END;
    scratch_file("p/early/k.s", code);
    scratch_file("p/late/k.s", code);
    scratch_file("p/k.json", quoted("{'instructions':['s_endpgm']}"));
    struct server server = server_start(NULL);
    for (const char *const *address = STRINGS("", server.addresses[0]); *address; address++) {
        expect_found(CHECK("--server", *address, "p", "p/k.json"), 1, FILES, "p/later/use.inc;");
        expect_found(CHECK("--server", *address, "--defsym=N=1", "p/early"), 1, FILES,
                     "p/first/use.inc;");
        expect_found(CHECK("--server", *address, "-Iown", "p/late"), 1, FILES, "own/use.inc;");
    }

    /* Only the second target asks for the file. */
    scratch_file("p/k.s",
                 LOAD ".if .amdgcn.gfx_generation_stepping == 6\n.include \"use.inc\"\n.endif" END);
    expect_found(CHECK("--server", server.addresses[0], "p/k.s"), 1, TARGETS, READ_RULE " gfx906;");
    server_stop(&server);
}

static const struct refusal {
    const char *json, *place, *message;
    bool fits_schema;
} refusals[] = {
    {"{'targets':'gfx900'}", "1 2", "did you mean `target`?", false},
    {"{'include':'x'}", "1 2", "did you mean `include_dirs`?", false},
    {"{'files':true}", "1 2", "unknown key `files`", false},
    {"{'paths':'x'}", "1 2", "belongs in an entry of `overrides`", false},
    {"{'new':1,'version':2}", "1 20", "this wavelint reads 1", false},
    {"\xef\xbb\xbf{'comment':'é\\',]',\r\n 'wave':64,'target':['gfx900','gfx9420']}", "2 31",
     "did you mean `gfx942`?", true},
    {"{'target':[]}", "1 11", "1 to 64 targets", false},
    {"{'target':'gfx942','wave':32}", "1 27", "gfx942", true},
    {"{'strict':1}", "1 11", "true or false", false},
    {"{'wave':'64'}", "1 9", "32 or 64", false},
    {"{'rules':{'wait/read-befor-load':'off'}}", "1 11", "did you mean `" READ_RULE "`?", true},
    {"{'rules':{'hazard':'off'}}", "1 11", "did you mean `hazard/*`?", false},
    {"{'rules':{'wait/*':false}}", "1 20", "\"off\"", false},
    {"{'rules':{'input/*':'warning'}}", "1 21", "cannot be lowered", false},
    {"{'symbols':{'N':1.5}}", "1 17", "must be an integer", false},
    {"{'symbols':{'a b':1}}", "1 13", "cannot name a symbol", false},
    {"{'exclude':['a','**.s']}", "1 17", "stands alone", true},
    {"{'exclude':'a\\u0000'}", "1 12", "NUL", true},
    {"{'overrides':[{'paths':'a'},{'wave':32}]}", "1 29", "needs a pattern", false},
    {"{'overrides':[{'paths':'!a'}]}", "1 24", "negated", true},
    {"[]", "1 1", "expected an object", false},
    {"{\n'wave':32,}", "2 11", "malformed JSON", true},
};

Test(settings, a_wrong_file_is_refused_once_with_its_place)
{
    scratch_file("a.s", EARLY_READ);
    scratch_file("b/c.s", EARLY_READ);
    for (const struct refusal *row = refusals; row != refusals + COUNT_OF(refusals); row++) {
        settle(row->json);
        struct outcome outcome = CHECK("--target=gfx900", ".");
        expect_found(outcome, 2, STRINGS("rule", "file", "line", "column"),
                     test_printf("input/bad-settings .wavelint.json %s;", row->place));
        cr_expect(strstr(digest(outcome, STRINGS("message")), row->message), "%s", outcome.out);
        if (!row->fits_schema)
            cr_expect(strstr(validate_lines("settings", quoted(row->json)).out, "does not fit"),
                      "the schema takes %s", row->json);
    }
    cr_assert_eq(mkfifo(scratch_path("b/.wavelint.json"), 0600), 0);
    expect_found(CHECK("b"), 2, STRINGS("message"), "the settings are not a regular file;");
}

Test(settings, the_documented_examples_are_valid)
{
    scratch_file("k.s", END);
    unsigned count = 0;
    const char *page = read_file(SOURCE_ROOT "/docs/settings.md").data;
    for (; (page = strstr(page, "```json\n")); count++) {
        page += strlen("```json\n");
        char *example = arena_string(test_arena(), (struct span){page, strcspn(page, "`")});
        scratch_file(".wavelint.json", example);
        expect_found(CHECK("k.s"), 0, RULES, "");
        for (char *end = example; (end = strchr(end, '\n'));)
            *end = ' ';
        expect_schema("settings", example);
    }
    cr_assert_gt(count, 0);
}

static const char *read_staged(void *data, struct arena *arena, const char *path,
                               struct span *bytes)
{
    (void)arena;
    ++*(unsigned *)data;
    if (!strcmp(path, "/repo/" SETTINGS_FILE_NAME))
        *bytes = span_of("{\"exclude\": \"old\"}");
    return NULL;
}

Test(settings, a_caller_supplies_the_bytes_and_each_folder_is_asked_once)
{
    unsigned reads = 0;
    struct project *project =
        project_open(test_arena(), (struct settings_source){read_staged, &reads}, NULL);
    cr_expect(project_settings(project, "/repo/old/a.s").excluded);
    cr_expect(project_settings(project, "/repo/old/b.s").excluded);
    cr_expect(!project_settings(project, "/repo/new/a.s").excluded);
    cr_expect_eq(reads, 3);
}

#define NOTES STRINGS("rule", "line")

Test(allow, covers_its_rules_on_one_instruction)
{
    settle("{'target':'gfx900'}");
    scratch_file("k.s", LOAD SCALE "; wavelint: allow " FMAS_RULE ", " READ_RULE " -- why\r\n\n"
                                   "label:\n" FMAS END);
    expect_found(CHECK("k.s"), 0, NOTES, "");
    scratch_file("k.s", LOAD USE " ; wavelint: allow " FMAS_RULE " " READ_RULE "\n" EARLY_READ);
    expect_found(CHECK("k.s"), 1, NOTES, "input/unused-allow 2;" READ_RULE " 4;");
    scratch_file("k.s", END "; wavelint: allow " READ_RULE);
    expect_found(CHECK("k.s"), 0, NOTES, "input/unused-allow 3;");
    expect_found(check_with_rules("'input/unused-allow':'error'", "", "-j1"), 1, RULES,
                 "input/unused-allow error;");
}

Test(allow, works_in_a_macro_and_on_its_invocation)
{
    settle("{'target':'gfx900'}");
    const char *inside = ".macro use\n" USE " ; wavelint: allow " READ_RULE "\n.endm\n";
    scratch_file("k.s", test_printf("%suse\n" LOAD "use\nuse" END, inside));
    expect_found(CHECK("k.s"), 0, NOTES, "");
    scratch_file("k.s", test_printf("%suse\nuse" END, inside));
    expect_found(CHECK("k.s"), 0, NOTES, "input/unused-allow 2;");

    const char *both = ".macro both\n" LOAD USE "\n.endm\n";
    scratch_file("k.s", test_printf("%sboth ; wavelint: allow " READ_RULE "\nboth" END, both));
    expect_found(CHECK("k.s"), 1, STRINGS("expansions.0.line"), "6;");
    scratch_file("k.s", test_printf("%s; wavelint: allow " READ_RULE "\nboth\nboth" END, both));
    expect_found(CHECK("k.s"), 1, STRINGS("expansions.0.line"), "7;");
}

Test(allow, says_what_is_wrong_with_its_rule)
{
    settle("{'target':'gfx900'}");
    static const char *const cases[][2] = {
        {"wait/read-befor-load", "did you mean `" READ_RULE "`?"},
        {"wait/*", "a family cannot be allowed"},
        {"input/syntax", "cannot be allowed"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        scratch_file("k.s", test_printf("s_nop 0 ; wavelint: allow %s" END, cases[i][0]));
        struct outcome outcome = CHECK("k.s");
        cr_expect(outcome.status == 2 && strstr(outcome.out, cases[i][1]), "%s", outcome.out);
    }
}

Test(allow, is_not_called_unused_when_its_rule_does_not_run)
{
    scratch_file("k.s", "s_nop 0 ; wavelint: allow " READ_RULE " " BARRIER_RULE END);
    expect_found(check_with_rules("'wait/*':'off'", "", "-j1"), 0, NOTES, "");
    expect_found(check_with_rules("'wait/*':'off'", "'" BARRIER_RULE "':'note'", "-j1"), 0, NOTES,
                 "input/unused-allow 1;");
}

Test(allow, is_used_if_one_target_needs_it)
{
    scratch_file("k.s", SCALE FMAS " ; wavelint: allow " FMAS_RULE END);
    for (const char *const *list = STRINGS("'gfx900','gfx1030'", "'gfx1030','gfx900'"); *list;
         list++) {
        settle(test_printf("{'wave':64,'target':[%s]}", *list));
        expect_found(CHECK("k.s"), 0, NOTES, "");
        expect_found(CHECK("--target=gfx1030", "k.s"), 0, NOTES, "");
    }
    settle("{'wave':64,'target':['gfx1030','gfx1100']}");
    expect_found(CHECK("k.s"), 0, TARGETS, "input/unused-allow gfx1030 gfx1100;");
}
