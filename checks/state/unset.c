/* The state is the set of registers that hold a value on some path. A result joins it only if it is
 * made from such registers, so a sum that starts from nothing stays unset round its loop.
 *
 * Reading an unset register is no fault in itself. A second pass goes through the nodes that do,
 * notes where each unset value was first read, and reports that place once the value decides
 * something. */
#include "checks/state/unset.h"

#include "checks/state/dependence.h"
#include "checks/state/rules.h"
#include "checks/state/unset_report.h"
#include "model/isa.h"
#include "model/kernel.h"

enum {
    SET_WORDS = WORDS_FOR(REG_END) + 1,
    MAX_RESULT_WORDS = 72, /* Of one instruction. */
};

struct set_registers {
    bool launched; /* Some path from a launch leads here. */
    uint64_t set[SET_WORDS];
};

struct tracker {
    const struct analysis *analysis;
    const pointer_uses *pointers;
    struct set_registers state;
    uint64_t *suspects;         /* The nodes whose last run met something unset. */
    struct unset_read *origins; /* For each register; NULL until the second pass. */
    uint64_t *reported;         /* Registers. */
    const struct node *node;
};

/* The special registers are the hardware's to set, but for these. */
static void start_kernel(const struct target *target, const struct entry_registers *entries,
                         uint64_t *set)
{
    for (unsigned reg = REG_TTMP; reg < REG_VGPR; reg++)
        bits_set(set, reg);
    bits_clear(set, REG_M0);
    bits_clear(set, REG_SCC);
    if (target_in(target, GFX12))
        bits_clear(set, REG_TTMP + 7);
    if (target_in(target, GFX9 & ~ARCHITECTED_FLAT_SCRATCH))
        bits_clear(set, REG_FLAT_SCRATCH);
    for (unsigned i = 0; i < entries->count; i++)
        bits_set_range(set, entries->items[i].first, entries->items[i].count);
}

static void start(void *self, const struct node *root)
{
    struct tracker *tracker = self;
    const struct analysis *analysis = tracker->analysis;
    const struct function *function = program_function_of(analysis->program, root->first);
    struct set_registers *state = &tracker->state;
    struct entry_registers entries;
    /* Code that only an unresolved jump reaches may bring anything. */
    *state = (struct set_registers){.launched =
                                        root->root == ROOT_ENTRY || analysis->flow->problems.count};
    if (root->root == ROOT_ENTRY && function->kernel &&
        kernel_entry_registers(function->kernel, &function->target, &entries))
        start_kernel(&function->target, &entries, state->set);
    else if (state->launched)
        memset(state->set, 0xff, sizeof state->set);
}

static bool join(void *self, void *entry, bool first_arrival)
{
    const struct set_registers *arriving = &((struct tracker *)self)->state;
    struct set_registers *state = entry;
    uint64_t added = arriving->launched && !state->launched;
    state->launched |= arriving->launched;
    for (unsigned word = 0; word < SET_WORDS; word++) {
        added |= arriving->set[word] & ~state->set[word];
        state->set[word] |= arriving->set[word];
    }
    return added || first_arrival;
}

/* Where the unset value in a source was first read, which may be here. */
static struct unset_read origin_of(const struct tracker *tracker, uint32_t index,
                                   struct source source)
{
    const struct unset_read *known = &tracker->origins[source.reg];
    return known->exists ? *known
                         : (struct unset_read){.exists = true,
                                               .insn = index,
                                               .position = source.operand->position,
                                               .reg = (uint16_t)source.reg};
}

static void use(struct tracker *tracker, struct unset_read read, struct mention at,
                const char *decided)
{
    if (bits_test(tracker->reported, read.reg) ||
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
        bool padded = may_be_padded(insn, operand) && !is_wholly_unset(set, *operand);
        FOR_EACH_BIT(word, decided ? unset_words(set, *operand) : 0) {
            struct unset_read read =
                origin_of(tracker, index, (struct source){operand, operand->first + word});
            if (!padded || read.is_computed_with || read.is_overrun)
                use(tracker, read, (struct mention){index, operand->position, NULL}, decided);
        }
    }
    if (insn->traits & T_SCRATCH && !bits_test(set, REG_FLAT_SCRATCH))
        use(tracker,
            (struct unset_read){.insn = index, .position = POSITION_NONE, .reg = REG_FLAT_SCRATCH},
            whole_insn(index, NULL), "an address");
}

static bool is_move(const struct insn *insn)
{
    return insn->op == OP_V_ACCVGPR_READ || insn->op == OP_V_ACCVGPR_WRITE ||
           strstr(isa_mnemonic_name(insn->mnemonic), "_mov_");
}

struct spoilt_word {
    unsigned reg;
    struct unset_read origin;
};

/* Lists the words of the results that are left unset, and returns how many there are. */
static unsigned find_spoilt_words(struct tracker *tracker, uint32_t index,
                                  const struct pointer_use *overrun, struct spoilt_word *spoilt)
{
    const struct program *program = tracker->analysis->program;
    const struct insn *insn = &program->insns.items[index];
    unsigned count = 0;
    FOR_EACH_OPERAND(result, program, insn) {
        for (unsigned word = 0; result->written && word < result->count && count < MAX_RESULT_WORDS;
             word++) {
            struct spoilt_word found = {.reg = result->first + word};
            struct source source = spoiling_source(program, insn, result, word, tracker->state.set);
            if (overrun && overrun->offset + UINT64_C(4) * word >= overrun->size)
                found.origin = (struct unset_read){.exists = true,
                                                   .is_overrun = true,
                                                   .insn = index,
                                                   .position = result->position,
                                                   .reg = (uint16_t)found.reg};
            else if (!source.operand)
                continue;
            else if (tracker->origins)
                found.origin = origin_of(tracker, index, source);
            found.origin.is_computed_with |= tracker->origins && !is_move(insn);
            /* Widening a load never moves its start past the end. */
            if (overrun && overrun->offset >= overrun->size && tracker->origins)
                use(tracker, found.origin, whole_insn(NO_INSN, NULL), NULL);
            if (found.reg != REG_EXEC && found.reg != REG_EXEC + 1)
                spoilt[count++] = found;
            else if (tracker->origins &&
                     found.reg < REG_EXEC + tracker->analysis->target->wave / 32U)
                use(tracker, found.origin, whole_insn(index, NULL), "which lanes are active");
        }
    }
    return count;
}

static void set_results(const struct program *program, const struct insn *insn, uint64_t *set)
{
    FOR_EACH_OPERAND(operand, program, insn)
        if (operand->written && operand->count)
            bits_set_range(set, operand->first, operand->count);
}

static void step_with_unset(struct tracker *tracker, uint32_t index,
                            const struct pointer_use *overrun)
{
    struct spoilt_word spoilt[MAX_RESULT_WORDS];
    bits_set(tracker->suspects, tracker->node->number);
    if (tracker->origins)
        check_operands(tracker, index);
    unsigned count = find_spoilt_words(tracker, index, overrun, spoilt);
    set_results(tracker->analysis->program, analysis_insn(tracker->analysis, index),
                tracker->state.set);
    for (unsigned i = 0; i < count; i++) {
        bits_clear(tracker->state.set, spoilt[i].reg);
        if (tracker->origins)
            tracker->origins[spoilt[i].reg] = spoilt[i].origin;
    }
}

static bool reads_unset(const struct program *program, const struct insn *insn, const uint64_t *set)
{
    uint64_t unset = insn->traits & T_SCRATCH && !bits_test(set, REG_FLAT_SCRATCH);
    FOR_EACH_OPERAND(operand, program, insn)
        if (operand->read)
            unset |= unset_words(set, *operand);
    return unset;
}

static bool run(void *self, const struct node *node, void *entry)
{
    struct tracker *tracker = self;
    const struct program *program = tracker->analysis->program;
    uint64_t *set = tracker->state.set;
    tracker->state = *(struct set_registers *)entry;
    tracker->node = node;
    bits_clear(tracker->suspects, node->number);
    if (!tracker->state.launched)
        return true;
    arena_spend(tracker->analysis->scratch, node->end - node->first + 1);
    for (uint32_t index = node->first; index < node->end; index++) {
        const struct insn *insn = &program->insns.items[index];
        const struct pointer_use *overrun =
            insn->traits & T_SMEM ? pointer_use_at(tracker->pointers, index) : NULL;
        if (insn->op == OP_UNREAD || insn->marks & MARK_UNBOUNDED_RESULT)
            memset(set, 0xff, sizeof tracker->state.set);
        else if (overrun || reads_unset(program, insn, set))
            step_with_unset(tracker, index, overrun);
        else
            set_results(program, insn, set);
    }
    if (node->exit == EXIT_CALL)
        memset(set, 0xff, sizeof tracker->state.set);
    return true;
}

void check_unset_values(const struct analysis *analysis, const pointer_uses *pointers)
{
    static const struct domain domain = {
        .state_size = sizeof(struct set_registers), .start = start, .run = run, .join = join};
    if (!analysis_enables(analysis, &state_rules[STATE_UNSET_REGISTER]) && !pointers->count)
        return;
    const struct graph *graph = analysis->graph;
    uint32_t count = graph->nodes.count;
    struct tracker tracker = {.analysis = analysis,
                              .pointers = pointers,
                              .suspects = ARENA_NEW(analysis->scratch, uint64_t, WORDS_FOR(count))};
    struct set_registers *entries = solve_domain(analysis->scratch, graph, &domain, &tracker);
    for (uint32_t at = 0; (at = bits_next(tracker.suspects, at, count)) < count; at++) {
        if (!tracker.origins) {
            tracker.origins = ARENA_NEW(analysis->scratch, struct unset_read, REG_END);
            tracker.reported = ARENA_NEW(analysis->scratch, uint64_t, SET_WORDS);
        }
        run(&tracker, &graph->nodes.items[at], &entries[at]);
    }
}
