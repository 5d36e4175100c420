#include <ctype.h>

#include "readers/assembly/assembly.h"
#include "readers/problems.h"
#include "tests/support/generators/random.h"
#include "tests/support/reading.h"

#define LOAD "flat_load_dword v1, v[2:3]"
#define STORE "flat_store_dword v[2:3], v1"
#define DESCRIPTOR(name, fields)                                                                   \
    ".section .rodata,\"a\",@progbits\n.amdhsa_kernel " name "\n" fields                           \
    ".end_amdhsa_kernel\n.text\n"

/* In the manner of a compiler's output. */
static const char whole_file[] = "\t.amdgcn_target \"amdgcn-amd-amdhsa--gfx90a:xnack-\"\n"
                                 "\t.text\n"
                                 "\t.type helper,@function\n"
                                 "helper: ; @helper, na\xc3\xafve\n"
                                 "\ts_setpc_b64 s[30:31]\n"
                                 ".Lfunc_end0:\n"
                                 "\t.size helper, .Lfunc_end0-helper\n"
                                 "\t.set helper.num_vgpr, max(2, other.num_vgpr)\n"
                                 "\t.globl scale\n"
                                 "\t.p2align 8\n"
                                 "\t.type scale,@function\n"
                                 "scale:\n"
                                 "\t.cfi_startproc\n"
                                 "\t.loc 1 4 0 prologue_end\n"
                                 ".LBB1_1: // the loop\n"
                                 "\t" LOAD " glc ; wavelint: ordering=acquire scope=agent\n"
                                 "\t; wavelint: fence ordering=release scope=workgroup\n"
                                 "\ts_cbranch_scc1 .LBB1_1\n"
                                 "\ts_endpgm\n"
                                 "\t.section .rodata,\"a\",@progbits\n"
                                 "\t.amdhsa_kernel scale\n"
                                 "\t\t.amdhsa_next_free_vgpr max(totalnumvgprs(a, b), 1, 0)\n"
                                 "\t\t.amdhsa_tg_split 1\n"
                                 "\t.end_amdhsa_kernel\n"
                                 "\t.asciz \"a ; /* string\"\n"
                                 "\t.text\n"
                                 "\t.p2alignl 6, 3212836864\n"
                                 "\t.fill 256, 4, 3212836864\n"
                                 "\t.amdgpu_metadata\n"
                                 "---\n"
                                 "amdhsa.kernels:\n"
                                 "  - .name: 'it''s /* odd'\n"
                                 "...\n"
                                 "\t.end_amdgpu_metadata\n";

static const struct reading *read_with(struct read_options options, struct span text)
{
    struct reading *reading = ARENA_NEW(test_arena(), struct reading, 1);
    read_assembly(test_arena(), &options, text, reading);
    program_finish(&reading->program);
    expect_well_formed(reading);
    return reading;
}

static const struct reading *read_for(const char *target, const char *text)
{
    return read_with(options_for(target), span_of(text));
}

static const struct reading *read_clean(const char *target, const char *text)
{
    const struct reading *reading = read_for(target, text);
    cr_assert_eq(reading->problems.count, 0, "%s: %s", problems_of(reading),
                 reading->problems.count ? reading->problems.items->message : "");
    return reading;
}

/* Each case is a text for gfx900, its outline and its problems. */
static void expect_cases(const char *const (*cases)[3], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct reading *reading = read_for("gfx900", cases[i][0]);
        EXPECT_TEXT(
            test_printf("%s => %s / %s", cases[i][0], outline_of(reading), problems_of(reading)),
            test_printf("%s => %s / %s", cases[i][0], cases[i][1], cases[i][2]));
    }
}

static const char *replaced(const char *text, char old, const char *with)
{
    text_buffer result = {0};
    for (; *text; text++)
        text_append(test_arena(), &result, *text == old ? span_of(with) : (struct span){text, 1});
    return result.items;
}

static void expect_whole_file(const char *text)
{
    const struct reading *reading = read_clean(NULL, text);
    const struct program *program = &reading->program;
    EXPECT_TEXT(outline_of(reading), ":i :i fence >1 i");
    cr_expect_eq(reading->instruction_count, 4);
    cr_assert_eq(program->functions.count, 2);
    const struct function *helper = &program->functions.items[0], *scale = helper + 1;
    cr_expect(!strcasecmp(helper->name, "helper") && helper->kind == FUNCTION_CALLABLE);
    cr_expect(!strcasecmp(scale->name, "scale") && scale->kind == FUNCTION_KERNEL);
    cr_expect(scale->target.tgsplit && helper->target.tgsplit);
    EXPECT_TEXT(target_name(test_arena(), &scale->target), "gfx90a:xnack-");
    cr_expect_eq(program->insns.items[1].address, 256);
    cr_expect_eq(program->intents.count, 2);
    struct place place = reading->locate(reading, 1, 1);
    cr_expect(place.line == 16 && place.column == 22 && place.end_column == 28);
}

Test(assembly, a_whole_file_reads_alike_however_it_was_saved)
{
    expect_whole_file(whole_file);
    expect_whole_file(replaced(whole_file, '\n', "\r\n"));
    expect_whole_file(replaced(whole_file, '\n', "\r"));
    expect_whole_file(replaced(whole_file, '\n', " \t\n"));
    expect_whole_file(replaced(whole_file, ' ', "\t"));
    expect_whole_file(replaced(whole_file, '\xc3', "")); /* No longer UTF-8. */
    expect_whole_file(test_printf("\xef\xbb\xbf%s", whole_file));
    expect_whole_file(test_printf("%.*s", (int)strlen(whole_file) - 1, whole_file));
    char *upper = test_printf("%s", whole_file);
    for (char *c = upper; *c; c++)
        *c = (char)toupper((unsigned char)*c);
    expect_whole_file(upper);
}

Test(assembly, other_encodings_are_named)
{
    static const struct span texts[] = {{"\xff\xfes\0", 4}, {"s\0_\0n\0", 6}, {"\177ELF\2\1\0", 7}};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        const struct reading *reading = read_with(options_for("gfx900"), texts[i]);
        EXPECT_TEXT(problems_of(reading), "unreadable@0");
        cr_expect(strstr(reading->problems.items->message, i < 2 ? "UTF-16" : "binary"));
    }
}

Test(assembly, comments)
{
    static const char *const cases[][3] = {
        {"", "", ""},
        {"; s_nop 0\n// s_nop 0\n# s_nop 0\n/* s_nop 0\ns_nop 0 */ s_endpgm", "i", ""},
        {"s_nop 0 ; /*\ns_nop 0 // */", "i i", ""},
        {"s_mov_b32 /* a\nb */ s0, ';' ; c", "i", ""},
        {"top: # c\ns_nop 4 / 2", ":i", ""},
        {"top: # it's /* no block\ns_nop 0", ":i", ""},
        {"; " LOAD " ; wavelint: ordering=bogus", "", ""},
        {"s_nop 0\n/* open\ns_nop 0", "i", "syntax@2"},
        {"#include \"x.h\"\ns_nop 0", "i", "unsupported@1"},
    };
    expect_cases(cases, COUNT_OF(cases));
}

Test(assembly, labels_and_branches)
{
    static const char *const cases[][3] = {
        {"a: b: s_branch c\ns_branch a\nc: s_branch b", ":>2 >0 :>0", ""},
        {"1: s_branch 1f\n1: s_branch 1b\ns_branch 1f\n1: s_endpgm", ":>1 :>1 >3 :i", ""},
        {"\"caf\xc3\xa9 x\": s_branch \"caf\xc3\xa9 x\"", ":>0", ""},
        {"s_branch 2\ns_mov_b32 s0, 1000\ns_branch -4\ns_branch 65535", ":>2 i :>0 :>3", ""},
        {"s_branch 1\ns_mov_b32 s0, 1000\ns_endpgm", ">? i i", ""},
        {"s_branch nowhere", ">?", ""},
        {"s_branch end\ns_nop 0\nend:", ">2 i :-", ""},
        {".set alias, end\ns_branch alias\nend: s_endpgm", ">1 :i", ""},
        {"a: s_nop 0\na: s_nop 0", ":i i", "syntax@2"},
    };
    expect_cases(cases, COUNT_OF(cases));
}

Test(assembly, sections)
{
    static const char *const cases[][3] = {
        {"s_branch b\n.section .text.f\nf: s_endpgm\n.text\nb: s_branch f", ">1 :>2 :i", ""},
        {".section x,\"ax\"\ns_nop 0\n.pushsection .data\n.long 1\n.popsection\ns_nop 0", "i i",
         ""},
        {".data\n.byte 1\n.previous\ns_nop 0", "i", ""},
        {".rodata\ns_nop 0\ns_nop 0", "", "unsupported@2"},
        {".popsection", "", "syntax@1"},
    };
    expect_cases(cases, COUNT_OF(cases));
}

Test(assembly, what_cannot_be_read_is_reported)
{
    static const char *const cases[][3] = {
        {"v_bogus v0\nv_mov_b32 v0\ns_endpgm", "unread unread i",
         "unknown-instruction@1 bad-operand@2"},
        {"s_nop 0\n.float 1.0\n.long 1\ns_endpgm", "i unread i", "unsupported@2"},
        {"s_cbranch_scc0 a\ns_endpgm\na: .long elsewhere", ">2 i :unread", "unsupported@3"},
        {"s_endpgm\ntable: .long 1, 2", "i", ""},
        {".include \"a.inc\"", "unread", "unreadable@1"},
        {".bogus 1", "unread", "syntax@1"},
        {".error \"no\"", "", "syntax@1"},
        {".set a, (1", "", "syntax@1"},
        {".amdhsa_kernel k", "", "syntax@1"},
        {"\n.amdgpu_metadata\ns_nop 0", "", "syntax@2"},
    };
    expect_cases(cases, COUNT_OF(cases));
}

static int32_t constant_of(const struct reading *reading, uint32_t insn, unsigned source)
{
    const struct insn *user = &reading->program.insns.items[insn];
    int32_t value = 0;
    cr_assert(operand_constant(user, *program_source(&reading->program, user, source), &value));
    return value;
}

Test(assembly, a_long_branch_gets_its_distance)
{
    const struct reading *reading =
        read_clean("gfx900", ".Lback: s_getpc_b64 s[0:1]\n"
                             ".Lpost_getpc0:\n"
                             "s_add_u32 s0, s0, (.Lfar-.Lpost_getpc0)&4294967295\n"
                             "s_addc_u32 s1, s1, (.Lback-.Lpost_getpc0)>>32\n"
                             "s_add_u32 s0, s0, elsewhere@rel32@lo+4\n"
                             "s_setpc_b64 s[0:1]\n"
                             ".p2align 6\n"
                             ".Lfar: s_endpgm");
    cr_expect_eq(constant_of(reading, 1, 1), 60);
    cr_expect_eq(constant_of(reading, 2, 1), -1);
    const struct program *program = &reading->program;
    cr_expect(program_source(program, &program->insns.items[3], 1)->first == REG_RELOCATED);
}

Test(assembly, a_symbol_has_the_value_it_had_where_it_was_used)
{
    const struct reading *reading = read_clean("gfx900", "n = 3\n"
                                                         "s_mov_b32 s[n + 1], n\n"
                                                         "s_mov_b32 s0, n + later\n"
                                                         ".set n, n * 2\n"
                                                         "s_mov_b32 s0, n\n"
                                                         ".equ later, 100");
    cr_expect(reading->program.operands.items->first == REG_SGPR + 4);
    cr_expect_eq(constant_of(reading, 0, 0), 3);
    cr_expect_eq(constant_of(reading, 1, 0), 103);
    cr_expect_eq(constant_of(reading, 2, 0), 6);
}

static struct target target_of(const char *option, const char *text)
{
    return read_clean(option, text)->program.functions.items->target;
}

Test(assembly, the_option_outranks_the_comment_which_outranks_the_directive)
{
    const char *text = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"\n"
                       "s_clause 1\n"
                       "// wavelint: target=gfx1030 wave=64 cumode";
    struct target target = target_of(NULL, text);
    cr_expect(!strcmp(target.processor->name, "gfx1030") && target.wave == 64 && target.cumode);
    EXPECT_TEXT(target_of("gfx1100", text).processor->name, "gfx1100");
    struct read_options options = options_for(NULL);
    options.wave = 32;
    cr_expect_eq(read_with(options, span_of(text))->program.functions.items->target.wave, 32);
}

Test(assembly, a_target_is_never_guessed)
{
    static const char *const cases[][2] = {
        {"s_endpgm", "target@0"},
        {"\n; wavelint: target=gfx9000\ns_endpgm", "target@2"},
        {"; wavelint: target=gfx900 wave=32\ns_endpgm", "target@1"},
        {"; wavelint: target=gfx900 tgsplit\ns_endpgm", "target@1"},
        {"; wavelint: target=gfx900\n; wavelint: target=gfx906", "target@2"},
        {"; wavelint: traget=gfx900\ns_endpgm", "bad-annotation@1 target@0"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct reading *reading = read_for(NULL, cases[i][0]);
        EXPECT_TEXT(problems_of(reading), cases[i][1]);
        EXPECT_TEXT(outline_of(reading), "");
    }
}

Test(assembly, each_kernel_has_the_modes_of_its_descriptor)
{
    const char *first =
        DESCRIPTOR("a", ".amdhsa_wavefront_size32 0\n.amdhsa_workgroup_processor_mode 0\n");
    const char *second = DESCRIPTOR("b", ".amdhsa_wavefront_size32 1\n");
    const struct reading *reading =
        read_clean("gfx1030", test_printf("a: s_endpgm\n%sb: s_endpgm\n%s", first, second));
    const struct function *functions = reading->program.functions.items;
    cr_expect(functions[0].target.wave == 64 && functions[0].target.cumode);
    cr_expect(functions[1].target.wave == 32 && !functions[1].target.cumode);

    cr_expect_eq(target_of("gfx1030", "k:\n.amd_kernel_code_t\nwavefront_size = 6\n"
                                      ".end_amd_kernel_code_t\ns_endpgm")
                     .wave,
                 64);
    cr_expect_eq(target_of("gfx1030", "main: s_endpgm\n.amdgpu_pal_metadata\n  .cs:\n"
                                      "    .entry_point_symbol: main\n    .wavefront_size: 0x40\n"
                                      ".end_amdgpu_pal_metadata")
                     .wave,
                 64);
}

Test(assembly, metadata_gives_the_wave_size_that_a_descriptor_leaves_out)
{
    const char *metadata = ".amdgpu_metadata\namdhsa.kernels:\n  - .wavefront_size: 64\n"
                           "    .symbol: 'k.kd'\n.end_amdgpu_metadata\nk: s_endpgm\n";
    cr_expect_eq(target_of("gfx1030", test_printf("%s" DESCRIPTOR("k", ""), metadata)).wave, 64);
    const char *stated = DESCRIPTOR("k", ".amdhsa_wavefront_size32 1\n");
    cr_expect_eq(target_of("gfx1030", test_printf("%s%s", stated, metadata)).wave, 32);
}

static const struct function *function_of(const char *body)
{
    const char *head = ".type f,@function\nf:\n.Lf$local:\n.type .Lf$local,@function\n";
    return read_clean("gfx900", test_printf("%s%s", head, body))->program.functions.items;
}

Test(assembly, a_function_that_traps_is_no_kernel_and_a_local_alias_is_not_its_name)
{
    const char *body =
        "s_swappc_b64 s[30:31], s[4:5]\ns_cbranch_scc0 1\ns_endpgm\ns_setpc_b64 s[30:31]";
    cr_expect_eq(function_of(test_printf("s_setprio 2\ns_waitcnt 0\n%s", body))->kind,
                 FUNCTION_CALLABLE);
    cr_expect_eq(function_of(body)->kind, FUNCTION_KERNEL);
    EXPECT_TEXT(function_of(body)->name, "f");
}

Test(assembly, intents)
{
    const struct reading *reading = read_clean(
        "gfx900", "flat_atomic_cmpswap v0, v[2:3], v[4:5] glc ; spin ; wavelint: ordering=release "
                  "failure=acquire scope=agent-one-as space=global,lds\n" STORE
                  " /* wavelint: space=scratch */\n"
                  "# wavelint: fence ordering = seq_cst, scope = system -- why\n");
    const struct intent *swap = program_intent(&reading->program, 0), *store = swap + 1,
                        *fence = swap + 2;
    cr_assert_eq(reading->program.intents.count, 3);
    cr_expect(swap->ordering == ORDERING_RELEASE && swap->failure == ORDERING_ACQUIRE);
    cr_expect(swap->scope == SCOPE_AGENT && swap->one_address_space);
    cr_expect_eq(swap->spaces, SPACE_GLOBAL | SPACE_LDS);
    cr_expect(store->ordering == ORDERING_NONE && store->spaces == SPACE_SCRATCH);
    cr_expect(fence->insn == 2 && fence->ordering == ORDERING_SEQ_CST &&
              fence->scope == SCOPE_SYSTEM);
}

Test(assembly, a_wrong_annotation_says_why)
{
    static const char *const cases[][3] = {
        {LOAD, "ordering=acquire scope=device", "unknown scope `device`"},
        {LOAD, "ordering=relaxed scope=agent", "unknown ordering `relaxed`"},
        {LOAD, "ordering=acquire", "needs a `scope`"},
        {LOAD, "scope=agent", "`ordering` is missing"},
        {LOAD, "ordering=release scope=agent", "a load cannot release"},
        {STORE, "ordering=acquire scope=agent", "a store cannot acquire"},
        {LOAD, "ordering=acquire failure=acquire scope=agent", "compare-and-swap"},
        {LOAD, "scope=agent scope=system", "twice"},
        {"ds_read_b32 v0, v1", "space=global", "cannot reach"},
        {"s_nop 0", "ordering=acquire scope=agent", "only a load"},
        {"", "ordering=acquire scope=agent", "same line"},
        {"", "fence ordering=monotonic scope=agent", "not monotonic"},
        {"", "allow everything", "not a rule"},
        {"", "wave=48", "32 or 64"},
        {"", "", "says nothing"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct reading *reading =
            read_for("gfx900", test_printf("%s ; wavelint: %s", cases[i][0], cases[i][1]));
        EXPECT_TEXT(problems_of(reading), "bad-annotation@1");
        cr_expect(strstr(reading->problems.items->message, cases[i][2]), "%s", cases[i][1]);
        cr_expect_eq(reading->program.intents.count, 0);
    }
}

Test(assembly, an_allowance_covers_its_line_or_the_next_instruction)
{
    const struct reading *reading =
        read_clean("gfx900", "s_nop 0 ; wavelint: allow a/b, C/D -- e/f\n"
                             "; wavelint: allow g/h\n"
                             "top:\n"
                             "s_nop 0\n"
                             "s_nop 0");
    text_buffer text = {0};
    FOR_EACH(const struct allowance, allowance, &reading->allowances)
        text_printf(test_arena(), &text, "%s %u-%u@%u;", allowance->rule, allowance->first,
                    allowance->end, allowance->place.line);
    EXPECT_TEXT(text.items, "a/b 0-1@1;c/d 0-1@1;g/h 1-2@2;");
}

Test(assembly, columns_count_code_points)
{
    const struct reading *reading =
        read_clean("gfx900", "\r\n/* \xc3\xa9 */\tv_mov_b32 v1, v22 ; c\r\n");
    struct place place = reading->locate(reading, 0, 1);
    cr_expect(place.line == 2 && place.column == 23 && place.end_column == 26);
    EXPECT_TEXT(marked_text(place), "v22");
    EXPECT_TEXT(marked_text(reading->locate(reading, 0, POSITION_NONE)), "v_mov_b32 v1, v22");
}

/* For ASCII text. */
static int offset_of(const char *text, uint32_t line, uint32_t column)
{
    const char *at = text;
    while (--line)
        at += strcspn(at, "\n") + 1;
    return (int)(at - text + column - 1);
}

static const char *edited(const char *text, enum fix_action action, const char *with)
{
    const struct reading *reading = read_clean("gfx900", text);
    struct edit edit;
    cr_assert(reading->edit(reading, &(struct fix_step){action, 0, with}, &edit));
    return test_printf("%.*s%s%s", offset_of(text, edit.line, edit.column), text, edit.text,
                       text + offset_of(text, edit.end_line, edit.end_column));
}

Test(assembly, edits_keep_labels_comments_indents_and_line_endings)
{
    EXPECT_TEXT(edited("a:\r\n\ts_nop 0\r\n", FIX_INSERT, "x\ny"),
                "a:\r\n\tx\r\n\ty\r\n\ts_nop 0\r\n");
    EXPECT_TEXT(edited("a: s_nop 0", FIX_INSERT, "x"), "a: x\n   s_nop 0");
    EXPECT_TEXT(edited("\r\n s_nop 0 ; c", FIX_INSERT_AFTER, "x"), "\r\n s_nop 0 ; c\r\n x");
    EXPECT_TEXT(edited(" s_nop 0 ; c\n", FIX_REPLACE, "s_nop 1"), " s_nop 1 ; c\n");
    EXPECT_TEXT(edited(LOAD " ; c", FIX_MODIFIER, "glc"), LOAD " glc ; c");
}

Test(assembly, past_a_limit_nothing_is_left_to_check)
{
    struct read_options options = options_for("gfx900");
    options.max_instructions = 2;
    EXPECT_TEXT(problems_of(read_with(options, span_of("s_nop 0\ns_nop 0"))), "");
    const struct reading *reading = read_with(options, span_of("s_nop 0\ns_nop 0\ns_nop 0"));
    EXPECT_TEXT(problems_of(reading), "limit@3");
    EXPECT_TEXT(outline_of(reading), "");

    EXPECT_TEXT(problems_of(read_for("gfx900", "s_endpgm\n.fill 1 << 40, 4")), "limit@2");
    reading = read_for("gfx900", replaced(test_printf("%500s", ""), ' ', "bogus\n"));
    cr_assert_eq(reading->problems.count, MAX_PROBLEMS + 1);
    cr_expect_eq(reading->problems.items[MAX_PROBLEMS].kind, PROBLEM_LIMIT);
}

Test(assembly, a_damaged_file_still_gives_a_well_formed_program)
{
    static const char bytes[] = "\n\r\t :;,.\"'/*#=()[]@-\\019a\xc3";
    struct random random = {1};
    for (unsigned round = 0; round < 1000; round++) {
        size_t length =
            sizeof whole_file - 1 - random_below(&random, 2) * random_below(&random, 600);
        char *text = memcpy(ARENA_NEW(test_arena(), char, length), whole_file, length);
        for (unsigned i = 0; i < 6; i++) {
            char byte = RANDOM_PICK(&random, bytes);
            text[random_below(&random, (uint32_t)length)] = byte;
        }
        read_with(options_for("gfx90a"), (struct span){text, length});
    }
}
