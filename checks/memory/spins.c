/* Each small loop is sliced backwards from its exits. It is a spin if the slice ends in reads of
 * unchanging addresses, and nothing in it moves on from one trip to the next, as a counter does.
 * Lane masks do, but only by logic, which gives the same again until a read differs. */
#include "checks/memory/spins.h"

#include <stdlib.h>

#include "model/flow/blocks.h"
#include "model/isa.h"
#include "model/kernel.h"
#include "model/semantics/operation.h"

/* A larger loop does work of its own. */
enum {
    MAX_LOOP_NODES = 64,
    MAX_LOOP_INSNS = 256,
    MAX_LATCHES = 8,       /* Of one header, for each to be tried alone. */
    PEELED_POLL_NODES = 3, /* How many dominators before a loop may hold its first poll. */
};

enum {
    STACK_POINTER = REG_SGPR + 32,
    FRAME_POINTER = REG_SGPR + 33,
};

/* Of a loop's instructions, by their places in it. */
struct insn_set {
    uint64_t words[WORDS_FOR(MAX_LOOP_INSNS)];
};

#define FOR_EACH_PLACE(place, set)                                                                 \
    for (unsigned(place) = 0;                                                                      \
         ((place) = bits_next((set).words, place, MAX_LOOP_INSNS)) < MAX_LOOP_INSNS; (place)++)

struct loop_node {
    const struct node *node;
    uint64_t predecessors; /* In the loop. */
    unsigned first, end;   /* Places. */
    bool exits;
};

struct loop {
    unsigned node_count, size;
    struct loop_node nodes[MAX_LOOP_NODES]; /* The header first. */
    uint32_t insns[MAX_LOOP_INSNS];
    uint8_t node_of[MAX_LOOP_INSNS];
    bool stores; /* To global memory. */
    struct insn_set judged, unchanging;
};

struct spin_search {
    const struct analysis *analysis;
    const struct memory_model *model;
    const struct graph *graph;
    struct graph reversed;
    struct value_cursor *values; /* NULL until needed. */
    struct loop loop;
    spin_accesses found;
};

/* Before flat scratch, the stack is a buffer. A function has its descriptor in s[0:3]; a kernel
 * may have it anywhere. In a snippet, the offset shows it. */
static bool may_reach_stack(const struct analysis *analysis, const struct insn *insn)
{
    const struct kernel *kernel = analysis->function->kernel;
    if (!(insn->traits & T_BUFFER) || target_in(analysis->target, ARCHITECTED_FLAT_SCRATCH))
        return false;
    if (kernel)
        return kernel->descriptor.values[KERNEL_ENABLE_PRIVATE_SEGMENT] && insn->policy == 0;
    const struct operand *descriptor = program_operand(analysis->program, insn, ROLE_DESCRIPTOR);
    const struct operand *offset = program_operand(analysis->program, insn, ROLE_OFFSET);
    return descriptor && descriptor->first == REG_SGPR &&
           (analysis->function->kind == FUNCTION_CALLABLE ||
            (offset && (offset->first == STACK_POINTER || offset->first == FRAME_POINTER)));
}

bool reads_global_memory(const struct analysis *analysis, uint32_t index)
{
    const struct insn *insn = analysis_insn(analysis, index);
    if (!(insn->traits & T_LOAD) || !(insn->traits & (T_VMEM | T_SMEM)) ||
        insn->traits & (T_SCRATCH | T_SAMPLER | T_BVH | T_UNCOUNTED))
        return false;
    const struct intent *intent = program_intent(analysis->program, index);
    return intent && intent->spaces ? intent->spaces & SPACE_GLOBAL
                                    : !may_reach_stack(analysis, insn);
}

static const struct insn *insn_at(const struct spin_search *search, unsigned place)
{
    return analysis_insn(search->analysis, search->loop.insns[place]);
}

/* The node's place in the loop, or the loop's count of nodes. */
static unsigned find_node(const struct loop *loop, uint32_t number)
{
    unsigned i = 0;
    while (i < loop->node_count && loop->nodes[i].node->number != number)
        i++;
    return i;
}

/* False if the loop is too large or calls. */
static bool add_node(struct loop *loop, const struct node *node)
{
    if (find_node(loop, node->number) < loop->node_count)
        return true;
    if (loop->node_count == MAX_LOOP_NODES || node->exit != EXIT_PLAIN ||
        node->end - node->first > MAX_LOOP_INSNS - loop->size)
        return false;
    unsigned first = loop->size;
    for (uint32_t index = node->first; index < node->end; index++) {
        loop->node_of[loop->size] = (uint8_t)loop->node_count;
        loop->insns[loop->size++] = index;
    }
    loop->nodes[loop->node_count++] = (struct loop_node){node, .first = first, .end = loop->size};
    return true;
}

static void link_nodes(struct spin_search *search)
{
    struct loop *loop = &search->loop;
    for (unsigned from = 0; from < loop->node_count; from++) {
        const struct node *node = loop->nodes[from].node;
        /* A snippet may end with the branch. */
        loop->nodes[from].exits =
            node->end == search->analysis->function->end &&
            control_of(analysis_insn(search->analysis, node->end - 1)) == CONTROL_CONDITIONAL;
        for (uint32_t i = 0; i < node->successor_count; i++) {
            unsigned to = find_node(loop, graph_successors(search->graph, node)[i]);
            if (to == loop->node_count)
                loop->nodes[from].exits = true;
            else
                loop->nodes[to].predecessors |= BIT(from);
        }
    }
}

/* The loop that the latch closes; with NO_NODE, that which all the header's latches close. */
static bool gather_loop(struct spin_search *search, uint32_t header, uint32_t latch)
{
    struct loop *loop = &search->loop;
    const struct node *nodes = search->graph->nodes.items;
    loop->node_count = loop->size = 0;
    loop->judged = loop->unchanging = (struct insn_set){0};
    if (!add_node(loop, &nodes[header]))
        return false;
    for (unsigned to = 0; to < loop->node_count; to++) {
        const struct node *node = &search->reversed.nodes.items[loop->nodes[to].node->number];
        for (uint32_t i = 0; i < node->successor_count; i++) {
            uint32_t from = graph_successors(&search->reversed, node)[i];
            if (!to && (from < header || (latch != NO_NODE && from != latch)))
                continue;
            if (from < header || !add_node(loop, &nodes[from])) /* The first is a second way in. */
                return false;
        }
    }
    link_nodes(search);
    return true;
}

static bool last_write(const struct spin_search *search, unsigned first, unsigned end, unsigned reg,
                       struct insn_set *writers)
{
    arena_spend(search->analysis->scratch, end - first);
    for (unsigned place = end; place-- > first;) {
        if (program_access(search->analysis->program, insn_at(search, place), true, reg, 1)) {
            bits_set(writers->words, place);
            return true;
        }
    }
    return false;
}

/* Adds the instructions of the loop whose result in the register reaches the place, and counts
 * them. */
static unsigned add_writers(const struct spin_search *search, unsigned place, unsigned reg,
                            struct insn_set *writers)
{
    const struct loop_node *node = &search->loop.nodes[search->loop.node_of[place]];
    if (last_write(search, node->first, place, reg, writers))
        return 1;
    unsigned count = 0;
    for (uint64_t wanted = node->predecessors, seen = 0; wanted & ~seen;) {
        unsigned next = (unsigned)__builtin_ctzll(wanted & ~seen);
        seen |= BIT(next);
        node = &search->loop.nodes[next];
        if (last_write(search, node->first, node->end, reg, writers))
            count++;
        else
            wanted |= node->predecessors;
    }
    return count;
}

/* The instructions whose results it reads. True if some register has one of several. */
static bool inputs_of(const struct spin_search *search, unsigned place, struct insn_set *inputs)
{
    const struct insn *insn = insn_at(search, place);
    bool chooses = false;
    FOR_EACH_OPERAND(operand, search->analysis->program, insn) {
        /* EXEC, and the half of a register that a load keeps, do not decide what it reads. */
        bool is_idle =
            insn->traits & T_LOAD && !operand_addresses(*operand) && operand->role != ROLE_DATA;
        for (unsigned i = 0; operand->read && !is_idle && i < operand->count; i++)
            chooses |= add_writers(search, place, operand->first + i, inputs) > 1;
    }
    if (insn->op == OP_V_READFIRSTLANE) /* So a waterfall loop moves on. */
        add_writers(search, place, REG_EXEC, inputs);
    return chooses;
}

/* Whether its result depends on more than registers. */
static bool reads_surroundings(const struct insn *insn)
{
    return insn->traits & (T_VMEM | T_SMEM | T_DS | T_LDS_DIRECT) || insn->op == OP_S_GETREG ||
           insn->op == OP_S_SENDMSG_RTN || insn->op == OP_S_GET_BARRIER_STATE ||
           insn->op == OP_S_BARRIER_SIGNAL_ISFIRST || op_indexes_registers(insn->op);
}

static bool has_unchanging_inputs(struct spin_search *search, unsigned place);

/* Whether it gives the same on each trip. A plain load is taken to, such as that of a pointer. */
static bool is_unchanging(struct spin_search *search, unsigned place)
{
    struct loop *loop = &search->loop;
    const struct insn *insn = insn_at(search, place);
    if (!bits_test(loop->judged.words, place)) {
        bits_set(loop->judged.words, place); /* What depends on itself changes. */
        bool reloads = !loop->stores && !insn->policy &&
                       reads_global_memory(search->analysis, loop->insns[place]);
        if ((reloads || !reads_surroundings(insn)) && has_unchanging_inputs(search, place))
            bits_set(loop->unchanging.words, place);
    }
    return bits_test(loop->unchanging.words, place);
}

static bool has_unchanging_inputs(struct spin_search *search, unsigned place)
{
    struct insn_set inputs = {0};
    if (inputs_of(search, place, &inputs))
        return false;
    FOR_EACH_PLACE(input, inputs)
        if (!is_unchanging(search, input))
            return false;
    return true;
}

static bool has_zero_data(struct spin_search *search, unsigned place)
{
    const struct analysis *analysis = search->analysis;
    if (!search->values) { /* The flow's own leave out what is stored. */
        struct values *values = ARENA_NEW(analysis->scratch, struct values, 1);
        *values = values_of(analysis->scratch, analysis->program, analysis->target, search->graph,
                            VALUES_ALL);
        search->values = value_cursor_new(analysis->scratch, values);
    }
    const struct loop *loop = &search->loop;
    const struct reg_state *state = value_cursor_seek(
        search->values, loop->nodes[loop->node_of[place]].node, loop->insns[place]);
    const struct operand *data =
        program_operand(analysis->program, insn_at(search, place), ROLE_DATA);
    for (unsigned i = 0; data && i < data->count; i++)
        if (!range_equals(regs_read(state, data->first + i).range, range_of(0)))
            return false;
    return data;
}

/* An atomic polls only if repeating it leaves memory as it is. One that counts takes work from a
 * queue. */
static bool repeats_without_effect(struct spin_search *search, unsigned place)
{
    static const char *const idempotent[] = {"swap", "_or", "_and", "min", "max"};
    static const char *const harmless_with_zero[] = {"_add", "_sub", "_xor"};
    const char *name = isa_mnemonic_name(insn_at(search, place)->mnemonic);
    for (size_t i = 0; i < COUNT_OF(idempotent); i++)
        if (strstr(name, idempotent[i]))
            return true;
    for (size_t i = 0; i < COUNT_OF(harmless_with_zero); i++)
        if (strstr(name, harmless_with_zero[i]))
            return has_zero_data(search, place);
    return false;
}

/* A compare-and-swap that updates a value is no poll, since its data changes. */
static bool could_poll(struct spin_search *search, unsigned place)
{
    const struct insn *insn = insn_at(search, place);
    return insn->traits & (T_WRITES_VECTOR | T_WRITES_SCALAR) &&
           reads_global_memory(search->analysis, search->loop.insns[place]) &&
           has_unchanging_inputs(search, place) &&
           (!(insn->traits & T_ATOMIC) || repeats_without_effect(search, place));
}

static bool is_logic(const struct program *program, const struct insn *insn)
{
    struct operation operations[MAX_OPERATIONS];
    unsigned count = operations_of(program, insn, operations);
    for (unsigned i = 0; i < count; i++) {
        const struct semantics *row = operations[i].row;
        if (routing_is_between_lanes(row->routing) ||
            (row->result && !terms_are_bitwise(row->result)))
            return false;
    }
    return count || insn->traits & (T_COMPARE | T_PSEUDO);
}

struct exit_slice {
    struct insn_set members, polls;
    struct insn_set inputs[MAX_LOOP_INSNS]; /* Of the members; none for a poll. */
};

/* False if the way out depends on something that is no poll, such as LDS or the clock. */
static bool add_to_slice(struct spin_search *search, struct exit_slice *slice, unsigned place)
{
    const struct loop *loop = &search->loop;
    if (bits_test(slice->members.words, place))
        return true;
    bits_set(slice->members.words, place);
    slice->inputs[place] = (struct insn_set){0};
    if (reads_surroundings(insn_at(search, place))) {
        bits_set(slice->polls.words, place);
        return could_poll(search, place);
    }
    inputs_of(search, place, &slice->inputs[place]);
    FOR_EACH_PLACE(input, slice->inputs[place])
        if (!add_to_slice(search, slice, input))
            return false;
    /* A flag that one arm of a branch sets depends on that branch. */
    uint64_t before = loop->nodes[loop->node_of[place]].predecessors;
    if (!loop->node_of[place] || before & (before - 1) ||
        control_of(insn_at(search, place)) == CONTROL_CONDITIONAL)
        return true;
    const struct loop_node *chooser = &loop->nodes[__builtin_ctzll(before)];
    return chooser->node->successor_count < 2 || chooser->first == chooser->end ||
           add_to_slice(search, slice, chooser->end - 1);
}

/* All that its result is made of, on this trip or an earlier one. */
static struct insn_set sources_of(const struct exit_slice *slice, unsigned place)
{
    struct insn_set reached = slice->inputs[place], followed = {0};
    for (bool grew = true; grew;) {
        grew = false;
        FOR_EACH_PLACE(input, reached) {
            if (bits_test(followed.words, input))
                continue;
            bits_set(followed.words, input);
            for (size_t i = 0; i < COUNT_OF(reached.words); i++)
                reached.words[i] |= slice->inputs[input].words[i];
            grew = true;
        }
    }
    return reached;
}

static bool feeds_itself(const struct exit_slice *slice, unsigned place)
{
    struct insn_set sources = sources_of(slice, place);
    return bits_test(sources.words, place);
}

static bool tests_poll(const struct exit_slice *slice, unsigned place)
{
    struct insn_set sources = sources_of(slice, place);
    FOR_EACH_PLACE(poll, slice->polls)
        if (bits_test(sources.words, poll))
            return true;
    return false;
}

static bool is_branch(const struct insn *insn)
{
    return has_destination(insn) || insn->op == OP_DIVERGENT_BRANCH;
}

/* Returns the last branch that leaves a spin, or NO_INSN for another kind of loop. Compilers
 * leave edges back that are never taken, so in part of a loop each such branch must test a poll. */
static uint32_t slice_exits(struct spin_search *search, struct exit_slice *slice, bool is_part)
{
    const struct loop *loop = &search->loop;
    uint32_t exit = NO_INSN;
    slice->members = slice->polls = (struct insn_set){0};
    for (const struct loop_node *node = loop->nodes; node < loop->nodes + loop->node_count;
         node++) {
        if (!node->exits)
            continue;
        if (node->first == node->end || !is_branch(insn_at(search, node->end - 1)) ||
            !add_to_slice(search, slice, node->end - 1) ||
            (is_part && !tests_poll(slice, node->end - 1)))
            return NO_INSN;
        exit = loop->insns[node->end - 1];
    }
    FOR_EACH_PLACE(place, slice->members)
        if (!is_logic(search->analysis->program, insn_at(search, place)) &&
            feeds_itself(slice, place))
            return NO_INSN;
    return exit;
}

static bool is_same_access(const struct program *program, const struct insn *a,
                           const struct insn *b)
{
    if (a->mnemonic != b->mnemonic || a->immediate != b->immediate || a->policy != b->policy)
        return false;
    FOR_EACH_OPERAND(operand, program, a) {
        const struct operand *other = program_operand(program, b, operand->role);
        if (operand_addresses(*operand) && (!other || other->first != operand->first))
            return false;
    }
    return true;
}

static bool changes_address(const struct analysis *analysis, uint32_t index, uint32_t access)
{
    FOR_EACH_OPERAND(operand, analysis->program, analysis_insn(analysis, access))
        if (operand_addresses(*operand) && operand->count &&
            program_access(analysis->program, analysis_insn(analysis, index), true, operand->first,
                           operand->count))
            return true;
    return false;
}

/* It is the last read before the loop. */
static void add_peeled_poll(struct spin_search *search, struct spin_access poll)
{
    const struct analysis *analysis = search->analysis;
    const uint32_t *parent = flow_dominators(analysis->flow)->parent;
    uint32_t at = search->loop.nodes->node->number;
    for (unsigned step = 0; step < PEELED_POLL_NODES; step++) {
        at = parent[at];
        if (at == search->graph->nodes.count)
            return;
        const struct node *node = &search->graph->nodes.items[at];
        uint32_t first = node->end - min_unsigned(node->end - node->first, MAX_LOOP_INSNS);
        for (uint32_t index = node->end; index-- > first;) {
            if (!reads_global_memory(analysis, index)) {
                if (changes_address(analysis, index, poll.insn))
                    return;
                continue;
            }
            if (!is_same_access(analysis->program, analysis_insn(analysis, index),
                                analysis_insn(analysis, poll.insn)))
                return;
            poll.insn = index;
            poll.node = at;
            poll.part = SPIN_PEELED_POLL;
            *VECTOR_PUSH(analysis->scratch, &search->found) = poll;
            return;
        }
    }
}

/* A loop that stores may change what it polls. A lock does, and may hold its critical section. */
static bool record_spin(struct spin_search *search, const struct insn_set *polls, uint32_t exit)
{
    const struct loop *loop = &search->loop;
    struct spin_access access = {.exit = exit};
    bool locks = false, polls_any = false;
    for (unsigned place = 0; place < loop->size; place++) {
        const struct insn *insn = insn_at(search, place);
        access.invalidates |= insn->traits & T_CACHE ? steps_of(search->model, insn) : 0;
        access.invalidates_scalar |= invalidates_scalar_cache(insn);
        if (!bits_test(polls->words, place))
            continue;
        polls_any = true;
        locks |= (insn->traits & T_ATOMIC) != 0;
        access.has_coherent_load |=
            !(insn->traits & T_ATOMIC) && !missing_policy(search->model, insn, SCOPE_AGENT);
    }
    if (!polls_any || (loop->stores && !locks))
        return false;
    uint32_t *nodes = ARENA_NEW(search->analysis->scratch, uint32_t, loop->node_count);
    for (access.nodes = nodes; access.node_count < loop->node_count; access.node_count++)
        nodes[access.node_count] = loop->nodes[access.node_count].node->number;
    for (unsigned place = 0; place < loop->size; place++) {
        bool is_poll = bits_test(polls->words, place);
        if (!is_poll && (loop->stores || !(insn_at(search, place)->traits & T_LOAD)))
            continue;
        access.insn = access.loop_poll = loop->insns[place];
        access.node = access.loop_node = loop->nodes[loop->node_of[place]].node->number;
        access.part = is_poll ? SPIN_POLL : SPIN_OTHER_LOAD;
        *VECTOR_PUSH(search->analysis->scratch, &search->found) = access;
        if (is_poll)
            add_peeled_poll(search, access);
    }
    return true;
}

/* Turns away nearly every loop, at the cost of one look at its instructions. */
static bool may_spin(struct spin_search *search)
{
    uint64_t reads = 0;
    search->loop.stores = false;
    for (unsigned place = 0; place < search->loop.size; place++) {
        const struct insn *insn = insn_at(search, place);
        if (insn->op == OP_UNREAD || insn->traits & (T_MFMA | T_WMMA))
            return false;
        search->loop.stores |= stores_globally(insn);
        reads |= insn->traits & T_LOAD && !(insn->traits & T_DS) ? insn->traits : 0;
    }
    return reads && (!search->loop.stores || reads & T_ATOMIC);
}

static bool try_loop(struct spin_search *search, uint32_t header, uint32_t latch)
{
    if (!gather_loop(search, header, latch) || !may_spin(search))
        return false;
    struct exit_slice slice;
    uint32_t exit = slice_exits(search, &slice, latch != NO_NODE);
    return exit != NO_INSN && record_spin(search, &slice.polls, exit);
}

/* A spin at the top of another loop shares its header. */
static void try_header(struct spin_search *search, uint32_t header)
{
    const struct node *node = &search->reversed.nodes.items[header];
    const uint32_t *before = graph_successors(&search->reversed, node);
    unsigned latches = 0;
    for (uint32_t i = 0; i < node->successor_count; i++)
        latches += before[i] >= header;
    if (!latches || try_loop(search, header, NO_NODE) || latches == 1 || latches > MAX_LATCHES)
        return;
    for (uint32_t i = 0; i < node->successor_count; i++)
        if (before[i] >= header)
            try_loop(search, header, before[i]);
}

static int by_instruction(const void *left, const void *right)
{
    const struct spin_access *a = left, *b = right;
    if (a->insn != b->insn)
        return compare_unsigned(a->insn, b->insn);
    return a->part != b->part ? compare_unsigned(a->part, b->part)
                              : compare_unsigned(a->exit, b->exit);
}

spin_accesses find_spins(const struct analysis *analysis, const struct memory_model *model)
{
    const struct graph *graph = &analysis->flow->lane_graph;
    if (!(analysis->traits & T_LOAD) || !graph_has_cycle(graph))
        return (spin_accesses){0};
    struct spin_search search = {.analysis = analysis,
                                 .model = model,
                                 .graph = graph,
                                 .reversed = graph_reversed(analysis->scratch, graph)};
    for (uint32_t header = 0; header < graph->nodes.count; header++)
        try_header(&search, header);
    if (search.found.count)
        qsort(search.found.items, search.found.count, sizeof *search.found.items, by_instruction);
    return search.found;
}
