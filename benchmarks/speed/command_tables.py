"""Whole runs of gpuconform, from start to exit."""

import json
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path
from statistics import median

from process_tree import Usage, measure, memory_when_printing
from tables import duration, mebibytes, median_and_spread, outcome, print_table

Rows = Iterator[list[str]]

# Peaks are sampled, and allocators keep what was freed.
MEMORY_NOISE = 16 * 2**20


@dataclass(frozen=True)
class Suite:
    command: list[str]
    gemm_subject: str
    rounds: int
    few_cases: int

    def run(self, *arguments: str) -> list[Usage]:
        return [measure([*self.command, *arguments]) for _ in range(self.rounds)]


def timed_row(name: str, seconds: Sequence[float], target: float) -> list[str]:
    return [name, median_and_spread(seconds), f"{target} s", outcome(median(seconds) <= target)]


def listing(suite: Suite) -> Rows:
    runs = suite.run("--gtest_list_tests")
    tests = sum(line.startswith("  ") for line in runs[0].output.splitlines())
    yield timed_row(f"listing, per 50,000 tests ({tests:,} listed)", [run.seconds * 50_000 / tests for run in runs], 1)


def rerun(suite: Suite) -> Rows:
    runs = suite.run("--subject", suite.gemm_subject, "--case", "gemm float m=64 n=33 k=1966 trans=nt")
    yield timed_row("rerunning one small case", [run.seconds for run in runs], 2)


def smoke(suite: Suite) -> Rows:
    yield timed_row("`smoke`", [run.seconds for run in suite.run("--tier", "smoke")], 5)


def run_and_list(suite: Suite, copies: int) -> tuple[Usage, int]:
    """A run, and the memory of its list. The copies have the same shapes, and differ in alpha."""
    shapes = list(islice(product(range(28, 38), repeat=3), suite.few_cases))
    with tempfile.NamedTemporaryFile("w", suffix=".cases") as cases:
        for copy in range(copies):
            cases.writelines(f"gemm float m={m} n={n} k={k} alpha={copy + 2}\n" for m, n, k in shapes)
        cases.flush()
        command = [*suite.command, "--subject", suite.gemm_subject, "--cases", cases.name]
        return measure(command, with_memory=True), memory_when_printing([*command, "--gtest_list_tests"])


def scaling(suite: Suite) -> Rows:
    (few, few_listed), (many, many_listed) = run_and_list(suite, 1), run_and_list(suite, 10)
    name = f"{suite.few_cases:,} to {10 * suite.few_cases:,} cases"
    ratio = many.seconds / few.seconds
    times = f"{duration(few.seconds)} to {duration(many.seconds)}: {ratio:.1f}x"
    yield [f"{name}, time", times, "11x", outcome(ratio <= 11)]
    peaks = f"{mebibytes(few.peak_bytes)} to {mebibytes(many.peak_bytes)}: {many.peak_bytes / few.peak_bytes:.2f}x"
    for_list = many_listed - few_listed
    target = f"grows by the list's {mebibytes(for_list)}, within {mebibytes(MEMORY_NOISE)}"
    yield [f"{name}, peak memory", peaks, target, outcome(many.peak_bytes - few.peak_bytes <= for_list + MEMORY_NOISE)]


COMMANDS: dict[str, Callable[[Suite], Rows]] = {each.__name__: each for each in (listing, rerun, smoke, scaling)}


def print_commands(suite: Suite, names: Sequence[str]) -> None:
    rows = (row for name in names for row in COMMANDS[name](suite))
    print_table("From start to exit", ["measure", "result", "target", "outcome"], rows)


@dataclass(frozen=True)
class TierTarget:
    seconds: int
    verdicts: int = 1
    gibibytes: float = float("inf")

    def __str__(self) -> str:
        more = f", {self.verdicts:,} verdicts, under {self.gibibytes} GiB" if self.verdicts > 1 else ""
        return f"{self.seconds} s{more}"

    def is_met(self, run: Usage, verdicts: int) -> bool:
        return run.seconds <= self.seconds and verdicts >= self.verdicts and run.peak_bytes < self.gibibytes * 2**30


TIERS = {
    "smoke": TierTarget(5),
    "default": TierTarget(150, 50_000, 8),
    "full": TierTarget(480),
    "huge": TierTarget(300),
}


def tier_row(suite: Suite, tier: str, arguments: Sequence[str], folder: Path) -> list[str]:
    command = [*suite.command, "--tier", tier, "--report", str(folder), *arguments]
    run = measure(command, with_memory=True, statuses=(0, 1))
    (folder / "console.txt").write_text(run.output)
    with (folder / "results.jsonl").open() as lines:
        statuses = [record["status"] for record in map(json.loads, lines) if record["record"] == "verdict"]
    verdicts = sum(status not in ("unsupported", "skipped") for status in statuses)
    figures = [duration(run.seconds), f"{verdicts:,}", mebibytes(run.peak_bytes), str(run.status)]
    return [f"`{tier}`", *figures, str(TIERS[tier]), outcome(TIERS[tier].is_met(run, verdicts))]


def print_tiers(suite: Suite, tiers: Sequence[str], arguments: Sequence[str], out: Path | None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        print_table(
            " ".join(["Tiers, with `--report`", *(["and", f"`{' '.join(arguments)}`"] if arguments else [])]),
            ["tier", "time", "verdicts checked", "peak host memory", "exit status", "target", "outcome"],
            (tier_row(suite, tier, arguments, (out or Path(scratch)) / tier) for tier in tiers),
        )
