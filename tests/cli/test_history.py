"""A failure that depends on what ran before it says so, and its rerun line repeats it."""

from pathlib import Path
from xml.etree import ElementTree

import pytest

from conftest import TRIGGER, Run, bad, recorded, rerun_of, sly


def of_depth(*depths: int) -> list[str]:
    return [f"gemm float m=3 n=2 k={k}" for k in depths]


@pytest.mark.parametrize(
    ("subject", "depths", "culprit"),
    [
        ("keeps_last_size", (4, 9, 5), 9),
        ("crashes_after_larger", (4, 9, 5), 9),
        ("keeps_largest_size", (7, 10, 6, 8, 9, 5), 10),
    ],
)
def test_the_case_that_a_failure_depends_on_is_named_and_rerun(
    subject: str, depths: tuple[int, ...], culprit: int
) -> None:
    failure = recorded(*sly(subject, *of_depth(*depths))).verdicts[-1]

    again = recorded(*rerun_of(failure))

    assert failure["cause"] == "earlier_case"
    assert f"it depends on a case before it, 'gemm float m=3 n=2 k={culprit}'" in "".join(failure["details"])
    assert [verdict["case"] for verdict in again.verdicts] == of_depth(culprit, depths[-1])
    assert again.statuses == ["pass", failure["status"]]


def test_the_subject_that_a_failure_depends_on_is_named_and_rerun() -> None:
    failure = recorded(*sly("slips", *of_depth(4)), "--subject", "soils", "--subject", "honest").verdicts[-1]
    assert "it depends on another subject on the same case, run by soils:" in "".join(failure["details"])
    assert recorded(*rerun_of(failure)).statuses == ["pass", "fail"]


def test_a_failure_of_its_own_is_rerun_alone() -> None:
    failure = recorded(*sly("scales", *of_depth(4, 5))).verdicts[-1]
    assert rerun_of(failure).count("--case") == 1
    assert "depends" not in "".join(failure["details"])


def test_a_failure_that_comes_and_goes_is_not_blamed_on_the_case_before_it() -> None:
    failure = recorded(*sly("fails_now_and_then", *of_depth(4, 5))).verdicts[-1]
    assert "so it depends on chance" in "".join(failure["details"])
    assert rerun_of(failure).count("--case") == 1


@pytest.mark.parametrize(("subject", "status"), [("fails_now_and_then", "known_fault"), ("scales", "fail")])
@pytest.mark.parametrize("depths", [(4, 5), (5,)])
def test_an_entry_for_an_intermittent_fault_excuses_no_lasting_one(
    subject: str, status: str, depths: tuple[int, ...]
) -> None:
    Path("known.yaml").write_text("version: 1\nfaults: [{op: gemm, subject: '*', cause: intermittent, reason: a race}]")

    run = recorded(*sly(subject, *of_depth(*depths)), "--known-faults", "known.yaml")

    assert run.statuses[-1] == status
    assert "is it fixed?" not in run.out


@pytest.mark.parametrize(
    ("subject", "causes", "status"),
    [
        ("writes_after_once", "intermittent, stray_write", "known_fault"),
        ("writes_after_once", "intermittent", "fail"),
        ("writes_after", "intermittent, stray_write", "fail"),
        ("writes_after", "earlier_case, stray_write", "fail"),
        ("writes_after_once", "earlier_case, stray_write", "fail"),
        ("writes_after", "stray_write", "known_fault"),
    ],
)
def test_an_entry_for_a_stray_write_by_chance_excuses_no_lasting_one(subject: str, causes: str, status: str) -> None:
    Path("known.yaml").write_text(
        f"version: 1\nfaults: [{{op: gemm, subject: '*', cause: [{causes}], reason: a race}}]"
    )

    run = recorded(*bad(subject, TRIGGER), "--known-faults", "known.yaml")

    assert [(verdict["status"], verdict["cause"]) for verdict in run.verdicts] == [(status, "stray_write")]


def with_known_faults(subject: str, *entries: str) -> Run:
    faults = ", ".join(f"{{op: gemm, subject: '*', reason: known, {entry}}}" for entry in entries)
    Path("known.yaml").write_text(f"version: 1\nfaults: [{faults}]")
    return recorded(*sly(subject, *of_depth(9, 5)), "--known-faults", "known.yaml")


CRASH_BY_CHANCE = "status: crash, cause: [intermittent, earlier_case]"


def test_wrong_values_do_not_confirm_a_known_crash() -> None:
    run = with_known_faults("crashes_once_and_keeps_last_size", CRASH_BY_CHANCE)
    assert run.statuses == ["pass", "crash"]
    assert "in a fresh worker, it failed in another way" in run.out


def test_an_intermittent_fault_is_known_beside_a_lasting_one() -> None:
    run = with_known_faults("crashes_once_and_scales", CRASH_BY_CHANCE, "max_error: 0.01")
    assert run.statuses == ["known_fault", "known_fault"]


@pytest.mark.parametrize(("misdeed", "status"), [("crashes", "crash"), ("errs", "fail")])
def test_an_intermittent_fault_is_known_where_duplicate_columns_are_not_summed(misdeed: str, status: str) -> None:
    entry = f"{{op: spmv, subject: '*', status: {status}, cause: intermittent, reason: a race}}"
    Path("known.yaml").write_text(f"version: 1\nfaults: [{entry}]")
    subject = sly(f"{misdeed}_once_and_last_wins", "spmv float m=9 k=12 pattern=duplicates density=0.5")
    assert recorded(*subject, "--known-faults", "known.yaml").statuses == ["known_fault"]
    assert recorded(*subject).statuses == ["unsupported"]


def test_a_lasting_known_fault_is_not_taken_for_an_intermittent_one() -> None:
    run = with_known_faults("scales", "max_error: 0.01", "cause: intermittent")
    assert run.statuses == ["known_fault", "known_fault"]
    assert "intermittent" not in [verdict["cause"] for verdict in run.verdicts]


@pytest.mark.parametrize("causes", [("intermittent", "zeros"), ("zeros", "intermittent")])
def test_the_order_of_entries_does_not_matter(causes: tuple[str, str]) -> None:
    run = with_known_faults("gives_zeros_after_larger", *(f"cause: {cause}" for cause in causes))
    assert run.statuses == ["pass", "known_fault"]


def test_the_result_file_keeps_a_failure_of_an_earlier_repetition() -> None:
    run = recorded(*sly("fails_once", *of_depth(4, 5)), "--gtest_repeat=2", "--gtest_output=xml:out.xml")
    assert run.statuses == ["pass", "fail", "pass", "pass"]
    assert ElementTree.parse("out.xml").getroot().get("failures") == "1"
