// Inline asm uses a register that it does not declare, so the descriptor leaves it out.
// expect: state/register-not-allocated
// for: gfx906:xnack-
// for: gfx1100
#ifdef FAULT
#define CLOBBERS
#else
#define CLOBBERS "v100"
#endif

kernel void twice(global uint *data)
{
    uint id = __builtin_amdgcn_workitem_id_x(), value = data[id];
    __asm volatile("v_mov_b32 v100, %0\nv_lshlrev_b32 %0, 1, v100" : "+v"(value) : : CLOBBERS);
    data[id] = value;
}
