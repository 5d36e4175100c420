/* gfx11's partial forwarding: a VALU writes A, a SALU writes EXEC, a VALU writes B, and a VALU
 * reads both. Each step is a fact of its own, so that steps on different paths never combine. */
#include "checks/hazard/hazard.h"
#include "checks/hazard/kept_half.h"

const struct rule partial_forwarding_rule = {
    .id = "hazard/valu-partial-forwarding",
    .families = GFX11,
    .summary = "A VALU instruction reads two fresh results with a change of EXEC between them",
    .explanation = "In wave64, results written under different masks can be forwarded wrongly. It "
                   "is safe with 3 VALU instructions between the two writes or 5 after the "
                   "second, or after any vector memory, LDS or export instruction, or a wait for "
                   "va_vdst(0).",
    .source = RECOGNIZER("fixVALUPartialForwardingHazard") "; Mesa ACO, README-ISA.md",
    .example_target = "gfx1100 wave=64",
    .example = "v_mov_b32 v0, 0\ns_mov_b64 exec, s[0:1]\nv_mov_b32 v1, 1\n"
               "+s_waitcnt_depctr depctr_va_vdst(0)\nv_add_f32 v2, v0, v1",
};

enum forwarding_stage {
    WRITTEN,      /* `earlier` was written. */
    EXEC_CHANGED, /* Then EXEC was. */
    PAIRED,       /* Then `later` was; the age counts from there. */
};

enum {
    SAFE_BETWEEN_WRITES = 3,
    SAFE_AFTER_WRITES = 5,
};

struct forwarding_step {
    uint8_t stage, age;
    uint16_t earlier, later; /* A VGPR's number times 4, plus its enum half. */
    uint32_t origin;
};

struct forwarding {
    const struct analysis *analysis;
    struct counters counters;
    struct visit *visit;
    VECTOR(struct forwarding_step) steps;
    bool paired; /* May err towards true. */
    bool reads_kept_half;
};

static bool covers(struct operand operand, unsigned part)
{
    return operand_covers(operand, REG_VGPR + part / 4, 1) && operand.halves & part;
}

static bool is_source(const struct forwarding *forwarding, const struct insn *insn,
                      struct operand operand)
{
    return operand.read && (forwarding->reads_kept_half || !is_kept_half(insn, operand));
}

static const struct operand *source_with(const struct forwarding *forwarding,
                                         const struct insn *insn, unsigned part)
{
    FOR_EACH_OPERAND(operand, forwarding->analysis->program, insn)
        if (is_source(forwarding, insn, *operand) && covers(*operand, part))
            return operand;
    return NULL;
}

/* Forwarding goes by each operand's latest write, and pairs the latest of all with an earlier. */
static bool is_masked(const struct forwarding *forwarding, const struct insn *insn,
                      const struct forwarding_step *pair, struct operand earlier)
{
    FOR_EACH(const struct forwarding_step, step, &forwarding->steps) {
        if (step->stage == WRITTEN && step->age < pair->age &&
            source_with(forwarding, insn, step->earlier))
            return true;
        if (step->stage == PAIRED && step->earlier == pair->earlier && covers(earlier, step->later))
            return true;
    }
    return false;
}

/* Several operands may hold the register, and each is forwarded by itself. */
static bool reads_earlier(const struct forwarding *forwarding, const struct insn *insn,
                          const struct forwarding_step *pair)
{
    FOR_EACH_OPERAND(operand, forwarding->analysis->program, insn)
        if (is_source(forwarding, insn, *operand) && covers(*operand, pair->earlier) &&
            !is_masked(forwarding, insn, pair, *operand))
            return true;
    return false;
}

static void report(const struct forwarding *forwarding, uint32_t index,
                   const struct forwarding_step *pair, struct operand later)
{
    const struct analysis *analysis = forwarding->analysis;
    struct finding *finding = analysis_report(
        analysis, &partial_forwarding_rule,
        (struct mention){index, later.position, "may be forwarded under the wrong mask"},
        "`v%u` and `v%u` are read together soon after writes on either side of a change of EXEC",
        pair->earlier / 4U, pair->later / 4U);
    finding_relate(analysis, finding,
                   (struct mention){pair->origin, POSITION_NONE, "written after EXEC changed"});
    if (forwarding->reads_kept_half)
        finding_dispute(analysis, finding, KEPT_HALF_DISPUTE);
    depctr_fix(analysis, finding, index, DEPCTR_ALL & ~DEPCTR_VA_VDST);
}

static bool check_reads(struct forwarding *forwarding, uint32_t index, const struct insn *insn,
                        bool reads_kept_half)
{
    forwarding->reads_kept_half = reads_kept_half;
    forwarding->paired = false;
    FOR_EACH(const struct forwarding_step, pair, &forwarding->steps) {
        if (pair->stage != PAIRED)
            continue;
        forwarding->paired = true;
        const struct operand *later = source_with(forwarding, insn, pair->later);
        if (!later || !reads_earlier(forwarding, insn, pair))
            continue;
        if (analysis_fault(forwarding->analysis, forwarding->visit))
            report(forwarding, index, pair, *later);
        if (!analysis_accepts(forwarding->analysis, &partial_forwarding_rule, index))
            forwarding->steps.count = 0;
        return true;
    }
    return false;
}

static bool overwrites(const struct program *program, const struct insn *insn, unsigned part)
{
    FOR_EACH_OPERAND(operand, program, insn)
        if (operand->written && covers(*operand, part))
            return true;
    return false;
}

static void add_write(struct forwarding *forwarding, uint32_t older, unsigned part, uint32_t index)
{
    struct arena *arena = forwarding->visit->arena;
    for (uint32_t i = 0; i < older; i++) {
        struct forwarding_step step = forwarding->steps.items[i];
        if (step.stage == EXEC_CHANGED && step.age <= SAFE_BETWEEN_WRITES) {
            *VECTOR_PUSH(arena, &forwarding->steps) =
                (struct forwarding_step){PAIRED, 0, step.earlier, (uint16_t)part, index};
            forwarding->paired = true;
        }
    }
    *VECTOR_PUSH(arena, &forwarding->steps) =
        (struct forwarding_step){WRITTEN, 0, (uint16_t)part, 0, index};
}

static void run_valu(struct forwarding *forwarding, uint32_t index, const struct insn *insn)
{
    const struct program *program = forwarding->analysis->program;
    if (forwarding->paired && !check_reads(forwarding, index, insn, false) &&
        analysis_is_strict(forwarding->analysis, &partial_forwarding_rule, index))
        check_reads(forwarding, index, insn, true);
    uint32_t older = 0;
    FOR_EACH(struct forwarding_step, step, &forwarding->steps)
        if (++step->age < SAFE_AFTER_WRITES &&
            (step->stage == WRITTEN || (!overwrites(program, insn, step->earlier) &&
                                        !(step->later && overwrites(program, insn, step->later)))))
            forwarding->steps.items[older++] = *step;
    forwarding->steps.count = older;
    FOR_EACH_OPERAND(operand, program, insn)
        if (operand->written && reg_is_vector(operand->first))
            for (unsigned i = 0; i < operand->count; i++)
                add_write(forwarding, older, (operand->first - REG_VGPR + i) * 4 + operand->halves,
                          index);
}

static void run_node(void *self, struct visit *visit)
{
    struct forwarding *forwarding = self;
    const struct analysis *analysis = forwarding->analysis;
    forwarding->visit = visit;
    forwarding->steps.count = 0;
    forwarding->paired = true;
    FOR_EACH(const struct fact, fact, &visit->entry)
        *VECTOR_PUSH(visit->arena, &forwarding->steps) = (struct forwarding_step){
            fact->key >> 22, fact->value, fact->key >> 11 & 0x7ff, fact->key & 0x7ff, fact->origin};
    for (uint32_t index = visit->node->first; index < visit->node->end; index++) {
        const struct insn *insn = analysis_insn(analysis, index);
        if (insn->traits & T_VALU) {
            run_valu(forwarding, index, insn);
        } else if (insn->op == OP_UNREAD ||
                   events_of(&forwarding->counters, analysis->program, insn) &
                       (EVENT_DRAIN | EVENT_VA_VDST_ZERO)) {
            forwarding->steps.count = 0;
        } else if (insn->traits & T_WRITES_EXEC) {
            FOR_EACH(struct forwarding_step, step, &forwarding->steps)
                step->stage = step->stage == WRITTEN ? EXEC_CHANGED : step->stage;
        }
    }
    FOR_EACH(const struct forwarding_step, step, &forwarding->steps)
        visit_keep(visit,
                   FACT_LEAST | (uint32_t)step->stage << 22 | (uint32_t)step->earlier << 11 |
                       step->later,
                   step->age, step->origin);
}

void check_partial_forwarding(const struct analysis *analysis)
{
    if (!target_in(analysis->target, partial_forwarding_rule.families) ||
        analysis->target->wave != 64 || !(analysis->traits & T_WRITES_EXEC))
        return;
    struct forwarding forwarding = {.analysis = analysis,
                                    .counters = counters_of(analysis->target)};
    analysis_solve(analysis, &(struct dataflow){NULL, run_node, &forwarding});
}
