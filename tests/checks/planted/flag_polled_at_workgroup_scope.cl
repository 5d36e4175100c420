// One work-group waits for another's flag with an atomic of too narrow a scope.
// expect: memory/cached-poll
// for: gfx90a:xnack-
// for: gfx942:xnack-
// for: gfx1030
#ifdef FAULT
#define SCOPE __MEMORY_SCOPE_WRKGRP
#else
#define SCOPE __MEMORY_SCOPE_DEVICE
#endif

kernel void hand_over(global int *flag, global int *data, global int *result)
{
    unsigned id = __builtin_amdgcn_workitem_id_x();
    if (__builtin_amdgcn_workgroup_id_x() == 0) {
        data[id] = id;
        __scoped_atomic_store_n(flag + id, 1, __ATOMIC_RELEASE, __MEMORY_SCOPE_DEVICE);
        return;
    }
    while (!__scoped_atomic_load_n(flag + id, __ATOMIC_RELAXED, SCOPE))
        __builtin_amdgcn_s_sleep(1);
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent");
    result[id] = data[id];
}
