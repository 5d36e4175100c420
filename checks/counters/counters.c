/* Sources: AMD's ISA manuals, "Data Dependency Resolution"; LLVM 22, SIInsertWaitcnts.cpp for the
 * event of each instruction and AMDGPUBaseInfo.cpp for field widths. Where LLVM has fewer classes
 * of exports and messages, these follow the RDNA4 manual, 5.7 and S_SENDMSG_RTN_B32. */
#include "checks/counters/counters.h"

enum {
    /* On gfx1250, more accesses than vm_vsrc's field can count may have yet to read their sources.
     * Source: AMD's generator stinkytofu, HWModel.cpp. */
    GFX125_SOURCE_DEPTH = 11,
};

static const struct {
    enum counter counter;
    unsigned families;
    uint8_t capacity;
} capacities[] = {
    {COUNTER_LOAD, GFX6 | GFX7 | GFX8, 15},
    {COUNTER_LOAD, GFX9 | GFX10_UP, 63},
    {COUNTER_EXP, GFX_ALL & ~GFX125, 7},
    {COUNTER_DS, GFX6_TO_9, 15},
    {COUNTER_DS, GFX10_UP, 63},
    {COUNTER_STORE, GFX10_UP, 63},
    {COUNTER_SAMPLE, GFX120, 63},
    {COUNTER_BVH, GFX120, 7},
    {COUNTER_KM, GFX12, 31},
    {COUNTER_X, GFX125, 63},
    {COUNTER_ASYNC, GFX125, 63},
    {COUNTER_TENSOR, GFX125, 63},
    {COUNTER_VA_VDST, GFX11 | GFX12, 15},
    {COUNTER_VM_VSRC, GFX10_UP, 7},
};

static const char *const counter_names[COUNTER_COUNT][2] = {
    [COUNTER_LOAD] = {"loadcnt", "vmcnt"},
    [COUNTER_EXP] = {"expcnt"},
    [COUNTER_DS] = {"dscnt", "lgkmcnt"},
    [COUNTER_STORE] = {"storecnt", "vscnt"},
    [COUNTER_SAMPLE] = {"samplecnt"},
    [COUNTER_BVH] = {"bvhcnt"},
    [COUNTER_KM] = {"kmcnt"},
    [COUNTER_X] = {"xcnt"},
    [COUNTER_ASYNC] = {"asynccnt"},
    [COUNTER_TENSOR] = {"tensorcnt"},
    [COUNTER_VA_VDST] = {"va_vdst"},
    [COUNTER_VM_VSRC] = {"vm_vsrc"},
};

static const struct {
    enum counter counter;
    bool ordered;
    const char *name;
} queues[QUEUE_COUNT + 1] = {
    [QUEUE_VMEM] = {COUNTER_LOAD, true, "vector memory accesses"},
    [QUEUE_STORE] = {COUNTER_STORE, true, "vector memory stores"},
    [QUEUE_SAMPLE] = {COUNTER_SAMPLE, true, "samples"},
    [QUEUE_BVH] = {COUNTER_BVH, true, "ray intersections"},
    [QUEUE_FLAT_VMEM] = {COUNTER_LOAD, false, "flat accesses"},
    [QUEUE_FLAT_LDS] = {COUNTER_DS, false, "flat accesses"},
    [QUEUE_LDS] = {COUNTER_DS, true, "LDS accesses"},
    [QUEUE_GDS] = {COUNTER_DS, true, "GDS accesses"},
    [QUEUE_SMEM] = {COUNTER_KM, false, "scalar memory accesses"},
    [QUEUE_MESSAGE] = {COUNTER_KM, true, "messages"},
    [QUEUE_REPLY] = {COUNTER_KM, true, "messages that return a value"},
    [QUEUE_BARRIER] = {COUNTER_KM, true, "barrier operations"},
    [QUEUE_LDS_DIRECT] = {COUNTER_EXP, true, "LDS direct and parameter loads"},
    [QUEUE_ASYNC_LOAD] = {COUNTER_ASYNC, true, "asynchronous loads"},
    [QUEUE_ASYNC_STORE] = {COUNTER_ASYNC, true, "asynchronous stores"},
    [QUEUE_TENSOR] = {COUNTER_TENSOR, true, "tensor copies"},
    [QUEUE_EXPORT] = {COUNTER_EXP, true, "colour and depth exports"},
    [QUEUE_EXPORT_POS] = {COUNTER_EXP, true, "position exports"},
    [QUEUE_EXPORT_PRIM] = {COUNTER_EXP, true, "primitive exports"},
    [QUEUE_EXPORT_OTHER] = {COUNTER_EXP, true, "parameter or dual-source exports"},
    [QUEUE_GDS_DATA] = {COUNTER_EXP, true, "GDS accesses"},
    [QUEUE_STORE_DATA] = {COUNTER_EXP, true, "stores"},
    [QUEUE_VMEM_REPLAY] = {COUNTER_X, true, "vector address translations"},
    [QUEUE_SMEM_REPLAY] = {COUNTER_X, false, "scalar address translations"},
    [QUEUE_VMEM_SOURCE] = {COUNTER_VM_VSRC, true, "buffer and image accesses"},
    [QUEUE_FLAT_SOURCE] = {COUNTER_VM_VSRC, true, "flat, global and scratch accesses"},
    [QUEUE_LDS_SOURCE] = {COUNTER_VM_VSRC, true, "LDS accesses"},
    [QUEUE_VALU] = {COUNTER_VA_VDST, true, "ordinary VALU instructions"},
    [QUEUE_VALU_DOUBLE] = {COUNTER_VA_VDST, true, "double-precision instructions"},
    [QUEUE_VALU_TRANS] = {COUNTER_VA_VDST, true, "transcendental instructions"},
    [QUEUE_VALU_XDL] = {COUNTER_VA_VDST, true, "matrix instructions"},
};

struct counters counters_of(const struct target *target)
{
    struct counters counters = {.families = target->processor->families};
    for (size_t i = 0; i < COUNT_OF(capacities); i++)
        if (counters.families & capacities[i].families)
            counters.capacity[capacities[i].counter] = capacities[i].capacity;
    memcpy(counters.depth, counters.capacity, sizeof counters.depth);
    if (counters.families & GFX125)
        counters.depth[COUNTER_VM_VSRC] = GFX125_SOURCE_DEPTH;
    for (size_t queue = 0; queue < QUEUE_COUNT; queue++) {
        bool shares_lgkm = queues[queue].counter == COUNTER_KM && !(counters.families & GFX12);
        counters.counter_of[queue] = shares_lgkm ? COUNTER_DS : queues[queue].counter;
    }
    return counters;
}

const char *counter_name(const struct counters *counters, enum counter counter)
{
    const char *const *names = counter_names[counter];
    return counters->families & GFX12 || !names[1] ? names[0] : names[1];
}

bool queue_is_ordered(enum queue queue)
{
    return queues[queue].ordered;
}

const char *queue_name(enum queue queue)
{
    return queues[queue].name;
}

static enum queue vmem_queue(unsigned families, const struct insn *insn)
{
    bool writes_only = insn->traits & (T_STORE | T_CACHE) && !(insn->traits & T_WRITES_VECTOR) &&
                       insn->op != OP_GLOBAL_INV;
    if (writes_only && families & GFX10_UP)
        return QUEUE_STORE;
    if (families & GFX12 && insn->traits & (T_SAMPLER | T_BVH))
        return insn->traits & T_BVH ? QUEUE_BVH : QUEUE_SAMPLE;
    return QUEUE_VMEM;
}

static uint64_t flat_queues(unsigned families, const struct program *program, uint32_t index)
{
    const struct intent *intent = program_intent(program, index);
    unsigned spaces = intent ? intent->spaces : 0;
    /* gfx7 and gfx8 have no global instructions, so there flat stands for them. */
    if (!spaces)
        spaces = families & (GFX7 | GFX8) || program_function_of(program, index)->target.tgsplit
                     ? SPACE_GLOBAL
                     : SPACE_GLOBAL | SPACE_LDS;
    uint64_t vmem = BIT(vmem_queue(families, &program->insns.items[index]));
    if (!(spaces & SPACE_LDS))
        return vmem;
    if (spaces == SPACE_LDS)
        return BIT(QUEUE_LDS);
    /* Before gfx10, the count of the memory that is not reached drops early. */
    return families & GFX10_UP ? vmem | BIT(QUEUE_LDS) : FLAT_QUEUES;
}

static uint64_t vmem_queues(unsigned families, const struct program *program, uint32_t index)
{
    const struct insn *insn = &program->insns.items[index];
    if (insn->traits & T_CACHE) {
        /* buffer_inv: LLVM after 22, pull request 220694. */
        bool counted =
            insn->traits & T_GLOBAL || insn->op == OP_BUFFER_WBL2 || insn->op == OP_BUFFER_INV;
        return counted ? BIT(vmem_queue(families, insn)) : 0;
    }
    if (insn->traits & T_UNCOUNTED)
        return 0;
    uint64_t joined = families & GFX125 ? BIT(QUEUE_VMEM_REPLAY) : 0;
    if (families & GFX6 && insn->traits & T_STORE)
        joined |= BIT(QUEUE_STORE_DATA);
    if (insn->traits & T_ASYNC)
        return joined | BIT(insn->traits & T_FROM_LDS ? QUEUE_ASYNC_STORE : QUEUE_ASYNC_LOAD);
    return joined | (insn->traits & T_FLAT ? flat_queues(families, program, index)
                                           : BIT(vmem_queue(families, insn)));
}

enum queue export_queue(int32_t target)
{
    if (target >= EXPORT_PRIMITIVE)
        return target == EXPORT_PRIMITIVE ? QUEUE_EXPORT_PRIM : QUEUE_EXPORT_OTHER;
    return target >= EXPORT_POS_FIRST && target <= EXPORT_POS_LAST ? QUEUE_EXPORT_POS
                                                                   : QUEUE_EXPORT;
}

uint64_t queues_joined(const struct counters *counters, const struct program *program,
                       uint32_t index)
{
    const struct insn *insn = &program->insns.items[index];
    if (insn->traits & T_VMEM)
        return vmem_queues(counters->families, program, index);
    if (insn->traits & T_DS) {
        if (insn->traits & T_GDS || insn->op == OP_DS_ALWAYS_GDS)
            return BIT(QUEUE_GDS) | BIT(QUEUE_GDS_DATA);
        return BIT(insn->traits & T_ASYNC ? QUEUE_ASYNC_LOAD : QUEUE_LDS);
    }
    if (insn->traits & T_SMEM)
        return BIT(QUEUE_SMEM) | (counters->families & GFX125 ? BIT(QUEUE_SMEM_REPLAY) : 0);
    if (insn->traits & T_EXPORT)
        return BIT(export_queue(insn->immediate));
    if (insn->traits & (T_LDS_DIRECT | T_TENSOR))
        return BIT(insn->traits & T_TENSOR ? QUEUE_TENSOR : QUEUE_LDS_DIRECT);
    switch (insn->op) {
    case OP_S_SENDMSG:
        return BIT(QUEUE_MESSAGE);
    case OP_S_SENDMSG_RTN:
        return BIT(QUEUE_REPLY);
    case OP_S_BARRIER_SIGNAL_ISFIRST:
    case OP_S_BARRIER_LEAVE:
        return BIT(QUEUE_BARRIER);
    case OP_S_GET_BARRIER_STATE:
        return BIT(QUEUE_SMEM);
    default:
        return 0;
    }
}
