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
    .explanation = REPLAY_POLICY,
    .source = RECOGNIZER("checkSoftClauseHazards"),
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

struct clause {
    uint32_t first, length;
    uint32_t last_load;
    uint64_t read[WORDS_FOR(REG_END) + 1], written[WORDS_FOR(REG_END) + 1];
};

/* Adds the instruction, and says whether the clause now writes something that it reads. */
static bool add(const struct analysis *analysis, struct clause *clause, uint32_t index)
{
    bool conflict = false;
    FOR_EACH_OPERAND(operand, analysis->program, analysis_insn(analysis, index)) {
        if (!operand->count)
            continue;
        if (operand->read)
            bits_set_range(clause->read, operand->first, operand->count);
        if (operand->written) {
            bits_set_range(clause->written, operand->first, operand->count);
            clause->last_load = index;
        }
    }
    for (size_t word = 0; word < WORDS_FOR(REG_END); word++)
        conflict |= clause->read[word] & clause->written[word];
    return conflict;
}

static unsigned first_conflict(const struct clause *clause)
{
    unsigned reg = 0;
    while (!bits_test(clause->read, reg) || !bits_test(clause->written, reg))
        reg++;
    return reg;
}

static void report(const struct analysis *analysis, const struct clause *clause, uint32_t index,
                   bool conflict)
{
    struct visit reporting = {.reporting = true};
    if (!analysis_fault(analysis, &reporting))
        return;
    const struct rule *rule =
        analysis_insn(analysis, index)->traits & T_SMEM ? &smem_clause_rule : &vmem_clause_rule;
    struct mention at = {index, POSITION_NONE, "must start a new clause"};
    struct finding *finding =
        conflict ? analysis_report(
                       analysis, rule, at,
                       "`%s` is both read and written by a clause that XNACK may replay",
                       reg_name(analysis->findings->arena, first_conflict(clause), 1, HALF_BOTH))
                 : analysis_report(analysis, rule, at,
                                   "a store joins a clause of loads that XNACK may replay");
    finding_relate(analysis, finding,
                   (struct mention){clause->first, POSITION_NONE, "the clause starts here"});
    if (analysis->target->xnack == SETTING_ANY) {
        finding->severity = SEVERITY_WARNING;
        finding_note(analysis, finding, "the target id leaves XNACK open; `%s:xnack-` rules it out",
                     analysis->target->processor->name);
    }
    finding_fix(analysis, finding, FIX_INSERT, index, "s_nop 0");
}

static void extend(const struct analysis *analysis, struct clause *clause, uint32_t index)
{
    if (clause->length == 1) {
        *clause = (struct clause){.first = clause->first, .length = 1, .last_load = NO_INSN};
        add(analysis, clause, clause->first);
    }
    bool had_load = clause->last_load != NO_INSN;
    bool conflict = add(analysis, clause, index);
    clause->length++;
    if (had_load && (conflict || analysis_insn(analysis, index)->traits & (T_STORE | T_TO_LDS))) {
        report(analysis, clause, index, conflict);
        clause->first = index;
        clause->length = 1;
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

void check_soft_clauses(const struct analysis *analysis)
{
    if (analysis->target->xnack == SETTING_OFF)
        return;
    uint64_t vmem = target_in(analysis->target, vmem_clause_rule.families) ? T_VMEM : 0;
    uint64_t kind = 0;
    struct clause clause = {0};
    for (uint32_t index = analysis->function->first; index < analysis->function->end; index++) {
        const struct insn *insn = analysis_insn(analysis, index);
        if (insn->traits & kind && falls_into(analysis->program, index)) {
            extend(analysis, &clause, index);
        } else if (insn->op == OP_UNREAD || !(insn->traits & T_PSEUDO)) {
            kind = insn->traits & vmem ? vmem : insn->traits & T_SMEM;
            clause.first = index;
            clause.length = 1;
        }
    }
}
