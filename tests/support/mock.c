#include "tests/support/mock.h"

#include <arpa/inet.h>
#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int listen_on_loopback(int flags, unsigned *port)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM | flags, 0);
    cr_assert_geq(listener, 0);
    cr_assert_not(bind(listener, (struct sockaddr *)&address, size) || listen(listener, 64) ||
                  getsockname(listener, (struct sockaddr *)&address, &size));
    *port = ntohs(address.sin_port);
    return listener;
}

/* Returns its id, or 0 once the client has left. A body is one line, over HTTP too. */
static long take_request(struct mock *mock, FILE *stream)
{
    char *line = NULL;
    size_t capacity = 0;
    long id = 0;
    while (!id && getline(&line, &capacity, stream) > 0) {
        text_append(&mock->arena, &mock->heard, span_of(line));
        const char *key = strstr(line, "\"id\":");
        id = key ? strtol(key + strlen("\"id\":"), NULL, 10) : 0;
    }
    free(line);
    return id;
}

static bool say(int fd, struct span bytes)
{
    return send(fd, bytes.data, bytes.length, MSG_NOSIGNAL) == (ssize_t)bytes.length;
}

static void flood(const struct mock *mock, int fd)
{
    char block[1 << 16];
    memset(block, ' ', sizeof block);
    bool listens = !mock->is_http || say(fd, span_of("HTTP/1.1 200 OK\r\n\r\n"));
    for (int sent = 0; listens && sent < 8192; sent++)
        listens = say(fd, (struct span){block, sizeof block});
}

static void answer(struct mock *mock, int fd, const char *step, long id)
{
    const char *bar = strchr(step, '|');
    text_buffer body = {0}, reply = {0};
    for (const char *at = bar + 1; *at; at++) {
        if (*at == '$')
            text_printf(&mock->arena, &body, "%ld", id);
        else
            text_printf(&mock->arena, &body, "%c", *at == '\'' ? '"' : *at);
    }
    text_append(&mock->arena, &body, span_of("\n"));
    if (mock->is_http)
        text_printf(&mock->arena, &reply, "HTTP/1.1 %.3s Mock%.*s\r\nContent-Length: %u\r\n\r\n",
                    step, (int)(bar - step - 3), step + 3, body.count);
    text_append(&mock->arena, &reply, span_of(body.items));
    say(fd, span_of(reply.items));
}

static void converse(struct mock *mock, FILE *stream)
{
    for (long id; (id = take_request(mock, stream));) {
        const char *step = *mock->script;
        mock->script += mock->script[1] != NULL;
        mock->requests++;
        if (!strcmp(step, MOCK_FLOOD))
            flood(mock, fileno(stream));
        if (!strcmp(step, MOCK_FLOOD) || !strcmp(step, MOCK_HANG_UP))
            return;
        if (strcmp(step, MOCK_SILENCE) != 0)
            answer(mock, fileno(stream), step, id);
    }
}

static void *serve(void *data)
{
    struct mock *mock = data;
    for (int fd; (fd = accept4(mock->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;) {
        FILE *stream = fdopen(fd, "r");
        if (!stream)
            abort();
        mock->connections++;
        converse(mock, stream);
        (void)fclose(stream);
    }
    return NULL;
}

struct mock *mock_start(const char *scheme, const char *const *script)
{
    unsigned port;
    struct mock *mock = ARENA_NEW(test_arena(), struct mock, 1);
    mock->listener = listen_on_loopback(SOCK_CLOEXEC, &port);
    mock->address = test_printf("%s127.0.0.1:%u", scheme, port);
    mock->is_http = !strcmp(scheme, "http://");
    mock->script = script;
    cr_assert_not(pthread_create(&mock->thread, NULL, serve, mock));
    return mock;
}

void mock_stop(struct mock *mock)
{
    shutdown(mock->listener, SHUT_RDWR);
    pthread_join(mock->thread, NULL);
    close(mock->listener);
    mock->heard.items = test_printf("%s", mock->heard.items ? mock->heard.items : "");
    arena_free(&mock->arena);
}
