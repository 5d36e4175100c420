/* A result as `wavelint check` shows a few findings, without colour. */
#include <locale.h>
#include <stdlib.h>

#include "library/result.h"
#include "protocol/json_io.h"
#include "protocol/terminal/context.h"
#include "protocol/terminal/terminal.h"

/* Widths are measured in UTF-8, whatever locale the program has chosen. Loading one takes a lock,
 * which no thread may hold at a fork. */
static locale_t utf8; /* NOLINT(*-non-const-global-variables): written once */

__attribute__((constructor)) static void load_utf8(void)
{
    utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

struct drawing {
    const wavelint_result *result;
    struct arena arena;
    FILE *stream;
    struct json_writer written;
};

/* open_memstream would not report that it had no memory for a piece. */
static ssize_t keep(void *written, const char *bytes, size_t size)
{
    return json_write_bytes(bytes, size, written) ? 0 : (ssize_t)size;
}

/* On a copy, since the lines that are added for quoting are no part of the result's JSON. */
static void draw(void *data)
{
    struct drawing *drawing = data;
    const wavelint_result *result = drawing->result;
    void **owner = json_owner(&drawing->arena);
    json_t *report = *owner = json_deep_copy(result->report);
    if (!report)
        arena_fail(&drawing->arena);
    context_add(&drawing->arena, report,
                &(struct check_request){.name = result->name,
                                        .text = {result->source, result->source_length}});
    const json_t *diagnostics = json_object_get(report, "diagnostics");
    for (size_t i = 0; i < json_array_size(diagnostics); i++)
        if (!terminal_print(&(struct terminal){drawing->stream, false},
                            json_array_get(diagnostics, i)))
            arena_fail(&drawing->arena);
}

char *terminal_form(const wavelint_result *result)
{
    if (!wavelint_diagnostic_count(result))
        return strdup("");
    struct guard guard = {0};
    struct drawing drawing = {.result = result, .arena.guard = &guard};
    drawing.stream = fopencookie(&drawing.written, "w", (cookie_io_functions_t){.write = keep});
    if (!drawing.stream)
        return NULL;
    locale_t callers = uselocale(utf8);
    enum stop stop = guard_run(&guard, draw, &drawing);
    uselocale(callers);
    arena_free(&drawing.arena);
    if (fclose(drawing.stream) || stop)
        drawing.written.failed = true;
    return json_writer_finish(&drawing.written);
}
