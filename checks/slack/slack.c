#include "checks/slack/slack.h"

#include "checks/checks.h"
#include "checks/hazard/hazard.h"

const struct rule spare_wait_rule = {
    .id = "wait/stronger-than-needed",
    .severity = SEVERITY_NOTE,
    .opt_in = true,
    .families = GFX_ALL,
    .summary = "A wait is stronger than any register dependency or stated intent needs",
    .explanation =
        "A higher count, or no wait at all, would do while the other waits stay as they are. It is "
        "never offered for operations that a barrier, an atomic, a cache instruction, a message or "
        "a call may rely on, nor for a store or a coherent load that another access follows.",
    .source = "The rules of the `wait` and `memory` families",
    .example_target = "gfx942:xnack-",
    .example = "global_load_dword v4, v[0:1], off\nglobal_load_dword v5, v[2:3], off\n-s_waitcnt "
               "vmcnt(0)\n+s_waitcnt vmcnt(1)\nv_mul_f32 v6, v4, v4\ns_endpgm",
};

const struct rule spare_nop_rule = {
    .id = "hazard/longer-than-needed",
    .severity = SEVERITY_NOTE,
    .opt_in = true,
    .families = GFX_ALL,
    .summary = "A nop is longer than any known hazard needs",
    .explanation = "Fewer wait states, or none, would do while the other nops stay as they are. A "
                   "nop that is there for timing can be kept with `wavelint: allow`.",
    .source = "The rules of the `hazard` family",
    .example_target = "gfx942:xnack-",
    .example = "v_add_f32 v1, v2, v3\n-s_nop 7\n+s_nop 1\nv_mov_b32_dpp v4, v1 row_shr:1\ns_endpgm",
};

static void suggest(const struct analysis *analysis, const struct rule *rule, uint32_t index,
                    const char *weaker)
{
    struct visit reporting = {.reporting = true};
    if (!analysis_fault(analysis, &reporting))
        return;
    const char *kind = rule == &spare_wait_rule ? "wait" : "nop";
    struct mention at = {index, POSITION_NONE, NULL};
    struct finding *finding =
        *weaker
            ? analysis_report(analysis, rule, at, "this %s can be weakened to `%s`", kind, weaker)
            : analysis_report(analysis, rule, at, "nothing needs this %s", kind);
    finding_note(analysis, finding, "this holds only while the other waits and nops stay");
    finding_fix(analysis, finding, FIX_REPLACE, index, weaker);
    finding->fix =
        *weaker ? arena_printf(analysis->findings->arena, "weaken to %s", weaker) : "remove it";
}

static void judge_nop(const struct analysis *analysis, uint32_t index, unsigned spare)
{
    unsigned kept = wait_states_of(analysis->target, analysis_insn(analysis, index)) - spare;
    if (spare)
        suggest(analysis, &spare_nop_rule, index,
                kept ? arena_printf(analysis->findings->arena, "s_nop %u", kept - 1) : "");
}

static void judge_wait(const struct analysis *analysis, uint32_t index, struct wait needed,
                       bool removable)
{
    struct counters counters = counters_of(analysis->target);
    struct wait written;
    if (!wait_of(&counters, analysis->program, analysis_insn(analysis, index), &written) ||
        memcmp(&written, &needed, sizeof needed) == 0 ||
        weakening_uncovers_hazard(analysis, written, needed))
        return;
    const char *weaker = wait_spelling(analysis->findings->arena, &counters, needed);
    if (*weaker ? !strchr(weaker, '\n') : removable)
        suggest(analysis, &spare_wait_rule, index, weaker);
}

/* Elsewhere what is in flight is a guess: it rests on an assumed fix, or on code not followed. */
static bool is_sound(const struct analysis *analysis)
{
    const struct findings *findings = analysis->findings;
    for (uint32_t end = findings->list.count;
         end && findings->list.items[end - 1].at.insn >= analysis->function->first; end--)
        if (findings->list.items[end - 1].severity == SEVERITY_ERROR)
            return false;
    FOR_EACH(const struct node, node, &analysis->graph->nodes)
        if (node->root == ROOT_ORPHAN && analysis_insn(analysis, node->first)->marks & MARK_LABEL)
            return false;
    return !analysis_has_op(analysis, OP_UNREAD);
}

static void find_slack(const struct analysis *analysis, bool waits, bool nops)
{
    const struct function *function = analysis->function;
    const uint8_t *spare = spare_wait_states(analysis);
    const struct wait *needed =
        waits && !sets_scheduling_mode(analysis) ? needed_waits(analysis) : NULL;
    for (uint32_t index = function->first; index < function->end; index++) {
        const struct insn *insn = analysis_insn(analysis, index);
        if (needed && insn->traits & T_WAIT && insn->op != OP_S_WAIT_IDLE)
            judge_wait(analysis, index, needed[index - function->first],
                       spare[index - function->first]);
        else if (nops && (insn->op == OP_S_NOP || insn->op == OP_V_NOP))
            judge_nop(analysis, index, spare[index - function->first]);
    }
}

/* Nothing is spare that a strict check would miss. The fixes that it would ask for are not in the
 * code, so none of them may stand in for a wait or a nop that is. */
void check_slack(const struct analysis *analysis)
{
    bool waits = analysis_enables(analysis, &spare_wait_rule);
    bool nops = analysis_enables(analysis, &spare_nop_rule);
    if ((!waits && !nops) || !is_sound(analysis))
        return;
    struct rule_policy policy = *analysis->policy;
    policy.strict = true;
    policy.assumed = &(const site_sets){0};
    struct analysis strict = *analysis;
    strict.policy = &policy;
    strict.boundaries = NULL; /* Their facts name the other rows. */
    strict.rows = &rows_of(analysis)->strict;
    find_slack(&strict, waits, nops);
}

const struct rule *slack_rule_at(size_t index)
{
    static const struct rule *const rules[] = {&spare_wait_rule, &spare_nop_rule};
    return index < COUNT_OF(rules) ? rules[index] : NULL;
}
