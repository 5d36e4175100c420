#include "engine/read.h"

#include "base/pages.h"
#include "readers/assembly/assembly.h"
#include "readers/intent/intent.h"
#include "readers/listing/listing.h"
#include "readers/listing/radv/radv.h"
#include "readers/machine/bare_words.h"
#include "readers/machine/code_object.h"
#include "readers/mir/mir.h"
#include "readers/stream/stream.h"

static bool is_binary(const struct check_request *request)
{
    return request->binary.data;
}

static bool is_bare_words(const struct check_request *request)
{
    return request->code.data;
}

static bool is_stream(const struct check_request *request)
{
    return request->stream;
}

/* Its log may start as MIR does. */
static bool is_radv_dump(const struct check_request *request)
{
    return !request->is_mir && looks_like_radv_dump(request->text);
}

static bool is_mir(const struct check_request *request)
{
    return request->is_mir || looks_like_mir(request->name, request->text);
}

static bool is_listing(const struct check_request *request)
{
    return looks_like_listing(request->text);
}

/* The first that takes a request reads it, and the last takes any. Each has one way to read. */
static const struct reader_row {
    bool (*takes)(const struct check_request *request);
    void (*read_bytes)(struct arena *, const struct read_options *, struct span, struct reading *);
    void (*read_json)(struct arena *, const struct read_options *, const json_t *,
                      struct reading *);
} readers[] = {
    {is_binary, .read_bytes = read_code_object},
    {is_bare_words, .read_bytes = read_bare_words},
    {is_stream, .read_json = read_stream},
    {is_radv_dump, .read_bytes = read_radv_dump},
    {is_mir, .read_bytes = read_mir},
    {is_listing, .read_bytes = read_listing},
    {NULL, .read_bytes = read_assembly},
};

static struct span bytes_of(const struct check_request *request)
{
    if (is_binary(request))
        return request->binary;
    return is_bare_words(request) ? request->code : request->text;
}

void read_request(struct arena *arena, const struct check_request *request,
                  const struct target *fallback, struct reading *reading)
{
    struct read_options options = {
        .name = request->name,
        .target = request->target,
        .wave = request->wave,
        .fallback = fallback,
        .fallback_wave = request->fallback_wave,
        .convention = request->convention,
        .fallback_convention = request->fallback_convention,
        .includes = request->includes,
        .defsyms = request->defsyms,
        .max_instructions = request->limits.instructions,
        .decoder = request->decoder,
        .mapping = request->mapping,
    };
    const struct reader_row *reader = readers;
    while (reader->takes && !reader->takes(request))
        reader++;
    if (reader->read_json)
        reader->read_json(arena, &options, request->stream, reading);
    else
        reader->read_bytes(arena, &options, bytes_of(request), reading);
    pages_forget(request->mapping, request->text);
    reading->program.convention = stated_convention(&options, reading);
    program_finish(&reading->program);
    if (request->intent.data && !request->only_reads) {
        options.name = request->intent_name ? request->intent_name : "<intent>";
        carry_intent(&options, request->intent, reading);
    }
}
