#include "checks/analysis.h"

bool analysis_enables(const struct analysis *analysis, const struct rule *rule)
{
    return rule_is_enabled(rule, analysis->policy);
}

bool analysis_is_strict(const struct analysis *analysis, const struct rule *rule, uint32_t index)
{
    return analysis->policy->strict || sites_hold(&analysis->policy->allowed, rule, index);
}

bool analysis_may_be_strict(const struct analysis *analysis)
{
    return analysis->policy->strict || analysis->policy->allowed.count;
}

static bool is_waived(const struct analysis *analysis, const struct rule *rule, uint32_t index)
{
    return !analysis_enables(analysis, rule) ||
           rule_severity(rule, analysis->policy, rule->severity) > rule->severity ||
           sites_hold(&analysis->policy->allowed, rule, index);
}

bool analysis_accepts(const struct analysis *analysis, const struct rule *rule, uint32_t index)
{
    const struct rule_policy *policy = analysis->policy;
    if (!policy->assumed)
        return is_waived(analysis, rule, index);
    return !(sites_hold(policy->assumed, rule, index) ||
             sites_hold(policy->assumed, NULL, index)) ||
           !analysis_enables(analysis, rule) || sites_hold(&policy->allowed, rule, index);
}

bool analysis_fault(const struct analysis *analysis, struct visit *visit)
{
    struct findings *findings = analysis->findings;
    visit->found_fault = true;
    if (analysis->suspicion) {
        *analysis->suspicion = SUSPICION_ON_PATHS;
        return false;
    }
    findings->node = visit->node ? (uint32_t)(visit->node - analysis->graph->nodes.items) : NO_NODE;
    findings_count(findings, analysis->program);
    findings->overflowed |= visit->reporting && findings->errors >= findings->limit;
    return visit->reporting && !findings->overflowed;
}

bool analysis_warning(const struct analysis *analysis, struct visit *visit, uint32_t index,
                      uint32_t cause)
{
    if (!analysis->suspicion || cause < visit->node->first || cause > index)
        return analysis_fault(analysis, visit);
    if (*analysis->suspicion == SUSPICION_NONE)
        *analysis->suspicion = SUSPICION_LOCAL;
    return false;
}

struct finding *analysis_report(const struct analysis *analysis, const struct rule *rule,
                                struct mention at, const char *format, ...)
{
    struct findings *findings = analysis->findings;
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vprintf(findings->arena, format, arguments);
    va_end(arguments);
    struct finding *finding = analysis_enables(analysis, rule)
                                  ? VECTOR_PUSH(findings->arena, &findings->list)
                                  : ARENA_NEW(findings->arena, struct finding, 1);
    *finding = (struct finding){.rule = rule,
                                .severity = rule->severity,
                                .message = message,
                                .at = at,
                                .node = findings->node,
                                .accepted = analysis_accepts(analysis, rule, at.insn),
                                .waived = is_waived(analysis, rule, at.insn)};
    finding_dispute(analysis, finding, rule->disputed);
    return finding;
}

void finding_relate(const struct analysis *analysis, struct finding *finding,
                    struct mention mention)
{
    FOR_EACH(const struct mention, known, &finding->related)
        if (known->insn == mention.insn)
            return;
    if (mention.insn != NO_INSN)
        *VECTOR_PUSH(analysis->findings->arena, &finding->related) = mention;
}

void finding_note(const struct analysis *analysis, struct finding *finding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *note = arena_vprintf(analysis->findings->arena, format, arguments);
    va_end(arguments);
    *VECTOR_PUSH(analysis->findings->arena, &finding->notes) = note;
}

void finding_dispute(const struct analysis *analysis, struct finding *finding, const char *disputed)
{
    if (!disputed)
        return;
    finding->disputed = disputed;
    finding_note(analysis, finding, "%s, so only `--strict` reports it", disputed);
}

const char *fix_words(struct arena *arena, const char *earlier, const struct fix_step *step)
{
    static const char *const wordings[][2] = {
        [FIX_INSERT] = {"insert ", ""},
        [FIX_INSERT_AFTER] = {"insert ", " after it"},
        [FIX_REPLACE] = {"tighten to ", ""},
        [FIX_MODIFIER] = {"add ", ""},
    };
    text_buffer words = {0};
    if (earlier)
        text_printf(arena, &words, "%s; ", earlier);
    text_append(arena, &words, span_of(wordings[step->action][0]));
    for (const char *line = step->text; *line;) {
        size_t length = strcspn(line, "\n");
        text_append(arena, &words, (struct span){line, length});
        line += length;
        if (*line) {
            text_append(arena, &words, span_of(", then "));
            line++;
        }
    }
    text_append(arena, &words, span_of(wordings[step->action][1]));
    return words.items;
}

void finding_fix(const struct analysis *analysis, struct finding *finding, enum fix_action action,
                 uint32_t insn, const char *text)
{
    struct arena *arena = analysis->findings->arena;
    struct fix_step step = {action, insn, text};
    *VECTOR_PUSH(arena, &finding->fix_steps) = step;
    finding->fix = fix_words(arena, finding->fix, &step);
}

void finding_drop_fix(struct finding *finding)
{
    finding->fix = NULL;
    finding->wait = NULL;
    finding->fix_steps.count = finding->other_fixes.count = 0;
}

const char *shared_registers(const struct analysis *analysis, struct operand operand,
                             unsigned first, unsigned count)
{
    unsigned low = max_unsigned(operand.first, first);
    unsigned end = min_unsigned(operand.first + operand.count, first + count);
    return reg_name(analysis->findings->arena, low, end - low, operand.halves);
}
