/* gfx11.5 needs a fixed sequence after each run of exports. */
#include "checks/hazard/hazard.h"

const struct rule export_tail_rule = {
    .id = "hazard/export-priority-drop",
    .families = GFX115,
    .summary = "A run of exports is not followed by a drop in priority",
    .explanation = "The last export of a run must be followed by `s_setprio 0` and 2 wait states. "
                   "Unless the shader ends there, it must also wait for expcnt(0) and then return "
                   "to priority 2 or more.",
    .source = RECOGNIZER("fixRequiredExportPriority"),
    .example_target = "gfx1150",
    .example = "s_setprio 2\nexp mrt0 v0, v1, v2, v3 done\n+s_setprio 0\n+s_nop 1\ns_endpgm",
};

enum {
    LONGEST_TAIL = 8
};

static bool has_tail(const struct analysis *analysis, uint32_t index)
{
    struct counters counters = counters_of(analysis->target);
    const struct insn *insn = analysis_insn(analysis, index);
    if (insn->op != OP_S_SETPRIO || insn->immediate & 3)
        return false;
    unsigned wait_states = 0;
    bool awaited = false;
    uint32_t end = min_unsigned(analysis->function->end, index + LONGEST_TAIL);
    while (++index < end) {
        insn = analysis_insn(analysis, index);
        struct wait wait;
        if (insn->op == OP_S_NOP)
            wait_states += wait_states_of(analysis->target, insn);
        else if (insn->traits & T_WAIT)
            awaited |=
                wait_of(&counters, analysis->program, insn, &wait) && !wait.count[COUNTER_EXP];
        else
            break;
    }
    bool restored = awaited && events_of(&counters, analysis->program, insn) & EVENT_HIGH_PRIORITY;
    return wait_states >= 2 &&
           (restored || insn->op == OP_S_ENDPGM || index == analysis->function->end);
}

void check_export_tails(const struct analysis *analysis)
{
    if (!target_in(analysis->target, export_tail_rule.families) || !(analysis->traits & T_EXPORT))
        return;
    struct visit reporting = {.reporting = true};
    for (uint32_t index = analysis->function->first + 1; index < analysis->function->end; index++) {
        const struct insn *next = analysis_insn(analysis, index);
        if (!(next[-1].traits & T_EXPORT) || next->traits & T_EXPORT || next->op == OP_UNREAD ||
            has_tail(analysis, index) || !analysis_fault(analysis, &reporting))
            continue;
        struct finding *finding = analysis_report(
            analysis, &export_tail_rule,
            (struct mention){index, POSITION_NONE, "follows the exports"},
            "a run of exports is not followed by the drop in priority that it needs");
        finding_relate(analysis, finding,
                       (struct mention){index - 1, POSITION_NONE, "last export"});
        finding_fix(analysis, finding, FIX_INSERT_AFTER, index - 1,
                    next->op == OP_S_ENDPGM
                        ? "s_setprio 0\ns_nop 1"
                        : "s_setprio 0\ns_waitcnt_expcnt null, 0x0\ns_nop 1\ns_setprio 2");
    }
}
