#include "readers/decoder/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "readers/decoder/wire.h"

enum {
    POLL_MILLISECONDS = 50,
    POLL_NANOSECONDS = POLL_MILLISECONDS * 1000 * 1000,
    SILENT_POLLS = 5000 / POLL_MILLISECONDS,
};

/* Returns 0 or an errno. LLVM's last words are not for the user's terminal. */
static int spawn(pid_t *pid, const struct decoder_command *command, int socket)
{
    char *arguments[] = {(char *)command->path, NULL}, *empty[] = {NULL};
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    if (posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO) ||
        posix_spawn_file_actions_adddup2(&actions, socket, STDOUT_FILENO) ||
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0) ||
        posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1))
        error = ENOMEM;
    else
        error = posix_spawn(pid, command->path, &actions, NULL, arguments,
                            command->environment ? command->environment : empty);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static int connect_to(struct child *child, const struct decoder_command *command)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return errno;
    pid_t pid = 0;
    int error = spawn(&pid, command, ends[1]);
    close(ends[1]);
    if (error) {
        close(ends[0]);
        return error;
    }
    child->pid = pid;
    child->socket = ends[0];
    child->taken = child->received = 0;
    return 0;
}

const char *child_start(struct child *child, const struct decoder_command *command,
                        struct arena *arena)
{
    int error = command && command->path ? connect_to(child, command) : ENOENT;
    if (error == ENOMEM)
        arena_fail(arena);
    if (error == ENOENT)
        return "machine code needs the program wavelint-decode, which is not installed; install "
               "llvm-" WAVELINT_LLVM_MAJOR "-dev and build wavelint again";
    if (error)
        return arena_printf(arena, "machine code needs wavelint-decode, which cannot be run: %s",
                            strerrordesc_np(error));
    const uint32_t expected = WIRE_GREETING;
    const char *greeting = child_take(child, arena->guard, sizeof expected);
    if (greeting && !memcmp(greeting, &expected, sizeof expected))
        return NULL;
    child_stop(child);
    return greeting ? "wavelint-decode is of another version of wavelint; install both again"
                    : "machine code needs wavelint-decode, which did not start; it needs LLVM's "
                      "library (libllvm" WAVELINT_LLVM_MAJOR ") and the memory to load it";
}

void child_stop(struct child *child)
{
    if (!child->pid)
        return;
    /* Where SIGCHLD is ignored, a dead child's id may be another's by now. */
    if (!waitpid(child->pid, NULL, WNOHANG)) {
        kill(child->pid, SIGKILL);
        while (waitpid(child->pid, NULL, 0) < 0 && errno == EINTR)
            continue;
    }
    close(child->socket);
    child->pid = 0;
}

/* No poll counts for more than its timeout, so that being suspended is not taken for a hang; nor
 * for more than it took, since the process's signals may cut each one short. */
static bool await(const struct child *child, struct guard *guard, short event)
{
    struct pollfd watched = {.fd = child->socket, .events = event};
    for (uint64_t silent = 0; silent < (uint64_t)SILENT_POLLS * POLL_NANOSECONDS;) {
        if (guard)
            guard_poll(guard);
        uint64_t start = guard_now();
        if (poll(&watched, 1, POLL_MILLISECONDS) > 0)
            return true;
        uint64_t waited = guard_now() - start;
        silent += waited < POLL_NANOSECONDS ? waited : POLL_NANOSECONDS;
    }
    return false;
}

bool child_send(struct child *child, struct guard *guard, const void *data, size_t length)
{
    for (size_t sent = 0; sent < length;) {
        ssize_t count = send(child->socket, (const char *)data + sent, length - sent,
                             MSG_NOSIGNAL | MSG_DONTWAIT);
        if (count > 0)
            sent += (size_t)count;
        else if (!count || errno != EAGAIN || !await(child, guard, POLLOUT))
            return false;
    }
    return true;
}

const char *child_take(struct child *child, struct guard *guard, size_t length)
{
    while (child->received - child->taken < length) {
        child->received -= child->taken;
        memmove(child->buffer, child->buffer + child->taken, child->received);
        child->taken = 0;
        if (!await(child, guard, POLLIN))
            return NULL;
        ssize_t count = recv(child->socket, child->buffer + child->received,
                             sizeof child->buffer - child->received, MSG_DONTWAIT);
        if (count <= 0)
            return NULL;
        child->received += (size_t)count;
    }
    child->taken += length;
    return child->buffer + child->taken - length;
}
