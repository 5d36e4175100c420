"""Mutants that draw no finding because llc wrote more than is needed, each with a cause that
docs/llvm-faults.md describes. Where it can be done, the code is changed to what llc took it for,
and wavelint must then report the mutant after all."""
import re
from collections.abc import Callable
from dataclasses import dataclass

from differ.assembly import LONGEST_HAZARD, Instruction, holds
from differ.checker import Checker
from differ.mutants import SPACER, SPACING, VECTOR, Mutant
from differ.targets import ALL, BEFORE_GFX10, GFX11, GFX90A_UP, GFX125, GFX942_UP, Target

Changes = dict[int, str]
LOOP_HEAD = "llc pads a loop's head before it has padded the rest of the loop"
WIDEST_TUPLE = 16
VCC = {"s106": "vcc_lo", "s107": "vcc_hi"}


@dataclass
class Case:
    checker: Checker
    mutant: Mutant

    @property
    def user(self) -> Instruction:
        return next((each for each in self.mutant.function
                     if each.line > self.mutant.at.line and not each.matches(SPACER)),
                    self.mutant.function[-1])

    def recent(self, pattern: str, length: int = LONGEST_HAZARD) -> list[Instruction]:
        return [each for each in self.mutant.at.recent(length) if each.matches(pattern)]

    def is_caught_with(self, changes: Changes) -> bool:
        """Findings elsewhere are allowed, or wavelint would go on as if they were fixed."""
        own = range(self.mutant.function[0].line, self.mutant.function[-1].line + 1)
        changes = changes and self.mutant.lines | changes
        allowed: set[tuple[int, str]] = set()
        while changes:
            comments = {line: f"{changes.get(line, self.checker.lines[line - 1])} ; wavelint: "
                              f"allow {', '.join(rule for at, rule in allowed if at == line)}"
                        for line, _ in allowed}
            found = {(each.line, each.rule) for each in
                     self.checker.check(changes | comments)
                     if re.match(self.mutant.family, each.rule)}
            if any(self.mutant.at.line <= line <= self.user.line for line, _ in found):
                return True
            if not (fresh := {each for each in found - allowed if each[0] in own}):
                break
            allowed |= fresh
        return False


def without_later_spacing(case: Case) -> Changes:
    before = case.mutant.at.recent(len(case.mutant.function))
    later = {each.line: "" for each in before
             if each.line > case.user.line and each.matches(f"s_nop|{SPACING}")}
    return later and later | without_calls(case)


def without_calls(case: Case) -> Changes:
    return {each.line: "s_nop 0" for each in case.recent("s_swap_?pc")}


def without_wait_before(case: Case) -> Changes:
    return {each.line: "" for each in case.recent("s_waitcnt_depctr", 1)}


def without_twin(case: Case) -> Changes:
    at = case.mutant.at
    return {each.line: "" for each in case.mutant.function
            if each.text == at.text and abs(each.line - at.line) == 1}


def without_own_waits(case: Case) -> Changes:
    return {each.line: re.sub("vdst:0", "vdst:15", each.text) for each in case.recent(".*vdst:0")}


def without_flags(case: Case) -> Changes:
    """A flag that is a constant on some path can close the way to the hazard."""
    return {each.line: f"{flag[1]} {'ttmp0' if flag[2] == '32' else 'ttmp[0:1]'}"
            for each in case.mutant.function
            if (flag := re.fullmatch(r"(s_mov_b(32|64) \S+) (0|-?1)", each.text))}


def without_exec_tests(case: Case) -> Changes:
    """llc also ends a uniform arm with a test of EXEC that always goes one way."""
    return {each.line: each.text.replace("exec", "vcc") for each in case.mutant.function
            if each.matches("s_cbranch_exec")}


def without_zeros(case: Case) -> Changes:
    """A register less itself can decide a branch, and llc does not always fold that."""
    pattern = r"v_(?:sub|xor)\w* (v\d+), (?:vcc\w*, )?(v\d+), \2"
    return {each.line: f"v_mov_b32 {zero[1]}, {zero[2]}" for each in case.mutant.function
            if (zero := re.fullmatch(pattern, each.text))}


def with_readers(case: Case) -> list[Changes]:
    """In place of the wait, each of a register that the instruction before it may have written."""
    written = {name for each in case.recent("", 1) for operand in each.operands[:2]
               for name in operand if name[0] == "s"}
    return [{case.mutant.at.line: f"v_mov_b32 v0, {VCC.get(name, name)}"} for name in written]


def above(operand: set[str]) -> set[str]:
    """The first part of a tuple's spill or reload claims to write all of the tuple."""
    return {f"{name[0]}{int(name[1:]) + n}" for name in operand for n in range(WIDEST_TUPLE)}


def follows_lane_spill(case: Case) -> bool:
    return any(above(each.operands[1] if each.matches("v_writelane") else each.operands[0])
               & case.user.named for each in case.recent("v_(read|write)lane.*, \\d+$", 5))


def follows_agpr_spill(case: Case) -> bool:
    return any("Reload Reuse" in each.comment and above(each.operands[0] | each.operands[1])
               & case.user.named for each in case.recent("v_accvgpr", 3))


def parts_spills(case: Case) -> bool:
    return all(each.matches(VECTOR) for each in (case.user, *case.recent("", 1))) and any(
        "Folded" in each.comment for each in case.recent(VECTOR, 1))


def follows_unlike_mfmas(case: Case, sharing: bool) -> bool:
    mfmas = case.recent("v_s?mfma")
    if not any(each.named & case.user.named for each in mfmas):
        return False
    return len({each.text.split()[0] for each in mfmas
                if each.named & case.user.named or not sharing}) > 1


def accumulates_among_others(case: Case) -> bool:
    """The search for the MFMA that wrote an operand keeps the last one that it saw on any path."""
    results = {frozenset(each.operands[0]) for each in case.recent("v_s?mfma")}
    return (case.user.matches("v_s?mfma") and len(results) > 1
            and any(result & case.user.named for result in results))


def is_repeated_on_the_way_back(case: Case) -> bool:
    """Allowing the later finding would end such a hazard, so the code cannot be changed to tell."""
    return any(each.text == case.mutant.at.text and each.line > case.user.line
               for each in case.recent(""))


def follows_a_later_cmpx(case: Case) -> bool:
    """Likewise for `hazard/valu-exec-vmem`, which as a warning is given once."""
    return case.user.matches(VECTOR) and all(
        any(each.line > case.user.line for each in case.recent(pattern, 6))
        for pattern in ("v_cmpx", "s_nop"))


# The mutated instruction, processors, cause and test.
EXCESSES: list[tuple[str, str, str, Callable[[Case], bool]]] = [
    ("s_nop 0", GFX942_UP, "llc takes `op_sel_hi` for a write to half a register",
     lambda case: any(each.operands[0] & case.user.named
                      for each in case.recent("v_pk_|v_fma_mix_f32|v_dot", 1))),
    ("s_nop", BEFORE_GFX10, "llc pads for registers that a spill only claims to touch",
     lambda case: follows_lane_spill(case) or follows_agpr_spill(case) or parts_spills(case)),
    ("s_nop 0", "gfx9", "llc ends a clause at a 16-bit load, which it takes to read its result",
     lambda case: bool(case.recent(VECTOR, 1)) and case.user.matches(VECTOR)
     and holds(".*_d16", [case.user, *case.recent(VECTOR, 1)])),
    ("s_nop", "gfx908", "llc pads between two writes to an AGPR",
     lambda case: case.user.matches("v_accvgpr_write") and any(
         each.operands[0] == case.user.operands[0] for each in case.recent("v_accvgpr_write", 3))),
    ("s_waitcnt_depctr.*(sdst|vcc)", f"{GFX11}.*64$",
     "llc waits after a lane mask is overwritten, whether or not it is read",
     lambda case: any(case.is_caught_with(reader)
                      or case.is_caught_with(reader | without_flags(case))
                      for reader in with_readers(case))),
    (f"s_nop|{SPACING}", ALL, "llc counts a whole call as one wait state",
     lambda case: case.is_caught_with(without_calls(case))),
    (f"s_nop|{SPACING}", ALL, LOOP_HEAD,
     lambda case: case.is_caught_with(without_later_spacing(case))),
    ("s_waitcnt_depctr", "gfx(10-?1|11)", LOOP_HEAD, is_repeated_on_the_way_back),
    ("s_nop 0", "gfx10-?1", "llc ends a clause that its own ALU wait has just ended",
     lambda case: case.is_caught_with(without_wait_before(case))),
    ("s_nop", "gfx[89]", LOOP_HEAD, follows_a_later_cmpx),
    ("s_wait_alu", GFX125, "llc writes a wait twice between two asynchronous barrier arrivals",
     lambda case: case.is_caught_with(without_twin(case))),
    ("s_waitcnt_depctr.*va_vdst", GFX11, "llc overlooks the wait in an LDS direct load",
     lambda case: case.is_caught_with(without_own_waits(case))),
    ("", ALL, "llc guards a path that cannot run",
     lambda case: case.is_caught_with(without_flags(case) | without_exec_tests(case)
                                      | without_zeros(case))),
    ("s_nop", "gfx908", "llc pads for the longest MFMA nearby",
     lambda case: follows_unlike_mfmas(case, sharing=False)),
    ("s_nop", GFX90A_UP, "llc pairs the distance of one MFMA with the length of another",
     lambda case: follows_unlike_mfmas(case, sharing=True) or accumulates_among_others(case)),
]


def explain_silence(target: Target, checker: Checker, mutant: Mutant) -> str | None:
    for instruction, processors, cause, fits in EXCESSES:
        if mutant.at.matches(instruction) and target.is_in(processors):
            if fits(Case(checker, mutant)):
                return cause
    return None
