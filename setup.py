"""Has CMake build the C library and the decoder, and puts them in the Python package."""
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parent
ADVICE = "docs/python.md lists the packages that the build needs"


def cmake(*arguments: str) -> None:
    if not shutil.which("cmake"):
        raise SystemExit(f"wavelint: there is no cmake on PATH; {ADVICE}")
    if subprocess.call(["cmake", *arguments]):
        raise SystemExit(f"wavelint: the C library could not be built; {ADVICE}")


class BuildLibrary(build_ext):
    def run(self) -> None:
        folder = os.environ.get("WAVELINT_BUILD", "")
        if not folder:
            folder = str(self.build_temp)
            cmake("-S", str(ROOT), "-B", folder, "-DWAVELINT_ONLY_LIBRARY=ON",
                  *shlex.split(os.environ.get("CMAKE_ARGS", "")))
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or len(os.sched_getaffinity(0))
        cmake("--build", folder, "--target", "libwavelint", "--parallel", str(jobs))

        package = Path(self.get_ext_fullpath("wavelint.library")).parent
        package.mkdir(parents=True, exist_ok=True)
        shutil.copy(Path(folder, "libwavelint.so.0"), package)
        if (decoder := Path(folder, "wavelint-decode")).exists():
            shutil.copy(decoder, package)


setup(version=re.findall(r"project\(wavelint VERSION (\S+)",
                         (ROOT / "CMakeLists.txt").read_text(encoding="utf-8"))[0],
      ext_modules=[Extension("wavelint.library", sources=[])],
      cmdclass={"build_ext": BuildLibrary},
      options={"build": {"build_base": "build-python"}})  # `build/` is CMake's.
