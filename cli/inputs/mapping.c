#include "cli/inputs/mapping.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/queue.h>
#include <unistd.h>

struct mapping {
    LIST_ENTRY(mapping) link;
    char *data;
    struct stat status;
    atomic_bool faulted, changed;
    char path[]; /* Empty for standard input. */
};

/* A signal's handler takes no context, and no mutex. It may spin, since whoever holds the lock
 * reads no mapping and so does not fault. */
static struct {
    pthread_once_t once;
    atomic_flag lock;
    LIST_HEAD(, mapping) all;
    size_t page_size;
    struct sigaction earlier;
} watch = {.once = PTHREAD_ONCE_INIT, .lock = ATOMIC_FLAG_INIT}; /* NOLINT(*-global-variables) */

static void lock_list(void)
{
    while (atomic_flag_test_and_set(&watch.lock))
        sched_yield();
}

/* Puts zeros from the address's page to the end of its mapping. False if it lies in none. */
static bool patch(uintptr_t address)
{
    lock_list();
    struct mapping *mapping = LIST_FIRST(&watch.all);
    while (mapping && address - (uintptr_t)mapping->data >= (size_t)mapping->status.st_size)
        mapping = LIST_NEXT(mapping, link);
    atomic_flag_clear(&watch.lock);
    if (!mapping)
        return false;
    mapping->faulted = true;
    size_t kept = (address - (uintptr_t)mapping->data) / watch.page_size * watch.page_size;
    return mmap(mapping->data + kept, (size_t)mapping->status.st_size - kept, PROT_READ,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED;
}

static void on_bus_error(int number, siginfo_t *info, void *context)
{
    (void)context;
    int error = errno;
    if (info->si_code != BUS_ADRERR || !patch((uintptr_t)info->si_addr)) {
        sigaction(number, &watch.earlier, NULL);
        (void)raise(number);
    }
    errno = error;
}

static void start_watch(void)
{
    watch.page_size = (size_t)sysconf(_SC_PAGESIZE);
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO},
              &watch.earlier);
}

struct mapping *mapping_open(int descriptor, const char *path, const struct stat *status,
                             struct span *bytes)
{
    pthread_once(&watch.once, start_watch);
    size_t path_size = path ? strlen(path) + 1 : 1;
    struct mapping *mapping = calloc(1, sizeof *mapping + path_size);
    if (!mapping)
        return NULL;
    memcpy(mapping->path, path ? path : "", path_size);
    mapping->status = *status;
    mapping->data = mmap(NULL, (size_t)status->st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (mapping->data == MAP_FAILED) {
        free(mapping);
        return NULL;
    }
    lock_list();
    LIST_INSERT_HEAD(&watch.all, mapping, link);
    atomic_flag_clear(&watch.lock);
    *bytes = (struct span){mapping->data, (size_t)status->st_size};
    return mapping;
}

/* A cut within the last page raises no signal, nor does writing the file anew. A file that has
 * only been replaced or removed is still whole. */
static bool has_changed(const struct mapping *mapping)
{
    const struct stat *then = &mapping->status;
    struct stat now;
    if ((*mapping->path ? stat(mapping->path, &now) : fstat(STDIN_FILENO, &now)) ||
        now.st_dev != then->st_dev || now.st_ino != then->st_ino)
        return false;
    return now.st_size != then->st_size || now.st_mtim.tv_sec != then->st_mtim.tv_sec ||
           now.st_mtim.tv_nsec != then->st_mtim.tv_nsec;
}

const char *mapping_failure(struct arena *arena, struct mapping *mapping)
{
    if (mapping && has_changed(mapping))
        mapping->changed = true;
    if (!mapping || !(mapping->changed || mapping->faulted))
        return NULL;
    return arena_printf(arena, "`%s` was truncated or %s while it was being read",
                        *mapping->path ? mapping->path : "<stdin>",
                        mapping->changed ? "changed" : "its device failed");
}

void mapping_close(struct mapping *mapping)
{
    lock_list();
    LIST_REMOVE(mapping, link);
    atomic_flag_clear(&watch.lock);
    munmap(mapping->data, (size_t)mapping->status.st_size);
    free(mapping);
}
