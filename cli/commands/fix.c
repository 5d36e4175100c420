/* `wavelint fix`. */
#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/fix/diff.h"
#include "cli/fix/plan.h"
#include "cli/inputs/selection.h"
#include "cli/output/tally.h"
#include "cli/usage.h"
#include "daemon/process.h"
#include "protocol/terminal/paint.h"
#include "readers/decoder/decoder.h"

static const char fix_help[] =
    "Usage: wavelint fix [OPTION...] PATH...\n"
    "\n"
    "Applies the fixes that `wavelint check` suggests to assembly files and the files that they\n"
    "include, checks again until none is left, and prints the findings that remain. The fixed\n"
    "text of - goes to standard output, and the files that it includes stay as they are.\n"
    "\n"
    "Options:\n"
    "  --diff                  Print a unified diff, and change no file\n"
    "  --errors-only           Leave warnings as they are\n"
    "  -h, --help              Show this help\n"
    "and those of `wavelint check`, except --server, --token-file, --ca-file, --retries, "
    "--timeout,\n"
    "--jobs, --staged, --baseline, --write-baseline, --no-baseline, --summary and --all. It "
    "prints\n"
    "no SARIF or HTML.\n"
    "\n"
    "Exit status: that of `wavelint check` on the result; with --diff, on the files as they are.\n"
    "It is 2 if a file could not be replaced.\n";

struct fix_session {
    struct plan plan;
    input_list inputs;
    struct tally before, after; /* `before` is kept only for --diff. */
    uint32_t changed;
    bool failed;
};

static void count_report(const struct fix_session *run, struct tally *tally,
                         const struct input *input, bool is_code_object, const json_t *report)
{
    tally_add(tally, (uint32_t)(input - run->inputs.items), input->name, is_code_object, report);
}

static void plan_units(struct fix_session *run)
{
    const struct options *options = run->plan.options;
    struct units units = units_of(run->plan.arena, options, &run->inputs);
    struct checker checker = {.options = options,
                              .decoder = decoder_new(process_decoder_command(), NULL)};
    for (struct unit unit; units_next(&units, &unit); unit_release(&unit)) {
        json_t *before = options->diff ? checker_run(&checker, &unit) : NULL;
        if (options->diff)
            count_report(run, &run->before, unit.input, unit.is_code_object, before);
        if (before && checker.spoilt)
            plan_keep(&run->plan, &unit, json_incref(before));
        else
            plan_add(&run->plan, &checker, &unit);
        json_decref(before);
    }
    decoder_free(checker.decoder);
    units_close(&units);
    run->after.passed_over = units.passed_over;
    run->after.unwanted = units.unwanted;
    plan_settle(&run->plan);
}

static void deliver(struct fix_session *run, const struct source_file *file)
{
    bool changes = file->text.data != file->original.data;
    const char *failure = NULL;
    if (run->plan.options->diff && changes)
        diff_print(stdout, file);
    else if (!run->plan.options->diff && !file->path)
        print_source(stdout, isatty(STDOUT_FILENO), file->text);
    else if (changes)
        failure = source_replace(run->plan.arena, file);
    if (failure)
        complain("cannot replace `%s`: %s", file->path, failure);
    run->failed |= failure != NULL;
    run->changed += changes && !failure;
}

/* Binaries and MIR have no edits anyway; those of JSON are for its sender. */
static void decline_fixes(json_t *report)
{
    const json_t *diagnostics = json_object_get(report, "diagnostics");
    for (size_t i = 0; i < json_array_size(diagnostics); i++) {
        json_t *fix = json_object_get(json_array_get(diagnostics, i), "fix");
        json_array_clear(json_object_get(fix, "edits"));
        json_object_set_new(fix, "declined",
                            json_string("only assembly is fixed, not binaries, MIR or JSON"));
    }
}

static void print_remaining(struct fix_session *run, FILE *stream)
{
    FOR_EACH(const struct verdict, verdict, &run->plan.verdicts) {
        if (!verdict->report)
            complain("there is not enough memory to fix `%s`", verdict->input->name);
        if (!verdict->file)
            decline_fixes(verdict->report);
        print_diagnostics(run->plan.options, stream, verdict->report);
        count_report(run, &run->after, verdict->input, verdict->is_code_object, verdict->report);
    }
    run->failed |= !flush_output();
}

static int conclude(const struct fix_session *run)
{
    const struct options *options = run->plan.options;
    if (!run->plan.verdicts.count && options->hook)
        return EXIT_CLEAN;
    bool in_vain = !run->plan.verdicts.count && !options->skip_foreign;
    if (in_vain)
        complain("none of the files holds AMDGPU code");
    if (options->format == FORMAT_HUMAN) {
        fprintf(stderr, "%s %u file%s, leaving ", options->diff ? "would change" : "changed",
                run->changed, run->changed == 1 ? "" : "s");
        tally_print(run->plan.arena, &run->after);
    }
    const struct tally *tally = options->diff ? &run->before : &run->after;
    if (run->failed || in_vain || tally->incomplete || run->after.incomplete)
        return EXIT_UNCHECKED;
    return tally->found.errors ? EXIT_ERRORS : EXIT_CLEAN;
}

static int fix_paths(struct arena *arena, struct options *options)
{
    struct selection selection;
    if (!select_inputs(arena, options, &selection))
        return EXIT_UNCHECKED;
    struct fix_session run = {
        .plan = {.arena = arena, .options = options, .sources.arena = arena},
        .inputs = selection.inputs,
        .after = tally_start(selection.inputs.count),
    };
    run.after.excluded = selection.excluded;
    plan_units(&run);
    for (uint32_t i = 0; i < run.plan.sources.list.count; i++)
        deliver(&run, run.plan.sources.list.items[i]);
    run.failed |= !flush_output();
    print_remaining(&run, options->findings_aside ? stderr : stdout);
    int status = conclude(&run);
    plan_free(&run.plan);
    return status;
}

int fix_command(int argc, char **argv)
{
    return options_run(argc, argv, fix_help, fix_paths);
}
