"""Findings on llc's own output, each with a cause that docs/llvm-faults.md describes. A test reads
the code, so that the same rule in another situation stays unexplained."""
import re
from collections.abc import Callable
from dataclasses import dataclass

from differ.assembly import LONGEST_HAZARD, Function, Instruction, holds
from differ.checker import Checker, Finding
from differ.mutants import VECTOR
from differ.targets import (ALL, BEFORE_GFX10, GFX12_UP, GFX90A_UP, GFX125, GFX942_UP, GFX950,
                            MATRIX, Target)

LONGEST_INDEXED_ARRAY = 16  # In operations.py.
CLAUSE_WINDOW = 5


def wait_states(path: Function) -> int:
    return sum(each.wait_states for each in path)


@dataclass
class Case:
    checker: Checker
    finding: Finding
    function: Function
    cause: Instruction
    user: Instruction

    @property
    def paths(self) -> list[Function]:
        """From the cause, which they include, up to the user."""
        return [path for path in self.user.paths_back(LONGEST_HAZARD) if path[0] is self.cause]

    @property
    def shortest(self) -> Function:
        return min(self.paths, key=wait_states) if self.paths else []

    @property
    def distance(self) -> int:
        return wait_states(self.shortest[1:])

    @property
    def waits(self) -> Function:
        """Those directly before the user."""
        return [path[0] for path in self.user.paths_back(6)
                if all(each.matches("s_(wait|delay_alu|set_vgpr_msb)|v_nop") for each in path)]


def has_a_detour(case: Case) -> bool:
    """Whether llc's search can have reached part of the shortest path by a longer one."""
    shortest = case.shortest
    return any(path[0] in shortest and path != shortest[-len(path):]
               for path in case.user.paths_back(LONGEST_HAZARD))


def skips_a_branch(case: Case) -> bool:
    """Whether the shortest path leaves a block by the first of two branches."""
    shortest = case.shortest
    return any(each.matches("s_c?branch") and before.matches("s_cbranch") and before in shortest
               and each not in shortest for before, each in zip(case.function, case.function[1:]))


def has_only_clauses(case: Case) -> bool:
    claused = {each for at, clause in enumerate(case.function) if clause.matches("s_clause")
               for each in case.function[at + 1:at + 2 + int(clause.text.split()[1], 0)]}
    return not holds(VECTOR, set(case.function) - claused)


def is_clean_on_gfx942(case: Case) -> bool:
    changes = {number: line.replace("gfx9-4-generic", "gfx942")
               for number, line in enumerate(case.checker.lines, 1)
               if "gfx9-4-generic" in line}
    return not any(each.line == case.user.line and each.rule.startswith("hazard/")
                   and not explain_finding(Target("gfx942"), case.checker, each)
                   for each in case.checker.check(changes))


def loads_past_the_array(case: Case) -> bool:
    def lowest(registers: set[str]) -> int:
        return min((int(each[1:]) for each in registers), default=LONGEST_INDEXED_ARRAY << 8)

    writes = case.user.matches("[sv]_movreld") or holds(".*gpr_idx.DST", case.user.recent(1))
    base = case.user.operands[0 if writes else -1]
    return lowest(case.cause.operands[0]) >= lowest(base) + LONGEST_INDEXED_ARRAY


def overwrites_a_source(case: Case) -> bool:
    sources = [source for each in case.cause.halves or [case.cause]
               for source in each.operands[0 if each.matches("v_cmpx") else 1:]]
    return any(case.user.operands[0] & source for source in sources)


def is_overtaken(case: Case) -> bool:
    """Whether a load on the way overwrites a register that some other vector access reads."""
    accesses = [each for each in case.function if each.matches(VECTOR)]
    return any(load.operands[0] & other.named and other is not load
               for load in case.user.recent(len(case.function)) if load.matches(f"({VECTOR})_load")
               and case.cause in load.recent(len(case.function)) for other in accesses)


def passes_a_join(case: Case) -> bool:
    return any(len(each.predecessors) > 1 for path in case.paths for each in [*path[1:], case.user])


# Rule, processors, cause and test.
FAULTS: list[tuple[str, str, str, Callable[[Case], bool]]] = [
    ("memory/unawaited-write-back", GFX90A_UP, "llc drops the wait after a write-back",
     lambda case: any(path[0].matches("buffer_wbl2") and not holds(r"s_waitcnt vmcnt\(0", path)
                      for path in case.user.paths_back(LONGEST_HAZARD))),
    ("hazard/dot-result-read", GFX90A_UP, "llc leaves no wait state between a dot and an MFMA",
     lambda case: case.user.matches("v_s?mfma")),
    ("hazard/wmma-coexec-valu", GFX125, "llc exempts transcendentals from WMMA's hazards",
     lambda case: case.user.matches("v_(exp|log|rcp|rsq|sqrt|sin|cos)")),
    ("hazard/(wmma-coexec-valu|trans-coexec)", GFX125, "llc overlooks what a VOPD pair writes",
     lambda case: any(half.operands[0] & case.cause.named for half in case.user.halves)),
    ("hazard/wide-store-data-war", GFX942_UP, "llc exempts a wide store with an SGPR offset",
     lambda case: case.cause.matches(r"buffer_store.*\], s\d")),
    ("hazard/smem-soft-clause", ALL, "llc looks back 5 instructions in a clause",
     lambda case: case.distance >= CLAUSE_WINDOW),
    ("hazard/lds-branch-vmem-war", "gfx10-?1", "llc overlooks accesses inside `s_clause`",
     has_only_clauses),
    ("wait/write-before-replay", GFX125, "llc lets a wait on kmcnt stand for one on xcnt",
     lambda case: holds("s_wait_kmcnt 0x0", case.waits) and case.cause.matches(VECTOR)),
    ("wait/write-before-replay", GFX125, "llc takes each part of a spill to read the whole tuple",
     lambda case: "Folded Spill" in case.cause.comment and is_overtaken(case)),
    ("wait/write-before-replay", GFX125, "llc applies one path's implied wait on xcnt to all",
     lambda case: passes_a_join(case) and is_overtaken(case)),
    ("wait/write-before-load", "gfx([7-9]|1[01])", "llc forgets that a flat load is not sampled",
     lambda case: case.cause.matches("flat_") and case.user.matches("image_(sample|gather|bvh)")),
    ("hazard/vmem-sgpr-war", "gfx10-?1", "llc takes a load to LDS for a VALU instruction",
     lambda case: any(holds(".* lds", path) for path in case.paths)),
    ("hazard/expert-valu-memory", GFX12_UP, "llc lets a load overwrite a VALU's source",
     overwrites_a_source),
    ("hazard/expert-memory-source", GFX12_UP, "llc lets a wait on any counter stand for vm_vsrc",
     lambda case: holds("s_wait_(load|store|ds|sample|bvh)cnt", case.waits)),
    ("hazard/mfma", GFX950, "llc looks back 19 wait states for an MFMA",
     lambda case: case.distance == LONGEST_HAZARD - 1),
    ("hazard/mfma", "gfx9-4", "llc pads gfx9-4-generic for gfx942 alone", is_clean_on_gfx942),
    ("hazard/mfma", MATRIX, "llc goes by one MFMA where several write the register",
     lambda case: any(each.matches("v_s?mfma") and each is not case.cause
                      and each.operands[0] & case.user.named
                      for each in case.user.recent(LONGEST_HAZARD))),
    ("hazard/", BEFORE_GFX10, "llc counts a branch that the path skips", skips_a_branch),
    ("hazard/", "gfx([6-9]|125)", "llc's backward search enters a block once", has_a_detour),
    ("state/lost-across-call", "gfx[6-8]", "llc sets M0 once, although a call may change it",
     lambda case: case.cause.matches("s_swappc") and case.user.matches("ds_")),
    ("flow/empty-exec", ALL, "llc copies or spills a VGPR above a waterfall's restore of EXEC",
     lambda case: case.cause.matches("s_cbranch_exec")
     and holds("s_xor.* exec", case.cause.recent(4))
     and (case.user.matches("v_(dual_)?mov|v_accvgpr") or "Folded" in case.user.comment)),
    # No fault of llc's, but a limit that docs/waits.md states.
    ("wait/indexed-register", ALL, "assembly does not show where an indexed array ends",
     loads_past_the_array),
]


def explain_finding(target: Target, checker: Checker, finding: Finding) -> str | None:
    for function in checker.functions:
        by_line = {each.line: each for each in function}
        if finding.line in by_line and finding.cause in by_line:
            case = Case(checker, finding, function, by_line[finding.cause], by_line[finding.line])
            for rule, processors, cause, fits in FAULTS:
                if re.match(rule, finding.rule) and target.is_in(processors) and fits(case):
                    return cause
    return None
