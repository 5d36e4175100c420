/* Runs the hazard tables. Each first instruction is kept as a producer in its row, and ages on the
 * row's clock; paths join by the youngest producer, so the shortest path decides.
 *
 * Nearly every instruction is a first in several rows, and nearly every producer expires unseen. So
 * in deferrable rows a first is only noted, and becomes a producer when a second or the node's end
 * comes within reach of it. */
#include "checks/hazard/hazard.h"
#include "checks/timing/issue_clock.h"

enum {
    MAX_AGE = 254,
    ELAPSED_SHIFT = 16,
    AUX_AGE_BITS = 6, /* Of a producer's variant. */
};

struct producer {
    unsigned reg : 11;
    unsigned count : 6;
    unsigned variant : 6;   /* Keeps apart first instructions that need different distances. */
    unsigned armed : 1;     /* The row's `between` has been seen, or it has none. */
    unsigned inherited : 1; /* From an earlier node, which it left with the next two. */
    uint8_t elapsed;        /* Wait states that must have passed. */
    uint8_t matrix_busy;    /* Those that an MFMA still holds, plus 1; 0 after an s_setvskip. */
    uint32_t issued_at, aux_issued_at;
    uint32_t origin;
};

typedef VECTOR(struct producer) producer_list;

struct deferred {
    uint64_t rows;
    uint32_t index, issued_at;
};

struct spacing {
    const struct analysis *analysis;
    struct rows *rows;
    uint64_t relevant;
    struct visit *visit;
    uint32_t first, next; /* The instructions that the visit has run so far. */
    producer_list producers[MAX_ROWS];
    uint64_t live; /* Rows that have producers, if only expired ones. */
    uint32_t now[CLOCK_COUNT];
    struct deferred deferred[MAX_DEFERRED_DISTANCE]; /* A ring of the latest. */
    uint32_t deferred_count;
    uint64_t deferred_rows; /* May hold more rows than the ring does. */
};

struct violation {
    struct hazard_pair pair;
    unsigned row, distance;
    struct producer *producer;
};

static unsigned variant_of(const struct program *program, const struct hazard *hazard,
                           const struct insn *insn)
{
    if (!hazard->distance_of)
        return 0;
    if (hazard->by_opcode)
        return insn->mnemonic % 64U;
    if (insn->traits & T_WMMA)
        return wmma_class(program, insn) << 3; /* Clear of AUX_AGE_BITS. */
    if (insn->traits & T_MFMA)                 /* Passes are even, and at most 16. */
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
    producer_list *list = &spacing->producers[row];
    uint32_t kept = 0;
    FOR_EACH(const struct producer, producer, list)
        if (spacing->now[hazard->clock] - producer->issued_at < hazard->distance)
            list->items[kept++] = *producer;
    list->count = kept;
    if (!kept)
        spacing->live &= ~BIT(row);
}

static void clear_rows(struct spacing *spacing, uint64_t rows)
{
    FOR_EACH_BIT(row, rows & spacing->live)
        spacing->producers[row].count = 0;
    spacing->live &= ~rows;
}

static void clear_all(struct spacing *spacing)
{
    clear_rows(spacing, UINT64_MAX);
    spacing->deferred_count = 0;
    spacing->deferred_rows = 0;
}

static void push(struct spacing *spacing, unsigned row, struct producer producer)
{
    producer_list *list = &spacing->producers[row];
    if (list->count == list->capacity) {
        expire(spacing, row);
        VECTOR_RESERVE(spacing->visit->arena, list, list->count + 8);
    }
    list->items[list->count++] = producer;
    spacing->live |= BIT(row);
}

/* Cuts a range of registers out of the row's producers. */
static void supersede(struct spacing *spacing, unsigned row, unsigned reg, unsigned end)
{
    producer_list *list = &spacing->producers[row];
    expire(spacing, row);
    VECTOR_RESERVE(spacing->visit->arena, list, list->count);
    for (uint32_t i = list->count; i-- > 0;) {
        struct producer old = list->items[i];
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

/* Where no clock expires producers, a repeated one takes the place of the older. */
static void push_once(struct spacing *spacing, unsigned row, struct producer producer)
{
    FOR_EACH(struct producer, old, &spacing->producers[row]) {
        if (old->reg == producer.reg && old->count == producer.count &&
            old->variant == producer.variant && old->armed == producer.armed) {
            *old = producer;
            return;
        }
    }
    push(spacing, row, producer);
}

static struct producer new_producer(const struct spacing *spacing, const struct hazard *hazard,
                                    uint32_t origin, unsigned age)
{
    return (struct producer){.armed = hazard->unless_between || !has_between(hazard),
                             .inherited = origin == NO_INSN,
                             .issued_at = spacing->now[hazard->clock] - age,
                             .aux_issued_at = spacing->now[hazard->aux_clock] - age,
                             .origin = origin};
}

static void add_producers(struct spacing *spacing, unsigned row, uint32_t index, unsigned age)
{
    const struct analysis *analysis = spacing->analysis;
    const struct hazard *hazard = spacing->rows->hazards[row];
    const struct insn *insn = analysis_insn(analysis, index);
    if (hazard->first.also && !hazard->first.also(analysis, insn))
        return;
    struct producer producer = new_producer(spacing, hazard, index, age);
    unsigned variant = variant_of(analysis->program, hazard, insn);
    producer.variant = variant;
    if (!hazard->first.operands.access) {
        push_once(spacing, row, producer);
        return;
    }
    FOR_EACH_OPERAND(operand, analysis->program, insn) {
        if (!operand_matches(hazard->first.operands, *operand))
            continue;
        producer.reg = operand->first;
        producer.count = operand->count;
        producer.variant = variant | (HALF_BOTH - operand->halves) << 4;
        if (hazard->superseded)
            supersede(spacing, row, producer.reg, (unsigned)producer.reg + producer.count);
        (hazard->clock == CLOCK_WAIT_STATES ? push : push_once)(spacing, row, producer);
    }
}

static struct deferred *nth_latest(struct spacing *spacing, uint32_t nth)
{
    return &spacing->deferred[(spacing->deferred_count - 1 - nth) % MAX_DEFERRED_DISTANCE];
}

/* Adds the producers that were put off in those rows and have not expired, oldest first. */
static void catch_up(struct spacing *spacing, uint64_t rows)
{
    uint32_t now = spacing->now[CLOCK_WAIT_STATES];
    unsigned kept = min_unsigned(spacing->deferred_count, MAX_DEFERRED_DISTANCE);
    FOR_EACH_BIT(row, rows & spacing->deferred_rows) {
        unsigned distance = spacing->rows->hazards[row]->distance, count = 0;
        while (count < kept && now - nth_latest(spacing, count)->issued_at < distance)
            count++;
        while (count--) {
            struct deferred *first = nth_latest(spacing, count);
            if (first->rows & BIT(row))
                add_producers(spacing, row, first->index, now - first->issued_at);
            first->rows &= ~BIT(row);
        }
    }
    spacing->deferred_rows &= ~rows;
}

/* The clock since the producer issued, in slot 0. It is ahead of the count of wait states where
 * MFMAs have had to wait for one another. */
static struct issue_clock time_since(const struct spacing *spacing, const struct hazard *hazard,
                                     const struct producer *producer)
{
    const struct analysis *analysis = spacing->analysis;
    uint32_t age = spacing->now[hazard->clock] - producer->issued_at;
    struct issue_clock clock = {0};
    if (producer->inherited)
        clock =
            (struct issue_clock){.now = producer->elapsed + 1U,
                                 .matrix_free = (uint32_t)producer->elapsed + producer->matrix_busy,
                                 .may_skip = !producer->matrix_busy && producer->origin != NO_INSN};
    if (hazard->clock == CLOCK_WAIT_STATES && analysis->traits & T_MFMA)
        issue_clock_run(&clock, analysis, producer->inherited ? spacing->first : producer->origin,
                        spacing->next);
    clock.now = max_unsigned(clock.now, age + 1);
    return clock;
}

static bool is_error(const struct spacing *spacing, const struct violation *violation)
{
    return spacing->rows->rules[violation->row]->severity == SEVERITY_ERROR &&
           !violation->pair.in_doubt;
}

static bool is_undisputed(const struct violation *violation)
{
    return violation->pair.elapsed < violation->distance && !violation->pair.disputed;
}

/* Errors come before warnings, then what nothing disputes, then whatever lacks most. */
static unsigned priority_of(const struct spacing *spacing, const struct violation *candidate)
{
    return (is_error(spacing, candidate) ? 512 : 0) + (is_undisputed(candidate) ? 256 : 0) +
           candidate->distance - candidate->pair.age;
}

static bool shares_register(const struct spacing *spacing, const struct hazard *hazard,
                            const struct producer *producer, struct operand operand)
{
    const struct analysis *analysis = spacing->analysis;
    if (!operand_covers(operand, producer->reg, producer->count))
        return false;
    if (operand.halves == HALF_BOTH)
        return true;
    FOR_EACH_OPERAND(earlier, analysis->program, analysis_insn(analysis, producer->origin))
        if (operand_matches(hazard->first.operands, *earlier) &&
            operand_covers(*earlier, operand.first, 1) && earlier->halves & operand.halves)
            return true;
    return false;
}

static void find_worst_in_row(struct spacing *spacing, unsigned row, uint32_t index,
                              struct operand operand, struct violation *worst)
{
    const struct analysis *analysis = spacing->analysis;
    const struct hazard *hazard = spacing->rows->hazards[row];
    FOR_EACH(struct producer, producer, &spacing->producers[row]) {
        if (!producer->armed || (operand.count && producer->count &&
                                 !shares_register(spacing, hazard, producer, operand)))
            continue;
        struct violation candidate = {
            {analysis, hazard,
             producer->origin == NO_INSN ? NULL : analysis_insn(analysis, producer->origin),
             analysis_insn(analysis, index), producer->origin, index, operand, producer->reg,
             producer->count, spacing->now[hazard->clock] - producer->issued_at,
             spacing->now[hazard->aux_clock] - producer->aux_issued_at, 0, hazard->disputed,
             hazard->note, false},
            row,
            hazard->distance,
            producer};
        if (hazard->distance_of)
            candidate.distance = hazard->distance_of(&candidate.pair);
        if (candidate.pair.age >= candidate.distance)
            continue;
        candidate.pair.elapsed = time_since(spacing, hazard, producer).now - 1;
        if (hazard->weigh)
            hazard->weigh(&candidate.pair);
        if ((is_undisputed(&candidate) ||
             analysis_is_strict(analysis, spacing->rows->rules[row], index)) &&
            (!worst->producer || priority_of(spacing, &candidate) > priority_of(spacing, worst)))
            *worst = candidate;
    }
}

static bool find_worst(struct spacing *spacing, uint64_t rows, uint32_t index,
                       struct violation *worst)
{
    const struct analysis *analysis = spacing->analysis;
    const struct insn *insn = analysis_insn(analysis, index);
    worst->producer = NULL;
    FOR_EACH_BIT(row, rows & spacing->live) {
        const struct insn_filter *second = &spacing->rows->hazards[row]->second;
        expire(spacing, row);
        if (!(spacing->live & BIT(row)) || (second->also && !second->also(analysis, insn)))
            continue;
        if (!second->operands.access) {
            find_worst_in_row(spacing, row, index, (struct operand){.position = POSITION_NONE},
                              worst);
            continue;
        }
        FOR_EACH_OPERAND(operand, analysis->program, insn)
            if (operand_matches(second->operands, *operand))
                find_worst_in_row(spacing, row, index, *operand, worst);
    }
    return worst->producer;
}

static void assume_remedy(struct spacing *spacing, const struct violation *worst)
{
    enum remedy remedy = worst->pair.hazard->remedy;
    unsigned lacking = worst->distance - worst->pair.age;
    bool spaces = remedy == REMEDY_S_NOP || remedy == REMEDY_V_NOP;
    if (remedy == REMEDY_V_NOP) {
        spacing->now[CLOCK_VALU] += lacking;
        spacing->now[CLOCK_OTHER_VALU] += lacking;
    }
    spacing->now[CLOCK_WAIT_STATES] += spaces ? lacking : remedy != REMEDY_OWN_VA_VDST;
    worst->producer->armed = false;
    clear_rows(spacing, rows_cleared_by(spacing->rows, remedy_events(remedy)));
}

static void check_second(struct spacing *spacing, uint64_t rows, uint32_t index)
{
    struct violation worst;
    for (bool first_finding = true; find_worst(spacing, rows, index, &worst);
         first_finding = false) {
        const struct rule *rule = spacing->rows->rules[worst.row];
        if (analysis_fault(spacing->analysis, spacing->visit))
            report_hazard(rule, &worst.pair, worst.distance, first_finding);
        rows &= ~BIT(worst.row);
        if (analysis_accepts(spacing->analysis, rule, index))
            continue;
        /* A warning may go unheeded, so it must not hide an error further on with its fix. */
        if (is_error(spacing, &worst))
            assume_remedy(spacing, &worst);
        else
            worst.producer->armed = false;
    }
}

static void come_between(struct spacing *spacing, unsigned row, const struct insn *insn)
{
    const struct hazard *hazard = spacing->rows->hazards[row];
    if (!hazard->between.operands.access) {
        FOR_EACH(struct producer, producer, &spacing->producers[row])
            producer->armed = !hazard->unless_between;
        return;
    }
    FOR_EACH_OPERAND(operand, spacing->analysis->program, insn) {
        if (!operand_matches(hazard->between.operands, *operand))
            continue;
        if (hazard->unless_between)
            supersede(spacing, row, operand->first, (unsigned)operand->first + operand->count);
        else
            FOR_EACH(struct producer, producer, &spacing->producers[row])
                producer->armed |= operand_covers(*operand, producer->reg, producer->count);
    }
}

static void step(struct spacing *spacing, uint32_t index, const struct insn *insn)
{
    struct rows *rows = spacing->rows;
    const struct row_masks *masks = rows_masks(rows, insn);
    uint64_t clears = masks->clears;
    if (masks->may_clear & spacing->live) {
        uint32_t events = events_of(&rows->counters, rows->program, insn);
        clear_rows(spacing, rows_cleared_by(rows, events & EVENT_WAITS));
        clears = rows_cleared_by(rows, events);
    }
    if (masks->second & spacing->deferred_rows)
        catch_up(spacing, masks->second);
    if (masks->second & spacing->live)
        check_second(spacing, masks->second, index);
    clear_rows(spacing, clears);
    for (unsigned clock = 0; clock < CLOCK_COUNT; clock++)
        spacing->now[clock] += masks->ticks[clock];
    if (insn->op == OP_S_NOP)
        spacing->now[CLOCK_WAIT_STATES] += wait_states_of(spacing->analysis->target, insn) - 1;
    FOR_EACH_BIT(row, masks->between & spacing->live)
        come_between(spacing, row, insn);

    uint64_t first = masks->first & spacing->relevant;
    FOR_EACH_BIT(row, first & ~rows->deferrable)
        add_producers(spacing, row, index, 0);
    spacing->deferred_count++;
    *nth_latest(spacing, 0) =
        (struct deferred){first & rows->deferrable, index, spacing->now[CLOCK_WAIT_STATES]};
    spacing->deferred_rows |= first & rows->deferrable;
}

static void begin_visit(struct spacing *spacing, struct visit *visit)
{
    spacing->visit = visit;
    spacing->first = spacing->next = visit->node ? visit->node->first : 0;
    clear_all(spacing);
}

/* A fact's value has a byte each for the age, the other age, the elapsed time and `matrix_busy`.
 * Its low byte picks the path to blame, so unless the check is strict, age and time trade places.
 */
static unsigned age_shift(const struct spacing *spacing)
{
    return spacing->analysis->policy->strict ? 0 : ELAPSED_SHIFT;
}

static void load_state(struct spacing *spacing, struct visit *visit)
{
    begin_visit(spacing, visit);
    FOR_EACH(const struct fact, fact, &visit->entry) {
        unsigned row = fact->key >> 24;
        const struct hazard *hazard = spacing->rows->hazards[row];
        push(spacing, row,
             (struct producer){
                 fact->key >> 13, fact->key >> 7, fact->key >> 1, fact->key, true,
                 fact->value >> (ELAPSED_SHIFT - age_shift(spacing)), fact->value >> 24,
                 spacing->now[hazard->clock] - (fact->value >> age_shift(spacing) & 0xff),
                 spacing->now[hazard->aux_clock] - (fact->value >> 8 & 0xff), fact->origin});
    }
}

static void save_state(struct spacing *spacing)
{
    catch_up(spacing, UINT64_MAX);
    FOR_EACH_BIT(row, spacing->live) {
        const struct hazard *hazard = spacing->rows->hazards[row];
        expire(spacing, row);
        FOR_EACH(const struct producer, producer, &spacing->producers[row]) {
            uint32_t aux_age = hazard->aux_clock == CLOCK_WAIT_STATES
                                   ? 0
                                   : spacing->now[hazard->aux_clock] - producer->aux_issued_at;
            uint32_t variant = producer->variant;
            /* A join takes the least of each age, so it must not mix paths that differ in both. */
            if (hazard->aux_clock != CLOCK_WAIT_STATES)
                variant = (variant & ~AUX_AGE_BITS) | min_unsigned(aux_age, 2) << 1;
            uint32_t key = (uint32_t)row << 24 | (uint32_t)producer->reg << 13 |
                           (uint32_t)producer->count << 7 | variant << 1 | producer->armed;
            struct issue_clock clock = time_since(spacing, hazard, producer);
            uint32_t busy = clock.holder == GENERAL && clock.matrix_free > clock.now
                                ? clock.matrix_free - clock.now
                                : 0;
            visit_keep(spacing->visit, FACT_LEAST | key,
                       (spacing->now[hazard->clock] - producer->issued_at) << age_shift(spacing) |
                           min_unsigned(aux_age, MAX_AGE) << 8 |
                           min_unsigned(clock.now - 1, MAX_AGE)
                               << (ELAPSED_SHIFT - age_shift(spacing)) |
                           (clock.may_skip ? 0 : busy + 1) << 24,
                       producer->origin);
        }
    }
}

/* Of the hazards with one remedy, reports the one that needs the most of it. */
static void check_open(struct spacing *spacing, uint32_t jump)
{
    const struct analysis *analysis = spacing->analysis;
    struct violation worst[REMEDY_OWN_VA_VDST + 1] = {0};
    FOR_EACH_BIT(row, spacing->live) {
        const struct hazard *hazard = spacing->rows->hazards[row];
        struct violation *kept = &worst[hazard->remedy];
        FOR_EACH(const struct producer, producer, &spacing->producers[row]) {
            unsigned age = spacing->now[hazard->clock] - producer->issued_at;
            if (producer->armed && producer->origin != NO_INSN && producer->origin != jump &&
                hazard->distance - age > kept->distance - kept->pair.age)
                *kept =
                    (struct violation){.pair = {.analysis = analysis,
                                                .hazard = hazard,
                                                .first = analysis_insn(analysis, producer->origin),
                                                .second = analysis_insn(analysis, jump),
                                                .first_index = producer->origin,
                                                .second_index = jump,
                                                .operand.position = POSITION_NONE,
                                                .reg = producer->reg,
                                                .reg_count = producer->count,
                                                .age = age},
                                       .row = row,
                                       .distance = hazard->distance};
        }
    }
    for (size_t i = 0; i < COUNT_OF(worst); i++)
        if (worst[i].distance && analysis_fault(analysis, spacing->visit))
            calls_report_open(worst[i].pair, spacing->rows->rules[worst[i].row]);
}

static void resume_after_call(struct spacing *spacing, struct visit *visit)
{
    const struct analysis *analysis = spacing->analysis;
    spacing->now[CLOCK_WAIT_STATES] += callee_wait_states(analysis, visit->node->callee);
    uint32_t entry_wait = EVENT_COUNTER_WAIT | EVENT_WAITCNT_ZERO | EVENT_LGKMCNT_ZERO;
    if (program_convention(analysis->program)->callee_waits)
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
        else if (takes_issue_slot(insn))
            step(spacing, index, insn);
        spacing->next = index + 1;
    }
    save_state(spacing);
    if ((visit->node->exit == EXIT_CALL || visit->node->exit == EXIT_TAIL_CALL) &&
        calls_must_end_hazards(spacing->analysis))
        check_open(spacing, visit->node->end - 1);
    calls_record(spacing->analysis, visit);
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
    begin_visit(spacing, visit);
    FOR_EACH_BIT(row, spacing->relevant)
        if (spacing->rows->hazards[row]->from_entry)
            push(spacing, row, new_producer(spacing, spacing->rows->hazards[row], NO_INSN, 0));
    save_state(spacing);
}

struct dataflow spacing_dataflow(const struct analysis *analysis)
{
    struct spacing *spacing = ARENA_NEW(analysis->scratch, struct spacing, 1);
    spacing->analysis = analysis;
    spacing->rows = rows_of(analysis);
    spacing->relevant = rows_relevant(spacing->rows, analysis);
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
    if (((const struct spacing *)dataflow.self)->relevant)
        analysis_solve(analysis, &dataflow);
}
