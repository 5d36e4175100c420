/* Fails allocation 1, 2, ... of a piece of work, until it needs no more: first that one alone, then
 * all from it on. Each run must give the whole result or say that memory ran out, and leak nothing.
 */
#include <criterion/criterion.h>
#include <nettle/md5.h>
#include <stdlib.h>
#include <zlib.h>

#include "engine/fixer.h"
#include "library/wavelint.h"
#include "project/project.h"
#include "protocol/html/html.h"
#include "protocol/json_io.h"
#include "protocol/methods.h"
#include "protocol/params.h"
#include "protocol/reports/demangle.h"
#include "protocol/reports/report_json.h"
#include "protocol/reports/sarif.h"
#include "protocol/terminal/terminal.h"
#include "readers/decoder/catalog.h"
#include "readers/decoder/decoder.h"
#include "readers/foreign.h"
#include "tests/protocol/failing_allocator.h"
#include "tests/support/binaries.h"
#include "tests/support/inlined.h"

#define WAIT_RULE "wait/read-before-load"
#define TEXT_PARAMS                                                                                \
    "{'name':'k.s','fallback_targets':['gfx900','gfx90a'],'include_dirs':['lib'],'defsym':{'N':2}" \
    ","                                                                                            \
    "'enable':['wait/stronger-than-needed'],'files':{'lib/m.inc':'.macro use r\\n"                 \
    "v_mul_f32 v6, \\\\r, 0.5 ; caf\\u00e9\\n.endm\\n'},'text':'.include \\\"m.inc\\\"\\n"         \
    "k: global_load_dword v4, v[0:1], off\\ns_cbranch_scc1 .L1\\n.rept N\\nuse v4\\n.endr\\n"      \
    ".L1: v_cmp_eq_u32 vcc, v0, v1\\nv_div_fmas_f32 v0, v1, v2, v3\\ns_endpgm\\n'}"

/* Returns its result as text from malloc, or NULL if it was told that memory ran out. */
typedef char *work(const void *input);

static void fail_in_turn(work *run, const void *input, const char *expected, bool persistent)
{
    for (size_t number = 1;; number++) {
        allocations_fail(number, persistent);
        char *result = run(input);
        bool failed = allocations_succeed();
        if (result ? strcmp(result, expected) != 0 : !failed)
            cr_assert_fail("at allocation %zu:\n%s\ninstead of\n%s", number,
                           result ? result : "out of memory", expected);
        free(result);
        if (allocations_unfreed())
            cr_assert_fail("%zu blocks leak at allocation %zu", allocations_unfreed(), number);
        if (!failed) {
            cr_assert_gt(number, 1);
            return;
        }
    }
}

/* The result must hold each of `parts`, to show that the work is what was meant. */
static void expect_clean_failures(work *run, const void *input, const char *const *parts)
{
    char *expected = run(input);
    cr_assert_not_null(expected);
    for (; *parts; parts++)
        expect_in(expected, *parts);
    fail_in_turn(run, input, expected, false);
    fail_in_turn(run, input, expected, true);
    free(expected);
}

static json_t *json_of(const char *text)
{
    json_error_t fault;
    json_t *value = *json_owner(test_arena()) = json_parse(span_of(text), NULL, &fault);
    cr_assert_not_null(value, "%s in %s", fault.text, text);
    return value;
}

static struct check_request request_of(const char *params)
{
    struct check_request request;
    const char *error = request_from_json(test_arena(), json_of(quoted(params)), &request);
    cr_assert_null(error, "%s", error);
    return request;
}

static char *text_of_value(json_t *value)
{
    struct json_writer writer = {0};
    json_write(&writer, value, 0);
    return json_writer_finish(&writer);
}

static bool ran_out(const struct report *report)
{
    return report->stop == STOP_MEMORY && !report->complete && report->diagnostics.count == 1 &&
           strstr(report->diagnostics.items[0].message, "out of memory");
}

static char *check(const void *request)
{
    struct report report;
    engine_check(request, &report);
    char *text = ran_out(&report) ? NULL : text_of_value(report_to_json(&report));
    report_free(&report);
    return text;
}

/* Quicker, where the making of JSON has been covered. */
static char *check_alone(const void *request)
{
    struct report report;
    engine_check(request, &report);
    allocations_succeed();
    char *text = ran_out(&report) ? NULL : text_of_value(report_to_json(&report));
    report_free(&report);
    return text;
}

TestSuite(allocation, .timeout = 240);

Test(allocation, text_with_macros_and_includes_for_two_targets)
{
    struct check_request request = request_of(TEXT_PARAMS);
    expect_clean_failures(check, &request,
                          STRINGS(WAIT_RULE, "hazard/", "expansions", "lib/m.inc", "gfx90a"));
}

/* So that every check is reached. */
Test(allocation, the_example_of_each_rule)
{
    for (size_t i = 0; rule_at(i); i++) {
        const char *text = rule_example(test_arena(), rule_at(i), false);
        if (!text)
            continue;
        struct check_request request = {.text = span_of(text), .enable = STRINGS(rule_at(i)->id)};
        char *expected = check_alone(&request);
        expect_in(expected, rule_at(i)->id);
        fail_in_turn(check_alone, &request, expected, false);
        free(expected);
    }
}

Test(allocation, a_stream)
{
    struct check_request request = request_of(
        "{'target':'gfx1010','instructions':['s_mov_b32 s4, exec_lo',{'op':'v_cmpx_gt_u32',"
        "'operands':['v0','v1'],'location':{'file':'k.hip','line':8}},'v_nonsense',"
        "{'op':'v_mov_b32','operands':['v0',0.25]},'s_endpgm']}");
    expect_clean_failures(check, &request, STRINGS("hazard/", "k.hip", "input/"));
}

Test(allocation, machine_ir)
{
    struct check_request request = {
        .text = span_of("# wavelint: target=gfx900\n---\nname: f\nbody: |\n  bb.0:\n"
                        "    $vgpr2 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec\n"
                        "  bb.1:\n    $vgpr3 = COPY $vgpr2\n    S_ENDPGM 0\n...\n")};
    expect_clean_failures(check, &request, STRINGS(WAIT_RULE));
}

static char *fix(const void *request)
{
    struct fix_result result;
    fix_all(request, FIX_ERRORS_AND_WARNINGS, &result);
    struct json_writer writer = {.failed = ran_out(&result.report) && !result.files.count};
    FOR_EACH(const struct fixed_file, file, &result.files)
        json_write(&writer, json_text(file->text), JSON_ENCODE_ANY);
    json_write(&writer, report_to_json(&result.report), 0);
    fix_result_free(&result);
    return json_writer_finish(&writer);
}

Test(allocation, the_fixer)
{
    struct check_request request =
        request_of("{'target':'gfx900','files':{'a.inc':'v_mul_f32 v6, v4, v4\\n'},'text':'"
                   "global_load_dword v4, v[0:1], off\\n.include \\\"a.inc\\\"\\n"
                   "v_cmp_eq_u32 vcc, v0, v1\\nv_div_fmas_f32 v0, v1, v2, v3\\ns_endpgm\\n'}");
    expect_clean_failures(fix, &request, STRINGS("s_waitcnt", "s_nop", "\"diagnostics\":[]"));
}

static void release_decoder(void *decoder)
{
    decoder_free(decoder);
}

static struct decoder *decoder_with(struct catalog *catalog)
{
    return *arena_defer(test_arena(), release_decoder) =
               decoder_new(&test_decoder_command, catalog);
}

/* libelf copies what is not aligned. */
static void expect_clean_failures_in(struct span bytes, const char *const *parts)
{
    char *odd = ARENA_NEW(test_arena(), char, bytes.length + 1) + 1;
    struct check_request request = {.binary = {memcpy(odd, bytes.data, bytes.length), bytes.length},
                                    .decoder = decoder_with(NULL)};
    expect_clean_failures(check, &request, parts);
}

Test(allocation, code_objects_with_relocations_and_source_lines)
{
    assemble("k", "gfx900", PLAIN,
             ".file 1 \"/src/k.hip\"\n" FUNCTION("f") "s_setpc_b64 s[30:31]\n" FUNCTION("k")
                 CALL("f") "s_swappc_b64 s[30:31], s[4:5]\n.loc 1 7 2\n" LOAD
                           ".loc 1 9 5\n" USE END DESCRIPTOR("k", ""));
    TOOL(LLVM("llvm-objcopy"), "--compress-debug-sections=zlib", "k.o", "packed.o");
    for (const char *const *file = STRINGS("k.co", "packed.o"); *file; file++)
        expect_clean_failures_in(read_file(scratch_path(*file)), STRINGS(WAIT_RULE, "/src/k.hip"));
}

Test(allocation, a_compiled_kernel_as_text_and_as_an_object)
{
    require_program(WAVELINT_BINARY "-decode");
    scratch_file("k.ll", "define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %v) {\n"
                         "store i32 %v, ptr addrspace(1) %p\nret void\n}\n");
    TOOL(LLVM("llc"), "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "k.ll", "-o", "k.s");
    TOOL(LLVM("llc"), "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-filetype=obj", "k.ll", "-o",
         "k.o");
    struct check_request request = {.text = read_file(scratch_path("k.s"))};
    expect_clean_failures(check, &request, STRINGS("\"complete\":true"));
    expect_clean_failures_in(read_file(scratch_path("k.o")), STRINGS("\"complete\":true"));
}

Test(allocation, inlined_calls_in_text_mir_and_an_object)
{
    compile_inlined("/build", 5);
    for (const char *const *file = STRINGS("k.s", "k.mir"); *file; file++) {
        struct check_request request = {.text = read_file(scratch_path(*file))};
        expect_clean_failures(check_alone, &request, STRINGS("load<float>"));
    }
    expect_clean_failures_in(read_file(scratch_path("k.o")), STRINGS("load<float>"));
}

Test(allocation, a_shader_with_metadata)
{
    require_program(WAVELINT_BINARY "-decode");
    scratch_file("pal.s", FAULTY ".amdgpu_pal_metadata\namdpal.pipelines:\n  - .hardware_stages:\n"
                                 "      .cs:\n        .entry_point_symbol: k\n"
                                 ".end_amdgpu_pal_metadata\n");
    TOOL(LLVM("llvm-mc"), "-triple=amdgcn-amd-amdpal", "-mcpu=gfx1030", "-filetype=obj", "pal.s",
         "-o", "pal.o");
    expect_clean_failures_in(read_file(scratch_path("pal.o")), STRINGS(WAIT_RULE));
}

Test(allocation, a_compressed_bundle)
{
    const char *targets = "--targets=host-x86_64-unknown-linux-gnu,hipv4-amdgcn-amd-amdhsa--gfx900,"
                          "hipv4-amdgcn-amd-amdhsa--gfx1030";
    assemble("a", "gfx900", PLAIN, FAULTY);
    assemble("b", "gfx1030", PLAIN, FAULTY);
    TOOL(LLVM("clang-offload-bundler"), "--type=o", "--compress", "--input=/dev/null",
         "--input=a.co", "--input=b.co", targets, "--output=k.hipfb");
    expect_clean_failures_in(read_file(scratch_path("k.hipfb")),
                             STRINGS(WAIT_RULE, "gfx900", "gfx1030", "bundle"));
}

/* Version 1, which LLVM 22 does not write. */
Test(allocation, zlib_running_out_is_not_taken_for_damage)
{
    static const char plain[40000] = "__CLANG_OFFLOAD_BUNDLE__";
    uint8_t bundle[200] = {'C', 'C', 'O', 'B', 1, [8] = sizeof plain & 0xff, sizeof plain >> 8};
    struct md5_ctx hash;
    md5_init(&hash);
    md5_update(&hash, sizeof plain, (const uint8_t *)plain);
    md5_digest(&hash, 8, bundle + 12);
    uLong length = sizeof bundle - 20;
    cr_assert_eq(compress(bundle + 20, &length, (const Bytef *)plain, sizeof plain), Z_OK);
    expect_clean_failures_in((struct span){(const char *)bundle, 20 + length},
                             STRINGS("holds no AMDGPU code"));
}

struct first_use {
    struct check_request request;
    struct catalog *catalog;
};

/* What a failure leaves in the decoder and its catalog must not spoil the next check. */
static char *check_twice(const void *input)
{
    const struct first_use *use = input;
    char *first = check(&use->request);
    allocations_succeed();
    char *text = first ? first : check(&use->request);
    catalog_close(use->catalog);
    return text ? text : strdup("the second check failed");
}

Test(allocation, a_decoder_that_knows_no_encoding_yet)
{
    require_program(WAVELINT_BINARY "-decode");
    struct catalog *catalog = ARENA_NEW(test_arena(), struct catalog, 1);
    *catalog = CATALOG_OF(1000);
    struct first_use use = {request_of("{'target':'gfx900','text':'s_load_dword s0, s[4:5], 0\\n"
                                       ".long 0xbe810000\\ns_endpgm'}"),
                            catalog};
    use.request.decoder = decoder_with(catalog);
    char *expected = check_twice(&use);
    expect_in(expected, "wait/");
    fail_in_turn(check_twice, &use, expected, false);
    free(expected);
}

/* Not there, so that this is quick: nothing that is allocated depends on it. */
Test(allocation, starting_a_decoder)
{
    struct check_request request = request_of("{'target':'gfx900','text':'.long 0xbe810000'}");
    request.decoder_command = &(struct decoder_command){.path = scratch_path("absent")};
    expect_clean_failures(check, &request, STRINGS("not installed"));
}

struct exchange {
    struct method_settings settings;
    const char *message;
    json_t *whole; /* The reply when nothing fails. */
};

static bool says_out_of_memory(const json_t *reply)
{
    const json_t *result = json_object_get(reply, "result");
    const json_t *diagnostics = json_object_get(result, "diagnostics");
    if (!result)
        return json_integer_value(json_object_get(json_object_get(reply, "error"), "code")) ==
               RPC_INTERNAL_ERROR;
    return json_is_false(json_object_get(result, "complete")) &&
           json_array_size(diagnostics) == 1 &&
           strstr(json_member_text(json_array_get(diagnostics, 0), "message"), "out of memory");
}

/* In a batch, each request fails or succeeds alone. */
static bool is_failure(const json_t *reply, const json_t *whole)
{
    if (!json_is_array(reply))
        return says_out_of_memory(reply);
    bool fits = json_array_size(reply) == json_array_size(whole) && !json_equal(reply, whole);
    for (size_t i = 0; i < json_array_size(reply); i++)
        fits &= says_out_of_memory(json_array_get(reply, i)) ||
                json_equal(json_array_get(reply, i), json_array_get(whole, i));
    return fits;
}

static char *answer(const void *input)
{
    const struct exchange *exchange = input;
    struct method_settings settings = exchange->settings;
    settings.cache = cache_new(1 << 20);
    struct rpc_service service = methods_service(&settings);
    char *reply;
    atomic_bool cancelled = false;
    bool answered = rpc_answer(&service, span_of(exchange->message), 1, &cancelled, &reply);
    cache_free(settings.cache);
    allocations_succeed();
    json_t *value = answered ? json_loads(reply, 0, NULL) : NULL;
    if (answered && is_failure(value, exchange->whole)) {
        free(reply);
        reply = NULL;
    }
    json_decref(value);
    return reply;
}

static void expect_clean_answers(const char *message, const char *const *parts)
{
    struct exchange exchange = {.message = quoted(message)};
    char *whole = answer(&exchange);
    exchange.whole = json_of(whole);
    free(whole);
    expect_clean_failures(answer, &exchange, parts);
}

#define REQUEST(method) "{'jsonrpc':'2.0','id':'a long \\u00e9 id','method':'" method "'"

Test(allocation, a_request_to_check)
{
    expect_clean_answers(REQUEST("check") ",'params':" TEXT_PARAMS "}",
                         STRINGS(WAIT_RULE, "expansions"));
}

Test(allocation, a_batch_with_a_cached_result_and_errors)
{
#define SMALL_CHECK REQUEST("check") ",'params':{'target':'gfx900','instructions':['v_x']}}"
    expect_clean_answers("[" SMALL_CHECK "," SMALL_CHECK
                         "," REQUEST("version") "}," REQUEST("nonsense") "},1.5," REQUEST(
                             "check") ",'params':{'binary':'AAAA'}},"
                                      "{'jsonrpc':'2.0','method':'version'}," REQUEST("check") "}]",
                         STRINGS("v_x", "protocol", "-32601", "-32600", "-32602", "ELF"));
}

Test(allocation, the_other_methods)
{
    expect_clean_answers(REQUEST("explain") ",'params':{'rule':'hazard/valu-vcc-div-fmas'}}",
                         STRINGS("targets", "faulty"));
    expect_clean_answers(REQUEST("targets") "}", STRINGS("gfx942"));
    expect_clean_answers("[]", STRINGS("-32600"));
    expect_clean_answers("{'a':[1,]}", STRINGS("-32700", "column"));
}

struct rendering {
    FILE *stream;
    const json_t *report;
    struct identity *identities;
};

/* Takes what was written, unless it is not `whole`. */
static char *take_output(FILE *stream, bool whole)
{
    allocations_succeed();
    long end = ftell(stream);
    size_t length = end > 0 ? (size_t)end : 0;
    char *text = whole ? calloc(1, length + 1) : NULL;
    cr_assert_not(fseek(stream, 0, SEEK_SET));
    if (text && fread(text, 1, length, stream) != length)
        *text = '\0';
    cr_assert_not(fseek(stream, 0, SEEK_SET));
    return text;
}

static char *print(const void *input)
{
    const struct rendering *rendering = input;
    const json_t *first = json_array_get(json_object_get(rendering->report, "diagnostics"), 0);
    return take_output(rendering->stream,
                       terminal_print(&(struct terminal){rendering->stream, true}, first));
}

static const char *same_name(void *self, const char *name)
{
    (void)self;
    return name;
}

/* The head is the same for each of the rules, which are too many to fail in turn. */
static char *write_sarif(const void *input)
{
    const struct rendering *rendering = input;
    struct sarif sarif = {.stream = rendering->stream,
                          .uri_of = same_name,
                          .has_baseline = true,
                          .notifications = json_array()};
    const json_t *diagnostics = json_object_get(rendering->report, "diagnostics");
    for (size_t i = 0; i < json_array_size(diagnostics); i++)
        sarif_add(&sarif, &(struct sarif_finding){.input = "k.s",
                                                  .report = rendering->report,
                                                  .diagnostic = json_array_get(diagnostics, i),
                                                  .identity = &rendering->identities[i]});
    sarif_notify(&sarif, "a notice");
    bool whole = sarif_end(&sarif, true, 1);
    json_decref(sarif.notifications);
    return take_output(rendering->stream, whole);
}

static char *write_html(const void *input)
{
    const struct rendering *rendering = input;
    json_t *overview =
        json_pack("{s:s,s:[{s:O,s:[{s:s}]}]}", "totals", "1 error", "causes", "example",
                  json_array_get(json_object_get(rendering->report, "diagnostics"), 0), "files",
                  "file", "k.s");
    bool whole = overview && html_write(rendering->stream, overview);
    json_decref(overview);
    return take_output(rendering->stream, whole);
}

static void expect_clean_rendering(struct check_request request, const char *printed)
{
    char *report = check(&request);
    struct rendering rendering = {fopen(scratch_path("out"), "w+"), json_of(report), NULL};
    free(report);
    if (!rendering.stream)
        abort();
    rendering.identities = identify_findings(test_arena(), rendering.report, "k.s", request.text);
    expect_clean_failures(print, &rendering, STRINGS(WAIT_RULE, printed));
    expect_clean_failures(write_sarif, &rendering, STRINGS(WAIT_RULE, "fixes", "a notice"));
    expect_clean_failures(write_html, &rendering, STRINGS(WAIT_RULE, "1 error", "</html>"));
    cr_expect_not(fclose(rendering.stream));
}

Test(allocation, rendering_a_report)
{
    expect_clean_rendering(request_of(TEXT_PARAMS), "s_waitcnt");
}

Test(allocation, rendering_inlined_calls)
{
    demangle_use(demangle_trusted);
    compile_inlined("/build", 5);
    expect_clean_rendering((struct check_request){.text = read_file(scratch_path("k.s"))},
                           "scale(_Float16*)");
}

struct lookup {
    struct arena arena;
    const char *path;
    char *text;
};

static void look_up_settings(void *data)
{
    struct lookup *lookup = data;
    struct project *project = project_open(&lookup->arena, settings_on_disk, NULL);
    struct file_settings settings = project_settings(project, lookup->path);
    if (settings.fault) {
        const char *text = arena_printf(&lookup->arena, "%u:%u %s", settings.fault->line,
                                        settings.fault->column, settings.fault->message);
        allocations_succeed();
        lookup->text = strdup(text);
        return;
    }
    struct check_params params = {.text = span_of(END)};
    file_settings_apply(&lookup->arena, &settings, &params);
    lookup->text = text_of_value(params_to_json(&params));
}

static char *read_settings(const void *path)
{
    struct guard guard = {0};
    struct lookup lookup = {.arena.guard = &guard, .path = path};
    guard_run(&guard, look_up_settings, &lookup);
    arena_free(&lookup.arena);
    return lookup.text;
}

Test(allocation, project_settings)
{
    scratch_file("good/" SETTINGS_FILE_NAME,
                 quoted("{'target':'gfx900','include_dirs':'lib','symbols':{'N':1},'rules':{"
                        "'wait/stronger-than-needed':'note'},'overrides':[{'paths':'*.s',"
                        "'wave':64,'rules':{'wait/*':'warning'}}]}"));
    scratch_file("bad/" SETTINGS_FILE_NAME, quoted("{'target':'gfx900',\n'wave':33}"));
    expect_clean_failures(read_settings, scratch_path("good/k.s"),
                          STRINGS("gfx900", "lib", "warning"));
    expect_clean_failures(read_settings, scratch_path("bad/k.s"), STRINGS("2:8"));
}

static char *judge(const void *text)
{
    bool is_foreign = is_foreign_assembly(NULL, span_of(text));
    allocations_succeed();
    return strdup(is_foreign ? "foreign" : "ours");
}

Test(allocation, a_text_that_cannot_be_judged_is_not_passed_over)
{
    expect_clean_failures(judge, "movq %rax, %rbx\n; wavelint: target=gfx900\n", STRINGS("ours"));
}

/* Everything that the C library gives of one check. */
static char *call_library(const void *params)
{
    static const char text[] = LOAD USE END;
    wavelint_checker *checker = wavelint_checker_new();
    wavelint_result *result =
        wavelint_check(checker, params, WAVELINT_INPUT_TEXT, text, strlen(text));
    const char *json = wavelint_result_json(result), *shown = wavelint_result_text(result);
    bool refused = wavelint_result_verdict(result) == WAVELINT_REFUSED;
    char *all = NULL;
    if ((json || refused) && !strstr(shown, "out of memory") &&
        asprintf(&all, "%s%s", shown, refused ? "" : json) < 0)
        all = NULL;
    wavelint_result_free(result);
    wavelint_checker_free(checker);
    return all;
}

Test(allocation, the_c_library)
{
    expect_clean_failures(call_library, "{\"target\":\"gfx900\",\"name\":\"k.s\"}",
                          STRINGS("error[" WAIT_RULE "]", "\"complete\":true"));
    expect_clean_failures(call_library, "{\"target\":\"gfx9000\"}", STRINGS("unknown target"));
}
