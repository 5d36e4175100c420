/* Demangling and abridging. */
#include <criterion/criterion.h>

#include "cli/output/demangler.h"
#include "protocol/terminal/names.h"
#include "tests/support/reading.h"

static void use_child(void)
{
    demangle_use(demangle_in_child);
}

TestSuite(names, .init = use_child);

Test(names, are_demangled)
{
    static const char *const cases[][2] = {
        {"_Z1kPDF16_S_", "k(_Float16*, _Float16*)"},
        {"_Z1kPDF16b", "k(std::bfloat16_t*)"},
        {"_ZN1n1kILi64EJifEEEvDpT0_", "void n::k<64, int, float>(int, float)"},
        {"i", "i"},
        {"_Z", "_Z"},
        {"_Z9k", "_Z9k"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        EXPECT_TEXT(demangled(test_arena(), cases[i][0]), cases[i][1]);
    EXPECT_TEXT(with_readable_names(test_arena(), "`_Z1fv` calls `g` and `_Z1hi", 80),
                "`f()` calls `g` and `h(int)");
}

Test(names, lose_their_parameters_and_then_their_inner_arguments)
{
    const char *name = "_Z1kI4tileI6bfloatLi128EEEvPFvfEd";
    EXPECT_TEXT(readable_name(test_arena(), name, 80),
                "void k<tile<bfloat, 128> >(void (*)(float), double)");
    EXPECT_TEXT(readable_name(test_arena(), name, 40), "void k<tile<bfloat, 128> >(...)");
    EXPECT_TEXT(readable_name(test_arena(), name, 25), "void k<tile<...> >(...)");
    EXPECT_TEXT(readable_name(test_arena(), name, 1), "void k<...>(...)");
    EXPECT_TEXT(readable_name(test_arena(), "operator<<", 1), "operator<<");
}

#define FIVE(part) part part part part part
#define FIFTY(part) FIVE(FIVE(part part))

Test(names, may_hold_the_letters_of_a_pack)
{
    EXPECT_TEXT(demangled(test_arena(), "_Z7GemmDpp1A" FIFTY("S_")), "GemmDpp(A" FIFTY(", A") ")");
}

Test(names, stay_mangled_if_they_would_stall_or_crash_the_demangler, .timeout = 20)
{
    const char *type = "S_IiiE";
    for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXY"; *digit; digit++)
        type = test_printf("S_I%sS%c_S%c_E", type, *digit, *digit);
    const char *const names[] = {
        test_printf("_Z1f1AI%sE", type),
        test_printf("_Z1fDp1AI%sE", type),
        /* The parser tries the arguments of each conversion twice. */
        "_ZN1A" FIFTY("cvT_IN1A") FIFTY("EE") "Ev",
        /* The stack holds each template once for each reference. */
        "_Z1fIiEvFv" FIFTY(FIVE("RT_RT_") "RT_RT_RT_")
            FIVE("RT_RT_") "ES10O_Fv" FIFTY(FIVE("S_IES_IE")) "ES1EL_",
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        cr_expect_eq(demangled(test_arena(), names[i]), names[i], "%zu", i);
        EXPECT_TEXT(demangled(test_arena(), "_Z1fv"), "f()");
    }
    for (unsigned i = 0; i < 1000; i++)
        cr_expect(!strncmp(demangled(test_arena(), test_printf("%s.%u", names[1], i)), "_Z", 2));
}
