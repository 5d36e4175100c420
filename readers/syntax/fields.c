/* Operands with a syntax of their own, each packed into the bits that the instruction encodes.
 * Layouts are from LLVM's operand pages: waitcnt, waitcnt_depctr, delay, hwreg, msg, imask, tgt. */
#include <ctype.h>

#include "readers/syntax/statement.h"

struct counter_field {
    const char *name;
    uint16_t families;
    uint16_t mask; /* The count's bits fill the mask's, lowest first. */
};

static const struct counter_field waitcnt_fields[] = {
    {"vmcnt", GFX6 | GFX7 | GFX8, 0x000f},
    {"vmcnt", GFX9 | GFX10, 0xc00f},
    {"vmcnt", GFX11 | GFX12, 0xfc00},
    {"expcnt", GFX6_TO_9 | GFX10, 0x0070},
    {"expcnt", GFX11 | GFX12, 0x0007},
    {"lgkmcnt", GFX6_TO_9, 0x0f00},
    {"lgkmcnt", GFX10, 0x3f00},
    {"lgkmcnt", GFX11 | GFX12, 0x03f0},
    {0},
};

static const struct counter_field depctr_fields[] = {
    {"depctr_sa_sdst", GFX10_UP, 0x0001}, {"depctr_va_vcc", GFX10_UP, 0x0002},
    {"depctr_vm_vsrc", GFX10_UP, 0x001c}, {"depctr_hold_cnt", GFX10_UP & ~GFX101, 0x0080},
    {"depctr_va_ssrc", GFX10_UP, 0x0100}, {"depctr_va_sdst", GFX10_UP, 0x0e00},
    {"depctr_va_vdst", GFX10_UP, 0xf000}, {0},
};

static bool read_raw(struct scanner *scanner, int64_t *value)
{
    bool read = scan_integer(scanner, "the operand", INT16_MIN, UINT16_MAX, value);
    *value &= UINT16_MAX;
    return read;
}

/* Whether `name(` comes next. */
static bool call_follows(struct scanner *scanner)
{
    struct span name = scan_peek_name(scanner);
    return name.length && scan_after(scanner, span_end(name)) == '(';
}

static unsigned deposit(uint64_t count, unsigned mask)
{
    unsigned bits = 0;
    for (; count && mask; count >>= 1, mask &= mask - 1)
        bits |= count & 1 ? mask & -mask : 0;
    return bits;
}

static bool reject_counter(struct scanner *scanner, const struct counter_field *fields)
{
    text_buffer names = {0};
    for (; fields->name; fields++)
        if (scan_on(scanner, fields->families))
            text_printf(scanner->arena, &names, "%s %s",
                        names.count ? "" : "one of:", fields->name);
    return scan_expected(scanner, names.items);
}

/* `vmcnt(1)`, or `vmcnt_sat(99)`, which stops at the largest count. */
static bool read_counter(struct scanner *scanner, const struct counter_field *fields,
                         int64_t *value)
{
    struct span name = scan_peek_name(scanner);
    const struct counter_field *field = fields;
    while (field->name &&
           !(scan_on(scanner, field->families) && span_starts_with_word(name, field->name)))
        field++;
    if (!field->name)
        return reject_counter(scanner, fields);
    struct span suffix = span_between(name.data + strlen(field->name), span_end(name));
    if (suffix.length && !(fields == waitcnt_fields && span_is_word(suffix, "_sat")))
        return reject_counter(scanner, fields);
    scanner->at = span_end(name);
    uint64_t largest = BIT(__builtin_popcount(field->mask)) - 1;
    int64_t count;
    if (!scan_expect(scanner, '(') ||
        !scan_integer(scanner, field->name, suffix.length ? INT64_MIN : 0,
                      suffix.length ? INT64_MAX : (int64_t)largest, &count))
        return false;
    *value = (*value & ~field->mask) |
             deposit((uint64_t)count < largest ? (uint64_t)count : largest, field->mask);
    return scan_expect(scanner, ')');
}

static bool read_counters(struct scanner *scanner, const struct counter_field *fields,
                          int64_t *value)
{
    if (!call_follows(scanner))
        return read_raw(scanner, value);
    *value = 0;
    for (const struct counter_field *field = fields; field->name; field++)
        *value |= scan_on(scanner, field->families) ? field->mask : 0;
    do {
        if (!read_counter(scanner, fields, value))
            return false;
    } while (scan_accept(scanner, '&') || scan_accept(scanner, ',') ||
             scan_after(scanner, scanner->at));
    return true;
}

static bool read_delay(struct scanner *scanner, int64_t *value)
{
    static const char dependencies[] =
        "NO_DEP VALU_DEP_1 VALU_DEP_2 VALU_DEP_3 VALU_DEP_4 TRANS32_DEP_1 TRANS32_DEP_2 "
        "TRANS32_DEP_3 FMA_ACCUM_CYCLE_1 SALU_CYCLE_1 SALU_CYCLE_2 SALU_CYCLE_3";
    static const char skips[] = "SAME NEXT SKIP_1 SKIP_2 SKIP_3 SKIP_4";
    static const unsigned shifts[] = {0, 4, 7};
    if (!call_follows(scanner))
        return read_raw(scanner, value);
    *value = 0;
    do {
        int64_t part;
        int64_t choice;
        if (!scan_choice(scanner, "instid0 instskip instid1", &part) ||
            !scan_expect(scanner, '(') ||
            !scan_choice(scanner, part == 1 ? skips : dependencies, &choice) ||
            !scan_expect(scanner, ')'))
            return false;
        *value |= choice << shifts[part];
    } while (scan_accept(scanner, '|'));
    return true;
}

/* A number, or a name of the table that holds `mark`. */
static bool read_symbolic(struct scanner *scanner, const char *what, const char *mark, int64_t most,
                          int64_t *value)
{
    struct span name = scan_peek_name(scanner);
    char upper[sizeof isa_symbols->name] = {0};
    for (size_t i = 0; i < name.length && i + 1 < sizeof upper; i++)
        upper[i] = (char)toupper((unsigned char)name.data[i]);
    if (!strstr(upper, mark) || !isa_find_symbol(upper, UINT32_MAX))
        return scan_integer(scanner, what, 0, most, value);
    const struct isa_symbol *symbol = isa_find_symbol(upper, isa_set_of(scanner->processor));
    if (!symbol)
        return scan_fail(scanner, name, "%s has no %s", scanner->processor->name, upper);
    scanner->at = span_end(name);
    *value = symbol->value;
    return true;
}

enum {
    HWREG_ID,
    HWREG_OFFSET,
    HWREG_SIZE
};

static bool read_hwreg_part(struct scanner *scanner, int64_t part, int64_t *parts)
{
    if (part == HWREG_ID)
        return read_symbolic(scanner, "the hardware register", "HW_REG_", 63, &parts[part]);
    return part == HWREG_OFFSET ? scan_integer(scanner, "the bit offset", 0, 31, &parts[part])
                                : scan_integer(scanner, "the bit count", 1, 32, &parts[part]);
}

/* `hwreg(id)`, `hwreg(id, offset, size)` or `{id: 1, size: 4}` */
static bool read_hwreg(struct scanner *scanner, int64_t *value)
{
    int64_t parts[] = {[HWREG_SIZE] = 32};
    if (scan_accept_call(scanner, "hwreg")) {
        if (!read_hwreg_part(scanner, HWREG_ID, parts))
            return false;
        if (scan_accept(scanner, ',') &&
            !(read_hwreg_part(scanner, HWREG_OFFSET, parts) && scan_expect(scanner, ',') &&
              read_hwreg_part(scanner, HWREG_SIZE, parts)))
            return false;
        if (!scan_expect(scanner, ')'))
            return false;
    } else if (scan_accept(scanner, '{')) {
        do {
            int64_t part;
            if (!scan_choice(scanner, "id offset size", &part) || !scan_expect(scanner, ':') ||
                !read_hwreg_part(scanner, part, parts))
                return false;
        } while (scan_accept(scanner, ','));
        if (!scan_expect(scanner, '}'))
            return false;
    } else {
        return read_raw(scanner, value);
    }
    *value = parts[HWREG_ID] | parts[HWREG_OFFSET] << 6 | (parts[HWREG_SIZE] - 1) << 11;
    return true;
}

static bool read_message(struct scanner *scanner, int64_t *value)
{
    if (!scan_accept_call(scanner, "sendmsg"))
        return read_raw(scanner, value);
    int64_t operation = 0;
    int64_t stream = 0;
    if (!read_symbolic(scanner, "the message", "MSG_", scan_on(scanner, GFX11 | GFX12) ? 255 : 15,
                       value) ||
        (scan_accept(scanner, ',') &&
         !read_symbolic(scanner, "the operation", "_OP_", 7, &operation)) ||
        (scan_accept(scanner, ',') && !scan_integer(scanner, "the stream", 0, 3, &stream)))
        return false;
    *value |= operation << 4 | stream << 8;
    return scan_expect(scanner, ')');
}

/* From LLVM 23 on, `{ export_ready: 1 }`. On gfx11 the field has the opposite sense. */
static bool read_event(struct scanner *scanner, int64_t *value)
{
    if (!scan_accept(scanner, '{'))
        return read_raw(scanner, value);
    bool old = scan_on(scanner, GFX11);
    int64_t field;
    if (!scan_choice(scanner, old ? "dont_wait_export_ready" : "export_ready", &field) ||
        !scan_expect(scanner, ':') || !scan_integer(scanner, "the field", 0, 1, value))
        return false;
    *value <<= !old;
    return scan_expect(scanner, '}');
}

static bool read_index_mode(struct scanner *scanner, int64_t *value)
{
    if (!scan_accept_call(scanner, "gpr_idx"))
        return scan_integer(scanner, "the index mode", 0, 15, value);
    *value = 0;
    if (scan_accept(scanner, ')'))
        return true;
    do {
        int64_t bit;
        if (!scan_choice(scanner, "SRC0 SRC1 SRC2 DST", &bit))
            return false;
        *value |= 1 << bit;
    } while (scan_accept(scanner, ','));
    return scan_expect(scanner, ')');
}

/* The number after `prefix` if the name is just those two and it is below `count`; or -1. */
static int numbered(struct span name, const char *prefix, int count)
{
    size_t at = strlen(prefix);
    if (!span_starts_with_word(name, prefix) || name.length == at)
        return -1;
    int number = 0;
    for (; at < name.length && char_is_digit(name.data[at]) && number < count; at++)
        number = number * 10 + name.data[at] - '0';
    return at == name.length && number < count ? number : -1;
}

static bool read_export_target(struct scanner *scanner, int64_t *value)
{
    static const struct {
        const char *name;
        uint8_t first, count; /* With no count, the name has no number. */
    } targets[] = {
        {"mrt", 0, 8},
        {"mrtz", 8, 0},
        {"null", 9, 0},
        {"pos", EXPORT_POS_FIRST, 5},
        {"prim", 20, 0},
        {"dual_src_blend", 21, 2},
        {"param", EXPORT_PARAM_FIRST, 32},
    };
    struct span name = scan_peek_name(scanner);
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        int number = targets[i].count ? numbered(name, targets[i].name, targets[i].count)
                                      : span_is_word(name, targets[i].name) - 1;
        if (number >= 0) {
            *value = targets[i].first + number;
            scanner->at = span_end(name);
            return true;
        }
    }
    return scan_expected(scanner, "an export target such as `mrt0`, `pos0` or `param0`");
}

static bool read_attribute(struct scanner *scanner)
{
    struct span name = scan_peek_name(scanner);
    size_t stem = name.length > 2 ? name.length - 2 : 0;
    if (numbered((struct span){name.data, stem}, "attr", 64) < 0 ||
        word_index(".x .y .z .w", span_between(name.data + stem, span_end(name))) < 0)
        return scan_expected(scanner, "an attribute such as `attr0.x`");
    scanner->at = span_end(name);
    return true;
}

bool read_field(struct scanner *scanner, enum value_type type, int64_t *value)
{
    struct expression label;
    *value = 0;
    switch (type) {
    case VALUE_WAITCNT:
        return read_counters(scanner, waitcnt_fields, value);
    case VALUE_DEPCTR:
        return read_counters(scanner, depctr_fields, value);
    case VALUE_DELAY:
        return read_delay(scanner, value);
    case VALUE_HWREG:
        return read_hwreg(scanner, value);
    case VALUE_MESSAGE:
        return read_message(scanner, value);
    case VALUE_EVENT:
        return read_event(scanner, value);
    case VALUE_GPR_IDX:
        return read_index_mode(scanner, value);
    case VALUE_EXPORT_TARGET:
        return read_export_target(scanner, value);
    case VALUE_ATTRIBUTE:
        return read_attribute(scanner);
    case VALUE_PARAMETER:
        return scan_choice(scanner, "p10 p20 p0", value);
    default:
        return scan_expression(scanner, false, &label);
    }
}
