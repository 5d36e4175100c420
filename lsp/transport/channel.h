/* Standard input and output on the loop, whatever they are. A file or /dev/null cannot be polled,
 * and libuv aborts if it is opened as a pipe. */
#ifndef WAVELINT_LSP_TRANSPORT_CHANNEL_H
#define WAVELINT_LSP_TRANSPORT_CHANNEL_H

#include <uv.h>

#include "base/text.h"

struct channel_end {
    union {
        uv_handle_t handle;
        uv_stream_t stream;
        uv_pipe_t pipe;
        uv_tty_t tty;
    };
    bool is_file;
    int flags; /* To put back, since the shell may share the descriptor. */
};

struct channel {
    void (*on_event)(void *data);
    void *data;
    struct span unread; /* The owner takes from its front. */
    bool input_ended, output_failed;
    size_t unsent_bytes;

    uv_loop_t *loop;
    struct channel_end input, output;
    uv_fs_t file_read;
    bool reading;
    char chunk[64 * 1024];
};

/* Ask before anything is opened, which would take the place of a closed descriptor. */
bool channel_is_available(void);

/* Returns 0 or a libuv error. The loop's owner closes the handles, then calls channel_restore. */
int channel_open(struct channel *channel, uv_loop_t *loop);
void channel_restore(const struct channel *channel);

/* Reads once more, if all that was read has been taken. */
void channel_read(struct channel *channel);

/* Takes over `bytes`, which is from malloc. */
void channel_write(struct channel *channel, char *bytes, size_t length);

#endif
