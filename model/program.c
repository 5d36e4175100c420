#include "model/program.h"

#include "base/search.h"
#include "model/function_kinds.h"
#include "model/references.h"

const char *const scope_names[SCOPE_SYSTEM + 1] = {
    [SCOPE_SINGLETHREAD] = "singlethread",
    [SCOPE_WAVEFRONT] = "wavefront",
    [SCOPE_WORKGROUP] = "workgroup",
    [SCOPE_CLUSTER] = "cluster",
    [SCOPE_AGENT] = "agent",
    [SCOPE_SYSTEM] = "system",
};

struct insn *program_append(struct program *program, const struct insn *insn,
                            const struct operand *operands)
{
    struct operand *room = program_operand_room(program);
    for (unsigned i = 0; i < insn->operand_count; i++)
        room[i] = operands[i];
    struct insn *copy = program_extend(program, insn);
    copy->traits |= traits_of_operands(operands, insn->operand_count);
    return copy;
}

void program_set_intent(struct program *program, struct intent intent)
{
    intent.insn = program->insns.count - 1;
    struct insn *insn = &program->insns.items[intent.insn];
    /* The mark alone does not tell: a copied instruction brings it along. */
    uint32_t count = program->intents.count;
    if (count && program->intents.items[count - 1].insn == intent.insn)
        program->intents.count--;
    insn->marks |= MARK_INTENT;
    *VECTOR_PUSH(program->arena, &program->intents) = intent;
}

bool program_waits_for_all(const struct program *program, uint32_t first, uint32_t end)
{
    bool loads = false, scalars = false;
    for (uint32_t i = first; i < end && !(loads && scalars); i++) {
        const struct insn *insn = &program->insns.items[i];
        if (!(insn->traits & (T_SOPP | T_WAIT)) || insn->traits & T_CONTROL)
            break;
        bool all = insn->op == OP_S_WAITCNT;
        loads |= !insn->immediate && (all || insn->op == OP_S_WAIT_LOADCNT_DSCNT);
        scalars |= !insn->immediate && (all || insn->op == OP_S_WAIT_KMCNT);
    }
    return loads && scalars;
}

bool program_names_lds_aperture(const struct program *program, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end; i++) {
        const struct insn *insn = &program->insns.items[i];
        if (insn->op == OP_S_GETREG && hwreg_id(insn) == HWREG_SH_MEM_BASES)
            return true;
        FOR_EACH_OPERAND(operand, program, insn)
            if (operand->first == REG_SHARED_BASE)
                return true;
    }
    return false;
}

/* In wave32 the high halves are ordinary registers, which a lane mask leaves alone. */
static void narrow_lane_masks(struct program *program, const struct function *function)
{
    for (uint32_t i = function->first; i < function->end; i++) {
        const struct insn *insn = &program->insns.items[i];
        if (!(insn->traits & (T_READS_SCALAR | T_WRITES_SCALAR)))
            continue;
        struct operand *operands = program->operands.items + insn->operands;
        /* A saveexec of 64 bits still takes both. */
        if (insn->traits & T_SALU && operands->role == ROLE_DST && operands->count == 2)
            continue;
        for (unsigned k = 0; k < insn->operand_count; k++)
            if (operands[k].position == POSITION_NONE &&
                (operands[k].first == REG_EXEC || operands[k].first == REG_VCC))
                operands[k].count = 1;
    }
}

void program_finish(struct program *program)
{
    FOR_EACH(struct function, function, &program->functions) {
        function->described = function->kind == FUNCTION_KERNEL;
        for (uint32_t i = function->end; i > function->first && !function->has_end; i--)
            function->has_end = program->insns.items[i - 1].op == OP_S_ENDPGM;
    }
    if (!program->convention) {
        program->convention = recognise_convention(program);
        program->convention_guessed = program->convention != CONVENTION_LLVM;
    }
    program->holds_shaders |= program_convention(program)->only_shaders;
    FOR_EACH(struct function, function, &program->functions) {
        if (function->kind == FUNCTION_SYMBOL) {
            function->waits_on_entry =
                program_waits_for_all(program, function->first, function->end);
            function->kind = kind_of_symbol(program, function);
        }
        for (uint32_t i = function->first; program->convention_guessed && i < function->end; i++)
            function->has_call |= insn_calls(&program->insns.items[i]);
        if (function->target.wave == 32)
            narrow_lane_masks(program, function);
    }
    references_finish(program);
}

void program_note_entrance(struct program *program, uint32_t from, uint32_t to)
{
    if (to >= program->insns.count || program->functions.count < 2)
        return;
    struct function *function = &program->functions.items[program_function_index(program, to)];
    if (!function_holds(function, from))
        *(to == function->first ? &function->entered_at_start : &function->entered_inside) = true;
}

const struct intent *program_intent(const struct program *program, uint32_t insn)
{
    if (!(program->insns.items[insn].marks & MARK_INTENT))
        return NULL;
    uint32_t at;
    BISECT(at, program->intents.count, program->intents.items[at].insn < insn);
    return &program->intents.items[at];
}

uint32_t program_insn_from(const struct program *program, uint32_t address)
{
    uint32_t at;
    BISECT(at, program->insns.count, program->insns.items[at].address < address);
    return at;
}

uint32_t program_insn_at(const struct program *program, uint32_t address)
{
    uint32_t at = program_insn_from(program, address);
    return at < program->insns.count && program->insns.items[at].address == address ? at : NO_INSN;
}

uint32_t program_function_index(const struct program *program, uint32_t insn)
{
    uint32_t at;
    BISECT(at, program->functions.count, program->functions.items[at].end <= insn);
    return at;
}

const struct function *program_function_of(const struct program *program, uint32_t insn)
{
    return &program->functions.items[program_function_index(program, insn)];
}

const struct stated_block *program_stated_block(const struct program *program, uint32_t insn)
{
    uint32_t at;
    BISECT(at, program->stated_blocks.count, program->stated_blocks.items[at].end <= insn);
    return &program->stated_blocks.items[at];
}

const struct operand *program_operand(const struct program *program, const struct insn *insn,
                                      enum role role)
{
    FOR_EACH_OPERAND(operand, program, insn)
        if (operand->role == role)
            return operand;
    return NULL;
}

const struct operand *program_source(const struct program *program, const struct insn *insn,
                                     unsigned nth)
{
    FOR_EACH_OPERAND(operand, program, insn)
        if ((operand->read || !operand->written) && operand->role != ROLE_IMPLICIT && !nth--)
            return operand;
    return NULL;
}

bool program_is_return(const struct program *program, const struct insn *jump)
{
    const struct operand *address = program_source(program, jump, 0);
    return address && address->first == program_convention(program)->return_address;
}
