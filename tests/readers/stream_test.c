#include "readers/stream/stream.h"
#include "tests/support/reading.h"

#define LOAD "{'op':'flat_load_dword','operands':['v1','v[2:3]']"

/* A reading borrows its JSON, which therefore lives in the test's arena too. */
static void *allocate(size_t size)
{
    return arena_alloc(test_arena(), 1, size);
}

static void release(void *memory)
{
    (void)memory;
}

/* Single quotes stand for double ones. */
static const struct reading *read_with(struct read_options options, const char *params)
{
    char *text = test_printf("%s", params);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    json_error_t error;
    json_set_alloc_funcs(allocate, release);
    json_t *json = json_loads(text, JSON_ALLOW_NUL, &error);
    cr_assert_not_null(json, "%s: %s", error.text, params);
    struct reading *reading = ARENA_NEW(test_arena(), struct reading, 1);
    read_stream(test_arena(), &options, json, reading);
    program_finish(&reading->program);
    expect_well_formed(reading);
    return reading;
}

static const struct reading *read_list(const char *key, const char *items)
{
    return read_with(options_for("gfx900"), test_printf("{'%s':[%s]}", key, items));
}

/* Each case is a list's items, its outline and its problems. */
static void expect_cases(const char *key, const char *const (*cases)[3], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct reading *reading = read_list(key, cases[i][0]);
        EXPECT_TEXT(
            test_printf("%s => %s / %s", cases[i][0], outline_of(reading), problems_of(reading)),
            test_printf("%s => %s / %s", cases[i][0], cases[i][1], cases[i][2]));
    }
}

Test(stream, strings_objects_and_labels)
{
    static const char *const cases[][3] = {
        {"", "", ""},
        {"{'label':'top'},'s_nop 0',{'op':'s_cbranch_scc1','operands':['top']},'s_endpgm'",
         ":i >0 i", ""},
        {"'\\tS_NOP\\t0 ; caf\xc3\xa9\\r\\n',{'op':' S_ENDPGM '}", "i i", ""},
        {"'s_branch end','s_nop 0',{'label':'end'}", ">2 i :-", ""},
        {"{'op':'s_branch','operands':[1]},'s_nop 0','s_endpgm'", ">2 i :i", ""},
        {"'s_branch 7','s_branch a-b',{'label':'7'},{'label':'a-b'},'s_endpgm'", ">2 >2 :i", ""},
        {"'s_branch \\'%bb.1\\'',{'label':'%bb.1'},'s_endpgm'", ">1 :i", ""},
        {"'s_branch nowhere'", ">?", ""},
    };
    expect_cases("instructions", cases, COUNT_OF(cases));
}

Test(stream, a_problem_has_its_index_and_reading_goes_on)
{
    static const char *const cases[][3] = {
        {"{'label':'a'},'s_nop "
         "0',{'op':'v_mov_b32','operands':['v0','v9999']},'v_bogus','s_endpgm'",
         ":i unread unread i", "bad-operand@1 unknown-instruction@2"},
        {"7,null,[],{},{'op':3}", "unread unread unread unread unread",
         "syntax@0 syntax@1 syntax@2 syntax@3 syntax@4"},
        {"{'op':'s_nop','operand':[0]},{'op':'s_nop','operands':[[0]]},{'op':'s_nop','operands':'0'"
         "}",
         "unread unread unread", "syntax@0 syntax@1 syntax@2"},
        {"'','a:','.long 0','s_nop 0\\ns_nop 0','s_nop 0 /*'", "unread unread unread unread unread",
         "syntax@0 syntax@1 syntax@2 syntax@3 syntax@4"},
        {"{'op':'s_endpgm\\u0000'}", "unread", "syntax@0"},
        {"{'op':'s_endpgm','location':{'line':-1}}", "i", "syntax@0"},
        {"{'label':'1'},'s_nop 0',{'label':'1'},{'label':2},'s_nop 0'", ":i :i",
         "syntax@1 syntax@1"},
        {"'si_if vcc, a'", "unread", "unsupported@0"},
        {"'s_nop 0'," LOAD ",'memory':{'ordering':'acquire','scope':'device'}}", "i i",
         "bad-annotation@1"},
        {LOAD ",'memory':{'order':'acquire'}}," LOAD ",'memory':'acquire'}", "i i",
         "bad-annotation@0 bad-annotation@1"},
        {"'atomic_fence',{'op':'atomic_fence','memory':{'ordering':'release'}}", "- -",
         "bad-annotation@0 bad-annotation@1"},
        {"'s_nop 0 ; wavelint: wave=64'", "i", "bad-annotation@0"},
    };
    expect_cases("instructions", cases, COUNT_OF(cases));
}

Test(stream, an_object_is_shown_as_assembly)
{
    const struct reading *reading =
        read_list("instructions",
                  "{'op':'v_fma_f32','operands':['v0',-1,1.0,0.5],'modifiers':['clamp','mul:2']}");
    EXPECT_TEXT(problems_of(reading), "");
    EXPECT_TEXT(marked_text(reading->locate(reading, 0, POSITION_NONE)),
                "v_fma_f32 v0, -1, 1.0, 0.5 clamp mul:2");
}

Test(stream, a_place_has_the_index_and_any_location)
{
    const struct reading *reading =
        read_list("instructions", "{'label':'a'},'s_nop 0',{'label':'b'}," LOAD
                                  ",'location':{'file':'\xc3\xa9.hip','line':12,'column':3}}");
    struct place plain = reading->locate(reading, 0, POSITION_NONE),
                 located = reading->locate(reading, 1, 1);
    cr_expect(plain.index == 0 && plain.line == 0 && !strcmp(plain.file, "in.s"));
    cr_expect(located.index == 1 && located.line == 12 && located.column == 3);
    EXPECT_TEXT(located.file, "\xc3\xa9.hip");
    EXPECT_TEXT(marked_text(located), "v[2:3]");
    cr_expect_eq(reading->instruction_count, 2);
}

Test(stream, intents_come_from_memory_objects_and_comments)
{
    const struct reading *reading = read_list(
        "instructions", LOAD
        ",'memory':{'ordering':'acquire','scope':'agent','space':'global'}},"
        "{'op':'atomic_fence','memory':{'ordering':'release','scope':'workgroup-one-as'}},"
        "'ds_read_b32 v0, v1 ; wavelint: ordering=seq_cst scope=system ; wavelint: allow a/b'");
    EXPECT_TEXT(outline_of(reading), "i fence i");
    cr_assert_eq(reading->program.intents.count, 3);
    const struct intent *load = reading->program.intents.items, *fence = load + 1;
    cr_expect(load->ordering == ORDERING_ACQUIRE && load->scope == SCOPE_AGENT &&
              load->spaces == SPACE_GLOBAL);
    cr_expect(fence->ordering == ORDERING_RELEASE && fence->scope == SCOPE_WORKGROUP &&
              fence->one_address_space);
    cr_expect_eq(load[2].ordering, ORDERING_SEQ_CST);
    cr_expect(reading->allowances.count == 1 && reading->allowances.items->first == 2);
}

/* `0:2,3` is a block at instruction 0 with successors at 2 and 3; `!` marks a divergent one. */
static const char *graph_of(const struct reading *reading)
{
    text_buffer text = {0};
    FOR_EACH(const struct stated_block, block, &reading->program.stated_blocks) {
        text_printf(test_arena(), &text, " %u%s", block->first, block->divergent ? "!" : "");
        for (uint32_t i = 0; i < block->successor_count; i++)
            text_printf(test_arena(), &text, "%c%u", i ? ',' : ':',
                        reading->program.stated_successors.items[block->successors + i]);
    }
    return text.count ? text.items + 1 : "";
}

static const struct reading *read_diamond(const char *entry)
{
    return read_list("blocks", test_printf("{'label':'a',%s,'successors':['b','c']},"
                                           "{'label':'b','instructions':[],'successors':['c']},"
                                           "{'label':'c','instructions':['s_endpgm']}",
                                           entry));
}

Test(stream, blocks_state_the_graph)
{
    const struct reading *reading = read_diamond("'instructions':['s_cbranch_scc1 c']");
    EXPECT_TEXT(problems_of(reading), "");
    EXPECT_TEXT(outline_of(reading), ":>2 :- :i");
    EXPECT_TEXT(graph_of(reading), "0:1,2 1:2 2");
    cr_expect_eq(reading->locate(reading, 2, POSITION_NONE).index, 1);
}

Test(stream, divergence_is_a_pseudo_or_a_flag)
{
    static const char *const entries[] = {
        "'instructions':['si_if s[0:1], vcc, c']",
        "'instructions':['SI_ELSE']",
        "'instructions':[{'op':'si_loop','operands':['s4','%bb.2']}]",
        "'instructions':['si_non_uniform_brcond_pseudo vcc, c']",
        "'instructions':['s_nop 0'],'divergent':true",
    };
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        const struct reading *reading = read_diamond(entries[i]);
        EXPECT_TEXT(problems_of(reading), "");
        EXPECT_TEXT(graph_of(reading), "0!:1,2 1:2 2");
    }
    EXPECT_TEXT(graph_of(read_diamond("'instructions':['si_if vcc, c','s_branch b']")),
                "0!:2,3 2:3 3");
    EXPECT_TEXT(graph_of(read_diamond("'instructions':['si_end_cf s[0:1]']")), "0:1,2 1:2 2");

    const struct operand *masks = read_diamond(entries[0])->program.operands.items;
    cr_expect(masks[0].first == REG_SGPR && masks[0].count == 2 && masks[0].written);
    cr_expect(masks[1].first == REG_VCC && masks[1].read && !masks[1].written);
}

Test(stream, a_broken_graph_is_reported)
{
    static const char *const cases[][3] = {
        {"{'instructions':['s_nop 0'],'successors':['gone']}", ":i", "unresolved-jump@0"},
        {"{'instructions':['s_nop 0',{'label':'x'},'s_nop 0'],'successors':['x']}", ":i :i",
         "unresolved-jump@1"},
        {"{'instructions':['s_nop 0']},{'instructions':['s_endpgm']}", ":i :i",
         "unresolved-jump@0"},
        {"{'instructions':['s_endpgm']},{'instructions':['s_nop 0']}", ":i :i", ""},
        {"{'instructions':['s_nop 0'],'succs':[]}", ":i unread", "syntax@0"},
        {"{'instructions':['s_endpgm']},'b'", ":i :- unread", "syntax@1"},
        {"{'instructions':['si_if vcc, a','s_nop 0'],'successors':[]}", ":diverge unread",
         "syntax@1"},
        {"{'instructions':['si_if s[0:1, vcc, a']}", ":unread", "bad-operand@0"},
    };
    expect_cases("blocks", cases, COUNT_OF(cases));
}

static const char *edit_of(const struct reading *reading, enum fix_action action, uint32_t insn,
                           const char *text)
{
    struct edit edit;
    if (!reading->edit(reading, &(struct fix_step){action, insn, text}, &edit))
        return "none";
    return test_printf("%s %u %s", edit.replaces ? "replace" : "insert", edit.index, edit.text);
}

Test(stream, edits_stay_on_their_side_of_a_label)
{
    const struct reading *reading =
        read_list("instructions", LOAD "},'s_nop 0',{'label':'a'},'s_endpgm',{'label':'b'}");
    EXPECT_TEXT(edit_of(reading, FIX_INSERT, 2, "x"), "insert 2 x");
    EXPECT_TEXT(edit_of(reading, FIX_INSERT_AFTER, 0, "x"), "insert 1 x");
    EXPECT_TEXT(edit_of(reading, FIX_INSERT_AFTER, 1, "x"), "replace 1 s_nop 0\nx");
    EXPECT_TEXT(edit_of(reading, FIX_REPLACE, 1, "x"), "replace 1 x");
    EXPECT_TEXT(edit_of(reading, FIX_MODIFIER, 0, "glc"),
                "replace 0 flat_load_dword v1, v[2:3] glc");
    EXPECT_TEXT(edit_of(reading, FIX_INSERT, 3, "x"), "none");
}

Test(stream, the_function_and_its_target)
{
    const char *params = "{'function':'f','callable':true,'instructions':['s_nop 0','s_nop 0']}";
    struct read_options options = options_for("gfx1030");
    options.wave = 64;
    const struct function *function = read_with(options, params)->program.functions.items;
    cr_expect(!strcmp(function->name, "f") && function->kind == FUNCTION_CALLABLE);
    cr_expect_eq(function->target.wave, 64);
    cr_expect_eq(read_list("instructions", "'s_nop 0'")->program.functions.items->kind,
                 FUNCTION_SNIPPET);
    EXPECT_TEXT(problems_of(read_with(options_for(NULL), params)), "target@0");

    options.max_instructions = 1;
    const struct reading *reading = read_with(options, params);
    EXPECT_TEXT(problems_of(reading), "limit@0");
    EXPECT_TEXT(outline_of(reading), "");
}
