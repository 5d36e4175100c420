"""Real AMDGPU assembly: the OpenCL library of Debian's libclc, compiled by llc.

Its functions have external linkage, so llc emits every one that llvm-extract keeps.
"""
import argparse
import shutil
import subprocess
import sys
import zlib
from pathlib import Path
from tempfile import TemporaryDirectory

import llvm

BITCODE = Path("/usr/lib/clc/amdgcn-amd-amdhsa.bc")
BUILD = Path(__file__).resolve().parent.parent / "build"


def parse_arguments(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """Adds the options that every user of this module has, and exits if something is missing."""
    parser.add_argument("--binary", type=Path, default=BUILD / "wavelint",
                        help="default: build/wavelint")
    parser.add_argument("--cache", type=Path, default=BUILD / "libclc",
                        help="where compiled code is kept (default: build/libclc)")
    args = parser.parse_args()
    args.binary = args.binary.resolve()
    if not args.binary.is_file():
        sys.exit(f"there is no {args.binary}; scripts/demo builds it")
    if not BITCODE.exists() or not shutil.which(llvm.tool("llc")):
        sys.exit(f"this needs the packages libclc-{llvm.MAJOR} and llvm-{llvm.MAJOR}")
    return args


def function_names() -> list[str]:
    listing = subprocess.check_output([llvm.tool("llvm-nm"), "--defined-only", BITCODE], text=True)
    symbols = (line.split() for line in listing.splitlines())
    return sorted(name for _, kind, name in symbols if kind == "T")


def assembly(processor: str, percent: int, cache: Path, *options: str) -> Path:
    """A fixed sample of the functions, compiled for the processor unless the cache has it."""
    result = cache / f"{processor}-{percent}{''.join(options)}.s"
    if result.exists() and result.stat().st_mtime > BITCODE.stat().st_mtime:
        return result
    print(f"compiling {result}", file=sys.stderr)
    cache.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=cache) as folder:
        names, part, text = (Path(folder, name) for name in ("names", "part.bc", "part.s"))
        names.write_text("".join(f"--func={name}\n" for name in function_names()
                                 if zlib.crc32(name.encode()) % 100 < percent))
        subprocess.check_call([llvm.tool("llvm-extract"), "--recursive", "--keep-const-init",
                               f"@{names}", BITCODE, "-o", part])
        subprocess.check_call([llvm.tool("llc"), f"-mcpu={processor}", *options, part, "-o", text])
        text.replace(result)
    return result


def count_instructions(path: Path) -> int:
    """llc indents instructions, directives and comments; only the first start with a letter."""
    with path.open("rb") as lines:
        return sum(line[:1] == b"\t" and line[1:2].isalpha() for line in lines)
