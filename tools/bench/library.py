"""The C library: a warm call beside a run of llvm-mc, and eight threads under ThreadSanitizer."""
import ctypes
import json
import subprocess
import time
from collections.abc import Iterator
from ctypes import c_char_p, c_int, c_size_t, c_void_p
from pathlib import Path
from statistics import median

import libclc
import llvm
from bench.measure import Bench, Row, faster, run_once
from bench.text import PROCESSOR, assemble

ROOT = Path(__file__).resolve().parent.parent.parent
PARAMS = json.dumps({"target": PROCESSOR, "workgroup": 256})
INSTRUCTIONS = 200
CALLS = 100  # Between two runs of llvm-mc.
STRESS_ROUNDS = 100
FORMS = {"text": (".s", 0), "bare words": (".bin", 1), "an object": (".o", 2)}

KERNEL = """
@tile = addrspace(3) global [256 x float] poison
define amdgpu_kernel void @filter(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %n) #0 {{
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [%lane, %entry], [%next, %loop]
  %sum0 = phi float [0.0, %entry], [%sum{taps}, %loop]
  {body}
  %next = add i32 %i, 256
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  {ending}
  %to = getelementptr float, ptr addrspace(1) %out, i32 %lane
  store float %result, ptr addrspace(1) %to
  ret void
}}
attributes #0 = {{ "amdgpu-flat-work-group-size"="256,256" }}
"""
TAP = """
  %index{n} = mul i32 %i, {stride}
  %from{n} = getelementptr float, ptr addrspace(1) %in, i32 %index{n}
  %value{n} = load float, ptr addrspace(1) %from{n}
  %sum{n} = call float @llvm.fma.f32(float %value{n}, float {n}.5, float %sum{before})
"""
PLAIN_ENDING = "%result = fneg float %sum{taps}"
LDS_ENDING = """
  %own = getelementptr float, ptr addrspace(3) @tile, i32 %lane
  store float %sum{taps}, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %mirror = xor i32 %lane, 255
  %other = getelementptr float, ptr addrspace(3) @tile, i32 %mirror
  %result = load float, ptr addrspace(3) %other
"""


def compile_kernel(text: Path, ending: str) -> Path:
    """A filter with the fewest taps that give enough instructions, in each of the forms."""
    for taps in range(1, INSTRUCTIONS):
        body = "".join(TAP.format(n=n, before=n - 1, stride=2 * n + 1) for n in range(1, taps + 1))
        subprocess.run([llvm.tool("llc"), "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={PROCESSOR}",
                        "-o", text], text=True, check=True,
                       input=KERNEL.format(taps=taps, body=body, ending=ending.format(taps=taps)))
        if libclc.count_instructions(text) >= INSTRUCTIONS:
            break
    subprocess.check_call([llvm.tool("llvm-mc"), "-triple=amdgcn-amd-amdhsa", f"-mcpu={PROCESSOR}",
                           "-filetype=obj", "-o", text.with_suffix(".o"), text])
    words = text.with_suffix(".bin")
    subprocess.check_call([llvm.tool("llvm-objcopy"), f"--dump-section=.text={words}",
                           text.with_suffix(".o")])
    end = (0xbf810000).to_bytes(4, "little")  # s_endpgm, after which there is padding.
    words.write_bytes(words.read_bytes().rpartition(end)[0] + end)
    return text


class Library:
    def __init__(self, path: Path) -> None:
        self.calls = ctypes.CDLL(str(path))
        self.calls.wavelint_checker_new.restype = self.calls.wavelint_check.restype = c_void_p
        self.calls.wavelint_check.argtypes = c_void_p, c_char_p, c_int, c_char_p, c_size_t
        self.checker = self.calls.wavelint_checker_new()

    def seconds_to_check(self, kind: int, data: bytes) -> float:
        start = time.perf_counter()
        result = c_void_p(
            self.calls.wavelint_check(self.checker, PARAMS.encode(), kind, data, len(data)))
        verdict = self.calls.wavelint_result_verdict(result)
        self.calls.wavelint_result_free(result)
        elapsed = time.perf_counter() - start
        if verdict:
            raise SystemExit(f"the benchmark's kernel did not pass: verdict {verdict}")
        return elapsed


def warm_calls(bench: Bench) -> Iterator[Row]:
    path = bench.binary.with_name("libwavelint.so")
    if not path.exists():
        raise SystemExit(f"there is no {path}; `cmake --build {path.parent}` builds it")
    library = Library(path)
    for note, ending in (("", PLAIN_ENDING), (" with LDS", LDS_ENDING)):
        text = compile_kernel(bench.folder / "filter.s", ending)
        for form, (suffix, kind) in FORMS.items():
            data = text.with_suffix(suffix).read_bytes()
            rounds = [(median(library.seconds_to_check(kind, data) for _ in range(CALLS)),
                       run_once(assemble(text)).elapsed) for _ in range(10 * bench.runs)]
            ours, peer = (median(times) for times in zip(*rounds))
            yield faster(f"Warm call, {libclc.count_instructions(text)} instructions{note}, as "
                         f"{form}", ours, peer, "llvm-mc", 20)


def threads(bench: Bench) -> Iterator[Row]:
    build = ROOT / "build-threads"
    subprocess.check_call(["cmake", "-S", ROOT, "-B", build, "-DWAVELINT_ONLY_LIBRARY=ON",
                           "-DWAVELINT_SANITIZE=thread", "-DCMAKE_BUILD_TYPE=Debug",
                           "-DCMAKE_C_FLAGS_DEBUG=-O1 -g1"], stdout=subprocess.DEVNULL)
    subprocess.check_call(["cmake", "--build", build, "--target", "stress-library", "-j2"],
                          stdout=subprocess.DEVNULL)
    text = compile_kernel(bench.folder / "filter.s", LDS_ENDING)
    faulty = bench.folder / "faulty.s"
    faulty.write_text("".join(line for line in text.read_text().splitlines(keepends=True)
                              if "s_barrier" not in line and "vmcnt(0)" not in line))
    subprocess.check_call([llvm.tool("llvm-mc"), "-triple=amdgcn-amd-amdhsa", f"-mcpu={PROCESSOR}",
                           "-g", "-filetype=obj", "-o", faulty.with_suffix(".o"), faulty])
    files = [*(text.with_suffix(suffix) for suffix, _ in FORMS.values()), faulty,
             faulty.with_suffix(".o")]
    # Some kernels spread addresses too widely for ThreadSanitizer's map of them.
    run = subprocess.run(["setarch", "--addr-no-randomize", build / "stress-library",
                          str(STRESS_ROUNDS), PARAMS, *files], stdout=subprocess.PIPE, text=True)
    yield Row("Eight threads under TSan", run.stdout.strip(), "",
              f"status {run.returncode}" if run.returncode else "clean", "clean",
              not run.returncode)
