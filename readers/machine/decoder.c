/* Code is walked through the cache. At the first miss a run of it goes to the helper, which
 * describes every new encoding in it, and the walk goes on. If the helper dies, a new one gets the
 * same run and answers step by step; only if that dies too is a word to blame. */
#include "readers/machine/decoder.h"

#include <stdlib.h>

#include "readers/machine/child.h"
#include "readers/machine/encodings.h"
#include "readers/machine/wire.h"

enum {
    MAX_KEPT = 1 << 19, /* Encodings, between inputs. */
};

/* An entry that LLVM decodes and the parser refuses has OP_UNREAD. */
struct cache {
    struct syntax *syntax;
    struct encodings numbers; /* An index in `entries`, plus 1. */
    VECTOR(const struct decoded *) entries;
};

struct decoder {
    struct arena arena;
    struct cache caches[WIRE_MAX_TARGETS];
    size_t kept;
    bool forget;     /* The helper remembers encodings that the cache has dropped. */
    bool exchanging; /* Still set afterwards if a guard stopped the exchange. */
    struct child child;
};

struct run {
    struct decoder *decoder;
    struct arena *arena;
    const struct target *target;
    struct cache *cache;
    struct span code;
};

/* How a reply ended. */
struct outcome {
    enum {
        OUTCOME_DONE,
        OUTCOME_INVALID,
        OUTCOME_DIED,
        OUTCOME_NO_HELPER,
    } kind;
    size_t offset;
    const struct decoded *uncached; /* The instruction at `offset`, or NULL. */
    const char *message;            /* With OUTCOME_NO_HELPER. */
};

struct decoder *decoder_new(void)
{
    return calloc(1, sizeof(struct decoder));
}

static void clear_caches(struct decoder *decoder)
{
    for (size_t i = 0; i < WIRE_MAX_TARGETS; i++) {
        encodings_clear(&decoder->caches[i].numbers);
        decoder->caches[i] = (struct cache){0};
    }
    arena_free(&decoder->arena);
    decoder->kept = 0;
    decoder->forget = true;
}

void decoder_free(struct decoder *decoder)
{
    if (!decoder)
        return;
    child_stop(&decoder->child);
    clear_caches(decoder);
    free(decoder);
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
    if (decoder->kept > MAX_KEPT)
        clear_caches(decoder);
}

static _Noreturn void out_of_memory(struct arena *arena)
{
    if (arena->guard)
        guard_stop(arena->guard, STOP_MEMORY);
    abort();
}

static uint32_t word_at(const char *code)
{
    uint32_t word;
    memcpy(&word, code, sizeof word);
    return word;
}

static const struct decoded *parse(const struct run *run, const char *code, unsigned size,
                                   struct span text)
{
    struct parsed_insn parsed;
    struct syntax_error error;
    if (!syntax_parse(run->cache->syntax, text, &parsed, &error) || parsed.deferred.length)
        parsed = (struct parsed_insn){.insn = {.op = OP_UNREAD}};
    size_t operand_bytes = parsed.insn.operand_count * sizeof(struct operand);
    struct decoded *decoded =
        arena_alloc(&run->decoder->arena, 1, sizeof *decoded + operand_bytes + text.length);
    char *rest = (char *)(decoded + 1);
    decoded->insn = parsed.insn;
    decoded->insn.size = (uint8_t)size; /* A literal may hold what would fit inline. */
    decoded->operands = memcpy(rest, parsed.operands, operand_bytes);
    decoded->text =
        (struct span){memcpy(rest + operand_bytes, text.data, text.length), text.length};
    decoded->branches = parsed.destination.length;
    decoded->branch_words = decoded->branches ? (int16_t)word_at(code) : 0;
    run->decoder->kept++;
    return decoded;
}

/* Returns the instruction if it cannot be cached. */
static const struct decoded *remember(const struct run *run, const char *code,
                                      struct wire_record record, const char *text)
{
    struct cache *cache = run->cache;
    if (encodings_find(&cache->numbers, code, record.size))
        return NULL; /* From an earlier helper. */
    const struct decoded *decoded =
        parse(run, code, record.size, (struct span){text, record.text_length});
    if (!encodings_reserve(&cache->numbers))
        out_of_memory(run->arena);
    VECTOR_RESERVE(&run->decoder->arena, &cache->entries, 1);
    if (record.kind == WIRE_AMBIGUOUS ||
        !encodings_add(&cache->numbers, code, record.size, cache->entries.count + 1))
        return decoded;
    cache->entries.items[cache->entries.count++] = decoded;
    return NULL;
}

static bool record_fits(struct wire_record record, uint32_t length)
{
    return record.size && record.size % 4 == 0 && record.size <= MAX_ENCODING &&
           record.offset <= length && record.size <= length - record.offset &&
           record.text_length <= WIRE_MAX_TEXT;
}

static struct outcome read_reply(const struct run *run, size_t start, uint32_t length)
{
    struct child *child = &run->decoder->child;
    struct outcome done = {.kind = OUTCOME_DONE};
    struct wire_record record;
    const char *bytes;
    while ((bytes = child_take(child, run->arena->guard, sizeof record))) {
        memcpy(&record, bytes, sizeof record);
        size_t offset = start + record.offset;
        if (record.kind == WIRE_END)
            return done;
        if (record.kind == WIRE_INVALID)
            return done.uncached ? done
                                 : (struct outcome){.kind = OUTCOME_INVALID, .offset = offset};
        const char *text = record_fits(record, length)
                               ? child_take(child, run->arena->guard, record.text_length)
                               : NULL;
        if (!text)
            break;
        const struct decoded *uncached = remember(run, run->code.data + offset, record, text);
        if (uncached && !done.uncached)
            done = (struct outcome){.offset = offset, .uncached = uncached};
        if (record.kind != WIRE_ENCODING)
            return done;
    }
    return (struct outcome){.kind = OUTCOME_DIED};
}

static struct outcome exchange(const struct run *run, size_t start, bool stepwise)
{
    struct decoder *decoder = run->decoder;
    struct child *child = &decoder->child;
    decoder->exchanging = true;
    const char *failure = child->pid ? NULL : child_start(child, run->arena);
    if (failure)
        return (struct outcome){.kind = OUTCOME_NO_HELPER, .offset = start, .message = failure};

    size_t left = run->code.length - start;
    bool last = left <= WIRE_MAX_RUN + MAX_ENCODING;
    struct wire_request request = {
        .run = last ? (uint32_t)left : WIRE_MAX_RUN,
        .length = last ? (uint32_t)left : WIRE_MAX_RUN + MAX_ENCODING,
        .target = (uint16_t)(run->cache - decoder->caches),
        .flags = (run->target->wave == 64 ? WIRE_WAVE64 : 0) | (stepwise ? WIRE_STEPWISE : 0) |
                 (decoder->forget ? WIRE_FORGET : 0),
    };
    strncpy(request.processor, run->target->processor->name, sizeof request.processor - 1);
    decoder->forget = false;
    struct outcome outcome = {.kind = OUTCOME_DIED};
    if (child_send(child, run->arena->guard, &request, sizeof request) &&
        child_send(child, run->arena->guard, run->code.data + start, request.length))
        outcome = read_reply(run, start, request.length);
    if (outcome.kind == OUTCOME_DIED)
        child_stop(child);
    decoder->exchanging = false;
    return outcome;
}

static const struct decoded *find(const struct run *run, size_t offset)
{
    uint32_t number =
        encodings_find(&run->cache->numbers, run->code.data + offset, run->code.length - offset);
    return number ? run->cache->entries.items[number - 1] : NULL;
}

/* The instruction at an offset that the cache lacks, or NULL. `outcome` is that of the last
 * exchange, which may already tell. */
static const struct decoded *ask(const struct run *run, size_t offset, struct outcome *outcome)
{
    if (outcome->offset == offset && (outcome->uncached || outcome->kind == OUTCOME_INVALID))
        return outcome->uncached;
    *outcome = exchange(run, offset, false);
    if (outcome->kind == OUTCOME_DIED)
        *outcome = exchange(run, offset, true);
    return outcome->uncached && outcome->offset == offset ? outcome->uncached : find(run, offset);
}

static void explain_stop(const struct run *run, const struct outcome *outcome,
                         const struct decoded *refused, struct decoding *decoding)
{
    const char *processor = run->target->processor->name;
    uint32_t word = word_at(run->code.data + decoding->length);
    if (refused) {
        decoding->message =
            arena_printf(run->arena, "the word 0x%08x decodes to `%.*s`, which is not valid on %s",
                         word, (int)refused->text.length, refused->text.data, processor);
    } else if (outcome->kind == OUTCOME_NO_HELPER) {
        decoding->problem = PROBLEM_UNSUPPORTED;
        decoding->message = outcome->message;
    } else {
        decoding->message = arena_printf(run->arena,
                                         outcome->kind == OUTCOME_DIED
                                             ? "LLVM's disassembler crashed or hung on the word "
                                               "0x%08x, as code for %s"
                                             : "the word 0x%08x starts no instruction of %s",
                                         word, processor);
    }
}

static void walk(const struct run *run, struct decoding *decoding)
{
    struct outcome outcome = {.kind = OUTCOME_DONE};
    while (decoding->length + 4 <= run->code.length) {
        arena_spend(run->arena, 1);
        const struct decoded *decoded = find(run, decoding->length);
        if (!decoded)
            decoded = ask(run, decoding->length, &outcome);
        if (!decoded || decoded->insn.op == OP_UNREAD) {
            explain_stop(run, &outcome, decoded, decoding);
            return;
        }
        *VECTOR_PUSH(run->arena, &decoding->insns) = decoded;
        decoding->length += decoded->insn.size;
    }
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
    if (!decoder)
        out_of_memory(arena);
    abandon_exchange(decoder);
    decoder->arena.guard = arena->guard;
    struct cache *cache =
        &decoder->caches[2 * (size_t)(target->processor - processors) + (target->wave == 64)];
    if (!cache->syntax)
        cache->syntax = syntax_new(&decoder->arena, target->processor, NULL);
    walk(&(struct run){decoder, arena, target, cache, code}, &decoding);
    return decoding;
}
