// Inline asm returns a register that its load has yet to write.
// expect: wait/read-before-load
// for: gfx942:xnack-
#ifdef FAULT
#define WAIT ""
#else
#define WAIT "\ns_waitcnt vmcnt(0)"
#endif

kernel void twice(global int *data)
{
    global int *own = data + __builtin_amdgcn_workitem_id_x();
    int value;
    __asm volatile("global_load_dword %0, %1, off" WAIT : "=&v"(value) : "v"(own));
    *own = 2 * value;
}
