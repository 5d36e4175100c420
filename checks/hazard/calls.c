/* Hazards that cross a call or a return, for which LLVM does not pad.
 *
 * The first round over a program notes what each call hands to its callee, and what each callee
 * itself leaves behind. The second starts each callee, and resumes each caller, with those. What a
 * caller started is aged across the call and never handed back, so callers do not mix. */
#include "checks/hazard/hazard.h"

enum {
    LONGEST_DISTANCE = 20,
};

const struct rule open_at_jump_rule = {
    .id = "hazard/open-at-jump",
    .severity = SEVERITY_WARNING,
    .disputed = "Mesa's ACO pads here; LLVM jumps to a shader's next part without that",
    .families = GFX_ALL & ~GFX125,
    .summary = "A shader jumps to its next part before a hazard has run out",
    .explanation = "The parts are compiled apart, so the next one may start with any instruction. "
                   "By ACO's convention each part ends all its hazards before it jumps.",
    .source =
        "Mesa 26, aco_insert_NOPs.cpp, resolve_all_gfx6, resolve_all_gfx10 and resolve_all_gfx11",
    .example_target = "gfx900 convention=aco",
    .example = "v_readfirstlane_b32 s0, v0\n+s_nop 3\ns_setpc_b64 s[4:5]",
};

bool calls_must_end_hazards(const struct analysis *analysis)
{
    return program_convention(analysis->program)->only_shaders &&
           target_in(analysis->target, open_at_jump_rule.families) &&
           analysis_enables(analysis, &open_at_jump_rule);
}

void calls_report_open(struct hazard_pair pair, const struct rule *rule)
{
    struct hazard open = *pair.hazard;
    open.message = "the next part may start while a hazard is still open";
    pair.note = arena_printf(pair.analysis->findings->arena, "the hazard is `%s`", rule->id);
    pair.disputed = NULL;
    if (open.remedy == REMEDY_OWN_VA_VDST)
        open.remedy = REMEDY_VA_VDST;
    pair.hazard = &open;
    report_hazard(&open_at_jump_rule, &pair, open.distance, false);
}

static struct boundary *boundary_of(const struct analysis *analysis,
                                    const struct function *function)
{
    return analysis->boundaries && function
               ? &analysis->boundaries[program_function_index(analysis->program, function->first)]
               : NULL;
}

static void append(struct arena *arena, struct facts *to, const struct facts *from)
{
    FOR_EACH(const struct fact, fact, from)
        *VECTOR_PUSH(arena, to) = *fact;
}

void calls_record(const struct analysis *analysis, const struct visit *visit)
{
    struct boundary *own = boundary_of(analysis, analysis->function);
    struct boundary *callee = boundary_of(analysis, visit->node->callee);
    if (!own || analysis->second_round)
        return;
    if (callee) {
        own->calls_others = true;
        append(analysis->findings->arena, &callee->entering, &visit->exit);
    } else if (visit->node->exit == EXIT_RETURN) {
        append(analysis->findings->arena, &own->leaving, &visit->exit);
    }
}

void calls_enter(const struct analysis *analysis, struct visit *visit)
{
    if (analysis->second_round)
        append(visit->arena, &visit->exit, &boundary_of(analysis, analysis->function)->entering);
}

void calls_resume(const struct analysis *analysis, struct visit *visit)
{
    if (analysis->second_round && visit->node->callee)
        append(visit->arena, &visit->exit, &boundary_of(analysis, visit->node->callee)->leaving);
}

unsigned callee_wait_states(const struct analysis *analysis, const struct function *callee)
{
    if (!callee)
        return program_convention(analysis->program)->least_wait_states;
    unsigned states = 0;
    for (uint32_t index = callee->first; index < callee->end && states < LONGEST_DISTANCE;
         index++) {
        const struct insn *insn = analysis_insn(analysis, index);
        states += insn->traits & T_PSEUDO ? 0 : wait_states_of(analysis->target, insn);
        if (insn->traits & T_CONTROL)
            break;
    }
    return states;
}
