#include "protocol/methods.h"

#include "checks/rules.h"
#include "protocol/json_io.h"
#include "protocol/params.h"
#include "protocol/reports/report_json.h"

#define NANOSECONDS_PER_SECOND UINT64_C(1000000000)

/* Or a batch could hold a worker for the time limit many times over, even with cached results. */
static bool refuse_late(struct rpc_call *call, const struct limits *limits)
{
    uint32_t seconds = limits_or_defaults(*limits).seconds;
    if (guard_now() - call->started <= seconds * NANOSECONDS_PER_SECOND)
        return false;
    rpc_fail(call, RPC_OVER_LIMIT,
             arena_printf(call->arena,
                          "the message used up its %u s (--max-seconds) before this check began",
                          seconds));
    return true;
}

/* Returns whether the result is sure to be the same another time. */
static bool check_afresh(struct rpc_call *call, const struct method_settings *settings)
{
    struct check_request request;
    const char *error = request_from_json(call->arena, call->params, &request);
    if (error) {
        rpc_fail(call, RPC_INVALID_PARAMS, error);
        return false;
    }
    request.limits = settings->limits;
    request.decoder_command = settings->decoder_command;
    request.cancelled = call->cancelled;
    request.decoder = call->worker;

    struct report report;
    engine_check(&request, &report);
    call->result_text = report_to_text(&report, call->reply_room, &call->too_long);
    call->summary->instructions += report.instructions;
    bool complete = report.complete;
    report_free(&report);
    return complete;
}

static void check(struct rpc_call *call)
{
    const struct method_settings *settings = call->settings;
    if (refuse_late(call, &settings->limits))
        return;
    if (!settings->cache || !call->params) {
        check_afresh(call, settings);
        return;
    }
    struct cache_key key = cache_key_of(call->params);
    call->result_text = cache_find(settings->cache, &key);
    if (call->result_text)
        call->summary->cached++;
    else if (check_afresh(call, settings) && call->result_text)
        cache_store(settings->cache, &key, call->result_text);
}

static bool refuse_params(struct rpc_call *call)
{
    if (!json_object_size(call->params) && !json_array_size(call->params))
        return false;
    rpc_fail(call, RPC_INVALID_PARAMS, "this method takes no parameters");
    return true;
}

static json_t *rule_json(struct arena *arena, const struct rule *rule)
{
    const char *families = rule->families ? families_name(arena, rule->families) : NULL;
    json_t *object =
        json_pack("{s:s,s:s,s:b,s:b}", "rule", rule->id, "severity", severity_name(rule->severity),
                  "opt_in", rule->opt_in, "strict", rule->disputed != NULL);
    if (families)
        json_put(&object, "targets", json_string(families));
    json_put(&object, "summary", json_string(rule->summary));
    return object;
}

static void rules(struct rpc_call *call)
{
    if (refuse_params(call))
        return;
    call->result = json_array();
    for (size_t i = 0; rule_at(i); i++)
        json_push(&call->result, rule_json(call->arena, rule_at(i)));
    call->result = json_pack("{s:o}", "rules", call->result);
}

static void explain(struct rpc_call *call)
{
    const json_t *id = json_object_get(call->params, "rule");
    if (!json_is_string(id) || json_object_size(call->params) != 1) {
        rpc_fail(call, RPC_INVALID_PARAMS, "`explain` takes one parameter, the string `rule`");
        return;
    }
    const struct rule *rule = rule_find(json_span(id));
    if (!rule) {
        rpc_fail(call, RPC_INVALID_PARAMS,
                 arena_printf(call->arena, "unknown rule `%.80s`; the method `rules` lists them",
                              json_string_value(id)));
        return;
    }

    const char *faulty = rule_example(call->arena, rule, false);
    const char *fixed = rule_example(call->arena, rule, true);
    call->result = rule_json(call->arena, rule);
    json_put(&call->result, "explanation", json_text_of(rule->explanation));
    json_put(&call->result, "source", json_text_of(rule->source));
    if (faulty)
        json_put(&call->result, "example",
                 json_pack("{s:s,s:s}", "faulty", faulty, "mended", fixed));
}

static json_t *processor_json(struct arena *arena, const struct processor *processor)
{
    struct target target = {.processor = processor};
    bool wave32 = !target_set_wave(arena, &target, 32);
    bool wave64 = !target_set_wave(arena, &target, 64);
    json_t *waves =
        wave32 && wave64 ? json_pack("[i,i]", 32, 64) : json_pack("[i]", wave32 ? 32 : 64);
    return json_pack("{s:s,s:o,s:b,s:b}", "name", processor->name, "waves", waves, "xnack",
                     processor->features & FEATURE_XNACK, "sramecc",
                     processor->features & FEATURE_SRAMECC);
}

static void targets(struct rpc_call *call)
{
    if (refuse_params(call))
        return;
    call->result = json_array();
    for (unsigned i = 0; i < processor_count; i++)
        json_push(&call->result, processor_json(call->arena, &processors[i]));
    call->result = json_pack("{s:o}", "targets", call->result);
}

static void version(struct rpc_call *call)
{
    if (!refuse_params(call))
        call->result = json_pack("{s:s,s:s,s:i}", "name", "wavelint", "version", WAVELINT_VERSION,
                                 "protocol", PROTOCOL_VERSION);
}

struct rpc_service methods_service(const struct method_settings *settings)
{
    static const struct rpc_method methods[] = {
        {"check", check},     {"rules", rules},     {"explain", explain},
        {"targets", targets}, {"version", version},
    };
    return (struct rpc_service){
        .methods = methods, .method_count = COUNT_OF(methods), .settings = settings};
}
