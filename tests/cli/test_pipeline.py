"""Keeping operands on the device, and working ahead on threads, change no verdict."""

import pytest

from conftest import BAD_WORKER, HARMLESS, TRIGGER, Run, bad, cases, recorded

# Buffers above 64 KiB take other ways to the device and back.
LARGE = "gemm float m=300 n=200 k=100"


@pytest.fixture(params=["", "gpu"], ids=["in_place", "through_staging"])
def worker(request: pytest.FixtureRequest) -> list[str]:
    return ["--worker", f"{BAD_WORKER} {request.param}"]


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


def test_a_second_job_starts_beside_a_slow_one_and_the_order_stays() -> None:
    run = recorded("--worker", f"{BAD_WORKER} gpu", "--subject", "meets", *cases(TRIGGER, LARGE), "--jobs", "2")
    assert [(verdict["case"], verdict["status"]) for verdict in run.verdicts] == [(TRIGGER, "pass"), (LARGE, "pass")]


def test_shuffling_and_repeating_give_the_same_verdicts() -> None:
    arguments = ["--tier", "smoke", "--subject", "thrust_host", "--subject", "openblas"]
    once = outcomes(recorded(*arguments))
    shuffled = outcomes(recorded(*arguments, "--gtest_shuffle", "--gtest_repeat=2"))
    assert shuffled[: len(once)] != once
    assert sorted(shuffled) == sorted(once * 2)


def test_a_restarted_worker_lasts_into_the_next_repetition() -> None:
    run = recorded(*bad("segfaults", f"{HARMLESS} alpha=2", TRIGGER, HARMLESS), "--gtest_repeat=2")
    assert run.statuses == ["pass", "crash", "pass"] * 2


def test_fail_fast_records_nothing_after_the_failure() -> None:
    run = recorded(*bad("wrong", HARMLESS, TRIGGER, f"{HARMLESS} alpha=2"), "--gtest_fail_fast")
    assert (run.status, run.statuses) == (1, ["pass", "fail"])
