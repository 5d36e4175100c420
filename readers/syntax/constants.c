/* Whether a number is an inline constant or a literal, which decides an instruction's encoding and
 * size. The rules are those of LLVM's AMDGPUOperandSyntax, "Type and Size Conversion". */
#include "readers/syntax/statement.h"

enum {
    INLINE_LEAST = -16,
    INLINE_MOST = 64
};

struct float_format {
    uint8_t exponent_bits, fraction_bits;
    uint64_t inverse_two_pi; /* An inline constant from gfx8 on. */
};

static const struct float_format binary16 = {5, 10, 0x3118};
static const struct float_format bfloat16 = {8, 7, 0x3e22};
static const struct float_format binary32 = {8, 23, 0x3e22f983};
static const struct float_format binary64 = {11, 52, 0x3fc45f306dc9c882};

static const struct source_type {
    const struct float_format *format;
    uint8_t bits;        /* That an integer may fill. */
    uint8_t inline_bits; /* From which it is sign-extended, to see whether it is inline. */
} source_types[] = {
    [VALUE_32] = {&binary32, 32, 32},
    [VALUE_INT64] = {&binary64, 64, 64},
    [VALUE_FLOAT64] = {&binary64, 64, 64},
    [VALUE_INT16] = {&binary32, 16, 32},
    [VALUE_FLOAT16] = {&binary16, 16, 16},
    [VALUE_BFLOAT16] = {&bfloat16, 16, 16},
    [VALUE_PACKED_INT16] = {&binary32, 32, 32},
    [VALUE_PACKED_FLOAT16] = {&binary16, 32, 32},
    [VALUE_PACKED_BFLOAT16] = {&bfloat16, 32, 32},
    [VALUE_SPLAT_FLOAT16] = {&binary16, 32, 32},
    [VALUE_LITERAL16] = {&binary16, 16, 16},
    [VALUE_LITERAL32] = {&binary32, 32, 32},
    [VALUE_LITERAL64] = {&binary64, 64, 64},
};

/* As a signed or an unsigned number. */
static bool fits(int64_t value, unsigned bits)
{
    return bits == 64 || (value >= -(int64_t)BIT(bits - 1) && value < (int64_t)BIT(bits));
}

static int64_t sign_extend(uint64_t value, unsigned bits)
{
    return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static bool is_inline_integer(int64_t value)
{
    return value >= INLINE_LEAST && value <= INLINE_MOST;
}

static uint64_t sign_bit(const struct float_format *format)
{
    return BIT(format->exponent_bits + format->fraction_bits);
}

static int bias_of(const struct float_format *format)
{
    return (1 << (format->exponent_bits - 1)) - 1;
}

/* Rounds the bits of a double to the nearest in `format`. False when it is too large. */
static bool narrow_float(const struct float_format *format, uint64_t *bits)
{
    /* The printer's 0.15915494 rounds to a neighbour of bfloat16's constant. */
    const uint64_t printed_inverse_two_pi = 0x3fc45f306725feed;
    if (format == &binary64)
        return true;
    if (*bits == printed_inverse_two_pi) {
        *bits = format->inverse_two_pi;
        return true;
    }
    int exponent = (int)(*bits >> 52 & 0x7ff) - bias_of(&binary64) + bias_of(format);
    uint64_t significand = (*bits & (BIT(52) - 1)) | BIT(52);
    unsigned dropped =
        min_unsigned(52 - format->fraction_bits + (exponent < 1 ? 1 - exponent : 0), 63);
    significand += BIT(dropped - 1) - 1 + (significand >> dropped & 1);
    uint64_t magnitude = (significand >> dropped) +
                         ((uint64_t)(exponent < 1 ? 0 : exponent - 1) << format->fraction_bits);
    *bits = magnitude | (*bits >> 63 ? sign_bit(format) : 0);
    return magnitude < sign_bit(format) - BIT(format->fraction_bits);
}

/* 0.5, 1, 2 and 4 with either sign, and 1/(2 pi). */
static bool is_inline_float(const struct processor *processor, const struct float_format *format,
                            uint64_t bits)
{
    if (bits == format->inverse_two_pi)
        return processor->major >= 8;
    uint64_t exponent = (bits & ~sign_bit(format)) >> format->fraction_bits;
    return !(bits & (BIT(format->fraction_bits) - 1)) && exponent + 1 - bias_of(format) < 4;
}

/* The literal of a 64-bit operand has 32 bits, unless the encoding has room for them all. */
static bool encode_wide_literal(const struct isa_slot *slot, struct token *token, uint64_t bits)
{
    bool room = slot->accepts & ACCEPTS_LITERAL64;
    bool wide;
    if (slot->value == VALUE_INT64) {
        if (token->kind == TOKEN_FLOAT)
            return false;
        wide = !fits((int64_t)bits, 32) || (room && bits > INT32_MAX);
    } else {
        /* A short literal is a double's high half. The assembler drops a float's low half. */
        wide = (uint32_t)bits && (room || token->kind != TOKEN_FLOAT);
    }
    if (token->flags & (TOKEN_LITERAL32 | TOKEN_LITERAL64))
        wide = room;
    if (wide || slot->value == VALUE_LITERAL64)
        token->literal_bytes = 8;
    if (slot->value != VALUE_INT64 || sign_extend(bits, 32) != (int64_t)bits)
        token->first =
            slot->value == VALUE_INT64 && token->first == REG_LITERAL && bits <= UINT32_MAX
                ? REG_HIGH_LITERAL
                : REG_OPAQUE;
    return room || !wide;
}

/* LLVM 22's disassembler prints an inline float in a 16-bit integer operand as its bits, and the
 * inline source of a few DPP forms as its code. */
static bool is_misprinted_inline(const struct processor *processor, const struct isa_slot *slot,
                                 uint64_t bits)
{
    enum {
        FIRST_INLINE_CODE = 128,
        LAST_INLINE_CODE = 248
    };
    return (slot->value == VALUE_INT16 && bits <= UINT16_MAX &&
            is_inline_float(processor, &binary16, bits)) ||
           (!(slot->accepts & ACCEPTS_LITERAL) && bits >= FIRST_INLINE_CODE &&
            bits <= LAST_INLINE_CODE);
}

static bool encode_source(const struct processor *processor, const struct isa_slot *slot,
                          struct token *token)
{
    const struct source_type *type = &source_types[slot->value];
    uint64_t bits = (uint64_t)token->value;
    /* A literal has 32 bits, however few of them the operand takes. */
    bool fills_literal = token->flags & TOKEN_LITERAL32 && fits(token->value, 32);
    if (token->kind == TOKEN_FLOAT ? !narrow_float(type->format, &bits)
                                   : !fills_literal && !fits(token->value, type->bits))
        return false;
    bool modified = token->flags & (TOKEN_NEGATED | TOKEN_ABSOLUTE);
    if (modified && !(slot->accepts & ACCEPTS_NEG_ABS)) {
        /* The assembler folds the modifiers into the number. */
        if (!(slot->accepts & ACCEPTS_LITERAL) || (type->bits == 64 && token->kind != TOKEN_FLOAT))
            return false;
        bits &= token->flags & TOKEN_ABSOLUTE ? ~sign_bit(type->format) : UINT64_MAX;
        bits ^= token->flags & TOKEN_NEGATED ? sign_bit(type->format) : 0;
        modified = false;
    }
    int64_t extended = sign_extend(bits, type->inline_bits);
    if (slot->value == VALUE_FLOAT64 && token->kind == TOKEN_INTEGER && fits(extended, 32))
        bits <<= 32;
    bits &= UINT64_MAX >> (64 - type->inline_bits);
    if (slot->value < VALUE_LITERAL16 && !(token->flags & (TOKEN_LITERAL32 | TOKEN_LITERAL64))) {
        bool integer = is_inline_integer(extended);
        token->first = integer && !modified ? REG_INLINE + extended : REG_OPAQUE;
        bool splat = slot->value == VALUE_SPLAT_FLOAT16 && processor->major >= 11;
        if (token->disassembled && is_misprinted_inline(processor, slot, bits))
            return true;
        if (integer || (splat ? bits >> 16 == (uint16_t)bits &&
                                    is_inline_float(processor, type->format, bits >> 16)
                              : is_inline_float(processor, type->format, bits)))
            return true;
    }
    token->first = modified ? REG_OPAQUE : REG_LITERAL;
    token->literal = bits;
    token->literal_bytes = 4;
    return slot->accepts & ACCEPTS_LITERAL &&
           (type->bits < 64 || encode_wide_literal(slot, token, bits));
}

static bool encode_deferred(const struct isa_slot *slot, struct token *token)
{
    token->first = REG_RELOCATED;
    token->literal = 0;
    bool wide = slot->accepts & ACCEPTS_LITERAL64 && !(token->flags & TOKEN_LITERAL32);
    token->literal_bytes = wide ? 8 : 4;
    return slot->accepts & ACCEPTS_LITERAL && !(token->flags & (TOKEN_NEGATED | TOKEN_ABSOLUTE));
}

bool encode_number(const struct processor *processor, const struct isa_slot *slot,
                   struct token *token)
{
    token->literal_bytes = 0;
    if (slot->value < VALUE_SIGNED16)
        return token->kind == TOKEN_DEFERRED ? encode_deferred(slot, token)
                                             : encode_source(processor, slot, token);
    if (slot->value == VALUE_IGNORED)
        return true;
    if (token->kind != TOKEN_INTEGER || token->flags)
        return false;
    if (slot->value == VALUE_OFFSET8)
        return token->value >= 0 && token->value <= UINT8_MAX;
    if (slot->value == VALUE_OFFSET)
        return fits(token->value, 32);
    int64_t value = slot->value == VALUE_SIGNED16 ? (int16_t)token->value : (uint16_t)token->value;
    token->first = is_inline_integer(value) ? REG_INLINE + value : REG_LITERAL;
    token->literal = (uint64_t)value;
    return slot->value == VALUE_IMMEDIATE16 || fits(token->value, 16); /* That one is truncated. */
}
