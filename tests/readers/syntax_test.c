#include <criterion/criterion.h>
#include <stdlib.h>

#include "model/isa.h"
#include "readers/syntax/syntax.h"
#include "tests/support/generators/random.h"
#include "tests/support/process.h"

#define EACH(row, rows) for (size_t row = 0; (row) < COUNT_OF(rows); (row)++)

static const struct processor *processor_named(const char *name)
{
    for (unsigned i = 0; i < processor_count; i++)
        if (!strcmp(processors[i].name, name))
            return &processors[i];
    cr_assert_fail("no processor %s", name);
    return NULL;
}

static bool look_up(void *self, struct span name, struct span variant, int64_t *value)
{
    (void)self;
    *value = span_is(name, "base") ? 8 : 3;
    return !variant.length && (span_is(name, "base") || span_is(name, "A0"));
}

static const struct symbol_source symbols = {look_up, NULL, NULL};

static struct parsed_insn parse(const char *processor, const char *text)
{
    struct arena arena = {0};
    struct parsed_insn parsed;
    struct syntax_error error;
    struct syntax *syntax = syntax_new(&arena, processor_named(processor), &symbols);
    if (!syntax_parse(syntax, span_of(text), &parsed, &error))
        cr_assert_fail("%s on %s: %s", text, processor, error.message);
    arena_free(&arena);
    return parsed;
}

/* `dst=v0:w src0=#5`; a `+` marks what the text does not show. */
static const char *describe(struct arena *arena, const struct parsed_insn *parsed)
{
    static const char *const roles[ROLE_COUNT] = {
        "dst",   "dst2", "out",  "src0", "src1", "src2",   "in",  "index",
        "scale", "data", "addr", "base", "desc", "offset", "lds", "implicit"};
    text_buffer text = {0};
    for (unsigned i = 0; i < parsed->insn.operand_count; i++) {
        struct operand operand = parsed->operands[i];
        int32_t value;
        text_printf(arena, &text, "%s%s%s=", i ? " " : "",
                    operand.position == POSITION_NONE ? "+" : "", roles[operand.role]);
        if (operand_constant(&parsed->insn, operand, &value))
            text_printf(arena, &text, "#%d", value);
        else if (!operand.count)
            text_printf(arena, &text, operand.first == REG_NULL ? "null" : "?");
        else
            text_printf(arena, &text, "%s%s",
                        reg_name(arena, operand.first, operand.count, operand.halves),
                        !operand.written ? ""
                        : operand.read   ? ":rw"
                                         : ":w");
    }
    return text.count ? text.items : "";
}

static const struct {
    const char *processor, *text, *operands;
    unsigned size;
} examples[] = {
    {"gfx900", "v_add_f32 v0, s1, v2", "dst=v0:w src0=s1 src1=v2", 4},
    {"gfx900", "v_add_f32 v0, v2, s1", "dst=v0:w src0=v2 src1=s1", 8},
    {"gfx900", "v_add_f32 v0, -|v1|, abs(v2) clamp", "dst=v0:w src0=v1 src1=v2", 8},
    {"gfx900", "v_add_f32 v0, neg(1.0), v2", "dst=v0:w src0=? src1=v2", 4},
    {"gfx900", "v_mac_f32 v0, 65, v2", "dst=v0:rw src0=#65 src1=v2", 8},
    {"gfx900", "v_cmp_eq_u32 v1, v2", "src0=v1 src1=v2 +out=vcc:w", 4},
    {"gfx900", "v_cmpx_eq_u32 vcc, v1, v2", "out=vcc:w src0=v1 src1=v2 +implicit=exec:w", 4},
    {"gfx1030", "v_cmpx_eq_u32 v1, v2", "src0=v1 src1=v2 +implicit=exec:w", 4},
    {"gfx900", "v_addc_co_u32 v0, s[2:3], 0, v1, vcc",
     "dst=v0:w out=s[2:3]:w src0=#0 src1=v1 in=vcc", 8},
    {"gfx900", "v_div_fmas_f32 v0, v1, v2, v3", "dst=v0:w src0=v1 src1=v2 src2=v3 +in=vcc", 8},
    {"gfx900", "v_swap_b32 v0, v1", "dst=v0:rw dst2=v1:rw", 4},
    {"gfx900", "v_mov_b32 v0, v1 row_shr:1", "dst=v0:rw src0=v1", 8},
    {"gfx900", "v_mov_b32 v0, v1 dst_sel:WORD_1", "dst=v0:rw src0=v1", 8},
    {"gfx900", "v_mov_b32 v0, v1 dst_sel:WORD_1 dst_unused:UNUSED_PAD", "dst=v0:w src0=v1", 8},
    {"gfx900", "v_mov_b32 v0, src_vccz", "dst=v0:w src0=? +implicit=vcc", 4},
    {"gfx900", "v_madak_f32 v0, 100, v1, 100", "dst=v0:w src0=#100 src1=v1 src2=#100", 8},
    {"gfx700", "v_mov_b32 v0, 0.15915494", "dst=v0:w src0=#1042479491", 8},
    {"gfx803", "v_mov_b32 v0, 0.15915494", "dst=v0:w src0=?", 4},
    {"gfx900", "v_add_f16 v0, 0xfff0, v1", "dst=v0:w src0=#-16 src1=v1", 4},
    {"gfx900", "v_rcp_f64 v[0:1], 0x3ff00000", "dst=v[0:1]:w src0=?", 4},
    {"gfx1100", "v_pk_fmac_f16 v0, 0x3c003c00, v1", "dst=v0:rw src0=? src1=v1", 4},
    {"gfx1100", "v_mov_b16 v0.h, v1.l", "dst=v0.h:w src0=v1.l", 4},
    {"gfx1100", "v_mov_b16 v200.l, v1.h", "dst=v200.l:w src0=v1.h", 8},
    {"gfx1100", "v_dual_fmac_f32 v0, v4, v8 :: v_dual_cndmask_b32 v1, 100, v9",
     "dst=v0:rw src0=v4 src1=v8 dst2=v1:w src0=#100 src1=v9 +in=vcc", 12},
    {"gfx1250", "v_dual_mov_b32 v0, v4 :: v_dual_mov_b32 v2, v5",
     "dst=v0:w src0=v4 dst2=v2:w src0=v5", 12},
    {"gfx1250", "v_dual_add_f64 v[0:1], v[4:5], v[8:9] :: v_dual_mov_b32 v2, v7",
     "dst=v[0:1]:w src0=v[4:5] src1=v[8:9] dst2=v2:w src0=v7", 12},
    {"gfx942", "v_mfma_f32_4x4x1f32 a[0:3], v0, acc1, a[4:7]",
     "dst=a[0:3]:w src0=v0 src1=a1 src2=a[4:7]", 8},
    {"gfx942", "v_smfmac_f32_16x16x32_f16 v[0:3], v[4:5], v[8:11], v6",
     "dst=v[0:3]:rw src0=v[4:5] src1=v[8:11] index=v6", 8},
    {"gfx950",
     "v_mfma_scale_f32_16x16x128_f8f6f4 a[0:3], v[4:7], v[12:17], 0, v20, v21 op_sel_hi:[0,0,0] "
     "cbsz:4 blgp:2",
     "dst=a[0:3]:w src0=v[4:7] src1=v[12:17] src2=#0 scale=v20 scale=v21", 16},
    {"gfx900", "s_and_saveexec_b64 [s0, s1], vcc",
     "dst=s[0:1]:w src0=vcc +implicit=exec:rw +implicit=scc:w", 4},
    {"gfx900", "s_movk_i32 s0, 0xff00", "dst=s0:w src0=#-256", 4},
    {"gfx900", "s_cmpk_eq_u32 s0, 0xff00", "src0=s0 src1=#65280 +implicit=scc:w", 4},
    {"gfx900", "s_mov_b32 s0, lit(1)", "dst=s0:w src0=#1", 8},
    {"gfx1250", "s_mov_b64 s[0:1], 0x123456789", "dst=s[0:1]:w src0=?", 12},
    {"gfx700", "s_load_dword s0, s[2:3], 0xff", "dst=s0:w base=s[2:3]", 4},
    {"gfx700", "s_load_dword s0, s[2:3], 0x100", "dst=s0:w base=s[2:3]", 8},
    {"gfx803", "ds_read_b32 v0, v1", "dst=v0:w addr=v1 +implicit=exec +implicit=m0", 8},
    {"gfx1100", "ds_read_b32 v0, v1", "dst=v0:w addr=v1 +implicit=exec", 8},
    {"gfx900", "ds_write_b32 v0, v1 gds", "addr=v0 data=v1 +implicit=exec +implicit=m0", 8},
    {"gfx900", "global_load_short_d16_hi v0, v[2:3], off",
     "dst=v0.h:w addr=v[2:3] base=null +implicit=exec", 8},
    {"gfx900", "buffer_atomic_add v0, off, s[0:3], 0",
     "data=v0 addr=null desc=s[0:3] offset=#0 +implicit=exec", 8},
    {"gfx900", "buffer_atomic_add v0, off, s[0:3], 0 glc",
     "data=v0:rw addr=null desc=s[0:3] offset=#0 +implicit=exec", 8},
    {"gfx90a", "global_atomic_add v[0:1], v2, off scc",
     "addr=v[0:1] data=v2 base=null +implicit=exec", 8},
    {"gfx1030", "v_fma_mix_f32 v0, v1, 0x5678, v2", "dst=v0:w src0=v1 src1=#22136 src2=v2", 12},
    {"gfx950", "v_cvt_scalef32_sr_pk_fp4_f16 v0, v1, v2, v3", "dst=v0:rw src0=v1 src1=v2 src2=v3",
     8},
    {"gfx900", "s_scratch_load_dword s0, s[2:3], 0", "dst=s0:w base=s[2:3] +implicit=flat_scratch",
     8},
    {"gfx900", "image_atomic_add v0, v1, s[0:7] dmask:1 unorm",
     "data=v0 addr=v1 desc=s[0:7] +implicit=exec", 8},
    {"gfx900", "image_atomic_add v0, v1, s[0:7] dmask:1 unorm glc",
     "data=v0:rw addr=v1 desc=s[0:7] +implicit=exec", 8},
    {"gfx1030", "image_load v0, [v4, v9], s[0:7] dmask:1 dim:2D",
     "dst=v0:w addr=v4 addr=v9 desc=s[0:7] +implicit=exec", 12},
    {"gfx1201", "exp mrt0 v0, off, off, off",
     "data=v0 data=null data=null data=null +implicit=exec", 8},
    {"gfx1030", "v_illegal", "", 4},
};

Test(syntax, operands_get_their_roles)
{
    struct arena arena = {0};
    EACH(i, examples)
    {
        struct parsed_insn parsed = parse(examples[i].processor, examples[i].text);
        const char *operands = describe(&arena, &parsed);
        cr_expect_str_eq(operands, examples[i].operands, "%s: %s", examples[i].text, operands);
        cr_expect_eq(parsed.insn.size, examples[i].size, "%s", examples[i].text);
    }
    arena_free(&arena);
}

Test(syntax, sizes_are_the_assemblers)
{
    require_program(LLVM("llvm-mc"));
    struct arena arena = {0};
    EACH(i, examples)
    {
        const char *cpu = arena_printf(&arena, "-mcpu=%s", examples[i].processor);
        const char *halves = strstr(examples[i].text, ".l") ? "-mattr=+real-true16" : "-mattr=";
        struct outcome assembled = run_command((struct command){
            .argv = STRINGS(LLVM("llvm-mc"), "-triple=amdgcn", cpu, halves, "-show-encoding"),
            .input = span_of(examples[i].text)});
        const char *bytes = strstr(assembled.out, "encoding:");
        cr_assert(bytes && !assembled.status, "%s: %s", examples[i].text, assembled.err);
        unsigned size = 1;
        for (; *bytes != ']'; bytes++)
            size += *bytes == ',';
        cr_expect_eq(parse(examples[i].processor, examples[i].text).insn.size, size, "%s",
                     examples[i].text);
    }
    arena_free(&arena);
}

Test(syntax, spellings_agree)
{
    static const char *const spellings[] = {
        "v_add_f32_e32 v8, s3, v9",
        "V_ADD_F32 V8, S3, V9",
        "v_add_f32\tv8 , s3\tv9 ",
        "v_add_f32/**/v8 /*v264*/, s3, v9 /* c */",
        "v_add_f32 v[base], s[A0], v[base+1:9]",
        "v_add_f32 v [ 010 ], [s3], v09,",
    };
    struct arena arena = {0};
    EACH(i, spellings)
    {
        struct parsed_insn parsed = parse("gfx900", spellings[i]);
        cr_expect_str_eq(describe(&arena, &parsed), "dst=v8:w src0=s3 src1=v9", "%s", spellings[i]);
        cr_expect_str_eq(isa_mnemonic_name(parsed.insn.mnemonic), "v_add_f32");
    }
    struct parsed_insn parsed = parse("gfx942", "v_mov_b32 v0, A0");
    cr_expect_str_eq(describe(&arena, &parsed), "dst=v0:w src0=#3");
    cr_expect_eq(parse("gfx1100", "ds_read_b32 v0, v1").insn.mnemonic,
                 parse("gfx1100", "ds_load_b32 v0, v1").insn.mnemonic);
    arena_free(&arena);
}

Test(syntax, fields_are_packed_as_encoded)
{
    static const struct {
        const char *processor, *text;
        enum op op;
        int32_t immediate;
    } rows[] = {
        {"gfx803", "s_waitcnt vmcnt(1)", OP_S_WAITCNT, 0x0f71},
        {"gfx900", "s_waitcnt vmcnt(33) & lgkmcnt(base)", OP_S_WAITCNT, 0x8871},
        {"gfx1030", "s_waitcnt vmcnt_sat(99), expcnt(0)", OP_S_WAITCNT, 0xff0f},
        {"gfx1100", "S_WAITCNT VMCNT(2) LGKMCNT(1)", OP_S_WAITCNT, 0x0817},
        {"gfx900", "s_waitcnt -1", OP_S_WAITCNT, 0xffff},
        {"gfx1100", "s_waitcnt_vscnt null, 0x3", OP_S_WAITCNT_VSCNT, 3},
        {"gfx1010", "s_waitcnt_depctr depctr_sa_sdst(0)", OP_S_WAIT_ALU, 0xff1e},
        {"gfx1201", "s_wait_alu depctr_va_vdst(1) depctr_vm_vsrc(0)", OP_S_WAIT_ALU, 0x1f83},
        {"gfx1100", "s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(SALU_CYCLE_1)",
         OP_S_DELAY_ALU, 0x491},
        {"gfx900", "s_getreg_b32 s0, hwreg(HW_REG_MODE, 2, 3)", OP_S_GETREG, 0x1081},
        {"gfx900", "s_setreg_b32 {id: 3}, s0", OP_S_SETREG, 0xf803},
        {"gfx900", "s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 1)", OP_S_SENDMSG, 0x122},
        {"gfx900", "s_set_gpr_idx_on s0, gpr_idx(SRC0,DST)", OP_S_SET_GPR_IDX_ON, 9},
        {"gfx900", "s_nop base-1", OP_S_NOP, 7},
        {"gfx900", "ds_read2_b32 v[0:1], v2 offset0:1 offset1:2", OP_OTHER, 0x201},
        {"gfx900", "global_load_dword v0, v[2:3], off offset:-8", OP_OTHER, -8},
        {"gfx900", "exp param1 off, off, off, off", OP_OTHER, 33},
        {"gfx900", "v_interp_p1_f32 v0, v1, attr0.x", OP_V_INTERP_P1, 7},
        {"gfx1100", "lds_param_load v0, attr0.x wait_vdst:3", OP_OTHER, 19},
        {"gfx1201", "ds_param_load v0, attr0.x wait_va_vdst:3", OP_OTHER, 3},
    };
    EACH(i, rows)
    {
        struct insn insn = parse(rows[i].processor, rows[i].text).insn;
        cr_expect_eq(insn.op, rows[i].op, "%s", rows[i].text);
        cr_expect_eq(insn.immediate, rows[i].immediate, "%s: %#x", rows[i].text, insn.immediate);
    }
}

Test(syntax, traits_passes_and_policy)
{
    static const struct {
        const char *processor, *text;
        uint64_t traits;
        unsigned passes, policy;
    } rows[] = {
        {"gfx900", "flat_load_dword v0, v[2:3] glc slc", T_FLAT | T_LOAD, 0,
         POLICY_GLC | POLICY_SLC},
        {"gfx942", "buffer_wbl2 sc1", T_BUFFER | T_CACHE, 0, POLICY_SC1},
        {"gfx1201", "global_atomic_add_u32 v0, v[2:3], v1, off th:TH_ATOMIC_RETURN scope:SCOPE_DEV",
         T_GLOBAL | T_LOAD | T_STORE | T_ATOMIC, 0, 1 | POLICY_SCOPE_DEV},
        {"gfx950", "buffer_load_dwordx4 v0, s[0:3], 0 offen lds", T_BUFFER | T_LOAD | T_TO_LDS, 16,
         0},
        {"gfx900", "ds_write2st64_b64 v0, v[2:3], v[4:5]",
         T_DS | T_STORE | T_DS_PAIR | T_DS_STRIDE64, 8, 0},
        {"gfx900", "v_rcp_f32 v0, v1", T_VALU | T_TRANS, 0, 0},
        {"gfx942", "v_mad_u16 v0, v1, v2, v3 op_sel:[0,0,0,1]", T_VALU | T_PARTIAL_WRITE, 0, 0},
        {"gfx942", "v_mad_u16 v0, v1, v2, v3 op_sel:[1,1,1,0]", T_VALU, 0, 0},
        {"gfx950", "v_mfma_f32_16x16x128_f8f6f4 v[0:3], v[4:11], v[12:15], 0 blgp:4",
         T_VALU | T_MFMA | T_XDL, 8, 0},
        {"gfx950", "v_mfma_f32_16x16x128_f8f6f4 v[0:3], v[4:9], v[12:15], 0 cbsz:2 blgp:4",
         T_VALU | T_MFMA | T_XDL, 4, 0},
    };
    EACH(i, rows)
    {
        struct insn insn = parse(rows[i].processor, rows[i].text).insn;
        cr_expect_eq(insn.traits, rows[i].traits, "%s", rows[i].text);
        cr_expect_eq(insn.passes, rows[i].passes, "%s", rows[i].text);
        cr_expect_eq(insn.policy, rows[i].policy, "%s", rows[i].text);
    }
}

Test(syntax, vgprs_know_their_bank_field)
{
    struct parsed_insn parsed = parse("gfx1250", "v_fma_f32 v0, v1, v2, v3");
    static const enum bank_field fields[] = {BANK_DST, BANK_SRC0, BANK_SRC1, BANK_SRC2};
    EACH(i, fields)
    cr_expect_eq(parsed.operands[i].bank_field, fields[i]);
}

Test(syntax, unresolved_text_is_handed_back)
{
    cr_expect(span_is(parse("gfx900", "s_cbranch_execz .LBB0_2").destination, ".LBB0_2"));
    cr_expect(span_is(parse("gfx900", "s_call_b64 s[30:31], v0").destination, "v0"));
    struct parsed_insn parsed = parse("gfx900", "s_add_u32 s0, s0, f@rel32@lo+4");
    cr_expect(span_is(parsed.deferred, "f@rel32@lo+4"));
    cr_expect_eq(parsed.operands[2].first, REG_RELOCATED);
    cr_expect_eq(parsed.insn.size, 8);
}

Test(syntax, errors_say_what_and_where)
{
    static const struct {
        const char *processor, *text, *where, *message;
    } rows[] = {
        {"gfx900", "v_frob v0", "v_frob", "unknown instruction `v_frob`"},
        {"gfx900", "s_wait_loadcnt 0", "s_wait_loadcnt", "gfx900 has no instruction"},
        {"gfx1100", "v_mov_b32_sdwa v0, v1", "v_mov_b32_sdwa", "no `_sdwa` encoding"},
        {"gfx900", "v_mov_b32 v256, 0", "v256", "only up to v255"},
        {"gfx1200", "ds_load_b64 v[255:256], v0", "v[255:256]", "only up to v255"},
        {"gfx1250", "ds_load_b64 v[256:257], v0", "v[256:257]", "only up to v255"},
        {"gfx900", "v_mov_b32 v4294967296, 0", "v4294967296", "only up to v255"},
        {"gfx900", "s_mov_b32 s102, 0", "s102", "only up to s101"},
        {"gfx900", "v_mov_b32 v[3:2], 0", "v[3:2]", "runs backwards"},
        {"gfx900", "s_mov_b64 s[1:2], 0", "s[1:2]", "multiple of 2"},
        {"gfx900", "s_mov_b64 [s0, s2], 0", "[s0, s2", "consecutive"},
        {"gfx900", "v_mov_b32 v[later], 0", "later", "no value"},
        {"gfx900", "v_mov_b32 s0, v1", "s0", "operand 1 of `v_mov_b32` must be 1 VGPR"},
        {"gfx900", "flat_load_dword v0, v2", "v2", "must be 2 VGPRs"},
        {"gfx900", "v_fma_f32 v0, v1, v2, 100", "100", "an inline constant"},
        {"gfx900", "s_add_u32 s0, 100, 101", "101", "only one literal"},
        {"gfx900", "v_add_f32 v0, v1", "v_add_f32 v0, v1", "too few operands"},
        {"gfx900", "v_mov_b32 v0, v1, v2", "v2", "too many operands"},
        {"gfx900", "v_mov_b32 v0,, v1", ",", "expected"},
        {"gfx900", "flat_load_dword v0, v[2:3] gcl", "gcl", "unknown modifier `gcl`"},
        {"gfx900", "flat_load_dword v0, v[2:3] sc1", "sc1", "gfx900 has no modifier `sc1`"},
        {"gfx942", "flat_load_dword v0, v[2:3] glc", "glc", "does not take `glc`"},
        {"gfx900", "flat_load_dword v0, v[2:3] glc glc", "glc", "twice"},
        {"gfx900", "flat_atomic_add v0, v[2:3], v1", "flat_atomic_add v0, v[2:3], v1",
         "needs `glc`"},
        {"gfx900", "s_waitcnt lgkmcnt(16)", "16", "lgkmcnt must be from 0 to 15"},
        {"gfx900", "s_waitcnt vscnt(0)", "vscnt", "one of: vmcnt expcnt lgkmcnt"},
        {"gfx900", "s_getreg_b32 s0, hwreg(HW_REG_XCC_ID)", "HW_REG_XCC_ID", "gfx900 has no"},
        {"gfx900", "s_getreg_b32 s0, hwreg(HW_REG_MOOD)", "HW_REG_MOOD", "no value"},
        {"gfx1100", "v_dual_mov_b32 v0, v1", "v_dual_mov_b32", "half of a pair"},
        {"gfx1100", "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v2, v3", "v2", "even"},
    };
    struct arena arena = {0};
    EACH(i, rows)
    {
        struct parsed_insn parsed;
        struct syntax_error error;
        struct syntax *syntax = syntax_new(&arena, processor_named(rows[i].processor), &symbols);
        cr_assert_not(syntax_parse(syntax, span_of(rows[i].text), &parsed, &error), "%s",
                      rows[i].text);
        cr_expect(strstr(error.message, rows[i].message), "%s: %s", rows[i].text, error.message);
        cr_expect(span_is(error.where, rows[i].where), "%s: at %.*s", rows[i].text,
                  (int)error.where.length, error.where.data);
        cr_expect_eq(error.kind, i < 3 ? PROBLEM_UNKNOWN_INSTRUCTION : PROBLEM_BAD_OPERAND);
    }
    arena_free(&arena);
}

Test(syntax, operands_are_located_without_symbols)
{
    static const struct {
        const char *text;
        unsigned position;
        const char *found;
    } rows[] = {
        {"v_add_f32 v[x], -|v[x-1]| , v2", 1, "-|v[x-1]|"},
        {"s_setreg_b32 hwreg(x, 0, y), s[x+1]", 1, "s[x+1]"},
        {"v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v3, v2", 3, "v2"},
        {"image_load v0, [v4, v[x]], s[0:7] dmask:x", 1, "[v4, v[x]]"},
        {"v_mov_b32 v0, v1", POSITION_NONE, "v_mov_b32 v0, v1"},
    };
    struct arena arena = {0};
    EACH(i, rows)
    cr_expect(span_is(syntax_operand_span(&arena, processor_named("gfx1100"), span_of(rows[i].text),
                                          rows[i].position),
                      rows[i].found),
              "%s", rows[i].text);
    arena_free(&arena);
}

Test(syntax, modifiers_go_where_the_assembler_wants_them)
{
    static const char *const rows[][3] = {
        {"flat_load_dword v0, v[2:3] offset:4 ", "glc slc",
         "flat_load_dword v0, v[2:3] offset:4 glc slc"},
        {"flat_load_dword v0, v[2:3] glc", "glc", "flat_load_dword v0, v[2:3] glc"},
        {"flat_load_dword v0, v[2:3] noglc", "glc", "flat_load_dword v0, v[2:3] glc"},
        {"buffer_load_dword v0, s[0:3], 0 offen offset:lds lds", "sc1",
         "buffer_load_dword v0, s[0:3], 0 offen offset:lds sc1 lds"},
        {"global_wb scope:SCOPE_SE", "scope:SCOPE_SYS", "global_wb scope:SCOPE_SYS"},
        {"ds_direct_load v0 WAIT_VA_VDST:1 + 2 wait_vm_vsrc:1", "wait_va_vdst:0",
         "ds_direct_load v0 wait_va_vdst:0 wait_vm_vsrc:1"},
    };
    struct arena arena = {0};
    EACH(i, rows)
    cr_expect_str_eq(syntax_with_modifiers(&arena, span_of(rows[i][0]), rows[i][1]), rows[i][2]);
    arena_free(&arena);
}

/* The parser's arrays are sized by these bounds, and its searches rely on the order. */
Test(syntax, the_table_keeps_its_promises)
{
    for (unsigned i = 0; i < isa_mnemonic_count; i++) {
        const struct isa_mnemonic *mnemonic = &isa_mnemonics[i];
        cr_assert_lt(strnlen(mnemonic->name, ISA_NAME_SIZE), ISA_NAME_SIZE);
        cr_assert_eq(isa_find_mnemonic(mnemonic->name, UINT32_MAX), mnemonic);
        for (unsigned k = 0; k < mnemonic->choice_count; k++) {
            const struct isa_form *form = &isa_forms[isa_choices[mnemonic->choices + k].form];
            cr_assert_leq(form->explicit_count, ISA_MAX_EXPLICIT, "%s", mnemonic->name);
            cr_assert_eq(__builtin_popcountll(form->traits & (T_PSEUDO - 1)), 1, "%s",
                         mnemonic->name);
        }
    }
}

/* Each text ends its own allocation, so that a sanitizer sees any read past it. */
Test(syntax, damaged_text_is_read_or_refused_within_its_bytes)
{
    static const char noise[] = " ,:[]()|-.*/\"'@vsa019x\t\xc3";
    struct random random = {1};
    for (unsigned round = 0; round < 20000; round++) {
        size_t example = random_below(&random, COUNT_OF(examples));
        size_t length = strlen(examples[example].text);
        length -= round % 2 ? random_below(&random, length) : 0;
        char *bytes = malloc(length);
        cr_assert(bytes);
        memcpy(bytes, examples[example].text, length);
        bytes[random_below(&random, length)] = RANDOM_PICK(&random, noise);
        struct span text = {bytes, length};

        struct arena arena = {0};
        const struct processor *processor = processor_named(examples[example].processor);
        struct parsed_insn parsed;
        struct syntax_error error;
        if (syntax_parse(syntax_new(&arena, processor, &symbols), text, &parsed, &error))
            error.where = syntax_operand_span(&arena, processor, text, round % 5);
        if (error.where.data < bytes || error.where.data + error.where.length > bytes + length)
            cr_assert_fail("%.*s", (int)length, bytes);
        arena_free(&arena);
        free(bytes);
    }
}
