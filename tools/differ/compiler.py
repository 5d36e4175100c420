"""Draws a batch of functions and a way to compile them, and runs llc."""
import hashlib
import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from random import Random

import llvm
from differ import kernels, machine_ir
from differ.targets import (GFX7_UP, GFX9_UP, GFX10_UP, GFX11, GFX12, GFX12_UP, GFX90A_UP, GRAPHICS,
                            Target)

FUNCTIONS_PER_BATCH = 25
# The legalizer would take each access for an atomic one, and wait after it.
FROM_MIR = ["-x", "mir", "-start-after=si-memory-legalizer"]
# Processors, an option, and the share of batches that get it.
VARIATIONS = [
    (GFX9_UP, "-global-isel -global-isel-abort=0", 0.2),
    (GFX90A_UP, "-mattr=+tgsplit", 0.2),
    (f"gfx10|{GFX11}|{GFX12}", "-mattr=+cumode", 0.3),
    (f"{GFX11}|{GFX12}", "-mattr=+real-true16", 0.3),
    (GFX10_UP, "-amdgpu-hard-clause-length-limit=0", 0.1),
    (GFX12_UP, "-amdgpu-expert-scheduling-mode", 0.25),
]


@dataclass
class Compiler:
    options: list[str]
    mir: bool
    shader: bool
    cache: Path | None

    def run(self, source: str) -> str | None:
        run = subprocess.run([llvm.tool("llc"), *self.options, "-o", "-"], input=source,
                             capture_output=True, text=True,
                             env=os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"})
        # MIR is past selection and allocation, so only a wrong row can make llc fail on it.
        if run.returncode and self.mir:
            raise RuntimeError(f"llc {' '.join(self.options)}: {run.stderr}")
        return None if run.returncode else run.stdout

    def bisect(self, functions: list[str]) -> list[str]:
        """llc fails on some valid IR; those functions are left out."""
        source = machine_ir.module(functions, self.shader) if self.mir else "".join(functions)
        if assembly := self.run(source):
            return [assembly]
        half = len(functions) // 2
        return self.bisect(functions[:half]) + self.bisect(functions[half:]) if half else []

    def compile(self, functions: list[str]) -> list[str]:
        if not self.cache:
            return self.bisect(functions)
        path = self.cache / hashlib.sha256(repr((self.options, functions)).encode()).hexdigest()
        if not path.exists():
            path.with_suffix(".part").write_text(json.dumps(self.bisect(functions)))
            path.with_suffix(".part").replace(path)
        return list(json.loads(path.read_text()))


def compile_batch(target: Target, random: Random, mir: bool, cache: Path | None) -> list[str]:
    """Files of assembly, each headed by the options that made it."""
    shader = mir and target.is_in(GRAPHICS) and random.random() < 0.25
    system = "amd-amdpal" if shader else "amd-amdhsa" if target.is_in(GFX7_UP) else "mesa-mesa3d"
    options = [f"-mtriple=amdgcn-{system}", f"-mcpu={target.processor}",
               f"-O{random.randrange(4)}", *(f"-mattr={each}" for each in target.features)]
    for processors, option, share in VARIATIONS:
        if target.is_in(processors) and random.random() < share and not (mir and "isel" in option):
            options += option.split()
    options += FROM_MIR if mir else []
    functions = [machine_ir.function(f"f{n}", random, target, shader) if mir
                 else kernels.function(f"f{n}", random, target) for n in range(FUNCTIONS_PER_BATCH)]
    # Only a kernel's descriptor shows these modes, and other functions have none.
    modes = [mode for mode in ("cumode", "tgsplit") if f"-mattr=+{mode}" in options]
    head = (f"; {llvm.tool('llc')} {' '.join(options)}\n"
            f"; wavelint: target={target.id} wave={target.wave} {' '.join(modes)}\n")
    return [head + each for each in Compiler(options, mir, shader, cache).compile(functions)]
