"""Finds missing waits, hazards and memory-ordering faults in AMDGPU code.

    result = wavelint.check(target="gfx942", code=words)
    if not result.passed:
        print(result)
"""
from . import triton
from ._checker import Cancelled, Checker, ParameterError, check, version
from ._results import (Confirmation, Diagnostic, Edit, Excerpt, Expansion, Fix, Frame, Place,
                       Related, Result, Witness)

__all__ = [
    "Cancelled", "Checker", "Confirmation", "Diagnostic", "Edit", "Excerpt", "Expansion", "Fix",
    "Frame", "ParameterError", "Place", "Related", "Result", "Witness", "check", "triton",
    "version",
]
