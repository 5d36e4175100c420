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
    EFFECT_CONTROL,   /* The value, plus `base`, is that of `control`. */
    EFFECT_OTHER,     /* Any value but `base` changes the result, in a way that is not kept. */
};

struct modifier {
    const char *name;
    uint8_t length, shape;
    uint16_t families;
    uint32_t group;
    uint16_t argument;
    uint8_t effect, shift, control;
    int16_t base;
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
#define BITS(text, in, ...) ROW(text, SHAPE_BITS, in, GFX_ALL, __VA_ARGS__)
#define SETS(name) .effect = EFFECT_CONTROL, .control = CONTROL_##name
#define CONTROL(text, in, on, most, name)                                                          \
    ROW(text, SHAPE_NUMBER, in, on, .argument = (most), SETS(name))
#define DPP16(text, form, on, most, start)                                                         \
    ROW(text, form, GROUP_DPP16, on, .argument = (most), SETS(DPP), .base = (start))
#define OTHER(text, in, most, neutral)                                                             \
    ROW(text, SHAPE_NUMBER, in, GFX_ALL, .argument = (most), .effect = EFFECT_OTHER,               \
        .base = (neutral))
#define CHOICE(text, in, on, start, names, ...)                                                    \
    ROW(text, SHAPE_CHOICE, in, on, .prefix = (start), .words = (names), __VA_ARGS__)

enum {
    WITH_GLC = (GFX6_TO_9 & ~GFX942_UP) | GFX10 | GFX11,
    WITH_WAVE_DPP = GFX8 | GFX9,
};

static const char selections[] = "BYTE_0 BYTE_1 BYTE_2 BYTE_3 WORD_0 WORD_1 DWORD";
static const char matrix_formats[] = "FP8 BF8 FP6 BF6 FP4";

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
    POLICY("scale_offset", GFX125, 7),
    FLAG("nv", GROUP_POLICY, GFX125),
    BITS("op_sel", GROUP_OP_SEL, SETS(OP_SEL)),
    BITS("op_sel_hi", GROUP_PACKED, SETS(OP_SEL_HI)),
    BITS("neg_lo", GROUP_PACKED, .effect = EFFECT_OTHER),
    BITS("neg_hi", GROUP_PACKED, .effect = EFFECT_OTHER),
    ROW("clamp", SHAPE_FLAG, GROUP_CLAMP, GFX_ALL, SETS(CLAMP)),
    OTHER("mul", GROUP_OMOD, 4, 1),
    OTHER("div", GROUP_OMOD, 2, 1),
    FLAG("idxen", GROUP_IDXEN, GFX_ALL),
    FLAG("addr64", GROUP_ADDR64, GFX6 | GFX7),
    FLAG("lds", GROUP_LDS, GFX_ALL),
    FLAG("gds", GROUP_GDS, GFX_ALL),
    ROW("inst_offset", SHAPE_OFFSET, GROUP_OFFSET, GFX_ALL, .effect = EFFECT_IMMEDIATE),
    FLAG("tfe", GROUP_TFE, GFX_ALL),

    CHOICE("dst_sel", GROUP_SDWA, GFX_ALL, "", selections, SETS(DST_SEL)),
    CHOICE("dst_unused", GROUP_SDWA, GFX_ALL, "unused_", "PAD SEXT PRESERVE", SETS(DST_UNUSED)),
    CHOICE("src0_sel", GROUP_SDWA, GFX_ALL, "", selections, SETS(SRC0_SEL)),
    CHOICE("src1_sel", GROUP_SDWA, GFX_ALL, "", selections, SETS(SRC1_SEL)),

    DPP16("quad_perm", SHAPE_LANES, GFX_ALL, 4, DPP_QUAD_PERM),
    ROW("dpp8", SHAPE_LANES, GROUP_DPP8, GFX10_UP, .argument = 8, SETS(DPP)),
    CONTROL("row_mask", GROUP_DPP_MASKS, GFX_ALL, 15, ROW_MASK),
    CONTROL("bank_mask", GROUP_DPP_MASKS, GFX_ALL, 15, BANK_MASK),
    CONTROL("bound_ctrl", GROUP_DPP_MASKS, GFX_ALL, 1, BOUND_CTRL),
    CONTROL("fi", GROUP_FI, GFX950 | GFX10_UP, 1, FI),
    DPP16("row_shl", SHAPE_NUMBER, GFX_ALL, 15, DPP_ROW_SHL),
    DPP16("row_shr", SHAPE_NUMBER, GFX_ALL, 15, DPP_ROW_SHR),
    DPP16("row_ror", SHAPE_NUMBER, GFX_ALL, 15, DPP_ROW_ROR),
    DPP16("row_mirror", SHAPE_FLAG, GFX_ALL, 0, DPP_ROW_MIRROR),
    DPP16("row_half_mirror", SHAPE_FLAG, GFX_ALL, 0, DPP_ROW_HALF_MIRROR),
    DPP16("row_bcast", SHAPE_NUMBER, WITH_WAVE_DPP, 31, DPP_ROW_BCAST15),
    DPP16("wave_shl", SHAPE_NUMBER, WITH_WAVE_DPP, 1, DPP_WAVE_SHL1),
    DPP16("wave_shr", SHAPE_NUMBER, WITH_WAVE_DPP, 1, DPP_WAVE_SHR1),
    DPP16("wave_rol", SHAPE_NUMBER, WITH_WAVE_DPP, 1, DPP_WAVE_ROL1),
    DPP16("wave_ror", SHAPE_NUMBER, WITH_WAVE_DPP, 1, DPP_WAVE_ROR1),
    DPP16("row_newbcast", SHAPE_NUMBER, GFX90A_UP, 15, DPP_ROW_SHARE),
    DPP16("row_share", SHAPE_NUMBER, GFX10_UP, 15, DPP_ROW_SHARE),
    DPP16("row_xmask", SHAPE_NUMBER, GFX10_UP, 15, DPP_ROW_XMASK),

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

    ROW("done", SHAPE_FLAG, GROUP_EXPORT, GFX_ALL, .effect = EFFECT_POLICY, .shift = 5),
    FLAG("compr", GROUP_EXPORT, GFX6_TO_9 | GFX10),
    FLAG("vm", GROUP_EXPORT, GFX6_TO_9 | GFX10),
    FLAG("row_en", GROUP_ROW, GFX11 | GFX12),
    ROW("high", SHAPE_FLAG, GROUP_INTERP, GFX8 | GFX9 | GFX10, .effect = EFFECT_OTHER),
    FIELD("wait_exp", GROUP_INTERP, GFX11 | GFX12, 7, 0),
    FIELD("wait_vdst", GROUP_WAIT_DIRECT, GFX11, 15, 0),
    FIELD("wait_va_vdst", GROUP_WAIT_DIRECT, GFX12, 15, 0),
    FIELD("wait_vm_vsrc", GROUP_WAIT_DIRECT, GFX12, 1, 4),

    FIELD("cbsz", GROUP_MFMA, GFX_ALL, 7, 0),
    FIELD("abid", GROUP_MFMA, GFX_ALL, 15, MFMA_ABID_SHIFT),
    NUMBER("blgp", GROUP_MFMA, GFX_ALL, 7),
    BITS("neg", GROUP_MFMA, .effect = EFFECT_NONE),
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
    OTHER("byte_sel", GROUP_BYTE_SEL, 3, 0),
    CONTROL("bitop3", GROUP_BITOP3, GFX_ALL, 255, BITOP3),
    OTHER("scale_sel", GROUP_SCALE_SEL, 15, 0),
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

/* Packs the elements from bit 0, each into as many bits as `most` has. */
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
        *value |= element << __builtin_popcount(most) * count++;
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

static uint32_t control_value(const struct scanner *scanner, const struct modifier *row,
                              int64_t value)
{
    /* Before gfx11, `bound_ctrl:0` is an older way to set the bit. */
    if (row->control == CONTROL_BOUND_CTRL && !scan_on(scanner, GFX11 | GFX12))
        return 1;
    if (row->base == DPP_ROW_BCAST15)
        return value == 31 ? DPP_ROW_BCAST31 : DPP_ROW_BCAST15;
    bool has_one_value = row->shape == SHAPE_FLAG || row->argument == 1;
    return row->base && has_one_value ? (uint32_t)row->base : (uint32_t)(row->base + value);
}

static void apply(const struct scanner *scanner, struct statement *statement,
                  const struct modifier *row, int64_t value)
{
    struct modifiers *modifiers = &statement->modifiers;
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
    case EFFECT_CONTROL:
        modifiers->given |= 1U << row->control;
        statement->controls[row->control] = control_value(scanner, row, value);
        break;
    case EFFECT_OTHER:
        modifiers->other |= value != row->base;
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
        apply(scanner, statement, row, value);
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
