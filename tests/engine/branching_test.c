/* Properties of random programs, through the real command and LLVM's assembler. BRANCHING_SEED
 * chooses other programs. */
#include <criterion/criterion.h>

#include "protocol/json_io.h"
#include "readers/machine/elf_file.h"
#include "tests/support/binaries.h"
#include "tests/support/generators/branching.h"

enum {
    PROGRAMS = 150,
    LINKED_PROGRAMS = 30,
};

static struct branching programs[PROGRAMS];
static const char *texts[PROGRAMS];

static void write_program(const char *folder, uint32_t number)
{
    texts[number] = branching_text(&programs[number]);
    scratch_file(test_printf("%s/%03u.s", folder, number), texts[number]);
}

static void make_programs(uint64_t seed)
{
    struct random random = random_seeded("BRANCHING_SEED", seed);
    for (uint32_t i = 0; i < PROGRAMS; i++) {
        branching_make(&random, &programs[i]);
        write_program("source", i);
    }
}

static const char *assemble_program(uint32_t number)
{
    const char *object = scratch_path(test_printf("object/%03u.o", number));
    TOOL(LLVM("llvm-mc"), "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-mattr=-xnack",
         "-filetype=obj", test_printf("source/%03u.s", number), "-o", object);
    return object;
}

struct found {
    uint32_t step;
    const char *rule, *message;
};

typedef VECTOR(struct found) found_list;

static uint32_t step_of(const struct branching *program, const json_t *diagnostic, uint64_t base)
{
    const json_t *offset = json_object_get(diagnostic, "offset");
    for (uint32_t i = 0; i < program->count; i++)
        if (offset
                ? (uint64_t)json_integer_value(offset) == base + program->steps[i].address
                : json_integer_value(json_object_get(diagnostic, "line")) == program->steps[i].line)
            return i;
    return MAX_STEPS;
}

/* By program. `bases` gives the address of each one's code. */
static found_list *findings_in(const char *folder, const uint64_t *bases)
{
    struct arena *arena = test_arena();
    found_list *lists = ARENA_NEW(arena, found_list, PROGRAMS);
    struct outcome outcome = CHECK(folder);
    cr_assert(outcome.status == 1 || outcome.status == 2, "%s", outcome.err);
    for (const char *line = outcome.out, *end; (end = strchr(line, '\n')); line = end + 1) {
        json_t *diagnostic = json_loadb(line, (size_t)(end - line), 0, NULL);
        const char *file = json_string_value(json_object_get(diagnostic, "file"));
        unsigned long number = strtoul(strrchr(file, '/') + 1, NULL, 10);
        *VECTOR_PUSH(arena, &lists[number]) = (struct found){
            step_of(&programs[number], diagnostic, bases ? bases[number] : 0),
            test_printf("%s", json_string_value(json_object_get(diagnostic, "rule"))),
            test_printf("%s", json_string_value(json_object_get(diagnostic, "message")))};
        json_decref(diagnostic);
    }
    return lists;
}

static const char *describe(uint32_t number, const found_list *list)
{
    text_buffer text = {0};
    text_printf(test_arena(), &text, "%u findings\n", list->count);
    FOR_EACH(const struct found, found, list) {
        cr_expect_lt(found->step, MAX_STEPS, "%s in\n%s", found->message, texts[number]);
        text_printf(test_arena(), &text, "line %u: %s: %s\n",
                    programs[number].steps[found->step % MAX_STEPS].line, found->rule,
                    found->message);
    }
    return text.items;
}

static void expect_same(const found_list *got, const found_list *expected, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        cr_expect_str_eq(describe(i, &got[i]), describe(i, &expected[i]), "got %sexpected %sin\n%s",
                         describe(i, &got[i]), describe(i, &expected[i]), texts[i]);
}

static struct elf_section section_in(const char *path, const char *name)
{
    struct elf_file file;
    cr_assert_null(elf_file_open(test_arena(), read_file(path), &file));
    struct elf_section found = {0};
    FOR_EACH(const struct elf_section, section, &file.sections)
        if (!strcmp(section->name, name))
            found = *section;
    return found;
}

Test(branching, source_and_object_have_the_same_findings)
{
    make_programs(1);
    uint64_t bases[LINKED_PROGRAMS];
    for (uint32_t i = 0; i < PROGRAMS; i++) {
        const char *object = assemble_program(i);
        if (i >= LINKED_PROGRAMS)
            continue;
        const char *linked = scratch_path(test_printf("linked/%03u.co", i));
        TOOL(LLVM("ld.lld"), "-shared", object, "-o", linked);
        bases[i] = section_in(linked, ".text").header.sh_addr;
    }
    const found_list *in_source = findings_in("source", NULL);
    expect_same(findings_in("object", NULL), in_source, PROGRAMS);
    expect_same(findings_in("linked", bases), in_source, LINKED_PROGRAMS);
}

/* Steps over what a fix may add. */
static uint64_t past_waits(struct span code, uint64_t address)
{
    while (span_number(code, address + 2, 2) == 0xbf8c ||
           span_number(code, address + 2, 2) == 0xbf80)
        address += 4;
    return address;
}

static void expect_landings(uint32_t number, const char *object, const char *fixed)
{
    const struct branching *program = &programs[number];
    struct span code = section_in(object, ".text").bytes;
    uint64_t addresses[MAX_STEPS], landings[MAX_STEPS], end = 0, pc = 0;
    for (uint32_t i = 0; i < program->count; i++) {
        const struct step *step = &program->steps[i];
        if (step->kind == STEP_WAIT)
            continue;
        addresses[i] = past_waits(code, end);
        end = addresses[i] + step->size;
        pc = step->kind == STEP_GETPC ? end : pc;
        landings[i] = step->kind == STEP_BRANCH
                          ? end + 4 * (uint64_t)(int16_t)span_number(code, addresses[i], 2)
                          : (uint64_t)(int32_t)span_number(code, addresses[i] + 4, 4);
        if (step->kind == STEP_OFFSET)
            landings[i] += pc;
        if (step->kind == STEP_OFFSET && i > 1 && step[-2].kind == STEP_STRIDE)
            landings[i - 2] += landings[i];
    }
    cr_assert_eq(end, code.length, "%s", fixed);
    for (uint32_t i = 0; i < program->count; i++) {
        const struct step *step = &program->steps[i];
        if (step->kind == STEP_BRANCH || step->kind == STEP_OFFSET || step->kind == STEP_STRIDE)
            cr_expect_eq(past_waits(code, landings[i]), addresses[step->target],
                         "line %u of\n%smisses its target in\n%s", step->line, texts[number],
                         fixed);
    }
    struct span table = section_in(object, ".rela.data").bytes;
    for (uint32_t i = 0; i < program->table_count; i++) {
        uint64_t entry =
            span_number(table, i * sizeof(Elf64_Rela) + offsetof(Elf64_Rela, r_addend), 8);
        cr_expect_eq(past_waits(code, entry), addresses[program->table[i]], "%s", fixed);
    }
}

Test(branching, every_jump_lands_where_it_did_before_a_fix)
{
    make_programs(2);
    const char *left = RUN_WAVELINT("fix", "source").out;
    uint32_t changed = 0;
    for (uint32_t i = 0; i < PROGRAMS; i++) {
        const char *fixed = read_file(scratch_path(test_printf("source/%03u.s", i))).data;
        changed += strcmp(fixed, texts[i]) != 0;
        expect_landings(i, assemble_program(i), fixed);
    }
    cr_expect_gt(changed, PROGRAMS / 5);
    expect_in(left, "would miss its target");
    cr_expect_null(strstr(left, "taken back"), "%s", left);
}

static const struct found *first_about_source(const found_list *list)
{
    FOR_EACH(const struct found, found, list)
        if (!strcmp(found->rule, "wait/read-before-load") ||
            !strcmp(found->rule, "hazard/valu-vgpr-dpp"))
            return found;
    return NULL;
}

/* The others must be what they would be if the accepted instruction were harmless. */
Test(branching, accepting_one_finding_hides_no_other)
{
    make_programs(3);
    const found_list *before = findings_in("source", NULL);
    for (uint32_t i = 0; i < PROGRAMS; i++) {
        const struct found *found = first_about_source(&before[i]);
        if (!found)
            continue;
        struct step *step = &programs[i].steps[found->step];
        uint32_t source = step->source;
        step->source = CLEAN_VGPR;
        write_program("harmless", i);
        step->source = source;
        step->remark = test_printf(" ; wavelint: allow %s -- meant", found->rule);
        write_program("accepted", i);
    }
    const found_list *accepted = findings_in("accepted", NULL);
    expect_same(accepted, findings_in("harmless", NULL), PROGRAMS);
    uint32_t uncovered = 0;
    for (uint32_t i = 0; i < PROGRAMS; i++)
        uncovered += before[i].count && accepted[i].count >= before[i].count;
    cr_expect_gt(uncovered, PROGRAMS / 20);
}
