#include "tests/support/process.h"
#include "tests/support/reading.h"

static struct target target_of(const char *id)
{
    return *options_for(id).target;
}

Test(target, every_processor_is_found_by_its_name)
{
    cr_assert_gt(processor_count, 40);
    for (unsigned i = 0; i < processor_count; i++) {
        struct target target = target_of(processors[i].name);
        cr_expect_eq(target.processor, &processors[i]);
        cr_expect_eq(target.wave, processors[i].major >= 10 ? 32 : 64, "%s", processors[i].name);
        EXPECT_TEXT(target_name(test_arena(), &target), processors[i].name);
    }
}

Test(target, other_spellings_give_the_canonical_id)
{
    static const char *const cases[][2] = {
        {"GFX90A:XNACK-", "gfx90a:xnack-"},
        {"gfx942:xnack+:sramecc-", "gfx942:sramecc-:xnack+"},
        {"amdgcn-amd-amdhsa--gfx906:xnack-", "gfx906:xnack-"},
        {"amdgcn-amd-amdhsa-unknown-gfx1100", "gfx1100"},
        {"amdgcn-amd-amdhsa--gfx10-3-generic", "gfx10-3-generic"},
        {"amdgcn-amd-amdhsa--gfx906+xnack", "gfx906:sramecc-:xnack+"},
        {"amdgpu-amd-amdhsa-unknown-gfx942", "gfx942"},
        {"amdgpu9.42-amd-amdhsa-unknown-gfx942:xnack-", "gfx942:xnack-"},
        {"amdgpu9.4-amd-amdhsa--gfx950", "gfx950"},
        {"amdgpu9.0a-amd-amdhsa", "gfx90a"},
        {"amdgpu9.0a-amd-amdhsa-unknown-:xnack+", "gfx90a:xnack+"},
        {"amdgpu10.3-amd-amdpal", "gfx10-3-generic"},
        {"amdgpu12.50", "gfx1250"},
        {"hipv4-amdgcn-amd-amdhsa--gfx1100", "gfx1100"},
        {"hip-amdgpu11.00-amd-amdhsa-unknown-gfx1100", "gfx1100"},
        {"fiji", "gfx803"},
        {"gfx1100:xnack-", "gfx1100"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct target target = target_of(cases[i][0]);
        EXPECT_TEXT(target_name(test_arena(), &target), cases[i][1]);
    }
}

Test(target, a_new_triple_is_read_wherever_a_target_is_named)
{
#define TRIPLE "amdgpu9.42-amd-amdhsa-unknown-gfx942"
#define FAULT "global_load_dword v4, v[0:1], off\nv_mov_b32 v5, v4\ns_endpgm\n"
    const char *const *texts = STRINGS(
        ".amdgcn_target \"" TRIPLE "\"\n" FAULT, ".amd_amdgpu_isa \"" TRIPLE "\"\n" FAULT,
        "; wavelint: target=" TRIPLE "\n" FAULT,
        ".amdgcn_target \"" TRIPLE "\"\n.amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n" FAULT
        ".amdgpu_metadata\n---\namdhsa.target: " TRIPLE "\n...\n.end_amdgpu_metadata\n",
        "--- |\n  target triple = \"amdgpu9.42-amd-amdhsa\"\n...\n---\nname: f\nbody: |\n  bb.0:\n"
        "    $vgpr4 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0\n    $vgpr5 = V_MOV_B32_e32 $vgpr4\n");
    for (; *texts; texts++) {
        struct outcome outcome = run_command((struct command){
            .argv = STRINGS(WAVELINT_BINARY, "check", "-"), .input = span_of(*texts)});
        cr_expect_eq(outcome.status, 1, "%s%s", *texts, outcome.out);
    }
    const char *option = "--target=" TRIPLE;
    cr_expect_eq(RUN_WAVELINT("check", option, scratch_file("k.s", FAULT)).status, 1);
}

Test(target, an_unset_feature_means_either_only_where_it_exists)
{
    cr_expect_eq(target_of("gfx942").xnack, SETTING_ANY);
    cr_expect_eq(target_of("gfx942:xnack+").xnack, SETTING_ON);
    cr_expect_eq(target_of("gfx942:xnack+").sramecc, SETTING_ANY);
    cr_expect_eq(target_of("gfx1100").xnack, SETTING_OFF);
}

Test(target, refusals_name_the_cause)
{
    static const char *const cases[][2] = {
        {"", "expected a target id"},
        {"gfx9422", "did you mean `gfx942`"},
        {"gfx940", "use `gfx942`"},
        {"amdgpu9.42-amd-amdhsa--gfx90a", "the triple is for gfx942"},
        {"amdgpu-amd-amdhsa--gfx9422", "did you mean `gfx942`"},
        {"amdgpu-amd-amdhsa", "`amdgpu-amd-amdhsa`"},
        {"amdgpu1.2.3-amd-amdhsa", "`amdgpu1.2.3-amd-amdhsa`"},
        {"gfx110", "did you mean `gfx1100`"},
        {"gfx1o30", "did you mean `gfx1030`"},
        {"gfx11000", "did you mean `gfx1100`"},
        {"gfx1250-strct", "did you mean `gfx1250-strict`"},
        {"gfx11generic", "did you mean `gfx11-generic`"},
        {"sm_90", "wavelint targets"},
        {"gfx942:xnack", "`xnack+` or `xnack-`"},
        {"gfx942:xnack+:xnack-", "twice"},
        {"gfx942:turbo+", "unknown target feature `turbo`"},
        {"gfx942:", "unknown target feature"},
        {"gfx1100:xnack+", "has no `xnack`"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct target target;
        const char *refusal = target_parse(test_arena(), span_of(cases[i][0]), &target);
        cr_expect(refusal && strstr(refusal, cases[i][1]), "%s: %s", cases[i][0], refusal);
    }
}

Test(target, a_processor_that_may_exist_is_not_taken_for_a_typo)
{
    static const char *const cases[][2] = {
        {"gfx1170", "gfx1170"},
        {"GFX1310:xnack-", "gfx1310"},
        {"gfx90d", "gfx90d"},
        {"gfx9999", "gfx9999"},
        {"gfx1251-strict", "gfx1251-strict"},
        {"gfx11-7-generic", "gfx11-7-generic"},
        {"gfx13-generic", "gfx13-generic"},
        {"hipv4-amdgcn-amd-amdhsa--gfx1171", "gfx1171"},
        {"amdgpu11.72-amd-amdhsa", "gfx1172"},
        {"amdgpu11.7-amd-amdhsa", "gfx11-7-generic"},
        {"amdgpu13-amd-amdhsa", "gfx13-generic"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        EXPECT_TEXT(target_parse(test_arena(), span_of(cases[i][0]), &(struct target){0}),
                    unknown_processor(test_arena(), test_printf("`%s`", cases[i][1])));
}

Test(target, a_generic_processor_has_the_errata_of_each_that_it_stands_for)
{
    struct target generic = target_of("amdgpu12.5-amd-amdhsa");
    EXPECT_TEXT(generic.processor->name, "gfx12-5-generic");
    cr_expect(target_has(&generic, target_of("gfx1250").processor->features, 0));
    cr_expect(target_has(&generic, target_of("gfx1251").processor->features, 0));
    EXPECT_TEXT(target_of("amdgpu12.50s-amd-amdhsa").processor->name, "gfx1250-strict");
}

Test(target, wave_sizes_and_modes_must_suit_the_processor)
{
    struct arena *arena = test_arena();
    struct target cdna = target_of("gfx942"), rdna = target_of("gfx1100"),
                  late = target_of("gfx1250");
    cr_expect_not_null(target_set_wave(arena, &cdna, 32));
    cr_expect_not_null(target_set_wave(arena, &late, 64));
    cr_expect_not_null(target_set_wave(arena, &rdna, 48));
    cr_expect_null(target_set_wave(arena, &rdna, 64));
    cr_expect(cdna.wave == 64 && rdna.wave == 64 && late.wave == 32);

    cr_expect_not_null(target_set_modes(arena, &rdna, true, false));
    cr_expect_null(target_set_modes(arena, &rdna, false, true));
    cr_expect_null(target_set_modes(arena, &cdna, true, true));
    cr_expect(rdna.cumode && !rdna.tgsplit && cdna.tgsplit && !cdna.cumode);
}

Test(target, families_are_named_as_widely_as_possible)
{
    EXPECT_TEXT(families_name(test_arena(), GFX8 | GFX9), "gfx8, gfx9");
    EXPECT_TEXT(families_name(test_arena(), GFX942_UP | GFX120), "gfx942, gfx950, gfx120x");
}
