#include "cli/git/git.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/inputs/inputs.h"
#include "cli/usage.h"

/* Returns 0, or an errno. */
static int spawn(const char *const *argv, int output, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int error = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (!error)
        error = posix_spawnp(pid, argv[0], &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static int cannot_run(int error)
{
    char reason[128];
    complain("cannot run git: %s", strerror_r(error, reason, sizeof reason));
    return -1;
}

int git_run(struct arena *arena, const char *const *argv, struct span *output)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return cannot_run(errno);
    pid_t pid = 0;
    int error = spawn(argv, ends[1], &pid);
    close(ends[1]);
    struct contents contents = {0};
    if (!error)
        error = contents_read(ends[0], NULL, &contents);
    close(ends[0]);
    if (output)
        *output = (struct span){arena_string(arena, contents.bytes), contents.bytes.length};
    contents_release(&contents);

    int status = 0;
    if (pid && waitpid(pid, &status, 0) < 0)
        error = errno;
    if (!error && !WIFEXITED(status))
        error = EINTR;
    return error ? cannot_run(error) : WEXITSTATUS(status);
}

char *git_line(struct arena *arena, const char *const *argv)
{
    struct span output = {0};
    if (git_run(arena, argv, &output) || !output.length)
        return NULL;
    return arena_string(arena, (struct span){output.data, output.length - 1});
}

struct span take_record(struct span *rest, char terminator)
{
    const char *end = memchr(rest->data, terminator, rest->length);
    struct span record = {rest->data, end ? (size_t)(end - rest->data) : rest->length};
    size_t taken = record.length + (end != NULL);
    *rest = (struct span){rest->data + taken, rest->length - taken};
    return record;
}
