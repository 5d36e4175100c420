/* gfx1250 encodes 8 bits of a VGPR's number; the MODE register supplies two more for each kind of
 * operand. The facts are from LLVM 22, AMDGPULowerVGPREncoding.cpp.
 *
 * A state holds four bits for each enum bank_field: the banks that it may select. */
#include "model/facts.h"
#include "model/flow/passes.h"

enum {
    BANK_SIZE = 256,
    FIELD_COUNT = 4,
    ALL_ZERO = 0x1111,
    ANY_BANK = 0xf,
    MODE_BANKS_SHIFT = 12, /* MODE[19:12] holds dst, src0, src1, src2, lowest first. */
    MODE_BANKS = 0xff << MODE_BANKS_SHIFT,
};

struct banking {
    struct arena *arena;
    struct program *program;
    struct flow *flow;
    bool setreg_clobbers; /* imm[19:12] is written, whatever field the instruction names. */
    uint32_t first;       /* The lowest instruction in the graph. */
    uint64_t *resolved;   /* From `first`. */
};

/* `selectors` is laid out as s_set_vgpr_msb's low byte. */
static unsigned state_of(unsigned selectors)
{
    unsigned state = 0;
    for (unsigned field = 0; field < FIELD_COUNT; field++)
        state |= 1U << (selectors >> 2 * field & 3) << 4 * field;
    return state;
}

static unsigned banks_of(unsigned state, unsigned field)
{
    return state >> 4 * field & ANY_BANK;
}

/* Gives the bits of MODE in `written` those of `value`, or any value if it is NULL. */
static unsigned write_mode(unsigned state, uint32_t written, const uint32_t *value)
{
    unsigned result = 0;
    for (unsigned field = 0; field < FIELD_COUNT; field++) {
        unsigned shift = MODE_BANKS_SHIFT + 2 * ((field + 1) % FIELD_COUNT);
        unsigned mask = written >> shift & 3;
        unsigned banks = mask && !value ? ANY_BANK : 0;
        unsigned bits = value ? *value >> shift & mask : 0;
        FOR_EACH_BIT(bank, banks_of(state, field))
            banks |= 1U << ((bank & ~mask) | bits);
        result |= banks << 4 * field;
    }
    return result;
}

static unsigned after_setreg(const struct banking *banking, const struct insn *insn, unsigned state)
{
    unsigned hwreg = (unsigned)insn->immediate;
    if ((hwreg & HWREG_ID_MASK) != HWREG_MODE)
        return state;
    unsigned offset = hwreg >> 6 & 31;
    uint32_t written = (uint32_t)((BIT((hwreg >> 11 & 31) + 1) - 1) << offset);
    const struct operand *source = program_source(banking->program, insn, 0);
    int32_t constant;
    if (!source || !operand_constant(insn, *source, &constant))
        return write_mode(state, written, NULL);
    if (banking->setreg_clobbers)
        return write_mode(state, MODE_BANKS, &(uint32_t){constant});
    return write_mode(state, written, &(uint32_t){(uint32_t)constant << offset});
}

static unsigned after(const struct banking *banking, const struct insn *insn, unsigned state)
{
    if (insn->op == OP_S_SET_VGPR_MSB)
        return state_of((unsigned)insn->immediate);
    if (insn->op == OP_S_SETREG || insn->op == OP_S_SETREG_IMM32)
        return after_setreg(banking, insn, state ? state : ALL_ZERO);
    return state;
}

/* 0 where only orphans lead: they assume bank 0, but do not impose it on the code that they join.
 */
static unsigned entry_state(const struct facts *entry)
{
    return entry->count ? entry->items->value : 0;
}

static void start(void *self, struct visit *visit)
{
    (void)self;
    if (visit->node->root == ROOT_ENTRY)
        visit_keep(visit, FACT_ANY, ALL_ZERO, NO_INSN);
}

static void run(void *self, struct visit *visit)
{
    const struct banking *banking = self;
    unsigned state = entry_state(&visit->entry);
    for (uint32_t i = visit->node->first; i < visit->node->end; i++)
        state = after(banking, &banking->program->insns.items[i], state);
    visit_keep(visit, FACT_ANY, visit->node->exit == EXIT_CALL ? ALL_ZERO : state, NO_INSN);
}

/* The bank replaces any that another function's graph gave. Returns the fields in doubt. */
static unsigned resolve_insn(struct banking *banking, uint32_t index, unsigned state)
{
    const struct insn *insn = &banking->program->insns.items[index];
    bool again = bits_test(banking->resolved, index - banking->first);
    unsigned doubtful = 0;
    bits_set(banking->resolved, index - banking->first);
    for (unsigned i = 0; i < insn->operand_count; i++) {
        struct operand *operand = &banking->program->operands.items[insn->operands + i];
        if (operand->first < REG_VGPR || operand->first >= REG_AGPR)
            continue;
        unsigned banks = state ? banks_of(state, operand->bank_field) : 1;
        unsigned reg = REG_VGPR + (operand->first - REG_VGPR) % BANK_SIZE +
                       BANK_SIZE * (unsigned)__builtin_ctz(banks);
        if (banks & (banks - 1) || (again && state && reg != operand->first))
            doubtful |= 1U << operand->bank_field;
        if (!again)
            operand->first = reg;
    }
    return doubtful;
}

static void resolve_node(struct banking *banking, const struct node *node, unsigned state,
                         bool *reported)
{
    for (uint32_t i = node->first; i < node->end; i++) {
        if (resolve_insn(banking, i, state) && !*reported) {
            *reported = true;
            *VECTOR_PUSH(banking->arena, &banking->flow->problems) = (struct flow_problem){
                PROBLEM_UNSUPPORTED, i,
                "the VGPR bank of an operand here depends on the path taken or on a register; "
                "set it with `s_set_vgpr_msb`",
                false};
        }
        unsigned next = after(banking, &banking->program->insns.items[i], state);
        *reported &= next == state;
        state = next;
    }
}

void resolve_banks(struct arena *arena, struct program *program, const struct target *target,
                   struct flow *flow)
{
    const struct graph *graph = &flow->graph;
    struct banking banking = {
        .arena = arena,
        .program = program,
        .flow = flow,
        .setreg_clobbers = target->processor->features & FEATURE_SETREG_CLOBBERS_BANKS,
        .first = NO_INSN,
    };
    uint32_t end = 0;
    FOR_EACH(const struct node, node, &graph->nodes) {
        banking.first = min_unsigned(banking.first, node->first);
        end = max_unsigned(end, node->end);
    }
    if (!end || program->names_banks)
        return;
    banking.resolved = ARENA_NEW(arena, uint64_t, WORDS_FOR(end - banking.first));
    const struct facts *entries = solve(arena, graph, &(struct dataflow){start, run, &banking});
    /* Copies that only orphans reach go last, so as to yield to the others. */
    for (int orphans = 0; orphans < 2; orphans++) {
        for (uint32_t i = 0; i < graph->nodes.count; i++) {
            bool reported = false;
            if ((entry_state(&entries[i]) == 0) == orphans)
                resolve_node(&banking, &graph->nodes.items[i], entry_state(&entries[i]), &reported);
        }
    }
}
