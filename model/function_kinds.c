#include "model/function_kinds.h"

#include "model/semantics/operation.h"

/* Hints such as s_setprio may come before it. */
static bool starts_with_wait(const struct program *program, const struct function *function)
{
    for (uint32_t i = function->first; i < function->end; i++) {
        uint64_t traits = program->insns.items[i].traits;
        if ((traits & (T_WAIT | T_CONTROL)) || !(traits & T_SOPP))
            return traits & T_WAIT;
    }
    return false;
}

/* The register that a jump goes through, or that a call links in; otherwise REG_END. */
static unsigned link_of(const struct program *program, const struct insn *insn)
{
    const struct operand *link = insn->op == OP_S_SETPC ? program_source(program, insn, 0)
                                 : insn_calls(insn)     ? program_operand(program, insn, ROLE_DST)
                                                        : NULL;
    return link ? link->first : REG_END;
}

/* LLVM makes tail calls through GCC's register too, but computes their addresses. GCC's is as the
 * caller left it, or comes back from a lane. */
static enum convention_id convention_of_links(const struct program *program,
                                              const struct function *function)
{
    unsigned gcc = conventions[CONVENTION_GCC].return_address;
    enum convention_id found = CONVENTION_UNSTATED;
    bool computed = false;
    for (uint32_t i = function->first; i < function->end; i++) {
        const struct insn *insn = &program->insns.items[i];
        unsigned link = link_of(program, insn);
        if (link == conventions[CONVENTION_LLVM].return_address)
            return CONVENTION_LLVM;
        if (link == gcc && (insn->op == OP_S_SWAPPC || (insn->op == OP_S_SETPC && !computed)))
            found = CONVENTION_GCC;
        if (insn->traits & T_WRITES_SCALAR && program_access(program, insn, true, gcc, 1))
            computed = insn->op != OP_V_READLANE;
    }
    return found;
}

/* Whether one half of a jump's address is an SGPR as it came in, or a copy of one. ACO passes only
 * the low half, and sets the other. Before a label, a write may be on some paths only. */
static bool came_in(const struct program *program, const struct function *function, uint32_t jump,
                    unsigned half)
{
    const struct operand *address = program_source(program, &program->insns.items[jump], 0);
    unsigned reg = address ? address->first + half : REG_END;
    bool straight = true;
    for (uint32_t i = jump; i > function->first && reg < REG_VCC; i--) {
        straight &= !(program->insns.items[i].marks & MARK_LABEL);
        const struct insn *insn = &program->insns.items[i - 1];
        const struct operand *result = program_access(program, insn, true, reg, 1);
        if (!result)
            continue;
        if (!straight || scalar_term(insn) != TERM_SRC0)
            return false;
        const struct operand *source = program_source(program, insn, 0);
        if (!source || !source->count)
            return half;
        reg = source->first + reg - result->first;
    }
    return reg < REG_VCC;
}

/* Code that draws and jumps; or vector code that stops at a jump to an address that it is given. */
static bool looks_like_shader_part(const struct program *program, const struct function *function)
{
    if (function->kind != FUNCTION_SNIPPET || !may_be_shader(function))
        return false;
    uint64_t traits = 0;
    uint32_t last_jump = NO_INSN; /* If only padding follows it. */
    bool jumps = false, takes_address = false;
    for (uint32_t i = function->first; i < function->end; i++) {
        const struct insn *insn = &program->insns.items[i];
        traits |= insn->traits;
        takes_address |= insn->op == OP_S_GETPC || insn_calls(insn);
        jumps |= insn->op == OP_S_SETPC;
        if (insn->op != OP_S_CODE_END && insn->op != OP_S_NOP && !(insn->traits & T_PSEUDO))
            last_jump = insn->op == OP_S_SETPC ? i : NO_INSN;
    }
    if (traits & (T_EXPORT | T_INTERP | T_LDS_DIRECT))
        return jumps;
    return target_in(&function->target, GFX10_UP) && traits & (T_VALU | T_VMEM | T_DS) &&
           last_jump != NO_INSN && !takes_address && !function->has_end &&
           came_in(program, function, last_jump, 0) && came_in(program, function, last_jump, 1);
}

static bool calls_as_llvm(const struct program *program)
{
    FOR_EACH(const struct insn, insn, &program->insns)
        if (insn_calls(insn) &&
            link_of(program, insn) == conventions[CONVENTION_LLVM].return_address)
            return true;
    return false;
}

/* Any sign of LLVM's wins. What else a kernel does with its own subroutines is no sign. */
enum convention_id recognise_convention(const struct program *program)
{
    enum convention_id found = CONVENTION_LLVM;
    if (program->holds_shaders)
        return found;
    FOR_EACH(const struct function, function, &program->functions) {
        if (function->kind == FUNCTION_KERNEL)
            continue;
        enum convention_id links = convention_of_links(program, function);
        if (links == CONVENTION_LLVM ||
            program_waits_for_all(program, function->first, function->end))
            return CONVENTION_LLVM;
        if (links && !function->has_end)
            found = links;
        else if (program->functions.count == 1 && looks_like_shader_part(program, function))
            found = CONVENTION_ACO;
    }
    return found == CONVENTION_LLVM || calls_as_llvm(program) ? CONVENTION_LLVM : found;
}

/* Compilers print no mark on a kernel whose descriptor is elsewhere, so judge by how it ends. */
enum function_kind kind_of_symbol(const struct program *program, const struct function *function)
{
    bool ends = false;
    bool jumps = false;
    bool calls = false;
    bool returns = false;
    for (uint32_t i = function->first; i < function->end; i++) {
        const struct insn *insn = &program->insns.items[i];
        ends |= insn->op == OP_S_ENDPGM || insn->op == OP_S_RFE;
        calls |= insn_calls(insn);
        jumps |= insn->op == OP_S_SETPC;
        returns |= insn->op == OP_S_SETPC && program_is_return(program, insn);
    }
    bool callable;
    if (program->holds_shaders && !returns && (ends || jumps))
        /* An entry and a later part of a chain may both end in either way. */
        callable = (function->denied_entry && program_convention(program)->callee_waits) ||
                   program->insns.items[function->first].address % ENTRY_ALIGNMENT ||
                   (ends ? function->waits_on_entry : starts_with_wait(program, function));
    else if (ends)
        /* A kernel may return from its own subroutines through the same registers, and a function
         * may end the program where it traps. Only the function has reason to start with a wait. */
        callable = returns && (!calls || !program_convention(program)->callee_waits ||
                               starts_with_wait(program, function));
    else
        callable = jumps || (calls && !program_convention(program)->callee_waits);
    return callable ? FUNCTION_CALLABLE : FUNCTION_KERNEL;
}
