#include "daemon/monitoring/log.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    BUFFER_SIZE = 512 * 1024,
    LINE_SIZE = 512,
    LAST_WAIT_SECONDS = 1,
};

struct log {
    pthread_t thread;
    pthread_mutex_t lock; /* Over all below, but for the buffer that is not being filled. */
    pthread_cond_t wake;
    bool stopping;
    uint64_t dropped;
    size_t length;
    bool filling;
    char buffers[2][BUFFER_SIZE];
};

/* Whole lines of at most PIPE_BUF bytes at a time, which a pipe never mixes with another writer's.
 */
static void write_lines(const char *text, size_t length)
{
    while (length) {
        const char *end = memrchr(text, '\n', length < PIPE_BUF ? length : PIPE_BUF);
        ssize_t written = write(STDERR_FILENO, text, (size_t)(end + 1 - text));
        if (written > 0) {
            text += written;
            length -= (size_t)written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            break;
        }
    }
}

static void *write_log(void *data)
{
    struct log *log = data;
    pthread_mutex_lock(&log->lock);
    while (log->length || !log->stopping) {
        if (!log->length) {
            pthread_cond_wait(&log->wake, &log->lock);
            continue;
        }
        struct span full = {log->buffers[log->filling], log->length};
        log->filling = !log->filling;
        log->length = 0;
        pthread_mutex_unlock(&log->lock);
        write_lines(full.data, full.length);
        pthread_mutex_lock(&log->lock);
    }
    pthread_mutex_unlock(&log->lock);
    return NULL;
}

struct log *log_start(void)
{
    struct log *log = calloc(1, sizeof *log);
    if (log && !pthread_mutex_init(&log->lock, NULL) && !pthread_cond_init(&log->wake, NULL) &&
        !pthread_create(&log->thread, NULL, write_log, log))
        return log;
    free(log);
    return NULL;
}

void log_stop(struct log *log)
{
    pthread_mutex_lock(&log->lock);
    log->stopping = true;
    pthread_cond_signal(&log->wake);
    pthread_mutex_unlock(&log->lock);

    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += LAST_WAIT_SECONDS;
    if (pthread_timedjoin_np(log->thread, NULL, &deadline)) {
        pthread_detach(log->thread); /* It keeps the log until the process ends. */
        return;
    }
    pthread_cond_destroy(&log->wake);
    pthread_mutex_destroy(&log->lock);
    free(log);
}

void log_printf(struct log *log, const char *format, ...)
{
    char line[LINE_SIZE];
    struct timespec now;
    struct tm parts;
    clock_gettime(CLOCK_REALTIME, &now);
    size_t length = strftime(line, sizeof line, "time=%FT%T", gmtime_r(&now.tv_sec, &parts));
    length += (size_t)snprintf(line + length, sizeof line - length, ".%03ldZ ",
                               now.tv_nsec / (1000 * 1000));
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + length, sizeof line - length, format, arguments);
    va_end(arguments);
    length = strlen(line);
    line[length++] = '\n';

    pthread_mutex_lock(&log->lock);
    if (length > BUFFER_SIZE - log->length) {
        log->dropped++;
    } else {
        memcpy(log->buffers[log->filling] + log->length, line, length);
        log->length += length;
        pthread_cond_signal(&log->wake);
    }
    pthread_mutex_unlock(&log->lock);
}

uint64_t log_dropped(struct log *log)
{
    pthread_mutex_lock(&log->lock);
    uint64_t dropped = log->dropped;
    pthread_mutex_unlock(&log->lock);
    return dropped;
}
