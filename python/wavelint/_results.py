"""The result of a check, as docs/schema/report.json describes it."""
from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal


class Fields(dict[str, Any]):
    """A JSON object whose members are attributes too. One that is absent is None, or empty."""

    def __init__(self, members: Mapping[str, Any]) -> None:
        super().__init__({name: _typed(name, value) for name, value in members.items()})
        self.__dict__.update(self)


class Excerpt(Fields):
    """A line of the input. `start` and `end` count the bytes of its UTF-8."""
    text: str
    start: int
    end: int


class Frame(Fields):
    """A place in the source language."""
    file: str
    line: int
    column: int | None = None
    function: str | None = None
    library: bool = False


class Place(Fields):
    file: str | None = None
    line: int | None = None
    column: int | None = None
    end_column: int | None = None
    assembly_line: int | None = None
    index: int | None = None
    binary: str | None = None
    target: str | None = None
    offset: int | None = None
    size: int | None = None
    excerpt: Excerpt | None = None
    expansions: Sequence[Expansion] = ()
    source: Sequence[Frame] = ()
    author: Literal["compiler", "inline-asm"] | None = None


class Expansion(Place):
    macro: str | None = None


class Related(Place):
    message: str | None = None


class Edit(Fields):
    """Of text, a range to replace. Of a stream, an index and an action."""
    text: str
    file: str | None = None
    line: int | None = None
    column: int | None = None
    end_line: int | None = None
    end_column: int | None = None
    index: int | None = None
    action: Literal["insert", "replace"] | None = None


class Fix(Fields):
    description: str
    edits: Sequence[Edit]
    declined: str | None = None


class Confirmation(Fields):
    """A run that shows the error."""
    arguments: Mapping[str, int]
    wave: int
    workgroup: Sequence[int]
    workgroup_assumed: bool


class Witness(Fields):
    """The run in which a race happens. A pair has one item for each wave."""
    waves: Sequence[int]
    lanes: Sequence[int]
    kinds: Sequence[str]
    byte: int
    arguments: Mapping[str, int]
    trips: Sequence[int]
    workgroup: Sequence[int]
    workgroup_assumed: bool
    timelines: Sequence[Sequence[Mapping[str, Any]]]


class Diagnostic(Place):
    rule: str
    severity: Literal["error", "warning", "note"]
    message: str
    related: Sequence[Related]
    function: str | None = None
    targets: Sequence[str] = ()
    sites: Sequence[int] = ()
    member: str | None = None
    bundle: int | None = None
    label: str | None = None
    notes: Sequence[str] = ()
    witness: Witness | None = None
    confirmed: Confirmation | None = None
    margin: int | None = None
    cause: str | None = None
    pattern: str | None = None
    code_id: str | None = None
    listing: Sequence[Place] = ()
    llvm_fault: str | None = None
    fix: Fix | None = None


class Result(Fields):
    """What a check found. As a string, it is the diagnostics as a terminal shows them."""
    diagnostics: Sequence[Diagnostic]
    complete: bool
    instructions: int
    target: str | None = None
    missing_files: Sequence[str] = ()
    dropped_warnings: int = 0
    lds_accesses: Mapping[str, int] | None = None

    def __init__(self, members: Mapping[str, Any], passed: bool, text: str) -> None:
        super().__init__(members)
        self._passed, self._text = passed, text

    @property
    def passed(self) -> bool:
        """Whether everything was checked, and there is no error."""
        return self._passed

    def __str__(self) -> str:
        return self._text


_MEMBER_TYPES: dict[str, type[Fields]] = {
    "confirmed": Confirmation, "diagnostics": Diagnostic, "edits": Edit, "excerpt": Excerpt,
    "expansions": Expansion, "fix": Fix, "listing": Place, "related": Related, "source": Frame,
    "witness": Witness,
}


def _typed(name: str, value: Any) -> Any:
    if name not in _MEMBER_TYPES:
        return value
    kind = _MEMBER_TYPES[name]
    return [kind(item) for item in value] if isinstance(value, list) else kind(value)
