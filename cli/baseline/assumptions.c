/* Which findings are known shows only after a check, so that check assumes no fix, and a baseline
 * lists all that it finds. If several findings are new, a second check assumes their fixes, and
 * those that it no longer makes are left out: one cause is still one finding.
 *
 * Version 1 listed what a check found with every fix assumed. Its entries go on covering what their
 * fixes would remove, or the code that they were written for would fail. */
#include "cli/baseline/assumptions.h"

#include "base/name_table.h"
#include "checks/rules.h"
#include "protocol/json_io.h"
#include "protocol/reports/report_json.h"

struct baselined_unit {
    const struct baseline *baseline;
    struct checker *checker;
    const struct unit *unit;
    struct arena arena;
    assumption_list assume;
};

static struct checked run_assuming(const struct baselined_unit *input,
                                   const assumption_list *assume)
{
    input->checker->assume = assume;
    struct checked checked = checked_run(input->checker, input->unit);
    input->checker->assume = NULL;
    return checked;
}

static struct checked run_identified(const struct baselined_unit *input,
                                     const assumption_list *assume)
{
    struct checked checked = run_assuming(input, assume);
    checked_identify(&checked, input->unit);
    return checked;
}

static json_t *diagnostic_at(const struct checked *checked, size_t index)
{
    return json_array_get(checked_diagnostics(checked), index);
}

/* NULL for what is no finding on an instruction. */
static json_t *sites_at(const struct checked *checked, size_t index)
{
    const json_t *diagnostic = diagnostic_at(checked, index);
    return is_coverage_note(diagnostic) ? NULL : json_object_get(diagnostic, "sites");
}

static size_t count_findings(const struct checked *checked)
{
    size_t count = 0;
    for (size_t i = 0; diagnostic_at(checked, i); i++)
        count += sites_at(checked, i) != NULL;
    return count;
}

/* `rule` is NULL for any. */
static void assume_sites(struct baselined_unit *input, const struct rule *rule, const json_t *sites)
{
    for (size_t i = 0; i < json_array_size(sites); i++)
        *VECTOR_PUSH(&input->arena, &input->assume) =
            (struct assumption){rule, (uint32_t)json_integer_value(json_array_get(sites, i))};
}

static size_t count_hidden(const struct baselined_unit *input, const struct checked *shown)
{
    struct checked all = run_assuming(input, &(assumption_list){0});
    size_t count = count_findings(&all), seen = count_findings(shown);
    checked_free(&all);
    return count > seen ? count - seen : 0;
}

/* Leaves in `assume` the sites of the findings that cover others. */
static struct checked run_for_version_1(struct baselined_unit *input)
{
    struct assumption everything = {NULL, NO_INSN};
    struct checked checked = run_identified(input, &(assumption_list){&everything, 1, 1});
    const enum standing *standings = baseline_try(input->baseline, &checked);
    size_t covering = 0;
    for (size_t i = 0; diagnostic_at(&checked, i); i++) {
        if (standings[i] == STANDING_COVERS && sites_at(&checked, i)) {
            assume_sites(input, NULL, sites_at(&checked, i));
            covering++;
        }
    }
    if (covering < count_findings(&checked)) {
        checked_free(&checked);
        checked = run_identified(input, &input->assume);
    }
    checked.hidden = covering ? count_hidden(input, &checked) : 0;
    return checked;
}

static bool is_lowered(const json_t *diagnostic)
{
    const struct rule *rule = rule_find(span_of(json_member_text(diagnostic, "rule")));
    for (enum severity lower = SEVERITY_NOTE; rule && lower > rule->severity; lower--)
        if (!strcmp(json_member_text(diagnostic, "severity"), severity_name(lower)))
            return true;
    return !rule;
}

static struct span site_key(struct arena *arena, const struct checked *checked, size_t index,
                            size_t at)
{
    return span_of(arena_printf(arena, "%s %" JSON_INTEGER_FORMAT,
                                json_member_text(diagnostic_at(checked, index), "rule"),
                                json_integer_value(json_array_get(sites_at(checked, index), at))));
}

static struct name_table sites_found(struct arena *arena, const struct checked *checked)
{
    struct name_table found = {0};
    for (size_t i = 0; diagnostic_at(checked, i); i++)
        for (size_t at = 0; at < json_array_size(sites_at(checked, i)); at++)
            name_table_get(arena, &found, site_key(arena, checked, i, at), sizeof(bool));
    return found;
}

static bool is_among(struct arena *arena, const struct name_table *found,
                     const struct checked *checked, size_t index)
{
    for (size_t at = 0; at < json_array_size(sites_at(checked, index)); at++)
        if (name_table_find(arena, found, site_key(arena, checked, index, at)))
            return true;
    return false;
}

static void drop_consequences(struct baselined_unit *input, struct checked *checked)
{
    const enum standing *standings = baseline_try(input->baseline, checked);
    size_t count = json_array_size(checked_diagnostics(checked)), fresh = 0;
    for (size_t i = 0; i < count; i++) {
        if (standings[i] != STANDING_NEW || !sites_at(checked, i))
            continue;
        fresh++;
        if (!is_lowered(diagnostic_at(checked, i)))
            assume_sites(input, rule_find(span_of(checked->identities[i].rule)),
                         sites_at(checked, i));
    }
    if (fresh < 2)
        return;
    struct checked fixed = run_assuming(input, &input->assume);
    struct name_table found = sites_found(&fixed.arena, &fixed);
    bool *gone = ARENA_NEW(&fixed.arena, bool, count);
    for (size_t i = 0; i < count; i++) {
        gone[i] = standings[i] == STANDING_NEW && sites_at(checked, i) &&
                  !is_among(&fixed.arena, &found, checked, i);
        fresh -= gone[i];
    }
    /* A check that was cut short says nothing of what it did not reach. */
    bool as_thorough = json_equal(json_object_get(fixed.report, "complete"),
                                  json_object_get(checked->report, "complete")) &&
                       !json_object_get(fixed.report, "dropped_warnings");
    if (fresh && as_thorough)
        checked_drop(checked, gone);
    checked_free(&fixed);
}

struct checked check_under_baseline(const struct baseline *baseline, struct checker *checker,
                                    const struct unit *unit)
{
    enum listing listing = baseline_listing(baseline, unit->input);
    if (listing == LISTS_NOTHING) {
        struct checked checked = checked_run(checker, unit);
        checked_identify(&checked, unit);
        return checked;
    }
    struct baselined_unit input = {.baseline = baseline, .checker = checker, .unit = unit};
    struct checked checked = listing == LISTS_VERSION_1 ? run_for_version_1(&input)
                                                        : run_identified(&input, &input.assume);
    if (listing != LISTS_ANEW)
        drop_consequences(&input, &checked);
    for (size_t i = 0; diagnostic_at(&checked, i); i++)
        json_object_del(diagnostic_at(&checked, i), "sites");
    arena_free(&input.arena);
    return checked;
}
