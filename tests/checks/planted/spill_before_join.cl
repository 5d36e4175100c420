// Inline asm parks a value in an AGPR where its branch ends, before all lanes are back.
// expect: flow/spill-before-join
// for: gfx90a:xnack-
// for: gfx950:xnack-
#define PARK "v_accvgpr_write_b32 %[parked], %[value]\n"
#define RESTORE "s_or_b64 exec, exec, %[saved]\n"
#ifdef FAULT
#define JOIN PARK RESTORE
#else
#define JOIN RESTORE PARK
#endif

kernel void add_if_small(global uint *data)
{
    global uint *own = data + __builtin_amdgcn_workitem_id_x();
    uint value = *own, extra = 0, parked;
    ulong saved;
    __asm volatile("v_cmp_gt_u32 vcc, 7, %[value]\n"
                   "s_and_saveexec_b64 %[saved], vcc\n"
                   "s_cbranch_execz join%=\n"
                   "v_mov_b32 %[extra], 5\n"
                   "join%=:\n" JOIN
                   : [saved] "=&s"(saved), [extra] "+v"(extra), [parked] "=&a"(parked)
                   : [value] "v"(value)
                   : "vcc", "scc");
    *own = parked + extra;
}
