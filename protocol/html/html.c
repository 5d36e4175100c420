/* Fills in page/frame.html. Users' text enters it in two ways only: as character data with markup
 * escaped, and as JSON without a `<`, from which the script makes text nodes. The page's policy
 * lets nothing load, and nothing run but the one script. */
#include "protocol/html/html.h"

#include <assert.h>
#include <nettle/base64.h>
#include <nettle/sha2.h>
#include <stdlib.h>

#include "protocol/html/assets.h"
#include "protocol/html/page_data.h"
#include "protocol/terminal/terminal.h"

struct document {
    FILE *stream;
    const json_t *overview;
    struct arena arena;
};

static void put(struct document *document, struct span bytes)
{
    fwrite(bytes.data, 1, bytes.length, document->stream);
}

/* Shows what `print` would write to a terminal, where control characters are already spelt out. */
static void put_printed(struct document *document, const json_t *value,
                        bool (*print)(const struct terminal *terminal, const json_t *value))
{
    char *text = NULL;
    size_t length = 0;
    FILE *memory = open_memstream(&text, &length);
    if (!memory)
        arena_fail(&document->arena);
    bool whole = print(&(struct terminal){.stream = memory}, value) && !ferror(memory);
    whole = !fclose(memory) && whole && text;
    for (size_t i = 0; whole && i < length; i++) {
        if (text[i] == '<' || text[i] == '&')
            fputs(text[i] == '<' ? "&lt;" : "&amp;", document->stream);
        else
            fputc(text[i], document->stream);
    }
    free(text);
    if (!whole)
        arena_fail(&document->arena);
}

static bool print_string(const struct terminal *terminal, const json_t *string)
{
    paint(terminal, STYLE_PLAIN, json_span(string));
    return true;
}

static bool print_cause(const struct terminal *terminal, const json_t *cause)
{
    json_int_t findings = json_integer_value(json_object_get(cause, "errors")) +
                          json_integer_value(json_object_get(cause, "warnings")) +
                          json_integer_value(json_object_get(cause, "notes"));
    size_t files = json_array_size(json_object_get(cause, "files"));
    if (findings > 1)
        fprintf(terminal->stream, "One of %lld findings in %zu file%s:\n", findings, files,
                files == 1 ? "" : "s");
    return terminal_print(terminal, json_object_get(cause, "example"));
}

static void put_hash(struct document *document, struct span bytes)
{
    struct sha256_ctx hash;
    uint8_t digest[SHA256_DIGEST_SIZE];
    char text[BASE64_ENCODE_RAW_LENGTH(SHA256_DIGEST_SIZE)];
    sha256_init(&hash);
    sha256_update(&hash, bytes.length, (const uint8_t *)bytes.data);
    sha256_digest(&hash, sizeof digest, digest);
    base64_encode_raw(text, sizeof digest, digest);
    put(document, BYTES_OF(text));
}

static void put_notices(struct document *document)
{
    const json_t *notices = json_object_get(document->overview, "notices");
    for (size_t i = 0; i < json_array_size(notices); i++) {
        fputs("<li>", document->stream);
        put_printed(document, json_array_get(notices, i), print_string);
        fputs("</li>", document->stream);
    }
}

static void put_causes(struct document *document)
{
    const json_t *causes = json_object_get(document->overview, "causes");
    for (size_t i = 0; i < json_array_size(causes); i++) {
        fputs("<pre>", document->stream);
        put_printed(document, json_array_get(causes, i), print_cause);
        fputs("</pre>\n", document->stream);
    }
}

/* Without a `<`, neither `</script>` nor `<!--` can end the data's element or keep it open. */
static int write_json(const char *bytes, size_t size, void *stream)
{
    for (const char *bracket; (bracket = memchr(bytes, '<', size)); bytes = bracket + 1) {
        fwrite(bytes, 1, (size_t)(bracket - bytes), stream);
        fputs("\\u003c", stream);
        size -= (size_t)(bracket - bytes) + 1;
    }
    fwrite(bytes, 1, size, stream);
    return 0;
}

static void put_data(struct document *document)
{
    if (json_dump_callback(page_data(&document->arena, document->overview), write_json,
                           document->stream, JSON_COMPACT))
        arena_fail(&document->arena);
}

static void put_part(struct document *document, struct span name)
{
    if (span_is(name, "style"))
        put(document, html_style);
    else if (span_is(name, "style-hash"))
        put_hash(document, html_style);
    else if (span_is(name, "script"))
        put(document, html_script);
    else if (span_is(name, "script-hash"))
        put_hash(document, html_script);
    else if (span_is(name, "version"))
        put(document, span_of(WAVELINT_VERSION));
    else if (span_is(name, "totals"))
        put_printed(document, json_object_get(document->overview, "totals"), print_string);
    else if (span_is(name, "notices"))
        put_notices(document);
    else if (span_is(name, "causes"))
        put_causes(document);
    else if (span_is(name, "data"))
        put_data(document);
    else
        assert(!"frame.html names an unknown part");
}

static void put_document(void *data)
{
    const char *rest = html_frame.data, *end = rest + html_frame.length;
    for (const char *open; (open = memmem(rest, (size_t)(end - rest), "{{", 2));) {
        const char *name = open + 2, *close = memmem(name, (size_t)(end - name), "}}", 2);
        put(data, (struct span){rest, (size_t)(open - rest)});
        put_part(data, (struct span){name, (size_t)(close - name)});
        rest = close + 2;
    }
    put(data, (struct span){rest, (size_t)(end - rest)});
}

bool html_write(FILE *stream, const json_t *overview)
{
    struct guard guard = {0};
    struct document document = {.stream = stream, .overview = overview, .arena.guard = &guard};
    enum stop stop = guard_run(&guard, put_document, &document);
    arena_free(&document.arena);
    return !stop;
}
