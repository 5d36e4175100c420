#include "cli/output/presentation.h"

#include "cli/checker.h"
#include "cli/output/overview.h"
#include "daemon/process.h"
#include "protocol/html/html.h"
#include "protocol/json_io.h"

#define SOURCE_HINT "to see source lines, compile with -gline-tables-only or -g"

struct presentation presentation_of(struct arena *arena, const struct options *options)
{
    return (struct presentation){
        .arena = arena, .options = options, .causes.arena = arena, .lost.arena = arena};
}

static bool is_grouped(const struct options *options)
{
    return options->format == FORMAT_HTML ||
           (options->format == FORMAT_HUMAN && options->view != VIEW_ALL);
}

/* Assembly that no compiler wrote is its own source. With debug information, a few instructions
 * still have no line. */
static bool lacks_source(const json_t *report, const bool *repeats)
{
    const json_t *diagnostics = json_object_get(report, "diagnostics");
    bool lacks = false;
    for (size_t i = 0; i < json_array_size(diagnostics); i++) {
        const json_t *diagnostic = json_array_get(diagnostics, i);
        if (json_object_get(diagnostic, "source"))
            return false;
        lacks |= !repeats[i] && json_object_get(diagnostic, "margin") &&
                 (json_object_get(diagnostic, "author") || json_object_get(diagnostic, "binary"));
    }
    return lacks;
}

static void show(const struct presentation *presentation, struct causes *causes, const char *file,
                 const json_t *report, bool *repeats)
{
    const struct options *options = presentation->options;
    const json_t *diagnostics = json_object_get(report, "diagnostics");
    if (is_grouped(options))
        causes_add(causes, file, report, repeats);
    else if (options->format == FORMAT_JSONL)
        print_diagnostics(options, stdout, report);
    else if (options->format == FORMAT_HUMAN)
        for (size_t i = 0; i < json_array_size(diagnostics); i++)
            print_with_urgency(&(struct terminal){stdout, options->colour},
                               json_array_get(diagnostics, i));
}

void presentation_add(struct presentation *presentation, const char *file, const json_t *report,
                      bool *repeats)
{
    show(presentation, &presentation->causes, file, report, repeats);
    presentation->lacks_source |= !presentation->options->raw && lacks_source(report, repeats);
}

void presentation_add_lost(struct presentation *presentation, const char *file,
                           const json_t *report, bool *repeats)
{
    show(presentation, &presentation->lost, file, report, repeats);
}

uint32_t presentation_causes(const struct presentation *presentation)
{
    const struct options *options = presentation->options;
    bool shows_each = options->format == FORMAT_HUMAN && options->view == VIEW_CAUSES &&
                      causes_are_few(&presentation->causes);
    return shows_each ? 0 : presentation->causes.list.count;
}

static void write_page(struct presentation *presentation, const char *totals)
{
    json_t *notices = json_array();
    for (uint32_t i = 0; i < presentation->notices.count; i++)
        json_push(&notices, json_text_of(presentation->notices.items[i]));
    for (uint32_t i = 0; i < presentation->lost.list.count; i++)
        json_push(&notices, json_text_of(describe_lost(presentation->arena,
                                                       presentation->lost.list.items[i])));
    json_t *overview = json_pack("{s:o,s:o,s:o}", "totals", json_text_of(totals), "notices",
                                 notices, "causes", causes_to_json(&presentation->causes));
    if (!overview || !html_write(stdout, overview))
        exit_out_of_memory();
    json_decref(overview);
}

void presentation_finish(struct presentation *presentation, const char *totals)
{
    const struct options *options = presentation->options;
    struct terminal terminal = {stdout, options->colour};
    causes_rank(&presentation->causes);
    causes_rank(&presentation->lost);
    if (options->format == FORMAT_HTML) {
        if (presentation->lacks_source)
            *VECTOR_PUSH(presentation->arena, &presentation->notices) = SOURCE_HINT;
        write_page(presentation, totals);
    }
    if (options->format != FORMAT_HUMAN)
        return;
    if (options->view == VIEW_SUMMARY)
        print_cause_rows(&terminal, &presentation->causes, options->compares);
    else
        print_causes(&terminal, &presentation->causes);
    print_cause_rows(&terminal, &presentation->lost, true);
    if (presentation->lacks_source && !fflush(stdout))
        fputs("note: " SOURCE_HINT "\n", stderr);
}

void presentation_free(struct presentation *presentation)
{
    causes_free(&presentation->causes);
    causes_free(&presentation->lost);
}
