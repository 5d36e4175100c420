// Inline asm that was written for wave32 is built for wave64.
// expect: state/wave-size
// for: gfx1030 -mwavefrontsize64
#ifdef FAULT
#define VCC "vcc_lo"
#else
#define VCC "vcc"
#endif

kernel void is_zero(global uint *data)
{
    uint id = __builtin_amdgcn_workitem_id_x(), value = data[id];
    __asm volatile("v_cmp_eq_u32 " VCC ", 0, %0\nv_cndmask_b32 %0, 0, 1, " VCC : "+v"(value) : : "vcc");
    data[id] = value;
}
