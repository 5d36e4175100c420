/* `--intent`, on llc's output for tests/readers/modules/fences.ll and on small cases. */
#include <criterion/criterion.h>
#include <fnmatch.h>

#include "readers/text/spans.h"
#include "tests/support/binaries.h"
#include "tests/support/checking.h"
#include "tests/support/reading.h"

#define BEFORE_LEGALIZER "-stop-before=si-memory-legalizer"
#define FINAL_MIR "-stop-after=branch-relaxation"
#define ASSEMBLY "-filetype=asm"

static const char *replaced(const char *text, const char *old, const char *new)
{
    text_buffer result = {0};
    for (const char *at; (at = strstr(text, old)); text = at + strlen(old))
        text_printf(test_arena(), &result, "%.*s%s", (int)(at - text), text, new);
    text_append(test_arena(), &result, span_of(text));
    return result.items;
}

static void write_module(const char *scope)
{
    const char *module = read_file(SOURCE_ROOT "/tests/readers/modules/fences.ll").data;
    scratch_file("k.ll", replaced(module, "\"agent\"", test_printf("\"%s\"", scope)));
}

static const char *compile(const char *processor, const char *stage, const char *option)
{
    struct outcome llc = run_command(
        (struct command){.argv = STRINGS(LLVM("llc"), test_printf("-mcpu=%s", processor), stage,
                                         option, "k.ll", "-o=-")});
    cr_assert_eq(llc.status, 0, "%s", llc.err);
    return llc.out;
}

/* The rule and line of each diagnostic about memory or the input. `intent` may be NULL. */
static const char *findings(const char *text, const char *intent)
{
    struct check_request request = {.text = span_of(text),
                                    .decoder_command = &test_decoder_command};
    if (intent)
        request.intent = span_of(intent);
    struct report report;
    engine_check(&request, &report);
    const char *found = "";
    FOR_EACH(const struct diagnostic, diagnostic, &report.diagnostics)
        if (rule_is_input(diagnostic->rule) || !strncmp(diagnostic->rule->id, "memory/", 7))
            found = test_printf("%s%s@%u ", found, diagnostic->rule->id, diagnostic->place.line);
    report_free(&report);
    return found;
}

enum deletion {
    DELETE_INVALIDATE,
    DELETE_WRITE_BACK,
    DELETE_STORE_WAIT,
    DELETE_NEEDLESS_WAIT,
    DELETE_NOTHING,
};

static bool is_like(struct span line, const char *pattern)
{
    return !fnmatch(pattern, arena_string(test_arena(), span_trimmed(line)), FNM_CASEFOLD);
}

static bool writes_back(struct span line)
{
    return is_like(line, "buffer_wbl2*") || is_like(line, "global_wb*");
}

static enum deletion deletion_of(struct span before, struct span line, struct span block)
{
    if (is_like(line, "buffer_*inv*") || is_like(line, "global_inv*"))
        return DELETE_INVALIDATE;
    if (writes_back(line))
        return DELETE_WRITE_BACK;
    if (!is_like(line, "s_waitcnt_vscnt*") && !is_like(line, "s_wait_storecnt*") &&
        !(is_like(before, "buffer_wbl2*") && is_like(line, "s_waitcnt*")))
        return DELETE_NOTHING;
    /* There the store is a plain one, which an acquire need not wait for. */
    return is_like(block, "*acquire*") ? DELETE_NEEDLESS_WAIT : DELETE_STORE_WAIT;
}

struct tally {
    unsigned deleted, found, found_without;
};

static void delete_each(const char *text, const char *intent, struct tally *tallies)
{
    EXPECT_TEXT(findings(text, intent), "");
    struct span before = span_of(""), block = before;
    for (struct span rest = span_of(text); rest.length;) {
        struct span line = cut_line(&rest);
        if (is_like(line, "*bb.[0-9]*:*") || is_like(line, ".LBB*:*"))
            block = line;
        enum deletion kind = deletion_of(before, line, block);
        before = line;
        if (kind == DELETE_NOTHING)
            continue;
        const char *mutant = test_printf("%.*s%s", (int)(line.data - text), text, span_end(line));
        bool found = strstr(findings(mutant, intent), "memory/");
        cr_expect_eq(found, kind != DELETE_NEEDLESS_WAIT, "deleting the first line of\n%.400s",
                     line.data);
        tallies[kind].deleted++;
        tallies[kind].found += found;
        tallies[kind].found_without += *findings(mutant, NULL) != 0;
    }
}

Test(intent, finds_what_is_deleted_around_fences)
{
    static const char *const names[] = {"invalidates", "write-backs", "store waits",
                                        "waits for plain stores at an acquire"};
    struct tally tallies[DELETE_NOTHING] = {0};
    for (const char *const *scope = STRINGS("workgroup", "agent", ""); *scope; scope++) {
        write_module(*scope);
        for (const char *const *processor = STRINGS("gfx942", "gfx1030", "gfx1100", "gfx1200");
             *processor; processor++) {
            const char *intent = compile(*processor, BEFORE_LEGALIZER, "-O2");
            delete_each(compile(*processor, ASSEMBLY, "-O2"), intent, tallies);
            delete_each(compile(*processor, FINAL_MIR, "-O2"), intent, tallies);
        }
    }
    for (enum deletion kind = 0; kind < DELETE_NOTHING; kind++) {
        cr_expect_gt(tallies[kind].deleted, 0);
        cr_log_info("%s: %u deleted, %u found, %u without the intent", names[kind],
                    tallies[kind].deleted, tallies[kind].found, tallies[kind].found_without);
    }
}

Test(intent, follows_long_branches_and_unoptimised_code)
{
    write_module("agent");
    for (const char *const *option = STRINGS("-O0", "-amdgpu-s-branch-bits=4"); *option; option++) {
        const char *intent = compile("gfx900", BEFORE_LEGALIZER, *option);
        struct tally tallies[DELETE_NOTHING] = {0};
        delete_each(compile("gfx900", ASSEMBLY, *option), intent, tallies);
        cr_expect_geq(tallies[DELETE_INVALIDATE].found, 8);
    }
}

#define MIR(name, body) "---\nname: " name "\nbody: |\n  bb.0:\n" body "    S_ENDPGM 0\n...\n"
#define MIR_STORE "    GLOBAL_STORE_DWORD $vgpr0_vgpr1, $vgpr2, 0, 0, implicit $exec\n"
#define MIR_RELEASE "    ATOMIC_FENCE 5, 1\n"
#define MIR_ASM "    INLINEASM &\"anything\", 1\n"
#define CODE(body) "; wavelint: target=gfx900:xnack-\n.type k,@function\nk:\n" body "s_endpgm\n"
#define STORE "global_store_dword v[0:1], v2, off\n"
#define OTHER_STORE "global_store_dword v[4:5], v2, off\n"
#define WAIT "s_waitcnt vmcnt(0)\n"
#define EARLY "memory/release-before-complete"
#define UNMATCHED "input/unmatched-intent"

Test(intent, a_fence_that_left_no_code_holds_only_on_its_own_path)
{
    const char *intent = MIR("k", "    S_CBRANCH_SCC0 %bb.2, implicit $scc\n  bb.1:\n" MIR_STORE
                                  "    S_CBRANCH_VCCZ %bb.3, implicit $vcc\n  bb.2:\n" MIR_RELEASE
                                  "  bb.3:\n" MIR_STORE);
    const char *code =
        CODE("s_cbranch_scc0 two\n" STORE "%ss_cbranch_vccz three\ntwo:\nthree:\n" STORE);
    EXPECT_TEXT(findings(replaced(code, "%s", ""), intent), EARLY "@9 ");
    intent = replaced(intent, "S_CBRANCH_VCCZ %bb.3, implicit $vcc", "S_BRANCH %bb.3");
    EXPECT_TEXT(findings(replaced(code, "%ss_cbranch_vccz", "s_branch"), intent), "");
}

Test(intent, inline_assembly_matches_any_code)
{
    const char *after = MIR("k", MIR_ASM MIR_RELEASE MIR_STORE);
    EXPECT_TEXT(findings(CODE(OTHER_STORE STORE), after), EARLY "@5 ");
    EXPECT_TEXT(findings(CODE(OTHER_STORE OTHER_STORE WAIT STORE), after), "");
    EXPECT_TEXT(findings(CODE(STORE OTHER_STORE), MIR("k", MIR_STORE MIR_RELEASE MIR_ASM)),
                EARLY "@5 ");
    EXPECT_TEXT(findings(CODE(STORE STORE), MIR("k", MIR_ASM MIR_RELEASE MIR_ASM)),
                UNMATCHED "@6 ");
}

Test(intent, reports_what_it_cannot_carry_over)
{
    static const struct {
        const char *intent, *findings;
    } cases[] = {
        {"", UNMATCHED "@0 "},
        {CODE(STORE), UNMATCHED "@0 "},
        {MIR("other", MIR_STORE), UNMATCHED "@0 "},
        {MIR("k", MIR_STORE MIR_RELEASE), UNMATCHED "@5 "},
        {MIR("k", MIR_STORE MIR_STORE MIR_RELEASE MIR_STORE), UNMATCHED "@8 "},
        {MIR("k", MIR_STORE MIR_STORE) MIR("gone", MIR_RELEASE), UNMATCHED "@13 "},
        {MIR("k", MIR_STORE "    ATOMIC_FENC 5, 1\n" MIR_STORE), "input/unknown-instruction@6 "},
        {MIR("k", "    %0:vgpr_32 = IMPLICIT_DEF\n"), UNMATCHED "@5 "},
        {"# wavelint: target=gfx906\n" MIR("k", MIR_STORE MIR_STORE), UNMATCHED "@4 "},
        {"--- |\n  define void @k() {\n    fence release\n  }\n...\n" MIR("k", MIR_STORE MIR_STORE),
         UNMATCHED "@7 "},
        {"\xef\xbb\xbf" MIR("k", MIR_STORE MIR_RELEASE MIR_STORE), EARLY "@5 "},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        EXPECT_TEXT(findings(CODE(STORE STORE), cases[i].intent), cases[i].findings);
        EXPECT_TEXT(findings(CODE(STORE STORE), replaced(cases[i].intent, "\n", "\r\n")),
                    cases[i].findings);
    }
    EXPECT_TEXT(findings(CODE(STORE) ".type extra,@function\nextra:\n" STORE, MIR("k", MIR_STORE)),
                UNMATCHED "@8 ");
}

Test(intent, serves_the_commands_a_daemon_and_machine_code)
{
    scratch_file("k.mir", MIR("k", MIR_STORE MIR_RELEASE MIR_STORE MIR_RELEASE MIR_STORE));
    scratch_file("k.s", CODE(STORE STORE "; wavelint: allow " EARLY "\n" STORE));
    struct outcome here = RUN_WAVELINT("check", "--intent", "k.mir", "k.s");
    expect_in(here.out, "--> k.s:5:1");
    expect_in(here.out, "::: k.mir:6:5");
    expect_in(here.err, "1 error, 0 warnings in 4 instructions");

    struct server server = server_start(NULL);
    const char *remote = test_printf("--server=%s", server.addresses[0]);
    EXPECT_TEXT(RUN_WAVELINT("check", remote, "--intent", "k.mir", "k.s").out, here.out);
    scratch_file("none.mir", MIR("k", MIR_STORE MIR_STORE MIR_STORE));
    cr_expect_eq(RUN_WAVELINT("check", remote, "--intent", "none.mir", "k.s").status, 0);
    server_stop(&server);

    TOOL(LLVM("llvm-mc"), "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-filetype=obj", "k.s", "-o",
         "k.o");
    expect_in(CHECK("--intent=k.mir", "k.o").out, EARLY);
    expect_in(RUN_WAVELINT("fix", "--diff", "--intent=k.mir", "k.s").out,
              " " STORE "+" WAIT " " STORE);

    struct outcome missing = CHECK("--intent=missing.mir", "k.s");
    cr_expect_eq(missing.status, 2);
    expect_in(missing.err, "missing.mir");
    expect_in(CHECK("--intent=k.mir", "--intent=k.mir", "k.s").err, "give one --intent");
}
