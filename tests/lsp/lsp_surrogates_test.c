/* Documents that are not well-formed Unicode. */
#include <criterion/criterion.h>

#include "tests/support/clients/editor.h"

#define FAULT "2 wait/read-before-load"
#define HEAD "; wavelint: target=gfx900:xnack-\\nglobal_load_dword v1, v[2:3], off\\n"

/* `text` is as it stands in JSON, since jansson would not write it. */
static void open_raw(struct editor *editor, const char *file, const char *text)
{
    editor_notify(editor, "textDocument/didOpen",
                  test_printf("{'textDocument':{'uri':'%s','version':%d,'text':'%s'}}",
                              editor_uri(file), ++editor->version, text));
}

static void expect_fault_after(struct editor *editor, const char *file, int comment_width)
{
    int at = (int)strlen("/**/v_mov_b32 v0, ") + comment_width;
    expect_at(editor_expect(editor, file, FAULT), "0.range", range_json(2, at, 2, at + 2));
}

Test(surrogates, that_are_alone_count_as_the_editor_counts_them)
{
    static const char *const encodings[] = {"utf-8", "utf-16", "utf-32"};
    static const struct {
        const char *json;
        int widths[COUNT_OF(encodings)];
    } comments[] = {
        {"\\ud83d", {3, 1, 1}},
        {"\\uDE00\\uD83Dx", {7, 3, 3}},
        {"\\ud83d\\ud83d\\ude00", {7, 3, 2}},
        {"\\\\ud83d\\ude00", {9, 7, 7}},
        {"\xed\xa0\xbd", {3, 1, 1}},
        {"\xe9 \xc3\xa9\xa9\xff", {6, 5, 5}},
    };
    for (size_t i = 0; i < COUNT_OF(encodings); i++) {
        struct editor editor =
            editor_start(test_printf("{'general':{'positionEncodings':['%s']}}", encodings[i]));
        for (size_t k = 0; k < COUNT_OF(comments); k++) {
            const char *file = test_printf("%zu.s", k);
            open_raw(&editor, file,
                     test_printf(HEAD "/*%s*/v_mov_b32 v0, v1\\ns_endpgm", comments[k].json));
            expect_fault_after(&editor, file, comments[k].widths[i]);
        }
        editor_stop(&editor);
    }
}

Test(surrogates, may_be_parted_by_a_change)
{
    struct editor editor = editor_start("{}");
    open_raw(&editor, "a.s", HEAD "/*😀😀😀*/v_mov_b32 v0, v1\\ns_endpgm");
    expect_fault_after(&editor, "a.s", 6);
    editor_edit(&editor, "a.s", range_json(2, 7, 2, 8), "");
    expect_fault_after(&editor, "a.s", 5);
    editor_edit(&editor, "a.s", range_json(2, 3, 2, 5), "abc");
    expect_fault_after(&editor, "a.s", 6);
    editor_stop(&editor);
}

Test(surrogates, in_code_are_reported_where_they_stand)
{
    struct editor editor = editor_start("{}");
    open_raw(&editor, "a.s", HEAD "\\ud83d\\ns_endpgm");
    expect_at(editor_expect(&editor, "a.s", "2 input/syntax"), "0.range.start.character", "0");
    editor_stop(&editor);
}

Test(surrogates, are_not_overwritten_by_fixing_all)
{
    struct editor editor = editor_start(FULL_CAPABILITIES);
    open_raw(&editor, "a.s", HEAD "/*\\ud83d*/ top: v_mov_b32 v0, v1 ; \\ude00\\ns_endpgm");
    editor_expect(&editor, "a.s", FAULT);
    json_t *action =
        json_at(editor_ask(&editor, "codeAction", "a.s",
                           test_printf(",'range':%s,'context':{'only':['source.fixAll']}",
                                       range_json(0, 0, 0, 0))),
                "result.0");
    json_t *edits = json_object_get(json_at(action, "edit.changes"), editor_uri("a.s"));
    cr_assert_eq(json_array_size(edits), 1);
    cr_expect_null(strstr(json_string_value(json_at(edits, "0.newText")), "\xef\xbf\xbd"));
    editor_apply(&editor, "a.s", action);
    editor_expect(&editor, "a.s", "");
    editor_stop(&editor);
}
