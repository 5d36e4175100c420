#include "tests/support/process.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STATUS_NOT_STARTED = 127,
    STATUS_SIGNALLED = 128,
};

static const char *unique_file(struct span contents)
{
    static unsigned made;
    return scratch_bytes(test_printf(".streams/%u", made++), contents);
}

static void redirect(int descriptor, const char *path, int flags)
{
    int file = open(path, flags | O_NOCTTY | O_CLOEXEC, 0600);
    if (file < 0 || dup2(file, descriptor) < 0)
        _exit(STATUS_NOT_STARTED);
}

static bool is_inherited(const char *variable)
{
    /* BXFI_ is how Criterion tells a process that it is a test's. */
    static const char *const withheld[] = {"WAVELINT_", "NO_COLOR=", "TERM=", "BXFI_", "GIT_"};
    for (size_t i = 0; i < COUNT_OF(withheld); i++)
        if (!strncmp(variable, withheld[i], strlen(withheld[i])))
            return false;
    return true;
}

static char *const *environment_with(const char *const *added)
{
    VECTOR(const char *) all = {0};
    for (; added && *added; added++)
        *VECTOR_PUSH(test_arena(), &all) = *added;
    for (char **variable = environ; *variable; variable++)
        if (is_inherited(*variable))
            *VECTOR_PUSH(test_arena(), &all) = *variable;
    *VECTOR_PUSH(test_arena(), &all) = NULL;
    return (char *const *)all.items;
}

static bool is_installed(const char *program)
{
    if (strchr(program, '/'))
        return !access(program, X_OK);
    char *folders = test_printf("%s", getenv("PATH") ? getenv("PATH") : "");
    for (const char *folder; (folder = strsep(&folders, ":"));)
        if (!access(test_printf("%s/%s", folder, program), X_OK))
            return true;
    return false;
}

void require_program(const char *name)
{
    if (is_installed(name))
        return;
    cr_assert_null(getenv("CI"), "%s is not installed", name);
    cr_skip_test("%s is not installed", name);
}

static bool is_llvm_tool(const char *path)
{
    return *LLVM_TOOL_PREFIX && !strncmp(path, LLVM_TOOL_PREFIX, sizeof LLVM_TOOL_PREFIX - 1);
}

struct process process_start(struct command command)
{
    if (!strchr(command.argv[0], '/') || is_llvm_tool(command.argv[0]))
        require_program(command.argv[0]);
    const char *in_path = unique_file(command.input);
    const char *out_path = command.output_path ? command.output_path : unique_file(span_of(""));
    struct process process = {
        .out_path = command.output_path ? NULL : out_path,
        .err_path = unique_file(span_of("")),
    };
    char *const *environment = environment_with(command.environment);
    const char *folder = scratch_folder();

    process.pid = fork();
    if (!process.pid) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        redirect(STDIN_FILENO, in_path, O_RDONLY);
        redirect(STDOUT_FILENO, out_path, O_WRONLY | O_CREAT);
        redirect(STDERR_FILENO, process.err_path, O_WRONLY);
        if (!chdir(folder) && (!command.traced || !ptrace(PTRACE_TRACEME, 0, NULL, NULL)))
            execvpe(command.argv[0], (char *const *)command.argv, environment);
        _exit(STATUS_NOT_STARTED);
    }
    cr_assert_gt(process.pid, 0, "fork: %s", strerror(errno));
    return process;
}

static struct outcome output_so_far(const struct process *process)
{
    return (struct outcome){
        .out = process->out_path ? read_file(process->out_path).data : "",
        .err = read_file(process->err_path).data,
    };
}

const char *process_await(const struct process *process, const char *text)
{
    for (;;) {
        siginfo_t ended = {0};
        waitid(P_PID, (id_t)process->pid, &ended, WEXITED | WNOHANG | WNOWAIT);
        struct outcome output = output_so_far(process);
        if (strstr(output.out, text))
            return output.out;
        if (strstr(output.err, text))
            return output.err;
        cr_assert_not(ended.si_pid, "it ended without printing `%s`:\n%s", text, output.err);
        usleep(2000);
    }
}

struct outcome process_wait(const struct process *process)
{
    int status = 0;
    while (waitpid(process->pid, &status, 0) < 0)
        cr_assert_eq(errno, EINTR, "waitpid: %s", strerror(errno));
    struct outcome outcome = output_so_far(process);
    outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_SIGNALLED + WTERMSIG(status);
    /* A sanitizer exits with 1, which would pass for "errors found". */
    cr_assert(!strstr(outcome.err, "Sanitizer") && !strstr(outcome.err, "runtime error:"), "%s",
              outcome.err);
    return outcome;
}

struct outcome process_stop(const struct process *process, int signal_number)
{
    kill(process->pid, signal_number);
    return process_wait(process);
}

struct outcome run_command(struct command command)
{
    struct process process = process_start(command);
    return process_wait(&process);
}
