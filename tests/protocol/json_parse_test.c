/* jansson's own parser is the judge. */
#include "protocol/json_parse.h"

#include <criterion/criterion.h>

#include "tests/support/random.h"
#include "tests/support/scratch.h"

/* Returns whether the text is JSON. */
static bool expect_as_jansson(struct span text)
{
    json_error_t error;
    struct json_fault fault;
    json_t *expected = json_loadb(
        text.data, text.length, JSON_DECODE_ANY | JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, &error);
    json_t *value = json_parse(text, NULL, &fault);
    bool agrees = expected ? json_equal(value, expected) : !value && !fault.out_of_memory;
    /* jansson may see such a byte while it looks ahead, and blames the character before it. */
    json_t *as_string = json_stringn(text.data, text.length);
    if (!expected && as_string)
        agrees &= fault.line == error.line && fault.column == error.column;
    if (!agrees)
        cr_assert_fail("`%.*s`: %d:%d %s, not %d:%d %s", (int)text.length, text.data, fault.line,
                       fault.column, fault.text, error.line, error.column, error.text);
    json_decref(as_string);
    json_decref(expected);
    json_decref(value);
    return expected;
}

Test(json_parse, agrees_with_jansson_on_damaged_texts)
{
    static const char *const seeds[] = {
        "{\"a\":[1,-0,2.5e-3,1E+2,true,false,null],\n\"b\":{\"a\":{},\"c\":[]},\"\":\"\"}",
        "[\"\\\"\\\\\\/\\b\\f\\n\\r\\t\\u0000\\u00e9\\u20AC\\ud83d\\ude00\",\"é€😀\x7f\"]",
        "[9223372036854775807,-9223372036854775808,1e308,1e-400]",
        " {\"k\\u0061\" : 1 ,\r\n\t\"kb\\u0001\" : 2} ",
    };
    static const char bytes[] =
        "\"\\{}[],:-+.0189eEuadf \n\x01\x80\xbf\xc0\xc3\xe0\xed\xf0\xf4\xff";
    struct random random = {1};
    unsigned accepted = 0;
    for (unsigned i = 0; i < 200000; i++) {
        char text[128];
        size_t length = (size_t)(stpcpy(text, RANDOM_PICK(&random, seeds)) - text);
        for (unsigned edits = random_below(&random, 4); edits && length; edits--) {
            size_t at = random_below(&random, (uint32_t)length), kind = random_below(&random, 8);
            if (kind < 5)
                text[at] = bytes[random_below(&random, sizeof bytes - 1)];
            else if (kind < 7)
                memmove(text + at, text + at + 1, --length - at);
            else
                length = at;
        }
        accepted += expect_as_jansson((struct span){text, length});
    }
    cr_expect(accepted > 50000 && accepted < 150000, "%u", accepted);
}

Test(json_parse, nesting_is_limited)
{
    for (size_t depth = 2048; depth <= 2049; depth++) {
        char *text = ARENA_NEW(test_arena(), char, 2 * depth);
        memset(text, '[', depth);
        memset(text + depth, ']', depth);
        cr_expect_eq(expect_as_jansson((struct span){text, 2 * depth}), depth == 2048);
    }
}

Test(json_parse, reading_ends_once_it_is_cancelled)
{
    struct json_fault fault;
    atomic_bool cancelled = true;
    cr_expect_null(json_parse(span_of("[1]"), &cancelled, &fault));
    cr_expect_not(fault.out_of_memory);
}
