/* Spills, reloads and copies between the label that skips an arm and the restore of EXEC. They are
 * right where the other lanes have their value already, so each is judged by what else touches its
 * register or its slot. Compilers lay an arm out between its branch and that label, and "earlier"
 * and "later" are meant in that order. */
#include "checks/divergence/divergence.h"
#include "model/masks/lane_group.h"
#include "model/semantics/operation.h"

enum {
    MOST_JUDGED = 256, /* Of one function. Each costs a pass over it. */
};

struct join {
    const struct analysis *analysis;
    uint32_t branch, restore;
};

static const struct operand *moved_register(const struct program *program, const struct insn *insn)
{
    return program_operand(program, insn, insn->traits & T_STORE ? ROLE_DATA : ROLE_DST);
}

static unsigned slot_base(const struct program *program, const struct insn *insn)
{
    const struct operand *base =
        program_operand(program, insn, insn->traits & T_BUFFER ? ROLE_OFFSET : ROLE_BASE);
    return base ? base->first : REG_NULL;
}

static bool shares_slot(const struct program *program, const struct insn *a, const struct insn *b)
{
    const struct operand *of_a = moved_register(program, a), *of_b = moved_register(program, b);
    return of_a && of_b && slot_base(program, a) == slot_base(program, b) &&
           a->immediate < b->immediate + 4 * (int32_t)of_b->count &&
           b->immediate < a->immediate + 4 * (int32_t)of_a->count;
}

/* The last load or store, as `kind` says, of the same slot from `first` up to `end`; or NO_INSN. */
static uint32_t last_of_slot(const struct analysis *analysis, const struct insn *spill,
                             uint64_t kind, uint32_t first, uint32_t end)
{
    while (end-- > first) {
        const struct insn *other = analysis_insn(analysis, end);
        if (other->traits & kind && is_spill_or_reload(analysis->program, other) &&
            shares_slot(analysis->program, spill, other))
            return end;
    }
    return NO_INSN;
}

static uint32_t first_access(const struct analysis *analysis, struct operand operand, bool written,
                             uint32_t first, uint32_t end)
{
    for (; first < end; first++)
        if (program_access(analysis->program, analysis_insn(analysis, first), written,
                           operand.first, operand.count))
            return first;
    return NO_INSN;
}

static uint32_t read_after(const struct join *join, struct operand operand)
{
    uint32_t end = join->analysis->function->end;
    uint32_t write = first_access(join->analysis, operand, true, join->restore, end);
    return first_access(join->analysis, operand, false, join->restore,
                        write == NO_INSN ? end : write + 1);
}

/* Each of these three returns a later instruction that finds the other lanes without their value,
 * or NO_INSN. */
static uint32_t judge_spill(const struct join *join, uint32_t index)
{
    const struct analysis *analysis = join->analysis;
    const struct insn *insn = analysis_insn(analysis, index);
    if (last_of_slot(analysis, insn, T_STORE, analysis->function->first, index) != NO_INSN)
        return NO_INSN;
    uint32_t reload = last_of_slot(analysis, insn, T_LOAD, join->restore, analysis->function->end);
    return reload != NO_INSN &&
                   last_of_slot(analysis, insn, T_STORE, join->restore, reload) == NO_INSN
               ? reload
               : NO_INSN;
}

static uint32_t judge_reload(const struct join *join, uint32_t index)
{
    const struct analysis *analysis = join->analysis;
    const struct insn *insn = analysis_insn(analysis, index);
    uint32_t spill = last_of_slot(analysis, insn, T_STORE, analysis->function->first, index);
    if (spill > join->branch)
        return NO_INSN;
    struct operand result = *moved_register(analysis->program, insn);
    bool others_keep_it =
        moved_register(analysis->program, analysis_insn(analysis, spill))->first == result.first &&
        first_access(analysis, result, true, spill, join->branch) == NO_INSN;
    return others_keep_it ? NO_INSN : read_after(join, result);
}

static uint32_t judge_copy(const struct join *join, uint32_t index)
{
    const struct analysis *analysis = join->analysis;
    struct operation operations[MAX_OPERATIONS];
    const struct operation *copy = operations;
    uint32_t first = analysis->function->first;
    if (!operations_of(analysis->program, analysis_insn(analysis, index), operations) ||
        !operation_moves(copy) || !reg_is_vector(copy->sources[0]->first) ||
        first_access(analysis, *copy->sources[0], true, join->branch, index) != NO_INSN ||
        first_access(analysis, *copy->result, true, first, index) != NO_INSN ||
        first_access(analysis, *copy->result, false, first, index) != NO_INSN)
        return NO_INSN;
    return read_after(join, *copy->result);
}

static bool check_move(const struct join *join, uint32_t index)
{
    const struct analysis *analysis = join->analysis;
    const struct insn *insn = analysis_insn(analysis, index);
    bool copies = !is_spill_or_reload(analysis->program, insn), stores = insn->traits & T_STORE;
    uint32_t use = (copies ? judge_copy : stores ? judge_spill : judge_reload)(join, index);
    if (use == NO_INSN || !analysis_fault(analysis, &(struct visit){.reporting = true}))
        return false;
    struct finding *finding = analysis_report(
        analysis, &spill_before_join_rule, whole_insn(index, "only the branch's lanes are active"),
        "this %s comes before EXEC is restored, so it misses the lanes that skipped the branch",
        copies   ? "copy"
        : stores ? "spill"
                 : "reload");
    finding_relate(analysis, finding,
                   whole_insn(join->branch, "skips to here with no lane active"));
    finding_relate(analysis, finding, whole_insn(join->restore, "the lanes rejoin here"));
    finding_relate(analysis, finding, whole_insn(use, "the value is used here"));
    return !finding->accepted;
}

/* The node's first write of EXEC, if that brings lanes back; or NO_INSN. Where EXEC is empty on all
 * paths, another rule speaks. */
static uint32_t restore_in(const struct masks *masks, const struct node *node)
{
    struct mask_cursor cursor;
    mask_cursor_enter(&cursor, masks, node);
    if (mask_is_empty(&cursor.state, MASK_EXEC))
        return NO_INSN;
    struct lane_group skipped = group_outside(group_of_all(), MASK_EXEC);
    for (const struct mask_step *step = cursor.step; step < cursor.end; step++) {
        skipped = group_after(skipped, step);
        if (step->result == MASK_EXEC)
            return group_is_inactive(skipped) ? NO_INSN : step->insn;
    }
    return NO_INSN;
}

/* It sets every lane for a while, and keeps EXEC to go back to. */
static bool starts_whole_wave(const struct analysis *analysis, uint32_t index)
{
    struct mask_op op;
    return mask_op_of(analysis->program, analysis->target, analysis_insn(analysis, index), &op) &&
           op.saved != NO_REG && op.table == TABLE_ALL;
}

void check_early_spills(const struct analysis *analysis, const struct masks *masks)
{
    const struct graph *graph = &masks->graph;
    uint64_t *seen = ARENA_NEW(analysis->scratch, uint64_t, WORDS_FOR(graph->nodes.count));
    unsigned judged = 0;
    FOR_EACH(const struct node, node, &graph->nodes) {
        for (uint32_t i = 0; i < node->successor_count; i++) {
            const struct node *next = &graph->nodes.items[graph_successors(graph, node)[i]];
            if (bits_test(seen, next->number) || next->first <= node->end ||
                mask_empty_on(masks, node, next) != MASK_EXEC ||
                !function_holds(analysis->function, node->end - 1) ||
                !function_holds(analysis->function, next->first))
                continue;
            bits_set(seen, next->number);
            uint32_t index = next_lane_work(analysis->program, next, next->first);
            struct join join = {analysis, node->end - 1,
                                index == NO_INSN ? NO_INSN : restore_in(masks, next)};
            if (join.restore == NO_INSN || inverts_exec(analysis, join.restore) ||
                starts_whole_wave(analysis, join.restore))
                continue;
            while (index < join.restore && judged++ < MOST_JUDGED && !check_move(&join, index))
                index = next_lane_work(analysis->program, next, index + 1);
        }
    }
}
