/* Follows control from the entry, making nodes as they are reached, then from whatever is left.
 *
 * Two guesses keep the common case cheap: that control stays in the function, so that only its own
 * jumps say which registers matter, and that an address is dead once jumped through. When one
 * proves wrong, exploration starts again without it. Likewise a register is taken to hold one of
 * several values only after a jump has failed without that. */
#include "model/flow/contexts.h"
#include "model/flow/passes.h"

struct explorer {
    struct arena *arena;
    const struct program *program;
    struct flow *flow;
    struct blocks blocks;
    struct contexts contexts;
    struct values values;
    uint32_t node; /* The one being run. */
    uint32_t last; /* Its last instruction. */
    bool tracking; /* Some register's value is followed. */
    bool roaming;  /* Control leaves the function, so every register's is. */
    bool guessed_wrong;
    bool lost_address;
    bool in_orphan;
    bool in_dead_code; /* An orphan without a label, which nothing outside can enter either. */
};

static struct node *current(const struct explorer *explorer)
{
    return &explorer->contexts.draft.nodes.items[explorer->node];
}

static void give_up(struct explorer *explorer, enum problem kind, const char *message)
{
    current(explorer)->exit = EXIT_UNRESOLVED;
    if (!explorer->in_orphan || kind == PROBLEM_UNSUPPORTED)
        *VECTOR_PUSH(explorer->arena, &explorer->flow->problems) =
            (struct flow_problem){kind, explorer->last, message};
}

static void go_to(struct explorer *explorer, uint32_t insn)
{
    struct contexts *contexts = &explorer->contexts;
    if (explorer->in_dead_code && contexts_first_at(contexts, insn) < contexts->settled)
        return;
    if (!explorer->roaming && !function_holds(explorer->blocks.function, insn)) {
        explorer->roaming = explorer->tracking = explorer->guessed_wrong = true;
        memset(explorer->values.tracked, 0xff, sizeof explorer->values.tracked);
    }
    blocks_add_leader(&explorer->blocks, insn);
    draft_add_edge(&contexts->draft, explorer->node,
                   contexts_enter(contexts, insn, &explorer->values));
}

static const struct function *owner(const struct explorer *explorer)
{
    return blocks_owner(&explorer->blocks, explorer->last);
}

static void fall_through(struct explorer *explorer)
{
    if (explorer->last + 1 < owner(explorer)->end)
        go_to(explorer, explorer->last + 1);
}

static void go_to_stated(struct explorer *explorer, const struct stated_block *block)
{
    for (uint32_t i = 0; i < block->successor_count; i++)
        go_to(explorer, explorer->program->stated_successors.items[block->successors + i]);
}

static void branch(struct explorer *explorer, uint32_t destination)
{
    const struct program *program = explorer->program;
    if (destination != NO_INSN)
        go_to(explorer, destination);
    else if (program->stated_blocks.count)
        go_to_stated(explorer, program_stated_block(program, explorer->last));
    else
        give_up(explorer, PROBLEM_UNRESOLVED_JUMP, "this branch does not lead to an instruction");
}

static void branch_conditionally(struct explorer *explorer, const struct insn *insn)
{
    if (values_allow(&explorer->values, insn, false))
        fall_through(explorer);
    if (values_allow(&explorer->values, insn, true))
        branch(explorer, insn->destination);
}

/* The instruction at an address, or NO_INSN after saying why there is none. */
static uint32_t locate(struct explorer *explorer, struct value target)
{
    if (target.kind == VALUE_SPENT) {
        bits_set(explorer->values.reused, target.bits);
        explorer->guessed_wrong = true;
    } else if (target.kind == VALUE_CAPPED) {
        give_up(explorer, PROBLEM_LIMIT,
                "this jump is reached with too many different addresses to follow each");
    } else if (target.kind == VALUE_LOST) {
        explorer->lost_address |= !explorer->in_orphan;
        give_up(explorer, PROBLEM_UNRESOLVED_JUMP,
                "this jump's address depends on a value that is not known before the code runs");
    } else {
        uint32_t insn = program_insn_at(explorer->program, target.bits);
        if (insn != NO_INSN)
            return insn;
        give_up(explorer, PROBLEM_UNRESOLVED_JUMP,
                "this jump's address is not the start of an instruction");
    }
    return NO_INSN;
}

/* How a jump to an address that did not come from this code leaves it. */
static enum node_exit exit_of(const struct explorer *explorer, const struct insn *insn,
                              struct value target)
{
    enum function_kind kind = explorer->blocks.function->kind;
    if (owner(explorer)->kind == FUNCTION_CALLABLE)
        kind = FUNCTION_CALLABLE;
    if (kind == FUNCTION_KERNEL)
        return EXIT_UNRESOLVED;
    if (target.kind == VALUE_FOREIGN)
        return EXIT_TAIL_CALL;
    if (values_get(&explorer->values, SLOT_ESCAPED).kind)
        return EXIT_UNRESOLVED;
    if (program_is_return(explorer->program, insn))
        return EXIT_RETURN;
    return kind == FUNCTION_CALLABLE ? EXIT_TAIL_CALL : EXIT_UNRESOLVED;
}

/* Compilers put the label of unreachable code there, and the next function may start there too. */
static bool is_end_of_function(const struct explorer *explorer, struct value target)
{
    const struct insn *last = &explorer->program->insns.items[owner(explorer)->end - 1];
    return value_is_address(target) && target.bits == address_after(last);
}

static void name_callee(struct explorer *explorer, uint32_t insn)
{
    const struct program *program = explorer->program;
    current(explorer)->callee =
        starts_function(program, insn) ? program_function_of(program, insn) : NULL;
}

static uint32_t foreign_insn(const struct explorer *explorer, struct value target)
{
    return target.kind == VALUE_FOREIGN && target.bits
               ? program_insn_at(explorer->program, ~target.bits)
               : NO_INSN;
}

static void go_to_each(struct explorer *explorer, struct value targets)
{
    for (uint32_t i = 0; i < values_member_count(&explorer->values, targets); i++) {
        struct value target = values_member(&explorer->values, targets, i);
        uint32_t destination =
            is_end_of_function(explorer, target) ? NO_INSN : locate(explorer, target);
        if (destination != NO_INSN)
            go_to(explorer, destination);
    }
}

static struct value take_target(struct explorer *explorer, const struct insn *insn)
{
    values_settle_carry(&explorer->values, current(explorer)->first, explorer->last);
    return values_take_target(&explorer->values, insn);
}

static void jump(struct explorer *explorer, const struct insn *insn)
{
    struct value target = take_target(explorer, insn);
    if (target.kind >= VALUE_ADDRESS) {
        go_to_each(explorer, target);
        return;
    }
    current(explorer)->exit = exit_of(explorer, insn, target);
    name_callee(explorer, foreign_insn(explorer, target));
    if (current(explorer)->exit == EXIT_UNRESOLVED)
        give_up(explorer, PROBLEM_UNRESOLVED_JUMP, "where this jump leads is not known");
}

static void call(struct explorer *explorer, const struct insn *insn)
{
    uint32_t callee = insn->op == OP_S_CALL ? insn->destination : NO_INSN;
    current(explorer)->exit = EXIT_CALL;
    if (insn->op == OP_S_SWAPPC) {
        struct value target = take_target(explorer, insn);
        if (target.kind == VALUE_ADDRESSES) {
            current(explorer)->exit = EXIT_PLAIN;
            values_call(&explorer->values, insn, true);
            go_to_each(explorer, target);
            return;
        }
        callee = target.kind >= VALUE_ADDRESS ? locate(explorer, target)
                                              : foreign_insn(explorer, target);
    }
    name_callee(explorer, callee);
    bool local = callee != NO_INSN && !starts_function(explorer->program, callee);
    values_call(&explorer->values, insn, local);
    if (local) {
        current(explorer)->exit = EXIT_PLAIN;
        go_to(explorer, callee);
    } else {
        fall_through(explorer);
    }
}

static void leave_stated_block(struct explorer *explorer, const struct stated_block *block)
{
    const struct insn *last = &explorer->program->insns.items[explorer->last];
    struct node *node = current(explorer);
    node->divergent = block->divergent;
    enum control control = control_of(last);
    if (control == CONTROL_CALL) {
        node->exit = EXIT_CALL;
        values_call(&explorer->values, last, false);
    } else if (control == CONTROL_JUMP && !block->successor_count) {
        node->exit = program_is_return(explorer->program, last) ? EXIT_RETURN : EXIT_TAIL_CALL;
    }
    go_to_stated(explorer, block);
}

static void leave(struct explorer *explorer)
{
    const struct program *program = explorer->program;
    const struct insn *insn = &program->insns.items[explorer->last];
    if (program->stated_blocks.count) {
        const struct stated_block *block = program_stated_block(program, explorer->last);
        if (block->end == explorer->last + 1) {
            leave_stated_block(explorer, block);
            return;
        }
    }
    switch (control_of(insn)) {
    case CONTROL_NONE:
        fall_through(explorer);
        break;
    case CONTROL_END:
        break;
    case CONTROL_BRANCH:
        branch(explorer, insn->destination);
        break;
    case CONTROL_CONDITIONAL:
        branch_conditionally(explorer, insn);
        break;
    case CONTROL_JUMP:
        jump(explorer, insn);
        break;
    case CONTROL_CALL:
        call(explorer, insn);
        break;
    case CONTROL_STACK:
        give_up(explorer, PROBLEM_UNSUPPORTED, "jumps through the branch stack are not followed");
        fall_through(explorer);
        break;
    }
}

static void run_node(struct explorer *explorer)
{
    struct node *node = current(explorer);
    node->exit = EXIT_PLAIN;
    explorer->last = node->end - 1;
    arena_spend(explorer->arena, node->end - node->first);
    for (uint32_t i = node->first; explorer->tracking && i < node->end; i++) {
        const struct insn *insn = &explorer->program->insns.items[i];
        enum control control = control_of(insn);
        if (control != CONTROL_JUMP && control != CONTROL_CALL)
            values_step(&explorer->values, insn);
    }
    leave(explorer);
}

static void explore_from(struct explorer *explorer, uint32_t insn, enum node_root root)
{
    struct contexts *contexts = &explorer->contexts;
    explorer->in_orphan = root == ROOT_ORPHAN;
    explorer->in_dead_code =
        explorer->in_orphan && !(explorer->program->insns.items[insn].marks & MARK_LABEL);
    explorer->node = contexts_enter(contexts, insn, &explorer->values);
    current(explorer)->root = root;
    while ((explorer->node = contexts_next(contexts, &explorer->values)) != NO_NODE)
        run_node(explorer);
}

static void explore_function(struct explorer *explorer, const struct function *function)
{
    struct contexts *contexts = &explorer->contexts;
    for (unsigned word = 0; explorer->values.choices && word < SLOT_WORDS; word++)
        FOR_EACH_BIT(bit, explorer->values.selected[word])
            values_set(&explorer->values, word * 64 + bit, (struct value){.kind = VALUE_UNSET});
    explore_from(explorer, function->first, ROOT_ENTRY);
    contexts->settled = contexts->list.count;
    for (uint32_t at = function->first; at < function->end && !explorer->guessed_wrong;
         at = blocks_run_end(&explorer->blocks, at))
        if (explorer->program->insns.items[at].op != OP_S_CODE_END &&
            !(explorer->program->insns.items[at].marks & MARK_UNPROVEN) &&
            contexts_first_at(contexts, at) == NO_NODE)
            explore_from(explorer, at, ROOT_ORPHAN);
}

static void explore_with(struct explorer *explorer, struct choices *choices)
{
    explorer->values.choices = choices;
    if (explorer->tracking)
        values_track_slice(&explorer->values);
    do {
        explorer->guessed_wrong = false;
        explorer->contexts = contexts_new(explorer->arena, &explorer->blocks);
        explorer->flow->problems.count = 0;
        explore_function(explorer, explorer->blocks.function);
    } while (explorer->guessed_wrong);
}

void explore(struct arena *arena, const struct program *program, const struct function *function,
             struct flow *flow)
{
    if (function->first == function->end)
        return;
    struct explorer explorer = {
        .arena = arena,
        .program = program,
        .flow = flow,
        .blocks = blocks_of(arena, program, function),
        .values = {.program = program, .function = function},
    };
    explorer.tracking = explorer.blocks.jumps_by_values;
    explore_with(&explorer, NULL);
    if (explorer.lost_address) {
        struct choices *choices = ARENA_NEW(arena, struct choices, 1);
        choices->arena = arena;
        explore_with(&explorer, choices);
        /* A set that outgrew its bound has left edges to places where no wave may go. */
        if (flow->problems.count)
            explore_with(&explorer, NULL);
    }
    flow->graph = draft_finish(&explorer.contexts.draft);
}
