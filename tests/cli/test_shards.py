"""Shards, as the tasks of a job array run them and as gpuconform report merges them. tests/slurm has a real Slurm."""

import os
import shlex
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import pytest

from conftest import HARMLESS, HOST_WORKER, PROGRAM, THREADED_WORKER, TRIGGER, bad, cases, gpuconform, read_records, sly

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


def test_neighbours_mostly_share_a_shard() -> None:
    texts = cases(*(f"gemm float m={m} n=2 k=5" for m in range(2, 130)))
    flags = ["--worker", THREADED_WORKER, "--subject", "keeps_a_stale_plan", "--jobs", "1", *texts]
    assert [run_task(index, 2, *flags) for index in range(2)] == [1, 1]
    for index in range(2):
        statuses = [record.get("status") for record in contents(f"results/41/shard-{index}")]
        assert (statuses.count("fail"), statuses.count("pass")) == (60, 4)


def merge_into(folder: str, *shards: str) -> None:
    assert gpuconform("report", *shards, "--out", folder).status == 0


def cut_short(shard: str) -> None:
    records = Path(shard, "results.jsonl")
    records.write_text(records.read_text().splitlines(keepends=True)[0])


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize(
    ("merged", "named"), [("results/41", "results/41"), ("results/41", "results"), ("results", "results")]
)
def test_an_old_merge_does_not_hide_newer_shards(count: int, merged: str, named: str) -> None:
    flags = bad("right", HARMLESS, TRIGGER)
    shards = [f"results/41/shard-{index}" for index in range(count)]
    for index in range(count):
        run_task(index, count, *flags)
    merge_into(merged, *shards)
    assert gpuconform("report", named).status == 0

    run_task(0, count, *flags)
    stale = gpuconform("diff", f"{merged}/results.jsonl", named)
    assert stale.status == 2
    assert f"{merged}/results.jsonl lacks the newer results/41/shard-0/results.jsonl" in stale.err
    merge_into(merged, *shards)
    assert gpuconform("report", named).status == 0

    cut_short(shards[0])
    assert gpuconform("report", named).status == 2
    merge_into(merged, *shards)
    assert gpuconform("report", named).status == 0


def test_a_merge_stands_beside_a_shard_that_was_retried_and_beside_other_files() -> None:
    flags = bad("right", HARMLESS, TRIGGER)
    for index in range(2):
        run_task(index, 2, *flags)
    cut_short("results/41/shard-1")
    time.sleep(1)  # records give the start in seconds
    run_task(1, 2, *flags, job="42")
    merge_into("results", "results/41/shard-0", "results/42/shard-1")
    Path("results/training").mkdir()
    Path("results/training/results.jsonl").write_text('{"loss": 1}\n')
    assert gpuconform("report", "results", "--markdown").out.startswith("## gpuconform: Passed")


def test_a_shard_that_was_told_to_run_nothing_is_refused() -> None:
    flags = bad("wrong", HARMLESS, TRIGGER)
    assert [run_task(0, 2, *flags), run_task(1, 2, *flags, "--gtest_repeat=0")] == [0, 3]
    merged = gpuconform("report", "results/41")
    assert merged.status == 2
    assert "not shards of one run: selection" in merged.err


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


def test_shards_whose_workers_have_other_subjects_are_refused() -> None:
    Path("worker.py").write_text(
        "import sys, gpuconform\n"
        "for name in sys.argv[1:]: gpuconform.subject(name, op='gemm')(lambda case, a, b, c: a @ b)\n"
        "gpuconform.serve()\n"
    )
    for index, subjects in enumerate([["old"], ["old", "new"]]):
        worker = shlex.join([sys.executable, "worker.py", *subjects])
        assert run_task(index, 2, "--worker", worker, *cases(HARMLESS, TRIGGER)) == 0

    mixed = gpuconform("report", "results/41", "--out", "mixed")
    assert mixed.status == 2
    assert "not shards of one run: only one has the subject 'new gemm double'" in mixed.err


# After 38 passes, the failures fall into both shards.
@pytest.mark.parametrize(("passes", "failures", "status"), [(0, 3, 0), (0, 4, 1), (38, 5, 0), (38, 6, 1)])
def test_max_share_holds_for_all_shards_together(passes: int, failures: int, status: int) -> None:
    right = [f"gemm float m=1 n=1 k={k + 1}" for k in range(passes)]
    flags = bad("wrong", *right, *(f"gemm float m=3 n=2 k={k + 5}" for k in range(failures)))
    entry = "{op: gemm, subject: wrong, max_share: 0.05, reason: seldom}"
    Path("here.yaml").write_text(f"faults: [{entry}]")
    Path("there.yaml").write_text(f"faults:\n- {{op: gemm, subject: other, max_share: 0.05, reason: too}}\n- {entry}")
    assert gpuconform(*flags, "--known-faults", "here.yaml").status == status
    assert run_task(0, 2, *flags, "--known-faults", "here.yaml") == 0
    assert run_task(1, 2, *flags, "--known-faults", "there.yaml") == 0

    merged = gpuconform("report", "results/41", "--out", "merged", "--markdown")
    assert read_records(Path("merged/results.jsonl"))[-1]["exit_status"] == status
    assert merged.out.startswith("## gpuconform: Failed") == (status == 1)
    failed = [record for record in contents("merged") if record.get("status") == "fail"]
    assert len(failed) == status
    assert all(f"show it in {failures} of {passes + failures} verdicts" in each["details"][-1] for each in failed)
    assert gpuconform("diff", "results/41/shard-0", "results/41").status == status


def test_max_share_holds_for_the_second_runs_of_whole_shards() -> None:
    Path("known.yaml").write_text(
        "faults: [{op: gemm, subject: '*', reason: off},"
        " {op: gemm, subject: '*', status: crash, max_share: 0.01, reason: dies}]"
    )
    flags = sly("scales_and_goes_on", *(f"gemm float m=4 n=2 k={k}" for k in range(5, 11)))
    assert [run_task(index, 3, *flags, "--known-faults", "known.yaml") for index in range(3)] == [0, 0, 0]
    assert gpuconform("report", "results/41", "--markdown").out.startswith("## gpuconform: Failed")

    cut_short("results/41/shard-2")
    assert gpuconform("report", "results/41", "--markdown").out.startswith("## gpuconform: Incomplete")


def test_shards_that_each_check_too_little_may_be_enough_together() -> None:
    flags = [
        *sly("takes_odd", *(f"gemm float m={m} n=2 k={k}" for k, m in enumerate([1, 2, 0, 0], 1))),
        "--subject",
        "takes_even",
    ]
    assert gpuconform(*flags).status == 0
    assert [run_task(index, 2, *flags) for index in range(2)] == [3, 3]
    assert gpuconform("report", "results/41", "--markdown").out.startswith("## gpuconform: Passed")


def test_the_script_refuses_to_run_outside_a_job_array() -> None:
    done = subprocess.run([SCRIPT, "results", PROGRAM], env={"PATH": os.environ["PATH"]}, capture_output=True)
    assert done.returncode == 2
    assert b"sbatch --array" in done.stderr
