#include "lsp/work/source_review.h"

#include "engine/diagnostics.h"

/* For what goes wrong before there is code to check. */
static void show_failure(struct review *review, struct compile_failure failure,
                         enum severity severity)
{
    struct check *check = &review->actual;
    struct diagnostic *diagnostic = ARENA_NEW(&review->snapshot.arena, struct diagnostic, 1);
    *diagnostic = (struct diagnostic){
        .rule = rule_of_problem(failure.problem),
        .severity = severity,
        .message = failure.message,
        .place = {.file = check->root->path, .line = failure.line, .column = failure.column}};
    *VECTOR_PUSH(&review->snapshot.arena, &review->shown) =
        (struct shown){check, diagnostic, check_locate(check, &diagnostic->place)};
}

/* Targets and inlined copies repeat a finding on one line, and it is shown once. */
static void show_findings(struct review *review, struct check *check, struct name_table *seen)
{
    struct arena *arena = &review->snapshot.arena;
    const char *target = check->compiled->compilation->target;
    FOR_EACH(struct diagnostic, diagnostic, &check->report.diagnostics) {
        bool is_of_intent =
            compiled_intent_failed(check->compiled, diagnostic->rule->id, diagnostic->place.file);
        if (!rule_suits_source(diagnostic->rule->id) ||
            (is_of_intent && check->compiled->lacks_orderings))
            continue;
        if (is_of_intent)
            *diagnostic = (struct diagnostic){.rule = rule_of_problem(PROBLEM_UNMATCHED_INTENT),
                                              .severity = SEVERITY_NOTE,
                                              .message = UNUSED_INTENT};
        struct location anchor = check_anchor(check, &diagnostic->place);
        struct location site = check_locate(check, &diagnostic->place);
        const char *key = arena_printf(arena, "%u %s %u %s", anchor.extent.start, site.version->uri,
                                       site.extent.start, diagnostic->rule->id);
        struct diagnostic **first = name_table_get(arena, seen, span_of(key), sizeof(void *));
        if (!*first)
            *VECTOR_PUSH(arena, &review->shown) =
                (struct shown){check, *first = diagnostic, anchor};
        uint32_t count = (*first)->targets.count;
        if (!count || strcmp((*first)->targets.items[count - 1], target) != 0)
            *VECTOR_PUSH(arena, &(*first)->targets) = target;
    }
}

static void release_check(void *check)
{
    check_free(check);
}

static void review_compilation(struct review *review, const struct compilation *compilation,
                               struct name_table *seen)
{
    struct arena *arena = &review->snapshot.arena;
    const struct check *actual = &review->actual;
    struct compiled *compiled = ARENA_NEW(arena, struct compiled, 1);
    *compiled = compile(arena, compilation,
                        (struct compile_manner){.name = actual->root->path,
                                                .takes_two_cores = true,
                                                .cancelled = actual->cancelled});
    if (compiled->failure.message) {
        bool *told = name_table_get(arena, seen, span_of(compiled->failure.message), sizeof *told);
        if (!*told)
            show_failure(review, compiled->failure, SEVERITY_ERROR);
        *told = true;
        return;
    }
    struct check *check = ARENA_NEW(arena, struct check, 1);
    *check = (struct check){.snapshot = &review->snapshot,
                            .root = actual->root,
                            .viewed = actual->viewed,
                            .compiled = compiled,
                            .cancelled = actual->cancelled};
    check_run(check);
    *arena_defer(arena, release_check) = check;
    show_findings(review, check, seen);
}

/* Empty for a file of the host's. Only a name that the host never uses gets a note. */
static command_list find_commands(struct review *review)
{
    struct arena *arena = &review->snapshot.arena;
    const char *path = review->actual.root->path;
    const char *name = review->compiling->build ? database_at(arena, review->compiling->build)
                                                : database_near(arena, path);
    struct database database = {0};
    const char *failure = name ? database_read(arena, name, &database) : NULL;
    command_list listed = failure ? (command_list){0} : database_find(arena, &database, path);
    const struct source_type *type = source_type_of(path);
    if (!listed.count && (type->language == LANGUAGE_OPENCL || !strcmp(type->suffix, ".hip")))
        failure = failure ? failure : "not checked, since no " DATABASE_NAME " covers this file";
    if (failure)
        show_failure(review, (struct compile_failure){.message = failure}, SEVERITY_NOTE);
    command_list commands = {0};
    FOR_EACH(const struct compile_command, command, &listed)
        if (command_is_for_gpu(command))
            *VECTOR_PUSH(arena, &commands) = *command;
    return commands;
}

void source_review_run(struct review *review)
{
    struct arena *arena = &review->snapshot.arena;
    struct file_settings settings = check_open(&review->actual);
    if (settings.fault)
        show_failure(review,
                     (struct compile_failure){.problem = PROBLEM_BAD_SETTINGS,
                                              .message = arena_printf(arena, "not checked: %s: %s",
                                                                      settings.fault->file,
                                                                      settings.fault->message)},
                     SEVERITY_ERROR);
    if (settings.fault || settings.excluded)
        return;
    struct compile_plan plan =
        plan_compilations(arena, find_commands(review), (struct target_choice){0}, &settings);
    struct name_table seen = {0};
    FOR_EACH(const struct compilation, compilation, &plan.compilations)
        if (!atomic_load(review->actual.cancelled))
            review_compilation(review, compilation, &seen);
    if (plan.failure.message)
        show_failure(review, plan.failure, SEVERITY_ERROR);
}
