/* What the user of an editor sees. */
#include <criterion/criterion.h>

#include "tests/support/clients/editor.h"

#define FAULT " wait/read-before-load"
#define UNTARGETED EDITOR_LOAD EDITOR_USE "s_endpgm\n"

static json_t *actions_at(struct editor *editor, const char *file, int line, const char *only)
{
    return json_at(editor_ask(editor, "codeAction", file,
                              test_printf(",'range':%s,'context':{'only':['%s']}",
                                          range_json(line, 0, line, 0), only)),
                   "result");
}

static const char *hover_at(struct editor *editor, const char *file, int line)
{
    json_t *reply = editor_ask(editor, "hover", file,
                               test_printf(",'position':{'line':%d,'character':1}", line));
    const char *text = json_string_value(json_at(reply, "result.contents.value"));
    return text ? text : "";
}

static void expect_part(json_t *value, const char *path, const char *part)
{
    const char *text = json_string_value(json_at(value, path));
    cr_assert(text && strstr(text, part), "no `%s` in `%s`", part, text ? text : path);
}

Test(editing, shows_the_cause_and_links_to_the_rule)
{
    struct editor editor = editor_start(FULL_CAPABILITIES);
    editor_open(&editor, "a.s", EDITOR_FAULTY);
    json_t *list = editor_expect(&editor, "a.s", "2" FAULT);
    expect_at(list, "0.relatedInformation.0.location.range", range_json(1, 18, 1, 20));
    const char *page = "cache/wavelint/" WAVELINT_VERSION "/rules/wait.md";
    expect_at(list, "0.codeDescription.href",
              test_printf("'%s#read-before-load'", editor_uri(page)));
    cr_assert_not_null(strstr(read_file(scratch_path(page)).data, "\n## read-before-load\n"));
    editor_close(&editor, "a.s");
    editor_expect(&editor, "a.s", "");
    editor_stop(&editor);
}

Test(editing, allowing_a_finding_shows_the_one_behind_it)
{
    struct editor editor = editor_start(FULL_CAPABILITIES);
    editor_open(&editor, "a.s", EDITOR_TARGET EDITOR_LOAD EDITOR_USE EDITOR_USE);
    editor_expect(&editor, "a.s", "2" FAULT);
    editor_apply(&editor, "a.s", json_array_get(actions_at(&editor, "a.s", 2, "quickfix"), 1));
    editor_expect(&editor, "a.s", "4" FAULT);
    editor_stop(&editor);
}

Test(editing, allows_above_a_block_comment_that_ends_on_the_line)
{
    struct editor editor = editor_start(FULL_CAPABILITIES);
    editor_open(&editor, "a.s", "; wavelint: target=gfx900\n" EDITOR_LOAD "/* a\n */ " EDITOR_USE);
    editor_expect(&editor, "a.s", "3" FAULT);
    editor_apply(&editor, "a.s", json_array_get(actions_at(&editor, "a.s", 3, "quickfix"), 1));
    editor_expect(&editor, "a.s", "");
    editor_stop(&editor);
}

Test(editing, fixes_or_allows_whatever_the_line_ends)
{
    const char *const endings[] = {"\n", "\r\n", "\r"};
    struct editor editor = editor_start(FULL_CAPABILITIES);
    for (size_t i = 0; i < 2 * COUNT_OF(endings); i++) {
        const char *end = endings[i / 2], *file = test_printf("%zu.s", i);
        editor_open(&editor, file,
                    test_printf("\xEF\xBB\xBF; wavelint: target=gfx900%s\tglobal_load_dword v1, "
                                "v[2:3], off%s\tv_mov_b32 v0, v1 ; é%s\ts_endpgm",
                                end, end, end));
        editor_expect(&editor, file, "2" FAULT);
        json_t *action = json_array_get(actions_at(&editor, file, 2, "quickfix"), i % 2);
        expect_at(json_object_get(json_at(action, "edit.changes"), editor_uri(file)), "0.range",
                  range_json(2, 0, 2, 0));
        expect_part(
            json_object_get(json_at(action, "edit.changes"), editor_uri(file)), "0.newText",
            test_printf("\t%s%s", i % 2 ? "; wavelint: allow" FAULT : "s_waitcnt vmcnt(0)", end));
        editor_apply(&editor, file, action);
        editor_expect(&editor, file, "");
    }
    editor_stop(&editor);
}

Test(editing, fixes_all)
{
    struct editor editor = editor_start(FULL_CAPABILITIES);
    editor_open(&editor, "a.s", EDITOR_TARGET EDITOR_LOAD EDITOR_USE UNTARGETED);
    editor_expect(&editor, "a.s", "2" FAULT ", 4" FAULT);
    json_t *actions = actions_at(&editor, "a.s", 0, "source.fixAll");
    cr_assert_eq(json_array_size(actions), 1);
    editor_apply(&editor, "a.s", json_array_get(actions, 0));
    editor_expect(&editor, "a.s", "");
    expect_at(actions_at(&editor, "a.s", 0, "source"), "", "[]");
    editor_stop(&editor);
}

Test(editing, a_half_typed_line_neither_blanks_nor_floods)
{
    const char *const halves[][2] = {{"v_ad", "unknown-instruction"},
                                     {"v_add_f32 v9,", "bad-operand"},
                                     {".macro m", "syntax"},
                                     {".if 0", "syntax"},
                                     {"/* a", "syntax"},
                                     {".include \"x", "syntax"}};
    struct editor editor = editor_start(FULL_CAPABILITIES);
    for (size_t i = 0; i < COUNT_OF(halves); i++) {
        const char *file = test_printf("%zu.s", i);
        editor_open(&editor, file, EDITOR_FAULTY);
        editor_edit(&editor, file, range_json(1, 99, 1, 99), "\n");
        for (int at = 0; halves[i][0][at]; at++)
            editor_edit(&editor, file, range_json(2, at, 2, at),
                        test_printf("%c", halves[i][0][at]));
        editor_expect(&editor, file, test_printf("2 input/%s, 3" FAULT, halves[i][1]));
    }
    editor_open(&editor, "b.s",
                EDITOR_TARGET ".set r, 1\nv_mov_b32 v[r], 0\nv_mov_b32 v[r+1], 0\ns_endpgm\n");
    editor_edit(&editor, "b.s", range_json(1, 8, 1, 9), "");
    editor_expect(&editor, "b.s", "1 input/syntax");

    editor_notify(&editor, "textDocument/didSave",
                  test_printf("{'textDocument':{'uri':'%s'}}", editor_uri("0.s")));
    editor_expect(&editor, "0.s", "2 input/unknown-instruction");
    editor_stop(&editor);
}

Test(editing, a_half_typed_line_is_found_anywhere_in_a_long_file)
{
    enum {
        FILLER = 700
    };
    const int lines[] = {1, 255, 256, 257, 447, 448, 449, 512, FILLER};
    text_buffer text = {0};
    text_append(test_arena(), &text, span_of(EDITOR_TARGET));
    for (int i = 0; i < FILLER; i++)
        text_append(test_arena(), &text, span_of("\n"));
    text_append(test_arena(), &text, span_of(EDITOR_LOAD EDITOR_USE "s_endpgm\n"));
    struct editor editor = editor_start("{}");
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        const char *file = test_printf("%zu.s", i);
        editor_open(&editor, file, text.items);
        editor_edit(&editor, file, range_json(lines[i], 0, lines[i], 0), "/* a");
        editor_expect(&editor, file,
                      test_printf("%d input/syntax, %d" FAULT, lines[i], FILLER + 2));
    }
    editor_stop(&editor);
}

Test(editing, a_half_typed_top_line_does_not_hide_the_target_or_the_code)
{
    scratch_file("set/.wavelint.json", quoted("{'target':'gfx900'}"));
    struct editor editor = editor_start("{}");
    editor_open(&editor, "set/a.s", "\n" UNTARGETED);
    editor_edit(&editor, "set/a.s", range_json(0, 0, 0, 0), "/*");
    editor_expect(&editor, "set/a.s", "0 input/syntax, 2" FAULT);
    editor_open(&editor, "b.s", EDITOR_FAULTY);
    editor_edit(&editor, "b.s", range_json(0, 23, 0, 99), "");
    editor_expect(&editor, "b.s", "0 input/target, 2" FAULT);
    editor_stop(&editor);
}

Test(editing, limits_what_is_shown)
{
    text_buffer text = {0};
    text_append(test_arena(), &text, span_of(EDITOR_TARGET));
    for (int i = 0; i < 1200; i++)
        text_append(test_arena(), &text, span_of(EDITOR_LOAD EDITOR_USE));
    struct editor editor = editor_start("{}");
    editor_open(&editor, "a.s", text.items);
    json_t *list = json_at(editor_ask(&editor, "diagnostic", "a.s", ""), "result.items");
    cr_assert_eq(json_array_size(list), 1001);
    expect_part(list, "1000.message", "1000 of 1200");
    editor_stop(&editor);
}

Test(editing, weakens_a_wait_only_when_asked)
{
    scratch_file(".wavelint.json", quoted("{'rules':{'wait/stronger-than-needed':'note'}}"));
    struct editor editor = editor_start(FULL_CAPABILITIES);
    editor_open(&editor, "a.s",
                EDITOR_TARGET EDITOR_LOAD "global_load_dword v4, v[2:3], off\n"
                                          "s_waitcnt vmcnt(0)\n" EDITOR_USE "s_endpgm\n");
    expect_at(editor_expect(&editor, "a.s", "3 wait/stronger-than-needed"), "0.severity", "3");
    expect_at(actions_at(&editor, "a.s", 3, "source.fixAll"), "", "[]");
    editor_apply(&editor, "a.s", json_array_get(actions_at(&editor, "a.s", 3, "quickfix"), 0));
    editor_expect(&editor, "a.s", "");
    editor_stop(&editor);
}

Test(editing, shows_a_macros_fault_where_it_is_invoked)
{
    struct editor editor = editor_start(FULL_CAPABILITIES);
    editor_open(&editor, "a.s",
                EDITOR_TARGET ".macro use\n" EDITOR_USE ".endm\n" EDITOR_LOAD "use\ns_endpgm\n");
    expect_at(editor_expect(&editor, "a.s", "5" FAULT),
              "0.relatedInformation.0.location.range.start.line", "2");
    editor_apply(&editor, "a.s", json_array_get(actions_at(&editor, "a.s", 5, "quickfix"), 1));
    editor_expect(&editor, "a.s", "");
    editor_stop(&editor);
}

Test(editing, follows_included_files)
{
    scratch_file("outer.inc", "s_nop 0\n.include \"é use.inc\"\n");
    scratch_file("é use.inc", EDITOR_USE);
    const char *inner = "%C3%A9%20use.inc";
    struct editor editor = editor_start(FULL_CAPABILITIES);
    editor_open(&editor, "a.s",
                EDITOR_TARGET ".include \"outer.inc\"\n" EDITOR_LOAD
                              ".include \"outer.inc\"\ns_endpgm\n");
    expect_at(editor_expect(&editor, "a.s", "3" FAULT), "0.relatedInformation.0.location.uri",
              test_printf("'%s'", editor_uri(inner)));
    cr_assert_not_null(strstr(hover_at(&editor, "a.s", 3), "`v1`"));
    /* `a.s` gets no edit, since only one of its uses needs it. */
    editor_open(&editor, "b.s", EDITOR_TARGET EDITOR_LOAD ".include \"outer.inc\"\ns_endpgm\n");
    editor_expect(&editor, "b.s", "2" FAULT);
    json_t *fix = json_array_get(actions_at(&editor, "b.s", 2, "quickfix"), 0);
    editor_close(&editor, "b.s");

    editor_open(&editor, inner, EDITOR_USE);
    editor_expect(&editor, inner, "0" FAULT);
    editor_apply(&editor, inner, fix);
    editor_expect(&editor, inner, "");
    editor_expect(&editor, "a.s", "");
    editor_close(&editor, inner);
    editor_expect(&editor, "a.s", "3" FAULT);
    scratch_file("é use.inc", "s_nop 0\n");
    editor_expect(&editor, "a.s", "");
    editor_stop(&editor);
}

Test(editing, gives_versions_with_edits)
{
    struct editor editor =
        editor_start("{'textDocument':{'codeAction':{'codeActionLiteralSupport':"
                     "{}}},'workspace':{'workspaceEdit':{'documentChanges':true}}}");
    editor_open(&editor, "a.s", EDITOR_FAULTY);
    expect_at(actions_at(&editor, "a.s", 2, "quickfix"),
              "0.edit.documentChanges.0.textDocument.version", "1");
    editor_stop(&editor);
}

Test(editing, follows_the_settings)
{
    struct editor editor = editor_start("{}");
    editor_open(&editor, "src/a.s", UNTARGETED);
    expect_part(editor_expect(&editor, "src/a.s", "0 input/target"), "0.message", ".wavelint.json");
    const char *settings = quoted("{\n'target':'gfx900'\n}");
    scratch_file(".wavelint.json", settings);
    editor_expect(&editor, "src/a.s", "1" FAULT);

    editor_open(&editor, ".wavelint.json", settings);
    editor_edit(&editor, ".wavelint.json", range_json(1, 7, 1, 7), "s");
    editor_expect(&editor, ".wavelint.json", "1 input/bad-settings");
    expect_part(editor_expect(&editor, "src/a.s", "0 input/bad-settings"), "0.message",
                "`targets`");
    editor_edit(&editor, ".wavelint.json", range_json(1, 0, 1, 99), quoted("'exclude':'src'"));
    editor_expect(&editor, "src/a.s", "");
    editor_close(&editor, ".wavelint.json");
    editor_expect(&editor, "src/a.s", "1" FAULT);
    editor_stop(&editor);
}

Test(editing, asks_a_client_that_can_to_watch_the_settings)
{
    struct editor editor =
        editor_start("{'workspace':{'didChangeWatchedFiles':{'dynamicRegistration':true}}}");
    expect_at(editor_await(&editor, "method", "'client/registerCapability'"),
              "params.registrations.0.registerOptions.watchers.0.globPattern",
              "'**/.wavelint.json'");
    editor_send(&editor, "{'jsonrpc':'2.0','id':1,'result':null}");
    editor_stop(&editor);
    cr_assert_eq(json_array_size(editor.unread), 0);
}

Test(editing, is_silent_on_other_architectures)
{
    scratch_file("gpu/.wavelint.json", quoted("{'target':'gfx900'}"));
    struct editor editor = editor_start("{}");
    for (const char *const *file = STRINGS("x86.s", "gpu/x86.s"); *file; file++) {
        editor_open(&editor, *file, ".globl f\nf:\n  movl $1, %eax\n  ret\n");
        editor_expect(&editor, *file, "");
    }
    editor_open(&editor, "gpu/calls.s", "LOAD_TILE 0\n");
    editor_expect(&editor, "gpu/calls.s", "0 input/unknown-instruction");
    editor_stop(&editor);
}

Test(editing, checks_mir)
{
    struct editor editor = editor_start(FULL_CAPABILITIES);
    editor_open(&editor, "a.mir",
                "# wavelint: target=gfx900:xnack-\n---\nname: f\nmachineFunctionInfo:\n"
                "  isEntryFunction: true\nbody: |\n  bb.0:\n"
                "    $vgpr1 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 0, 0, implicit $exec\n"
                "    $vgpr0 = V_MOV_B32_e32 $vgpr1, implicit $exec\n    S_ENDPGM 0\n...\n");
    expect_at(editor_expect(&editor, "a.mir", "8" FAULT), "0.range", range_json(8, 27, 8, 33));
    json_t *actions = actions_at(&editor, "a.mir", 8, "quickfix");
    editor_apply(&editor, "a.mir", json_array_get(actions, json_array_size(actions) - 1));
    editor_expect(&editor, "a.mir", "");
    editor_stop(&editor);
}

Test(editing, says_what_is_in_flight)
{
    struct editor editor = editor_start("{}");
    editor_open(&editor, "a.s",
                EDITOR_TARGET EDITOR_LOAD "global_load_dword v4, v[2:3], off\ns_waitcnt vmcnt(1)\n"
                                          "v_mov_b32 v0, v4\ns_endpgm\n");
    cr_assert_str_eq(
        hover_at(&editor, "a.s", 3),
        "Retires:\n- line 2: `global_load_dword v1, v[2:3], off` (`v1`, done at vmcnt 1)"
        "\n\nStays in flight:\n"
        "- line 3: `global_load_dword v4, v[2:3], off` (`v4`, done at vmcnt 0)");
    const char *faulty = hover_at(&editor, "a.s", 4);
    cr_assert(strstr(faulty, "`wait/read-before-load`: ") && strstr(faulty, "In flight:\n- line 3"),
              "%s", faulty);
    cr_assert_str_eq(hover_at(&editor, "a.s", 0), "");
    expect_at(editor_ask(&editor, "inlayHint", "a.s",
                         test_printf(",'range':%s", range_json(3, 0, 4, 99))),
              "result",
              "[{'position':{'line':3,'character':18},'label':'retires v1; in flight: v4',"
              "'paddingLeft':true}]");
    editor_stop(&editor);
}

Test(editing, works_in_neovim)
{
    require_program("nvim");
    const char *path = scratch_file("a.s", EDITOR_FAULTY);
    const char *home = scratch_folder();
    struct outcome outcome = run_command((struct command){
        .argv = STRINGS("nvim", "--headless", "--clean", "-n", path, "-c",
                        "lua dofile(vim.env.SCRIPT)", "-c", "cquit"),
        .environment =
            STRINGS(test_printf("SERVER=%s", WAVELINT_BINARY),
                    test_printf("SCRIPT=%s/tests/support/clients/quick_fix.lua", SOURCE_ROOT),
                    test_printf("XDG_CACHE_HOME=%s", home), test_printf("XDG_STATE_HOME=%s", home)),
    });
    cr_assert_eq(outcome.status, 0, "%s", outcome.err);
    cr_assert_str_eq(read_file(path).data,
                     EDITOR_TARGET EDITOR_LOAD "s_waitcnt vmcnt(0)\n" EDITOR_USE "s_endpgm\n");
}
