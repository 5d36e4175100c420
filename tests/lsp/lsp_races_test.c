/* Races reach the editor after the other diagnostics. */
#include <criterion/criterion.h>

#include "tests/support/clients/editor.h"
#include "tests/support/racy_snippet.h"

#define RACE " race/missing-barrier"
#define FAULT " wait/read-before-load"
#define BOTH RACE_HEAD "global_load_dword v6, v[4:5], off\nv_mov_b32 v7, v6\n" RACE_BODY
#define PULLING                                                                                    \
    "{'textDocument':{'diagnostic':{}},'workspace':{'diagnostics':{'refreshSupport':true}}}"

static json_t *next_published(struct editor *editor)
{
    return json_at(editor_await(editor, "method", "'textDocument/publishDiagnostics'"),
                   "params.diagnostics");
}

Test(races, come_second_and_carry_their_witness)
{
    struct editor editor = editor_start(FULL_CAPABILITIES);
    editor_open(&editor, "a.s", BOTH);
    editor_expect(&editor, "a.s", "2" FAULT);
    json_t *list = editor_expect(&editor, "a.s", "2" FAULT ", 7" RACE);
    const char *message = json_string_value(json_at(list, "1.message"));
    cr_expect(strstr(message, "\nwitness: byte ") && strstr(message, ", work-group of 128"), "%s",
              message);
    editor_stop(&editor);
}

Test(races, stay_on_their_lines_until_the_next_search_ends)
{
    struct editor editor = editor_start(FULL_CAPABILITIES);
    editor_open(&editor, "a.s", RACE_HEAD RACE_BODY);
    editor_expect(&editor, "a.s", "5" RACE);
    editor_edit(&editor, "a.s", range_json(5, 0, 5, 0), "s_barrier\n");
    expect_at(next_published(&editor), "0.range.start.line", "6");
    cr_expect_eq(json_array_size(next_published(&editor)), 0);
    editor_stop(&editor);
}

Test(races, go_at_once_with_their_line)
{
    struct editor editor = editor_start(FULL_CAPABILITIES);
    editor_open(&editor, "a.s", RACE_HEAD RACE_BODY);
    editor_expect(&editor, "a.s", "5" RACE);
    editor_edit(&editor, "a.s", range_json(5, 0, 6, 0), "ds_read_b32 v3, v1\n");
    cr_expect_eq(json_array_size(next_published(&editor)), 0);
    editor_stop(&editor);
}

/* `shutdown` is answered after the work in hand, so a second round would have come by then. */
Test(races, are_not_sought_without_lds_or_when_off)
{
    scratch_file("off/.wavelint.json", quoted("{'rules':{'race/*':'off'}}"));
    struct editor editor = editor_start(FULL_CAPABILITIES);
    editor_open(&editor, "a.s", EDITOR_FAULTY);
    editor_expect(&editor, "a.s", "2" FAULT);
    editor_open(&editor, "off/b.s", BOTH);
    editor_expect(&editor, "off/b.s", "2" FAULT);
    editor_stop(&editor);
    cr_expect_eq(json_array_size(editor.unread), 0);
}

Test(races, a_client_that_pulls_is_told_to_ask_again)
{
    struct editor editor = editor_start(PULLING);
    editor_open(&editor, "a.s", BOTH);
    cr_expect_eq(
        json_array_size(json_at(editor_ask(&editor, "diagnostic", "a.s", ""), "result.items")), 1);
    editor_await(&editor, "method", "'workspace/diagnostic/refresh'");
    expect_at(editor_ask(&editor, "diagnostic", "a.s", ""), "result.items.1.code",
              "'race/missing-barrier'");
    editor_stop(&editor);
    cr_expect_eq(json_array_size(editor.unread), 0);
}

Test(races, have_code_actions)
{
    static const char *const contexts[] = {"{'triggerKind':2}", "{'only':['quickfix']}",
                                           "{'triggerKind':2,'only':['source.fixAll']}"};
    struct editor editor = editor_start(FULL_CAPABILITIES);
    for (size_t i = 0; i < COUNT_OF(contexts); i++) {
        const char *file = test_printf("%zu.s", i);
        editor_open(&editor, file, RACE_HEAD RACE_BODY);
        editor_expect(&editor, file, "5" RACE);
        json_t *reply = editor_ask(
            &editor, "codeAction", file,
            test_printf(",'range':%s,'context':%s", range_json(5, 0, 5, 0), contexts[i]));
        editor_apply(&editor, file, json_at(reply, "result.0"));
        editor_expect(&editor, file, "");
    }
    editor_stop(&editor);
}
