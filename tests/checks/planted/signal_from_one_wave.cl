// Only the first wave signals the work-group's barrier, and all wait.
// expect: flow/endless-barrier-wait
// for: gfx1201
kernel void broadcast(global int *data)
{
    uint item = __builtin_amdgcn_workitem_id_x();
    if (item == 0)
        data[0] = 1;
#ifdef FAULT
    if (item == 0)
#endif
        __builtin_amdgcn_s_barrier_signal(-1);
    __builtin_amdgcn_s_barrier_wait(-1);
    data[item + 1] = item;
}
