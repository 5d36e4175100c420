"""Findings on llc's own output, each with a cause that docs/llvm-faults.md describes. A test reads
the code, so that the same rule in another situation stays unexplained."""
import re
from collections.abc import Callable
from dataclasses import dataclass

from differ.assembly import LONGEST_HAZARD, Function, Instruction, holds
from differ.checker import Checker, Finding
from differ.mutants import VECTOR
from differ.targets import (ALL, BEFORE_GFX10, GFX10, GFX11, GFX12, GFX12_UP, GFX90A_UP, GFX125,
                            GFX942_UP, GFX950, MATRIX, Target)

LONGEST_INDEXED_ARRAY = 16  # In operations.py.
CLAUSE_WINDOW = 5
WIDE_SCOPE = "scope:SCOPE_(DEV|SYS)"
F32_MFMA = r"v_mfma_f32_\w+_f32 "
IDLE_AT_FIRST = "llc drops a wait in a loop that the first iteration does not need"
FROM_GFX8 = "llc pads only from gfx8 on, where ACO does from gfx6 on"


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
    def clause(self) -> Function:
        """From the cause, an `s_clause`, to the user."""
        return [each for each in self.function if self.cause.line < each.line <= self.user.line]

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


def is_clean_on(case: Case, processor: str, other: str) -> bool:
    return not any(each.line == case.user.line and each.rule.startswith("hazard/")
                   and not explain_finding(Target(other), case.checker, each)
                   for each in case.checker.findings_as(processor, other))


def goes_without(case: Case, wait: str) -> bool:
    """Whether some way from the cause to the user, however long, has no such wait. A caller's
    access is pending from the function's start."""
    start = case.function[0] if case.cause is case.user else case.cause
    seen: set[Instruction] = set()
    edge = {case.user}
    while edge and start not in seen:
        edge = {before for each in edge for before in each.predecessors
                if not before.matches(wait)} - seen
        seen |= edge
    return start in seen


def is_in_loop(case: Case, instruction: Instruction) -> bool:
    return instruction in instruction.recent(len(case.function))


def follows_waterfall(case: Case) -> bool:
    return case.cause.matches("s_cbranch_exec") and holds("s_xor.* exec", case.cause.recent(4))


def vanishes_without_idle_tests(case: Case) -> bool:
    """llc starts an arm with a test of EXEC that nothing has changed, and that never skips it."""
    changes = {each.line: "" for each in case.function if each.matches("s_cbranch_execz")
               and not holds(".*(exec|v_cmpx)", each.recent(4))}
    return bool(changes) and case.finding not in case.checker.run(changes)


def overwrites_other_half(pair: Instruction) -> bool:
    first, second = pair.halves
    return any(first.operands[0] & source for source in second.operands[1:])


def overwrites_own_scalar(case: Case) -> bool:
    """A compare's mask is its first operand, and a carry the second."""
    operands, mask = case.user.operands, 0 if case.user.matches("v_cmp") else 1
    if case.user.matches("v_cmpx"):
        return "exec" in case.user.text
    return any(operands[mask] & source for source in operands[mask + 1:])


def accumulates(case: Case, whole: bool) -> bool:
    """Whether the user's C is the cause's result, or else overlaps it."""
    result = case.cause.operands[0]
    accumulator = case.user.operands[0 if case.user.matches("v_smfmac") else 3]
    return bool(result & accumulator) and (result == accumulator) == whole


def overwrites_accumulator(case: Case) -> bool:
    accumulator = case.cause.operands[3]
    return any(each.operands[0] & accumulator for each in case.user.halves or [case.user])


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
    ("memory/unawaited-invalidate", GFX125, "llc does not wait for an invalidate",
     lambda case: case.cause.matches(f"global_inv {WIDE_SCOPE}")
     and goes_without(case, r"s_wait_loadcnt\w* 0x0$")),
    ("memory/early-write-back", GFX125, "llc does not wait for stores before a write-back",
     lambda case: case.user.matches(f"global_wb {WIDE_SCOPE}")
     and goes_without(case, r"s_wait_storecnt\w* 0x0$")),
    ("wait/atomic-replay", GFX125, IDLE_AT_FIRST,
     lambda case: is_in_loop(case, case.user) and goes_without(case, "s_wait_xcnt 0x0")),
    ("wait/system-scope-store", GFX12, IDLE_AT_FIRST,
     lambda case: is_in_loop(case, case.user) and is_in_loop(case, case.cause)),
    ("wait/atomic-replay", GFX125, "llc counts on an atomic to await what it overwrites",
     lambda case: case.user.matches(".*_RETURN")
     and bool(case.user.operands[0] & case.cause.named)),
    ("hazard/wmma-srcc-war", GFX125, "llc lets a VALU instruction overwrite a WMMA's C",
     overwrites_accumulator),
    ("hazard/double-coexec-wmma", GFX125, "llc lets a WMMA follow an f64 instruction",
     lambda case: case.cause.matches(r"v_\w+_f64") and bool(case.cause.named & case.user.named)),
    ("hazard/vopd-x-overwrites-y", GFX12_UP, "llc lets a VOPD pair overwrite its own source",
     lambda case: overwrites_other_half(case.user)),
    ("hazard/wave64-sgpr-overwrite", "gfx1.*64$", "llc lets a wave64 overwrite its own scalar",
     overwrites_own_scalar),
    ("hazard/clause-mixed", "gfx10-?3", "llc puts loads and atomics in one clause",
     lambda case: case.cause.matches("s_clause") and holds(f"({VECTOR})_atomic", case.clause)
     and holds(f"({VECTOR})_(load|sample|gather|bvh)", case.clause)),
    ("hazard/gfx6-valu-sgpr-vmem", "gfx[67]", FROM_GFX8,
     lambda case: case.cause.matches("v_") and case.user.matches(VECTOR) and case.distance < 5),
    ("hazard/gfx6-m0-sendmsg", "gfx[67]", FROM_GFX8,
     lambda case: case.cause.matches(r"s_\w+ m0") and not case.distance),
    ("hazard/interp-readlane", "gfx6", "llc lets a lane read follow an interpolation",
     lambda case: case.cause.matches("v_interp") and not case.distance),
    ("hazard/mfma-srcc-unforwarded", MATRIX,
     "llc takes an accumulator to be forwarded between any MFMAs",
     lambda case: accumulates(case, whole=True) and case.cause.mnemonic != case.user.mnemonic),
    ("hazard/mfma-srcc-overlap", "gfx9(42|-4)", "llc lets an XDL MFMA's C overlap an f32 result",
     lambda case: accumulates(case, whole=False) and case.cause.matches(F32_MFMA)
     and not case.user.matches(f"{F32_MFMA}|v_mfma_f64")),
    ("hazard/mfma-srcc-long-war", "gfx90a", "llc guards an MFMA's C for 4 wait states too few",
     lambda case: overwrites_accumulator(case)
     and case.distance in (*range(7, 11), *range(15, 19))),
    ("hazard/mfma-result-waw", GFX950, "llc leaves 11 wait states after the long f64 MFMA",
     lambda case: case.cause.matches("v_mfma_f64_16x16") and case.distance >= 11),
    ("hazard/dst-sel-forwarding", GFX942_UP, "llc does not always pad after `v_fma_mixhi_f16`",
     lambda case: case.cause.matches("v_fma_mixhi") and not case.distance),
    ("hazard/dot-result-(read|waw)", GFX90A_UP, "llc lets an MFMA directly follow a dot product",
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
    ("hazard/mfma", "gfx9-4", "llc pads gfx9-4-generic for gfx942 alone",
     lambda case: is_clean_on(case, "gfx9-4-generic", "gfx942")),
    ("hazard/wmma-coexec", "gfx1251", "llc pads gfx1251 as gfx1250",
     lambda case: is_clean_on(case, "gfx1251", "gfx1250")),
    ("hazard/mfma", MATRIX, "llc goes by one MFMA where several write the register",
     lambda case: any(each.matches("v_s?mfma") and each is not case.cause
                      and each.operands[0] & case.user.named
                      for each in case.user.recent(LONGEST_HAZARD))),
    ("hazard/", BEFORE_GFX10, "llc counts a branch that the path skips", skips_a_branch),
    ("hazard/", "gfx([6-9]|125)", "llc's backward search enters a block once", has_a_detour),
    ("state/lost-across-call", "gfx[6-8]", "llc sets M0 once, although a call may change it",
     lambda case: case.cause.matches("s_swappc") and case.user.matches("ds_")),
    ("flow/empty-exec", ALL, "llc copies or spills a VGPR above a waterfall's restore of EXEC",
     lambda case: follows_waterfall(case)
     and (case.user.matches("v_(dual_)?mov|v_accvgpr") or "Folded" in case.user.comment)),
    ("flow/empty-exec", ALL, "GlobalISel computes above a waterfall's restore of EXEC",
     lambda case: follows_waterfall(case) and "-global-isel" in case.checker.lines[0]),
    ("flow/mask-after-divergent-loop", ALL, "llc keeps a carry from inside a divergent loop",
     lambda case: case.cause.matches("v_add") and case.user.matches("v_add(c|_co_ci)")
     and is_in_loop(case, case.cause)),
    ("hazard/nsa-exec", GFX10, "llc lets a long NSA instruction follow a write to EXEC",
     lambda case: case.cause.matches(r"s_\w+( exec|_saveexec)") and not case.distance),
    ("hazard/clause-member", "gfx10-?1", "llc's hazard pass puts waits inside a clause",
     lambda case: case.user.matches("s_waitcnt_(depctr|vscnt)")),
    # Only a strict check reports these two, and llc's code is sound.
    ("hazard/branch-offset-3f", "gfx10-?1", "the assembler has yet to pad the branch",
     lambda case: case.user.matches(r"s_c?branch\w* \.LBB")),
    ("hazard/mad64-overlap", GFX11, "llc leaves the high half of an addend undefined",
     lambda case: bool(case.finding.dispute)
     and len(case.user.operands[0] & case.user.operands[4]) == 1),
    # No faults of llc's, but limits of wavelint's.
    ("state/unset-register", ALL, "an undefined value is used on a path that cannot run",
     vanishes_without_idle_tests),
    ("wait/indexed-register", ALL, "assembly does not show where an indexed array ends",
     loads_past_the_array),
]


def explain_finding(target: Target, checker: Checker, finding: Finding) -> str | None:
    if finding.is_anothers_demand:
        return "only a strict check reports it, on the word of a source other than LLVM 22"
    for function in checker.functions:
        if not function[0].line <= finding.line <= function[-1].line:
            continue
        by_line = {each.line: each for each in function}
        if finding.line in by_line and finding.cause in by_line:
            case = Case(checker, finding, function, by_line[finding.cause], by_line[finding.line])
            for rule, processors, cause, fits in FAULTS:
                if re.match(rule, finding.rule) and target.is_in(processors) and fits(case):
                    return cause
    return None
