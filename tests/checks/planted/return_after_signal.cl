// A return stands between a barrier's signal and its wait.
// expect: flow/signal-without-wait
// for: gfx1201
kernel void scale(global int *data, int factor)
{
    __builtin_amdgcn_s_barrier_signal(-1);
#ifdef FAULT
    if (factor == 1)
        return;
#endif
    __builtin_amdgcn_s_barrier_wait(-1);
    data[__builtin_amdgcn_workitem_id_x()] *= factor;
}
