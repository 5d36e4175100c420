/* Every input first becomes the parameters of a `check` call, and only the last step depends on
 * where the call runs. That is what keeps the two outputs the same. */
#include "cli/checker.h"

#include <stdlib.h>

#include "checks/rules.h"
#include "cli/inputs/included.h"
#include "cli/output/context.h"
#include "cli/transport/client.h"
#include "cli/usage.h"
#include "daemon/process.h"
#include "protocol/base64.h"
#include "protocol/include_search.h"
#include "protocol/json_io.h"
#include "protocol/params.h"
#include "protocol/report_json.h"
#include "protocol/terminal.h"

struct unit_check {
    struct arena arena;
    const struct unit *unit;
    json_t *params;
    struct included included;
    struct span in_place; /* Code that is used where it lies, without a copy in `params`. */
    struct place place;   /* Of a failure. */
};

static json_t *failure_report(const struct unit_check *job, enum problem problem,
                              const char *message)
{
    struct diagnostic diagnostic = {
        .rule = rule_of_problem(problem),
        .severity = SEVERITY_ERROR,
        .message = message,
        .place = job->place,
    };
    return report_to_json(&(struct report){.diagnostics = {&diagnostic, 1, 1}});
}

static json_t *settings_report(const struct input *input)
{
    const struct settings_fault *fault = input->settings.fault;
    struct diagnostic diagnostic = {
        .rule = rule_of_problem(PROBLEM_BAD_SETTINGS),
        .severity = SEVERITY_ERROR,
        .message = fault->message,
        .place = {.file = fault->file,
                  .line = fault->line,
                  .column = fault->column,
                  .index = NO_INDEX},
    };
    return report_to_json(&(struct report){.diagnostics = {&diagnostic, !input->repeats_fault, 1}});
}

/* JSON cannot carry bytes that are not UTF-8, so they are replaced even if no daemon is asked. */
static void wrap_assembly(struct unit_check *job, const struct options *options)
{
    struct span text = job->unit->piece.bytes;
    if (!options->server && span_is_ascii(text)) {
        job->in_place = text;
        text.length = 0;
    }
    job->params = json_pack("{s:o}", "text", json_text(text));
}

static void wrap_code_object(struct unit_check *job, const struct options *options)
{
    struct span bytes = job->unit->piece.bytes;
    if (!options->server) {
        job->in_place = bytes;
        bytes.length = 0;
    }
    job->params = json_pack("{s:o}", "binary", base64_of(bytes));
}

static const char *parse_params(struct unit_check *job)
{
    struct json_fault error;
    job->params = json_parse(job->unit->piece.bytes, NULL, &error);
    if (job->params)
        return NULL;
    job->place.line = error.line > 0 ? (uint32_t)error.line : 0;
    job->place.column = error.column > 0 ? (uint32_t)error.column : 0;
    return arena_printf(&job->arena, "malformed JSON: %s", error.text);
}

static void apply_assembler_options(json_t *params, const struct options *options)
{
    if (options->include.count && !json_object_get(params, "include_dirs"))
        json_object_set_new(params, "include_dirs", json_array());
    for (uint32_t i = 0; i < options->include.count; i++)
        json_array_insert_new(json_object_get(params, "include_dirs"), i,
                              json_text_of(options->include.items[i]));
    if (options->defsyms.count && !json_object_get(params, "defsym"))
        json_object_set_new(params, "defsym", json_object());
    FOR_EACH(const struct defsym, defsym, &options->defsyms)
        json_object_set_new(json_object_get(params, "defsym"), defsym->name,
                            json_integer(defsym->value));
}

/* Parameters of the wrong type are left as they are, for params_to_request to refuse. */
static void apply_options(json_t *params, const char *name, const struct options *options)
{
    if (!json_object_get(params, "name"))
        json_object_set_new(params, "name", json_text_of(name));
    if (options->target)
        json_object_set_new(params, "target", json_text_of(options->target));
    if (options->wave)
        json_object_set_new(params, "wave", json_integer(options->wave));
    apply_assembler_options(params, options);
    if (options->enable.count && !json_object_get(params, "enable"))
        json_object_set_new(params, "enable", json_array());
    for (uint32_t i = 0; i < options->enable.count; i++)
        json_array_append_new(json_object_get(params, "enable"),
                              json_string(options->enable.items[i]));
}

/* Returns NULL, or why there is no request. */
static const char *prepare(struct unit_check *job, const struct input *input,
                           const struct checker *checker, struct check_request *request)
{
    const struct options *options = checker->options;
    unsigned failures = json_failed_allocations();
    const char *failure = job->unit->piece.failure;
    if (!failure && job->unit->is_code_object)
        wrap_code_object(job, options);
    else if (!failure && input_holds_params(input, job->unit->piece.bytes))
        failure = parse_params(job);
    else if (!failure)
        wrap_assembly(job, options);
    if (failure)
        return failure;

    apply_options(job->params, input->name, options);
    if (checker->assume)
        json_object_set(job->params, "assume", checker->assume);
    file_settings_apply(&input->settings, job->params);
    if (!job->params || json_failed_allocations() != failures)
        return "there is not enough memory to read the input";
    if (!params_to_request(&job->arena, job->params, request, &failure))
        return failure;
    if (job->in_place.length)
        *(job->unit->is_code_object ? &request->binary : &request->text) = job->in_place;
    request->mapping = job->unit->mapping;
    request->limits = options->limits;
    job->included =
        (struct included){.arena = &job->arena, .staged = input->staged, .params = job->params};
    struct include_search *search = request->includes.self;
    search->open = included_open;
    search->self = &job->included;
    return NULL;
}

static json_t *check_here(const struct check_request *request)
{
    struct report report;
    engine_check(request, &report);
    json_t *result = report_to_json(&report);
    report_free(&report);
    return result;
}

static bool is_report(const json_t *result)
{
    const json_t *diagnostics = json_object_get(result, "diagnostics");
    for (size_t i = 0; i < json_array_size(diagnostics); i++) {
        const char *rule, *severity, *message;
        if (json_unpack(json_array_get(diagnostics, i), "{s:s,s:s,s:s}", "rule", &rule, "severity",
                        &severity, "message", &message))
            return false;
    }
    return json_is_array(diagnostics) && json_is_boolean(json_object_get(result, "complete"));
}

/* Most inputs include nothing, so none is read here until the daemon misses a file. */
static json_t *call_check(struct rpc_client *client, struct unit_check *job,
                          const struct check_request *request, char **error)
{
    json_t *result = client_call(client, "check", job->params, error);
    if (!json_object_get(result, "missing_files") || !included_supply(&job->included, request))
        return result;
    json_decref(result);
    return client_call(client, "check", job->params, error);
}

static json_t *ask_daemon(struct checker *checker, struct unit_check *job,
                          const struct check_request *request)
{
    const struct options *options = checker->options;
    if (options->hook && *checker->daemon_is_lost)
        return check_here(request);
    char *error = NULL;
    if (!checker->client)
        checker->client = client_open(options->server, options->client, &error);
    json_t *result = checker->client ? call_check(checker->client, job, request, &error) : NULL;
    if (is_report(result))
        return result;

    bool is_lost = result || !checker->client || client_is_lost(checker->client);
    const char *why =
        result ? arena_printf(&job->arena, "cannot use %s: " NOT_WAVELINT, options->server)
               : arena_printf(&job->arena, "%s", error);
    json_decref(result);
    free(error);
    bool is_news = is_lost && !atomic_exchange(checker->daemon_is_lost, true);
    if (is_news && options->hook)
        complain("%s; checking in this process", why);
    if (is_lost && options->hook)
        return check_here(request);
    bool met_limit = !is_lost && client_met_limit(checker->client);
    return failure_report(job, met_limit ? PROBLEM_LIMIT : PROBLEM_UNREADABLE, why);
}

/* A code object is checked on its own, so only we know where in the file it was. */
static void add_origin(json_t *report, const struct piece *piece)
{
    const json_t *diagnostics = json_object_get(report, "diagnostics");
    for (size_t i = 0; i < json_array_size(diagnostics); i++) {
        json_t *diagnostic = json_array_get(diagnostics, i);
        if (piece->target)
            json_object_set_new(diagnostic, "target", json_string(piece->target));
        if (piece->bundle)
            json_object_set_new(diagnostic, "bundle", json_integer(piece->bundle - 1));
    }
}

json_t *checker_run(struct checker *checker, const struct unit *unit)
{
    const struct input *input = unit->input;
    if (input->settings.fault)
        return settings_report(input);
    struct unit_check job = {.unit = unit, .place = {.file = input->name, .index = NO_INDEX}};
    struct check_request request;
    const char *failure = prepare(&job, input, checker, &request);
    request.decoder = checker->decoder;
    request.decoder_command = process_decoder_command();

    json_t *report;
    if (failure)
        report = failure_report(&job, unit->piece.problem, failure);
    else if (checker->answer)
        report = checker->answer(checker->self, &request);
    else if (checker->options->server)
        report = ask_daemon(checker, &job, &request);
    else
        report = check_here(&request);
    if (!failure && checker->options->format == FORMAT_HUMAN)
        context_add(&job.arena, report, &request);
    const char *spoilage = included_release(&job.included);
    checker->spoilt = spoilage || (spoilage = unit_spoilage(&job.arena, unit));
    if (spoilage) {
        json_decref(report);
        job.place = (struct place){.file = input->name, .index = NO_INDEX};
        report = failure_report(&job, PROBLEM_UNREADABLE, spoilage);
    }
    add_origin(report, &unit->piece);

    json_decref(job.params);
    arena_free(&job.arena);
    return report;
}

void print_diagnostics(const struct options *options, FILE *stream, const json_t *report)
{
    const json_t *diagnostics = json_object_get(report, "diagnostics");
    for (size_t i = 0; i < json_array_size(diagnostics); i++) {
        const json_t *diagnostic = json_array_get(diagnostics, i);
        switch (options->format) {
        case FORMAT_HUMAN:
            if (!terminal_print(&(struct terminal){stream, options->colour}, diagnostic))
                exit_out_of_memory();
            break;
        case FORMAT_JSONL:
            if (json_dumpf(diagnostic, stream, JSON_COMPACT) && !ferror(stream))
                exit_out_of_memory();
            fputc('\n', stream);
            break;
        }
    }
}
