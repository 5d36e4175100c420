// An array in LDS has fewer elements than the work-group has work-items.
// expect: state/lds-out-of-range
// for: gfx942:xnack-
// for: gfx1100
#ifdef FAULT
#define SIZE 256
#else
#define SIZE 512
#endif

__attribute__((reqd_work_group_size(512, 1, 1))) kernel void reverse(global int *data)
{
    local int tile[SIZE];
    uint item = __builtin_amdgcn_workitem_id_x();
    tile[item] = data[item];
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
    data[item] = tile[511 - item];
}
