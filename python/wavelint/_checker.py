"""Python's arguments to a call of the C library, and its answer to objects or an exception."""
from __future__ import annotations

import json
import os
import weakref
from functools import cache
from typing import Any

from . import _native
from ._results import Result


class ParameterError(ValueError):
    """A parameter is unknown, missing or wrong."""


class Cancelled(Exception):
    """The checker was cancelled."""


def _bytes_of(name: str, value: Any) -> bytes:
    if isinstance(value, bytes):
        return value
    if name == "text" and isinstance(value, str):
        return value.encode(errors="replace")
    try:
        return memoryview(value).tobytes()
    except TypeError:
        kinds = "a string or bytes" if name == "text" else "bytes, or a buffer such as an array"
        raise TypeError(f"`{name}` must be {kinds}, not {type(value).__name__}") from None


def _plain(value: object) -> object:
    """For what json cannot write: paths, the contents of files, and NumPy's integers."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if hasattr(value, "__index__"):
        return value.__index__()
    raise TypeError(f"a parameter of wavelint cannot hold a {type(value).__name__}")


class Checker:
    """Keeps the decoders of machine code between checks, and can be cancelled.

    Any number of threads may use one at once, and so may the child of a fork.
    """

    def __init__(self) -> None:
        self._library = _native.library()
        self._handle = self._library.wavelint_checker_new()
        # Not at exit, when a daemon thread may still be checking. The decoders end with Python.
        weakref.finalize(self, self._library.wavelint_checker_free, self._handle).atexit = False

    def check(self, **params: Any) -> Result:
        """As `wavelint.check`. It raises Cancelled while the checker is."""
        params = {name: value for name, value in params.items() if value is not None}
        name = next((name for name in _native.INPUTS if name in params), "")
        data = _bytes_of(name, params.pop(name)) if name else b""
        if params.keys() & _native.INPUTS.keys():
            raise ParameterError("give only one of `text`, `code` and `binary`")
        options = json.dumps(params, default=_plain, ensure_ascii=False).encode(errors="replace")
        result = self._library.wavelint_check(
            self._handle, options, _native.INPUTS.get(name, _native.INPUT_STREAM), data, len(data))
        try:
            return self._read(result)
        finally:
            self._library.wavelint_result_free(result)

    def _read(self, result: int | None) -> Result:
        verdict = self._library.wavelint_result_verdict(result)
        text = self._library.wavelint_result_text(result).decode().rstrip("\n")
        if verdict == _native.REFUSED:
            raise ParameterError(text)
        if verdict == _native.CANCELLED:
            raise Cancelled(text)
        report = self._library.wavelint_result_json(result)
        if report is None:
            raise MemoryError("wavelint ran out of memory")
        return Result(json.loads(report), verdict == _native.PASSED, text)

    def cancel(self) -> None:
        """Ends the checks that are under way, and those to come until `resume`."""
        self._library.wavelint_cancel(self._handle)

    def resume(self) -> None:
        self._library.wavelint_resume(self._handle)

    def __reduce__(self) -> tuple[type[Checker], tuple[()]]:
        """A copy is a new checker, since a handle means nothing to another process."""
        return Checker, ()


@cache
def _shared_checker() -> Checker:
    return Checker()


def check(**params: Any) -> Result:
    """Checks one of `text`, `code` (bare words), `binary`, `instructions` and `blocks`.

    The parameters are those of the protocol's `check`, such as `target="gfx942"`, with bytes for
    `code` and `binary`. One that is None is left out, and a wrong one raises ParameterError. What
    is wrong in the code itself is in the result. Other threads run meanwhile.
    """
    return _shared_checker().check(**params)


def version() -> str:
    """That of the C library, such as "0.1.0"."""
    return str(_native.library().wavelint_version().decode())
