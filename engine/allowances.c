#include "engine/allowances.h"

#include "base/name_table.h"
#include "base/search.h"
#include "checks/rules.h"
#include "engine/diagnostics.h"

static bool mark_allowed(const struct findings *findings, const struct allowance *allowance,
                         const struct rule *rule, uint64_t *allowed)
{
    bool used = false;
    uint32_t i;
    BISECT(i, findings->list.count, findings->list.items[i].at.insn < allowance->first);
    for (; i < findings->list.count && findings->list.items[i].at.insn < allowance->end; i++) {
        if (findings->list.items[i].rule == rule) {
            bits_set(allowed, i);
            used = true;
        }
    }
    return used;
}

const char *allowance_refusal(struct arena *arena, const char *id)
{
    const struct rule *rule = rule_find(span_of(id));
    if (strchr(id, '*'))
        return "a family cannot be allowed; name each rule, or use `rules` in `.wavelint.json`";
    if (!rule) {
        arena_spend(arena, 10000);
        const char *nearest = rule_guess(id).best;
        return arena_printf(arena, "there is no rule `%.80s`; %s", id,
                            nearest ? arena_printf(arena, "did you mean `%s`?", nearest)
                                    : "`wavelint rules` lists them");
    }
    if (rule_is_input(rule))
        return arena_printf(arena, "`%s` cannot be allowed, since it marks unchecked code", id);
    return NULL;
}

/* One rule of one comment. A macro or a repetition makes many allowances of it, and it is needed
 * if any of them is. */
struct comment {
    const struct allowance *first;
    const struct rule *rule;
    const char *refusal;
    bool used;
};

struct comments {
    struct name_table indices; /* Plus one. */
    VECTOR(struct comment) list;
};

static struct comment *comment_of(struct arena *arena, struct comments *comments,
                                  const struct allowance *allowance)
{
    const struct place *place = &allowance->place;
    const char *key = arena_printf(arena, "%s %u:%u:%u %s", allowance->rule, place->line,
                                   place->column, place->index, place->file ? place->file : "");
    uint32_t *index = name_table_get(arena, &comments->indices, span_of(key), sizeof *index);
    if (!*index) {
        const struct rule *rule = rule_find(span_of(allowance->rule));
        *VECTOR_PUSH(arena, &comments->list) = (struct comment){
            .first = allowance, .rule = rule, .refusal = allowance_refusal(arena, allowance->rule)};
        *index = comments->list.count;
    }
    return &comments->list.items[*index - 1];
}

static void report_comments(struct report *report, const struct comments *comments,
                            const struct check_run *run, bool notes_unused)
{
    FOR_EACH(const struct comment, comment, &comments->list) {
        struct place place = comment->first->place;
        place.expanded_from = NULL;
        /* Even past the limit, a refusal must make the report incomplete. */
        if (comment->refusal &&
            (report->complete || report->diagnostics.count < run->findings.limit))
            report_add(report, rule_of_problem(PROBLEM_BAD_ANNOTATION), place, comment->refusal);
        else if (!comment->refusal && !comment->used && notes_unused &&
                 rule_is_enabled(comment->rule, &run->policy) &&
                 report->diagnostics.count < run->findings.limit)
            report_add(report, &unused_allowance_rule, place,
                       arena_printf(&report->arena, "`%s` is allowed here but does not fire",
                                    comment->rule->id));
    }
}

void apply_allowances(struct report *report, const struct reading *reading, struct check_run *run,
                      bool notes_unused)
{
    struct arena *arena = &report->arena;
    struct findings *findings = &run->findings;
    uint64_t *allowed = ARENA_NEW(arena, uint64_t, WORDS_FOR(findings->list.count));
    struct comments comments = {0};
    FOR_EACH(const struct allowance, allowance, &reading->allowances) {
        guard_spend(arena->guard, 100);
        struct comment *comment = comment_of(arena, &comments, allowance);
        if (!comment->refusal)
            comment->used |= mark_allowed(findings, allowance, comment->rule, allowed);
    }
    /* Where code went unchecked, an allowance may only seem unused. */
    report_comments(report, &comments, run, notes_unused && report->complete);

    uint32_t kept = 0;
    for (uint32_t i = 0; i < findings->list.count; i++)
        if (!bits_test(allowed, i))
            findings->list.items[kept++] = findings->list.items[i];
    findings->list.count = kept;
}

site_sets allowed_sites(struct arena *arena, const struct reading *reading)
{
    uint32_t count = reading->program.insns.count;
    site_sets sets = {0};
    struct comments comments = {0};
    FOR_EACH(const struct allowance, allowance, &reading->allowances) {
        const struct comment *comment = comment_of(arena, &comments, allowance);
        guard_spend(arena->guard, 100);
        if (comment->refusal)
            continue;
        uint64_t *insns = sites_of(arena, &sets, comment->rule, count);
        for (uint32_t i = allowance->first; i < allowance->end && i < count; i++) {
            bits_set(insns, i);
            guard_spend(arena->guard, 1);
        }
    }
    return sets;
}

const site_sets *assumed_sites(struct arena *arena, const struct program *program,
                               const assumption_list *assumptions)
{
    if (!assumptions)
        return NULL;
    uint32_t count = program->insns.count;
    site_sets *sets = ARENA_NEW(arena, site_sets, 1);
    FOR_EACH(const struct assumption, assumption, assumptions) {
        arena_spend(arena, 10);
        uint64_t *insns = sites_of(arena, sets, assumption->rule, count);
        if (assumption->site < count)
            bits_set(insns, assumption->site);
        else if (assumption->site == NO_INSN && count)
            memset(insns, UINT8_MAX, WORDS_FOR(count) * sizeof *insns);
    }
    return sets;
}
