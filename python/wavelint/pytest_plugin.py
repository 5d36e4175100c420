"""`pytest --wavelint` fails each test that has Triton compile a faulty kernel.

Nothing is raised into the test, which might catch it. The verdict comes when its phase has ended.
"""
from __future__ import annotations

import json
from collections.abc import Generator
from typing import Any

import pytest

from .triton import Kernel, KernelError, listen


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("wavelint").addoption(
        "--wavelint", action="store_true",
        help="check each kernel that Triton compiles for an AMD GPU, and fail the test that "
             "compiles a faulty one")
    parser.addini("wavelint_params", "further parameters of wavelint's checks, as a JSON object",
                  default="{}")


def pytest_configure(config: pytest.Config) -> None:
    if not config.getoption("wavelint"):
        return
    watcher = Watcher()
    try:
        config.add_cleanup(listen(watcher.note, **json.loads(config.getini("wavelint_params"))))
    except ImportError as error:
        raise pytest.UsageError(f"--wavelint: {error}") from None
    except (TypeError, ValueError) as error:
        raise pytest.UsageError(f"wavelint_params must be a JSON object of parameters: {error}")
    config.pluginmanager.register(watcher)


class Watcher:
    def __init__(self) -> None:
        self.checked = 0
        self.faulty: list[Kernel] = []
        self.summary: list[str] = []

    def note(self, kernel: Kernel) -> None:
        self.checked += 1
        if kernel.result.passed:
            kernel.warn()
        else:
            self.faulty.append(kernel)
            self.summary.append(f"wavelint rejected `{kernel.name}` at {kernel.file}:{kernel.line}")

    def take_faults(self) -> str:
        faulty, self.faulty = self.faulty, []
        return "\n\n".join(str(KernelError(kernel)) for kernel in faulty)

    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> None:
        """This runs before pytest's own, which then takes the fault as any other failure."""
        if not (faults := self.take_faults()):
            return
        if call.excinfo and not call.excinfo.errisinstance(pytest.skip.Exception):
            item.add_report_section(call.when, "wavelint", faults)
            return
        try:
            pytest.fail(faults, pytrace=False)
        except pytest.fail.Exception:
            call.excinfo = pytest.ExceptionInfo.from_current()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self) -> Generator[None, Any, None]:
        """For a kernel that a module compiles when it is imported."""
        report = (yield).get_result()
        faults = self.take_faults()
        if faults and report.failed:
            report.sections.append(("wavelint", faults))
        elif faults:
            report.outcome, report.longrepr = "failed", faults

    def pytest_terminal_summary(self, terminalreporter: Any, config: pytest.Config) -> None:
        if not config.pluginmanager.has_plugin("dsession"):  # Under xdist, workers have the counts.
            terminalreporter.write_line(
                f"wavelint checked {self.checked} kernel{'' if self.checked == 1 else 's'}")
        for line in dict.fromkeys(self.summary):  # A test that is marked xfail hides its own.
            terminalreporter.write_line(line)
