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
