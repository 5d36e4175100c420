// Inline asm counts each lane's trips in an SGPR, and hands out the wave's count.
// expect: flow/scalar-after-divergent-loop
// for: gfx906:xnack-
// for: gfx1030 -mwavefrontsize64
kernel void count_digits(global uint *data)
{
    global uint *own = data + __builtin_amdgcn_workitem_id_x();
    uint rest = *own, of_wave = 0, of_lane;
    ulong saved;
    __asm volatile("s_mov_b64 %[saved], exec\n"
                   "trip%=:\n"
                   "s_add_u32 %[of_wave], %[of_wave], 1\n"
                   "v_mov_b32 %[of_lane], %[of_wave]\n"
                   "v_lshrrev_b32 %[rest], 4, %[rest]\n"
                   "v_cmp_ne_u32 vcc, 0, %[rest]\n"
                   "s_and_b64 exec, exec, vcc\n"
                   "s_cbranch_execnz trip%=\n"
                   "s_mov_b64 exec, %[saved]"
                   : [saved] "=&s"(saved), [of_wave] "+s"(of_wave), [of_lane] "=&v"(of_lane),
                     [rest] "+v"(rest)
                   :
                   : "vcc", "scc");
#ifdef FAULT
    *own = of_wave;
#else
    *own = of_lane;
#endif
}
