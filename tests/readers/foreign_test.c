/* Telling other architectures' assembly from AMDGPU's. */
#include <criterion/criterion.h>

#include "readers/foreign.h"
#include "tests/support/process.h"

Test(foreign, other_architectures_are_told_by_content)
{
    static const char *const texts[] = {
        "",
        ".text\nf:\n\tmovl $1, %eax # not s_endpgm\n\tret\n",
        "section .data\ns_box: db 1\nv_count dd 0\nexport f\n",
        "#include <asm.h>\n/*\n s_nop 0\n*/\nENTRY(f)\n ldr x0, [x1]\n",
        ".include \"macros.inc\"\nf: addi a0, a0, 1\n",
        ".section .rodata\n.incbin \"font.bin\"\n",
        "---\nname: f\nbody: |\n  bb.0:\n    $eax = MOV32ri 1\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        cr_expect(is_foreign_assembly(NULL, span_of(texts[i])), "%s", texts[i]);
}

Test(foreign, one_sign_of_amdgpu_or_any_doubt_keeps_a_file)
{
    static const char *const texts[] = {
        "s_endpgm",
        "\xef\xbb\xbfS_ENDPGM\r\n",
        "ret\ra: 1: v_add_f32_e64_dpp v0, v1, v2\r",
        "; wavelint: target=gfx942\nnonsense\n",
        ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n",
        ".include \"kernel.inc\"\nGEMM 16, 16\n",
        "---\nname: f\nbody: |\n  bb.0:\n    $vgpr0 = COPY $vgpr1\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        cr_expect(!is_foreign_assembly(NULL, span_of(texts[i])), "%s", texts[i]);
    cr_expect(!is_foreign_assembly(NULL, (struct span){"\xff\xfes\0_\0", 6}));
}

Test(foreign, the_option_passes_over_them_and_says_so)
{
    scratch_file("x86.s", "ret\n");
    scratch_file("gpu.s", "s_endpgm\n");
    cr_expect_eq(RUN_WAVELINT("check", "x86.s").status, 2);
    struct outcome skipped = RUN_WAVELINT("check", "--skip-foreign", "x86.s");
    cr_expect_eq(skipped.status, 0);
    cr_expect(strstr(skipped.err, "passed over 1 file"), "%s", skipped.err);
    cr_expect_eq(RUN_WAVELINT("check", "--skip-foreign", "x86.s", "gpu.s").status, 2);
}

Test(foreign, a_target_makes_words_and_macro_calls_count)
{
    static const char *const kept[] = {
        ".long 0xbf810000\n",
        ".data\n.long 1\n.section .hot,\"ax\",@progbits\nk: .byte 0, 0, 0x81, 0xbf\n",
        ".incbin \"kernel.bin\"\n",
        ".dc.l 0xbf810000\n",
        ".type size,@object\n.data\nsize: .long 4\n.text\n.long 0xbf810000\n",
        ".type size,@object\nsize: .long 4\nmain: .long 0xbf810000\n",
        ".type size,@object\n.long 0xbf810000\nsize: .long 4\n",
        ".type copy_object,@function\ncopy_object: .long 0xbf810000\n",
        "#include \"macros.h\"\nLOAD_TILE r0, x1\nfinish\n",
        "prologue\nadd 1, 2\nepilogue\n",
    };
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        cr_expect(!is_foreign_despite_target(NULL, span_of(kept[i])), "%s", kept[i]);
        cr_expect(is_foreign_assembly(NULL, span_of(kept[i])), "%s", kept[i]);
    }
    static const char *const passed[] = {
        "; nothing\nsize = 4\n.set count, 2\n",
        "f:\n.byte 0x0f, 0x01, 0xd0\nret\n",
        "ENTRY(f)\n\tpxor %xmm10, %xmm11\nEND(f)\n",
        "f: add x0, x1, x2\n b g\n",
        ".syntax unified\n.word 0xe12fff1e\n",
        ".section .rodata\ntable: .long 1, 2\n.incbin \"font.bin\"\n",
        ".type table,@object\ntable: .long 1, 2\n",
        "---\nname: f\nbody: |\n  bb.0:\n    RET64\n",
    };
    for (size_t i = 0; i < COUNT_OF(passed); i++)
        cr_expect(is_foreign_despite_target(NULL, span_of(passed[i])), "%s", passed[i]);
}

Test(foreign, a_hook_takes_the_target_from_the_settings_or_the_option)
{
    scratch_file(".wavelint.json",
                 "{\"overrides\": [{\"paths\": \"gpu\", \"target\": \"gfx900\"}]}");
    scratch_file("gpu/calls.s", "LOAD_TILE 0\nFINISH\n");
    scratch_file("gpu/host.s", "f: xorl %eax, %eax\n");
    scratch_file("calls.s", "LOAD_TILE 0\nFINISH\n");
    cr_expect_eq(RUN_WAVELINT("check", "--hook", "gpu/calls.s").status, 2);
    cr_expect_eq(RUN_WAVELINT("check", "--hook", "gpu/host.s", "calls.s").status, 0);
    cr_expect_eq(RUN_WAVELINT("check", "--hook", "--target=gfx900", "calls.s").status, 2);
}
