/* Each integer instruction's meaning, once. The facts are from the instruction descriptions in
 * AMD's ISA manuals for Vega, CDNA4 and RDNA4. A row lists every name that a generation gives the
 * instruction. Forms differ only in which results they keep, and the operands say that. */
#include "model/semantics/table.h"

#include "base/vector.h"

#define TERMS(...) ((const uint8_t[]){__VA_ARGS__, TERM_END})

#define A TERM_SRC0
#define B TERM_SRC1
#define C TERM_SRC2
#define OLD TERM_OLD
#define EXEC TERM_EXEC
#define FLAG TERM_FLAG
#define LANE TERM_LANE
#define RESULT TERM_RESULT
#define ONES TERM_ONES
#define N(number) (TERM_NUMBER + (number))

#define POPCOUNT(a) a, TERM_POPCOUNT
#define LEADING_ZEROS(a) a, TERM_LEADING_ZEROS
#define ADD(a, b) a, b, TERM_ADD
#define SUB(a, b) a, b, TERM_SUB
#define MUL(a, b) a, b, TERM_MUL
#define UMUL_HIGH(a, b) a, b, TERM_UMUL_HIGH
#define SMUL_HIGH(a, b) a, b, TERM_SMUL_HIGH
#define AND(a, b) a, b, TERM_AND
#define OR(a, b) a, b, TERM_OR
#define XOR(a, b) a, b, TERM_XOR
#define SHL(a, b) a, b, TERM_SHL
#define LSHR(a, b) a, b, TERM_LSHR
#define ASHR(a, b) a, b, TERM_ASHR
#define UMIN(a, b) a, b, TERM_UMIN
#define UMAX(a, b) a, b, TERM_UMAX
#define SMIN(a, b) a, b, TERM_SMIN
#define SMAX(a, b) a, b, TERM_SMAX
#define IS(comparison, a, b) a, b, (TERM_COMPARE + COMPARE_##comparison)
#define SELECT(condition, a, b) condition, a, b, TERM_SELECT

/* An argument that has been expanded holds commas, so these cannot hand theirs to the above. */
#define NOT(a) a, ONES, TERM_XOR
#define ABS(a) a, N(0), a, TERM_SUB, TERM_SMAX
#define LOW_ONES(count) N(1), count, TERM_SHL, N(1), TERM_SUB
#define WITHOUT_TOP(bits, a) a, ONES, N(bits), TERM_LSHR, TERM_AND
#define SIGNED_WITHOUT_TOP(bits, a) a, N(bits), TERM_SHL, N(bits), TERM_ASHR
/* The low `count` bits as a signed number; 0 for a count of 0. */
#define SIGNED_FIELD(a, count)                                                                     \
    count, a, N(0), count, TERM_SUB, TERM_SHL, N(0), count, TERM_SUB, TERM_ASHR, N(0), TERM_SELECT

#define U24(a) WITHOUT_TOP(8, a)
#define I24(a) SIGNED_WITHOUT_TOP(8, a)
#define FIELD_WIDTH AND(LSHR(B, N(16)), N(127)) /* Of s_bfe, whose offset is B's low bits. */
#define SCALAR_FIELD(bits)                                                                         \
    AND(LSHR(A, B), SELECT(IS(ULT, FIELD_WIDTH, N(bits)), LOW_ONES(FIELD_WIDTH), ONES))
#define SIGNED_SCALAR_FIELD(bits)                                                                  \
    SELECT(IS(ULT, FIELD_WIDTH, N(bits)), SIGNED_FIELD(ASHR(A, B), FIELD_WIDTH), ASHR(A, B))
#define ADD_OVERFLOWS(a, b) IS(SLT, AND(XOR(a, RESULT), XOR(b, RESULT)), N(0))
#define SUB_OVERFLOWS(a, b) IS(SLT, AND(XOR(a, b), XOR(a, RESULT)), N(0))
#define BORROWS(a, b) SELECT(FLAG, IS(ULE, a, b), IS(ULT, a, b))
#define SIGNED_LIMIT XOR(ASHR(A, N(31)), LSHR(ONES, N(1))) /* On A's side of 0. */
#define LANE_SELECTOR AND(LSHR(SELECT(AND(LANE, N(8)), C, B), SHL(LANE, N(2))), N(15))

static const uint8_t nonzero[] = {IS(NE, RESULT, N(0)), TERM_END};

#define VECTOR_COMPARES(suffix) "v_cmp_" suffix " v_cmpx_" suffix
#define ORDERED_COMPARE(suffix, comparison)                                                        \
    {"s_cmp_" suffix "32 s_cmpk_" suffix "32 " VECTOR_COMPARES(suffix "32"),                       \
     VECTOR_COMPARES(suffix "64"), .flag = TERMS(IS(comparison, A, B))}
#define ALL_HALVES (7 | HALF_RESULT)
#define HALF_COMPARES(name, plain, with_sign)                                                      \
    {VECTOR_COMPARES(name "_u16"), .flag = TERMS(IS(plain, A, B)), .halves = 3},                   \
    {                                                                                              \
        VECTOR_COMPARES(name "_i16"), .flag = TERMS(IS(with_sign, A, B)), .halves = 3,             \
            .signed_halves = true                                                                  \
    }
#define BOTH_WIDTHS(name) name "_b32", name "_b64"
#define RENAMED(old, new) old "_b32 " new "_b32", old "_b64 " new "_b64"

const struct semantics semantics_table[] = {
    /* Moves and selects. */
    {"s_mov_b32 s_movk_i32 v_mov_b32 v_dual_mov_b32 v_accvgpr_read_b32 v_accvgpr_write_b32 "
     "v_accvgpr_mov_b32",
     "s_mov_b64 v_mov_b64", .result = TERMS(A)},
    {BOTH_WIDTHS("s_cselect"), .result = TERMS(SELECT(FLAG, A, B))},
    {"s_cmov_b32 s_cmovk_i32", "s_cmov_b64", .result = TERMS(SELECT(FLAG, A, OLD))},
    {"v_cndmask_b32 v_dual_cndmask_b32", .result = TERMS(SELECT(FLAG, B, A))},

    /* Sums. */
    {"s_add_u32 s_add_co_u32 v_add_u32 v_add_co_u32 v_add_nc_u32 v_dual_add_nc_u32",
     "s_add_nc_u64 v_add_nc_u64", .result = TERMS(ADD(A, B)), .flag = TERMS(IS(ULT, RESULT, A)),
     .clamped = TERMS(SELECT(IS(ULT, RESULT, A), ONES, RESULT))},
    {"s_add_i32 s_add_co_i32", .result = TERMS(ADD(A, B)), .flag = TERMS(ADD_OVERFLOWS(A, B))},
    {"s_addk_i32 s_addk_co_i32", .result = TERMS(ADD(OLD, A)),
     .flag = TERMS(ADD_OVERFLOWS(OLD, A))},
    /* Before gfx8 this has an unsigned carry and no clamp; from gfx9 on, the reverse. */
    {"v_add_i32 v_add_nc_i32", .result = TERMS(ADD(A, B)), .flag = TERMS(IS(ULT, RESULT, A)),
     .clamped = TERMS(SELECT(ADD_OVERFLOWS(A, B), SIGNED_LIMIT, RESULT))},
    {"s_addc_u32 s_add_co_ci_u32 v_addc_u32 v_addc_co_u32 v_add_co_ci_u32",
     .result = TERMS(ADD(ADD(A, B), FLAG)), .flag = TERMS(BORROWS(RESULT, A))},
    {"v_add3_u32", .result = TERMS(ADD(ADD(A, B), C))},
    {"v_add_lshl_u32", .result = TERMS(SHL(ADD(A, B), C))},
    {"v_lshl_add_u32", .result = TERMS(ADD(SHL(A, B), C))},
    {.wide_names = "v_lshl_add_u64", /* A count above 4 is taken as 0. */
     .result = TERMS(ADD(SHL(A, SELECT(IS(ULE, AND(B, N(7)), N(4)), AND(B, N(7)), N(0))), C)),
     .narrow_sources = 2},
    {"s_lshl1_add_u32", .result = TERMS(ADD(SHL(A, N(1)), B))},
    {"s_lshl2_add_u32", .result = TERMS(ADD(SHL(A, N(2)), B))},
    {"s_lshl3_add_u32", .result = TERMS(ADD(SHL(A, N(3)), B))},
    {"s_lshl4_add_u32", .result = TERMS(ADD(SHL(A, N(4)), B))},
    {"v_xad_u32", .result = TERMS(ADD(XOR(A, B), C))},

    /* Differences. */
    {"s_sub_u32 s_sub_co_u32 v_sub_u32 v_sub_co_u32 v_sub_nc_u32 v_dual_sub_nc_u32",
     "s_sub_nc_u64 v_sub_nc_u64", .result = TERMS(SUB(A, B)), .flag = TERMS(IS(ULT, A, B)),
     .clamped = TERMS(SELECT(IS(ULT, A, B), N(0), RESULT))},
    {"s_sub_i32 s_sub_co_i32", .result = TERMS(SUB(A, B)), .flag = TERMS(SUB_OVERFLOWS(A, B))},
    {"v_sub_i32 v_sub_nc_i32", .result = TERMS(SUB(A, B)), .flag = TERMS(IS(ULT, A, B)),
     .clamped = TERMS(SELECT(SUB_OVERFLOWS(A, B), SIGNED_LIMIT, RESULT))},
    {"v_subrev_i32 v_subrev_u32 v_subrev_co_u32 v_subrev_nc_u32", .result = TERMS(SUB(B, A)),
     .flag = TERMS(IS(ULT, B, A)), .clamped = TERMS(SELECT(IS(ULT, B, A), N(0), RESULT))},
    {"s_subb_u32 s_sub_co_ci_u32 v_subb_u32 v_subb_co_u32 v_sub_co_ci_u32",
     .result = TERMS(SUB(SUB(A, B), FLAG)), .flag = TERMS(BORROWS(A, B))},
    {"v_subbrev_u32 v_subbrev_co_u32 v_subrev_co_ci_u32", .result = TERMS(SUB(SUB(B, A), FLAG)),
     .flag = TERMS(BORROWS(B, A))},
    {"s_abs_i32", .result = TERMS(ABS(A)), .flag = nonzero},
    {"s_absdiff_i32", .result = TERMS(ABS(SUB(A, B))), .flag = nonzero},
    {"v_sad_u32", .result = TERMS(ADD(SUB(UMAX(A, B), UMIN(A, B)), C))},

    /* Products. */
    {"s_mul_i32 v_mul_lo_u32 v_mul_lo_i32", "s_mul_u64 v_mul_u64", .result = TERMS(MUL(A, B))},
    {"s_mulk_i32", .result = TERMS(MUL(OLD, A))},
    {"s_mul_hi_u32 v_mul_hi_u32", .result = TERMS(UMUL_HIGH(A, B))},
    {"s_mul_hi_i32 v_mul_hi_i32", .result = TERMS(SMUL_HIGH(A, B))},
    {"v_mul_u32_u24", .result = TERMS(MUL(U24(A), U24(B)))},
    {"v_mul_i32_i24", .result = TERMS(MUL(I24(A), I24(B)))},
    {"v_mul_hi_u32_u24", .result = TERMS(UMUL_HIGH(U24(A), U24(B)))},
    {"v_mul_hi_i32_i24", .result = TERMS(SMUL_HIGH(I24(A), I24(B)))},
    {"v_mad_u32", .result = TERMS(ADD(MUL(A, B), C))},
    {"v_mad_u32_u24", .result = TERMS(ADD(MUL(U24(A), U24(B)), C))},
    {"v_mad_i32_i24", .result = TERMS(ADD(MUL(I24(A), I24(B)), C))},
    {.wide_names = "v_mad_u64_u32 v_mad_co_u64_u32 v_mad_nc_u64_u32",
     .result = TERMS(ADD(MUL(A, B), C)),
     .flag = TERMS(IS(ULT, RESULT, C)),
     .narrow_sources = 3},
    {.wide_names = "v_mad_i64_i32 v_mad_co_i64_i32 v_mad_nc_i64_i32",
     .result = TERMS(ADD(MUL(SIGNED_WITHOUT_TOP(32, A), SIGNED_WITHOUT_TOP(32, B)), C)),
     .narrow_sources = 3},

    /* Least and greatest. */
    {"s_min_u32 v_min_u32", "v_min_u64", .result = TERMS(UMIN(A, B)), .flag = TERMS(IS(ULT, A, B))},
    {"s_min_i32 v_min_i32 v_dual_min_i32", "v_min_i64", .result = TERMS(SMIN(A, B)),
     .flag = TERMS(IS(SLT, A, B))},
    /* The manuals differ on s_max's SCC for equal sources. */
    {"s_max_u32 v_max_u32", "v_max_u64", .result = TERMS(UMAX(A, B))},
    {"s_max_i32 v_max_i32 v_dual_max_i32", "v_max_i64", .result = TERMS(SMAX(A, B))},
    {"v_min3_u32", .result = TERMS(UMIN(UMIN(A, B), C))},
    {"v_min3_i32", .result = TERMS(SMIN(SMIN(A, B), C))},
    {"v_max3_u32", .result = TERMS(UMAX(UMAX(A, B), C))},
    {"v_max3_i32", .result = TERMS(SMAX(SMAX(A, B), C))},
    {"v_med3_u32", .result = TERMS(UMAX(UMIN(A, B), UMIN(UMAX(A, B), C)))},
    {"v_med3_i32", .result = TERMS(SMAX(SMIN(A, B), SMIN(SMAX(A, B), C)))},
    {"v_minmax_u32", .result = TERMS(UMAX(UMIN(A, B), C))},
    {"v_minmax_i32", .result = TERMS(SMAX(SMIN(A, B), C))},
    {"v_maxmin_u32", .result = TERMS(UMIN(UMAX(A, B), C))},
    {"v_maxmin_i32", .result = TERMS(SMIN(SMAX(A, B), C))},

    /* Logic. */
    {"s_not_b32 v_not_b32", "s_not_b64", .result = TERMS(NOT(A)), .flag = nonzero},
    {"s_and_b32 v_and_b32 v_dual_and_b32", "s_and_b64", .result = TERMS(AND(A, B)),
     .flag = nonzero},
    {"s_or_b32 v_or_b32", "s_or_b64", .result = TERMS(OR(A, B)), .flag = nonzero},
    {"s_xor_b32 v_xor_b32", "s_xor_b64", .result = TERMS(XOR(A, B)), .flag = nonzero},
    {RENAMED("s_andn2", "s_and_not1"), .result = TERMS(AND(A, NOT(B))), .flag = nonzero},
    {RENAMED("s_orn2", "s_or_not1"), .result = TERMS(OR(A, NOT(B))), .flag = nonzero},
    {BOTH_WIDTHS("s_nand"), .result = TERMS(NOT(AND(A, B))), .flag = nonzero},
    {BOTH_WIDTHS("s_nor"), .result = TERMS(NOT(OR(A, B))), .flag = nonzero},
    {"s_xnor_b32 v_xnor_b32", "s_xnor_b64", .result = TERMS(NOT(XOR(A, B))), .flag = nonzero},
    {"v_or3_b32", .result = TERMS(OR(OR(A, B), C))},
    {"v_xor3_b32", .result = TERMS(XOR(XOR(A, B), C))},
    {"v_and_or_b32", .result = TERMS(OR(AND(A, B), C))},
    {"v_lshl_or_b32", .result = TERMS(OR(SHL(A, B), C))},
    {"v_bitop3_b32", .result = TERMS(A, B, C, TERM_TABLE, TERM_BITOP3)},
    {"v_dual_bitop2_b32", .result = TERMS(A, B, N(0), TERM_TABLE, TERM_BITOP3)},

    /* Shifts. */
    {"s_lshl_b32 v_lshl_b32", "s_lshl_b64 v_lshl_b64", .result = TERMS(SHL(A, B)), .flag = nonzero,
     .narrow_sources = 2},
    {"s_lshr_b32 v_lshr_b32", "s_lshr_b64 v_lshr_b64", .result = TERMS(LSHR(A, B)), .flag = nonzero,
     .narrow_sources = 2},
    {"s_ashr_i32 v_ashr_i32", "s_ashr_i64 v_ashr_i64", .result = TERMS(ASHR(A, B)), .flag = nonzero,
     .narrow_sources = 2},
    {"v_lshlrev_b32 v_dual_lshlrev_b32", "v_lshlrev_b64", .result = TERMS(SHL(B, A)),
     .narrow_sources = 1},
    {"v_lshrrev_b32 v_dual_lshrrev_b32", "v_lshrrev_b64", .result = TERMS(LSHR(B, A)),
     .narrow_sources = 1},
    {"v_ashrrev_i32 v_dual_ashrrev_i32", "v_ashrrev_i64", .result = TERMS(ASHR(B, A)),
     .narrow_sources = 1},
    {"v_alignbit_b32", .result = TERMS(OR(LSHR(B, C), SHL(SHL(A, N(1)), NOT(C))))},

    /* Fields and single bits. */
    {"s_bfe_u32", .result = TERMS(SCALAR_FIELD(32)), .flag = nonzero},
    {"s_bfe_i32", .result = TERMS(SIGNED_SCALAR_FIELD(32)), .flag = nonzero},
    {.wide_names = "s_bfe_u64",
     .result = TERMS(SCALAR_FIELD(64)),
     .flag = nonzero,
     .narrow_sources = 2},
    {.wide_names = "s_bfe_i64",
     .result = TERMS(SIGNED_SCALAR_FIELD(64)),
     .flag = nonzero,
     .narrow_sources = 2},
    {"v_bfe_u32", .result = TERMS(AND(LSHR(A, B), LOW_ONES(C)))},
    {"v_bfe_i32", .result = TERMS(SIGNED_FIELD(ASHR(A, B), AND(C, N(31))))},
    {"v_bfi_b32", .result = TERMS(OR(AND(A, B), AND(NOT(A), C)))},
    {"s_bfm_b32 v_bfm_b32", "s_bfm_b64", .result = TERMS(SHL(LOW_ONES(A), B)), .narrow_sources = 3},
    {"s_sext_i32_i8", .result = TERMS(SIGNED_WITHOUT_TOP(24, A))},
    {"s_sext_i32_i16", .result = TERMS(SIGNED_WITHOUT_TOP(16, A))},
    {"s_pack_ll_b32_b16", .result = TERMS(OR(WITHOUT_TOP(16, A), SHL(B, N(16))))},
    {"s_pack_lh_b32_b16", .result = TERMS(OR(WITHOUT_TOP(16, A), SHL(LSHR(B, N(16)), N(16))))},
    {"s_pack_hl_b32_b16", .result = TERMS(OR(LSHR(A, N(16)), SHL(B, N(16))))},
    {"s_pack_hh_b32_b16", .result = TERMS(OR(LSHR(A, N(16)), SHL(LSHR(B, N(16)), N(16))))},
    {"v_perm_b32", .result = TERMS(A, B, C, TERM_PERMUTE)},
    {BOTH_WIDTHS("s_bitset0"), .result = TERMS(AND(OLD, NOT(SHL(N(1), A)))), .narrow_sources = 1},
    {BOTH_WIDTHS("s_bitset1"), .result = TERMS(OR(OLD, SHL(N(1), A))), .narrow_sources = 1},
    {"s_brev_b32 v_bfrev_b32", "s_brev_b64", .result = TERMS(A, TERM_REVERSE)},

    /* Counts of bits. */
    {BOTH_WIDTHS("s_bcnt0_i32"), .result = TERMS(POPCOUNT(NOT(A))), .flag = nonzero},
    {BOTH_WIDTHS("s_bcnt1_i32"), .result = TERMS(POPCOUNT(A)), .flag = nonzero},
    {"v_bcnt_u32_b32", .result = TERMS(ADD(POPCOUNT(A), B))},
    {"s_ff1_i32_b32 s_ctz_i32_b32 v_ffbl_b32 v_ctz_i32_b32", "s_ff1_i32_b64 s_ctz_i32_b64",
     .result = TERMS(A, TERM_TRAILING_ZEROS)},
    {"s_flbit_i32_b32 s_clz_i32_u32 v_ffbh_u32 v_clz_i32_u32", "s_flbit_i32_b64 s_clz_i32_u64",
     .result = TERMS(LEADING_ZEROS(A))},
    {"v_mbcnt_lo_u32_b32",
     .result = TERMS(ADD(POPCOUNT(AND(A, SELECT(AND(LANE, N(32)), ONES, LOW_ONES(LANE)))), B))},
    {"v_mbcnt_hi_u32_b32",
     .result = TERMS(ADD(POPCOUNT(AND(A, SELECT(AND(LANE, N(32)), LOW_ONES(LANE), N(0)))), B))},

    /* Compares. */
    {"s_cmp_eq_i32 s_cmp_eq_u32 s_cmpk_eq_i32 s_cmpk_eq_u32 " VECTOR_COMPARES(
         "eq_i32") " " VECTOR_COMPARES("eq_u32"),
     "s_cmp_eq_u64 " VECTOR_COMPARES("eq_i64") " " VECTOR_COMPARES("eq_u64"),
     .flag = TERMS(IS(EQ, A, B))},
    {"s_cmp_lg_i32 s_cmp_lg_u32 s_cmpk_lg_i32 s_cmpk_lg_u32 " VECTOR_COMPARES(
         "ne_i32") " " VECTOR_COMPARES("ne_u32"),
     "s_cmp_lg_u64 " VECTOR_COMPARES("ne_i64") " " VECTOR_COMPARES("ne_u64"),
     .flag = TERMS(IS(NE, A, B))},
    ORDERED_COMPARE("lt_u", ULT),
    ORDERED_COMPARE("lt_i", SLT),
    ORDERED_COMPARE("le_u", ULE),
    ORDERED_COMPARE("le_i", SLE),
    ORDERED_COMPARE("gt_u", UGT),
    ORDERED_COMPARE("gt_i", SGT),
    ORDERED_COMPARE("ge_u", UGE),
    ORDERED_COMPARE("ge_i", SGE),
    {BOTH_WIDTHS("s_bitcmp0"), .flag = TERMS(IS(EQ, AND(A, SHL(N(1), B)), N(0))),
     .narrow_sources = 2},
    {BOTH_WIDTHS("s_bitcmp1"), .flag = TERMS(IS(NE, AND(A, SHL(N(1), B)), N(0))),
     .narrow_sources = 2},

    /* 16 bits, which compilers use for indices that they know to be small. */
    {"v_mov_b16", .result = TERMS(A), .halves = ALL_HALVES},
    {"v_cndmask_b16", .result = TERMS(SELECT(FLAG, B, A)), .halves = ALL_HALVES},
    {"v_add_i16", .result = TERMS(ADD(A, B)), .halves = ALL_HALVES, .keeps_half = true},
    {"v_add_u16 v_add_nc_u16 v_add_nc_i16", .result = TERMS(ADD(A, B)), .halves = ALL_HALVES},
    {"v_sub_i16", .result = TERMS(SUB(A, B)), .halves = ALL_HALVES, .keeps_half = true},
    {"v_sub_u16 v_sub_nc_u16 v_sub_nc_i16", .result = TERMS(SUB(A, B)), .halves = ALL_HALVES},
    {"v_subrev_u16", .result = TERMS(SUB(B, A)), .halves = ALL_HALVES},
    {"v_mul_lo_u16", .result = TERMS(MUL(A, B)), .halves = ALL_HALVES},
    {"v_mad_u16 v_mad_i16", .result = TERMS(ADD(MUL(A, B), C)), .halves = ALL_HALVES,
     .keeps_half = true},
    {"v_mad_legacy_u16 v_mad_legacy_i16", .result = TERMS(ADD(MUL(A, B), C)), .halves = ALL_HALVES},
    {"v_mad_u32_u16", .result = TERMS(ADD(MUL(A, B), C)), .halves = 3},
    {"v_mad_i32_i16", .result = TERMS(ADD(MUL(A, B), C)), .halves = 3, .signed_halves = true},
    {"v_min_u16", .result = TERMS(UMIN(A, B)), .halves = ALL_HALVES},
    {"v_max_u16", .result = TERMS(UMAX(A, B)), .halves = ALL_HALVES},
    {"v_not_b16", .result = TERMS(NOT(A)), .halves = ALL_HALVES},
    {"v_and_b16", .result = TERMS(AND(A, B)), .halves = ALL_HALVES},
    {"v_or_b16", .result = TERMS(OR(A, B)), .halves = ALL_HALVES},
    {"v_xor_b16", .result = TERMS(XOR(A, B)), .halves = ALL_HALVES},
    {"v_bitop3_b16", .result = TERMS(A, B, C, TERM_TABLE, TERM_BITOP3), .halves = ALL_HALVES},
    {"v_lshlrev_b16", .result = TERMS(SHL(B, AND(A, N(15)))), .halves = ALL_HALVES},
    {"v_lshrrev_b16", .result = TERMS(LSHR(B, AND(A, N(15)))), .halves = ALL_HALVES},
    {"v_ashrrev_i16", .result = TERMS(ASHR(B, AND(A, N(15)))), .halves = ALL_HALVES,
     .signed_halves = true},
    HALF_COMPARES("eq", EQ, EQ),
    HALF_COMPARES("ne", NE, NE),
    HALF_COMPARES("lt", ULT, SLT),
    HALF_COMPARES("le", ULE, SLE),
    HALF_COMPARES("gt", UGT, SGT),
    HALF_COMPARES("ge", UGE, SGE),

    /* The steps of an integer division. Hardware's reciprocal may be off by one in the last place,
     * which the integer steps after it correct. */
    {"v_cvt_f32_u32 s_cvt_f32_u32", .result = TERMS(A, TERM_TO_FLOAT), .floating = true},
    {"v_cvt_u32_f32 s_cvt_u32_f32", .result = TERMS(A, TERM_FROM_FLOAT), .floating = true},
    {"v_rcp_iflag_f32 v_rcp_f32 v_s_rcp_f32", .result = TERMS(A, TERM_RECIPROCAL),
     .floating = true},
    {"v_mul_f32 v_dual_mul_f32 s_mul_f32", .result = TERMS(A, B, TERM_FLOAT_MUL), .floating = true},

    /* EXEC. */
    {BOTH_WIDTHS("s_and_saveexec"), .result = TERMS(AND(A, EXEC)), .flag = nonzero,
     .routing = ROUTE_SAVE_EXEC},
    {BOTH_WIDTHS("s_or_saveexec"), .result = TERMS(OR(A, EXEC)), .flag = nonzero,
     .routing = ROUTE_SAVE_EXEC},
    {BOTH_WIDTHS("s_xor_saveexec"), .result = TERMS(XOR(A, EXEC)), .flag = nonzero,
     .routing = ROUTE_SAVE_EXEC},
    {RENAMED("s_andn1_saveexec", "s_and_not0_saveexec"), .result = TERMS(AND(NOT(A), EXEC)),
     .flag = nonzero, .routing = ROUTE_SAVE_EXEC},
    {RENAMED("s_andn2_saveexec", "s_and_not1_saveexec"), .result = TERMS(AND(A, NOT(EXEC))),
     .flag = nonzero, .routing = ROUTE_SAVE_EXEC},
    {RENAMED("s_orn1_saveexec", "s_or_not0_saveexec"), .result = TERMS(OR(NOT(A), EXEC)),
     .flag = nonzero, .routing = ROUTE_SAVE_EXEC},
    {RENAMED("s_orn2_saveexec", "s_or_not1_saveexec"), .result = TERMS(OR(A, NOT(EXEC))),
     .flag = nonzero, .routing = ROUTE_SAVE_EXEC},
    {RENAMED("s_andn1_wrexec", "s_and_not0_wrexec"), .result = TERMS(AND(NOT(A), EXEC)),
     .flag = nonzero, .routing = ROUTE_WRITE_EXEC},
    {RENAMED("s_andn2_wrexec", "s_and_not1_wrexec"), .result = TERMS(AND(A, NOT(EXEC))),
     .flag = nonzero, .routing = ROUTE_WRITE_EXEC},

    /* Between lanes. */
    {"v_readlane_b32", .result = TERMS(B), .routing = ROUTE_READ_LANE},
    {"v_readfirstlane_b32", .result = TERMS(N(0)), .routing = ROUTE_READ_FIRST_LANE},
    {"v_writelane_b32", .result = TERMS(B), .routing = ROUTE_WRITE_LANE},
    {"v_permlane16_b32", .result = TERMS(OR(AND(LANE, N(48)), LANE_SELECTOR)),
     .routing = ROUTE_PERMUTE},
    {"v_permlanex16_b32", .result = TERMS(OR(XOR(AND(LANE, N(48)), N(16)), LANE_SELECTOR)),
     .routing = ROUTE_PERMUTE},
    {"ds_bpermute_b32", .result = TERMS(LSHR(ADD(B, TERM_TABLE), N(2))), .routing = ROUTE_PERMUTE,
     .through_lds = true},
    {"v_swap_b32", .result = TERMS(LANE), .routing = ROUTE_SWAP},
    {"v_permlane16_swap_b32", .result = TERMS(SELECT(AND(LANE, N(16)), XOR(LANE, N(16)), ONES)),
     .routing = ROUTE_SWAP},
    {"v_permlane32_swap_b32", .result = TERMS(SELECT(AND(LANE, N(32)), XOR(LANE, N(32)), ONES)),
     .routing = ROUTE_SWAP},
};

const unsigned semantics_count = COUNT_OF(semantics_table);
