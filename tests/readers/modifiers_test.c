/* What the readers keep in insn.modifiers, beside the bits that llvm-mc encodes for the same text.
 * The layouts are those of the chapter "Microcode Formats" in AMD's manuals. */
#include <stdlib.h>

#include "model/isa.h"
#include "readers/decoder/decoder.h"
#include "readers/text/characters.h"
#include "tests/support/generators/random.h"
#include "tests/support/process.h"
#include "tests/support/reading.h"

enum {
    VARIANTS = 60, /* Of each pattern, on each processor. */
};

enum layout {
    LAYOUT_DPP,
    LAYOUT_DPP8,
    LAYOUT_SDWA,
    LAYOUT_VOP3,
    LAYOUT_VOP3_DPP,
    LAYOUT_BITOP3,
    LAYOUT_PACKED,
    LAYOUT_MIXED,
    LAYOUT_PAIR,
};

#define CONTROL                                                                                    \
    "{quad_perm:[3,0,1,2]|quad_perm:[1,1,3,0]|row_shl:1|row_shl:15|row_shr:7|row_ror:9|row_mirror" \
    "|row_half_mirror|row_bcast:15|row_bcast:31|wave_shl:1|wave_shr:1|wave_rol:1|wave_ror:1"       \
    "|row_newbcast:3|row_share:0|row_share:13|row_xmask:5} {|row_mask:0xa|row_mask:0} "            \
    "{|bank_mask:1|bank_mask:0xe} {|bound_ctrl:0|bound_ctrl:1} {|||fi:1|fi:0}"
#define SELECT(name)                                                                               \
    "{|" name ":BYTE_0|" name ":BYTE_1|" name ":BYTE_2|" name ":BYTE_3|" name ":WORD_0|" name      \
    ":WORD_1|" name ":DWORD} "
#define RESULT SELECT("dst_sel") "{|dst_unused:UNUSED_PAD|dst_unused:UNUSED_SEXT} "
#define BIT_ "{0|1}"

/* One of the alternatives between braces is chosen. */
static const struct pattern {
    enum layout layout;
    const char *text;
} patterns[] = {
    {LAYOUT_DPP, "v_mov_b32_dpp v1, v2 " CONTROL},
    {LAYOUT_DPP, "v_add_f32 v1, {v2|v2|-v2}, {v3|v3|abs(v3)} " CONTROL},
    {LAYOUT_DPP8, "v_xor_b32 v1, v2, v3 dpp8:[{0|7},{1|6},2,{3|4},4,{5|0},6,{7|1}] {|fi:0|fi:1}"},
    {LAYOUT_SDWA, "v_mov_b32_sdwa v1, {v2|sext(v2)} {|clamp} " RESULT SELECT("src0_sel")},
    {LAYOUT_SDWA, "v_or_b32_sdwa v1, {v2|sext(v2)}, {v3|sext(v3)} " RESULT SELECT("src0_sel")
                      SELECT("src1_sel")},
    {LAYOUT_SDWA, "v_mul_f32_sdwa v1, {v2|-v2}, {v3|v3|abs(v3)} {|clamp} {||mul:2} " RESULT},
    {LAYOUT_VOP3, "v_mad_u32_u24 v1, v2, v3, v4 {|clamp}"},
    {LAYOUT_VOP3, "v_add_f32_e64 v1, {v2|v2|neg(1.0)}, {v3|v3|abs(v3)} {|clamp} "
                  "{|mul:1|div:1|mul:4|div:2}"},
    {LAYOUT_VOP3, "v_ldexp_f32 v1, v2, {v3|sext(v3)}"},
    {LAYOUT_VOP3,
     "v_mad_u32_u16 v1, v2, v3, v4 {|op_sel:[1,0,0,0]|op_sel:[0,1,0,0]|op_sel:[1,1,0,0]} {|clamp}"},
    {LAYOUT_VOP3, "v_mad_u16 v1, v2, v3, v4 op_sel:[" BIT_ "," BIT_ "," BIT_ "," BIT_ "] {|clamp}"},
    {LAYOUT_VOP3, "v_permlane{|x}16_b32 v1, v2, s3, s4 op_sel:[" BIT_ "," BIT_ "]"},
    {LAYOUT_VOP3, "v_permlane16_swap_b32_e64 v1, v2 {|bound_ctrl:0|bound_ctrl:1} {|fi:0|fi:1}"},
    {LAYOUT_VOP3_DPP, "v_mad_u32_u24_e64_dpp v1, v2, v3, v4 {|clamp} " CONTROL},
    {LAYOUT_BITOP3, "v_bitop3_b32 v1, v2, v3, v4 {|bitop3:0x96|bitop3:1|bitop3:0xe8|bitop3:255}"},
    {LAYOUT_PACKED, "v_pk_add_u16 v1, v2, v3 {|op_sel:[1,0]|op_sel:[0,1]} "
                    "{|op_sel_hi:[1,1]|op_sel_hi:[1,0]|op_sel_hi:[0,0]} {|clamp}"},
    {LAYOUT_PACKED, "v_pk_fma_f16 v1, v2, v3, v4 {|op_sel_hi:[1,1,1]|op_sel_hi:[1,1,0]} "
                    "{|neg_lo:[0,0,0]|neg_lo:[0,0,1]} {||neg_hi:[1,0,0]}"},
    {LAYOUT_MIXED, "v_fma_mix_f32 v1, v2, v3, v4 {|op_sel_hi:[1,1,1]|op_sel_hi:[0,0,0]}"},
    {LAYOUT_PAIR, "v_dual_mov_b32 v1, v2 :: v_dual_bitop2_b32 v4, v3, v5 {|bitop3:0x14|bitop3:64}"},
};

static const char *variant_of(struct random *random, const char *pattern)
{
    text_buffer text = {0};
    for (struct span rest = span_of(pattern); rest.length;) {
        size_t plain = strcspn(rest.data, "{");
        text_append(test_arena(), &text, (struct span){rest.data, plain});
        if (plain == rest.length)
            break;
        const char *at = rest.data + plain + 1, *end = strchr(at, '}');
        unsigned count = 1;
        for (const char *c = at; c < end; c++)
            count += *c == '|';
        for (unsigned skipped = random_below(random, count); skipped; skipped--)
            at = strchr(at, '|') + 1;
        text_append(test_arena(), &text, (struct span){at, strcspn(at, "|}")});
        rest = span_between(end + 1, span_end(rest));
    }
    return text.items;
}

static unsigned bits_at(const uint8_t *code, unsigned first, unsigned count)
{
    unsigned value = 0;
    for (unsigned i = 0; i < count; i++)
        value |= (code[(first + i) / 8] >> (first + i) % 8 & 1U) << i;
    return value;
}

static void take_dpp(const uint8_t *word, struct alu_modifiers *wanted)
{
    modifier_field_set(wanted, DPP_CTRL, bits_at(word, 8, 9));
    modifier_field_set(wanted, DPP_FETCH_INACTIVE, bits_at(word, 18, 1));
    modifier_field_set(wanted, DPP_BOUND_CTRL, bits_at(word, 19, 1));
    modifier_field_set(wanted, DPP_BANK_MASK, bits_at(word, 24, 4));
    modifier_field_set(wanted, DPP_ROW_MASK, bits_at(word, 28, 4));
    wanted->other |= bits_at(word, 20, 4) != 0;
}

static void take_sdwa(const uint8_t *code, struct alu_modifiers *wanted)
{
    bool is_vop1 = bits_at(code, 25, 7) == 0x3f;
    modifier_field_set(wanted, SDWA_DST_SEL, bits_at(code, 40, 3));
    modifier_field_set(wanted, SDWA_DST_UNUSED, bits_at(code, 43, 2));
    modifier_field_set(wanted, SDWA_SRC0_SEL, bits_at(code, 48, 3));
    modifier_field_set(wanted, SDWA_SRC0_SEXT, bits_at(code, 51, 1));
    modifier_field_set(wanted, SDWA_SRC1_SEL, is_vop1 ? SDWA_DWORD : bits_at(code, 56, 3));
    modifier_field_set(wanted, SDWA_SRC1_SEXT, bits_at(code, 59, 1));
    wanted->clamp = bits_at(code, 45, 1);
    wanted->other = bits_at(code, 46, 2) || bits_at(code, 52, 2) || bits_at(code, 60, 2);
}

static struct alu_modifiers encoded(enum layout layout, const uint8_t *code)
{
    struct alu_modifiers wanted = {0};
    unsigned absolute = bits_at(code, 8, 3), omod = bits_at(code, 59, 2),
             neg = bits_at(code, 61, 3);
    switch (layout) {
    case LAYOUT_DPP:
        take_dpp(code + 4, &wanted);
        return wanted;
    case LAYOUT_DPP8:
        modifier_field_set(&wanted, DPP_IS_DPP8, 1);
        modifier_field_set(&wanted, DPP_SELECTS, bits_at(code, 40, 24));
        modifier_field_set(&wanted, DPP_FETCH_INACTIVE, code[0] == 0xea);
        return wanted;
    case LAYOUT_SDWA:
        take_sdwa(code, &wanted);
        return wanted;
    case LAYOUT_BITOP3:
        modifier_field_set(&wanted, PLAIN_BITOP3, omod << 6 | absolute << 3 | neg);
        return wanted;
    case LAYOUT_PAIR:
        modifier_field_set(&wanted, PLAIN_BITOP3, code[10]);
        modifier_field_set(
            &wanted, PLAIN_Y_MNEMONIC,
            (unsigned)(isa_find_mnemonic("v_dual_bitop2_b32", UINT32_MAX) - isa_mnemonics));
        return wanted;
    case LAYOUT_PACKED:
    case LAYOUT_MIXED:
        wanted.op_sel = bits_at(code, 11, 3);
        wanted.other = absolute || neg ||
                       (omod | bits_at(code, 14, 1) << 2) != (layout == LAYOUT_PACKED ? 7 : 0);
        break;
    default:
        wanted.op_sel = bits_at(code, 11, 4);
        wanted.other = absolute || omod || neg;
    }
    wanted.clamp = bits_at(code, 15, 1);
    if (layout == LAYOUT_VOP3_DPP)
        take_dpp(code + 8, &wanted);
    return wanted;
}

/* The bytes that llvm-mc's listing has after the label; none if it refused the line. */
static size_t encoding_after(const char *listing, unsigned label, uint8_t *code)
{
    const char *at = strchr(strstr(listing, test_printf("line%u:", label)), '\n');
    if (at[1] != '\t')
        return 0;
    size_t size = 0;
    for (char *next = strstr(at, "encoding: [") + strlen("encoding: "); *next != ']';)
        code[size++] = (uint8_t)strtoul(next + 1, &next, 16);
    return size;
}

static void expect_modifiers(const struct insn *insn, struct alu_modifiers wanted, const char *what)
{
    struct alu_modifiers got = insn->modifiers;
    cr_expect(insn_has_modifiers(insn) && got.clamp == wanted.clamp && got.other == wanted.other &&
                  got.op_sel == wanted.op_sel && got.controls == wanted.controls,
              "%s: clamp %u other %u op_sel %x controls %x, but encoded %u %u %x %x", what,
              got.clamp, got.other, got.op_sel, got.controls, wanted.clamp, wanted.other,
              wanted.op_sel, wanted.controls);
}

static void compare_on(const char *processor, unsigned *compared)
{
    struct random random = {1};
    const char *lines[COUNT_OF(patterns) * VARIANTS];
    text_buffer source = {0};
    for (unsigned i = 0; i < COUNT_OF(lines); i++) {
        lines[i] = variant_of(&random, patterns[i / VARIANTS].text);
        text_printf(test_arena(), &source, "line%u:\n%s\n", i, lines[i]);
    }
    struct outcome assembled = run_command((struct command){
        .argv = STRINGS(LLVM("llvm-mc"), "-triple=amdgcn", "-show-encoding",
                        test_printf("-mcpu=%s", processor), scratch_file("in.s", source.items))});
    const struct target *target = options_for(processor).target;
    struct syntax *syntax = syntax_new(test_arena(), target->processor, NULL);
    struct decoder *decoder = decoder_new(&test_decoder_command, NULL);
    for (unsigned i = 0; i < COUNT_OF(lines); i++) {
        uint8_t code[16] = {0};
        size_t size = encoding_after(assembled.out, i, code);
        if (!size)
            continue;
        compared[i / VARIANTS]++;
        struct alu_modifiers wanted = encoded(patterns[i / VARIANTS].layout, code);
        const char *what = test_printf("%s on %s", lines[i], processor);
        struct parsed_insn parsed;
        struct syntax_error error;
        cr_assert(syntax_parse(syntax, span_of(lines[i]), &parsed, &error), "%s", what);
        expect_modifiers(&parsed.insn, wanted, what);
        struct decoding decoding =
            decoder_run(decoder, test_arena(), target, (struct span){(const char *)code, size});
        cr_assert_eq(decoding.insns.count, 1, "%s: %s", what, decoding.message);
        expect_modifiers(&decoding.insns.items[0]->insn, wanted, test_printf("decoded %s", what));
    }
    decoder_free(decoder);
}

Test(modifiers, text_and_machine_code_give_what_llvm_encodes)
{
    require_program(LLVM("llvm-mc"));
    require_program(WAVELINT_BINARY "-decode");
    unsigned compared[COUNT_OF(patterns)] = {0};
    for (const char *const *processor =
             STRINGS("gfx803", "gfx900", "gfx950", "gfx1030", "gfx1100", "gfx1201", "gfx1250");
         *processor; processor++)
        compare_on(*processor, compared);
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        cr_expect_geq(compared[i], VARIANTS / 2, "%s", patterns[i].text);
}

Test(modifiers, share_no_form_with_an_immediate)
{
    const uint32_t fields = GROUP_OFFSET | GROUP_OFFSET_PAIR | GROUP_WAIT_DIRECT;
    for (unsigned m = 0; m < isa_mnemonic_count; m++) {
        for (unsigned c = 0; c < isa_mnemonics[m].choice_count; c++) {
            const struct isa_form *form =
                &isa_forms[isa_choices[isa_mnemonics[m].choices + c].form];
            if (!insn_has_modifiers(&(struct insn){.traits = form->traits}))
                continue;
            bool has_field = form->allowed & fields;
            for (unsigned i = 0; i < form->explicit_count; i++)
                has_field |= isa_slot(form, i)->value >= VALUE_IMMEDIATE16 &&
                             isa_slot(form, i)->value < VALUE_IGNORED;
            cr_expect(!has_field, "%s", isa_mnemonics[m].name);
        }
    }
}
