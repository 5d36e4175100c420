"""Triton kernels, and a way to compile them without a GPU."""
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

LOAD = "global_load_dword $0, $1, off"


def build(kernel, types, arch="gfx942", warps=4, **constants):
    """`types` are those of the arguments before the constants, which are taken as aligned."""
    types = types.split()
    signature = dict(zip(kernel.arg_names, types + ["constexpr"] * len(constants)))
    aligned = {(i,): [["tt.divisibility", 16]] for i, kind in enumerate(types) if kind != "fp32"}
    target = GPUTarget("hip", arch, 64 if arch.startswith("gfx9") else 32)
    return triton.compile(ASTSource(kernel, signature, constants, aligned), target,
                          {"num_warps": warps})


def line_of(marker):
    with open(__file__, encoding="utf-8") as lines:
        return next(n for n, line in enumerate(lines, 1) if line.rstrip().endswith(f"# {marker}"))


@triton.jit  # scale
def scale(data, ASM: tl.constexpr):
    at = data + tl.arange(0, 256)
    value = tl.inline_asm_elementwise(ASM, "=&v,v", [at], tl.float32, False, 1)  # load
    tl.store(at, value * 3)  # use


def faulty():
    return build(scale, "*fp32", ASM=LOAD)


def mended():
    return build(scale, "*fp32", ASM=LOAD + "\ns_waitcnt vmcnt(0)")


@triton.jit
def softmax(out, data, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * n + tl.arange(0, BLOCK)
    inside = tl.arange(0, BLOCK) < n
    row = tl.load(data + at, mask=inside, other=-float("inf"))
    powers = tl.exp(row - tl.max(row, 0))
    tl.store(out + at, powers / tl.sum(powers, 0), mask=inside)


@triton.jit
def matmul(a, b, c, n, k, TILE: tl.constexpr):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, k, 32):
        inner = start + tl.arange(0, 32)
        total = tl.dot(tl.load(a + rows * k + inner[None, :]),
                       tl.load(b + inner[:, None] * n + columns), total)
    tl.store(c + rows * n + columns, total.to(tl.float16))


@triton.jit
def attention(q, k, v, out, n, factor, TILE: tl.constexpr):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    head = tl.arange(0, 64)
    query = tl.load(q + rows * 64 + head[None, :])
    most = tl.full((TILE,), -float("inf"), tl.float32)
    total = tl.zeros((TILE,), tl.float32)
    mixed = tl.zeros((TILE, 64), tl.float32)
    for start in range(0, n, 64):
        keys = start + tl.arange(0, 64)
        scores = tl.dot(query, tl.load(k + keys[None, :] * 64 + head[:, None])) * factor
        scores = tl.where(rows >= keys[None, :], scores, -1e6)
        new_most = tl.maximum(most, tl.max(scores, 1))
        weights = tl.exp2(scores - new_most[:, None])
        decay = tl.exp2(most - new_most)
        total = total * decay + tl.sum(weights, 1)
        values = tl.load(v + keys[:, None] * 64 + head[None, :])
        mixed = tl.dot(weights.to(tl.float16), values, mixed * decay[:, None])
        most = new_most
    tl.store(out + rows * 64 + head[None, :], (mixed / total[:, None]).to(tl.float16))
