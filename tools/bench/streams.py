"""JSON streams: the whole check, beside what jansson alone takes to parse and free the input."""
import ctypes
import ctypes.util
import json
import re
import time
from collections.abc import Iterator
from pathlib import Path

from bench import text
from bench.measure import Bench, Row, duration, run_once

INSTRUCTIONS = 300_000
REJECT_DUPLICATES = 1


def item_of(line: str, as_object: bool) -> object:
    code = line.partition(";")[0].strip()
    if code.endswith(":"):
        return {"label": code[:-1]}
    if not as_object:
        return code
    op, _, operands = code.partition(" ")
    return {"op": op, "operands": operands.split(", ") if operands else []}


def jansson_seconds(path: Path) -> float:
    jansson = ctypes.CDLL(ctypes.util.find_library("jansson"))
    jansson.json_loadb.restype = ctypes.c_void_p
    data = path.read_bytes()
    start = time.process_time()
    value = jansson.json_loadb(data, ctypes.c_size_t(len(data)), REJECT_DUPLICATES, None)
    assert value
    jansson.json_delete(ctypes.c_void_p(value))
    return time.process_time() - start


def shares(bench: Bench) -> Iterator[Row]:
    source = text.chained(bench, text.SAMPLES[text.PROCESSOR], INSTRUCTIONS)
    lines = [line for line in source.read_text().splitlines() if re.match(r"\t[a-z]|\.L", line)]
    path = bench.folder / "stream.json"
    for form in ("strings", "objects"):
        items = [item_of(line, form == "objects") for line in lines]
        path.write_text(json.dumps({"target": text.PROCESSOR, "callable": True,
                                    "instructions": items}))
        rounds = [(run_once(bench.check(path)).cpu, jansson_seconds(path))
                  for _ in range(bench.runs)]
        whole, jansson = (min(times) for times in zip(*rounds))
        yield Row(f"JSON stream of {len(items):,} {form}", duration(whole),
                  f"jansson alone: {duration(jansson)}", f"{jansson / whole:.0%} is jansson",
                  "over half", jansson > whole / 2)
