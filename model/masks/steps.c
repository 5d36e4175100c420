/* Boils a function down to what it does to the masks that EXEC is made from. */
#include "model/masks/masks.h"

enum {
    MOST_STORED_ROWS = 1 << 18, /* Of all nodes together, unless that leaves too few slots. */
    FEWEST_SLOTS = 8,
    MOST_SEARCHES = 3,
};

static const struct insn *insn_at(const struct masks *masks, uint32_t index)
{
    return &masks->program->insns.items[index];
}

static uint64_t slots_written(const struct masks *masks, const struct insn *insn)
{
    uint64_t slots = 0;
    if (!(insn->traits & T_WRITES_SCALAR))
        return 0;
    FOR_EACH_OPERAND(operand, masks->program, insn)
        for (unsigned reg = operand->first;
             operand->written && reg_is_scalar(reg) && reg < operand->first + operand->count; reg++)
            slots |= masks->slot_of[reg] == NO_MASK ? 0 : BIT(masks->slot_of[reg]);
    return slots;
}

static void add_slot(struct masks *masks, unsigned reg, unsigned limit)
{
    unsigned width = masks->target->wave / 32;
    if (!reg_is_scalar(reg) || reg % width || masks->slot_of[reg] != NO_MASK ||
        masks->slot_count >= limit)
        return;
    memset(masks->slot_of + reg, (int)masks->slot_count, width);
    masks->reg_of[masks->slot_count++] = reg;
}

/* Whether it names a register of a mask's width that has no slot yet. */
static bool may_add_slot(const struct masks *masks, const struct insn *insn)
{
    FOR_EACH_OPERAND(operand, masks->program, insn)
        if (reg_is_scalar(operand->first) && operand->count >= masks->target->wave / 32 &&
            masks->slot_of[operand->first] == NO_MASK)
            return true;
    return false;
}

/* Backwards, so that one search finds all but those that come round a loop. */
static void add_sources(struct masks *masks, unsigned limit)
{
    for (uint32_t at = masks->graph.nodes.count; at-- > 0;) {
        const struct node *node = &masks->graph.nodes.items[at];
        for (uint32_t index = node->end; index-- > node->first;) {
            const struct insn *insn = insn_at(masks, index);
            struct mask_op op;
            if (!(insn->traits & (T_SALU | T_WRITES_EXEC)) || insn->traits & T_SOPP ||
                !may_add_slot(masks, insn) || !slots_written(masks, insn) ||
                !mask_op_of(masks->program, masks->target, insn, &op) ||
                op.width < masks->target->wave / 32)
                continue;
            add_slot(masks, op.copy, limit);
            for (unsigned input = 0; input < MASK_INPUTS; input++)
                add_slot(masks, op.inputs[input], limit);
        }
    }
}

static void choose_slots(struct masks *masks)
{
    unsigned limit = min_unsigned(
        MASK_SLOTS, max_unsigned(FEWEST_SLOTS, MOST_STORED_ROWS / masks->graph.nodes.count));
    memset(masks->slot_of, NO_MASK, sizeof masks->slot_of);
    masks->slot_count = MASK_EXEC;
    add_slot(masks, REG_EXEC, limit);
    masks->slot_count = MASK_SPARE + 1;
    unsigned searches = graph_has_cycle(&masks->graph) ? MOST_SEARCHES : 1;
    for (unsigned search = 0, known = 0; search < searches && known < masks->slot_count; search++) {
        known = masks->slot_count;
        add_sources(masks, limit);
    }
}

/* Returns the slots that it has written. */
static uint64_t add_step(struct masks *masks, struct mask_step step)
{
    if (step.result == NO_MASK)
        return 0;
    *VECTOR_PUSH(masks->arena, &masks->steps) = step;
    return BIT(step.result);
}

static struct mask_step copying(uint32_t index, unsigned to, unsigned from)
{
    return (struct mask_step){index, {from, NO_MASK, NO_MASK}, to, TABLE_FIRST};
}

static uint64_t add_op(struct masks *masks, uint32_t index, struct mask_op op)
{
    struct mask_step step = {index, .result = mask_slot(masks, op.result), .table = op.table};
    unsigned saved = mask_slot(masks, op.saved);
    bool reads_saved = false;
    for (unsigned input = 0; input < MASK_INPUTS; input++) {
        step.inputs[input] = mask_slot(masks, op.inputs[input]);
        reads_saved |= saved != NO_MASK && step.inputs[input] == saved;
    }
    uint64_t written = add_step(masks, copying(index, reads_saved ? MASK_SPARE : saved, MASK_EXEC));
    written |= add_step(masks, step);
    if (reads_saved)
        written |= add_step(masks, copying(index, saved, MASK_SPARE));
    return written | add_step(masks, copying(index, mask_slot(masks, op.copy), step.result));
}

/* A mask of wave64 that this instruction and the one before clear or fill by halves. */
static bool widen_to_both_halves(const struct masks *masks, const struct node *node, uint32_t index,
                                 struct mask_op *op)
{
    struct mask_op other;
    if ((op->table != 0 && op->table != TABLE_ALL) || index == node->first ||
        !mask_op_of(masks->program, masks->target, insn_at(masks, index - 1), &other) ||
        other.table != op->table || other.result != (op->result ^ 1U) || op->saved != NO_REG ||
        op->copy != NO_REG)
        return false;
    op->result &= ~1U;
    return true;
}

static void forget(struct masks *masks, uint32_t index, uint64_t slots)
{
    FOR_EACH_BIT(slot, slots)
        add_step(masks, copying(index, slot, NO_MASK));
}

static void add_node(struct masks *masks, const struct node *node)
{
    uint64_t registers = UINT64_MAX >> (MASK_SLOTS - masks->slot_count) & ~BIT(MASK_ALL);
    for (uint32_t index = node->first; index < node->end; index++) {
        const struct insn *insn = insn_at(masks, index);
        uint64_t unknown = slots_written(masks, insn);
        struct mask_op op;
        if (insn->op != OP_OTHER && writes_unnamed_scalars(insn))
            unknown = registers;
        else if (unknown && mask_op_of(masks->program, masks->target, insn, &op) &&
                 (op.width >= masks->target->wave / 32 ||
                  widen_to_both_halves(masks, node, index, &op)))
            unknown &= ~add_op(masks, index, op);
        forget(masks, index, unknown);
    }
    for (unsigned slot = MASK_SPARE + 1; node->exit == EXIT_CALL && slot < masks->slot_count;
         slot++)
        if (call_changes(program_convention(masks->program), masks->reg_of[slot]))
            forget(masks, node->end - 1, BIT(slot));
}

/* Most are carries, which the node overwrites before any mask is made of them. */
static void drop_dead_steps(struct masks *masks, uint32_t first)
{
    struct mask_step *steps = masks->steps.items;
    uint32_t kept = masks->steps.count;
    uint64_t dead = BIT(MASK_SPARE);
    for (uint32_t at = kept; at-- > first;) {
        if (dead & BIT(steps[at].result))
            continue;
        dead |= BIT(steps[at].result) & ~BIT(MASK_EXEC);
        for (unsigned input = 0; input < MASK_INPUTS; input++)
            dead &= steps[at].inputs[input] == NO_MASK ? UINT64_MAX : ~BIT(steps[at].inputs[input]);
        steps[--kept] = steps[at];
    }
    memmove(steps + first, steps + kept, (masks->steps.count - kept) * sizeof *steps);
    masks->steps.count -= kept - first;
}

static bool is_lowered(const struct masks *masks)
{
    FOR_EACH(const struct node, node, &masks->graph.nodes)
        if (node->divergent)
            return false;
    return masks->graph.nodes.count;
}

void masks_find_steps(struct masks *masks)
{
    if (!is_lowered(masks))
        return;
    choose_slots(masks);
    masks->nodes = ARENA_NEW(masks->arena, struct node_masks, masks->graph.nodes.count);
    VECTOR_RESERVE(masks->arena, &masks->steps, 1);
    FOR_EACH(const struct node, node, &masks->graph.nodes) {
        struct node_masks *own = &masks->nodes[node->number];
        own->first_step = masks->steps.count;
        add_node(masks, node);
        drop_dead_steps(masks, own->first_step);
        own->end_step = masks->steps.count;
        own->test = mask_test_of(masks->program, masks->target, node);
    }
}
