/* A call becomes the request that the daemon would make of the same parameters. */
#include "library/checker.h"
#include "library/result.h"
#include "protocol/json_arena.h"
#include "protocol/params.h"

struct call {
    const char *params_text;
    enum wavelint_input input;
    struct span bytes;
    struct arena arena;
    struct check_params params;
    struct check_request request;
    const char *refusal;
};

static const char *parse_params(struct call *call, json_t **object)
{
    json_error_t error;
    void **owner = json_owner(&call->arena);
    *object = *owner = json_parse(span_of(call->params_text), NULL, &error);
    if (*object)
        return NULL;
    if (json_error_code(&error) == json_error_out_of_memory)
        arena_fail(&call->arena);
    return arena_printf(&call->arena, "the parameters are not JSON: at %d:%d, %s", error.line,
                        error.column, error.text);
}

/* An empty string stands for the bytes while the parameters are read. So they are not copied, and
 * need be neither UTF-8 nor base64. */
static const char *read_params(struct call *call, json_t *object)
{
    struct arena *arena = &call->arena;
    const struct {
        const char *name;
        struct span *bytes;
    } inputs[] = {
        [WAVELINT_INPUT_TEXT] = {"text", &call->params.text},
        [WAVELINT_INPUT_CODE] = {"code", &call->params.code},
        [WAVELINT_INPUT_BINARY] = {"binary", &call->params.binary},
    };
    if (call->input == WAVELINT_INPUT_STREAM && call->bytes.length)
        return "WAVELINT_INPUT_STREAM takes no bytes; put `instructions` or `blocks` in the "
               "parameters";
    if (call->input == WAVELINT_INPUT_STREAM || !json_is_object(object))
        return params_from_json(arena, object, &call->params);
    if ((unsigned)call->input >= COUNT_OF(inputs))
        return arena_printf(arena, "wavelint " WAVELINT_VERSION " has no input %d", call->input);
    if (!call->bytes.data)
        return "the bytes are NULL, but their size is not 0";
    const char *name = inputs[call->input].name;
    if (json_object_get(object, name))
        return arena_printf(arena, "`%s` is given twice, as bytes and as a parameter", name);
    set_member(arena, object, name, string_of(arena, ""));
    const char *refusal = params_from_json(arena, object, &call->params);
    *inputs[call->input].bytes = call->bytes;
    return refusal;
}

static void make_request(void *data)
{
    struct call *call = data;
    json_t *object;
    call->refusal = parse_params(call, &object);
    if (!call->refusal)
        call->refusal = read_params(call, object);
    if (!call->refusal)
        call->refusal = request_from_params(&call->arena, &call->params, &call->request);
}

static wavelint_result *run(wavelint_checker *checker, struct check_request *request)
{
    struct lent_decoder *lent = checker_lend(checker);
    if (!lent)
        return NULL;
    request->decoder = lent->decoder;
    request->cancelled = &checker->cancelled;
    struct report report = {0};
    if (checker->cancelled) /* A short check would end before it looked. */
        report_stop(&report, request, STOP_CANCELLED);
    else
        engine_check(request, &report);
    wavelint_result *result = result_of_report(&report, request);
    report_free(&report);
    checker_take_back(checker, lent);
    return result;
}

wavelint_result *wavelint_check(wavelint_checker *checker, const char *params,
                                enum wavelint_input input, const void *bytes, size_t size)
{
    struct guard guard = {0};
    struct call call = {.params_text = params ? params : "{}",
                        .input = input,
                        .bytes = {size ? bytes : "", size},
                        .arena.guard = &guard};
    wavelint_result *result = NULL;
    if (checker && guard_run(&guard, make_request, &call) == STOP_NONE)
        result = call.refusal ? result_without_check(WAVELINT_REFUSED, call.refusal)
                              : run(checker, &call.request);
    arena_free(&call.arena);
    return result;
}
