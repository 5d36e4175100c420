"""Random MIR over a few registers: far denser in hazards than what llc makes of IR."""
import re
from random import Random

from differ.machine_instructions import COMMON, SHADER_THEMES, THEMES, Row
from differ.targets import Target


def tuples(file: str, width: int, *firsts: int) -> list[str]:
    return ["$" + "_".join(f"{file}gpr{first + n}" for n in range(width)) for first in firsts]


# Loads write other registers than addresses use, which is the allocator's duty under XNACK.
REGISTERS = {
    "v": tuples("v", 1, *range(6)), "vaddress": tuples("v", 1, 0, 1),
    "vloaded": tuples("v", 1, 4, 5), "vbanked": tuples("v", 1, 1, 4, 257, 260, 516),
    "v4banked": tuples("v", 4, 254, 258, 514),
    "v2": tuples("v", 2, 0, 2), "v4": tuples("v", 4, 0, 4), "v4any": tuples("v", 4, 0, 2, 4),
    "v8": tuples("v", 8, 0, 8), "v16": tuples("v", 16, 0),
    "a": tuples("a", 1, 0, 3, 5), "a4": tuples("a", 4, 0, 2, 4), "a16": tuples("a", 16, 0),
    "s": tuples("s", 1, *range(6)), "sloaded": tuples("s", 1, 4, 5), "s2": tuples("s", 2, 0, 2),
    "s4": tuples("s", 4, 0), "s8": tuples("s", 8, 8),
}
BY_WAVE = {
    32: {"mask": ["$sgpr2", "$sgpr4", "$vcc_lo"], "exec": ["$exec_lo"], "bits": ["32"]},
    64: {"mask": ["$sgpr2_sgpr3", "$sgpr4_sgpr5", "$vcc"], "exec": ["$exec"], "bits": ["64"]},
}


def instruction(row: str, random: Random, target: Target) -> str:
    text = re.sub(r"\{(\w+)\}",
                  lambda slot: random.choice((REGISTERS | BY_WAVE[target.wave])[slot[1]]), row)
    return text.replace("{=}", text.split()[0])


def function(name: str, random: Random, target: Target, shader: bool) -> str:
    def some(rows: list[Row], most: int) -> list[str]:
        texts = [text for processors, text in rows if target.is_in(processors)]
        return random.sample(texts, min(len(texts), random.randint(2, most)))

    themes = [some(theme, 4) for theme in (SHADER_THEMES if shader else THEMES)]
    rows = some(COMMON, 6) + random.choice([theme for theme in themes if theme])
    blocks = random.randrange(1, 5)
    lines = []
    for block in range(blocks):
        lines.append(f"  bb.{block}:")
        lines += ["    " + instruction(row, random, target)
                  for row in random.choices(rows, k=random.randrange(1, 8))]
        if block + 1 < blocks:
            # A new condition each time, so that every path can run.
            lines.append("    $sgpr20 = S_LSHR_B32 $sgpr20, 1, implicit-def $scc")
            lines.append(f"    S_CBRANCH_SCC1 %bb.{random.randrange(1, blocks)}, implicit $scc")
    return "\n".join(["---", f"name: {name}", "machineFunctionInfo:", "  isEntryFunction: true",
                      "body: |", *lines, "    S_ENDPGM 0", "...", ""])


def module(functions: list[str], shader: bool) -> str:
    """Only IR can state a calling convention, and llc's passes go by that."""
    body = "".join(functions)
    convention = "amdgpu_ps" if shader else "amdgpu_kernel"
    heads = [f"  define {convention} void @{name}() {{ ret void }}\n"
             for name in re.findall(r"^name: (\w+)", body, re.MULTILINE)]
    return "".join(["--- |\n", *heads, "...\n", body])
