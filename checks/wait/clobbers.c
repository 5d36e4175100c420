/* A load that lands on the address of a later access is either a pointer being followed, or an
 * accident: inline assembly without an early clobber lets the compiler give an output the register
 * of an input. A wait fixes the first, and makes the second go wrong every time.
 *
 * The code around the load is searched in the order of layout for signs that the registers held the
 * address already. */
#include "checks/wait/wait_ctx.h"

enum {
    LONGEST_SEARCH = 2048, /* Instructions. */
    LONGEST_RUN = 64,      /* From the load to the access, where both must be in one run. */
};

#define ADDRESS_ROLES                                                                              \
    (BIT(ROLE_ADDRESS) | BIT(ROLE_BASE) | BIT(ROLE_DESCRIPTOR) | BIT(ROLE_OFFSET) |                \
     BIT(ROLE_LDS_ADDRESS))

struct clobber {
    const struct wait_ctx *ctx;
    struct operand address;
    uint32_t load, access;
    enum counter counter;  /* The load's. */
    unsigned first, count; /* The part of the address that the load writes. */
};

static bool touches(const struct program *program, const struct insn *insn, unsigned first,
                    unsigned count)
{
    return program_access(program, insn, false, first, count) ||
           program_access(program, insn, true, first, count);
}

static bool is_address(struct operand operand)
{
    return operand.read && operand.count && BIT(operand.role) & ADDRESS_ROLES;
}

static bool awaits(const struct wait_ctx *ctx, const struct insn *insn, enum counter counter)
{
    struct wait wait;
    return insn->traits & T_WAIT && wait_of(&ctx->inflight.counters, ctx->program, insn, &wait) &&
           wait.count[counter] != NO_WAIT;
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
    const struct function *function = program_function_of(clobber->ctx->program, clobber->load);
    return clobber->load - min_unsigned(clobber->load - function->first, LONGEST_SEARCH);
}

/* The instruction that put a value there which nothing read before the load, or NO_INSN. Under
 * another EXEC or on another path, that value is a default for where the load does not run. */
static uint32_t unread_write(const struct clobber *clobber)
{
    const struct program *program = clobber->ctx->program;
    const struct operand *loaded = program_access(program, &program->insns.items[clobber->load],
                                                  true, clobber->first, clobber->count);
    if (!loaded || loaded->halves != HALF_BOTH)
        return NO_INSN;
    for (uint32_t at = clobber->load, end = search_end(clobber); at > end; at--) {
        const struct insn *later = &program->insns.items[at], *insn = later - 1;
        if (program_access(program, later, false, clobber->first, clobber->count) ||
            later->marks & (MARK_LABEL | MARK_INDEXED | MARK_UNBOUNDED_SOURCES) ||
            insn->traits & (T_CONTROL | T_WRITES_EXEC | T_PSEUDO) || insn->op == OP_UNREAD)
            break;
        const struct operand *result =
            program_access(program, insn, true, clobber->first, clobber->count);
        if (result)
            return result->role == ROLE_DST && contains(clobber->address, *result) &&
                           !clears(program, insn)
                       ? at - 1
                       : NO_INSN;
    }
    return NO_INSN;
}

static bool reloads_spill(const struct program *program, const struct insn *load)
{
    const struct operand *address = program_operand(program, load, ROLE_ADDRESS);
    return load->traits & T_SCRATCH || (load->traits & T_BUFFER && !(address && address->count));
}

/* Whether the load replaces one half of a 64-bit address, and the other still belongs with the old
 * value. A half that is constant, or is set apart from the other, widens a 32-bit pointer. */
static bool splits_pair(const struct clobber *clobber)
{
    const struct program *program = clobber->ctx->program;
    const struct insn *load = &program->insns.items[clobber->load];
    const struct insn *access = &program->insns.items[clobber->access];
    struct operand pair = clobber->address;
    if (pair.count != 2 || clobber->count != 1 ||
        !(access->traits & (T_FLAT | T_GLOBAL | T_SMEM)) || reloads_spill(program, load))
        return false;
    unsigned other = pair.first + (clobber->first == pair.first);
    /* A walk through a list of low halves. */
    if (program_access(program, access, true, clobber->first, 1) &&
        !program_access(program, access, true, other, 1) &&
        program_access(program, load, false, clobber->first, 1))
        return false;
    bool used_whole = false;
    uint32_t end = search_end(clobber);
    for (uint32_t at = clobber->access; at-- > end;) {
        const struct insn *insn = &program->insns.items[at];
        const struct operand *result = program_access(program, insn, true, other, 1);
        if (result) {
            bool carries = program_operand(program, insn, ROLE_MASK_IN) ||
                           program_access(program, insn, false, REG_SCC, 1);
            return at < clobber->load && !reads_no_register(program, insn) &&
                   (used_whole || carries || contains(*result, pair));
        }
        const struct operand *saved = program_access(program, insn, false, clobber->first, 1);
        if (saved && saved->role == ROLE_DATA && saved->count == 1)
            return false;
        const struct operand *source = program_access(program, insn, false, other, 1);
        used_whole |= at <= clobber->load && source && contains(*source, pair);
    }
    return used_whole || clobber->load - end < LONGEST_SEARCH;
}

/* Whether the access follows the load in one run of instructions that all have `marks`, and nothing
 * shows that the result is meant for it: no use, and no wait just before it. */
static bool follows_without_use(const struct clobber *clobber, unsigned marks)
{
    const struct wait_ctx *ctx = clobber->ctx;
    const struct program *program = ctx->program;
    if (clobber->access - clobber->load > LONGEST_RUN)
        return false;
    for (uint32_t at = clobber->access; at > clobber->load; at--) {
        const struct insn *later = &program->insns.items[at], *insn = later - 1;
        if ((later->marks & (marks | MARK_LABEL)) != marks || insn->traits & T_CONTROL ||
            (at == clobber->access && awaits(ctx, insn, clobber->counter)) ||
            (at < clobber->access && touches(program, later, clobber->first, clobber->count)))
            return false;
    }
    return true;
}

/* Whether what lands on the address is also computed with or stored after the access. A pointer is
 * only followed, or compared with null. */
static bool serves_as_data(const struct clobber *clobber)
{
    const struct program *program = clobber->ctx->program;
    uint32_t end = min_unsigned(program->insns.count, clobber->access + LONGEST_RUN);
    for (uint32_t at = clobber->access; at < end; at++) {
        const struct insn *insn = &program->insns.items[at];
        const struct operand *source =
            program_access(program, insn, false, clobber->first, clobber->count);
        if (source && !is_address(*source))
            return !(insn->traits & T_COMPARE);
        if (insn->traits & T_CONTROL ||
            program_access(program, insn, true, clobber->first, clobber->count))
            break;
    }
    return false;
}

/* Whether the two load parts of one object: on the same address registers at different offsets,
 * into different registers. Kernel arguments aside, a pointer seldom comes in a wider load. */
static bool continues_load(const struct clobber *clobber)
{
    const struct program *program = clobber->ctx->program;
    const struct insn *load = &program->insns.items[clobber->load];
    const struct insn *access = &program->insns.items[clobber->access];
    const struct operand *result = program_operand(program, load, ROLE_DST);
    if (!result || !(access->traits & T_LOAD) ||
        program_access(program, access, true, result->first, result->count))
        return false;
    FOR_EACH_OPERAND(operand, program, access) {
        const struct operand *earlier = program_operand(program, load, operand->role);
        if (is_address(*operand) &&
            !(earlier && earlier->first == operand->first && earlier->count == operand->count))
            return false;
    }
    bool adjoins = (int64_t)access->immediate - load->immediate == (int64_t)result->count * 4;
    bool repeats = access->mnemonic == load->mnemonic && access->immediate != load->immediate;
    bool wide = result->count > clobber->address.count && !(load->traits & T_SMEM);
    return (adjoins || repeats) && follows_without_use(clobber, 0) &&
           (wide || serves_as_data(clobber));
}

static bool decline(const struct clobber *clobber, struct finding *finding)
{
    const struct analysis *analysis = clobber->ctx->analysis;
    struct arena *arena = analysis->findings->arena;
    uint32_t unread = unread_write(clobber);
    const char *what = unread != NO_INSN                             ? "the unread address"
                       : splits_pair(clobber)                        ? "half of the address"
                       : continues_load(clobber)                     ? "the shared address"
                       : follows_without_use(clobber, MARK_SAME_ASM) ? "its own block's address"
                                                                     : NULL;
    if (!what)
        return false;
    const char *part = reg_name(arena, clobber->first, clobber->count, HALF_BOTH);
    const char *whole = reg_name(arena, clobber->address.first, clobber->address.count, HALF_BOTH);
    bool here = clobber->access == finding->at.insn;
    finding_relate(analysis, finding, whole_insn(clobber->load, "lands on the address"));
    finding_relate(analysis, finding,
                   whole_insn(here ? NO_INSN : clobber->access, "uses the address"));
    finding_relate(analysis, finding, whole_insn(unread, "sets the address, which is never read"));
    finding_drop_fix(finding);
    finding->notes.count = 0;
    finding_dispute(analysis, finding, finding->disputed);
    finding_note(analysis, finding,
                 "the load into `%s` overwrites %s `%s`, as when an output of inline assembly "
                 "lacks an early clobber (`=&v`, `=&s`)",
                 part, what, whole);
    finding->fix = arena_printf(arena, "load into other registers than `%s`%s", part,
                                here ? "" : ", then wait");
    finding->declined =
        here ? "the earlier load seems to land on this address by accident, and a wait "
               "would make the wrong address certain"
             : "another load seems to land on a later address by accident, and a wait here would "
               "make the wrong address certain";
    return true;
}

/* The first instruction from here on that touches the entry's registers, if only the fix's wait
 * would retire it by then; otherwise NO_INSN. */
static uint32_t next_use(const struct wait_ctx *ctx, const struct pending *entry,
                         enum counter counter)
{
    uint32_t end = min_unsigned(ctx->program->insns.count, ctx->index + LONGEST_RUN);
    for (uint32_t at = ctx->index; at < end; at++) {
        const struct insn *insn = &ctx->program->insns.items[at];
        if (touches(ctx->program, insn, entry->holding.first, entry->holding.count))
            return at;
        if (insn->traits & T_CONTROL || awaits(ctx, insn, counter))
            break;
    }
    return NO_INSN;
}

void clobbers_decline(const struct wait_ctx *ctx, struct wait wait, struct finding *finding)
{
    const struct inflight *inflight = &ctx->inflight;
    FOR_EACH(const struct pending, entry, &inflight->entries) {
        struct holding held = entry->holding;
        enum counter counter = inflight->counters.counter_of[entry->queue];
        if (entry->queue >= QUEUE_FIRST_SOURCE || !held.count || entry->origin >= ctx->index ||
            ctx->index - entry->origin > LONGEST_SEARCH ||
            inflight_age(inflight, entry) < wait.count[counter])
            continue;
        uint32_t access = next_use(ctx, entry, counter);
        if (access == NO_INSN)
            continue;
        FOR_EACH_OPERAND(operand, ctx->program, &ctx->program->insns.items[access]) {
            if (!is_address(*operand) || !operand_covers(*operand, held.first, held.count))
                continue;
            unsigned first = max_unsigned(operand->first, held.first);
            unsigned end = min_unsigned(operand->first + operand->count, held.first + held.count);
            if (decline(&(struct clobber){ctx, *operand, entry->origin, access, counter, first,
                                          end - first},
                        finding))
                return;
        }
    }
}
