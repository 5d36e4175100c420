; wavelint: target=gfx942:xnack- workgroup=256
    v_cmp_gt_u32 vcc, s4, v0
    s_and_saveexec_b64 s[0:1], vcc
    s_cbranch_execz join
    s_barrier
join:
    s_or_b64 exec, exec, s[0:1]
    s_barrier
    s_endpgm
