/* `check --format sarif`, through the real binary. */
#include <criterion/criterion.h>

#include "checks/rules.h"
#include "protocol/json_io.h"
#include "tests/support/clients/peer.h"

#define HEAD "; wavelint: target=gfx942:xnack-\n"
#define LOAD "global_load_dword v4, v[0:1], off\n"
#define FAULT LOAD "v_mul_f32 v6, v4, v4\n"
#define END "s_endpgm\n"
#define PLACE "results.0.locations.0.physicalLocation"

#define SARIF(...) RUN_WAVELINT("check", "--format=sarif", __VA_ARGS__)

static void release(void *value)
{
    json_decref(value);
}

static json_t *run_of(struct outcome outcome, int status)
{
    json_t *log = *arena_defer(test_arena(), release) = json_loads(outcome.out, 0, NULL);
    cr_assert(log && outcome.status == status, "%d: %.300s%s", outcome.status, outcome.out,
              outcome.err);
    expect_at(log, "version", "'2.1.0'");
    cr_expect(json_at(log, "$schema") && !json_at(log, "runs.1"));
    json_t *run = json_at(log, "runs.0");
    expect_at(run, "invocations.0.executionSuccessful", status == 2 ? "false" : "true");
    expect_at(run, "invocations.0.exitCode", test_printf("%d", status));
    return run;
}

static const char *text_at(json_t *value, const char *path)
{
    const char *text = json_string_value(json_at(value, path));
    cr_assert_not_null(text, "no %s", path);
    return text;
}

Test(sarif, a_clean_run_lists_every_rule)
{
    scratch_file("k.s", HEAD END);
    json_t *run = run_of(SARIF("k.s"), 0);
    expect_at(run, "results", "[]");
    for (size_t i = 0; rule_at(i); i++) {
        json_t *rule = json_array_get(json_at(run, "tool.driver.rules"), i);
        cr_expect_str_eq(text_at(rule, "id"), rule_at(i)->id);
        cr_expect(*text_at(rule, "shortDescription.text") &&
                  *text_at(rule, "fullDescription.text"));
        cr_expect(strstr(text_at(rule, "help.text"), "Source: "));
        expect_at(rule, "defaultConfiguration.enabled", rule_at(i)->opt_in ? "false" : "true");
    }
    run_of(SARIF("--hook", "--no-config", scratch_file("x86.s", "movl %eax, %ebx\nretq\n")), 0);
}

Test(sarif, a_result_has_its_places_and_its_fix)
{
    scratch_file("k.s", HEAD ".type k,@function\nk:\n" LOAD "/* 𝛑 */ v_mul_f32 v6, v4, v4\n" END);
    json_t *run = run_of(SARIF("k.s"), 1), *result = json_at(run, "results.0");
    expect_at(run, "columnKind", "'unicodeCodePoints'");
    expect_at(run, PLACE,
              "{'artifactLocation':{'uri':'k.s','uriBaseId':'SRCROOT'},"
              "'region':{'startLine':5,'startColumn':23,'endColumn':25}}");
    expect_at(result, "level", "'error'");
    cr_expect_str_eq(rule_at((size_t)json_integer_value(json_at(result, "ruleIndex")))->id,
                     text_at(result, "ruleId"));
    expect_at(result, "locations.0.logicalLocations", "[{'name':'k','kind':'function'}]");
    expect_at(result, "relatedLocations.0.id", "1");
    expect_at(result, "relatedLocations.0.physicalLocation.region.startLine", "4");
    cr_expect(strstr(text_at(result, "message.text"), "[load issued here](1)"));
    json_t *replacement = json_at(result, "fixes.0.artifactChanges.0.replacements.0");
    cr_expect(strstr(text_at(replacement, "insertedContent.text"), "s_waitcnt vmcnt(0)"));
    expect_at(replacement, "deletedRegion.endLine", "5");
    cr_expect(!json_at(result, "baselineState") && !json_at(result, "suppressions"));
}

Test(sarif, uris_are_encoded_and_start_at_the_checkout)
{
    scratch_file("repo/.git/HEAD", "");
    scratch_file("repo/src/a:é %#\xff.s", HEAD FAULT END);
    scratch_file("outside.s", HEAD FAULT END);
    json_t *run = run_of(run_command((struct command){
                             .argv = STRINGS("env", "-C", "repo/src", WAVELINT_BINARY, "check",
                                             "--format=sarif", ".", "../../outside.s")}),
                         1);
    expect_at(run, PLACE ".artifactLocation.uri", "'src/a%3A%C3%A9%20%25%23%FF.s'");
    cr_expect(strstr(text_at(run, "originalUriBaseIds.SRCROOT.uri"), "/repo/"));
    json_t *outside = json_at(run, "results.1.locations.0.physicalLocation.artifactLocation");
    cr_expect(!strncmp(text_at(outside, "uri"), "file:///", 8) && !json_at(outside, "uriBaseId"));
}

Test(sarif, macros_and_includes_lead_back_to_the_input)
{
    scratch_file("m.inc", ".macro step\n" FAULT ".endm\n");
    scratch_file("k.s", HEAD ".include \"m.inc\"\nstep\n" END);
    json_t *run = run_of(SARIF("k.s"), 1);
    expect_at(run, PLACE ".artifactLocation.uri", "'m.inc'");
    expect_at(run, "results.0.analysisTarget.uri", "'k.s'");
    expect_at(run, "results.0.relatedLocations.0.message.text", "'in `step`, expanded here'");
    expect_at(run, "results.0.relatedLocations.0.physicalLocation.region.startLine", "3");
}

Test(sarif, standard_input_has_a_uri_and_a_role)
{
    const char *params = quoted("{'target':'gfx942','instructions':['s_load_dword s4, s[0:1], 0',"
                                "'v_mov_b32 v1, s4','s_endpgm']}");
    json_t *run = run_of(run_command((struct command){
                             .argv = STRINGS(WAVELINT_BINARY, "check", "--format=sarif", "-"),
                             .input = span_of(params)}),
                         1);
    const char *location = "{'uri':'%3Cstdin%3E','uriBaseId':'SRCROOT','index':0}";
    expect_at(run, PLACE, test_printf("{'artifactLocation':%s}", location));
    expect_at(run, "artifacts.0.location", location);
    expect_at(run, "artifacts.0.roles", "['standardStream']");
    expect_at(run, "results.0.locations.0.properties",
              "{'index':1,'instruction':'v_mov_b32 v1, s4'}");
    cr_expect(!json_at(run, "results.0.fixes"));

    run = run_of(run_command((struct command){
                     .argv = STRINGS(WAVELINT_BINARY, "check", "--format=sarif", "-"),
                     .input = span_of(HEAD FAULT END)}),
                 1);
    expect_at(run, PLACE ".artifactLocation", location);
    expect_at(run, "results.0.relatedLocations.0.physicalLocation.artifactLocation", location);
    expect_at(run, "results.0.fixes.0.artifactChanges.0.artifactLocation", location);
}

Test(sarif, machine_code_has_addresses)
{
    require_program(LLVM("llvm-mc"));
    scratch_file("k.s", ".type k,@function\nk:\n" FAULT END);
    run_command(
        (struct command){.argv = STRINGS(LLVM("llvm-mc"), "-triple=amdgcn-amd-amdhsa",
                                         "-mcpu=gfx900", "-filetype=obj", "k.s", "-o", "k.o")});
    json_t *run = run_of(SARIF("k.o"), 1);
    expect_at(run, PLACE ".address", "{'absoluteAddress':8,'length':4,'kind':'instruction'}");
    expect_at(run, "results.0.properties.targets", "['gfx900']");
}

Test(sarif, what_was_not_checked_is_a_notification_and_text_stays_text)
{
    json_t *run = run_of(SARIF("{0}[a](1).s", "v[0:1].s"), 2);
    json_t *notifications = json_at(run, "invocations.0.toolExecutionNotifications");
    expect_at(notifications, "0.associatedRule.id", "'input/unreadable'");
    cr_expect(strstr(text_at(notifications, "0.message.text"), "{{0}}\\[a\\](1).s"));
    cr_expect(strstr(text_at(run, "results.0.message.text"), "{{0}}\\[a\\](1).s"));
    cr_expect(strstr(text_at(run, "results.1.message.text"), "v[0:1].s"));
}

Test(sarif, fingerprints_follow_the_manual_and_repeats_are_numbered)
{
    scratch_file("k.s", HEAD FAULT FAULT END);
    json_t *run = run_of(SARIF("k.s"), 1);
    const char *recipe = "wait/read-before-load\ngfx942:xnack-\n\nv_mul_f32 v6, v4, v4\n";
    const char *sum =
        run_command((struct command){.argv = STRINGS("sha256sum"), .input = span_of(recipe)}).out;
    for (int i = 0; i < 2; i++)
        expect_at(run, test_printf("results.%d.partialFingerprints", i),
                  test_printf("{'wavelint/v1':'%.16s','primaryLocationLineHash':'%.16s:%d'}", sum,
                              sum, i + 1));
}

Test(sarif, known_findings_are_suppressed)
{
    scratch_file("k.s", HEAD FAULT END);
    RUN_WAVELINT("check", "--write-baseline=known.json", "k.s");
    run_of(SARIF("--baseline=known.json", "k.s"), 0);
    scratch_file("k.s", HEAD FAULT LOAD "v_mov_b32 v1, v4\n" END);
    json_t *run = run_of(SARIF("--baseline=known.json", "k.s"), 1);
    expect_at(run, "results.0.baselineState", "'unchanged'");
    expect_at(run, "results.0.suppressions.0.kind", "'external'");
    expect_at(run, "results.1.baselineState", "'new'");
    expect_at(run, "results.1.suppressions", "[]");
}

Test(sarif, a_daemon_gives_the_same_log)
{
    struct server server = server_start(NULL);
    struct outcome here =
        SARIF(SOURCE_ROOT "/examples/faults.s", SOURCE_ROOT "/examples/stream.json");
    struct outcome there = SARIF("--server", server.addresses[0], SOURCE_ROOT "/examples/faults.s",
                                 SOURCE_ROOT "/examples/stream.json");
    cr_expect(json_at(run_of(there, 1), "results.1"));
    cr_expect_str_eq(there.out, here.out);
    server_stop(&server);
}
