// The callee indexes registers by M0, and the caller goes on to use LDS. LLVM 22 sets M0 only once,
// unless inline asm declares that it changes it.
// expect: state/lost-across-call
// for: gfx803
__attribute__((noinline)) static uint pick(uint8 values, uint index)
{
    return values[__builtin_amdgcn_readfirstlane(index)];
}

kernel void exchange(global uint *data, local uint *shared, uint8 values)
{
    uint id = __builtin_amdgcn_workitem_id_x();
    shared[id] = id;
    uint picked = pick(values, data[0]);
#ifndef FAULT
    __asm volatile("s_mov_b32 m0, -1" : : : "memory");
#endif
    data[id] = picked + ((volatile local uint *)shared)[id];
}
