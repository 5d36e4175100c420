#include "readers/assembly/assembly.h"
#include "tests/support/checking.h"
#include "tests/support/clients/peer.h"
#include "tests/support/generators/random.h"
#include "tests/support/reading.h"

#define TARGET "; wavelint: target=gfx900\n"
#define LOAD "global_load_dword v1, v[2:3], off\n"

static const struct reading *read_up_to(const char *target, uint32_t most, const char *text)
{
    struct read_options options = options_for(target);
    options.max_instructions = most;
    struct reading *reading = ARENA_NEW(test_arena(), struct reading, 1);
    read_assembly(test_arena(), &options, span_of(text), reading);
    program_finish(&reading->program);
    return reading;
}

static const struct reading *read_text(const char *text)
{
    const struct reading *reading = read_up_to("gfx906", 1000000, text);
    expect_well_formed(reading);
    return reading;
}

/* The programs here show their values as operands of `s_nop`. */
static const char *nops_of(const struct reading *reading)
{
    text_buffer text = {0};
    text_append(test_arena(), &text, span_of(problems_of(reading)));
    if (text.count && reading->instruction_count)
        text_append(test_arena(), &text, span_of(", then "));
    FOR_EACH(const struct insn, insn, &reading->program.insns)
        if (insn->op == OP_S_NOP)
            text_printf(test_arena(), &text, "%u ", (unsigned)insn->immediate);
    return text.items;
}

static const char *nops_of_llvm(const char *source)
{
    struct outcome outcome = run_command((struct command){
        .argv = STRINGS(LLVM("llvm-mc"), "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx906"),
        .input = span_of(source)});
    cr_assert_eq(outcome.status, 0, "%s\n%s", outcome.err, source);
    text_buffer text = {0};
    text_append(test_arena(), &text, span_of(""));
    for (const char *at = outcome.out; (at = strstr(at, "\ts_nop ")); at++)
        text_printf(test_arena(), &text, "%lu ", strtoul(at + strlen("\ts_nop "), NULL, 0));
    return text.items;
}

#define PAIR ".macro m a=7, b=8\ns_nop \\a\ns_nop \\b\n.endm\n"
#define SAME(x) ".macro m a\n.ifc \\a," x "\ns_nop 1\n.endif\n.endm\n"

static const char *const programs[][2] = {
    {PAIR "m\nm 1\nm ,2\nm 1 2\nm 1 , 2\nm b=3\nm b = 3, a=4\nm 1,",
     "7 8 1 8 7 2 1 2 1 2 7 3 4 3 1 8 "},
    {PAIR "m 3 -1\nm 1 + 2 3\nm (1 + 2) (4)\nm \"1 + 1\" 5\nm 1 << 2 6", "2 8 3 3 3 4 2 5 4 6 "},
    {PAIR "x=2\nm 1, 2 ; 3\nl: m x*x, 'a'-96\nm -(x == 2) 0", "1 2 4 1 1 0 "},
    {SAME("1+2") "m 1 + 2\nm 3", "1 "},
    {".macro .s a:req r:vararg\ns_nop \\a\n.ifnb \\r\n.s \\r\n.endif\n.endm\n.s 1, 2 3", "1 2 3 "},
    {".macro m a\ns_nop \\a\\()1\ns_nop \\@\ns_nop \\+\n.endm\n.macro n\n.endm\nm 2\nn\nm \"\"",
     "21 0 0 1 2 1 "},
    {".macro s_endpgm\ns_nop 3\n.endm\ns_endpgm\n.purgem s_endpgm\ns_endpgm", "3 "},
    {".macro o n v\n.macro \\n w\ns_nop \\v+\\w\n.endm\n.endm\no i 4\ni 5", "9 "},
    {".macro m n\n.if \\n == 0\n.exitm\n.endif\ns_nop \\n\nm (\\n-1)\n.endm\nm 3\ns_nop 9",
     "3 2 1 9 "},
    {"i=0\n.rept 5\n.if i==2\n.exitm\n.endif\ns_nop i\ni=i+1\n.endr\ns_nop 9", "0 1 9 "},
    {".rept 2\n.rept 0\ns_nop 9\n.endr\ns_nop \\+\n.endr", "0 1 "},
    {".irp a, 1 2,3+1\n.irpc b, 56\ns_nop \\a*\\b\n.endr\n.endr", "5 6 10 12 8 9 "},
    {".irp a,\ns_nop 1\n.endr\n.irp a,,2,\ns_nop 1\\a\n.endr", "1 12 "},
    {".altmacro\n.macro m a b\ns_nop a&0\ns_nop \\b\n.endm\nx=2\nm %x+1, <8 !>!> 1>\nm %x 5",
     "30 4 20 5 "},
    {".altmacro\n.macro m n\ns_nop r\\n\n.endm\nr3=6\nm %1+2\n.noaltmacro\n.macro k r3\ns_nop "
     "r3\n.endm\nk 1",
     "6 6 "},
    {".if 0\n.if junk\n.else\nbad\n.endif\n.elseif 2>1\ns_nop 1\n.elseif 1\ns_nop "
     "2\n.else\n.err\n.endif",
     "1 "},
    {"l:\n.ifdef l\ns_nop 1\n.endif\ns_branch k\n.ifnotdef k\ns_nop 2\n.endif\nk:\n.IFNDEF "
     "k\n.err\n.ENDIF",
     "1 2 "},
    {".ifeqs \"a,b\", \"a,b\"\ns_nop 1\n.endif\n.ifnes \"a\",\"a\"\n.err\n.endif\n.ifle 0\ns_nop "
     "2\n.endif",
     "1 2 "},
    {"s_nop .amdgcn.gfx_generation_number\ns_nop .amdgcn.gfx_generation_stepping\n"
     ".ifdef .option.machine_version_major\n.err\n.endif",
     "9 6 "},
    {"v_mov_b32 v5, s8\ns_mov_b64 vcc, s[10:11]\ns_nop .amdgcn.next_free_vgpr\n"
     "s_nop .amdgcn.next_free_sgpr\n.set .amdgcn.next_free_vgpr, 0\nv_mov_b32 v1, 0\n"
     "s_nop .amdgcn.next_free_vgpr",
     "6 12 2 "},
    {".macro m\n1: s_nop 1\ns_branch 1b\n.warning \"w\"\n.endm\nm\nm", "1 1 "},
    {".macro m\r\n\ts_nop 4\r\n.endmacro\r\n.rept 2\r\nm\r\n.endr", "4 4 "},
    {"s_atomic_add s1, s[2:3], glc\ns_load_dword s1, s[2:3] glc\ns_nop 1", "1 "},
    {"i=0\n.rept 9999\n.if i==1\n.exitm\n.endif\ns_nop i\ni=i+1\n.endr", "0 "},
    {"s_nop 1\n.if 1\n.endif\n.end\ns_nop 2", "1 "},
};

Test(expansion, yields_what_was_meant)
{
    for (size_t i = 0; i < COUNT_OF(programs); i++)
        EXPECT_TEXT(test_printf("%s => %s", programs[i][0], nops_of(read_text(programs[i][0]))),
                    test_printf("%s => %s", programs[i][0], programs[i][1]));
}

Test(expansion, llvm_mc_means_the_same)
{
    require_program(LLVM("llvm-mc"));
    for (size_t i = 0; i < COUNT_OF(programs); i++)
        EXPECT_TEXT(nops_of_llvm(test_printf("%s\n", programs[i][0])), programs[i][1]);
}

struct generator {
    struct random random;
    text_buffer text;
    unsigned macros; /* Those that may be invoked; inside one, its parameters may be used. */
    bool in_macro;
};

static const char *any_value(struct generator *generator)
{
    static const char *const terms[] = {"1", "3", "x", "y", "(x + 2)", "0x10", "\\a", "\\b", "\\@"};
    static const char *const joints[] = {"+", " + ", " -", "* ", " & ", "|", " == ", ">=", " ^"};
    struct random *random = &generator->random;
    uint32_t count = COUNT_OF(terms) - (generator->in_macro ? 0 : 3);
    const char *first = terms[random_below(random, count)];
    if (random_below(random, 2))
        return first;
    const char *joint = RANDOM_PICK(random, joints);
    return test_printf("%s%s%s", first, joint, terms[random_below(random, count)]);
}

static void add_statements(struct generator *generator, unsigned depth)
{
    static const char *const gaps[] = {",", ", ", " ", " , ", "\t", ", b=", " b = "};
    static const char *const tests[] = {"if", "ifeq", "ifne", "ifgt", "iflt", "ifge", "ifle"};
    struct random *random = &generator->random;
    text_buffer *text = &generator->text;
    for (uint32_t left = 1 + random_below(random, 3); left--;) {
        const char *a = any_value(generator), *b = any_value(generator);
        const char *gap = RANDOM_PICK(random, gaps);
        uint32_t kind = random_below(random, depth ? 7 : 4), number = random_below(random, 3);
        if (kind == 0) {
            text_printf(test_arena(), text, "%c = (%s) & 63\n", number ? 'x' : 'y', a);
        } else if (kind == 1 && generator->macros) {
            text_printf(test_arena(), text, "m%u %s%s%s\n", random_below(random, generator->macros),
                        a, number ? gap : "", number ? b : "");
        } else if (kind < 4) {
            text_printf(test_arena(), text, "s_nop (%s) & 63\n", a);
        } else if (kind == 4) {
            text_printf(test_arena(), text, ".%s %s\n", RANDOM_PICK(random, tests), a);
            add_statements(generator, depth - 1);
            text_printf(test_arena(), text, number ? ".elseif %s\n" : ".else ; %s\n", b);
            add_statements(generator, depth - 1);
            text_printf(test_arena(), text, ".endif\n");
        } else {
            if (kind == 5)
                text_printf(test_arena(), text, ".rept (%s) & 3\n", a);
            else
                text_printf(test_arena(), text, ".irp v%u, %s %s\ny = (\\v%u) & 63\n", depth, a, b,
                            depth);
            add_statements(generator, depth - 1);
            text_printf(test_arena(), text, ".endr\n");
        }
    }
}

Test(expansion, agrees_with_llvm_mc_on_random_programs)
{
    require_program(LLVM("llvm-mc"));
    size_t compared = 0;
    for (uint64_t seed = 0; seed < 40; seed++) {
        struct generator generator = {.random = {seed}, .in_macro = true};
        text_printf(test_arena(), &generator.text, "x = 1\ny = 2\n");
        for (; generator.macros < 4; generator.macros++) {
            text_printf(test_arena(), &generator.text, ".macro m%u a, b=5\n", generator.macros);
            add_statements(&generator, 2);
            text_printf(test_arena(), &generator.text, ".endm\n");
        }
        generator.in_macro = false;
        for (int i = 0; i < 10; i++)
            add_statements(&generator, 2);
        const char *expected = nops_of_llvm(generator.text.items);
        cr_assert_str_eq(nops_of(read_text(generator.text.items)), expected, "%s",
                         generator.text.items);
        compared += strlen(expected);
    }
    cr_assert_gt(compared, 4000);
}

Test(expansion, reports_faults_and_reads_on)
{
    static const char *const cases[][2] = {
        {PAIR "m 1 2 3\nm c=1\nm b=1, 2\nm (1\ns_nop 1",
         "syntax@5 syntax@6 syntax@7 syntax@8, then 1 "},
        {".macro m a:req\n.endm\nm\n.macro m\n.endm\n.purgem n", "syntax@3 syntax@4 syntax@6"},
        {".macro m a a\n.endm\n.macro n a:vararg b\n.endm\n.macro o a:x\n.endm",
         "syntax@1 syntax@3 syntax@5"},
        {".endm\n.endr\n.endif\n.else\n.exitm", "syntax@1 syntax@2 syntax@3 syntax@4 syntax@5"},
        {".if x\ns_nop 1\n.else\ns_nop 2\n.endif\ns_nop 3", "syntax@1, then 3 "},
        {".rept -1\ns_nop 1\n.endr\n.if 1\n.rept 2", "syntax@1 syntax@5 syntax@4"},
        {".include \"a\"\nits_macro\n.include \"b\"", "unreadable@1 unreadable@3"},
        {"# 40 \"k.S\" 1\n\nbad", "unknown-instruction@41"},
        {"#define A\nshader main\nasic(GFX9)", "unsupported@2"},
        {".amdcl2\n.gpu Fiji", "unsupported@1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        EXPECT_TEXT(nops_of(read_text(cases[i][0])), cases[i][1]);
}

Test(expansion, knows_the_version_of_a_target_named_later)
{
    EXPECT_TEXT(nops_of(read_up_to(NULL, 9,
                                   ".if .option.machine_version_major == 10\ns_nop 1\n.endif\n"
                                   ".amdgcn_target \"amdgcn-amd-amdhsa--gfx1030\"")),
                "1 ");
}

Test(expansion, names_the_limit_that_it_meets)
{
    static const char *const cases[][2] = {
        {".macro m\nm\n.endm\nm", "256 macros"},
        {".rept 1000\n.rept 1000\n.rept 1000\ns_nop 0\n.endr\n.endr\n.endr",
         "20000000 instructions"},
        {"n=100000\n.rept n\n.rept n\n.if n\ns_nop 0\n.endif\n.endr\n.endr", "the limit of"},
        {".rept 0x7fffffffffffffff\n\n.endr", "50000000 steps"},
        {".macro m a\nm \\a\\a\\a\\a\n.endm\nm x", "256 MiB"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct reading *reading = read_up_to("gfx906", DEFAULT_MAX_INSTRUCTIONS, cases[i][0]);
        cr_assert_eq(reading->problems.count, 1);
        cr_expect(strstr(reading->problems.items->message, cases[i][1]), "%s",
                  reading->problems.items->message);
        cr_expect_eq(reading->program.insns.count, 0);
    }
}

Test(expansion, puts_a_finding_and_its_edit_in_the_body)
{
    const char *text = TARGET ".macro use to, from\n  v_mov_b32 \\to, v[\\from]\n.endm\n"
                              ".macro outer\n" LOAD "  use v100, 2-1\n.endm\nouter\ns_endpgm\n";
    struct report report;
    check_text(text, NULL, &report);
    cr_assert_eq(report.diagnostics.count, 1, "%s", describe_report(&report));
    struct place place = report.diagnostics.items->place;
    EXPECT_TEXT(marked_text(place), "v[\\from]");
    const struct place *inner = place.expanded_from, *outer = inner->expanded_from;
    EXPECT_TEXT(test_printf("%u %s %u %s %u", place.line, place.macro, inner->line, inner->macro,
                            outer->line),
                "3 use 7 outer 9");
    cr_expect_null(outer->expanded_from);
    cr_expect(strstr(apply_edits(text, &report), "from\n  s_waitcnt vmcnt(0)\n  v_mov_b32 \\to"));
    report_free(&report);
}

Test(expansion, rewrites_only_what_is_the_same_in_every_expansion)
{
    const struct reading *reading = read_text("n=1\n"
                                              ".irp a, 1\ns_nop \\a\ns_nop n\ns_nop 1\n"
                                              "flat_load_dword v\\a, v[2:3]\n.endr");
    struct edit edit;
    for (uint32_t i = 0; i < 3; i++)
        cr_expect_eq(reading->edit(reading, &(struct fix_step){FIX_REPLACE, i, "s_nop 2"}, &edit),
                     i == 2);
    cr_assert(reading->edit(reading, &(struct fix_step){FIX_MODIFIER, 3, "glc"}, &edit));
    EXPECT_TEXT(edit.text, "flat_load_dword v\\a, v[2:3] glc");
}

Test(expansion, is_covered_by_an_allowance_on_its_invocation)
{
#define ALLOW "; wavelint: allow wait/read-before-load\n"
    struct report report;
    check_text(TARGET ".macro m\n" LOAD "v_mov_b32 v4, v1\ns_waitcnt 0\n.endm\n"
                      "m " ALLOW ALLOW "m\nm\ns_endpgm\n",
               NULL, &report);
    cr_assert_eq(report.diagnostics.count, 1, "%s", describe_report(&report));
    cr_expect_eq(report.diagnostics.items->place.expanded_from->line, 10);
    report_free(&report);
}

Test(includes, are_found_alike_here_and_through_a_daemon)
{
    scratch_file("src/k.s",
                 TARGET ".include \"a.inc\"\n.if N == 16\n" LOAD "use\n.endif\ns_endpgm\n");
    scratch_file("lib/a.inc", "\xef\xbb\xbf; caf\xe9\r\n.include \"b.inc\"\r\n");
    scratch_file("lib/b.inc", ".macro use\nv_mov_b32 v4, v1\n.endm");
    scratch_file("b.inc", ".err\n");
    scratch_file("loop.s", TARGET ".include \"loop.s\"\n");
    scratch_file("device.s", TARGET ".include \"/dev/null\"\n");
    scratch_file("set/.wavelint.json", quoted("{'include_dirs':['../lib'],'symbols':{'N':16}}"));
    scratch_file("set/k.s", read_file(scratch_path("src/k.s")).data);
    static const struct {
        const char *arguments[4], *says;
        int status;
    } cases[] = {
        {{"src/k.s", "-Ilib", "-defsym", "N=0x10"}, "lib/b.inc:2:15", 1},
        {{"src/k.s", "-I", "lib/", "--defsym=N=16"}, "in this expansion of `use`", 1},
        {{"src/k.s", "-Ilib"}, "`N` has no value", 2},
        {{"src/k.s"}, "cannot include `a.inc`", 2},
        {{"set/k.s"}, "lib/b.inc:2:15", 1},
        {{"set/k.s", "--defsym", "N=1"}, "", 0},
        {{"loop.s"}, "limit of 256", 2},
        {{"device.s"}, "cannot include", 2},
    };
    struct server server = server_start(NULL);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *const *words = cases[i].arguments;
        struct outcome here = RUN_WAVELINT("check", words[0], words[1], words[2], words[3]);
        struct outcome there = RUN_WAVELINT("check", "--server", server.addresses[0], words[0],
                                            words[1], words[2], words[3]);
        cr_expect(here.status == cases[i].status && strstr(here.out, cases[i].says), "%s%s",
                  here.out, here.err);
        cr_expect_eq(there.status, here.status);
        EXPECT_TEXT(there.out, here.out);
    }
    server_stop(&server);
    cr_expect(strstr(RUN_WAVELINT("check", "--defsym", "N", "src/k.s").err, "NAME=INTEGER"));
}

Test(includes, are_never_opened_by_the_daemon)
{
    const char *path = scratch_file("a.inc", "s_endpgm\n");
    struct server server = server_start(NULL);
    struct peer peer = peer_open(server.addresses[0]);
    const char *start = test_printf("{'jsonrpc':'2.0','id':1,'method':'check','params':"
                                    "{'target':'gfx900','text':'.include \\'%s\\''",
                                    path);
    json_t *reply = peer_ask(&peer, test_printf("%s}}", start));
    expect_at(reply, "result.missing_files", test_printf("['%s']", path));
    expect_at(reply, "result.complete", "false");
    reply = peer_ask(&peer, test_printf("%s,'files':{'%s':'s_nop 0\\ns_endpgm'}}}", start, path));
    expect_at(reply, "result.instructions", "2");
    expect_schema("response", peer.heard.items);
    expect_error(peer_ask(&peer, test_printf("%s,'defsym':{'a':'1'}}}", start)), -32602, "integer");
    peer_close(&peer);
    server_stop(&server);
}

static void read_multiplying_argument(void *data)
{
    struct read_options options = options_for("gfx900");
    read_assembly(data, &options, span_of(".macro m a\nm \\a\\a\\a\\a\n.endm\nm x"),
                  ARENA_NEW(data, struct reading, 1));
}

Test(expansion, few_statements_that_write_much_can_be_cancelled)
{
    atomic_bool cancelled = true;
    struct guard guard = {.cancelled = &cancelled};
    struct arena arena = {.guard = &guard};
    cr_expect_eq(guard_run(&guard, read_multiplying_argument, &arena), STOP_CANCELLED);
    arena_free(&arena);
}
