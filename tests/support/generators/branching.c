#include "tests/support/generators/branching.h"

#include "tests/support/scratch.h"

enum {
    ALIGNMENT = 32,
    LOADED_VGPR = 4,
    WRITTEN_VGPR = 10,
};

static struct step *add(struct branching *program, enum step_kind kind, uint32_t size,
                        const char *format)
{
    struct step *step = &program->steps[program->count++];
    *step = (struct step){.kind = kind, .size = size, .format = format, .remark = ""};
    return step;
}

static void add_branch(struct random *random, struct branching *program, bool conditional)
{
    static const struct step branches[] = {
        {.format = "s_branch %s", .word = 0xbf820000},
        {.format = "s_cbranch_scc1 %s", .word = 0xbf850000},
        {.format = "s_cbranch_vccz %s", .word = 0xbf860000},
        {.format = "s_cbranch_execz %s", .word = 0xbf880000},
        {.format = "s_call_b64 s[30:31], %s", .word = 0xba9e0000},
    };
    const struct step *choice = &branches[conditional ? 1 + random_below(random, 4) : 0];
    struct step *step = add(program, STEP_BRANCH, 4, choice->format);
    step->word = choice->word;
    step->spelling = random_below(random, 2) ? BY_LABEL : random_below(random, SPELLINGS);
}

static void add_computed_jump(struct random *random, struct branching *program, bool by_stride)
{
    if (by_stride)
        add(program, STEP_STRIDE, 8, "s_cselect_b32 s6, 0, %s");
    add(program, STEP_GETPC, 4, "s_getpc_b64 s[4:5]");
    add(program, STEP_OFFSET, 8, "s_add_u32 s4, s4, %s")->spelling = random_below(random, IN_WORDS);
    add(program, STEP_PLAIN, 4, "s_addc_u32 s5, s5, %s");
    if (by_stride) {
        add(program, STEP_PLAIN, 4, "s_add_u32 s4, s4, s6");
        add(program, STEP_PLAIN, 4, "s_addc_u32 s5, s5, %s");
    }
    add(program, STEP_PLAIN, 4, "s_setpc_b64 s[4:5]");
}

static void add_table_jump(struct random *random, struct branching *program)
{
    add(program, STEP_PLAIN, 8, "s_load_dwordx2 s[8:9], s[0:1], 0");
    add(program, STEP_WAIT, 4, "s_waitcnt lgkmcnt(0)");
    add(program, STEP_PLAIN, 4, "s_setpc_b64 s[8:9]");
    program->table_count = 1 + random_below(random, COUNT_OF(program->table));
}

static void add_exit(struct random *random, struct branching *program)
{
    uint32_t choice = random_below(random, 8);
    if (choice < 2)
        add_branch(random, program, false);
    else if (choice < 4)
        add_computed_jump(random, program, choice == 3);
    else if (choice == 4)
        add_table_jump(random, program);
    else
        add(program, STEP_PLAIN, 4, choice == 5 ? "s_setpc_b64 s[30:31]" : "s_endpgm");
}

static void add_work(struct random *random, struct branching *program)
{
    uint32_t choice = random_below(random, 12), loaded = LOADED_VGPR + random_below(random, 2);
    if (choice < 3)
        add(program, STEP_PLAIN, 8, test_printf("global_load_dword v%u, v[0:1], off", loaded));
    else if (choice < 7)
        add(program, STEP_READ, 4, "v_mov_b32 v10, %s")->source = loaded;
    else if (choice == 7)
        add(program, STEP_READ, 8,
            test_printf("v_mov_b32_dpp v%u, %%s row_shr:1", CLEAN_VGPR + 1 + program->count))
            ->source = WRITTEN_VGPR;
    else if (choice == 8)
        add(program, STEP_PLAIN, 4, "s_cmp_eq_u32 s2, s3");
    else if (choice < 11)
        add_branch(random, program, true);
    else
        add_exit(random, program);
}

static void add_function(struct random *random, struct branching *program, bool is_last)
{
    uint32_t first = program->count;
    for (uint32_t left = 2 + random_below(random, 8); left--;) {
        if (!random_below(random, 10))
            add(program, STEP_WAIT, 4, "s_waitcnt vmcnt(1)");
        uint32_t goal = program->count;
        add_work(random, program);
        program->steps[goal].is_goal = true;
    }
    if (is_last)
        add(program, STEP_PLAIN, 4, "s_endpgm");
    else if (random_below(random, 4))
        add_exit(random, program);
    program->steps[first].starts_function = true;
    program->steps[first].sized = random_below(random, 2);
    /* Padding that runs has wait states in the object alone. */
    program->steps[first].aligned =
        first && !strcmp(program->steps[first - 1].format, "s_endpgm") && random_below(random, 2);
}

/* Mostly one that is near. */
static uint32_t pick_goal(struct random *random, const struct branching *program, uint32_t from)
{
    for (;;) {
        uint32_t goal = random_below(random, 4) ? from + random_below(random, 12) - 3
                                                : random_below(random, program->count);
        if (goal < program->count && program->steps[goal].is_goal)
            return goal;
    }
}

/* An object shows a `.L` label only through a branch or an entry that names it alone. */
static void give_label(struct step *step, bool named_alone)
{
    if (!step->label || !named_alone)
        step->label = named_alone ? ".L" : "at";
}

static void aim(struct random *random, struct branching *program, uint32_t index)
{
    struct step *step = &program->steps[index];
    step->target = pick_goal(random, program, index);
    if (step->kind == STEP_OFFSET && index > 1 && step[-2].kind == STEP_STRIDE &&
        step[-2].target < step->target) {
        uint32_t earlier = step[-2].target;
        step[-2].target = step->target;
        step->target = earlier;
    }
    step->source =
        step->spelling == BY_LABEL ? step->target : pick_goal(random, program, step->target);
    if (step->kind != STEP_STRIDE && step->spelling <= BY_LABEL_AND_NUMBER)
        give_label(&program->steps[step->source],
                   step->kind == STEP_BRANCH && step->spelling == BY_LABEL);
}

void branching_make(struct random *random, struct branching *program)
{
    program->count = program->table_count = 0;
    for (uint32_t left = 1 + random_below(random, 3); left--;)
        add_function(random, program, !left);
    uint32_t address = 0;
    for (uint32_t i = 0; i < program->count; i++) {
        struct step *step = &program->steps[i];
        step->address = step->aligned ? (address + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT : address;
        address = step->address + step->size;
        if (step->kind == STEP_BRANCH || step->kind == STEP_OFFSET || step->kind == STEP_STRIDE)
            aim(random, program, i);
    }
    for (uint32_t i = 0; i < program->table_count; i++) {
        program->table[i] = pick_goal(random, program, random_below(random, program->count));
        give_label(&program->steps[program->table[i]], true);
    }
}

/* In bytes. */
static int32_t distance_of(const struct branching *program, const struct step *step)
{
    uint32_t from = step->kind == STEP_STRIDE   ? program->steps[step[2].target].address
                    : step->kind == STEP_OFFSET ? step->address
                                                : step->address + step->size;
    return (int32_t)(program->steps[step->target].address - from);
}

static const char *label_of(const struct branching *program, const struct step *step)
{
    int32_t rest =
        (int32_t)(program->steps[step->target].address - program->steps[step->source].address);
    const char *label = test_printf("%s%u", program->steps[step->source].label, step->source);
    return rest ? test_printf("%s%+d", label, rest) : label;
}

static const char *operand_of(const struct branching *program, const struct step *step)
{
    bool by_label = step->spelling <= BY_LABEL_AND_NUMBER;
    switch (step->kind) {
    case STEP_READ:
        return test_printf("v%u", step->source);
    case STEP_BRANCH:
        if (step->spelling == BY_LABEL_AND_NUMBER)
            return test_printf(".Lto%td", step - program->steps);
        return by_label ? label_of(program, step)
                        : test_printf("%d", distance_of(program, step) / 4);
    case STEP_OFFSET:
        if (by_label)
            return test_printf("(%s-.Lbase%td)&4294967295", label_of(program, step),
                               step - 1 - program->steps);
        return test_printf("lit(%d)", distance_of(program, step));
    case STEP_STRIDE:
        return test_printf("lit(%d)", distance_of(program, step));
    default:
        /* An upper half. */
        return step > program->steps && step[-1].kind == STEP_OFFSET &&
                       distance_of(program, step - 1) < 0
                   ? "-1"
                   : "0";
    }
}

static const char *statement_of(const struct branching *program, const struct step *step)
{
    if (step->kind == STEP_BRANCH && step->spelling == IN_WORDS)
        return test_printf(".long %#x", step->word | (uint16_t)(distance_of(program, step) / 4));
    const char *gap = strstr(step->format, "%s");
    return gap ? test_printf("%.*s%s%s", (int)(gap - step->format), step->format,
                             operand_of(program, step), gap + 2)
               : step->format;
}

const char *branching_text(struct branching *program)
{
    struct arena *arena = test_arena();
    text_buffer text = {0};
    text_printf(arena, &text, "; wavelint: target=gfx900:xnack-\n");
    for (uint32_t i = 0, function = 0, line = 1, counted = 0; i < program->count; i++) {
        struct step *step = &program->steps[i];
        if (step->starts_function) {
            function = i;
            text_printf(arena, &text, "%s.type f%u,@function\nf%u:\n",
                        step->aligned ? ".p2align 5\n" : "", i, i);
        }
        if (step->label)
            text_printf(arena, &text, "%s%u:\n", step->label, i);
        if (step->kind == STEP_BRANCH && step->spelling == BY_LABEL_AND_NUMBER)
            text_printf(arena, &text, ".set .Lto%u, %s\n", i, label_of(program, step));
        for (; counted < text.count; counted++)
            line += text.items[counted] == '\n';
        step->line = line;
        text_printf(arena, &text, "    %s%s\n", statement_of(program, step), step->remark);
        if (step->kind == STEP_GETPC && step[1].spelling != BY_NUMBER)
            text_printf(arena, &text, ".Lbase%u:\n", i);
        if (program->steps[function].sized && (i + 1 == program->count || step[1].starts_function))
            text_printf(arena, &text, ".size f%u, .-f%u\n", function, function);
    }
    for (uint32_t i = 0; i < program->table_count; i++)
        text_printf(arena, &text, ".data\n.quad %s%u\n", program->steps[program->table[i]].label,
                    program->table[i]);
    return text.items;
}
