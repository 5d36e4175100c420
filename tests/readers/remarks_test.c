/* Comments that are meant for wavelint, and characters that pass for others, in each kind of text.
 */
#include "tests/support/checking.h"
#include "tests/support/process.h"
#include "tests/support/reading.h"

#define STORE "flat_store_dword v[2:3], v1"
#define RELEASE "ordering=release scope=agent"
#define ALLOW "allow wait/read-before-load"
#define NBSP "\u00a0"

/* `error@3`, without the rule's name for a finding that is not about the input. */
static const char *findings_in(const char *text)
{
    struct report report;
    check_text(text, NULL, &report);
    const char *list = "";
    FOR_EACH(const struct diagnostic, diagnostic, &report.diagnostics) {
        const char *id = diagnostic->rule->id;
        int shown = (int)(strncmp(id, "input/", 6) ? strcspn(id, "/") : strlen(id));
        list = test_printf("%s%s%.*s", list, *list ? " " : "", shown, id);
    }
    report_free(&report);
    return list;
}

/* Each text stands between two stores, where a release lacks its wait. */
static void expect_between_stores(const char *const *texts, const char *expected)
{
    for (; *texts; texts++) {
        const char *found = findings_in(
            test_printf("; wavelint: target=gfx900:xnack-\n.macro publish\n.endm\n" STORE
                        "\n%s\n" STORE "\ns_endpgm\n",
                        *texts));
        cr_expect_str_eq(found, expected, "%s: `%s`", *texts, found);
    }
}

Test(remarks, are_honoured_however_they_are_typed)
{
    expect_between_stores(
        STRINGS(
            STORE " ; hand over; wavelint: " RELEASE, STORE " // hand over, wavelint: " RELEASE,
            STORE " ; (wavelint: " RELEASE " -- why)", STORE " ;WaveLint:" RELEASE,
            STORE " ;" NBSP "wavelint:" NBSP "ordering=release\u2003scope=agent\u200b",
            STORE " ; wavelint : " RELEASE, STORE " ; wavelint\uff1a" RELEASE,
            STORE " ; wavelint " RELEASE, STORE " ; wave lint: " RELEASE,
            STORE " ; wave\u200blint:: " RELEASE, STORE " ; [wavelint] " RELEASE,
            STORE " ; \u53d1\u5e03 wavelint: " RELEASE,
            STORE " /* hand over\n wavelint: " RELEASE " */", "; wavelint fence " RELEASE,
            "; wavelint - fence " RELEASE, ";;; wavelint: fence " RELEASE,
            "//! wavelint: fence " RELEASE, "## wavelint: fence " RELEASE,
            "; /* wavelint: fence " RELEASE " */", "/** wavelint: fence " RELEASE " **/",
            "; Hand over. wavelint: fence " RELEASE, "; hand over ; wavelint: fence " RELEASE,
            "; flag_word is next ; wavelint: fence " RELEASE,
            "/* Hand over.\n * wavelint: fence " RELEASE "\n * The flag is next.\n */",
            "/* s_waitcnt is needed.\r\n wavelint: fence\r\n * ordering=release\r\n scope=agent */",
            "/* wavelint: wave=64 -- always\n wavelint: fence " RELEASE " */",
            "/* Hand over:\n handover:\n ; wavelint: fence " RELEASE "\n */",
            "/* Hand over, wavelint:\n * fence " RELEASE " */",
            STORE " ; a 3\" tile, wavelint: " RELEASE " -- or a 4\" one",
            STORE " ; the \"flag, wavelint: " RELEASE, STORE " ; it`s \"last\", wavelint: " RELEASE,
            STORE " ; wavelint(" RELEASE ")", STORE " ; hand over, wavelint (" RELEASE ")",
            STORE " ; hand over [wavelint: {" RELEASE "}]", "; wavelint fence(" RELEASE ")",
            "; wavelint: fence " RELEASE "\n; scope=agent is enough",
            "here: # now wavelint: fence " RELEASE, ".p2align 2 ; now wavelint: fence " RELEASE,
            "publish ; now wavelint: fence " RELEASE,
            ".macro m scope\n; now wavelint: fence ordering=release scope=\\scope\n.endm\nm agent"),
        "memory");
}

Test(remarks, are_reported_when_they_cannot_be_honoured)
{
    expect_between_stores(
        STRINGS(STORE " ; hand over, wavelint: odering=release scope=agent",
                STORE " ; hand over, wavelint: release", STORE " ; wavelint ordering release",
                STORE " ; wavelint ordering: release", STORE " ; wavelint ordering\uff1drelease",
                "; now wavelint: fense " RELEASE, "; wavelint fence", "; wavelint : anything",
                "/* Hand over.\n * wavelint: anything\n */", "here: ; now wavelint: " RELEASE,
                "publish ; now wavelint: " RELEASE, "; wavelint ignore wait/read-before-load",
                "; once had wavelint: " ALLOW, "; once had wavelint: wave=64",
                STORE " ; wavelint acquire scope=system", STORE " ; wavelint release",
                STORE " ; hand over, wavelint release, agent", STORE " ; wavelint order=release",
                STORE " ; hand over, wavelint: \r\n  // " RELEASE,
                "; hand over, wavelint\n; fence " RELEASE, "; wavelint: wave=64\n; tgsplit",
                STORE " ; wavelint: " RELEASE "\n; space=global",
                ".rept 1\n.endr ; wavelint: fence " RELEASE,
                ".macro m\n.endm ; wavelint: fence " RELEASE),
        "input/bad-annotation");
}

Test(remarks, disabled_code_and_prose_are_silent)
{
    expect_between_stores(
        STRINGS(
            "; " STORE " ; wavelint: " RELEASE, "// " STORE " // hand over, wavelint: " RELEASE,
            "# again: " STORE " /* wavelint: " RELEASE " */", "; ; " STORE " ; wavelint " RELEASE,
            "/* " STORE " ; wavelint: " RELEASE " */", "/*\n" STORE " ; wavelint: " RELEASE "\n*/",
            "/*\n; wavelint: fence " RELEASE "\n" STORE "\n*/",
            "/* Old:\n * s_barrier\n * ; wavelint: fence " RELEASE "\n */",
            "; publish ; wavelint: " ALLOW, "; .long 0 ; wavelint: " ALLOW,
            "; here: ; wavelint: " ALLOW, "; s_branch top ; wavelint: " ALLOW,
            ".if 0\n; wavelint: fence " RELEASE "\n.endif", "; checked with wavelint",
            "; wavelint allows this", "s_nop 0 ; wavelint found this",
            "; checked with wavelint: no findings", "; wavelint target is the same",
            "; wavelint fence comments are below", "; RUN: wavelint check --target=gfx900 %s",
            "; wavelint --target=gfx900", "; see .wavelint.json: target=gfx900",
            "; write `; wavelint: fence " RELEASE "` for a fence", "; mywavelint: fence",
            "; needs the next wavelint release", "; wavelint release notes say so",
            "; needs the next wavelint\n; release", "; wavelint needs scope=agent here",
            "; see wavelint(1)", "; checked with wavelint (target=gfx900)",
            "; checked with wavelint: system is fine", "; checked with wavelint: clean (wave=64)",
            "s_nop 0 ; checked with wavelint:\n; no findings",
            "; checked with wavelint:\ntarget:", "/* Run wavelint:\n *   wavelint check k.s\n */",
            "; write \"wavelint: fence\" or ``wavelint: fence``",
            "/* top:\n s_barrier\n ; wavelint: fence " RELEASE "\n */",
            "; " STORE " ; hand over, wavelint:\n; ; " RELEASE,
            "; wavelint: wave=64 -- not wavelint: fence " RELEASE),
        "");
}

#define MIR_BODY(comment)                                                                          \
    "body: |\n  bb.0:\n    $vgpr2 = FLAT_LOAD_DWORD $vgpr0_vgpr1, 0, 0\n"                          \
    "    $vgpr3 = V_MOV_B32_e32 $vgpr2 " comment "\n"

Test(remarks, in_mir)
{
    static const char *const cases[][2] = {
        {"## WAVELINT target=gfx900\n---\nname: f\n" MIR_BODY(""), "wait"},
        {"---\nname: f # wavelint: target=gfx900\n" MIR_BODY(";;" NBSP "wavelint : " ALLOW), ""},
        {"--- |\n  ; wavelint: target=gfx900\n...\n---\nname: f\n" MIR_BODY(
             "; old ; wavelint: " ALLOW),
         ""},
        {"--- # wavelint: target=gfx900\nname: f\n" MIR_BODY("; now wavelint: " RELEASE),
         "input/bad-annotation wait"},
        {"# wavelint: target=gfx900\n---\nname: f\n" MIR_BODY("; now wavelint:\n    ; " ALLOW),
         "input/bad-annotation wait"},
        {"# wavelint: target=gfx900\n---\nname: f\n" MIR_BODY(
             "\n    ; dead $vgpr3 = COPY $vgpr2 ; wavelint: " RELEASE),
         "wait"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_str_eq(findings_in(cases[i][0]), cases[i][1], "%s: %s", cases[i][0],
                         findings_in(cases[i][0]));
}

static struct outcome check_file(const char *name, const char *text)
{
    return RUN_WAVELINT("check", "--format=jsonl", "--target=gfx900:xnack-",
                        scratch_file(name, text));
}

Test(remarks, in_streams)
{
    for (const char *const *item =
             STRINGS("\"" STORE " ; hand over, wavelint: " RELEASE "\"",
                     "{\"op\": \"" STORE "\", \"modifiers\": [\"/* wavelint: " RELEASE " */\"]}");
         *item; item++) {
        struct outcome outcome = check_file(
            "k.json", test_printf("{\"instructions\": [\"" STORE "\", %s, \"s_endpgm\"]}", *item));
        cr_expect(outcome.status == 1 && strstr(outcome.out, "\"memory/"), "%s: %s", *item,
                  outcome.out);
    }
}

Test(remarks, in_listings)
{
    require_program(LLVM("llvm-mc"));
    static const struct {
        const char *line, *before, *after;
        int status;
    } cases[] = {
        {"; wavelint found this", "", " seen by wavelint", 1},
        {"// WAVELINT " ALLOW, "", "", 0},
        {"", "", " ;" NBSP "Wavelint : " ALLOW, 0},
        {"", "; wavelint: " ALLOW, "", 0},
        {"; s_nop 0 // 000000000108: BF800000 ; wavelint: " ALLOW, "", "", 1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct outcome outcome = check_file(
            "k.lst",
            test_printf(
                "0000000000000100 <wavelint>:\n"
                "\tglobal_load_dword v4, v[0:1], off // 000000000100: DC508000 047F0000\n%s\n"
                "\tv_mul_f32_e32 v6, v4, v4 %s // 000000000108: 0A0C0904%s\n"
                "\ts_endpgm // 00000000010C: BF810000\n",
                cases[i].line, cases[i].before, cases[i].after));
        cr_expect_eq(outcome.status, cases[i].status, "case %zu: %s", i, outcome.out);
    }
}

Test(remarks, a_stray_character_is_named)
{
    static const struct {
        const char *text, *message;
        unsigned column;
    } cases[] = {
        {"v_mov_b32" NBSP "v0, v1",
         "no-break space (U+00A0) cannot be read here; replace it with a plain space", 10},
        {NBSP NBSP "s_nop 0", "U+00A0", 1},
        {"s_nop 0\u3000; why", "ideographic space (U+3000)", 8},
        {"v_mov\u200b_b32 v0, v1", "zero-width space (U+200B) cannot be read here; delete it", 6},
        {"s_nop 0\n\ufeffs_nop 0", "byte order mark (U+FEFF)", 1},
        {"v_mov_b32 /* \u00e9 */ v0, \u20131",
         "en dash (U+2013) cannot be read here; replace it with `-`", 23},
        {"v_mov_b32 v0\uff0cv1", "(U+FF0C) cannot be read here; replace it with `,`", 13},
        {".amdgcn_target \u201cgfx900\u201d", "double quote (U+201C)", 16},
        {"caf\u00e9:", "outside ASCII (U+00E9)", 4},
        {"s_nop\xa0 0", "not UTF-8", 6},
        {"s_nop 0\x1a", "control character (U+001A)", 8},
        {".macro m a\ns_nop \\a\n.endm\nm 1" NBSP, "U+00A0", 4},
        {".text" NBSP, "U+00A0", 6},
        {".type f," NBSP "@function", "U+00A0", 9},
        {".globl" NBSP "f", "U+00A0", 7},
        {"; wavelint: " ALLOW " \u2014 why", "em dash (U+2014)", 1},
        {"; wavelint: allow wait/read\u2011before-load", "hyphen (U+2011)", 1},
        {"---\nname: f\nbody: |\n  bb.0:\n    S_NOP" NBSP "0", "U+00A0", 10},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct outcome outcome = check_file("k.s", cases[i].text);
        cr_expect(outcome.status == 2 && strstr(outcome.out, cases[i].message) &&
                      strstr(outcome.out, test_printf("\"column\":%u,", cases[i].column)),
                  "%s: %s", cases[i].text, outcome.out);
    }
    struct outcome other = check_file("k.s", "s_nop v0 ; caf\u00e9" NBSP "\n");
    cr_expect(other.status == 2 && !strstr(other.out, "U+"), "%s", other.out);
}
