#include "engine/engine.h"

#include "checks/rules.h"
#include "engine/allowances.h"
#include "engine/diagnostics.h"
#include "readers/assembly.h"
#include "readers/machine/decoder.h"
#include "readers/mir.h"
#include "readers/stream.h"

struct job {
    const struct check_request *request;
    struct report *report;
    struct check_run run;
};

static struct place whole_input(const struct check_request *request)
{
    return (struct place){.file = request->name, .index = NO_INDEX};
}

static void read_input(struct arena *arena, const struct check_request *request,
                       struct reading *reading)
{
    struct read_options options = {
        .name = request->name,
        .target = request->target,
        .wave = request->wave,
        .max_instructions = request->limits.instructions,
        .decoder = request->decoder,
    };
    if (request->stream)
        read_stream(arena, &options, request->stream, reading);
    else if (request->is_mir || looks_like_mir(request->name, request->text))
        read_mir(arena, &options, request->text, reading);
    else
        read_assembly(arena, &options, request->text, reading);
    program_finish(&reading->program);
}

static void run_job(void *data)
{
    struct job *job = data;
    struct report *report = job->report;
    struct arena *arena = &report->arena;
    struct reading *reading = ARENA_NEW(arena, struct reading, 1);
    read_input(arena, job->request, reading);
    report->instructions = reading->instruction_count;
    FOR_EACH(const struct read_problem, problem, &reading->problems)
        report_add(report, rule_of_problem(problem->kind), problem->place, problem->message);

    struct findings *findings = &job->run.findings;
    job->run.program = &reading->program;
    run_checks(&job->run);
    FOR_EACH(const struct finding, finding, &findings->list)
        if (rule_is_input(finding->rule))
            report_add_finding(report, reading, finding);
    if (findings->overflowed)
        report_add(report, rule_of_problem(PROBLEM_LIMIT), whole_input(job->request),
                   arena_printf(arena, "checking stopped at the limit of %u diagnostics",
                                findings->limit));
    apply_allowances(report, reading, &job->run);
    FOR_EACH(const struct finding, finding, &findings->list) {
        guard_spend(arena->guard, 100);
        if (!rule_is_input(finding->rule))
            report_add_finding(report, reading, finding);
    }
}

static const char *stop_message(struct arena *arena, enum stop stop, struct limits limits)
{
    if (stop == STOP_DEADLINE)
        return arena_printf(arena, "checking stopped at the time limit of %u s", limits.seconds);
    return stop == STOP_MEMORY ? "checking stopped: out of memory" : "checking was cancelled";
}

void engine_check(const struct check_request *request, struct report *report)
{
    struct guard guard = {.cancelled = request->cancelled};
    if (request->limits.seconds)
        guard.deadline = guard_now() + request->limits.seconds * UINT64_C(1000000000);
    *report = (struct report){.complete = true, .arena = {.guard = &guard}};
    struct check_request equipped = *request;
    report->owns_decoder = !request->decoder;
    if (report->owns_decoder)
        equipped.decoder = decoder_new();
    report->decoder = equipped.decoder;
    struct job job = {
        .request = &equipped,
        .report = report,
        .run = {.enabled = request->enable,
                .findings = {.arena = &report->arena, .limit = request->limits.diagnostics},
                .scratch = {.guard = &guard},
                .graphs = {.guard = &guard}},
    };
    enum stop stop = guard_run(&guard, run_job, &job);
    arena_free(&job.run.scratch);
    arena_free(&job.run.graphs);
    report->arena.guard = NULL;
    if (stop == STOP_NONE)
        return;
    report_free(report);
    *report = (struct report){.stop = stop};
    report_add(report, rule_of_problem(PROBLEM_LIMIT), whole_input(request),
               stop_message(&report->arena, stop, request->limits));
}

void report_free(struct report *report)
{
    arena_free(&report->arena);
    if (report->owns_decoder)
        decoder_free(report->decoder);
    else
        decoder_release(report->decoder);
    report->decoder = NULL;
}
