/* The terminal form of diagnostics, each given as JSON. */
#include <criterion/criterion.h>
#include <locale.h>
#include <stdlib.h>

#include "protocol/terminal/terminal.h"
#include "tests/support/clients/peer.h"

#define HEAD "'rule':'wait/x','severity':'error','message':'m',"
#define MORE "= more: wavelint explain wait/x\n\n"

static void expect_form(const char *json, const char *expected)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    json_t *diagnostic = json_loads(quoted(json), 0, NULL);
    cr_assert_not_null(diagnostic, "%s", json);
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    terminal_print(&(struct terminal){stream, false}, diagnostic);
    cr_expect_not(fclose(stream));
    cr_expect_str_eq(text, expected, "got:\n%s", text);
    free(text);
    json_decref(diagnostic);
}

Test(terminal, shows_a_replacement_and_a_later_cause)
{
    expect_form("{" HEAD "'file':'a.s','line':9,'column':1,'label':'here','notes':['n'],"
                "'excerpt':{'text':'s_nop 0','start':0,'end':5},"
                "'related':[{'file':'a.s','line':100,'message':'cause',"
                "'excerpt':{'text':'v_nop','start':0,'end':5}}],"
                "'fix':{'description':'d','edits':[{'file':'a.s','line':9,'column':7,"
                "'end_line':9,'end_column':8,'text':'3'}]}}",
                "error[wait/x]: m\n"
                "   --> a.s:9:1\n"
                "    |\n"
                "  9 | s_nop 0\n"
                "    | ^^^^^ here\n"
                "...\n"
                "100 | v_nop\n"
                "    | ----- cause\n"
                "    |\n"
                "    = note: n\n"
                "help: d\n"
                "    |\n"
                "  9 - s_nop 0\n"
                "  9 + s_nop 3\n"
                "    |\n"
                "    " MORE);
}

Test(terminal, numbers_a_stream_by_index)
{
    expect_form(
        "{" HEAD "'file':'k.hip','line':7,'index':1,"
        "'excerpt':{'text':'v_nop','start':0,'end':5},"
        "'fix':{'description':'d','edits':[{'index':1,'action':'insert','text':'s_nop 0'}]}}",
        "error[wait/x]: m\n"
        "  --> k.hip:7, instruction #1\n"
        "   |\n"
        "#1 | v_nop\n"
        "   | ^^^^^\n"
        "   |\n"
        "help: d\n"
        "   |\n"
        "#1 + s_nop 0\n"
        "#2 | v_nop\n"
        "   |\n"
        "   " MORE);
}

Test(terminal, underlines_by_display_width)
{
    expect_form("{" HEAD "'line':1,'excerpt':{'text':'\\t界\\u001b v1','start':6,'end':8}}",
                "error[wait/x]: m\n"
                " --> line 1\n"
                "  |\n"
                "1 |     界\\x1b v1\n"
                "  |            ^^\n"
                "  |\n"
                "  " MORE);
}

Test(terminal, follows_an_expansion_into_another_file)
{
    expect_form("{" HEAD "'file':'m.inc','line':2,'excerpt':{'text':'v_nop','start':0,'end':5},"
                "'expansions':[{'macro':'go','file':'a.s','line':5,"
                "'excerpt':{'text':'go','start':0,'end':2}}]}",
                "error[wait/x]: m\n"
                " --> m.inc:2\n"
                "  |\n"
                "2 | v_nop\n"
                "  | ^^^^^\n"
                "  |\n"
                " ::: a.s:5\n"
                "  |\n"
                "5 | go\n"
                "  | -- in this expansion of `go`\n"
                "  |\n"
                "  " MORE);
}

Test(terminal, needs_no_place)
{
    expect_form("{" HEAD "'related':[]}", "error[wait/x]: m\n  " MORE);
}

#define SIDES "'waves':[0,2],'lanes':[1,3],'kinds':['copy','read'],'byte':64,"

Test(terminal, draws_barriers_of_one_number_on_one_row)
{
    expect_form(
        "{" HEAD "'witness':{" SIDES "'trips':[1,2],'arguments':{'n':2},"
        "'workgroup':[16,16,1],'workgroup_assumed':true,'timelines':[["
        "{'event':'barrier','barrier':1,'line':3},{'event':'access','line':5},"
        "{'event':'barrier','barrier':2,'line':9},{'event':'finish','line':12},"
        "{'event':'barrier','barrier':3,'line':13}],["
        "{'event':'access','line':10,'file':'inc/tile.s'},{'event':'finish','line':11},"
        "{'event':'barrier','barrier':3,'line':13}]]}}",
        "error[wait/x]: m\n"
        "  |    wave 0                                wave 2\n"
        "  |  3 === barrier 1\n"
        "  |  5  *  copy issued\n"
        "  |  9 =|= barrier 2\n"
        "  |     |                                 10  *  read issued (tile.s)\n"
        "  | 12  '  copy done                      11  '  read done\n"
        "  | 13 === barrier 3                      13 === barrier 3\n"
        "  |\n"
        "  = witness: byte 0x40, lane 1 of wave 0 in trip 1, lane 3 of wave 2 in trip 2, n = 2,\n"
        "             work-group of 16x16 (assumed)\n"
        "  " MORE);
}

Test(terminal, draws_split_barriers_and_keeps_names_as_text)
{
    expect_form("{" HEAD "'witness':{" SIDES "'trips':[0,0],'arguments':{'\\u001b[2J%s\\n':7,"
                "'a_name_that_goes_on_for_more_than_forty\u00e9bytes':0},"
                "'workgroup':[64,1,1],'timelines':[["
                "{'event':'signal','barrier':1,'index':1},{'event':'access','index':2},"
                "{'event':'barrier-wait','barrier':1,'index':3}],["
                "{'event':'barrier-wait','barrier':1,'index':3},{'event':'access','index':4}]]}}",
                "error[wait/x]: m\n"
                "  |    wave 0                                wave 2\n"
                "  | #1 === signal 1\n"
                "  | #2  *  copy issued\n"
                "  | #3 =|= wait for barrier 1             #3 === wait for barrier 1\n"
                "  |     |                                 #4  *  read issued\n"
                "  |\n"
                "  = witness: byte 0x40, lane 1 of wave 0, lane 3 of wave 2, \\x1b[2J%s\\x0a = 7,\n"
                "             a_name_that_goes_on_for_more_than_forty… = 0, work-group of 64\n"
                "  " MORE);
}
