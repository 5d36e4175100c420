/* Follows control from the entry, making nodes as they are reached, then from whatever is left.
 *
 * Two guesses keep the common case cheap: that control stays in the function, so that only its own
 * jumps say which registers matter, and that an address is dead once jumped through. When one
 * proves wrong, exploration starts again without it. Likewise a register is taken to hold one of
 * several values only after a jump has failed without that, and a function's jump tables are taken
 * to serve one jump until a second turns up. */
#include "model/flow/contexts.h"
#include "model/flow/passes.h"
#include "model/flow/tables.h"
#include "model/function_kinds.h"
#include "model/references.h"

/* A call or tail call of an unknown address, which may in truth lead to this function's code. */
struct pointer_call {
    uint32_t insn;
    bool links_by_convention;
};

struct explorer {
    struct arena *arena;
    const struct program *program;
    struct flow *flow;
    struct blocks blocks;
    struct contexts contexts;
    struct jump_state state;
    uint32_t node;        /* The one being run. */
    uint32_t last;        /* Its last instruction. */
    bool tracking;        /* Some register's value is followed. */
    bool leaves_function; /* Control leaves the function, so every register's is. */
    bool guessed_wrong;
    bool lost_address;
    bool in_orphan;    /* Nothing is known to run this code, so its jumps need not be resolved. */
    bool in_export;    /* Entered at a global label, which is no kernel's. */
    bool in_dead_code; /* An orphan without a label, which nothing outside can enter either. */
    uint64_t foreign_budget;
    uint32_t table_jump; /* The one that uses the tables, or NO_INSN. */
    bool shares_tables;  /* Several do. */
    VECTOR(struct pointer_call) pointer_calls;
};

static struct node *current(const struct explorer *explorer)
{
    return &explorer->contexts.draft.nodes.items[explorer->node];
}

static void give_up(struct explorer *explorer, enum problem kind, const char *message)
{
    current(explorer)->exit = EXIT_UNRESOLVED;
    if (!explorer->in_orphan || kind != PROBLEM_UNRESOLVED_JUMP)
        *VECTOR_PUSH(explorer->arena, &explorer->flow->problems) =
            (struct flow_problem){kind, explorer->last, message, false};
}

/* For a jump whose address has been computed, and may be that of any instruction. */
static void lose_jump(struct explorer *explorer, enum problem kind, const char *message)
{
    current(explorer)->exit = EXIT_UNRESOLVED;
    if (!explorer->in_orphan)
        *VECTOR_PUSH(explorer->arena, &explorer->flow->problems) =
            (struct flow_problem){kind, explorer->last, message, true};
}

static void go_to(struct explorer *explorer, uint32_t insn)
{
    struct contexts *contexts = &explorer->contexts;
    bool foreign = !function_holds(explorer->blocks.function, insn);
    if (explorer->in_dead_code &&
        (foreign || contexts_first_at(contexts, insn) < contexts->settled))
        return;
    if (foreign && explorer->flow->foreign_work >= explorer->foreign_budget) {
        give_up(
            explorer, PROBLEM_LIMIT,
            "too many functions share the code that this leads to; it is not followed from here");
        return;
    }
    if (foreign && !explorer->leaves_function) {
        explorer->leaves_function = explorer->tracking = explorer->guessed_wrong = true;
        memset(explorer->state.tracked, 0xff, sizeof explorer->state.tracked);
    }
    blocks_add_leader(&explorer->blocks, insn);
    draft_add_edge(&contexts->draft, explorer->node,
                   contexts_enter(contexts, insn, &explorer->state));
}

static const struct function *owner(const struct explorer *explorer)
{
    return blocks_owner(&explorer->blocks, explorer->last);
}

/* A compiled function may stop at unreachable code, and a part of a shader at its results. What
 * follows either is a callable function or an aligned entry. A kernel with no end at all has more
 * likely lost it. */
static bool may_stop_short(const struct program *program, const struct function *function)
{
    if (!function->sized || !function->adjoins_next)
        return function->sized;
    const struct function *next = function + 1;
    bool aligned = program->insns.items[next->first].address % ENTRY_ALIGNMENT == 0;
    if (program->holds_shaders)
        return next->waits_on_entry || aligned;
    return (function->has_end || function_obeys_convention(function)) &&
           (next->waits_on_entry || (aligned && next->described));
}

static void run_off_end(struct explorer *explorer)
{
    const struct function *function = owner(explorer);
    if (may_stop_short(explorer->program, function))
        return;
    if (function->adjoins_next)
        go_to(explorer, function->end);
    else if (function->described && !explorer->program->stated_blocks.count)
        give_up(explorer, PROBLEM_UNRESOLVED_JUMP,
                "execution runs off the end of this kernel, and what follows it is not known");
}

/* Compilers put nothing after these, or only padding. */
static bool never_comes_back(const struct explorer *explorer)
{
    const struct insn *insn = &explorer->program->insns.items[explorer->last];
    const struct insn *first = &explorer->program->insns.items[owner(explorer)->first];
    while (insn > first && insn->op == OP_S_NOP && !(insn->marks & MARK_LABEL))
        insn--;
    return insn_aborts(insn) || insn->op == OP_UNREAD || current(explorer)->exit == EXIT_CALL;
}

static void fall_through(struct explorer *explorer)
{
    if (explorer->last + 1 < owner(explorer)->end)
        go_to(explorer, explorer->last + 1);
    else if (!never_comes_back(explorer))
        run_off_end(explorer);
}

/* Where a block ends in two branches, the first one's destination; or NO_INSN. */
static uint32_t passed_destination(const struct explorer *explorer,
                                   const struct stated_block *block)
{
    const struct insn *last = &explorer->program->insns.items[explorer->last];
    if (block->divergent || explorer->last == block->first || control_of(last) != CONTROL_BRANCH ||
        control_of(last - 1) != CONTROL_CONDITIONAL || last->destination == NO_INSN ||
        last->destination == last[-1].destination)
        return NO_INSN;
    return last[-1].destination;
}

static void go_to_stated(struct explorer *explorer, const struct stated_block *block)
{
    uint32_t passed = passed_destination(explorer, block);
    for (uint32_t i = 0; i < block->successor_count; i++) {
        uint32_t next = explorer->program->stated_successors.items[block->successors + i];
        if (next != passed)
            go_to(explorer, next);
    }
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
    if (jump_state_allow(&explorer->state, insn, false))
        fall_through(explorer);
    if (jump_state_allow(&explorer->state, insn, true))
        branch(explorer, insn->destination);
}

/* The instruction at an address, or NO_INSN after saying why there is none. */
static uint32_t locate(struct explorer *explorer, struct jump_value target)
{
    if (target.kind == JUMP_SPENT) {
        bits_set(explorer->state.reused, target.bits);
        explorer->guessed_wrong = true;
    } else if (target.kind == JUMP_CAPPED) {
        lose_jump(explorer, PROBLEM_LIMIT,
                  "this jump is reached with too many different addresses to follow each");
    } else if (target.kind == JUMP_LOST) {
        explorer->lost_address |= !explorer->in_orphan;
        lose_jump(explorer, PROBLEM_UNRESOLVED_JUMP,
                  "this jump's address depends on a value that is not known before the code runs");
    } else {
        uint32_t insn = program_insn_at(explorer->program, target.bits);
        if (insn != NO_INSN)
            return insn;
        lose_jump(explorer, PROBLEM_UNRESOLVED_JUMP,
                  "this jump's address is not the start of an instruction");
    }
    return NO_INSN;
}

/* How a jump to an address that did not come from this code leaves it. */
static enum node_exit exit_of(const struct explorer *explorer, const struct insn *insn,
                              struct jump_value target)
{
    enum function_kind kind =
        explorer->in_export ? FUNCTION_SNIPPET : explorer->blocks.function->kind;
    if (owner(explorer)->kind == FUNCTION_CALLABLE)
        kind = FUNCTION_CALLABLE;
    /* A shader may go on in its next part. */
    bool is_shader = explorer->program->holds_shaders;
    if (kind == FUNCTION_KERNEL && !is_shader)
        return EXIT_UNRESOLVED;
    if (target.kind == JUMP_FOREIGN)
        return EXIT_TAIL_CALL;
    if (jump_state_get(&explorer->state, SLOT_ESCAPED).kind)
        return EXIT_UNRESOLVED;
    if (kind != FUNCTION_KERNEL && program_is_return(explorer->program, insn))
        return EXIT_RETURN;
    return kind == FUNCTION_CALLABLE || is_shader ? EXIT_TAIL_CALL : EXIT_UNRESOLVED;
}

static bool is_end_of_function(const struct explorer *explorer, struct jump_value target)
{
    const struct insn *last = &explorer->program->insns.items[owner(explorer)->end - 1];
    return is_address(target) && target.bits == address_after(last);
}

static uint32_t foreign_insn(const struct explorer *explorer, struct jump_value target)
{
    return target.kind == JUMP_FOREIGN && target.bits
               ? program_insn_at(explorer->program, ~target.bits)
               : NO_INSN;
}

static void go_to_each(struct explorer *explorer, struct jump_value targets)
{
    for (uint32_t i = 0; i < jump_state_member_count(&explorer->state, targets); i++) {
        struct jump_value target = jump_state_member(&explorer->state, targets, i);
        if (!is_end_of_function(explorer, target)) {
            uint32_t destination = locate(explorer, target);
            if (destination != NO_INSN)
                go_to(explorer, destination);
        } else {
            run_off_end(explorer);
        }
    }
}

static struct jump_value take_target(struct explorer *explorer, const struct insn *insn)
{
    jump_state_settle_carry(&explorer->state, current(explorer)->first, explorer->last);
    return jump_state_take_target(&explorer->state, insn);
}

static bool links_by_convention(const struct explorer *explorer, const struct insn *call)
{
    const struct operand *link = program_operand(explorer->program, call, ROLE_DST);
    return !link || link->first == program_convention(explorer->program)->return_address;
}

/* Takes a jump or call whose address is not known to each label that data holds. False if it is
 * not of that kind. */
static bool jump_by_table(struct explorer *explorer, const struct insn *insn,
                          struct jump_value target)
{
    if (target.kind == JUMP_FOREIGN || explorer->in_orphan || !explorer->program->references.count)
        return false;
    struct table table = table_of(explorer->arena, explorer->program, explorer->last,
                                  insn->op == OP_S_SWAPPC && links_by_convention(explorer, insn));
    if (!table_holds(explorer->arena, &table, REFERENCE_STORED))
        return false;
    if (explorer->table_jump == NO_INSN)
        explorer->table_jump = explorer->last;
    if (explorer->table_jump != explorer->last && !explorer->shares_tables)
        explorer->shares_tables = explorer->guessed_wrong = true;
    if (explorer->shares_tables) {
        lose_jump(explorer, PROBLEM_UNRESOLVED_JUMP,
                  "several jumps may use a table, and which labels this one leads to is not known");
    } else if (table.altered || table_holds(explorer->arena, &table, REFERENCE_MEASURED)) {
        lose_jump(explorer, PROBLEM_UNRESOLVED_JUMP,
                  "this jump may use a table, but its address is computed from the entry");
    } else {
        current(explorer)->exit = EXIT_PLAIN;
        if (insn->op == OP_S_SWAPPC)
            jump_state_call(&explorer->state, insn, true);
        for (size_t i = 0; i < COUNT_OF(table.lists); i++)
            FOR_EACH(const struct code_reference, entry, &table.lists[i])
                if (entry->kind == REFERENCE_STORED)
                    go_to(explorer, entry->insn);
    }
    return true;
}

/* A kernel with a descriptor is no shader, and in a shader the convention would change nothing. */
static const char *why_unresolved(const struct explorer *explorer)
{
    const struct function *function = owner(explorer);
    return may_be_shader(function) && !function->described && !explorer->program->holds_shaders &&
                   !jump_state_get(&explorer->state, SLOT_ESCAPED).kind
               ? "where this jump leads is not known; if to a shader's next part, state "
                 "`convention=aco`"
               : "where this jump leads is not known";
}

static void jump(struct explorer *explorer, const struct insn *insn)
{
    struct jump_value target = take_target(explorer, insn);
    if (target.kind >= JUMP_ADDRESS) {
        go_to_each(explorer, target);
        return;
    }
    if (jump_by_table(explorer, insn, target))
        return;
    uint32_t callee = foreign_insn(explorer, target);
    struct node *node = current(explorer);
    node->callee = conventional_callee(explorer->program, callee);
    if (callee != NO_INSN && !node->callee) {
        go_to(explorer, callee);
        return;
    }
    node->exit = exit_of(explorer, insn, target);
    if (node->exit == EXIT_UNRESOLVED)
        give_up(explorer, PROBLEM_UNRESOLVED_JUMP, why_unresolved(explorer));
    else if (node->exit == EXIT_TAIL_CALL && target.kind != JUMP_FOREIGN && !explorer->in_orphan)
        *VECTOR_PUSH(explorer->arena, &explorer->pointer_calls) =
            (struct pointer_call){explorer->last, false};
}

static void call(struct explorer *explorer, const struct insn *insn)
{
    uint32_t callee = insn->op == OP_S_CALL ? insn->destination : NO_INSN;
    current(explorer)->exit = EXIT_CALL;
    if (insn->op == OP_S_SWAPPC) {
        struct jump_value target = take_target(explorer, insn);
        if (target.kind == JUMP_ADDRESSES) {
            current(explorer)->exit = EXIT_PLAIN;
            jump_state_call(&explorer->state, insn, true);
            go_to_each(explorer, target);
            return;
        }
        if (target.kind < JUMP_ADDRESS && jump_by_table(explorer, insn, target))
            return;
        if (target.kind < JUMP_FOREIGN && !explorer->in_orphan)
            *VECTOR_PUSH(explorer->arena, &explorer->pointer_calls) =
                (struct pointer_call){explorer->last, links_by_convention(explorer, insn)};
        callee =
            target.kind >= JUMP_ADDRESS ? locate(explorer, target) : foreign_insn(explorer, target);
    }
    const struct function *function = conventional_callee(explorer->program, callee);
    bool followed = callee != NO_INSN && !(function && links_by_convention(explorer, insn));
    jump_state_call(&explorer->state, insn, followed);
    if (followed) {
        current(explorer)->exit = EXIT_PLAIN;
        go_to(explorer, callee);
    } else {
        current(explorer)->callee = function;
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
        jump_state_call(&explorer->state, last, false);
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
    if (!function_holds(explorer->blocks.function, node->first))
        explorer->flow->foreign_work += node->end - node->first + NODE_COST;
    for (uint32_t i = node->first; explorer->tracking && i < node->end; i++) {
        const struct insn *insn = &explorer->program->insns.items[i];
        enum control control = control_of(insn);
        if (control != CONTROL_JUMP && control != CONTROL_CALL)
            jump_state_step(&explorer->state, insn);
    }
    leave(explorer);
}

static void add_root(struct explorer *explorer, uint32_t insn, enum node_root root)
{
    struct jump_state *state = &explorer->state;
    memset(state->known, 0, sizeof state->known);
    for (unsigned word = 0; root == ROOT_ENTRY && state->choices && word < SLOT_WORDS; word++)
        FOR_EACH_BIT(bit, state->selected[word])
            jump_state_set(state, word * 64 + bit, (struct jump_value){.kind = JUMP_UNSET});
    explorer->node = contexts_enter(&explorer->contexts, insn, state);
    current(explorer)->root = root;
}

static void run_queue(struct explorer *explorer)
{
    while ((explorer->node = contexts_next(&explorer->contexts, &explorer->state)) != NO_NODE)
        run_node(explorer);
}

static bool is_unreached(const struct explorer *explorer, uint32_t index)
{
    const struct insn *insn = &explorer->program->insns.items[index];
    return insn->op != OP_S_CODE_END && !(insn->marks & MARK_UNPROVEN) &&
           contexts_first_at(&explorer->contexts, index) == NO_NODE;
}

static void explore_entries(struct explorer *explorer, const struct function *function)
{
    explorer->in_orphan = explorer->in_export = explorer->in_dead_code = false;
    for (uint32_t at = function->first; at < function->end;
         at = blocks_owner(&explorer->blocks, at)->end)
        add_root(explorer, at, ROOT_ENTRY);
    run_queue(explorer);
    explorer->in_export = true;
    reference_list labels = references_within(explorer->program, function->first, function->end);
    FOR_EACH(const struct code_reference, label, &labels) {
        if (label->kind != REFERENCE_EXPORTED || !is_unreached(explorer, label->insn))
            continue;
        add_root(explorer, label->insn, ROOT_ORPHAN);
        run_queue(explorer);
    }
    explorer->in_export = false;
}

/* Padding, and a compiled function whose symbol was stripped, need no jump to explain them. */
static bool may_be_jump_target(const struct explorer *explorer, uint32_t first)
{
    const struct program *program = explorer->program;
    uint32_t end = blocks_run_end(&explorer->blocks, first);
    while (first < end && (program->insns.items[first].op == OP_S_NOP ||
                           program->insns.items[first].traits & T_PSEUDO))
        first++;
    return first < end && (program->insns.items[first].marks & MARK_LABEL ||
                           !program_waits_for_all(program, first, end));
}

static void explore_orphans(struct explorer *explorer, const struct function *function)
{
    bool unexplained = false, in_data = false;
    explorer->contexts.settled = explorer->contexts.list.count;
    explorer->in_orphan = true;
    for (uint32_t at = function->first; at < function->end && !explorer->guessed_wrong;
         at = blocks_run_end(&explorer->blocks, at)) {
        if (!is_unreached(explorer, at))
            continue;
        unexplained |= may_be_jump_target(explorer, at);
        in_data |= references_within(explorer->program, at, at + 1).count > 0;
        explorer->in_dead_code = !(explorer->program->insns.items[at].marks & MARK_LABEL);
        add_root(explorer, at, ROOT_ORPHAN);
        run_queue(explorer);
    }
    FOR_EACH(const struct pointer_call, pointer, &explorer->pointer_calls)
        if (pointer->links_by_convention ? in_data : unexplained)
            *VECTOR_PUSH(explorer->arena, &explorer->flow->problems) =
                (struct flow_problem){PROBLEM_UNRESOLVED_JUMP, pointer->insn,
                                      "this may lead not to another function but to code of this "
                                      "one that nothing else reaches",
                                      true};
}

static void explore_with(struct explorer *explorer, struct choices *choices)
{
    explorer->state.choices = choices;
    if (explorer->tracking)
        jump_state_track_slice(&explorer->state);
    do {
        explorer->guessed_wrong = false;
        explorer->contexts = contexts_new(explorer->arena, &explorer->blocks);
        explorer->flow->problems.count = explorer->pointer_calls.count = 0;
        explorer->flow->foreign_work = 0;
        explorer->table_jump = NO_INSN;
        explore_entries(explorer, explorer->blocks.function);
        explore_orphans(explorer, explorer->blocks.function);
    } while (explorer->guessed_wrong);
}

void explore(struct arena *arena, const struct program *program, const struct function *function,
             uint64_t foreign_budget, struct flow *flow)
{
    if (function->first == function->end)
        return;
    struct explorer explorer = {
        .arena = arena,
        .program = program,
        .flow = flow,
        .blocks = blocks_of(arena, program, function),
        .state = {.program = program, .function = function},
        .foreign_budget = foreign_budget,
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
