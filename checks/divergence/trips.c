/* Every register starts as it was when the lane left, and the loop then runs on without the lane.
 * A mask that is merged under EXEC comes round as itself. A counter comes round as something that
 * was computed from it, and so meets its own original where the loop was cut. */
#include "checks/divergence/trips.h"

#include "model/semantics/operation.h"

struct trip_solver {
    struct trips *trips;
    struct arena *arena;
    uint64_t work;
};

static struct trip_value of_kind(enum trip_kind kind, uint32_t cause)
{
    return (struct trip_value){kind, .cause = cause};
}

static bool is_computed(struct trip_value value)
{
    return value.kind == TRIP_COMPUTED || (value.kind == TRIP_ORIGINAL && value.offset);
}

static bool is_carried(struct trip_value value)
{
    return value.kind == TRIP_KEPT || (value.kind == TRIP_ORIGINAL && !value.offset);
}

/* The later kind, without its claim to be one register's. */
static struct trip_value blend(struct trip_value a, struct trip_value b)
{
    bool takes_b = is_computed(b) ? a.kind < TRIP_COMPUTED && !is_computed(a)
                                  : b.kind > (is_computed(a) ? TRIP_COMPUTED : a.kind);
    struct trip_value later = takes_b ? b : a;
    if (later.kind == TRIP_ORIGINAL)
        later.kind = later.offset ? TRIP_COMPUTED : TRIP_KEPT;
    return of_kind(later.kind, later.cause);
}

static struct trip_value join(struct trip_value a, struct trip_value b)
{
    struct trip_value joined = a;
    if (a.kind != b.kind || a.reg != b.reg || a.offset != b.offset)
        joined = blend(a, b);
    if ((is_computed(a) && is_carried(b)) || (is_carried(a) && is_computed(b)))
        joined.kind = TRIP_ADVANCED;
    joined.bit = a.bit == b.bit ? a.bit : BIT_UNKNOWN;
    return joined;
}

static struct trip_value computed_from(struct trip_value sources, uint32_t index)
{
    if (sources.kind == TRIP_OVERWRITTEN)
        return of_kind(TRIP_WHOLE_WAVE, index);
    return sources.kind == TRIP_KEPT ? of_kind(TRIP_COMPUTED, index) : sources;
}

static struct trip_value logic_of(const struct trips *trips, const struct mask_op *op,
                                  unsigned half, uint32_t index)
{
    struct trip_value inputs[MASK_INPUTS] = {0}, result = {0}, alone = {0};
    unsigned table = op->table, reads = 0;
    bool by_exec = false, is_arithmetic = false;
    for (unsigned i = 0; i < MASK_INPUTS; i++) {
        if (op->inputs[i] < FOLLOWED_REGS)
            inputs[i] = trips->values[op->inputs[i] + (op->inputs[i] == REG_SCC ? 0 : half)];
        if (inputs[i].bit != BIT_UNKNOWN) {
            by_exec |= inputs[i].kind == TRIP_OVERWRITTEN;
            table = table_given(table, i, inputs[i].bit == BIT_SET);
        }
    }
    for (unsigned i = 0; i < MASK_INPUTS; i++) {
        if (!table_reads(table, i))
            continue;
        reads++;
        alone = table == table_of_input(i) ? inputs[i] : blend(inputs[i], inputs[i]);
        /* A flag that is toggled in place is a counter of one bit. */
        if (table == (TABLE_ALL & ~table_of_input(i)) && op->inputs[i] == op->result &&
            inputs[i].kind == TRIP_ORIGINAL && inputs[i].reg == op->result + half)
            alone = (struct trip_value){TRIP_ORIGINAL, .reg = inputs[i].reg,
                                        .offset = ~inputs[i].offset, .cause = index};
        result = blend(result, inputs[i]);
        is_arithmetic |= op->inputs[i] == MASK_NUMBER;
    }
    if (is_arithmetic)
        return computed_from(result, index);
    result = reads == 1 ? alone : result;
    /* Only what the loop carries round can stand in for the bit that the lane had. */
    if (by_exec && result.kind == TRIP_INVARIANT)
        result = of_kind(TRIP_OVERWRITTEN, index);
    result.bit = table == 0 ? BIT_CLEAR : table == TABLE_ALL ? BIT_SET : BIT_UNKNOWN;
    return result;
}

static struct trip_value arithmetic_of(const struct trips *trips, const struct insn *insn,
                                       uint32_t index)
{
    struct trip_value sources = {0};
    if (insn->traits & T_VALU)
        return of_kind(index == trips->pick ? TRIP_PICKED : TRIP_WHOLE_WAVE, index);
    FOR_EACH_OPERAND(operand, trips->analysis->program, insn)
        for (unsigned i = 0; operand->read && operand->first < FOLLOWED_REGS && i < operand->count;
             i++)
            sources = blend(sources, trips->values[operand->first + i]);
    return computed_from(sources, index);
}

/* Code may move a pointer and move it back, as round a call. */
static void keep_offset(const struct trips *trips, uint32_t index, struct trip_value *result)
{
    const struct program *program = trips->analysis->program;
    const struct insn *insn = analysis_insn(trips->analysis, index);
    enum term term = scalar_term(insn);
    if (term != TERM_ADD && term != TERM_SUB)
        return;
    const struct operand *base = program_source(program, insn, 0);
    const struct operand *step = program_source(program, insn, 1);
    int32_t constant;
    if (!base || !step || !reg_is_scalar(base->first) || base->count != 1 ||
        trips->values[base->first].kind != TRIP_ORIGINAL ||
        !operand_constant(insn, *step, &constant))
        return;
    *result = trips->values[base->first];
    result->offset += term == TERM_ADD ? (uint32_t)constant : -(uint32_t)constant;
    result->cause = index;
}

static void run_mask_op(struct trips *trips, const struct mask_op *op, uint32_t index)
{
    for (unsigned half = 0; half < op->width; half++) {
        struct trip_value result = logic_of(trips, op, half, index);
        if (result.kind == TRIP_OVERWRITTEN && result.bit != BIT_UNKNOWN &&
            op->table != TABLE_FIRST)
            result.cause = index;
        if (op->saved != NO_REG) {
            trips->values[op->saved + half] = trips->values[REG_EXEC + half];
            trips->values[op->saved + half].cause = index;
        }
        if (op->copy != NO_REG)
            trips->values[op->copy + half] = result;
        trips->values[op->result + half] = result;
    }
}

static void run_insn(struct trips *trips, const struct insn *insn, uint32_t index)
{
    const struct analysis *analysis = trips->analysis;
    struct mask_op op;
    struct trip_value flag = arithmetic_of(trips, insn, index), result = flag;
    if (mask_op_of(analysis->program, analysis->target, insn, &op)) {
        run_mask_op(trips, &op, index);
        if (program_access(analysis->program, insn, true, REG_SCC, 1))
            trips->values[REG_SCC] = flag;
        return;
    }
    keep_offset(trips, index, &result);
    FOR_EACH_OPERAND(operand, analysis->program, insn)
        for (unsigned reg = operand->first;
             operand->written && reg < FOLLOWED_REGS && reg < operand->first + operand->count;
             reg++)
            trips->values[reg] = reg == REG_SCC ? flag : result;
}

static void run_from(struct trips *trips, const struct node *node, const struct trip_value *entry)
{
    const struct program *program = trips->analysis->program;
    for (unsigned i = 0; i < trips->count; i++)
        trips->values[trips->regs[i]] = entry[i];
    for (uint32_t index = node->first; index < node->end; index++) {
        const struct insn *insn = analysis_insn(trips->analysis, index);
        if (!trips->sits_out && trips->values[REG_EXEC].bit == BIT_CLEAR)
            trips->sits_out = is_lane_work(program, insn);
        if (insn->traits & T_WRITES_SCALAR || (insn->traits & (T_SALU | T_SOPP)) == T_SALU)
            run_insn(trips, insn, index);
    }
    for (unsigned i = 0; node->exit == EXIT_CALL && i < trips->count; i++)
        if (call_changes(program_convention(trips->analysis->program), trips->regs[i]))
            trips->values[trips->regs[i]] = of_kind(TRIP_WHOLE_WAVE, node->end - 1);
}

static size_t state_size(const struct trips *trips)
{
    return trips->count * sizeof(struct trip_value);
}

void trips_run(struct trips *trips, const struct node *node)
{
    run_from(trips, node, (struct trip_value *)(trips->entries + node->number * state_size(trips)));
}

static void start_root(void *self, const struct node *root)
{
    struct trips *trips = ((struct trip_solver *)self)->trips;
    for (unsigned i = 0; i < trips->count; i++) {
        unsigned reg = trips->regs[i];
        trips->values[reg] =
            bits_test(trips->lacking, reg)
                ? (struct trip_value){TRIP_OVERWRITTEN, BIT_CLEAR, .cause = root->first - 1}
                : (struct trip_value){TRIP_ORIGINAL, .reg = reg, .cause = NO_INSN};
    }
}

static bool run_node(void *self, const struct node *node, void *entry)
{
    struct trip_solver *solver = self;
    run_from(solver->trips, node, entry);
    solver->work += node->end - node->first + 1;
    arena_spend(solver->arena, node->end - node->first + 1);
    return true;
}

static bool join_entry(void *self, void *state, bool first_arrival)
{
    const struct trips *trips = ((struct trip_solver *)self)->trips;
    struct trip_value *entry = state;
    bool changed = first_arrival;
    for (unsigned i = 0; i < trips->count; i++) {
        struct trip_value arriving = trips->values[trips->regs[i]];
        struct trip_value joined = first_arrival ? arriving : join(entry[i], arriving);
        changed |= joined.kind != entry[i].kind || joined.bit != entry[i].bit;
        entry[i] = joined;
    }
    return changed;
}

uint64_t trips_solve(struct arena *arena, struct trips *trips)
{
    for (unsigned reg = 0; reg < FOLLOWED_REGS; reg++)
        if (bits_test(trips->written, reg))
            trips->regs[trips->count++] = reg;
    struct trip_solver solver = {trips, arena, 0};
    struct domain domain = {state_size(trips), start_root, run_node, .join = join_entry};
    trips->entries = solve_domain(arena, &trips->graph, &domain, &solver);
    return solver.work;
}
