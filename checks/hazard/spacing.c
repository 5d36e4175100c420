/* Runs the hazard tables. Each first instruction leaves a trace in its row, which ages on the
 * row's clock; paths join by the youngest trace, so the shortest path decides.
 *
 * Nearly every instruction is a first in several rows, and nearly every trace expires unseen. So in
 * deferrable rows a first is only noted, and leaves its traces when a second or the node's end
 * comes within reach of it. */
#include "checks/hazard/hazard.h"

enum {
    MAX_AGE = 254,
    SIDE_AGE_BITS = 6, /* Of a trace's variant. */
};

struct trace {
    unsigned reg : 11;
    unsigned count : 6;
    unsigned variant : 6; /* Keeps apart first instructions that need different distances. */
    unsigned armed : 1;   /* The row's `between` has been seen, or it has none. */
    uint32_t born, side_born;
    uint32_t origin;
};

typedef VECTOR(struct trace) traces;

struct deferred {
    uint64_t rows;
    uint32_t index, born;
};

struct spacing {
    const struct analysis *analysis;
    struct rows *rows;
    uint64_t at_stake;
    struct visit *visit;
    traces traces[MAX_ROWS];
    uint64_t live; /* Rows that have traces, if only expired ones. */
    uint32_t now[CLOCK_COUNT];
    struct deferred deferred[MAX_DEFERRED_DISTANCE]; /* A ring of the latest. */
    uint32_t deferred_count;
    uint64_t deferred_rows; /* May hold more rows than the ring does. */
};

struct worst {
    struct encounter encounter;
    unsigned row, distance;
    struct trace *trace;
};

static unsigned variant_of(const struct program *program, const struct hazard *hazard,
                           const struct insn *insn)
{
    if (!hazard->distance_of)
        return 0;
    if (hazard->by_opcode)
        return insn->mnemonic % 64U;
    if (insn->traits & (T_MFMA | T_WMMA)) /* Passes are even, and at most 16. */
        return insn->passes / 2U | (insn->traits & T_XDL ? 16 : 0) |
               (insn->traits & (T_DGEMM | T_SPARSE) ? 32 : 0);
    if (insn->op == OP_S_SETREG || insn->op == OP_S_SETREG_IMM32)
        return hwreg_id(insn);
    if (insn->traits & T_BUFFER) {
        const struct operand *offset = program_operand(program, insn, ROLE_OFFSET);
        return offset && offset->count;
    }
    return !!(insn->traits & (T_TRANS | T_COMPARE));
}

static void expire(struct spacing *spacing, unsigned row)
{
    const struct hazard *hazard = spacing->rows->hazards[row];
    traces *list = &spacing->traces[row];
    uint32_t kept = 0;
    FOR_EACH(const struct trace, trace, list)
        if (spacing->now[hazard->clock] - trace->born < hazard->distance)
            list->items[kept++] = *trace;
    list->count = kept;
    if (!kept)
        spacing->live &= ~BIT(row);
}

static void clear_rows(struct spacing *spacing, uint64_t rows)
{
    FOR_EACH_BIT(row, rows & spacing->live)
        spacing->traces[row].count = 0;
    spacing->live &= ~rows;
}

static void clear_all(struct spacing *spacing)
{
    clear_rows(spacing, UINT64_MAX);
    spacing->deferred_count = 0;
    spacing->deferred_rows = 0;
}

static void push(struct spacing *spacing, unsigned row, struct trace trace)
{
    traces *list = &spacing->traces[row];
    if (list->count == list->capacity) {
        expire(spacing, row);
        VECTOR_RESERVE(spacing->visit->arena, list, list->count + 8);
    }
    list->items[list->count++] = trace;
    spacing->live |= BIT(row);
}

/* Cuts a range of registers out of the row's traces. */
static void supersede(struct spacing *spacing, unsigned row, unsigned reg, unsigned end)
{
    traces *list = &spacing->traces[row];
    expire(spacing, row);
    VECTOR_RESERVE(spacing->visit->arena, list, list->count);
    for (uint32_t i = list->count; i-- > 0;) {
        struct trace old = list->items[i];
        unsigned old_end = (unsigned)old.reg + old.count;
        if (old_end <= reg || end <= old.reg)
            continue;
        list->items[i] = list->items[--list->count];
        if (old.reg < reg) {
            list->items[list->count] = old;
            list->items[list->count++].count = reg - old.reg;
        }
        if (end < old_end) {
            old.reg = end;
            old.count = old_end - end;
            list->items[list->count++] = old;
        }
    }
}

/* Where no clock expires traces, a repeated one takes the place of the older. */
static void push_once(struct spacing *spacing, unsigned row, struct trace trace)
{
    FOR_EACH(struct trace, old, &spacing->traces[row]) {
        if (old->reg == trace.reg && old->count == trace.count && old->variant == trace.variant &&
            old->armed == trace.armed) {
            *old = trace;
            return;
        }
    }
    push(spacing, row, trace);
}

static struct trace new_trace(const struct spacing *spacing, const struct hazard *hazard,
                              uint32_t origin, unsigned age)
{
    return (struct trace){.armed = hazard->unless_between || !has_between(hazard),
                          .born = spacing->now[hazard->clock] - age,
                          .side_born = spacing->now[hazard->side_clock] - age,
                          .origin = origin};
}

static void leave_traces(struct spacing *spacing, unsigned row, uint32_t index, unsigned age)
{
    const struct analysis *analysis = spacing->analysis;
    const struct hazard *hazard = spacing->rows->hazards[row];
    const struct insn *insn = analysis_insn(analysis, index);
    if (hazard->first.also && !hazard->first.also(analysis, insn))
        return;
    struct trace trace = new_trace(spacing, hazard, index, age);
    unsigned variant = variant_of(analysis->program, hazard, insn);
    trace.variant = variant;
    if (!hazard->first.pick.access) {
        push_once(spacing, row, trace);
        return;
    }
    FOR_EACH_OPERAND(operand, analysis->program, insn) {
        if (!pick_takes(hazard->first.pick, *operand))
            continue;
        trace.reg = operand->first;
        trace.count = operand->count;
        trace.variant = variant | (HALF_BOTH - operand->halves) << 4;
        if (hazard->superseded)
            supersede(spacing, row, trace.reg, (unsigned)trace.reg + trace.count);
        (hazard->clock == CLOCK_WAIT_STATES ? push : push_once)(spacing, row, trace);
    }
}

static struct deferred *nth_latest(struct spacing *spacing, uint32_t nth)
{
    return &spacing->deferred[(spacing->deferred_count - 1 - nth) % MAX_DEFERRED_DISTANCE];
}

/* Leaves the traces that were put off in those rows and have not expired, oldest first. */
static void catch_up(struct spacing *spacing, uint64_t rows)
{
    uint32_t now = spacing->now[CLOCK_WAIT_STATES];
    unsigned kept = min_unsigned(spacing->deferred_count, MAX_DEFERRED_DISTANCE);
    FOR_EACH_BIT(row, rows & spacing->deferred_rows) {
        unsigned distance = spacing->rows->hazards[row]->distance, count = 0;
        while (count < kept && now - nth_latest(spacing, count)->born < distance)
            count++;
        while (count--) {
            struct deferred *first = nth_latest(spacing, count);
            if (first->rows & BIT(row))
                leave_traces(spacing, row, first->index, now - first->born);
            first->rows &= ~BIT(row);
        }
    }
    spacing->deferred_rows &= ~rows;
}

/* Errors come before warnings, then whatever lacks most. */
static unsigned urgency(const struct spacing *spacing, const struct worst *candidate)
{
    return (spacing->rows->rules[candidate->row]->severity == SEVERITY_ERROR ? 256 : 0) +
           candidate->distance - candidate->encounter.age;
}

static bool shares_register(const struct spacing *spacing, const struct hazard *hazard,
                            const struct trace *trace, struct operand operand)
{
    const struct analysis *analysis = spacing->analysis;
    if (!operand_covers(operand, trace->reg, trace->count))
        return false;
    if (operand.halves == HALF_BOTH)
        return true;
    FOR_EACH_OPERAND(earlier, analysis->program, analysis_insn(analysis, trace->origin))
        if (pick_takes(hazard->first.pick, *earlier) &&
            operand_covers(*earlier, operand.first, 1) && earlier->halves & operand.halves)
            return true;
    return false;
}

static void weigh(struct spacing *spacing, unsigned row, uint32_t index, struct operand operand,
                  struct worst *worst)
{
    const struct analysis *analysis = spacing->analysis;
    const struct hazard *hazard = spacing->rows->hazards[row];
    FOR_EACH(struct trace, trace, &spacing->traces[row]) {
        if (!trace->armed ||
            (operand.count && trace->count && !shares_register(spacing, hazard, trace, operand)))
            continue;
        struct worst candidate = {
            {analysis, hazard,
             trace->origin == NO_INSN ? NULL : analysis_insn(analysis, trace->origin),
             analysis_insn(analysis, index), trace->origin, index, operand, trace->reg,
             trace->count, spacing->now[hazard->clock] - trace->born,
             spacing->now[hazard->side_clock] - trace->side_born},
            row,
            hazard->distance,
            trace};
        if (hazard->distance_of)
            candidate.distance = hazard->distance_of(&candidate.encounter);
        if (candidate.encounter.age < candidate.distance &&
            (!worst->trace || urgency(spacing, &candidate) > urgency(spacing, worst)))
            *worst = candidate;
    }
}

static bool find_worst(struct spacing *spacing, uint64_t rows, uint32_t index, struct worst *worst)
{
    const struct analysis *analysis = spacing->analysis;
    const struct insn *insn = analysis_insn(analysis, index);
    worst->trace = NULL;
    FOR_EACH_BIT(row, rows & spacing->live) {
        const struct side *second = &spacing->rows->hazards[row]->second;
        expire(spacing, row);
        if (!(spacing->live & BIT(row)) || (second->also && !second->also(analysis, insn)))
            continue;
        if (!second->pick.access) {
            weigh(spacing, row, index, (struct operand){.position = POSITION_NONE}, worst);
            continue;
        }
        FOR_EACH_OPERAND(operand, analysis->program, insn)
            if (pick_takes(second->pick, *operand))
                weigh(spacing, row, index, *operand, worst);
    }
    return worst->trace;
}

static void assume_remedy(struct spacing *spacing, const struct worst *worst)
{
    enum remedy remedy = worst->encounter.hazard->remedy;
    unsigned lacking = worst->distance - worst->encounter.age;
    bool spaces = remedy == REMEDY_S_NOP || remedy == REMEDY_V_NOP;
    if (remedy == REMEDY_V_NOP) {
        spacing->now[CLOCK_VALU] += lacking;
        spacing->now[CLOCK_OTHER_VALU] += lacking;
    }
    spacing->now[CLOCK_WAIT_STATES] += spaces ? lacking : remedy != REMEDY_OWN_VA_VDST;
    worst->trace->armed = false;
    clear_rows(spacing, rows_cleared_by(spacing->rows, remedy_events(remedy)));
}

static void check_second(struct spacing *spacing, uint64_t rows, uint32_t index)
{
    struct worst worst;
    for (bool first_finding = true; find_worst(spacing, rows, index, &worst);
         first_finding = false) {
        const struct rule *rule = spacing->rows->rules[worst.row];
        if (analysis_fault(spacing->analysis, spacing->visit))
            report_encounter(rule, &worst.encounter, worst.distance, first_finding);
        rows &= ~BIT(worst.row);
        if (analysis_accepts(spacing->analysis, rule, index))
            continue;
        /* A warning may go unheeded, so it must not hide an error further on with its fix. */
        if (rule->severity == SEVERITY_ERROR)
            assume_remedy(spacing, &worst);
        else
            worst.trace->armed = false;
    }
}

static void come_between(struct spacing *spacing, unsigned row, const struct insn *insn)
{
    const struct hazard *hazard = spacing->rows->hazards[row];
    FOR_EACH(struct trace, trace, &spacing->traces[row]) {
        bool concerns = !hazard->between.pick.access;
        FOR_EACH_OPERAND(operand, spacing->analysis->program, insn)
            concerns |= pick_takes(hazard->between.pick, *operand) &&
                        operand->first <= trace->reg &&
                        trace->reg + trace->count <= operand->first + operand->count;
        if (concerns)
            trace->armed = !hazard->unless_between;
    }
}

static void step(struct spacing *spacing, uint32_t index, const struct insn *insn)
{
    struct rows *rows = spacing->rows;
    const struct cast *cast = rows_cast(rows, insn);
    uint64_t clears = cast->clears;
    if (cast->may_clear & spacing->live) {
        uint32_t events = events_of(&rows->counters, rows->program, insn);
        clear_rows(spacing, rows_cleared_by(rows, events & EVENT_WAITS));
        clears = rows_cleared_by(rows, events);
    }
    if (cast->second & spacing->deferred_rows)
        catch_up(spacing, cast->second);
    if (cast->second & spacing->live)
        check_second(spacing, cast->second, index);
    clear_rows(spacing, clears);
    for (unsigned clock = 0; clock < CLOCK_COUNT; clock++)
        spacing->now[clock] += cast->ticks[clock];
    if (insn->op == OP_S_NOP)
        spacing->now[CLOCK_WAIT_STATES] += wait_states_of(spacing->analysis->target, insn) - 1;
    FOR_EACH_BIT(row, cast->between & spacing->live)
        come_between(spacing, row, insn);

    uint64_t first = cast->first & spacing->at_stake;
    FOR_EACH_BIT(row, first & ~rows->deferrable)
        leave_traces(spacing, row, index, 0);
    spacing->deferred_count++;
    *nth_latest(spacing, 0) =
        (struct deferred){first & rows->deferrable, index, spacing->now[CLOCK_WAIT_STATES]};
    spacing->deferred_rows |= first & rows->deferrable;
}

static void load_state(struct spacing *spacing, struct visit *visit)
{
    spacing->visit = visit;
    clear_all(spacing);
    FOR_EACH(const struct fact, fact, &visit->entry) {
        unsigned row = fact->key >> 24;
        const struct hazard *hazard = spacing->rows->hazards[row];
        push(spacing, row,
             (struct trace){fact->key >> 13, fact->key >> 7, fact->key >> 1, fact->key,
                            spacing->now[hazard->clock] - (fact->value & 0xff),
                            spacing->now[hazard->side_clock] - (fact->value >> 8), fact->origin});
    }
}

static void save_state(struct spacing *spacing)
{
    catch_up(spacing, UINT64_MAX);
    FOR_EACH_BIT(row, spacing->live) {
        const struct hazard *hazard = spacing->rows->hazards[row];
        expire(spacing, row);
        FOR_EACH(const struct trace, trace, &spacing->traces[row]) {
            uint32_t side_age = hazard->side_clock == CLOCK_WAIT_STATES
                                    ? 0
                                    : spacing->now[hazard->side_clock] - trace->side_born;
            uint32_t variant = trace->variant;
            /* A join takes the least of each age, so it must not mix paths that differ in both. */
            if (hazard->side_clock != CLOCK_WAIT_STATES)
                variant = (variant & ~SIDE_AGE_BITS) | min_unsigned(side_age, 2) << 1;
            uint32_t key = (uint32_t)row << 24 | (uint32_t)trace->reg << 13 |
                           (uint32_t)trace->count << 7 | variant << 1 | trace->armed;
            visit_keep(spacing->visit, FACT_LEAST | key,
                       (spacing->now[hazard->clock] - trace->born) | min_unsigned(side_age, MAX_AGE)
                                                                         << 8,
                       trace->origin);
        }
    }
}

static void resume_after_call(struct spacing *spacing, struct visit *visit)
{
    const struct analysis *analysis = spacing->analysis;
    spacing->now[CLOCK_WAIT_STATES] += callee_wait_states(analysis, visit->node->callee);
    uint32_t entry_wait = EVENT_COUNTER_WAIT | EVENT_WAITCNT_ZERO | EVENT_LGKMCNT_ZERO;
    clear_rows(spacing, rows_cleared_by(spacing->rows, entry_wait));
    visit->exit.count = 0;
    save_state(spacing);
    calls_resume(analysis, visit);
}

static void run_node(void *self, struct visit *visit)
{
    struct spacing *spacing = self;
    load_state(spacing, visit);
    for (uint32_t index = visit->node->first; index < visit->node->end; index++) {
        const struct insn *insn = analysis_insn(spacing->analysis, index);
        if (insn->op == OP_UNREAD)
            clear_all(spacing);
        else if (!(insn->traits & T_PSEUDO))
            step(spacing, index, insn);
    }
    save_state(spacing);
    calls_hand_over(spacing->analysis, visit);
    if (visit->node->exit == EXIT_CALL)
        resume_after_call(spacing, visit);
}

static void start_root(void *self, struct visit *visit)
{
    struct spacing *spacing = self;
    if (visit->node->root != ROOT_ENTRY)
        return;
    calls_enter(spacing->analysis, visit);
    if (spacing->analysis->function->kind == FUNCTION_CALLABLE)
        return;
    spacing->visit = visit;
    clear_all(spacing);
    FOR_EACH_BIT(row, spacing->at_stake)
        if (spacing->rows->hazards[row]->from_entry)
            push(spacing, row, new_trace(spacing, spacing->rows->hazards[row], NO_INSN, 0));
    save_state(spacing);
}

struct dataflow spacing_dataflow(const struct analysis *analysis)
{
    struct spacing *spacing = ARENA_NEW(analysis->scratch, struct spacing, 1);
    spacing->analysis = analysis;
    spacing->rows = rows_of(analysis);
    spacing->at_stake = rows_at_stake(spacing->rows, analysis);
    return (struct dataflow){start_root, run_node, spacing};
}

struct facts spacing_after(void *self, struct arena *arena, struct facts state,
                           unsigned wait_states)
{
    struct spacing *spacing = self;
    struct visit visit = {.arena = arena, .entry = state};
    load_state(spacing, &visit);
    spacing->now[CLOCK_WAIT_STATES] += wait_states;
    save_state(spacing);
    spacing->visit = NULL;
    return visit.exit;
}

void check_spacing(const struct analysis *analysis)
{
    struct dataflow dataflow = spacing_dataflow(analysis);
    if (((const struct spacing *)dataflow.self)->at_stake)
        analysis_solve(analysis, &dataflow);
}
