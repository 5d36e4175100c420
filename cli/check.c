/* `wavelint check`. Workers take inputs in order, and whoever finishes the oldest one prints it
 * and those that were waiting behind it. No worker runs more than a window ahead of the output,
 * which bounds the reports held in memory. */
#include <pthread.h>
#include <stdlib.h>

#include "base/bits.h"
#include "cli/checker.h"
#include "cli/client.h"
#include "cli/commands.h"
#include "cli/project_inputs.h"
#include "cli/usage.h"
#include "protocol/json_io.h"
#include "protocol/terminal.h"
#include "readers/machine/decoder.h"

enum {
    WINDOW_PER_WORKER = 8
};

struct tally {
    uint64_t instructions, errors, warnings, incomplete, excluded;
};

struct slot {
    bool done;
    json_t *report;
};

struct run {
    const struct options *options;
    input_list inputs;
    uint32_t window;

    pthread_mutex_t lock; /* Over what follows, and the output. */
    pthread_cond_t advanced;
    struct slot *slots; /* Input i uses slot i % window. */
    uint32_t taken, printed;
    bool output_failed;
    struct tally tally;
};

struct worker {
    struct run *run;
    struct checker checker;
    pthread_t thread;
};

static void print_diagnostic(const struct options *options, const json_t *diagnostic)
{
    switch (options->format) {
    case FORMAT_HUMAN:
        terminal_print(&(struct terminal){stdout, options->colour}, diagnostic);
        break;
    case FORMAT_JSONL:
        json_dumpf(diagnostic, stdout, JSON_COMPACT);
        putchar('\n');
        break;
    }
}

static void print_report(struct run *run, const struct input *input, const json_t *report)
{
    if (!report)
        complain("there is not enough memory to check `%s`", input->name);
    struct tally *tally = &run->tally;
    tally->incomplete += !json_is_true(json_object_get(report, "complete"));
    tally->instructions += (uint64_t)json_integer_value(json_object_get(report, "instructions"));

    const json_t *diagnostics = json_object_get(report, "diagnostics");
    for (size_t i = 0; i < json_array_size(diagnostics); i++) {
        const json_t *diagnostic = json_array_get(diagnostics, i);
        struct span severity = json_span(json_object_get(diagnostic, "severity"));
        tally->errors += span_is(severity, "error");
        tally->warnings += span_is(severity, "warning");
        print_diagnostic(run->options, diagnostic);
    }
    run->output_failed = !flush_output();
}

static void print_finished(struct run *run)
{
    for (struct slot *slot; (slot = &run->slots[run->printed % run->window])->done;
         run->printed++) {
        if (!run->output_failed)
            print_report(run, &run->inputs.items[run->printed], slot->report);
        json_decref(slot->report);
        *slot = (struct slot){0};
    }
    pthread_cond_broadcast(&run->advanced);
}

static void *work(void *data)
{
    struct worker *worker = data;
    struct run *run = worker->run;
    worker->checker.decoder = decoder_new();
    pthread_mutex_lock(&run->lock);
    while (run->taken < run->inputs.count && !run->output_failed) {
        if (run->taken - run->printed == run->window) {
            pthread_cond_wait(&run->advanced, &run->lock);
            continue;
        }
        uint32_t index = run->taken++;
        pthread_mutex_unlock(&run->lock);
        json_t *report = checker_run(&worker->checker, &run->inputs.items[index]);
        pthread_mutex_lock(&run->lock);
        run->slots[index % run->window] = (struct slot){true, report};
        print_finished(run);
    }
    pthread_mutex_unlock(&run->lock);
    client_close(worker->checker.client);
    decoder_free(worker->checker.decoder);
    return NULL;
}

/* This thread is the first worker, and takes over `client`. If another cannot be started, the
 * rest do its share. */
static void run_workers(struct arena *arena, struct run *run, struct client *client)
{
    unsigned count = min_unsigned(run->options->jobs, run->inputs.count);
    run->window = count * WINDOW_PER_WORKER;
    run->slots = ARENA_NEW(arena, struct slot, run->window);
    struct worker *workers = ARENA_NEW(arena, struct worker, count);
    for (unsigned i = 0; i < count; i++)
        workers[i] =
            (struct worker){.run = run, .checker = {run->options, i ? NULL : client, NULL}};

    unsigned started = 1;
    while (started < count &&
           !pthread_create(&workers[started].thread, NULL, work, &workers[started]))
        started++;
    work(&workers[0]);
    for (unsigned i = 1; i < started; i++)
        pthread_join(workers[i].thread, NULL);
}

static const char *counted(struct arena *arena, uint64_t count, const char *noun)
{
    return arena_printf(arena, "%llu %s%s", (unsigned long long)count, noun, count == 1 ? "" : "s");
}

static void print_summary(struct arena *arena, const struct run *run)
{
    const struct tally *tally = &run->tally;
    text_buffer line = {0};
    text_printf(arena, &line, "%s, %s in %s of %s", counted(arena, tally->errors, "error"),
                counted(arena, tally->warnings, "warning"),
                counted(arena, tally->instructions, "instruction"),
                counted(arena, run->inputs.count, "file"));
    if (tally->incomplete)
        text_printf(arena, &line, "; %s could not be checked in full",
                    counted(arena, tally->incomplete, "file"));
    if (tally->excluded)
        text_printf(arena, &line, "; the settings exclude %s",
                    counted(arena, tally->excluded, "file"));
    fprintf(stderr, "%s\n", line.items);
}

static int check_paths(struct arena *arena, const struct options *options)
{
    /* A daemon that is not there is one failure, not one for each input. */
    char *error = NULL;
    struct client *client = options->server ? client_open(options->server, &error) : NULL;
    if (options->server && !client) {
        complain("%s", error ? error : "out of memory");
        free(error);
        return EXIT_UNCHECKED;
    }

    struct run run = {
        .options = options,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .advanced = PTHREAD_COND_INITIALIZER,
    };
    struct project *project =
        options->no_config ? NULL : project_open(arena, settings_on_disk, options->config);
    run.tally.excluded = project_inputs(arena, project, options->paths, &run.inputs);
    run_workers(arena, &run, client);
    project_close(project);

    if (options->format == FORMAT_HUMAN && !run.output_failed)
        print_summary(arena, &run);
    if (run.output_failed || run.tally.incomplete)
        return EXIT_UNCHECKED;
    return run.tally.errors ? EXIT_ERRORS : EXIT_CLEAN;
}

int check_command(int argc, char **argv)
{
    struct arena arena = {0};
    struct options options;
    int status = EXIT_CLEAN;
    if (!options_parse(&arena, argc, argv, &options))
        status = EXIT_UNCHECKED;
    else if (options.help)
        fputs(check_help, stdout);
    else
        status = check_paths(&arena, &options);
    arena_free(&arena);
    return status;
}
