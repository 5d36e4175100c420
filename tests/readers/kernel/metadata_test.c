#include "readers/kernel/metadata.h"

#include "readers/mir/mir.h"
#include "tests/support/generators/random.h"
#include "tests/support/kernels.h"

#define KERNEL(name) FUNCTION(name) END DESCRIPTOR(name, "")
#define LISTED "amdhsa.kernels:\n- .symbol: k.kd\n"
#define BLOCK(yaml) ".amdgpu_metadata\n" yaml ".end_amdgpu_metadata\n"
#define WHOLE(name, lds)                                                                           \
    "---\namdhsa.version: [1, 2]\namdhsa.kernels:\n  - .name: " name "\n    .symbol: " name        \
    ".kd\n    .kernarg_segment_size: 8\n    .kernarg_segment_align: 8\n"                           \
    "    .group_segment_fixed_size: " lds "\n    .private_segment_fixed_size: 0\n"                 \
    "    .wavefront_size: 64\n    .sgpr_count: 46\n    .vgpr_count: 16\n"                          \
    "    .max_flat_workgroup_size: 256\n    .args:\n"                                              \
    "    - {.offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}\n...\n"

static const struct function *kernel_with(const char *yaml)
{
    const struct reading *reading =
        reading_of_text("gfx900", test_printf(KERNEL("k") BLOCK("%s"), yaml));
    EXPECT_TEXT(problems_of(reading), "");
    return reading->program.functions.items;
}

static const char *repeated(const char *text, unsigned count)
{
    text_buffer all = {0};
    while (count--)
        text_append(test_arena(), &all, span_of(text));
    return all.items;
}

Test(metadata, is_kept_apart_from_the_descriptor_and_parsed_when_asked_for)
{
    const struct kernel *kernel = kernel_with(WHOLE("k", "512"))->kernel;
    cr_expect_eq(kernel->metadata->parsed, 0);
    const struct kernel_fields *fields = &kernel_metadata(kernel)->fields;
    cr_expect_eq(fields->values[KERNEL_LDS_SIZE], 512);
    cr_expect_eq(kernel->descriptor.values[KERNEL_LDS_SIZE], 0);
    cr_expect(kernel_states(fields, KERNEL_SCRATCH_SIZE));
    cr_expect(!kernel_states(fields, KERNEL_DYNAMIC_STACK));
    cr_expect(!kernel_states(fields, KERNEL_WORKGROUP_SIZE_X));
    cr_expect_eq(&kernel_metadata(kernel)->fields, fields);
}

Test(metadata, is_read_as_people_write_it)
{
    expect_in(record_of(kernel_with(
                  "; it's a comment\n\t\n---\ncustom.config: {a: [1, {b: c}]} // \xff\n"
                  "amdhsa.printf: ['1:1:4:it''s; // %d', \"\\\"; \"]\n"
                  "amdhsa.kernels:\n- .symbol: 'k.kd' # \xff\n  .sgpr_count:\t0x10 ; sixteen\n"
                  "  .vgpr_count: \"010\"\n  .uses_dynamic_stack: False\n"
                  "  .reqd_workgroup_size: [0, 0, 0]\n"
                  "  .args: [{.name: \"a;\\e\", .size: !int 4, .offset: 0}]\n\t")),
              "metadata: dynamic_stack=0 vgprs=8 sgprs=16\nargument: offset=0 size=4 name=a;?\n");
}

Test(metadata, comes_from_macros_and_several_blocks_and_notes)
{
    const char *text = ".macro list name, lds\n" BLOCK(WHOLE("\\name\\()", "\\lds")) ".endm\n";
    const char *a = test_printf("%s" KERNEL("a") "list a, 100\n", text),
               *b = KERNEL("b") BLOCK(WHOLE("b", "200"));
    assemble("a", "gfx900", PLAIN, a);
    assemble("b", "gfx900", PLAIN, b);
    TOOL(LLVM("ld.lld"), "-shared", "a.o", "b.o", "-o", "both.co");
    const struct reading *both = reading_of_text("gfx900", test_printf("%s%s", a, b));
    expect_same_records(both, reading_of_object(read_file(scratch_path("both.co"))));
    expect_in(record_of(&both->program.functions.items[0]), "metadata: lds_size=100 ");
    expect_in(record_of(&both->program.functions.items[1]), "metadata: lds_size=200 ");
}

Test(metadata, serves_without_a_descriptor)
{
    const struct reading *reading =
        reading_of_text("gfx900", FUNCTION("k") END BLOCK(LISTED "  .wavefront_size: 64\n"));
    EXPECT_TEXT(record_of(reading->program.functions.items),
                "metadata: wave_size=64\nentry: not known\n");
}

Test(metadata, states_nothing_of_a_kernel_that_it_does_not_list)
{
    const struct kernel_metadata *metadata = kernel_metadata(kernel_with(WHOLE("K", "1"))->kernel);
    cr_expect(!metadata->failure && !metadata->fields.stated && !metadata->lists_arguments);
}

Test(metadata, says_why_it_cannot_be_read)
{
    const char *const cases[][2] = {
        {"", "there is no document"},
        {"AMDHSA.KERNELS: []\n", "no list `amdhsa.kernels`"},
        {"amdhsa.kernels: [3]\n", "no `.symbol`"},
        {LISTED "- .symbol: k.kd\n", "twice"},
        {LISTED "  .vgpr_count: -1\n", "`.vgpr_count` is not a number"},
        {LISTED "  .vgpr_count: 4294967296\n", "`.vgpr_count` is not a number"},
        {LISTED "  .vgpr_count: 99999999999999999999999\n", "`.vgpr_count` is not a number"},
        {LISTED "  .vgpr_count: [1]\n", "`.vgpr_count` is not a number"},
        {LISTED "  .reqd_workgroup_size: [1, 2]\n", "three numbers"},
        {LISTED "  .vgpr_count: 1\n  .args: 1\n", "`.args` is not a list"},
        {LISTED "  .args: [{.size: 4}]\n", "argument 0"},
        {LISTED "  .args: [{.size: 8, .offset: 0xfffffffc}]\n", "argument 0"},
        {LISTED "\t.vgpr_count: 1\n", "in line 3 of its block"},
        {LISTED "  .name: \xff\n", "UTF-8"},
        {"a: &a [x, x]\nb: &b [*a, *a]\n",
         "in line 2 of its block: the assembler takes no aliases"},
        {test_printf("%s\n", repeated("[", 1000000)), "nest too deeply"},
        {test_printf("%s\n", repeated("- ", 1000000)), "nest too deeply"},
        {repeated("%TAG !a! b\n", 100000), "too many"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct function *function = kernel_with(cases[i][0]);
        const struct kernel_metadata *metadata = kernel_metadata(function->kernel);
        cr_assert_not_null(metadata->failure, "%s", cases[i][1]);
        cr_expect(!metadata->fields.stated && !metadata->arguments.count);
        expect_in(metadata->failure, cases[i][1]);
        expect_in(record_of(function), "metadata: cannot be read: ");
        expect_in(record_of(function), "entry: s2 = workgroup_id_x\n");
    }
}

Test(metadata, is_not_trusted_when_cut_short_or_of_version_2)
{
    const struct reading *reading =
        reading_of_text("gfx900", KERNEL("k") ".amdgpu_metadata\n" LISTED "  .vgpr_count: 1");
    expect_in(record_of(reading->program.functions.items), "cannot be read: its block has no end");
    reading = reading_of_text("gfx900", KERNEL("k") ".amd_amdgpu_hsa_metadata\nVersion: [1, 0]\n"
                                                    ".end_amd_amdgpu_hsa_metadata\n");
    expect_in(record_of(reading->program.functions.items), "version 2 is not supported");
}

Test(metadata, holds_very_many_arguments, .timeout = 60)
{
    const char *yaml =
        test_printf(LISTED "  .args:\n%s", repeated("  - {.offset: 0, .size: 4}\n", 100000));
    cr_expect_eq(kernel_metadata(kernel_with(yaml)->kernel)->arguments.count, 100000);
}

Test(metadata, only_adds_a_note_when_damaged)
{
    assemble("k", "gfx900", PLAIN, FAULTY DESCRIPTOR("k", "") BLOCK(WHOLE("k", "1")));
    struct span object = read_file(scratch_path("k.co"));
    char *list = memmem(object.data, object.length, "amdhsa.kernels", 14);
    cr_assert_not_null(list);
    memset(list + 14, 0xdd, 5); /* An array of billions. */
    expect_in(record_of(reading_of_object(object)->program.functions.items), "is damaged");
    const char *text = scratch_file("k.s", FAULTY DESCRIPTOR("k", "") BLOCK("{[*a\n"));
    struct outcome outcome = CHECK("--target=gfx900", scratch_bytes("k.co", object), text);
    EXPECT_TEXT(
        FIELDS(outcome, "rule"),
        "state/not-covered; wait/read-before-load; state/not-covered; wait/read-before-load; ");
}

static bool is_readable(enum metadata_format format, struct span bytes)
{
    struct arena *arena = arena_child(test_arena());
    struct kernel kernel = {.name = "k"};
    metadata_add(arena, &kernel.metadata, format, bytes);
    const struct kernel_metadata *metadata = kernel_metadata(&kernel);
    bool readable = !metadata->failure;
    cr_expect(readable || (!metadata->fields.stated && !metadata->arguments.count));
    arena_free(arena);
    return readable;
}

Test(metadata, survives_every_truncation_and_random_damage)
{
    assemble("k", "gfx900", PLAIN, KERNEL("k") BLOCK(WHOLE("k", "1")));
    const struct reading *object = reading_of_object(read_file(scratch_path("k.co")));
    const struct span wholes[] = {
        [METADATA_MSGPACK] =
            object->program.functions.items->kernel->metadata->documents.items->bytes,
        [METADATA_YAML] = span_of(WHOLE("k", "1"))};
    struct random random = {7};
    for (unsigned format = 0; format < COUNT_OF(wholes); format++) {
        struct span whole = wholes[format];
        cr_assert(is_readable(format, whole));
        for (size_t length = 0; length < whole.length; length++) {
            bool readable = is_readable(format, (struct span){whole.data, length});
            cr_expect(!readable || format == METADATA_YAML);
        }
        for (unsigned i = 0; i < 2000; i++) {
            char *copy = arena_string(test_arena(), whole);
            copy[random_below(&random, whole.length)] = (char)random_next(&random);
            is_readable(format, (struct span){copy, whole.length});
        }
    }
}

Test(metadata, has_what_mir_states)
{
    const char *source = scratch_file(
        "k.ll", "@tile = addrspace(3) global [100 x i32] poison\n"
                "define amdgpu_kernel void @k() \"amdgpu-flat-work-group-size\"=\"1,128\"\n"
                "    !reqd_work_group_size !0 {\n"
                "  store i32 0, ptr addrspace(3) @tile\n  ret void }\n"
                "define void @f() { ret void }\n!0 = !{i32 64, i32 2, i32 1}\n");
    const char *text = TOOL(LLVM("llc"), "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx900",
                            "-stop-after=post-RA-sched", source, "-o", "-");
    struct read_options options = options_for(NULL);
    struct reading reading;
    read_mir(test_arena(), &options, span_of(text), &reading);
    cr_assert_eq(reading.program.functions.count, 2);
    EXPECT_TEXT(record_of(&reading.program.functions.items[0]),
                "metadata: lds_size=400 max_workgroup_size=128 workgroup_size_x=64 "
                "workgroup_size_y=2 workgroup_size_z=1\nentry: not known\n");
    EXPECT_TEXT(record_of(&reading.program.functions.items[1]), "none");
}
