#include "engine/allowances.h"

#include "checks/rules.h"
#include "engine/diagnostics.h"

/* The first finding at or after the instruction. */
static uint32_t first_finding_from(const struct findings *findings, uint32_t insn)
{
    uint32_t low = 0;
    for (uint32_t high = findings->list.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (findings->list.items[middle].at.insn < insn)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool mark_allowed(const struct findings *findings, const struct allowance *allowance,
                         const struct rule *rule, uint64_t *allowed)
{
    bool used = false;
    for (uint32_t i = first_finding_from(findings, allowance->first);
         i < findings->list.count && findings->list.items[i].at.insn < allowance->end; i++) {
        if (findings->list.items[i].rule == rule) {
            bits_set(allowed, i);
            used = true;
        }
    }
    return used;
}

static const char *refusal(struct arena *arena, const char *id, const struct rule *rule)
{
    if (!rule)
        return arena_printf(arena, "there is no rule `%.80s`; `wavelint rules` lists them", id);
    if (rule_is_input(rule))
        return arena_printf(arena, "`%s` cannot be allowed, since it marks unchecked code", id);
    return NULL;
}

void apply_allowances(struct report *report, const struct reading *reading, struct check_run *run)
{
    struct arena *arena = &report->arena;
    struct findings *findings = &run->findings;
    uint64_t *allowed = ARENA_NEW(arena, uint64_t, WORDS_FOR(findings->list.count));
    /* Where code went unchecked, an allowance may only seem unused. */
    bool all_checked = report->complete && !findings->overflowed;
    FOR_EACH(const struct allowance, allowance, &reading->allowances) {
        guard_spend(arena->guard, 100);
        const struct rule *rule = rule_find(span_of(allowance->rule));
        const char *why = refusal(arena, allowance->rule, rule);
        bool used = !why && mark_allowed(findings, allowance, rule, allowed);
        if (used || report->diagnostics.count >= findings->limit)
            continue;
        if (why)
            report_add(report, rule_of_problem(PROBLEM_BAD_ANNOTATION), allowance->place, why);
        else if (all_checked && rule_is_enabled(rule, run->enabled))
            report_add(report, &unused_allowance_rule, allowance->place,
                       arena_printf(arena, "`%s` is allowed here but does not fire", rule->id));
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < findings->list.count; i++)
        if (!bits_test(allowed, i))
            findings->list.items[kept++] = findings->list.items[i];
    findings->list.count = kept;
}
