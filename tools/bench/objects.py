"""Machine code: a HIP library, beside llvm-objdump disassembling each of its code objects."""
import math
import mmap
import re
import struct
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import llvm
from bench.measure import Bench, Row, faster, run_once


def code_objects(library: Path) -> Iterator[bytes]:
    """The entries of its uncompressed offload bundles that are for a GPU."""
    with library.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
        for start, at in [found.span() for found in re.finditer(b"__CLANG_OFFLOAD_BUNDLE__", data)]:
            count, = struct.unpack_from("<Q", data, at)
            at += 8
            for _ in range(count):
                offset, size, name_length = struct.unpack_from("<3Q", data, at)
                at += 24 + name_length
                if b"amdgcn" in data[at - name_length:at]:
                    yield data[start + offset:start + offset + size]


def library_of(bench: Bench) -> Path:
    if not bench.library.exists():
        sys.exit(f"there is no {bench.library}; install librocsparse0, or give --library")
    return bench.library


def speed(bench: Bench) -> Iterator[Row]:
    """The peer's one pass is cut into parts with a run of ours before each, so that both meet the
    same busy spells. Since its time cannot be a least one, ours is the mean."""
    count = sum(1 for _ in code_objects(library_of(bench)))
    path, ours, peer = bench.folder / "object.hsaco", [], 0.0
    for number, code in enumerate(code_objects(bench.library)):
        if number % math.ceil(count / bench.runs) == 0:
            ours.append(run_once(bench.check("-j1", bench.library)).cpu)
        path.write_bytes(code)
        peer += run_once([llvm.tool("llvm-objdump"), "-d", path]).cpu
    yield faster(f"Library of {count} code objects", mean(ours), peer, "llvm-objdump", 8)


def cores(bench: Bench) -> Iterator[Row]:
    library = library_of(bench)
    one, two = bench.least(bench.check("-j1", library), bench.check("-j2", library), cores=(1, 2))
    row = faster("The library, two cores", two.elapsed, one.elapsed, "one core", 1.8)
    row.ours += f", {two.mebibytes:.0f} MiB"
    yield row
