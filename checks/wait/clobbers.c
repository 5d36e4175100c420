/* A load that lands on the address of a later access is either a pointer being followed, or an
 * accident: inline assembly without an early clobber lets the compiler give an output the register
 * of an input. A wait mends the first, and makes the second go wrong every time.
 *
 * Only the code before the load can tell them apart, so it is searched in the order of layout for
 * signs that the registers held the address already. */
#include "checks/wait/waiter.h"

enum {
    LONGEST_SEARCH = 2048 /* Instructions. */
};

#define ADDRESS_ROLES                                                                              \
    (BIT(ROLE_ADDRESS) | BIT(ROLE_BASE) | BIT(ROLE_DESCRIPTOR) | BIT(ROLE_OFFSET) |                \
     BIT(ROLE_LDS_ADDRESS))

struct clobber {
    const struct waiter *waiter;
    struct operand address;
    uint32_t load;
    unsigned first, count; /* The part of the address that the load writes. */
};

static const struct operand *access_to(const struct program *program, const struct insn *insn,
                                       bool written, unsigned first, unsigned count)
{
    FOR_EACH_OPERAND(operand, program, insn)
        if ((written ? operand->written : operand->read) && operand_covers(*operand, first, count))
            return operand;
    return NULL;
}

static bool contains(struct operand outer, struct operand inner)
{
    return outer.first <= inner.first && inner.first + inner.count <= outer.first + outer.count;
}

static bool reads_no_register(const struct program *program, const struct insn *insn)
{
    FOR_EACH_OPERAND(operand, program, insn)
        if (operand->read && operand->count && operand->role != ROLE_IMPLICIT)
            return false;
    return true;
}

static bool clears(const struct program *program, const struct insn *insn)
{
    const struct operand *source = program_source(program, insn, 0);
    int32_t value;
    return reads_no_register(program, insn) && source && operand_constant(insn, *source, &value) &&
           !value;
}

static uint32_t search_end(const struct clobber *clobber)
{
    const struct function *function = program_function_of(clobber->waiter->program, clobber->load);
    return clobber->load - min_unsigned(clobber->load - function->first, LONGEST_SEARCH);
}

/* The instruction that put a value there which nothing read before the load, or NO_INSN. Under
 * another EXEC or on another path, that value is a default for where the load does not run. */
static uint32_t unread_write(const struct clobber *clobber)
{
    const struct program *program = clobber->waiter->program;
    for (uint32_t at = clobber->load, end = search_end(clobber); at > end; at--) {
        const struct insn *later = &program->insns.items[at], *insn = later - 1;
        if (access_to(program, later, false, clobber->first, clobber->count) ||
            later->marks & (MARK_LABEL | MARK_INDEXED | MARK_UNBOUNDED_SOURCES) ||
            insn->traits & (T_CONTROL | T_WRITES_EXEC | T_PSEUDO) || insn->op == OP_UNREAD)
            break;
        const struct operand *result =
            access_to(program, insn, true, clobber->first, clobber->count);
        if (result)
            return result->role == ROLE_DST && contains(clobber->address, *result) &&
                           !clears(program, insn)
                       ? at - 1
                       : NO_INSN;
    }
    return NO_INSN;
}

/* Whether the load replaces one half of a 64-bit address, and the other still belongs with the old
 * value. A half that is constant, or is set apart from the other, widens a 32-bit pointer. */
static bool splits_pair(const struct clobber *clobber)
{
    const struct waiter *waiter = clobber->waiter;
    const struct program *program = waiter->program;
    struct operand pair = clobber->address;
    if (pair.count != 2 || clobber->count != 1 ||
        !(waiter->insn->traits & (T_FLAT | T_GLOBAL | T_SMEM)))
        return false;
    unsigned other = pair.first + (clobber->first == pair.first);
    /* A walk through a list of low halves. */
    if (access_to(program, waiter->insn, true, clobber->first, 1) &&
        !access_to(program, waiter->insn, true, other, 1) &&
        access_to(program, &program->insns.items[clobber->load], false, clobber->first, 1))
        return false;
    bool used_whole = false;
    uint32_t end = search_end(clobber);
    for (uint32_t at = waiter->index; at-- > end;) {
        const struct insn *insn = &program->insns.items[at];
        const struct operand *result = access_to(program, insn, true, other, 1);
        if (result) {
            bool carries = program_operand(program, insn, ROLE_MASK_IN) ||
                           access_to(program, insn, false, REG_SCC, 1);
            return at < clobber->load && !reads_no_register(program, insn) &&
                   (used_whole || carries || contains(*result, pair));
        }
        const struct operand *source = access_to(program, insn, false, other, 1);
        used_whole |= at <= clobber->load && source && contains(*source, pair);
    }
    return used_whole || clobber->load - end < LONGEST_SEARCH;
}

static bool decline(const struct clobber *clobber, struct finding *finding)
{
    const struct analysis *analysis = clobber->waiter->analysis;
    struct arena *arena = analysis->findings->arena;
    uint32_t unread = unread_write(clobber);
    if (unread == NO_INSN && !splits_pair(clobber))
        return false;
    const char *part = reg_name(arena, clobber->first, clobber->count, HALF_BOTH);
    const char *whole = reg_name(arena, clobber->address.first, clobber->address.count, HALF_BOTH);
    finding_relate(analysis, finding, whole_insn(clobber->load, "lands on the address"));
    finding_relate(analysis, finding, whole_insn(unread, "sets the address, which is never read"));
    finding_drop_fix(finding);
    finding->notes.count = 0;
    finding_note(analysis, finding,
                 "the load into `%s` overwrites %s `%s`, as when an output of inline assembly "
                 "lacks an early clobber (`=&v`, `=&s`)",
                 part, unread == NO_INSN ? "half of the address" : "the unread address", whole);
    finding->fix = arena_printf(arena, "load into other registers than `%s`", part);
    finding->declined = "the earlier load seems to land on this address by accident, and a wait "
                        "would make the wrong address certain";
    return true;
}

void clobbers_decline(const struct waiter *waiter, struct finding *finding)
{
    FOR_EACH_OPERAND(operand, waiter->program, waiter->insn) {
        if (!operand->read || !(BIT(operand->role) & ADDRESS_ROLES))
            continue;
        FOR_EACH(const struct pending, entry, &waiter->inflight.entries) {
            struct holding held = entry->holding;
            if (entry->queue >= QUEUE_FIRST_SOURCE || !held.count ||
                entry->origin >= waiter->index || waiter->index - entry->origin > LONGEST_SEARCH ||
                !operand_covers(*operand, held.first, held.count))
                continue;
            unsigned first = max_unsigned(operand->first, held.first);
            unsigned end = min_unsigned(operand->first + operand->count, held.first + held.count);
            if (decline(&(struct clobber){waiter, *operand, entry->origin, first, end - first},
                        finding))
                return;
        }
    }
}
