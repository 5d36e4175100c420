/* Spare wait states, by trial: the hazard tables are run on from a shortened instruction, as far
 * as any hazard reaches. */
#include "checks/hazard/hazard.h"
#include "checks/placement.h"
#include "checks/slack/slack.h"
#include "checks/wait/wait_ctx.h"

enum {
    REACH = 24,         /* Wait states. No hazard on that clock is longer. */
    VALU_REACH = 17,    /* Likewise in VALU instructions, for a v_nop. */
    TRIAL_BUDGET = 512, /* Instructions and nodes; a trial that needs more fails. */
    NOT_TRIED = 255,
};

struct nop_trial {
    const struct analysis *analysis;
    struct dataflow spacing;
    struct arena *arena;
    bool counts_valus;
    bool counts_v_nops; /* In expert mode, a wait on va_vdst may. */
    int budget;
};

/* NOLINTNEXTLINE(misc-no-recursion): TRIAL_BUDGET bounds the depth */
static bool stays_clean(struct nop_trial *trial, const struct node *node, uint32_t first,
                        struct facts entry, unsigned reach)
{
    const struct graph *graph = trial->analysis->graph;
    uint32_t end = first;
    for (; end < node->end && reach && trial->budget-- > 0; end++) {
        const struct insn *insn = analysis_insn(trial->analysis, end);
        if (insn->op == OP_UNREAD)
            return false;
        reach -= trial->counts_valus ? !!(insn->traits & T_VALU) : takes_issue_slot(insn);
    }
    struct visit visit = run_part(trial->arena, &trial->spacing, node, entry, first, end);
    if (visit.found_fault || --trial->budget <= 0)
        return false;
    if (!reach)
        return true;
    for (uint32_t i = 0; i < node->successor_count; i++) {
        const struct node *next = &graph->nodes.items[graph_successors(graph, node)[i]];
        if (!stays_clean(trial, next, next->first, visit.exit, reach))
            return false;
    }
    return node->exit == EXIT_PLAIN && !runs_off_end(trial->analysis, node);
}

/* Accesses that would run into one group without it. They are replayed together under XNACK,
 * gfx1250's first must stand alone, and a wait may be there to order them. */
static bool parts_group(const struct analysis *analysis, const struct insn *insn)
{
    uint64_t before = insn[-1].traits;
    if (analysis->target->xnack == SETTING_OFF && !(insn->traits & T_WAIT) &&
        !target_in(analysis->target, GFX125))
        return false;
    return (before & T_VMEM && insn[1].traits & T_VMEM) || before & insn[1].traits & T_SMEM ||
           (before & (T_VMEM | T_SMEM) && needs_replays_over(insn + 1));
}

/* By a numeric offset, an s_clause, or a gfx10.1 branch whose offset must not be 0x3f. */
static bool is_counted(const struct analysis *analysis, uint32_t index)
{
    const struct insn *insn = analysis_insn(analysis, index);
    return (insn->marks | insn[1].marks) & MARK_PINNED ||
           (analysis_has_op(analysis, OP_S_CLAUSE) &&
            enclosing_clause(analysis->program, index) != NO_INSN) ||
           (target_in(analysis->target, GFX101) && insn[-1].traits & T_CONTROL);
}

/* Fixed sequences, and hazards that have a walk of their own. */
static bool is_in_sequence(const struct analysis *analysis, const struct insn *insn)
{
    const struct target *target = analysis->target;
    if (insn->op == OP_S_NOP)
        return insn[1].op == OP_S_SENDMSG || analysis_has_op(analysis, OP_DS_ALWAYS_GDS);
    bool is_prologue =
        target_in(target, GFX125) && (insn[-1].traits | insn[1].traits) & (T_UNCOUNTED | T_CACHE);
    return insn->op == OP_V_NOP && (is_prologue || analysis_has_op(analysis, OP_DS_ALWAYS_GDS) ||
                                    (target_in(target, GFX11) && target->wave == 64));
}

/* What the hazard tables do not know of. */
static bool is_fixed_in_place(const struct analysis *analysis, uint32_t index)
{
    const struct insn *insn = analysis_insn(analysis, index);
    if (index == analysis->function->first || index + 1 == analysis->function->end)
        return analysis->function->kind != FUNCTION_KERNEL;
    return parts_group(analysis, insn) || is_counted(analysis, index) ||
           is_in_sequence(analysis, insn);
}

/* Nops whose whole length a walk of its own counts: after exports, and after s_icache_inv. */
static bool has_counted_nops(const struct analysis *analysis)
{
    return (target_in(analysis->target, GFX115) && analysis->traits & T_EXPORT) ||
           analysis_has_op(analysis, OP_S_ICACHE_INV);
}

static unsigned spare_at(struct nop_trial *trial, const struct node *node, uint32_t index,
                         struct facts before)
{
    const struct insn *insn = analysis_insn(trial->analysis, index);
    unsigned states = wait_states_of(trial->analysis->target, insn);
    trial->counts_valus = insn->op == OP_V_NOP;
    unsigned kept =
        is_fixed_in_place(trial->analysis, index) || (trial->counts_valus && trial->counts_v_nops);
    for (; kept < states; kept++) {
        trial->budget = TRIAL_BUDGET;
        struct facts entry = spacing_after(trial->spacing.self, trial->arena, before, kept);
        if (stays_clean(trial, node, index + 1, entry,
                        trial->counts_valus ? VALU_REACH + REACH : REACH))
            break;
    }
    return states - kept;
}

bool sets_scheduling_mode(const struct analysis *analysis)
{
    if (!target_in(analysis->target, GFX12))
        return false;
    for (uint32_t index = analysis->function->first; index < analysis->function->end; index++) {
        const struct insn *insn = analysis_insn(analysis, index);
        if ((insn->op == OP_S_SETREG || insn->op == OP_S_SETREG_IMM32) &&
            hwreg_id(insn) == HWREG_SCHED_MODE)
            return true;
    }
    return false;
}

const uint8_t *spare_wait_states(const struct analysis *analysis)
{
    const struct function *function = analysis->function;
    const struct graph *graph = analysis->graph;
    uint8_t *spare = ARENA_NEW(analysis->scratch, uint8_t, function->end - function->first);
    if (has_counted_nops(analysis))
        return spare;
    memset(spare, NOT_TRIED, function->end - function->first);
    struct nop_trial trial = {analysis, spacing_dataflow(analysis),     analysis->scratch,
                              false,    sets_scheduling_mode(analysis), 0};
    const struct facts *entries = solve_quietly(analysis->scratch, graph, &trial.spacing);
    FOR_EACH(const struct node, node, &graph->nodes) {
        struct facts state = entries[node - graph->nodes.items];
        for (uint32_t index = node->first, done = index; index < node->end; index++) {
            const struct insn *insn = analysis_insn(analysis, index);
            if (!function_holds(function, index) ||
                !(insn->traits & T_WAIT || insn->op == OP_S_NOP || insn->op == OP_V_NOP))
                continue;
            state = run_part(trial.arena, &trial.spacing, node, state, done, index).exit;
            done = index;
            uint8_t *known = &spare[index - function->first];
            *known = (uint8_t)min_unsigned(*known, spare_at(&trial, node, index, state));
            arena_spend(analysis->scratch, TRIAL_BUDGET);
        }
    }
    for (uint32_t i = 0; i < function->end - function->first; i++)
        spare[i] = spare[i] == NOT_TRIED ? 0 : spare[i];
    return spare;
}

bool weakening_uncovers_hazard(const struct analysis *analysis, struct wait written,
                               struct wait weaker)
{
    uint32_t lost = events_of_wait(written) & ~events_of_wait(weaker);
    const struct rows *rows = rows_of(analysis);
    return lost && rows_cleared_by(rows, lost) & rows_relevant(rows, analysis);
}
