"""What generated MIR holds: rows of processors and an instruction. `{v}` and the like stand for a
register of machine_ir.py, and `{=}` for the result again. A function mixes COMMON with a theme."""
from differ.targets import (ALL, BEFORE_GFX10, BEFORE_GFX11, BEFORE_GFX12, DOT, GFX8_TO_10, GFX8_UP,
                            GFX9_UP, GFX10, GFX10_UP, GFX11, GFX12, GFX12_UP, GFX90A_UP, GFX125,
                            GFX942_UP, GFX950, GRAPHICS, MATRIX)

Row = tuple[str, str]

VALU = ", implicit $exec"
FLOAT = ", implicit $mode, implicit $exec"
WITH_M0 = ", implicit $m0, implicit $exec"
SETS_M0 = "$m0 = S_MOV_B32 {s}"
SETS_MODE = ", implicit-def $mode, implicit $mode"

COMMON: list[Row] = [
    (ALL, "{v} = V_MOV_B32_e32 {s}" + VALU),
    (ALL, "{v} = V_ADD_F32_e32 {v}, {v}" + FLOAT),
    (ALL, "{v} = V_RCP_F32_e32 {v}" + FLOAT),
    (ALL, "{s} = V_READFIRSTLANE_B32 {v}" + VALU),
    (ALL, "{mask} = V_CMP_EQ_U32_e64 {v}, {v}" + VALU),
    (ALL, "{v} = V_CNDMASK_B32_e64 0, {v}, 0, {v}, {mask}" + VALU),
    (BEFORE_GFX10, "V_CMPX_EQ_U32_e32 {v}, {v}, implicit-def $vcc, implicit-def $exec" + VALU),
    (GFX10_UP, "V_CMPX_EQ_U32_nosdst_e32 {v}, {v}, implicit-def $exec" + VALU),
    (ALL, "{s} = S_MOV_B32 {s}"),
    (ALL, "{mask} = S_MOV_B{bits} {exec}"),
    (ALL, "{exec} = S_MOV_B{bits} {mask}"),
    (ALL, "S_CMP_EQ_U32 {s}, {s}, implicit-def $scc"),
    (ALL, "{sloaded} = S_LOAD_DWORD_IMM {s2}, 0, 0"),
    (BEFORE_GFX12, "{vloaded} = BUFFER_LOAD_DWORD_OFFEN {vaddress}, {s4}, 0, 2, 0, 0" + VALU),
    (BEFORE_GFX12, "BUFFER_STORE_DWORDX4_OFFEN {v4}, {vaddress}, {s4}, 0, 0, 0, 0" + VALU),
    (GFX9_UP, "{vloaded} = GLOBAL_LOAD_DWORD_SADDR {s2}, {vaddress}, 0, 0" + VALU),
    (GFX9_UP, "GLOBAL_STORE_DWORDX4 {v2}, {v4}, 0, 0" + VALU),
    (GFX9_UP, "{vloaded} = DS_READ_B32_gfx9 {v}, 0, 0" + VALU),
    (GFX9_UP, "DS_WRITE_B32_gfx9 {v}, {v}, 0, 0" + VALU),
]

LANES: list[Row] = [
    (ALL, "{s} = V_READLANE_B32 {v}, {s}"),
    (ALL, "{v} = V_WRITELANE_B32 1, {s}, {=}"),
    (GFX8_UP, "{v} = V_MOV_B32_dpp {=}, {v}, 273, 15, 15, 0" + VALU),
    (GFX10_UP, "{v} = V_PERMLANE16_B32_e64 0, {v}, 0, $sgpr0, 0, $sgpr0, {=}, 0" + VALU),
    (f"{GFX950}|{GFX125}", "$vgpr1, $vgpr2 = V_PERMLANE16_SWAP_B32_e32 $vgpr1, $vgpr2" + VALU),
    (GFX9_UP, "$vgpr3, $vgpr4 = V_SWAP_B32 $vgpr4, $vgpr3" + VALU),
]

ARITHMETIC: list[Row] = [
    (ALL, "{v} = V_DIV_FMAS_F32_e64 0, {v}, 0, {v}, 0, {v}, 0, 0, implicit $mode, implicit $vcc"
     + VALU),
    (ALL, "{v}, {mask} = V_ADDC_U32_e64 {v}, {v}, {mask}, 0" + VALU),
    (ALL, "{v2} = V_FMA_F64_e64 0, {v2}, 0, {v2}, 0, {v2}, 0, 0" + FLOAT),
    (GFX8_TO_10, "{v} = V_MOV_B32_sdwa 0, {v}, 0, 5, 0, 6" + VALU),
    (GFX8_TO_10, "{v} = V_MOV_B32_sdwa 0, {v}, 0, 0, 0, 6" + VALU),
    (GFX9_UP, "{v} = V_PK_ADD_U16 8, {v}, 8, {v}, 0, 0, 0, 0, 0" + VALU),
    (DOT, "{v} = V_DOT4_U32_U8 8, {v}, 8, {v}, 8, {v}, 0, 0, 0" + VALU),
    (DOT, "{v} = V_DOT2_F32_F16 8, {v}, 8, {v}, 8, {v}, 0, 0, 0, 0, 0" + FLOAT),
    (GFX12_UP, "{s} = V_S_RCP_F32_e64 0, {s}, 0, 0" + FLOAT),
    (GFX125, "{vbanked} = V_ADD_F32_e32 {vbanked}, {vbanked}" + FLOAT),
    (GFX125, "{vbanked} = V_RCP_F32_e32 {vbanked}" + FLOAT),
    (GFX125, "{v4banked} = DS_READ_B128_gfx9 {vbanked}, 0, 0" + VALU),
]

MACHINE: list[Row] = [
    (ALL, SETS_M0),
    (ALL, "{s} = S_GETREG_B32 6145, implicit $mode"),
    (ALL, "S_SETREG_B32 {s}, 6145" + SETS_MODE),
    (ALL, "S_SENDMSG 1, implicit $exec, implicit $m0"),
    (ALL, "S_TTRACEDATA implicit $m0"),
    (GFX125, "{s} = S_GETREG_B32 2, implicit $mode"),
    (GFX125, "S_SETREG_B32 {s}, 1" + SETS_MODE),
    (GFX125, "$sgpr102 = S_MOV_B32 {s}"),
    (GFX125, "{s} = S_MOV_B32 $src_flat_scratch_base_lo"),
]

MEMORY: list[Row] = [
    (ALL, SETS_M0),
    (ALL, "{sloaded} = S_BUFFER_LOAD_DWORD_IMM {s4}, 0, 0"),
    ("gfx[678]", "{vloaded} = DS_READ_B32 {v}, 0, 0" + WITH_M0),
    ("gfx([678]|90[068]|9-g)", "{vloaded} = DS_ADD_RTN_U32 {v}, {v}, 0, 1" + WITH_M0),
    ("gfx1[01]", "{vloaded} = DS_ADD_RTN_U32_gfx9 {v}, {v}, 0, 1" + WITH_M0),
    (GFX9_UP, "{vloaded} = DS_READ_ADDTID_B32 0, 0" + WITH_M0),
    (GFX9_UP, "{vloaded} = GLOBAL_LOAD_SHORT_D16_HI_SADDR {s2}, {vaddress}, 0, 0, {=}" + VALU),
    (GFX9_UP, "{vloaded} = GLOBAL_ATOMIC_ADD_SADDR_RTN {vaddress}, {vaddress}, {s2}, 0, 1" + VALU),
    (GFX10, "GLOBAL_ATOMIC_FMAX {v2}, {v}, 0, 0" + VALU),
    (GFX10, "S_DENORM_MODE 0" + SETS_MODE),
    ("gfx101", "$vgpr4_vgpr5_vgpr6_vgpr7 = IMAGE_SAMPLE_D_V4_V9_nsa_gfx10 " + "{vaddress}, " * 9
     + "{s8}, {s4}, 15, 2, 0, 0, 0, 0, 0, 0, 0" + VALU + " :: (load (s128))"),
    (GFX12_UP, "{vloaded} = BUFFER_LOAD_DWORD_VBUFFER_OFFEN {vaddress}, {s4}, {s}, 0, 0, 0" + VALU),
    (GFX125, "DS_ATOMIC_ASYNC_BARRIER_ARRIVE_B64 {v}, 0, 0, implicit-def $asynccnt, "
             "implicit $asynccnt" + VALU),
]

ACCUMULATORS: list[Row] = [
    (MATRIX, "{a} = V_ACCVGPR_WRITE_B32_e64 {v}" + VALU),
    (MATRIX, "{v} = V_ACCVGPR_READ_B32_e64 {a}" + VALU),
    *((MATRIX, f"{result} = V_MFMA_F32_{shape}_e64 {source}, {source}, {result}, 0, 0, 0" + FLOAT)
      for result, shape, source in (("{a4}", "4X4X1F32", "{v}"), ("{a4}", "4X4X1F32", "{a}"),
                                    ("{a4}", "4X4X4F16", "{v2}"), ("{a4}", "16X16X16F16", "{v2}"),
                                    ("{a16}", "32X32X2F32", "{v}"))),
]

MATRICES: list[Row] = [
    *((processors, f"{result} = V_MFMA_{shape}_vgprcd_e64 {source}, {source}, {result}, 0, 0, 0"
       + FLOAT)
      for processors, result, shape, source in (
          (GFX90A_UP, "{v4any}", "F32_4X4X4F16", "{v2}"),
          (GFX90A_UP, "{v4any}", "F32_16X16X4F32", "{v}"),
          (GFX90A_UP, "{v16}", "F32_32X32X8F16", "{v2}"),
          (GFX90A_UP, "{v2}", "F64_4X4X4F64", "{v2}"),
          (GFX90A_UP, "{v8}", "F64_16X16X4F64", "{v2}"),
          (GFX950, "{v4any}", "F32_16X16X32_F16", "{v4}"))),
    (GFX90A_UP, "{v2} = V_FMA_F64_e64 0, {v2}, 0, {v2}, 0, {v2}, 0, 0" + FLOAT),
    (GFX942_UP, "{v4any} = V_SMFMAC_F32_16X16X32_F16_e64 {v2}, {v4}, {v}, 0, 0, {=}" + FLOAT),
    (GFX11 + ".*32$", "{v8} = V_WMMA_F32_16X16X16_F16_twoaddr_w32 8, {v8}, 8, {v8}, 8, {=}, 0, 0"
     + VALU),
    (GFX11 + ".*64$", "{v4} = V_WMMA_F32_16X16X16_F16_twoaddr_w64 8, {v8}, 8, {v8}, 8, {=}, 0, 0"
     + VALU),
    (GFX12 + ".*32$", "{v8} = V_WMMA_F32_16X16X16_F16_w32_twoaddr 8, {v4}, 8, {v4}, 8, {=}, 0, 0"
     + VALU),
    (GFX12 + ".*64$", "{v4} = V_WMMA_F32_16X16X16_F16_w64_twoaddr 8, {v2}, 8, {v2}, 8, {=}, 0, 0"
     + VALU),
    (GFX125, "{v8} = V_WMMA_F32_16X16X32_F16_w32_twoaddr 8, {v8}, 8, {v8}, 8, {=}, 0, 0, 0, 0"
     + VALU),
    (GFX125, "{v8} = V_WMMA_F32_16X16X64_FP8_FP8_w32_twoaddr {v8}, {v8}, 8, {=}, 0, 0, 0, 0"
     + VALU),
    (GFX125, "{v8} = V_SWMMAC_F32_16X16X64_F16_w32_twoaddr 8, {v8}, 8, {v16}, {=}, {v}, "
             "0, 0, 0, 0, 0" + VALU),
]

PIXELS: list[Row] = [
    (GRAPHICS, SETS_M0),
    (GRAPHICS, "EXP 0, {v}, {v}, {v}, {v}, 0, 0, 15" + VALU),
    (BEFORE_GFX11, "{v} = V_INTERP_MOV_F32 2, 0, 0, implicit $mode" + WITH_M0),
    (GFX11, "{v} = LDS_PARAM_LOAD 0, 0, 0" + WITH_M0),
    (GFX11, "{v} = LDS_DIRECT_LOAD 0" + WITH_M0),
    (GFX12, "{v} = DS_PARAM_LOAD 0, 0, 0, 1" + WITH_M0),
    (f"{GFX11}|{GFX12}", "{v} = V_INTERP_P10_F32_inreg 0, {v}, 0, {v}, 0, {v}, 0, 7, implicit $m0"
     + FLOAT),
]

THEMES = [LANES, ARITHMETIC, MACHINE, MEMORY, ACCUMULATORS, MATRICES]
SHADER_THEMES = [PIXELS]
