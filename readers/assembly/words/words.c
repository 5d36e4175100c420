/* Decodes data from each place where execution enters it, as far as execution goes. Other data
 * is taken for unreached code if it reads as such. Where a jump may be computed, the rest is
 * decoded on trial, and the control flow decides what of it runs. */
#include "base/search.h"
#include "model/flow/blocks.h"
#include "readers/assembly/reader.h"

enum {
    /* The decoder does not stop where a path ends, so it is given a little at a time. */
    FIRST_WINDOW = 128,
    LAST_WINDOW = 32 * 1024,
    WINDOW_MARGIN = 32, /* More than any instruction. */
};

struct code_search {
    struct reader *reader;
    struct section *section;
    struct words *words;
    struct target target;
    VECTOR(uint32_t) entries; /* Addresses still to be followed. */
    bool computes_jumps, unsupported;
};

static bool ends_path(enum op op)
{
    /* After something unread, one report is enough. */
    return op == OP_S_ENDPGM || op == OP_S_BRANCH || op == OP_S_SETPC || op == OP_S_ADD_PC ||
           op == OP_S_RFE || op == OP_S_CODE_END || op == OP_UNREAD;
}

/* The first that ends after the address, or NULL. */
static struct datum *datum_from(const struct words *words, uint32_t address)
{
    struct datum *data = words->data.items;
    uint32_t at;
    BISECT(at, words->data.count, data[at].address + data[at].size <= address);
    return at < words->data.count ? &data[at] : NULL;
}

static uint32_t word_of(const struct datum *datum, uint32_t address)
{
    return (datum->offset + (address - datum->address)) / 4;
}

static void enter(struct code_search *search, int64_t address)
{
    if (address >= 0 && address < search->section->size)
        *VECTOR_PUSH(search->reader->arena, &search->entries) = (uint32_t)address;
}

/* Execution goes on from `address` to instruction `insn`, through any padding. */
static void enter_if_data(struct code_search *search, uint32_t insn, uint32_t address)
{
    const struct datum *datum = datum_from(search->words, address);
    if (datum && datum->insn == insn)
        enter(search, datum->address);
}

static void report(struct code_search *search, const struct datum *datum, enum problem kind,
                   const char *message)
{
    struct reader *reader = search->reader;
    struct origin origin = search->section->origins.items[datum->insn];
    struct span text = reader->map->contexts.items[origin.context].text;
    text = span_between(text.data + origin.offset, span_end(text));
    struct mentioned directive = {take_name(&text), origin.context};
    if (!problems_stopped(reader->reading))
        problems_add(reader->reading, kind, reader_place(reader, directive), message);
}

static void fail(struct code_search *search, uint32_t address, enum problem kind,
                 const char *message)
{
    const struct datum *datum = datum_from(search->words, address);
    search->words->states[word_of(datum, address)] = WORD_FAILED;
    if (kind != PROBLEM_UNSUPPORTED || !search->unsupported)
        report(search, datum, kind,
               arena_printf(search->reader->arena, "execution reaches this data, but %s", message));
    search->unsupported |= kind == PROBLEM_UNSUPPORTED;
}

static bool take(struct words *words, uint32_t word, const struct decoded *decoded, uint8_t state)
{
    unsigned count = decoded->insn.size / 4;
    for (unsigned i = 1; i < count; i++)
        if (words->states[word + i])
            return false;
    memset(words->states + word, WORD_INSIDE, count);
    words->states[word] = state;
    words->decoded[word] = decoded;
    return true;
}

struct decoded_span {
    uint32_t end;
    bool ends_path;
    enum problem problem;
    const char *message; /* NULL unless the word at `end` is no instruction. */
};

/* Decodes up to the end of the path or of the run, or to a word that has been seen. */
static struct decoded_span decode_stretch(struct code_search *search, const struct datum *datum,
                                          uint32_t at, enum word_state state)
{
    struct reader *reader = search->reader;
    struct words *words = search->words;
    search->target.wave = datum->wave;
    for (uint32_t window = FIRST_WINDOW;; window = min_unsigned(2 * window, LAST_WINDOW)) {
        bool last = datum->run_end - at <= window + WINDOW_MARGIN;
        uint32_t stop = last ? datum->run_end : at + window;
        struct span code = {words->bytes.items + 4 * (size_t)word_of(datum, at),
                            stop - at + (last ? 0 : WINDOW_MARGIN)};
        struct decoding decoding =
            decoder_run(reader->options->decoder, reader->arena, &search->target, code);
        for (uint32_t i = 0; at < stop; i++) {
            if (words->states[word_of(datum, at)])
                return (struct decoded_span){.end = at};
            if (i == decoding.insns.count)
                return (struct decoded_span){at, false, decoding.problem, decoding.message};
            const struct decoded *decoded = decoding.insns.items[i];
            if (!take(words, word_of(datum, at), decoded, state))
                return (struct decoded_span){at, false, PROBLEM_UNKNOWN_INSTRUCTION,
                                             "it also enters in the middle of this instruction"};
            at += decoded->insn.size;
            search->computes_jumps |= decoded->insn.op == OP_S_GETPC;
            if (decoded->branches && state == WORD_REACHED)
                enter(search, at + 4 * (int64_t)decoded->branch_words);
            if (ends_path(decoded->insn.op))
                return (struct decoded_span){.end = at, .ends_path = true};
        }
        if (last)
            return (struct decoded_span){.end = at};
    }
}

static void follow(struct code_search *search, uint32_t address)
{
    struct datum *datum = datum_from(search->words, address);
    if (!datum || datum->address > address)
        return;
    if (datum->opaque || address % 4) {
        if (!datum->unread && address == datum->address)
            report(search, datum, PROBLEM_UNSUPPORTED,
                   datum->opaque ? "execution reaches this data, whose value is not known here or "
                                   "is not given as integers, or which is past the size limit"
                                 : "execution reaches this data, which is not aligned to a word");
        datum->unread |= address == datum->address;
        return;
    }
    if (search->words->states[word_of(datum, address)])
        return;
    struct decoded_span stretch = decode_stretch(search, datum, address, WORD_REACHED);
    if (stretch.message)
        fail(search, stretch.end, stretch.problem, stretch.message);
    else if (!stretch.ends_path && stretch.end == datum->run_end)
        enter_if_data(search, datum_from(search->words, stretch.end - 1)->insn + 1, stretch.end);
}

/* A stretch is kept only if it ends properly. A jump to one that is dropped is then reported as
 * leading to no instruction. */
static void try_run(struct code_search *search, const struct datum *datum)
{
    uint8_t *states = search->words->states;
    bool trusted = true;
    for (uint64_t at = ((uint64_t)datum->address + 3) / 4 * 4; at + 4 <= datum->run_end;) {
        uint32_t start = (uint32_t)at, word = word_of(datum, start);
        if (states[word] || !trusted) {
            trusted = states[word] && states[word] != WORD_FAILED;
            at += 4;
            continue;
        }
        struct decoded_span stretch =
            decode_stretch(search, datum_from(search->words, start), start, WORD_UNPROVEN);
        const struct datum *next = datum_from(search->words, stretch.end);
        bool meets_data = stretch.end == datum->run_end && next &&
                          next->insn == datum_from(search->words, stretch.end - 1)->insn + 1;
        trusted = !stretch.message && (stretch.ends_path || !meets_data);
        if (!trusted)
            memset(states + word, WORD_UNSEEN, (stretch.end - start) / 4);
        at = stretch.end;
    }
}

static void follow_entries(struct code_search *search)
{
    while (search->entries.count && !problems_stopped(search->reader->reading))
        follow(search, search->entries.items[--search->entries.count]);
}

/* Whether words that nothing enters end as code does: in a change of control, or at an instruction
 * that only they can lead to. Sets where the trial ended. */
static bool reads_as_code(struct code_search *search, const struct datum *datum, uint32_t *end)
{
    struct words *words = search->words;
    const struct program *code = &search->section->code;
    uint32_t first = word_of(datum, datum->address);
    struct decoded_span stretch = decode_stretch(search, datum, datum->address, WORD_UNPROVEN);
    uint32_t count = (stretch.end - datum->address) / 4, last = first + count;
    *end = stretch.end;
    if (!count)
        return false;
    while (words->states[--last] == WORD_INSIDE) {
    }
    memset(words->states + first, WORD_UNSEEN, count);
    const struct insn *insn = &words->decoded[last]->insn;
    if (stretch.message || insn->op == OP_S_CODE_END)
        return false;
    uint32_t next = datum_from(words, stretch.end - 1)->insn + 1;
    return control_of(insn) || (stretch.end == datum->run_end && next < code->insns.count &&
                                !(code->insns.items[next].traits & T_PSEUDO) &&
                                !(code->insns.items[next].marks & MARK_LABEL));
}

static void find_unreached_code(struct code_search *search)
{
    const struct words *words = search->words;
    uint32_t tried = 0;
    bool in_table = false; /* Since the last label or instruction. */
    FOR_EACH(const struct datum, datum, &words->data) {
        bool labelled = search->section->code.insns.items[datum->insn].marks & MARK_LABEL;
        in_table &= !labelled && datum != words->data.items && datum[-1].insn + 1 == datum->insn;
        if (!datum->opaque && words->states[word_of(datum, datum->address)])
            continue;
        in_table = in_table || datum->opaque || datum->on_object || datum->address % 4 ||
                   datum->address < tried || !reads_as_code(search, datum, &tried);
        if (in_table)
            continue;
        enter(search, datum->address);
        follow_entries(search);
    }
}

static void settle_bytes(struct reader *reader, struct words *words)
{
    FOR_EACH(const struct late_value, late, &words->late_values) {
        struct value value;
        struct span variant = {0};
        if (formula_evaluate(&reader->symbols, &late->formula, &value, &variant) && !value.drift &&
            !variant.length)
            memcpy(words->bytes.items + late->offset, &value.number, late->width);
        else
            words->data.items[late->datum].opaque = true;
    }
    for (uint32_t i = words->data.count; i-- > 0;) {
        struct datum *datum = &words->data.items[i];
        datum->run_end = datum->address + datum->size;
        if (i + 1 < words->data.count && !datum[1].opaque && datum[1].address == datum->run_end)
            datum->run_end = datum[1].run_end;
    }
    words->states = ARENA_NEW(reader->arena, uint8_t, words->bytes.count / 4 + 1);
    words->decoded = ARENA_NEW(reader->arena, const struct decoded *, words->bytes.count / 4 + 1);
}

/* Data has the wave size of the function that it lies in. */
static void choose_waves(struct code_search *search, const struct target *target)
{
    struct reader *reader = search->reader;
    bool overridden = reader->options->wave || reader->settings.wave;
    struct target current = settings_for_section(reader, *target, search->section->number);
    for (uint32_t i = 0; i < reader->functions.count && !overridden; i++) {
        const struct declaration *function = reader->functions.items[i];
        if (function->label->state != DEFINITION_LABEL ||
            function->label->at.section != search->section->number)
            continue;
        struct datum *datum = datum_from(search->words, function->label->at.address);
        if (datum && function->wave)
            datum->wave = function->wave;
    }
    FOR_EACH(struct datum, datum, &search->words->data) {
        target_prefer_wave(reader->arena, &current, datum->wave);
        datum->wave = current.wave;
    }
}

static bool names_code_label(const struct formula *formula)
{
    for (uint32_t i = 0; i < formula->binding_count; i++)
        if (formula->bindings[i]->state == DEFINITION_LABEL &&
            formula->bindings[i]->at.section != NO_SECTION)
            return true;
    return false;
}

static void find_entries(struct code_search *search)
{
    struct reader *reader = search->reader;
    const struct words *words = search->words;
    const struct insn *insns = search->section->code.insns.items;
    FOR_EACH(const struct link, link, &reader->links) {
        int64_t address;
        if (link->section == search->section->number && link->is_branch &&
            link_address(link, &reader->symbols, insns[link->insn].address, &address))
            enter(search, address);
        search->computes_jumps |= link->width && names_code_label(&link->formula);
    }
    for (uint32_t i = 0; i < words->labels.count; i++) {
        const struct definition *label = words->labels.items[i];
        if (label->branched_to || label->names_function ||
            (label->exported && !label->names_object))
            enter_if_data(search, label->at.insn, label->at.address);
    }
    for (uint32_t i = words->data.count; i-- > 0;) {
        const struct datum *datum = &words->data.items[i];
        if (i && datum[-1].insn + 1 == datum->insn)
            continue;
        if (datum->insn ? !ends_path(insns[datum->insn - 1].op) : !datum->on_object)
            enter(search, datum->address);
    }
    FOR_EACH(const struct insn, insn, &search->section->code.insns)
        search->computes_jumps |= insn->op == OP_S_GETPC;
}

void words_decode(struct reader *reader, const struct target *target)
{
    for (uint32_t i = 0; i < reader->code_sections.count; i++) {
        struct section *section = reader->code_sections.items[i];
        struct words *words = &section->words;
        if (!words->data.count)
            continue;
        struct code_search search = {
            .reader = reader, .section = section, .words = words, .target = *target};
        arena_spend(reader->arena, reader->links.count + reader->functions.count);
        settle_bytes(reader, words);
        choose_waves(&search, target);
        find_entries(&search);
        follow_entries(&search);
        find_unreached_code(&search);
        uint32_t tried = 0;
        FOR_EACH(const struct datum, datum, &words->data) {
            if (!search.computes_jumps || datum->opaque || datum->address < tried)
                continue;
            try_run(&search, datum);
            tried = datum->run_end;
        }
        words_splice(reader, section);
    }
}
