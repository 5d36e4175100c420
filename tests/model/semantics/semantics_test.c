/* The table of what instructions compute, against LLVM. llc compiles random expressions, the
 * concrete evaluator runs its output, and opt folds the same expressions for the same inputs.
 * SEMANTICS_SEED chooses other expressions. */
#include <criterion/criterion.h>
#include <stdlib.h>

#include "model/semantics/operation.h"
#include "tests/support/binaries.h"
#include "tests/support/generators/expressions.h"
#include "tests/support/waves.h"

enum {
    FUNCTIONS = 240, /* For each configuration. */
    ROUNDS = 5,      /* Runs of each function, with other uniform arguments... */
    GROUPS = 2,      /* ...and this many sets of divergent ones, spread over the lanes. */
    USED_REGISTERS = 48,
    MAX_ROWS = 256,
};

static const struct configuration {
    const char *processor;
    unsigned wave_size;
    const char *option;
} configurations[] = {
    {"gfx700", 64, "-O2"},
    {"gfx803", 64, "-O2"},
    {"gfx900", 64, "-O2"},
    {"gfx950", 64, "-O2"},
    {"gfx1030", 32, "-O2"},
    {"gfx1100", 32, "-mattr=-real-true16"},
    {"gfx1100", 32, "-mattr=+real-true16"},
    {"gfx1201", 64, "-mattr=+wavefrontsize64"},
    {"gfx1250", 32, "-O2"},
};

struct round {
    uint32_t uniform[ARGUMENTS], divergent[GROUPS][ARGUMENTS];
    uint64_t folded[GROUPS];
};

struct sample {
    const char *body;
    struct round rounds[ROUNDS];
};

struct coverage {
    unsigned functions, sdwa, pairs, clamps; /* Of functions whose results were all known. */
    bool rows[MAX_ROWS];
};

static const char *parameters(const char *uniform_attribute)
{
    const char *list = "";
    for (unsigned i = 0; i < 2 * ARGUMENTS; i++)
        list = test_printf("%s%si32 %s %%%c%u", list, i ? ", " : "",
                           i < ARGUMENTS ? uniform_attribute : "", i < ARGUMENTS ? 's' : 'v',
                           i % ARGUMENTS);
    return list;
}

static void make_sample(struct random *random, unsigned turn, bool has_perm, struct sample *sample)
{
    sample->body = expression_make(random, turn, has_perm);
    for (struct round *round = sample->rounds; round < sample->rounds + ROUNDS; round++) {
        /* In the first round all arguments are equal, as compares need. */
        uint32_t common = expression_input(random);
        bool equal = round == sample->rounds;
        for (unsigned i = 0; i < ARGUMENTS; i++) {
            round->uniform[i] = equal ? common : expression_input(random);
            for (unsigned group = 0; group < GROUPS; group++)
                round->divergent[group][i] = equal && !group ? common : expression_input(random);
        }
    }
}

static void write_calls(text_buffer *module, unsigned number, const struct round *round,
                        unsigned id)
{
    for (unsigned group = 0; group < GROUPS; group++) {
        text_printf(test_arena(), module, "  %%r%u.%u = call i64 @f%u(", id, group, number);
        for (unsigned i = 0; i < 2 * ARGUMENTS; i++)
            text_printf(test_arena(), module, "%si32 %u", i ? ", " : "",
                        (i < ARGUMENTS ? round->uniform : round->divergent[group])[i % ARGUMENTS]);
        text_printf(test_arena(), module, ")\n  store volatile i64 %%r%u.%u, ptr %%out\n", id,
                    group);
    }
}

static void fold(struct sample *samples)
{
    text_buffer module = {0};
    const char *list = parameters("");
    for (unsigned i = 0; i < FUNCTIONS; i++) {
        text_printf(test_arena(), &module,
                    "define internal i64 @f%u(%s) alwaysinline {\n%s  ret i64 %%result\n}\n"
                    "define void @calls%u(ptr %%out) {\n",
                    i, list, samples[i].body, i);
        for (unsigned round = 0; round < ROUNDS; round++)
            write_calls(&module, i, &samples[i].rounds[round], round);
        text_printf(test_arena(), &module, "  ret void\n}\n");
    }
    const char *at = TOOL(LLVM("opt"), "-S", "-passes=always-inline,function(sccp)",
                          scratch_file("folded.ll", module.items));
    for (unsigned i = 0; i < FUNCTIONS * ROUNDS * GROUPS; i++) {
        struct sample *sample = &samples[i / (ROUNDS * GROUPS)];
        at = strstr(at, "store volatile i64 ");
        cr_assert_not_null(at);
        char *end;
        sample->rounds[i / GROUPS % ROUNDS].folded[i % GROUPS] =
            (uint64_t)strtoll(at + strlen("store volatile i64 "), &end, 10);
        cr_assert_eq(*end, ',', "opt did not fold:\n%s", sample->body);
        at = end;
    }
}

/* A shader takes `inreg` arguments from s0 on and the others from v0 on, and returns floats there.
 */
static const char *compile(const struct configuration *configuration, const struct sample *samples)
{
    text_buffer module = {0};
    const char *list = parameters("inreg");
    for (unsigned i = 0; i < FUNCTIONS; i++)
        text_printf(test_arena(), &module,
                    "define amdgpu_gs <2 x float> @f%u(%s) {\n%s"
                    "  %%floats = bitcast i64 %%result to <2 x float>\n"
                    "  ret <2 x float> %%floats\n}\n",
                    i, list, samples[i].body);
    return TOOL(LLVM("llc"), "-mtriple=amdgcn", test_printf("-mcpu=%s", configuration->processor),
                configuration->option, "-o", "-", scratch_file("compiled.ll", module.items));
}

static unsigned group_of(unsigned lane)
{
    return (unsigned)__builtin_popcount(lane) % GROUPS;
}

/* Other registers hold noise, so that llc may read what it leaves undefined. */
static void enter(struct wave *wave, struct random *random, const struct round *round)
{
    for (unsigned reg = 0; reg < USED_REGISTERS; reg++) {
        uint32_t noise = (uint32_t)random_next(random);
        wave_set_scalar(wave, reg, reg < ARGUMENTS ? round->uniform[reg] : noise);
        wave->vectors[reg].known = UINT64_MAX;
        for (unsigned lane = 0; lane < wave->size; lane++)
            wave->vectors[reg].values[lane] =
                reg < ARGUMENTS ? round->divergent[group_of(lane)][reg] : noise + lane;
    }
    for (unsigned half = 0; half < wave->size / 32; half++)
        wave_set_scalar(wave, REG_EXEC + half, UINT32_MAX);
}

static const char *report(const char *assembly, const struct function *function,
                          const struct sample *sample, const struct round *round, unsigned lane)
{
    const char *code = strstr(assembly, test_printf("\n%s:", function->name));
    const char *text =
        test_printf("%s%.*s", sample->body, (int)(strstr(code, "\n.Lfunc_end") - code), code);
    for (unsigned i = 0; i < ARGUMENTS; i++)
        text = test_printf("%s\ns%u = %#x, v%u = %#x", text, i, round->uniform[i], i,
                           round->divergent[group_of(lane)][i]);
    return text;
}

/* Fails on a wrong value. False if any was unknown. */
static bool compare(const struct wave *wave, const char *assembly, const struct function *function,
                    const struct sample *sample, const struct round *round)
{
    bool all_known = true;
    for (unsigned i = 0; i < 2 * wave->size; i++) {
        unsigned half = i % 2, lane = i / 2;
        uint32_t got = wave->vectors[half].values[lane];
        uint32_t wanted = (uint32_t)(round->folded[group_of(lane)] >> 32 * half);
        if (!(wave->vectors[half].known >> lane & 1))
            all_known = false;
        else if (got != wanted)
            cr_assert_fail("on %s, v%u is %#x in lane %u, but opt gives %#x:\n%s",
                           function->target.processor->name, half, got, lane, wanted,
                           report(assembly, function, sample, round, lane));
    }
    return all_known;
}

static void note_covered(struct coverage *coverage, const struct program *program,
                         const struct function *function, const bool *rows)
{
    coverage->functions++;
    for (unsigned row = 0; row < semantics_count; row++)
        coverage->rows[row] |= rows[row];
    for (uint32_t i = function->first; i < function->end; i++) {
        const struct insn *insn = &program->insns.items[i];
        coverage->sdwa += (insn->traits & T_SDWA) != 0;
        coverage->pairs += (insn->traits & T_VOPD) != 0;
        coverage->clamps += insn_has_modifiers(insn) && insn->modifiers.clamp;
    }
}

static void try_configuration(struct random *random, unsigned index, struct coverage *coverage)
{
    const struct configuration *configuration = &configurations[index];
    struct sample *samples = ARENA_NEW(test_arena(), struct sample, FUNCTIONS);
    for (unsigned i = 0; i < FUNCTIONS; i++)
        make_sample(random, index * FUNCTIONS + i, strcmp(configuration->processor, "gfx700") != 0,
                    &samples[i]);
    fold(samples);
    const char *assembly = compile(configuration, samples);
    const struct program *program =
        waves_read(configuration->processor, configuration->wave_size, assembly);
    struct wave *wave = wave_new(configuration->wave_size);
    /* One that returns its arguments has no instruction, and so is not among them. */
    FOR_EACH(const struct function, function, &program->functions) {
        unsigned long i = strtoul(function->name + strlen("f"), NULL, 10);
        bool rows[MAX_ROWS] = {0}, all_known = true;
        for (const struct round *round = samples[i].rounds; round < samples[i].rounds + ROUNDS;
             round++) {
            enter(wave, random, round);
            all_known &= wave_run(wave, program, function, rows) &&
                         compare(wave, assembly, function, &samples[i], round);
        }
        if (all_known)
            note_covered(coverage, program, function, rows);
    }
}

Test(semantics, compiled_expressions_give_what_llvm_folds)
{
    require_program(LLVM("llc"));
    require_program(LLVM("opt"));
    cr_assert_leq(semantics_count, MAX_ROWS);
    const char *seed = getenv("SEMANTICS_SEED");
    struct random random = {seed ? strtoull(seed, NULL, 10) : 0};
    struct coverage coverage = {0};
    for (unsigned i = 0; i < COUNT_OF(configurations); i++) {
        unsigned before = coverage.functions;
        try_configuration(&random, i, &coverage);
        cr_expect_geq(coverage.functions - before, FUNCTIONS * 4 / 5, "%s: only %u are known",
                      configurations[i].processor, coverage.functions - before);
    }
    cr_expect_geq(coverage.sdwa, 30);
    cr_expect_geq(coverage.pairs, 100);
    cr_expect_geq(coverage.clamps, 50);
    for (const char *at = expression_mnemonics; *at; at += strcspn(at, " ") + 1) {
        struct span mnemonic = {at, strcspn(at, " ")};
        cr_expect(coverage.rows[row_named(mnemonic)], "%.*s was not compared", (int)mnemonic.length,
                  at);
    }
}
