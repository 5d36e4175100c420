/* Descriptors in text, against what LLVM's tools encode for them. */
#include "tests/support/generators/random.h"
#include "tests/support/kernels.h"

/* For an indirect call, llc writes counts as expressions over symbols that it sets last. */
static const char module[] =
    "@tile = addrspace(3) global [100 x i32] poison\n"
    "define amdgpu_kernel void @plain() { ret void }\n"
    "define amdgpu_kernel void @sized(ptr addrspace(1) inreg %out, ptr addrspace(3) align 16 "
    "%lds,\n"
    "    i16 %n) \"amdgpu-flat-work-group-size\"=\"128,128\" !reqd_work_group_size !0 {\n"
    "  %stack = alloca [9 x i32], addrspace(5)\n"
    "  store volatile i16 %n, ptr addrspace(5) %stack\n"
    "  store volatile i16 %n, ptr addrspace(3) @tile\n"
    "  call void asm sideeffect \"\", \"~{v37},~{s50},~{vcc}\"()\n"
    "  ret void }\n"
    "define void @callee() { call void asm sideeffect \"\", \"~{v70},~{a9},~{s61}\"()\n ret void "
    "}\n"
    "define amdgpu_kernel void @calls(ptr %f) { call void %f()\n call void @callee()\n ret void }\n"
    "!0 = !{i32 64, i32 2, i32 1}\n";

static const struct reading *expect_compiled_alike(const char *system, const char *processor,
                                                   const char *option)
{
    compile_module("m", system, processor, option, module);
    const struct reading *text = reading_of_text(processor, read_file(scratch_path("m.s")).data);
    expect_same_records(text, reading_of_object(read_file(scratch_path("m.o"))));
    return text;
}

Test(descriptor, is_the_same_in_the_text_and_the_object_from_llc)
{
    for (const char *const *processor = launch_processors; *processor; processor++) {
        const struct program *program =
            &expect_compiled_alike("amd-amdhsa", *processor, "-O2")->program;
        const char *sized = record_of(&program->functions.items[1]);
        expect_in(sized, "descriptor: lds_size=400 scratch_size=");
        expect_in(sized, " max_workgroup_size=128 workgroup_size_x=64 workgroup_size_y=2 "
                         "workgroup_size_z=1\n");
        expect_in(sized, "argument: offset=8 size=4 kind=dynamic_shared_pointer "
                         "address_space=local pointee_align=16 name=lds\n");
        expect_in(sized, "argument: offset=28 size=2 kind=hidden_group_size_x\n");
        expect_in(record_of(&program->functions.items[3]), " dynamic_stack=1 ");
        EXPECT_TEXT(record_of(&program->functions.items[2]), "none");
        /* llc's two accounts agree, so the counts were worked out as it does. */
        const struct kernel *calls = program->functions.items[3].kernel;
        const struct kernel_fields *listed = &kernel_metadata(calls)->fields;
        cr_expect_geq(calls->descriptor.values[KERNEL_VGPR_COUNT], 71);
        FOR_EACH_BIT(field, listed->stated & calls->descriptor.stated)
            cr_expect_eq(listed->values[field], calls->descriptor.values[field], "%s: %s",
                         *processor, record_of(&program->functions.items[3]));
    }
}

Test(descriptor, follows_the_modes_that_llc_was_given)
{
    expect_compiled_alike("amd-amdhsa", "gfx1030", "-mattr=+wavefrontsize64,+cumode");
    expect_compiled_alike("amd-amdhsa", "gfx90a", "-mattr=+tgsplit");
}

Test(descriptor, is_the_same_in_its_old_form)
{
    for (const char *const *processor = STRINGS("gfx700", "gfx900", "gfx1010"); *processor;
         processor++) {
        const struct reading *text = expect_compiled_alike("mesa-mesa3d", *processor, "-O2");
        expect_in(record_of(&text->program.functions.items[1]), "descriptor: lds_size=400 ");
    }
}

Test(descriptor, is_the_same_from_clang)
{
    const char *source = scratch_file(
        "k.cl",
        "__attribute__((reqd_work_group_size(8, 8, 2)))\n"
        "kernel void k(global int *out, local int *shared, int n) { *out = *shared + n; }\n");
    for (const char *const *processor = STRINGS("-mcpu=gfx803", "-mcpu=gfx1201"); *processor;
         processor++) {
        TOOL(LLVM("clang"), "--target=amdgcn-amd-amdhsa", *processor, "-nogpulib", "-S", source);
        TOOL(LLVM("clang"), "--target=amdgcn-amd-amdhsa", *processor, "-nogpulib", "-c", source);
        const struct reading *text = reading_of_text(NULL, read_file(scratch_path("k.s")).data);
        expect_same_records(text, reading_of_object(read_file(scratch_path("k.o"))));
        expect_in(record_of(text->program.functions.items), " workgroup_size_z=2\n");
    }
}

static const struct {
    const char *name;
    unsigned families, bound;
} optional[] = {
    {"group_segment_fixed_size", GFX_ALL, 65536},
    {"private_segment_fixed_size", GFX_ALL, 4096},
    {"uses_dynamic_stack", GFX_ALL, 2},
    {"wavefront_size32", GFX10_UP & ~GFX125, 2},
    {"reserve_vcc", GFX_ALL, 2},
    {"reserve_flat_scratch", GFX_ALL & ~ARCHITECTED_FLAT_SCRATCH & ~GFX6, 2},
    {"tg_split", GFX90A_UP, 2},
    {"workgroup_processor_mode", GFX10_UP & ~GFX125, 2},
    {"user_sgpr_private_segment_buffer", GFX_ALL & ~ARCHITECTED_FLAT_SCRATCH, 2},
    {"user_sgpr_dispatch_ptr", GFX_ALL, 2},
    {"user_sgpr_queue_ptr", GFX_ALL, 2},
    {"user_sgpr_kernarg_segment_ptr", GFX_ALL, 2},
    {"user_sgpr_dispatch_id", GFX_ALL, 2},
    {"user_sgpr_flat_scratch_init", GFX_ALL & ~ARCHITECTED_FLAT_SCRATCH, 2},
    {"user_sgpr_private_segment_size", GFX_ALL, 2},
    {"user_sgpr_kernarg_preload_length", GFX90A_UP | GFX125, 2},
    {"user_sgpr_kernarg_preload_offset", GFX90A_UP | GFX125, 512},
    {"system_sgpr_workgroup_id_x", GFX_ALL, 2},
    {"system_sgpr_workgroup_id_y", GFX_ALL, 2},
    {"system_sgpr_workgroup_id_z", GFX_ALL, 2},
    {"system_sgpr_workgroup_info", GFX_ALL, 2},
    {"system_sgpr_private_segment_wavefront_offset", GFX_ALL & ~ARCHITECTED_FLAT_SCRATCH, 2},
    {"enable_private_segment", ARCHITECTED_FLAT_SCRATCH, 2},
    {"system_vgpr_workitem_id", GFX_ALL, 3},
};

static void write_random_kernel(text_buffer *text, struct random *random,
                                const struct target *target, unsigned number)
{
    struct arena *arena = test_arena();
    unsigned vgprs = random_below(random, 257), sgprs = random_below(random, number % 2 ? 90 : 8);
    text_printf(arena, text,
                ".text\n.globl k%u\n.p2align 8\n.type k%u,@function\nk%u: s_endpgm\n.rodata\n"
                ".p2align 6\n.amdhsa_kernel k%u\n.amdhsa_next_free_vgpr %u\n"
                ".amdhsa_next_free_sgpr %u\n",
                number, number, number, number, vgprs, sgprs);
    if (target_in(target, GFX90A_UP))
        text_printf(arena, text, ".amdhsa_accum_offset %u\n", max_unsigned(vgprs / 8 * 4, 4));
    for (size_t i = 0; i < COUNT_OF(optional); i++)
        if (target_in(target, optional[i].families) && random_below(random, 2))
            text_printf(arena, text, ".amdhsa_%s %u\n", optional[i].name,
                        random_below(random, optional[i].bound));
    text_printf(arena, text, ".end_amdhsa_kernel\n");
}

/* In each kernel, about half of the fields are left to their defaults. */
static void expect_assembled_alike(const char *processor, const char *features, const char *option)
{
    const char *id = test_printf("%s%s", processor, features);
    const struct target *target = options_for(id).target;
    struct random random = {target->processor->elf_machine};
    text_buffer text = {0};
    for (unsigned i = 0; i < 60; i++)
        write_random_kernel(&text, &random, target, i);
    assemble("k", processor, option, text.items);
    expect_same_records(reading_of_text(id, text.items),
                        reading_of_object(read_file(scratch_path("k.co"))));
}

Test(descriptor, has_the_defaults_of_the_assembler)
{
    for (const char *const *processor = launch_processors; *processor; processor++)
        expect_assembled_alike(*processor, "", PLAIN);
    expect_assembled_alike("gfx600", "", PLAIN);
    expect_assembled_alike("gfx900", ":xnack-", "-mattr=-xnack");
}

static const char *first_record(const char *target, const char *text)
{
    const struct reading *reading = reading_of_text(target, text);
    EXPECT_TEXT(problems_of(reading), "");
    return record_of(reading->program.functions.items);
}

Test(descriptor, takes_each_symbol_as_the_assembler_does)
{
    const char *record = first_record(
        "gfx90a", ".set now, 64\nk: v_mov_b32 v10, s20\ns_endpgm\n.rodata\n.amdhsa_kernel k\n"
                  ".amdhsa_group_segment_fixed_size now + later\n"
                  ".amdhsa_private_segment_fixed_size never\n"
                  ".amdhsa_kernarg_size k\n"
                  ".amdhsa_next_free_vgpr totalnumvgprs(agprs, .amdgcn.next_free_vgpr)\n"
                  ".amdhsa_next_free_sgpr .amdgcn.next_free_sgpr + extrasgprs(1, 0, 0)\n"
                  ".end_amdhsa_kernel\n.set now, 1000\n.set later, last\nlast = 8\nagprs = 5\n");
    expect_in(record, "descriptor: lds_size=72 dynamic_stack=0 wave_size=64 vgprs=17 sgprs=29 "
                      "allocated_vgprs=24 allocated_sgprs=32 reserve_vcc=1 ");
}

Test(descriptor, is_read_in_capitals_and_from_windows)
{
    expect_in(first_record("gfx900", "\xef\xbb\xbfk: S_ENDPGM\r\n.AMDHSA_KERNEL k\r\n"
                                     ".AMDHSA_GROUP_SEGMENT_FIXED_SIZE 0X100 ; bytes\r\n"
                                     ".END_AMDHSA_KERNEL\r\n.AMDGPU_METADATA\r\namdhsa.kernels:\r\n"
                                     "- .symbol: k.kd\r\n  .vgpr_count: 7\r\n"
                                     ".END_AMDGPU_METADATA\r\n"),
              "descriptor: lds_size=256 scratch_size=0 dynamic_stack=0 kernarg_size=0 wave_size=64 "
              "reserve_vcc=1 reserve_flat_scratch=1 user_sgprs=0 scratch_enabled=0\n"
              "metadata: vgprs=7\n");
}

Test(descriptor, takes_either_name_of_an_old_field)
{
    EXPECT_TEXT(first_record("gfx803", "k:\n.amd_kernel_code_t\ncompute_pgm_rsrc1_vgprs = 2\n"
                                       "compute_pgm_rsrc2_user_sgpr = 3\n"
                                       "enable_sgpr_kernarg_segment_ptr = 1\n"
                                       "enable_sgpr_grid_workgroup_count_y = 1\n"
                                       "compute_pgm_rsrc2_tgid_z_en = 1\n"
                                       ".end_amd_kernel_code_t\ns_endpgm\n"),
                "descriptor: lds_size=0 scratch_size=0 dynamic_stack=0 kernarg_size=0 wave_size=64 "
                "vgprs=0 sgprs=0 allocated_vgprs=12 allocated_sgprs=8 user_sgprs=3 "
                "scratch_enabled=0\n"
                "entry: s[0:1] = kernarg_segment_ptr\nentry: s2 = workgroup_count_y\n"
                "entry: s3 = workgroup_id_z\nentry: exec = active_lanes\n"
                "entry: v0 = workitem_id_x\n");
}

Test(descriptor, is_absent_where_nothing_is_said)
{
    EXPECT_TEXT(first_record("gfx900", "s_endpgm\n"), "none");
    EXPECT_TEXT(first_record("gfx900", FUNCTION("k") END), "none");
    EXPECT_TEXT(first_record("gfx900", ".amd_kernel_code_t\nuser_sgpr_count = later\n"
                                       ".end_amd_kernel_code_t\ns_endpgm\nlater = 2\n"),
                "none");
}
