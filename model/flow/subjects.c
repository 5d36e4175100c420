#include "model/flow/subjects.h"

#define SIGN UINT32_C(0x80000000)

enum {
    CELL_ZERO = 1,
    CELL_NONZERO = 2,
};

/* One pair of values for each way in which two registers can compare, signed and unsigned. */
static const uint32_t pair_cells[][2] = {{0, 0}, {0, 1}, {1, 0}, {0, SIGN}, {SIGN, 0}};

/* An instruction that sets SCC from a subject. */
struct test {
    struct subject subject; /* Without its cuts. */
    uint32_t constant;
    bool swapped; /* The subject's register is the second source. */
};

static bool is_compare(enum op op)
{
    return op >= OP_S_CMP_EQ && op <= OP_S_CMP_GE_U32;
}

static bool read_test(const struct program *program, const struct insn *insn, struct test *test)
{
    bool masks = insn->op == OP_S_AND || insn->op == OP_S_BITCMP0 || insn->op == OP_S_BITCMP1;
    if (!masks && !is_compare(insn->op))
        return false;
    const struct operand *left = program_source(program, insn, 0);
    const struct operand *right = program_source(program, insn, 1);
    if (!left || !right)
        return false;
    test->swapped = right->count && (!left->count || right->first < left->first);
    const struct operand *own = test->swapped ? right : left;
    const struct operand *other = test->swapped ? left : right;
    int32_t constant = 0;
    if (!reg_is_scalar(own->first) ||
        !(operand_constant(insn, *other, &constant) || (reg_is_scalar(other->first) && !masks)))
        return false;
    test->constant = (uint32_t)constant;
    struct subject *subject = &test->subject;
    subject->reg = own->first;
    subject->width = own->count;
    subject->kind = other->count ? SUBJECT_PAIR : SUBJECT_VALUE;
    subject->other = other->count ? other->first : 0;
    if (masks) {
        subject->kind = SUBJECT_BITS;
        subject->other = insn->op == OP_S_AND ? test->constant : 1U << test->constant % 32;
        return own->count == 1 && (insn->op == OP_S_AND || !test->swapped);
    }
    return true;
}

static bool same_subject(const struct subject *a, const struct subject *b)
{
    return a->kind == b->kind && a->reg == b->reg && a->width == b->width && a->other == b->other;
}

/* The flag that a conditional branch tests, or REG_END; and whether it is taken on zero. */
static unsigned flag_of(const struct insn *branch, bool *on_zero)
{
    *on_zero = branch->op == OP_S_CBRANCH_SCC0 || branch->op == OP_S_CBRANCH_VCCZ ||
               branch->op == OP_S_CBRANCH_EXECZ;
    switch (branch->op) {
    case OP_S_CBRANCH_SCC0:
    case OP_S_CBRANCH_SCC1:
        return REG_SCC;
    case OP_S_CBRANCH_VCCZ:
    case OP_S_CBRANCH_VCCNZ:
        return REG_VCC;
    case OP_S_CBRANCH_EXECZ:
    case OP_S_CBRANCH_EXECNZ:
        return REG_EXEC;
    default:
        return REG_END;
    }
}

static bool may_write_scalars(const struct insn *insn)
{
    return insn->traits & (T_SALU | T_WRITES_SCALAR | T_PSEUDO);
}

static bool writes_anything(const struct insn *insn)
{
    return insn->op == OP_UNREAD || insn->op == OP_S_MOVRELD || insn->op == OP_S_MOVRELSD;
}

static bool writes(const struct program *program, const struct insn *insn, unsigned reg,
                   unsigned count)
{
    FOR_EACH_OPERAND(operand, program, insn)
        if (operand->written && operand_covers(*operand, reg, count))
            return true;
    return writes_anything(insn);
}

static void add_cut(struct subject *subject, uint32_t cut)
{
    uint32_t at = 0;
    while (at < subject->cut_count && subject->cuts[at] < cut)
        at++;
    if (subject->cut_count == MAX_CELLS || (at < subject->cut_count && subject->cuts[at] == cut))
        return;
    memmove(subject->cuts + at + 1, subject->cuts + at, (subject->cut_count++ - at) * sizeof cut);
    subject->cuts[at] = cut;
}

static void add_test(struct arena *arena, subject_list *subjects, const struct test *test)
{
    struct subject *subject = NULL;
    FOR_EACH(struct subject, known, subjects)
        if (same_subject(known, &test->subject))
            subject = known;
    if (!subject && subjects->count == MAX_SUBJECTS)
        return;
    if (!subject) {
        subject = VECTOR_PUSH(arena, subjects);
        *subject = test->subject;
        subject->cuts[0] = 0;
        subject->cuts[1] = SIGN;
        subject->cut_count = 2;
    }
    add_cut(subject, test->constant);
    add_cut(subject, test->constant + 1);
}

/* An instruction that makes one register from another, or from itself, and a constant. */
struct step {
    unsigned to, from;
    enum op op; /* A move adds 0. */
    uint32_t constant;
};

static bool read_step(const struct program *program, const struct insn *insn, struct step *step)
{
    if (insn->op != OP_S_MOV && insn->op != OP_S_ADD && insn->op != OP_S_SUB &&
        insn->op != OP_S_XOR)
        return false;
    const struct operand *result = program_operand(program, insn, ROLE_DST);
    const struct operand *left = program_source(program, insn, 0);
    const struct operand *right = program_source(program, insn, 1);
    if (!result || !left || result->count != 1)
        return false;
    bool swapped = right && !left->count && insn->op != OP_S_SUB;
    const struct operand *from = swapped ? right : left;
    int32_t constant = 0;
    if (from->count != 1 || (right && !operand_constant(insn, swapped ? *left : *right, &constant)))
        return false;
    *step =
        (struct step){result->first, from->first, right ? insn->op : OP_S_ADD, (uint32_t)constant};
    return true;
}

static struct subject *value_subject(const subject_list *subjects, unsigned reg)
{
    FOR_EACH(struct subject, subject, subjects)
        if (subject->kind == SUBJECT_VALUE && subject->reg == reg && subject->width == 1)
            return subject;
    return NULL;
}

static void link_sources(const struct program *program, const struct node *node,
                         const subject_list *subjects)
{
    for (uint32_t index = node->first; index < node->end; index++) {
        struct step step;
        if (!read_step(program, &program->insns.items[index], &step) || step.to == step.from)
            continue;
        struct subject *copy = value_subject(subjects, step.to);
        const struct subject *source = value_subject(subjects, step.from);
        if (!copy || !source || copy->source)
            continue;
        copy->source = source;
        for (uint32_t i = 0; i < source->cut_count; i++)
            add_cut(copy, source->cuts[i]);
    }
}

subject_list subjects_of(struct arena *arena, const struct program *program,
                         const struct graph *graph)
{
    subject_list subjects = {0};
    FOR_EACH(const struct node, node, &graph->nodes) {
        bool on_zero;
        unsigned flag = node->first < node->end
                            ? flag_of(&program->insns.items[node->end - 1], &on_zero)
                            : REG_END;
        if (flag == REG_END)
            continue;
        struct test test = {.subject = {.kind = SUBJECT_FLAG,
                                        .width = flag == REG_SCC ? 1 : 2,
                                        .reg = (uint16_t)flag}};
        add_test(arena, &subjects, &test);
        uint32_t at = node->end - 1;
        while (flag == REG_SCC && at > node->first &&
               !writes(program, &program->insns.items[at], REG_SCC, 1))
            at--;
        if (read_test(program, &program->insns.items[at], &test))
            add_test(arena, &subjects, &test);
        arena_spend(arena, node->end - at + subjects.count);
    }
    FOR_EACH(const struct node, node, &graph->nodes)
        link_sources(program, node, &subjects);
    return subjects;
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
    bool steps = follows && subject->width == 1 && read_step(program, insn, &step);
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
        passage->decides = read_test(program, insn, &test) &&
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
    unsigned flag =
        node->first < node->end ? flag_of(&program->insns.items[node->end - 1], &on_zero) : REG_END;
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
