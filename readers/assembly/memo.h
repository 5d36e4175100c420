/* Recent instructions by their text. Over half of a compiler's lines repeat a recent one. */
#ifndef WAVELINT_READERS_ASSEMBLY_MEMO_H
#define WAVELINT_READERS_ASSEMBLY_MEMO_H

#include "model/program.h"

enum {
    MEMO_BITS = 12,
    MEMO_PIECE = 16,
    MEMO_PIECES = 3,
};

/* Pieces of the text that together cover it; those that would pass its end overlap instead. */
struct memo_key {
    uint64_t words[MEMO_PIECES * MEMO_PIECE / sizeof(uint64_t)];
    uint64_t length; /* 0 in an empty entry. */
};

/* The highest register numbers that an instruction names, plus 1. */
struct register_ends {
    uint16_t sgprs, vgprs;
};

struct memo {
    struct memo_key key;
    struct register_ends ends;
    struct insn insn; /* As the program has it. */
    struct operand operands[USUAL_OPERANDS];
};

/* False for a text that is too long. */
static inline bool memo_key_of(struct span text, struct memo_key *key)
{
    if (text.length > sizeof key->words)
        return false;
    key->length = text.length;
    if (text.length < MEMO_PIECE) {
        memset(key->words, 0, sizeof key->words);
        memcpy(key->words, text.data, text.length);
        return true;
    }
    for (unsigned at = 0; at < MEMO_PIECES * MEMO_PIECE; at += MEMO_PIECE)
        memcpy((char *)key->words + at,
               text.data + min_unsigned(at, (unsigned)text.length - MEMO_PIECE), MEMO_PIECE);
    return true;
}

/* The one place for the key, among 1 << MEMO_BITS. */
static inline struct memo *memo_slot(struct memo *memos, const struct memo_key *key)
{
    uint64_t hash = key->length;
    for (size_t i = 0; i < COUNT_OF(key->words); i++)
        hash = (hash << 9 | hash >> 55) + key->words[i];
    hash *= UINT64_C(0x9e3779b97f4a7c15);
    return &memos[(hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93) >> (64 - MEMO_BITS)];
}

static inline bool memo_holds(const struct memo *memo, const struct memo_key *key)
{
    uint64_t difference = memo->key.length ^ key->length;
    for (size_t i = 0; i < COUNT_OF(key->words); i++)
        difference |= memo->key.words[i] ^ key->words[i];
    return !difference;
}

#endif
