#include "checks/race/judge/uses.h"

#include "model/dataflow/liveness.h"
#include "model/flow/blocks.h"

enum {
    MAX_PASSES = 8, /* Stopping early can only hide a race. */
    SET_WORDS = WORDS_FOR(REG_END),
};

static bool has_effect(const struct insn *insn)
{
    return insn->traits & (T_STORE | T_TO_LDS | T_EXPORT | T_CONTROL | T_WRITES_EXEC) ||
           !(insn->traits & (T_WRITES_VECTOR | T_WRITES_SCALAR | T_SALU));
}

static bool replaces(const struct insn *insn, const struct operand *operand)
{
    return operand->written && operand->halves == HALF_BOTH && insn->op != OP_V_WRITELANE &&
           !(insn->traits & T_PARTIAL_WRITE);
}

static void run_back(void *self, const struct node *node, uint64_t *live)
{
    const struct program *program = self;
    if (node->exit != EXIT_PLAIN)
        memset(live, 0xff, SET_WORDS * sizeof *live);
    for (uint32_t index = node->end; index-- > node->first;) {
        const struct insn *insn = &program->insns.items[index];
        bool needed = has_effect(insn);
        FOR_EACH_OPERAND(operand, program, insn) {
            for (unsigned i = 0; operand->written && i < operand->count; i++) {
                needed |= bits_test(live, operand->first + i);
                if (replaces(insn, operand))
                    bits_clear(live, operand->first + i);
            }
        }
        FOR_EACH_OPERAND(operand, program, insn)
            if (needed && operand->read && operand->count)
                bits_set_range(live, operand->first, operand->count);
    }
}

static void start_from(struct group_runner *runner, uint32_t node, struct later_uses *later,
                       uint64_t *live)
{
    const struct node *last = &runner->plan->graph->nodes.items[node];
    if (last->successor_count && !later->at_ends) {
        struct liveness problem = {.words = SET_WORDS,
                                   .max_passes = MAX_PASSES,
                                   .run_back = run_back,
                                   .self = (void *)runner->program};
        liveness_solve(runner->inputs.arena, runner->plan->graph, &problem);
        later->at_ends = problem.at_ends;
    }
    /* A snippet's results are for whatever follows it. */
    bool ends =
        last->first < last->end && runner->program->insns.items[last->end - 1].op == OP_S_ENDPGM;
    for (unsigned reg = 0; reg < REG_END; reg++)
        if (last->exit != EXIT_PLAIN ||
            (last->successor_count ? bits_test(later->at_ends + (size_t)node * SET_WORDS, reg)
                                   : !ends))
            live[reg] = UINT64_MAX;
}

static void note_read(const struct program *program, const struct executed *executed,
                      const struct lds_access *access, const uint64_t *live,
                      struct payload *payload)
{
    const struct insn *insn = &program->insns.items[executed->insn];
    const struct operand *result = program_operand(program, insn, ROLE_DST);
    unsigned words = (access->footprint->size + 3) / 4;
    uint64_t any = result ? 0 : UINT64_MAX;
    for (unsigned word = 0; result && word < min_unsigned(words, MAX_ACCESS_WORDS); word++)
        any |= payload->used[word] = live[result->first + access->part * words + word];
    for (unsigned word = 0; any && (!result || executed->crosses_lanes) && word < MAX_ACCESS_WORDS;
         word++)
        payload->used[word] = UINT64_MAX;
}

static void step_back(const struct program *program, const struct executed *executed,
                      uint64_t *live)
{
    const struct insn *insn = &program->insns.items[executed->insn];
    bool per_lane = !(insn->traits & (T_SALU | T_SMEM)) && !executed->crosses_lanes;
    uint64_t active = per_lane ? mask_possible(executed->exec) : UINT64_MAX;
    uint64_t needed = has_effect(insn) ? active : 0;
    if (insn->op == OP_UNREAD || insn->marks & MARK_UNBOUNDED_SOURCES ||
        control_of(insn) == CONTROL_CALL)
        memset(live, 0xff, REG_END * sizeof *live);
    FOR_EACH_OPERAND(operand, program, insn) {
        for (unsigned reg = operand->first;
             operand->written && reg < (unsigned)operand->first + operand->count; reg++) {
            needed |= reg_is_vector(reg) && per_lane ? live[reg] & active : live[reg] ? active : 0;
            if (replaces(insn, operand))
                live[reg] &= reg_is_vector(reg) ? ~mask_certain(executed->exec) : 0;
        }
    }
    FOR_EACH_OPERAND(operand, program, insn) {
        uint64_t lanes = needed;
        uint64_t certain = mask_certain(executed->exec);
        if (insn->op == OP_V_READFIRSTLANE && certain)
            lanes &= certain ^ (certain - 1);
        else if (executed->selects && operand->role == ROLE_SRC0)
            lanes &= ~mask_certain(executed->selector);
        else if (executed->selects && operand->role == ROLE_SRC1)
            lanes &= mask_possible(executed->selector);
        for (unsigned i = 0; lanes && operand->read && i < operand->count; i++)
            live[operand->first + i] |= lanes;
    }
}

void find_uses(struct group_runner *runner, const struct trace *trace, execution executed,
               uint32_t last_node, struct later_uses *later, struct payload *payloads)
{
    uint64_t *live = ARENA_NEW(runner->run->arena, uint64_t, REG_END);
    start_from(runner, last_node, later, live);
    for (uint32_t at = executed.count; at-- > 0;) {
        const struct executed *each = &executed.items[at];
        for (uint32_t i = each->first_access; i < each->first_access + each->access_count; i++)
            if (trace->accesses.items[i].kind == TOUCH_READ)
                note_read(runner->program, each, &trace->accesses.items[i], live, &payloads[i]);
        step_back(runner->program, each, live);
    }
}
