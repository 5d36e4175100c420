/* Registers: `v4`, `v4.h`, `s[base:base+1]`, `[s0, s1]`, `vcc`. Names and limits are those of
 * LLVM's AMDGPUOperandSyntax. */
#include "readers/syntax/statement.h"

enum {
    MAX_TUPLE = 32,
    ONE_OR_TWO_WIDE = 3,
};

struct register_prefix {
    const char *prefix;
    uint16_t base, needs;
};

static const struct register_prefix files[] = {
    {"v", REG_VGPR, ACCEPTS_VGPR},      {"s", REG_SGPR, ACCEPTS_SCALAR},
    {"a", REG_AGPR, ACCEPTS_AGPR},      {"acc", REG_AGPR, ACCEPTS_AGPR},
    {"ttmp", REG_TTMP, ACCEPTS_SCALAR},
};

struct named_register {
    const char *name;
    uint8_t length;
    uint8_t count; /* Zero for one that serves at more than one width. */
    uint16_t first, needs, families;
    uint8_t flags;
    bool source; /* It may also be written with `src_` before it. */
};

#define NAME(text) .name = (text), .length = sizeof(text) - 1
#define SCALAR(text, reg, width, on)                                                               \
    {NAME(text), .count = (width), .first = (reg), .needs = ACCEPTS_SCALAR, .families = (on)}
#define PAIR(text, reg, on)                                                                        \
    SCALAR(text, reg, 2, on), SCALAR(text "_lo", reg, 1, on), SCALAR(text "_hi", (reg) + 1, 1, on)
#define SOURCE(text, reg, on, tests)                                                               \
    {NAME(text),       .first = (reg),   .needs = ACCEPTS_SCALAR,                                  \
     .families = (on), .flags = (tests), .source = true}

static const struct named_register named_registers[] = {
    {NAME("vcc"), 2, REG_VCC, ACCEPTS_VCC, GFX_ALL},
    {NAME("off"), 0, REG_NULL, ACCEPTS_OFF, GFX_ALL},
    {NAME("vcc_lo"), 1, REG_VCC, ACCEPTS_VCC, GFX_ALL},
    PAIR("exec", REG_EXEC, GFX_ALL),
    {NAME("m0"), 1, REG_M0, ACCEPTS_M0, GFX_ALL},
    SCALAR("null", REG_NULL, 0, GFX10_UP),
    SCALAR("vcc_hi", REG_VCC + 1, 1, GFX_ALL),
    PAIR("flat_scratch", REG_FLAT_SCRATCH, GFX7 | GFX8 | GFX9),
    PAIR("xnack_mask", REG_XNACK_MASK, GFX8 | GFX9),
    PAIR("tba", REG_TBA, GFX6 | GFX7 | GFX8),
    PAIR("tma", REG_TMA, GFX6 | GFX7 | GFX8),
    SOURCE("scc", REG_SCC, GFX_ALL, 0),
    SOURCE("vccz", REG_OPAQUE, GFX6_TO_9 | GFX10, TOKEN_TESTS_VCC),
    SOURCE("execz", REG_OPAQUE, GFX6_TO_9 | GFX10, TOKEN_TESTS_EXEC),
    SOURCE("shared_base", REG_SHARED_BASE, GFX9 | GFX10_UP, 0),
    SOURCE("shared_limit", REG_OPAQUE, GFX9 | GFX10_UP, 0),
    SOURCE("private_base", REG_OPAQUE, GFX9 | GFX10_UP, 0),
    SOURCE("private_limit", REG_OPAQUE, GFX9 | GFX10_UP, 0),
    SOURCE("pops_exiting_wave_id", REG_OPAQUE, GFX9 | GFX10, 0),
    SCALAR("src_flat_scratch_base_lo", REG_FLAT_SCRATCH_BASE, 0, GFX125),
    SCALAR("src_flat_scratch_base_hi", REG_FLAT_SCRATCH_BASE + 1, 0, GFX125),
    {NAME("lds_direct"), 1, REG_LDS_DIRECT, ACCEPTS_LDS_DIRECT, (GFX6_TO_9 | GFX10) & ~GFX90A_UP,
     .source = true},
};

static unsigned file_size(const struct scanner *scanner, const struct register_prefix *file)
{
    switch (file->base) {
    case REG_SGPR:
        return scan_on(scanner, GFX10_UP)      ? 106
               : scan_on(scanner, GFX8 | GFX9) ? FEWEST_SGPRS
                                               : 104;
    case REG_TTMP:
        return scan_on(scanner, GFX9 | GFX10_UP) ? 16 : 12;
    case REG_AGPR:
        return scan_on(scanner, GFX908 | GFX90A_UP) ? VECTOR_FILE_SIZE : 0;
    default:
        return scanner->dialect == DIALECT_MIR && scan_on(scanner, GFX125) ? REG_AGPR - REG_VGPR
                                                                           : VECTOR_FILE_SIZE;
    }
}

static inline void set_register(struct token *token, unsigned first, unsigned count, unsigned needs)
{
    token->kind = TOKEN_REGISTER;
    token->first = first;
    token->count = count;
    token->halves = HALF_BOTH;
    token->widths = count ? 1U << (count - 1) : (uint32_t)ANY_WIDTH;
    token->needs = needs;
}

/* Of a tuple of scalar registers. */
static inline unsigned alignment_of(unsigned count)
{
    return count > 2 ? 4 : count;
}

static bool check_alignment(struct scanner *scanner, const char *start, unsigned index,
                            unsigned count)
{
    unsigned alignment = alignment_of(count);
    return !(index & (alignment - 1)) ||
           scan_fail(scanner, scan_since(scanner, start),
                     "a tuple of %u scalar registers must start at a multiple of %u", count,
                     alignment);
}

/* Only a tuple's first register is encoded, so on gfx1250 the rest may lie past v255. */
static bool runs_into_next_bank(const struct scanner *scanner, const struct register_prefix *file,
                                unsigned low)
{
    return file->base == REG_VGPR && low < VECTOR_FILE_SIZE && scan_on(scanner, GFX125);
}

/* The registers from `low` to `high` of `file`, whose text ends at the cursor. */
static inline bool set_range(struct scanner *scanner, const char *start,
                             const struct register_prefix *file, unsigned low, unsigned high,
                             struct token *token)
{
    unsigned size = file_size(scanner, file);
    if (scanner->locating) {
        low = high = 0;
    } else if (!size) {
        return scan_fail(scanner, scan_since(scanner, start), "%s has no AGPRs",
                         scanner->processor->name);
    } else if (high >= size && !runs_into_next_bank(scanner, file, low)) {
        return scan_fail(scanner, scan_since(scanner, start), "%s has registers only up to %s%u",
                         scanner->processor->name, file->prefix, size - 1);
    } else if (high - low >= MAX_TUPLE) {
        return scan_fail(scanner, scan_since(scanner, start),
                         high < low ? "the range of registers runs backwards"
                                    : "a tuple holds at most 32 registers");
    }
    bool upper = file->base == REG_VGPR && low & UPPER_VGPRS;
    set_register(token, file->base + low, high - low + 1,
                 file->needs | (upper ? ACCEPTS_UPPER : 0));
    return file->needs != ACCEPTS_SCALAR || check_alignment(scanner, start, low, token->count);
}

/* The half that `.l` or `.h` at `at` picks, or zero. */
static unsigned half_at(const char *at, const char *end)
{
    if (end - at < 2 || at[0] != '.' || (end - at > 2 && char_in_name(at[2])))
        return 0;
    return ascii_lower(at[1]) == 'l' ? HALF_LOW : ascii_lower(at[1]) == 'h' ? HALF_HIGH : 0;
}

static bool read_half(struct scanner *scanner, const char *start, struct token *token)
{
    unsigned half = half_at(scanner->at, scanner->end);
    if (!half)
        return true;
    scanner->at += 2;
    if (!(token->needs & ACCEPTS_VGPR) || token->count != 1)
        return scan_fail(scanner, scan_since(scanner, start), "only a single VGPR has halves");
    token->halves = half;
    token->needs ^= ACCEPTS_VGPR | ACCEPTS_HALF;
    return true;
}

/* Saturates, rather than wrap around into the range of some file. */
static inline const char *read_digits(const char *at, const char *end, unsigned *number)
{
    unsigned sum = 0;
    for (; at < end && char_is_digit(*at); at++)
        sum = min_unsigned(sum * 10 + (unsigned)(*at - '0'), UINT16_MAX);
    *number = sum;
    return at;
}

static bool read_index(struct scanner *scanner, unsigned *index)
{
    int64_t value;
    bool read = scan_integer(scanner, "a register number", 0, UINT16_MAX, &value);
    *index = (unsigned)value;
    return read;
}

/* After the opening bracket. */
static bool read_range(struct scanner *scanner, const char *start,
                       const struct register_prefix *file, struct token *token)
{
    unsigned low;
    if (!read_index(scanner, &low))
        return false;
    unsigned high = low;
    if (scan_accept(scanner, ':') && !read_index(scanner, &high))
        return false;
    return scan_expect(scanner, ']') && set_range(scanner, start, file, low, high, token) &&
           read_half(scanner, start, token);
}

/* `after` is just past the file's prefix. */
static inline enum outcome read_in_file(struct scanner *scanner, const struct register_prefix *file,
                                        const char *after, struct token *token)
{
    const char *start = scanner->at;
    const char *end = scanner->end;
    unsigned index;
    const char *past = read_digits(after, end, &index);
    if (past > after) {
        bool ends = past == end || *past == ',' || !char_in_name(*past);
        if (!ends && !half_at(past, end))
            return OUTCOME_ABSENT;
        scanner->at = past;
        return outcome_of(set_range(scanner, start, file, index, index, token) &&
                          (ends || read_half(scanner, start, token)));
    }
    scanner->at = after;
    if (scan_accept(scanner, '['))
        return outcome_of(read_range(scanner, start, file, token));
    scanner->at = start;
    return OUTCOME_ABSENT;
}

static enum outcome read_named(struct scanner *scanner, struct span name, struct token *token)
{
    struct span bare = name;
    if (span_starts_with_word(name, "src_"))
        bare = span_between(name.data + strlen("src_"), span_end(name));
    for (size_t i = 0; i < COUNT_OF(named_registers); i++) {
        const struct named_register *row = &named_registers[i];
        struct span wanted = row->source ? bare : name;
        if (row->length != wanted.length || !span_starts_with_word(wanted, row->name))
            continue;
        if (!scan_on(scanner, row->families))
            return outcome_of(scan_fail(scanner, name, "%s has no register `%s`",
                                        scanner->processor->name, row->name));
        set_register(token, row->first, row->count, row->needs);
        if (!row->count && row->first != REG_NULL)
            token->widths = ONE_OR_TWO_WIDE;
        if (!row->count && row->first < REG_END)
            token->count = 1;
        token->flags |= row->flags;
        scanner->at = span_end(name);
        return OUTCOME_READ;
    }
    return OUTCOME_ABSENT;
}

/* For a name with a capital, which to llvm-mc is never a register. */
static bool is_surely_symbol(const struct scanner *scanner, struct span name)
{
    char next = scan_after(scanner, span_end(name));
    int64_t value;
    return scanner->capitals_are_symbols || next == '+' ||
           (next != '[' && scanner->symbols &&
            scanner->symbols->lookup(scanner->symbols->self, name, span_of(""), &value));
}

static enum outcome read_by_name(struct scanner *scanner, struct token *token)
{
    struct span name = scan_peek_name(scanner);
    bool capital = span_has_capital(name);
    bool relocated = span_end(name) < scanner->end && *span_end(name) == '@';
    if (relocated || (capital && is_surely_symbol(scanner, name)))
        return OUTCOME_ABSENT;
    enum outcome outcome = read_named(scanner, name, token);
    for (size_t i = 0; i < COUNT_OF(files) && outcome == OUTCOME_ABSENT; i++)
        if (span_starts_with_word(name, files[i].prefix))
            outcome = read_in_file(scanner, &files[i], name.data + strlen(files[i].prefix), token);
    scanner->met_capitals |= capital && outcome != OUTCOME_ABSENT;
    return outcome;
}

static bool read_member(struct scanner *scanner, struct token *member)
{
    enum outcome outcome = read_by_name(scanner, member);
    return outcome == OUTCOME_ABSENT ? scan_expected(scanner, "a register")
                                     : outcome == OUTCOME_READ;
}

/* `[s0, s1]` is another way to write `s[0:1]`. */
static enum outcome read_tuple(struct scanner *scanner, struct token *token)
{
    const char *start = scanner->at++;
    enum outcome outcome = read_by_name(scanner, token);
    if (outcome != OUTCOME_READ) {
        scanner->at = start;
        return outcome;
    }
    unsigned count = token->count;
    while (scan_accept(scanner, ',')) {
        struct token member = {0};
        if (!read_member(scanner, &member))
            return OUTCOME_FAILED;
        bool follows = token->count == 1 && member.count == 1 &&
                       member.first == token->first + count && count < MAX_TUPLE &&
                       member.first != REG_AGPR && member.first != REG_VCC &&
                       member.first != REG_TTMP && member.first != REG_M0;
        if (!follows && !scanner->locating)
            return outcome_of(scan_fail(scanner, scan_since(scanner, start),
                                        "a list must hold single, consecutive registers"));
        count += follows;
    }
    if (!scan_expect(scanner, ']'))
        return OUTCOME_FAILED;
    if (count == token->count)
        return OUTCOME_READ;
    set_register(token, token->first, count, token->needs);
    return outcome_of(!reg_is_scalar(token->first) ||
                      check_alignment(scanner, start, token->first, count));
}

enum outcome read_register(struct scanner *scanner, struct token *token)
{
    char c = scan_peek(scanner);
    if (c == 'v' || c == 's') {
        enum outcome outcome = c == 'v' ? read_in_file(scanner, &files[0], scanner->at + 1, token)
                                        : read_in_file(scanner, &files[1], scanner->at + 1, token);
        if (outcome != OUTCOME_ABSENT)
            return outcome;
    }
    return c == '[' ? read_tuple(scanner, token) : read_by_name(scanner, token);
}

/* One to three decimal digits, with no leading zero; or NULL. */
static inline const char *read_plain_index(const char *at, const char *end, unsigned *index)
{
    if (at == end || !char_is_digit(*at))
        return NULL;
    *index = (unsigned)(*at++ - '0');
    if (at == end || !char_is_digit(*at) || !*index)
        return at;
    *index = *index * 10 + (unsigned)(*at++ - '0');
    if (at < end && char_is_digit(*at))
        *index = *index * 10 + (unsigned)(*at++ - '0');
    return at;
}

/* `4` or `[4:5]`, then a comma, a modifier or the end; or NULL. */
static inline const char *read_plain_range(const char *at, const char *end, unsigned *low,
                                           unsigned *high)
{
    bool range = *at == '[';
    at = read_plain_index(at + range, end, low);
    if (!at)
        return NULL;
    *high = *low;
    if (range) {
        at = at < end && *at == ':' ? read_plain_index(at + 1, end, high) : NULL;
        if (!at || at == end || *at != ']')
            return NULL;
        at++;
    }
    bool ends = at == end || *at == ',' || (*at == ' ' && end - at > 1 && char_in_name(at[1]));
    return ends ? at : NULL;
}

void read_plain_registers(struct scanner *scanner, struct statement *statement)
{
    const char *at = scanner->at;
    const char *end = scanner->end;
    const struct spelling *spelling = statement->spelling;
    unsigned index = statement->token_count;
    for (; index < spelling->most_tokens && !spelling->fields[index]; index++) {
        const char *start = at + (at < end && *at == ' ');
        if (end - start < 2 || (*start != 'v' && *start != 's'))
            break;
        unsigned low;
        unsigned high;
        const char *past = read_plain_range(start + 1, end, &low, &high);
        if (!past || high - low >= MAX_TUPLE)
            break;
        struct token *token = &statement->tokens[index];
        unsigned count = high - low + 1;
        if (*start == 'v' && high < VECTOR_FILE_SIZE)
            set_register(token, REG_VGPR + low, count,
                         ACCEPTS_VGPR | (low >= UPPER_VGPRS ? ACCEPTS_UPPER : 0));
        else if (*start == 's' && high < FEWEST_SGPRS && !(low & (alignment_of(count) - 1)))
            set_register(token, REG_SGPR + low, count, ACCEPTS_SCALAR);
        else
            break;
        token->flags = 0;
        token->text = span_between(start, past);
        at = past + (past < end && *past == ',');
    }
    scanner->at = at;
    statement->token_count = index;
}

bool read_address_list(struct scanner *scanner, struct statement *statement, struct token *token)
{
    scanner->at++;
    do {
        scan_peek(scanner);
        const char *start = scanner->at;
        enum outcome outcome = read_register(scanner, token);
        if (outcome == OUTCOME_FAILED)
            return false;
        if (outcome == OUTCOME_ABSENT || !(token->needs & ACCEPTS_VGPR)) {
            scanner->at = start;
            return scan_expected(scanner, "a VGPR");
        }
        if (statement->member_count == MAX_ADDRESS_LIST)
            return scan_fail(scanner, scan_since(scanner, start),
                             "an address list holds at most %d registers", MAX_ADDRESS_LIST);
        statement->members[statement->member_count].first = token->first;
        statement->members[statement->member_count++].count = token->count;
    } while (scan_accept(scanner, ','));
    token->kind = TOKEN_LIST;
    token->needs = ACCEPTS_LIST;
    return scan_expect(scanner, ']');
}
