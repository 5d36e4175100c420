/* The language server's life cycle, transport and positions. */
#include <criterion/criterion.h>
#include <signal.h>

#include "lsp/answers/changes.h"
#include "tests/support/clients/editor.h"
#include "tests/support/generators/random.h"

#define INITIALIZE "{'jsonrpc':'2.0','id':1,'method':'initialize','params':{'capabilities':{}}}"
#define SHUTDOWN "{'jsonrpc':'2.0','id':2,'method':'shutdown'}"
#define EXIT "{'jsonrpc':'2.0','method':'exit'}"
#define PULLING                                                                                    \
    "{'textDocument':{'diagnostic':{}},'workspace':{'diagnostics':{'refreshSupport':true}}}"

static struct outcome serve_file(const char *input)
{
    return run_command(
        (struct command){.argv = STRINGS(WAVELINT_BINARY, "lsp"), .input = span_of(input)});
}

static const char *long_kernel(int pairs)
{
    text_buffer text = {0};
    text_append(test_arena(), &text, span_of(EDITOR_TARGET));
    for (int i = 0; i < pairs; i++)
        text_append(test_arena(), &text, span_of(EDITOR_LOAD "s_waitcnt vmcnt(0)\n"));
    text_append(test_arena(), &text, span_of("s_endpgm\n"));
    return text.items;
}

Test(lsp, keeps_to_the_life_cycle)
{
    struct editor editor = editor_launch();
    editor_open(&editor, "early.s", EDITOR_FAULTY);
    expect_error(editor_request(&editor, "shutdown", "null"), -32002, "initialize");
    expect_at(editor_request(&editor, "initialize", "{}"), "result.serverInfo.name", "'wavelint'");
    expect_error(editor_request(&editor, "initialize", "{}"), -32600, "once");
    expect_error(editor_ask(&editor, "diagnostic", "early.s", ""), -32602, "not open");
    expect_error(editor_request(&editor, "$/unknown", "{}"), -32601, "unknown");
    editor_notify(&editor, "$/unknown", "{}");
    expect_at(editor_request(&editor, "shutdown", "null"), "result", "null");
    expect_error(editor_request(&editor, "shutdown", "null"), -32600, "exit");
    cr_assert_eq(json_array_size(editor.unread), 0);
    editor_send(&editor, EXIT);
    cr_assert_eq(editor_wait(&editor), 0);
}

Test(lsp, survives_bad_messages)
{
    struct editor editor = editor_start("{}");
    const char *const messages[][2] = {{"{", "-32700"},
                                       {"", "-32700"},
                                       {"[]", "-32600"},
                                       {"7", "-32600"},
                                       {"{'id':[]}", "-32600"}};
    for (size_t i = 0; i < COUNT_OF(messages); i++) {
        editor_send(&editor, messages[i][0]);
        expect_at(editor_await(&editor, "id", "null"), "error.code", messages[i][1]);
    }
    editor_open(&editor, "a.s", EDITOR_FAULTY);
    expect_error(editor_ask(&editor, "hover", "a.s", ",'position':{'line':-1,'character':0}"),
                 -32602, "malformed");
    editor_edit(&editor, "a.s", range_json(2, 0, 1, 0), "");
    editor_await(&editor, "method", "'window/showMessage'");
    editor_expect(&editor, "a.s", "");
    editor_stop(&editor);
}

Test(lsp, reads_a_file_or_nothing)
{
    const char *open = with_header("{'jsonrpc':'2.0','method':'textDocument/didOpen','params':{"
                                   "'textDocument':{'uri':'untitled:1','text':'s_endpgm'}}}");
    struct outcome whole = serve_file(test_printf("%s%s%s%s", with_header(INITIALIZE), open,
                                                  with_header(SHUTDOWN), with_header(EXIT)));
    cr_assert_eq(whole.status, 0);
    cr_assert_not_null(strstr(whole.out, "input/target"), "%s", whole.out);
    cr_assert_eq(serve_file(test_printf("%s%s", with_header(INITIALIZE), with_header(EXIT))).status,
                 1);

    struct outcome empty = run_command((struct command){
        .argv = STRINGS("sh", "-c", "exec \"$0\" lsp </dev/null", WAVELINT_BINARY)});
    cr_assert_eq(empty.status, 1);
    cr_assert_str_eq(test_printf("%s%s", empty.out, empty.err), "");
}

Test(lsp, says_why_it_cannot_find_a_message)
{
    cr_assert_not_null(strstr(serve_file("{\"id\":1}\n").err, "Content-Length"));
    cr_assert_not_null(strstr(serve_file("Content-Length: -1\r\n\r\n").err, "Content-Length"));
    cr_assert_not_null(strstr(serve_file("content-length: 999999999999\r\n").err, "256 MiB"));
}

Test(lsp, ends_when_the_editor_does)
{
    struct process parent = process_start((struct command){.argv = STRINGS("sleep", "100")});
    struct editor editor = editor_launch();
    editor_request(&editor, "initialize", test_printf("{'processId':%d}", parent.pid));
    process_stop(&parent, SIGKILL);
    cr_assert_eq(editor_wait(&editor), 1);
}

Test(lsp, ends_when_its_output_is_closed)
{
    struct editor editor = editor_launch();
    cr_assert(!fclose(editor.from));
    editor.from = NULL;
    editor_send(&editor, INITIALIZE);
    cr_assert_eq(editor_wait(&editor), 1);
}

Test(lsp, counts_in_the_negotiated_encoding)
{
    const struct {
        const char *name;
        int width; /* Of é and 😀. */
    } encodings[] = {{"utf-8", 6}, {"utf-16", 3}, {"utf-32", 2}};
    for (size_t i = 0; i < COUNT_OF(encodings); i++) {
        struct editor editor = editor_start(
            test_printf("{'general':{'positionEncodings':['other','%s']}}", encodings[i].name));
        expect_at(editor.offer, "positionEncoding", test_printf("'%s'", encodings[i].name));
        editor_open(&editor, "a.s", EDITOR_TARGET EDITOR_LOAD "/*é😀*/v_mov_b32 v0, v1\ns_endpgm");
        int at = (int)strlen("/**/v_mov_b32 v0, ") + encodings[i].width;
        expect_at(editor_expect(&editor, "a.s", "2 wait/read-before-load"), "0.range",
                  range_json(2, at, 2, at + 2));
        editor_edit(&editor, "a.s", range_json(2, at + 1, 2, 9999), "7");
        editor_expect(&editor, "a.s", "");
        editor_stop(&editor);
    }
}

static void send_hover(struct editor *editor, int id)
{
    editor_send(editor,
                test_printf("{'jsonrpc':'2.0','id':%d,'method':'textDocument/hover','params':"
                            "{'textDocument':{'uri':'%s'},'position':{'line':1,'character':0}}}",
                            id, editor_uri("a.s")));
}

Test(lsp, drops_superseded_work)
{
    struct editor editor = editor_start("{}");
    editor_open(&editor, "a.s", long_kernel(50000));
    editor_expect(&editor, "a.s", "");
    /* Stopped, so that it reads all of these before any work can end. */
    kill(editor.pid, SIGSTOP);
    send_hover(&editor, 1);
    editor_notify(&editor, "$/cancelRequest", "{'id':1}");
    send_hover(&editor, 2);
    for (int i = 0; i < 5; i++)
        editor_edit(&editor, "a.s", range_json(2, 0, 2, 0), i < 4 ? "\n" : EDITOR_USE);
    kill(editor.pid, SIGCONT);
    expect_at(editor_await(&editor, "id", "1"), "error.code", "-32800");
    expect_at(editor_await(&editor, "id", "2"), "error.code", "-32801");
    json_t *published = editor_await(&editor, "method", "'textDocument/publishDiagnostics'");
    expect_at(published, "params.version", "6");
    expect_at(published, "params.diagnostics.0.range.start.line", "2");
    editor_stop(&editor);
}

Test(lsp, lets_a_client_pull)
{
    struct editor editor = editor_start(PULLING);
    expect_at(editor.offer, "diagnosticProvider.interFileDependencies", "true");
    editor_open(&editor, "a.s", EDITOR_FAULTY);
    json_t *first = json_at(editor_ask(&editor, "diagnostic", "a.s", ""), "result");
    expect_at(first, "items.0.code", "'wait/read-before-load'");
    const char *previous =
        test_printf(",'previousResultId':'%s'", json_string_value(json_at(first, "resultId")));
    expect_at(editor_ask(&editor, "diagnostic", "a.s", previous), "result.kind", "'unchanged'");
    scratch_file(".wavelint.json", quoted("{'rules':{'wait/*':'off'}}"));
    editor_await(&editor, "method", "'workspace/diagnostic/refresh'");
    expect_at(editor_ask(&editor, "diagnostic", "a.s", previous), "result.items", "[]");
    for (size_t i = 0; i < json_array_size(editor.unread); i++)
        cr_assert_null(json_at(json_array_get(editor.unread, i), "params.diagnostics"));
    editor_stop(&editor);
}

static struct text text_of(struct span bytes)
{
    struct text text = {0};
    text_splice(test_arena(), &text, (struct extent){0}, bytes);
    return text;
}

Test(lsp, splices_and_changes_agree_with_whole_texts)
{
    static const char *const pieces[] = {"", "a", "b\n", "\r", "\n", "\r\n", "c\rd", "\n\ne\r"};
    struct random random = {1};
    struct text text = text_of(span_of("")), earlier = text_of(span_of(""));
    for (int round = 1; round <= 1000; round++) {
        uint32_t start = random_below(&random, text.bytes.count + 1);
        uint32_t end = start + random_below(&random, text.bytes.count - start + 1) % 3;
        text_splice(test_arena(), &text, (struct extent){start, end},
                    span_of(RANDOM_PICK(&random, pieces)));
        struct text whole = text_of(text_whole(&text));
        cr_assert_eq(text.line_starts.count, whole.line_starts.count);
        cr_assert_arr_eq(text.line_starts.items, whole.line_starts.items,
                         whole.line_starts.count * sizeof(uint32_t));
        if (round % 7)
            continue;
        change_list changes = changes_between(test_arena(), &earlier, &text);
        for (uint32_t i = changes.count; i-- > 0;)
            text_splice(test_arena(), &earlier, changes.items[i].old, changes.items[i].new);
        cr_assert_str_eq(earlier.bytes.items, text.bytes.items);
    }
}
