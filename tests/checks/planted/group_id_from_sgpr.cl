// Inline asm takes the work-group's id from where processors before gfx12 have it.
// expect: state/unset-register
// for: gfx1200
#ifdef FAULT
#define GROUP_ID "s8"
#else
#define GROUP_ID "ttmp9"
#endif

kernel void number(global uint *data)
{
    uint group;
    __asm volatile("v_mov_b32 %0, " GROUP_ID : "=v"(group));
    data[64 * group + __builtin_amdgcn_workitem_id_x()] = group;
}
