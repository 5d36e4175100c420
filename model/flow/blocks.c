#include "model/flow/blocks.h"

/* OP_DIVERGENT_BRANCH is not here: readers say what it does by a stated block. */
static const uint8_t controls[OP_COUNT] = {
    [OP_S_ENDPGM] = CONTROL_END,
    [OP_S_CODE_END] = CONTROL_END,
    [OP_S_RFE] = CONTROL_END,
    [OP_S_BRANCH] = CONTROL_BRANCH,
    [OP_S_CBRANCH_SCC0] = CONTROL_CONDITIONAL,
    [OP_S_CBRANCH_SCC1] = CONTROL_CONDITIONAL,
    [OP_S_CBRANCH_VCCZ] = CONTROL_CONDITIONAL,
    [OP_S_CBRANCH_VCCNZ] = CONTROL_CONDITIONAL,
    [OP_S_CBRANCH_EXECZ] = CONTROL_CONDITIONAL,
    [OP_S_CBRANCH_EXECNZ] = CONTROL_CONDITIONAL,
    [OP_S_CBRANCH_OTHER] = CONTROL_CONDITIONAL,
    [OP_S_SETPC] = CONTROL_JUMP,
    [OP_S_ADD_PC] = CONTROL_JUMP,
    [OP_S_CALL] = CONTROL_CALL,
    [OP_S_SWAPPC] = CONTROL_CALL,
    [OP_S_BRANCH_STACK] = CONTROL_STACK,
};

enum control control_of(const struct insn *insn)
{
    return controls[insn->op];
}

void blocks_add_leader(struct blocks *blocks, uint32_t insn)
{
    if (function_holds(blocks->function, insn))
        bits_set(blocks->leaders, insn - blocks->function->first);
}

struct blocks blocks_of(struct arena *arena, const struct program *program,
                        const struct function *function)
{
    uint32_t size = function->end - function->first;
    struct blocks blocks = {program, function, program_function_of(program, function->first),
                            ARENA_NEW(arena, uint64_t, size / 64 + 1), false};
    bool makes_address = false;
    bool jumps = false;
    bits_set(blocks.leaders, size);
    for (uint32_t i = 0; i < size; i++) {
        const struct insn *insn = &program->insns.items[function->first + i];
        if (insn->marks & MARK_LABEL)
            bits_set(blocks.leaders, i);
        makes_address |= insn->op == OP_S_GETPC;
        enum control control = control_of(insn);
        if (!control)
            continue;
        bits_set(blocks.leaders, i + 1);
        if (has_destination(insn))
            blocks_add_leader(&blocks, insn->destination);
        makes_address |= insn->op == OP_S_CALL || insn->op == OP_S_ADD_PC ||
                         (insn->op == OP_S_SWAPPC && program->references.count);
        jumps |= control == CONTROL_JUMP || insn->op == OP_S_SWAPPC;
    }
    for (uint32_t at = function->first; program->stated_blocks.count && at < function->end;) {
        at = program_stated_block(program, at)->end;
        blocks_add_leader(&blocks, at);
    }
    for (const struct function *part = blocks.first_function; part->end < function->end; part++)
        blocks_add_leader(&blocks, part->end);
    blocks.jumps_by_values = makes_address && jumps;
    arena_spend(arena, size);
    return blocks;
}

/* Another function's branches have not been looked at, so runs there may overlap. */
static uint32_t foreign_run_end(const struct program *program, uint32_t first)
{
    const struct insn *insns = program->insns.items;
    uint32_t limit = program->stated_blocks.count ? program_stated_block(program, first)->end
                                                  : program_function_of(program, first)->end;
    uint32_t end = first + 1;
    while (end < limit && !control_of(&insns[end - 1]) && !(insns[end].marks & MARK_LABEL))
        end++;
    return end;
}

uint32_t blocks_run_end(const struct blocks *blocks, uint32_t first)
{
    if (!function_holds(blocks->function, first))
        return foreign_run_end(blocks->program, first);
    uint32_t bit = first - blocks->function->first + 1;
    uint32_t word = bit / 64;
    uint64_t ahead = blocks->leaders[word] & UINT64_MAX << bit % 64;
    while (!ahead)
        ahead = blocks->leaders[++word];
    return blocks->function->first + word * 64 + (uint32_t)__builtin_ctzll(ahead);
}
