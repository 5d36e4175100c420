#include "lsp/work/check.h"

#include "engine/diagnostics.h"
#include "project/project.h"
#include "protocol/json_io.h"
#include "protocol/params.h"

const struct edition *check_edition(const struct check *check, const char *name)
{
    FOR_EACH(const struct source, source, &check->sources)
        if (name && !strcmp(source->name, name))
            return source->edition;
    return NULL;
}

/* An excerpt lies in the text itself, and so is right even where a line marker renames the line. */
struct site check_locate(const struct check *check, const struct place *place)
{
    FOR_EACH(const struct source, source, &check->sources) {
        struct span whole = text_whole(&source->edition->text);
        uintptr_t offset = (uintptr_t)place->excerpt.data - (uintptr_t)whole.data;
        if (offset <= whole.length && place->mark_end > place->mark_start)
            return (struct site){
                source->edition,
                {(uint32_t)offset + place->mark_start, (uint32_t)offset + place->mark_end}};
    }
    const struct edition *edition = check_edition(check, place->file);
    if (!edition)
        return (struct site){check->root, text_trimmed_line(&check->root->text, 0)};
    struct extent extent = text_trimmed_line(&edition->text, place->line ? place->line - 1 : 0);
    uint32_t start = text_offset_of_column(&edition->text, place->line, place->column);
    if (start > extent.start && start < extent.end)
        extent.start = start;
    return (struct site){edition, extent};
}

struct site check_anchor(const struct check *check, const struct place *place)
{
    struct site anchor = {0};
    for (; place; place = place_outer(place)) {
        struct site site = check_locate(check, place);
        if (site.edition == check->viewed)
            anchor = site;
    }
    return anchor;
}

static void add_source(struct check *check, const char *name, const struct edition *edition)
{
    struct arena *arena = &check->snapshot->arena;
    if (!check_edition(check, name))
        *VECTOR_PUSH(arena, &check->sources) =
            (struct source){arena_string(arena, span_of(name)), edition};
}

static const struct edition *read_file(struct check *check, const char *path, const char **failure)
{
    const struct edition *edition = snapshot_read(check->snapshot, path, failure);
    return edition && !strcmp(edition->identity, check->viewed->identity) ? check->viewed : edition;
}

static const char *read_settings(void *data, struct arena *arena, const char *path,
                                 struct span *bytes)
{
    (void)arena;
    const char *failure;
    const struct edition *edition = read_file(data, path, &failure);
    if (edition)
        *bytes = text_whole(&edition->text);
    return failure;
}

static bool open_included(void *self, const char *name, struct span *text)
{
    struct check *check = self;
    check->opened = read_file(check, name, NULL);
    if (check->opened)
        *text = text_whole(&check->opened->text);
    return check->opened;
}

static bool resolve(void *self, struct include_query *query)
{
    struct check *check = self;
    if (!include_search_resolve(&check->search, query))
        return false;
    add_source(check, query->name, check->opened);
    return true;
}

/* The settings file is treated as if the root's first line included it. */
static void refuse_settings(struct check *check, const struct settings_fault *fault)
{
    const struct edition *edition = read_file(check, fault->file, NULL);
    if (edition)
        add_source(check, fault->file, edition);
    const char *message = edition == check->root
                              ? fault->message
                              : arena_printf(&check->report.arena, "not checked: %s: %s",
                                             fault->file, fault->message);
    struct place place = {.file = fault->file, .line = fault->line, .column = fault->column};
    if (edition != check->root)
        place.included_from = ARENA_NEW(&check->report.arena, struct place, 1);
    report_add(&check->report, rule_of_problem(PROBLEM_BAD_SETTINGS), place, message);
}

static void run_engine(struct check *check, const struct file_settings *settings)
{
    struct check_request *request = &check->request;
    check->params = json_pack("{s:s}", "text", "");
    file_settings_apply(settings, check->params);
    const char *refusal;
    if (!params_to_request(&check->snapshot->arena, check->params, request, &refusal)) {
        report_add(&check->report, rule_of_problem(PROBLEM_BAD_SETTINGS), (struct place){0},
                   refusal);
        return;
    }
    check->search = (struct include_search){check->params, open_included, check};
    request->name = check->sources.items[0].name;
    request->text = text_whole(&check->root->text);
    request->is_mir = check->root->is_mir;
    request->includes = (struct includes){resolve, check};
    request->insight_lines = check->insight_lines;
    request->cancelled = check->cancelled;
    engine_check(request, &check->report);
}

void check_run(struct check *check)
{
    const struct edition *root = check->root;
    check->report.complete = true;
    add_source(check, root->path ? root->path : "untitled", root);
    if (root->path)
        snapshot_read(check->snapshot, root->path, NULL);
    struct project *project =
        project_open(&check->snapshot->arena, (struct settings_source){read_settings, check}, NULL);
    struct file_settings settings = project_settings(project, root->path);
    if (settings.fault)
        refuse_settings(check, settings.fault);
    else if (!settings.excluded && !edition_is_settings(root))
        run_engine(check, &settings);
    project_close(project);
}

void check_free(struct check *check)
{
    report_free(&check->report);
    json_decref(check->params);
}
