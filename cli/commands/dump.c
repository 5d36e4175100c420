/* `wavelint dump`. */
#include "cli/checker.h"
#include "cli/commands/commands.h"
#include "cli/inputs/selection.h"
#include "cli/usage.h"
#include "daemon/process.h"
#include "protocol/reports/report_json.h"
#include "readers/decoder/decoder.h"

static const char dump_help[] =
    "Usage: wavelint dump graph|values [OPTION...] FILE\n"
    "\n"
    "Shows what the analysis makes of each function, and runs no check. `graph` prints the\n"
    "control-flow graph for Graphviz. `values` prints the kernel's record and what is known of\n"
    "the registers after each instruction. The form of both may change between releases.\n"
    "\n"
    "Options:\n"
    "  -h, --help              Show this help\n"
    "and those of `wavelint check`, except --enable, --strict, --skip-foreign, --hook, --staged,\n"
    "--format, --baseline, --write-baseline, --no-baseline, --server, --token-file, --ca-file,\n"
    "--retries, --timeout, --jobs, --summary and --all.\n"
    "\n"
    "Exit status: 0, or 2 if something could not be read or followed.\n";

static const char *const dump_names[] = {[DUMP_GRAPH] = "graph", [DUMP_VALUES] = "values"};

static json_t *print_dump(void *self, struct check_request *request)
{
    struct report report;
    request->dump = *(const enum dump *)self;
    engine_check(request, &report);
    if (report.dump.count)
        fputs(report.dump.items, stdout);
    json_t *result = report_to_json(&report);
    report_free(&report);
    return result;
}

static int dump_units(struct arena *arena, const struct options *options, enum dump dump)
{
    struct selection selection;
    if (!select_inputs(arena, options, &selection))
        return EXIT_UNCHECKED;
    struct units units = units_of(arena, options, &selection.inputs);
    struct checker checker = {.options = options,
                              .decoder = decoder_new(process_decoder_command(), NULL),
                              .answer = print_dump,
                              .self = &dump};
    bool any = false, complete = true;
    for (struct unit unit; units_next(&units, &unit); unit_release(&unit)) {
        unit_compile(&unit, 1);
        json_t *report = checker_run(&checker, &unit);
        print_diagnostics(options, stderr, report);
        complete &= json_is_true(json_object_get(report, "complete"));
        any = true;
        json_decref(report);
    }
    decoder_free(checker.decoder);
    units_close(&units);
    if (!any)
        complain("`%s` holds no AMDGPU code%s", *options->paths,
                 units.wanted ? " for that target" : "");
    return any && complete ? EXIT_CLEAN : EXIT_UNCHECKED;
}

/* The first of the paths is the name of the dump. */
static int dump_named(struct arena *arena, struct options *options)
{
    const char *name = *options->paths++;
    for (enum dump dump = DUMP_GRAPH; dump <= DUMP_VALUES; dump++)
        if (name && !strcmp(name, dump_names[dump]) && options->paths[0] && !options->paths[1])
            return dump_units(arena, options, dump);
    complain("`wavelint dump` takes `graph` or `values`, and then one file");
    return EXIT_UNCHECKED;
}

int dump_command(int argc, char **argv)
{
    return options_run(argc, argv, dump_help, dump_named);
}
