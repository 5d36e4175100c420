// Work-groups meet on a counter, and then read each other's results with no acquire fence.
// expect: memory/stale-after-spin
// for: gfx90a:xnack-
// for: gfx1100
// for: gfx1200
static void meet_in_workgroup(void)
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

kernel void exchange(global int *arrived, global int *data, global int *result, int groups)
{
    unsigned lane = __builtin_amdgcn_workitem_id_x();
    unsigned id = __builtin_amdgcn_workgroup_id_x() * 256 + lane;
    data[id] = id;
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent");
    meet_in_workgroup();
    if (lane == 0) {
        __scoped_atomic_fetch_add(arrived, 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
        while (__scoped_atomic_load_n(arrived, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE) < groups)
            __builtin_amdgcn_s_sleep(1);
#ifndef FAULT
        __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent");
#endif
    }
    meet_in_workgroup();
    result[id] = data[id ^ 256];
}
