// Inline asm spills to scratch memory that the compiler knows nothing of.
// expect: state/scratch-not-allocated
// for: gfx1100
kernel void spill(global uint *data)
{
    uint id = __builtin_amdgcn_workitem_id_x();
#ifdef FAULT
    private uint *slot = 0;
#else
    uint own, *slot = &own;
#endif
    __asm volatile("scratch_store_b32 %0, %1, off" : : "v"(slot), "v"(data[id]) : "memory");
}
