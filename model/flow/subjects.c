/* Finds the subjects of a function, and cuts each at the constants that it is tested against. */
#include "model/flow/subjects.h"

#include "model/flow/scalars.h"

static void add_cut(struct subject *subject, uint32_t cut)
{
    uint32_t at = 0;
    while (at < subject->cut_count && subject->cuts[at] < cut)
        at++;
    if (subject->cut_count == MAX_CELLS || (at < subject->cut_count && subject->cuts[at] == cut))
        return;
    memmove(subject->cuts + at + 1, subject->cuts + at, (subject->cut_count++ - at) * sizeof cut);
    subject->cuts[at] = cut;
}

static void add_test(struct arena *arena, subject_list *subjects, const struct test *test)
{
    struct subject *subject = NULL;
    FOR_EACH(struct subject, known, subjects)
        if (same_subject(known, &test->subject))
            subject = known;
    if (!subject && subjects->count == MAX_SUBJECTS)
        return;
    if (!subject) {
        subject = VECTOR_PUSH(arena, subjects);
        *subject = test->subject;
        subject->cuts[0] = 0;
        subject->cuts[1] = SIGN;
        subject->cut_count = 2;
    }
    add_cut(subject, test->constant);
    add_cut(subject, test->constant + 1);
}

static struct subject *value_subject(const subject_list *subjects, unsigned reg)
{
    FOR_EACH(struct subject, subject, subjects)
        if (subject->kind == SUBJECT_VALUE && subject->reg == reg && subject->width == 1)
            return subject;
    return NULL;
}

static void link_sources(const struct program *program, const struct node *node,
                         const subject_list *subjects)
{
    for (uint32_t index = node->first; index < node->end; index++) {
        struct step step;
        if (!scalar_step_of(program, &program->insns.items[index], &step) || step.to == step.from)
            continue;
        struct subject *copy = value_subject(subjects, step.to);
        const struct subject *source = value_subject(subjects, step.from);
        if (!copy || !source || copy->source)
            continue;
        copy->source = source;
        for (uint32_t i = 0; i < source->cut_count; i++)
            add_cut(copy, source->cuts[i]);
    }
}

subject_list subjects_of(struct arena *arena, const struct program *program,
                         const struct graph *graph)
{
    subject_list subjects = {0};
    FOR_EACH(const struct node, node, &graph->nodes) {
        bool on_zero;
        unsigned flag = node->first < node->end
                            ? branch_flag(&program->insns.items[node->end - 1], &on_zero)
                            : REG_END;
        if (flag == REG_END)
            continue;
        struct test test = {.subject = {.kind = SUBJECT_FLAG,
                                        .width = flag == REG_SCC ? 1 : 2,
                                        .reg = (uint16_t)flag}};
        add_test(arena, &subjects, &test);
        uint32_t at = node->end - 1;
        while (flag == REG_SCC && at > node->first &&
               !writes(program, &program->insns.items[at], REG_SCC, 1))
            at--;
        if (scalar_test_of(program, &program->insns.items[at], &test))
            add_test(arena, &subjects, &test);
        arena_spend(arena, node->end - at + subjects.count);
    }
    FOR_EACH(const struct node, node, &graph->nodes)
        link_sources(program, node, &subjects);
    return subjects;
}
