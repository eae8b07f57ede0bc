"""Runs workers under the real gpuconform, whose path is in the environment variable GPUCONFORM."""

import json
import os
import shlex
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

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

    def run(self, worker: str, *cases: str, flags: tuple[str, ...] = ("--tier", "smoke")) -> Run:
        arguments = [self.program, "--worker", worker, "--report", str(self.folder), *flags]
        arguments += [word for case in cases for word in ("--case", case)]
        done = subprocess.run(arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=120)
        records = self.folder / "results.jsonl"
        lines = [json.loads(line) for line in records.read_text().splitlines()] if records.exists() else [{}]
        return Run(done.returncode, done.stdout, lines[0], [line for line in lines if "case" in line])


@pytest.fixture
def suite(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Suite:
    program = Path(os.environ.get("GPUCONFORM", ROOT / "build/bin/gpuconform"))
    if not program.is_file():
        pytest.fail(f"there is no {program}; build it, or give its path in GPUCONFORM")
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "python"), prepend=os.pathsep)
    monkeypatch.delenv("GPUCONFORM_REQUIRE_GPU", raising=False)
    return Suite(str(program), tmp_path)
