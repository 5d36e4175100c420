/* A long input remembers lines that it has parsed, and a short one does not. So code must read the
 * same after a long preamble as it does alone. */
#include <ctype.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#include "model/flow/blocks.h"
#include "readers/assembly/assembly.h"
#include "tests/support/generators/random.h"
#include "tests/support/reading.h"

enum {
    PREAMBLE = 2100, /* Past INSTRUCTIONS_BEFORE_MEMOS. */
    VARIANTS = 60,   /* Of one line; fewer than MAX_PROBLEMS. */
};

static struct reading read_after(struct arena *arena, unsigned preamble, const char *target,
                                 const char *code)
{
    struct read_options options = options_for(target);
    options.max_instructions = 2 * PREAMBLE;
    /* The last bytes of a text are never recalled. */
    const char *text =
        arena_printf(arena, ".rept %u\ns_nop 0\n.endr\n%s\n%128s", preamble, code, "");
    struct reading reading;
    read_assembly(arena, &options, span_of(text), &reading);
    program_finish(&reading.program);
    return reading;
}

/* All of each instruction from `first` on, with places counted from there. */
static const char *dump(const struct reading *reading, uint32_t first)
{
    const struct program *program = &reading->program;
    struct arena *arena = program->arena;
    text_buffer text = {0};
    cr_assert_gt(program->insns.count, first, "%s", problems_of(reading));
    for (uint32_t i = first; i < program->insns.count; i++) {
        const struct insn *insn = &program->insns.items[i];
        bool branches = has_destination(insn) && insn->op != OP_S_CALL;
        text_printf(arena, &text, "line %u at %u+%u: %u %u %llx %x %x marks %x policy %x",
                    reading->locate(reading, i, POSITION_NONE).line, insn->address - 4 * first,
                    insn->size, insn->mnemonic, insn->op, (unsigned long long)insn->traits,
                    insn->immediate, branches ? insn->destination - first : insn->literal,
                    insn->marks, insn->policy);
        FOR_EACH_OPERAND(operand, program, insn)
            text_printf(arena, &text, " %u+%u/%u:%u@%u", operand->first, operand->count,
                        operand->halves, operand->role, operand->position);
        text_append(arena, &text, span_of("\n"));
    }
    return text.items;
}

/* Any problems will do if `problems` is NULL. */
static void expect_same(const char *target, const char *code, const char *problems)
{
    struct arena *arena = arena_child(test_arena());
    struct reading alone = read_after(arena, 1, target, code);
    struct reading late = read_after(arena, PREAMBLE, target, code);
    if (problems)
        EXPECT_TEXT(problems_of(&alone), problems);
    EXPECT_TEXT(problems_of(&late), problems_of(&alone));
    cr_expect(!strcmp(dump(&late, PREAMBLE), dump(&alone, 1)), "on %s:\n%s", target, code);
    arena_free(arena);
}

Test(memo, follows_symbols)
{
    expect_same("gfx90a",
                "r = 1\n.rept 3\n"
                "v_mov_b32 v[r], r * 60\ns_waitcnt vmcnt(r)\nds_read_b32 v0, v1 offset:4*r\n"
                "r = r + 1\n.endr\n"
                "v_accvgpr_mov_b32 a1, A0\nv_mov_b32 v1, S2\nS2 = 7\nv_mov_b32 v1, S2\n"
                ".rept 2\ns_mov_b32 s0, later\ns_mov_b32 s0, end - .\n.endr\nlater = 99\nend:",
                "");
}

Test(memo, follows_macros)
{
    expect_same("gfx900",
                ".macro put n\nv_mov_b32 v\\n, \\@\n.endm\nput 1\nput 2\nput 1\n"
                "s_nop 1\n.macro s_nop n\ns_sleep \\n\n.endm\ns_nop 1\n.purgem s_nop\ns_nop 1\n",
                "");
}

Test(memo, follows_branches_and_labels)
{
    expect_same("gfx900",
                ".rept 3\n1: v_nop\ns_cbranch_scc0 1b\ns_cbranch_scc1 1f\ns_cbranch_vccz 1\nv_nop\n"
                "1: s_cbranch_execz end\n.endr\nend: s_endpgm\n",
                "");
}

Test(memo, counts_registers_again)
{
    expect_same("gfx900",
                ".rept 2\n.set .amdgcn.next_free_vgpr, 0\n.set .amdgcn.next_free_sgpr, 0\n"
                "v_mov_b32 v9, s20\n"
                "s_mov_b32 s0, .amdgcn.next_free_vgpr * 1000 + .amdgcn.next_free_sgpr\n.endr\n",
                "");
}

Test(memo, keeps_no_annotation_and_hides_no_fault)
{
    expect_same("gfx900",
                "flat_load_dword v1, v[2:3] glc ; wavelint: ordering=acquire scope=agent\n"
                "flat_load_dword v1, v[2:3] glc\nv_mov_b32 v1, v999\nv_mov_b32 v1, v999\n",
                "bad-operand@6 bad-operand@7");
}

Test(memo, keeps_every_operand_of_a_wide_instruction)
{
    expect_same("gfx1100",
                ".rept 2\nv_dual_fmac_f32 v0,v1,v2::v_dual_fmac_f32 v3,v4,v5\n"
                "v_div_scale_f32 v0, vcc_lo, v1, v2, v3\nexp mrt0 v0, v1, v2, v3\n"
                "v_div_fmas_f32 v0, v1, v2, v3\nv_add_co_ci_u32 v0, s0, v1, v2, s1\n.endr\n",
                "");
}

Test(memo, keeps_modifiers_apart)
{
    expect_same(
        "gfx950",
        "v_mov_b32 v1, v2 row_shr:1\nv_mov_b32 v3, v4 row_shr:1\nv_mov_b32 v3, v4 row_shr:2\n"
        "v_mov_b32 v1, v2 quad_perm:[0,1,2,3]\nv_mov_b32 v1, v2 quad_perm:[1,1,2,3]\n"
        "v_bitop3_b32 v1, v2, v3, v4 bitop3:12\nv_bitop3_b32 v1, v2, v3, v4 bitop3:13\n"
        "v_mov_b32 v1, sext(v2) src0_sel:0\nv_mov_b32 v1, sext(v3) src0_sel:1\n",
        "");
}

Test(memo, tells_apart_lines_that_differ_in_any_one_byte)
{
    text_buffer code = {0};
    for (int before = 1; before < 100; before++)
        for (int after = 0; after < 100 - before; after += 7)
            for (int digit = 1; digit <= 2; digit++)
                text_printf(test_arena(), &code, "s_nop%*s%d%*s+0\n", before, "", digit, after, "");
    expect_same("gfx900", code.items, "");
}

Test(memo, tells_registers_from_what_looks_like_them)
{
    expect_same("gfx90a",
                "x1 = 5\nx2 = 6\nv_mov_b32 v1, x1\nv_mov_b32 v1, x2\n"
                "v_mov_b32 v[10:10], 0\nv_mov_b32 v[07:07], 0\nv_mov_b32 v[09:09], 0\n"
                "v_mov_b32 v[110:110], 0\nv_mov_b32 v[010:010], 0\n"
                "v_mov_b32 v1, v2 ; v3\nv_mov_b32 v4, v5 ; v6\r\nv_mov_b32 v7, v8 ; v9\r\n"
                "v_mov_b32 v1, /* v2 */ v3\nv_mov_b32 v4, /* v5 */ v6\n"
                "a1: v_mov_b32 v1, v2\na2: v_mov_b32 v3, v4\ns_branch a2\n"
                "v_mov_b32 v1, v2\n.if 0\nv_mov_b32 v3, v4\n.endif\nv_mov_b32 v5, v6\n",
                NULL);
}

/* The line with each number moved by one amount, or one of them by another. Most keep their width,
 * and so the line its shape. */
static void add_variant(text_buffer *code, struct random *random, const char *line,
                        unsigned long shift)
{
    const char *operands = line + strcspn(line, " ");
    text_append(test_arena(), code, (struct span){line, (size_t)(operands - line)});
    for (const char *at = operands; *at;) {
        if (!isdigit((unsigned char)*at) || !strchr("vsa[:", at[-1])) {
            text_append(test_arena(), code, (struct span){at++, 1});
            continue;
        }
        char *end;
        unsigned long number = strtoul(at, &end, 10) + shift;
        number += random_below(random, 6) ? 0 : random_below(random, 4);
        text_printf(test_arena(), code, "%lu", number);
        at = end;
    }
    text_append(test_arena(), code, span_of("\n"));
}

static void expect_variants_same(struct random *random, const char *target, const char *line)
{
    static const unsigned bases[] = {0, 8, 92, 100, 120, 244}; /* Below each edge. */
    text_buffer code = {0};
    unsigned base = 0;
    for (unsigned i = 0; i < VARIANTS; i++) {
        base = i % 10 ? base : bases[i / 10];
        add_variant(&code, random, line, base + (i % 10 ? 2 * random_below(random, 7) : 0));
    }
    text_printf(test_arena(), &code,
                "v_mov_b32 v0, .amdgcn.next_free_vgpr * 1000 + "
                ".amdgcn.next_free_sgpr");
    expect_same(target, code.items, NULL);
}

Test(memo, reads_renumbered_lines_of_the_fixtures_as_the_parser_does)
{
    struct random random = {1};
    glob_t files;
    cr_assert_eq(glob(SOURCE_ROOT "/tests/checks/fixtures/*/*.s", 0, NULL, &files), 0);
    text_buffer seen = {0};
    text_append(test_arena(), &seen, span_of("\n"));
    unsigned lines = 0;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        char target[16] = "", code[64], *rest;
        char *text = arena_string(test_arena(), read_file(files.gl_pathv[i]));
        for (char *line; (line = strtok_r(text, "\n", &rest)); text = NULL) {
            if (sscanf(line, "; wavelint: target=%15[a-z0-9-]", target) == 1 || !*target ||
                sscanf(line, "%*[ ]%63[^;]", code) != 1 || *code == '.' || !strchr(code, ',') ||
                strchr(code, '$') || strstr(seen.items, test_printf("\n%s\n", code)))
                continue;
            text_printf(test_arena(), &seen, "%s\n", code);
            expect_variants_same(&random, target, code);
            lines++;
        }
    }
    globfree(&files);
    cr_expect_gt(lines, 500);
}

Test(memo, reads_registers_on_both_sides_of_a_heads_end)
{
    struct random random = {2};
    for (int blanks = 16; blanks < 72; blanks++)
        expect_variants_same(&random, "gfx90a",
                             test_printf("v_add_f64 %*sv[10:11], s[2:3], v[0:1]", blanks, ""));
}

Test(memo, holds_renumbered_registers_to_their_constraints)
{
    static const char *const lines[][2] = {
        {"gfx942", "global_load_dwordx2 v[0:1], v[2:3], off"},
        {"gfx950", "ds_read_b96_tr_b6 v[0:2], v3"},
        {"gfx90a", "ds_gws_init v0 gds"},
        {"gfx90a", "v_mfma_f32_16x16x1f32 a[0:15], v0, v1, a[0:15]"},
        {"gfx900", "v_fma_f32 v0, s1, s1, s1"},
        {"gfx1030", "v_cndmask_b32 v0, s1, s2, s1"},
        {"gfx1100", "v_dual_fmac_f32 v0, v1, v2 :: v_dual_mul_f32 v1, v2, v3"},
        {"gfx1201", "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v1, v1"},
        {"gfx1250", "v_dual_add_f32 v0, v1, v2 :: v_dual_add_f32 v1, v1, v3"},
        {"gfx1250", "v_dual_add_f32 v0, v1, v2 :: v_dual_add_f32 v2, v2, v3"},
        {"gfx1250", "v_dual_dot2acc_f32_f16 v0, v1, v2 :: v_dual_add_f32 v1, v2, v3"},
        {"gfx1250", "v_dual_add_f64 v[0:1], v[2:3], v[4:5] :: v_dual_mov_b32 v2, v0"},
    };
    struct random random = {3};
    for (size_t i = 0; i < 20 * COUNT_OF(lines); i++)
        expect_variants_same(&random, lines[i / 20][0], lines[i / 20][1]);
}
