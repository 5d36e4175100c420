// A `continue` skips a barrier's wait, so that the next trip signals again.
// expect: flow/second-signal
// for: gfx1201
kernel void rows(global int *data, int count)
{
    for (int row = 0; row < count; row++) {
        __builtin_amdgcn_s_barrier_signal(-1);
#ifdef FAULT
        if (row == 0 && count > 1)
            continue;
#endif
        __builtin_amdgcn_s_barrier_wait(-1);
        data[row * 256 + __builtin_amdgcn_workitem_id_x()] = row;
    }
}
