/* Every input is fixed from the files as they are on disk. A file that gives code to several is
 * like a macro with several uses: it changes only if they all make the same text of it. */
#include "cli/fix/plan.h"

#include "cli/inputs/included.h"
#include "protocol/include_search.h"
#include "protocol/reports/report_json.h"
#include "readers/mir/mir.h"

struct attempt {
    struct plan *plan;
    const struct verdict *verdict;
    struct include_search *search;
    struct included *checker_files; /* Only to tell the checker of a file that changed. */
    VECTOR(struct source_file *) included;
};

static bool open_included(void *self, const char *name, struct span *text)
{
    struct attempt *attempt = self;
    const struct source_file *file =
        sources_read(&attempt->plan->sources, name, &attempt->checker_files->failure);
    if (file)
        *text = file->original;
    return file;
}

static bool resolve(void *self, struct include_query *query)
{
    struct attempt *attempt = self;
    if (!include_search_resolve(attempt->search, query))
        return false;
    struct source_file *file = sources_find(&attempt->plan->sources, query->text);
    query->yields_code = &file->yields_code;
    *VECTOR_PUSH(attempt->plan->arena, &attempt->included) = file;
    return true;
}

static struct span text_after(const struct fix_result *result, const struct source_file *file)
{
    FOR_EACH(const struct fixed_file, fixed, &result->files)
        if (fixed->original.data == file->original.data)
            return fixed->text;
    return file->original;
}

/* Every input is then fixed again, with no edit in this file. */
static void spare(struct plan *plan, struct source_file *file, const char *reason)
{
    if (!file->spared)
        *VECTOR_PUSH(plan->arena, &plan->spared) = (struct spared_file){file->original, reason};
    file->spared = true;
}

static void propose(struct plan *plan, struct source_file *file, const char *user, struct span text)
{
    if (!file->first_user) {
        file->first_user = user;
        if (text.data != file->original.data)
            file->text = (struct span){arena_string(plan->arena, text), text.length};
    } else if (!span_equals(file->text, text)) {
        spare(plan, file,
              arena_printf(
                  plan->arena,
                  "`%s` and `%s` both take code from `%s`, and do not need the same edits in it",
                  file->first_user, user, file->path));
    }
}

static json_t *fix_request(void *self, struct check_request *request)
{
    struct attempt *attempt = self;
    struct plan *plan = attempt->plan;
    struct source_file *file = attempt->verdict->file;
    const char *user = attempt->verdict->input->name;
    bool is_filter = !file->path && !plan->options->diff;
    attempt->search = request->includes.self;
    attempt->search->open = open_included;
    attempt->checker_files = attempt->search->self;
    attempt->search->self = attempt;
    request->includes = (struct includes){resolve, attempt};
    request->text = file->original;

    struct fix_result result;
    fix_all_sparing(request, plan->options->errors_only ? FIX_ERRORS : FIX_ERRORS_AND_WARNINGS,
                    plan->spared, &result);
    if (attempt->checker_files->failure)
        result.files.count = 0;
    if (result.report.instructions)
        propose(plan, file, user, text_after(&result, file));
    for (uint32_t i = 0; i < attempt->included.count; i++) {
        struct source_file *included = attempt->included.items[i];
        struct span text = text_after(&result, included);
        if (is_filter && text.data != included->original.data)
            spare(plan, included,
                  arena_printf(plan->arena, "the edit is in `%s`, and `fix -` changes no file",
                               included->path));
        else if (included->yields_code)
            propose(plan, included, user, text);
        included->yields_code = false;
    }
    request->text = file->text;
    json_t *report = report_to_json(&result.report);
    fix_result_free(&result);
    return report;
}

static void fix_input(struct plan *plan, struct verdict *verdict)
{
    struct attempt attempt = {.plan = plan, .verdict = verdict};
    struct checker checker = {.options = plan->options, .answer = fix_request, .self = &attempt};
    struct unit unit = {.input = verdict->input, .piece.bytes = verdict->file->original};
    json_decref(verdict->report);
    verdict->report = checker_run(&checker, &unit);
}

struct verdict *plan_keep(struct plan *plan, const struct unit *unit, json_t *report)
{
    struct verdict *verdict = VECTOR_PUSH(plan->arena, &plan->verdicts);
    *verdict = (struct verdict){
        .input = unit->input, .is_code_object = unit->is_code_object, .report = report};
    return verdict;
}

void plan_add(struct plan *plan, struct checker *checker, const struct unit *unit)
{
    const struct input *input = unit->input;
    struct span bytes = unit->piece.bytes;
    bool is_text = !unit->is_code_object && !unit->piece.is_text && !input->is_raw &&
                   !unit->piece.failure && !input->settings.fault;
    if (is_text)
        bytes.data = arena_string(plan->arena, bytes);
    struct source_file *file = is_text && !unit_spoilage(plan->arena, unit)
                                   ? sources_add(&plan->sources, input->path, bytes)
                                   : NULL;
    if (file && !input_holds_params(input, bytes) && !looks_like_mir(input->name, bytes)) {
        struct verdict *verdict = plan_keep(plan, unit, NULL);
        verdict->file = file;
        fix_input(plan, verdict);
    } else {
        plan_keep(plan, unit, checker_run(checker, unit));
    }
}

void plan_settle(struct plan *plan)
{
    for (uint32_t known = 0; known != plan->spared.count;) {
        known = plan->spared.count;
        for (uint32_t i = 0; i < plan->sources.list.count; i++) {
            struct source_file *file = plan->sources.list.items[i];
            file->text = file->original;
            file->first_user = NULL;
        }
        FOR_EACH(struct verdict, verdict, &plan->verdicts)
            if (verdict->file)
                fix_input(plan, verdict);
    }
}

void plan_free(struct plan *plan)
{
    FOR_EACH(struct verdict, verdict, &plan->verdicts)
        json_decref(verdict->report);
}
