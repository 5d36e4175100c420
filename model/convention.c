#include "model/convention.h"

#include <strings.h>

const struct convention conventions[CONVENTION_COUNT] = {
    /* LLVM 22: AMDGPUUsage, "Non-Kernel Functions"; AMDGPUCallingConv.td; SIInsertWaitcnts.cpp. */
    [CONVENTION_LLVM] = {.name = "llvm",
                         .ident = "clang version",
                         .return_address = 30,
                         .volatile_sgprs = {0, 30},
                         .stack = {32, 34},
                         .least_wait_states = 2,
                         .callee_waits = true,
                         .keeps_exec = true},
    /* GCC 12 and 16: gcn.h for the registers, of which s0 to s11 and M0 are never allocated;
     * gcn.md, where each load ends in its wait; gcn.cc for EXEC and the wave size; libgomp-gcn.h,
     * kernargs_abi, for the arguments. */
    [CONVENTION_GCC] = {.name = "gcc",
                        .ident = "GCC: (",
                        .return_address = 18,
                        .volatile_sgprs = {12, 32},
                        .stack = {14, 18},
                        .least_wait_states = 2,
                        .wave = 64,
                        .least_arguments = 56,
                        .keeps_m0 = true},
    /* Mesa 26: aco_insert_waitcnt.cpp, at s_setpc_b64 and s_swappc_b64. Each pair of parts agrees
     * on registers of its own. */
    [CONVENTION_ACO] = {.name = "aco",
                        .return_address = REG_END,
                        .volatile_sgprs = {0, REG_VCC},
                        .least_wait_states = 1,
                        .only_shaders = true},
};

enum convention_id convention_named(struct span name)
{
    for (enum convention_id id = CONVENTION_LLVM; id < CONVENTION_COUNT; id++)
        if (name.length == strlen(conventions[id].name) &&
            !strncasecmp(name.data, conventions[id].name, name.length))
            return id;
    return CONVENTION_UNSTATED;
}

enum convention_id convention_of_ident(struct span ident)
{
    for (enum convention_id id = CONVENTION_LLVM; id < CONVENTION_COUNT; id++) {
        const char *sign = conventions[id].ident;
        if (sign && ident.length && memmem(ident.data, ident.length, sign, strlen(sign)))
            return id;
    }
    return CONVENTION_UNSTATED;
}

static bool holds(struct register_range range, unsigned reg)
{
    return reg >= range.first && reg < range.end;
}

bool call_changes(const struct convention *convention, unsigned reg)
{
    if (reg == REG_EXEC || reg == REG_EXEC + 1)
        return !convention->keeps_exec;
    return reg == REG_VCC || reg == REG_VCC + 1 || reg == REG_SCC ||
           (holds(convention->volatile_sgprs, reg) && !holds(convention->stack, reg));
}
