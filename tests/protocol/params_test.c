/* Parameters that were filled in directly must reach a daemon as they are. */
#include "protocol/params.h"

#include <criterion/criterion.h>

#include "protocol/json_io.h"
#include "tests/support/scratch.h"

static void expect_written_back(const char *quoted)
{
    char *text = test_printf("%s", quoted);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    json_t *object = json_loads(text, 0, NULL);
    struct check_params params;
    cr_assert_null(params_from_json(test_arena(), object, &params), "%s", text);
    if (params.text.data || params.binary.data || params.code.data)
        params.document = NULL; /* Or it would be copied. */
    json_t *written = params_to_json(&params);
    cr_expect(json_equal(object, written), "%s", text);
    json_decref(written);
    json_decref(object);
}

Test(params, every_one_is_written_as_it_was_read)
{
    expect_written_back("{'text': ''}");
    expect_written_back("{'binary': 'AAEC', 'assume': {}, 'strict': true}");
    expect_written_back("{'code': 'AACBvw==', 'target': 'gfx900'}");
    expect_written_back("{'text': '', 'intent': '', 'intent_name': 'k.mir'}");
    expect_written_back("{'instructions': ['s_nop 0'], 'function': 'f', 'callable': true}");
    expect_written_back(
        "{'text': 'a', 'language': 'mir', 'name': 'k', 'target': 'gfx1030', 'wave': 64,"
        " 'cumode': true, 'tgsplit': true, 'fallback_targets': ['gfx900', 'gfx942:xnack-'],"
        " 'convention': 'gcc', 'fallback_convention': 'aco',"
        " 'fallback_wave': 32, 'enable': ['wait/read-before-load'], 'include_dirs': ['b', 'a'],"
        " 'files': {'a/x.s': 's_nop 0'}, 'defsym': {'A': -1, 'B': 2},"
        " 'severities': {'wait/*': 'off', 'wait/read-before-load': 'note'},"
        " 'assume': {'*': true, 'wait/read-before-load': [7, 3]}}");
}

Test(params, the_later_of_two_symbols_is_sent)
{
    struct defsym symbols[] = {{"A", 1}, {"A", 2}};
    json_t *written =
        params_to_json(&(struct check_params){.text = span_of(""), .defsyms = {symbols, 2, 2}});
    cr_expect_eq(json_integer_value(json_object_get(json_object_get(written, "defsym"), "A")), 2);
    json_decref(written);
}
