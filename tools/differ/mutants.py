"""Changes to compiled code that must draw a finding. Nothing here asks wavelint what is needed."""
import re
from collections.abc import Iterator
from dataclasses import dataclass

# What names a load's counter in a wait. A flat load may use either of two.
LOADS = [
    (re.compile(r"(global|scratch|t?buffer|image)_(load|sample|gather)|"
                r"(global|buffer|image)_atomic.*(glc|sc0|_RETURN)"), "vmcnt|loadcnt|samplecnt"),
    (re.compile(r"flat_load|flat_atomic.*(glc|sc0|_RETURN)"), "vmcnt|loadcnt|lgkmcnt|dscnt"),
    (re.compile(r"ds_(read|load|swizzle|bpermute|append|\w+_rtn)"), "lgkmcnt|dscnt"),
    (re.compile(r"s_(load|buffer_load|memtime|memrealtime|sendmsg_rtn)"), "lgkmcnt|kmcnt"),
]
WAIT = re.compile(r"s_waitcnt |s_wait_(load|sample|ds|km|store)cnt")
SPACER = re.compile(r"s_(nop|delay_alu|wait|clause)|v_nop")
NOT_FALLEN_THROUGH = re.compile(r"s_(branch|endpgm|set_?pc|swap_?pc|add_pc|set_vgpr_msb)")
FEWER_THAN_ANY_COUNTER = 14


@dataclass
class Mutant:
    family: str
    lines: dict[int, str]  # Replacements, by index.
    user: int | None  # Where the finding belongs, if that is known.


def registers(operands: str) -> set[str]:
    found = re.findall(r"\b([vsa])(?:(\d+)\b|\[(\d+):(\d+)\])", operands)
    return {f"{file}{number}" for file, single, first, last in found
            for number in range(int(single or first), int(single or last) + 1)}


def first_operand(text: str) -> set[str]:
    return registers(text.partition(" ")[2].partition(",")[0])


def reads_pending_result(before: list[str], user: str) -> bool:
    """Whether `user` reads what a load in `before` wrote, with no wait for it in between."""
    read = registers(user.partition(",")[2].partition("::")[0])
    waits = ""
    for text in reversed(before[-FEWER_THAN_ANY_COUNTER:]):
        if NOT_FALLEN_THROUGH.match(text):
            return False
        waits += text if text.startswith("s_wait") else ""
        for load, counters in LOADS:
            if load.match(text) and "d16" not in text and not re.search(counters, waits):
                if read & first_operand(text):
                    return True
    return False


def without_needed_waits(code: list[tuple[int, str]]) -> Iterator[Mutant]:
    texts = [text for _, text in code]
    start = 0
    for end, (line, text) in enumerate(code):
        if SPACER.match(text):
            continue
        waits = {at: "" for at, each in code[start:end] if WAIT.match(each)}
        before = texts[max(0, start - FEWER_THAN_ANY_COUNTER):start]
        if waits and reads_pending_result(before, text):
            yield Mutant("wait", waits, line)
        start = end + 1


def with_shorter_nops(code: list[tuple[int, str]]) -> Iterator[Mutant]:
    for line, text in code:
        if nop := re.match(r"s_nop (\d+)|v_nop", text):
            count = int(nop[1] or 0)
            yield Mutant("hazard", {line: f"s_nop {count - 1}" if count else ""}, None)


def mutants(lines: list[str], function: range) -> list[Mutant]:
    code = [(at, lines[at].partition(";")[0].strip()) for at in function
            if re.match(r"\t[a-z]", lines[at])]
    return [*without_needed_waits(code), *with_shorter_nops(code)]
