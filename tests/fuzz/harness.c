#include "tests/fuzz/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "daemon/process.h"
#include "protocol/reports/report_json.h"
#include "protocol/terminal/terminal.h"
#include "readers/decoder/decoder.h"

enum {
    MAX_OPT_IN = 64,
    TWO_TARGETS_SHARE = 8,
    MAX_PRINTED = 3, /* Printing a diagnostic takes longer than finding it. */
};

void broken_promise(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
    abort();
}

struct span exact_copy(struct arena *arena, struct span bytes)
{
    char *copy = arena_alloc(arena, bytes.length, 1);
    if (bytes.length)
        memcpy(copy, bytes.data, bytes.length);
    return (struct span){copy, bytes.length};
}

struct decoder *shared_decoder(void)
{
    static struct decoder *decoder; /* libFuzzer gives a target no other place for state. */
    if (!decoder)
        decoder = decoder_new(process_decoder_command(), NULL);
    return decoder;
}

/* Listed once, since walking all rules takes longer than a small check. */
static const char *const *opt_in_rules(void)
{
    static const char *ids[MAX_OPT_IN + 1];
    if (ids[0])
        return ids;
    for (size_t i = 0, count = 0; rule_at(i); i++) {
        REQUIRE(count < MAX_OPT_IN);
        if (rule_at(i)->opt_in)
            ids[count++] = rule_at(i)->id;
    }
    return ids;
}

struct check_request thorough_request(struct arena *arena, const char *name, size_t size)
{
    static const char *const fallbacks[] = {"gfx942", "gfx1100"};
    struct check_request request = {.name = name, .enable = opt_in_rules()};
    size_t count = size % TWO_TARGETS_SHARE == 1 ? COUNT_OF(fallbacks) : 1;
    for (size_t i = 0; i < count; i++) {
        struct target *target = VECTOR_PUSH(arena, &request.fallback_targets);
        REQUIRE(!target_parse(arena, span_of(fallbacks[i]), target));
    }
    return request;
}

static bool may_expand(struct span text)
{
    static const char *const directives[] = {".rep", ".irp", ".macro", ".include"};
    for (size_t at = 0; at < text.length; at++)
        for (size_t i = 0; text.data[at] == '.' && i < COUNT_OF(directives); i++) {
            size_t length = strlen(directives[i]);
            if (length <= text.length - at && !strncasecmp(text.data + at, directives[i], length))
                return true;
        }
    return false;
}

static void require_sound_place(const struct place *place)
{
    for (; place; place = place->expanded_from)
        REQUIRE(place->mark_start <= place->mark_end && place->mark_end <= place->excerpt.length);
}

static void require_harmless_rendering(const struct report *report)
{
    json_t *json = report_to_json(report);
    REQUIRE(json);
    const json_t *diagnostics = json_object_get(json, "diagnostics");
    REQUIRE(json_array_size(diagnostics) == report->diagnostics.count);

    char *text = NULL;
    size_t length = 0;
    struct terminal terminal = {.stream = open_memstream(&text, &length)};
    REQUIRE(terminal.stream);
    for (size_t i = 0; i < json_array_size(diagnostics) && i < MAX_PRINTED; i++)
        terminal_print(&terminal, json_array_get(diagnostics, i));
    REQUIRE(!fclose(terminal.stream));
    REQUIRE(strlen(text) == length && !strpbrk(text, "\a\b\r\033\177"));
    free(text);
    json_decref(json);
}

bool check_and_render(struct check_request *request)
{
    /* A few lines of macros may rightly take long. Nothing else gets a deadline, which would hide
     * an endless loop from the fuzzer's own. */
    request->limits = (struct limits){.instructions = FUZZ_MAX_INSTRUCTIONS,
                                      .seconds = may_expand(request->text) ? 1 : NO_TIME_LIMIT,
                                      .diagnostics = FUZZ_MAX_DIAGNOSTICS};
    request->decoder = shared_decoder();
    struct report report;
    engine_check(request, &report);
    REQUIRE(report.stop == STOP_NONE || report.stop == STOP_DEADLINE);
    REQUIRE(report.complete || report.diagnostics.count);

    bool has_edits = false;
    FOR_EACH(const struct diagnostic, diagnostic, &report.diagnostics) {
        REQUIRE(diagnostic->rule && diagnostic->message && *diagnostic->message);
        require_sound_place(&diagnostic->place);
        FOR_EACH(const struct related_place, related, &diagnostic->related)
            require_sound_place(&related->place);
        has_edits |= diagnostic->edits.count > 0;
    }
    require_harmless_rendering(&report);
    report_free(&report);
    return has_edits;
}
