/* `wavelint check` and `compare`. Workers take units in order, and whoever finishes the oldest one
 * prints it and those that were waiting behind it. No worker runs more than a window ahead of the
 * output, which bounds the reports held in memory. */
#include <pthread.h>
#include <stdlib.h>

#include "base/bits.h"
#include "cli/checker.h"
#include "cli/commands/commands.h"
#include "cli/inputs/selection.h"
#include "cli/output/output.h"
#include "cli/output/tally.h"
#include "cli/transport/client.h"
#include "cli/usage.h"
#include "daemon/process.h"
#include "protocol/json_io.h"
#include "readers/decoder/catalog.h"
#include "readers/decoder/decoder.h"

enum {
    WINDOW_PER_WORKER = 32,
    CATALOG_SIZE = 4 << 20, /* Encodings; a large library for seven targets has three million. */
};

static const char compare_help[] =
    "Usage: wavelint compare [OPTION...] OLD NEW\n"
    "\n"
    "Checks two builds, each a file or a folder, and prints the findings that the new one has\n"
    "gained and lost. Functions are matched by name and processor, and their findings by rule and\n"
    "by the opcodes of cause and use, so other registers, lines or paths make no difference.\n"
    "\n"
    "Options:\n"
    "  -h, --help              Show this help\n"
    "and those of `wavelint check`, except --staged, --baseline and --write-baseline.\n"
    "\n"
    "Exit status: 0, no error was gained; 1, one was; 2, something could not be checked.\n";

struct report_slot {
    bool done;
    struct checked checked;
};

struct check_session {
    const struct options *options;
    input_list inputs;
    uint32_t window;
    struct catalog catalog;
    atomic_bool daemon_is_lost; /* That ends the run, unless it is a hook's. */

    pthread_mutex_t cutting; /* Over the next four; taken before `lock`. Unpacking can be slow. */
    struct units units;
    struct worker *workers;
    unsigned started;
    uint32_t taken;

    pthread_mutex_t lock; /* Over what follows, and the output. */
    pthread_cond_t advanced;
    struct report_slot *slots; /* Unit i uses slot i % window. */
    uint32_t printed;
    struct output *output;
    bool output_failed;
    struct tally tally;
};

struct worker {
    struct check_session *run;
    struct checker checker;
    pthread_t thread;
};

static void print_report(struct check_session *run, struct checked *checked)
{
    const json_t *diagnostics = json_object_get(checked->report, "diagnostics");
    if (!checked->report || json_array_size(diagnostics))
        tally_hide_progress(&run->tally);
    output_add(run->output, checked, &run->tally);
    run->output_failed = !flush_output();
    tally_add(&run->tally, (uint32_t)(checked->input - run->inputs.items), checked->input->name,
              checked->is_code_object, checked->report);
    tally_show_progress(&run->tally);
}

static void print_finished(struct check_session *run)
{
    for (struct report_slot *slot; (slot = &run->slots[run->printed % run->window])->done;
         run->printed++) {
        if (!run->output_failed)
            print_report(run, &slot->checked);
        checked_free(&slot->checked);
        *slot = (struct report_slot){0};
    }
    pthread_cond_broadcast(&run->advanced);
}

static void *work(void *data);

/* How many units there are is not known beforehand, so each one taken starts another worker. */
static void add_worker(struct check_session *run)
{
    bool more = run->units.cutting || run->units.opened < run->inputs.count;
    struct worker *worker = &run->workers[run->started];
    if (more && run->started < run->options->jobs &&
        !pthread_create(&worker->thread, NULL, work, worker))
        run->started++;
}

/* False when nothing is left to do. */
static bool take_unit(struct check_session *run, struct unit *unit, uint32_t *index)
{
    pthread_mutex_lock(&run->cutting);
    pthread_mutex_lock(&run->lock);
    while (run->taken - run->printed == run->window && !run->output_failed)
        pthread_cond_wait(&run->advanced, &run->lock);
    bool wanted = !run->output_failed && (!run->daemon_is_lost || run->options->hook);
    pthread_mutex_unlock(&run->lock);
    bool taken = wanted && units_next(&run->units, unit);
    if (taken) {
        *index = run->taken++;
        add_worker(run);
    }
    pthread_mutex_unlock(&run->cutting);
    return taken;
}

static struct checked check_unit(struct worker *worker, struct unit *unit)
{
    const struct output *output = worker->run->output;
    unit_compile(unit, worker->run->options->jobs / worker->run->inputs.count);
    struct checked checked = output_check(output, &worker->checker, unit);
    /* Identities are read from the text, which may have changed since it was checked. */
    const char *spoilage = checked.identities ? unit_spoilage(&checked.arena, unit) : NULL;
    if (!spoilage)
        return checked;
    unit->piece.failure = spoilage;
    struct checked failed = output_check(output, &worker->checker, unit);
    checked_free(&checked);
    return failed;
}

static void *work(void *data)
{
    struct worker *worker = data;
    struct check_session *run = worker->run;
    process_set_up_thread();
    worker->checker.decoder = decoder_new(process_decoder_command(), &run->catalog);
    struct unit unit;
    for (uint32_t index; take_unit(run, &unit, &index);) {
        struct report_slot slot = {true, check_unit(worker, &unit)};
        unit_release(&unit);
        pthread_mutex_lock(&run->lock);
        run->slots[index % run->window] = slot;
        print_finished(run);
        pthread_mutex_unlock(&run->lock);
    }
    client_close(worker->checker.client);
    decoder_free(worker->checker.decoder);
    return NULL;
}

/* This thread is the first worker, and takes over `client`. If another cannot be started, the
 * rest do its share. */
static void run_workers(struct arena *arena, struct check_session *run, struct rpc_client *client)
{
    unsigned count = run->options->jobs;
    run->window = count * WINDOW_PER_WORKER;
    run->slots = ARENA_NEW(arena, struct report_slot, run->window);
    struct worker *workers = ARENA_NEW(arena, struct worker, count);
    for (unsigned i = 0; i < count; i++)
        workers[i] = (struct worker){.run = run,
                                     .checker = {.options = run->options,
                                                 .client = i ? NULL : client,
                                                 .daemon_is_lost = &run->daemon_is_lost}};

    run->workers = workers;
    run->started = 1;
    work(&workers[0]);
    for (unsigned i = 1; i < run->started; i++)
        pthread_join(workers[i].thread, NULL);
}

/* Prints the summary, and returns the exit status. */
static int conclude(struct arena *arena, struct check_session *run)
{
    const struct options *options = run->options;
    if (run->output_failed)
        return EXIT_UNCHECKED;
    if (!run->taken && options->hook)
        return EXIT_CLEAN;
    /* It may have stopped within a file, whose other findings a baseline would take for gone. */
    bool gave_up = run->daemon_is_lost && !options->hook;
    if (gave_up)
        output_complain(run->output,
                        arena_printf(arena, "gave up on %s; inputs not begun: %u", options->server,
                                     run->inputs.count - run->units.opened));
    bool in_vain = !run->taken && !options->skip_foreign;
    if (in_vain)
        output_complain(run->output, "none of the files holds AMDGPU code");
    bool settled = !in_vain && !gave_up && output_settle(run->output, &run->tally);
    if (!output_finish(run->output, &run->tally))
        return EXIT_UNCHECKED;
    if (options->format == FORMAT_HUMAN || options->format == FORMAT_HTML ||
        tally_is_news(&run->tally))
        tally_print(arena, &run->tally);
    if (!settled || run->tally.incomplete)
        return EXIT_UNCHECKED;
    return run->tally.found.errors ? EXIT_ERRORS : EXIT_CLEAN;
}

static int check_paths(struct arena *arena, struct options *options)
{
    /* A daemon that is not there is one failure, not one for each input. */
    struct rpc_client *client;
    struct selection selection;
    if (!select_daemon(arena, options, &client) || !select_inputs(arena, options, &selection)) {
        client_close(client);
        return EXIT_UNCHECKED;
    }

    struct output *output = output_open(arena, options, &selection.inputs);
    if (!output) {
        client_close(client);
        return EXIT_UNCHECKED;
    }

    struct check_session run = {
        .output = output,
        .options = options,
        .inputs = selection.inputs,
        .catalog = CATALOG_OF(CATALOG_SIZE),
        .cutting = PTHREAD_MUTEX_INITIALIZER,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .advanced = PTHREAD_COND_INITIALIZER,
    };
    run.units = units_of(arena, options, &run.inputs);
    run.tally = tally_start(run.inputs.count);
    run.tally.compares = options->compares;
    if (run.inputs.count > 1)
        process_keep_freed_memory();
    run_workers(arena, &run, client);
    catalog_close(&run.catalog);
    units_close(&run.units);

    run.tally.excluded = selection.excluded;
    run.tally.passed_over = run.units.passed_over;
    run.tally.unwanted = run.units.unwanted;
    tally_hide_progress(&run.tally);
    return output_close(output, &run.tally, conclude(arena, &run));
}

int check_command(int argc, char **argv)
{
    return options_run(argc, argv, check_help, check_paths);
}

int compare_command(int argc, char **argv)
{
    return options_run(argc, argv, compare_help, check_paths);
}
