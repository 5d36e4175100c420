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

static const char *repeated(const char *part, unsigned count)
{
    text_buffer text = {0};
    while (count--)
        text_append(test_arena(), &text, span_of(part));
    return text.items;
}

Test(names, may_hold_the_letters_of_a_pack)
{
    EXPECT_TEXT(demangled(test_arena(), test_printf("_Z7GemmDpp1A%s", repeated("S_", 30))),
                test_printf("GemmDpp(A%s)", repeated(", A", 30)));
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
        test_printf("_ZN1A%s%sEv", repeated("cvT_IN1A", 60), repeated("EE", 60)),
        /* The stack holds each template once for each reference. */
        test_printf("_Z1fIiEvFv%sE%s", repeated("RT_", 650), repeated("S_IE", 500)),
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *readable = demangled(test_arena(), names[i]);
        cr_expect(readable == names[i] || (i == 3 && !strncmp(readable, "void f<int>(", 12)), "%zu",
                  i);
        EXPECT_TEXT(demangled(test_arena(), "_Z1fv"), "f()");
    }
    for (unsigned i = 0; i < 1000; i++)
        cr_expect(!strncmp(demangled(test_arena(), test_printf("%s.%u", names[1], i)), "_Z", 2));
}
