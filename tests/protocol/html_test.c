/* `check --format html`, through the real binary. browser/ tests what the page then does. */
#include <criterion/criterion.h>

#include "checks/rules.h"
#include "protocol/json_io.h"
#include "tests/support/binaries.h"
#include "tests/support/clients/peer.h"

#define HEAD "; wavelint: target=gfx942:xnack-\n"
#define ODD_LINE(byte) "v_mov_b32 v6, v4 ; </script><!-- <u>&lt; {{data}} " byte "!"
#define WAIT_RULE "wait/read-before-load"

#define PAGE_OF(...) RUN_WAVELINT("check", "--format=html", __VA_ARGS__)

static size_t count_in(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

/* What the script is given. */
static json_t *data_of(struct outcome outcome, int status)
{
    static const char opening[] = "<script type=\"application/json\" id=\"report\">";
    const char *start = strstr(outcome.out, opening);
    cr_assert(start && outcome.status == status, "status %d: %s", outcome.status, outcome.err);
    cr_expect_eq(strstr(outcome.out, "<!doctype html>"), outcome.out);
    cr_expect_str_eq(strrchr(outcome.out, '<'), "</html>\n");
    start += strlen(opening);
    size_t length = strcspn(start, "<");
    cr_expect_eq(strstr(start, "</script>"), start + length);
    json_t *data = *json_owner(test_arena()) = json_loadb(start, length, JSON_ALLOW_NUL, NULL);
    cr_assert_not_null(data);
    return data;
}

Test(html, a_clean_run_gives_a_page_that_needs_nothing_else)
{
    struct outcome outcome = PAGE_OF(scratch_file("k.s", HEAD END));
    expect_at(data_of(outcome, 0), "causes", "[]");
    expect_in(outcome.out, "content=\"default-src 'none';");
    for (const char *const *load = STRINGS("src=", "href=", "url(", "@import"); *load; load++)
        cr_expect_not(strstr(outcome.out, *load), "%s", *load);
}

Test(html, gives_each_file_and_each_rule_once)
{
    for (const char *const *name = STRINGS("a.s", "b.s"); *name; name++)
        scratch_file(*name, HEAD ".file 1 \"k.hip\"\n.loc 1 1 0\n" LOAD USE
                                 ".loc 1 2 0\nds_read_b32 v7, v0\nv_mov_b32 v8, v7\n" END);
    struct outcome outcome = PAGE_OF("a.s", "b.s");
    json_t *data = data_of(outcome, 1);
    expect_at(data, "files", "['a.s','b.s']");
    cr_expect_eq(json_array_size(json_at(data, "causes")), 2);
    for (int i = 0; i < 2; i++) {
        json_t *cause = json_at(data, test_printf("causes.%d", i));
        json_int_t line = json_integer_value(json_at(cause, "example.line"));
        expect_at(cause, "files", test_printf("[[0,1,'line %lld'],[1,1,'line %lld']]", line, line));
    }
    cr_expect_eq(json_object_size(json_at(data, "rules")), 1);
    cr_expect_str_eq(json_member_text(json_at(data, "rules." WAIT_RULE), "explanation"),
                     rule_find(span_of(WAIT_RULE))->explanation);
    cr_expect_eq(count_in(outcome.out, "\nerror[" WAIT_RULE "]"), 2, "for want of scripts");
}

Test(html, demangles_functions)
{
    scratch_file("k.s", HEAD ".type _Z5scalePf,@function\n_Z5scalePf:\n" LOAD USE END);
    expect_at(data_of(PAGE_OF("k.s"), 1), "names", "{'_Z5scalePf':'scale(float*)'}");
}

Test(html, users_text_makes_no_markup)
{
    scratch_file("<u>.s", HEAD LOAD ODD_LINE("\xff") "\n" END);
    struct outcome outcome = PAGE_OF("<u>.s");
    json_t *excerpt = json_at(data_of(outcome, 1), "causes.0.example.excerpt");
    cr_expect_str_eq(json_member_text(excerpt, "text"), ODD_LINE("\xef\xbf\xbd"));
    cr_expect_not(strstr(outcome.out, "<u>"));
    expect_in(outcome.out, "; &lt;/script>&lt;!-- &lt;u>&amp;lt; {{data}}");
}

Test(html, says_what_could_not_be_checked)
{
    struct outcome outcome = PAGE_OF("<u>missing.s");
    data_of(outcome, 2);
    expect_in(outcome.out, "&lt;u>missing.s");
}

Test(html, is_the_same_through_a_daemon_and_for_any_number_of_jobs)
{
    static const char examples[] = SOURCE_ROOT "/examples";
    struct server server = server_start(NULL);
    struct outcome here = PAGE_OF("-j1", examples);
    cr_expect_gt(json_array_size(json_at(data_of(here, 1), "causes")), 3);
    cr_expect_not(strcmp(PAGE_OF("-j4", examples).out, here.out));
    cr_expect_not(strcmp(PAGE_OF("--server", server.addresses[0], examples).out, here.out));
    server_stop(&server);
}
