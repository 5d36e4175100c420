#include "tests/support/generators/expressions.h"

#include <stdlib.h>

#include "tests/support/scratch.h"

/* A set of widths in bits. */
enum {
    I1 = 1,
    I16 = 16,
    I32 = 32,
    I64 = 64,
    WORDS = I32 | I64,
    NUMBERS = I16 | I32 | I64,
};

/* In prefix order. An operator is an instruction, or after `@` an intrinsic; after a colon comes
 * its operands' width, where that differs. `if` is a select by branches, and `cmp` any comparison.
 * x, y and z are expressions, k is any constant, n is one below the width, and m the width less 1.
 * Many patterns are those from which llc selects one instruction. */
static const struct pattern {
    unsigned widths;
    const char *text;
} patterns[] = {
    {NUMBERS, "add x y"},
    {NUMBERS, "sub x y"},
    {NUMBERS, "mul x y"},
    {NUMBERS, "add x k"},
    {NUMBERS, "sub k x"},
    {I32, "mul add x 1000 3000"},
    {NUMBERS, "add mul x y z"},
    {I32, "add add x y z"},
    {I32, "shl add x y and z m"},
    {WORDS, "add shl x n y"},
    {WORDS, "add shl x 1 add shl y 2 z"},
    {WORDS, "add shl x 3 add shl y 4 z"},
    {I32, "add xor x y z"},
    {I32, "add add x y zext:1 z"},
    {I32, "sub sub x y zext:1 z"},
    {I32, "sub x zext:1 y"},
    {NUMBERS, "@uadd.sat x y"},
    {NUMBERS, "@usub.sat x y"},
    {NUMBERS, "@sadd.sat x y"},
    {NUMBERS, "@ssub.sat x y"},
    {NUMBERS, "@abs x"},
    {I32, "@abs sub x y"},
    {I32, "add sub @umax x y @umin x y z"},
    {I32, "udiv x 7"},
    {I32, "srem x 1000"},
    {I32, "udiv x @umax y 1"},
    {I32, "urem x @umax y 1"},

    {I32, "trunc:64 lshr mul zext:32 x zext:32 y 32"},
    {I32, "trunc:64 lshr mul sext:32 x sext:32 y 32"},
    {I64, "add mul zext:32 x zext:32 y z"},
    {I64, "add mul sext:32 x sext:32 y z"},
    {I32, "mul and x 16777215 and y 16777215"},
    /* The xor keeps it out of a sum, which llc miscompiles: see docs/llvm-faults.md. */
    {I64, "xor mul and x 16777215 and y 16777215 z"},
    {I32, "add mul and x 16777215 and y 16777215 z"},
    {I32, "add mul ashr shl x 8 8 ashr shl y 8 8 z"},
    {I64, "mul sext:32 ashr shl x 8 8 sext:32 ashr shl y 8 8"},

    {NUMBERS, "@umin x y"},
    {NUMBERS, "@umax x y"},
    {NUMBERS, "@smin x y"},
    {NUMBERS, "@smax x y"},
    {I32, "@umin @umin x y z"},
    {I32, "@umax @umax x y z"},
    {I32, "@smin @smin x y z"},
    {I32, "@smax @smax x y z"},
    {I32, "@umax @umin x y z"},
    {I32, "@umin @umax x y z"},
    {I32, "@smax @smin x y z"},
    {I32, "@smin @smax x y z"},
    {I32, "@umax @umin x y @umin @umax x y z"},
    {I32, "@smax @smin x y @smin @smax x y z"},

    {I1 | NUMBERS, "and x y"},
    {I1 | NUMBERS, "or x y"},
    {I1 | NUMBERS, "xor x y"},
    {I1 | WORDS, "xor x -1"},
    {I1 | WORDS, "and x xor y -1"},
    {I1 | WORDS, "or x xor y -1"},
    {WORDS, "xor and x y -1"},
    {WORDS, "xor or x y -1"},
    {WORDS, "xor xor x y -1"},
    {NUMBERS, "and x k"},
    {I32, "or or x y z"},
    {I32, "xor xor x y z"},
    {I32, "or and x y z"},
    {I32, "xor and x xor y -1 z"},
    {I32, "and or x y xor x z"},
    {WORDS, "or and x y and xor x -1 z"},
    {I32, "or shl x and y m z"},
    {I32, "xor or x 4096 and y -65537"},

    {NUMBERS, "shl x and y m"},
    {NUMBERS, "lshr x and y m"},
    {NUMBERS, "ashr x and y m"},
    {NUMBERS, "lshr x n"},
    {NUMBERS, "ashr x n"},
    {NUMBERS, "@fshl x y z"},
    {NUMBERS, "@fshr x y z"},
    {WORDS, "and lshr x n 127"},
    {WORDS, "ashr shl x n n"},
    {I32, "and lshr x and y m sub shl 1 and z m 1"},
    {I32, "sub shl 1 and x m 1"},
    {I32, "shl sub shl 1 and x m 1 and y m"},
    {WORDS, "sext:8 trunc:32 x"},
    {WORDS, "sext:16 x"},
    {WORDS, "zext:16 x"},
    {I64, "sext:32 x"},
    {I16 | I32, "trunc:64 x"},

    {NUMBERS, "@ctpop x"},
    {I32, "add @ctpop x y"},
    {WORDS, "@ctpop xor x -1"},
    {NUMBERS, "@ctlz x"},
    {NUMBERS, "@cttz x"},
    {NUMBERS, "@bitreverse x"},
    {NUMBERS, "@bswap x"},
    {I32, "@amdgcn.perm x y z"},
    {I32, "@amdgcn.perm x y and z 252645135"},

    /* Bytes and words, for SDWA. */
    {I32, "add and lshr x 8 255 lshr y 16"},
    {I32, "sub ashr x 24 ashr shl y 16 16"},
    {I32, "mul and lshr x 16 255 and y 255"},
    {I32, "xor ashr shl x 16 24 ashr y 16"},
    {I32, "shl add and x 255 lshr y 24 16"},
    {I32, "or shl xor x y 24 and z 65535"},
    {I32, "or and shl add x y 8 65280 and z 255"},
    {I32, "or and x 65535 shl y 16"},
    {I32, "or and x 65535 and y -65536"},

    {I1, "cmp:32 x y"},
    {I1, "cmp:32 x k"},
    {I1, "cmp:32 x 1000"},
    {I1, "cmp:64 x y"},
    {I1, "cmp:64 x k"},
    {I1, "cmp:16 x y"},
    {I1, "cmp:32 lshr x 24 and y 255"},
    {I1, "trunc:32 lshr x n"},
    {I1 | NUMBERS, "select x y z"},
    {WORDS, "select cmp:32 x y z k"},
    {WORDS, "select cmp:64 x y z k"},
    {WORDS, "sext:1 x"},
    {WORDS, "if x add y k xor z k"},
};

const char expression_mnemonics[] =
    "s_mov_b32 s_cselect_b32 v_cndmask_b32 s_add_u32 s_add_i32 v_add_i32 s_addc_u32 v_add3_u32 "
    "v_add_lshl_u32 v_lshl_add_u32 v_lshl_add_u64 s_lshl1_add_u32 s_lshl2_add_u32 s_lshl3_add_u32 "
    "s_lshl4_add_u32 v_xad_u32 s_sub_u32 s_sub_i32 v_sub_i32 v_subrev_i32 s_subb_u32 "
    "v_subbrev_u32 s_abs_i32 v_sad_u32 s_mul_i32 s_mul_hi_u32 s_mul_hi_i32 v_mul_u32_u24 "
    "v_mul_i32_i24 v_mul_hi_u32_u24 v_mul_hi_i32_i24 v_mad_u32 v_mad_u32_u24 v_mad_i32_i24 "
    "v_mad_u64_u32 v_mad_i64_i32 s_min_u32 s_min_i32 s_max_u32 s_max_i32 v_min3_u32 v_min3_i32 "
    "v_max3_u32 v_max3_i32 v_med3_u32 v_med3_i32 s_not_b32 s_and_b32 s_or_b32 s_xor_b32 "
    "s_andn2_b32 s_orn2_b32 s_nand_b32 s_nor_b32 s_xnor_b32 v_or3_b32 v_xor3_b32 v_and_or_b32 "
    "v_lshl_or_b32 v_bitop3_b32 v_dual_bitop2_b32 s_lshl_b32 s_lshr_b32 s_ashr_i32 v_lshlrev_b32 "
    "v_lshrrev_b32 v_ashrrev_i32 v_alignbit_b32 s_bfe_u32 s_bfe_i32 v_bfe_u32 v_bfe_i32 v_bfi_b32 "
    "s_bfm_b32 s_sext_i32_i8 s_sext_i32_i16 v_perm_b32 s_brev_b32 s_bcnt1_i32_b32 v_bcnt_u32_b32 "
    "s_ff1_i32_b32 s_flbit_i32_b32 s_cmp_eq_i32 s_cmp_lg_i32 s_cmp_lt_u32 s_cmp_lt_i32 "
    "s_cmp_le_u32 s_cmp_le_i32 s_cmp_gt_u32 s_cmp_gt_i32 s_cmp_ge_u32 s_cmp_ge_i32 "
    "s_and_saveexec_b32 s_andn2_saveexec_b32 v_add_u16 v_sub_u16 v_mul_lo_u16 v_lshlrev_b16 "
    "v_lshrrev_b16 v_cvt_f32_u32 v_cvt_u32_f32 v_rcp_iflag_f32 v_mul_f32 ";

struct maker {
    struct random *random;
    text_buffer text;
    const char *kinds; /* The letters of the arguments that it may use. */
    unsigned names;
    bool has_perm; /* gfx7 cannot select llvm.amdgcn.perm. */
};

/* One use of a pattern. */
struct instance {
    const char *rest;
    unsigned depth;
    const char *variables[3][I64 + 1]; /* By letter and width. */
};

uint32_t expression_input(struct random *random)
{
    uint32_t bits = (uint32_t)random_next(random), near = random_below(random, 3) - 1;
    switch (random_below(random, 8)) {
    case 0:
        return near;
    case 1:
        return (UINT32_C(1) << 31) + near;
    case 2:
        return (UINT32_C(1) << bits % 32) + near;
    case 3:
        return bits % 80 - 10;
    default:
        return bits;
    }
}

static const char *define(struct maker *maker, const char *instruction)
{
    const char *name = test_printf("%%t%u", maker->names++);
    text_printf(test_arena(), &maker->text, "  %s = %s\n", name, instruction);
    return name;
}

static const char *argument(struct maker *maker)
{
    char kind = maker->kinds[random_below(maker->random, (uint32_t)strlen(maker->kinds))];
    return test_printf("%%%c%u", kind, random_below(maker->random, ARGUMENTS));
}

static const char *joined(struct maker *maker, const char *low, const char *high)
{
    const char *half =
        define(maker, test_printf("insertelement <2 x i32> poison, i32 %s, i32 0", low));
    const char *both =
        define(maker, test_printf("insertelement <2 x i32> %s, i32 %s, i32 1", half, high));
    return define(maker, test_printf("bitcast <2 x i32> %s to i64", both));
}

static const char *leaf(struct maker *maker, unsigned width)
{
    const char *first = argument(maker), *second = argument(maker);
    if (width == I64)
        return joined(maker, first, second);
    if (width == I1)
        return define(maker, test_printf("icmp ult i32 %s, %s", first, second));
    return width == I32 ? first : define(maker, test_printf("trunc i32 %s to i%u", first, width));
}

static const char *expand(struct maker *maker, struct instance *instance, unsigned width);

static const char *instantiate(struct maker *maker, const struct pattern *pattern, unsigned width,
                               unsigned depth)
{
    return expand(maker, &(struct instance){pattern->text, depth, {{0}}}, width);
}

static const char *any_pattern(struct maker *maker, unsigned width, unsigned depth)
{
    const struct pattern *pattern;
    do
        pattern = &RANDOM_PICK(maker->random, patterns);
    while (!(pattern->widths & width));
    return instantiate(maker, pattern, width, depth);
}

static const char *any_value(struct maker *maker, unsigned width, unsigned depth)
{
    bool ends = !depth || (width != I1 && random_below(maker->random, 2));
    return ends ? leaf(maker, width) : any_pattern(maker, width, depth - 1);
}

static const char *any_constant(struct maker *maker, unsigned width)
{
    uint64_t bits = (uint64_t)(int32_t)expression_input(maker->random);
    if (!random_below(maker->random, 3))
        bits ^= (uint64_t)expression_input(maker->random) << 32;
    return test_printf("%lld", (long long)((int64_t)(bits << (64 - width)) >> (64 - width)));
}

static const char *expand_branches(struct maker *maker, struct instance *instance, unsigned width)
{
    struct arena *arena = test_arena();
    const char *condition = expand(maker, instance, I1), *values[2];
    unsigned id = maker->names++;
    text_printf(arena, &maker->text, "  br i1 %s, label %%arm0.%u, label %%arm1.%u\n", condition,
                id, id);
    for (unsigned arm = 0; arm < 2; arm++) {
        text_printf(arena, &maker->text, "arm%u.%u:\n", arm, id);
        values[arm] = expand(maker, instance, width);
        text_printf(arena, &maker->text, "  br label %%end%u.%u\nend%u.%u:\n  br label %%join%u\n",
                    arm, id, arm, id, id);
    }
    text_printf(arena, &maker->text, "join%u:\n", id);
    return define(maker, test_printf("phi i%u [%s, %%end0.%u], [%s, %%end1.%u]", width, values[0],
                                     id, values[1], id));
}

static const char *expand_call(struct maker *maker, struct instance *instance, unsigned width,
                               const char *name)
{
    if (!maker->has_perm && !strcmp(name, "amdgcn.perm"))
        name = "fshr";
    bool has_poison_flag = strstr("abs ctlz cttz", name);
    unsigned count = has_poison_flag || strstr("ctpop bitreverse bswap", name) ? 1
                     : strstr("fshl fshr amdgcn.perm", name)                   ? 3
                                                                               : 2;
    const char *list = "";
    for (unsigned i = 0; i < count; i++)
        list =
            test_printf("%s%si%u %s", list, i ? ", " : "", width, expand(maker, instance, width));
    return define(maker, test_printf("call i%u @llvm.%s(%s%s)", width, name, list,
                                     has_poison_flag ? ", i1 false" : ""));
}

static const char *expand_operator(struct maker *maker, struct instance *instance, unsigned width,
                                   char *name)
{
    static const char *const predicates[] = {"eq",  "ne",  "ult", "ule", "ugt",
                                             "uge", "slt", "sle", "sgt", "sge"};
    char *colon = strchr(name, ':');
    unsigned inner = colon ? (unsigned)strtoul(colon + 1, NULL, 10) : width;
    if (colon)
        *colon = '\0';
    const char *condition = !strcmp(name, "select") ? expand(maker, instance, I1) : NULL;
    const char *a = expand(maker, instance, inner);
    if (colon && strcmp(name, "cmp") != 0)
        return define(maker, test_printf("%s i%u %s to i%u", name, inner, a, width));
    const char *b = expand(maker, instance, inner);
    if (condition)
        return define(maker,
                      test_printf("select i1 %s, i%u %s, i%u %s", condition, width, a, width, b));
    const char *opcode =
        colon ? test_printf("icmp %s", RANDOM_PICK(maker->random, predicates)) : name;
    return define(maker, test_printf("%s i%u %s, %s", opcode, inner, a, b));
}

static const char *expand(struct maker *maker, struct instance *instance, unsigned width)
{
    size_t length = strcspn(instance->rest, " ");
    char *word = arena_string(test_arena(), (struct span){instance->rest, length});
    instance->rest += length + (instance->rest[length] == ' ');
    if (*word <= '9')
        return word;
    if (*word == '@')
        return expand_call(maker, instance, width, word + 1);
    if (!strcmp(word, "if"))
        return expand_branches(maker, instance, width);
    if (length > 1)
        return expand_operator(maker, instance, width, word);
    if (*word == 'k')
        return any_constant(maker, width);
    if (*word < 'x')
        return test_printf("%u", *word == 'm' ? width - 1 : random_below(maker->random, width));
    const char **variable = &instance->variables[*word - 'x'][width];
    if (!*variable)
        *variable = any_value(maker, width, instance->depth);
    return *variable;
}

const char *expression_make(struct random *random, unsigned turn, bool has_perm)
{
    static const char *const kinds[] = {"v", "s", "sv"};
    static const unsigned widths[] = {I1, I16, I32, I32, I32, I64, I64};
    const struct pattern *pattern = &patterns[turn % COUNT_OF(patterns)];
    struct maker maker = {random, .kinds = kinds[turn / COUNT_OF(patterns) % COUNT_OF(kinds)],
                          .has_perm = has_perm};
    unsigned width;
    do
        width = RANDOM_PICK(random, widths);
    while (!(pattern->widths & width));
    const char *result = instantiate(&maker, pattern, width, 0);
    /* Two that do not depend on each other can share a VOPD pair. */
    if (width != I64) {
        if (width != I32)
            result = define(&maker, test_printf("zext i%u %s to i32", width, result));
        result = joined(&maker, result, any_pattern(&maker, I32, 1));
    } else if (random_below(random, 2)) {
        result = define(&maker, test_printf("xor i64 %s, %s", result, any_value(&maker, I64, 2)));
    }
    return test_printf("%s  %%result = bitcast i64 %s to i64\n", maker.text.items, result);
}
