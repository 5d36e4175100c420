/* An instruction that is in several nodes is judged once in each. Its findings are merged as they
 * come, so that repeats count towards no limit, and once more when all are there. */
#include <stdlib.h>

#include "checks/analysis.h"

static uint32_t cause_of(const struct finding *finding)
{
    return finding->related.count ? finding->related.items[0].insn : NO_INSN;
}

static int compare_findings(const void *left, const void *right)
{
    const struct finding *a = left;
    const struct finding *b = right;
    int order = compare_unsigned(a->at.insn, b->at.insn);
    if (!order)
        order = strcmp(a->rule->id, b->rule->id);
    if (!order)
        order = compare_unsigned(b->demand, a->demand);
    if (!order)
        order = compare_unsigned(cause_of(a), cause_of(b));
    return order ? order : strcmp(a->message, b->message);
}

static bool same_fault(const struct finding *a, const struct finding *b)
{
    return a->rule == b->rule &&
           (cause_of(a) == cause_of(b) || (a->fix && b->fix && strcmp(a->fix, b->fix) == 0));
}

/* Chains the finding to the others of its instruction, unless one of them says as much. */
static bool admit(struct findings *findings, struct finding *finding)
{
    uint32_t *latest = &findings->latest[finding->at.insn];
    bool counts = finding->severity == SEVERITY_ERROR && !finding->waived;
    for (uint32_t at = *latest; at; at = findings->list.items[at - 1].previous) {
        const struct finding *other = &findings->list.items[at - 1];
        arena_spend(findings->arena, 1);
        if (other->severity != finding->severity || !same_fault(finding, other))
            continue;
        if (compare_findings(other, finding) <= 0)
            return false;
        counts = false;
    }
    findings->errors += counts;
    finding->previous = *latest;
    *latest = findings->counted + 1;
    return true;
}

void findings_count(struct findings *findings, const struct program *program)
{
    if (findings->counted < findings->list.count && !findings->latest)
        findings->latest = ARENA_NEW(findings->arena, uint32_t, program->insns.count);
    for (uint32_t i = findings->counted; i < findings->list.count; i++)
        if (admit(findings, &findings->list.items[i]))
            findings->list.items[findings->counted++] = findings->list.items[i];
    findings->list.count = findings->counted;
}

static bool repeats(const struct finding *finding, const struct finding *kept, uint32_t count)
{
    for (const struct finding *other = kept + count; other != kept;) {
        other--;
        if (other->at.insn != finding->at.insn || other->rule != finding->rule)
            return false;
        if (same_fault(finding, other))
            return true;
    }
    return false;
}

void findings_sort_and_merge(struct findings *findings)
{
    struct finding *items = findings->list.items;
    if (!findings->list.count)
        return;
    qsort(items, findings->list.count, sizeof *items, compare_findings);
    uint32_t count = 0;
    for (uint32_t i = 0; i < findings->list.count; i++)
        if (!items[i].withdrawn && !repeats(&items[i], items, count))
            items[count++] = items[i];
    findings->list.count = count;
}
