"""wavelint.h, for ctypes."""
import ctypes
import os
from ctypes import c_char_p, c_int, c_size_t, c_void_p
from functools import cache
from pathlib import Path
from typing import Any

INPUTS = {"text": 0, "code": 1, "binary": 2}
INPUT_STREAM = 3
PASSED, REFUSED, CANCELLED = 0, 3, 4

# The type of the result, then those of the arguments.
PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "wavelint_version": (c_char_p,),
    "wavelint_checker_new": (c_void_p,),
    "wavelint_checker_free": (None, c_void_p),
    "wavelint_check": (c_void_p, c_void_p, c_char_p, c_int, c_char_p, c_size_t),
    "wavelint_cancel": (None, c_void_p),
    "wavelint_resume": (None, c_void_p),
    "wavelint_result_free": (None, c_void_p),
    "wavelint_result_verdict": (c_int, c_void_p),
    "wavelint_result_text": (c_char_p, c_void_p),
    "wavelint_result_json": (c_char_p, c_void_p),
}


@cache
def library() -> ctypes.CDLL:
    """Loaded on first use, since pytest imports this package in every run."""
    path = os.environ.get("WAVELINT_LIBRARY") or str(Path(__file__).with_name("libwavelint.so.0"))
    try:
        loaded = ctypes.CDLL(path)
    except OSError as error:
        raise ImportError(f"wavelint's C library cannot be loaded: {error}. Install the package "
                          "again, or name the library in WAVELINT_LIBRARY", path=path) from None
    for name, (result, *arguments) in PROTOTYPES.items():
        function = getattr(loaded, name)
        function.restype, function.argtypes = result, arguments
    return loaded
