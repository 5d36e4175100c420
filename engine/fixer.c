/* Each round checks, then applies the fixes that cannot cure one another. Waits come first, since
 * a wait is also a wait state and ends a clause; and of those the ones before barriers, since a
 * later wait could take away the finding that asks for them. A round that leaves more input
 * unreadable than it found is undone, and the fixes to blame are barred. */
#include "engine/fixer.h"

#include "engine/drafts.h"
#include "engine/races.h"

enum {
    /* After so many rounds of one stage, fixes no longer wait to see whether others cure them. */
    THRIFTY_ROUNDS = 6,
    MAX_ROUNDS = 40,
    /* All uses of a macro must be seen together, and a large file should not take many rounds. */
    MAX_DIAGNOSTICS = 1000 * 1000,
};

enum stage {
    STAGE_WAITS,
    STAGE_RACES,
    STAGE_MEMORY,
    STAGE_HAZARDS,
    STAGE_COUNT,
};

struct fixer {
    struct check_request request;
    enum fix_scope scope;
    spared_list spared;
    uint32_t shown_diagnostics; /* The caller's limit. */
    struct fix_result *result;
    struct drafts drafts;
    struct name_table barred;    /* Reasons, by tag. */
    VECTOR(const char *) latest; /* The tags of the last round's fixes. */
    uint32_t rounds_of[STAGE_COUNT];
    uint32_t rounds; /* Since the originals. */
};

static enum stage stage_of(const struct rule *rule)
{
    if (rule_is_in(rule, "wait"))
        return STAGE_WAITS;
    if (rule_is_race(rule))
        return STAGE_RACES;
    return rule_is_in(rule, "hazard") ? STAGE_HAZARDS : STAGE_MEMORY;
}

/* Names a fix in a way that outlasts the movement of lines. */
static const char *tag_of(struct fixer *fixer, const struct diagnostic *diagnostic)
{
    struct span line = diagnostic->place.excerpt;
    return arena_printf(&fixer->result->arena, "%s\n%.*s", diagnostic->fix,
                        (int)min_unsigned((unsigned)line.length, 200), line.data);
}

static void bar(struct fixer *fixer, const char *tag, const char *reason)
{
    *(const char **)name_table_get(&fixer->result->arena, &fixer->barred, span_of(tag),
                                   sizeof reason) = reason;
}

static void bar_latest(struct fixer *fixer, const char *reason)
{
    for (uint32_t i = 0; i < fixer->latest.count; i++)
        bar(fixer, fixer->latest.items[i], reason);
}

static const char *why_barred(struct fixer *fixer, const struct diagnostic *diagnostic)
{
    FOR_EACH(const struct spared_file, spared, &fixer->spared)
        FOR_EACH(const struct edit, edit, &diagnostic->edits)
            if (edit->bytes.data &&
                drafts_find(&fixer->drafts, edit->file)->original.data == spared->text.data)
                return spared->reason;
    const char **reason = fixer->barred.count && diagnostic->edits.count
                              ? name_table_find(&fixer->result->arena, &fixer->barred,
                                                span_of(tag_of(fixer, diagnostic)))
                              : NULL;
    return reason ? *reason : NULL;
}

static void withdraw_barred(struct fixer *fixer)
{
    FOR_EACH(struct diagnostic, diagnostic, &fixer->result->report.diagnostics) {
        const char *reason = why_barred(fixer, diagnostic);
        if (reason) {
            diagnostic->declined = reason;
            diagnostic->edits.count = 0;
        }
    }
}

static bool is_unread(const struct diagnostic *diagnostic)
{
    return rule_is_input(diagnostic->rule) && diagnostic->severity != SEVERITY_NOTE &&
           diagnostic->rule != rule_of_problem(PROBLEM_LIMIT);
}

/* Returns how many places could not be read. */
static uint32_t check(struct fixer *fixer)
{
    struct report *report = &fixer->result->report;
    report_free(report);
    drafts_check(&fixer->drafts, fixer->request, report);
    fixer->result->rounds++;
    withdraw_barred(fixer);
    uint32_t unread = 0;
    FOR_EACH(const struct diagnostic, diagnostic, &report->diagnostics)
        unread += is_unread(diagnostic);
    return unread;
}

static bool is_wanted(const struct fixer *fixer, const struct diagnostic *diagnostic)
{
    return diagnostic->edits.count &&
           (diagnostic->severity == SEVERITY_ERROR ||
            (diagnostic->severity == SEVERITY_WARNING && fixer->scope != FIX_ERRORS));
}

/* The wait check goes on after an error as if its fix were in place, unless the settings lower it;
 * nothing else is sure to. */
static bool may_cure(const struct diagnostic *earlier, const struct diagnostic *later)
{
    /* A barrier or a wait orders more than the pair of accesses that asked for it. */
    if (rule_is_race(earlier->rule))
        return earlier->function == later->function;
    bool assumed = earlier->severity == SEVERITY_ERROR || earlier->sites.count;
    if (stage_of(earlier->rule) == STAGE_WAITS && earlier->rule->severity == SEVERITY_ERROR &&
        assumed && later->rule->severity == SEVERITY_ERROR)
        return false;
    return earlier->insn <= later->insn &&
           (later->cause < earlier->insn || later->cause >= later->insn) &&
           earlier->function == later->function;
}

static bool stage_edits(struct fixer *fixer, const struct diagnostic *diagnostic)
{
    const char *tag = tag_of(fixer, diagnostic);
    bool staged = drafts_stage(&fixer->drafts, diagnostic, tag);
    if (staged)
        *VECTOR_PUSH(&fixer->result->arena, &fixer->latest) = tag;
    return staged;
}

/* Each on its own, since findings share barriers. */
static bool stage_barrier_waits(struct fixer *fixer)
{
    FOR_EACH(const struct diagnostic, diagnostic, &fixer->result->report.diagnostics) {
        for (uint32_t i = 0; i < diagnostic->barrier_edits && is_wanted(fixer, diagnostic); i++) {
            struct diagnostic part = *diagnostic;
            part.edits.items += i;
            part.edits.count = 1;
            stage_edits(fixer, &part);
        }
    }
    return fixer->latest.count;
}

static bool stage_fixes(struct fixer *fixer, enum stage stage)
{
    bool thrifty = fixer->rounds_of[stage] < THRIFTY_ROUNDS;
    const struct diagnostic *last = NULL;
    FOR_EACH(const struct diagnostic, diagnostic, &fixer->result->report.diagnostics) {
        if (is_wanted(fixer, diagnostic) && stage_of(diagnostic->rule) == stage &&
            !(thrifty && last && may_cure(last, diagnostic)) && stage_edits(fixer, diagnostic))
            last = diagnostic;
    }
    fixer->rounds_of[stage] += last != NULL;
    return last;
}

static bool stage_round(struct fixer *fixer)
{
    fixer->latest.count = 0;
    if (stage_barrier_waits(fixer))
        return true;
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
        if (stage_fixes(fixer, stage))
            return true;
    return false;
}

static void bar_what_broke(struct fixer *fixer)
{
    size_t barred = fixer->barred.count;
    FOR_EACH(const struct diagnostic, diagnostic, &fixer->result->report.diagnostics) {
        const char *tag =
            is_unread(diagnostic) ? drafts_blame(&fixer->drafts, &diagnostic->place) : NULL;
        if (tag)
            bar(fixer, tag,
                arena_printf(&fixer->result->arena,
                             "the result would not assemble for every target: %s",
                             diagnostic->message));
    }
    if (fixer->barred.count == barred)
        bar_latest(fixer, "the file could no longer be read with this round of fixes in it");
}

static void start_over(struct fixer *fixer)
{
    drafts_reset(&fixer->drafts);
    memset(fixer->rounds_of, 0, sizeof fixer->rounds_of);
    fixer->rounds = fixer->result->fixes = 0;
}

static void run_rounds(struct fixer *fixer)
{
    struct fix_result *result = fixer->result;
    uint32_t unread = check(fixer);
    while (!result->report.stop && stage_round(fixer)) {
        drafts_apply(&fixer->drafts);
        if (++fixer->rounds > MAX_ROUNDS) {
            bar_latest(fixer, "the fault came back each time this fix was applied");
            start_over(fixer);
        } else {
            uint32_t now_unread = check(fixer);
            if (now_unread <= unread) {
                result->fixes += fixer->latest.count;
                unread = now_unread;
                continue;
            }
            bar_what_broke(fixer);
            drafts_undo(&fixer->drafts);
        }
        unread = check(fixer);
    }
}

/* Errors that the settings make warnings are about to be fixed too, so each cause needs one finding
 * and not one for every use. NULL if there are none. */
static const assumption_list *assume_warnings(const struct fixer *fixer)
{
    struct arena *arena = &fixer->result->arena;
    struct rule_policy policy = {.choices = fixer->request.severities};
    assumption_list *list = ARENA_NEW(arena, assumption_list, 1);
    bool lowers = false;
    const struct rule *rule;
    for (size_t i = 0; (rule = rule_at(i)); i++) {
        enum severity severity = rule_severity(rule, &policy, rule->severity);
        lowers |= severity == SEVERITY_WARNING && rule->severity == SEVERITY_ERROR;
        if (severity != SEVERITY_NOTE)
            *VECTOR_PUSH(arena, list) = (struct assumption){rule, NO_INSN};
    }
    return lowers && fixer->scope != FIX_ERRORS ? list : NULL;
}

static void work(void *data)
{
    struct fixer *fixer = data;
    struct fix_result *result = fixer->result;
    drafts_open(&fixer->drafts, &result->arena, &fixer->request);
    fixer->request.assume = assume_warnings(fixer);
    run_rounds(fixer);
    if (fixer->request.assume && !result->report.stop && result->report.diagnostics.count) {
        fixer->request.assume = NULL; /* What was declined must hide nothing. */
        run_rounds(fixer);
    }
    fixer->request.limits.diagnostics = fixer->shown_diagnostics;
    if (result->report.diagnostics.count > fixer->shown_diagnostics)
        check(fixer);
    for (uint32_t i = 0; i < fixer->drafts.list.count; i++) {
        const struct draft *draft = fixer->drafts.list.items[i];
        if (draft->text.data != draft->original.data)
            *VECTOR_PUSH(&result->arena, &result->files) =
                (struct fixed_file){draft->name, i == 0, draft->original, draft->text};
    }
}

void fix_all(const struct check_request *request, enum fix_scope scope, struct fix_result *result)
{
    fix_all_sparing(request, scope, (spared_list){0}, result);
}

void fix_all_sparing(const struct check_request *request, enum fix_scope scope, spared_list spared,
                     struct fix_result *result)
{
    struct guard guard = {.cancelled = request->cancelled};
    *result = (struct fix_result){.arena.guard = &guard};
    struct fixer fixer = {.request = *request, .scope = scope, .spared = spared, .result = result};
    fixer.shown_diagnostics = limits_or_defaults(request->limits).diagnostics;
    fixer.request.limits.diagnostics = max_unsigned(request->limits.diagnostics, MAX_DIAGNOSTICS);
    fixer.request.insight_lines = (struct line_range){0};
    enum stop stop = guard_run(&guard, work, &fixer);
    result->arena.guard = NULL;
    if (stop)
        report_stop(&result->report, request, stop);
    if (result->report.stop)
        result->files.count = result->fixes = 0;
}

void fix_result_free(struct fix_result *result)
{
    report_free(&result->report);
    arena_free(&result->arena);
}
