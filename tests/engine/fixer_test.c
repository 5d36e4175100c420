/* Fixing in memory: what is edited, what is declined, and that the result is clean. */
#include "engine/fixer.h"

#include "tests/support/checking.h"
#include "tests/support/generators/random.h"
#include "tests/support/process.h"
#include "tests/support/reading.h"

#define LOAD "global_load_dword v0, v[2:3], off\n"
#define LOAD_OTHER "global_load_dword v8, v[2:3], off\n"
#define USE "v_mov_b32 v1, v0\n"
#define WAIT "s_waitcnt vmcnt(0)\n"
#define GETPC "s_getpc_b64 s[4:5]\n"
#define JUMP "s_setpc_b64 s[4:5]\n"
#define STRIDE_JUMP(stride)                                                                        \
    GETPC "base:\ns_cselect_b32 s6, 0, " stride "\ns_add_u32 s4, s4, table-base\n"                 \
          "s_addc_u32 s5, s5, 0\ns_add_u32 s4, s4, s6\ns_addc_u32 s5, s5, 0\n" JUMP

struct result {
    const char *text, *declined;
    uint32_t left, rounds;
};

static struct result fix_request(struct check_request request, enum fix_scope scope)
{
    request.limits.seconds = NO_TIME_LIMIT;
    request.decoder_command = &test_decoder_command;
    struct fix_result fixed;
    fix_all(&request, scope, &fixed);
    struct result result = {
        .text =
            arena_string(test_arena(), fixed.files.count ? fixed.files.items->text : request.text),
        .declined = "",
        .left = fixed.report.diagnostics.count,
        .rounds = fixed.rounds,
    };
    FOR_EACH(const struct diagnostic, diagnostic, &fixed.report.diagnostics)
        if (diagnostic->declined)
            result.declined = test_printf("%s", diagnostic->declined);
    fix_result_free(&fixed);
    return result;
}

static struct result fix_for(const char *target, const char *text)
{
    struct check_request request = {.target = options_for(target).target, .text = span_of(text)};
    return fix_request(request, FIX_ERRORS_AND_WARNINGS);
}

/* In `both`, a line that starts with `-` is only in the input, and with `+` only in the result. */
static const char *side_of(const char *both, char sign)
{
    text_buffer text = {0};
    for (size_t length; *both; both += length) {
        length = strcspn(both, "\n") + 1;
        size_t skip = *both == '+' || *both == '-';
        if (!skip || *both == sign)
            text_append(test_arena(), &text, (struct span){both + skip, length - skip});
    }
    return text.items;
}

static void expect_fixed(const char *target, const char *both)
{
    struct result result = fix_for(target, side_of(both, '-'));
    EXPECT_TEXT(result.text, side_of(both, '+'));
    cr_expect_str_empty(result.declined, "%s", both);
}

static void expect_declined(const char *target, const char *text, const char *reason)
{
    struct result result = fix_for(target, text);
    EXPECT_TEXT(result.text, text);
    cr_expect(strstr(result.declined, reason), "`%s` for\n%s", result.declined, text);
}

Test(fixer, lets_a_wait_serve_as_a_wait_state)
{
    expect_fixed("gfx900:xnack-", "ds_read_b32 v0, v2\ns_mov_b32 m0, 0\n+s_waitcnt lgkmcnt(0)\n"
                                  "v_interp_p1_f32 v1, v0, attr0.x\n");
}

Test(fixer, tightens_before_it_inserts)
{
    expect_fixed("gfx900:xnack-", LOAD "-s_waitcnt lgkmcnt(0) ; kept\n"
                                       "+s_waitcnt vmcnt(0) lgkmcnt(0) ; kept\n" USE);
}

Test(fixer, rewrites_no_symbol_and_no_comment)
{
    expect_fixed("gfx900:xnack-", ".set N, 3\n" LOAD "s_waitcnt lgkmcnt(N)\n+" WAIT USE);
    expect_fixed("gfx900:xnack-", LOAD "s_waitcnt /* why */ lgkmcnt(0)\n+" WAIT USE);
    expect_fixed("gfx900:xnack-", ".set N, 0\nv_mov_b32 v1, v2\ns_nop N\n+s_nop 0\n"
                                  "v_mov_b32_dpp v4, v1 row_shr:1\n");
}

Test(fixer, keeps_an_allowance_with_its_instruction)
{
    expect_fixed(
        "gfx900:xnack-",
        LOAD "v_mov_b32 v4, v5\n; before\n+" WAIT
             "; wavelint: allow hazard/valu-vgpr-dpp\n; why\nv_add_f32_dpp v1, v4, v0 row_shr:1\n");
}

Test(fixer, edits_a_body_once_if_all_its_uses_agree)
{
    expect_fixed("gfx900:xnack-", ".rept 3\n" LOAD "+" WAIT USE ".endr\n");
    expect_fixed("gfx900:xnack-",
                 ".macro use\n+" WAIT USE ".endm\n" LOAD "s_waitcnt expcnt(0)\nuse\n" LOAD "use\n");
    expect_fixed("gfx900:xnack-", ".macro use n\n" LOAD "s_waitcnt lgkmcnt(\\n)\n+" WAIT USE
                                  ".endm\nuse 1\nuse 2\n");
    expect_fixed("gfx900:xnack-",
                 ".macro idle\ns_waitcnt lgkmcnt(0)\n.endm\nidle\n" LOAD "idle\n+" WAIT USE);
}

Test(fixer, leaves_a_body_whose_uses_differ)
{
    expect_declined("gfx900:xnack-", LOAD ".rept 2\n" USE ".endr\n", "2 times, and only 1");
    expect_declined("gfx900:xnack-",
                    ".macro use\n" USE ".endm\n" LOAD "use\n" LOAD LOAD_OTHER "use\n",
                    "2 times, and only 1");
    expect_declined("gfx900:xnack-",
                    ".macro use\n" LOAD USE ".endm\nuse\ns_cbranch_scc1 3\nuse\ns_endpgm\n",
                    "by number");
}

Test(fixer, leaves_what_a_number_measures)
{
    require_program(WAVELINT_BINARY "-decode");
    static const char *const cases[] = {
        LOAD "s_cbranch_scc1 1\n" USE "s_endpgm\n",
        "s_cbranch_scc1 on+12\non:\n" LOAD USE "s_endpgm\n",
        "top:\n" LOAD USE "s_nop 0\ns_endpgm\ns_branch top+16\n",
        LOAD USE "s_cbranch_scc1 4\n.p2align 5\ns_endpgm\n",
        GETPC "s_add_u32 s4, s4, 24\ns_addc_u32 s5, s5, 0\n" LOAD USE JUMP "s_endpgm\n",
        GETPC "s_add_u32 s4, s4, N\ns_addc_u32 s5, s5, 0\n" LOAD USE JUMP "s_endpgm\nN = 28\n",
        LOAD ".long 0xbf850001\n" USE "s_endpgm\n",
        ".set to, on+12\ns_cbranch_scc1 to\non:\n" LOAD USE "s_endpgm\n",
        STRIDE_JUMP("16") "table:\n" LOAD USE "s_endpgm\ns_endpgm\n",
        STRIDE_JUMP("s9") "table:\ns_endpgm\n" LOAD USE,
        "s_mov_b32 s6, 36\n" GETPC "base:\ns_cbranch_vccz add\ns_mov_b32 s6, on-base\nadd:\n"
        "s_add_u32 s4, s4, s6\ns_addc_u32 s5, s5, 0\n" JUMP "on:\n" LOAD USE "s_endpgm\n",
        "s_call_b64 s[4:5], skip\n" USE "s_endpgm\nskip:\n" LOAD
        "s_cbranch_vccz out\ns_add_u32 s4, s4, 4\n"
        "s_addc_u32 s5, s5, 0\nout:\n" JUMP,
        "s_setpc_b64 s[0:1]\non:\n" LOAD USE "s_endpgm\n.data\n.quad on, on+12\n",
        "s_mov_b32 s4, on@abs32@lo+12\n" JUMP "on:\n" LOAD USE "s_endpgm\n",
        "on:\n" LOAD USE "s_endpgm\n.globl entry\n.set entry, on+12\n",
        "on:\n" LOAD USE "after:\ns_endpgm\n.rodata\n.byte after-on\n",
        LOAD USE "s_endpgm\n.org 16\n",
        GETPC "s_add_u32 s4, s4, f@rel32@lo+20\ns_addc_u32 s5, s5, f@rel32@hi+28\ns_swappc_b64 "
              "s[30:31], s[4:5]\n"
              "s_endpgm\n.type f,@function\nf:\ns_waitcnt 0\n" LOAD USE "s_endpgm\n",
        STRIDE_JUMP("s9") ".type e,@function\ne:\ntable:\ns_nop 0\ns_endpgm\n.type "
                          "f,@function\nf:\n" LOAD USE "s_endpgm\ns_endpgm\n",
        GETPC "s_add_u32 s4, s4, s9\ns_addc_u32 s5, s5, 0\n" LOAD USE JUMP,
        GETPC LOAD USE "s_add_u32 s4, s4, f@rel32@lo+16\ns_addc_u32 s5, s5, f@rel32@hi+24\n",
        GETPC LOAD USE "s_add_u32 s4, s4, table@rel32@lo+20\n"
                       "s_addc_u32 s5, s5, table@rel32@hi+28\ns_load_dword s0, s[4:5], 0\n",
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_declined("gfx900:xnack-", cases[i], "by number");
}

Test(fixer, edits_what_labels_measure)
{
    expect_fixed("gfx900:xnack-", GETPC "base:\n" LOAD "+" WAIT USE "s_add_u32 s4, s4, far-base\n"
                                        "s_addc_u32 s5, s5, 0\n" JUMP "far:\ns_endpgm\n");
    expect_fixed("gfx900:xnack-",
                 GETPC "s_add_i32 s6, far, 4\ns_add_u32 s4, s4, s6\ns_addc_u32 s5, s5, 0\n" JUMP
                       "far:\n" LOAD "+" WAIT USE "s_endpgm\n");
}

Test(fixer, keeps_the_entry_for_preloaded_arguments_in_place)
{
#define PRELOADS                                                                                   \
    "body:\ns_endpgm\n.rodata\n.amdhsa_kernel k\n.amdhsa_user_sgpr_kernarg_preload_length 1\n"     \
    ".end_amdhsa_kernel\n"
    expect_fixed("gfx942:xnack-", "k:\n" LOAD "+" WAIT USE "s_branch body\n.p2align 8\n" PRELOADS);
    expect_declined("gfx942:xnack-",
                    "k:\n" LOAD USE "s_branch body\n.fill 60, 4, 0xbf800000\n" PRELOADS,
                    "miss its target");
}

Test(fixer, edits_around_a_table)
{
    expect_fixed("gfx900:xnack-",
                 STRIDE_JUMP("4") "table:\ns_endpgm\n" LOAD "+" WAIT USE "s_endpgm\n");
    expect_fixed("gfx900:xnack-",
                 LOAD "s_setpc_b64 s[0:1]\non:\n+" WAIT USE "s_endpgm\n.data\n.quad on\n");
}

/* A branch holds 32,767 words forwards, and 32,768 backwards from its end. */
Test(fixer, keeps_every_branch_in_range)
{
#define NOPS(count) ".rept " #count "\ns_nop 0\n.endr\n"
#define FAR "far:\ns_endpgm\n"
    expect_fixed("gfx900:xnack-", "s_cbranch_scc1 far\n" LOAD "+" WAIT USE NOPS(32763) FAR);
    expect_fixed("gfx900:xnack-", "top:\n" LOAD "+" WAIT USE NOPS(32763) "s_branch top\n");
    expect_fixed("gfx900:xnack-", LOAD "+" WAIT USE "s_cbranch_scc1 far\n" NOPS(32767) FAR);
    static const char *const cases[] = {
        "s_cbranch_scc1 far\n" LOAD USE NOPS(32764) FAR,
        "top:\n" LOAD USE NOPS(32764) "s_branch top\n",
        "s_cbranch_scc1 far\n" LOAD USE LOAD USE NOPS(32760) FAR,
        LOAD USE "s_cbranch_scc1 far\n" NOPS(32764) ".p2align 8\n" FAR,
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_declined("gfx900:xnack-", cases[i], "no longer reach");
}

Test(fixer, fills_the_room_that_the_offsets_of_a_call_leave)
{
    expect_fixed("gfx900:xnack-", GETPC LOAD "+" WAIT USE "s_add_u32 s4, s4, f@rel32@lo+20\n"
                                             "s_addc_u32 s5, s5, f@rel32@hi+28\n"
                                             "s_swappc_b64 s[30:31], s[4:5]\n");
}

Test(fixer, waits_before_a_sequence_with_the_count_adjusted)
{
    expect_fixed("gfx1030", LOAD LOAD_OTHER "+s_waitcnt vmcnt(1)\ns_clause 1\n"
                                            "global_load_dword v9, v[2:3], off\n"
                                            "global_load_dword v10, v0, s[0:1]\n");
    expect_fixed("gfx900:xnack-", LOAD "+" WAIT GETPC USE "s_add_u32 s4, s4, t@rel32@lo+8\n"
                                       "s_addc_u32 s5, s5, t@rel32@hi+16\n");
    expect_declined("gfx1030", "s_clause 1\n" LOAD "global_load_dword v10, v0, s[0:1]\n",
                    "s_clause");
}

Test(fixer, keeps_a_delay_with_its_instruction)
{
    expect_fixed("gfx1100", LOAD "+" WAIT "s_delay_alu instid0(VALU_DEP_1)\n" USE);
    expect_fixed("gfx1100", LOAD "s_delay_alu instid0(VALU_DEP_1)\nloop:\n+" WAIT USE);
}

Test(fixer, leaves_allowed_findings_and_on_request_warnings)
{
    expect_fixed("gfx900:xnack-",
                 LOAD "v_mov_b32 v1, v0 ; wavelint: allow wait/read-before-load -- meant\n");
    const char *clause = "s_load_dword s4, s[0:1], 0\ns_load_dword s0, s[2:3], 0\n";
    struct check_request request = {.target = options_for("gfx900").target,
                                    .text = span_of(clause)};
    cr_expect_eq(fix_request(request, FIX_ERRORS_AND_WARNINGS).left, 0);
    EXPECT_TEXT(fix_request(request, FIX_ERRORS).text, clause);
}

static struct result fix_for_both(const char *first, const char *second, const char *text)
{
    struct target targets[] = {*options_for(first).target, *options_for(second).target};
    struct check_request request = {.text = span_of(text), .fallback_targets = {targets, 2, 2}};
    return fix_request(request, FIX_ERRORS_AND_WARNINGS);
}

Test(fixer, serves_every_target_or_says_why_not)
{
    const char *dpp = LOAD USE "v_mov_b32 v4, v1 row_shl:1\n";
    struct result result = fix_for_both("gfx1030", "gfx900:xnack-", dpp);
    EXPECT_TEXT(result.text, LOAD WAIT USE "s_nop 1\nv_mov_b32 v4, v1 row_shl:1\n");
    const char *text = "global_load_b32 v0, v[2:3], off\n" USE;
    result = fix_for_both("gfx1200", "gfx1100", text);
    cr_expect_eq(result.left, 0, "%s", result.text);
    cr_expect_null(strstr(result.text, "s_wait_loadcnt"), "%s", result.text);
}

Test(fixer, takes_few_rounds_for_many_faults)
{
    text_buffer text = {0};
    for (int i = 0; i < DEFAULT_MAX_DIAGNOSTICS + 1; i++)
        text_append(test_arena(), &text, span_of(LOAD USE "v_mov_b32 v4, v1 row_shl:1\n"));
    struct result result = fix_for("gfx900:xnack-", text.items);
    cr_expect_eq(result.left, 0);
    cr_expect_leq(result.rounds, 4);
}

static const char *random_program(struct random *random)
{
    static const char *const shapes[][2] = {
        {"global_load_dword v", ", v[10:11], off"},
        {"global_store_dword v[10:11], v", ", off"},
        {"ds_read_b32 v", ", v1"},
        {"s_load_dword s", ", s[4:5], s2"},
        {"v_add_f32 v", ", s1, v2"},
        {"v_rcp_f32 v", ", v0"},
        {"v_mov_b32 v", ", v3 row_shl:1"},
        {"v_readfirstlane_b32 s", ", v1"},
        {"v_readlane_b32 s", ", v2, s0"},
        {"s_mov_b32 exec_lo, s", ""},
        {"s_waitcnt vmcnt(", ")"},
        {"s_nop ", ""},
        {"s_cbranch_execz at", ""},
    };
    text_buffer text = {0};
    for (unsigned i = 0; i < 32; i++) {
        const char *const *shape = RANDOM_PICK(random, shapes);
        if (i % 8 == 0)
            text_printf(test_arena(), &text, "at%u:\n", i / 8);
        text_printf(test_arena(), &text, "\t%s%u%s ; %u\n", shape[0], random_below(random, 4),
                    shape[1], i);
    }
    return test_printf("%s\ts_endpgm\n", text.items);
}

/* Whether all of `before` but its waits and nops is in `after`, in order. A load that happens to
 * poll may gain policy bits. */
static bool keeps_the_code(const char *before, const char *after)
{
    for (size_t length; after && *before; before += length) {
        length = strcspn(before, "\n") + 1;
        if (strncmp(before, "\ts_wait", 7) != 0 && strncmp(before, "\ts_nop", 6) != 0)
            after = memmem(after, strlen(after), before, strcspn(before, ";\n"));
    }
    return after;
}

Test(fixer, makes_random_programs_clean_and_then_leaves_them)
{
    static const char *const targets[] = {"gfx900",  "gfx90a:xnack+", "gfx942", "gfx1010",
                                          "gfx1030", "gfx1100",       "gfx1200"};
    struct random random = {6};
    unsigned changed = 0, clean = 0;
    for (int i = 0; i < 400; i++) {
        const char *target = RANDOM_PICK(&random, targets), *text = random_program(&random);
        struct result result = fix_for(target, text);
        /* Some loads land on a later address, which no wait cures. */
        cr_assert(!result.left || strstr(result.declined, "by accident"), "%s: %s\n%s", target,
                  result.declined, result.text);
        clean += !result.left;
        cr_assert(keeps_the_code(text, result.text), "%s\n%s", text, result.text);
        cr_assert_eq(fix_for(target, result.text).rounds, 1, "%s\n%s", target, result.text);
        changed += strcmp(text, result.text) != 0;
    }
    cr_expect_gt(changed, 350);
    cr_expect_gt(clean, 350);
}
