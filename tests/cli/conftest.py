"""Runs the real gpuconform, on the host only. ctest gives the paths in GPUCONFORM and GPUCONFORM_BAD_WORKER."""

import json
import os
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

BUILT = Path(__file__).parents[2] / "build/bin"
PROGRAM = Path(os.environ.get("GPUCONFORM", BUILT / "gpuconform")).absolute()
BAD_WORKER = shlex.quote(str(Path(os.environ.get("GPUCONFORM_BAD_WORKER", BUILT / "gpuconform_bad_worker")).absolute()))
MANY_VARIANTS_WORKER = shlex.quote(str(PROGRAM.with_name("gpuconform_many_variants_worker")))
HOST_WORKER = shlex.quote(str(PROGRAM.with_name("gpuconform-host-worker")))
THREADED_WORKER = shlex.quote(str(PROGRAM.with_name("gpuconform_threaded_worker")))

# The bad subjects misbehave from m = 3 on.
TRIGGER = "gemm float m=3 n=2 k=5"
HARMLESS = "gemm float m=1 n=1 k=1"


def read_records(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text().splitlines()]


@dataclass(frozen=True)
class Run:
    status: int
    out: str
    err: str
    records: list[dict[str, Any]]

    @property
    def verdicts(self) -> list[dict[str, Any]]:
        return [record for record in self.records if record["record"] == "verdict"]

    @property
    def statuses(self) -> list[str]:
        return [verdict["status"] for verdict in self.verdicts]

    @property
    def last_line(self) -> str:
        return self.out.splitlines()[-1]


def gpuconform(*arguments: str, **environment: str) -> Run:
    done = subprocess.run([PROGRAM, *arguments], capture_output=True, text=True, env=os.environ | environment)
    records = Path("report/results.jsonl")
    is_recorded = "--report" in arguments and records.exists()
    return Run(done.returncode, done.stdout, done.stderr, read_records(records) if is_recorded else [])


def recorded(*arguments: str, **environment: str) -> Run:
    return gpuconform(*arguments, "--report", "report", **environment)


def cases(*texts: str) -> list[str]:
    return [word for text in texts for word in ("--case", text)]


def bad(subject: str, *texts: str) -> list[str]:
    """The flags that run one subject of bad_worker.cpp on some cases."""
    return ["--worker", BAD_WORKER, "--subject", subject, *cases(*texts)]


def sly(subject: str, *texts: str) -> list[str]:
    """The same for sly_worker.py."""
    worker = shlex.join([sys.executable, str(Path(__file__).with_name("sly_worker.py"))])
    return ["--worker", worker, "--subject", subject, *cases(*texts)]


def rerun_of(verdict: dict[str, Any]) -> list[str]:
    return shlex.split(verdict["rerun"])[1:]


def scripted(open_status: str = "ok", answer: str = "") -> list[str]:
    script = Path(__file__).with_name("scripted_worker.py")
    return ["--worker", shlex.join([sys.executable, "-S", str(script), open_status, answer])]


@pytest.fixture(autouse=True)
def _clean_slate(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith(("GPUCONFORM_", "GTEST_", "CTEST_RESOURCE_", "CUDA_VISIBLE_DEVICES")):
            monkeypatch.delenv(name)
