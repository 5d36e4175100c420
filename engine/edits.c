#include "engine/edits.h"

#include "checks/placement.h"

/* One step, as the uses of one statement ask for it. */
struct demand {
    uint32_t uses;
    const char *obstacle; /* In any of them. */
};

static const char *obstacle_to(const struct editor *editor, const struct fix_step *step)
{
    const struct program *program = &editor->reading->program;
    bool inserts = step->action == FIX_INSERT || step->action == FIX_INSERT_AFTER;
    bool removes = !*step->text;
    uint32_t moved = step->insn + (step->action != FIX_INSERT && !removes);
    if ((!inserts && !removes && !strchr(step->text, '\n')) || moved >= program->insns.count)
        return NULL;
    if (program->insns.items[moved].marks & MARK_PINNED)
        return "a branch by number or an offset from an address in the code spans the place, and "
               "would miss its target";
    if (enclosing_clause(program, moved) != NO_INSN)
        return "the place is inside an `s_clause`; split the clause there";
    if (reach_bars(&editor->reach, step))
        return "a branch over the place would no longer reach its target; make it a long branch";
    return NULL;
}

static uint32_t uses_of(const struct editor *editor, const struct fix_step *step)
{
    return editor->first_use ? editor->use_counts[editor->first_use[step->insn]] : 1;
}

static struct span key_of(const struct editor *editor, const struct fix_step *step, uint32_t use)
{
    return span_of(arena_printf(editor->arena, "%u %u %d %s", editor->first_use[step->insn], use,
                                step->action, step->text));
}

static void count_demand(struct editor *editor, const struct fix_step *step)
{
    if (uses_of(editor, step) == 1)
        return;
    arena_spend(editor->arena, 100);
    bool *counted = name_table_get(editor->arena, &editor->demands,
                                   key_of(editor, step, step->insn), sizeof *counted);
    struct demand *demand = name_table_get(editor->arena, &editor->demands,
                                           key_of(editor, step, NO_INSN), sizeof *demand);
    demand->uses += !*counted;
    *counted = true;
    if (!demand->obstacle)
        demand->obstacle = obstacle_to(editor, step);
}

static void count_demands(struct editor *editor, const struct findings *findings)
{
    editor->demands = (struct name_table){0};
    FOR_EACH(const struct finding, finding, &findings->list) {
        FOR_EACH(const struct fix_step, step, &finding->fix_steps)
            count_demand(editor, step);
        FOR_EACH(const struct fix_step, step, &finding->other_fixes)
            count_demand(editor, step);
    }
}

static const char *objection_to(const struct editor *editor, const struct fix_step *step)
{
    uint32_t uses = uses_of(editor, step);
    if (uses == 1)
        return obstacle_to(editor, step);
    const struct demand *demand =
        name_table_find(editor->arena, &editor->demands, key_of(editor, step, NO_INSN));
    if (demand->obstacle || demand->uses == uses)
        return demand->obstacle;
    return arena_printf(editor->arena,
                        "a macro, repetition or included file uses the line %u times, and only %u "
                        "of them need%s this fix",
                        uses, demand->uses, demand->uses == 1 ? "s" : "");
}

/* A part of a fix would not remove the fault, so it is all of the edits or none. */
static const char *try_steps(const struct editor *editor, const struct fix_step *steps,
                             uint32_t count, struct diagnostic *diagnostic)
{
    for (uint32_t i = 0; i < count; i++) {
        struct edit *edit = VECTOR_PUSH(editor->arena, &diagnostic->edits);
        const char *objection = editor->reading->edit(editor->reading, &steps[i], edit)
                                    ? objection_to(editor, &steps[i])
                                    : "the statement is not written out here in a form that can "
                                      "be edited";
        if (objection) {
            diagnostic->edits.count = 0;
            return objection;
        }
    }
    return NULL;
}

struct steps {
    const struct fix_step *items;
    uint32_t count;
};

/* Gives the diagnostic its edits or the reason for none, and returns the steps behind them. */
static struct steps choose_steps(const struct editor *editor, const struct finding *finding,
                                 struct diagnostic *diagnostic)
{
    struct steps own = {finding->fix_steps.items, finding->fix_steps.count};
    if (!own.count || !editor->reading->edit)
        return (struct steps){0};
    /* One edit of a body is better than one before each of its uses. */
    FOR_EACH(const struct fix_step, other, &finding->other_fixes)
        if (uses_of(editor, other) > uses_of(editor, own.items) &&
            !try_steps(editor, other, 1, diagnostic))
            return (struct steps){other, 1};
    const char *objection = try_steps(editor, own.items, own.count, diagnostic);
    if (!objection)
        return own;
    FOR_EACH(const struct fix_step, other, &finding->other_fixes)
        if (!try_steps(editor, other, 1, diagnostic))
            return (struct steps){other, 1};
    diagnostic->declined = objection;
    return (struct steps){0};
}

static void measure_reach(struct editor *editor, const struct findings *findings)
{
    FOR_EACH(const struct finding, finding, &findings->list) {
        arena_spend(editor->arena, 100);
        struct steps steps = choose_steps(editor, finding, &(struct diagnostic){0});
        FOR_EACH(const struct fix_step, step, &steps)
            reach_count(&editor->reach, step);
    }
    reach_settle(editor->arena, &editor->reach);
    count_demands(editor, findings);
}

struct editor editor_open(struct arena *arena, const struct reading *reading,
                          const struct findings *findings)
{
    struct editor editor = {.arena = arena, .reading = reading};
    if (!findings->list.count || !reading->edit)
        return editor;
    if (reading->first_uses)
        editor.first_use = reading->first_uses(reading);
    if (editor.first_use) {
        editor.use_counts = ARENA_NEW(arena, uint32_t, reading->program.insns.count);
        for (uint32_t i = 0; i < reading->program.insns.count; i++)
            editor.use_counts[editor.first_use[i]]++;
    }
    count_demands(&editor, findings);
    editor.reach = reach_open(arena, reading, findings->list.count);
    if (editor.reach.growth)
        measure_reach(&editor, findings);
    return editor;
}

void editor_add_fix(const struct editor *editor, const struct finding *finding,
                    struct diagnostic *diagnostic)
{
    struct steps steps = choose_steps(editor, finding, diagnostic);
    diagnostic->fix = steps.count && steps.items != finding->fix_steps.items
                          ? fix_words(editor->arena, NULL, steps.items)
                          : finding->fix;
}
