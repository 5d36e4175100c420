#include "checks/race/run/polls.h"

enum {
    LONGEST_SPIN = 64, /* In instructions, and in nodes. */
};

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

/* In the order of the layout, which is near enough. */
static bool is_tested(const struct program *program, uint32_t index)
{
    uint64_t derived[WORDS_FOR(REG_END) + 1] = {0};
    mark_results(program, &program->insns.items[index], true, derived);
    for (uint32_t at = index + 1; at < program->insns.count && at - index < LONGEST_SPIN; at++) {
        const struct insn *insn = &program->insns.items[at];
        bool reads = reads_any(program, insn, derived);
        if (reads && insn->traits & (T_CONTROL | T_WRITES_EXEC))
            return true;
        if (op_is_barrier(insn->op))
            break;
        mark_results(program, insn, reads && insn->traits & (T_SALU | T_VALU), derived);
    }
    return false;
}

/* A register changes from trip to trip if the loop writes it, unless that only copies a constant or
 * a register that the loop does not write. */
static bool repeats_in_place(const struct plan *plan, uint32_t header, unsigned address)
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

bool is_poll(const struct plan *plan, const struct node *node, uint32_t index)
{
    const struct program *program = plan->analysis->program;
    const struct insn *insn = &program->insns.items[index];
    const struct operand *address = program_operand(program, insn, ROLE_ADDRESS);
    uint32_t header = plan->loops->header[node->number];
    if (!(insn->traits & T_ATOMIC) &&
        (header == NO_NODE || !address || node->number - header >= LONGEST_SPIN))
        return false;
    return is_tested(program, index) &&
           (insn->traits & T_ATOMIC || repeats_in_place(plan, header, address->first));
}
