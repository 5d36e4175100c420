/* Demangling and abridging. */
#include <criterion/criterion.h>

#include "protocol/terminal/names.h"
#include "tests/support/reading.h"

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

Test(names, stay_mangled_if_they_would_be_endless, .timeout = 20)
{
    const char *type = "S_IiiE";
    for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXY"; *digit; digit++)
        type = test_printf("S_I%sS%c_S%c_E", type, *digit, *digit);
    for (const char *const *start = (const char *const[]){"_Z1f", "_Z1fDp", NULL}; *start;
         start++) {
        const char *name = test_printf("%s1AI%sE", *start, type);
        cr_expect_eq(demangled(test_arena(), name), name);
    }
}
