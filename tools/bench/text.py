"""Assembly text: Debian's libclc as llc prints it, beside llvm-mc assembling the same."""
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import median

import libclc
import llvm
from bench import editing
from bench.measure import Bench, Command, Row, faster, run_once

PROCESSOR = "gfx942"
SAMPLES = {PROCESSOR: 50, "gfx1100": 10, "gfx1201": 10}  # Per cent of the library.
SMALL_PERCENT = 2
EDITED_INSTRUCTIONS = 20_000
EDITS = 100
FILES = 200
FAULT = "\tglobal_load_dword v250, v[252:253], off\n\tv_mov_b32 v251, v250\n"


def assemble(path: Path, processor: str = PROCESSOR) -> Command:
    return [llvm.tool("llvm-mc"), "-triple=amdgcn-amd-amdhsa", f"-mcpu={processor}",
            "-filetype=obj", "-o", os.devnull, path]


def one_function(lines: Iterable[str]) -> Iterator[str]:
    """Chains the functions into one: where each would leave, it goes on to the next."""
    yield f'\t.amdgcn_target "amdgcn-amd-amdhsa--{PROCESSOR}"\n\t.type all,@function\nall:\n'
    number, previous = 0, ""
    for line in lines:
        jump = re.match(r"\ts_setpc_b64 (\S+)", line)
        if jump and ".Lpost_getpc" not in previous:
            if jump[1] != "s[30:31]":
                yield f"\ts_swappc_b64 s[30:31], {jump[1]}\n"
            yield f"\ts_branch .Lnext{number}\n"
        elif line.startswith("\ts_endpgm"):
            yield f"\ts_branch .Lnext{number}\n"
        elif line.startswith(".Lfunc_end"):
            yield f".Lnext{number}:\n"
            number += 1
        elif re.match(r"\t[a-z]|\.LBB|\.Lpost_getpc", line):
            yield line
        previous = line
    yield "\ts_setpc_b64 s[30:31]\n"


def first_functions(lines: Iterable[str], instructions: int) -> Iterator[str]:
    for line in lines:
        yield line
        instructions -= bool(re.match(r"\t[a-z]", line))
        if instructions <= 0 and line.startswith(".Lfunc_end"):
            return


def chained(bench: Bench, percent: int, instructions: int) -> Path:
    path = bench.folder / f"chained-{instructions}.s"
    with libclc.assembly(PROCESSOR, percent, bench.cache).open() as lines:
        path.write_text("".join(one_function(first_functions(lines, instructions))))
    return path


def speed(bench: Bench) -> Iterator[Row]:
    for processor, percent in SAMPLES.items():
        path = libclc.assembly(processor, percent, bench.cache)
        ours, peer = bench.least(bench.check(path), assemble(path, processor))
        yield faster(f"Text for {processor}, {libclc.count_instructions(path):,} instructions",
                     ours.cpu, peer.cpu, "llvm-mc", 15)


def memory(bench: Bench) -> Iterator[Row]:
    path = chained(bench, SAMPLES[PROCESSOR], 1_000_000)
    text = path.read_text()
    middle = text.index("\ts_waitcnt", len(text) // 2)
    for note, fault in (("", ""), (", and an error", FAULT)):
        path.write_text(text[:middle] + fault + text[middle:])
        ours, peer = run_once(bench.check(path)), run_once(assemble(path))
        yield Row(f"One function of {libclc.count_instructions(path):,} instructions{note}",
                  f"{ours.mebibytes:.0f} MiB", f"llvm-mc: {peer.mebibytes:.0f} MiB",
                  f"{ours.mebibytes:.0f} MiB", "128 MiB", ours.mebibytes < 128)


def start(bench: Bench) -> Iterator[Row]:
    path = bench.folder / "short.s"
    with libclc.assembly(PROCESSOR, SMALL_PERCENT, bench.cache).open() as lines:
        straight = [line for line in lines if re.match(r"\t(?!s_(c?branch|\w+pc))[a-z]", line)]
    path.write_text(f'.amdgcn_target "amdgcn-amd-amdhsa--{PROCESSOR}"\n'
                    + "".join(straight[:98]) + "\ts_endpgm\n")
    rounds = [(run_once(bench.check(path)).elapsed, run_once(assemble(path)).elapsed)
              for _ in range(10 * bench.runs)]
    ours, peer = (median(times) for times in zip(*rounds))
    yield faster("Starting and checking 100 lines", ours, peer, "llvm-mc", 1)


def cores(bench: Bench) -> Iterator[Row]:
    folder = bench.folder / "many"
    folder.mkdir()
    for number in range(FILES):
        shutil.copy(libclc.assembly(PROCESSOR, SMALL_PERCENT, bench.cache), folder / f"{number}.s")
    one, two = bench.least(bench.check("-j1", folder), bench.check("-j2", folder), cores=(1, 2))
    shutil.rmtree(folder)
    yield faster(f"{FILES} files, two cores", two.elapsed, one.elapsed, "one core", 1.8)


def edits(bench: Bench) -> Iterator[Row]:
    path = chained(bench, SMALL_PERCENT, EDITED_INSTRUCTIONS)
    ours = median(editing.edit_times(bench.binary, path, FAULT, EDITS))
    peer = median(run_once(assemble(path)).elapsed for _ in range(3 * bench.runs))
    yield faster(f"Edit to diagnostics, {libclc.count_instructions(path):,} instructions",
                 ours, peer, "llvm-mc", 5)
