#include "tests/support/kernels.h"

#include "readers/assembly/assembly.h"
#include "readers/machine/code_object.h"
#include "readers/machine/object.h"

const char *const launch_processors[] = {"gfx700",  "gfx802",  "gfx803",  "gfx900",  "gfx908",
                                         "gfx90a",  "gfx942",  "gfx950",  "gfx1010", "gfx1030",
                                         "gfx1100", "gfx1151", "gfx1200", "gfx1250", NULL};

static struct read_options roomy_options(const char *target)
{
    struct read_options options = options_for(target);
    options.max_instructions = 100000;
    return options;
}

const struct reading *reading_of_text(const char *target, const char *text)
{
    struct read_options options = roomy_options(target);
    struct reading *reading = ARENA_NEW(test_arena(), struct reading, 1);
    read_assembly(test_arena(), &options, span_of(text), reading);
    return reading;
}

/* LLVM cannot decode gfx6 and gfx7, but their descriptors have been read by the time that shows. */
static void list_undecoded_functions(struct reading *reading)
{
    const struct object *object = reading->source_map;
    reading->problems.count = 0;
    FOR_EACH(const struct start, start, &object->starts)
        if (start->name)
            *VECTOR_PUSH(test_arena(), &reading->program.functions) = (struct function){
                .name = start->name, .target = object->target, .kernel = start->kernel};
}

const struct reading *reading_of_object(struct span bytes)
{
    require_program(WAVELINT_BINARY "-decode");
    struct read_options options = roomy_options(NULL);
    struct reading *reading = ARENA_NEW(test_arena(), struct reading, 1);
    read_code_object(test_arena(), &options, bytes, reading);
    if (target_in(&((const struct object *)reading->source_map)->target, GFX6 | GFX7))
        list_undecoded_functions(reading);
    return reading;
}

void compile_module(const char *name, const char *system, const char *processor, const char *option,
                    const char *module)
{
    const char *source = scratch_file(test_printf("%s.ll", name), module),
               *triple = test_printf("-mtriple=amdgcn-%s", system);
    TOOL(LLVM("llc"), triple, "-mcpu", processor, option, source, "-o", test_printf("%s.s", name));
    TOOL(LLVM("llc"), triple, "-mcpu", processor, option, source, "-filetype=obj", "-o",
         test_printf("%s.o", name));
}

const char *record_of(const struct function *function)
{
    if (!function->kernel)
        return "none";
    text_buffer text = {0};
    kernel_describe(test_arena(), &text, function->kernel, &function->target);
    return text.items;
}

static void expect_same_record(struct function text, const struct function *object)
{
    const uint64_t only_in_text = BIT(KERNEL_VGPR_COUNT) | BIT(KERNEL_SGPR_COUNT) |
                                  BIT(KERNEL_RESERVE_VCC) | BIT(KERNEL_RESERVE_FLAT_SCRATCH);
    cr_assert_eq(!text.kernel, !object->kernel, "%s", text.name);
    if (!text.kernel)
        return;
    struct kernel kernel = *text.kernel;
    const struct kernel_fields *encoded = &object->kernel->descriptor;
    FOR_EACH_BIT(field, only_in_text & ~encoded->stated)
        kernel_unset(&kernel.descriptor, field);
    text.kernel = &kernel;
    const char *written = record_of(&text), *assembled = record_of(object);
    cr_expect(!strcmp(written, assembled) && kernel.descriptor.stated == encoded->stated &&
                  !memcmp(kernel.descriptor.values, encoded->values, sizeof encoded->values),
              "%s on %s. Text:\n%sObject:\n%s", text.name, text.target.processor->name, written,
              assembled);
}

void expect_same_records(const struct reading *text, const struct reading *object)
{
    EXPECT_TEXT(problems_of(text), "");
    EXPECT_TEXT(problems_of(object), "");
    cr_assert_gt(text->program.functions.count, 0);
    cr_assert_eq(text->program.functions.count, object->program.functions.count);
    for (uint32_t i = 0; i < text->program.functions.count; i++)
        expect_same_record(text->program.functions.items[i], &object->program.functions.items[i]);
}
