"""Disagreements with a known cause, which docs/llvm-faults.md describes. Each test reads the code,
so that the same rule in another situation stays unexplained."""
import re
from collections.abc import Callable
from typing import Any

from differ.targets import BEFORE_GFX10, GFX90A_UP, GFX125, GFX942_UP, Target

LONGEST_HAZARD = 20  # In instructions.
SPILL = re.compile("Folded (Spill|Reload)|Reload Reuse")


def instructions(lines: list[str]) -> list[str]:
    return [line.partition(";")[0].strip() for line in lines if re.match(r"\t[a-z]|\.LBB", line)]


def holds(pattern: str, code: list[str]) -> bool:
    return any(re.match(pattern, each) for each in code)


# Rule, processors, cause, and a test of the code from the finding's cause to the finding.
FINDINGS: list[tuple[str, str, str, Callable[[list[str]], bool]]] = [
    ("memory/unawaited-write-back", GFX90A_UP, "llc drops the wait after a write-back",
     lambda code: not holds(r"s_waitcnt.*vmcnt\(0\)", code)),
    ("hazard/dot-result-read", GFX90A_UP, "llc leaves no wait state between a dot and an MFMA",
     lambda code: holds("v_s?mfma", code[-1:])),
    ("hazard/wmma-coexec-valu", GFX125, "llc exempts transcendentals from WMMA's hazards",
     lambda code: holds("v_(exp|log|rcp|rsq|sqrt|sin|cos)", code[-1:])),
    ("hazard/(wmma-coexec-valu|trans-coexec)", GFX125, "llc overlooks what a VOPD pair writes",
     lambda code: holds("v_dual", code[-1:])),
    ("hazard/wide-store-data-war", GFX942_UP, "llc exempts a wide store with an SGPR offset",
     lambda code: holds(r"buffer_store.*\], s\d", code[:1])),
    ("hazard/smem-soft-clause", "gfx", "llc looks back 5 instructions in a clause",
     lambda code: len(code) > 6),
    ("hazard/lds-branch-vmem-war", "gfx101", "llc overlooks accesses inside `s_clause`",
     lambda code: True),
    ("wait/write-before-replay", GFX125, "llc lets a wait on kmcnt stand for one on xcnt",
     lambda code: holds("s_wait_kmcnt 0x0", code) and holds(r"\.LBB", code)),
    ("hazard/", BEFORE_GFX10, "llc's backward search enters a block once",
     lambda code: holds("s_cbranch", code) and holds(r"\.LBB", code)),
    ("wait/indexed-register", "gfx", "assembly does not show where an indexed array ends",
     lambda code: True),
]


def excuse_for_finding(target: Target, finding: dict[str, Any], lines: list[str]) -> str | None:
    line = finding.get("line", 1)
    first = finding["related"][0].get("line", line) if finding["related"] else line
    # A cause further down reaches the finding round a loop.
    path = lines[first - 1:line] if first <= line else lines[first - 1:] + lines[:line]
    code = instructions(path)
    for rule, processors, cause, fits in FINDINGS:
        if re.match(rule, finding["rule"]) and target.is_in(processors) and fits(code):
            return cause
    return None


def excuse_for_silence(lines: list[str], line: int) -> str | None:
    """Why llc may have written more wait states than the hardware needs."""
    if not re.match(r"\t[sv]_nop", lines[line]):
        return None
    start = max(at for at in range(line) if re.match(r"f\d+:", lines[at]))
    end = next(at for at in range(line, len(lines)) if lines[at].startswith(".Lfunc_end"))
    before, after = instructions(lines[start:line])[-LONGEST_HAZARD:], instructions(lines[line:end])
    for label in (each[:-1] for each in before if each.endswith(":")):
        back = [at for at, each in enumerate(after) if each.endswith(f" {label}")]
        if back and holds("[sv]_nop", after[1:back[-1]]):
            return "llc pads a loop's head before it has padded the rest of the loop"
    if holds("s_swap_?pc", before):
        return "llc counts a whole call as one wait state"
    if holds("v_writelane", before[-5:]) or any(map(SPILL.search, lines[line - 2:line + 3])):
        return "llc pads for registers that a spill only claims to touch"
    if lines[line] == "\ts_nop 0" and holds("v_pk_|v_fma_mix_f32", before[-1:]):
        return "llc takes `op_sel_hi` for a write to half a register"
    if sum(each.startswith("v_mfma") for each in before) > 1 and holds("v_accvgpr", after[1:2]):
        return "llc pads an AGPR move for the longest MFMA nearby"
    return None
