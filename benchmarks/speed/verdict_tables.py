"""Single verdicts, side by side with PyTorch, and the stages of which they consist."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from statistics import median

from tables import duration, median_and_spread, outcome, print_table
from workloads import Laps, Workload

FURTHER_TARGET = 2
STAGES = ("inputs", "reference", "worker", "first judge", "later judge")


@dataclass(frozen=True)
class Timing:
    workload: Workload
    ours: Laps
    pytorch: Laps | None

    def compare(self, lap: str, subject: str, target: float) -> list[str]:
        row = [self.workload.name, subject, median_and_spread(self.ours[lap])]
        if self.pytorch is None:
            return [*row, "-", "-", f"{target}x", "not compared"]
        ratio = median(self.pytorch[lap]) / median(self.ours[lap])
        return [*row, median_and_spread(self.pytorch[lap]), f"{ratio:.2f}x", f"{target}x", outcome(ratio >= target)]

    def gemm_rate(self, laps: Laps | None) -> str:
        if laps is None or self.workload.op != "gemm":
            return "-"
        return f"{2 * prod(self.workload.parameters.values()) / median(laps['reference']) / 1e9:,.0f}"


def print_verdicts(timings: Sequence[Timing]) -> None:
    columns = ["case", "subject", "gpuconform", "PyTorch", "speed-up", "target", "outcome"]
    print_table(
        "A verdict with a fresh reference",
        columns,
        (each.compare("fresh", each.workload.subjects[0], each.workload.target) for each in timings),
    )
    print_table(
        "Each further subject on the same case",
        columns,
        (each.compare("further", each.workload.subjects[1], FURTHER_TARGET) for each in timings),
    )
    print("\nA further subject costs PyTorch an upload, the op, a download and `assert_close`.")
    print("gpuconform's times include its guards and its rerun, which PyTorch's test does not have.")


def print_stages(timings: Sequence[Timing]) -> None:
    print_table(
        "Where the time goes",
        ["case", *STAGES, "reference, GFLOP/s", "PyTorch on the CPU, GFLOP/s"],
        (
            [
                each.workload.name,
                *(duration(median(each.ours[stage])) for stage in STAGES),
                each.gemm_rate(each.ours),
                each.gemm_rate(each.pytorch),
            ]
            for each in timings
        ),
    )
    print("\nEach stage is timed alone; `worker` is one run, with its transfers.")
