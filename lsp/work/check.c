#include "lsp/work/check.h"

#include "daemon/process.h"
#include "engine/diagnostics.h"
#include "project/project.h"

const struct file_version *check_file(const struct check *check, const char *name)
{
    FOR_EACH(const struct named_file, source, &check->sources)
        if (name && !strcmp(source->name, name))
            return source->version;
    return NULL;
}

static const struct file_version *read_file(const struct check *check, const char *path,
                                            const char **failure)
{
    const struct file_version *version = snapshot_read(check->snapshot, path, failure);
    return version && !strcmp(version->identity, check->viewed->identity) ? check->viewed : version;
}

/* Nowhere if its file cannot be read. A compiler counts columns in bytes. */
static struct location locate_frame(const struct check *check, const struct source_frame *frame)
{
    const struct file_version *version = read_file(check, frame->file, NULL);
    if (!version)
        return (struct location){0};
    uint32_t line = frame->line ? frame->line - 1 : 0;
    struct extent extent = text_trimmed_line(&version->text, line);
    uint32_t start = text_line(&version->text, line).start + frame->column - 1;
    if (frame->column && start > extent.start && start < extent.end)
        extent.start = start;
    return (struct location){version, extent};
}

/* An excerpt lies in the text itself, and so is right even where a line marker renames the line. */
struct location check_locate(const struct check *check, const struct place *place)
{
    for (const struct source_frame *frame = check->compiled ? place->source : NULL; frame;
         frame = frame->caller) {
        struct location site =
            frame->in_library && frame->caller ? (struct location){0} : locate_frame(check, frame);
        if (site.version)
            return site;
    }
    FOR_EACH(const struct named_file, source, &check->sources) {
        struct span whole = text_whole(&source->version->text);
        uintptr_t offset = (uintptr_t)place->excerpt.data - (uintptr_t)whole.data;
        if (offset <= whole.length && place->mark_end > place->mark_start)
            return (struct location){
                source->version,
                {(uint32_t)offset + place->mark_start, (uint32_t)offset + place->mark_end}};
    }
    const struct file_version *version = check_file(check, place->file);
    if (!version)
        return (struct location){check->root, text_trimmed_line(&check->root->text, 0)};
    struct extent extent = text_trimmed_line(&version->text, place->line ? place->line - 1 : 0);
    uint32_t start = text_offset_of_column(&version->text, place->line, place->column);
    if (start > extent.start && start < extent.end)
        extent.start = start;
    return (struct location){version, extent};
}

/* A kernel may lie wholly in a header, and its findings then stand on the first line. */
static struct location anchor_in_source(const struct check *check, const struct place *place)
{
    for (const struct source_frame *frame = place->source; frame; frame = frame->caller) {
        struct location site = locate_frame(check, frame);
        if (site.version == check->viewed)
            return site;
    }
    return (struct location){check->viewed, text_trimmed_line(&check->viewed->text, 0)};
}

struct location check_anchor(const struct check *check, const struct place *place)
{
    if (check->compiled)
        return anchor_in_source(check, place);
    struct location anchor = {0};
    for (; place; place = place_outer(place)) {
        struct location site = check_locate(check, place);
        if (site.version == check->viewed)
            anchor = site;
    }
    return anchor;
}

static void add_source(struct check *check, const char *name, const struct file_version *version)
{
    struct arena *arena = &check->snapshot->arena;
    if (!check_file(check, name))
        *VECTOR_PUSH(arena, &check->sources) =
            (struct named_file){arena_string(arena, span_of(name)), version};
}

static const char *read_settings(void *data, struct arena *arena, const char *path,
                                 struct span *bytes)
{
    (void)arena;
    const char *failure;
    const struct file_version *version = read_file(data, path, &failure);
    if (version)
        *bytes = text_whole(&version->text);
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
    if (!include_search_resolve(&check->params.includes, query))
        return false;
    add_source(check, query->name, check->opened);
    return true;
}

/* The settings file is treated as if the root's first line included it. */
static void refuse_settings(struct check *check, const struct settings_fault *fault)
{
    const struct file_version *version = read_file(check, fault->file, NULL);
    if (version)
        add_source(check, fault->file, version);
    const char *message = version == check->root
                              ? fault->message
                              : arena_printf(&check->report.arena, "not checked: %s: %s",
                                             fault->file, fault->message);
    struct place place = {.file = fault->file, .line = fault->line, .column = fault->column};
    if (version != check->root)
        place.included_from = ARENA_NEW(&check->report.arena, struct place, 1);
    report_add(&check->report, rule_of_problem(PROBLEM_BAD_SETTINGS), place, message);
}

static void run_engine(struct check *check, const struct file_settings *settings)
{
    struct check_request *request = &check->request;
    struct arena *arena = &check->snapshot->arena;
    check->params = (struct check_params){.name = check->sources.items[0].name,
                                          .text = text_whole(&check->root->text),
                                          .is_mir = check->root->is_mir,
                                          .includes = {.open = open_included, .self = check}};
    if (check->compiled)
        compiled_fill_params(arena, check->compiled, &check->params);
    file_settings_apply(arena, settings, &check->params);
    const char *refusal = request_from_params(arena, &check->params, request);
    if (refusal) {
        report_add(&check->report, rule_of_problem(PROBLEM_BAD_SETTINGS), (struct place){0},
                   refusal);
        return;
    }
    request->includes = (struct includes){resolve, check};
    request->insight_lines = check->insight_lines;
    request->skips_races = check->skips_races;
    request->skips_confirming = true; /* An editor does not show it. */
    request->cancelled = check->cancelled;
    request->decoder_command = process_decoder_command();
    engine_check(request, &check->report);
}

struct file_settings check_open(struct check *check)
{
    const struct file_version *root = check->root;
    check->report.complete = true;
    add_source(check, root->path ? root->path : "untitled", root);
    if (root->path)
        snapshot_read(check->snapshot, root->path, NULL);
    struct project *project =
        project_open(&check->snapshot->arena, (struct settings_source){read_settings, check}, NULL);
    return project_settings(project, root->path);
}

void check_run(struct check *check)
{
    struct file_settings settings = check_open(check);
    if (settings.fault)
        refuse_settings(check, settings.fault);
    else if (!settings.excluded && !file_version_is_settings(check->root))
        run_engine(check, &settings);
}

void check_free(struct check *check)
{
    report_free(&check->report);
}
