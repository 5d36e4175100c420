"""Where LLVM's tools are: with the llvm-config that $WAVELINT_LLVM names, or else on PATH under
Debian's names for the release in .llvm-version."""
import os
import subprocess
from functools import cache
from pathlib import Path

MAJOR = (Path(__file__).resolve().parent.parent / ".llvm-version").read_text().strip()


@cache
def tool(name: str) -> str:
    if config := os.environ.get("WAVELINT_LLVM"):
        return subprocess.check_output([config, "--bindir"], text=True).strip() + "/" + name
    return f"{name}-{MAJOR}"
