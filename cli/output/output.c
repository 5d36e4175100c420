#include "cli/output/output.h"

#include "cli/baseline/assumptions.h"
#include "cli/commands/commands.h"
#include "cli/inputs/file_names.h"
#include "cli/output/comparison.h"
#include "cli/output/presentation.h"
#include "cli/usage.h"
#include "protocol/json_io.h"
#include "protocol/reports/sarif.h"

struct output {
    struct arena *arena;
    const struct options *options;
    const input_list *inputs;
    VECTOR(struct baseline *) baselines;
    struct baseline **baseline_of; /* For each input; NULL if it has none. */
    struct comparison comparison;
    bool new_is_partial;
    bool has_old, has_new; /* Whether each build of a comparison has given a report. */
    struct presentation presentation;
    struct sarif sarif;
    const char *root;
    struct name_table uris; /* By the names that reports give. */
};

struct known_uri {
    const char *uri;
};

static struct known_uri *remember_uri(struct output *output, const char *name, const char *path)
{
    struct arena *arena = output->arena;
    struct known_uri *known = name_table_find(arena, &output->uris, span_of(name));
    if (known)
        return known;
    known = name_table_get(arena, &output->uris, span_of(arena_string(arena, span_of(name))),
                           sizeof *known);
    known->uri = path ? uri_from(arena, output->root, path) : NULL;
    return known;
}

static const char *uri_of(void *self, const char *name)
{
    return remember_uri(self, name, name)->uri;
}

static void begin_sarif(struct output *output)
{
    output->root = checkout_root(output->arena);
    const char *root = uri_from(output->arena, NULL, *output->root ? output->root : "/");
    output->sarif = (struct sarif){
        .stream = stdout,
        .root = *output->root ? arena_printf(output->arena, "%s/", root) : root,
        .uri_of = uri_of,
        .self = output,
        .has_baseline = output->baselines.count || output->options->compares,
    };
    sarif_begin(&output->sarif);
}

/* Otherwise its second check would find every entry used up. */
static void drop_repeated_inputs(struct arena *arena, input_list *inputs, const char *option)
{
    struct name_table seen = {0};
    uint32_t kept = 0;
    FOR_EACH(const struct input, input, inputs) {
        const char *name = input->path ? absolute_name(arena, input->path) : "-";
        bool *repeats = name_table_get(arena, &seen, span_of(name), sizeof *repeats);
        if (!*repeats || !(option || input->settings.baseline))
            inputs->items[kept++] = *input;
        *repeats = true;
    }
    inputs->count = kept;
}

static bool open_baselines(struct output *output)
{
    struct arena *arena = output->arena;
    const struct options *options = output->options;
    struct baseline_use use = {.writes = options->writes_baseline};
    struct target target;
    if (options->target && !target_parse(arena, span_of(options->target), &target))
        use.only_target = target_name(arena, &target);
    struct name_table opened = {0};
    for (uint32_t i = 0; i < output->inputs->count; i++) {
        const struct input *input = &output->inputs->items[i];
        use.path = options->baseline ? options->baseline : input->settings.baseline;
        use.staged = input->staged;
        if (!use.path)
            continue;
        struct baseline **slot = name_table_get(arena, &opened, span_of(use.path), sizeof(void *));
        if (!*slot)
            *VECTOR_PUSH(arena, &output->baselines) = *slot = baseline_open(arena, use);
        if (!*slot)
            return false;
        output->baseline_of[i] = *slot;
    }
    return true;
}

struct output *output_open(struct arena *arena, const struct options *options, input_list *inputs)
{
    struct output *output = ARENA_NEW(arena, struct output, 1);
    *output = (struct output){.arena = arena,
                              .options = options,
                              .inputs = inputs,
                              .comparison.arena = arena,
                              .presentation = presentation_of(arena, options)};
    output->baseline_of = ARENA_NEW(arena, struct baseline *, inputs->count + 1);
    if (!options->no_baseline) {
        drop_repeated_inputs(arena, inputs, options->baseline);
        if (!open_baselines(output))
            return NULL;
    }
    if (options->format == FORMAT_SARIF)
        begin_sarif(output);
    return output;
}

static struct baseline *baseline_of(const struct output *output, const struct input *input)
{
    return output->baseline_of[input - output->inputs->items];
}

struct checked output_check(const struct output *output, struct checker *checker,
                            const struct unit *unit)
{
    const struct baseline *baseline = baseline_of(output, unit->input);
    if (baseline)
        return check_under_baseline(baseline, checker, unit);
    struct checked checked = checked_run(checker, unit);
    if (output->options->format == FORMAT_SARIF)
        checked_identify(&checked, unit);
    return checked;
}

static void add_to_sarif(struct output *output, const struct checked *checked, const char *name,
                         const bool *known)
{
    remember_uri(output, name, checked->input->path);
    const json_t *diagnostics = json_object_get(checked->report, "diagnostics");
    for (size_t i = 0; i < json_array_size(diagnostics); i++)
        sarif_add(&output->sarif,
                  &(struct sarif_finding){name, checked->report, json_array_get(diagnostics, i),
                                          &checked->identities[i], known[i]});
}

static bool *flags_for(struct arena *arena, const struct checked *checked)
{
    return ARENA_NEW(arena, bool, json_array_size(checked_diagnostics(checked)) + 1);
}

static void count_changes(struct severity_counts *counts, const struct checked *checked)
{
    const json_t *diagnostics = checked_diagnostics(checked);
    for (size_t i = 0; i < json_array_size(diagnostics); i++)
        if (json_object_get(json_array_get(diagnostics, i), "change"))
            count_severity(counts, json_array_get(diagnostics, i));
}

void output_add(struct output *output, struct checked *checked, struct tally *tally)
{
    struct arena scratch = {0};
    const struct input *input = checked->input;
    const char *name = reported_name(output->arena, input);
    *(input->is_old ? &output->has_old : &output->has_new) = true;
    output->new_is_partial |=
        !input->is_old && !json_is_true(json_object_get(checked->report, "complete"));
    if (input->is_old) {
        bool *kept_aside = flags_for(&scratch, checked);
        comparison_add_old(&output->comparison, name, checked->report, kept_aside);
        checked_drop(checked, kept_aside);
    }
    bool *known = flags_for(&scratch, checked), *repeats = flags_for(&scratch, checked);
    struct baseline *baseline = baseline_of(output, input);
    if (baseline)
        baseline_match(baseline, checked, known);
    if (output->options->compares)
        comparison_match_new(&output->comparison, checked->report, known);
    if (output->options->format == FORMAT_SARIF)
        add_to_sarif(output, checked, name, known);
    tally->known += checked_drop(checked, known);
    tally->hidden += checked->hidden;
    presentation_add(&output->presentation, name, checked->report, repeats);
    tally->repeats += checked_drop(checked, repeats);
    count_changes(&tally->gained, checked);
    if (!checked->report)
        output_complain(output, arena_printf(&scratch, "there is not enough memory to check `%s`",
                                             checked->input->name));
    arena_free(&scratch);
}

void output_complain(struct output *output, const char *message)
{
    complain("%s", message);
    *VECTOR_PUSH(output->arena, &output->presentation.notices) =
        arena_string(output->arena, span_of(message));
    if (output->options->format == FORMAT_SARIF)
        sarif_notify(&output->sarif, message);
}

static bool settle_comparison(struct output *output, struct tally *tally)
{
    const char *file;
    for (struct checked lost = {0};
         (lost.report = comparison_next_lost(&output->comparison, &file)); checked_free(&lost)) {
        bool *repeats = flags_for(&lost.arena, &lost);
        presentation_add_lost(&output->presentation, file, lost.report, repeats);
        checked_drop(&lost, repeats);
        count_changes(&tally->lost, &lost);
    }
    if (output->new_is_partial && count_all(tally->lost))
        output_complain(
            output, "the new build was not checked in full, so it may still have what seems lost");
    if (!output->has_old || !output->has_new)
        output_complain(output, arena_printf(output->arena, "`%s` holds no AMDGPU code to compare",
                                             output->options->paths[output->has_old]));
    return output->has_old && output->has_new;
}

bool output_settle(struct output *output, struct tally *tally)
{
    if (output->options->compares)
        return settle_comparison(output, tally);
    tally->has_baseline = output->baselines.count;
    for (uint32_t i = 0; i < output->baselines.count; i++)
        tally->stale += baseline_settle(output->baselines.items[i]);
    if (!output->options->writes_baseline || !output->baselines.count)
        return true;
    const char *failure = baseline_write(output->baselines.items[0]);
    if (failure)
        output_complain(output, arena_printf(output->arena, "cannot write the baseline `%s`: %s",
                                             output->options->baseline, failure));
    tally->wrote_baseline = !failure;
    tally->has_baseline = !failure;
    return !failure;
}

bool output_finish(struct output *output, struct tally *tally)
{
    tally->causes = presentation_causes(&output->presentation);
    presentation_finish(&output->presentation, tally_text(output->arena, tally));
    return flush_output();
}

int output_close(struct output *output, const struct tally *tally, int status)
{
    presentation_free(&output->presentation);
    if (output->options->format != FORMAT_SARIF)
        return status;
    output->sarif.lds_accesses = tally->lds_accesses;
    bool whole = sarif_end(&output->sarif, status != EXIT_UNCHECKED, status);
    if (!whole)
        complain("there is not enough memory to write the SARIF log");
    return flush_output() && whole ? status : EXIT_UNCHECKED;
}
