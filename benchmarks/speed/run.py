#!/usr/bin/env python3
"""Measures how fast gpuconform gets to a verdict, beside PyTorch and against its targets, and prints Markdown."""

import argparse
import json
import os
import platform
import re
import subprocess
import sys
from collections.abc import Callable, Iterable
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from command_tables import COMMANDS, TIERS, Suite, print_commands, print_tiers
from process_tree import measure
from verdict_tables import Timing, print_stages, print_verdicts
from workloads import Effort, Laps, Workload, workloads

PARTS = ["verdicts", "stages", *COMMANDS]


def some_of(choices: Iterable[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        words = [word for word in text.split(",") if word]
        if not set(words) <= set(choices):
            raise argparse.ArgumentTypeError(f"choose from {','.join(choices)}")
        return words

    return parse


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, epilog="A missed target does not change the exit status.")
    parser.add_argument("--bin", type=Path, default=Path(__file__).parents[2] / "build/bin", help="the built programs")
    parser.add_argument("--parts", type=some_of(PARTS), default=PARTS, help=f"some of {','.join(PARTS)}; '' for none")
    parser.add_argument("--only", type=re.compile, default="", metavar="REGEX", help="the cases whose text has a match")
    parser.add_argument("--rounds", type=int, default=3, help="the fewest for each median")
    parser.add_argument("--host", action="store_true", help="no GPU: host subjects, and PyTorch on the CPU")
    parser.add_argument("--quick", action="store_true", help="small sizes and one round, to see that it works")
    parser.add_argument("--tiers", type=some_of(TIERS), default=[], help=f"also run some of {','.join(TIERS)}")
    parser.add_argument("--out", type=Path, help="keep the records of each tier here")
    parser.add_argument("arguments", nargs="*", help="after --, for gpuconform when it runs a tier")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be 1 or more")
    return options


def time_ours(timer: Path, plan: dict[str, Any]) -> Any:
    # A real run has more threads than cores, so OpenMP lets idle ones sleep. The timer alone would let them spin.
    environment = {"OMP_WAIT_POLICY": "passive"} | os.environ
    done = subprocess.run(
        [timer], input=json.dumps(plan), stdout=subprocess.PIPE, text=True, env=environment, check=False
    )
    if done.returncode != 0:
        sys.exit(f"{timer} exited with {done.returncode}")
    return json.loads(done.stdout)


def time_pytorch(chosen: list[Workload], effort: Effort, *, on_host: bool) -> list[Laps | None]:
    if find_spec("torch") is None:
        print("\nPyTorch is not installed, so nothing is compared with it.")
        return [None] * len(chosen)
    # Only now, so that its threads and its CUDA context are not there while gpuconform runs.
    import pytorch_side

    print(f"\nCompared with {pytorch_side.describe()}.")
    return [pytorch_side.time_workload(each, effort, on_host=on_host) for each in chosen]


def print_machine(program: str, device: dict[str, str], libraries: dict[str, str]) -> None:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"# Speed of {measure([program, '--version']).output.strip()}\n")
    print(f"- CPU: {models[0] if models else platform.machine()}, {len(os.sched_getaffinity(0))} threads")
    facts = ", ".join(f"{key} {value}" for key, value in device.items() if key != "name")
    print("- GPU:", f"{device['name']} ({facts})" if device else "none; the targets are for an H100")
    print("- Libraries:", ", ".join(f"{name} {version}" for name, version in libraries.items()))
    print("- Times are medians, ± half the distance between the quartiles.")


def main() -> None:
    options = parse_options()
    effort = Effort(1, 0) if options.quick else Effort(options.rounds, 0.15)
    every = workloads(on_host=options.host, quick=options.quick)
    asked = {part: part in options.parts for part in ("verdicts", "stages")}
    chosen = [each for each in every if any(asked.values()) and options.only.search(each.case)]
    plan = {
        "subjects": [subject for each in every for subject in each.subjects],
        "workloads": [{"case": each.case, "subjects": each.subjects} for each in chosen],
    }
    ours = time_ours(options.bin / "gpuconform-timer", plan | asked | asdict(effort))
    program = str(options.bin / "gpuconform")
    print_machine(program, ours["device"], ours["libraries"])

    command = [program] if options.host else [program, "--require-gpu"]
    suite = Suite(command, every[0].subjects[0], effort.rounds, few_cases=200 if options.quick else 1000)
    if names := [name for name in COMMANDS if name in options.parts]:
        print_commands(suite, names)
    if options.tiers:
        print_tiers(suite, options.tiers, options.arguments, options.out)
    if chosen:
        timings = list(map(Timing, chosen, ours["laps"], time_pytorch(chosen, effort, on_host=options.host)))
        if asked["verdicts"]:
            print_verdicts(timings)
        if asked["stages"]:
            print_stages(timings)


if __name__ == "__main__":
    main()
