; Each fault here has others behind it. Release 29cae54 wrote hiding-1.json for this file and for
; its object. Neither may be regenerated.
; wavelint: target=gfx942:xnack-
.type tile,@function
tile:
    global_load_dwordx4 v[4:7], v[0:1], off
    v_mov_b32 v9, v7
    v_mov_b32 v9, v7
    v_mov_b32 v4, v5
    global_load_dword v7, v[0:1], off
    v_mov_b32 v9, v7
    v_mov_b32 v12, 0
    v_mov_b32_dpp v13, v12 row_shr:1
    v_mov_b32_dpp v14, v12 row_shr:1
    global_load_dword v15, v[2:3], off sc1 ; wavelint: ordering=acquire scope=agent
    global_load_dword v16, v[0:1], off
    global_load_dword v17, v[0:1], off
    ds_write_b32 v0, v1
    s_barrier
again:
    ds_read_b32 v20, v0
    v_add_u32 v21, v20, v21
    v_add_u32 v22, v20, v22
    s_cbranch_scc1 again
    s_endpgm
