// Inline asm adds to an operand that is declared as an output alone.
// expect: state/unset-register
// for: gfx942:xnack-
// for: gfx1100
#ifdef FAULT
#define SUM "=&v"
#else
#define SUM "+v"
#endif

kernel void dot(global float *sums, global const float *a, global const float *b)
{
    uint id = __builtin_amdgcn_workitem_id_x();
    float sum = 1.0f;
    __asm volatile("v_fmac_f32 %0, %1, %2" : SUM(sum) : "v"(a[id]), "v"(b[id]));
    sums[id] = sum;
}
