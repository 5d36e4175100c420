/* Values are tried from the roundest on, since hosts pass multiples of a tile far more often than
 * other sizes. Where the operands of the deciding compare change their order between two values,
 * bisection finds the place. */
#include "checks/race/run/steering.h"

enum {
    MAX_TRIED_INPUTS = 6,
    MAX_TRIED_CONSTANTS = 8,
    MAX_DETOURS = 8,
    MAX_PATH_CHECKS = 24, /* For one input. */
};

struct steering {
    struct group_runner *runner;
    const struct course *course;
    uint32_t decision;
    VECTOR(uint32_t) cone; /* The derivations that it depends on, latest first. */
    uint32_t compare;      /* The latest compare among them, or 0. */
    derivation_value *values;
    bool *changed;
    struct input_choice trial;
    unsigned path_checks;
    struct input_choice best;
    uint32_t fewest_detours;
};

/* Brings one derivation up to date with the trial. */
static void update(struct steering *steering, uint32_t at)
{
    const struct derivations *derivations = &steering->course->derivations;
    const struct derivation *derivation = &derivations->list.items[at];
    bool affected = derivation->input == steering->trial.input;
    for (unsigned i = 0; i < derivation->operand_count && !affected; i++)
        affected =
            steering->changed[derivations->operands.items[derivation->operands + i].reference /
                              DERIVATION_PARTS];
    if (affected)
        derivation_evaluate(derivations, at, &steering->trial, steering->values);
    else
        memcpy(steering->values[at], steering->course->values[at], sizeof steering->values[at]);
    steering->changed[at] = affected && memcmp(steering->values[at], steering->course->values[at],
                                               sizeof steering->values[at]) != 0;
}

static bool turns(const struct steering *steering, uint32_t decision)
{
    uint32_t reference = steering->course->derivations.decisions.items[decision].reference;
    uint32_t at = reference / DERIVATION_PARTS, part = reference % DERIVATION_PARTS;
    return !steering->values[at][part] != !steering->course->values[at][part];
}

/* How many of the earlier decisions that matter the trial turns too, up to the best count so far.
 */
static uint32_t detours(struct steering *steering)
{
    const struct derivations *derivations = &steering->course->derivations;
    uint32_t next = 1, count = 0;
    steering->path_checks++;
    for (uint32_t at = 0; at < steering->decision && count < steering->fewest_detours; at++) {
        const struct decision *made = &derivations->decisions.items[at];
        const struct plan_node *node = &steering->runner->plan->nodes[made->node];
        for (; next <= made->reference / DERIVATION_PARTS; next++)
            if (derivations->list.items[next].uses & USE_BRANCH)
                update(steering, next);
        /* One that ends the wave, or leaves the goal's own loop, cannot lead there. */
        if (node->matters && turns(steering, at))
            count += steering->runner->plan->nodes[node->ways[!made->way]].is_tail ||
                             made->node == derivations->decisions.items[steering->decision].node
                         ? MAX_DETOURS
                         : 1;
    }
    runner_spend(steering->runner, next / 2 + steering->decision / 4);
    return count;
}

static bool gives_up(const struct steering *steering)
{
    return !steering->fewest_detours || steering->path_checks >= MAX_PATH_CHECKS ||
           steering->runner->work >= steering->runner->budget;
}

/* Returns how the operands of the compare then compare. */
static enum comparison try_value(struct steering *steering, uint32_t value)
{
    const struct derivations *derivations = &steering->course->derivations;
    if (gives_up(steering))
        return COMPARE_NEVER;
    steering->trial.value = value;
    for (uint32_t i = steering->cone.count; i-- > 0;)
        update(steering, steering->cone.items[i]);
    runner_spend(steering->runner, steering->cone.count / 2 + 1);
    uint64_t inputs[TERM_INPUT_END];
    derivation_gather(derivations, &derivations->list.items[steering->compare], steering->values,
                      inputs);
    uint32_t count = turns(steering, steering->decision) ? detours(steering) : MAX_DETOURS;
    if (count < steering->fewest_detours) {
        steering->fewest_detours = count;
        steering->best = steering->trial;
    }
    return comparison_of(inputs[TERM_SRC0], inputs[TERM_SRC1], false);
}

/* The number strictly between the two that ends in most zeros, or `a` if there is none. */
static uint32_t roundest_between(uint32_t a, uint32_t b)
{
    uint32_t low = min_unsigned(a, b), last = max_unsigned(a, b) - 1;
    return last > low ? last & UINT32_MAX << (31 - __builtin_clz(last ^ low)) : a;
}

static void try_direction(struct steering *steering, uint32_t from, bool upwards)
{
    enum comparison usual = try_value(steering, from);
    uint32_t to = from;
    do {
        from = to;
        to = upwards ? 2 * from + !from : from / 2;
        if (to == from || (to < from) == upwards || to > steering->trial.input->most)
            return;
    } while (try_value(steering, to) == usual);
    for (uint32_t middle; !gives_up(steering) && (middle = roundest_between(from, to)) != from;)
        *(try_value(steering, middle) == usual ? &from : &to) = middle;
}

static void try_constants(struct steering *steering)
{
    const struct derivations *derivations = &steering->course->derivations;
    unsigned tried = 0;
    FOR_EACH(const uint32_t, at, &steering->cone) {
        const struct derivation *derivation = &derivations->list.items[*at];
        for (unsigned i = 0; i < derivation->operand_count && tried < MAX_TRIED_CONSTANTS; i++) {
            const struct derivation_operand *operand =
                &derivations->operands.items[derivation->operands + i];
            bool is_flag = *at == steering->compare && operand->constant == UINT32_MAX;
            if (!operand->reference &&
                (operand->constant <= steering->trial.input->most || is_flag)) {
                try_value(steering, operand->constant);
                tried++;
            }
        }
    }
}

/* A path is worth any value, however unlikely a host is to pass it. */
static void try_rare_values(struct steering *steering, uint32_t usual)
{
    const struct derivations *derivations = &steering->course->derivations;
    uint64_t operands[TERM_INPUT_END];
    derivation_gather(derivations, &derivations->list.items[steering->compare],
                      steering->course->values, operands);
    uint32_t distance = (uint32_t)(operands[TERM_SRC1] - operands[TERM_SRC0]);
    for (uint32_t near = 0; near < 3; near++) {
        try_value(steering, usual + distance + near - 1);
        try_value(steering, usual - distance + near - 1);
    }
    for (unsigned bit = 0; bit < 32; bit++)
        try_value(steering, usual ^ 1U << bit);
}

static void try_input(struct steering *steering, const struct run_input *input)
{
    uint32_t value = input_value(input, steering->course->choices);
    steering->trial = (struct input_choice){input, value, steering->course->choices};
    steering->path_checks = 0;
    if (input->is_pointer)
        try_value(steering, value ? 0 : input->usual);
    /* Data is often the end of a range whose start has the same usual value. */
    try_direction(steering, value, input->kind == INPUT_DATA);
    try_direction(steering, value, input->kind != INPUT_DATA);
    for (uint32_t step = 1 << 9; step && !gives_up(steering); step /= 2)
        if (value + step <= input->most)
            try_value(steering, value + step);
    try_constants(steering);
    if (steering->runner->plan->subject == PLAN_PATHS && !input->is_pointer &&
        input->most > GRID_GROUPS)
        try_rare_values(steering, value);
}

static void find_cone(struct steering *steering, struct arena *arena, uint32_t root)
{
    const struct derivations *derivations = &steering->course->derivations;
    bool *needed = ARENA_NEW(arena, bool, root + 1);
    needed[root] = true;
    for (uint32_t at = root; at; at--) {
        const struct derivation *derivation = &derivations->list.items[at];
        if (!needed[at])
            continue;
        *VECTOR_PUSH(arena, &steering->cone) = at;
        if (!steering->compare && derivation->operation && !derivation->operation->row->result)
            steering->compare = at;
        for (unsigned i = 0; i < derivation->operand_count; i++)
            needed[derivations->operands.items[derivation->operands + i].reference /
                   DERIVATION_PARTS] = true;
    }
    runner_spend(steering->runner, root / 16);
}

const struct input_choice *steer(struct group_runner *runner, struct course *course,
                                 uint32_t decision, bool may_detour)
{
    struct arena *lasting = runner->inputs.arena, *arena = runner->recorder->arena;
    const struct derivations *derivations = &course->derivations;
    uint32_t count = derivations->list.count;
    if (!course->values) {
        course->values = arena_alloc(lasting, count, sizeof *course->values);
        for (uint32_t at = 1; at < count; at++)
            if (derivations->list.items[at].uses & USE_BRANCH)
                derivation_evaluate(derivations, at, course->choices, course->values);
        runner_spend(runner, count / 2);
    }
    arena = arena_child(arena);
    struct steering steering = {.runner = runner,
                                .course = course,
                                .decision = decision,
                                .fewest_detours = may_detour ? MAX_DETOURS : 1,
                                .values = arena_alloc(arena, count, sizeof *course->values),
                                .changed = ARENA_NEW(arena, bool, count)};
    runner_spend(runner, count / 16);
    find_cone(&steering, arena,
              derivations->decisions.items[decision].reference / DERIVATION_PARTS);
    unsigned tried = 0;
    FOR_EACH(const uint32_t, at, &steering.cone)
        if (derivations->list.items[*at].input &&
            !derivations->list.items[*at].input->is_lds_pointer && steering.fewest_detours &&
            tried++ < MAX_TRIED_INPUTS)
            try_input(&steering, derivations->list.items[*at].input);
    arena_free(arena);
    if (!steering.best.input)
        return NULL;
    return memcpy(ARENA_NEW(lasting, struct input_choice, 1), &steering.best, sizeof steering.best);
}
