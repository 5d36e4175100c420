#include "readers/decoder/child.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/vector.h"
#include "readers/decoder/wire.h"

enum {
    POLL_MILLISECONDS = 50,
    /* Counted rather than timed, so that being suspended is not taken for a hang. */
    SILENT_POLLS = 5000 / POLL_MILLISECONDS,
};

/* Beside this program, or where it is installed; otherwise NULL. */
static char *find_program(struct arena *arena)
{
    static const char *const folders[] = {".", WAVELINT_LIBEXEC_FROM_BIN};
    char self[PATH_MAX];
    ssize_t length = readlink("/proc/self/exe", self, sizeof self);
    const char *slash = length > 0 ? memrchr(self, '/', (size_t)length) : NULL;
    for (size_t i = 0; slash && i < COUNT_OF(folders); i++) {
        char *path =
            arena_printf(arena, "%.*s/%s/wavelint-decode", (int)(slash - self), self, folders[i]);
        if (!access(path, F_OK))
            return path;
    }
    return NULL;
}

/* Ours, less the way to speak to systemd in the daemon's name. */
static char **child_environment(struct arena *arena)
{
    static const char withheld[] = "NOTIFY_SOCKET=";
    VECTOR(char *) kept = {0};
    for (char **variable = environ; *variable; variable++)
        if (strncmp(*variable, withheld, sizeof withheld - 1) != 0)
            *VECTOR_PUSH(arena, &kept) = *variable;
    *VECTOR_PUSH(arena, &kept) = NULL;
    return kept.items;
}

/* Returns 0 or an errno. LLVM's last words are not for the user's terminal. */
static int spawn(pid_t *pid, char *path, char **environment, int socket)
{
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
        error = posix_spawn(pid, path, &actions, NULL, (char *[]){path, NULL}, environment);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static int connect_to(struct child *child, char *path, char **environment)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return errno;
    pid_t pid = 0;
    int error = spawn(&pid, path, environment, ends[1]);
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

const char *child_start(struct child *child, struct arena *arena)
{
    char *path = find_program(arena);
    if (!path)
        return "machine code needs the program wavelint-decode, which is not installed; install "
               "llvm-22-dev and build wavelint again";
    int error = connect_to(child, path, child_environment(arena));
    if (error)
        return arena_printf(arena, "machine code needs wavelint-decode, which cannot be run: %s",
                            strerrordesc_np(error));
    const uint32_t expected = WIRE_GREETING;
    const char *greeting = child_take(child, arena->guard, sizeof expected);
    if (greeting && !memcmp(greeting, &expected, sizeof expected))
        return NULL;
    child_stop(child);
    return greeting ? "wavelint-decode is of another version of wavelint; install both again"
                    : "machine code needs wavelint-decode, which did not start; it needs LLVM 22's "
                      "library (libllvm22) and the memory to load it";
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

static bool await(const struct child *child, struct guard *guard, short event)
{
    struct pollfd watched = {.fd = child->socket, .events = event};
    for (unsigned i = 0; i < SILENT_POLLS; i++) {
        if (guard)
            guard_poll(guard);
        if (poll(&watched, 1, POLL_MILLISECONDS) > 0)
            return true;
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
