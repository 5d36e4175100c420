/* Finds a mnemonic's forms. Each spelling is looked up in the instruction table once, then kept in
 * a hash table whose keys are read from the text eight bytes at a time. */
#include <endian.h>

#include "readers/syntax/statement.h"

#define EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))

enum {
    KEY_WORDS = sizeof((struct spelling *)NULL)->key / sizeof(uint64_t)
};

struct spelling_key {
    uint64_t words[KEY_WORDS]; /* Little-endian, and padded with zeros. */
    unsigned last;             /* The word in which the name ends. */
    unsigned length, bucket;
};

static const struct {
    const char *text;
    unsigned encodings;
} suffixes[] = {
    {"_e64_dpp", 1 << ENCODING_E64_DPP},
    {"_e32", 1 << ENCODING_PLAIN},
    {"_e64", 1 << ENCODING_E64 | 1 << ENCODING_E64_DPP},
    {"_dpp", 1 << ENCODING_DPP | 1 << ENCODING_E64_DPP},
    {"_sdwa", 1 << ENCODING_SDWA},
    {"", ~0U},
};

static inline uint64_t load_word(const char *at, const char *end)
{
    uint64_t word = 0;
    if (end - at >= 8) {
        memcpy(&word, at, 8);
        return le64toh(word);
    }
    while (end > at)
        word = word << 8 | (unsigned char)*--end;
    return word;
}

/* The key of the text up to its first byte below `0`, as blanks and comments start with. */
static inline bool make_key(const char *at, const char *end, struct spelling_key *key)
{
    uint64_t hash = 0;
    for (unsigned i = 0; i < KEY_WORDS; i++, at += 8) {
        uint64_t word = load_word(at, end);
        uint64_t stops = (word - EACH_BYTE('0')) & ~word & EACH_BYTE(0x80);
        if (stops)
            word &= ((stops & -stops) >> 7) - 1;
        key->words[i] = word;
        hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        if (stops) {
            key->last = i;
            key->length = i * 8 + (unsigned)__builtin_ctzll(stops) / 8;
            key->bucket = (unsigned)(hash >> 55) % SPELLING_BUCKETS;
            return true;
        }
    }
    return false;
}

static inline struct spelling *find(struct spelling *const *buckets, const struct spelling_key *key)
{
    for (struct spelling *known = buckets[key->bucket]; known; known = known->next) {
        uint64_t difference = 0;
        for (unsigned i = 0; i <= key->last; i++)
            difference |= known->key[i] ^ key->words[i];
        if (!difference)
            return known;
    }
    return NULL;
}

static void add_form(struct spelling *spelling, const struct isa_form *form)
{
    spelling->forms[spelling->form_count++] = form;
    spelling->allowed |= form->allowed;
    spelling->most_tokens = max_unsigned(spelling->most_tokens, form->explicit_count);
    for (unsigned i = 0; i < form->explicit_count; i++) {
        const struct isa_slot *slot = isa_slot(form, i);
        spelling->takes_list |= (slot->accepts & ACCEPTS_LIST) != 0;
        if (slot->value >= VALUE_LABEL)
            spelling->fields[i] = slot->value;
    }
}

static bool offers(const struct isa_choice *choice, uint32_t sets, unsigned encodings)
{
    return choice->sets & sets && encodings >> isa_forms[choice->form].encoding & 1;
}

/* Cuts the suffix off `name`, and returns its row. */
static unsigned cut_suffix(char *name, size_t length)
{
    for (unsigned i = 0;; i++) {
        size_t cut = strlen(suffixes[i].text);
        if (cut <= length && !strcmp(name + length - cut, suffixes[i].text)) {
            name[length - cut] = '\0';
            return i;
        }
    }
}

/* `name` is `written` in lower case. */
static struct spelling *look_up(struct scanner *scanner, struct span written, char *name)
{
    const char *processor = scanner->processor->name;
    uint32_t sets = isa_set_of(scanner->processor);
    unsigned suffix = cut_suffix(name, strlen(name));
    const struct isa_mnemonic *mnemonic = isa_find_mnemonic(name, sets);
    if (!mnemonic) {
        if (isa_find_mnemonic(name, UINT32_MAX))
            scan_fail(scanner, written, "%s has no instruction `%s`", processor, name);
        else
            scan_fail(scanner, written, "unknown instruction `%.*s`", quoted_length(written),
                      written.data);
        return NULL;
    }
    const struct isa_choice *choices = &isa_choices[mnemonic->choices];
    unsigned count = 0;
    for (unsigned i = 0; i < mnemonic->choice_count; i++)
        count += offers(&choices[i], sets, suffixes[suffix].encodings);
    if (!count) {
        scan_fail(scanner, written, "`%s` has no `%s` encoding on %s", name, suffixes[suffix].text,
                  processor);
        return NULL;
    }
    struct spelling *spelling =
        arena_alloc(scanner->arena, 1, sizeof *spelling + count * sizeof(struct isa_form *));
    spelling->mnemonic = (uint16_t)(mnemonic - isa_mnemonics);
    for (unsigned i = 0; i < mnemonic->choice_count; i++)
        if (offers(&choices[i], sets, suffixes[suffix].encodings))
            add_form(spelling, &isa_forms[choices[i].form]);
    return spelling;
}

/* For a spelling that is new, in upper case, or followed by an operand with no blank between. */
static const struct spelling *read_slowly(struct scanner *scanner, struct spelling **buckets)
{
    struct span written = scan_name(scanner);
    if (!written.length) {
        scan_expected(scanner, "an instruction");
        scanner->error->kind = PROBLEM_SYNTAX;
        return NULL;
    }
    char name[sizeof(uint64_t[KEY_WORDS])] = {0};
    for (size_t i = 0; i < written.length && i + 1 < sizeof name; i++)
        name[i] = ascii_lower(written.data[i]);
    struct spelling_key key;
    bool keyed = make_key(name, name + sizeof name, &key) && key.length == written.length;
    struct spelling *spelling = keyed ? find(buckets, &key) : NULL;
    if (spelling)
        return spelling;
    spelling = look_up(scanner, written, name);
    if (!spelling) {
        scanner->error->kind = PROBLEM_UNKNOWN_INSTRUCTION;
    } else if (keyed) {
        memcpy(spelling->key, key.words, (key.last + 1) * sizeof *key.words);
        spelling->next = buckets[key.bucket];
        buckets[key.bucket] = spelling;
    }
    return spelling;
}

const struct spelling *read_spelling(struct scanner *scanner, struct spelling **buckets)
{
    struct spelling_key key;
    if (make_key(scanner->at, scanner->end, &key)) {
        const struct spelling *known = find(buckets, &key);
        const char *after = scanner->at + key.length;
        if (known && (after == scanner->end || !char_in_name(*after))) {
            scanner->at = after;
            return known;
        }
    }
    return read_slowly(scanner, buckets);
}
