/* Operands that mean other registers than they name.
 *
 * gfx1250 encodes 8 bits of a VGPR's number, and MODE supplies two more for each kind of operand.
 *
 * `*_movrel*`, and VALU instructions under `s_set_gpr_idx_on`, add an index from M0. An operand
 * whose index has a small range is moved and widened to cover it. Otherwise it stays as named, and
 * its instruction is marked. */
#include "model/flow/passes.h"

enum {
    BANK_SIZE = 256,
    LARGEST_INDEX = 255,
    WIDEST_OPERAND = 32,
};

/* Of one instruction, over all its copies. */
struct register_selection {
    uint32_t lowest_index, highest_index;
    uint8_t index_mode;
    uint8_t banks; /* Two bits for each enum bank_field. */
    bool has_banks;
};

struct resolver {
    struct flow *flow;
    struct reg_state *state;
    bool has_banks, has_indexing;
    struct register_selection *selections;
};

static unsigned index_mode_of(const struct reg_state *state, const struct insn *insn)
{
    switch (insn->op) {
    case OP_S_MOVRELS:
    case OP_V_MOVRELS:
        return MODE_INDEX_SRC0;
    case OP_S_MOVRELD:
    case OP_V_MOVRELD:
        return MODE_INDEX_DST;
    case OP_S_MOVRELSD:
    case OP_V_MOVRELSD:
        return MODE_INDEX_SRC0 | MODE_INDEX_DST;
    default:
        return insn->traits & T_VALU ? state->status.modes & MODE_INDEX : 0;
    }
}

static void select_index(const struct reg_state *state, const struct insn *insn,
                         struct register_selection *selection)
{
    unsigned mode = index_mode_of(state, insn);
    if (!mode)
        return;
    /* These can take their two indices from separate fields of M0. */
    bool split = insn->op == OP_S_MOVRELSD || insn->op == OP_V_MOVRELSD;
    struct range index =
        split ? any_number
              : regs_slot(state, op_indexes_registers(insn->op) ? REG_M0 : SLOT_INDEX).range;
    selection->lowest_index = min_unsigned(
        range_min(index), selection->index_mode ? selection->lowest_index : UINT32_MAX);
    selection->highest_index = max_unsigned(range_max(index), selection->highest_index);
    selection->index_mode |= mode;
}

/* A WMMA's scales are always in the first bank: the CDNA5 manual, 7.12.6. */
static bool is_banked(struct operand operand)
{
    return operand.first >= REG_VGPR && operand.first < REG_AGPR && operand.role != ROLE_SCALE;
}

static unsigned selected_bank(const struct register_selection *selection, struct operand operand)
{
    return selection->banks >> 2 * operand.bank_field & 3;
}

/* The first copy of an instruction decides. False if some operand's bank is in doubt. */
static bool select_banks(const struct reg_state *state, const struct insn *insn,
                         struct register_selection *selection)
{
    bool presumed = regs_slot(state, SLOT_BANKS).marks & BANKS_PRESUMED, certain = true;
    FOR_EACH_OPERAND(operand, state->program, insn) {
        unsigned bank;
        if (!is_banked(*operand))
            continue;
        certain &= regs_bank(state, operand->bank_field, &bank);
        if (!selection->has_banks)
            selection->banks |= bank << 2 * operand->bank_field;
        certain &= presumed || bank == selected_bank(selection, *operand);
    }
    selection->has_banks = true;
    return certain;
}

static void select_in_node(struct resolver *resolver, const struct node *node)
{
    struct flow *flow = resolver->flow;
    struct reg_state *state = resolver->state;
    bool reported = false;
    for (uint32_t index = node->first; index < node->end; index++) {
        const struct insn *insn = &flow->program->insns.items[index];
        struct register_selection *selection = &resolver->selections[index];
        if (resolver->has_indexing && function_holds(flow->function, index))
            select_index(state, insn, selection);
        if (resolver->has_banks && !select_banks(state, insn, selection) && !reported) {
            reported = true;
            *VECTOR_PUSH(flow->arena, &flow->problems) = (struct flow_problem){
                PROBLEM_UNSUPPORTED, index,
                "the VGPR bank of an operand here depends on the path taken or on a register; "
                "set it with `s_set_vgpr_msb`",
                false};
        }
        struct range banks = regs_slot(state, SLOT_BANKS).range;
        regs_step(state, index);
        struct range after = regs_slot(state, SLOT_BANKS).range;
        reported = reported && banks.zeros == after.zeros && banks.ones == after.ones;
    }
}

static void select_in_nodes(struct resolver *resolver, const struct values *values, bool presumed)
{
    FOR_EACH(const struct node, node, &values->graph.nodes) {
        values_load(values, node, resolver->state);
        if (!!(regs_slot(resolver->state, SLOT_BANKS).marks & BANKS_PRESUMED) == presumed)
            select_in_node(resolver, node);
    }
}

static unsigned mode_bit(struct operand operand)
{
    if (operand.role == ROLE_DST || operand.role == ROLE_DST2)
        return MODE_INDEX_DST;
    return operand_is_source(operand) ? MODE_INDEX_SRC0 << (operand.role - ROLE_SRC0) : 0;
}

static void apply_index(struct insn *insn, struct operand *operand,
                        const struct register_selection *selection)
{
    bool scalar = insn->traits & T_SALU;
    if (!(mode_bit(*operand) & selection->index_mode) || !operand->count ||
        reg_is_vector(operand->first) == scalar)
        return;
    unsigned count = operand->count + selection->highest_index - selection->lowest_index;
    unsigned file_end = operand->first < REG_AGPR ? REG_AGPR : REG_END;
    if (selection->highest_index > LARGEST_INDEX || count > WIDEST_OPERAND ||
        operand->first + selection->lowest_index + count > (scalar ? REG_VCC : file_end)) {
        insn->marks |= operand->written ? MARK_UNBOUNDED_RESULT : MARK_UNBOUNDED_SOURCES;
        return;
    }
    operand->first += selection->lowest_index;
    operand->count = count;
}

/* A bank replaces any that another function's graph gave; an index is applied once. */
static void apply(struct program *program, uint32_t index,
                  const struct register_selection *selection)
{
    struct insn *insn = &program->insns.items[index];
    for (unsigned i = 0; i < insn->operand_count; i++) {
        struct operand *operand = &program->operands.items[insn->operands + i];
        if (selection->has_banks && is_banked(*operand))
            operand->first = REG_VGPR + (operand->first - REG_VGPR) % BANK_SIZE +
                             BANK_SIZE * selected_bank(selection, *operand);
        if (!(insn->marks & MARK_INDEXED))
            apply_index(insn, operand, selection);
    }
    insn->marks |= selection->index_mode ? MARK_INDEXED : 0;
}

/* Says whether any operand can need resolving. */
static bool survey(struct resolver *resolver)
{
    const struct flow *flow = resolver->flow;
    bool sets_banks = flow->foreign_work || function_is_shared(flow->function);
    FOR_EACH(const struct node, node, &flow->lane_graph.nodes) {
        for (uint32_t index = node->first; index < node->end; index++) {
            enum op op = flow->program->insns.items[index].op;
            if (op == OP_OTHER)
                continue;
            resolver->has_indexing |= op_indexes_registers(op);
            sets_banks |= op == OP_S_SET_VGPR_MSB || op == OP_S_SETREG || op == OP_S_SETREG_IMM32;
        }
    }
    resolver->has_banks =
        sets_banks && target_in(&flow->function->target, GFX125) && !flow->program->names_banks;
    return resolver->has_banks || resolver->has_indexing;
}

void resolve_operands(struct resolved_program *resolved, struct flow *flow)
{
    struct resolver resolver = {.flow = flow};
    if (!survey(&resolver))
        return;
    struct arena *arena = arena_child(flow->arena);
    const struct target *target = &flow->function->target;
    struct values values =
        values_of(arena, flow->program, target, &flow->lane_graph, VALUES_SCALAR);
    resolver.state = regs_new(arena, flow->program, target, false);
    if (!resolved->selections)
        resolved->selections =
            ARENA_NEW(flow->program->arena, struct register_selection, flow->program->insns.count);
    resolver.selections = resolved->selections;
    /* Copies that only orphans reach go last, so as to yield to the others. */
    select_in_nodes(&resolver, &values, false);
    select_in_nodes(&resolver, &values, true);
    struct program *program = program_to_change(resolved);
    FOR_EACH(const struct node, node, &flow->lane_graph.nodes)
        for (uint32_t index = node->first; index < node->end; index++) {
            apply(program, index, &resolver.selections[index]);
            resolver.selections[index] = (struct register_selection){0};
        }
    arena_free(arena);
}
