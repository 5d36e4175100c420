// A barrier stands inside a bounds check, and another follows it.
// expect: flow/mismatched-barrier
// for: gfx942:xnack-
// for: gfx1201
__attribute__((reqd_work_group_size(256, 1, 1))) kernel void shift(global int *data, uint count)
{
    uint item = __builtin_amdgcn_workitem_id_x();
    int value = 0;
    if (item < count) {
        value = data[item + 1];
#ifdef FAULT
        __builtin_amdgcn_s_barrier();
    }
#else
    }
    __builtin_amdgcn_s_barrier();
#endif
    data[item] = value;
    __builtin_amdgcn_s_barrier();
    data[item + 512] = data[0];
}
