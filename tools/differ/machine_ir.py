"""Random MIR over a few registers: far denser in hazards than what llc makes of IR."""
import re
from random import Random

from differ.targets import ALL, BEFORE_GFX10, BEFORE_GFX12, GFX8_UP, GFX9_UP, GFX10_UP, Target

# Loads write other registers than addresses use, which is the allocator's duty under XNACK.
REGISTERS = {
    "v": [f"$vgpr{n}" for n in range(6)],
    "s": [f"$sgpr{n}" for n in range(6)],
    "vaddress": ["$vgpr0", "$vgpr1"],
    "vloaded": ["$vgpr4", "$vgpr5"],
    "sloaded": ["$sgpr4", "$sgpr5"],
    "v2": ["$vgpr0_vgpr1", "$vgpr2_vgpr3"],
    "v4": ["$vgpr0_vgpr1_vgpr2_vgpr3", "$vgpr4_vgpr5_vgpr6_vgpr7"],
    "s2": ["$sgpr0_sgpr1", "$sgpr2_sgpr3"],
    "s4": ["$sgpr0_sgpr1_sgpr2_sgpr3"],
}
BY_WAVE = {
    32: {"mask": ["$sgpr2", "$sgpr4", "$vcc_lo"], "exec": ["$exec_lo"], "bits": ["32"]},
    64: {"mask": ["$sgpr2_sgpr3", "$sgpr4_sgpr5", "$vcc"], "exec": ["$exec"], "bits": ["64"]},
}
VALU = ", implicit $exec"
FLOAT = ", implicit $mode, implicit $exec"

INSTRUCTIONS = [
    (ALL, "{v} = V_MOV_B32_e32 {s}" + VALU),
    (ALL, "{v} = V_ADD_F32_e32 {v}, {v}" + FLOAT),
    (ALL, "{v} = V_RCP_F32_e32 {v}" + FLOAT),
    (ALL, "{s} = V_READFIRSTLANE_B32 {v}" + VALU),
    (ALL, "{s} = V_READLANE_B32 {v}, {s}"),
    (ALL, "$vgpr1 = V_WRITELANE_B32 1, {s}, $vgpr1"),
    (ALL, "{mask} = V_CMP_EQ_U32_e64 {v}, {v}" + VALU),
    (ALL, "{v} = V_CNDMASK_B32_e64 0, {v}, 0, {v}, {mask}" + VALU),
    (ALL, "{v} = V_DIV_FMAS_F32_e64 0, {v}, 0, {v}, 0, {v}, 0, 0, implicit $mode, implicit $vcc"
     + VALU),
    (BEFORE_GFX10, "V_CMPX_EQ_U32_e32 {v}, {v}, implicit-def $vcc, implicit-def $exec" + VALU),
    (GFX10_UP, "V_CMPX_EQ_U32_nosdst_e32 {v}, {v}, implicit-def $exec" + VALU),
    (GFX8_UP, "$vgpr2 = V_MOV_B32_dpp $vgpr2, {v}, 273, 15, 15, 0" + VALU),
    (GFX10_UP, "$vgpr3 = V_PERMLANE16_B32_e64 0, {v}, 0, $sgpr0, 0, $sgpr0, $vgpr3, 0" + VALU),
    (ALL, "{s} = S_MOV_B32 {s}"),
    (ALL, "$m0 = S_MOV_B32 {s}"),
    (ALL, "{mask} = S_MOV_B{bits} {exec}"),
    (ALL, "{exec} = S_MOV_B{bits} {mask}"),
    (ALL, "S_CMP_EQ_U32 {s}, {s}, implicit-def $scc"),
    (ALL, "{s} = S_GETREG_B32 6145, implicit $mode"),
    (ALL, "S_SETREG_B32 {s}, 6145, implicit-def $mode, implicit $mode"),
    (ALL, "S_SENDMSG 1, implicit $exec, implicit $m0"),
    (ALL, "{sloaded} = S_LOAD_DWORD_IMM {s2}, 0, 0"),
    (BEFORE_GFX12, "{vloaded} = BUFFER_LOAD_DWORD_OFFEN {vaddress}, {s4}, 0, 0, 0, 0" + VALU),
    (BEFORE_GFX12, "BUFFER_STORE_DWORDX4_OFFEN {v4}, {vaddress}, {s4}, 0, 0, 0, 0" + VALU),
    (GFX9_UP, "{vloaded} = GLOBAL_LOAD_DWORD_SADDR {s2}, {vaddress}, 0, 0" + VALU),
    (GFX9_UP, "GLOBAL_STORE_DWORDX4 {v2}, {v4}, 0, 0" + VALU),
    (GFX9_UP, "{vloaded} = DS_READ_B32_gfx9 {v}, 0, 0" + VALU),
    (GFX9_UP, "DS_WRITE_B32_gfx9 {v}, {v}, 0, 0" + VALU),
]


def function(name: str, random: Random, target: Target) -> str:
    def pick(slot: re.Match[str]) -> str:
        return random.choice((REGISTERS | BY_WAVE[target.wave])[slot[1]])

    rows = [text for processors, text in INSTRUCTIONS if target.is_in(processors)]
    rows = random.sample(rows, random.randrange(3, 9))
    blocks = random.randrange(1, 5)
    lines = []
    for block in range(blocks):
        lines.append(f"  bb.{block}:")
        lines += ["    " + re.sub(r"\{(\w+)\}", pick, row)
                  for row in random.choices(rows, k=random.randrange(1, 8))]
        if block + 1 < blocks:
            # A new condition each time, so that every path can run.
            lines.append("    $sgpr20 = S_LSHR_B32 $sgpr20, 1, implicit-def $scc")
            lines.append(f"    S_CBRANCH_SCC1 %bb.{random.randrange(1, blocks)}, implicit $scc")
    return "\n".join(["---", f"name: {name}", "machineFunctionInfo:", "  isEntryFunction: true",
                      "body: |", *lines, "    S_ENDPGM 0", "...", ""])
