"""Makes a test of each op and type of the subjects in a test module. Each runs in a worker of its own."""

import os
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest

from gpuconform._program import PROGRAM
from gpuconform._subjects import Subject, registered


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


@pytest.hookimpl(tryfirst=True)  # a subject named test_gemm takes no fixtures
def pytest_pycollect_makeitem(collector: pytest.Collector, name: str, obj: object) -> list[pytest.Item] | None:
    subjects = [subject for subject in registered if subject.function is obj]
    if not subjects or not isinstance(collector, pytest.Module):
        return None
    return [
        SubjectTest.from_parent(collector, name=f"{name}[{'-'.join(subject.key)}]", attribute=name, subject=subject)
        for subject in subjects
    ]


class SubjectTest(pytest.Item):
    def __init__(self, *, attribute: str, subject: Subject, **others: Any) -> None:
        super().__init__(**others)
        self._attribute = attribute
        self._subject = subject
        for mark in getattr(subject.function, "pytestmark", ()):
            self.add_marker(getattr(pytest.mark, mark.name)(*mark.args, **mark.kwargs))

    def runtest(self) -> None:
        # The worker must find the modules that pytest has found.
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(str(Path(each).resolve()) for each in sys.path)}
        done = subprocess.run(
            self._command(), env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
        )
        if done.returncode != 0:
            pytest.fail(done.stdout, pytrace=False)
        self.add_report_section("call", "gpuconform", done.stdout)
        self.user_properties.append(("gpuconform", done.stdout.strip().rpartition("\n")[2]))

    def reportinfo(self) -> tuple[Path, int, str]:
        code = getattr(self._subject.function, "__code__", None)
        return self.path, code.co_firstlineno - 1 if code else 0, self.name

    def _command(self) -> list[str]:
        _, op, precision = self._subject.key
        option = self.config.getoption
        assert isinstance(self.parent, pytest.Module)
        device = option("gpuconform_device")
        place = [str(self.path), self.parent.module.__name__, self._attribute]
        worker = [sys.executable, "-m", "gpuconform._pytest_worker", *place, device]
        return [
            *(str(PROGRAM), "--worker", shlex.join(worker), "--subject", self._subject.key[0]),
            *("--op", op, "--precision", precision, "--tier", option("gpuconform_tier")),
            *(["--require-gpu"] if device == "gpu" else []),
            *shlex.split(option("gpuconform_flags")),
        ]
