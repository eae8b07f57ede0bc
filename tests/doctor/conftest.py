"""Runs the real gpuconform doctor. ctest gives the program's path in GPUCONFORM."""

import json
import os
import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

PROGRAM = Path(os.environ["GPUCONFORM"]).absolute()
ALL_CHECKS = ["allocate", "copy", "launch", "cublas", "cublaslt", "cusparse", "cudnn", "thrust"]


@dataclass(frozen=True)
class Visit:
    status: int
    out: str
    err: str

    @cached_property
    def report(self) -> dict[str, Any]:
        return json.loads(self.out)

    @property
    def findings(self) -> list[tuple[str, str]]:
        return [(finding["severity"], finding["id"]) for finding in self.report["findings"]]

    @property
    def advice(self) -> str:
        """The gravest finding and its fix."""
        return "{text}; {fix}".format(**self.report["findings"][0])

    def passed(self, device: int = 0) -> list[str]:
        return [check["name"] for check in self.report["devices"][device]["checks"] if not check["problem"]]


def visit(program: Path, *arguments: object, **environment: str) -> Visit:
    command = [program, "doctor", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    print(done.stdout, done.stderr)
    return Visit(done.returncode, done.stdout, done.stderr)
