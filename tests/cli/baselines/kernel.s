; With version-1.json, this pins what a stored baseline means. Neither file may be regenerated.
; wavelint: target=gfx900:xnack-
.macro SCALE out
    v_mul_f32 \out, v4, v4
.endm
.type scale,@function
scale:
    global_load_dword v4, v[0:1], off
again: V_MUL_F32  v6 ,v4,/* squared */ v4 // a comment
    global_load_dword v4, v[0:1], off
    SCALE v7
    s_load_dword s4, s[0:1], 0x10
    global_load_dword v5, v[ 0 : 1 ], off offset:16
    v_add_f32 v5, -|v5|, 1.0 clamp
    v_div_scale_f32 v0, vcc, v1, v2, v1
    v_div_fmas_f32 v3, v8, v9, v10
    s_endpgm
