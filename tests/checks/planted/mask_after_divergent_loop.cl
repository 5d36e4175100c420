// Inline asm keeps each lane's last compare in a mask, which later trips overwrite.
// expect: flow/mask-after-divergent-loop
// for: gfx1030
// for: gfx1100
#ifdef FAULT
#define KEEP "s_mov_b32 %[is_one], vcc_lo\n"
#else
#define KEEP "s_andn2_b32 %[is_one], %[is_one], exec_lo\ns_or_b32 %[is_one], %[is_one], vcc_lo\n"
#endif

kernel void leads_with_one(global uint *data)
{
    global uint *own = data + __builtin_amdgcn_workitem_id_x();
    uint rest = *own, is_one = 0, saved;
    __asm volatile("s_mov_b32 %[saved], exec_lo\n"
                   "trip%=:\n"
                   "v_cmp_eq_u32 vcc_lo, 1, %[rest]\n" KEEP
                   "v_lshrrev_b32 %[rest], 4, %[rest]\n"
                   "v_cmpx_ne_u32 0, %[rest]\n"
                   "s_cbranch_execnz trip%=\n"
                   "s_mov_b32 exec_lo, %[saved]"
                   : [saved] "=&s"(saved), [is_one] "+s"(is_one), [rest] "+v"(rest)
                   :
                   : "vcc", "scc");
    *own = __builtin_amdgcn_inverse_ballot_w32(is_one) ? 7 : 9;
}
