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
    struct runner *runner;
    const struct course *course;
    uint32_t decision;
    VECTOR(uint32_t) cone; /* The formulas that it depends on, latest first. */
    uint32_t compare;      /* The latest compare among them, or 0. */
    uint32_t (*values)[FORMULA_PARTS];
    bool *changed;
    struct choice trial;
    unsigned path_checks;
    struct choice best;
    uint32_t fewest_detours;
};

static void gather(const struct formulas *formulas, const struct formula *formula,
                   uint32_t (*values)[FORMULA_PARTS], uint64_t inputs[TERM_INPUT_END])
{
    memset(inputs, 0, TERM_INPUT_END * sizeof *inputs);
    for (unsigned i = 0; i < formula->operand_count; i++) {
        const struct formula_operand *operand = &formulas->operands.items[formula->operands + i];
        uint32_t reference = operand->reference;
        uint32_t value = reference ? values[reference / FORMULA_PARTS][reference % FORMULA_PARTS]
                                   : operand->constant;
        inputs[operand->term] |= (uint64_t)(operand->term == TERM_FLAG ? value != 0 : value)
                                 << 32 * operand->half;
    }
}

static void evaluate(const struct formulas *formulas, uint32_t at, const struct choice *choices,
                     uint32_t (*values)[FORMULA_PARTS])
{
    const struct formula *formula = &formulas->list.items[at];
    const struct operation *operation = formula->operation;
    if (!operation) {
        values[at][PART_LOW] = input_value(formula->input, choices) >> formula->shift &
                               UINT32_MAX >> (32 - formula->width);
        return;
    }
    const struct semantics *row = operation->row;
    uint64_t inputs[TERM_INPUT_END];
    gather(formulas, formula, values, inputs);
    if (row->result)
        inputs[TERM_RESULT] = terms_evaluate(row->result, inputs, operation->wide);
    uint32_t flag =
        row->flag && operation->sets_flag && terms_evaluate(row->flag, inputs, operation->wide);
    values[at][PART_LOW] = (uint32_t)inputs[TERM_RESULT];
    values[at][PART_HIGH] = (uint32_t)(inputs[TERM_RESULT] >> 32);
    values[at][PART_FLAG] = flag;
    values[at][PART_MASK] = -flag;
}

/* Brings one formula up to date with the trial. */
static void update(struct steering *steering, uint32_t at)
{
    const struct formulas *formulas = &steering->course->formulas;
    const struct formula *formula = &formulas->list.items[at];
    bool affected = formula->input == steering->trial.input;
    for (unsigned i = 0; i < formula->operand_count && !affected; i++)
        affected = steering->changed[formulas->operands.items[formula->operands + i].reference /
                                     FORMULA_PARTS];
    if (affected)
        evaluate(formulas, at, &steering->trial, steering->values);
    else
        memcpy(steering->values[at], steering->course->values[at], sizeof steering->values[at]);
    steering->changed[at] = affected && memcmp(steering->values[at], steering->course->values[at],
                                               sizeof steering->values[at]) != 0;
}

static bool turns(const struct steering *steering, uint32_t decision)
{
    uint32_t reference = steering->course->formulas.decisions.items[decision].reference;
    uint32_t at = reference / FORMULA_PARTS, part = reference % FORMULA_PARTS;
    return !steering->values[at][part] != !steering->course->values[at][part];
}

/* How many of the earlier decisions that matter the trial turns too, up to the best count so far.
 */
static uint32_t detours(struct steering *steering)
{
    const struct formulas *formulas = &steering->course->formulas;
    uint32_t next = 1, count = 0;
    steering->path_checks++;
    for (uint32_t at = 0; at < steering->decision && count < steering->fewest_detours; at++) {
        const struct decision *made = &formulas->decisions.items[at];
        const struct plan_node *node = &steering->runner->plan->nodes[made->node];
        for (; next <= made->reference / FORMULA_PARTS; next++)
            if (formulas->list.items[next].uses & USE_BRANCH)
                update(steering, next);
        /* One that ends the wave, or leaves the goal's own loop, cannot lead there. */
        if (node->matters && turns(steering, at))
            count += steering->runner->plan->nodes[node->ways[!made->way]].is_tail ||
                             made->node == formulas->decisions.items[steering->decision].node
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
    const struct formulas *formulas = &steering->course->formulas;
    if (gives_up(steering))
        return COMPARE_NEVER;
    steering->trial.value = value;
    for (uint32_t i = steering->cone.count; i-- > 0;)
        update(steering, steering->cone.items[i]);
    runner_spend(steering->runner, steering->cone.count / 2 + 1);
    uint64_t inputs[TERM_INPUT_END];
    gather(formulas, &formulas->list.items[steering->compare], steering->values, inputs);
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
    const struct formulas *formulas = &steering->course->formulas;
    unsigned tried = 0;
    FOR_EACH(const uint32_t, at, &steering->cone) {
        const struct formula *formula = &formulas->list.items[*at];
        for (unsigned i = 0; i < formula->operand_count && tried < MAX_TRIED_CONSTANTS; i++) {
            const struct formula_operand *operand =
                &formulas->operands.items[formula->operands + i];
            bool is_flag = *at == steering->compare && operand->constant == UINT32_MAX;
            if (!operand->reference &&
                (operand->constant <= steering->trial.input->most || is_flag)) {
                try_value(steering, operand->constant);
                tried++;
            }
        }
    }
}

static void try_input(struct steering *steering, const struct input *input)
{
    uint32_t value = input_value(input, steering->course->choices);
    steering->trial = (struct choice){input, value, steering->course->choices};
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
}

static void find_cone(struct steering *steering, struct arena *arena, uint32_t root)
{
    const struct formulas *formulas = &steering->course->formulas;
    bool *needed = ARENA_NEW(arena, bool, root + 1);
    needed[root] = true;
    for (uint32_t at = root; at; at--) {
        const struct formula *formula = &formulas->list.items[at];
        if (!needed[at])
            continue;
        *VECTOR_PUSH(arena, &steering->cone) = at;
        if (!steering->compare && formula->operation && !formula->operation->row->result)
            steering->compare = at;
        for (unsigned i = 0; i < formula->operand_count; i++)
            needed[formulas->operands.items[formula->operands + i].reference / FORMULA_PARTS] =
                true;
    }
    runner_spend(steering->runner, root / 16);
}

const struct choice *steer(struct runner *runner, struct course *course, uint32_t decision,
                           bool may_detour)
{
    struct arena *lasting = runner->inputs.arena, *arena = runner->recorder->arena;
    const struct formulas *formulas = &course->formulas;
    uint32_t count = formulas->list.count;
    if (!course->values) {
        course->values = arena_alloc(lasting, count, sizeof *course->values);
        for (uint32_t at = 1; at < count; at++)
            if (formulas->list.items[at].uses & USE_BRANCH)
                evaluate(formulas, at, course->choices, course->values);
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
    find_cone(&steering, arena, formulas->decisions.items[decision].reference / FORMULA_PARTS);
    unsigned tried = 0;
    FOR_EACH(const uint32_t, at, &steering.cone)
        if (formulas->list.items[*at].input && steering.fewest_detours &&
            tried++ < MAX_TRIED_INPUTS)
            try_input(&steering, formulas->list.items[*at].input);
    arena_free(arena);
    if (!steering.best.input)
        return NULL;
    return memcpy(ARENA_NEW(lasting, struct choice, 1), &steering.best, sizeof steering.best);
}
