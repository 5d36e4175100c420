/* The analyses of values and masks against the concrete evaluator: all that they say must hold in a
 * run, and the run must be a path of the feasible graph. VALUES_SEED chooses other programs. */
#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdio.h>

#include "model/flow/flow.h"
#include "tests/support/generators/integer_programs.h"
#include "tests/support/scratch.h"
#include "tests/support/waves.h"

enum {
    PROGRAMS = 1000,
    RUNS = 4,
    MOST_STEPS = 150,
};

/* How much there was to check. */
struct tally {
    unsigned steps, constants, intervals, bases, parts, conditions, closed_ways, splits, relations;
};

struct run {
    struct random random;
    struct integer_program code;
    struct flow flow;
    struct wave *wave;
    uint64_t entry_exec;
    uint32_t at, before;
    struct tally tally;
};

static void require(const struct run *run, bool holds, const char *what, const char *more)
{
    if (holds)
        return;
    unsigned index = 0; /* The program goes apart, since Criterion cuts long messages. */
    for (const char *line = run->code.text, *end; (end = strchr(line, '\n')); line = end + 1)
        if (*line != ';')
            fprintf(stderr, "%.*s%s\n", (int)(end - line), line,
                    end[-1] == ':' ? "" : test_printf(" ; %u", index++));
    cr_assert_fail("from instruction %u to %u, with EXEC %#" PRIx64 " on entry: %s%s", run->before,
                   run->at, run->entry_exec, what, more);
}

static uint32_t number_in(const struct wave *wave, unsigned reg, unsigned lane)
{
    if (reg <= REG_SCC)
        return wave->scalars[reg].value;
    if (reg < REG_VGPR || reg >= REG_VGPR + USED_VGPRS)
        abort();
    return wave->vectors[reg - REG_VGPR].values[lane];
}

static uint64_t scalars_in(const struct wave *wave, unsigned reg, unsigned count)
{
    return number_in(wave, reg, 0) | (count == 2 ? (uint64_t)number_in(wave, reg + 1, 0) << 32 : 0);
}

static uint64_t exec_of(const struct wave *wave)
{
    return scalars_in(wave, REG_EXEC, wave->size / 32);
}

/* Whatever the evaluator does not know may be anything. */
static void fill_unknowns(struct run *run)
{
    for (unsigned reg = 0; reg <= REG_SCC; reg++) {
        struct scalar *scalar = &run->wave->scalars[reg];
        if (scalar->known == UINT32_MAX)
            continue;
        uint32_t any = integer_program_number(&run->random) & (reg == REG_SCC ? 1 : UINT32_MAX);
        wave_set_scalar(run->wave, reg, (scalar->value & scalar->known) | (any & ~scalar->known));
    }
    for (struct lanes *lanes = run->wave->vectors; lanes < run->wave->vectors + USED_VGPRS;
         lanes++) {
        FOR_EACH_BIT(lane, ~lanes->known)
            lanes->values[lane] = integer_program_number(&run->random);
        lanes->known = UINT64_MAX;
    }
}

static bool holds_in_lane(const struct run *run, struct reg_value value, unsigned reg,
                          unsigned lane)
{
    uint32_t number = number_in(run->wave, reg, lane);
    /* The one lane may be one that does not count. */
    bool all_count = (unsigned)__builtin_popcountll(run->entry_exec) == run->wave->size;
    bool related = value.base == NO_REG || (value.marks & BASE_IN_ONE_LANE && !all_count);
    FOR_EACH_BIT(other, related ? 0 : value.marks & BASE_IN_ONE_LANE ? run->entry_exec : BIT(lane))
        related |= number == number_in(run->wave, value.base, other) + value.offset;
    return related && range_holds(value.range, number);
}

static bool vector_holds(const struct run *run, const struct reg_state *state, unsigned reg)
{
    struct reg_value written = regs_slot(state, reg), kept = regs_slot(state, reg + KEPT_PART);
    struct reg_value read = regs_read(state, reg);
    uint64_t exec = exec_of(run->wave);
    bool holds = true;
    FOR_EACH_BIT(lane, run->entry_exec) {
        bool active = exec >> lane & 1, in_written = holds_in_lane(run, written, reg, lane);
        bool in_kept = written.marks & PART_WRITTEN && holds_in_lane(run, kept, reg, lane);
        holds &= in_written || in_kept;
        holds &= !written.lanes || (written.lanes >> lane & 1 ? in_written : in_kept);
        holds &= active ? in_written || !written.depth : in_kept || !(written.marks & PART_IS_EXEC);
        holds &= !active || holds_in_lane(run, read, reg, lane);
    }
    return holds;
}

/* In wave64, a register is the half of a mask that its number says. */
static bool scalar_holds(const struct run *run, struct reg_value value, unsigned reg)
{
    uint32_t counted = (uint32_t)(run->entry_exec >> (run->wave->size == 64 ? reg % 2 * 32 : 0));
    return holds_in_lane(run, value, reg, 0) &&
           !(value.marks & MASK_HAS_ALL && counted & ~number_in(run->wave, reg, 0)) &&
           !(value.marks & MASK_WITHIN_ENTRY && ~counted & number_in(run->wave, reg, 0));
}

static bool condition_holds(const struct wave *wave, struct condition test)
{
    uint64_t left = scalars_in(wave, test.left, test.width);
    uint64_t right = test.right != NO_REG ? scalars_in(wave, test.right, test.width)
                     : test.width == 2    ? (uint64_t)(int32_t)test.constant
                                          : test.constant;
    return test.comparison & (test.masks ? comparison_of(left & right, 0, false)
                                         : comparison_of(left, right, test.width == 2));
}

static void check_state(struct run *run, const struct reg_state *state)
{
    FOR_EACH_SLOT(reg, state, 0, REG_END) {
        struct reg_value value = regs_slot(state, reg);
        if (reg == SLOT_BANKS || reg == SLOT_INDEX)
            continue;
        if (!(reg_is_vector(reg) ? vector_holds(run, state, reg) : scalar_holds(run, value, reg))) {
            text_buffer text = {0};
            struct reg_value kept = regs_slot(state, reg_is_vector(reg) ? reg + KEPT_PART : reg);
            value_print(test_arena(), &text, reg, value, &kept);
            require(run, false, "it is false that ", text.items);
        }
        run->tally.constants += range_is_constant(value.range);
        run->tally.intervals += !range_is_constant(value.range) && !range_is_any(value.range);
        run->tally.bases += value.base != NO_REG;
        run->tally.parts += !!(value.marks & PART_WRITTEN);
    }
    require(run,
            range_holds(regs_slot(state, SLOT_INDEX).range, number_in(run->wave, REG_M0, 0) & 0xff),
            "the index is not M0", "");
    if (state->status.scc.width)
        require(run,
                condition_holds(run->wave, state->status.scc) == number_in(run->wave, REG_SCC, 0),
                "SCC stands for another test", "");
    run->tally.conditions += !!state->status.scc.width;
    run->tally.steps++;
}

static uint64_t mask_in(const struct run *run, unsigned slot)
{
    uint64_t all = UINT64_MAX >> (64 - run->wave->size);
    return slot == MASK_ALL
               ? all
               : scalars_in(run->wave, run->flow.masks.reg_of[slot], run->wave->size / 32);
}

static void check_masks(struct run *run, const struct node *node)
{
    struct mask_cursor cursor;
    mask_cursor_enter(&cursor, flow_masks(&run->flow), node);
    uint64_t slots = UINT64_MAX >> (MASK_SLOTS - cursor.masks->slot_count) & ~BIT(MASK_SPARE);
    FOR_EACH_BIT(slot, slots) {
        struct mask_row row = cursor.state.rows[slot];
        uint64_t mask = mask_in(run, slot), wrong = 0;
        FOR_EACH_BIT(other, row.supersets & slots)
            wrong |= mask & ~mask_in(run, other);
        FOR_EACH_BIT(other, row.subsets & slots)
            wrong |= ~mask & mask_in(run, other);
        FOR_EACH_BIT(other, row.disjoint & slots)
            wrong |= mask & mask_in(run, other);
        require(run, !wrong, "two masks relate otherwise", "");
        run->tally.relations += mask && row.supersets & slots & ~BIT(slot) & ~BIT(MASK_ALL);
    }
}

/* The node after `from`, or the entry, that starts at the instruction. */
static const struct node *node_after(const struct graph *graph, const struct node *from,
                                     uint32_t at)
{
    for (uint32_t i = 0; i < (from ? from->successor_count : graph->nodes.count); i++) {
        const struct node *node = &graph->nodes.items[from ? graph_successors(graph, from)[i] : i];
        if (node->first == at && (from || node->root == ROOT_ENTRY))
            return node;
    }
    return NULL;
}

static void start_wave(struct run *run, bool all_lanes)
{
    struct wave *wave = run->wave;
    memset(wave->scalars, 0, sizeof wave->scalars);
    memset(wave->vectors, 0, USED_VGPRS * sizeof *wave->vectors);
    uint64_t some = random_next(&run->random) >> random_below(&run->random, 64) | 1;
    some <<= random_below(&run->random, 2) ? random_below(&run->random, wave->size) : 0;
    run->entry_exec = (all_lanes ? UINT64_MAX : some) & UINT64_MAX >> (64 - wave->size);
    for (unsigned half = 0; half < wave->size / 32; half++)
        wave_set_scalar(wave, REG_EXEC + half, (uint32_t)(run->entry_exec >> 32 * half));
    run->at = run->before = 0;
}

/* Even where the evaluator does not know a compare or a carry, inactive lanes get 0. */
static void step_wave(struct wave *wave, const struct program *program, const struct insn *insn)
{
    uint64_t exec = exec_of(wave);
    wave_step(wave, program, insn);
    FOR_EACH_OPERAND(operand, program, insn) {
        if (!(insn->traits & T_VALU) || !operand->written || operand->role == ROLE_DST ||
            !reg_is_scalar(operand->first))
            continue;
        for (unsigned half = 0; half < wave->size / 32; half++) {
            struct scalar *mask = &wave->scalars[operand->first + half];
            mask->value &= mask->known;
            mask->known |= ~(uint32_t)(exec >> 32 * half);
        }
    }
}

static void check_run(struct run *run, struct value_cursor *cursor)
{
    const struct program *program = run->flow.program;
    const struct node *node = NULL, *feasible = NULL;
    for (unsigned step = 0; step < MOST_STEPS; step++) {
        fill_unknowns(run);
        if (!node || run->before + 1 == node->end) {
            node = node_after(&run->flow.lane_graph, node, run->at);
            feasible = node_after(flow_feasible_graph(&run->flow), feasible, run->at);
            require(run, node && values_reach(cursor->values, node), "the values close the way",
                    "");
            require(run, feasible, "the feasible graph lacks the way", "");
            check_masks(run, node);
        }
        check_state(run, value_cursor_seek(cursor, node, run->at));
        const struct insn *insn = &program->insns.items[run->at];
        if (run->at + 1 == program->insns.count)
            return;
        bool taken = false;
        if (insn->traits & T_CONTROL)
            require(run, wave_takes_branch(run->wave, program, insn, &taken), "unknown branch", "");
        step_wave(run->wave, program, insn);
        run->before = run->at;
        run->at = taken ? insn->destination : run->at + 1;
    }
}

static void tally_graphs(struct run *run)
{
    const struct graph *feasible = flow_feasible_graph(&run->flow);
    unsigned reached = 0;
    FOR_EACH(const struct node, node, &run->flow.lane_graph.nodes) {
        run->tally.closed_ways += !!flow_values(&run->flow)->ends[node->origin].closed_ways;
        reached += values_reach(flow_values(&run->flow), node);
    }
    run->tally.splits += feasible->nodes.count > reached;
}

static void check_program(struct arena *arena, struct run *run, enum values_scope scope)
{
    struct resolved_program *resolved = ARENA_NEW(arena, struct resolved_program, 1);
    resolved->program = *run->code.program;
    run->flow = flow_of(arena, resolved, resolved->program.functions.items, 0);
    run->flow.values_scope = scope;
    struct value_cursor *cursor = value_cursor_new(arena, flow_values(&run->flow));
    tally_graphs(run);
    for (unsigned i = 0; i < RUNS; i++) {
        start_wave(run, i % 2);
        check_run(run, cursor);
    }
}

static void check_programs(uint64_t seed, const char *processor, unsigned wave_size)
{
    struct run run = {random_seeded("VALUES_SEED", seed), .wave = wave_new(wave_size)};
    struct arena *arena = arena_child(test_arena());
    unsigned sliced_closed_ways = 0;
    for (unsigned number = 0; number < PROGRAMS; number++) {
        run.code = integer_program_make(arena, &run.random, processor, wave_size);
        check_program(arena, &run, VALUES_ALL);
        struct tally whole = run.tally;
        check_program(arena, &run, VALUES_SLICED);
        sliced_closed_ways += run.tally.closed_ways - whole.closed_ways;
        check_program(arena, &run, VALUES_BRANCHES);
        run.tally = whole;
        arena_free(arena);
    }
    struct tally tally = run.tally;
    cr_expect_gt(tally.steps, 180 * PROGRAMS);
    cr_expect_gt(tally.constants, tally.steps * 2);
    cr_expect_gt(tally.intervals, tally.steps * 3 / 2);
    cr_expect_gt(tally.bases, tally.steps * 2 / 5);
    cr_expect_gt(tally.parts, tally.steps * 2 / 5);
    cr_expect_gt(tally.conditions, tally.steps / 3);
    cr_expect_gt(tally.closed_ways, PROGRAMS * 5 / 4);
    cr_expect_gt(sliced_closed_ways, tally.closed_ways * 99 / 100);
    cr_expect_gt(tally.relations, PROGRAMS * 5);
    cr_expect_gt(tally.splits, PROGRAMS * 2 / 5);
}

Test(soundness, gfx950)
{
    check_programs(1, "gfx950", 64);
}

Test(soundness, gfx1100_in_wave32)
{
    check_programs(2, "gfx1100", 32);
}

Test(soundness, gfx1100_in_wave64)
{
    check_programs(3, "gfx1100", 64);
}

Test(soundness, gfx1250)
{
    check_programs(4, "gfx1250", 32);
}
