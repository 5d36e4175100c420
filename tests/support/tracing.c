#include "tests/support/tracing.h"

#include <criterion/criterion.h>
#include <signal.h>
#include <sys/inotify.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

/* Leaves the process to be reaped if it has ended. */
static bool await_stop(pid_t pid, int *signal_number)
{
    siginfo_t event = {0};
    cr_assert_not(waitid(P_PID, (id_t)pid, &event, WEXITED | WSTOPPED | WNOWAIT));
    if (event.si_code != CLD_TRAPPED)
        return false;
    *signal_number = event.si_status == SIGTRAP ? 0 : event.si_status;
    return true;
}

static bool hold_after(pid_t pid, int watch, unsigned calls)
{
    int pending = 0;
    if (!await_stop(pid, &pending)) {
        cr_assert_null(getenv("CI"), "ptrace is not permitted");
        cr_skip_test("ptrace is not permitted");
    }
    char event[256];
    /* A call stops on its way in and on its way out. */
    for (unsigned stops = 0; stops <= 2 * calls;) {
        cr_assert_not(ptrace(PTRACE_SYSCALL, pid, NULL, (long)pending));
        if (!await_stop(pid, &pending))
            return false;
        stops += !pending && (stops || read(watch, event, sizeof event) > 0);
    }
    return true;
}

bool process_hold(const char *const *argv, struct breakpoint moment, struct process *process)
{
    int watch = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    cr_assert_geq(inotify_add_watch(watch, scratch_path(moment.name), moment.event), 0);
    /* LeakSanitizer does not work under ptrace. */
    *process = process_start((struct command){
        .argv = argv, .environment = STRINGS("LSAN_OPTIONS=detect_leaks=0"), .traced = true});
    bool held = hold_after(process->pid, watch, moment.calls);
    close(watch);
    return held;
}

void process_resume(const struct process *process)
{
    cr_assert_not(ptrace(PTRACE_DETACH, process->pid, NULL, NULL));
}
