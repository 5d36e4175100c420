#include "lsp/work/review.h"

#include "lsp/work/source_review.h"
#include "readers/foreign.h"

static uint32_t line_of(struct location site)
{
    return text_line_at(&site.version->text, site.extent.start);
}

bool review_is_half_typed(const struct review *review, struct location site)
{
    return review->stand_in && site.version == review->stand_in &&
           line_of(site) == review->half_typed;
}

bool review_skipped_races(const struct review *review)
{
    return review->actual.report.skipped_races || review->steady.report.skipped_races;
}

bool review_is_quick(const struct review *review)
{
    return review->is_of_source ? !review->compiling : review_skipped_races(review);
}

bool review_shows_at(const struct review *review, const struct shown *shown, struct extent extent)
{
    const struct text *text = &review->actual.viewed->text;
    uint32_t line = line_of(shown->anchor);
    return text_line_at(text, extent.start) <= line && line <= text_line_at(text, extent.end);
}

static bool is_foreign(const struct check *check, const struct file_version *version)
{
    bool has_target = check->request.fallback_targets.count;
    return !file_version_is_settings(version) &&
           (has_target ? is_foreign_despite_target : is_foreign_assembly)(
               version->is_mir ? ".mir" : version->path, text_whole(&version->text));
}

static bool is_for_another_architecture(const struct check *check)
{
    return !check->report.complete && is_foreign(check, check->root);
}

/* A repetition gives the same diagnostic many times, and it is shown once. */
static void show_all(struct review *review, const struct check *check)
{
    struct arena *arena = &review->snapshot.arena;
    struct name_table seen = {0};
    FOR_EACH(const struct diagnostic, diagnostic, &check->report.diagnostics) {
        struct location anchor = check_anchor(check, &diagnostic->place);
        if (!anchor.version || review_is_half_typed(review, anchor))
            continue;
        const char *key =
            arena_printf(arena, "%u %u %u %s", anchor.extent.start, diagnostic->place.line,
                         diagnostic->place.column, diagnostic->message);
        bool *repeated = name_table_get(arena, &seen, span_of(key), sizeof *repeated);
        if (!*repeated)
            *VECTOR_PUSH(arena, &review->shown) = (struct shown){check, diagnostic, anchor};
        *repeated = true;
    }
}

static bool show_unreadable(struct review *review, uint32_t line)
{
    const struct check *check = &review->actual;
    FOR_EACH(const struct diagnostic, diagnostic, &check->report.diagnostics) {
        if (!rule_is_input(diagnostic->rule) || diagnostic->rule->severity != SEVERITY_ERROR)
            continue;
        for (const struct place *place = &diagnostic->place; place; place = place_outer(place)) {
            struct location site = check_locate(check, place);
            if (place->line && site.version == check->viewed && line_of(site) == line) {
                *VECTOR_PUSH(&review->snapshot.arena, &review->shown) =
                    (struct shown){check, diagnostic, site};
                return true;
            }
        }
    }
    return false;
}

static void check_stand_in(struct review *review, struct typing typing)
{
    const struct check *actual = &review->actual;
    struct file_version *stand_in = file_version_copy(actual->viewed);
    /* A blank, since with nothing between them a CR and an LF would become one line end. */
    text_splice(&stand_in->arena, &stand_in->text, text_line(&stand_in->text, typing.line),
                typing.earlier.length ? typing.earlier : span_of(" "));
    review->stand_in = stand_in;
    review->half_typed = typing.line;
    review->steady = (struct check){
        .snapshot = &review->snapshot,
        .root = actual->root == actual->viewed ? stand_in : actual->root,
        .viewed = stand_in,
        .insight_lines = actual->insight_lines,
        .skips_races = actual->skips_races,
        .cancelled = actual->cancelled,
    };
    check_run(&review->steady);
    if (!is_for_another_architecture(&review->steady))
        show_all(review, &review->steady);
}

void review_run(struct review *review)
{
    struct check *actual = &review->actual;
    actual->snapshot = &review->snapshot;
    if (review->compiling)
        source_review_run(review);
    if (review->is_of_source)
        return;
    check_run(actual);
    /* An unclosed comment can hide every sign of AMDGPU. */
    bool foreign = is_for_another_architecture(actual);
    if (foreign && is_foreign(actual, review->settled))
        return;
    struct typing typing;
    if (!actual->report.complete && actual->params.name &&
        typing_find(&review->settled->text, &actual->viewed->text, &typing) &&
        show_unreadable(review, typing.line))
        check_stand_in(review, typing);
    else if (!foreign)
        show_all(review, actual);
}

void review_free(struct review *review)
{
    check_free(&review->steady);
    check_free(&review->actual);
    json_decref(review->kept);
    file_version_release(review->stand_in);
    file_version_release(review->settled);
    snapshot_free(&review->snapshot);
}
