/* v0 holds the work-item's id, v2 a source address, v3 the sum of what was read, and v[4:5] the
 * wave's data. s2 is the wave's number, and s10 to s12 count trips. */
#include "tests/support/generators/lds_programs.h"

#include "tests/support/scratch.h"

#define EMIT(maker, ...) text_printf(test_arena(), &(maker)->program.text, __VA_ARGS__)

struct maker {
    struct random *random;
    struct lds_program program;
    unsigned labels, depth;
};

static bool one_in(struct maker *maker, uint32_t odds)
{
    return !random_below(maker->random, odds);
}

static void state(struct maker *maker, struct lds_statement statement, const char *instruction)
{
    statement.depth = maker->depth;
    EMIT(maker, "%s ; #%u\n", instruction, maker->program.statements.count);
    *VECTOR_PUSH(test_arena(), &maker->program.statements) = statement;
}

static const char *access_instruction(const struct maker *maker, struct lds_statement access)
{
    bool wide = access.size == 8;
    if (access.action == LDS_COPY)
        return maker->program.is_gfx1250 ? "global_load_async_to_lds_b32 v1, v2, s[0:1]"
                                         : "global_load_lds_dword v2, s[0:1]";
    if (access.action == LDS_READ)
        return test_printf("ds_read_%c%u %s, v1", access.size < 4 ? 'u' : 'b', 8 * access.size,
                           wide ? "v[6:7]" : "v6");
    return test_printf("ds_%s%u v1, %s", access.action == LDS_WRITE ? "write_b" : "add_u",
                       8 * access.size, wide ? "v[4:5]" : "v4");
}

static void make_access(struct maker *maker)
{
    static const uint32_t sizes[] = {4, 4, 4, 4, 8, 8, 2, 1}, steps[] = {0, 0, 8, 256, 1024};
    static const enum lds_action actions[] = {LDS_READ,  LDS_READ, LDS_READ,  LDS_WRITE,
                                              LDS_WRITE, LDS_COPY, LDS_ATOMIC};
    struct random *random = maker->random;
    struct lds_statement access = {.action = RANDOM_PICK(random, actions)};
    access.size = access.action <= LDS_WRITE ? RANDOM_PICK(random, sizes) : 4;
    access.flip = one_in(maker, 2) ? random_below(random, 128) : 0;
    access.shift = one_in(maker, 4) ? random_below(random, 3) : 0;
    access.base = 1024 * random_below(random, 3);
    access.step = RANDOM_PICK(random, steps);
    access.lanes = one_in(maker, 4) ? (uint32_t)random_next(random) | 1 : UINT32_MAX;
    bool uses_m0 = access.action == LDS_COPY && !maker->program.is_gfx1250;
    access.flip &= uses_m0 ? 64 : UINT32_MAX;
    EMIT(maker, "s_mul_i32 s3, s%u, %u\ns_add_u32 s3, s3, %u\n", 10 + maker->depth, access.step,
         access.base + access.shift * access.size);
    EMIT(maker, "v_xor_b32 v1, %u, v0\nv_mad_u32_u24 v1, v1, %u, s3\n", access.flip, access.size);
    if (uses_m0)
        EMIT(maker, "v_readfirstlane_b32 s3, v1\ns_mov_b32 m0, s3\n");
    EMIT(maker, "s_mov_b32 exec_lo, %#x\n", access.lanes);
    state(maker, access, access_instruction(maker, access));
    if (access.action == LDS_READ)
        EMIT(maker, "v_add3_u32 v3, v3, v6, v7\n");
    EMIT(maker, "s_mov_b32 exec_lo, -1\n");
}

static void make_waits(struct maker *maker)
{
    static const char *const waits[2][2] = {{"s_waitcnt lgkmcnt(", "s_waitcnt vmcnt("},
                                            {"s_wait_dscnt (", "s_wait_asynccnt ("}};
    for (unsigned i = 0; i < 2; i++)
        if (!one_in(maker, 5))
            EMIT(maker, "%s%u)\n", waits[maker->program.is_gfx1250][i],
                 one_in(maker, 4) ? 1 + random_below(maker->random, 2) : 0);
}

static void make_barrier(struct maker *maker)
{
    make_waits(maker);
    if (maker->program.is_gfx1250) {
        EMIT(maker, "s_barrier_signal -1\n");
        if (one_in(maker, 4))
            make_access(maker);
    }
    EMIT(maker, maker->program.is_gfx1250 ? "s_barrier_wait -1\n" : "s_barrier\n");
}

static void make_branch(struct maker *maker, const char *label)
{
    uint32_t waves = 1 + random_below(maker->random, (1U << maker->program.waves) - 2);
    EMIT(maker, "s_bitcmp1_b32 %u, s2\n", waves);
    state(maker, (struct lds_statement){LDS_BRANCH, .waves = waves, .label = label},
          test_printf("s_cbranch_scc1 %s", label));
}

static void make_block(struct maker *maker, unsigned length);

static void make_loop(struct maker *maker, const char *label, unsigned length)
{
    unsigned counter = 10 + ++maker->depth, trips = 1 + random_below(maker->random, 4);
    state(maker, (struct lds_statement){.action = LDS_LOOP},
          test_printf("s_mov_b32 s%u, 0", counter));
    EMIT(maker, "%s:\n", label);
    make_block(maker, length);
    EMIT(maker, "s_add_u32 s%u, s%u, 1\ns_cmp_lt_u32 s%u, %u\n", counter, counter, counter, trips);
    state(maker, (struct lds_statement){LDS_REPEAT, .trips = trips, .label = label},
          test_printf("s_cbranch_scc1 %s", label));
    maker->depth--;
}

static void make_block(struct maker *maker, unsigned length)
{
    for (unsigned i = 0; i < length; i++) {
        const char *label = test_printf("label%u", maker->labels++);
        uint32_t kind = random_below(maker->random, 32);
        if (kind < 3 && maker->depth < LDS_MAX_DEPTH) {
            make_loop(maker, label, (length + 1) / 2);
        } else if (kind < 6) {
            make_branch(maker, label);
            make_block(maker, (length + 1) / 3);
            EMIT(maker, "%s:\n", label);
        } else if (kind < 7) {
            make_branch(maker, "end");
        } else if (kind < 9) {
            make_waits(maker);
        } else {
            make_access(maker);
            if (!one_in(maker, 3))
                make_barrier(maker);
        }
    }
}

struct lds_program lds_program_make(struct random *random)
{
    struct maker maker = {.random = random};
    struct lds_program *program = &maker.program;
    program->is_gfx1250 = one_in(&maker, 2);
    program->wave_size = program->is_gfx1250 ? 32 : 64;
    program->waves = 2 + random_below(random, LDS_MAX_WAVES - 1);
    EMIT(&maker,
         "; wavelint: target=%s workgroup=%u\n"
         "v_readfirstlane_b32 s2, v0\ns_lshr_b32 s2, s2, %d\ns_mul_i32 s3, s2, 0x1010101\n"
         "v_mov_b32 v4, s3\nv_mov_b32 v5, s3\nv_lshlrev_b32 v2, 2, v0\ns_mov_b32 s10, 0\n",
         program->is_gfx1250 ? "gfx1250" : "gfx942", program->waves * program->wave_size,
         __builtin_ctz(program->wave_size));
    make_block(&maker, 2 + random_below(random, 6));
    EMIT(&maker, "end:\nglobal_store_dword v2, v3, s[0:1]\ns_endpgm\n");
    return maker.program;
}
