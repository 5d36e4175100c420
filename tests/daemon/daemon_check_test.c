/* The `check` method against the real daemon, and the examples of docs/protocol.md. */
#include <criterion/criterion.h>
#include <stdlib.h>

#include "protocol/rpc.h"
#include "tests/support/clients/peer.h"

#define LOAD "global_load_dword v1, v[2:3], off"
#define USE "v_mov_b32 v4, v1"

static struct server server;
static struct peer peer;
static text_buffer valid_requests;

static void start(void)
{
    server = server_start(STRINGS("--max-instructions", "20"));
    peer = peer_open(server.addresses[1]);
}

static void finish(void)
{
    peer_expect_service(&peer);
    expect_schema("response", peer.heard.items);
    if (valid_requests.count)
        expect_schema("request", valid_requests.items);
    peer_close(&peer);
    server_stop(&server);
}

static const char *request_of(const char *params)
{
    return quoted(test_printf("{'jsonrpc':'2.0','id':1,'method':'check','params':%s}", params));
}

static json_t *check(const char *params)
{
    text_printf(test_arena(), &valid_requests, "%s\n", request_of(params));
    json_t *reply = peer_ask(&peer, request_of(params));
    cr_assert_null(json_at(reply, "error"), "%s", peer.heard.items);
    return json_at(reply, "result");
}

TestSuite(check, .init = start);

Test(check, finds_a_missing_wait_in_every_form_of_input)
{
    json_t *result = check("{'target':'gfx900','instructions':[{'label':'top'},'" LOAD "',"
                           "{'op':'v_mov_b32','operands':['v4','v1'],"
                           "'location':{'file':'k.hip','line':12}},'s_endpgm']}");
    expect_at(result, "complete", "true");
    expect_at(result, "instructions", "3");
    expect_at(result, "diagnostics.0.rule", "'wait/read-before-load'");
    expect_at(result, "diagnostics.0.index", "1");
    expect_at(result, "diagnostics.0.line", "12");
    expect_at(result, "diagnostics.0.related.0.index", "0");
    expect_at(result, "diagnostics.0.fix.edits",
              "[{'index':1,'action':'insert','text':'s_waitcnt vmcnt(0)'}]");

    result = check("{'target':'gfx900','function':'f','blocks':["
                   "{'label':'a','instructions':['" LOAD "'],'successors':['b']},"
                   "{'label':'b','instructions':['" USE "','s_endpgm'],'successors':[]}]}");
    expect_at(result, "diagnostics.0.index", "1");
    expect_at(result, "diagnostics.0.function", "'f'");

    result = check("{'name':'é.s','text':'; wavelint: target=gfx900\\n" LOAD "\\n" USE
                   "\\ns_endpgm\\n'}");
    expect_at(result, "diagnostics.0.file", "'é.s'");
    expect_at(result, "diagnostics.0.line", "3");
    expect_at(result, "diagnostics.0.excerpt", "{'text':'" USE "','start':14,'end':16}");

    result = check("{'target':'gfx900','instructions':['" LOAD "','s_waitcnt vmcnt(0)','" USE
                   "','s_endpgm']}");
    expect_at(result, "", "{'diagnostics':[],'complete':true,'instructions':4}");
    finish();
}

Test(check, what_cannot_be_read_is_a_diagnostic)
{
    json_t *result = check("{'target':'gfx900','instructions':['s_nop 0',"
                           "{'op':'v_mov_b32','operands':['v1','v[9:2]']},'s_endpgm']}");
    expect_at(result, "complete", "false");
    expect_at(result, "diagnostics.0.rule", "'input/bad-operand'");
    expect_at(result, "diagnostics.0.index", "1");

    expect_at(check("{'text':'s_endpgm'}"), "complete", "false");

    text_buffer text = {0};
    for (int i = 0; i < 21; i++)
        text_append(test_arena(), &text, span_of("s_nop 0\\n"));
    result = check(test_printf("{'target':'gfx900','text':'%s'}", text.items));
    expect_at(result, "complete", "false");
    expect_at(result, "diagnostics.0.rule", "'input/limit'");
    finish();
}

Test(check, wrong_parameters_are_named)
{
    static const char *const faults[][2] = {
        {"{'target':'gfx9999','instructions':[]}", "gfx9999"},
        {"{'instructions':[]}", "`target` is missing"},
        {"{'target':900,'text':''}", "`target` must be a string"},
        {"{'target':'gfx900','wave':32,'text':''}", "`wave`"},
        {"{'target':'gfx1100','wave':16,'text':''}", "32 or 64"},
        {"{'target':'gfx900'}", "exactly one"},
        {"{'target':'gfx900','text':'','blocks':[]}", "exactly one"},
        {"{'target':'gfx900','binary':'AA*A'}", "must be base64"},
        {"{'target':'gfx900','text':'','wavee':64}", "`wavee`"},
        {"{'text':'','cumode':true}", "need `target`"},
        {"{'text':'','callable':true}", "describe a stream"},
        {"{'text':'','name':'a\\u0000b'}", "without NUL"},
        {"{'text':'','enable':['wait/nothing']}", "`enable[0]`: unknown rule"},
        {"{'text':'','enable':[1]}", "`enable[0]` must"},
        {"{'text':'','version':2,'later':1}", "`version` is 2"},
        {"['gfx900']", "must be an object"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        expect_error(peer_ask(&peer, request_of(faults[i][0])), RPC_INVALID_PARAMS, faults[i][1]);
    finish();
}

Test(check, the_schemas_reject_what_is_wrong)
{
    const char *reply = quoted("{'jsonrpc':'2.0','id':1,'result':{'diagnostics':[]}}");
    cr_assert(strstr(validate_lines("response", reply).out, "does not fit"));
    cr_assert(strstr(validate_lines("request", request_of("{'blocks':[]}")).out, "does not fit"));
    finish();
}

/* The next ```json block, as one line. */
static const char *next_example(const char **page)
{
    const char *start = strstr(*page, "```json\n");
    if (!start)
        return NULL;
    start += strlen("```json\n");
    *page = start + strcspn(start, "`");
    while (**page && strncmp(*page, "```", 3) != 0)
        ++*page;
    char *line = arena_string(test_arena(), (struct span){start, (size_t)(*page - start)});
    for (char *end = line; (end = strchr(end, '\n')) && end[1];)
        *end = ' ';
    return line;
}

/* The page's examples come in pairs: a request and the whole of its reply. */
Test(check, the_documented_examples_are_true)
{
    const char *page = read_file(SOURCE_ROOT "/docs/protocol.md").data;
    for (const char *request; (request = next_example(&page));) {
        const char *documented = next_example(&page);
        cr_assert_not_null(documented, "no reply follows %s", request);
        text_append(test_arena(), &valid_requests, span_of(request));
        peer_send(&peer, request);
        json_t *expected = json_loads(documented, 0, NULL);
        uint32_t reply_at = peer.heard.count;
        bool same = json_equal(peer_receive(&peer), expected);
        json_decref(expected);
        cr_assert(same, "documented: %sreal: %s", documented, peer.heard.items + reply_at);
    }
    cr_assert_gt(valid_requests.count, 0);
    finish();
}

Test(check, the_documented_streams_are_read_whole)
{
    const char *page = read_file(SOURCE_ROOT "/docs/inputs.md").data;
    for (const char *params; (params = next_example(&page));)
        expect_at(check(test_printf("%.*s", (int)strcspn(params, "\n"), params)), "complete",
                  "true");
    cr_assert_gt(valid_requests.count, 0);
    finish();
}
