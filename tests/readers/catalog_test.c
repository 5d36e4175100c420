/* Decoders on several threads share a catalog that is too small for their code. */
#include <criterion/criterion.h>

#include "readers/decoder/catalog.h"
#include "readers/decoder/decoder.h"
#include "tests/support/generators/random.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

/* For gfx900. */
#define S_MOV_S0_LITERAL 0xbe8000ffU
#define S_MOVK_S0 0xb0000000U

enum {
    THREADS = 4,
    INPUTS = 40,
    INSTRUCTIONS = 100,
    VALUES = 600, /* Two encodings each, so that inputs share some and tables grow. */
};

struct worker {
    pthread_t thread;
    struct decoder *decoder;
    struct target target;
    struct random random;
    unsigned right; /* Instructions. */
};

static void decode_input(struct worker *worker)
{
    uint32_t code[2 * INSTRUCTIONS], values[INSTRUCTIONS];
    size_t words = 0;
    for (unsigned i = 0; i < INSTRUCTIONS; i++) {
        values[i] = 1000 + random_below(&worker->random, VALUES);
        bool wide = random_below(&worker->random, 2);
        code[words++] = wide ? S_MOV_S0_LITERAL : S_MOVK_S0 | values[i];
        if (wide)
            code[words++] = values[i];
    }
    struct arena arena = {0};
    struct decoding decoding = decoder_run(worker->decoder, &arena, &worker->target,
                                           (struct span){(const char *)code, 4 * words});
    for (uint32_t i = 0; i < decoding.insns.count && i < INSTRUCTIONS; i++) {
        const struct decoded *decoded = decoding.insns.items[i];
        const char *mnemonic = decoded->insn.size == 8 ? "s_mov_b32" : "s_movk_i32";
        worker->right +=
            span_is(decoded_text(decoded), arena_printf(&arena, "%s s0, %#x", mnemonic, values[i]));
    }
    arena_free(&arena);
}

static void *work(void *data)
{
    struct worker *worker = data;
    for (unsigned i = 0; i < INPUTS; i++) {
        decode_input(worker);
        decoder_release(worker->decoder);
    }
    return NULL;
}

static struct worker worker_on(struct catalog *catalog, uint64_t seed)
{
    require_program(WAVELINT_BINARY "-decode");
    struct worker worker = {.decoder = decoder_new(&test_decoder_command, catalog),
                            .random = {seed}};
    cr_assert_null(target_parse(test_arena(), span_of("gfx900"), &worker.target));
    return worker;
}

Test(catalog, serves_threads_while_it_starts_anew)
{
    struct catalog catalog = CATALOG_OF(VALUES);
    struct worker workers[THREADS];
    for (unsigned i = 0; i < THREADS; i++) {
        workers[i] = worker_on(&catalog, i);
        cr_assert_not(pthread_create(&workers[i].thread, NULL, work, &workers[i]));
    }
    for (unsigned i = 0; i < THREADS; i++) {
        cr_assert_not(pthread_join(workers[i].thread, NULL));
        cr_expect_eq(workers[i].right, INPUTS * INSTRUCTIONS, "%u", workers[i].right);
        decoder_free(workers[i].decoder);
    }
    catalog_close(&catalog);
}

Test(catalog, keeps_a_full_generation_for_its_last_user)
{
    struct catalog catalog = CATALOG_OF(1);
    struct worker early = worker_on(&catalog, 1), late = worker_on(&catalog, 1);
    decode_input(&early);
    decode_input(&late); /* The same code, so it makes nothing of its own. */
    cr_assert_not_null(catalog.generation);
    decoder_release(early.decoder);
    cr_expect_null(catalog.generation);

    late.random = (struct random){1};
    decode_input(&late);
    cr_expect_eq(late.right, 2 * INSTRUCTIONS);
    cr_expect_null(catalog.generation);
    decode_input(&early);
    cr_expect_eq(early.right, 2 * INSTRUCTIONS);
    cr_expect_not_null(catalog.generation);
    decoder_free(early.decoder);
    decoder_free(late.decoder);
    catalog_close(&catalog);
}
