"""`pytest --wavelint`, which must be found through the installed package's entry point."""
import shutil

import kernels
import pytest

pytest_plugins = ["pytester"]

TESTS = """
import kernels, pytest, unittest

def test_faulty(): kernels.faulty()

def test_mended(): kernels.mended()

def test_that_catches_everything():
    try: kernels.faulty()
    except BaseException: pass

def test_that_skips():
    kernels.faulty()
    pytest.skip("no GPU")

def test_that_fails_anyway():
    kernels.faulty()
    assert 1 == 2

@pytest.mark.xfail
def test_that_knows(): kernels.faulty()

@pytest.fixture
def kernel(): return kernels.faulty()

def test_with_a_fixture(kernel): pass

class Old(unittest.TestCase):
    def test_of_unittest(self): kernels.faulty()
"""


@pytest.fixture
def run(pytester, monkeypatch):
    monkeypatch.setenv("TRITON_CACHE_DIR", str(pytester.path / "cache"))
    shutil.copy(kernels.__file__, pytester.path)
    pytester.makepyfile(test_kernels=TESTS)
    return pytester.runpytest_subprocess


def test_it_fails_the_tests_that_compile_a_fault(run, pytester):
    pytester.makepyfile(test_import="import kernels\nkernels.faulty()")
    outcome = run("--wavelint", "-v", "--continue-on-collection-errors")
    outcome.assert_outcomes(passed=1, failed=5, errors=2, xfailed=1)
    alone = run("--wavelint", "-k", "that_knows", "test_kernels.py")
    alone.stdout.fnmatch_lines(["wavelint rejected `*` at *kernels.py:*"])
    outcome.stdout.fnmatch_lines([
        "*::test_mended PASSED*",
        "*ERROR collecting test_import.py*",
        "*_ test_faulty _*",
        f"*kernels.py:{kernels.line_of('use')}: the kernel `scale` for gfx942 has errors",
        "error[[]wait/read-before-load[]]*",
        "*assert 1 == 2",
        "*Captured wavelint call*",
        "wavelint checked 9 kernels",
    ])


def test_it_is_off_unless_asked(run):
    run("-k", "test_faulty").assert_outcomes(passed=1)


def test_it_takes_parameters_from_the_settings(run):
    setting = 'wavelint_params={"severities": {"wait/*": "warning"}}'
    run("--wavelint", "-k", "test_faulty", "-o", setting).assert_outcomes(passed=1, warnings=1)
    outcome = run("--wavelint", "-o", 'wavelint_params={"strcit": true}')
    assert outcome.ret == pytest.ExitCode.USAGE_ERROR
    outcome.stderr.fnmatch_lines(["*unknown parameter `strcit`*"])
