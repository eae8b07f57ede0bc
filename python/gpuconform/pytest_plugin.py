"""Makes a test of each op and type of the subjects in a test module. Each runs in a worker of its own."""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from gpuconform._program import PROGRAM
from gpuconform._subjects import Subject, functions_of, is_function_of, registered, subjects_of

_SHARE = "gpuconform_share"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("gpuconform")
    group.addoption("--gpuconform-tier", default="default", choices=("smoke", "default", "full", "huge"))
    group.addoption(
        "--gpuconform-device",
        default="auto",
        choices=("auto", "cpu", "gpu"),
        help="auto is the GPU for a subject with framework='torch', if PyTorch sees one; gpu fails without one",
    )
    group.addoption("--gpuconform-flags", default="", help="further flags for gpuconform, such as '--seed 7'")


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(obj: object) -> list[pytest.Item] | None:
    """A subject named test_gemm is no test function."""
    return [] if any(is_function_of(subject, obj) for subject in registered) else None


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Any, None]:
    report = (yield).get_result()
    if report.passed and type(collector) is pytest.Module:  # and not one of doctests
        report.result += [_test_of(subject, collector) for subject in subjects_of(collector.module)]


def _test_of(subject: Subject, collector: pytest.Module) -> "SubjectTest":
    name = f"{getattr(subject.function, '__name__', 'subject')}[{'-'.join(subject.key)}]"
    test = SubjectTest.from_parent(collector, name=name, subject=subject)
    outermost, *_ = *functions_of(subject, collector.module), subject.function
    for mark in getattr(outermost, "pytestmark", ()):
        test.add_marker(getattr(pytest.mark, mark.name)(*mark.args, **mark.kwargs))
    return test


def pytest_terminal_summary(terminalreporter: Any) -> None:
    """A pass says little if the subject declined most cases."""
    shares = [(each.nodeid, dict(each.user_properties).get(_SHARE)) for each in terminalreporter.getreports("passed")]
    if lines := [f"{share:>4}  {test}" for test, share in shares if share]:
        terminalreporter.section("gpuconform: share of the tier that each subject ran")
        terminalreporter.line("\n".join(lines))


class SubjectTest(pytest.Item):
    def __init__(self, *, subject: Subject, **others: Any) -> None:
        super().__init__(**others)
        self._subject = subject

    def runtest(self) -> None:
        if self.get_closest_marker("parametrize"):
            pytest.fail("a subject cannot be parametrized; register one for each value, in a loop", pytrace=False)
        # The worker must find the modules that pytest has found.
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(str(Path(each).resolve()) for each in sys.path)}
        done = subprocess.run(
            self._command(), env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
        )
        if done.returncode != 0:
            pytest.fail(done.stdout, pytrace=False)
        self.add_report_section("call", "gpuconform", done.stdout)
        self.user_properties.append(("gpuconform", done.stdout.strip().rpartition("\n")[2]))
        if share := re.search(r"^ +(\d+%)  ", done.stdout, re.MULTILINE):
            self.user_properties.append((_SHARE, share[1]))

    def reportinfo(self) -> tuple[Path, int, str]:
        code = getattr(self._subject.function, "__code__", None)
        return self.path, code.co_firstlineno - 1 if code else 0, self.name

    def _command(self) -> list[str]:
        name, op, precision = self._subject.key
        option = self.config.getoption
        assert isinstance(self.parent, pytest.Module)
        device = option("gpuconform_device")
        place = [str(self.path), self.parent.module.__name__, name]
        worker = [sys.executable, "-m", "gpuconform._pytest_worker", *place, device]
        return [
            *(str(PROGRAM), "--worker", shlex.join(worker)),
            *("--op", op, "--precision", precision, "--tier", option("gpuconform_tier")),
            *(["--require-gpu"] if device == "gpu" else []),
            *shlex.split(option("gpuconform_flags")),
        ]
