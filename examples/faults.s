; Three kernels that assemble without complaint and can each give a wrong result.
; mended.s is the same code with wavelint's advice applied.
; wavelint: target=gfx900:xnack-

    .type square,@function
square:
    global_load_dword v4, v[0:1], off
    global_load_dword v5, v[2:3], off
    v_mul_f32 v6, v4, v4
    s_waitcnt vmcnt(0)
    v_add_f32 v6, v6, v5
    global_store_dword v[0:1], v6, off
    s_endpgm

    .type add_neighbour,@function
add_neighbour:
    v_mul_f32 v3, v2, v2
    v_add_f32_dpp v3, v3, v3 row_shr:1 row_mask:0xf bank_mask:0xf
    global_store_dword v[0:1], v3, off
    s_endpgm

    .type publish,@function
publish:
    global_store_dword v[0:1], v4, off
    global_store_dword v[2:3], v5, off ; wavelint: ordering=release scope=agent
    s_endpgm
