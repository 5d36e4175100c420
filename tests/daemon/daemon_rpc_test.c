/* JSON-RPC itself and the methods that describe wavelint, against the real daemon. */
#include <criterion/criterion.h>
#include <sys/socket.h>

#include "protocol/rpc.h"
#include "tests/support/clients/peer.h"

static struct server server;
static struct peer peer;

static void start(void)
{
    server = server_start(NULL);
    peer = peer_open(server.addresses[0]);
}

/* Whatever a test did, the connection still works and every reply fits the schema. */
static void finish(void)
{
    peer_expect_service(&peer);
    expect_schema("response", peer.heard.items);
    server_stop(&server);
    peer_expect_end(&peer);
}

TestSuite(rpc, .init = start);

Test(rpc, ids_keep_their_type)
{
    static const char *const ids[] = {"0",   "-7", "9223372036854775807", "1.5",
                                      "'1'", "''", "'é\\u0000'",          "null"};
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        json_t *reply =
            peer_ask(&peer, test_printf("{'jsonrpc':'2.0','id':%s,'method':'version'}", ids[i]));
        expect_at(reply, "id", ids[i]);
        expect_at(reply, "result.version", "'" WAVELINT_VERSION "'");
    }
    finish();
}

Test(rpc, faults_get_their_codes)
{
    static const struct {
        const char *message, *id;
        int code;
        const char *says;
    } faults[] = {
        {"{'jsonrpc':'2.0', oops}", "null", -32700, "line 1, column 22"},
        {"{'jsonrpc':'2.0','id':1", "null", -32700, "end of file"},
        {"{} {}", "null", -32700, "column 4"},
        {"{'id':1,'id':2}", "null", -32700, "duplicate"},
        {"{'method':'caf\xE9'}", "null", -32700, "0xe9"},
        {"\xFF", "null", -32700, "0xff"},
        {"42", "null", -32600, "object"},
        {"[]", "null", -32600, "at least one"},
        {"{'id':1,'method':'version'}", "1", -32600, "`jsonrpc`"},
        {"{'jsonrpc':2.0,'id':1,'method':'version'}", "1", -32600, "`jsonrpc`"},
        {"{'jsonrpc':'2.0','id':[1],'method':'version'}", "null", -32600, "`id`"},
        {"{'jsonrpc':'2.0','method':1}", "null", -32600, "`method`"},
        {"{'jsonrpc':'2.0','id':2,'method':'check','params':'x'}", "2", -32600, "`params`"},
        {"{'jsonrpc':'2.0','id':3,'method':'chek'}", "3", -32601, "`chek`"},
        {"{'jsonrpc':'2.0','id':3,'method':'version\\u0000'}", "3", -32601, "unknown method"},
        {"{'jsonrpc':'2.0','id':4,'method':'check'}", "4", -32602, "object"},
        {"{'jsonrpc':'2.0','id':5,'method':'rules','params':[1]}", "5", -32602, "no parameters"},
        {"{'jsonrpc':'2.0','id':6,'method':'explain'}", "6", -32602, "`rule`"},
        {"{'jsonrpc':'2.0','id':7,'method':'explain','params':{'rule':'x'}}", "7", -32602, "`x`"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        json_t *reply = peer_ask(&peer, faults[i].message);
        expect_error(reply, faults[i].code, faults[i].says);
        expect_at(reply, "id", faults[i].id);
    }
    finish();
}

Test(rpc, errors_without_an_id_say_which_line_they_answer)
{
    peer_expect_service(&peer);
    json_t *reply = peer_ask(&peer, "\r\n['é',,]");
    expect_error(reply, RPC_PARSE_ERROR, "line 3, column 6");
    expect_at(reply, "error.data", "{'line':3,'column':6}");
    expect_at(peer_ask(&peer, "\xFF"), "error.data", "{'line':4,'column':1}");
    expect_at(peer_ask(&peer, "['caf\xE9']"), "error.data", "{'line':5,'column':6}");
    expect_at(peer_ask(&peer, test_printf("%200000s", "[]")), "error.data", "{'line':6}");
    expect_at(peer_ask(&peer, "[1]"), "0.error.data", "{'line':7}");
    finish();
}

Test(rpc, deep_nesting_is_refused)
{
    char *brackets = memset(ARENA_NEW(test_arena(), char, 100001), '[', 100000);
    expect_error(peer_ask(&peer, brackets), RPC_PARSE_ERROR, "depth");
    finish();
}

Test(rpc, notifications_get_no_reply)
{
    struct peer quiet = peer_open(server.addresses[1]);
    peer_send(&quiet, quoted("{'jsonrpc':'2.0','method':'version'}\n"
                             "{'jsonrpc':'2.0','method':'nothing'}\n"
                             "{'jsonrpc':'2.0','method':'check','params':{}}\n"
                             "[{'jsonrpc':'2.0','method':'rules'},{'jsonrpc':'2.0','method':'x'}]\n"
                             "\n \t\r\n"));
    shutdown(quiet.fd, SHUT_WR);
    peer_expect_end(&quiet);
    finish();
}

Test(rpc, batch_members_stand_alone)
{
    json_t *replies = peer_ask(&peer, "[{'jsonrpc':'2.0','id':'a','method':'version'},"
                                      "{'jsonrpc':'2.0','method':'version'},1,[],"
                                      "{'jsonrpc':'2.0','id':2,'method':'x'}]");
    cr_assert_eq(json_array_size(replies), 4);
    expect_at(replies, "0.id", "'a'");
    expect_at(replies, "0.result.protocol", "1");
    expect_error(json_at(replies, "1"), RPC_INVALID_REQUEST, "object");
    expect_error(json_at(replies, "2"), RPC_INVALID_REQUEST, "object");
    expect_error(json_at(replies, "3"), RPC_METHOD_NOT_FOUND, "`x`");

    text_buffer batch = {0};
    for (int i = 0; i <= RPC_MAX_BATCH; i++)
        text_append(test_arena(), &batch, span_of(i ? ",1" : "[1"));
    expect_error(peer_ask(&peer, test_printf("%s]", batch.items)), RPC_OVER_LIMIT, "10000");
    finish();
}

Test(rpc, line_ends_and_byte_order_marks_do_not_matter)
{
    const char *line = "\xEF\xBB\xBF{'jsonrpc':'2.0','id':1,'method':'version','params':null}\r";
    expect_at(peer_ask(&peer, line), "result.name", "'wavelint'");
    finish();
}

Test(rpc, every_listed_rule_is_explained)
{
    json_t *rules =
        json_at(peer_ask(&peer, "{'jsonrpc':'2.0','id':1,'method':'rules'}"), "result.rules");
    cr_assert_gt(json_array_size(rules), 0);
    for (size_t i = 0; i < json_array_size(rules); i++) {
        const char *id = json_string_value(json_at(json_array_get(rules, i), "rule"));
        const char *request =
            test_printf("{'jsonrpc':'2.0','id':1,'method':'explain','params':{'rule':'%s'}}", id);
        expect_at(peer_ask(&peer, request), "result.rule", test_printf("'%s'", id));
    }
    finish();
}

Test(rpc, targets_give_their_wave_sizes)
{
    json_t *targets =
        json_at(peer_ask(&peer, "{'jsonrpc':'2.0','id':1,'method':'targets'}"), "result.targets");
    json_t *by_name = json_object();
    for (size_t i = 0; i < json_array_size(targets); i++) {
        json_t *target = json_array_get(targets, i);
        json_object_set(by_name, json_string_value(json_at(target, "name")), target);
    }
    expect_at(by_name, "gfx942", "{'name':'gfx942','waves':[64],'xnack':true,'sramecc':true}");
    expect_at(by_name, "gfx1100.waves", "[32,64]");
    json_decref(by_name);
    finish();
}
