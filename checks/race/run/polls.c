#include "checks/race/run/polls.h"

#include "model/isa.h"

enum {
    LONGEST_SPIN = 64, /* In instructions, and in nodes. */
};

static bool is_swap(const struct insn *insn)
{
    return insn->traits & T_ATOMIC && strstr(isa_mnemonic_name(insn->mnemonic), "_cmps");
}

static bool ends_function(const struct insn *insn)
{
    return insn->op == OP_S_ENDPGM || insn->op == OP_S_SETPC;
}

static bool reads_any(const struct program *program, const struct insn *insn, const uint64_t *set)
{
    FOR_EACH_OPERAND(operand, program, insn)
        if (operand->read && operand->count && bits_range(set, operand->first, operand->count))
            return true;
    return false;
}

static void mark_results(const struct program *program, const struct insn *insn, bool marked,
                         uint64_t *set)
{
    FOR_EACH_OPERAND(operand, program, insn)
        for (unsigned i = 0; operand->written && i < operand->count; i++)
            (marked ? bits_set : bits_clear)(set, operand->first + i);
}

/* Follows a result through one instruction. Restoring EXEC ends what a test did to it. */
static void derive(const struct program *program, const struct insn *insn, uint64_t *derived)
{
    bool restores = insn->traits & T_WRITES_EXEC && scalar_term(insn) == TERM_OR;
    mark_results(program, insn,
                 !restores && insn->traits & (T_SALU | T_VALU) && reads_any(program, insn, derived),
                 derived);
}

/* In the order of the layout, which is near enough. */
static bool is_tested(const struct program *program, uint32_t index)
{
    uint64_t derived[WORDS_FOR(REG_END) + 1] = {0};
    mark_results(program, &program->insns.items[index], true, derived);
    for (uint32_t at = index + 1; at < program->insns.count && at - index < LONGEST_SPIN; at++) {
        const struct insn *insn = &program->insns.items[at];
        if (insn->traits & (T_CONTROL | T_WRITES_EXEC) && reads_any(program, insn, derived))
            return true;
        if (op_is_barrier(insn->op) || ends_function(insn))
            break;
        derive(program, insn, derived);
    }
    return false;
}

enum {
    ENDS_LOOP = 1,
    FEEDS_ITSELF = 2, /* As where a compare-and-swap is retried with what it found. */
};

/* What the access's result does in one trip round its loop. */
static unsigned follow_round_loop(const struct run_plan *plan, const struct node *node,
                                  uint32_t index)
{
    const struct program *program = plan->analysis->program;
    uint32_t header = plan->loops->header[node->number];
    uint32_t span = min_unsigned(LONGEST_SPIN, plan->graph->nodes.count - header), steps = 0;
    uint64_t derived[WORDS_FOR(REG_END) + 1] = {0};
    unsigned found = 0;
    mark_results(program, &program->insns.items[index], true, derived);
    for (uint32_t turn = 0; turn <= span && steps < 2 * LONGEST_SPIN; turn++) {
        uint32_t at = header + (node->number - header + turn) % span;
        const struct node *member = &plan->graph->nodes.items[at];
        const struct plan_node *planned = &plan->nodes[at];
        if (!plan_loop_holds(plan, header, at))
            continue;
        for (uint32_t i = turn ? member->first : index + 1;
             i < member->end && steps++ < 2 * LONGEST_SPIN; i++) {
            if (i == index)
                return found |
                       (reads_any(program, &program->insns.items[i], derived) ? FEEDS_ITSELF : 0);
            derive(program, &program->insns.items[i], derived);
        }
        if (planned->condition && bits_test(derived, planned->condition) &&
            !(plan_loop_holds(plan, header, planned->ways[0]) &&
              plan_loop_holds(plan, header, planned->ways[1])))
            found = ENDS_LOOP;
    }
    return found;
}

/* A register changes from trip to trip if the loop writes it, unless that only copies a constant or
 * a register that the loop does not write. */
static bool repeats_in_place(const struct run_plan *plan, uint32_t header, unsigned address)
{
    const struct program *program = plan->analysis->program;
    uint64_t written[WORDS_FOR(REG_END) + 1] = {0};
    uint32_t end = min_unsigned(header + LONGEST_SPIN, plan->graph->nodes.count), size = 0;
    for (unsigned pass = 0; pass < 2; pass++) {
        for (uint32_t at = header; at < end; at++) {
            const struct node *node = &plan->graph->nodes.items[at];
            if (!plan_loop_holds(plan, header, at))
                continue;
            size += node->end - node->first;
            if (plan->nodes[at].has_barrier || size > 2 * LONGEST_SPIN)
                return false;
            for (uint32_t index = node->first; index < node->end; index++) {
                const struct insn *insn = &program->insns.items[index];
                if (!pass)
                    mark_results(program, insn, true, written);
                else if (insn->traits & T_VALU && program_access(program, insn, true, address, 1) &&
                         reads_any(program, insn, written))
                    return false;
            }
        }
    }
    return true;
}

bool is_poll(const struct run_plan *plan, const struct node *node, uint32_t index)
{
    const struct program *program = plan->analysis->program;
    const struct insn *insn = &program->insns.items[index];
    const struct operand *address = program_operand(program, insn, ROLE_ADDRESS);
    uint32_t header = plan->loops->header[node->number];
    bool in_small_loop = header != NO_NODE && node->number - header < LONGEST_SPIN;
    unsigned round = in_small_loop ? follow_round_loop(plan, node, index) : 0;
    if (insn->traits & (T_ATOMIC | T_READS_LDS_DIRECT))
        return !(round & FEEDS_ITSELF && is_swap(insn)) && is_tested(program, index);
    return round == ENDS_LOOP && repeats_in_place(plan, header, address ? address->first : REG_M0);
}

bool seeds_swap(const struct program *program, uint32_t read)
{
    const struct insn *first = &program->insns.items[read];
    uint64_t derived[WORDS_FOR(REG_END) + 1] = {0};
    mark_results(program, first, true, derived);
    for (uint32_t at = read + 1; at < program->insns.count && at - read < LONGEST_SPIN; at++) {
        const struct insn *insn = &program->insns.items[at];
        if (is_swap(insn) && reads_any(program, insn, derived))
            return true;
        if (ends_function(insn))
            break;
        derive(program, insn, derived);
    }
    return false;
}
