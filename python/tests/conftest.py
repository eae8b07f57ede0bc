"""The package must be whole, with its program and its extension: installed, or build/python in PYTHONPATH."""

import json
import os
import shlex
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import pytest

import gpuconform
from gpuconform._program import PROGRAM

ROOT = Path(__file__).parents[2]
PYTHON = shlex.quote(sys.executable)


@dataclass(frozen=True)
class Run:
    status: int
    output: str
    header: dict[str, Any]
    verdicts: list[dict[str, Any]]

    @property
    def statuses(self) -> list[str]:
        return [verdict["status"] for verdict in self.verdicts]


@dataclass(frozen=True)
class Suite:
    program: str
    folder: Path

    def worker(self, source: str, serve: str = "gpuconform.serve()") -> str:
        """The command of a worker whose subjects `source` defines."""
        script = self.folder / "worker.py"
        script.write_text(f"import gpuconform\nimport numpy as np\n{textwrap.dedent(source)}\n{serve}\n")
        return f"{PYTHON} {shlex.quote(str(script))}"

    def call(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run([self.program, *arguments], cwd=self.folder, capture_output=True, text=True)

    def pytest(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        """Only an installed package has the entry point by which pytest finds the plugin."""
        plugin = [] if entry_points(group="pytest11", name="gpuconform") else ["-p", "gpuconform.pytest_plugin"]
        command = [sys.executable, "-m", "pytest", *plugin, *arguments]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True)

    def run(self, worker: str, *cases: str, flags: tuple[str, ...] = ("--tier", "smoke")) -> Run:
        arguments = [self.program, "--worker", worker, "--report", str(self.folder), *flags]
        arguments += [word for case in cases for word in ("--case", case)]
        done = subprocess.run(arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=120)
        records = self.folder / "results.jsonl"
        lines = [json.loads(line) for line in records.read_text().splitlines()] if records.exists() else [{}]
        return Run(done.returncode, done.stdout, lines[0], [line for line in lines if "case" in line])


def needed(module: str):
    """In CI, a framework that is missing must not pass for one that works."""
    return import_module(module) if os.environ.get("CI") else pytest.importorskip(module)


@pytest.fixture
def torch():
    module = needed("torch")
    module.manual_seed(1)
    return module


@pytest.fixture(params=["cpu", "cuda"])
def device(request, torch) -> str:
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("no GPU")
    return request.param


@pytest.fixture
def suite(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Suite:
    if not PROGRAM.is_file():
        pytest.fail(f"there is no {PROGRAM}; build it, and put build/python in PYTHONPATH")
    monkeypatch.setenv("PYTHONPATH", str(Path(gpuconform.__file__).parents[1].absolute()), prepend=os.pathsep)
    monkeypatch.delenv("GPUCONFORM_REQUIRE_GPU", raising=False)
    return Suite(str(PROGRAM), tmp_path)
