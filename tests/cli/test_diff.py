"""gpuconform diff, on the records of real runs."""

import resource
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from conftest import HARMLESS, PROGRAM, TRIGGER, Run, bad, cases, gpuconform

CASE = "gemm float m=32 n=32 k=64"


def record(folder: str, version: str, subject: str, *flags: str, **environment: str) -> None:
    worker = shlex.join([sys.executable, str(Path(__file__).with_name("upgraded_worker.py")), version])
    gpuconform("--worker", worker, "--subject", subject, "--case", CASE, "--report", folder, *flags, **environment)


def upgrade(subject: str, *flags: str) -> Run:
    record("old", "old", subject)
    record("new", "new", subject)
    return gpuconform("diff", "old", "new", *flags)


@pytest.mark.parametrize(
    ("subject", "status", "headline"),
    [
        ("steady", 0, "NO CHANGE: 1 same bits."),
        ("noisy", 0, "NO CHANGE: 1 varying from run to run."),
        ("heals", 0, "NO REGRESSION: 1 fixed."),
        ("breaks", 1, "REGRESSION in 1 subject: 1 newly failing."),
        ("takes_to_tf32", 1, "REGRESSION in 1 subject: 1 lost bits."),
        ("starts_to_vary", 1, "REGRESSION in 1 subject: 1 stopped repeating."),
        ("gives_up", 1, "REGRESSION in 1 subject: 1 newly unsupported."),
        ("rounds_otherwise", 0, "NO REGRESSION: 1 different bits within bounds."),
    ],
)
def test_the_first_line_and_the_status_say_what_an_upgrade_did(subject: str, status: int, headline: str) -> None:
    diff = upgrade(subject)
    assert (diff.status, diff.out.splitlines()[0]) == (status, headline)


def test_markdown_has_the_same_verdict_and_a_rerun_line_to_copy() -> None:
    diff = upgrade("breaks", "--markdown")
    assert diff.status == 1
    assert diff.out.startswith("## REGRESSION")
    assert "### `breaks`\n\n- **1 newly failing**\n" in diff.out
    assert "- rerun: `gpuconform --worker" in diff.out


def test_other_seeds_tolerances_and_variables_are_shown() -> None:
    Path("loose.yaml").write_text("version: 1\ngemm: {float: {scaled: 6}}\n")
    record("old", "old", "steady")
    record("new", "new", "steady", "--seed", "2", "--tolerances", "loose.yaml", NVIDIA_TF32_OVERRIDE="0")
    diff = gpuconform("diff", "old", "new/results.jsonl")
    assert diff.status == 0
    for words in ["seeds differ", "tolerances differ", "scaled: 4 -> 6", "NVIDIA_TF32_OVERRIDE: none -> 0"]:
        assert words in diff.out


def test_a_run_that_met_a_full_disk_says_so_and_cannot_pass_for_whole() -> None:
    flags = bad("right", *(f"gemm float m=2 n=2 k={k}" for k in range(1, 301)))
    gpuconform(*flags, "--report", "old")
    room = Path("old/results.jsonl").stat().st_size * 3 // 4

    def fill_the_disk() -> None:
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))

    full = subprocess.run([PROGRAM, *flags, "--report", "new"], capture_output=True, preexec_fn=fill_the_disk)
    assert full.returncode == 2
    assert b"new/results.jsonl cannot be written" in full.stderr

    diff = gpuconform("diff", "old", "new")
    assert diff.status == 1
    assert "NEW: The run was cut short" in diff.out


def test_runs_with_nothing_in_common_are_no_success() -> None:
    gpuconform(*bad("right"), *cases(HARMLESS), "--report", "old")
    gpuconform(*bad("right"), *cases(TRIGGER), "--report", "new")
    diff = gpuconform("diff", "old", "new")
    assert (diff.status, diff.out.split(":")[0]) == (3, "NOTHING COMPARED")


def test_a_path_without_records_is_bad_input() -> None:
    diff = gpuconform("diff", "nowhere", "nowhere")
    assert diff.status == 2
    assert "nowhere: cannot be read" in diff.err
