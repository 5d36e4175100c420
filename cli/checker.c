/* Every input first becomes the parameters of a `check` call, and only the last step depends on
 * where the call runs. That is what keeps the two outputs the same. */
#include "cli/checker.h"

#include <stdlib.h>

#include "checks/rules.h"
#include "cli/inputs/included.h"
#include "cli/output/compiled_report.h"
#include "cli/transport/client.h"
#include "cli/usage.h"
#include "daemon/process.h"
#include "protocol/json_io.h"
#include "protocol/params.h"
#include "protocol/reports/report_json.h"
#include "protocol/terminal/context.h"
#include "protocol/terminal/terminal.h"

struct unit_check {
    struct arena arena;
    const struct unit *unit;
    json_t *document; /* Of a `.json` input. */
    struct check_params params;
    struct included included;
    struct place place; /* Of a failure. */
    bool lacks_memory;  /* For the message to the daemon. */
};

static json_t *failure_report(const struct unit_check *job, enum problem problem,
                              const char *message)
{
    const char *advice = job->unit->compiled.failure.advice;
    struct diagnostic diagnostic = {
        .rule = rule_of_problem(problem),
        .severity = SEVERITY_ERROR,
        .message = message,
        .place = job->place,
        .notes = {&advice, advice != NULL, 1},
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

/* What the command line replaces need not be valid. */
static void drop_overridden(json_t *document, const struct checker *checker)
{
    if (checker->options->target)
        json_object_del(document, "target");
    if (checker->options->wave)
        json_object_del(document, "wave");
    if (checker->options->launch.workgroup[0])
        json_object_del(document, "workgroup");
    if (checker->options->launch.states_lds)
        json_object_del(document, "lds");
    if (checker->options->convention)
        json_object_del(document, "convention");
    if (checker->options->intent_name) {
        json_object_del(document, "intent");
        json_object_del(document, "intent_name");
    }
    if (checker->options->strict)
        json_object_del(document, "strict");
    if (checker->assume)
        json_object_del(document, "assume");
    FOR_EACH(const struct defsym, defsym, &checker->options->defsyms)
        json_object_del(json_object_get(document, "defsym"), defsym->name);
}

static const char *read_document(struct unit_check *job, const struct checker *checker)
{
    json_error_t error;
    job->document = json_parse(job->unit->piece.bytes, NULL, &error);
    if (job->document) {
        drop_overridden(job->document, checker);
        return params_from_json(&job->arena, job->document, &job->params);
    }
    job->place.line = error.line > 0 ? (uint32_t)error.line : 0;
    job->place.column = error.column > 0 ? (uint32_t)error.column : 0;
    return arena_printf(&job->arena, "malformed JSON: %s", error.text);
}

/* JSON cannot carry bytes that are not UTF-8, so they are replaced even if no daemon is asked. */
static const char *read_code(struct unit_check *job, const struct checker *checker)
{
    const struct unit *unit = job->unit;
    struct span bytes = unit->piece.bytes.length ? unit->piece.bytes : span_of("");
    if (unit->piece.failure)
        return unit->piece.failure;
    if (unit->compiled.compilation)
        compiled_fill_params(&job->arena, &unit->compiled, &job->params);
    else if (unit->input->is_raw)
        job->params.code = bytes;
    else if (unit->is_code_object)
        job->params.binary = bytes;
    else if (!unit->piece.is_text && input_holds_params(unit->input, bytes))
        return read_document(job, checker);
    else
        job->params.text = utf8_repaired(&job->arena, bytes);
    return NULL;
}

/* Options win over what a `.json` input says. A compiler has been given the target already. */
static void apply_options(struct arena *arena, const struct options *options, bool is_compiled,
                          struct check_params *params)
{
    if (options->target && !is_compiled)
        params->target = options->target;
    if (options->wave && !is_compiled)
        params->wave = options->wave;
    if (options->convention)
        params->convention = options->convention;
    if (options->intent_name) {
        params->intent = options->intent;
        params->intent_name = options->intent_name;
    }
    if (options->strict)
        params->strict = true;
    params->listing |= options->format == FORMAT_HTML;
    params->launch = launch_or(options->launch, params->launch);
    name_list folders = {0};
    for (uint32_t i = 0; i < options->include.count; i++)
        *VECTOR_PUSH(arena, &folders) =
            utf8_repaired(arena, span_of(options->include.items[i])).data;
    for (uint32_t i = 0; i < params->includes.folders.count; i++)
        *VECTOR_PUSH(arena, &folders) = params->includes.folders.items[i];
    params->includes.folders = folders;
    FOR_EACH(const struct defsym, defsym, &options->defsyms)
        *VECTOR_PUSH(arena, &params->defsyms) = *defsym;
    for (uint32_t i = 0; i < options->enable.count; i++)
        *VECTOR_PUSH(arena, &params->enable) = options->enable.items[i];
}

/* Returns NULL, or why there is no request. */
static const char *prepare(struct unit_check *job, const struct input *input,
                           const struct checker *checker, struct check_request *request)
{
    struct arena *arena = &job->arena;
    struct check_params *params = &job->params;
    const char *failure = read_code(job, checker);
    if (failure)
        return failure;
    const struct piece *piece = &job->unit->piece;
    const char *name =
        piece->is_text ? member_label(arena, input->name, piece->member) : input->name;
    if (!params->name)
        params->name = utf8_repaired(arena, span_of(name)).data;
    if (checker->assume)
        params->assume = checker->assume;
    apply_options(arena, checker->options, job->unit->compiled.compilation, params);
    if (input->assembler)
        command_fill_params(arena, input->assembler, params);
    file_settings_apply(arena, &input->settings, params);
    job->included = (struct included){.arena = arena, .staged = input->staged};
    if (piece->is_text) /* The working folder has nothing to do with a package. */
        job->included.only_under = &params->includes.folders;
    params->includes.open = included_open;
    params->includes.self = &job->included;

    failure = request_from_params(arena, params, request);
    request->mapping = job->unit->mapping;
    request->limits = checker->options->limits;
    return failure;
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
    json_t *params = params_to_json(&job->params);
    json_t *result = params ? client_call(client, "check", params, error) : NULL;
    if (json_object_get(result, "missing_files") &&
        included_supply(&job->included, request, &params)) {
        json_decref(result);
        result = params ? client_call(client, "check", params, error) : NULL;
    }
    job->lacks_memory = !params;
    json_decref(params);
    return result;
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
    if (job->lacks_memory)
        return failure_report(job, job->unit->piece.problem,
                              "there is not enough memory to read the input");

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
        if (piece->member)
            json_object_set_new(diagnostic, "member", json_text_of(piece->member));
        if (piece->bundle)
            json_object_set_new(diagnostic, "bundle", json_integer(piece->bundle - 1));
    }
}

json_t *checker_run(struct checker *checker, const struct unit *unit)
{
    const struct input *input = unit->input;
    if (input->settings.fault)
        return settings_report(input);
    struct unit_check job = {.unit = unit,
                             .place = {.file = input->name,
                                       .line = unit->compiled.failure.line,
                                       .column = unit->compiled.failure.column,
                                       .index = NO_INDEX}};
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
    bool for_people =
        checker->options->format == FORMAT_HUMAN || checker->options->format == FORMAT_HTML;
    if (!failure && for_people)
        context_add(&job.arena, report, &request);
    if (!failure && report && unit->compiled.compilation)
        compiled_report_adapt(&job.arena, report, &unit->compiled, input->name, !for_people);
    const char *spoilage = included_release(&job.included);
    checker->spoilt = spoilage || (spoilage = unit_spoilage(&job.arena, unit));
    if (spoilage) {
        json_decref(report);
        job.place = (struct place){.file = input->name, .index = NO_INDEX};
        report = failure_report(&job, PROBLEM_UNREADABLE, spoilage);
    }
    add_origin(report, &unit->piece);

    json_decref(job.document);
    arena_free(&job.arena);
    return report;
}

void print_diagnostics(const struct options *options, FILE *stream, const json_t *report)
{
    const json_t *diagnostics = json_object_get(report, "diagnostics");
    for (size_t i = 0; i < json_array_size(diagnostics); i++) {
        const json_t *diagnostic = json_array_get(diagnostics, i);
        if (options->format == FORMAT_HUMAN) {
            if (!terminal_print(&(struct terminal){stream, options->colour}, diagnostic))
                exit_out_of_memory();
            continue;
        }
        if (json_dumpf(diagnostic, stream, JSON_COMPACT) && !ferror(stream))
            exit_out_of_memory();
        fputc('\n', stream);
    }
}
