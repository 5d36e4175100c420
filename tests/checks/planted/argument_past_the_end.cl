// The kernel reads an argument by its offset, and counts one too far.
// expect: state/kernarg-overrun
// for: gfx803
// for: gfx1201
#ifdef FAULT
#define WORD 4
#else
#define WORD 3
#endif

kernel void fill(global uint *data, uint first, uint second)
{
    constant uint *arguments = (constant uint *)__builtin_amdgcn_kernarg_segment_ptr();
    data[__builtin_amdgcn_workitem_id_x()] = first + arguments[WORD];
}
