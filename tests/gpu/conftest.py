"""Runs the real gpuconform on a GPU, and skips the test where there is none. ctest gives its path in GPUCONFORM."""

import json
import os
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

SUITE = Path(os.environ["GPUCONFORM"])
FAULTY_WORKER = shlex.quote(str(SUITE.with_name("gpuconform-faulty-cuda-worker")))


@dataclass(frozen=True)
class Run:
    out: str
    err: str
    header: dict
    verdicts: list[dict]


@pytest.fixture
def on_gpu(tmp_path):
    def run(flags, cases):
        command = [SUITE, *flags, "--report", tmp_path, "--require-gpu", "--seed=1"]
        done = subprocess.run(
            [*command, *(f"--case={case}" for case in cases)], capture_output=True, text=True, check=False
        )
        if "a GPU is required" in done.stderr and not os.environ.get("GPUCONFORM_REQUIRE_GPU"):
            pytest.skip("no GPU")
        print(done.stdout, done.stderr)
        header, *records = map(json.loads, (tmp_path / "results.jsonl").read_text().splitlines())
        return Run(done.stdout, done.stderr, header, [record for record in records if record["record"] == "verdict"])

    return run
