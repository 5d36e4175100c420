/* The child is forked among threads, so it calls nothing that allocates or locks. */
#include "cli/output/demangler.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    CPU_NANOSECONDS = 100 * 1000 * 1000, /* For one name. */
    MOST_DEATHS = 16,                    /* After these, names stay mangled. */
};

static struct { /* NOLINT(*-non-const-global-variables) */
    pid_t pid;  /* 0 if there is no child. */
    int socket;
    unsigned deaths;
    /* The last of each, since findings come function by function. */
    char name[LONGEST_MANGLED + 1], answer[LONGEST_DEMANGLED + 1];
} child;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* NOLINT(*-non-const-global-variables) */

/* NOLINTBEGIN(clang-analyzer-unix.BlockInCriticalSection): threads take turns at the child. */
static _Noreturn void serve(int socket)
{
    timer_t timer;
    struct sigevent death = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    if (dup2(socket, STDIN_FILENO) < 0 || timer_create(CLOCK_PROCESS_CPUTIME_ID, &death, &timer))
        _exit(1);
    closefrom(STDIN_FILENO + 1);
    prctl(PR_SET_DUMPABLE, 0);
    (void)signal(SIGSEGV, SIG_DFL); /* A sanitizer would report it. */
    while (recv(STDIN_FILENO, child.name, sizeof child.name, 0) > 0) {
        timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = CPU_NANOSECONDS}, NULL);
        demangle_trusted(child.name, child.answer);
        send(STDIN_FILENO, child.answer, strlen(child.answer) + 1, 0);
    }
    _exit(0);
}

static bool start_child(void)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
        return false;
    pid_t pid = fork();
    if (!pid)
        serve(ends[1]);
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return false;
    }
    child.pid = pid;
    child.socket = ends[0];
    return true;
}

/* Also at exit, since a container may have no process that reaps orphans. */
__attribute__((destructor)) static void end_child(void)
{
    if (!child.pid)
        return;
    shutdown(child.socket, SHUT_RDWR);
    close(child.socket);
    TEMP_FAILURE_RETRY(waitpid(child.pid, NULL, 0));
    child.pid = 0;
}

static void ask(const char *name)
{
    size_t size = strlen(name) + 1;
    memcpy(child.name, name, size);
    *child.answer = '\0';
    if (child.deaths == MOST_DEATHS || (!child.pid && !start_child()))
        return;
    if (send(child.socket, name, size, MSG_NOSIGNAL) < 0 ||
        TEMP_FAILURE_RETRY(recv(child.socket, child.answer, sizeof child.answer, 0)) <= 0) {
        child.deaths++;
        end_child();
    }
}
/* NOLINTEND(clang-analyzer-unix.BlockInCriticalSection) */

void demangle_in_child(const char *name, char *answer)
{
    pthread_mutex_lock(&lock);
    if (strcmp(name, child.name) != 0)
        ask(name);
    memcpy(answer, child.answer, strlen(child.answer) + 1);
    pthread_mutex_unlock(&lock);
}
