"""Control flow that makes a careless dataflow analysis quadratic. Each shape yields a kernel whose
length is proportional to `n`. Loads stay in flight throughout, so that states are never empty."""
import random
from collections.abc import Callable, Iterable, Iterator

Shape = Callable[[int], Iterator[str]]


def kernel(lines: Iterable[str]) -> Iterator[str]:
    yield "; wavelint: target=gfx942:xnack-\n"
    for line in lines:
        yield f"{line}\n" if line.endswith(":") else f"\t{line}\n"
    yield "\ts_endpgm\n"


def load(i: int) -> str:
    return f"global_load_dword v{8 + i % 32}, v[0:1], off"


def test(i: int) -> str:
    return f"s_cmp_eq_u32 s{i % 64}, {i % 7}"


def uniform_branches(n: int) -> Iterator[str]:
    for i in range(n):
        yield from (test(i), f"s_cbranch_scc1 .L{i}", load(i), f".L{i}:")


def divergent_branches(n: int) -> Iterator[str]:
    for i in range(n):
        yield from ("v_cmp_eq_u32 vcc, 0, v2", "s_and_saveexec_b64 s[2:3], vcc",
                    f"s_cbranch_execz .L{i}", load(i), f".L{i}:", "s_or_b64 exec, exec, s[2:3]")


def faulty_branches(n: int) -> Iterator[str]:
    """One use in a hundred lacks its wait, on some paths only."""
    for i in range(n):
        yield from (test(i), f"s_cbranch_scc1 .L{i}", load(i), f".L{i}:")
        if i % 100 == 0:
            yield f"v_mov_b32 v3, v{8 + i % 32}"


def nest(name: int, depth: int) -> Iterator[str]:
    for level in range(depth):
        yield from (f".L{name}_{level}:", test(level))
    for level in reversed(range(depth)):
        yield from (load(level), test(level), f"s_cbranch_scc1 .L{name}_{level}")


def nests_of_50(n: int) -> Iterator[str]:
    for name in range(n // 50):
        yield from nest(name, 50)


def deeper_nests(n: int) -> Iterator[str]:
    for name in range(200):
        yield from nest(name, n // 200)


def irreducible(n: int) -> Iterator[str]:
    """Every block may jump to a near one, before or behind it, so loops have many entries."""
    rng = random.Random(1)
    for i in range(n):
        goal = min(max(i + rng.randint(-20, 20), 0), n - 1)
        yield from (f".L{i}:", load(i), test(i), f"s_cbranch_scc1 .L{goal}")


def backward_chain(n: int) -> Iterator[str]:
    """A scalar load at the end reaches the start only by one back edge after another."""
    for i in range(n):
        yield from (f".L{i}:", test(i), f"s_cbranch_scc1 .L{max(i - 1, 0)}")
    yield from ("s_load_dword s70, s[0:1], 0", f"s_cbranch_scc0 .L{n - 1}")


def loads_in_flight(n: int) -> Iterator[str]:
    """Runs of 1,000 loads to 496 registers, with a branch round every tenth."""
    for i in range(n):
        register = f"{'va'[i % 2]}{8 + i // 2 % 248}"
        if i % 10 == 0:
            yield from (test(i), f"s_cbranch_scc1 .L{i}")
        yield f"global_load_dword {register}, v[0:1], off"
        if i % 10 == 0:
            yield f".L{i}:"
        if i % 1000 == 999:
            yield "s_waitcnt vmcnt(0)"


def optional_loads(n: int) -> Iterator[str]:
    """A branch round every load, so that none is known to be older than another."""
    for i in range(n):
        yield from (test(i), f"s_cbranch_scc1 .L{i}",
                    f"global_load_dword {'va'[i % 2]}{8 + i // 2 % 248}, v[0:1], off", f".L{i}:")
        if i % 1000 == 999:
            yield "s_waitcnt vmcnt(0)"


SHAPES: dict[str, Shape] = {
    "uniform branches in a row": uniform_branches,
    "divergent branches in a row": divergent_branches,
    "branches with findings": faulty_branches,
    "loops in nests of 50": nests_of_50,
    "loops nested 50, then 500 deep": deeper_nests,
    "irreducible blocks": irreducible,
    "chained back edges": backward_chain,
    "loads, 1,000 in flight": loads_in_flight,
    "loads, 1,000 in flight, each under a branch": optional_loads,
}
