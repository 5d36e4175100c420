/* XNACK replay. Consecutive memory instructions of one kind form a soft clause, which a page fault
 * replays from its start; so the clause must not destroy its own inputs. Any other instruction
 * ends it, a branch too, which is why this follows the layout and needs no solver. */
#include "checks/hazard/hazard.h"

#define REPLAY_POLICY                                                                              \
    "A page fault replays the whole run, so a run that holds a load must not go on to a store, "   \
    "or write a register that it reads. Any other instruction ends the run. It is an error with "  \
    "`xnack+`, a warning where the target id leaves XNACK open, and absent with `xnack-`."

const struct rule smem_clause_rule = {
    .id = "hazard/smem-soft-clause",
    .families = GFX8 | GFX9 | GFX101 | GFX125,
    .summary = "A run of scalar memory instructions cannot be replayed",
    .explanation = REPLAY_POLICY " A scalar atomic must be alone in its run.",
    .source =
        "AMD's Vega manual, 7.2.1, and CDNA manuals, 8.2.1; " RECOGNIZER("checkSoftClauseHazards"),
    .example_target = "gfx900:xnack+",
    .example = "s_load_dword s4, s[0:1], 0x0\n+s_nop 0\ns_load_dword s0, s[2:3], 0x0",
};

const struct rule vmem_clause_rule = {
    .id = "hazard/vmem-soft-clause",
    .families = GFX8 | GFX9,
    .summary = "A run of vector memory instructions cannot be replayed",
    .explanation = REPLAY_POLICY,
    .source = RECOGNIZER("checkSoftClauseHazards"),
    .example_target = "gfx900:xnack+",
    .example = "global_load_dword v4, v[0:1], off\n+s_nop 0\nglobal_load_dword v0, v[2:3], off",
};

const struct rule long_vmem_clause_rule = {
    .id = "hazard/vmem-long-clause",
    .severity = SEVERITY_WARNING,
    .opt_in = true,
    .families = GFX8 | GFX9,
    .summary = "A long run of vector memory instructions may not be replayable",
    .explanation =
        "AMD documents the rule of `hazard/vmem-soft-clause` for scalar memory alone. For vector "
        "memory its only source is LLVM, which looks back 5 instructions, or 19 in code with "
        "AGPRs. This rule applies it to the whole run, which compiled code does not obey.",
    .source = RECOGNIZER("checkSoftClauseHazards"),
    .example_target = "gfx900:xnack+",
    .example = "global_load_dword v4, v[0:1], off\nglobal_load_dword v5, v[2:3], off\n"
               "global_load_dword v6, v[2:3], off\nglobal_load_dword v7, v[2:3], off\n"
               "global_load_dword v8, v[2:3], off\nglobal_load_dword v9, v[2:3], off\n"
               "+s_nop 0\nglobal_load_dword v0, v[2:3], off",
};

enum {
    VMEM_WINDOW = 5,
    VMEM_WINDOW_WITH_AGPRS = 19,
};

/* The registers of instructions `first` to `end` - 1. */
struct clause {
    uint32_t first, end;
    bool has_load, has_scalar_atomic;
    uint64_t read[WORDS_FOR(REG_END) + 1], written[WORDS_FOR(REG_END) + 1];
    /* Conflicts that an accepted finding has told of, and that no later instruction has part in. */
    uint64_t accepted[WORDS_FOR(REG_END) + 1];
};

static void add_up_to(const struct analysis *analysis, struct clause *clause, uint32_t end)
{
    for (; clause->end < end; clause->end++) {
        const struct insn *insn = analysis_insn(analysis, clause->end);
        clause->has_scalar_atomic |= insn->traits & T_SMEM && insn->traits & T_ATOMIC;
        FOR_EACH_OPERAND(operand, analysis->program, insn) {
            if (operand->count && operand->read)
                bits_set_range(clause->read, operand->first, operand->count);
            if (operand->count && operand->written) {
                bits_set_range(clause->written, operand->first, operand->count);
                clause->has_load = true;
            }
        }
    }
}

/* A register that the clause both reads and writes, or REG_END. */
static unsigned conflict_of(const struct clause *clause)
{
    for (unsigned word = 0; word < WORDS_FOR(REG_END); word++)
        FOR_EACH_BIT(bit, clause->read[word] & clause->written[word] & ~clause->accepted[word])
            return word * 64 + (unsigned)bit;
    return REG_END;
}

static bool cannot_take(const struct analysis *analysis, struct clause *clause, uint32_t index)
{
    add_up_to(analysis, clause, index);
    bool had_load = clause->has_load;
    add_up_to(analysis, clause, index + 1);
    FOR_EACH_OPERAND(operand, analysis->program, analysis_insn(analysis, index))
        for (unsigned i = 0; i < operand->count; i++)
            bits_clear(clause->accepted, operand->first + i);
    return clause->has_scalar_atomic ||
           (had_load && (analysis_insn(analysis, index)->traits & (T_STORE | T_TO_LDS) ||
                         conflict_of(clause) != REG_END));
}

static void report(const struct analysis *analysis, const struct rule *rule,
                   const struct clause *clause)
{
    struct visit reporting = {.reporting = true};
    if (!analysis_fault(analysis, &reporting))
        return;
    struct mention at = {clause->end - 1, POSITION_NONE, "must start a new clause"};
    unsigned conflict = conflict_of(clause);
    struct finding *finding =
        conflict != REG_END
            ? analysis_report(analysis, rule, at,
                              "`%s` is both read and written by a clause that XNACK may replay",
                              reg_name(analysis->findings->arena, conflict, 1, HALF_BOTH))
            : analysis_report(analysis, rule, at, "%s",
                              clause->has_scalar_atomic
                                  ? "a scalar atomic shares a clause that XNACK may replay"
                                  : "a write to memory or LDS joins loads that XNACK may replay");
    finding_relate(analysis, finding,
                   (struct mention){clause->first, POSITION_NONE, "replayed from here"});
    if (analysis->target->xnack == SETTING_ANY) {
        finding->severity = SEVERITY_WARNING;
        finding_note(analysis, finding, "the target id leaves XNACK open; `%s:xnack-` rules it out",
                     analysis->target->processor->name);
    }
    finding_fix(analysis, finding, FIX_INSERT, at.insn, "s_nop 0");
}

/* The rule that instruction `index` breaks by joining the clause, or NULL. `part` is as much of the
 * clause as that rule looks at. */
static const struct rule *broken_rule(const struct analysis *analysis, struct clause *clause,
                                      uint32_t index, struct clause *part)
{
    if (!cannot_take(analysis, clause, index))
        return NULL;
    *part = *clause;
    if (analysis_insn(analysis, index)->traits & T_SMEM)
        return &smem_clause_rule;
    bool agprs = analysis->traits & T_MFMA || analysis_has_op(analysis, OP_V_ACCVGPR_WRITE);
    uint32_t first =
        index - min_unsigned(index - clause->first, agprs ? VMEM_WINDOW_WITH_AGPRS : VMEM_WINDOW);
    struct clause window = {.first = first, .end = first};
    memcpy(window.accepted, clause->accepted, sizeof window.accepted);
    if (cannot_take(analysis, &window, index)) {
        *part = window;
        return &vmem_clause_rule;
    }
    return analysis_enables(analysis, &long_vmem_clause_rule) ? &long_vmem_clause_rule : NULL;
}

/* The last instruction's conflict with itself is not among them: it starts with the next one. */
static void accept_conflicts(const struct analysis *analysis, struct clause *clause,
                             const struct clause *part)
{
    struct clause last = {.first = clause->end - 1, .end = clause->end - 1};
    add_up_to(analysis, &last, clause->end);
    for (unsigned word = 0; word < WORDS_FOR(REG_END); word++)
        clause->accepted[word] |=
            part->read[word] & part->written[word] & ~(last.read[word] & last.written[word]);
}

static void check_run(const struct analysis *analysis, uint32_t first, uint32_t end)
{
    struct clause clause = {.first = first, .end = first};
    for (uint32_t index = first + 1; index < end; index++) {
        struct clause part;
        const struct rule *rule = analysis_insn(analysis, index)->traits & T_PSEUDO
                                      ? NULL
                                      : broken_rule(analysis, &clause, index, &part);
        if (!rule)
            continue;
        report(analysis, rule, &part);
        if (analysis_accepts(analysis, rule, index))
            accept_conflicts(analysis, &clause, &part);
        else
            clause = (struct clause){.first = index, .end = index};
    }
}

static bool falls_into(const struct program *program, uint32_t index)
{
    if (!program->stated_blocks.count || program_stated_block(program, index)->first != index)
        return true;
    const struct stated_block *before = program_stated_block(program, index - 1);
    for (uint32_t i = 0; i < before->successor_count; i++)
        if (program->stated_successors.items[before->successors + i] == index)
            return true;
    return false;
}

static bool continues(const struct analysis *analysis, uint32_t index, uint64_t kind)
{
    const struct insn *insn = analysis_insn(analysis, index);
    return (insn->traits & kind || insn->op == OP_FENCE) && falls_into(analysis->program, index);
}

void check_soft_clauses(const struct analysis *analysis)
{
    if (analysis->target->xnack == SETTING_OFF)
        return;
    uint64_t vmem = target_in(analysis->target, vmem_clause_rule.families) ? T_VMEM : 0;
    for (uint32_t index = analysis->function->first; index < analysis->function->end;) {
        uint32_t first = index++;
        uint64_t traits = analysis_insn(analysis, first)->traits;
        uint64_t kind = traits & vmem ? vmem : traits & T_SMEM;
        while (kind && index < analysis->function->end && continues(analysis, index, kind))
            index++;
        if (index - first > 1)
            check_run(analysis, first, index);
    }
}
