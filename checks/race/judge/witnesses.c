#include "checks/race/judge/witnesses.h"

#include "checks/race/run/accesses.h"

enum {
    MAX_ARGUMENTS = 16,
    MAX_PASSED_SYNCS = 6, /* That are shown while an access is in flight. */
};

static const char *kind_name(const struct insn *insn, const struct lds_access *access)
{
    static const char *const names[TOUCH_KINDS] = {"read", "write", "atomic"};
    return !insn_is_copy(insn)       ? names[access->kind]
           : insn->traits & T_TO_LDS ? "copy"
                                     : "copy-out";
}

/* False for one that is not shown. The wait stands for both parts of an s_barrier. */
static bool add_sync(struct arena *arena, const struct program *program, struct witness_side *side,
                     const struct sync *sync)
{
    bool waits = sync->op == OP_S_BARRIER_WAIT;
    if (!waits && (sync->op == OP_S_BARRIER || !op_arrives_at_barrier(sync->op)))
        return false;
    enum moment_kind kind = !waits ? MOMENT_SIGNAL
                            : program->insns.items[sync->gap.insn].op == OP_S_BARRIER
                                ? MOMENT_BARRIER
                                : MOMENT_BARRIER_WAIT;
    *VECTOR_PUSH(arena, &side->timeline) =
        (struct moment){kind, sync->gap.insn, waits ? sync->waits : sync->epoch};
    return true;
}

static void draw_timeline(struct arena *arena, const struct hearing *hearing,
                          const struct lifetime *lifetime, struct witness_side *side)
{
    const struct program *program = hearing->runner->program;
    const struct wave_order *order = &hearing->order.waves[side->wave];
    const struct trace *trace = &hearing->run->traces[side->wave];
    const struct sync *sync = lifetime->start, *end = order->syncs.items + order->syncs.count;
    while (sync > order->syncs.items && !add_sync(arena, program, side, sync))
        sync--;
    *VECTOR_PUSH(arena, &side->timeline) = (struct moment){MOMENT_ACCESS, side->insn, 0};
    for (sync = lifetime->start + 1; sync <= lifetime->end; sync++)
        if (sync - lifetime->start <= MAX_PASSED_SYNCS)
            add_sync(arena, program, side, sync);
    uint32_t finish = lifetime->finish < trace->events.count
                          ? trace->events.items[lifetime->finish].step->insn
                          : NO_INSN;
    if (finish != NO_INSN)
        *VECTOR_PUSH(arena, &side->timeline) = (struct moment){MOMENT_FINISH, finish, 0};
    while (finish != NO_INSN && sync < end && !add_sync(arena, program, side, sync))
        sync++;
}

/* Those that were chosen come first, then other arguments, then data. */
static void list_arguments(struct arena *arena, struct group_runner *runner, const struct run *run,
                           struct witness *witness)
{
    const struct inputs *inputs = &runner->inputs;
    for (unsigned round = 0; round < 3; round++) {
        for (uint32_t i = 0; i < inputs->list.count && witness->arguments.count < MAX_ARGUMENTS;
             i++) {
            const struct run_input *input = inputs->list.items[i];
            uint32_t value = input_value(input, run->choices);
            if (input->seen == runner->run_count && input->key >> 32 != INPUTS_GUESS &&
                !(input->is_pointer && value == input->usual) &&
                round == (value != input->usual           ? 0U
                          : input->kind == INPUT_ARGUMENT ? 1U
                                                          : 2U))
                *VECTOR_PUSH(arena, &witness->arguments) =
                    (struct witness_argument){input_name(arena, inputs, input), value};
        }
    }
    runner_spend(runner, inputs->list.count);
}

/* Whether the wave comes to that instruction by no guess that matters. */
static bool needs_no_guess(const struct group_runner *runner, const struct trace *trace,
                           uint32_t insn)
{
    const struct run_plan *plan = runner->plan;
    uint32_t end = trace->passages.count;
    for (; end; end--) {
        const struct node *node = &plan->graph->nodes.items[trace->passages.items[end - 1].node];
        if (node->first <= insn && insn < node->end)
            break;
    }
    FOR_EACH(const struct open_branch, branch, &trace->open_branches)
        if (!branch->taints && (!end || branch->passage + 1 < end) &&
            plan->nodes[trace->passages.items[branch->passage].node].matters)
            return false;
    return true;
}

/* Whether the arguments are all that it takes for any wave to come there as it did. */
static bool is_certain(const struct group_runner *runner, const struct run *run,
                       const struct witness *witness, uint32_t insn)
{
    bool certain = witness->arguments.count < MAX_ARGUMENTS;
    for (uint32_t i = 0; i < runner->inputs.list.count; i++) {
        const struct run_input *input = runner->inputs.list.items[i];
        certain &= input->key >> 32 != INPUTS_GUESS || input->seen != runner->run_count ||
                   !input_value(input, run->choices);
    }
    for (unsigned wave = 0; wave < runner->group.waves; wave++)
        certain &= needs_no_guess(runner, &run->traces[wave], insn);
    return certain;
}

const struct witness *witness_of(const struct hearing *hearing, const struct meeting *meeting)
{
    const struct group_runner *runner = hearing->runner;
    struct arena *arena = runner->plan->analysis->findings->arena;
    struct witness *witness = ARENA_NEW(arena, struct witness, 1);
    witness->byte = meeting->byte;
    witness->workgroup_assumed = runner->group.source != GROUP_STATED;
    memcpy(witness->workgroup, runner->group.size, sizeof witness->workgroup);
    for (unsigned i = 0; i < 2; i++) {
        const struct lds_access *access = meeting->sides[i]->access;
        const struct trip *trip =
            &hearing->run->trips
                 .items[lifetime_position(hearing->run, meeting->sides[i]).passage.trip];
        witness->sides[i] = (struct witness_side){
            .wave = access->wave,
            .lane = runner->program->insns.items[access->insn].traits & T_TENSOR
                        ? 0
                        : meeting->lanes[i],
            .kind = kind_name(&runner->program->insns.items[access->insn], access),
            .insn = access->insn,
            .trip = trip->depth || trip->number > 1 ? trip->number : 0};
        draw_timeline(arena, hearing, meeting->sides[i], &witness->sides[i]);
    }
    list_arguments(arena, hearing->runner, hearing->run, witness);
    witness->is_certain =
        !meeting->sides[0]->access->guessed && !meeting->sides[1]->access->guessed &&
        is_certain(hearing->runner, hearing->run, witness, witness->sides[1].insn);
    return witness;
}

const struct confirmation *confirmation_of(const struct group_runner *runner, unsigned wave,
                                           argument_list arguments)
{
    struct confirmation *confirmation =
        ARENA_NEW(runner->plan->analysis->findings->arena, struct confirmation, 1);
    *confirmation = (struct confirmation){
        arguments, wave, .workgroup_assumed = runner->group.source != GROUP_STATED};
    memcpy(confirmation->workgroup, runner->group.size, sizeof confirmation->workgroup);
    return confirmation;
}

void note_witness(struct group_runner *runner, const struct run *run, struct finding *finding,
                  unsigned wave, const char *who)
{
    const struct group *group = &runner->group;
    struct witness witness = {0};
    text_buffer text = {0};
    list_arguments(runner->plan->analysis->findings->arena, runner, run, &witness);
    if (is_certain(runner, run, &witness, finding->at.insn))
        finding->confirmation = confirmation_of(runner, wave, witness.arguments);
    text_printf(run->arena, &text, "witness: %s", who);
    FOR_EACH(const struct witness_argument, argument, &witness.arguments)
        text_printf(run->arena, &text, ", %s=%u", argument->name, argument->value);
    if (runner->plan->analysis->function->kind != FUNCTION_CALLABLE)
        text_printf(run->arena, &text, ", work-group of %u%s", group->items,
                    group->source == GROUP_STATED ? "" : " (assumed; `--workgroup` sets it)");
    finding_note(runner->plan->analysis, finding, "%s", text.items);
}
