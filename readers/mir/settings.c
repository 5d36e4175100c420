/* A function's target: from the options, else from comments, else from its IR attributes. */
#include "readers/mir/reader.h"

const remark_list *mir_remarks(struct mir_reader *reader, struct span line)
{
    struct source_statement *statement = &reader->statement;
    statement->remarks.count = 0;
    if (remarks_next_name(line).length)
        statement_scan(reader->arena, line.data, span_end(line), statement);
    return &statement->remarks;
}

bool mir_read_remark(struct mir_reader *reader, const struct remark *remark)
{
    struct annotation annotation;
    const char *error = annotation_read(reader->arena, remark, &annotation);
    if (!error)
        error =
            annotation_state_convention(reader->arena, &annotation, &reader->reading->convention);
    if (error)
        return mir_fail(reader, PROBLEM_BAD_ANNOTATION, remark->comment, "%s", error);
    if (annotation.kind == ANNOTATION_ALLOW)
        return true;
    if (annotation.kind != ANNOTATION_SETTINGS)
        return mir_fail(reader, PROBLEM_BAD_ANNOTATION, remark->comment,
                        "in MIR, state orderings with memory operands and `ATOMIC_FENCE`");
    reader->launch = launch_or(annotation.launch, reader->launch);
    struct annotation *settings = &reader->settings;
    if (annotation.target.data)
        *settings = annotation;
    settings->wave = annotation.wave ? annotation.wave : settings->wave;
    settings->tgsplit |= annotation.tgsplit;
    settings->cumode |= annotation.cumode;
    return false;
}

/* The last mention wins. */
static enum setting feature_setting(struct span features, const char *name)
{
    enum setting setting = SETTING_ANY;
    while (features.length) {
        struct span feature = cut_item(&features, ",");
        bool on = cut_prefix(&feature, "+");
        if ((on || cut_prefix(&feature, "-")) && span_is(feature, name))
            setting = on ? SETTING_ON : SETTING_OFF;
    }
    return setting;
}

static const char *apply_modes(struct mir_reader *reader, struct target *target)
{
    struct span features =
        module_attribute(&reader->module, reader->source, "\"target-features\"=\"");
    if (target->xnack == SETTING_ANY)
        target->xnack = feature_setting(features, "xnack");
    if (target->sramecc == SETTING_ANY)
        target->sramecc = feature_setting(features, "sramecc");

    unsigned wave = reader->options->wave ? reader->options->wave : reader->settings.wave;
    if (!wave && feature_setting(features, "wavefrontsize64") == SETTING_ON)
        wave = 64;
    /* A function that names its processor has that one's default size, as it has for llc. */
    if (!features.length &&
        !module_attribute(&reader->module, reader->source, "\"target-cpu\"=\"").length)
        target_prefer_wave(reader->arena, target, reader->options->fallback_wave);
    const char *refusal = wave ? target_set_wave(reader->arena, target, wave) : NULL;
    bool tgsplit = reader->settings.tgsplit || feature_setting(features, "tgsplit") == SETTING_ON;
    bool cumode = reader->settings.cumode || feature_setting(features, "cumode") == SETTING_ON;
    return refusal ? refusal
                   : target_set_modes(reader->arena, target, target->tgsplit || tgsplit,
                                      target->cumode || cumode);
}

bool mir_choose_target(struct mir_reader *reader, const struct mir_function *function)
{
    struct span id = reader->settings.target;
    if (!id.data)
        id = module_attribute(&reader->module, reader->source, "\"target-cpu\"=\"");
    if (!id.length && !reader->options->target && triple_names_processor(reader->module.triple))
        id = reader->module.triple;
    struct target target = {0};
    const char *refusal = NULL;
    if (reader->options->target)
        target = *reader->options->target;
    else if (id.length)
        refusal = target_parse(reader->arena, id, &target);
    else if (reader->options->fallback)
        target = *reader->options->fallback;
    else
        refusal = NO_TARGET_GIVEN "; pass one, add `# wavelint: target=gfx942`, or give the IR "
                                  "function a `target-cpu`";
    reader->reading->used_fallback |= !reader->options->target && !id.length;
    if (!refusal)
        refusal = apply_modes(reader, &target);
    if (refusal && !reader->lacks_target)
        mir_fail(reader, PROBLEM_TARGET, id.length ? id : function->name, "%s", refusal);
    reader->lacks_target = refusal;
    if (refusal)
        return false;
    if (target.processor != reader->target.processor) {
        reader->syntax = syntax_new(reader->arena, target.processor, NULL);
        syntax_set_dialect(reader->syntax, DIALECT_MIR);
    }
    reader->target = target;
    return true;
}
