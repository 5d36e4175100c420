#include "library/result.h"

#include <stdlib.h>

#include "protocol/json_io.h"
#include "protocol/reports/report_json.h"

static enum wavelint_verdict verdict_of(const struct report *report)
{
    if (!report->complete)
        return WAVELINT_INCOMPLETE;
    FOR_EACH(const struct diagnostic, diagnostic, &report->diagnostics)
        if (diagnostic->severity == SEVERITY_ERROR)
            return WAVELINT_FAILED;
    return WAVELINT_PASSED;
}

static bool keep_source(wavelint_result *result, const struct check_request *request)
{
    result->name = strdup(request->name ? request->name : "");
    result->source = malloc(request->text.length);
    if (!result->name || !result->source)
        return false;
    memcpy(result->source, request->text.data, request->text.length);
    result->source_length = request->text.length;
    return true;
}

wavelint_result *result_of_report(const struct report *report, const struct check_request *request)
{
    if (report->stop == STOP_CANCELLED)
        return result_without_check(WAVELINT_CANCELLED, report->stop_diagnostic.message);
    wavelint_result *result = report->stop == STOP_MEMORY ? NULL : calloc(1, sizeof *result);
    if (!result)
        return NULL;
    result->verdict = verdict_of(report);
    result->report = report_to_json(report);
    bool quotes = report->diagnostics.count && request->text.length;
    if (result->report && (!quotes || keep_source(result, request)))
        return result;
    wavelint_result_free(result);
    return NULL;
}

/* The reason may hold any bytes. */
wavelint_result *result_without_check(enum wavelint_verdict verdict, const char *reason)
{
    size_t length = utf8_repair(span_of(reason), NULL, 0);
    wavelint_result *result = malloc(sizeof *result);
    char *text = calloc(1, length + sizeof "\n");
    if (!result || !text) {
        free(result);
        free(text);
        return NULL;
    }
    text[utf8_repair(span_of(reason), text, length)] = '\n';
    *result = (wavelint_result){.verdict = verdict, .text = text};
    return result;
}

void wavelint_result_free(wavelint_result *result)
{
    if (!result)
        return;
    json_decref(result->report);
    free(result->name);
    free(result->source);
    free(result->json);
    free(result->text);
    free(result);
}

enum wavelint_verdict wavelint_result_verdict(const wavelint_result *result)
{
    return result ? result->verdict : WAVELINT_NO_MEMORY;
}

const char *wavelint_result_text(wavelint_result *result)
{
    if (result && !result->text)
        result->text = terminal_form(result);
    return result && result->text ? result->text : "wavelint ran out of memory\n";
}

const char *wavelint_result_json(wavelint_result *result)
{
    if (result && result->report && !result->json) {
        struct json_writer writer = {0};
        json_write(&writer, json_incref(result->report), 0);
        result->json = json_writer_finish(&writer);
    }
    return result ? result->json : NULL;
}

static const json_t *diagnostics_of(const wavelint_result *result)
{
    return result ? json_object_get(result->report, "diagnostics") : NULL;
}

size_t wavelint_diagnostic_count(const wavelint_result *result)
{
    return json_array_size(diagnostics_of(result));
}

static const json_t *field_at(const wavelint_result *result, size_t index, const char *path)
{
    return path ? json_at_path(json_array_get(diagnostics_of(result), index), path) : NULL;
}

const char *wavelint_diagnostic_string(const wavelint_result *result, size_t index,
                                       const char *path)
{
    return json_string_value(field_at(result, index, path));
}

int64_t wavelint_diagnostic_number(const wavelint_result *result, size_t index, const char *path)
{
    const json_t *field = field_at(result, index, path);
    if (json_is_boolean(field))
        return json_is_true(field);
    return json_is_integer(field) ? json_integer_value(field) : -1;
}
