#!/usr/bin/env python3
"""Measures how many planted faults gpuconform catches and explains, and whether it accuses correct code."""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from own_data import write_cases

FAILURES = {"fail", "crash", "timeout", "reference_fault"}
QUICK_STEP = 16
Rejections = dict[str, dict[str, bool]]  # by peer and subject
Verdicts = list[tuple[str, str, str, str]]  # subject, status, cause and case


@dataclass
class Specimen:
    name: str
    description: str
    op: str
    precision: str
    group: str
    cause: str
    verdicts: int = 0
    failures: int = 0
    causes: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)

    @property
    def faulty(self) -> bool:
        return self.group != "correct"

    @property
    def wrong_causes(self) -> set[str]:
        # `zeros` says only what the output shows, and many faults leave zeros now and then. A padded vector that is
        # read without its transpose is read with its padding, and no output tells the two faults apart.
        as_true = {"zeros", "reads_padding"} if self.cause == "dropped_transpose" else {"zeros"}
        # What is held in half also overflows there.
        if self.group == "narrow" and self.cause in ("narrow_accumulator", "narrow_partials", "rounded_twice"):
            as_true.add("intermediate_overflow")
        # A sum in the type of the inputs is a result on the way that is rounded to it, and a short one shows no more.
        if self.group == "row" and self.cause == "narrow_accumulator":
            as_true.add("narrow_partials")
        return set(self.causes) - as_true - {self.cause}


@dataclass
class Programs:
    suite: Path
    specimens: list[str]  # a command

    def with_large_cases(self) -> "Programs":
        return Programs(self.suite, [*self.specimens, "large"])

    def run_suite(self, *arguments: str) -> str:
        command = [str(self.suite), "--worker", shlex.join(self.specimens), *arguments]
        environment = {**os.environ, "OMP_NUM_THREADS": "1", "GPUCONFORM_REQUIRE_GPU": "0"}
        done = subprocess.run(command, capture_output=True, text=True, env=environment, check=False)
        if done.returncode not in (0, 1):
            sys.exit(f"{shlex.join(command)} exited with {done.returncode}: {done.stderr}")
        return done.stdout

    def ask_specimens(self, *arguments: str, text: str = "") -> str:
        command = [*self.specimens, *arguments]
        environment = {**os.environ, "OMP_NUM_THREADS": "1"}
        return subprocess.run(
            command, input=text, stdout=subprocess.PIPE, text=True, env=environment, check=True
        ).stdout


def list_default_tier(programs: Programs) -> list[str]:
    command = [str(programs.suite), "--subject=thrust_host", "--gtest_list_tests"]
    listing = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return [line.partition("GetParam() = ")[2] + "\n" for line in listing.splitlines() if "GetParam" in line]


def examine(programs: Programs, specimens: list[Specimen], seed: int, tier: list[str] | None) -> Verdicts:
    """Runs the cases of `tier` that the specimens take, or else cases on operand files."""
    if not specimens:
        return []
    names = [each.name for each in specimens]
    with tempfile.TemporaryDirectory() as folder:
        if tier is None:
            programs = programs.with_large_cases()
            cases = write_cases(Path(folder), seed)
        else:
            # The references of the others would take most of the time.
            cases = Path(folder) / "cases.txt"
            taken = programs.ask_specimens("taken", *names, text="".join(tier))
            if not taken:
                return []
            cases.write_text(taken)
        subjects = [f"--subject={name}" for name in names]
        programs.run_suite(*subjects, f"--cases={cases}", f"--seed={seed}", f"--report={folder}")
        records = map(json.loads, (Path(folder) / "results.jsonl").read_text().splitlines())
        return [(r["subject"], r["status"], r["cause"], r["case"]) for r in records if r["record"] == "verdict"]


def count(specimens: list[Specimen], verdicts: Verdicts) -> None:
    by_name = {each.name: each for each in specimens}
    for subject, status, cause, case in verdicts:
        specimen = by_name[subject]
        specimen.verdicts += status not in ("unsupported", "skipped")
        if status in FAILURES:
            specimen.failures += 1
            specimen.examples.setdefault(cause or "", case)
            if cause:
                specimen.causes[cause] += 1


def seek_faults(programs: Programs, faulty: list[Specimen], cases: list[str], pool: ThreadPoolExecutor) -> None:
    # Those of one op share its references.
    by_op = [[each for each in faulty if each.op == op] for op in dict.fromkeys(each.op for each in faulty)]
    for verdicts in pool.map(lambda group: examine(programs, group, 1, cases), by_op):
        count(faulty, verdicts)


def uncaught(faulty: list[Specimen], *groups: str) -> list[Specimen]:
    return [each for each in faulty if each.group in groups and each.failures == 0]


def print_faults(faulty: list[Specimen]) -> None:
    print("| op | type | planted fault | failing cases | cause named (cases) |\n|---|---|---|---|---|")
    for each in faulty:
        if each.group == "pair":
            continue
        named = ", ".join(f"{cause} ({cases})" for cause, cases in each.causes.most_common())
        failing = f"{each.failures} of {each.verdicts}"
        print(f"| {each.op} | {each.precision} | {each.description} | {failing} | {named or '-'} |")


def ask_peers(programs: Programs, peers: list[str], cases: list[str], pool: ThreadPoolExecutor) -> Rejections:
    shapes = "".join(cases)
    answers = pool.map(lambda peer: json.loads(programs.ask_specimens("peer", peer, text=shapes)), peers)
    return dict(zip(peers, answers, strict=True))


def print_peers(title: str, rejections: Rejections, specimens: dict[str, Specimen]) -> None:
    compared = list(next(iter(rejections.values())))
    rows = {"gpuconform": {name: specimens[name].failures > 0 for name in compared}, **rejections}
    print(f"\n| {title} | faults caught | correct subjects accused |\n|---|---|---|")
    for peer, rejects in rows.items():
        groups = ([rejects[name] for name in compared if specimens[name].faulty == faulty] for faulty in (True, False))
        print(f"| {peer} | " + " | ".join(f"{sum(group)} of {len(group)}" for group in groups) + " |")


def conclude(faulty: list[Specimen], correct: list[Specimen], seeds: int) -> bool:
    """Prints the totals, and returns whether they meet the targets."""
    missed = [each for each in faulty if each.failures == 0]
    explicable = [each for each in faulty if each.cause]
    explained = [each for each in explicable if each.cause in each.causes]
    misled = [each for each in faulty if each.wrong_causes]
    accused = [each for each in correct if each.failures > 0]
    print()
    for group, planted in Counter(each.group for each in faulty).items():
        print(f"faults caught, {group}: {planted - sum(each.group == group for each in missed)} of {planted}")
    print(f"right cause: {len(explained)} of {len(explicable)} that have a hypothesis; wrong cause: {len(misled)}")
    print(
        f"false alarms: {sum(each.failures for each in correct)} in {sum(each.verdicts for each in correct):,} verdicts"
        f" on {sum(each.verdicts > 0 for each in correct)} correct subjects, seeds 1 to {seeds}"
    )
    for each in missed:
        print(f"missed: {each.op} {each.precision}, {each.description}")
    for each in explicable:
        if each.failures > 0 and each not in explained:
            print(f"no cause: {each.op} {each.precision}, {each.description}: --subject {each.name}")
    for each in misled:
        for cause in each.wrong_causes:
            print(f"wrong cause {cause}: {each.description}: --subject {each.name} --case '{each.examples[cause]}'")
    for each in accused:
        print(f"accused: {each.op} {each.description}: --subject {each.name} on {list(each.examples.values())}")
    return not missed and not misled and not accused and len(explained) >= 0.9 * len(explicable)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=Path(__file__).parents[2] / "build/bin", help="the built programs")
    parser.add_argument("--seeds", type=int, default=3, help="for the correct subjects")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--quick", action="store_true", help="a sixteenth of subjects and cases, one seed, no peers")
    parser.add_argument("--step", type=int, default=1, help="take every STEPth case, and all for a fault not caught")
    parser.add_argument("--types", type=lambda text: text.split(","), help="some of them, such as half,e4m3")
    parser.add_argument("--ops", type=lambda text: text.split(","), help="some of them, such as softmax,attention")
    options = parser.parse_args()
    programs = Programs(options.bin / "gpuconform", [str(options.bin / "gpuconform-specimens")])
    key = json.loads(programs.ask_specimens("key"))
    groups: defaultdict[str, list[Specimen]] = defaultdict(list)
    types = options.types or key["types"]
    for entry in key["specimens"]:
        if entry["precision"] in ("", *types) and entry["op"] in ("", *(options.ops or [entry["op"]])):
            groups[entry["group"]].append(Specimen(**entry))
    step = QUICK_STEP if options.quick else options.step
    specimens = {each.name: each for group in groups.values() for each in group[:: QUICK_STEP if options.quick else 1]}
    faulty = [each for each in specimens.values() if each.faulty]
    correct = [each for each in specimens.values() if not each.faulty]
    seeds = min(options.seeds, 1) if options.quick else options.seeds

    tier = [case for case in list_default_tier(programs) if case.split()[1] in types]
    tier = [case for case in tier if not options.ops or case.split()[0] in options.ops]

    def examine_correct(seed: int) -> Verdicts:
        return examine(programs, correct, seed, tier[::step]) + (
            examine(programs, correct, seed, None) if "float" in types and not options.ops else []
        )

    with ThreadPoolExecutor(options.jobs) as pool:
        # The costlier cases are only for the faults that the cheaper ones missed.
        seek_faults(programs, uncaught(faulty, "listed", "pair", "narrow", "row"), tier[::step], pool)
        if step > 1:
            seek_faults(programs, uncaught(faulty, "listed", "pair", "narrow", "row"), tier, pool)
        seek_faults(programs.with_large_cases(), uncaught(faulty, "pair", "narrow", "row"), tier, pool)
        count(faulty, examine(programs, uncaught(faulty, "own_data"), 1, None))
        print_faults(faulty)
        sys.stdout.flush()
        for seed, verdicts in enumerate(pool.map(examine_correct, range(1, seeds + 1)), 1):
            count(correct, verdicts)
            print(f"after seed {seed}: {sum(each.failures for each in correct)} false alarms", file=sys.stderr)
        meets_targets = conclude(faulty, correct, seeds)
        sys.stdout.flush()
        for kind, peers in [] if options.quick else key["peers"].items():
            if shapes := [case for case in tier[::step] if case.startswith(f"{kind} ")]:
                print_peers(kind, ask_peers(programs, peers, shapes, pool), specimens)
    return 0 if meets_targets else 1


if __name__ == "__main__":
    sys.exit(main())
