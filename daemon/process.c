#include "daemon/process.h"

#include <jansson.h>
#include <limits.h>
#include <malloc.h>
#include <stdio.h>
#include <unistd.h>
#include <uv.h>

#include "base/budget.h"
#include "protocol/json_io.h"

/* jansson's hook takes no context, so the count has to live with the thread. */
static _Thread_local unsigned failed_allocations; /* NOLINT(*-non-const-global-variables) */

/* NOLINTNEXTLINE(*-non-const-global-variables): written once */
static struct {
    struct arena arena;
    char path[PATH_MAX];
    struct decoder_command command;
} decoder;

static void *counting_malloc(size_t size)
{
    void *memory = json_is_parsing() || budget_allows(size) ? malloc(size) : NULL;
    budget_add(memory);
    failed_allocations += !memory;
    return memory;
}

unsigned json_failed_allocations(void)
{
    return failed_allocations;
}

/* Other threads may be at work, so no exit handler may run. */
void exit_out_of_memory(void)
{
    fputs("wavelint: out of memory\n", stderr);
    _exit(2);
}

void process_set_up_thread(void)
{
    arena_set_fallback(exit_out_of_memory);
}

void process_set_up(void)
{
    process_set_up_thread();
    json_set_alloc_funcs(counting_malloc, budget_free);
    json_object_seed(0);
}

/* Ours, less the way to speak to systemd in the daemon's name. */
static char **decoder_environment(struct arena *arena)
{
    static const char withheld[] = "NOTIFY_SOCKET=";
    VECTOR(char *) kept = {0};
    for (char **variable = environ; *variable; variable++)
        if (strncmp(*variable, withheld, sizeof withheld - 1) != 0)
            *VECTOR_PUSH(arena, &kept) = *variable;
    *VECTOR_PUSH(arena, &kept) = NULL;
    return kept.items;
}

static void find_decoder(void)
{
    char self[PATH_MAX];
    size_t length = sizeof self;
    if (!uv_exepath(self, &length))
        decoder.command.path = decoder_path_from(self, WAVELINT_LIBEXEC_FROM_BIN, decoder.path);
    decoder.command.environment = decoder_environment(&decoder.arena);
}

const struct decoder_command *process_decoder_command(void)
{
    static uv_once_t once = UV_ONCE_INIT;
    uv_once(&once, find_decoder);
    return &decoder.command;
}

/* The highest values that glibc would reach by itself. */
void process_keep_freed_memory(void)
{
    (void)mallopt(M_MMAP_THRESHOLD, 32 << 20);
    (void)mallopt(M_TRIM_THRESHOLD, 64 << 20);
}
