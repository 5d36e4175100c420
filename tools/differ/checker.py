"""Runs wavelint on one file of llc's output, with some lines changed."""
import json
import re
import subprocess
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from pathlib import Path

from differ.assembly import functions_of
from differ.mutants import Mutant

# The random programs do race and skip barriers, which is no fault of llc's.
BROKEN_BY_ANY = ("race/", "flow/mismatched-barrier")
# Random MIR also takes over what llc's earlier passes would see to.
BROKEN_BY_MIR = (
    "state/",  # It reads registers that nothing has set.
    "hazard/export-order", "hazard/export-not-done",  # It exports to one target, at random.
    "hazard/result-overlaps-source",  # It gives a WMMA one register as input and result.
    "hazard/nsa-size",  # Only so long a list of addresses has `hazard/nsa-vmem`.
    "hazard/few-launch-sgprs",  # Instruction selection pads the user SGPRs.
    "wait/atomic-replay",  # The memory legalizer writes that wait.
)
STRICT_NOTE = ", so only `--strict` reports it"


@dataclass(frozen=True)
class Finding:
    rule: str
    message: str
    line: int
    cause: int  # A line.
    is_error: bool
    dispute: str  # Why only a strict check reports it, if that is so.

    @property
    def is_anothers_demand(self) -> bool:
        """Whether it is strict only, and LLVM 22 is not among those who demand it. A note names
        them before its first "but", "although" or semicolon."""
        claim = re.split(r";|\bbut\b|\balthough\b|except", self.dispute)[0]
        is_later = bool(re.search(r"after (release |version )?22|later LLVM", claim))
        return bool(claim) and (is_later or "LLVM" not in claim)

    @property
    def hides_others(self) -> bool:
        """wavelint goes on as if an error were fixed, and that fix can stand in for a nop. A
        warning is given once for its cause. A fault of one instruction does neither."""
        return self.cause != self.line and (self.is_error or not self.is_anothers_demand)


def findings_in(jsonl: str) -> list[Finding]:
    return [Finding(each["rule"], each["message"], each.get("line", 1),
                    [*each["related"], each][0].get("line", 1), each["severity"] == "error",
                    "".join(note for note in each.get("notes", []) if note.endswith(STRICT_NOTE)))
            for each in map(json.loads, jsonl.splitlines())]


class Checker:
    def __init__(self, binary: Path, assembly: str, is_mir: bool) -> None:
        self.binary = binary
        self.ignored = BROKEN_BY_ANY + (BROKEN_BY_MIR if is_mir else ())
        self.lines = assembly.split("\n")
        self.functions = functions_of(self.lines)
        self.retargeted: dict[str, list[Finding]] = {}

    def run(self, changes: dict[int, str]) -> list[Finding]:
        text = "\n".join(changes.get(*each) for each in enumerate(self.lines, 1))
        run = subprocess.run([self.binary, "check", "--server=", "--no-config", "--format=jsonl",
                              "--strict", "-j1", "-"], input=text, capture_output=True, text=True)
        if run.returncode not in (0, 1, 2) or (run.returncode and not run.stdout):
            raise RuntimeError(f"wavelint failed on the output of {self.lines[0]}: {run.stderr}")
        return [each for each in findings_in(run.stdout) if not each.rule.startswith(self.ignored)]

    @cached_property
    def findings(self) -> list[Finding]:
        """On the output as it is."""
        return self.run({})

    def findings_as(self, processor: str, other: str) -> list[Finding]:
        """On the same code for another processor."""
        if other not in self.retargeted:
            self.retargeted[other] = self.run({number: line.replace(processor, other)
                                               for number, line in enumerate(self.lines, 1)
                                               if processor in line})
        return self.retargeted[other]

    def check(self, changes: dict[int, str]) -> list[Finding]:
        """What the changes bring about, of what LLVM 22 means to prevent."""
        known = {(each.rule, each.line) for each in self.findings}
        return [each for each in self.run(changes)
                if (each.rule, each.line) not in known and not each.is_anothers_demand]

    def catch(self, mutants: list[Mutant]) -> list[str | None]:
        """The rule that reports each. Functions are checked apart, so each can hold one at once."""
        by_function: dict[int, list[int]] = {}
        for number, mutant in enumerate(mutants):
            by_function.setdefault(mutant.function[0].line, []).append(number)
        rules: list[str | None] = [None] * len(mutants)
        for numbers in zip_longest(*by_function.values()):
            chosen = {number: mutants[number] for number in numbers if number is not None}
            found = self.check({line: text for mutant in chosen.values()
                                for line, text in mutant.lines.items()})
            for number, mutant in chosen.items():
                rules[number] = next((each.rule for each in found
                                      if mutant.is_caught_by(each.rule, each.line)), None)
        return rules
