/* Modifiers: `glc`, `noglc`, `offset:16`, `op_sel:[0,1]`. Names, ranges and targets are those of
 * LLVM's AMDGPUModifierSyntax, and for gfx1250 those that llvm-mc accepts. */
#include "readers/syntax/statement.h"

enum shape {
    SHAPE_FLAG,
    SHAPE_NUMBER, /* From zero to `argument`. */
    SHAPE_OFFSET,
    SHAPE_BITS,   /* A list of zeros and ones. */
    SHAPE_LANES,  /* A list of `argument` lane numbers. */
    SHAPE_CHOICE, /* One of `words`, after an optional `prefix`; or its index. */
    SHAPE_FORMAT,
    SHAPE_HINT,
};

enum effect {
    EFFECT_NONE,
    EFFECT_IMMEDIATE, /* The value, shifted left by `shift`, joins the immediate... */
    EFFECT_POLICY,    /* ...or the policy. A flag's value is 1. */
    EFFECT_OP_SEL,
    EFFECT_DST_SEL,
    EFFECT_DST_UNUSED,
};

struct modifier {
    const char *name;
    uint8_t length, shape;
    uint16_t families;
    uint32_t group;
    uint16_t argument;
    uint8_t effect, shift;
    const char *prefix, *words;
};

#define ROW(text, form, in, on, ...)                                                               \
    {.name = (text),                                                                               \
     .length = sizeof(text) - 1,                                                                   \
     .shape = (form),                                                                              \
     .families = (on),                                                                             \
     .group = (in),                                                                                \
     __VA_ARGS__}
#define FLAG(text, in, on) ROW(text, SHAPE_FLAG, in, on, .effect = EFFECT_NONE)
#define POLICY(text, on, bit)                                                                      \
    ROW(text, SHAPE_FLAG, GROUP_POLICY, on, .effect = EFFECT_POLICY, .shift = (bit))
#define NUMBER(text, in, on, most) ROW(text, SHAPE_NUMBER, in, on, .argument = (most))
#define FIELD(text, in, on, most, at)                                                              \
    ROW(text, SHAPE_NUMBER, in, on, .argument = (most), .effect = EFFECT_IMMEDIATE, .shift = (at))
#define BITS(text, in) ROW(text, SHAPE_BITS, in, GFX_ALL, .effect = EFFECT_NONE)
#define CHOICE(text, in, on, start, names, ...)                                                    \
    ROW(text, SHAPE_CHOICE, in, on, .prefix = (start), .words = (names), __VA_ARGS__)

enum {
    WITH_GLC = (GFX6_TO_9 & ~GFX942_UP) | GFX10 | GFX11,
    WITH_WAVE_DPP = GFX8 | GFX9,
};

static const char selections[] = "BYTE_0 BYTE_1 BYTE_2 BYTE_3 WORD_0 WORD_1 DWORD";
static const char matrix_formats[] = "FP8 BF8 FP6 BF6 FP4";
enum {
    SELECT_BYTE_0 = 0,
    SELECT_WORD_0 = 4,
    SELECT_DWORD = 6,
    UNUSED_PRESERVE = 2
};

/* The commonest come first. */
static const struct modifier modifier_table[] = {
    ROW("offset", SHAPE_OFFSET, GROUP_OFFSET, GFX_ALL, .effect = EFFECT_IMMEDIATE),
    FLAG("offen", GROUP_OFFEN, GFX_ALL),
    FIELD("offset0", GROUP_OFFSET_PAIR, GFX_ALL, 255, 0),
    FIELD("offset1", GROUP_OFFSET_PAIR, GFX_ALL, 255, 8),
    POLICY("glc", WITH_GLC, 0),
    POLICY("slc", WITH_GLC, 1),
    POLICY("dlc", GFX10 | GFX11, 2),
    POLICY("scc", GFX90A, 4),
    POLICY("sc0", GFX942_UP, 0),
    POLICY("nt", GFX942_UP, 1),
    POLICY("sc1", GFX942_UP, 4),
    /* Scalar memory keeps the old names there. */
    ROW("glc", SHAPE_FLAG, GROUP_POLICY | GROUP_SCALAR, GFX942_UP, .effect = EFFECT_POLICY),
    ROW("th", SHAPE_HINT, GROUP_POLICY, GFX12, .effect = EFFECT_POLICY),
    CHOICE("scope", GROUP_POLICY, GFX12, "scope_", "CU SE DEV SYS", .effect = EFFECT_POLICY,
           .shift = 3),
    FLAG("scale_offset", GROUP_POLICY, GFX125),
    FLAG("nv", GROUP_POLICY, GFX125),
    ROW("op_sel", SHAPE_BITS, GROUP_OP_SEL, GFX_ALL, .effect = EFFECT_OP_SEL),
    BITS("op_sel_hi", GROUP_PACKED),
    BITS("neg_lo", GROUP_PACKED),
    BITS("neg_hi", GROUP_PACKED),
    FLAG("clamp", GROUP_CLAMP, GFX_ALL),
    NUMBER("mul", GROUP_OMOD, GFX_ALL, 4),
    NUMBER("div", GROUP_OMOD, GFX_ALL, 2),
    FLAG("idxen", GROUP_IDXEN, GFX_ALL),
    FLAG("addr64", GROUP_ADDR64, GFX6 | GFX7),
    FLAG("lds", GROUP_LDS, GFX_ALL),
    FLAG("gds", GROUP_GDS, GFX_ALL),
    ROW("inst_offset", SHAPE_OFFSET, GROUP_OFFSET, GFX_ALL, .effect = EFFECT_IMMEDIATE),
    FLAG("tfe", GROUP_TFE, GFX_ALL),

    CHOICE("dst_sel", GROUP_SDWA, GFX_ALL, "", selections, .effect = EFFECT_DST_SEL),
    CHOICE("dst_unused", GROUP_SDWA, GFX_ALL, "unused_", "PAD SEXT PRESERVE",
           .effect = EFFECT_DST_UNUSED),
    CHOICE("src0_sel", GROUP_SDWA, GFX_ALL, "", selections, .effect = EFFECT_NONE),
    CHOICE("src1_sel", GROUP_SDWA, GFX_ALL, "", selections, .effect = EFFECT_NONE),

    ROW("quad_perm", SHAPE_LANES, GROUP_DPP16, GFX_ALL, .argument = 4),
    ROW("dpp8", SHAPE_LANES, GROUP_DPP8, GFX10_UP, .argument = 8),
    NUMBER("row_mask", GROUP_DPP_MASKS, GFX_ALL, 15),
    NUMBER("bank_mask", GROUP_DPP_MASKS, GFX_ALL, 15),
    NUMBER("bound_ctrl", GROUP_DPP_MASKS, GFX_ALL, 1),
    NUMBER("fi", GROUP_FI, GFX950 | GFX10_UP, 1),
    NUMBER("row_shl", GROUP_DPP16, GFX_ALL, 15),
    NUMBER("row_shr", GROUP_DPP16, GFX_ALL, 15),
    NUMBER("row_ror", GROUP_DPP16, GFX_ALL, 15),
    FLAG("row_mirror", GROUP_DPP16, GFX_ALL),
    FLAG("row_half_mirror", GROUP_DPP16, GFX_ALL),
    NUMBER("row_bcast", GROUP_DPP16, WITH_WAVE_DPP, 31),
    NUMBER("wave_shl", GROUP_DPP16, WITH_WAVE_DPP, 1),
    NUMBER("wave_shr", GROUP_DPP16, WITH_WAVE_DPP, 1),
    NUMBER("wave_rol", GROUP_DPP16, WITH_WAVE_DPP, 1),
    NUMBER("wave_ror", GROUP_DPP16, WITH_WAVE_DPP, 1),
    NUMBER("row_newbcast", GROUP_DPP16, GFX90A_UP, 15),
    NUMBER("row_share", GROUP_DPP16, GFX10_UP, 15),
    NUMBER("row_xmask", GROUP_DPP16, GFX10_UP, 15),

    NUMBER("dmask", GROUP_IMAGE, GFX_ALL, 15),
    CHOICE("dim", GROUP_IMAGE, GFX10_UP, "sq_rsrc_img_",
           "1D 2D 3D CUBE 1D_ARRAY 2D_ARRAY 2D_MSAA 2D_MSAA_ARRAY", .effect = EFFECT_NONE),
    FLAG("unorm", GROUP_IMAGE, GFX_ALL),
    FLAG("da", GROUP_IMAGE, GFX6_TO_9),
    FLAG("r128", GROUP_IMAGE, GFX_ALL),
    FLAG("a16", GROUP_IMAGE, GFX9 | GFX10_UP),
    FLAG("lwe", GROUP_IMAGE, GFX_ALL),
    FLAG("d16", GROUP_IMAGE, GFX_ALL),
    ROW("format", SHAPE_FORMAT, GROUP_FORMAT, GFX_ALL, .effect = EFFECT_NONE),
    NUMBER("dfmt", GROUP_FORMAT, GFX6_TO_9, 15),
    NUMBER("nfmt", GROUP_FORMAT, GFX6_TO_9, 7),

    FLAG("done", GROUP_EXPORT, GFX_ALL),
    FLAG("compr", GROUP_EXPORT, GFX6_TO_9 | GFX10),
    FLAG("vm", GROUP_EXPORT, GFX6_TO_9 | GFX10),
    FLAG("row_en", GROUP_ROW, GFX11 | GFX12),
    FLAG("high", GROUP_INTERP, GFX8 | GFX9 | GFX10),
    FIELD("wait_exp", GROUP_INTERP, GFX11 | GFX12, 7, 0),
    FIELD("wait_vdst", GROUP_WAIT_DIRECT, GFX11, 15, 0),
    FIELD("wait_va_vdst", GROUP_WAIT_DIRECT, GFX12, 15, 0),
    FIELD("wait_vm_vsrc", GROUP_WAIT_DIRECT, GFX12, 1, 4),

    NUMBER("cbsz", GROUP_MFMA, GFX_ALL, 7),
    NUMBER("abid", GROUP_MFMA, GFX_ALL, 15),
    NUMBER("blgp", GROUP_MFMA, GFX_ALL, 7),
    BITS("neg", GROUP_MFMA),
    NUMBER("index_key", GROUP_WMMA, GFX12, 3),
    CHOICE("matrix_a_fmt", GROUP_WMMA, GFX125, "matrix_fmt_", matrix_formats,
           .effect = EFFECT_NONE),
    CHOICE("matrix_b_fmt", GROUP_WMMA, GFX125, "matrix_fmt_", matrix_formats,
           .effect = EFFECT_NONE),
    CHOICE("matrix_a_scale", GROUP_WMMA, GFX125, "matrix_scale_", "ROW0 ROW1",
           .effect = EFFECT_NONE),
    CHOICE("matrix_b_scale", GROUP_WMMA, GFX125, "matrix_scale_", "ROW0 ROW1",
           .effect = EFFECT_NONE),
    CHOICE("matrix_a_scale_fmt", GROUP_WMMA, GFX125, "matrix_scale_fmt_", "E8 E5M3 E4M3",
           .effect = EFFECT_NONE),
    CHOICE("matrix_b_scale_fmt", GROUP_WMMA, GFX125, "matrix_scale_fmt_", "E8 E5M3 E4M3",
           .effect = EFFECT_NONE),
    FLAG("matrix_a_reuse", GROUP_WMMA, GFX125),
    FLAG("matrix_b_reuse", GROUP_WMMA, GFX125),
    NUMBER("byte_sel", GROUP_BYTE_SEL, GFX_ALL, 3),
    NUMBER("bitop3", GROUP_BITOP3, GFX_ALL, 255),
    NUMBER("scale_sel", GROUP_SCALE_SEL, GFX_ALL, 15),
};

_Static_assert(COUNT_OF(modifier_table) <= 8 * sizeof((struct modifiers *)NULL)->seen,
               "each row needs a bit in `seen`");

/* Prefers the row for this processor, where a name has several. */
static const struct modifier *find_modifier(const struct scanner *scanner, struct span name)
{
    const struct modifier *found = NULL;
    for (size_t i = 0; i < COUNT_OF(modifier_table); i++) {
        const struct modifier *row = &modifier_table[i];
        if (row->length != name.length || !span_starts_with_word(name, row->name))
            continue;
        found = row;
        if (scan_on(scanner, row->families))
            break;
    }
    return found;
}

/* Element i becomes bit i of the value where `most` is 1. */
static bool read_list(struct scanner *scanner, unsigned shortest, unsigned longest, unsigned most,
                      int64_t *value)
{
    if (!scan_expect(scanner, '['))
        return false;
    *value = 0;
    unsigned count = 0;
    do {
        int64_t element;
        if (!scan_integer(scanner, "an element", 0, most, &element))
            return false;
        *value |= element << count++;
    } while (count < longest && scan_accept(scanner, ','));
    return scan_expect(scanner, count < shortest ? ',' : ']');
}

/* Passes over arguments up to `closer`, where they bear on no check. */
static bool skip_arguments(struct scanner *scanner, char closer)
{
    struct expression argument;
    do {
        if (!scan_expression(scanner, false, &argument))
            return false;
    } while (scan_accept(scanner, ','));
    return scan_expect(scanner, closer);
}

static bool read_offset(struct scanner *scanner, int64_t *value)
{
    enum {
        WIDEST = 1 << 23
    }; /* gfx12's 24 bits */
    *value = 0;
    if (!char_is_digit(scan_peek(scanner)) && scan_accept_call(scanner, "swizzle"))
        return skip_arguments(scanner, ')');
    return scan_integer(scanner, "the offset", -WIDEST, WIDEST - 1, value);
}

static bool read_choice(struct scanner *scanner, const struct modifier *row, int64_t *value)
{
    struct span name = scan_peek_name(scanner);
    if (span_starts_with_word(name, row->prefix))
        name = span_between(name.data + strlen(row->prefix), span_end(name));
    *value = word_index(row->words, name);
    if (*value >= 0) {
        scanner->at = span_end(name);
        return true;
    }
    int64_t last = 0;
    for (const char *at = row->words; *at; at++)
        last += *at == ' ';
    if (scan_integer(scanner, row->name, 0, last, value))
        return true;
    scanner->at = name.data;
    return scan_choice(scanner, row->words, value);
}

/* gfx12's temporal hints. */
static bool read_hint(struct scanner *scanner, int64_t *value)
{
    static const struct {
        const char *prefix, *words;
    } kinds[] = {
        {"th_load_", "RT NT HT LU NT_RT RT_NT NT_HT"},
        {"th_store_", "RT NT HT WB NT_RT RT_NT NT_HT NT_WB"},
        {"th_load_", "- - - BYPASS"},
        {"th_store_", "- - - BYPASS"},
        {"th_atomic_", "RT RETURN NT NT_RETURN CASCADE_RT - CASCADE_NT"},
        {"th_atomic_", "- RT_RETURN"},
        {"th_", "DEFAULT"},
    };
    struct span name = scan_peek_name(scanner);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (!span_starts_with_word(name, kinds[i].prefix))
            continue;
        *value = word_index(kinds[i].words,
                            span_between(name.data + strlen(kinds[i].prefix), span_end(name)));
        if (*value >= 0) {
            scanner->at = span_end(name);
            return true;
        }
    }
    return scan_expected(scanner, "a hint such as TH_LOAD_NT, TH_STORE_NT or TH_ATOMIC_RETURN");
}

static bool read_value(struct scanner *scanner, const struct modifier *row, int64_t *value)
{
    switch (row->shape) {
    case SHAPE_OFFSET:
        return read_offset(scanner, value);
    case SHAPE_BITS:
        return read_list(scanner, 1, 4, 1, value);
    case SHAPE_LANES:
        return read_list(scanner, row->argument, row->argument, row->argument - 1, value);
    case SHAPE_CHOICE:
        return read_choice(scanner, row, value);
    case SHAPE_FORMAT:
        return scan_accept(scanner, '[') ? skip_arguments(scanner, ']')
                                         : scan_integer(scanner, row->name, 0, 127, value);
    case SHAPE_HINT:
        return read_hint(scanner, value);
    default:
        return scan_integer(scanner, row->name, 0, row->argument, value);
    }
}

static void apply(struct modifiers *modifiers, const struct modifier *row, int64_t value)
{
    modifiers->groups |= row->group;
    switch (row->effect) {
    case EFFECT_IMMEDIATE:
        modifiers->immediate |= (int32_t)(value * (1 << row->shift));
        break;
    case EFFECT_POLICY:
        modifiers->policy |= value << row->shift;
        if (modifiers->policy & POLICY_GLC)
            modifiers->groups |= GROUP_RETURN;
        break;
    case EFFECT_OP_SEL:
        modifiers->op_sel = value;
        break;
    case EFFECT_DST_SEL:
        modifiers->selects_part = value != SELECT_DWORD;
        modifiers->selects_low_part = value == SELECT_BYTE_0 || value == SELECT_WORD_0;
        break;
    case EFFECT_DST_UNUSED:
        modifiers->clears_rest = value != UNUSED_PRESERVE;
        break;
    default:
        break;
    }
}

static bool check_usable(struct scanner *scanner, const struct statement *statement,
                         const struct modifier *row, struct span name)
{
    if (!scan_on(scanner, row->families))
        return scan_fail(scanner, name, "%s has no modifier `%s`", scanner->processor->name,
                         row->name);
    if (row->group & ~statement->spelling->allowed)
        return scan_fail(scanner, name, "`%s` does not take `%s` on %s",
                         isa_mnemonic_name(statement->spelling->mnemonic), row->name,
                         scanner->processor->name);
    if (bits_test(statement->modifiers.seen, (uint32_t)(row - modifier_table)))
        return scan_fail(scanner, name, "`%s` is given twice", row->name);
    return true;
}

enum outcome read_modifier(struct scanner *scanner, struct statement *statement)
{
    const struct spelling *spelling = statement->spelling;
    struct span name = scan_peek_name(scanner);
    bool valued = scan_after(scanner, span_end(name)) == ':';
    const struct modifier *row = find_modifier(scanner, name);
    bool denied = !row && span_starts_with_word(name, "no");
    if (denied)
        row = find_modifier(scanner, span_between(name.data + 2, span_end(name)));
    if (!row || (denied && row->shape != SHAPE_FLAG))
        return OUTCOME_ABSENT;
    /* In an operand's place, a name that could be no modifier there is a symbol. */
    if (statement->token_count < spelling->most_tokens &&
        (row->shape == SHAPE_FLAG ? !(row->group & spelling->allowed) : !valued))
        return OUTCOME_ABSENT;
    if (statement->token_count < spelling->most_tokens && !valued && span_has_capital(name)) {
        if (scanner->capitals_are_symbols)
            return OUTCOME_ABSENT;
        scanner->met_capitals = true;
    }
    if (!check_usable(scanner, statement, row, name))
        return OUTCOME_FAILED;

    bits_set(statement->modifiers.seen, (uint32_t)(row - modifier_table));
    scanner->at = span_end(name);
    int64_t value = 1;
    if (row->shape != SHAPE_FLAG &&
        !(scan_expect(scanner, ':') && read_value(scanner, row, &value)))
        return OUTCOME_FAILED;
    if (!denied)
        apply(&statement->modifiers, row, value);
    else if (row->group == GROUP_CLAMP) /* `noclamp` still picks an encoding that has the bit. */
        statement->modifiers.groups |= GROUP_CLAMP;
    return OUTCOME_READ;
}

const char *modifier_name(const struct scanner *scanner, const struct modifiers *modifiers,
                          uint32_t groups)
{
    if (groups == GROUP_RETURN)
        return scan_on(scanner, GFX12)       ? "th:TH_ATOMIC_RETURN"
               : scan_on(scanner, GFX942_UP) ? "sc0"
                                             : "glc";
    const char *name = NULL;
    for (uint32_t i = 0; i < COUNT_OF(modifier_table); i++)
        if (modifier_table[i].group & groups && (!name || bits_test(modifiers->seen, i)))
            name = modifier_table[i].name;
    return name;
}
