/* A value that is not known gets a digest of the instruction and the values that made it. Two waves
 * that load the same address and do the same to it then hold the same number. */
#include "checks/race/judge/replay.h"

#include "checks/race/judge/uses.h"
#include "checks/race/run/accesses.h"
#include "checks/race/run/loads.h"
#include "checks/race/run/spills.h"
#include "model/isa.h"

struct replay {
    struct group_runner *runner;
    const struct trace *trace;
    struct arena *arena; /* Until the uses are found. */
    struct payload *payloads;
    execution executed;
    uint32_t next_access;
    enum replay_question question;
};

static uint32_t mixed(uint32_t digest, uint32_t value)
{
    uint32_t product = (digest ^ value) * 0x9e3779b1U + 1;
    return product ^ product >> 15;
}

static bool crosses_lanes(const struct insn *insn, const struct operation *operations,
                          unsigned count)
{
    if (insn_is_ds_without_memory(insn))
        return true;
    if (insn->traits & T_LOAD)
        return strstr(isa_mnemonic_name(insn->mnemonic), "_tr") != NULL;
    return insn->traits & (T_DPP | T_MFMA | T_WMMA) || insn->op == OP_V_PERMLANE ||
           insn->op == OP_V_PERMLANE_SWAP ||
           (count && routing_is_between_lanes(operations->row->routing));
}

/* A permute's address names a lane. The bits above often hold the wave's number. */
static uint32_t heeded_bits(const struct wave *wave, const struct insn *insn,
                            const struct operand *operand)
{
    bool names_lane = operand->role == ROLE_ADDRESS && insn_is_ds_without_memory(insn) &&
                      strstr(isa_mnemonic_name(insn->mnemonic), "permute");
    return names_lane ? 4U * wave->size - 1 : UINT32_MAX;
}

/* `result` matters only for a VOPD pair, whose halves have nothing to do with each other. */
static void digest_sources(const struct group_runner *runner, const struct insn *insn,
                           const struct operand *result, bool crosses, uint32_t digests[MAX_LANES])
{
    const struct wave *wave = runner->wave;
    uint32_t common = mixed(insn->mnemonic, (uint32_t)insn->immediate);
    common = mixed(common, insn->traits & T_ATOMIC ? runner->wave_count
                           : insn->traits & T_DS   ? runner->trip
                                                   : 0);
    memset(digests, 0, MAX_LANES * sizeof *digests);
    const struct operand *second =
        insn->traits & T_VOPD ? program_operand(runner->program, insn, ROLE_DST2) : NULL;
    FOR_EACH_OPERAND(operand, runner->program, insn) {
        if (second && (operand >= second) != (result >= second))
            continue;
        if (!operand->count)
            common = mixed(common, operand->first == REG_LITERAL ? insn->literal : operand->first);
        uint32_t heeded = heeded_bits(wave, insn, operand);
        for (unsigned reg = operand->first;
             operand->read && reg < (unsigned)operand->first + operand->count; reg++) {
            if (reg <= REG_SCC && reg / 2 != REG_EXEC / 2 && operand->role != ROLE_MASK_IN)
                common = mixed(common, wave->scalars[reg].value);
            for (unsigned lane = 0; reg_is_vector(reg) && lane < MAX_LANES; lane++)
                digests[lane] =
                    mixed(digests[lane], wave->vectors[reg - REG_VGPR].values[lane] & heeded);
        }
    }
    if (crosses)
        FOR_EACH_BIT(lane, mask_possible(wave_mask(wave, REG_EXEC)))
            common += digests[lane] * (2 * (uint32_t)lane + 1);
    for (unsigned lane = 0; lane < MAX_LANES; lane++)
        digests[lane] = mixed(crosses ? lane : digests[lane], common);
}

/* Integer arithmetic is run on digests as on numbers, so that equal addresses stay equal. */
static bool keeps_digests_apart(const struct wave *wave, const struct operation *operations,
                                unsigned count, const struct operand *result)
{
    for (const struct operation *each = operations; each < operations + count; each++) {
        if (each->result != result && each->swapped != result)
            continue;
        struct mask flags = wave_mask(wave, each->mask_in ? each->mask_in->first : REG_END);
        return !each->row->floating && !each->row->through_lds &&
               !(each->mask_in && !each->sets_flag && mask_certain(flags) != mask_possible(flags));
    }
    return false;
}

static void compute(struct group_runner *runner, const struct insn *insn,
                    const struct executed *executed, const struct operation *operations,
                    unsigned count)
{
    struct wave *wave = runner->wave;
    uint32_t each_digests[MAX_OPERATIONS][MAX_LANES];
    const struct operand *results[MAX_OPERATIONS];
    unsigned result_count = 0;
    FOR_EACH_OPERAND(operand, runner->program, insn)
        if (operand->written &&
            (operand->role == ROLE_DST || operand->role == ROLE_DST2 ||
             operand->role == ROLE_DATA) &&
            result_count < MAX_OPERATIONS && !keeps_digests_apart(wave, operations, count, operand))
            results[result_count++] = operand;
    for (unsigned i = 0; i < result_count; i++)
        digest_sources(runner, insn, results[i], executed->crosses_lanes, each_digests[i]);
    wave_apply(wave, runner->program, insn, operations, count);
    for (unsigned i = 0; i < result_count; i++) {
        uint32_t *digests = each_digests[i];
        for (unsigned reg = results[i]->first;
             reg < (unsigned)results[i]->first + results[i]->count; reg++) {
            for (unsigned lane = 0; lane < MAX_LANES; lane++)
                digests[lane] = mixed(digests[lane], i);
            if (reg < REG_SCC && !wave->scalars[reg].known)
                wave->scalars[reg].value = digests[0];
            if (!reg_is_vector(reg))
                continue;
            struct lanes *lanes = &wave->vectors[reg - REG_VGPR];
            uint64_t unknown = mask_possible(executed->exec) & ~lanes->known;
            if (unknown == wave_all_lanes(wave))
                memcpy(lanes->values, digests, sizeof each_digests[i]);
            else
                FOR_EACH_BIT(lane, unknown)
                    lanes->values[lane] = digests[lane];
        }
    }
}

static void note_sources(const struct group_runner *runner, const struct insn *insn,
                         const struct lds_access *access, uint32_t *sources)
{
    if (insn->traits & T_TENSOR) {
        /* Two descriptors copy the same bytes if they are alike. */
        digest_sources(runner, insn, NULL, false, sources);
        for (unsigned lane = 0; lane < MAX_LANES; lane++)
            sources[lane] += (uint32_t)access_start(access, lane);
        return;
    }
    FOR_EACH_BIT(lane, access->footprint->lanes) {
        uint64_t address = memory_address(runner, insn, (unsigned)lane);
        sources[lane] = (uint32_t)address + mixed(0, (uint32_t)(address >> 32));
    }
}

static void note_data(struct replay *replay, const struct insn *insn,
                      const struct lds_access *access, struct payload *payload)
{
    struct group_runner *runner = replay->runner;
    if (insn_is_copy(insn)) {
        payload->data = arena_alloc(runner->run->arena, 1, sizeof *payload->data);
        note_sources(runner, insn, access, *payload->data);
        return;
    }
    unsigned part = 0, shift = strstr(isa_mnemonic_name(insn->mnemonic), "d16_hi") ? 16 : 0;
    FOR_EACH_OPERAND(operand, runner->program, insn) {
        if (operand->role != ROLE_DATA || part++ != access->part ||
            !reg_is_vector(operand->first) || 4U * operand->count < access->footprint->size)
            continue;
        shift = operand->halves == HALF_HIGH ? 16 : shift;
        payload->data = arena_alloc(runner->run->arena, operand->count, sizeof *payload->data);
        for (unsigned word = 0; word < operand->count; word++)
            for (unsigned lane = 0; lane < MAX_LANES; lane++)
                payload->data[word][lane] =
                    runner->wave->vectors[operand->first + word - REG_VGPR].values[lane] >> shift;
    }
}

static void take_accesses(struct replay *replay, uint32_t passage, struct executed *executed)
{
    const struct trace *trace = replay->trace;
    executed->first_access = replay->next_access;
    for (; replay->next_access < trace->accesses.count; replay->next_access++) {
        const struct lds_access *access = &trace->accesses.items[replay->next_access];
        if (access->insn != executed->insn || trace->events.items[access->event].passage != passage)
            break;
        executed->access_count++;
        const struct insn *insn = &replay->runner->program->insns.items[access->insn];
        if (access->kind == TOUCH_WRITE && replay->question == question_about(insn))
            note_data(replay, insn, access, &replay->payloads[replay->next_access]);
    }
}

static void replay_insn(struct replay *replay, uint32_t passage, uint32_t index,
                        const struct plan_step *step)
{
    struct group_runner *runner = replay->runner;
    const struct insn *insn = &runner->program->insns.items[index];
    /* No address comes from a matrix instruction. */
    if (replay->question == ASK_SOURCES && !step && insn->traits & (T_MFMA | T_WMMA))
        return;
    struct operation operations[MAX_OPERATIONS];
    unsigned count = lane_operations_of(runner->program, insn, operations);
    struct executed executed = {.insn = index,
                                .crosses_lanes = crosses_lanes(insn, operations, count),
                                .selects = count && !(insn->traits & (T_VOPD | T_DPP)) &&
                                           operations->mask_in && !operations->sets_flag,
                                .exec = wave_mask(runner->wave, REG_EXEC)};
    if (executed.selects)
        executed.selector = wave_mask(runner->wave, operations->mask_in->first);
    take_accesses(replay, passage, &executed);
    if (replay->question == ASK_USES)
        *VECTOR_PUSH(replay->arena, &replay->executed) = executed;
    bool is_exact = count && replay->question != ASK_USES && !operations->row->floating;
    if (!is_exact && !wave_may_know(runner->wave, operations, count))
        count = 0;
    struct spill spill = spill_of(runner->plan, insn);
    if (spill.count)
        spill_move(runner->wave, spill);
    else if (step && step->duties & STEP_COMPUTES &&
             (step->duties & STEP_TESTS_FLOATS || (insn->op != OP_OTHER && !count)))
        compute_step(runner, step);
    else if (step && step->duties & STEP_LOADS && load_inputs(runner, insn, true))
        return;
    else if (replay->question == ASK_DATA ||
             (replay->question == ASK_SOURCES && !count && !(insn->traits & T_VALU)))
        compute(runner, insn, &executed, operations, count);
    else
        wave_apply(runner->wave, runner->program, insn, operations, count);
}

static void replay_node(struct replay *replay, uint32_t passage, uint32_t number)
{
    struct group_runner *runner = replay->runner;
    const struct node *node = &runner->plan->graph->nodes.items[number];
    const struct plan_node *planned = &runner->plan->nodes[number];
    for (uint32_t index = node->first, next = 0; index < node->end; index++) {
        const struct insn *insn = &runner->program->insns.items[index];
        bool is_step = next < planned->step_count && planned->steps[next].insn == index;
        runner->barriers += op_waits_at_barrier(insn->op);
        if (insn->operand_count && (!runner->skips_vectors || insn->traits & (T_SALU | T_SMEM)))
            replay_insn(replay, passage, index, is_step ? &planned->steps[next] : NULL);
        next += is_step;
    }
    if (node->exit == EXIT_CALL)
        skip_call(runner, node);
    runner_spend(runner, (2 + replay->question) * (node->end - node->first) + 1);
}

const struct payload *replay_wave(struct group_runner *runner, struct run *run, unsigned wave,
                                  enum replay_question question, struct later_uses *later)
{
    const struct run_plan *plan = runner->plan;
    const struct trace *trace = &run->traces[wave];
    struct replay replay = {.runner = runner,
                            .trace = trace,
                            .question = question,
                            .arena = arena_child(run->arena),
                            .payloads =
                                ARENA_NEW(run->arena, struct payload, trace->accesses.count)};
    enter_wave(runner, run, wave);
    uint32_t node = plan->entry, passage = 0;
    for (; passage < trace->passages.count; passage++) {
        node = trace->passages.items[passage].node;
        runner->trip = run->trips.items[trace->passages.items[passage].trip].number;
        replay_node(&replay, passage, node);
    }
    /* The run stopped at its last access, or in a loop. The uses may come later. */
    uint64_t limit = question == ASK_USES ? runner->work + 4 * graph_size(plan->graph) : 0;
    for (uint32_t next; runner->work < limit && plan->graph->nodes.items[node].exit == EXIT_PLAIN &&
                        (next = plan_known_way(&plan->nodes[node], runner->wave)) != NO_NODE;
         node = next)
        replay_node(&replay, passage, next);
    if (question == ASK_USES)
        find_uses(runner, trace, replay.executed, node, later, replay.payloads);
    arena_free(replay.arena);
    return replay.payloads;
}
