/* Reading an unset register is no fault in itself, so this takes three passes.
 *
 * 1. Find the registers that are set: those that hold a value on some path. A result is set only if
 *    its sources are, so a sum that starts from nothing stays unset round its loop.
 * 2. Find those that are spoilt: on some path they were computed from an unset or spoilt one.
 * 3. Go through the nodes that read either kind, note where each such value was first read, and
 *    report that place once the value decides something. */
#include "checks/state/unset.h"

#include "checks/state/dependence.h"
#include "checks/state/rules.h"
#include "checks/state/unset_report.h"
#include "model/kernel.h"

enum {
    SET_WORDS = WORDS_FOR(REG_END) + 1,
    WIDEST_PADDING = 4,    /* In words: the alignment of the arguments. */
    MAX_RESULT_WORDS = 72, /* Of one instruction. */
};

struct registers {
    bool launched; /* Some path from a launch leads here. */
    uint64_t set[SET_WORDS];
    uint64_t unspoilt[SET_WORDS];
};

struct tracker {
    const struct analysis *analysis;
    const pointer_uses *pointers;
    const struct node *node;
    struct registers state;
    uint64_t *suspects;             /* The nodes whose last run met something unset or spoilt. */
    const struct registers *solved; /* The first pass's entry states, once it is over. */
    struct unset_read *origins;     /* For each register; NULL in the first pass. */
    uint64_t *reported;             /* Registers; NULL until the third pass. */
    uint64_t moved_into[SET_WORDS]; /* The registers that this pass has given an origin. */
};

/* The special registers are the hardware's to set, but for these. Only the manuals of CDNA3 and
 * later, and of RDNA4, give the trap temporaries a value. */
static void start_kernel(const struct target *target, const struct entry_registers *entries,
                         uint64_t *set)
{
    for (unsigned reg = target_in(target, GFX942_UP | GFX12) ? REG_TTMP : REG_M0; reg < REG_VGPR;
         reg++)
        bits_set(set, reg);
    bits_clear(set, REG_M0);
    bits_clear(set, REG_SCC);
    if (target_in(target, GFX12))
        bits_clear(set, REG_TTMP + 7);
    if (!target_in(target, ARCHITECTED_FLAT_SCRATCH))
        bits_clear(set, REG_FLAT_SCRATCH);
    for (unsigned i = 0; i < entries->count; i++)
        bits_set_range(set, entries->items[i].first, entries->items[i].count);
}

static void start(void *self, const struct node *root)
{
    struct tracker *tracker = self;
    const struct analysis *analysis = tracker->analysis;
    const struct function *function = program_function_of(analysis->program, root->first);
    struct registers *state = &tracker->state;
    struct entry_registers entries;
    /* Code that only an unresolved jump reaches may bring anything. */
    *state =
        (struct registers){.launched = root->root == ROOT_ENTRY || analysis->flow->problems.count};
    if (root->root == ROOT_ENTRY && function->kernel &&
        kernel_entry_registers(function->kernel, &function->target, &entries))
        start_kernel(&function->target, &entries, state->set);
    else if (state->launched)
        memset(state->set, 0xff, sizeof state->set);
    memset(state->unspoilt, 0xff, sizeof state->unspoilt);
}

static bool join(void *self, void *entry, bool first_arrival)
{
    const struct tracker *tracker = self;
    const struct registers *arriving = &tracker->state;
    struct registers *state = entry;
    if (first_arrival)
        *state = *arriving;
    uint64_t changed = first_arrival || (arriving->launched && !state->launched);
    state->launched |= arriving->launched;
    for (unsigned word = 0; word < SET_WORDS; word++) {
        changed |= tracker->solved ? state->unspoilt[word] & ~arriving->unspoilt[word]
                                   : arriving->set[word] & ~state->set[word];
        state->set[word] |= arriving->set[word];
        state->unspoilt[word] &= arriving->unspoilt[word];
    }
    return changed;
}

/* Where the unset value in a source was first read, which may be here. */
static struct unset_read origin_of(const struct tracker *tracker, uint32_t index,
                                   struct source source)
{
    const struct unset_read *known = &tracker->origins[source.reg];
    /* A spoilt value may come round a loop, from where only the second pass has been. */
    bool applies =
        bits_test(tracker->moved_into, source.reg) || bits_test(tracker->state.set, source.reg);
    return known->exists && applies ? *known
                                    : (struct unset_read){.exists = true,
                                                          .insn = index,
                                                          .position = source.operand->position,
                                                          .reg = (uint16_t)source.reg};
}

static void use(struct tracker *tracker, struct unset_read read, struct mention at,
                const char *decided)
{
    if (!tracker->reported || bits_test(tracker->reported, read.reg) ||
        !values_reach(flow_values(tracker->analysis->flow), tracker->node))
        return;
    const struct pointer_use *overrun =
        read.is_overrun ? pointer_use_at(tracker->pointers, read.insn) : NULL;
    if (!report_unset_read(tracker->analysis, read, overrun, at, decided))
        return;
    /* The rest of an operand has the same cause. */
    const struct operand *whole =
        program_access(tracker->analysis->program, analysis_insn(tracker->analysis, read.insn),
                       overrun, read.reg, 1);
    bits_set_range(tracker->reported, whole ? whole->first : read.reg, whole ? whole->count : 1);
}

/* Source code often leaves the last element of a four-vector unset, and computes on all four. */
static bool is_unused_element(const struct tracker *tracker, struct operand data, uint64_t spoilt)
{
    if (data.count != 4 || spoilt != BIT(3))
        return false;
    const struct unset_read *origin = &tracker->origins[data.first + 3];
    return !origin->is_overrun &&
           !(analysis_insn(tracker->analysis, origin->insn)->traits & (T_MFMA | T_WMMA));
}

static void check_operands(struct tracker *tracker, uint32_t index)
{
    const struct program *program = tracker->analysis->program;
    const struct insn *insn = &program->insns.items[index];
    const uint64_t *set = tracker->state.set;
    /* Compilers spill what is unset. */
    bool spills = insn->traits & T_SCRATCH ||
                  (insn->traits & T_BUFFER && pointer_use_at(tracker->pointers, index));
    const struct kernel *kernel = tracker->analysis->function->kernel;
    if (spills && kernel && !kernel->descriptor.values[KERNEL_ENABLE_PRIVATE_SEGMENT])
        return; /* The fault, if any, is that there is no scratch memory. */
    FOR_EACH_OPERAND(operand, program, insn) {
        if (spills && operand->role == ROLE_DATA)
            continue;
        const char *decided = operand->read ? decided_by(program, insn, operand) : NULL;
        uint64_t words = unset_words(tracker->state.unspoilt, *operand);
        if (!may_be_padded(insn, operand) || is_wholly_unset(set, *operand))
            words |= unset_words(set, *operand);
        else if (is_unused_element(tracker, *operand, words))
            continue;
        FOR_EACH_BIT(word, decided ? words : 0)
            use(tracker, origin_of(tracker, index, (struct source){operand, operand->first + word}),
                (struct mention){index, operand->position, NULL}, decided);
    }
    if (insn->traits & T_SCRATCH && !bits_test(set, REG_FLAT_SCRATCH))
        use(tracker,
            (struct unset_read){.insn = index, .position = POSITION_NONE, .reg = REG_FLAT_SCRATCH},
            whole_insn(index, NULL), "an address");
}

/* A word of a result that gets no proper value. */
struct bad_word {
    unsigned reg;
    bool is_unset, is_spoilt;
    struct unset_read origin; /* In the third pass. */
};

static struct bad_word judge_load(struct tracker *tracker, const struct pointer_use *overrun,
                                  const struct operand *result, unsigned word)
{
    bool is_past = overrun->offset + UINT64_C(4) * word >= overrun->size;
    uint16_t reg = (uint16_t)(result->first + word);
    struct unset_read origin = {overrun->insn, reg, result->position, true, .is_overrun = true};
    /* Widening a load never moves its start past the end, nor doubles a long one. */
    if (overrun->offset >= overrun->size ||
        (result->count > WIDEST_PADDING && word == result->count / 2U - 1 && is_past))
        use(tracker, origin, whole_insn(NO_INSN, NULL), NULL);
    return (struct bad_word){reg, .is_spoilt = is_past, .origin = origin};
}

static struct bad_word judge_result(struct tracker *tracker, uint32_t index,
                                    const struct operand *result, unsigned word)
{
    const struct program *program = tracker->analysis->program;
    const struct insn *insn = &program->insns.items[index];
    struct source unset = spoiling_source(program, insn, result, word, tracker->state.set, false);
    struct source spoilt = {0};
    if (tracker->solved)
        spoilt = spoiling_source(program, insn, result, word, tracker->state.unspoilt, true);
    /* A lane mask counts as set, so that a select which it spoils can still set its result. */
    struct bad_word bad = {result->first + word, unset.operand && !(insn->traits & T_COMPARE),
                           .is_spoilt =
                               spoilt.operand ||
                               (unset.operand && computes_with(insn, unset, tracker->state.set))};
    if (tracker->origins && (unset.operand || spoilt.operand))
        bad.origin = origin_of(tracker, index, unset.operand ? unset : spoilt);
    if (bad.reg != REG_EXEC && bad.reg != REG_EXEC + 1)
        return bad;
    if (bad.origin.exists && bad.reg < REG_EXEC + tracker->analysis->target->wave / 32U)
        use(tracker, bad.origin, whole_insn(index, NULL), "which lanes are active");
    return (struct bad_word){0};
}

static void set_results(const struct program *program, const struct insn *insn, uint64_t *set)
{
    FOR_EACH_OPERAND(operand, program, insn)
        if (operand->written && operand->count)
            bits_set_range(set, operand->first, operand->count);
}

static void step_suspect(struct tracker *tracker, uint32_t index, const struct pointer_use *overrun)
{
    const struct program *program = tracker->analysis->program;
    const struct insn *insn = &program->insns.items[index];
    struct bad_word words[MAX_RESULT_WORDS];
    unsigned count = 0;
    bits_set(tracker->suspects, tracker->node->number);
    if (tracker->reported)
        check_operands(tracker, index);
    FOR_EACH_OPERAND(result, program, insn)
        for (unsigned word = 0; result->written && word < result->count && count < MAX_RESULT_WORDS;
             word++)
            words[count++] = overrun ? judge_load(tracker, overrun, result, word)
                                     : judge_result(tracker, index, result, word);
    set_results(program, insn, tracker->state.set);
    set_results(program, insn, tracker->state.unspoilt);
    for (const struct bad_word *word = words; word < words + count; word++) {
        if (word->is_unset)
            bits_clear(tracker->state.set, word->reg);
        if (word->is_spoilt && tracker->solved)
            bits_clear(tracker->state.unspoilt, word->reg);
        if ((word->is_unset || word->is_spoilt) && tracker->origins) {
            tracker->origins[word->reg] = word->origin;
            bits_set(tracker->moved_into, word->reg);
        }
    }
}

static bool reads_outside(const struct program *program, const struct insn *insn,
                          const uint64_t *set)
{
    uint64_t outside = insn->traits & T_SCRATCH && !bits_test(set, REG_FLAT_SCRATCH);
    FOR_EACH_OPERAND(operand, program, insn)
        if (operand->read)
            outside |= unset_words(set, *operand);
    return outside;
}

static void set_all(struct registers *state)
{
    memset(state->set, 0xff, sizeof state->set);
    memset(state->unspoilt, 0xff, sizeof state->unspoilt);
}

static void step(struct tracker *tracker, uint32_t index)
{
    const struct program *program = tracker->analysis->program;
    const struct insn *insn = &program->insns.items[index];
    struct registers *state = &tracker->state;
    const struct pointer_use *overrun =
        insn->traits & T_SMEM ? pointer_use_at(tracker->pointers, index) : NULL;
    /* That is how gfx10 writes it. */
    if (insn->op == OP_S_SETREG && hwreg_id(insn) == HWREG_SCRATCH_BASE_LO)
        bits_set(state->set, REG_FLAT_SCRATCH);
    /* llc computes that from the wave's offset even where it asks for none, and may leave the
     * result in a register that a path which cannot run goes on to use. */
    if (insn->op == OP_S_SETREG && hwreg_id(insn) - HWREG_SCRATCH_BASE_LO < 2)
        FOR_EACH_OPERAND(source, program, insn)
            if (source->count)
                bits_set_range(state->unspoilt, source->first, source->count);
    if (insn->op == OP_UNREAD || insn->marks & MARK_UNBOUNDED_RESULT) {
        set_all(state);
    } else if (overrun || reads_outside(program, insn, state->set) ||
               (tracker->solved && reads_outside(program, insn, state->unspoilt))) {
        step_suspect(tracker, index, overrun);
    } else {
        set_results(program, insn, state->set);
        if (tracker->solved)
            set_results(program, insn, state->unspoilt);
    }
}

static bool holds_spoilt(const struct registers *state)
{
    uint64_t unspoilt = UINT64_MAX;
    for (unsigned word = 0; word < SET_WORDS; word++)
        unspoilt &= state->unspoilt[word];
    return unspoilt != UINT64_MAX;
}

static bool run(void *self, const struct node *node, void *entry)
{
    struct tracker *tracker = self;
    struct registers *state = &tracker->state;
    *state = *(struct registers *)entry;
    if (tracker->solved) {
        if (!bits_test(tracker->suspects, node->number) && !holds_spoilt(state))
            return true;
        memcpy(state->set, tracker->solved[node->number].set, sizeof state->set);
    }
    tracker->node = node;
    bits_clear(tracker->suspects, node->number);
    arena_spend(tracker->analysis->scratch, node->end - node->first + 1);
    for (uint32_t index = node->first; index < node->end && state->launched; index++)
        step(tracker, index);
    if (node->exit == EXIT_CALL && state->launched)
        set_all(state);
    return true;
}

void check_unset_values(const struct analysis *analysis, const pointer_uses *pointers)
{
    static const struct domain domain = {
        .state_size = sizeof(struct registers), .start = start, .run = run, .join = join};
    if (!analysis_enables(analysis, &state_rules[STATE_UNSET_REGISTER]) && !pointers->count)
        return;
    struct arena *arena = analysis->scratch;
    const struct graph *graph = analysis->graph;
    uint32_t count = graph->nodes.count;
    struct tracker tracker = {analysis, pointers,
                              .suspects = ARENA_NEW(arena, uint64_t, WORDS_FOR(count))};
    tracker.solved = solve_domain(arena, graph, &domain, &tracker);
    if (bits_next(tracker.suspects, 0, count) == count)
        return;
    tracker.origins = ARENA_NEW(arena, struct unset_read, REG_END);
    struct registers *entries = solve_domain(arena, graph, &domain, &tracker);
    memset(tracker.moved_into, 0, sizeof tracker.moved_into);
    tracker.reported = ARENA_NEW(arena, uint64_t, SET_WORDS);
    for (uint32_t at = 0; (at = bits_next(tracker.suspects, at, count)) < count; at++)
        run(&tracker, &graph->nodes.items[at], &entries[at]);
}
