/* Processors that are newer than the default LLVM, by every way of naming one. */
#include <criterion/criterion.h>
#include <elf.h>

#include "tests/support/binaries.h"

#define RULE "wait/read-before-load"
#define UNKNOWN "this version of wavelint does not know the processor "
#define STREAM "\"instructions\": [\"global_load_dword v4, v[0:1], off\", \"v_mov_b32 v5, v4\"]"
#define MIR(wait)                                                                                  \
    "---\nname: f\nbody: |\n  bb.0:\n    $vgpr4 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0\n" wait     \
    "    $vgpr5 = V_MOV_B32_e32 $vgpr4\n    S_ENDPGM 0\n"

static const struct newcomer {
    const char *name, *relative;
    unsigned flags;
} newcomers[] = {
    {"gfx1154", "gfx1153", 0x57},
    {"gfx1250-strict", "gfx1250", 0x1eb},
    {"gfx12-5-generic", "gfx1250", 0x100005b},
};

/* Files that hold one fault, and name the processor each in its own way. */
static const char *const *texts_for(const char *name)
{
    const char *const texts[] = {
        scratch_file("comment.s", test_printf("; wavelint: target=%s\n" LOAD USE END, name)),
        scratch_file("directive.s",
                     test_printf(".amdgcn_target \"amdgcn-amd-amdhsa--%s\"\n" LOAD USE END, name)),
        scratch_file("k.mir", test_printf("# wavelint: target=%s\n" MIR(""), name)),
        scratch_file("stream.json", test_printf("{\"target\": \"%s\", " STREAM "}", name)),
        NULL,
    };
    return memcpy(arena_alloc(test_arena(), 1, sizeof texts), texts, sizeof texts);
}

static const char *object_with_flags(const char *relative, unsigned flags)
{
    assemble("k", relative, PLAIN, FAULTY);
    struct span object = read_file(scratch_path("k.o"));
    memcpy((char *)object.data + offsetof(Elf64_Ehdr, e_flags), &flags, sizeof flags);
    return scratch_bytes("flagged.o", object);
}

static void expect_unknown(struct outcome outcome, const char *rest)
{
    const char *said = test_printf("%s%s", outcome.out, outcome.err);
    cr_expect_eq(outcome.status, 2, "%s", said);
    expect_in(said, test_printf(UNKNOWN "%s", rest));
}

Test(processors, a_newcomer_is_checked_in_every_kind_of_input)
{
    for (const struct newcomer *each = newcomers; each < newcomers + COUNT_OF(newcomers); each++) {
        for (const char *const *path = texts_for(each->name); *path; path++)
            expect_in(CHECK(*path).out, RULE);
        const char *found =
            FIELDS(CHECK(object_with_flags(each->relative, each->flags)), "rule", "target");
        expect_in(found, test_printf(RULE " %s", each->name));
        cr_expect_null(strstr(found, "xnack-"), "%s", found);
    }
}

Test(processors, another_is_refused_wherever_it_is_named)
{
    for (const char *const *path = texts_for("gfx1170"); *path; path++)
        expect_unknown(CHECK(*path), "`gfx1170`");
    const char *bare = scratch_file("bare/k.s", LOAD USE END);
    expect_unknown(CHECK("--target=gfx1170", bare), "`gfx1170`");
    scratch_file("bare/.wavelint.json", "{\"target\": \"gfx1170\"}");
    expect_unknown(CHECK(bare), "`gfx1170`");

    expect_unknown(CHECK(object_with_flags("gfx1100", 0xf0)), "of this code object");
    expect_unknown(CHECK(object_with_flags("gfx1100", 0x5d)), "`gfx1170`");
    TOOL(LLVM("llvm-offload-binary"),
         "--image=file=flagged.o,triple=amdgcn-amd-amdhsa,arch=gfx1170", "-o", "offload.bin");
    expect_unknown(CHECK("offload.bin"), "`gfx1170`");
}

Test(processors, an_event_may_be_named_as_later_llvm_prints_it)
{
    const char *path = scratch_file("k.s", "s_wait_event { export_ready: 1 }\n" END);
    cr_expect_eq(CHECK("--target=gfx1200", path).status, 0);
    expect_in(CHECK("--target=gfx1100", path).out, "dont_wait_export_ready");
}

Test(processors, a_wait_in_mir_may_name_its_counts)
{
    static const char *const cases[][3] = {
        {"gfx1154", "S_WAITCNT .Vmcnt_0_Lgkmcnt_3", ""},
        {"gfx1154", "S_WAITCNT .Vmcnt_1", RULE "; "},
        {"gfx1154", "S_WAITCNT .AllOff", RULE "; "},
        {"gfx1154", "S_WAITCNT_DEPCTR .VaVdst_0_SaSdst_0", RULE "; "},
        {"gfx1201", "S_WAIT_LOADCNT_DSCNT .Loadcnt_0_Dscnt_2", ""},
        {"gfx1201", "S_WAIT_LOADCNT_DSCNT .Dscnt_0", RULE "; "},
        {"gfx1201", "S_WAIT_LOADCNT_DSCNT .Loadcnt_64", "input/bad-operand; "},
        {"gfx1154", "S_WAITCNT .Vmcnt", "input/bad-operand; "},
        {"gfx1154", "S_WAITCNT .", "input/bad-operand; "},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *path = scratch_file("k.mir", test_printf(MIR("    %s\n"), cases[i][1]));
        const char *found = FIELDS(CHECK("--target", cases[i][0], path), "rule");
        cr_expect(!strcmp(found, cases[i][2]), "%s: %s", cases[i][1], found);
    }
}
