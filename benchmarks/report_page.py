#!/usr/bin/env python3
"""Measures how long the HTML page of a large run takes to make, to open in Chromium, and to filter."""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from tests.cli.chromium import Browser, launch  # noqa: E402

TARGET_SECONDS = 2
OPS = ["gemm", "syrk", "spmv", "spmm", "spgemm", "conv_backward_filter"]
CAUSES = ["race", "never_written", "lost_term", "inputs_rounded", "alpha_ignored", "stray_write", "truncation", None]
Record = dict[str, object]


def evidence(draw: random.Random, subject: str, case: str) -> Record:
    cause = draw.choice(CAUSES)
    return {
        "status": "fail",
        "cause": cause,
        "explanation": f"a fault of the kind {cause} at {draw.randrange(50)}" if cause else "",
        "reason": f"relative error {draw.random():.1e} is more than threshold {draw.random() * 1e-5:.1e}",
        "details": [
            f"at [{draw.randrange(99)}, 7]: expected {draw.random()} (Eigen, float), actual {draw.random()}",
            f"{draw.randrange(16384)} of 16,384 elements differ, evenly spread; the same on a rerun",
        ],
        "rerun": f"gpuconform --subject {subject} --seed 1 --case '{case}'",
        "map": {"rows": 128, "columns": 128, "cells": [f"{draw.randrange(10**24):024}" for _ in range(24)]},
    }


def made_up_records(count: int, failing: float) -> Iterator[Record]:
    """A traced run that is harder than a real one: no two verdicts share a case, and no two failures a map."""
    draw = random.Random(1)
    yield {"record": "header", "version": 1, "seed": 1, "tier": "full", "devices": [{"name": "a made-up GPU"}]}
    for number in range(count):
        op, precision = draw.choice(OPS), draw.choice(["float", "double"])
        subject, terms = f"subject{draw.randrange(15)}", int(10 ** draw.uniform(0, 6))
        case = f"{op} {precision} m={number} n=128 k={terms} trans=nt alpha=0.7"
        bits = 24 if precision == "float" else 53
        threshold = 4 * 2**-bits * (terms + 3) ** 0.5
        fails = draw.random() < failing
        kernel = f"sm90_xmma_{op}_{precision}_tilesize{draw.randrange(200)}x128x32_stage3_warpsize2x2x1_execute"
        yield {
            "record": "verdict",
            "op": op,
            "precision": precision,
            "subject": subject,
            "variant": f"algo{draw.randrange(400)}" if subject == "subject0" else "",
            "case": case,
            "status": "pass",
            "class": draw.choice(["ieee", "tf32"]),
            "gpu": True,
            "terms": terms,
            "error": threshold * 10 ** (draw.uniform(0, 5) if fails else draw.uniform(-2, 0)),
            "threshold": threshold,
            "bits": round(bits - draw.uniform(0, 15 if fails else 4), 2),
            "kernels": [{"name": kernel, "launches": 1, "seconds": draw.random() * 1e-3}],
        } | (evidence(draw, subject, case) if fails else {})
    yield {"record": "end", "verdicts": count, "exit_status": int(failing > 0)}


def seconds_of(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def measure(program: Path, browser: Browser, folder: Path, count: int, failing: float) -> float:
    """Prints a row of the table, and returns the time to open the page."""
    with (folder / "results.jsonl").open("w") as records:
        records.writelines(json.dumps(record) + "\n" for record in made_up_records(count, failing))
    making = seconds_of(lambda: subprocess.run([program, "report", folder], check=True, capture_output=True))
    page = folder / "report.html"
    openings, filterings = [], []
    for _ in range(5):
        openings.append(seconds_of(lambda: browser.open(page)))
        filterings.append(seconds_of(lambda: browser.filter("gemm float")))
        if browser.problems or f"of {count:,} match" not in browser.texts("#matches")[0]:
            sys.exit(f"the page does not work: {browser.problems}")
    opening, filtering = statistics.median(openings), statistics.median(filterings)
    size = page.stat().st_size / 2**20
    print(f"| {count:,} | {failing:.0%} | {making:.1f} s | {size:.0f} MiB | {opening:.2f} s | {filtering:.2f} s |")
    return opening


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=ROOT / "build/bin", help="the folder of gpuconform")
    parser.add_argument("--verdicts", type=int, default=200_000)
    options = parser.parse_args()
    print("| verdicts | failing | make | size | open | filter |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, launch() as browser:
        program = options.bin / "gpuconform"
        slowest = max(measure(program, browser, Path(folder), options.verdicts, failing) for failing in (0, 0.9))
    print(f"\nThe target of {TARGET_SECONDS} s to open is {'met' if slowest < TARGET_SECONDS else 'missed'}.")
    return int(slowest >= TARGET_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
