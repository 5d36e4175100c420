#include "cli/output/tally.h"

#include <stdlib.h>
#include <unistd.h>

#include "protocol/json_io.h"
#include "protocol/terminal/paint.h"

enum {
    QUIET_NANOSECONDS = 1000 * 1000 * 1000,
    REDRAW_NANOSECONDS = 100 * 1000 * 1000,
};

struct tally tally_start(uint32_t files)
{
    const char *terminal = getenv("TERM");
    bool can_redraw = isatty(STDERR_FILENO) && !(terminal && !strcmp(terminal, "dumb"));
    return (struct tally){
        .files = files, .next_progress = can_redraw ? guard_now() + QUIET_NANOSECONDS : UINT64_MAX};
}

static uint64_t number_of(const json_t *report, const char *key)
{
    return (uint64_t)json_integer_value(json_object_get(report, key));
}

void count_severity(struct severity_counts *counts, const json_t *diagnostic)
{
    const char *severity = json_member_text(diagnostic, "severity");
    ++*(!strcmp(severity, "error")     ? &counts->errors
        : !strcmp(severity, "warning") ? &counts->warnings
                                       : &counts->notes);
}

void tally_add(struct tally *tally, uint32_t file, const char *name, bool is_code_object,
               const json_t *report)
{
    tally->file = file + 1;
    tally->code_objects += is_code_object;
    if (!json_is_true(json_object_get(report, "complete"))) {
        tally->incomplete_code_objects += is_code_object;
        tally->incomplete += tally->incomplete_file != tally->file;
        tally->incomplete_file = tally->file;
    } else if (is_code_object && !number_of(report, "instructions") &&
               !tally->empty_code_objects++) {
        tally->first_empty = name;
    }
    tally->instructions += number_of(report, "instructions");
    tally->dropped_warnings += number_of(report, "dropped_warnings");
    const json_t *lds_accesses = json_object_get(report, "lds_accesses");
    tally->lds_accesses.placed += number_of(lds_accesses, "placed");
    tally->lds_accesses.unplaced += number_of(lds_accesses, "unplaced");
    const json_t *diagnostics = json_object_get(report, "diagnostics");
    for (size_t i = 0; i < json_array_size(diagnostics); i++)
        count_severity(&tally->found, json_array_get(diagnostics, i));
}

void tally_show_progress(struct tally *tally)
{
    uint64_t now = guard_now();
    if (now < tally->next_progress && (tally->progress_visible || !tally->was_long))
        return;
    tally->next_progress = now + REDRAW_NANOSECONDS;
    tally->progress_visible = tally->was_long = true;
    fprintf(stderr, "\r\033[Kfile %u of %llu; code objects: %llu, errors: %llu, warnings: %llu",
            tally->file, (unsigned long long)tally->files, (unsigned long long)tally->code_objects,
            (unsigned long long)tally->found.errors, (unsigned long long)tally->found.warnings);
    (void)fflush(stderr);
}

void tally_hide_progress(struct tally *tally)
{
    if (tally->progress_visible) {
        fputs("\r\033[K", stderr);
        (void)fflush(stderr);
    }
    tally->progress_visible = false;
}

bool tally_is_news(const struct tally *tally)
{
    return tally->was_long || tally->passed_over || tally->unwanted || tally->code_objects > 1 ||
           tally->empty_code_objects || tally->has_baseline || tally->compares;
}

const char *counted(struct arena *arena, uint64_t count, const char *noun)
{
    return arena_printf(arena, "%llu %s%s", (unsigned long long)count, noun, count == 1 ? "" : "s");
}

static const char *files_of(struct arena *arena, uint64_t code_objects, uint64_t files)
{
    return code_objects
               ? arena_printf(arena, "%s in %s", counted(arena, code_objects, "code object"),
                              counted(arena, files, "file"))
               : counted(arena, files, "file");
}

static void add_baseline(struct arena *arena, text_buffer *line, const struct tally *tally)
{
    text_printf(arena, line, "; %s %s the baseline", counted(arena, tally->known, "finding"),
                tally->wrote_baseline ? "written to" : "known to");
    if (tally->stale)
        text_printf(arena, line, ", %llu stale %s%s", (unsigned long long)tally->stale,
                    tally->stale == 1 ? "entry" : "entries",
                    tally->wrote_baseline ? " removed" : "");
}

static const char *counts_text(struct arena *arena, struct severity_counts counts)
{
    return arena_printf(arena, "%s, %s", counted(arena, counts.errors, "error"),
                        counted(arena, counts.warnings, "warning"));
}

const char *tally_text(struct arena *arena, const struct tally *tally)
{
    text_buffer line = {0};
    if (tally->compares)
        text_printf(arena, &line, "gained %s; lost %s; kept %s,", counts_text(arena, tally->gained),
                    counts_text(arena, tally->lost), counted(arena, tally->known, "finding"));
    else
        text_append(arena, &line, span_of(counts_text(arena, tally->found)));
    text_printf(arena, &line, " in %s of %s", counted(arena, tally->instructions, "instruction"),
                files_of(arena, tally->code_objects, tally->files - tally->passed_over));
    if (tally->causes)
        text_printf(arena, &line, "; %s", counted(arena, tally->causes, "cause"));
    if (tally->repeats)
        text_printf(arena, &line, "; %s in code that was met before",
                    counted(arena, tally->repeats, "more finding"));
    if (tally->has_baseline)
        add_baseline(arena, &line, tally);
    if (tally->dropped_warnings)
        text_printf(arena, &line, "; %s left out",
                    counted(arena, tally->dropped_warnings, "more warning"));
    if (tally->incomplete)
        text_printf(arena, &line, "; %s could not be checked in full",
                    counted(arena, tally->incomplete, "file"));
    if (tally->incomplete_code_objects)
        text_printf(arena, &line, " (%s)",
                    counted(arena, tally->incomplete_code_objects, "code object"));
    if (tally->empty_code_objects)
        text_printf(arena, &line, "; no instructions in %s, %s `%s`",
                    counted(arena, tally->empty_code_objects, "code object"),
                    tally->empty_code_objects == 1 ? "in" : "the first in", tally->first_empty);
    if (tally->excluded)
        text_printf(arena, &line, "; the settings exclude %s",
                    counted(arena, tally->excluded, "file"));
    if (tally->unwanted)
        text_printf(arena, &line, "; passed over %s for other targets",
                    counted(arena, tally->unwanted, "code object"));
    if (tally->passed_over)
        text_printf(arena, &line, "; passed over %s without AMDGPU code",
                    counted(arena, tally->passed_over, "file"));
    if (tally->lds_accesses.placed || tally->lds_accesses.unplaced)
        text_printf(arena, &line, "; LDS accesses: %llu placed, %llu not placed",
                    (unsigned long long)tally->lds_accesses.placed,
                    (unsigned long long)tally->lds_accesses.unplaced);
    return line.items;
}

void tally_print(struct arena *arena, const struct tally *tally)
{
    if (tally->hidden)
        fprintf(stderr,
                "note: entries of a version 1 baseline hide %s that their fixes would remove; "
                "--write-baseline upgrades it and lists those too\n",
                counted(arena, tally->hidden, "more finding"));
    paint(&(struct terminal){stderr, false}, STYLE_PLAIN, span_of(tally_text(arena, tally)));
    fputc('\n', stderr);
}
