/* Code is walked in runs. A survey finds what the catalog knows of a run. At the first gap the rest
 * goes to the helper, which describes the encodings that were not found, and the walk goes on. If
 * the helper dies, a new one gets the same code and answers step by step; only if that dies too is
 * a word to blame. */
#include "readers/decoder/decoder.h"

#include <stdlib.h>

#include "base/prefetch.h"
#include "readers/decoder/catalog.h"
#include "readers/decoder/child.h"

enum {
    OWN_CATALOG_SIZE = 1 << 19,
    RUN_WORDS = WIRE_MAX_RUN / 4,
    FETCHED_WORDS = 32,
    FETCHED_BYTES = 2 * CACHE_LINE, /* Of each instruction. */
};

/* An instruction that LLVM decodes and the parser refuses is in the catalog with OP_UNREAD. */
struct decoder {
    const struct decoder_command *command;
    struct catalog *catalog, own_catalog;
    struct catalog_handle *handle; /* NULL between inputs. */
    bool exchanging;               /* Still set afterwards if a guard stopped the exchange. */
    struct child child;
    const struct decoded *found[RUN_WORDS]; /* The survey. */
    uint8_t sizes[RUN_WORDS];
};

struct decode_run {
    struct decoder *decoder;
    struct arena *arena;
    const struct target *target;
    unsigned target_number;
    struct encodings *encodings;
    struct span code;
    size_t start, end; /* The bytes of the code that were surveyed. */
};

/* How a reply ended. */
struct reply_end {
    enum {
        REPLY_DONE,
        REPLY_INVALID,
        REPLY_DIED,
        REPLY_NO_HELPER,
    } kind;
    size_t offset;
    const struct decoded *uncached; /* The instruction at `offset`, or NULL. */
    const char *message;            /* With REPLY_NO_HELPER. */
};

struct decoder *decoder_new(const struct decoder_command *command, struct catalog *shared)
{
    struct decoder *decoder = malloc(sizeof *decoder);
    if (!decoder)
        return NULL;
    decoder->command = command;
    decoder->own_catalog = CATALOG_OF(OWN_CATALOG_SIZE);
    decoder->catalog = shared ? shared : &decoder->own_catalog;
    decoder->handle = NULL;
    decoder->exchanging = false;
    decoder->child.pid = 0;
    return decoder;
}

static void abandon_exchange(struct decoder *decoder)
{
    if (decoder->exchanging)
        child_stop(&decoder->child);
    decoder->exchanging = false;
}

void decoder_release(struct decoder *decoder)
{
    if (!decoder)
        return;
    abandon_exchange(decoder);
    if (decoder->handle)
        catalog_release(decoder->catalog, decoder->handle);
    decoder->handle = NULL;
}

void decoder_free(struct decoder *decoder)
{
    if (!decoder)
        return;
    decoder_release(decoder);
    child_stop(&decoder->child);
    catalog_close(&decoder->own_catalog);
    free(decoder);
}

static uint32_t word_at(const char *code)
{
    uint32_t word;
    memcpy(&word, code, sizeof word);
    return word;
}

static const struct decoded *parse(const struct decode_run *run, struct span encoding,
                                   struct span text)
{
    struct catalog_handle *handle = run->decoder->handle;
    struct syntax **syntax = &handle->syntaxes[run->target_number];
    if (!*syntax)
        *syntax = syntax_new(&handle->arena, run->target->processor, NULL);
    syntax_set_dialect(*syntax, word_at(encoding.data) ? DIALECT_DISASSEMBLY : DIALECT_PADDING);
    struct parsed_insn parsed;
    struct syntax_error error;
    if (!syntax_parse(*syntax, text, &parsed, &error) || parsed.deferred.length)
        parsed = (struct parsed_insn){.insn = {.op = OP_UNREAD}};
    size_t operand_bytes = parsed.insn.operand_count * sizeof(struct operand);
    unsigned tail =
        max_unsigned(operand_bytes + text.length, USUAL_OPERANDS * sizeof(struct operand));
    struct decoded *decoded =
        arena_alloc(&handle->arena, 1, offsetof(struct decoded, operands) + tail);
    decoded->insn = parsed.insn;
    decoded->insn.traits |= traits_of_operands(parsed.operands, parsed.insn.operand_count);
    decoded->insn.size = (uint8_t)encoding.length; /* A literal may hold what would fit inline. */
    decoded->branches = parsed.destination.length > 0;
    decoded->branch_words = (int16_t)(decoded->branches ? word_at(encoding.data) : 0);
    decoded->text_length = text.length;
    memcpy(decoded->operands, parsed.operands, operand_bytes);
    memcpy(decoded->operands + parsed.insn.operand_count, text.data, text.length);
    handle->made++;
    return decoded;
}

/* Returns the instruction if it cannot go in the catalog. */
static const struct decoded *remember(const struct decode_run *run, struct wire_record record,
                                      const char *text)
{
    /* As it was sent: the file may have changed since, and other files share the catalog. */
    const char *sent = run->decoder->handle->message.items + sizeof(struct wire_request);
    struct span encoding = {sent + record.offset, record.size};
    encodings_expect(run->encodings, encoding);
    const struct decoded *decoded = parse(run, encoding, (struct span){text, record.text_length});
    if (record.kind == WIRE_AMBIGUOUS)
        return decoded;
    enum addition addition = encodings_add(run->encodings, encoding, decoded);
    if (addition == NO_MEMORY)
        arena_fail(run->arena);
    return addition == CLASHES ? decoded : NULL;
}

static bool record_fits(struct wire_record record, uint32_t length)
{
    return record.size && record.size % 4 == 0 && record.size <= MAX_ENCODING &&
           record.offset <= length && record.size <= length - record.offset &&
           record.text_length <= WIRE_MAX_TEXT;
}

static struct reply_end read_reply(const struct decode_run *run, size_t start, uint32_t length)
{
    struct child *child = &run->decoder->child;
    struct reply_end done = {.kind = REPLY_DONE};
    struct wire_record record;
    const char *bytes;
    while ((bytes = child_take(child, run->arena->guard, sizeof record))) {
        memcpy(&record, bytes, sizeof record);
        size_t offset = start + record.offset;
        if (record.kind == WIRE_END)
            return done;
        if (record.kind == WIRE_INVALID)
            return done.uncached ? done
                                 : (struct reply_end){.kind = REPLY_INVALID, .offset = offset};
        const char *text = record_fits(record, length)
                               ? child_take(child, run->arena->guard, record.text_length)
                               : NULL;
        if (!text)
            break;
        const struct decoded *uncached = remember(run, record, text);
        if (uncached && !done.uncached)
            done = (struct reply_end){.offset = offset, .uncached = uncached};
        if (record.kind != WIRE_ENCODING)
            return done;
    }
    return (struct reply_end){.kind = REPLY_DIED};
}

static struct reply_end exchange(const struct decode_run *run, size_t start, bool stepwise)
{
    struct decoder *decoder = run->decoder;
    struct child *child = &decoder->child;
    decoder->exchanging = true;
    const char *failure = child->pid ? NULL : child_start(child, decoder->command, run->arena);
    if (failure)
        return (struct reply_end){.kind = REPLY_NO_HELPER, .offset = start, .message = failure};

    size_t wanted = run->end - start, left = run->code.length - start;
    struct wire_request request = {
        .words = (uint32_t)(wanted / 4),
        .length = (uint32_t)(left < wanted + MAX_ENCODING ? left : wanted + MAX_ENCODING),
        .target = (uint16_t)run->target_number,
        .flags = (run->target->wave == 64 ? WIRE_WAVE64 : 0) | (stepwise ? WIRE_STEPWISE : 0),
    };
    strncpy(request.processor, run->target->processor->llvm_name, sizeof request.processor - 1);
    const struct span parts[] = {
        {(const char *)&request, sizeof request},
        {run->code.data + start, request.length},
        {(const char *)decoder->sizes + (start - run->start) / 4, request.words},
    };
    text_buffer *message = &decoder->handle->message;
    message->count = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++) /* In one piece, so that the helper wakes once. */
        text_append(&decoder->handle->arena, message, parts[i]);
    struct reply_end outcome = {.kind = REPLY_DIED};
    if (child_send(child, run->arena->guard, message->items, message->count))
        outcome = read_reply(run, start, request.length);
    if (outcome.kind == REPLY_DIED)
        child_stop(child);
    decoder->exchanging = false;
    return outcome;
}

static const struct decoded *find(const struct decode_run *run, size_t offset)
{
    return encodings_find(run->encodings,
                          (struct span){run->code.data + offset, run->code.length - offset});
}

/* The instruction at an offset that the survey lacks, or NULL. `outcome` is that of the last
 * exchange, which may already tell. */
static const struct decoded *ask(const struct decode_run *run, size_t offset,
                                 struct reply_end *outcome)
{
    const struct decoded *known = find(run, offset);
    if (known)
        return known;
    if (outcome->offset == offset && (outcome->uncached || outcome->kind == REPLY_INVALID))
        return outcome->uncached;
    *outcome = exchange(run, offset, false);
    if (outcome->kind == REPLY_DIED)
        *outcome = exchange(run, offset, true);
    return outcome->uncached && outcome->offset == offset ? outcome->uncached : find(run, offset);
}

static void explain_stop(const struct decode_run *run, const struct reply_end *outcome,
                         const struct decoded *refused, struct decoding *decoding)
{
    const char *processor = run->target->processor->name;
    uint32_t word = word_at(run->code.data + decoding->length);
    if (refused) {
        struct parsed_insn parsed;
        struct syntax_error error;
        struct syntax *syntax = syntax_new(run->arena, run->target->processor, NULL);
        syntax_set_dialect(syntax, DIALECT_DISASSEMBLY);
        bool read = syntax_parse(syntax, decoded_text(refused), &parsed, &error);
        decoding->message = arena_printf(
            run->arena, "the word 0x%08x decodes to `%.*s`, which is not valid on %s%s%s", word,
            (int)refused->text_length, decoded_text(refused).data, processor, read ? "" : ": ",
            read ? "" : error.message);
    } else if (outcome->kind == REPLY_NO_HELPER) {
        decoding->problem = PROBLEM_UNSUPPORTED;
        decoding->message = outcome->message;
    } else {
        decoding->message = arena_printf(run->arena,
                                         outcome->kind == REPLY_DIED
                                             ? "LLVM's disassembler crashed or hung on the word "
                                               "0x%08x, as code for %s"
                                             : "the word 0x%08x starts no instruction of %s",
                                         word, processor);
    }
}

/* False at a word that is no instruction. */
static bool walk_run(struct decode_run *run, struct decoding *decoding)
{
    struct decoder *decoder = run->decoder;
    struct span rest = {run->code.data + decoding->length, run->code.length - decoding->length};
    size_t words = rest.length / 4 < RUN_WORDS ? rest.length / 4 : RUN_WORDS;
    run->start = decoding->length;
    run->end = run->start + 4 * words;
    arena_spend(run->arena, (uint32_t)words);
    encodings_survey(run->encodings, rest, words, decoder->found, decoder->sizes);
    struct reply_end outcome = {.kind = REPLY_DONE};
    for (size_t fetched = 0; decoding->length < run->end;) {
        size_t word = (decoding->length - run->start) / 4;
        /* Not in the survey, since the helper may run in between and empty the cache. */
        for (; fetched < words && fetched < word + FETCHED_WORDS; fetched++)
            if (decoder->found[fetched])
                prefetch_bytes(decoder->found[fetched], FETCHED_BYTES);
        const struct decoded *decoded = decoder->found[word];
        if (!decoded)
            decoded = ask(run, decoding->length, &outcome);
        if (!decoded || decoded->insn.op == OP_UNREAD) {
            explain_stop(run, &outcome, decoded, decoding);
            return false;
        }
        *VECTOR_PUSH(run->arena, &decoding->insns) = decoded;
        decoding->length += decoded->insn.size;
    }
    return true;
}

static void walk(struct decode_run *run, struct decoding *decoding)
{
    while (decoding->length + 4 <= run->code.length)
        if (!walk_run(run, decoding))
            return;
    if (decoding->length < run->code.length)
        decoding->message = "the code ends within a word";
}

struct decoding decoder_run(struct decoder *decoder, struct arena *arena,
                            const struct target *target, struct span code)
{
    struct decoding decoding = {.problem = PROBLEM_UNKNOWN_INSTRUCTION};
    if (code.length && target_in(target, GFX6 | GFX7)) {
        decoding.problem = PROBLEM_UNSUPPORTED;
        decoding.message =
            arena_printf(arena, "LLVM cannot decode machine code for %s", target->processor->name);
        return decoding;
    }
    if (decoder && !decoder->handle)
        decoder->handle = catalog_acquire(decoder->catalog);
    if (!decoder || !decoder->handle)
        arena_fail(arena);
    abandon_exchange(decoder);
    decoder->handle->arena.guard = arena->guard;
    unsigned number = 2 * (unsigned)(target->processor - processors) + (target->wave == 64);
    struct decode_run run = {.decoder = decoder,
                             .arena = arena,
                             .target = target,
                             .target_number = number,
                             .encodings = &decoder->handle->encodings[number],
                             .code = code};
    walk(&run, &decoding);
    return decoding;
}
