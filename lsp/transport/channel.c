#include "lsp/transport/channel.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

struct sending {
    uv_write_t write; /* First. */
    uv_buf_t buffer;
};

bool channel_is_available(void)
{
    return uv_guess_handle(STDIN_FILENO) != UV_UNKNOWN_HANDLE &&
           uv_guess_handle(STDOUT_FILENO) != UV_UNKNOWN_HANDLE;
}

static int open_end(struct channel *channel, struct channel_end *end, int descriptor)
{
    uv_handle_type type = uv_guess_handle(descriptor);
    end->is_file = type == UV_FILE;
    end->handle.data = channel;
    if (end->is_file)
        return 0;
    if (type == UV_TTY)
        return uv_tty_init(channel->loop, &end->tty, descriptor, descriptor == STDIN_FILENO);
    int error = uv_pipe_init(channel->loop, &end->pipe, 0);
    return error ? error : uv_pipe_open(&end->pipe, descriptor);
}

int channel_open(struct channel *channel, uv_loop_t *loop)
{
    channel->loop = loop;
    channel->input.flags = fcntl(STDIN_FILENO, F_GETFL);
    channel->output.flags = fcntl(STDOUT_FILENO, F_GETFL);
    int error = open_end(channel, &channel->input, STDIN_FILENO);
    return error ? error : open_end(channel, &channel->output, STDOUT_FILENO);
}

void channel_restore(const struct channel *channel)
{
    fcntl(STDIN_FILENO, F_SETFL, channel->input.flags);
    fcntl(STDOUT_FILENO, F_SETFL, channel->output.flags);
}

static void received(struct channel *channel, ssize_t count)
{
    channel->reading = false;
    channel->input_ended = count <= 0;
    channel->unread = (struct span){channel->chunk, count > 0 ? (size_t)count : 0};
    channel->on_event(channel->data);
}

static void on_allocate(uv_handle_t *handle, size_t size, uv_buf_t *buffer)
{
    (void)size;
    struct channel *channel = handle->data;
    *buffer = uv_buf_init(channel->chunk, sizeof channel->chunk);
}

static void on_stream_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *buffer)
{
    (void)buffer;
    if (!count)
        return;
    uv_read_stop(stream);
    received(stream->data, count);
}

static void on_file_read(uv_fs_t *request)
{
    ssize_t count = request->result;
    uv_fs_req_cleanup(request);
    received(request->data, count);
}

void channel_read(struct channel *channel)
{
    if (channel->reading || channel->unread.length || channel->input_ended)
        return;
    uv_buf_t buffer = uv_buf_init(channel->chunk, sizeof channel->chunk);
    channel->file_read.data = channel;
    int error = channel->input.is_file
                    ? uv_fs_read(channel->loop, &channel->file_read, STDIN_FILENO, &buffer, 1, -1,
                                 on_file_read)
                    : uv_read_start(&channel->input.stream, on_allocate, on_stream_read);
    channel->reading = !error;
    channel->input_ended = error;
}

static void on_written(uv_write_t *write, int status)
{
    struct sending *sending = (struct sending *)write;
    struct channel *channel = write->handle->data;
    channel->unsent_bytes -= sending->buffer.len;
    channel->output_failed |= status != 0;
    free(sending->buffer.base);
    free(sending);
    channel->on_event(channel->data);
}

static bool write_to_file(const char *bytes, size_t length)
{
    for (ssize_t count; length; bytes += count, length -= (size_t)count) {
        count = write(STDOUT_FILENO, bytes, length);
        if (count <= 0)
            return false;
    }
    return true;
}

void channel_write(struct channel *channel, char *bytes, size_t length)
{
    if (channel->output.is_file) {
        channel->output_failed |= !write_to_file(bytes, length);
        free(bytes);
        return;
    }
    struct sending *sending = malloc(sizeof *sending);
    if (sending) {
        sending->buffer = (uv_buf_t){.base = bytes, .len = length};
        if (!uv_write(&sending->write, &channel->output.stream, &sending->buffer, 1, on_written)) {
            channel->unsent_bytes += length;
            return;
        }
    }
    channel->output_failed = true;
    free(sending);
    free(bytes);
}
