/* Each step returns NULL, or why the parameters are refused. */
#include "protocol/params.h"

static bool is_listed(const struct check_request *request, const struct target *target)
{
    FOR_EACH(const struct target, other, &request->fallback_targets)
        if (other->processor == target->processor && other->xnack == target->xnack &&
            other->sramecc == target->sramecc)
            return true;
    return false;
}

static const char *set_fallback_targets(struct arena *arena, const struct check_params *params,
                                        struct check_request *request)
{
    if (params->fallback_targets.count > MAX_FALLBACK_TARGETS)
        return arena_printf(arena, "`fallback_targets` is limited to %d", MAX_FALLBACK_TARGETS);
    for (uint32_t i = 0; i < params->fallback_targets.count; i++) {
        struct target target;
        const char *refusal =
            target_parse(arena, span_of(params->fallback_targets.items[i]), &target);
        if (refusal)
            return arena_printf(arena, "`fallback_targets[%u]`: %s", i, refusal);
        target.cumode = params->cumode;
        target.tgsplit = params->tgsplit;
        if (!is_listed(request, &target))
            *VECTOR_PUSH(arena, &request->fallback_targets) = target;
    }
    return NULL;
}

static const char *set_target(struct arena *arena, const struct check_params *params,
                              struct check_request *request)
{
    if (!params->target && request->stream && !request->fallback_targets.count)
        return "`target` is missing; a stream needs one, such as \"gfx942\"";
    if (!params->target)
        return (params->cumode || params->tgsplit) && !request->stream && !request->code.data
                   ? "`cumode` and `tgsplit` need `target`"
                   : NULL;

    struct target *target = ARENA_NEW(arena, struct target, 1);
    const char *refusal = target_parse(arena, span_of(params->target), target);
    if (refusal)
        return arena_printf(arena, "`target`: %s", refusal);
    refusal = params->wave ? target_set_wave(arena, target, params->wave) : NULL;
    if (refusal)
        return arena_printf(arena, "`wave`: %s", refusal);
    target->cumode |= params->cumode;
    target->tgsplit |= params->tgsplit;
    request->target = target;
    return NULL;
}

static const char *set_enable(struct arena *arena, const struct check_params *params,
                              struct check_request *request)
{
    const char **ids = ARENA_NEW(arena, const char *, params->enable.count + 1);
    for (uint32_t i = 0; i < params->enable.count; i++) {
        ids[i] = params->enable.items[i];
        if (!rule_find(span_of(ids[i])))
            return arena_printf(arena, "`enable[%u]`: unknown rule `%.80s`", i, ids[i]);
    }
    request->enable = ids;
    return NULL;
}

const char *request_from_params(struct arena *arena, struct check_params *params,
                                struct check_request *request)
{
    *request = (struct check_request){
        .name = params->name,
        .wave = params->wave,
        .text = params->text,
        .is_mir = params->is_mir,
        .intent = params->intent,
        .intent_name = params->intent_name,
        .binary = params->binary,
        .code = params->code,
        .stream =
            params->text.data || params->binary.data || params->code.data ? NULL : params->document,
        .severities = severities_by_rule(arena, &params->severities),
        .strict = params->strict,
        .wants_listing = params->listing,
        .assume = params->assume,
        .fallback_wave = params->fallback_wave,
        .launch = params->launch,
        .fallback_launch = params->fallback_launch,
        .convention = params->convention,
        .fallback_convention = params->fallback_convention,
        .includes = {include_search_resolve, &params->includes},
        .defsyms = params->defsyms,
    };
    const char *refusal = set_fallback_targets(arena, params, request);
    if (!refusal)
        refusal = set_target(arena, params, request);
    return refusal ? refusal : set_enable(arena, params, request);
}
