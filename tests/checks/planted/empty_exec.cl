// A waterfall and its restore are two asm statements, and a store stands between them.
// expect: flow/empty-exec
// for: gfx942:xnack-
// for: gfx1030 -mwavefrontsize64
kernel void broadcast(volatile global uint *data)
{
    volatile global uint *own = data + __builtin_amdgcn_workitem_id_x();
    uint key = *own, chosen, result;
    ulong saved, waiting;
    __asm volatile("s_mov_b64 %[saved], exec\n"
                   "trip%=:\n"
                   "v_readfirstlane_b32 %[chosen], %[key]\n"
                   "s_nop 1\n"
                   "v_cmp_eq_u32 vcc, %[chosen], %[key]\n"
                   "s_and_saveexec_b64 %[waiting], vcc\n"
                   "v_mov_b32 %[result], %[chosen]\n"
                   "s_xor_b64 exec, exec, %[waiting]\n"
                   "s_cbranch_execnz trip%="
                   : [saved] "=&s"(saved), [waiting] "=&s"(waiting), [chosen] "=&s"(chosen),
                     [result] "=&v"(result)
                   : [key] "v"(key)
                   : "vcc", "scc");
#ifdef FAULT
    *own = result;
#endif
    __asm volatile("s_mov_b64 exec, %0" : : "s"(saved));
#ifndef FAULT
    *own = result;
#endif
}
