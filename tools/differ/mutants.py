"""Changes to compiled code that must draw a finding. Nothing here asks wavelint what is needed."""
import re
from collections.abc import Iterator
from dataclasses import dataclass

from differ.assembly import Function, Instruction, holds, registers
from differ.targets import ALL, GFX125, Target

VECTOR = "global|scratch|flat|t?buffer|image"
# A load, what names its counter in a wait, and what else may count there. A flat load has two.
LOADS = [
    (f"({VECTOR})_(load|sample|gather|atomic.*(glc|sc0|_RETURN))",
     "vmcnt|loadcnt|samplecnt", VECTOR),
    (r"ds_(read|load|swizzle|bpermute|append|\w+_rtn)", "lgkmcnt|dscnt", "ds|flat|s_"),
    ("s_(load|buffer_load|memtime|memrealtime)", "lgkmcnt|kmcnt", "$"),
    ("s_sendmsg_rtn", "lgkmcnt|kmcnt", "s_|ds|flat"),
]
WAIT = "s_waitcnt |s_wait_(load|sample|ds|km|store)cnt"
SPACER = "s_(nop|delay_alu|wait|clause|set_vgpr_msb)|v_nop"
# Where the lines above need not be what ran before.
BREAK = "s_(branch|endpgm|set_?pc|swap_?pc|add_pc)"
FEWER_THAN_ANY_COUNTER = 14
# Processors, a wait, an access whose sources it guards, and those among the access's operands.
SOURCES = [
    (GFX125, "xcnt", f"({VECTOR}|s|s_buffer)_load", slice(1, None)),
    (GFX125, "xcnt", f"({VECTOR})_store", slice(None)),
    ("gfx12", "vm_vsrc", f"({VECTOR}|ds)_store", slice(None)),
    ("gfx6", "expcnt", "buffer_store", slice(1)),
    (ALL, "expcnt", "exp", slice(None)),
]
SPACING = r"v_nop|s_mov_b32 null, 0|s_waitcnt_depctr|s_wait_alu"
SETS_EXPERT_MODE = "s_setreg.*SCHED_MODE"
# In expert mode llc waits on these far more often than needed, so they are judged as waits are.
EXPERT_WAIT = "s_wait_alu.*(va_vdst|vm_vsrc)"


@dataclass
class Mutant:
    kind: str
    family: str  # A pattern for the rule.
    function: Function
    at: Instruction
    lines: dict[int, str]  # Replacements, by line.
    user: Instruction | None = None  # Where the finding belongs, if that is known.

    def is_caught_by(self, rule: str, line: int) -> bool:
        first, last = (self.user, self.user) if self.user else (self.function[0], self.function[-1])
        return bool(re.match(self.family, rule)) and first.line <= line <= last.line


def pending_result(before: Function, user: Instruction) -> tuple[str, int] | None:
    """Whether `user` reads what a load in `before` wrote, with no wait for it in between. If so,
    its counter's names and the most operations that can follow it there."""
    read = registers(user.text.partition(",")[2].partition("::")[0])
    for at, each in reversed(list(enumerate(before))):
        if each.matches(BREAK):
            break
        for load, counters, counted in LOADS:
            if (each.matches(load) and not each.matches(".*(d16| lds)") and read & each.operands[0]
                    and not holds(f"s_wait.*({counters}{'|lgkmcnt|dscnt' * each.matches('flat')})",
                                  before[at:])):
                return counters, sum(later.matches(counted) for later in before[at + 1:])
    return None


def waiting_places(function: Function) -> Iterator[tuple[Function, Function, Instruction]]:
    """The code before some waits, the waits, and the instruction that they hold back."""
    start = 0
    for end, user in enumerate(function):
        if not user.matches(SPACER):
            if waits := [each for each in function[start:end] if each.matches("s_wait")]:
                yield function[max(0, start - FEWER_THAN_ANY_COUNTER):start], waits, user
            start = end + 1


def with_weaker_waits(function: Function) -> Iterator[Mutant]:
    for before, waits, user in waiting_places(function):
        waits = [each for each in waits if each.matches(WAIT)]
        if not waits or not (pending := pending_result(before, user)):
            continue
        deleted = {each.line: "" for each in waits}
        yield Mutant("deleted wait", "wait", function, waits[0], deleted, user)
        counters, younger = pending
        if counter := re.search(counters, " ".join(each.text for each in waits)):
            weaker = (f"s_waitcnt {counter[0]}({younger + 1})" if waits[0].matches("s_waitcnt")
                      else f"s_wait_{counter[0]} {younger + 1}")
            yield Mutant("weakened wait", "wait", function, waits[0],
                         deleted | {waits[0].line: weaker}, user)


def without_source_waits(function: Function, target: Target) -> Iterator[Mutant]:
    """Only where the two instructions are neighbours, since much else can stand in for a wait."""
    expert = holds(SETS_EXPERT_MODE, function)
    guarded = [row[1:] for row in SOURCES if target.is_in(row[0])]
    for before, waits, user in waiting_places(function):
        if not before:
            continue
        last, deleted = before[-1], {each.line: "" for each in waits}
        overwritten = user.operands[0] if user.matches("v_|s_(mov|add|lshl)") else set()
        if any(last.matches(access) and holds(f".*{wait}", waits)
               and any(overwritten & source for source in last.operands[sources])
               for wait, access, sources in guarded):
            yield Mutant("deleted wait for a source", "wait|hazard", function, waits[0], deleted,
                         user)
        elif (expert and holds(EXPERT_WAIT, waits) and last.matches("v_(mov|add)")
              and user.matches(f"{VECTOR}|ds_(load|store)") and last.operands[0] & user.named):
            yield Mutant("deleted wait for a VALU", "hazard", function, waits[0], deleted, user)


def with_less_spacing(function: Function) -> Iterator[Mutant]:
    expert = holds(SETS_EXPERT_MODE, function)
    for each in function:
        if each.matches("s_nop"):
            shorter = f"s_nop {each.wait_states - 2}" if each.wait_states > 1 else ""
            yield Mutant("shortened nop", "hazard", function, each, {each.line: shorter})
        elif each.matches(SPACING) and not (expert and each.matches(EXPERT_WAIT)):
            yield Mutant("deleted spacing", "hazard", function, each, {each.line: ""})


def mutants_of(function: Function, target: Target) -> list[Mutant]:
    return [*with_weaker_waits(function), *without_source_waits(function, target),
            *with_less_spacing(function)]
