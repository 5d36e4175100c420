"""What ten times the input costs."""
from collections.abc import Iterator
from pathlib import Path

from bench import shapes, text
from bench.measure import Bench, Row, duration

SMALL = 10_000
MOST = 12


def compare(bench: Bench, work: str, small: Path, large: Path) -> Row:
    before, after = bench.least(bench.check(small), bench.check(large))
    time, memory = after.cpu / before.cpu, after.mebibytes / before.mebibytes
    return Row(work, f"{duration(after.cpu)}, {after.mebibytes:.0f} MiB",
               f"a tenth: {duration(before.cpu)}, {before.mebibytes:.0f} MiB",
               f"{time:.1f}× time, {memory:.1f}× memory", f"at most {MOST}×",
               max(time, memory) <= MOST)


def tenfold(bench: Bench) -> Iterator[Row]:
    percent = text.SAMPLES[text.PROCESSOR]
    small = text.chained(bench, percent, 100_000)
    yield compare(bench, "1,000,000 compiled instructions", small,
                  text.chained(bench, percent, 1_000_000))
    for name, shape in shapes.SHAPES.items():
        small, large = bench.folder / "small.s", bench.folder / "large.s"
        small.write_text("".join(shapes.kernel(shape(SMALL))))
        large.write_text("".join(shapes.kernel(shape(10 * SMALL))))
        yield compare(bench, f"{10 * SMALL:,} {name}", small, large)
