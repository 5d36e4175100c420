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
        {"fiji", "gfx803"},
        {"gfx1100:xnack-", "gfx1100"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct target target = target_of(cases[i][0]);
        EXPECT_TEXT(target_name(test_arena(), &target), cases[i][1]);
    }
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
