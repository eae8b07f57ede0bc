"""Shards, as the tasks of a job array run them and as gpuconform report merges them. tests/slurm has a real Slurm."""

import os
import subprocess
from pathlib import Path
from typing import Any

from conftest import HARMLESS, HOST_WORKER, PROGRAM, TRIGGER, bad, gpuconform, read_records

SCRIPT = Path(__file__).parents[2] / "scripts/slurm-array"
SMOKE = ["--worker", HOST_WORKER, "--tier", "smoke"]


def run_task(index: int, count: int, *flags: str, job: str = "41") -> int:
    slurm = {"SLURM_ARRAY_JOB_ID": job, "SLURM_ARRAY_TASK_ID": str(index), "SLURM_ARRAY_TASK_COUNT": str(count)}
    return subprocess.run([SCRIPT, "results", PROGRAM, *flags], env=os.environ | slurm, capture_output=True).returncode


def contents(folder: str) -> list[dict[str, Any]]:
    """All but the times, in a fixed order."""
    records = read_records(Path(folder, "results.jsonl"))[1:]
    return sorted((record | {"seconds": 0} for record in records), key=str)


def test_merged_shards_give_exactly_the_verdicts_of_one_run() -> None:
    gpuconform(*SMOKE, "--report", "one")
    assert [run_task(index, 3, *SMOKE) for index in range(3)] == [0, 0, 0]
    assert gpuconform("report", "results/41", "--out", "merged").status == 0
    assert len(contents("one")) > 100
    assert contents("merged") == contents("one")


def test_a_failure_in_one_shard_outweighs_a_pass_and_an_empty_shard() -> None:
    assert sorted(run_task(index, 3, *bad("wrong", HARMLESS, TRIGGER)) for index in range(3)) == [0, 1, 3]
    gpuconform("report", "results/41", "--out", "merged")
    assert read_records(Path("merged/results.jsonl"))[-1] == {"record": "end", "verdicts": 2, "exit_status": 1}


def test_a_missing_shard_is_named_and_one_from_another_run_is_refused() -> None:
    flags = bad("right", HARMLESS, TRIGGER)
    run_task(0, 2, *flags)
    run_task(1, 2, *flags, "--seed", "2", job="42")

    assert "Shard 1 of 2 is missing" in gpuconform("report", "results/41", "--out", "merged").err
    mixed = gpuconform("report", "results/41", "results/42", "--out", "mixed")
    assert mixed.status == 2
    assert "not shards of one run: seed is '1' and '2'" in mixed.err
    assert not Path("mixed").exists()


def test_the_script_refuses_to_run_outside_a_job_array() -> None:
    done = subprocess.run([SCRIPT, "results", PROGRAM], env={"PATH": os.environ["PATH"]}, capture_output=True)
    assert done.returncode == 2
    assert b"sbatch --array" in done.stderr
