/* Sources: LLVM 22, AMDGPUUsage, "Memory Model"; each group of rows names its table of code
 * sequences. Where a table has no row, the requirement is what llc 22 emits. */
#include "checks/memory/requirements.h"

enum {
    WORKGROUP = 1 << SCOPE_WORKGROUP,
    CLUSTER = 1 << SCOPE_CLUSTER,
    AGENT = 1 << SCOPE_AGENT,
    SYSTEM = 1 << SCOPE_SYSTEM,
    DEVICE = CLUSTER | AGENT, /* Where there are no clusters. */

    GLC = POLICY_GLC,
    DLC = POLICY_DLC,
    SC0 = POLICY_SC0,
    SC1 = POLICY_SC1,
    SE = POLICY_SCOPE_SE,
    DEV = POLICY_SCOPE_DEV,
    SYS = POLICY_SCOPE_SYS,
};

/* A workgroup is split when its waves may use different first-level caches: under tgsplit, and
 * in WGP mode. */
enum workgroup_split {
    EITHER,
    SPLIT,
    WHOLE,
};

/* The first row that matches holds; with none, nothing is needed. A requirement reads: policy of
 * a load, a store and an rmw; release waits, write-back; acquire waits, invalidates. */
static const struct {
    unsigned families, scopes;
    enum workgroup_split mode;
    struct requirement requirement;
} rows[] = {
    /* GFX90A */
    {GFX90A, WORKGROUP, SPLIT, {{GLC}, true, 0, true, INV_L1_VOL}},
    {GFX90A, DEVICE, EITHER, {{GLC}, true, 0, true, INV_L1_VOL}},
    {GFX90A, SYSTEM, EITHER, {{GLC}, true, WB_L2, true, INV_L2 | INV_L1_VOL}},
    /* GFX942. Its release rmw rows show a store's bits, but there sc0 asks for the old value. */
    {GFX942_UP, WORKGROUP, WHOLE, {{SC0, SC0}, false, 0, false, 0}},
    {GFX942_UP, WORKGROUP, SPLIT, {{SC0, SC0}, true, 0, true, INV_SC0}},
    {GFX942_UP, DEVICE, EITHER, {{SC1, SC1}, true, WB_SC1, true, INV_SC1}},
    {GFX942_UP, SYSTEM, EITHER, {{SC0 | SC1, SC0 | SC1, SC1}, true, WB_SC0_SC1, true, INV_SC0_SC1}},
    /* GFX6-GFX9. gfx6 has no buffer_wbinvl1_vol. */
    {GFX6, DEVICE | SYSTEM, EITHER, {{GLC}, true, 0, true, INV_L1}},
    {GFX7 | GFX8 | GFX900 | GFX908, DEVICE | SYSTEM, EITHER, {{GLC}, true, 0, true, INV_L1_VOL}},
    /* GFX10-GFX11. A release waits even in CU mode, as another wave may release further. */
    {GFX10 | GFX11, WORKGROUP, WHOLE, {{0}, true, 0, false, 0}},
    {GFX10 | GFX11, WORKGROUP, SPLIT, {{GLC}, true, 0, true, INV_GL0}},
    {GFX10, DEVICE | SYSTEM, EITHER, {{GLC | DLC}, true, 0, true, INV_GL1 | INV_GL0}},
    {GFX11, DEVICE | SYSTEM, EITHER, {{GLC}, true, 0, true, INV_GL1 | INV_GL0}},
    /* GFX12 */
    {GFX120, WORKGROUP, WHOLE, {{0}, true, 0, false, 0}},
    {GFX120, WORKGROUP, SPLIT, {{SE, SE, SE}, true, 0, true, INV_SE}},
    {GFX120, DEVICE, EITHER, {{DEV, DEV, DEV}, true, 0, true, INV_DEV}},
    {GFX120, SYSTEM, EITHER, {{SYS, SYS, SYS}, true, WB_SYS, true, INV_SYS}},
    /* GFX125x. Its acq_rel rows omit the cluster invalidate. */
    {GFX125, WORKGROUP, EITHER, {{0}, true, 0, true, 0}},
    {GFX125, CLUSTER, EITHER, {{SE, SE, SE}, true, 0, true, INV_SE}},
    {GFX125, AGENT, EITHER, {{DEV, DEV, DEV}, true, WB_DEV, true, INV_DEV}},
    {GFX125, SYSTEM, EITHER, {{SYS, SYS, SYS}, true, WB_SYS, true, INV_SYS}},
};

#define BIT_INDEX(step) __builtin_ctz(step)

static const struct {
    const char *text;
    enum op op;
    uint8_t policy;
    uint16_t includes;
    uint16_t after; /* Or this cache refills from that one's stale lines. */
} cache_steps[CACHE_STEP_COUNT] = {
    [BIT_INDEX(INV_L2)] = {"buffer_invl2", OP_BUFFER_INVL2, 0, 0, 0},
    [BIT_INDEX(INV_L1)] = {"buffer_wbinvl1", OP_BUFFER_WBINVL1, 0, INV_L1_VOL, 0},
    [BIT_INDEX(INV_L1_VOL)] = {"buffer_wbinvl1_vol", OP_BUFFER_WBINVL1_VOL, 0, 0, 0},
    [BIT_INDEX(INV_SC0)] = {"buffer_inv sc0", OP_BUFFER_INV, SC0, 0, 0},
    [BIT_INDEX(INV_SC1)] = {"buffer_inv sc1", OP_BUFFER_INV, SC1, INV_SC0, 0},
    [BIT_INDEX(INV_SC0_SC1)] = {"buffer_inv sc0 sc1", OP_BUFFER_INV, SC0 | SC1, INV_SC0 | INV_SC1,
                                0},
    [BIT_INDEX(INV_GL1)] = {"buffer_gl1_inv", OP_BUFFER_GL1_INV, 0, 0, 0},
    [BIT_INDEX(INV_GL0)] = {"buffer_gl0_inv", OP_BUFFER_GL0_INV, 0, 0, INV_GL1},
    [BIT_INDEX(INV_SE)] = {"global_inv scope:SCOPE_SE", OP_GLOBAL_INV, SE, 0, 0},
    [BIT_INDEX(INV_DEV)] = {"global_inv scope:SCOPE_DEV", OP_GLOBAL_INV, DEV, INV_SE, 0},
    [BIT_INDEX(INV_SYS)] = {"global_inv scope:SCOPE_SYS", OP_GLOBAL_INV, SYS, INV_SE | INV_DEV, 0},
    [BIT_INDEX(WB_L2)] = {"buffer_wbl2", OP_BUFFER_WBL2, 0, 0, 0},
    [BIT_INDEX(WB_SC1)] = {"buffer_wbl2 sc1", OP_BUFFER_WBL2, SC1, 0, 0},
    [BIT_INDEX(WB_SC0_SC1)] = {"buffer_wbl2 sc0 sc1", OP_BUFFER_WBL2, SC0 | SC1, WB_SC1, 0},
    [BIT_INDEX(WB_DEV)] = {"global_wb scope:SCOPE_DEV", OP_GLOBAL_WB, DEV, 0, 0},
    [BIT_INDEX(WB_SYS)] = {"global_wb scope:SCOPE_SYS", OP_GLOBAL_WB, SYS, WB_DEV, 0},
};

static struct requirement requirement_at(const struct target *target, enum scope scope)
{
    bool split = target_in(target, GFX10_UP) ? !target->cumode : target->tgsplit;
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (target_in(target, rows[i].families) && rows[i].scopes & BIT(scope) &&
            rows[i].mode != (split ? WHOLE : SPLIT))
            return rows[i].requirement;
    return (struct requirement){0};
}

struct memory_model memory_model_of(const struct target *target)
{
    struct memory_model model = {.families = target->processor->families,
                                 .has_lds = !target->tgsplit};
    for (enum scope scope = SCOPE_WORKGROUP; scope <= SCOPE_SYSTEM; scope++) {
        model.at[scope] = requirement_at(target, scope);
        model.write_backs |= model.at[scope].write_back;
        model.invalidates |= model.at[scope].invalidates;
    }
    /* LLVM after 22, SIMemoryLegalizer.cpp, hasINVWBL2WaitCntRequirement. */
    if (target_in(target, GFX125))
        model.unordered_steps = INV_DEV | INV_SYS | WB_DEV | WB_SYS;
    return model;
}

enum access_kind access_kind_of(const struct insn *insn)
{
    if (insn->traits & T_ATOMIC)
        return ACCESS_RMW;
    return insn->traits & T_STORE ? ACCESS_STORE : ACCESS_LOAD;
}

/* On gfx942 and gfx12 the bits form a number, and a wider scope serves a narrower. */
static bool policy_serves(unsigned families, unsigned policy, unsigned needed)
{
    if (families & (GFX942_UP | GFX12))
        return (policy & (families & GFX12 ? POLICY_SCOPE : SC0 | SC1)) >= needed;
    return (policy & needed) == needed;
}

const char *missing_policy(const struct memory_model *model, const struct insn *insn,
                           enum scope scope)
{
    static const char *const scopes[] = {"scope:SCOPE_SE", "scope:SCOPE_DEV", "scope:SCOPE_SYS"};
    static const char *const bits[][3] = {{"glc", "dlc", "glc dlc"}, {"sc0", "sc1", "sc0 sc1"}};
    unsigned needed = model->at[scope].policy[access_kind_of(insn)];
    /* Scalar loads have kept their one bit. CDNA3 ISA, "Memory Scope and Temporal Control". */
    if (insn->traits & T_SMEM && model->families & GFX942_UP)
        return insn->policy & GLC ? NULL : "glc";
    if (policy_serves(model->families, insn->policy, needed))
        return NULL;
    if (model->families & GFX12)
        return scopes[needed / SE - 1];
    unsigned missing = needed & ~insn->policy;
    return bits[!!(model->families & GFX942_UP)][missing & ~GLC ? 1 + (missing & GLC) : 0];
}

unsigned invalidates_bypassed(const struct memory_model *model, const struct insn *load)
{
    unsigned steps = 0;
    for (enum scope scope = SCOPE_WORKGROUP; scope <= SCOPE_SYSTEM; scope++)
        if (!missing_policy(model, load, scope))
            steps |= model->at[scope].invalidates;
    return steps_included(steps & ~INV_L2); /* No bit takes a load past gfx90a's L2. */
}

unsigned write_backs_needed(const struct memory_model *model, const struct insn *store,
                            enum scope stated)
{
    unsigned needed = 0;
    for (enum scope scope = SCOPE_WORKGROUP; scope <= SCOPE_SYSTEM; scope++) {
        const struct requirement *row = &model->at[scope];
        bool reaches = scope <= stated || policy_serves(model->families, store->policy,
                                                        row->policy[access_kind_of(store)]);
        if (!reaches || !row->policy[ACCESS_STORE])
            needed |= row->write_back;
    }
    return needed;
}

unsigned steps_of(const struct memory_model *model, const struct insn *insn)
{
    unsigned steps = 0;
    for (unsigned i = 0; i < CACHE_STEP_COUNT; i++) {
        enum op op = cache_steps[i].op;
        bool does_both = insn->op == OP_GLOBAL_WBINV && (op == OP_GLOBAL_WB || op == OP_GLOBAL_INV);
        if ((insn->op == op || does_both) &&
            policy_serves(model->families, insn->policy, cache_steps[i].policy))
            steps |= 1U << i;
    }
    return steps_included(steps) & (model->write_backs | model->invalidates);
}

static unsigned narrower_steps(unsigned steps)
{
    unsigned narrower = 0;
    FOR_EACH_BIT(step, steps)
        narrower |= cache_steps[step].includes;
    return narrower;
}

unsigned steps_included(unsigned steps)
{
    return steps | narrower_steps(steps);
}

unsigned steps_out_of_order(unsigned steps, unsigned outstanding)
{
    unsigned early = 0;
    FOR_EACH_BIT(step, steps)
        if (cache_steps[step].after & outstanding)
            early |= 1U << step;
    return early;
}

const char *steps_spelling(struct arena *arena, unsigned steps, const char *separator)
{
    text_buffer text = {0};
    FOR_EACH_BIT(step, steps & ~narrower_steps(steps))
        text_printf(arena, &text, "%s%s", text.count ? separator : "", cache_steps[step].text);
    return text.items;
}

const char *invalidates_spelling(struct arena *arena, const struct memory_model *model,
                                 unsigned steps)
{
    const char *text = steps_spelling(arena, steps, "\n");
    return steps & model->unordered_steps ? arena_printf(arena, "%s\ns_wait_loadcnt 0x0", text)
                                          : text;
}
