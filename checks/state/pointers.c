/* One word of each is followed through moves and additions of constants: the low word of the
 * pointer, and the last word of the descriptor, which a prologue leaves as it is. */
#include "checks/state/pointers.h"

#include <stdlib.h>

#include "base/search.h"
#include "model/kernel.h"
#include "model/semantics/operation.h"

/* A fact's key is an SGPR. Its value is an offset into the arguments, or else this. */
#define SCRATCH_DESCRIPTOR UINT32_MAX

enum {
    DESCRIPTOR_WORDS = 4,
    FARTHEST_OFFSET = 1 << 24,
};

struct tracker {
    const struct analysis *analysis;
    pointer_uses uses;
    uint64_t held[WORDS_FOR(REG_SCALAR_END) + 1];
    struct fact facts[REG_VCC]; /* Where `held`. Each is blamed on the size of the arguments. */
};

/* The larger account, since a disagreement is a finding of its own. */
static bool size_of_arguments(const struct kernel *kernel, uint32_t *size)
{
    const struct kernel_fields *listed = &kernel_metadata(kernel)->fields;
    *size = max_unsigned(kernel->descriptor.values[KERNEL_KERNARG_SIZE],
                         listed->values[KERNEL_KERNARG_SIZE]);
    return *size || kernel_states(listed, KERNEL_KERNARG_SIZE);
}

static void start(void *self, struct visit *visit)
{
    const struct program *program = ((struct tracker *)self)->analysis->program;
    const struct function *function = program_function_of(program, visit->node->first);
    struct entry_registers entries;
    if (visit->node->root != ROOT_ENTRY || !function->kernel ||
        !kernel_entry_registers(function->kernel, &function->target, &entries))
        return;
    for (const struct entry_register *entry = entries.items; entry < entries.items + entries.count;
         entry++) {
        uint32_t size;
        if (entry->value == ENTRY_KERNARG_PTR && size_of_arguments(function->kernel, &size))
            visit_keep(visit, FACT_AGREED | entry->first, 0,
                       max_unsigned(size, program_convention(program)->least_arguments));
        else if (entry->value == ENTRY_PRIVATE_SEGMENT_BUFFER)
            visit_keep(visit, FACT_AGREED | (entry->first + DESCRIPTOR_WORDS - 1U),
                       SCRATCH_DESCRIPTOR, 0);
    }
}

static const struct fact *held_in(const struct tracker *tracker, const struct operand *operand,
                                  unsigned word)
{
    return operand && word < operand->count && operand->first + word < REG_VCC &&
                   bits_test(tracker->held, operand->first + word)
               ? &tracker->facts[operand->first + word]
               : NULL;
}

static void note(struct tracker *tracker, struct visit *visit, struct pointer_use use)
{
    visit->found_fault = true;
    if (visit->reporting)
        *VECTOR_PUSH(tracker->analysis->scratch, &tracker->uses) = use;
}

static void note_load(struct tracker *tracker, struct visit *visit, uint32_t index)
{
    const struct analysis *analysis = tracker->analysis;
    const struct insn *insn = analysis_insn(analysis, index);
    const struct operand *result = program_operand(analysis->program, insn, ROLE_DST);
    const struct operand *added = program_operand(analysis->program, insn, ROLE_OFFSET);
    const struct fact *base =
        held_in(tracker, program_operand(analysis->program, insn, ROLE_BASE), 0);
    int32_t constant = 0;
    if (!result || !base || base->value == SCRATCH_DESCRIPTOR ||
        (added && added->first != REG_NULL && !operand_constant(insn, *added, &constant)))
        return;
    int64_t unit = target_in(analysis->target, GFX6 | GFX7) ? 4 : 1;
    int64_t offset = base->value + unit * ((int64_t)insn->immediate + constant);
    if (offset >= 0 && offset + INT64_C(4) * (result->count - 1) >= base->origin)
        note(tracker, visit, (struct pointer_use){index, false, (uint32_t)offset, base->origin});
}

static void note_buffer_access(struct tracker *tracker, struct visit *visit, uint32_t index)
{
    const struct analysis *analysis = tracker->analysis;
    const struct fact *last_word =
        held_in(tracker,
                program_operand(analysis->program, analysis_insn(analysis, index), ROLE_DESCRIPTOR),
                DESCRIPTOR_WORDS - 1);
    if (last_word && last_word->value == SCRATCH_DESCRIPTOR)
        note(tracker, visit, (struct pointer_use){index, .is_scratch = true});
}

/* What a scalar instruction puts in one word of its result. */
static bool follow(const struct tracker *tracker, const struct insn *insn, unsigned word,
                   struct fact *result)
{
    const struct program *program = tracker->analysis->program;
    for (unsigned source = 0; source < 2; source++) {
        const struct fact *held = held_in(tracker, program_source(program, insn, source), word);
        if (!held)
            continue;
        const struct operand *other = program_source(program, insn, 1 - source);
        enum term term = scalar_term(insn);
        int32_t added = 0;
        *result = *held;
        if (term == TERM_ADD && other && operand_constant(insn, *other, &added))
            result->value += (uint32_t)added;
        return term == TERM_SRC0 || (added && !word && held->value != SCRATCH_DESCRIPTOR &&
                                     result->value < FARTHEST_OFFSET);
    }
    return false;
}

static void write_scalars(struct tracker *tracker, const struct insn *insn)
{
    FOR_EACH_OPERAND(operand, tracker->analysis->program, insn) {
        for (unsigned word = 0, reg = operand->first;
             operand->written && word < operand->count && reg < REG_VCC; word++, reg++) {
            struct fact fact;
            if (insn->traits & T_SALU && follow(tracker, insn, word, &fact)) {
                bits_set(tracker->held, reg);
                tracker->facts[reg] = fact;
            } else {
                bits_clear(tracker->held, reg);
            }
        }
    }
}

static void run(void *self, struct visit *visit)
{
    struct tracker *tracker = self;
    memset(tracker->held, 0, sizeof tracker->held);
    FOR_EACH(const struct fact, fact, &visit->entry) {
        bits_set(tracker->held, fact->key & ~FACT_KIND);
        tracker->facts[fact->key & ~FACT_KIND] = *fact;
    }
    for (uint32_t index = visit->node->first;
         index < visit->node->end && (tracker->held[0] || tracker->held[1]); index++) {
        const struct insn *insn = analysis_insn(tracker->analysis, index);
        if (insn->op == OP_UNREAD || insn->marks & MARK_UNBOUNDED_RESULT)
            return;
        if (insn->traits & T_SMEM)
            note_load(tracker, visit, index);
        else if (insn->traits & T_BUFFER)
            note_buffer_access(tracker, visit, index);
        if (insn->traits & T_WRITES_SCALAR)
            write_scalars(tracker, insn);
    }
    const struct convention *convention = program_convention(tracker->analysis->program);
    for (unsigned reg = 0; (reg = bits_next(tracker->held, reg, REG_VCC)) < REG_VCC; reg++)
        if (visit->node->exit != EXIT_CALL || !call_changes(convention, reg))
            visit_keep(visit, FACT_AGREED | reg, tracker->facts[reg].value,
                       tracker->facts[reg].origin);
}

static int compare_uses(const void *left, const void *right)
{
    const struct pointer_use *a = left, *b = right;
    return compare_unsigned(a->insn, b->insn);
}

pointer_uses find_pointer_uses(const struct analysis *analysis)
{
    struct tracker tracker = {.analysis = analysis};
    solve(analysis->scratch, analysis->graph, &(struct dataflow){start, run, &tracker});
    if (tracker.uses.count)
        qsort(tracker.uses.items, tracker.uses.count, sizeof(struct pointer_use), compare_uses);
    return tracker.uses;
}

const struct pointer_use *pointer_use_at(const pointer_uses *uses, uint32_t insn)
{
    uint32_t at;
    BISECT(at, uses->count, uses->items[at].insn < insn);
    return at < uses->count && uses->items[at].insn == insn ? &uses->items[at] : NULL;
}
