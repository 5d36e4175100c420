/* Which errors are confirmed, and with what. Each program has one error, and most have a twin in
 * which no run shows it. */
#include <criterion/criterion.h>
#include <jansson.h>

#include "checks/rules.h"
#include "tests/support/checking.h"
#include "tests/support/process.h"

#define GFX900 "; wavelint: target=gfx900:xnack-\n"
#define LOAD "global_load_dword v1, v0, s[0:1]\n"
#define WAIT "s_waitcnt vmcnt(0)\n"
#define USE "v_mov_b32 v2, v1\n"
#define END "end: s_endpgm\n"
#define UNKNOWN_TEST "v_cmp_lt_f32 vcc, 0, v9\n"
#define FAULT_UNLESS(branch) branch " end\n" LOAD USE END
#define ARGUMENT(reg, offset) "s_load_dword " reg ", s[0:1], " offset "\ns_waitcnt lgkmcnt(0)\n"
#define KERNEL(code)                                                                               \
    GFX900 "k:\n" code ".rodata\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr 32\n"                    \
           ".amdhsa_next_free_sgpr 32\n.amdhsa_user_sgpr_kernarg_segment_ptr 1\n"                  \
           ".end_amdhsa_kernel\n"
#define METADATA(arguments)                                                                        \
    ".amdgpu_metadata\n---\namdhsa.kernels:\n  - .name: k\n    .symbol: k.kd\n"                    \
    "    .reqd_workgroup_size: [128, 1, 1]\n    .args:\n" arguments "...\n.end_amdgpu_metadata\n"
#define LISTED(name, offset, size, kind)                                                           \
    "      - {.name: " name ", .offset: " offset ", .size: " size ", .value_kind: " kind "}\n"

/* `no`, or the wave and its arguments. */
static void expect_confirmed(const char *text, const char *expected)
{
    struct outcome outcome = RUN_WAVELINT("check", "--format", "jsonl", scratch_file("k.s", text));
    const char *found = NULL;
    for (const char *line = outcome.out; *line; line = strchr(line, '\n') + 1) {
        json_t *diagnostic = json_loads(line, JSON_DISABLE_EOF_CHECK, NULL), *value;
        json_t *confirmed = json_object_get(diagnostic, "confirmed");
        const char *name;
        if (!strcmp(json_string_value(json_object_get(diagnostic, "severity")), "error")) {
            cr_expect_null(found, "%s%s", text, outcome.out);
            found = confirmed ? test_printf("wave %lld",
                                            json_integer_value(json_object_get(confirmed, "wave")))
                              : "no";
            json_object_foreach(json_object_get(confirmed, "arguments"), name, value) found =
                test_printf("%s %s=%lld", found, name, json_integer_value(value));
        } else {
            cr_expect_null(confirmed, "%s", line);
        }
        json_decref(diagnostic);
    }
    cr_expect_eq(outcome.status, 1, "%s%s%s", text, outcome.out, outcome.err);
    cr_expect_str_eq(found ? found : "no error", expected, "found \"%s\" in\n%s", found, text);
}

Test(confirm, what_every_launch_reaches_needs_no_arguments)
{
    expect_confirmed(GFX900 LOAD USE END, "wave 0");
    expect_confirmed(GFX900 "s_cmp_eq_u32 s4, 1\ns_cbranch_scc1 join\ns_nop 0\n"
                            "join: s_sub_u32 s5, s5, 1\ns_cbranch_scc0 join\n" LOAD USE END,
                     "wave 0");
}

Test(confirm, a_function_takes_its_scalar_registers_as_arguments)
{
#define FUNCTION(test)                                                                             \
    GFX900 ".type f,@function\nf: s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)\n" test                  \
           "s_cbranch_scc0 end\n" LOAD USE "end: s_setpc_b64 s[30:31]\n"
    expect_confirmed(FUNCTION("s_cmp_eq_u32 s4, 0\n"), "wave 0 s4=0");
    expect_confirmed(FUNCTION("v_readfirstlane_b32 s4, v0\ns_cmp_eq_u32 s4, 0\n"), "no");
}

Test(confirm, arguments_steer_the_wave)
{
    expect_confirmed(GFX900 "s_cmp_eq_u32 s4, 7\n" FAULT_UNLESS("s_cbranch_scc0"), "wave 0 s4=7");
    expect_confirmed(GFX900 "s_cmp_eq_u32 s4, 0x12345678\n" FAULT_UNLESS("s_cbranch_scc0"),
                     "wave 0 s4=305419896");
    expect_confirmed(GFX900 FAULT_UNLESS("s_cbranch_scc0"), "wave 0 scc=1");
    expect_confirmed(GFX900 "s_cmp_eq_u32 s4, 2\ns_cbranch_scc0 end\n"
                            "s_cmp_eq_u32 s5, 3\n" FAULT_UNLESS("s_cbranch_scc0"),
                     "wave 0 s4=2 s5=3");
}

Test(confirm, reaching_both_instructions_is_not_enough)
{
    /* No square leaves 2 when divided by 4, which the analysis of paths does not see. */
#define SKIPS_IF_SQUARE_LEAVES(rest)                                                               \
    "s_mul_i32 s5, s4, s4\ns_and_b32 s5, s5, 3\ns_cmp_eq_u32 s5, " rest "\ns_cbranch_scc1 use\n"
    expect_confirmed(GFX900 LOAD SKIPS_IF_SQUARE_LEAVES("0") WAIT "use: " USE END,
                     "wave 0 s4=4096");
    expect_confirmed(GFX900 LOAD SKIPS_IF_SQUARE_LEAVES("2") WAIT "use: " USE END, "no");
#define HAZARD(rest)                                                                               \
    GFX900 "v_readfirstlane_b32 s0, v0\n" SKIPS_IF_SQUARE_LEAVES(rest) "s_nop 0\nuse: " LOAD END
    expect_confirmed(HAZARD("0"), "wave 0 s4=4096");
    expect_confirmed(HAZARD("2"), "no");
}

Test(confirm, a_guess_confirms_nothing)
{
    expect_confirmed(GFX900 UNKNOWN_TEST FAULT_UNLESS("s_cbranch_vccz"), "no");
    expect_confirmed(GFX900 LOAD UNKNOWN_TEST "s_cbranch_vccz use\n" WAIT "use: " USE END, "no");
    expect_confirmed(GFX900 UNKNOWN_TEST
                     "s_mov_b32 s4, 0\ns_cbranch_vccz join\ns_mov_b32 s4, 1\n"
                     "join: s_cmp_eq_u32 s4, 0\n" FAULT_UNLESS("s_cbranch_scc0"),
                     "no");
    expect_confirmed(GFX900 UNKNOWN_TEST "v_readfirstlane_b32 s0, v0\ns_cbranch_vccz use\n"
                                         "s_nop 7\nuse: " LOAD END,
                     "no");
    expect_confirmed(GFX900 UNKNOWN_TEST "s_cbranch_vccz join\ns_trap 2\njoin: " LOAD USE END,
                     "no");
}

Test(confirm, a_branch_that_cannot_matter_is_passed)
{
    expect_confirmed(GFX900 UNKNOWN_TEST "s_cbranch_vccz join\n" WAIT "join: " LOAD USE END,
                     "wave 0");
    expect_confirmed(GFX900 LOAD UNKNOWN_TEST "s_cbranch_vccz use\ns_nop 0\nuse: " USE END,
                     "wave 0");
}

Test(confirm, loops)
{
    expect_confirmed(GFX900 "top: " USE LOAD "s_sub_u32 s4, s4, 1\ns_cbranch_scc0 top\n",
                     "wave 0 s4=4096");
    expect_confirmed(GFX900
                     "s_mov_b32 s5, 0\ntop: s_add_u32 s5, s5, 1\ns_cmp_lt_u32 s5, s4\n"
                     "s_cbranch_scc1 top\ns_cmp_eq_u32 s5, 3\n" FAULT_UNLESS("s_cbranch_scc0"),
                     "wave 0 s4=3");
    expect_confirmed(GFX900 "s_mov_b32 s4, 5000\ntop:\n.rept 300\nv_nop\n.endr\n"
                            "s_sub_u32 s4, s4, 1\ns_cbranch_scc0 top\n" LOAD USE END,
                     "wave 0");
    /* The code ends where the loop does. */
    expect_confirmed(GFX900 "top: " USE LOAD UNKNOWN_TEST "s_cbranch_vccz top\n", "no");
}

Test(confirm, waves_and_lanes)
{
    expect_confirmed(
        GFX900 "v_readfirstlane_b32 s4, v0\ns_cmp_eq_u32 s4, 128\n" FAULT_UNLESS("s_cbranch_scc0"),
        "wave 2");
#define IN_LANES_BELOW(bound)                                                                      \
    GFX900 bound "v_cmp_gt_u32 vcc, s4, v0\ns_and_saveexec_b64 s[6:7], vcc\n" LOAD USE END
    expect_confirmed(IN_LANES_BELOW(""), "wave 0 s4=4096");
    expect_confirmed(IN_LANES_BELOW("s_mul_i32 s5, s4, s4\ns_and_b32 s4, s5, 2\n"), "no");
}

Test(confirm, vskip)
{
#define BEHIND_VSKIP(bits)                                                                         \
    GFX900 LOAD bits "s_setvskip s4, 0\nglobal_store_dword v0, v0, s[0:1]\ns_setvskip 0, 0\n"      \
                     "s_waitcnt vmcnt(1)\n" USE END
    expect_confirmed(BEHIND_VSKIP(""), "wave 0 s4=31");
    expect_confirmed(BEHIND_VSKIP("s_mul_i32 s5, s4, s4\ns_lshr_b32 s4, s5, 1\n"), "no");
    expect_confirmed(BEHIND_VSKIP("v_readfirstlane_b32 s4, v9\n"), "no");
}

Test(confirm, arguments_and_memory_have_the_names_of_the_metadata)
{
#define TESTS_FLAG(before)                                                                         \
    KERNEL("s_load_dwordx2 s[4:5], s[0:1], 0\n" ARGUMENT("s6", "8") before                         \
           "s_load_dword s7, s[4:5], 0x10\ns_waitcnt lgkmcnt(0)\ns_cmp_eq_u32 s7, 5\n"             \
           "s_cbranch_scc0 end\ns_cmp_eq_u32 s6, 9\n" FAULT_UNLESS("s_cbranch_scc0"))              \
    METADATA(LISTED("flags", "0", "8", "global_buffer") LISTED("n", "8", "4", "by_value"))
    expect_confirmed(TESTS_FLAG(""), "wave 0 n=9 flags[0x10]=5");
    /* The kernel itself may have put another value there. */
    expect_confirmed(TESTS_FLAG("global_store_dword v0, v0, s[4:5]\n"), "no");
}

Test(confirm, lds_is_no_argument)
{
    expect_confirmed(
        GFX900 "v_mov_b32 v3, 0\nds_write_b32 v3, v3\nds_read_b32 v4, v3\n"
               "s_waitcnt lgkmcnt(0)\nv_cmp_eq_u32 vcc, 0, v4\n" FAULT_UNLESS("s_cbranch_vccnz"),
        "no");
}

Test(confirm, an_argument_kept_in_a_lane_is_still_named)
{
    expect_confirmed(
        GFX900 "v_writelane_b32 v5, s4, 0\nv_writelane_b32 v5, s5, 1\n"
               "v_readlane_b32 s6, v5, 0\ns_cmp_eq_u32 s6, 0\n" FAULT_UNLESS("s_cbranch_scc1"),
        "wave 0 s4=4096 s5=4096");
}

Test(confirm, floats_are_given_values_that_no_mode_flushes)
{
    expect_confirmed(GFX900 "v_cmp_eq_f32 vcc, s4, 0\n" FAULT_UNLESS("s_cbranch_vccnz"),
                     "wave 0 s4=1077936128");
    expect_confirmed(GFX900 "v_cmp_eq_f32 vcc, s4, 0\n" FAULT_UNLESS("s_cbranch_vccz"),
                     "wave 0 s4=0");
}

Test(confirm, an_unset_value_must_reach_its_use)
{
#define OVERWRITTEN_UNLESS(rest)                                                                   \
    KERNEL(ARGUMENT("s4", "0") "v_add_u32 v5, v9, v0\n" SKIPS_IF_SQUARE_LEAVES(                    \
        rest) "v_mov_b32 v5, 0\nuse: global_store_dword v0, v5, s[0:1]\n" END)
    expect_confirmed(OVERWRITTEN_UNLESS("0"), "wave 0 kernarg+0x0=4096");
    expect_confirmed(OVERWRITTEN_UNLESS("2"), "no");
    expect_confirmed(KERNEL(ARGUMENT("s4", "0") "s_cmp_eq_u32 s4, 6\ns_cbranch_scc0 end\n"
                                                "v_mov_b32 v40, 0\n" END),
                     "wave 0 kernarg+0x0=6");
}

Test(confirm, a_race_by_its_witness)
{
#define RACE_UNLESS(skip)                                                                          \
    "; wavelint: target=gfx942 workgroup=128\nv_lshlrev_b32 v1, 2, v0\nv_xor_b32 v2, 0x100, v1\n"  \
    "ds_write_b32 v1, v0\n" skip " end\nds_read_b32 v3, v2\ns_waitcnt lgkmcnt(0)\n"                \
    "global_store_dword v1, v3, s[0:1]\n" END
    expect_confirmed(RACE_UNLESS("s_cmp_eq_u32 s4, 3\ns_cbranch_scc0"), "wave 0 s4=3");
    expect_confirmed(RACE_UNLESS(UNKNOWN_TEST "s_cbranch_vccz"), "no");
}

Test(confirm, not_where_no_data_may_turn_a_lane_on)
{
    expect_confirmed(GFX900
                     "ds_read_b32 v8, v0\ns_waitcnt lgkmcnt(0)\nv_xor_b32 v9, 1, v8\nv_cmp_eq_u32 "
                     "vcc, v8, v9\ns_and_b64 exec, exec, vcc\n" LOAD USE END,
                     "no");
}

Test(confirm, not_in_a_huge_function)
{
    expect_confirmed(GFX900 LOAD USE ".rept 250000\nv_nop\n.endr\n" END, "no");
}

Test(confirm, a_loop_without_end_uses_up_only_the_budget)
{
    expect_confirmed(GFX900 "s_mov_b32 s4, 1\ntop: s_mul_i32 s4, s4, 3\ns_cmp_eq_u32 s4, 0\n"
                            "s_cbranch_scc0 top\n" LOAD USE END,
                     "no");
}

/* No path shows these. */
static const char without_path[] = "state/metadata-mismatch state/wave-size";

Test(confirm, the_example_of_each_rule)
{
    const struct rule *rule;
    for (size_t i = 0; (rule = rule_at(i)); i++) {
        const char *text = rule_example(test_arena(), rule, false);
        if (!text || rule_is_input(rule))
            continue;
        struct report report;
        check_text(text, STRINGS(rule->id, STRICTLY), &report);
        FOR_EACH(const struct diagnostic, diagnostic, &report.diagnostics)
            cr_expect_eq(diagnostic->confirmation != NULL,
                         diagnostic->severity == SEVERITY_ERROR &&
                             !strstr(without_path, diagnostic->rule->id),
                         "%s in\n%s", diagnostic->rule->id, text);
        report_free(&report);
    }
}
