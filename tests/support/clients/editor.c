#include "tests/support/clients/editor.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PATIENCE_MS = 30 * 1000
};

static void release_json(void *value)
{
    json_decref(value);
}

static json_t *kept(json_t *value)
{
    cr_assert_not_null(value);
    *arena_defer(test_arena(), release_json) = value;
    return value;
}

static const char *dumped(const json_t *value)
{
    char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
    const char *copy = test_printf("%s", text);
    free(text);
    return copy;
}

static struct editor launch_with(const char *option)
{
    int input[2], output[2];
    cr_assert(!pipe2(input, O_CLOEXEC) && !pipe2(output, O_CLOEXEC));
    char *const environment[] = {test_printf("XDG_CACHE_HOME=%s/cache", scratch_folder()), NULL};
    pid_t pid = fork();
    if (!pid) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (dup2(input[0], STDIN_FILENO) >= 0 && dup2(output[1], STDOUT_FILENO) >= 0 &&
            !chdir(scratch_folder()))
            execle(WAVELINT_BINARY, "wavelint", "lsp", option, NULL, environment);
        _exit(EXIT_FAILURE);
    }
    cr_assert_gt(pid, 0);
    close(input[0]);
    close(output[1]);
    struct editor editor = {.pid = pid,
                            .to = fdopen(input[1], "w"),
                            .from = fdopen(output[0], "r"),
                            .unread = kept(json_array())};
    setvbuf(editor.from, NULL, _IONBF, 0); /* For poll. */
    return editor;
}

struct editor editor_launch(void)
{
    return launch_with("--stdio");
}

struct editor editor_start(const char *capabilities)
{
    return editor_start_with("--stdio", capabilities);
}

struct editor editor_start_with(const char *option, const char *capabilities)
{
    struct editor editor = launch_with(option);
    editor.offer = json_at(
        editor_request(&editor, "initialize", test_printf("{'capabilities':%s}", capabilities)),
        "result.capabilities");
    editor_notify(&editor, "initialized", "{}");
    return editor;
}

int editor_wait(struct editor *editor)
{
    int status;
    cr_assert_eq(waitpid(editor->pid, &status, 0), editor->pid);
    cr_assert(WIFEXITED(status), "signal %d", WTERMSIG(status));
    cr_assert(!fclose(editor->to) && (!editor->from || !fclose(editor->from)));
    return WEXITSTATUS(status);
}

void editor_stop(struct editor *editor)
{
    expect_at(editor_request(editor, "shutdown", "null"), "result", "null");
    editor_notify(editor, "exit", "null");
    cr_assert_eq(editor_wait(editor), 0);
}

const char *with_header(const char *json)
{
    return test_printf("Content-Length: %zu\r\n\r\n%s", strlen(json), quoted(json));
}

void editor_send(struct editor *editor, const char *json)
{
    cr_assert(fputs(with_header(json), editor->to) >= 0 && !fflush(editor->to));
}

void editor_notify(struct editor *editor, const char *method, const char *params)
{
    editor_send(editor, test_printf("{'jsonrpc':'2.0','method':'%s','params':%s}", method, params));
}

static void receive(struct editor *editor, const char *awaited)
{
    char header[64];
    cr_assert(
        poll(&(struct pollfd){.fd = fileno(editor->from), .events = POLLIN}, 1, PATIENCE_MS) == 1 &&
            fgets(header, sizeof header, editor->from),
        "no %s among %.3000s", awaited, dumped(editor->unread));
    size_t length = strtoul(header + strlen("Content-Length: "), NULL, 10) + strlen("\r\n");
    char *body = ARENA_NEW(test_arena(), char, length);
    cr_assert_eq(fread(body, 1, length, editor->from), length);
    cr_assert(!json_array_append_new(editor->unread, json_loadb(body, length, 0, NULL)));
}

static json_t *take(struct editor *editor, size_t index)
{
    json_t *message = kept(json_incref(json_array_get(editor->unread, index)));
    json_array_remove(editor->unread, index);
    return message;
}

static size_t find(struct editor *editor, const char *path, const char *value, const char *awaited)
{
    const json_t *wanted = kept(json_loads(quoted(value), JSON_DECODE_ANY, NULL));
    for (size_t i = 0;; i++) {
        if (i == json_array_size(editor->unread))
            receive(editor, awaited);
        if (json_equal(json_at(json_array_get(editor->unread, i), path), wanted))
            return i;
    }
}

json_t *editor_await(struct editor *editor, const char *path, const char *value)
{
    return take(editor, find(editor, path, value, value));
}

json_t *editor_request(struct editor *editor, const char *method, const char *params)
{
    const char *id = test_printf("'r%d'", ++editor->last_id);
    editor_send(editor, test_printf("{'jsonrpc':'2.0','id':%s,'method':'%s','params':%s}", id,
                                    method, params));
    return editor_await(editor, "id", id);
}

json_t *editor_ask(struct editor *editor, const char *method, const char *file, const char *more)
{
    return editor_request(editor, test_printf("textDocument/%s", method),
                          test_printf("{'textDocument':{'uri':'%s'}%s}", editor_uri(file), more));
}

const char *editor_uri(const char *file)
{
    return test_printf("file://%s/%s", scratch_folder(), file);
}

const char *range_json(int line, int character, int end_line, int end_character)
{
    return test_printf("{'start':{'line':%d,'character':%d},'end':{'line':%d,'character':%d}}",
                       line, character, end_line, end_character);
}

void editor_open(struct editor *editor, const char *file, const char *text)
{
    editor_notify(editor, "textDocument/didOpen",
                  test_printf("{'textDocument':{'uri':'%s','version':%d,'text':%s}}",
                              editor_uri(file), ++editor->version,
                              dumped(kept(json_string(text)))));
}

void editor_close(struct editor *editor, const char *file)
{
    editor_notify(editor, "textDocument/didClose",
                  test_printf("{'textDocument':{'uri':'%s'}}", editor_uri(file)));
}

void editor_edit(struct editor *editor, const char *file, const char *range, const char *text)
{
    editor_notify(editor, "textDocument/didChange",
                  test_printf("{'textDocument':{'uri':'%s','version':%d},"
                              "'contentChanges':[{'range':%s,'text':%s}]}",
                              editor_uri(file), ++editor->version, range,
                              dumped(kept(json_string(text)))));
}

void editor_apply(struct editor *editor, const char *file, json_t *action)
{
    json_t *edits = json_object_get(json_at(action, "edit.changes"), editor_uri(file));
    cr_assert_gt(json_array_size(edits), 0);
    for (size_t i = json_array_size(edits); i-- > 0;)
        editor_edit(editor, file, dumped(json_at(json_array_get(edits, i), "range")),
                    json_string_value(json_at(json_array_get(edits, i), "newText")));
}

static const char *summary_of(json_t *diagnostics)
{
    text_buffer summary = {0};
    for (size_t i = 0; i < json_array_size(diagnostics); i++) {
        json_t *each = json_array_get(diagnostics, i);
        text_printf(test_arena(), &summary, "%s%s %s", i ? ", " : "",
                    dumped(json_at(each, "range.start.line")),
                    json_string_value(json_at(each, "code")));
    }
    return summary.count ? summary.items : "";
}

json_t *editor_expect(struct editor *editor, const char *file, const char *summary)
{
    const char *uri = test_printf("'%s'", editor_uri(file));
    for (const char *last = "none";;) {
        const char *awaited = test_printf("[%s] for %s, after [%s],", summary, file, last);
        json_t *list =
            json_at(take(editor, find(editor, "params.uri", uri, awaited)), "params.diagnostics");
        last = summary_of(list);
        if (!strcmp(last, summary))
            return list;
    }
}
