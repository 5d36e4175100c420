/* What a node does to the cells that a subject may be in. */
#include "model/flow/scalars.h"

enum {
    CELL_ZERO = 1,
    CELL_NONZERO = 2,
};

/* One pair of values for each way in which two registers can compare, signed and unsigned. */
static const uint32_t pair_cells[][2] = {{0, 0}, {0, 1}, {1, 0}, {0, SIGN}, {SIGN, 0}};

static bool may_write_scalars(const struct insn *insn)
{
    return insn->traits & (T_SALU | T_WRITES_SCALAR | T_PSEUDO);
}

uint64_t subject_all_cells(const struct subject *subject)
{
    if (!subject)
        return 1;
    if (subject->kind == SUBJECT_VALUE)
        return subject->cut_count < MAX_CELLS ? BIT(subject->cut_count) - 1 : UINT64_MAX;
    return subject->kind == SUBJECT_PAIR ? BIT(COUNT_OF(pair_cells)) - 1 : CELL_ZERO | CELL_NONZERO;
}

/* The cells that the values from `low` up to `high` fall in, going round if need be. */
static uint64_t cells_between(const struct subject *subject, uint32_t low, uint32_t high)
{
    uint64_t from_low = 0;
    uint64_t to_high = 0;
    for (uint32_t i = 0; i < subject->cut_count; i++) {
        from_low |= i + 1 == subject->cut_count || subject->cuts[i + 1] > low ? BIT(i) : 0;
        to_high |= subject->cuts[i] <= high ? BIT(i) : 0;
    }
    return low <= high ? from_low & to_high : from_low | to_high;
}

static uint32_t last_of_cell(const struct subject *subject, uint64_t cell)
{
    return cell + 1 < subject->cut_count ? subject->cuts[cell + 1] - 1 : UINT32_MAX;
}

/* The cells in which the test sets SCC. False if the cuts are too coarse to tell. */
static bool cells_passing(const struct subject *subject, enum op op, const struct test *test,
                          uint64_t *passing)
{
    *passing = op == OP_S_BITCMP0 ? CELL_ZERO : CELL_NONZERO;
    if (subject->kind == SUBJECT_BITS)
        return true;
    *passing = 0;
    FOR_EACH_BIT(cell, subject_all_cells(subject)) {
        bool pair = subject->kind == SUBJECT_PAIR;
        uint32_t own = pair ? pair_cells[cell][0] : subject->cuts[cell];
        uint32_t other = pair ? pair_cells[cell][1] : test->constant;
        if (!pair && own <= other && other <= last_of_cell(subject, cell) &&
            own != last_of_cell(subject, cell))
            return false;
        if (test->swapped ? op_compares_true(op, other, own) : op_compares_true(op, own, other))
            *passing |= BIT(cell);
    }
    return true;
}

static uint64_t cells_of_constant(const struct subject *subject, uint32_t value)
{
    if (subject->kind == SUBJECT_BITS)
        return value & subject->other ? CELL_NONZERO : CELL_ZERO;
    return cells_between(subject, value, value);
}

static uint64_t bits_after_step(const struct subject *subject, uint64_t cells, struct step step)
{
    uint32_t mask = subject->other;
    uint32_t reaching = step.op == OP_S_XOR ? mask : UINT32_MAX >> __builtin_clz(mask | 1);
    if (!(step.constant & reaching))
        return cells;
    bool flips = (step.constant & reaching) == mask && !(mask & (mask - 1));
    return flips ? (cells >> 1 | cells << 1) & 3 : subject_all_cells(subject);
}

static uint64_t cells_after_step(const struct subject *to, const struct subject *from,
                                 uint64_t cells, struct step step)
{
    uint64_t after = 0;
    uint32_t added = step.op == OP_S_SUB ? -step.constant : step.constant;
    FOR_EACH_BIT(cell, cells) {
        uint32_t low = from->cuts[cell];
        uint32_t high = last_of_cell(from, cell);
        if (step.op != OP_S_XOR)
            after |= cells_between(to, low + added, high + added);
        else
            after |= low == high ? cells_of_constant(to, low ^ added) : subject_all_cells(to);
    }
    return after;
}

/* Follows a constant, and a step by a constant; any other write loses what was known. */
static void pass_write(const struct subject *subject, const struct program *program,
                       const struct insn *insn, struct passage *passage, struct passage *source)
{
    bool follows = subject->kind == SUBJECT_VALUE || subject->kind == SUBJECT_BITS;
    struct step step;
    bool steps = follows && subject->width == 1 && scalar_step_of(program, insn, &step);
    if (steps && step.from == subject->reg) {
        passage->cells = subject->kind == SUBJECT_BITS
                             ? bits_after_step(subject, passage->cells, step)
                             : cells_after_step(subject, subject, passage->cells, step);
        return;
    }
    passage->overwrites = true;
    if (steps && source && subject->source && step.from == subject->source->reg) {
        passage->cells = cells_after_step(subject, subject->source, source->cells, step);
        source->copied |= !source->overwrites;
        return;
    }
    const struct operand *result = program_operand(program, insn, ROLE_DST);
    const struct operand *value = program_source(program, insn, 0);
    int32_t constant;
    bool sets = follows && insn->op == OP_S_MOV && result && value &&
                result->first == subject->reg && result->count == subject->width &&
                operand_constant(insn, *value, &constant);
    passage->cells =
        sets ? cells_of_constant(subject, (uint32_t)constant) : subject_all_cells(subject);
}

/* Until the node's end, `decides` says that SCC is set in the cells of `taken`. */
static void pass_insn(const struct subject *subject, const struct program *program,
                      const struct insn *insn, struct passage *passage, struct passage *source)
{
    struct test test;
    if (writes(program, insn, REG_SCC, 1))
        passage->decides = scalar_test_of(program, insn, &test) &&
                           same_subject(subject, &test.subject) &&
                           cells_passing(subject, insn->op, &test, &passage->taken);
    if (writes(program, insn, subject->reg, subject->width) ||
        (subject->kind == SUBJECT_PAIR && writes(program, insn, subject->other, subject->width))) {
        pass_write(subject, program, insn, passage, source);
        passage->decides = false;
    }
}

static void pass_exit(const struct subject *subject, const struct program *program,
                      const struct node *node, struct passage *passage)
{
    if (node->exit == EXIT_CALL) {
        *passage = (struct passage){.cells = subject_all_cells(subject), .overwrites = true};
        return;
    }
    bool on_zero = false;
    unsigned flag = node->first < node->end
                        ? branch_flag(&program->insns.items[node->end - 1], &on_zero)
                        : REG_END;
    if (subject->kind == SUBJECT_FLAG)
        passage->taken = CELL_NONZERO;
    passage->decides =
        subject->kind == SUBJECT_FLAG ? flag == subject->reg : flag == REG_SCC && passage->decides;
    passage->taken = on_zero ? ~passage->taken : passage->taken;
}

const struct footprint *footprints_of(struct arena *arena, const struct program *program,
                                      const struct graph *graph)
{
    struct footprint *footprints = ARENA_NEW(arena, struct footprint, graph->nodes.count);
    FOR_EACH(const struct node, node, &graph->nodes) {
        struct footprint *footprint = &footprints[node - graph->nodes.items];
        footprint->last_test = node->end;
        for (uint32_t index = node->first; index < node->end; index++) {
            const struct insn *insn = &program->insns.items[index];
            if (!may_write_scalars(insn))
                continue;
            if (writes_anything(insn))
                memset(footprint->written, 0xff, sizeof footprint->written);
            FOR_EACH_OPERAND(operand, program, insn)
                if (operand->written && operand->first <= REG_SCC)
                    bits_set_range(footprint->written, operand->first, operand->count);
            if (writes(program, insn, REG_SCC, 1))
                footprint->last_test = index;
        }
        arena_spend(arena, node->end - node->first);
    }
    return footprints;
}

static bool touches(const struct footprint *footprint, const struct subject *subject)
{
    return subject && (bits_range(footprint->written, subject->reg, subject->width) ||
                       (subject->kind == SUBJECT_PAIR &&
                        bits_range(footprint->written, subject->other, subject->width)));
}

void subject_pass(const struct subject *subject, const struct program *program,
                  const struct node *node, const struct footprint *footprint,
                  struct knowledge entry, struct passage passages[FOLLOWED])
{
    passages[OWN] = (struct passage){.cells = entry.cells[OWN]};
    passages[SOURCE] = (struct passage){.cells = entry.cells[SOURCE]};
    bool whole = touches(footprint, subject) || touches(footprint, subject->source);
    uint32_t end = whole ? node->end : min_unsigned(footprint->last_test + 1, node->end);
    for (uint32_t index = whole ? node->first : footprint->last_test; index < end; index++) {
        const struct insn *insn = &program->insns.items[index];
        if (!may_write_scalars(insn))
            continue;
        pass_insn(subject, program, insn, &passages[OWN], &passages[SOURCE]);
        if (subject->source)
            pass_insn(subject->source, program, insn, &passages[SOURCE], NULL);
    }
    pass_exit(subject, program, node, &passages[OWN]);
    if (subject->source)
        pass_exit(subject->source, program, node, &passages[SOURCE]);
}
