#include "readers/mir/mir.h"

#include "model/isa.h"
#include "protocol/params.h"
#include "readers/assembly/assembly.h"
#include "tests/support/checking.h"
#include "tests/support/process.h"
#include "tests/support/reading.h"

static struct reading read_text(const char *target, const char *text)
{
    struct read_options options = options_for(target);
    struct reading reading;
    (looks_like_mir(NULL, span_of(text)) ? read_mir : read_assembly)(test_arena(), &options,
                                                                     span_of(text), &reading);
    program_finish(&reading.program);
    return reading;
}

/* The body starts on line 6. */
static const char *function_of(const char *target, const char *body)
{
    return test_printf("# wavelint: target=%s\n---\nname: f\nbody: |\n  bb.0:\n%s...\n", target,
                       body);
}

static const char *findings_of(const char *text)
{
    struct report report;
    check_text(text, NULL, &report);
    const char *list = "";
    FOR_EACH(const struct diagnostic, diagnostic, &report.diagnostics)
        list = test_printf("%s%s%s@%u:%u", list, *list ? " " : "", diagnostic->rule->id,
                           diagnostic->place.line, diagnostic->place.column);
    report_free(&report);
    return list;
}

#define LOAD "    $vgpr2 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec\n"
#define USE "    $vgpr3 = V_MOV_B32_e32 killed $vgpr2, implicit $exec\n"

Test(mir, a_finding_marks_the_operand_and_has_no_edit)
{
    const char *text = function_of("gfx900", LOAD USE);
    EXPECT_TEXT(findings_of(text), "wait/read-before-load@7:35");
    struct report report;
    check_text(text, NULL, &report);
    cr_expect_not_null(strstr(report.diagnostics.items[0].fix, "vmcnt(0)"));
    cr_expect_eq(report.diagnostics.items[0].edits.count, 0);
    report_free(&report);
}

Test(mir, an_upper_vgpr_is_the_one_that_it_names)
{
    const char *format = "    %s\n    $vgpr%d = GLOBAL_LOAD_DWORD $vgpr1022_vgpr1023, 0, 0\n"
                         "    $vgpr9 = V_MOV_B32_e32 $vgpr%d\n";
    for (const char *const *first = STRINGS("S_NOP 0", "S_SET_VGPR_MSB 65"); *first; first++)
        for (int loaded = 4; loaded < 1024; loaded += 256)
            for (int used = 4; used < 1024; used += 256)
                EXPECT_TEXT(
                    findings_of(function_of("gfx1250", test_printf(format, *first, loaded, used))),
                    loaded == used ? "wait/read-before-load@8:28" : "");
    const char *move = "    $vgpr0 = V_MOV_B32_e32 $vgpr%d\n";
    cr_expect(strstr(findings_of(function_of("gfx1201", test_printf(move, 256))), "input/"));
    cr_expect(strstr(findings_of(function_of("gfx1250", test_printf(move, 1024))), "input/"));
    EXPECT_TEXT(findings_of(function_of("gfx1250", "    $vgpr512_vgpr513 = COPY $vgpr2_vgpr3\n")),
                "");
}

Test(mir, soft_waits_count_and_liveness_does_not)
{
    EXPECT_TEXT(findings_of(function_of("gfx900", LOAD "    S_WAITCNT_soft 3952\n" USE)), "");
    EXPECT_TEXT(findings_of(function_of("gfx900", LOAD "    KILL $vgpr2\n"
                                                       "    S_NOP 0, implicit-def $vgpr2\n"
                                                       "    S_ENDPGM 0, implicit $vgpr2\n")),
                "");
}

Test(mir, meta_instructions_and_bundles_are_no_wait_state)
{
    const char *format = "    $m0 = S_MOV_B32 0\n%s    S_SENDMSG 1, implicit $exec, implicit $m0\n";
    const char *meta = "    BUNDLE {\n      $vgpr0 = IMPLICIT_DEF\n      WAVE_BARRIER\n    }\n";
    cr_expect_not_null(
        strstr(findings_of(function_of("gfx900", test_printf(format, meta))), "hazard/"));
    EXPECT_TEXT(findings_of(function_of("gfx900", test_printf(format, "    S_NOP 0\n"))), "");
}

Test(mir, successors_are_stated_or_guessed)
{
    const struct {
        const char *first, *expected;
    } cases[] = {
        {LOAD "    ; falls through\n", "wait/read-before-load@9:35"},
        {LOAD "    S_CBRANCH_SCC1 %bb.2, implicit $scc\n", "wait/read-before-load@9:35"},
        {LOAD "    S_BRANCH %bb.2\n", ""},
        {"    successors: %bb.2(0x80000000)\n" LOAD, ""},
        {LOAD "    S_BRANCH %bb.7\n", "input/unresolved-jump@7:14"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        EXPECT_TEXT(findings_of(function_of(
                        "gfx900", test_printf("%s  bb.1.use:\n" USE "  bb.2:\n", cases[i].first))),
                    cases[i].expected);
}

Test(mir, divergent_pseudos_mark_their_block)
{
    struct reading reading = read_text(
        NULL, function_of("gfx900", "    $sgpr0_sgpr1 = SI_IF $vcc, %bb.2, implicit-def $exec\n"
                                    "    S_BRANCH %bb.1\n  bb.1:\n  bb.2:\n"
                                    "    SI_END_CF $sgpr0_sgpr1\n    S_ENDPGM 0\n"));
    EXPECT_TEXT(outline_of(&reading), ":diverge >2 :- :- i");
    cr_expect(reading.program.stated_blocks.items[0].divergent);
    cr_expect_eq(reading.program.stated_blocks.items[0].successor_count, 2);
    expect_well_formed(&reading);
}

Test(mir, copies_and_spills_are_expanded)
{
    EXPECT_TEXT(findings_of(function_of("gfx900", LOAD "    $vgpr4_vgpr5 = COPY $vgpr1_vgpr2\n")),
                "wait/read-before-load@7:25");
    EXPECT_TEXT(
        findings_of(function_of(
            "gfx1100", "    $vgpr1_vgpr2 = SI_SPILL_V64_RESTORE %stack.0, $sgpr32, 0\n" USE)),
        "wait/read-before-load@7:35");
}

Test(mir, a_half_load_writes_its_half)
{
    struct reading reading = read_text(
        NULL,
        function_of("gfx1100", "    $vgpr2_hi16 = GLOBAL_LOAD_SHORT_D16_t16 $vgpr0_vgpr1, 0, 0\n"));
    EXPECT_TEXT(problems_of(&reading), "");
    cr_expect_eq(reading.program.operands.items[0].halves, HALF_HIGH);
}

Test(mir, what_cannot_be_read_is_reported)
{
    const char *const cases[][2] = {
        {"    %0:vgpr_32 = COPY $vgpr0\n    %1:vgpr_32 = COPY %0\n", "unsupported@6"},
        {"    V_INVENTED $vgpr0\n", "unknown-instruction@6"},
        {"    S_WAIT_LOADCNT 0\n", "unknown-instruction@6"},
        {"    $vgpr0 = V_MOV_B32_e32 $vgpr1_vgpr3\n", "bad-operand@6"},
        {"    $vgpr0 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1\n", "bad-operand@6"},
        {"    INLINEASM &\"s_nop 0 ; x\", 1 /* sideeffect */\n", "unsupported@6"},
        {"    INLINEASM &\"\", 1 /* sideeffect */\n", ""},
        {"    ATOMIC_FENCE 5, 99\n", "unsupported@6"},
        {"  bb.0:\n", "syntax@6"},
        {"S_ENDPGM 0\n", "syntax@6"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct reading reading = read_text(NULL, function_of("gfx900", cases[i][0]));
        EXPECT_TEXT(problems_of(&reading), cases[i][1]);
    }
    EXPECT_TEXT(findings_of("---\nname: f\nbody: |\n  bb.0:\n"), "input/target@2:7");
}

static const char module[] =
    "--- |\n"
    "  define amdgpu_kernel void @k() #0 {\n"
    "    fence syncscope(\"workgroup-one-as\") release, !mmra !1\n"
    "    ret void\n"
    "  }\n"
    "  define void @\"f g\"() \"target-cpu\"=\"gfx942\" \"target-features\"=\"+tgsplit\" { ret "
    "void }\n"
    "  attributes #0 = { \"target-cpu\"=\"gfx1030\" "
    "\"target-features\"=\"+cumode,+wavefrontsize64\" }\n"
    "  !0 = !{!\"amdgpu-synchronize-as\", !\"local\"}\n"
    "  !1 = !{!0}\n"
    "...\n---\nname: k\nbody: |\n  bb.0:\n"
    "    ATOMIC_FENCE 5, 2, mmra !1\n"
    "    $vgpr0 = FLAT_LOAD_DWORD $vgpr0_vgpr1, 0, 0 :: (load (s32) from %ir.p, addrspace 3)\n"
    "    FLAT_ATOMIC_CMPSWAP $vgpr2_vgpr3, $vgpr4_vgpr5, 0, 0 :: (load store "
    "syncscope(\"agent\") release acquire (s32) on `ptr null`)\n"
    "---\nname: 'f g'\nbody: |\n  bb.0:\n    SI_RETURN\n";

Test(mir, the_module_gives_kinds_targets_and_intent)
{
    struct reading reading = read_text(NULL, module);
    EXPECT_TEXT(problems_of(&reading), "");
    const struct function *functions = reading.program.functions.items;
    cr_expect(functions[0].kind == FUNCTION_KERNEL && functions[0].target.cumode &&
              functions[0].target.wave == 64);
    cr_expect(functions[1].kind == FUNCTION_CALLABLE && functions[1].target.tgsplit);
    const struct intent *intents = reading.program.intents.items;
    cr_assert_eq(reading.program.intents.count, 3);
    cr_expect(intents[0].ordering == ORDERING_RELEASE && intents[0].scope == SCOPE_WORKGROUP &&
              intents[0].one_address_space && intents[0].spaces == SPACE_LDS);
    cr_expect(intents[1].ordering == ORDERING_NONE && intents[1].spaces == SPACE_LDS);
    cr_expect(intents[2].ordering == ORDERING_RELEASE && intents[2].failure == ORDERING_ACQUIRE &&
              intents[2].scope == SCOPE_AGENT);
}

Test(mir, a_fence_orders_only_the_spaces_that_it_is_tagged_with)
{
    const char *format =
        "# wavelint: target=gfx900\n--- |\n"
        "  !0 = !{!\"amdgpu-synchronize-as\", !\"%s\"}\n"
        "---\nname: f\nbody: |\n  bb.0:\n"
        "    GLOBAL_STORE_DWORD $vgpr0_vgpr1, $vgpr2, 0, 0\n"
        "    ATOMIC_FENCE 5, 1, mmra !0\n"
        "    GLOBAL_STORE_DWORD $vgpr0_vgpr1, $vgpr2, 4, 0 :: (store monotonic (s32))\n";
    EXPECT_TEXT(findings_of(test_printf(format, "global")), "memory/release-before-complete@10:5");
    EXPECT_TEXT(findings_of(test_printf(format, "local")), "");
}

Test(mir, every_prefix_of_a_file_is_read_safely)
{
    for (size_t length = 3; length < sizeof module; length++) {
        struct reading reading = read_text(NULL, test_printf("%.*s", (int)length, module));
        cr_expect(reading.problems.count || reading.program.functions.count);
        expect_well_formed(&reading);
    }
}

Test(mir, line_ends_and_a_byte_order_mark_change_nothing)
{
    EXPECT_TEXT(findings_of("\xef\xbb\xbf# wavelint: target=gfx900\r\n---\r\nname: f\r\nbody: |\r\n"
                            "\tbb.0:\r\n" LOAD "    $vgpr3 = V_MOV_B32_e32 killed $vgpr2"),
                "wait/read-before-load@7:35");
}

Test(mir, a_comment_allows_a_finding)
{
    EXPECT_TEXT(findings_of(function_of(
                    "gfx900", LOAD "    ; wavelint: allow wait/read-before-load -- a test\n" USE)),
                "");
}

Test(mir, a_name_or_a_parameter_chooses_the_language)
{
    cr_expect(looks_like_mir("a/B.MIR", span_of("name: f")));
    cr_expect(!looks_like_mir("a.s", span_of("# c\ns_endpgm\n---")));
    for (int valid = 0; valid < 2; valid++) {
        json_t *params = json_pack("{s:s,s:s}", "text", "", "language", valid ? "mir" : "c");
        struct check_request request;
        cr_expect_eq(!request_from_json(test_arena(), params, &request), valid);
        cr_expect_eq(request.is_mir, valid);
        json_decref(params);
    }
}

static const char *compile(const char *file, const char *processor, const char *option)
{
    require_program(LLVM("llc"));
    struct outcome llc = run_command((struct command){
        .argv = STRINGS(LLVM("llc"), "-mtriple=amdgcn-amd-amdhsa",
                        test_printf("-mcpu=%s", processor), option, "-o", "-",
                        test_printf(SOURCE_ROOT "/tests/readers/modules/%s", file))});
    cr_assert_eq(llc.status, 0, "%s: %s", processor, llc.err);
    return llc.out;
}

static const char *const processors_tried[] = {"gfx900",  "gfx90a",  "gfx942",  "gfx1010",
                                               "gfx1030", "gfx1100", "gfx1201", "gfx1250"};

/* The waits around cache instructions that docs/llvm-faults.md says llc omits. */
static bool starts_with_llc_fault(const char *processor, const char *findings)
{
    static const char *const faults[][2] = {
        {"gfx90a", "memory/write-back-in-flight@"},
        {"gfx942", "memory/write-back-in-flight@"},
        {"gfx1250", "memory/early-write-back@"},
        {"gfx1250", "memory/unawaited-invalidate@"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        if (!strcmp(processor, faults[i][0]) && strstr(findings, faults[i][1]) == findings)
            return true;
    return false;
}

Test(mir, llc_output_is_faulty_before_the_legalizer_and_clean_at_the_end)
{
    for (size_t i = 0; i < COUNT_OF(processors_tried); i++) {
        const char *processor = processors_tried[i];
        const char *early =
            findings_of(compile("mixed.ll", processor, "-stop-before=si-memory-legalizer"));
        cr_expect(strstr(early, "wait/") && strstr(early, "memory/") && !strstr(early, "input/"),
                  "%s: %s", processor, early);
        const char *late = findings_of(
            test_printf("# wavelint: workgroup=32\n%s",
                        compile("mixed.ll", processor, "-stop-after=branch-relaxation")));
        while (starts_with_llc_fault(processor, late += strspn(late, " ")))
            late += strcspn(late, " ");
        cr_expect_str_empty(late, "%s: %s", processor, late);
    }
}

/* What the checks see of each real instruction, but for the values of addresses and hints. */
static const char *facts_of(const struct program *program)
{
    text_buffer text = {0};
    FOR_EACH(const struct insn, insn, &program->insns) {
        if (insn->traits & T_PSEUDO || insn->op == OP_S_CODE_END)
            continue;
        text_printf(test_arena(), &text, "\n%s %llx %u %u %u %d", isa_mnemonic_name(insn->mnemonic),
                    (unsigned long long)insn->traits, insn->size, insn->passes, insn->policy,
                    insn->op == OP_S_DELAY_ALU || insn->traits & T_MFMA ? 0 : insn->immediate);
        FOR_EACH_OPERAND(operand, program, insn)
            text_printf(test_arena(), &text, " %u+%u/%u:%u%u%u", operand->first, operand->count,
                        operand->halves, operand->role, operand->read, operand->written);
    }
    return text.items;
}

static void expect_same_program(const char *file, const char *processor)
{
    struct reading mir = read_text(NULL, compile(file, processor, "-stop-after=branch-relaxation"));
    struct reading assembly = read_text(NULL, compile(file, processor, "-O2"));
    const char *a = facts_of(&mir.program), *b = facts_of(&assembly.program);
    size_t line = 0;
    for (size_t i = 0; a[i] && a[i] == b[i]; i++)
        line = a[i] == '\n' ? i : line;
    cr_expect(!strcmp(a, b), "%s: %.150s\nagainst %.150s", processor, a + line, b + line);
    expect_well_formed(&mir);
}

Test(mir, it_yields_the_program_that_the_assembly_does)
{
    for (size_t i = 0; i < COUNT_OF(processors_tried); i++)
        expect_same_program("mixed.ll", processors_tried[i]);
    expect_same_program("matrix.ll", "gfx908");
    expect_same_program("matrix.ll", "gfx942");
}

Test(mir, it_yields_the_modifiers_that_the_assembly_does)
{
    for (size_t i = 0; i < COUNT_OF(processors_tried); i++)
        expect_same_program("modifiers.ll", processors_tried[i]);
    expect_same_program("modifiers.ll", "gfx950");
}

Test(mir, a_dpp8_move_keeps_its_lanes)
{
    for (unsigned fetches = 0; fetches < 2; fetches++) {
        struct reading reading = read_text(
            NULL,
            function_of("gfx1100",
                        test_printf("    $vgpr0 = V_MOV_B32_dpp8_gfx11 $vgpr0, $vgpr1, 1234, %u\n",
                                    233 + fetches)));
        EXPECT_TEXT(problems_of(&reading), "");
        const struct insn *move = reading.program.insns.items;
        cr_expect_eq(program_operand(&reading.program, move, ROLE_SRC0)->first, REG_VGPR + 1);
        cr_expect(modifier_field_of(move->modifiers, DPP_IS_DPP8));
        cr_expect_eq(modifier_field_of(move->modifiers, DPP_SELECTS), 1234);
        cr_expect_eq(modifier_field_of(move->modifiers, DPP_FETCH_INACTIVE), fetches);
    }
}

Test(mir, what_stands_in_for_a_pseudo_claims_no_wrong_value)
{
    struct reading reading =
        read_text(NULL, function_of("gfx900", "    $vgpr0 = COPY $vgpr1\n"
                                              "    $vgpr0_hi16 = COPY $vgpr1_lo16\n"
                                              "    $vgpr0 = WWM_COPY $vgpr1\n"
                                              "    $vgpr0 = V_ADD_U32_e64 $vgpr1, $vgpr2\n"
                                              "    $vgpr0 = V_MOV_B32_e32 %stack.0\n"
                                              "    $sgpr0 = COPY $scc\n"));
    EXPECT_TEXT(problems_of(&reading), "");
    const struct program *program = &reading.program;
    const struct insn *insns = program->insns.items;
    for (unsigned i = 0; i < 4; i++)
        cr_expect_eq(insns[i].modifiers.other, i > 0, "%u", i);
    cr_expect_eq(program_source(program, &insns[4], 0)->first, REG_OPAQUE);
    cr_expect_eq(program_source(program, &insns[5], 0)->first, REG_INLINE + 1);
}
