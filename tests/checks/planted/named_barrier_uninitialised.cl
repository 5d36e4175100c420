// A named barrier is never given a count of members.
// expect: flow/uninitialised-barrier
// for: gfx1250
__attribute__((reqd_work_group_size(64, 1, 1))) kernel void pair(global int *data)
{
    __asm volatile("s_mov_b32 m0, 0x20001\ns_barrier_join 1");
#ifndef FAULT
    __asm volatile("s_barrier_init m0");
#endif
    __builtin_amdgcn_s_barrier();
    __asm volatile("s_barrier_signal 1\ns_barrier_wait 1");
    data[__builtin_amdgcn_workitem_id_x()] = 1;
}
