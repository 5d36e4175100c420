/* A memo has a blank for each number that its shape leaves out, with the values that the parser
 * treats as it did the one that was there. That is the same register file, tuple size, alignment
 * and side of v128. A number that is no register must stay. Where numbers constrain one another,
 * they are checked again. */
#include "readers/assembly/memo.h"

#include "base/chunk.h"
#include "base/prefetch.h"
#include "readers/syntax/constraints.h"
#include "readers/syntax/syntax.h"
#include "readers/text/characters.h"

enum {
    MAX_BLANKS = 6,
    MAX_DIGITS = 3,
};

enum tally {
    TALLY_SGPRS,
    TALLY_VGPRS,
    TALLY_NONE,
};

struct number {
    uint8_t at, digits;
};

/* A single register is a range whose two numbers are one. */
struct blank {
    struct number low, high;
    uint16_t least, most; /* Of the low number. */
    uint16_t file;        /* enum reg */
    uint8_t span;         /* From the low number to the high one. */
    uint8_t fixed_bits, bits;
    uint8_t operand; /* USUAL_OPERANDS for a number that is no register. */
    uint8_t tally;
};

struct memo {
    struct line_shape shape; /* Its length is 0 in an empty memo. */
    uint64_t epoch;
    struct insn insn;
    struct operand operands[USUAL_OPERANDS];
    struct register_ends ends; /* Of the registers that are no blanks. */
    uint8_t code_start, code_length, blank_count;
    bool constrained : 1, suits_short_pair : 1;
    struct blank blanks[MAX_BLANKS];
    char tail[TAIL_BYTES];
};

struct memos {
    const struct processor *processor;
    uint64_t bytes_of_bits[256];
    struct memo slots[1 << MEMO_BITS];
};

struct memos *memos_new(struct arena *arena, const struct processor *processor)
{
    struct memos *memos = ARENA_NEW(arena, struct memos, 1);
    memos->processor = processor;
    for (unsigned bits = 0; bits < COUNT_OF(memos->bytes_of_bits); bits++)
        FOR_EACH_BIT(bit, bits)
            memos->bytes_of_bits[bits] |= UINT64_C(0xff) << 8 * bit;
    return memos;
}

static uint64_t word_at(const char *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

static uint64_t hash_with(uint64_t hash, uint64_t word)
{
    return (hash << 9 | hash >> 55) + word;
}

/* The length of a line that outlasts its head, or 0 if it outlasts its tail too. */
static unsigned long_length(const char *line, uint64_t *hash)
{
    const char *feed = memchr(line + HEAD_BYTES, '\n', TAIL_BYTES);
    if (!feed)
        return 0;
    for (const char *end = feed; end > line + HEAD_BYTES; end -= sizeof *hash)
        *hash = hash_with(*hash, word_at(end - sizeof *hash));
    return (unsigned)(feed + 1 - line);
}

void shape_of(const struct memos *memos, struct span text, struct line_shape *shape)
{
    shape->length = 0;
    if (text.length <= HEAD_BYTES + TAIL_BYTES)
        return;
    if (text.data[0] == '.' || text.data[0] == ';' || text.data[1] == '.') /* No instruction. */
        return;
    uint64_t feeds = 0, signs = 0, letters = 0, joints = 0, hash = 0;
    for (unsigned at = 0; at < HEAD_BYTES; at += sizeof(chunk)) {
        chunk c = chunk_at(text.data + at);
        feeds |= chunk_bits(c == '\n') << at;
        signs |= chunk_bits(c < '0') << at;
        letters |= chunk_bits(c > '9') << at;
        joints |= chunk_bits((c == '[') | (c == ':')) << at;
    }
    /* Numbers follow a word's first letter, as in `v4`, or a joint as in `v[4:5]`. */
    uint64_t digits = ~(signs | letters), initials = letters & signs << 1;
    uint64_t starts = (initials | (joints & (initials | digits) << 1)) << 1 & digits;
    uint64_t numbers = ((digits + starts) ^ digits) & digits;
    if (feeds) {
        shape->length = (unsigned)__builtin_ctzll(feeds) + 1;
    } else {
        shape->length = long_length(text.data, &hash);
        numbers &= UINT64_MAX >> __builtin_clzll(~numbers); /* One may go on in the tail. */
    }
    shape->kept = (feeds ^ (feeds - 1)) & ~numbers;
    for (size_t i = 0; i < COUNT_OF(shape->words); i++) {
        shape->words[i] = word_at(text.data + i * sizeof hash) &
                          memos->bytes_of_bits[shape->kept >> 8 * i & 0xff];
        hash = hash_with(hash, shape->words[i]);
    }
    hash *= UINT64_C(0x9e3779b97f4a7c15);
    shape->slot = (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93) >> (64 - MEMO_BITS);
    prefetch_bytes(&memos->slots[shape->slot], offsetof(struct memo, blanks[3]));
}

static bool has_shape(const struct memo *memo, const struct line_shape *shape, const char *line)
{
    uint64_t difference = (memo->shape.kept ^ shape->kept) | (memo->shape.length ^ shape->length);
    for (size_t i = 0; i < COUNT_OF(shape->words); i++)
        difference |= memo->shape.words[i] ^ shape->words[i];
    return !difference && (shape->length <= HEAD_BYTES ||
                           !memcmp(memo->tail, line + HEAD_BYTES, shape->length - HEAD_BYTES));
}

/* With the last digit in the top byte, one product joins pairs of digits and another the pairs. */
static unsigned number_in(const char *line, struct number number)
{
    uint32_t word;
    memcpy(&word, line + number.at, sizeof word);
    word = (word & 0x0f0f0f0f) << (32 - 8 * number.digits);
    return ((word * (10 << 8 | 1) >> 8) & 0x00ff00ff) * (100 << 16 | 1) >> 16;
}

/* A long pair that comes to suit the short encoding would change its size. */
static bool still_holds(const struct memos *memos, const struct memo *memo,
                        const struct operand *operands)
{
    const struct insn *insn = &memo->insn;
    return !constraints_check(memos->processor, insn, operands).message &&
           (!(insn->traits & T_VOPD) || memo->suits_short_pair ||
            !constraints_suit_short_pair(memos->processor, insn, operands));
}

bool memos_recall(const struct memos *memos, const struct line_shape *shape, const char *line,
                  uint64_t epoch, struct program *program, struct recalled *recalled)
{
    const struct memo *memo = &memos->slots[shape->slot];
    if (!has_shape(memo, shape, line) || memo->epoch != epoch)
        return false;
    struct operand *operands = program_operand_room(program);
    memcpy(operands, memo->operands, sizeof memo->operands);
    unsigned ends[] = {[TALLY_SGPRS] = memo->ends.sgprs, memo->ends.vgprs, 0};
    for (unsigned i = 0; i < memo->blank_count; i++) {
        const struct blank *blank = &memo->blanks[i];
        unsigned low = number_in(line, blank->low), high = number_in(line, blank->high);
        if (high - low != blank->span || low < blank->least || low > blank->most ||
            (low & blank->fixed_bits) != blank->bits)
            return false;
        operands[blank->operand].first = blank->file + low;
        ends[blank->tally] = max_unsigned(ends[blank->tally], high + 1);
    }
    if (memo->constrained && !still_holds(memos, memo, operands))
        return false;
    *recalled = (struct recalled){program_extend(program, &memo->insn),
                                  {line + memo->code_start, memo->code_length},
                                  {(uint16_t)ends[TALLY_SGPRS], (uint16_t)ends[TALLY_VGPRS]}};
    return true;
}

struct register_ends register_ends_of(const struct operand *operands, unsigned count,
                                      unsigned sgprs)
{
    struct register_ends ends = {0};
    for (unsigned i = 0; i < count; i++) {
        struct operand operand = operands[i];
        if (operand.first < sgprs && operand.position != POSITION_NONE)
            ends.sgprs = max_unsigned(ends.sgprs, operand.first + operand.count);
        else if (operand.first >= REG_VGPR && operand.first < REG_AGPR)
            ends.vgprs = max_unsigned(ends.vgprs, operand.first + operand.count - REG_VGPR);
    }
    return ends;
}

/* Takes the first run of bits. */
static struct number take_number(uint64_t *numbers)
{
    unsigned at = (unsigned)__builtin_ctzll(*numbers);
    unsigned digits = (unsigned)__builtin_ctzll(~(*numbers >> at));
    *numbers &= UINT64_MAX << (at + digits);
    return (struct number){(uint8_t)at, (uint8_t)digits};
}

static unsigned file_named(char letter)
{
    return letter == 'v' ? REG_VGPR : letter == 's' ? REG_SGPR : letter == 'a' ? REG_AGPR : REG_END;
}

/* The next number, or both of a range. Its file is REG_END unless it is plainly a register. */
static struct blank take_blank(const char *line, uint64_t *numbers)
{
    struct blank blank = {
        .low = take_number(numbers), .operand = USUAL_OPERANDS, .tally = TALLY_NONE};
    blank.high = blank.low;
    const char *start = line + blank.low.at, *after = start + blank.low.digits;
    blank.file = *after == '.' || !char_in_name(*after) ? file_named(start[-1]) : REG_END;
    uint64_t rest = *numbers;
    if (start[-1] == '[' && *after == ':' && rest >> (after - line) & 2) {
        struct number high = take_number(&rest);
        if (line[high.at + high.digits] == ']' && blank.low.at > 2 && !char_in_name(start[-3]) &&
            file_named(start[-2]) != REG_END) {
            blank.file = file_named(start[-2]);
            blank.high = high;
            *numbers = rest;
        }
    }
    return blank;
}

static bool is_numbered(struct operand operand)
{
    return operand.count && (operand.first < REG_VCC || reg_is_vector(operand.first));
}

/* Lets the blank take the numbers that are as good as the operand's. */
static void widen(struct blank *blank, const struct processor *processor)
{
    /* A leading zero would mean octal. */
    static const uint8_t least_of_digits[MAX_DIGITS + 1] = {0, 0, 10, 100};
    unsigned low = blank->least, span = blank->span;
    bool scalar = blank->file == REG_SGPR;
    unsigned least = max_unsigned(least_of_digits[blank->low.digits] + span,
                                  least_of_digits[blank->high.digits]) -
                     span;
    unsigned most = (scalar ? FEWEST_SGPRS : VECTOR_FILE_SIZE) - 1 - span;
    blank->tally = scalar ? TALLY_SGPRS : blank->file == REG_VGPR ? TALLY_VGPRS : TALLY_NONE;
    if (low < least || low > most)
        return;
    blank->least = (uint16_t)least;
    blank->most = (uint16_t)most;
    if (scalar)
        blank->fixed_bits = span > 1 ? 3 : span;
    else
        blank->fixed_bits = UPPER_VGPRS | (span && processor->families & ALIGNED_TUPLE_FAMILIES);
    blank->bits = low & blank->fixed_bits;
}

/* Registers become blanks only if they and the numbered operands are the same, one for one. */
static bool pair_with_operands(struct memo *memo, uint8_t *paired)
{
    unsigned next = 0;
    for (unsigned i = 0; i <= memo->insn.operand_count; i++) {
        bool last = i == memo->insn.operand_count;
        if (!last && !is_numbered(memo->operands[i]))
            continue;
        while (next < memo->blank_count && memo->blanks[next].file == REG_END)
            next++;
        if (last || next == memo->blank_count)
            return last && next == memo->blank_count;
        const struct blank *blank = &memo->blanks[next];
        struct operand operand = memo->operands[i];
        if (operand.first != blank->file + blank->least || operand.count != blank->span + 1 ||
            operand.position == POSITION_NONE)
            return false;
        paired[next++] = (uint8_t)i;
    }
    return false;
}

static bool find_blanks(struct memo *memo, const char *line)
{
    uint64_t numbers = ~memo->shape.kept & UINT64_MAX >> __builtin_clzll(memo->shape.kept);
    for (memo->blank_count = 0; numbers; memo->blank_count++) {
        struct blank blank = take_blank(line, &numbers);
        if (memo->blank_count == MAX_BLANKS || blank.low.digits > MAX_DIGITS ||
            blank.high.digits > MAX_DIGITS)
            return false;
        blank.least = blank.most = (uint16_t)number_in(line, blank.low);
        unsigned span = number_in(line, blank.high) - blank.least;
        if (span > UINT8_MAX)
            return false;
        blank.span = (uint8_t)span;
        if (blank.low.at < memo->code_start || blank.low.at >= memo->code_start + memo->code_length)
            blank.file = REG_END;
        memo->blanks[memo->blank_count] = blank;
    }
    return true;
}

void memos_note(struct memos *memos, const struct line_shape *shape, const char *line,
                struct span code, uint64_t epoch, const struct program *program, unsigned sgprs)
{
    const struct insn *insn = &program->insns.items[program->insns.count - 1];
    if (insn->operand_count > USUAL_OPERANDS)
        return;
    struct memo *memo = &memos->slots[shape->slot];
    memo->shape = *shape;
    memo->epoch = epoch;
    memcpy(memo->tail, line + HEAD_BYTES, TAIL_BYTES);
    memo->insn = *insn;
    memo->code_start = (uint8_t)(code.data - line);
    memo->code_length = (uint8_t)code.length;
    memcpy(memo->operands, program->operands.items + insn->operands, sizeof memo->operands);
    if (!find_blanks(memo, line)) {
        memo->shape.length = 0;
        return;
    }
    memo->constrained = constraints_bind_numbers(insn, memo->operands);
    memo->suits_short_pair = insn->traits & T_VOPD &&
                             constraints_suit_short_pair(memos->processor, insn, memo->operands);
    uint8_t paired[MAX_BLANKS] = {0};
    bool may_vary = pair_with_operands(memo, paired);
    for (unsigned i = 0; may_vary && i < memo->blank_count; i++) {
        struct blank *blank = &memo->blanks[i];
        if (blank->file == REG_END)
            continue;
        blank->operand = paired[i];
        widen(blank, memos->processor);
        memo->operands[paired[i]].first = REG_NULL; /* So that it is not among the ends. */
    }
    memo->ends = register_ends_of(memo->operands, insn->operand_count, sgprs);
}
