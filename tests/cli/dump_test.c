/* `wavelint dump`, through the real command. */
#include <criterion/criterion.h>

#include "protocol/json_io.h"
#include "tests/support/binaries.h"

#define TARGET "; wavelint: target=gfx900:xnack-\n"
#define COUNTED_LOOP                                                                               \
    "s_mov_b32 s4, 0\nloop:\ns_add_u32 s4, s4, 4\ns_cmp_lt_u32 s4, 64\ns_cbranch_scc1 loop\n"      \
    "s_cmp_eq_u32 s4, 64\ns_cbranch_scc1 end\ns_nop 0\nend:\n" END

static const char *dump(const char *what, const char *file)
{
    struct outcome outcome = RUN_WAVELINT("dump", what, file);
    cr_assert_eq(outcome.status, 0, "%s", outcome.err);
    cr_expect_str_empty(outcome.err);
    return outcome.out;
}

static void expect_printable(const char *text)
{
    for (const char *at = text; *at; at++)
        if (*at != '\n' && (*at < ' ' || *at > '~'))
            cr_assert_fail("byte %#x in %s", (unsigned char)*at, text);
}

Test(dump, shows_values_after_each_instruction)
{
    const char *values = dump("values", scratch_file("a.s", TARGET COUNTED_LOOP));
    expect_in(values, "(no name), gfx900:xnack-, wave64\n\nn0, entry\n");
    expect_in(values, "  2: s_mov_b32 s4, 0    ; s4 = 0\n");
    expect_in(values, "n1, idom n0, heads loop n1\n    s4 = [0, 60] step 4\n");
    expect_in(values, "  7: s_cmp_eq_u32 s4, 64    ; scc = 1\n");
    expect_in(values, "n3, idom n2, never runs\n  9: s_nop 0\n");
}

Test(dump, shows_bases_and_parts)
{
    const char *values = dump("values", scratch_file("a.s", TARGET "s_sub_u32 s5, s4, 8\n"
                                                                   "v_mov_b32 v1, s5\n"
                                                                   "v_readfirstlane_b32 s6, v0\n"
                                                                   "s_mov_b64 exec, 6\n"
                                                                   "v_mov_b32 v1, 1\n" END));
    expect_in(values, "; s5 = s4 - 8\n");
    expect_in(values, "; s6 = one lane of v0\n");
    expect_in(values, "; v1 = 1 in lanes 0x6, else s4 - 8\n");
}

Test(dump, shows_the_graph_and_the_paths_that_can_run)
{
    const char *graph = dump("graph", scratch_file("a.s", TARGET COUNTED_LOOP));
    expect_in(graph, "f0_1 -> f0_1 [label=\"taken\"];\n");
    expect_in(graph, "f0_2 -> f0_3;\n");
    expect_in(graph, "wave64: the paths that can run\";\n");
    expect_in(graph, "p0_3 [label=\"n4\\l\"];\n");
    cr_expect_null(strstr(graph, "[label=\"n3\\l\"]"), "%s", graph);
}

Test(dump, shows_the_record_of_a_kernel_in_text_and_in_an_object)
{
    assemble("k", "gfx900", PLAIN,
             ".amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"\n" FUNCTION("k")
                 COUNTED_LOOP DESCRIPTOR("k", ".amdhsa_group_segment_fixed_size 512\n"));
    for (const char *const *file = STRINGS("k.s", "k.o", "k.co"); *file; file++) {
        const char *values = dump("values", *file);
        expect_in(values, "k, gfx900");
        expect_in(values, "=512");
        expect_in(values, "entry: s[0:1] = kernarg_segment_ptr\n");
        expect_in(values, "s4 = [0, 60] step 4\n");
        expect_in(dump("graph", *file), "heads loop n1");
    }
    expect_in(dump("values", "k.o"), "  0x4: s_add_u32");
}

Test(dump, reads_a_stream)
{
    scratch_file(
        "a.json",
        "{\"target\": \"gfx900\", \"blocks\": ["
        "{\"label\": \"if\", \"instructions\": [\"s_mov_b32 s4, 3\"],"
        " \"successors\": [\"then\", \"else\"], \"divergent\": true},"
        "{\"label\": \"then\", \"instructions\": [], \"successors\": [\"end\"]},"
        "{\"label\": \"else\", \"instructions\": [\"s_nop 0\"], \"successors\": [\"end\"]},"
        "{\"label\": \"end\", \"instructions\": [\"s_endpgm\"]}]}");
    expect_in(dump("values", "a.json"), "  0: s_mov_b32 s4, 3    ; s4 = 3\n");
    expect_in(dump("graph", "a.json"), "n0, entry, divergent");
    expect_in(dump("graph", "a.json"), ": with divergent arms in each order");
}

Test(dump, reads_mir)
{
    scratch_file("a.mir", "---\nname: f\nbody: |\n  bb.0:\n    $sgpr4 = S_MOV_B32 3\n"
                          "    $sgpr5 = S_LSHL_B32 $sgpr4, 2, implicit-def $scc\n"
                          "    S_ENDPGM 0\n...\n");
    struct outcome outcome = RUN_WAVELINT("dump", "values", "--target=gfx900", "a.mir");
    cr_expect_eq(outcome.status, 0, "%s", outcome.err);
    expect_in(outcome.out, "; s5 = 12\n");
}

Test(dump, reads_standard_input_with_the_options_that_describe_it)
{
    struct outcome outcome = run_command(
        (struct command){.argv = STRINGS(WAVELINT_BINARY, "dump", "values", "--target=gfx1030",
                                         "--wave=64", "--defsym=SIZE=5", "-"),
                         .input = span_of("s_mov_b32 s4, SIZE\n")});
    cr_expect_eq(outcome.status, 0, "%s", outcome.err);
    expect_in(outcome.out, "gfx1030, wave64\n");
    expect_in(outcome.out, "; s4 = 5\n");
}

#define ODD_NAME "a\"];b[x=\"\\N\\l&lt;<i>\033[2J\xff\xc3\xa9\\"
#define ODD_NAME_SHOWN "a\"];b[x=\"\\N\\l&lt;<i>\\x1b[2J\\xff\\xc3\\xa9\\"

/* The assembler takes no such name, so it replaces one of the same length. */
static void write_odd_object(void)
{
    char plain[sizeof ODD_NAME] = {0};
    memset(plain, 'q', sizeof plain - 1);
    assemble("k", "gfx900", PLAIN, test_printf(".type %s,@function\n%s:\n" END, plain, plain));
    struct span object = read_file(scratch_path("k.o"));
    char *name = memmem(object.data, object.length, plain, sizeof plain);
    memcpy(name, ODD_NAME, sizeof plain);
    scratch_bytes("odd.o", object);
}

Test(dump, odd_bytes_mean_nothing_to_a_terminal)
{
    write_odd_object();
    scratch_file("a.s", TARGET "s_mov_b32 s4, /* \033[2J\xff */ 1\n");
    expect_in(dump("values", "odd.o"), ODD_NAME_SHOWN ", gfx900");
    expect_in(dump("values", "a.s"), "; s4 = 1\n");
    for (const char *const *file = STRINGS("odd.o", "a.s"); *file; file++) {
        expect_printable(dump("values", *file));
        expect_printable(dump("graph", *file));
    }
}

/* Each line of text that Graphviz would draw. */
static const char *drawn(const char *file)
{
    const char *json = TOOL("dot", "-Tjson", scratch_file("a.dot", dump("graph", file)));
    json_t *drawing = json_loads(json, 0, NULL), *object, *step;
    text_buffer text = {0};
    size_t i, k;
    json_array_foreach(json_object_get(drawing, "objects"), i, object) json_array_foreach(
        json_object_get(object, "_ldraw_"), k, step) if (json_object_get(step, "text"))
        text_printf(test_arena(), &text, "%s\n", json_string_value(json_object_get(step, "text")));
    json_decref(drawing);
    return text.items;
}

Test(dump, odd_bytes_mean_nothing_to_graphviz)
{
    require_program("dot");
    write_odd_object();
    expect_in(drawn("odd.o"), ODD_NAME_SHOWN ", gfx900");
    expect_in(drawn(scratch_file("a.s", TARGET "s_mov_b32 s4, '\"' & '\\\\'\n" COUNTED_LOOP)),
              "n0, entry\n2: s_mov_b32 s4, '\"' & '\\\\'\n3: s_mov_b32 s4, 0\n");
}

Test(dump, graphviz_takes_long_names_and_long_blocks)
{
    require_program("dot");
    const char *name = test_printf("k%020000d", 0);
    expect_in(drawn(scratch_file("a.s", test_printf(TARGET ".type %s,@function\n%s:\n.rept 2000\n"
                                                           "s_mov_b32 s4, 1\n.endr\n" END,
                                                    name, name))),
              "s_endpgm");
}

Test(dump, runs_no_check_but_says_what_it_cannot_read_or_follow)
{
    expect_in(dump("values", scratch_file("faulty.s", TARGET LOAD USE END)), "v_mul_f32");
    scratch_file("unread.s", TARGET "s_mov_b32 s4, 1\nv_nonesuch v1\n" END);
    scratch_file("jump.s", TARGET "s_setpc_b64 s[4:5]\n" END);
    for (const char *const *what = STRINGS("graph", "values"); *what; what++) {
        for (const char *const *file = STRINGS("unread.s", "jump.s"); *file; file++) {
            struct outcome outcome = RUN_WAVELINT("dump", *what, *file);
            cr_expect_eq(outcome.status, 2, "%s", *file);
            expect_in(outcome.err, "[input/");
            expect_in(outcome.out, "s_endpgm");
            cr_expect_null(strstr(outcome.out, "[input/"));
        }
    }
}

static void expect_failure(struct outcome outcome, const char *part)
{
    cr_expect_eq(outcome.status, 2, "%s", part);
    cr_expect_str_empty(outcome.out, "%s", outcome.out);
    expect_in(outcome.err, part);
}

Test(dump, refuses_wrong_arguments)
{
    scratch_file("a.s", TARGET END);
    const char *usage = "takes `graph` or `values`, and then one file";
    expect_failure(RUN_WAVELINT("dump"), usage);
    expect_failure(RUN_WAVELINT("dump", "graph"), usage);
    expect_failure(RUN_WAVELINT("dump", "a.s"), usage);
    expect_failure(RUN_WAVELINT("dump", "loops", "a.s"), usage);
    expect_failure(RUN_WAVELINT("dump", "graph", "a.s", "a.s"), usage);
    expect_failure(RUN_WAVELINT("dump", "values", "missing.s"), "missing.s");
    expect_failure(RUN_WAVELINT("dump", "values", "--target=gfx1", "a.s"), "gfx1");
    for (const char *const *option =
             STRINGS("--enable=wait/lds-copy-pending", "--strict", "--skip-foreign", "--hook",
                     "--staged", "--format=json", "--baseline=b", "--write-baseline=b",
                     "--no-baseline", "--server=s", "--token-file=t", "--ca-file=c", "--retries=1",
                     "--timeout=1", "--jobs=1", "--diff", "--errors-only");
         *option; option++)
        expect_failure(RUN_WAVELINT("dump", "values", *option, "a.s"), "option of `wavelint ");
    struct outcome help = RUN_WAVELINT("dump", "--help");
    cr_expect_eq(help.status, 0);
    expect_in(help.out, "Usage: wavelint dump graph|values");
}

Test(dump, fails_if_it_cannot_write)
{
    struct outcome outcome = run_command((struct command){
        .argv = STRINGS(WAVELINT_BINARY, "dump", "values", scratch_file("a.s", TARGET END)),
        .output_path = "/dev/full"});
    cr_expect_eq(outcome.status, 2, "%s", outcome.err);
}
