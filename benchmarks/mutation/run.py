#!/usr/bin/env python3
"""Measures how many mechanical mutants of realistic kernels the default tier catches, beside the peers' rules."""

import argparse
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mutants import SETS, Mutant, build, mutants_of

KERNELS = ["attention", "gemm_bfloat16", "gemm_float", "convolution", "spmm", "softmax", "layer_norm"]  # slowest first
TARGET = 0.99


@dataclass(frozen=True)
class Outcome:
    mutant: Mutant
    sign: str  # witness, crash, hang or none
    input: str
    peers: list[str]  # that reject it
    verdicts: int = 0
    failure: str = ""  # in the default tier

    @property
    def is_set_aside(self) -> bool:
        return self.mutant.set % 2 == 1


@dataclass(frozen=True)
class Study:
    kernel: str
    outcomes: list[Outcome]
    original: dict[str, Any]
    peers: dict[str, dict[str, int]]


def study(kernel: str, every: list[Mutant], options: argparse.Namespace) -> Study:
    drawn = [each for each in every if each.set // 2 == options.draw][:: options.step]
    library, names = options.work / f"{kernel}.so", options.work / f"{kernel}.txt"
    mutants = build(kernel, drawn, library)
    names.write_text("".join(each.name + "\n" for each in mutants))
    command = [options.bin / "gpuconform-mutants", kernel, library, names, str(options.shapes), str(options.terms)]
    environment = os.environ | {"OMP_NUM_THREADS": "1"}  # it forks
    found = json.loads(subprocess.run(command, stdout=subprocess.PIPE, env=environment, check=True).stdout)
    print(f"done: {kernel}", file=sys.stderr)
    outcomes = [Outcome(each, **found["mutants"][each.name]) for each in mutants]
    return Study(kernel, outcomes, found["original"], found["peers"])


def with_sign(outcomes: list[Outcome], *signs: str) -> list[Outcome]:
    return [each for each in outcomes if each.sign in signs]


def share(flags: list[bool]) -> str:
    return f"{sum(flags):,} of {len(flags):,} ({sum(flags) / len(flags):.1%})" if flags else "-"


def caught(outcomes: list[Outcome]) -> str:
    return share([bool(each.failure) for each in outcomes])


def print_rates(studies: list[Study]) -> None:
    print("| kernel | mutants | no witness | hangs | crashes caught | caught, open half | caught, half set aside |")
    print("|---|---|---|---|---|---|---|")
    rows = {each.kernel: each.outcomes for each in studies}
    for name, outcomes in {**rows, "all": [each for row in rows.values() for each in row]}.items():
        wrong = with_sign(outcomes, "witness")
        counts = [f"{len(each):,}" for each in (outcomes, with_sign(outcomes, "none"), with_sign(outcomes, "hang"))]
        halves = [caught([each for each in wrong if each.is_set_aside == aside]) for aside in (False, True)]
        print("| " + " | ".join([name, *counts, caught(with_sign(outcomes, "crash")), *halves]) + " |")


def print_peers(studies: list[Study]) -> None:
    print(
        "\n| kernel | check | mutants caught, both halves | shapes on which it fails the original |\n|---|---|---|---|"
    )
    for each in studies:
        wrong = with_sign(each.outcomes, "witness")
        alarms = f"{'1 or more' if each.original['failure'] else 0} of {each.original['verdicts']:,}"
        print(f"| {each.kernel} | gpuconform | {caught(wrong)} | {alarms} |")
        for peer, counts in each.peers.items():
            rejected = share([peer in outcome.peers for outcome in wrong])
            print(f"| | {peer} | {rejected} | {counts['false_alarms']} of {counts['shapes']} |")


def print_mutants(title: str, outcomes: list[Outcome]) -> None:
    for each in outcomes:
        mutant = each.mutant
        print(f"\n{title}: {mutant.kernel}.h:{mutant.line}, {mutant.name}\n  - {mutant.before}\n  + {mutant.after}")
        if each.input:
            print(f"  {each.sign}: {each.input}")


def main() -> int:
    built = Path(__file__).parents[2] / "build"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=built / "bin", help="the built programs")
    parser.add_argument("--work", type=Path, default=built / "mutants", help="where the mutants are built")
    parser.add_argument("--kernels", type=lambda text: text.split(","), default=KERNELS, help="some of them")
    parser.add_argument("--draw", type=int, choices=range(SETS // 2), default=0, help="which share of the mutants")
    parser.add_argument("--step", type=int, default=1, help="take every STEPth of those")
    parser.add_argument("--shapes", type=int, default=2500, help="on which a witness is sought")
    parser.add_argument("--terms", type=float, default=3e8, help="leave out the tier's cases with more")
    parser.add_argument("--show", choices=["open", "all", "unwitnessed"], default="open", help="which survivors")
    parser.add_argument("--target", type=float, default=TARGET, help="the rate below which it exits with 1")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    every = {kernel: mutants_of(kernel) for kernel in options.kernels}  # before the threads, as it redirects output
    with ThreadPoolExecutor(options.jobs) as pool:
        studies = list(pool.map(lambda kernel: study(kernel, every[kernel], options), every))

    print_rates(studies)
    print_peers(studies)
    outcomes = [outcome for each in studies for outcome in each.outcomes]
    # Whoever reads the survivors of the half set aside has used it up, and needs another draw.
    shown = [each for each in outcomes if options.show == "all" or not each.is_set_aside]
    print_mutants("missed", [each for each in with_sign(shown, "witness", "crash") if not each.failure])
    if options.show == "unwitnessed":
        print_mutants("no witness", with_sign(shown, "none"))
    accused = [each for each in studies if each.original["failure"]]
    for each in accused:
        print(f"\nfalse alarm: {each.kernel}: {each.original['failure']}")
    aside = [bool(each.failure) for each in with_sign(outcomes, "witness") if each.is_set_aside]
    return 0 if aside and sum(aside) >= options.target * len(aside) and not accused else 1


if __name__ == "__main__":
    sys.exit(main())
