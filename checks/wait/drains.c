/* Instructions that need a kind of operation to be over, whatever registers it uses. Each rule's
 * record names its source. */
#include "checks/wait/wait_ctx.h"

#define NO_BARRIER_BACK_OFF (GFX6 | GFX7 | GFX8 | GFX900 | GFX908)

#define VMCNT_QUEUES (BIT(QUEUE_VMEM) | BIT(QUEUE_FLAT_VMEM))
/* LDS accesses raise no page fault, and tuned kernels keep them in flight across barriers. */
#define FAULTING_QUEUES (VMCNT_QUEUES | BIT(QUEUE_SMEM))
#define SYSTEM_STORE_QUEUES                                                                        \
    (BIT(QUEUE_VMEM) | BIT(QUEUE_STORE) | BIT(QUEUE_SAMPLE) | BIT(QUEUE_BVH) | BIT(QUEUE_SMEM))

enum {
    MESSAGE_ID_MASK = 15,
    MESSAGE_GS_DONE = 3,
    MOST_TENSORS = 11,
    FURTHEST_SCALAR_STORE = 256, /* Instructions before a load, for addresses to be compared. */
};

static bool is_ordered_gds(const struct wait_ctx *ctx)
{
    return ctx->insn->op == OP_DS_ALWAYS_GDS;
}

static bool is_not_wait(const struct wait_ctx *ctx)
{
    return !(ctx->insn->traits & (T_WAIT | T_PSEUDO));
}

static bool sends_gs_done(const struct wait_ctx *ctx)
{
    return ctx->insn->op == OP_S_SENDMSG &&
           (ctx->insn->immediate & MESSAGE_ID_MASK) == MESSAGE_GS_DONE;
}

static bool frees_vgprs(const struct wait_ctx *ctx)
{
    return ctx->insn->op == OP_S_SENDMSG && ctx->insn->immediate == MESSAGE_DEALLOC_VGPRS;
}

static bool is_scratch(const struct wait_ctx *ctx)
{
    const struct intent *intent = program_intent(ctx->program, ctx->index);
    return ctx->insn->traits & T_SCRATCH || (intent && intent->spaces & SPACE_SCRATCH);
}

static bool is_not_scratch(const struct wait_ctx *ctx)
{
    return !is_scratch(ctx);
}

static bool is_last_export(const struct wait_ctx *ctx)
{
    return ctx->index == ctx->last_export;
}

static bool is_plain_system_store(const struct wait_ctx *ctx)
{
    const struct insn *insn = ctx->insn;
    if (!(insn->traits & T_VMEM) || (insn->traits & (T_STORE | T_ATOMIC)) != T_STORE ||
        (insn->policy & POLICY_SCOPE) != POLICY_SCOPE_SYS)
        return false;
    const struct intent *intent = program_intent(ctx->program, ctx->index);
    return !intent || intent->ordering == ORDERING_NONE;
}

static bool is_store(const struct wait_ctx *ctx)
{
    return ctx->insn->traits & T_STORE;
}

static bool is_scalar_invalidate(const struct wait_ctx *ctx)
{
    return ctx->insn->op == OP_S_DCACHE_INV;
}

static bool is_scalar_load(const struct wait_ctx *ctx)
{
    return (ctx->insn->traits & (T_SMEM | T_LOAD | T_STORE)) == (T_SMEM | T_LOAD) &&
           program_operand(ctx->program, ctx->insn, ROLE_DST) && ctx->insn->traits & T_READS_SCALAR;
}

static bool is_tensor_too_many(const struct wait_ctx *ctx)
{
    return ctx->insn->traits & T_TENSOR && ctx->path & PATH_TENSORS << (MOST_TENSORS - 1);
}

/* A scalar access's address registers, as bits, and how many bytes it moves. */
struct scalar_access {
    uint64_t address[WORDS_FOR(REG_SCALAR_END) + 1];
    int32_t size;
};

static struct scalar_access scalar_access_of(const struct program *program, const struct insn *insn)
{
    struct scalar_access access = {0};
    FOR_EACH_OPERAND(operand, program, insn) {
        if (operand->role == ROLE_DST || operand->role == ROLE_DATA)
            access.size = 4 * (int32_t)operand->count;
        else if (operand_addresses(*operand) && reg_is_scalar(operand->first))
            bits_set_range(access.address, operand->first, operand->count);
    }
    return access;
}

/* By the same registers, which nothing between the two in the listing writes. */
static bool loads_what_is_stored(const struct wait_ctx *ctx, const struct pending *entry)
{
    const struct insn *store = analysis_insn(ctx->analysis, entry->origin), *load = ctx->insn;
    struct scalar_access stored = scalar_access_of(ctx->program, store);
    struct scalar_access loaded = scalar_access_of(ctx->program, load);
    if (ctx->index - entry->origin > FURTHEST_SCALAR_STORE ||
        memcmp(stored.address, loaded.address, sizeof stored.address) != 0 ||
        (int64_t)load->immediate - store->immediate >= stored.size ||
        (int64_t)store->immediate - load->immediate >= loaded.size)
        return false;
    for (const struct insn *between = store + 1; between < load; between++)
        FOR_EACH_OPERAND(operand, ctx->program, between)
            if (operand->written && operand->count && reg_is_scalar(operand->first) &&
                bits_range(stored.address, operand->first, operand->count))
                return false;
    return true;
}

/* An operation that joins one of `queues`, and is `earlier`, must be over before a `later` one. */
static const struct drain {
    enum wait_fault fault;
    enum op op; /* If set, a function without it cannot break the rule. */
    uint64_t queues;
    bool (*earlier)(const struct wait_ctx *); /* NULL for any. */
    bool (*later)(const struct wait_ctx *);
    /* If set, only these pairs count. The last few earlier operations are then kept apart. */
    bool (*pairs)(const struct wait_ctx *, const struct pending *);
    unsigned spare; /* How many may stay in flight. */
} drains[] = {
    {FAULT_GDS, OP_DS_ALWAYS_GDS, BIT(QUEUE_GDS), .earlier = is_ordered_gds, .later = is_not_wait},
    {FAULT_GDS, OP_DS_ALWAYS_GDS, BIT(QUEUE_GDS), .later = is_ordered_gds},
    {FAULT_GS_DONE, OP_S_SENDMSG, VMCNT_QUEUES, .later = sends_gs_done},
    {FAULT_SCRATCH_FREED, OP_S_SENDMSG, BIT(QUEUE_STORE), .earlier = is_scratch,
     .later = frees_vgprs},
    {FAULT_LAST_EXPORT, .queues = BIT(QUEUE_STORE), .earlier = is_not_scratch,
     .later = is_last_export},
    {FAULT_SYSTEM_STORE, .queues = SYSTEM_STORE_QUEUES, .later = is_plain_system_store},
    {FAULT_SCALAR_STORE, .queues = BIT(QUEUE_SMEM), .earlier = is_store, .later = is_scalar_load,
     .pairs = loads_what_is_stored},
    {FAULT_SCALAR_INVALIDATE, OP_S_DCACHE_INV, BIT(QUEUE_SMEM), .earlier = is_scalar_invalidate,
     .later = is_scalar_load},
    {FAULT_TENSOR_DEPTH, .queues = BIT(QUEUE_TENSOR), .later = is_tensor_too_many,
     .spare = MOST_TENSORS - 1},
};
_Static_assert(COUNT_OF(drains) <= MAX_DRAINS, "each has a token");

/* On gfx10, a shader that exports parameters holds the next stage back until it ends. */
static uint32_t last_export_of(const struct analysis *analysis)
{
    uint32_t last = NO_INSN;
    for (uint32_t index = analysis->function->first; index < analysis->function->end; index++) {
        const struct insn *insn = analysis_insn(analysis, index);
        enum queue queue = insn->traits & T_EXPORT ? export_queue(insn->immediate) : QUEUE_NONE;
        if (queue == QUEUE_EXPORT_OTHER)
            return NO_INSN;
        if (queue == QUEUE_EXPORT_POS || queue == QUEUE_EXPORT_PRIM)
            last = index;
    }
    return last;
}

void drains_init(struct wait_ctx *ctx)
{
    const struct analysis *analysis = ctx->analysis;
    ctx->last_export = analysis->traits & T_EXPORT ? last_export_of(analysis) : NO_INSN;
    for (size_t i = 0; i < COUNT_OF(drains); i++) {
        const struct rule *rule = &wait_rules[drains[i].fault].rule;
        if (target_in(analysis->target, rule->families) &&
            (!drains[i].op || analysis_has_op(analysis, drains[i].op)) &&
            (drains[i].later != is_last_export || ctx->last_export != NO_INSN) &&
            analysis_enables(analysis, rule))
            ctx->drains |= BIT(i);
    }
    if (analysis_has_op(analysis, OP_S_BARRIER) && target_in(analysis->target, NO_BARRIER_BACK_OFF))
        ctx->watched |= FAULTING_QUEUES;
}

/* gfx11's attribute ring is a buffer. No wait mends a store that comes too late. */
static void check_late_attribute(struct wait_ctx *ctx)
{
    const struct analysis *analysis = ctx->analysis;
    const struct wait_rule *rule = &wait_rules[FAULT_LAST_EXPORT];
    if (is_last_export(ctx) && target_in(analysis->target, GFX11))
        ctx->path |= PATH_EXPORTED;
    if (!(ctx->path & PATH_EXPORTED) || ctx->index < ctx->last_export || is_scratch(ctx) ||
        (ctx->insn->traits & (T_BUFFER | T_STORE | T_ATOMIC)) != (T_BUFFER | T_STORE) ||
        !analysis_enables(analysis, &rule->rule))
        return;
    if (!analysis_accepts(analysis, &rule->rule, ctx->index))
        ctx->path &= ~PATH_EXPORTED;
    if (!analysis_fault(analysis, ctx->visit))
        return;
    struct finding *finding =
        analysis_report(analysis, &rule->rule, whole_insn(ctx->index, "too late for an attribute"),
                        "a buffer store follows the last position or primitive export");
    finding_relate(analysis, finding, whole_insn(ctx->last_export, "may free the attribute ring"));
    finding->fix = "store the attributes, and wait for them, before that export";
}

void drains_hold(struct wait_ctx *ctx, uint64_t queues)
{
    if (ctx->last_export != NO_INSN)
        check_late_attribute(ctx);
    FOR_EACH_BIT(row, ctx->drains) {
        const struct drain *drain = &drains[row];
        if (!(queues & drain->queues) || (drain->earlier && !drain->earlier(ctx)))
            continue;
        struct holding token = {TOKEN_DRAINS + row, 0,
                                drain->pairs ? ctx->index % VARIANT_COUNT : 0};
        FOR_EACH_BIT(queue, queues & drain->queues)
            inflight_hold(&ctx->inflight, queue, QUEUE_NONE, token, ctx->index);
        ctx->armed_drains |= BIT(row);
    }
    if (queues & BIT(QUEUE_TENSOR))
        ctx->path |= (ctx->path / PATH_TENSORS * 2 + 1) % BIT(MOST_TENSORS) * PATH_TENSORS;
}

void drains_after_wait(struct wait_ctx *ctx, struct wait wait)
{
    if (wait.count[COUNTER_TENSOR] < MOST_TENSORS)
        ctx->path &= (PATH_TENSORS << wait.count[COUNTER_TENSOR]) - 1U;
}

static bool is_error(const struct drain *drain)
{
    return wait_rules[drain->fault].rule.severity == SEVERITY_ERROR;
}

static void require_drained(struct wait_ctx *ctx, unsigned row)
{
    const struct drain *drain = &drains[row];
    if (!(ctx->inflight.queues & drain->queues) || !drain->later(ctx))
        return;
    inflight_prune(&ctx->inflight);
    FOR_EACH(const struct pending, entry, &ctx->inflight.entries) {
        if (!holds_token(entry, TOKEN_DRAINS + row) || (drain->pairs && !drain->pairs(ctx, entry)))
            continue;
        struct pending oldest = *entry;
        oldest.issue -= drain->spare;
        require_retired(ctx, drain->fault, NO_OPERAND, &oldest);
    }
}

void drains_require(struct wait_ctx *ctx)
{
    FOR_EACH_BIT(row, ctx->armed_drains)
        if (is_error(&drains[row]))
            require_drained(ctx, row);
}

/* A warning's fix is not assumed, but its own rule does not blame the same operations again. */
void drains_warn(struct wait_ctx *ctx)
{
    FOR_EACH_BIT(row, ctx->armed_drains) {
        if (is_error(&drains[row]))
            continue;
        require_drained(ctx, row);
        if (ctx->lacks && report_missing_waits(ctx))
            inflight_release(&ctx->inflight, drains[row].queues, TOKEN_DRAINS + row);
    }
}

void drains_check_end(struct wait_ctx *ctx)
{
    const struct analysis *analysis = ctx->analysis;
    uint32_t before = ctx->index;
    while (before > analysis->function->first &&
           analysis_insn(analysis, before - 1)->traits & (T_WAIT | T_PSEUDO))
        before--;
    if (before == ctx->index || before == analysis->function->first ||
        analysis_insn(analysis, before - 1)->op != OP_DS_ALWAYS_GDS)
        return;
    const struct wait_rule *rule = &wait_rules[FAULT_GDS_THEN_END];
    bool disputed = !target_in(analysis->target, GFX11);
    if ((disputed && !analysis_is_strict(analysis, &rule->rule, ctx->index)) ||
        !analysis_fault(analysis, ctx->visit))
        return;
    struct finding *finding = analysis_report(
        analysis, &rule->rule, whole_insn(ctx->index, rule->label), "%s", rule->message);
    finding_relate(analysis, finding, whole_insn(before - 1, rule->cause_label));
    if (disputed)
        finding_dispute(
            analysis, finding,
            "LLVM pads here; the sequence in the CDNA manuals (11.4) ends with the wait");
    finding_fix(analysis, finding, FIX_INSERT, ctx->index, "s_nop 0");
}

enum severity drains_barrier_severity(const struct analysis *analysis)
{
    return analysis->target->xnack == SETTING_ON ? SEVERITY_ERROR : SEVERITY_WARNING;
}

void drains_for_new_barrier(const struct analysis *analysis, const struct counters *counters,
                            uint32_t before, struct wait *wait)
{
    uint64_t open = target_in(analysis->target, NO_BARRIER_BACK_OFF) ? FAULTING_QUEUES : 0;
    for (uint32_t index = before; open && index > analysis->function->first; index--) {
        const struct insn *earlier = analysis_insn(analysis, index - 1);
        struct wait awaited;
        bool waits = wait_of(counters, analysis->program, earlier, &awaited);
        /* Anything may be in flight on another way to a label. */
        uint64_t issued =
            index < analysis->function->end && analysis_insn(analysis, index)->marks & MARK_LABEL
                ? open
                : open & queues_joined(counters, analysis->program, index - 1);
        FOR_EACH_BIT(queue, open) {
            if (issued & BIT(queue))
                wait_require(wait, counters->counter_of[queue], 0);
            if (issued & BIT(queue) || (waits && !awaited.count[counters->counter_of[queue]]))
                open &= ~BIT(queue);
        }
    }
}

void drains_check_barrier(struct wait_ctx *ctx)
{
    const struct analysis *analysis = ctx->analysis;
    if (!target_in(analysis->target, NO_BARRIER_BACK_OFF))
        return;
    require_token_retired(ctx, FAULT_BARRIER, FAULTING_QUEUES, TOKEN_ACTIVE);
    /* Where the target makes it an error, to set it to a warning is to lower it. */
    enum severity found = drains_barrier_severity(analysis);
    if (report_missing_waits(ctx) &&
        rule_severity(&wait_rules[FAULT_BARRIER].rule, analysis->policy, found) <= found)
        inflight_release(&ctx->inflight, FAULTING_QUEUES, TOKEN_ACTIVE);
}
