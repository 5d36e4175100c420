"""Runs programs for their cost, and prints each comparison as a row of a table."""
import os
import subprocess
import sys
import time
from collections.abc import Container, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryFile

Command = Sequence[str | Path]

HEADER = "| Work | wavelint | Beside it | Result | Target |\n|---|---|---|---|---|"


@dataclass
class Cost:
    cpu: float
    elapsed: float
    mebibytes: float


@dataclass
class Row:
    work: str
    ours: str
    peer: str
    result: str
    target: str
    met: bool

    def __str__(self) -> str:
        target = self.target if self.met else f"**{self.target}: missed**"
        return f"| {self.work} | {self.ours} | {self.peer} | {self.result} | {target} |"


@dataclass
class Bench:
    binary: Path
    cache: Path
    library: Path
    folder: Path
    runs: int

    def check(self, *arguments: str | Path) -> Command:
        return [self.binary, "check", "--server=", "--format", "jsonl", *arguments]

    def least(self, *commands: Command, cores: Sequence[int] = ()) -> list[Cost]:
        """The commands take turns, so that a busy spell of the machine slows them alike."""
        rounds = [[run_once(command, count) for command, count in
                   zip(commands, cores or [1] * len(commands))] for _ in range(self.runs)]
        return [Cost(min(cost.cpu for cost in costs), min(cost.elapsed for cost in costs),
                     max(cost.mebibytes for cost in costs)) for costs in zip(*rounds)]


def run_once(command: Command, cores: int = 1) -> Cost:
    """Only a run whose exit status says that it finished the work is a measurement."""
    finished: Container[int] = (0, 1) if "check" in command else (0,)
    allowed = sorted(os.sched_getaffinity(0))
    if len(allowed) < cores:
        sys.exit(f"this needs {cores} cores")
    # GNU time stands between, because a child's peak memory starts at its parent's.
    with NamedTemporaryFile("r") as peak, TemporaryFile("w+") as errors:
        start = time.perf_counter()
        child = subprocess.Popen(["time", "--quiet", "-f", "%M", "-o", peak.name, *command],
                                 stdout=subprocess.DEVNULL, stderr=errors,
                                 preexec_fn=lambda: os.sched_setaffinity(0, allowed[-cores:]))
        _, status, usage = os.wait4(child.pid, 0)
        elapsed = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode not in finished:
            errors.seek(0)
            sys.exit(f"{' '.join(map(str, command))} failed:\n{errors.read(2000)}")
        return Cost(usage.ru_utime + usage.ru_stime, elapsed, int(peak.read()) / 1024)


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def faster(work: str, ours: float, peer: float, peer_name: str, least: float) -> Row:
    return Row(work, duration(ours), f"{peer_name}: {duration(peer)}",
               f"{peer / ours:.{2 if peer < 3 * ours else 1}f}×", f"{least:g}×",
               peer >= least * ours)
