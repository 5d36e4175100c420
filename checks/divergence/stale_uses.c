/* Follows stale registers from the end of their loop, through scalar instructions, to a use by
 * lanes that have rejoined. A fact's key is twice a register, its value an enum staleness, and its
 * origin a place in the list of stale registers. */
#include "base/search.h"
#include "checks/divergence/divergence.h"
#include "model/semantics/operation.h"

/* Another path from the loop has put something else in the register. Compilers leave a register as
 * it is on a path where its value does not matter, so its use then shows nothing. */
#define REPLACED (LACKS_LANE << 1)

struct taint {
    unsigned staleness;
    uint32_t origin;
};

struct use_check {
    const struct analysis *analysis;
    stale_regs stale;
    struct visit *visit;
    struct taint regs[FOLLOWED_REGS];
};

static void add_taint(struct taint *into, struct taint other)
{
    if (other.staleness & REPLACED)
        return;
    if (!(into->staleness & STALE))
        into->origin = other.origin;
    into->staleness |= other.staleness;
}

static void put_taint(struct use_check *check, unsigned reg, struct taint taint)
{
    struct taint old = check->regs[reg];
    if (!(taint.staleness & STALE) && old.staleness & (STALE | REPLACED))
        taint = (struct taint){taint.staleness | REPLACED, old.origin};
    check->regs[reg] = taint;
}

static bool has_rejoined(const struct use_check *check)
{
    return !(check->regs[REG_EXEC].staleness & LACKS_LANE);
}

static void report(const struct use_check *check, const struct rule *rule, uint32_t index,
                   struct operand operand, const struct stale_reg *stale)
{
    const struct analysis *analysis = check->analysis;
    bool is_mask = rule == &mask_after_loop_rule;
    const char *name = reg_name(analysis->findings->arena, operand.first, operand.count, HALF_BOTH);
    struct finding *finding = analysis_report(
        analysis, rule, (struct mention){index, operand.position, "used after the loop"},
        is_mask ? "`%s` has lost the bits of the lanes that left the loop before its last trip"
                : "`%s` comes from the loop's last trip, even for lanes that left before it",
        name);
    finding_relate(analysis, finding,
                   whole_insn(stale->cause, is_mask ? "each trip overwrites the whole mask"
                                                    : "changes on each trip"));
    finding_relate(analysis, finding,
                   whole_insn(stale->branch, "the loop runs until its last lane leaves"));
    finding_note(analysis, finding,
                 is_mask ? "merge it under EXEC in the loop, as `(old & ~exec) | new`"
                         : "copy it to a VGPR inside the loop, and use the copy here");
}

/* Between the `s_or_saveexec` and the `s_xor` that lead to its second arm, LLVM copies the results
 * of the first. They are undefined if that one was skipped. */
static bool is_between_arms(const struct use_check *check, uint32_t index)
{
    const struct analysis *analysis = check->analysis;
    const struct node *node = check->visit->node;
    uint32_t after = index, next = index;
    while (after > node->first && index - after < LONGEST_COPY_RUN &&
           !(analysis_insn(analysis, after - 1)->traits & T_WRITES_EXEC))
        after--;
    while (next < node->end && next - index < LONGEST_COPY_RUN &&
           !(analysis_insn(analysis, next)->traits & T_WRITES_EXEC))
        next++;
    struct mask_op op;
    return after > node->first && next < node->end &&
           scalar_term(analysis_insn(analysis, next)) == TERM_XOR &&
           analysis_insn(analysis, next)->traits & T_WRITES_EXEC &&
           mask_op_of(analysis->program, analysis->target, analysis_insn(analysis, after - 1),
                      &op) &&
           op.saved != NO_REG && op.table == (TABLE_FIRST | TABLE_SECOND);
}

/* Each write in the loop gets one finding on a path. */
static void check_use(struct use_check *check, uint32_t index, struct operand operand)
{
    const struct insn *insn = analysis_insn(check->analysis, index);
    /* Packed and 64-bit sources may leave their upper half undefined. */
    unsigned count = insn->traits & T_VALU ? 1 : operand.count;
    struct taint taint = {0};
    for (unsigned i = 0; i < count; i++)
        add_taint(&taint, check->regs[operand.first + i]);
    /* A mask that is taken for a number is counted on purpose, or stands for an undefined value. */
    if (insn->traits & T_VALU && operand.role != ROLE_MASK_IN)
        taint.staleness &= ~STALE_MASK;
    if (!(taint.staleness & STALE) || is_between_arms(check, index))
        return;
    const struct rule *rule =
        taint.staleness & STALE_MASK ? &mask_after_loop_rule : &scalar_after_loop_rule;
    const struct stale_reg *stale = check->stale.items;
    if (analysis_fault(check->analysis, check->visit))
        report(check, rule, index, operand, &stale[taint.origin]);
    for (unsigned reg = 0; !analysis_accepts(check->analysis, rule, index) && reg < FOLLOWED_REGS;
         reg++)
        if (stale[check->regs[reg].origin].cause == stale[taint.origin].cause)
            check->regs[reg].staleness &= ~STALE;
}

static void check_sources(struct use_check *check, uint32_t index)
{
    FOR_EACH_OPERAND(operand, check->analysis->program, analysis_insn(check->analysis, index))
        if (operand->read && reg_is_scalar(operand->first) && operand->first != REG_EXEC)
            check_use(check, index, *operand);
}

/* Once it has rejoined, the lane is taken to be active. So a merge under EXEC replaces its bit. */
static struct taint logic_of(const struct use_check *check, const struct mask_op *op, unsigned half)
{
    struct taint inputs[MASK_INPUTS] = {0}, result = {0};
    unsigned table = op->table;
    for (unsigned i = 0; i < MASK_INPUTS; i++) {
        if (op->inputs[i] == REG_EXEC)
            table = table_given(table, i, has_rejoined(check));
        else if (op->inputs[i] < FOLLOWED_REGS)
            inputs[i] = check->regs[op->inputs[i] + (op->inputs[i] == REG_SCC ? 0 : half)];
    }
    unsigned bit = table;
    for (unsigned i = 0; i < MASK_INPUTS; i++) {
        if (table_reads(table, i))
            add_taint(&result, inputs[i]);
        if (inputs[i].staleness & LACKS_LANE)
            bit = table_given(bit, i, false);
    }
    result.staleness &= STALE;
    if (!bit && (result.staleness || !has_rejoined(check)))
        result.staleness |= LACKS_LANE;
    return result;
}

static void run_mask_op(struct use_check *check, uint32_t index, const struct mask_op *op)
{
    const struct program *program = check->analysis->program;
    struct taint results[2] = {0};
    for (unsigned half = 0; half < op->width; half++)
        results[half] = logic_of(check, op, half);
    /* A restore from a stale mask matters only if some work runs under it. */
    if (op->result == REG_EXEC && results[0].staleness & STALE &&
        (has_rejoined(check) ||
         next_lane_work(program, check->visit->node, index + 1) != NO_INSN)) {
        check_sources(check, index);
        results[0].staleness = 0;
    }
    for (unsigned half = 0; half < op->width; half++) {
        if (op->saved != NO_REG)
            put_taint(check, op->saved + half, check->regs[REG_EXEC + half]);
        if (op->copy != NO_REG)
            put_taint(check, op->copy + half, results[half]);
        put_taint(check, op->result + half, results[half]);
        check->regs[REG_EXEC + half].staleness &= ~STALE;
    }
    if (program_access(program, analysis_insn(check->analysis, index), true, REG_SCC, 1))
        check->regs[REG_SCC] = (struct taint){results[0].staleness & STALE, results[0].origin};
}

/* As in check_use, a mask that is taken for a number is no longer stale. */
static void run_arithmetic(struct use_check *check, const struct insn *insn)
{
    struct taint result = {0};
    for (unsigned writing = insn->traits & T_VALU ? 1 : 0; writing < 2; writing++) {
        FOR_EACH_OPERAND(operand, check->analysis->program, insn) {
            for (unsigned i = 0; operand->first < FOLLOWED_REGS && i < operand->count; i++) {
                if (writing && operand->written)
                    put_taint(check, operand->first + i, result);
                else if (!writing && operand->read)
                    add_taint(&result, check->regs[operand->first + i]);
            }
        }
        result.staleness &= STALE_ADVANCED | STALE_PICKED;
    }
}

static void run_insn(struct use_check *check, uint32_t index)
{
    const struct analysis *analysis = check->analysis;
    const struct insn *insn = analysis_insn(analysis, index);
    bool tests_mask = (insn->op == OP_S_CBRANCH_VCCZ || insn->op == OP_S_CBRANCH_VCCNZ) &&
                      check->regs[REG_VCC].staleness & STALE_MASK;
    struct mask_op op;
    if (has_rejoined(check) && (tests_mask || is_lane_work(analysis->program, insn)))
        check_sources(check, index);
    if (writes_unnamed_scalars(insn))
        memset(check->regs, 0, sizeof check->regs);
    else if (mask_op_of(analysis->program, analysis->target, insn, &op))
        run_mask_op(check, index, &op);
    else
        run_arithmetic(check, insn);
}

/* What an outer loop takes back to its head is mostly undefined there, so it is dropped. */
static void load_facts(struct use_check *check)
{
    memset(check->regs, 0, sizeof check->regs);
    FOR_EACH(const struct fact, fact, &check->visit->entry) {
        struct taint *taint = &check->regs[(fact->key & ~FACT_KIND) / 2];
        if (fact->value == LACKS_LANE)
            taint->staleness |= LACKS_LANE;
        else if (check->stale.items[fact->origin].node <= check->visit->node->origin)
            *taint = (struct taint){fact->value, fact->origin};
    }
}

/* LACKS_LANE has a fact of its own, since it blames nothing. */
static void save_facts(const struct use_check *check)
{
    for (unsigned reg = 0; reg < FOLLOWED_REGS; reg++) {
        struct taint taint = check->regs[reg];
        if (check->visit->node->exit == EXIT_CALL &&
            call_changes(program_convention(check->analysis->program), reg))
            continue;
        if (taint.staleness & ~LACKS_LANE)
            visit_keep(check->visit, FACT_ANY | 2 * reg, taint.staleness & ~LACKS_LANE,
                       taint.origin);
        if (taint.staleness & LACKS_LANE)
            visit_keep(check->visit, FACT_ANY | (2 * reg + 1), LACKS_LANE, NO_INSN);
    }
}

static void run_node(void *self, struct visit *visit)
{
    struct use_check *check = self;
    const struct node *node = visit->node;
    const struct stale_reg *stale = check->stale.items;
    uint32_t at;
    BISECT(at, check->stale.count, stale[at].node < node->origin);
    if (!visit->entry.count && (at == check->stale.count || stale[at].node != node->origin))
        return;
    check->visit = visit;
    load_facts(check);
    for (; at < check->stale.count && stale[at].node == node->origin; at++)
        check->regs[stale[at].reg] = (struct taint){stale[at].staleness, at};
    for (uint32_t index = node->first; index < node->end; index++)
        run_insn(check, index);
    save_facts(check);
}

void check_stale_uses(const struct analysis *analysis, stale_regs stale)
{
    struct use_check check = {analysis, .stale = stale};
    if (stale.count)
        solve(analysis->scratch, analysis->graph,
              &(struct dataflow){.run = run_node, .self = &check});
}
