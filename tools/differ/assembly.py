"""As much of llc's output as mutants and excuses need. It shares nothing with wavelint's reader."""
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache

LONGEST_HAZARD = 20  # In wait states.
NOT_FALLEN_THROUGH = "s_(branch|endpgm|set_?pc)"


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Quicker than the cache in `re`, which shows over millions of lines."""
    return re.compile(pattern)


def registers(operands: str) -> set[str]:
    operands = re.sub(r"\bvcc(_lo|_hi)?", "s[106:107]", operands)
    found = re.findall(r"\b([vsa])(?:(\d+)\b|\[(\d+):(\d+)\])", operands)
    return {f"{file}{number}" for file, single, first, last in found
            for number in range(int(single or first), int(single or last) + 1)}


@dataclass(eq=False)
class Instruction:
    line: int  # From 1, as in a finding.
    text: str
    comment: str
    predecessors: list["Instruction"] = field(default_factory=list, repr=False)

    def matches(self, pattern: str) -> bool:
        return bool(compiled(pattern).match(self.text))

    @property
    def mnemonic(self) -> str:
        return self.text.split()[0]

    @property
    def operands(self) -> list[set[str]]:
        return [registers(each) for each in self.text.split(",")]

    @property
    def halves(self) -> list["Instruction"]:
        """Of a VOPD pair; otherwise none."""
        texts = self.text.split(" :: ") if self.matches("v_dual") else []
        return [Instruction(self.line, each, self.comment) for each in texts]

    @property
    def named(self) -> set[str]:
        return registers(self.text)

    @property
    def wait_states(self) -> int:
        return int(self.text.split()[1]) + 1 if self.matches("s_nop") else 1

    def paths_back(self, length: int) -> Iterator[list["Instruction"]]:
        """Each run of at most that many instructions, nops aside, that can lead here."""
        for before in self.predecessors if length else []:
            yield [before]
            for path in before.paths_back(length - (not before.matches("[sv]_nop"))):
                yield [*path, before]

    def recent(self, length: int) -> set["Instruction"]:
        """The instructions on those paths."""
        found: set[Instruction] = set()
        edge = {self}
        for _ in range(length):
            edge = {before for each in edge for before in each.predecessors} - found
            found |= edge
        return found


Function = list[Instruction]


def holds(pattern: str, code: Iterable[Instruction]) -> bool:
    return any(each.matches(pattern) for each in code)


def link(function: Function, labels: dict[str, int]) -> None:
    for before, after in zip(function, function[1:]):
        if not before.matches(NOT_FALLEN_THROUGH):
            after.predecessors.append(before)
    for branch in function:
        if branch.matches("s_c?branch") and labels[branch.text.split()[-1]] < len(function):
            function[labels[branch.text.split()[-1]]].predecessors.append(branch)


def functions_of(lines: list[str]) -> list[Function]:
    functions: list[Function] = []
    labels: dict[str, int] = {}
    for number, line in enumerate(lines, 1):
        if line[:1] == "\t" and line[1:2].islower():
            text, _, comment = line.partition(";")
            # A comment after a VGPR gives its number with the bank.
            if "/*" in text:
                text = re.sub(r"v[\[\d:\]]+(\.[lh])? /\*(.*?)\*/", r"\2", text)
            functions[-1].append(Instruction(number, text.strip(), comment))
        elif line.startswith("\t.type") and line.endswith(",@function"):
            functions.append([])
        elif line.startswith(".LBB"):
            labels[line.partition(":")[0]] = len(functions[-1])
    for function in functions:
        link(function, labels)
    return [function for function in functions if function]
