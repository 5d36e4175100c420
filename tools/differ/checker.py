"""Runs wavelint on one file of llc's output, with some lines changed."""
import json
import subprocess
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from differ.assembly import functions_of
from differ.mutants import Mutant


@dataclass
class Finding:
    rule: str
    message: str
    line: int
    cause: int  # A line.


class Checker:
    def __init__(self, binary: Path, assembly: str) -> None:
        self.binary = binary
        self.lines = assembly.split("\n")
        self.functions = functions_of(self.lines)

    def check(self, changes: dict[int, str]) -> list[Finding]:
        text = "\n".join(changes.get(*each) for each in enumerate(self.lines, 1))
        run = subprocess.run([self.binary, "check", "--server=", "--no-config", "--format=jsonl",
                              "--strict", "-j1", "-"], input=text, capture_output=True, text=True)
        if run.returncode not in (0, 1, 2) or (run.returncode and not run.stdout):
            raise RuntimeError(f"wavelint failed on the output of {self.lines[0]}: {run.stderr}")
        # The random programs do race and skip barriers, which is no fault of llc's.
        return [Finding(each["rule"], each["message"], each.get("line", 1),
                        [*each["related"], each][0].get("line", 1))
                for each in map(json.loads, run.stdout.splitlines())
                if not each["rule"].startswith(("race/", "flow/mismatched-barrier"))]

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
