/* The intent that the compiler kept from its source: memory operands and ATOMIC_FENCE. */
#include "readers/mir/reader.h"

enum {
    ANY_SPACE = SPACE_GLOBAL | SPACE_LDS | SPACE_SCRATCH,
    LLVM_ACQUIRE = 4, /* In LLVM's AtomicOrdering, from where it has the order of ours. */
    LLVM_SEQ_CST = 7,
};

bool mir_read_fence(struct mir_reader *reader)
{
    const struct mir_instruction *instruction = &reader->instruction;
    int64_t ordering, scope;
    if (!mir_integer_at(reader, 0, &ordering) || !mir_integer_at(reader, 1, &scope))
        return false;
    if (ordering < LLVM_ACQUIRE || ordering > LLVM_SEQ_CST)
        return mir_fail(reader, PROBLEM_BAD_OPERAND, instruction->operands[0],
                        "a fence is 4 (acquire), 5 (release), 6 (acq_rel) or 7 (seq_cst)");
    struct intent intent = {.ordering = (uint8_t)(ordering - LLVM_ACQUIRE + ORDERING_ACQUIRE),
                            .spaces = module_fence_spaces(&reader->module, instruction->mmra)};
    if (!module_fence_scope(&reader->module, reader->source, scope, &intent))
        return mir_fail(reader, PROBLEM_UNSUPPORTED, instruction->operands[1],
                        "the IR module does not tell which scope has this number");
    mir_append_pseudo(reader, OP_FENCE);
    program_set_intent(&reader->reading->program, intent);
    return true;
}

/* From AMDGPUUsage, "Address Spaces". */
static unsigned spaces_numbered(uint32_t number)
{
    switch (number) {
    case 0:
        return ANY_SPACE;
    case 3:
        return SPACE_LDS;
    case 5:
        return SPACE_SCRATCH;
    default:
        return SPACE_GLOBAL;
    }
}

static uint8_t stronger(uint8_t a, uint8_t b)
{
    return a + b == ORDERING_ACQUIRE + ORDERING_RELEASE && a > ORDERING_MONOTONIC &&
                   b > ORDERING_MONOTONIC
               ? ORDERING_ACQ_REL
               : (uint8_t)max_unsigned(a, b);
}

/* `(load store syncscope("agent") acq_rel acquire (s32) on %ir.p, addrspace 1)` */
static bool add_access(struct mir_reader *reader, struct span access, struct intent *all)
{
    struct span text = access, scope = span_of("");
    if (!cut_prefix(&text, "("))
        return mir_fail(reader, PROBLEM_SYNTAX, access, "expected a memory operand in parentheses");
    struct intent own = {0};
    for (struct span words = cut_item(&text, ",)"); words.length;) {
        struct span word = cut_item(&words, " \t");
        if (cut_prefix(&word, "syncscope(\""))
            scope = cut_quoted(&word);
        else if (ordering_named(word))
            *(own.ordering ? &own.failure : &own.ordering) = ordering_named(word);
    }
    if (!scope_named(scope, &own))
        return mir_fail(reader, PROBLEM_UNSUPPORTED, scope, "unknown scope `%s`",
                        problems_quote(reader->arena, scope));
    uint32_t number = 0;
    if (cut_through(&text, "addrspace "))
        cut_number(&text, &number);
    all->spaces |= spaces_numbered(number);
    if (own.ordering) {
        all->one_address_space =
            own.one_address_space && (!all->ordering || all->one_address_space);
        all->scope = (uint8_t)max_unsigned(all->scope, own.scope);
        all->ordering = stronger(all->ordering, own.ordering);
        all->failure = stronger(all->failure, own.failure);
    }
    return true;
}

void mir_read_memory(struct mir_reader *reader)
{
    struct program *program = &reader->reading->program;
    uint64_t traits = program->insns.items[program->insns.count - 1].traits;
    if (!(traits & (T_VMEM | T_DS)) || !(traits & (T_LOAD | T_STORE)))
        return;
    struct intent intent = {0};
    for (struct span list = span_trimmed(reader->instruction.memory); list.length;)
        if (!add_access(reader, cut_item(&list, ","), &intent))
            return;
    /* A buffer never reaches LDS, and a split work-group has none. */
    if (traits & T_BUFFER || reader->target.tgsplit)
        intent.spaces &= ~SPACE_LDS;
    if (!(traits & (T_FLAT | T_BUFFER)))
        intent.spaces = 0;
    if (intent.ordering || intent.spaces)
        program_set_intent(program, intent);
}
