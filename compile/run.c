#include "compile/run.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "compile/files.h"

enum {
    MAX_OUTPUT_BYTES = 1 << 30,
    POLL_MILLISECONDS = 10,
};

/* This and the next return 0, or an errno. */
static int open_streams(struct compiler_run *run)
{
    int error = 0;
    for (size_t i = 0; i < COUNT_OF(run->streams); i++) {
        run->streams[i] = memfd_create("wavelint", MFD_CLOEXEC);
        if (run->streams[i] < 0)
            error = errno;
    }
    if (!error && run->input.length &&
        pwrite(run->streams[STDIN_FILENO], run->input.data, run->input.length, 0) !=
            (ssize_t)run->input.length)
        error = ENOMEM;
    return error;
}

static int spawn(struct compiler_run *run)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t all;
    sigfillset(&all);
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(
        &attributes, (short)(POSIX_SPAWN_SETSIGDEF | (run->cancelled ? POSIX_SPAWN_SETPGROUP : 0)));
    int error = posix_spawn_file_actions_addchdir_np(&actions, *run->folder ? run->folder : "/");
    for (int i = 0; !error && i < (int)COUNT_OF(run->streams); i++)
        error = posix_spawn_file_actions_adddup2(&actions, run->streams[i], i);
    if (!error)
        error = posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    if (!error)
        error = posix_spawnp(&run->pid, run->words.items[0], &actions, &attributes,
                             (char *const *)run->words.items, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

void run_start(struct arena *arena, struct compiler_run *run)
{
    *VECTOR_PUSH(arena, &run->words) = NULL;
    run->words.count--;
    int error = open_streams(run);
    if (!error)
        error = spawn(run);
    run->has_started = !error;
    if (error && *run->folder && access(run->folder, X_OK))
        run->failure =
            arena_printf(arena, "cannot be run in `%s`: %s", run->folder, strerrordesc_np(errno));
    else if (error)
        run->failure = arena_printf(arena, "cannot be run: %s", strerrordesc_np(error));
}

static const char *await(struct arena *arena, const struct compiler_run *run)
{
    int status = 0;
    for (pid_t ended; (ended = waitpid(run->pid, &status, run->cancelled ? WNOHANG : 0)) <= 0;) {
        if (ended < 0 && errno != EINTR)
            return arena_printf(arena, "cannot be waited for: %s", strerrordesc_np(errno));
        if (run->cancelled && atomic_load(run->cancelled))
            kill(-run->pid, SIGKILL);
        poll(NULL, 0, POLL_MILLISECONDS);
    }
    if (WIFSIGNALED(status))
        return arena_printf(arena, "was ended by signal %d", WTERMSIG(status));
    return WEXITSTATUS(status) ? "failed" : NULL;
}

void run_finish(struct arena *arena, struct compiler_run *run)
{
    run->output = run->errors = span_of("");
    if (run->has_started) {
        run->failure = await(arena, run);
        descriptor_read(arena, run->streams[STDERR_FILENO], MAX_OUTPUT_BYTES, &run->errors);
    }
    const char *unread = run->failure ? NULL
                                      : descriptor_read(arena, run->streams[STDOUT_FILENO],
                                                        MAX_OUTPUT_BYTES, &run->output);
    if (unread)
        run->failure = arena_printf(arena, "gave output that cannot be read: %s", unread);
    for (size_t i = 0; i < COUNT_OF(run->streams); i++)
        if (run->streams[i] >= 0)
            close(run->streams[i]);
}
