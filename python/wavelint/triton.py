"""Checks each kernel that Triton compiles for an AMD GPU, or takes from its cache on disk."""
from __future__ import annotations

import importlib
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ._checker import check
from ._results import Diagnostic, Result

__all__ = ["Kernel", "KernelError", "KernelWarning", "disable", "enable", "listen"]


@dataclass(frozen=True)
class Kernel:
    """A kernel that was checked. `file` and `line` are the Python of its worst finding, or else
    of the kernel itself."""
    name: str
    target: str
    file: str
    line: int
    result: Result

    def __str__(self) -> str:
        verdict = ("could not be checked in full" if not self.result.complete
                   else "has errors" if not self.result.passed
                   else "has warnings" if _findings(self.result) else "is clean")
        return f"the kernel `{self.name}` for {self.target} {verdict}\n{self.result}".rstrip()

    def warn(self) -> None:
        """Gives a KernelWarning on the Python line, if there is more to say than notes."""
        if _findings(self.result):
            warnings.warn_explicit(KernelWarning(str(self)), KernelWarning, self.file, self.line)


class KernelWarning(UserWarning):
    """A kernel has errors or warnings, or could not be checked."""


class KernelError(Exception):
    """A kernel has errors, or could not be checked."""

    def __init__(self, kernel: Kernel) -> None:
        super().__init__(kernel)
        self.kernel = kernel

    def __str__(self) -> str:
        return f"{self.kernel.file}:{self.kernel.line}: {self.kernel}"


def _findings(result: Result) -> list[Diagnostic]:
    return [diagnostic for severity in ("error", "warning") for diagnostic in result.diagnostics
            if diagnostic.severity == severity]


def _python_lines(src: Any, result: Result) -> Iterator[tuple[str, int]]:
    """The best come first. `src` is a function's or, for a kernel given as IR, a file's."""
    triton_folder = Path(importlib.import_module("triton").__path__[0])
    for diagnostic in _findings(result):
        for place in (diagnostic, *diagnostic.related):
            yield from ((frame.file, frame.line) for frame in place.source
                        if triton_folder not in Path(frame.file).parents)
    if hasattr(src, "fn"):
        yield src.fn.fn.__code__.co_filename, src.fn.fn.__code__.co_firstlineno
    else:
        yield str(src.path), 1


def _code_of(files: Mapping[str, str]) -> dict[str, Any]:
    """Text needs no LLVM, but TRITON_STORE_BINARY_ONLY leaves only the object."""
    for suffix, parameter in ((".amdgcn", "text"), (".hsaco", "binary")):
        for name, path in files.items():
            if name.endswith(suffix):
                return {"name": path, parameter: Path(path).read_bytes()}
    raise FileNotFoundError(f"wavelint finds no code among Triton's files {sorted(files)}")


def _check_kernel(src: Any, metadata: Mapping[str, Any], files: Mapping[str, str],
                  params: Mapping[str, Any]) -> Kernel:
    launch = {"workgroup": metadata["num_warps"] * metadata["warp_size"], "lds": metadata["shared"]}
    result = check(**{**launch, **params, **_code_of(files)})
    file, line = next(_python_lines(src, result))
    return Kernel(metadata["name"], metadata["target"].arch, file, line, result)


def _compilation_knobs() -> Any:
    try:
        knobs = importlib.import_module("triton.knobs")
    except ModuleNotFoundError as error:
        raise ImportError(f"wavelint.triton needs Triton 3.4 or later: {error}") from error
    return knobs.compilation


def _require_valid(params: Mapping[str, Any]) -> None:
    """A wrong parameter is refused now, and not within some later compilation."""
    _compilation_knobs()  # Triton is loaded first, since it may bring a newer C++ library.
    check(**{**params, "text": ""})


def listen(handle: Callable[[Kernel], None], **params: Any) -> Callable[[], None]:
    """Calls `handle` with each kernel, clean or not. Returns a function that ends this."""
    _require_valid(params)
    knobs = _compilation_knobs()
    earlier = knobs.listener  # Triton has room for only one.
    listening = True

    def listener(**event: Any) -> None:
        if earlier:
            earlier(**event)
        if listening and event["metadata"]["target"].backend == "hip":
            handle(_check_kernel(event["src"], event["metadata"], event["metadata_group"], params))

    def stop() -> None:
        nonlocal listening
        listening = False  # A later listener may still call this one.
        if knobs.listener is listener:
            knobs.listener = earlier

    knobs.listener = listener
    return stop


def _raise_or_warn(kernel: Kernel) -> None:
    if not kernel.result.passed:
        raise KernelError(kernel)
    kernel.warn()


_stops: list[Callable[[], None]] = []


def enable(action: Literal["warn", "raise"] = "warn", **params: Any) -> None:
    """From now on a faulty kernel gives a KernelWarning, or with "raise" a KernelError.

    `params` are further ones of `wavelint.check`, such as `strict=True`. A second call replaces
    the first.
    """
    if action not in ("warn", "raise"):
        raise ValueError(f'`action` is "warn" or "raise", not {action!r}')
    _require_valid(params)
    disable()
    _stops.append(listen(Kernel.warn if action == "warn" else _raise_or_warn, **params))


def disable() -> None:
    """Undoes `enable`."""
    while _stops:
        _stops.pop()()
