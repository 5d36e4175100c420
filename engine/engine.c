#include "engine/engine.h"

#include <stdio.h>

#include "base/c_locale.h"
#include "checks/rules.h"
#include "engine/allowances.h"
#include "engine/causes.h"
#include "engine/diagnostics.h"
#include "engine/dump.h"
#include "engine/insights.h"
#include "engine/listing.h"
#include "engine/merge.h"
#include "engine/races.h"
#include "engine/read.h"
#include "readers/containers/cutter.h"
#include "readers/decoder/decoder.h"

struct engine_run {
    const struct check_request *request;
    struct report *report;
    struct report part; /* For one of the targets after the first. */
    struct check_run run;
    struct cutter cutter;
};

static struct place whole_input(const struct check_request *request)
{
    return (struct place){.file = request->name, .index = NO_INDEX};
}

/* Returns whether the fallback, which may be NULL, was needed. */
static bool check_once(struct engine_run *job, const struct target *fallback, struct report *report)
{
    const struct check_request *request = job->request;
    struct arena *arena = &report->arena;
    struct reading *reading = ARENA_NEW(arena, struct reading, 1);
    read_request(arena, request, fallback, reading);
    if (request->only_reads)
        return reading->used_fallback;
    uint32_t first = report->diagnostics.count;
    report->instructions += reading->instruction_count;
    report->missing_files = reading->missing_files;
    const struct function *function = reading->program.functions.items;
    if (!request->binary.data && reading->program.functions.count && function->target.processor)
        report->target = target_name(arena, &function->target);
    FOR_EACH(const struct read_problem, problem, &reading->problems)
        report_add(report, rule_of_problem(problem->kind), problem->place, problem->message)
            ->function = problem->function;
    if (request->dump) {
        report_add_dump(report, &job->run.graphs, reading, request);
        return false;
    }

    struct findings *findings = &job->run.findings;
    *findings = (struct findings){.arena = arena, .limit = request->limits.diagnostics};
    job->run.program = &reading->program;
    job->run.policy.choices = request->severities;
    if (request->skips_races && skip_races(arena, &reading->program, &job->run.policy))
        job->report->skipped_races = true;
    job->run.policy.allowed = allowed_sites(arena, reading);
    job->run.policy.assumed = assumed_sites(arena, &reading->program, request->assume);
    job->run.snapshots =
        report == job->report ? insights_wanted(arena, reading, request->insight_lines) : NULL;
    job->run.coverage = report->lds_accesses;
    run_checks(&job->run);
    report->lds_accesses = job->run.coverage;
    reading->program = job->run.resolved.program; /* Fixes must heed what its jumps pin. */
    if (job->run.snapshots)
        report_add_insights(report, reading, job->run.snapshots);
    struct editor editor = {.arena = arena, .reading = reading};
    FOR_EACH(const struct finding, finding, &findings->list)
        if (rule_is_input(finding->rule))
            report_add_finding(report, &editor, finding);
    if (findings->overflowed)
        report_add(report, rule_of_problem(PROBLEM_LIMIT), whole_input(request),
                   arena_printf(arena, "checking stopped at the limit of %u diagnostics",
                                findings->limit));
    /* A comment may be there for one of the project's targets that this run passes over. */
    bool sees_every_use = !request->target || request->fallback_targets.count < 2;
    apply_allowances(report, reading, &job->run, sees_every_use);
    FOR_EACH(struct finding, finding, &findings->list)
        finding->severity = rule_severity(finding->rule, &job->run.policy, finding->severity);
    struct findings parts = fix_parts(findings);
    editor = editor_open(arena, reading, &parts);
    report->dropped_warnings += drop_excess_warnings(findings, report->diagnostics.count);
    uint32_t first_named = report->diagnostics.count;
    struct cause_namer namer = {.arena = arena, .program = &reading->program};
    FOR_EACH(const struct finding, finding, &findings->list) {
        guard_spend(arena->guard, 100);
        if (rule_is_input(finding->rule))
            continue;
        struct diagnostic *diagnostic = report_add_finding(report, &editor, finding);
        name_cause(&namer, finding, diagnostic);
        if (request->wants_listing)
            add_listing(arena, reading, finding, diagnostic);
        if (request->assume)
            *VECTOR_PUSH(arena, &diagnostic->sites) = finding->at.insn;
    }
    if (report->diagnostics.count > first_named)
        share_causes(&reading->program, report->diagnostics.items + first_named,
                     report->diagnostics.count - first_named);
    for (uint32_t i = first; i < report->diagnostics.count; i++) {
        struct diagnostic *diagnostic = &report->diagnostics.items[i];
        diagnostic->severity =
            rule_severity(diagnostic->rule, &job->run.policy, diagnostic->severity);
    }
    return reading->used_fallback;
}

static void check_each_target(struct engine_run *job)
{
    const struct target *fallbacks = job->request->fallback_targets.items;
    uint32_t count = job->request->target ? 0 : job->request->fallback_targets.count;
    if (!check_once(job, count ? fallbacks : NULL, job->report) || count < 2)
        return;
    struct merge merge = merge_start(job->report, fallbacks);
    for (uint32_t i = 1; i < count; i++) {
        job->part = (struct report){.complete = true, .arena = {.guard = job->report->arena.guard}};
        check_once(job, &fallbacks[i], &job->part);
        job->report->dropped_warnings += job->part.dropped_warnings;
        merge_add(&merge, &job->part, &fallbacks[i]);
    }
    merge_finish(&merge);
}

/* Only a text can lack a target. Its findings are not merged, since the report holds others'. */
static void check_piece_for_each_target(struct engine_run *job)
{
    const struct target *fallbacks = job->request->fallback_targets.items;
    uint32_t count = job->request->target ? 0 : job->request->fallback_targets.count;
    bool needs_fallback = check_once(job, count ? fallbacks : NULL, job->report);
    for (uint32_t i = 1; needs_fallback && i < count; i++)
        check_once(job, &fallbacks[i], job->report);
}

/* Returns how many errors it gave. */
static uint32_t check_piece(struct engine_run *job, const struct piece *piece)
{
    const struct check_request *whole = job->request;
    struct report *report = job->report;
    uint32_t first = report->diagnostics.count;
    if (piece->failure) {
        report_add(report, rule_of_problem(piece->problem), whole_input(whole),
                   arena_string(&report->arena, span_of(piece->failure)));
    } else {
        struct check_request object = *whole;
        object.binary = piece->is_text ? (struct span){0} : piece->bytes;
        if (piece->is_text) { /* Excerpts point into it. */
            object.text =
                (struct span){arena_string(&report->arena, piece->bytes), piece->bytes.length};
            object.name = member_label(&report->arena, whole->name, piece->member);
        }
        job->request = &object;
        check_piece_for_each_target(job);
        job->request = whole;
    }
    const char *member =
        piece->member ? arena_string(&report->arena, span_of(piece->member)) : NULL;
    uint32_t errors = 0;
    for (uint32_t i = first; i < report->diagnostics.count; i++) {
        report->diagnostics.items[i].member = member;
        report->diagnostics.items[i].bundle = piece->bundle;
        errors += report->diagnostics.items[i].severity == SEVERITY_ERROR;
    }
    return errors;
}

/* The limits are for the request, so no code object is begun once they are reached. */
static void check_binary(struct engine_run *job)
{
    const struct check_request *request = job->request;
    struct report *report = job->report;
    cutter_open(&job->cutter, report->arena.guard, request->binary, request->target);
    uint32_t errors = 0;
    for (struct piece piece; cutter_next(&job->cutter, &piece);) {
        if (report->instructions >= request->limits.instructions ||
            errors >= request->limits.diagnostics) {
            report_add(report, rule_of_problem(PROBLEM_LIMIT), whole_input(request),
                       "checking stopped at the limit of instructions or diagnostics; send the "
                       "code objects one by one");
            return;
        }
        errors += check_piece(job, &piece);
    }
    if (!job->cutter.given)
        report_add(report, rule_of_problem(PROBLEM_UNREADABLE), whole_input(request), NO_GPU_CODE);
}

static void run_job(void *data)
{
    struct engine_run *job = data;
    if (job->request->binary.data)
        check_binary(job);
    else
        check_each_target(job);
    report_dropped_warnings(job->report, whole_input(job->request),
                            job->request->limits.diagnostics);
}

struct limits limits_or_defaults(struct limits limits)
{
    return (struct limits){
        .instructions = limits.instructions ? limits.instructions : DEFAULT_MAX_INSTRUCTIONS,
        .seconds = limits.seconds ? limits.seconds : DEFAULT_MAX_SECONDS,
        .diagnostics = limits.diagnostics ? limits.diagnostics : DEFAULT_MAX_DIAGNOSTICS,
    };
}

void engine_check(const struct check_request *request, struct report *report)
{
    struct check_request equipped = *request;
    equipped.limits = limits_or_defaults(request->limits);
    struct guard guard = {.cancelled = request->cancelled,
                          .deadline = guard_now() + equipped.limits.seconds * UINT64_C(1000000000)};
    *report = (struct report){.complete = true, .arena = {.guard = &guard}};
    report->owns_decoder = !request->decoder;
    if (report->owns_decoder)
        equipped.decoder = decoder_new(request->decoder_command, NULL);
    report->decoder = equipped.decoder;
    struct engine_run job = {
        .request = &equipped,
        .report = report,
        .run = {.policy = {.enabled = request->enable, .strict = request->strict},
                .skips_confirming = request->skips_confirming,
                .launch = request->launch,
                .fallback_launch = request->fallback_launch,
                .scratch = {.guard = &guard},
                .graphs = {.guard = &guard}},
    };
    locale_t callers = c_locale_enter();
    enum stop stop = guard_run(&guard, run_job, &job);
    c_locale_leave(callers);
    report_free(&job.part);
    cutter_close(&job.cutter);
    arena_free(&job.run.scratch);
    arena_free(&job.run.graphs);
    report->arena.guard = NULL;
    if (stop != STOP_NONE)
        report_stop(report, request, stop);
}

void report_stop(struct report *report, const struct check_request *request, enum stop stop)
{
    report_free(report);
    *report = (struct report){.stop = stop, .diagnostics = {&report->stop_diagnostic, 1, 1}};
    const struct rule *rule = rule_of_problem(PROBLEM_LIMIT);
    report->stop_diagnostic = (struct diagnostic){
        .rule = rule,
        .severity = rule->severity,
        .message = stop == STOP_MEMORY      ? "checking stopped: out of memory"
                   : stop == STOP_CANCELLED ? "checking was cancelled"
                                            : report->stop_message,
        .place = whole_input(request),
    };
    (void)snprintf(report->stop_message, sizeof report->stop_message,
                   "checking stopped at the time limit of %u s",
                   limits_or_defaults(request->limits).seconds);
}

void report_free(struct report *report)
{
    FOR_EACH(struct arena, arena, &report->other_arenas)
        arena_free(arena);
    report->other_arenas.count = 0;
    arena_free(&report->arena);
    if (report->owns_decoder)
        decoder_free(report->decoder);
    else
        decoder_release(report->decoder);
    report->decoder = NULL;
}
