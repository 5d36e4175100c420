"""wavelint.triton, with the real Triton."""
import pickle
import warnings
from types import SimpleNamespace

import kernels
import pytest
import triton

import wavelint
from wavelint.triton import KernelError, KernelWarning

pytestmark = pytest.mark.filterwarnings("error::wavelint.triton.KernelWarning")


@pytest.fixture(autouse=True)
def fresh_triton(tmp_path):
    with triton.knobs.compilation.scope(), triton.knobs.cache.scope():
        triton.knobs.cache.dir = str(tmp_path)
        yield
        wavelint.triton.disable()


@pytest.fixture
def seen():
    checked = []
    stop = wavelint.triton.listen(checked.append)
    yield checked
    stop()


def test_it_warns_on_the_python_line():
    wavelint.triton.enable()
    kernels.mended()
    with pytest.warns(KernelWarning, match="wait/read-before-load") as caught:
        kernels.faulty()
    assert [(w.filename, w.lineno) for w in caught] == [(kernels.__file__, kernels.line_of("use"))]
    assert "tl.inline_asm_elementwise(" in str(caught[0].message)


def test_it_raises_for_a_kernel_from_the_cache_too():
    kernels.faulty()
    wavelint.triton.enable("raise")
    kernels.mended()
    with pytest.raises(KernelError, match=f"kernels.py:{kernels.line_of('use')}: ") as caught:
        kernels.faulty()
    [fault] = pickle.loads(pickle.dumps(caught.value)).kernel.result.diagnostics
    assert fault.related[0].source[0].line == kernels.line_of("load")


def test_it_checks_the_object_when_there_is_no_text(seen):
    triton.knobs.compilation.store_binary_only = True
    kernels.faulty()
    assert seen[0].result.diagnostics[0].offset
    assert seen[0].line == kernels.line_of("use")


def test_without_line_tables_it_names_the_kernel(seen, monkeypatch):
    monkeypatch.setenv("TRITON_DISABLE_LINE_INFO", "1")
    kernels.faulty()
    assert not seen[0].result.passed
    assert (seen[0].file, seen[0].line) == (kernels.__file__, kernels.line_of("scale"))


def test_it_passes_on_the_launch(seen):
    """The code states neither the size of the work-group nor that of LDS, which is 0 here."""
    stop = wavelint.triton.listen(seen.append, lds=8)
    kernels.build(kernels.scale, "*fp32", warps=2,
                  ASM="v_mov_b32 $0, 0\nds_write_b64 $0, $1\ns_waitcnt lgkmcnt(0)")
    stop()
    overrun, race = (kernel.result.diagnostics[0] for kernel in seen)
    assert overrun.rule == "state/lds-out-of-range"
    assert (race.witness.workgroup, race.witness.workgroup_assumed) == ([128, 1, 1], False)


def test_an_earlier_listener_is_kept_and_put_back():
    hits = []
    earlier = triton.knobs.compilation.listener = lambda **event: hits.append(event["cache_hit"])
    wavelint.triton.enable()
    wavelint.triton.enable()
    with pytest.warns(KernelWarning) as caught:
        kernels.faulty()
    assert len(caught) == 1
    wavelint.triton.disable()
    assert triton.knobs.compilation.listener is earlier
    kernels.faulty()
    assert hits == [False, True]


def test_another_vendors_kernel_is_left_alone(seen):
    triton.knobs.compilation.listener(
        src=None, metadata={"target": SimpleNamespace(backend="cuda")}, metadata_group={},
        times=None, cache_hit=False)
    assert not seen


def test_parameters_reach_the_check_and_wrong_ones_are_refused_at_once():
    wavelint.triton.enable("raise", severities={"wait/*": "warning"})
    for wrong, params in (("warn", {"strcit": True}), ("error", {})):
        with pytest.raises(ValueError):
            wavelint.triton.enable(wrong, **params)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        kernels.faulty()
    assert "has warnings" in str(caught[0].message)


@pytest.mark.parametrize("arch", ["gfx942", "gfx1201"])
def test_ordinary_kernels_are_clean(seen, arch):
    kernels.build(kernels.softmax, "*fp32 *fp32 i32", arch, BLOCK=1024)
    kernels.build(kernels.matmul, "*fp16 *fp16 *fp16 i32 i32", arch, TILE=64)
    kernels.build(kernels.attention, "*fp16 *fp16 *fp16 *fp16 i32 fp32", arch, TILE=64)
    assert [str(kernel.result) for kernel in seen] == ["", "", ""]
    assert all(kernel.result.lds_accesses["placed"] for kernel in seen)
