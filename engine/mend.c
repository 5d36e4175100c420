/* Each round checks, then applies the fixes that cannot cure one another. Waits come first, since
 * a wait is also a wait state and ends a clause; and of those the ones before barriers, since a
 * later wait could take away the finding that asks for them. A round that leaves more input
 * unreadable than it found is undone, and the fixes to blame are barred. */
#include "engine/mend.h"

#include "engine/drafts.h"

enum {
    /* After so many rounds of one stage, fixes no longer wait to see whether others cure them. */
    THRIFTY_ROUNDS = 6,
    MAX_ROUNDS = 40,
    /* All uses of a macro must be seen together, and a large file should not take many rounds. */
    MAX_DIAGNOSTICS = 1000 * 1000,
};

enum stage {
    STAGE_WAITS,
    STAGE_MEMORY,
    STAGE_HAZARDS,
    STAGE_COUNT,
};

struct mender {
    struct check_request request;
    enum mend_scope scope;
    spared_list spared;
    uint32_t shown_diagnostics; /* The caller's limit. */
    struct mending *mending;
    struct drafts drafts;
    struct name_table barred;    /* Reasons, by tag. */
    VECTOR(const char *) latest; /* The tags of the last round's fixes. */
    uint32_t rounds_of[STAGE_COUNT];
    uint32_t rounds; /* Since the originals. */
};

static enum stage stage_of(const struct rule *rule)
{
    if (!strncmp(rule->id, "wait/", strlen("wait/")))
        return STAGE_WAITS;
    return strncmp(rule->id, "hazard/", strlen("hazard/")) ? STAGE_MEMORY : STAGE_HAZARDS;
}

/* Names a fix in a way that outlasts the movement of lines. */
static const char *tag_of(struct mender *mender, const struct diagnostic *diagnostic)
{
    struct span line = diagnostic->place.excerpt;
    return arena_printf(&mender->mending->arena, "%s\n%.*s", diagnostic->fix,
                        (int)min_unsigned((unsigned)line.length, 200), line.data);
}

static void bar(struct mender *mender, const char *tag, const char *reason)
{
    *(const char **)name_table_get(&mender->mending->arena, &mender->barred, span_of(tag),
                                   sizeof reason) = reason;
}

static void bar_latest(struct mender *mender, const char *reason)
{
    for (uint32_t i = 0; i < mender->latest.count; i++)
        bar(mender, mender->latest.items[i], reason);
}

static const char *why_barred(struct mender *mender, const struct diagnostic *diagnostic)
{
    FOR_EACH(const struct spared_file, spared, &mender->spared)
        FOR_EACH(const struct edit, edit, &diagnostic->edits)
            if (edit->bytes.data &&
                drafts_find(&mender->drafts, edit->file)->original.data == spared->text.data)
                return spared->reason;
    const char **reason = mender->barred.count && diagnostic->edits.count
                              ? name_table_find(&mender->mending->arena, &mender->barred,
                                                span_of(tag_of(mender, diagnostic)))
                              : NULL;
    return reason ? *reason : NULL;
}

static void withdraw_barred(struct mender *mender)
{
    FOR_EACH(struct diagnostic, diagnostic, &mender->mending->report.diagnostics) {
        const char *reason = why_barred(mender, diagnostic);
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
static uint32_t check(struct mender *mender)
{
    struct report *report = &mender->mending->report;
    report_free(report);
    drafts_check(&mender->drafts, mender->request, report);
    mender->mending->rounds++;
    withdraw_barred(mender);
    uint32_t unread = 0;
    FOR_EACH(const struct diagnostic, diagnostic, &report->diagnostics)
        unread += is_unread(diagnostic);
    return unread;
}

static bool is_wanted(const struct mender *mender, const struct diagnostic *diagnostic)
{
    return diagnostic->edits.count &&
           (diagnostic->severity == SEVERITY_ERROR ||
            (diagnostic->severity == SEVERITY_WARNING && mender->scope != MEND_ERRORS));
}

/* The wait check goes on after an error as if its fix were in place, unless the settings lower it;
 * nothing else is sure to. */
static bool may_cure(const struct diagnostic *earlier, const struct diagnostic *later)
{
    bool assumed = earlier->severity == SEVERITY_ERROR || earlier->sites.count;
    if (stage_of(earlier->rule) == STAGE_WAITS && earlier->rule->severity == SEVERITY_ERROR &&
        assumed && later->rule->severity == SEVERITY_ERROR)
        return false;
    return earlier->insn <= later->insn &&
           (later->cause < earlier->insn || later->cause >= later->insn) &&
           earlier->function == later->function;
}

static bool stage_edits(struct mender *mender, const struct diagnostic *diagnostic)
{
    const char *tag = tag_of(mender, diagnostic);
    bool staged = drafts_stage(&mender->drafts, diagnostic, tag);
    if (staged)
        *VECTOR_PUSH(&mender->mending->arena, &mender->latest) = tag;
    return staged;
}

/* Each on its own, since findings share barriers. */
static bool stage_barrier_waits(struct mender *mender)
{
    FOR_EACH(const struct diagnostic, diagnostic, &mender->mending->report.diagnostics) {
        for (uint32_t i = 0; i < diagnostic->barrier_edits && is_wanted(mender, diagnostic); i++) {
            struct diagnostic part = *diagnostic;
            part.edits.items += i;
            part.edits.count = 1;
            stage_edits(mender, &part);
        }
    }
    return mender->latest.count;
}

static bool stage_fixes(struct mender *mender, enum stage stage)
{
    bool thrifty = mender->rounds_of[stage] < THRIFTY_ROUNDS;
    const struct diagnostic *last = NULL;
    FOR_EACH(const struct diagnostic, diagnostic, &mender->mending->report.diagnostics) {
        if (is_wanted(mender, diagnostic) && stage_of(diagnostic->rule) == stage &&
            !(thrifty && last && may_cure(last, diagnostic)) && stage_edits(mender, diagnostic))
            last = diagnostic;
    }
    mender->rounds_of[stage] += last != NULL;
    return last;
}

static bool stage_round(struct mender *mender)
{
    mender->latest.count = 0;
    if (stage_barrier_waits(mender))
        return true;
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
        if (stage_fixes(mender, stage))
            return true;
    return false;
}

static void bar_what_broke(struct mender *mender)
{
    size_t barred = mender->barred.count;
    FOR_EACH(const struct diagnostic, diagnostic, &mender->mending->report.diagnostics) {
        const char *tag =
            is_unread(diagnostic) ? drafts_blame(&mender->drafts, &diagnostic->place) : NULL;
        if (tag)
            bar(mender, tag,
                arena_printf(&mender->mending->arena,
                             "the result would not assemble for every target: %s",
                             diagnostic->message));
    }
    if (mender->barred.count == barred)
        bar_latest(mender, "the file could no longer be read with this round of fixes in it");
}

static void start_over(struct mender *mender)
{
    drafts_reset(&mender->drafts);
    memset(mender->rounds_of, 0, sizeof mender->rounds_of);
    mender->rounds = mender->mending->fixes = 0;
}

static void run_rounds(struct mender *mender)
{
    struct mending *mending = mender->mending;
    uint32_t unread = check(mender);
    while (!mending->report.stop && stage_round(mender)) {
        drafts_apply(&mender->drafts);
        if (++mender->rounds > MAX_ROUNDS) {
            bar_latest(mender, "the fault came back each time this fix was applied");
            start_over(mender);
        } else {
            uint32_t now_unread = check(mender);
            if (now_unread <= unread) {
                mending->fixes += mender->latest.count;
                unread = now_unread;
                continue;
            }
            bar_what_broke(mender);
            drafts_undo(&mender->drafts);
        }
        unread = check(mender);
    }
}

/* Errors that the settings make warnings are about to be fixed too, so each cause needs one finding
 * and not one for every use. NULL if there are none. */
static const assumption_list *assume_warnings(const struct mender *mender)
{
    struct arena *arena = &mender->mending->arena;
    struct rule_policy policy = {.choices = mender->request.severities};
    assumption_list *list = ARENA_NEW(arena, assumption_list, 1);
    bool lowers = false;
    const struct rule *rule;
    for (size_t i = 0; (rule = rule_at(i)); i++) {
        enum severity severity = rule_severity(rule, &policy, rule->severity);
        lowers |= severity == SEVERITY_WARNING && rule->severity == SEVERITY_ERROR;
        if (severity != SEVERITY_NOTE)
            *VECTOR_PUSH(arena, list) = (struct assumption){rule, NO_INSN};
    }
    return lowers && mender->scope != MEND_ERRORS ? list : NULL;
}

static void work(void *data)
{
    struct mender *mender = data;
    struct mending *mending = mender->mending;
    drafts_open(&mender->drafts, &mending->arena, &mender->request);
    mender->request.assume = assume_warnings(mender);
    run_rounds(mender);
    if (mender->request.assume && !mending->report.stop && mending->report.diagnostics.count) {
        mender->request.assume = NULL; /* What was declined must hide nothing. */
        run_rounds(mender);
    }
    mender->request.limits.diagnostics = mender->shown_diagnostics;
    if (mending->report.diagnostics.count > mender->shown_diagnostics)
        check(mender);
    for (uint32_t i = 0; i < mender->drafts.list.count; i++) {
        const struct draft *draft = mender->drafts.list.items[i];
        if (draft->text.data != draft->original.data)
            *VECTOR_PUSH(&mending->arena, &mending->files) =
                (struct mended_file){draft->name, i == 0, draft->original, draft->text};
    }
}

void mend(const struct check_request *request, enum mend_scope scope, struct mending *mending)
{
    mend_sparing(request, scope, (spared_list){0}, mending);
}

void mend_sparing(const struct check_request *request, enum mend_scope scope, spared_list spared,
                  struct mending *mending)
{
    struct guard guard = {.cancelled = request->cancelled};
    *mending = (struct mending){.arena.guard = &guard};
    struct mender mender = {
        .request = *request, .scope = scope, .spared = spared, .mending = mending};
    mender.shown_diagnostics = request->limits.diagnostics;
    mender.request.limits.diagnostics = max_unsigned(request->limits.diagnostics, MAX_DIAGNOSTICS);
    mender.request.insight_lines = (struct line_range){0};
    enum stop stop = guard_run(&guard, work, &mender);
    mending->arena.guard = NULL;
    if (stop)
        report_stop(&mending->report, request, stop);
    if (mending->report.stop)
        mending->files.count = mending->fixes = 0;
}

void mending_free(struct mending *mending)
{
    report_free(&mending->report);
    arena_free(&mending->arena);
}
