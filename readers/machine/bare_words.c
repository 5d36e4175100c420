/* Words are read as an object with one section. In place of its symbols, one pass finds the starts:
 * it goes from stretch to stretch, each of which ends where execution cannot run on. A stretch that
 * is entered must be code, and any other is code if it reads as such. */
#include "readers/machine/bare_words.h"

#include "base/bits.h"
#include "model/flow/blocks.h"
#include "readers/containers/cutter.h"
#include "readers/decoder/decoder.h"
#include "readers/machine/object.h"
#include "readers/problems.h"

enum {
    /* The decoder does not stop where a stretch ends, so it gets more only while the code goes on.
     */
    FIRST_WINDOW = 256,
    LAST_WINDOW = 32 * 1024,
};

struct survey {
    struct object *object;
    uint32_t size;
    uint64_t *entered; /* A bit for each word that a branch leads to. */
    uint32_t furthest; /* The address of the last of them. */
    bool takes_pc;
    VECTOR(uint32_t) destinations; /* Of the branches of the last stretch. */

    struct decoding ahead;
    uint32_t ahead_index, ahead_address, window;
};

struct stretch {
    uint32_t end;
    bool is_whole; /* It ends as code does, and not at a word that is no instruction. */
    bool strays;   /* A branch leads out of the words. */
    bool takes_pc, ends_program;
};

static uint32_t word_at(const struct survey *survey, uint32_t address)
{
    return (uint32_t)span_number(survey->object->bytes, address, 4);
}

static bool is_entered(const struct survey *survey, uint32_t address)
{
    return bits_test(survey->entered, address / 4);
}

/* NULL if there is no instruction. */
static const struct decoded *decode_at(struct survey *survey, uint32_t address)
{
    struct object *object = survey->object;
    if (address != survey->ahead_address || survey->ahead_index == survey->ahead.insns.count) {
        survey->window = address == survey->ahead_address
                             ? min_unsigned(2 * survey->window, LAST_WINDOW)
                             : FIRST_WINDOW;
        struct span window = {object->bytes.data + address,
                              min_unsigned(survey->size - address, survey->window)};
        survey->ahead =
            decoder_run(object->options.decoder, object->arena, &object->target, window);
        survey->ahead_index = 0;
        survey->ahead_address = address;
    }
    if (!survey->ahead.insns.count)
        return NULL;
    const struct decoded *decoded = survey->ahead.insns.items[survey->ahead_index++];
    survey->ahead_address += decoded->insn.size;
    return decoded;
}

static struct stretch read_stretch(struct survey *survey, uint32_t start)
{
    struct stretch stretch = {.end = start};
    survey->destinations.count = 0;
    while (!stretch.is_whole && stretch.end < survey->size) {
        const struct decoded *decoded = decode_at(survey, stretch.end);
        if (!decoded)
            break;
        for (unsigned at = 4; at < decoded->insn.size; at += 4)
            if (!is_entered(survey, start) && is_entered(survey, stretch.end + at))
                return stretch;
        stretch.end += decoded->insn.size;
        int64_t destination = stretch.end + 4 * (int64_t)decoded->branch_words;
        if (decoded->branches && destination >= 0 && destination <= survey->size)
            *VECTOR_PUSH(survey->object->arena, &survey->destinations) = (uint32_t)destination;
        else
            stretch.strays |= decoded->branches;
        stretch.takes_pc |= decoded->insn.op == OP_S_GETPC;
        stretch.ends_program = decoded->insn.op == OP_S_ENDPGM;
        stretch.is_whole = !runs_on(&decoded->insn) || is_entered(survey, stretch.end);
    }
    return stretch;
}

static void add_start(struct object *object, enum start_kind kind, uint32_t address)
{
    *VECTOR_PUSH(object->arena, &object->starts) =
        (struct start){.kind = kind, .address = address, .continues = address};
}

/* Wait states right before code are part of it, unless they align it. */
static uint32_t after_padding(const struct survey *survey, uint32_t start)
{
    uint32_t at = start;
    while (at < survey->size && !is_entered(survey, at) && is_padding_word(word_at(survey, at)))
        at += 4;
    while (at < survey->size && !is_entered(survey, at) && at > start && at % ENTRY_ALIGNMENT &&
           word_at(survey, at - 4) == S_NOP_WORD)
        at -= 4;
    return at;
}

/* Data goes on to where a branch leads, or to where the next kernel could start. */
static uint32_t after_data(const struct survey *survey, uint32_t start, uint32_t failure)
{
    uint32_t at = start + 4;
    while (at < survey->size && !is_entered(survey, at) && (at <= failure || at % ENTRY_ALIGNMENT))
        at += 4;
    return at;
}

/* Only code that knows its own address can have constants beside it. Even then, what is aligned as
 * a kernel is may be one with a bad word. */
static void note_data(const struct survey *survey, uint32_t address)
{
    struct object *object = survey->object;
    if ((survey->takes_pc && address % ENTRY_ALIGNMENT) ||
        object->reading->problems.count >= MAX_PROBLEMS)
        return;
    problems_add(object->reading, PROBLEM_TAKEN_FOR_DATA, object_word_place(object, address),
                 "no branch leads to these words and they do not read as code, so they are taken "
                 "for data");
}

static void follow_branches(struct survey *survey)
{
    FOR_EACH(const uint32_t, destination, &survey->destinations) {
        bits_set(survey->entered, *destination / 4);
        survey->furthest = max_unsigned(survey->furthest, *destination);
    }
}

static void find_starts(struct object *object)
{
    struct survey survey = {
        .object = object, .size = (uint32_t)object->bytes.length, .window = FIRST_WINDOW};
    survey.entered = ARENA_NEW(object->arena, uint64_t, survey.size / 4 / 64 + 1);
    bits_set(survey.entered, 0);
    add_start(object, START_SECTION, 0);
    uint32_t code_end = 0;
    uint32_t kernel = 0; /* The start that is a further kernel's, if an s_endpgm comes. */
    bool in_data = false;
    for (uint32_t at = 0; (at = after_padding(&survey, at)) < survey.size;) {
        bool entered = is_entered(&survey, at);
        struct stretch stretch = read_stretch(&survey, at);
        if (!entered && (!stretch.is_whole || stretch.strays)) {
            if (!in_data)
                note_data(&survey, at);
            in_data = true;
            at = after_data(&survey, at, stretch.end);
            continue;
        }
        bool may_be_kernel = at % ENTRY_ALIGNMENT == 0 && at > survey.furthest;
        if (at > code_end)
            add_start(object, START_DATA, code_end);
        if (at > code_end || may_be_kernel)
            add_start(object, START_SECTION, at);
        if (may_be_kernel)
            kernel = object->starts.count - 1;
        if (!stretch.is_whole)
            return; /* The object reader says what is wrong. */
        object->starts.items[kernel].continues &= !stretch.ends_program;
        survey.takes_pc |= stretch.takes_pc;
        follow_branches(&survey);
        in_data = false;
        at = code_end = stretch.end;
    }
    if (code_end < survey.size)
        add_start(object, START_DATA, code_end);
}

static const char *choose_target(struct object *object)
{
    const struct read_options *options = &object->options;
    if (!options->target && !options->fallback)
        return NO_TARGET_GIVEN ", and bare words do not show theirs; name one with `--target "
                               "gfx942`, the parameter `target` or `.wavelint.json`";
    struct target *target = &object->target;
    *target = options->target ? *options->target : *options->fallback;
    object->reading->used_fallback = !options->target;
    object->target_id = target_name(object->arena, target);
    target_prefer_wave(object->arena, target, options->fallback_wave);
    target_prefer_wave(object->arena, target,
                       conventions[stated_convention(options, object->reading)].wave);
    const char *refusal =
        options->wave ? target_set_wave(object->arena, target, options->wave) : NULL;
    return refusal ? refusal
                   : target_set_modes(object->arena, target, target->tgsplit, target->cumode);
}

/* A signature of two bytes is also the low half of many instructions. */
static bool is_container(struct span bytes)
{
    char half[4] = {0};
    memcpy(half, bytes.data, bytes.length < 2 ? bytes.length : 2);
    return is_binary(bytes) && !is_binary(BYTES_OF(half));
}

/* Most text would decode, as vector arithmetic without a fault. */
static bool is_text(struct span bytes)
{
    for (size_t i = 0; i < bytes.length; i++)
        if ((unsigned char)bytes.data[i] < ' ' && (bytes.data[i] < '\t' || bytes.data[i] > '\r'))
            return false;
    return utf8_repair(bytes, NULL, 0) == bytes.length;
}

static const char *why_not_words(struct arena *arena, struct span bytes)
{
    if (!bytes.length)
        return "the code is empty; give the bytes of at least one instruction";
    if (is_container(bytes))
        return "this is a code object or another container, not bare words; check it without "
               "`--raw`, or send it as `binary`";
    if (is_text(bytes))
        return "this is text, not bare words; check assembly without `--raw`, or send it as `text`";
    if (bytes.length % 4)
        return arena_printf(arena,
                            "the code has %zu bytes, which is no whole number of 4-byte words; "
                            "see whether it was cut short",
                            bytes.length);
    for (size_t at = 0; at < bytes.length; at += 4)
        if (span_number(bytes, at, 4))
            return NULL;
    return "the code is all zeros; check it once it has been written";
}

void read_bare_words(struct arena *arena, const struct read_options *options, struct span bytes,
                     struct reading *reading)
{
    struct object *object = object_new(arena, options, bytes, reading);
    if (bytes.length > INT32_MAX) {
        object_refuse(object, PROBLEM_LIMIT, "the code is past the limit of 2 GiB");
        return;
    }
    const char *failure = why_not_words(arena, bytes);
    const char *refusal = failure ? failure : choose_target(object);
    if (refusal) {
        object_refuse(object, failure ? PROBLEM_UNREADABLE : PROBLEM_TARGET, refusal);
        return;
    }
    *VECTOR_PUSH(arena, &object->file.sections) =
        (struct elf_section){.header.sh_addralign = ENTRY_ALIGNMENT, .name = "", .bytes = bytes};
    object->addresses = ARENA_NEW(arena, uint32_t, 1);
    find_starts(object);
    object_read_functions(object);
}
