/* Registers indexed through M0: `*_movrel*`, and VALU operands under `s_set_gpr_idx_on`.
 *
 * Scalar registers are followed as small ranges. An operand whose index has one is moved and
 * widened to cover it; otherwise it stays as named, and its instruction is marked. */
#include "model/facts.h"
#include "model/flow/passes.h"

#define MODE_KEY FACT_ANY

enum {
    LARGEST_INDEX = 255,
    WIDEST_OPERAND = 32,
    /* The bits of the index mode. */
    INDEX_SRC0 = 1,
    INDEX_DST = 8,
    INDEX_ALL = 15,
};

struct range {
    uint16_t low, high; /* `high` is past LARGEST_INDEX when nothing is known. */
};

static const struct range unbounded = {0, LARGEST_INDEX + 1};

struct use {
    struct range index;
    uint8_t mode;
};

struct indexing {
    struct program *program;
    const struct function *function;
    struct range ranges[REG_SCALAR_END];
    unsigned mode;
    struct use *uses; /* For each instruction, over all its copies; NULL while solving. */
};

static struct range range_between(uint32_t low, uint32_t high)
{
    return high <= LARGEST_INDEX ? (struct range){(uint16_t)low, (uint16_t)high} : unbounded;
}

static struct range source_range(const struct indexing *indexing, const struct insn *insn,
                                 unsigned nth)
{
    const struct operand *source = program_source(indexing->program, insn, nth);
    int32_t value;
    if (source && operand_constant(insn, *source, &value))
        return range_between((uint32_t)value, (uint32_t)value);
    return source && reg_is_scalar(source->first) ? indexing->ranges[source->first] : unbounded;
}

static struct range result_range(const struct indexing *indexing, const struct insn *insn)
{
    struct range a = source_range(indexing, insn, 0);
    struct range b = source_range(indexing, insn, 1);
    bool bounded = a.high <= LARGEST_INDEX && b.high <= LARGEST_INDEX;
    switch (insn->op) {
    case OP_S_MOV:
        return a;
    case OP_S_AND:
        return range_between(0, min_unsigned(a.high, b.high));
    case OP_S_ADD:
        return range_between(a.low + b.low, a.high + b.high);
    case OP_S_MUL:
        return bounded ? range_between(a.low * b.low, a.high * b.high) : unbounded;
    case OP_S_LSHL:
        return b.high < 8 ? range_between(a.low << b.low, a.high << b.high) : unbounded;
    case OP_S_CSELECT:
        return range_between(min_unsigned(a.low, b.low), max_unsigned(a.high, b.high));
    default:
        return unbounded;
    }
}

static void forget_all(struct indexing *indexing)
{
    for (unsigned reg = 0; reg < REG_SCALAR_END; reg++)
        indexing->ranges[reg] = unbounded;
}

static void step(struct indexing *indexing, const struct insn *insn)
{
    if (insn->op == OP_S_SET_GPR_IDX_ON || insn->op == OP_S_SET_GPR_IDX_MODE)
        indexing->mode = (unsigned)insn->immediate & INDEX_ALL;
    else if (insn->op == OP_S_SET_GPR_IDX_OFF)
        indexing->mode = 0;
    if (insn->op == OP_S_SET_GPR_IDX_ON || insn->op == OP_S_SET_GPR_IDX_IDX) {
        indexing->ranges[REG_M0] = source_range(indexing, insn, 0);
    } else if (insn->op == OP_UNREAD || insn->op == OP_S_MOVRELD || insn->op == OP_S_MOVRELSD) {
        forget_all(indexing);
    } else if (insn->traits & T_WRITES_SCALAR && insn->op != OP_S_SET_GPR_IDX_MODE) {
        struct range result = insn->traits & T_SALU ? result_range(indexing, insn) : unbounded;
        FOR_EACH_OPERAND(operand, indexing->program, insn)
            for (unsigned i = 0;
                 operand->written && i < operand->count && reg_is_scalar(operand->first + i); i++)
                indexing->ranges[operand->first + i] = i ? unbounded : result;
    }
}

static unsigned mode_of(const struct indexing *indexing, const struct insn *insn)
{
    switch (insn->op) {
    case OP_S_MOVRELS:
    case OP_V_MOVRELS:
        return INDEX_SRC0;
    case OP_S_MOVRELD:
    case OP_V_MOVRELD:
        return INDEX_DST;
    case OP_S_MOVRELSD:
    case OP_V_MOVRELSD:
        return INDEX_SRC0 | INDEX_DST;
    default:
        return insn->traits & T_VALU ? indexing->mode : 0;
    }
}

static void note_use(struct indexing *indexing, uint32_t index, const struct insn *insn)
{
    unsigned mode = mode_of(indexing, insn);
    if (!mode || index < indexing->function->first || index >= indexing->function->end)
        return;
    struct use *use = &indexing->uses[index - indexing->function->first];
    /* These can take their two indices from separate fields of M0. */
    bool split = insn->op == OP_S_MOVRELSD || insn->op == OP_V_MOVRELSD;
    struct range range = split ? unbounded : indexing->ranges[REG_M0];
    if (use->mode)
        range = range_between(min_unsigned(range.low, use->index.low),
                              max_unsigned(range.high, use->index.high));
    *use = (struct use){range, (uint8_t)(use->mode | mode)};
}

static void run_node(void *self, struct visit *visit)
{
    struct indexing *indexing = self;
    forget_all(indexing);
    indexing->mode = 0;
    FOR_EACH(const struct fact, fact, &visit->entry) {
        if (fact->key == MODE_KEY)
            indexing->mode = fact->value;
        else
            indexing->ranges[fact->key & ~FACT_KIND] =
                (struct range){(uint16_t)fact->value, fact->value >> 16};
    }
    for (uint32_t index = visit->node->first; index < visit->node->end; index++) {
        const struct insn *insn = &indexing->program->insns.items[index];
        if (indexing->uses)
            note_use(indexing, index, insn);
        step(indexing, insn);
    }
    if (indexing->mode)
        visit_keep(visit, MODE_KEY, indexing->mode, NO_INSN);
    for (unsigned reg = 0; reg < REG_SCALAR_END && visit->node->exit != EXIT_CALL; reg++)
        if (indexing->ranges[reg].high <= LARGEST_INDEX)
            visit_keep(visit, FACT_AGREED | reg,
                       indexing->ranges[reg].low | (uint32_t)indexing->ranges[reg].high << 16,
                       NO_INSN);
}

static unsigned mode_bit(struct operand operand)
{
    if (operand.role == ROLE_DST || operand.role == ROLE_DST2)
        return INDEX_DST;
    return operand.role >= ROLE_SRC0 && operand.role <= ROLE_SRC2
               ? INDEX_SRC0 << (operand.role - ROLE_SRC0)
               : 0;
}

static void apply_use(struct program *program, struct insn *insn, struct use use)
{
    bool scalar = insn->traits & T_SALU;
    insn->marks |= MARK_INDEXED;
    for (unsigned i = 0; i < insn->operand_count; i++) {
        struct operand *operand = &program->operands.items[insn->operands + i];
        if (!(mode_bit(*operand) & use.mode) || !operand->count ||
            reg_is_vector(operand->first) == scalar)
            continue;
        unsigned count = operand->count + use.index.high - use.index.low;
        unsigned file_end = operand->first < REG_AGPR ? REG_AGPR : REG_END;
        if (count > WIDEST_OPERAND || use.index.high > LARGEST_INDEX ||
            operand->first + use.index.low + count > (scalar ? REG_VCC : file_end)) {
            insn->marks |= operand->written ? MARK_UNBOUNDED_RESULT : MARK_UNBOUNDED_SOURCES;
            continue;
        }
        operand->first += use.index.low;
        operand->count = count;
    }
}

static bool has_indexing(const struct program *program, const struct function *function)
{
    for (uint32_t index = function->first; index < function->end; index++) {
        const struct insn *insn = &program->insns.items[index];
        if (op_indexes_registers(insn->op))
            return true;
    }
    return false;
}

void resolve_indexing(struct arena *arena, struct program *program, const struct function *function,
                      const struct graph *graph)
{
    if (!has_indexing(program, function))
        return;
    struct indexing indexing = {.program = program, .function = function};
    const struct facts *entries =
        solve(arena, graph, &(struct dataflow){NULL, run_node, &indexing});
    indexing.uses = ARENA_NEW(arena, struct use, function->end - function->first);
    struct visit visit = {.arena = arena};
    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        visit.node = &graph->nodes.items[i];
        visit.entry = entries[i];
        visit.exit.count = 0;
        run_node(&indexing, &visit);
    }
    for (uint32_t index = function->first; index < function->end; index++) {
        struct insn *insn = &program->insns.items[index];
        if (indexing.uses[index - function->first].mode && !(insn->marks & MARK_INDEXED))
            apply_use(program, insn, indexing.uses[index - function->first]);
    }
}
