"""wavelint.check and its results."""
import copy
import json
import multiprocessing
import os
import pickle
import subprocess
import sys
import threading
import typing
from array import array
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import wavelint

SCHEMA = Path(__file__).parents[2] / "docs/schema/report.json"
TARGET = "gfx900:xnack-"
RULE = "wait/read-before-load"
LOAD, WAIT, USE, END = ("global_load_dword v4, v[0:1], off\n", "s_waitcnt vmcnt(0)\n",
                        "v_mul_f32 v6, v4, v4\n", "s_endpgm\n")
FAULTY_WORDS = array("I", [0xdc508000, 0x047f0000, 0x0a0c0904, 0xbf810000])
MENDED_WORDS = array("I", [0xdc508000, 0x047f0000, 0xbf8c0f70, 0x0a0c0904, 0xbf810000])


def test_a_fault_is_an_object_with_the_json_fields() -> None:
    result = wavelint.check(target=TARGET, text=LOAD + USE + END, name=Path("k.s"), wave=None)
    assert (result.complete, result.passed, result.instructions) == (True, False, 3)
    [fault] = result.diagnostics
    assert (fault.rule, fault.severity, fault.file, fault.line) == (RULE, "error", "k.s", 2)
    assert (fault.offset, fault.witness, fault.source) == (None, None, ())
    assert fault.related[0].line == 1
    assert fault.fix and fault.fix.edits[0].text.strip() == WAIT.strip()
    assert json.loads(json.dumps(result))["diagnostics"][0]["fix"] == fault["fix"]
    assert not hasattr(fault, "lien")


def test_printing_gives_the_terminal_form() -> None:
    shown = str(wavelint.check(target=TARGET, text=LOAD + USE + END, name="é.s"))
    assert shown.startswith(f"error[{RULE}]: `v4` is read")
    assert "--> é.s:2:15\n" in shown and f"2 | {USE}" in shown
    mended = wavelint.check(target=TARGET, text=LOAD + WAIT + USE + END)
    assert mended.passed and not mended.diagnostics and str(mended) == ""


@pytest.mark.parametrize("kind", [bytes, bytearray, memoryview, lambda words: words])
def test_bare_words_come_in_any_buffer(kind: typing.Any) -> None:
    [fault] = wavelint.check(target=TARGET, code=kind(FAULTY_WORDS)).diagnostics
    assert (fault.rule, fault.offset) == (RULE, 8)
    assert wavelint.check(target=TARGET, code=kind(MENDED_WORDS)).passed


def test_a_stream_and_included_files() -> None:
    stream = [LOAD.strip(), {"op": "v_mul_f32", "operands": ["v6", "v4", 0.5]}, "s_endpgm"]
    assert [d.index for d in wavelint.check(target=TARGET, instructions=stream).diagnostics] == [1]
    result = wavelint.check(target=TARGET, text=LOAD + '.include "use.inc"\n' + END,
                            files={"use.inc": USE.encode()})
    assert [(d.file, d.line) for d in result.diagnostics] == [("use.inc", 1)]


@pytest.mark.parametrize("text", [
    "\ufeff; café\r\n" + (LOAD + USE + END).replace("\n", "\r\n"),
    ("; café\n" + LOAD + USE + END).encode("latin-1"),
    "; \udce9 \ud800\n" + LOAD + USE + END,
])
def test_line_ends_and_encodings_change_nothing(text: typing.Any) -> None:
    result = wavelint.check(target=TARGET, text=text)
    assert [(d.rule, d.line) for d in result.diagnostics] == [(RULE, 3)]


def test_what_cannot_be_read_does_not_pass() -> None:
    for result in (wavelint.check(binary=b"junk"), wavelint.check(target=TARGET, text="v_oops")):
        assert not result.complete and not result.passed
        assert result.diagnostics[0].rule.startswith("input/")


@pytest.mark.parametrize("params, error, reason", [
    ({"text": END, "target": "gfx9000"}, wavelint.ParameterError, "did you mean `gfx900`"),
    ({"text": END, "taget": TARGET}, wavelint.ParameterError, "unknown parameter `taget`"),
    ({"target": TARGET}, wavelint.ParameterError, "exactly one of"),
    ({"text": END, "code": b""}, wavelint.ParameterError, "only one of"),
    ({"code": "AACBvw=="}, TypeError, "`code` must be bytes"),
    ({"code": [0xbf810000]}, TypeError, "not list"),
    ({"text": END, "lds": object()}, TypeError, "cannot hold"),
])
def test_a_wrong_parameter_raises(params: dict[str, typing.Any], error: type[Exception],
                                  reason: str) -> None:
    with pytest.raises(error, match=reason):
        wavelint.check(**params)


def test_the_classes_declare_every_field_of_the_schema() -> None:
    schema = json.loads(SCHEMA.read_text(encoding="utf-8"))
    parts = {**schema["$defs"], "result": schema}
    for kind, names in {
        wavelint.Result: "result", wavelint.Diagnostic: "diagnostic", wavelint.Related: "related",
        wavelint.Witness: "witness", wavelint.Confirmation: "confirmation", wavelint.Fix: "fix",
        wavelint.Frame: "frame", wavelint.Expansion: "expansion", wavelint.Excerpt: "excerpt",
        wavelint.Edit: "text_edit stream_edit",
    }.items():
        fields = {field for name in names.split() for field in parts[name]["properties"]}
        declared = {name for base in kind.__mro__ for name in vars(base).get("__annotations__", ())}
        assert fields - declared <= {"change"}, kind


def offset_of_fault(register: int) -> typing.Optional[int]:
    """Each register makes an encoding that the decoder has not seen."""
    words = array("I", [0x7e000280 | register << 17]) + FAULTY_WORDS
    return wavelint.check(target=TARGET, code=words).diagnostics[0].offset


def test_threads_and_forked_children_share_the_checker() -> None:
    assert offset_of_fault(8) == 12
    with multiprocessing.get_context("fork").Pool(2) as children, ThreadPoolExecutor(4) as threads:
        forked = children.map_async(offset_of_fault, range(128, 256), chunksize=1)
        assert set(threads.map(offset_of_fault, range(8, 128))) == set(forked.get(60)) == {12}


def test_results_and_checkers_can_be_copied() -> None:
    result = wavelint.check(target=TARGET, text=LOAD + USE + END)
    twin = pickle.loads(pickle.dumps(result))
    assert (twin, str(twin), twin.diagnostics[0].line) == (result, str(result), 2)
    assert copy.copy(wavelint.Checker()).check(target=TARGET, text=END).passed


def test_another_thread_can_cancel() -> None:
    checker = wavelint.Checker()
    threading.Timer(0.02, checker.cancel).start()
    with pytest.raises(wavelint.Cancelled):
        checker.check(target=TARGET, text=".rept 19000\n.rept 1000\ns_nop 0\n.endr\n.endr\n" + END)
    checker.resume()
    assert checker.check(target=TARGET, text=END).passed


def test_a_missing_library_is_named_and_only_when_it_is_needed() -> None:
    run = subprocess.run([sys.executable, "-Bc", "import wavelint; print(1); wavelint.version()"],
                         env={**os.environ, "WAVELINT_LIBRARY": "/no/such.so"},
                         capture_output=True, text=True)
    assert run.stdout == "1\n"
    assert "ImportError: wavelint's C library cannot be loaded: /no/such.so" in run.stderr


def test_a_missing_triton_is_named(monkeypatch: pytest.MonkeyPatch) -> None:
    modules: typing.Any = sys.modules
    monkeypatch.setitem(modules, "triton", None)
    with pytest.raises(ImportError, match="needs Triton"):
        wavelint.triton.enable()
