#include "model/references.h"

#include <stdlib.h>

#include "base/search.h"

void references_add(struct program *program, uint32_t insn, enum reference_kind kind)
{
    if (insn != NO_INSN)
        *VECTOR_PUSH(program->arena, &program->references) = (struct code_reference){insn, kind};
}

void references_add_address(struct program *program, uint32_t address, enum reference_kind kind)
{
    const struct insn *insns = program->insns.items;
    uint32_t next = program_insn_from(program, address);
    if (next < program->insns.count && insns[next].address == address)
        references_add(program, next, kind);
    else if (next && address - insns[next - 1].address < insns[next - 1].size)
        references_add(program, next - 1, REFERENCE_MEASURED);
}

static int compare_references(const void *left, const void *right)
{
    const struct code_reference *a = left, *b = right;
    return a->insn != b->insn ? compare_unsigned(a->insn, b->insn)
                              : compare_unsigned(a->kind, b->kind);
}

static bool jumps_through_registers(const struct program *program, const struct function *function)
{
    for (uint32_t i = function->first; i < function->end; i++)
        if (program->insns.items[i].op == OP_S_SETPC || program->insns.items[i].op == OP_S_SWAPPC)
            return true;
    return false;
}

static void find_stray_references(struct program *program)
{
    const struct function *owner = NULL;
    bool stray = false;
    FOR_EACH(const struct code_reference, reference, &program->references) {
        if (reference->kind == REFERENCE_EXPORTED)
            continue;
        if (!owner || reference->insn >= owner->end) {
            owner = program_function_of(program, reference->insn);
            stray = !jumps_through_registers(program, owner);
        }
        if (reference->insn == owner->first)
            *VECTOR_PUSH(program->arena, &program->pointed_functions) = *reference;
        else if (stray)
            *VECTOR_PUSH(program->arena, &program->stray_references) = *reference;
        else
            continue;
        program_note_entrance(program, NO_INSN, reference->insn);
    }
}

void references_finish(struct program *program)
{
    reference_list *list = &program->references;
    if (!list->count)
        return;
    qsort(list->items, list->count, sizeof *list->items, compare_references);
    uint32_t kept = 0;
    FOR_EACH(const struct code_reference, reference, list) {
        const struct function *owner = program_function_of(program, reference->insn);
        bool leads_nowhere_new = reference->insn == owner->first &&
                                 (owner->described || function_obeys_convention(owner) ||
                                  reference->kind != REFERENCE_STORED);
        if (leads_nowhere_new || (kept && !compare_references(reference, &list->items[kept - 1])))
            continue;
        if (reference->kind != REFERENCE_MEASURED)
            program->insns.items[reference->insn].marks |= MARK_LABEL;
        list->items[kept++] = *reference;
    }
    list->count = kept;
    find_stray_references(program);
}

reference_list references_within(const struct program *program, uint32_t first, uint32_t end)
{
    const reference_list *list = &program->references;
    uint32_t low, high;
    BISECT(low, list->count, list->items[low].insn < first);
    BISECT(high, list->count, list->items[high].insn < end);
    return low < high ? (reference_list){list->items + low, high - low, 0} : (reference_list){0};
}
