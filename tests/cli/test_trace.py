"""What a worker says of its kernels and counters reaches the user. The worker here is scripted."""

import json
import re
import shlex
from typing import Any

from conftest import HARMLESS, HOST_WORKER, TRIGGER, cases, gpuconform, recorded, scripted

KERNELS = [
    {"name": "void tile<float, 32>(float const*)", "launches": 1200, "seconds": 0.0025},
    {"name": "reduce", "launches": 1, "seconds": 0},
]
COUNTERS = {"dram__bytes.sum": 1234567, "lts__t_sector_hit_rate.pct": 12.5}


def failing_with(**trace: Any) -> list[str]:
    """The output stays unwritten, so the verdict is a failure."""
    return [*scripted(answer=json.dumps({"status": "ok", **trace})), *cases(TRIGGER)]


def test_kernels_and_counters_reach_the_records() -> None:
    (verdict,) = recorded(*failing_with(kernels=KERNELS, counters=COUNTERS), "--trace").verdicts
    assert (verdict["kernels"], verdict["counters"]) == (KERNELS, COUNTERS)


def test_a_failure_shows_its_kernels_and_counters() -> None:
    run = gpuconform(*failing_with(kernels=KERNELS, counters=COUNTERS), "--trace")
    assert re.findall(r"(?:kernel|counter): .*", run.out) == [
        "kernel: void tile<float, 32>(float const*) (1,200 launches, 2500.0 us)",
        "kernel: reduce (1 launch, not timed)",
        "counter: dram__bytes.sum = 1234567",
        "counter: lts__t_sector_hit_rate.pct = 12.5",
    ]


def test_a_long_trace_is_cut_in_the_failure_and_whole_in_the_records() -> None:
    kernels = [{"name": str(number) * 500, "launches": 1, "seconds": 0} for number in range(10)]
    run = recorded(*failing_with(kernels=kernels), "--trace")
    assert re.findall(r"kernel: (\d+)\.\.\. ", run.out) == [str(number) * 160 for number in range(8)]
    assert "kernels not shown: 2\n" in run.out
    assert run.verdicts[0]["kernels"] == kernels


def test_the_rerun_line_asks_for_the_same_probes() -> None:
    run = gpuconform(*failing_with(), "--trace", "--counters", "a.sum,b.sum", "--counters", "c.sum")
    words = shlex.split(re.findall(r"rerun: (.*)", run.out)[0])
    assert "--trace" in words
    assert words[words.index("--counters") + 1] == "a.sum,b.sum,c.sum"


def test_a_probe_that_is_not_available_is_named_once_and_the_run_goes_on() -> None:
    run = recorded(*scripted(), *cases(HARMLESS, "gemm float m=1 n=1 k=1 data=ones"), "--trace", "--counters", "a.sum")
    assert (run.status, run.statuses) == (0, ["pass", "pass"])
    assert run.err.count("--trace is not available: this worker does not offer it") == 1
    assert run.err.count("--counters is not available: this worker does not offer it") == 1


def test_host_subjects_run_without_a_trace() -> None:
    run = recorded("--worker", HOST_WORKER, "--subject", "openblas", *cases(HARMLESS), "--trace")
    assert (run.status, run.statuses) == (0, ["pass"])
    assert "kernels" not in run.verdicts[0]
    assert run.err.count("--trace and --counters need a GPU") == 1
