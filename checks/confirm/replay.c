/* The nodes that the wave passed become a graph without branches, and the family's own check runs
 * on that. With one path, nothing is joined, so what the check finds there happens in this launch.
 */
#include "checks/confirm/replay.h"

#include "checks/confirm/path.h"
#include "checks/race/judge/witnesses.h"

enum {
    MAX_ARGUMENTS = 64,
    LEAD_IN = 64, /* Passages before a cause, in which an earlier error may have its fix assumed. */
};

/* The wave ran a claim's cause, and then its effect. */
struct occasion {
    struct claim *claim;
    uint32_t first, passage; /* The first passage that counts, and the effect's. */
    uint64_t reliance;
    bool is_replayed;
};

typedef VECTOR(struct occasion) occasion_list;

/* A lane in doubt may be one that no data turns on. After a write to EXEC, the old lanes are at
 * stake. */
static bool has_lanes(const struct group_runner *runner, enum lane_rule rule,
                      const struct execution *cause, const struct execution *effect)
{
    bool writes_exec = runner->program->insns.items[cause->insn].traits & T_WRITES_EXEC;
    uint64_t first = mask_certain(cause->lanes),
             second = writes_exec ? first : mask_certain(effect->lanes);
    return rule == LANES_ANY || (rule == LANES_SHARED ? (first & second) != 0 : first && second);
}

static bool needs_whole_path(const struct claim *claim)
{
    return claim->cause == NO_INSN || claim->method->gaps == GAP_ENDS;
}

/* Most runs differ only outside the stretch that decides a claim. */
static bool is_new(struct claims *claims, const struct group_runner *runner,
                   const struct claim *claim, const struct execution *cause,
                   const struct execution *effect)
{
    struct arena *arena = runner->inputs.arena;
    uint64_t digest = stirred(effect->route - (needs_whole_path(claim) ? 0 : cause->route),
                              (uint64_t)(claim - claims->list.items));
    if (name_table_find(arena, &claims->tried, BYTES_OF(digest)))
        return false;
    uint64_t *kept = ARENA_NEW(arena, uint64_t, 1);
    *kept = digest;
    return name_table_get(arena, &claims->tried, BYTES_OF(*kept), sizeof(bool));
}

static occasion_list find_occasions(struct claims *claims, struct group_runner *runner)
{
    const struct trace *trace = runner->trace;
    uint32_t base = runner->first_insn;
    occasion_list occasions = {0};
    FOR_EACH(const struct execution, effect, &trace->executions) {
        for (uint32_t at = claims->by_effect[effect->insn - base]; at;) {
            struct claim *claim = &claims->list.items[at - 1];
            uint32_t last = claim->cause == NO_INSN ? 0 : claims->last_run[claim->cause - base];
            const struct execution *cause = last ? &trace->executions.items[last - 1] : effect;
            if (!claim->finding->confirmation && (last || claim->cause == NO_INSN) &&
                has_lanes(runner, claim->method->lanes, cause, effect) &&
                is_new(claims, runner, claim, cause, effect))
                *VECTOR_PUSH(runner->run->arena, &occasions) = (struct occasion){
                    claim, needs_whole_path(claim) ? 0 : cause->passage, effect->passage,
                    .reliance = cause->reliance | effect->reliance};
            at = claim->next;
            runner_spend(runner, 1);
        }
        claims->last_run[effect->insn - base] = (uint32_t)(effect - trace->executions.items) + 1;
    }
    FOR_EACH(const struct execution, execution, &trace->executions)
        claims->last_run[execution->insn - base] = 0;
    return occasions;
}

/* NULL for a pointer that may be anywhere, since memory is then named after it. */
static const char *name_of(const struct group_runner *runner, const struct run_input *input,
                           const argument_list *earlier)
{
    struct arena *arena = runner->run->arena;
    const char *name = input_name(arena, &runner->inputs, input);
    const char *address = input_address(arena, input);
    if (input->is_pointer && strcmp(name, address) != 0 &&
        input_value(input, runner->run->choices) == input->usual)
        return NULL;
    FOR_EACH(const struct witness_argument, argument, earlier)
        name = strcmp(argument->name, name) ? name : address;
    return arena_string(runner->plan->analysis->findings->arena, span_of(name));
}

/* Those that were chosen come first. */
static bool list_arguments(struct group_runner *runner, uint64_t set, argument_list *arguments)
{
    struct arena *arena = runner->plan->analysis->findings->arena;
    const struct reliance *reliance = runner->reliance;
    runner_spend(runner, reliance->inputs.count / 8);
    for (unsigned round = 0; round < 2; round++) {
        for (uint32_t place = 0; place < reliance->inputs.count; place++) {
            const struct run_input *input = reliance->inputs.items[place];
            uint32_t value = input_value(input, runner->run->choices);
            const char *name = relies_on(set, place) && (value == input->usual) == round
                                   ? name_of(runner, input, arguments)
                                   : NULL;
            if (!name)
                continue;
            if (arguments->count == MAX_ARGUMENTS)
                return false;
            *VECTOR_PUSH(arena, arguments) = (struct witness_argument){name, value};
        }
    }
    return true;
}

static void confirm(struct claims *claims, struct group_runner *runner, struct claim *claim,
                    uint64_t reliance)
{
    argument_list arguments = {0};
    if (claim->finding->confirmation || !list_arguments(runner, reliance, &arguments))
        return;
    claim->finding->confirmation = confirmation_of(runner, runner->wave_number, arguments);
    claims->open--;
}

static bool blames_the_same(const struct finding *shown, const struct finding *claimed)
{
    if (!claimed->related.count)
        return !shown->related.count;
    FOR_EACH(const struct mention, mention, &shown->related)
        if (mention->insn == claimed->related.items[0].insn)
            return true;
    return false;
}

static bool shows(const struct findings *replayed, const struct wave_path *path,
                  const struct occasion *occasion)
{
    const struct finding *claimed = occasion->claim->finding;
    for (uint32_t at = replayed->latest[claimed->at.insn]; at;) {
        const struct finding *shown = &replayed->list.items[at - 1];
        if (shown->rule == claimed->rule && shown->severity == SEVERITY_ERROR &&
            (occasion->claim->method->lacks_nodes ||
             (shown->node < path->passages.count &&
              path->passages.items[shown->node] == occasion->passage)) &&
            blames_the_same(shown, claimed))
            return true;
        at = shown->previous;
    }
    return false;
}

/* Replays the path for all occasions, from `first` on, that have its method. */
static void replay(struct claims *claims, struct group_runner *runner, struct occasion *first,
                   const struct occasion *end)
{
    const struct method *method = first->claim->method;
    uint32_t start = first->first, passages = 0;
    for (const struct occasion *occasion = first; occasion != end; occasion++) {
        if (occasion->claim->method != method)
            continue;
        start = min_unsigned(start, occasion->first);
        passages = occasion->passage + 1;
    }
    struct arena *arena = arena_child(runner->run->arena);
    struct wave_path path =
        path_of_wave(arena, runner, method, start - min_unsigned(start, LEAD_IN), passages);
    struct findings replayed = {.arena = arena, .limit = UINT32_MAX, .latest = claims->replayed_at};
    struct analysis analysis = *runner->plan->analysis;
    analysis.scratch = arena;
    analysis.graph = &path.graph;
    analysis.findings = &replayed;
    analysis.boundaries = NULL;
    analysis.is_replay = true;
    if (path.graph.nodes.count)
        method->check(&analysis);
    findings_count(&replayed, analysis.program);
    /* A finding without a node may rest on the whole path. */
    uint64_t of_path = 0;
    FOR_EACH(const struct execution, execution, &runner->trace->executions)
        of_path |= method->lacks_nodes && execution->passage < passages ? execution->reliance : 0;
    for (struct occasion *occasion = first; occasion != end; occasion++) {
        occasion->is_replayed |= occasion->claim->method == method;
        if (occasion->claim->method == method && shows(&replayed, &path, occasion))
            confirm(claims, runner, occasion->claim, occasion->reliance | of_path);
    }
    FOR_EACH(const struct finding, finding, &replayed.list)
        replayed.latest[finding->at.insn] = 0;
    arena_free(arena);
}

void replay_path(struct claims *claims, struct group_runner *runner)
{
    occasion_list occasions = find_occasions(claims, runner);
    FOR_EACH(struct occasion, occasion, &occasions) {
        if (!occasion->claim->method->check)
            confirm(claims, runner, occasion->claim, occasion->reliance);
        else if (!occasion->is_replayed)
            replay(claims, runner, occasion, occasions.items + occasions.count);
    }
}
