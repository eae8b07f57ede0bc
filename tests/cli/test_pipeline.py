"""Keeping operands on the device, and working ahead on threads, change no verdict."""

from pathlib import Path

import pytest

from conftest import BAD_WORKER, HARMLESS, TRIGGER, Run, bad, cases, recorded

# Buffers above 64 KiB take other ways to the device and back.
LARGE = "gemm float m=300 n=200 k=100"


WAYS = {
    "in_place": BAD_WORKER,
    "through_staging": f"{BAD_WORKER} gpu",
    "by_fingerprints": f"PAPER_HASHES=right {BAD_WORKER} gpu",
    "by_broken_fingerprints": f"PAPER_HASHES=none {BAD_WORKER} gpu",
}


@pytest.fixture(params=WAYS)
def worker(request: pytest.FixtureRequest) -> list[str]:
    return ["--worker", WAYS[request.param]]


def outcomes(run: Run) -> list[tuple[str, ...]]:
    return [(each["subject"], each["case"], each["status"], each["hash"]) for each in run.verdicts]


@pytest.mark.parametrize("case", [TRIGGER, LARGE, f"{TRIGGER} beta=1", f"{LARGE} beta=1", f"{LARGE} fence=end"])
def test_a_subject_inherits_no_output_from_the_one_before(worker: list[str], case: str) -> None:
    run = recorded(*worker, *cases(case), "--subject", "right", "--subject", "idle")
    assert run.statuses == ["pass", "fail"]
    assert ("were never written" in run.out) == ("beta" not in case)


@pytest.mark.parametrize("case", [TRIGGER, LARGE])
@pytest.mark.parametrize(
    ("subject", "words"),
    [
        ("changes_input", "input b was changed, at byte 4"),
        ("writes_before", "4 bytes before c"),
        ("writes_after", "at byte 0 past the end of c"),
        ("overruns_workspace", "past the end of the workspace"),
        ("changes_input_and_declines", "not after all"),
    ],
)
def test_a_subject_inherits_no_damage_from_the_one_before(
    worker: list[str], case: str, subject: str, words: str
) -> None:
    run = recorded(*worker, *cases(case), "--subject", subject, "--subject", "right*")
    assert [verdict["subject"] for verdict in run.verdicts] == ["right", subject, "right_again"]
    assert run.statuses[::2] == ["pass", "pass"]
    assert words in run.verdicts[1]["reason"]


@pytest.mark.parametrize("keys", ["", "beta=1", "m=301 n=201 beta=-2 fence=end"])
def test_an_output_that_changes_by_one_bit_is_not_taken_for_the_last(worker: list[str], keys: str) -> None:
    case = f"gemm float k=100 {keys}" if "m=" in keys else f"{LARGE} {keys}"
    expected = {
        "right": "pass",
        "wrong": "fail",
        "breaks_promise": "fail",
        "changes_input_and_declines": "unsupported",
        "right_again": "pass",
        "wrong_at_the_end": "fail",
    }
    run = recorded(*worker, *cases(case), *(word for name in expected for word in ("--subject", name)))
    assert {verdict["subject"]: verdict["status"] for verdict in run.verdicts} == expected
    assert run.verdicts[0]["hash"] == run.verdicts[4]["hash"] != run.verdicts[5]["hash"]


def test_the_same_bits_are_judged_by_each_subjects_own_standard() -> None:
    override = "{subject: wrong, op: gemm, relative: 1e9, reason: anything goes}"
    Path("loose.yaml").write_text(f"version: 1\noverrides: [{override}]\n")
    subjects = ["--subject", "wrong", "--subject", "wrong_again"]
    run = recorded("--worker", BAD_WORKER, *subjects, *cases(TRIGGER), "--tolerances", "loose.yaml")
    assert run.verdicts[0]["hash"] == run.verdicts[1]["hash"]
    assert run.statuses == ["pass", "fail"]


def test_a_second_job_starts_beside_a_slow_one_and_the_order_stays() -> None:
    run = recorded("--worker", f"{BAD_WORKER} gpu", "--subject", "meets", *cases(TRIGGER, LARGE), "--jobs", "2")
    assert [(verdict["case"], verdict["status"]) for verdict in run.verdicts] == [(TRIGGER, "pass"), (LARGE, "pass")]


def test_shuffling_and_repeating_give_the_same_verdicts() -> None:
    arguments = ["--tier", "smoke", "--subject", "thrust_host", "--subject", "openblas"]
    once = outcomes(recorded(*arguments))
    shuffled = outcomes(recorded(*arguments, "--gtest_shuffle", "--gtest_repeat=2"))
    assert shuffled[: len(once)] != once
    assert sorted(shuffled) == sorted(once * 2)


def test_a_filter_holds_in_every_repetition() -> None:
    run = recorded(*bad("right", "gemm float m=1 n=2 k=3", TRIGGER), "--gtest_filter=*_m1_n2_k3", "--gtest_repeat=2")
    assert [verdict["case"] for verdict in run.verdicts] == ["gemm float m=1 n=2 k=3"] * 2


def test_a_restarted_worker_lasts_into_the_next_repetition() -> None:
    run = recorded(*bad("segfaults", f"{HARMLESS} alpha=2", TRIGGER, HARMLESS), "--gtest_repeat=2")
    assert run.statuses == ["pass", "crash", "pass"] * 2


@pytest.mark.parametrize("flag", ["--gtest_fail_fast", "--gtest_throw_on_failure"])
def test_a_run_can_end_with_its_first_failure(flag: str) -> None:
    run = recorded(*bad("wrong", HARMLESS, TRIGGER, f"{HARMLESS} alpha=2"), flag)
    assert (run.status, run.statuses) == (1, ["pass", "fail"])
