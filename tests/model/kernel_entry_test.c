/* Entry registers against the code that llc writes for each intrinsic. */
#include <stdlib.h>

#include "readers/text/spans.h"
#include "tests/support/generators/random.h"
#include "tests/support/kernels.h"

#define POINTER "ptr addrspace(4)"

static const struct probe {
    const char *intrinsic, *type;
    const char *attribute; /* After `amdgpu-no-`; may be NULL. */
    enum entry_value value;
    unsigned families;
} probes[] = {
    {"dispatch.ptr", POINTER, "dispatch-ptr", ENTRY_DISPATCH_PTR, GFX_ALL},
    {"queue.ptr", POINTER, "queue-ptr", ENTRY_QUEUE_PTR, GFX_ALL},
    {"kernarg.segment.ptr", POINTER, NULL, ENTRY_KERNARG_PTR, GFX_ALL},
    {"dispatch.id", "i64", "dispatch-id", ENTRY_DISPATCH_ID, GFX_ALL},
    {"workgroup.id.x", "i32", NULL, ENTRY_WORKGROUP_ID_X, GFX_ALL & ~GFX125},
    {"workgroup.id.y", "i32", "workgroup-id-y", ENTRY_WORKGROUP_ID_Y, GFX_ALL & ~GFX125},
    {"workgroup.id.z", "i32", "workgroup-id-z", ENTRY_WORKGROUP_ID_Z, GFX_ALL & ~GFX125},
    {"workitem.id.x", "i32", NULL, ENTRY_WORKITEM_ID_X, GFX_ALL},
    {"workitem.id.y", "i32", "workitem-id-y", ENTRY_WORKITEM_ID_Y, GFX_ALL},
    {"workitem.id.z", "i32", "workitem-id-z", ENTRY_WORKITEM_ID_Z, GFX_ALL},
    {"wave.id", "i32", NULL, ENTRY_WAVE_ID, GFX12},
    {"cluster.id.x", "i32", NULL, ENTRY_WORKGROUP_ID_X, GFX125},
    {"cluster.id.y", "i32", NULL, ENTRY_WORKGROUP_ID_Y, GFX125},
    {"cluster.id.z", "i32", NULL, ENTRY_WORKGROUP_ID_Z, GFX125},
    {"cluster.workgroup.id.x", "i32", NULL, ENTRY_CLUSTER_WORKGROUP_ID_X, GFX125},
    {"cluster.workgroup.id.y", "i32", NULL, ENTRY_CLUSTER_WORKGROUP_ID_Y, GFX125},
    {"cluster.workgroup.id.z", "i32", NULL, ENTRY_CLUSTER_WORKGROUP_ID_Z, GFX125},
    {"cluster.workgroup.max.id.x", "i32", NULL, ENTRY_CLUSTER_WORKGROUP_MAX_ID_X, GFX125},
    {"cluster.workgroup.max.id.y", "i32", NULL, ENTRY_CLUSTER_WORKGROUP_MAX_ID_Y, GFX125},
    {"cluster.workgroup.max.id.z", "i32", NULL, ENTRY_CLUSTER_WORKGROUP_MAX_ID_Z, GFX125},
    {"cluster.workgroup.max.flat.id", "i32", NULL, ENTRY_CLUSTER_WORKGROUP_MAX_FLAT_ID, GFX125},
    {NULL, "i32", NULL, ENTRY_KERNARGS, GFX90A_UP | GFX125}, /* The second argument. */
    {NULL, "i32", NULL, ENTRY_SCRATCH_WAVE_OFFSET, GFX_ALL & ~ARCHITECTED_FLAT_SCRATCH},
};

enum {
    VARIANTS = 4,
};

/* Each variant does without other values, so that the one in question moves. */
static void write_kernel(text_buffer *module, struct random *random, const struct probe *probe,
                         unsigned number)
{
    struct arena *arena = test_arena();
    const char *preload = probe->value == ENTRY_KERNARGS || random_below(random, 2) ? "inreg" : "";
    text_printf(arena, module, "define amdgpu_kernel void @k%u(i32 %s %%a, i32 %s %%b)", number,
                preload, preload);
    for (const struct probe *other = probes; other < probes + COUNT_OF(probes); other++)
        if (other->attribute && other->value != probe->value && random_below(random, 2))
            text_printf(arena, module, " \"amdgpu-no-%s\"", other->attribute);
    text_printf(arena, module, " {\n");
    if (probe->intrinsic)
        text_printf(arena, module, "%%v = call %s @llvm.amdgcn.%s()\n", probe->type,
                    probe->intrinsic);
    if (probe->value == ENTRY_SCRATCH_WAVE_OFFSET)
        text_printf(arena, module,
                    "%%p = alloca i32, addrspace(5)\nstore volatile i32 0, ptr addrspace(5) %%p\n");
    else
        text_printf(arena, module, "call void asm sideeffect \"; use $0\", \"%s\"(%s %s)\n",
                    probe->value >= ENTRY_WORKITEM_ID_X ? "v" : "s", probe->type,
                    probe->intrinsic ? "%v" : "%b");
    text_printf(arena, module, "ret void }\n");
}

static unsigned register_named(struct span name)
{
    unsigned file = cut_prefix(&name, "ttmp") ? REG_TTMP : cut_prefix(&name, "v") ? REG_VGPR : 0;
    uint32_t number = 0;
    cut_prefix(&name, "s");
    cut_prefix(&name, "[");
    return cut_number(&name, &number) ? file + number : REG_END;
}

static unsigned number_in(struct span text)
{
    return (unsigned)strtoul(text.data, NULL, 0);
}

/* If the line writes `place`, moves that to the bits that it came from. */
static void trace_back(struct span line, struct entry_register *place)
{
    struct span op = cut_item(&line, " "), result = cut_item(&line, ","), a = cut_item(&line, ","),
                b = cut_item(&line, ","), c = cut_item(&line, ",");
    if (register_named(result) != place->first || span_has_prefix(op, "s_load") ||
        span_has_prefix(op, "s_wait"))
        return;
    if (span_has_prefix(op, "v_and") || span_has_prefix(op, "v_lshrrev")) {
        struct span constant = a;
        a = b;
        b = constant;
    }
    place->first = (uint16_t)register_named(a);
    if (span_holds(op, "_and_")) {
        place->width = (uint8_t)__builtin_popcount(number_in(b));
    } else if (span_holds(op, "_lshr")) {
        place->shift = (uint8_t)number_in(b);
        place->width = 32 - place->shift;
    } else if (span_holds(op, "_bfe_")) {
        place->shift = number_in(b) & 31;
        place->width = (uint8_t)(c.length ? number_in(c) : number_in(b) >> 16);
    } else {
        cr_assert(span_holds(op, "_mov_"), "%.*s", (int)op.length, op.data);
    }
}

static struct entry_register place_in_code(struct span code, enum entry_value value)
{
    if (value == ENTRY_SCRATCH_WAVE_OFFSET) {
        cr_assert(cut_through(&code, "s_add_u32 s0, s0, "));
        return (struct entry_register){.first = (uint16_t)register_named(code), .width = 32};
    }
    VECTOR(struct span) lines = {0};
    struct span line;
    while (line = span_trimmed(cut_line(&code)), !cut_prefix(&line, "; use ")) {
        cr_assert_gt(code.length, 0);
        if (span_has_prefix(line, "s_") || span_has_prefix(line, "v_"))
            *VECTOR_PUSH(test_arena(), &lines) = line;
    }
    struct entry_register place = {.first = (uint16_t)register_named(line), .width = 32};
    while (lines.count)
        trace_back(lines.items[--lines.count], &place);
    return place;
}

static void expect_place(const struct function *function, const char *text, enum entry_value value)
{
    struct span code = span_of(text);
    cr_assert(cut_through(&code, test_printf("\n%s:", function->name)));
    struct entry_register read = place_in_code(code, value);
    struct entry_registers registers;
    cr_assert(kernel_entry_registers(function->kernel, &function->target, &registers));
    bool agrees = false;
    FOR_EACH(const struct entry_register, set, &registers) {
        unsigned first = set->first + (value == ENTRY_KERNARGS ? 1 - set->kernarg_offset / 4 : 0);
        /* llc leaves out a mask where the bits above are zero. */
        agrees |= set->value == value && first == read.first && set->shift == read.shift &&
                  (set->width == read.width || read.shift + read.width == 32);
    }
    cr_expect(agrees, "%s on %s reads value %u from register %u, %u bits from %u, but:\n%s",
              function->name, function->target.processor->name, value, read.first, read.width,
              read.shift, record_of(function));
}

Test(kernel_entry, is_where_llc_reads_each_value)
{
    struct random random = {1};
    for (const char *const *processor = launch_processors; *processor; processor++) {
        const struct target *target = options_for(*processor).target;
        text_buffer module = {0};
        VECTOR(enum entry_value) values = {0};
        for (const struct probe *probe = probes; probe < probes + COUNT_OF(probes); probe++)
            for (unsigned i = 0; i < VARIANTS && target_in(target, probe->families); i++) {
                write_kernel(&module, &random, probe, values.count);
                *VECTOR_PUSH(test_arena(), &values) = probe->value;
            }
        /* Later versions pass the queue among the arguments. */
        text_printf(test_arena(), &module,
                    "!llvm.module.flags = !{!0}\n"
                    "!0 = !{i32 1, !\"amdhsa_code_object_version\", i32 400}\n");
        const char *text = TOOL(LLVM("llc"), "-mtriple=amdgcn-amd-amdhsa", "-mcpu", *processor,
                                scratch_file("in.ll", module.items), "-o", "-");
        const struct program *program = &reading_of_text(NULL, text)->program;
        cr_assert_eq(program->functions.count, values.count);
        for (uint32_t i = 0; i < values.count; i++)
            expect_place(&program->functions.items[i], text, values.items[i]);
    }
}

static const char *entry_of(const char *target, const char *fields)
{
    const char *text = test_printf("k: s_endpgm\n.amdhsa_kernel k\n%s.end_amdhsa_kernel\n", fields);
    return strstr(record_of(reading_of_text(target, text)->program.functions.items), "entry: ");
}

Test(kernel_entry, puts_system_sgprs_after_the_stated_user_count)
{
    EXPECT_TEXT(entry_of("gfx942", ".amdhsa_user_sgpr_kernarg_segment_ptr 1\n"
                                   ".amdhsa_user_sgpr_kernarg_preload_length 3\n"
                                   ".amdhsa_user_sgpr_kernarg_preload_offset 2\n"
                                   ".amdhsa_user_sgpr_count 8\n"
                                   ".amdhsa_enable_private_segment 1\n"
                                   ".amdhsa_system_vgpr_workitem_id 1\n"),
                "entry: s[0:1] = kernarg_segment_ptr\n"
                "entry: s[2:4] = kernargs from offset 8\n"
                "entry: s8 = workgroup_id_x\n"
                "entry: flat_scratch = scratch_base\n"
                "entry: exec = active_lanes\n"
                "entry: v0 bits 0-9 = workitem_id_x\n"
                "entry: v0 bits 10-19 = workitem_id_y\n"
                "entry: v0 bits 20-31 = 0\n");
}

Test(kernel_entry, leaves_ttmp7_unset_in_a_grid_of_one_dimension)
{
    EXPECT_TEXT(entry_of("gfx1200", ".amdhsa_system_sgpr_workgroup_info 1\n"),
                "entry: s0 = workgroup_info\n"
                "entry: ttmp9 = workgroup_id_x\n"
                "entry: ttmp8 bits 25-29 = wave_id\n"
                "entry: exec_lo = active_lanes\n"
                "entry: v0 bits 0-9 = workitem_id_x\n"
                "entry: v0 bits 10-31 = 0\n");
}

Test(kernel_entry, is_not_guessed)
{
    static const char *const fields[] = {
        ".amdhsa_system_sgpr_workgroup_id_y undefined\n", ".amdhsa_user_sgpr_queue_ptr 2\n",
        ".amdhsa_system_vgpr_workitem_id 3\n", ".amdhsa_user_sgpr_count 17\n",
        ".amdhsa_user_sgpr_kernarg_preload_length 127\n"};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        EXPECT_TEXT(entry_of("gfx942", fields[i]), "entry: not known\n");
}
