/* Follows the signals and waits of the work-group's barrier along all paths. What is wrong on every
 * path is reported. What is wrong on some is left to runs, since two branches may go together. */
#include "checks/race/barriers/faults.h"

enum {
    FACT_STATES = FACT_ANY,
    FACT_SIGNAL = FACT_ANY | 1, /* For its origin. */
};

enum split_state {
    SPLIT_IDLE = 1,
    SPLIT_SIGNALLED = 2,
    SPLIT_UNKNOWN = 4,
};

enum split_subject {
    SUBJECT_GROUP,
    SUBJECT_OTHER,
    SUBJECT_IN_M0,
};

struct split_walk {
    struct barrier_case *self;
    bool is_final;
    unsigned states;
    uint32_t signal;
    uint32_t extra_signals; /* Reported so far. Each accounts for one wait too many. */
};

static enum split_subject subject_of(const struct analysis *analysis, const struct insn *insn)
{
    const struct operand *source = program_source(analysis->program, insn, 0);
    int32_t number = insn->op == OP_S_BARRIER ? -1 : (int16_t)insn->immediate;
    if (!op_waits_at_barrier(insn->op) && !(source && operand_constant(insn, *source, &number)))
        return SUBJECT_IN_M0;
    return number == -1 ? SUBJECT_GROUP : SUBJECT_OTHER;
}

static void leave_to_runs(struct split_walk *walk, uint32_t index)
{
    walk->self->undecided = min_unsigned(walk->self->undecided, index);
}

/* Whether every path is in the wrong state. */
static bool is_breach(struct split_walk *walk, uint32_t index, enum split_state wrong)
{
    if (!walk->is_final || !walk->self->has_group)
        return false;
    if (walk->states & wrong && walk->states != wrong)
        leave_to_runs(walk, index);
    return walk->states == wrong;
}

static void follow_barrier(struct split_walk *walk, uint32_t index)
{
    struct barrier_case *self = walk->self;
    const struct insn *insn = analysis_insn(self->analysis, index);
    enum split_subject subject = subject_of(self->analysis, insn);
    bool signals = op_arrives_at_barrier(insn->op), waits = op_waits_at_barrier(insn->op);
    if (subject != SUBJECT_GROUP || !(signals || waits)) {
        bool has_others = target_in(self->analysis->target, GFX125);
        if (has_others)
            leave_to_runs(walk, index);
        self->signals_others |= signals;
        self->waits_at_named |= waits && (int16_t)insn->immediate > 0;
        self->sets_members |=
            insn->op == OP_S_BARRIER_INIT || (signals && subject == SUBJECT_IN_M0);
        walk->states = subject == SUBJECT_IN_M0 && !has_others ? SPLIT_UNKNOWN : walk->states;
        return;
    }
    bool is_wrong = is_breach(walk, index, signals ? SPLIT_SIGNALLED : SPLIT_IDLE);
    if (is_wrong && signals) {
        const struct finding *finding =
            report_breach(self, second_signal(self, group_barrier_name, index, walk->signal));
        walk->extra_signals += !finding || !finding->accepted;
    } else if (is_wrong && walk->extra_signals) {
        walk->extra_signals--;
    } else if (is_wrong) {
        report_breach(self, wait_without_signal(index));
    }
    walk->states = waits ? SPLIT_IDLE : SPLIT_SIGNALLED;
    walk->signal = index;
}

static void follow_node(struct split_walk *walk, const struct node *node, const struct facts *entry)
{
    const struct fact *states = facts_find(entry, FACT_STATES);
    const struct fact *signal = facts_find(entry, FACT_SIGNAL);
    walk->states = states ? states->value : SPLIT_UNKNOWN;
    walk->signal = signal ? signal->origin : NO_INSN;
    for (uint32_t index = node->first; index < node->end; index++) {
        const struct insn *insn = analysis_insn(walk->self->analysis, index);
        if (op_is_barrier(insn->op))
            follow_barrier(walk, index);
        else if (insn->op == OP_UNREAD || insn_aborts(insn))
            walk->states = SPLIT_UNKNOWN;
        else if (insn->op == OP_S_ENDPGM && is_breach(walk, index, SPLIT_SIGNALLED))
            report_breach(walk->self,
                          end_without_wait(walk->self, group_barrier_name, index, walk->signal));
    }
    if (node->exit == EXIT_CALL) {
        walk->self->waits_at_named = true;
        if (walk->states & SPLIT_SIGNALLED && walk->self->has_group)
            leave_to_runs(walk, node->end - 1);
        walk->states = SPLIT_UNKNOWN;
    }
}

static void start(void *data, struct visit *visit)
{
    const struct split_walk *walk = data;
    bool is_launch = visit->node->root == ROOT_ENTRY &&
                     walk->self->analysis->function->kind != FUNCTION_CALLABLE;
    visit_keep(visit, FACT_STATES, is_launch ? SPLIT_IDLE : SPLIT_UNKNOWN, NO_INSN);
}

static void run(void *data, struct visit *visit)
{
    struct split_walk *walk = data;
    follow_node(walk, visit->node, &visit->entry);
    visit_keep(visit, FACT_STATES, walk->states, NO_INSN);
    if (walk->states & SPLIT_SIGNALLED)
        visit_keep(visit, FACT_SIGNAL, 1, walk->signal);
}

void follow_splits(struct barrier_case *self)
{
    struct split_walk walk = {.self = self};
    const struct graph *graph = self->plan->graph;
    const struct facts *entries =
        solve_quietly(self->analysis->scratch, graph, &(struct dataflow){start, run, &walk});
    walk.is_final = true;
    FOR_EACH(const struct node, node, &graph->nodes)
        follow_node(&walk, node, &entries[node->number]);
}
