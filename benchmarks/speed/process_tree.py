"""Runs a command, and measures its time and the memory of all its processes."""

import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter, sleep


@dataclass(frozen=True)
class Usage:
    seconds: float
    peak_bytes: int
    status: int
    output: str


def proportional_sizes(pid: int) -> Iterator[int]:
    """Of a process and its descendants. A page that n of them share counts 1/n in each, and so once in the sum."""
    process = Path(f"/proc/{pid}")
    with suppress(FileNotFoundError, ProcessLookupError):  # it has just ended
        lines = (process / "smaps_rollup").read_text().splitlines()
        yield from (int(line.split()[1]) * 1024 for line in lines if line.startswith("Pss:"))
        for children in process.glob("task/*/children"):
            for child in children.read_text().split():
                yield from proportional_sizes(int(child))


def sample_peak(process: subprocess.Popen[bytes]) -> int:
    peak = 0
    while process.returncode is None:
        start = perf_counter()
        peak = max(peak, sum(proportional_sizes(process.pid)))
        sleep(0.002 + 10 * (perf_counter() - start))  # a sample holds up the process's calls to mmap
    return peak


def memory_when_printing(command: Sequence[str]) -> int:
    """For a command too short to sample. It must print more than the pipe holds, which makes it wait."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, pipesize=4096) as process:
        assert process.stdout
        process.stdout.read(1)
        size = sum(proportional_sizes(process.pid))
        process.communicate()
    if process.returncode != 0:
        sys.exit(f"{shlex.join(command)} exited with {process.returncode}")
    return size


def measure(command: Sequence[str], *, with_memory: bool = False, statuses: Sequence[int] = (0,)) -> Usage:
    with tempfile.TemporaryFile("w+", errors="replace") as log, ThreadPoolExecutor(1) as sampler:
        start = perf_counter()
        with subprocess.Popen(command, stdout=log, stderr=log) as process:
            peak = sampler.submit(sample_peak, process) if with_memory else None
            status = process.wait()
            seconds = perf_counter() - start
        log.seek(0)
        output = log.read()
    if status not in statuses:
        sys.exit(f"{shlex.join(command)} exited with {status}:\n{output[-2000:]}")
    return Usage(seconds, peak.result() if peak else 0, status, output)
