"""A run that checks less than it seems to must not pass, or must say so."""

from pathlib import Path

import pytest

from conftest import HARMLESS, HOST_WORKER, TRIGGER, bad, cases, gpuconform, read_records, recorded, scripted, sly

EMPTY = "gemm float m=0 n=2 k=5"
NO_TERMS = "gemm float m=2 n=2 k=0"
MODULUS = "modulus float count=3"


@pytest.mark.parametrize("flags", [bad("greedy"), sly("starves")], ids=["workspace", "python"])
def test_running_out_of_memory_on_a_small_case_makes_the_run_incomplete(flags: list[str]) -> None:
    run = recorded(*flags, *cases(TRIGGER, HARMLESS))
    assert (run.status, run.statuses) == (3, ["skipped", "pass"])
    assert f"skipped 1 run where little memory is needed, first on '{TRIGGER}'" in run.out
    assert run.last_line.startswith("INCOMPLETE: 1 verdict, 0 failed; not checked: 1 skipped.")


def test_running_out_of_memory_on_a_large_case_is_a_skip_with_the_size() -> None:
    run = recorded(*bad("greedy", f"{TRIGGER} ld_pad=3000000", HARMLESS))
    assert (run.status, run.statuses) == (0, ["skipped", "pass"])
    assert "Skipped:\n        1  the host cannot allocate 1" in run.out


@pytest.mark.parametrize("subject", ["declines_rerun", "starves_on_rerun"])
def test_declining_the_rerun_fails(subject: str) -> None:
    run = recorded(*sly(subject, TRIGGER))
    assert (run.status, run.statuses, run.verdicts[0]["cause"]) == (1, ["fail"], "declined_rerun")


@pytest.mark.parametrize(
    ("flags", "where"),
    [
        (sly("honest", EMPTY), "honest passed only empty outputs in gemm float"),
        ([*sly("takes_only_empty", EMPTY, TRIGGER), "--subject", "honest"], "takes_only_empty passed only"),
        (sly("takes_only_empty_in_double", TRIGGER, "gemm double m=2 n=0 k=1", "gemm double m=2 n=2 k=1"), "double"),
        (sly("takes_no_terms", NO_TERMS, TRIGGER), "passed only sums without terms in gemm float"),
    ],
    ids=["alone", "beside_another", "in_one_precision", "without_terms"],
)
def test_passing_only_empty_outputs_makes_the_run_incomplete(flags: list[str], where: str) -> None:
    run = gpuconform(*flags)
    assert run.status == 3
    assert where in run.out.partition("Too little was checked")[2]


def test_empty_outputs_beside_others_pass() -> None:
    assert gpuconform(*sly("honest", EMPTY, TRIGGER, "gemm double m=0 n=0 k=0")).status == 0


def test_sums_without_terms_pass_where_nothing_else_is_asked() -> None:
    assert gpuconform(*sly("takes_no_terms", NO_TERMS)).status == 0


def case_file(*lines: str) -> list[str]:
    Path("mine.cases").write_text("\n".join(lines))
    return ["--cases", "mine.cases"]


def test_a_case_that_no_worker_takes_makes_the_run_incomplete() -> None:
    run = gpuconform(*bad("right"), *case_file(HARMLESS, MODULUS))
    assert run.status == 3
    assert f"mine.cases: no subject of any worker takes modulus float in 1 case, such as '{MODULUS}'" in run.out
    assert gpuconform(*bad("right", HARMLESS, "gemm double m=1 n=1 k=1")).status == 3


def test_a_line_that_every_subject_declines_makes_the_run_incomplete() -> None:
    flags = [*scripted(answer='{"status": "unsupported"}'), *case_file(HARMLESS, TRIGGER)]
    run = gpuconform(*flags)
    assert run.status == 3
    assert f"mine.cases: every subject declines gemm float in 1 case, such as '{TRIGGER}'" in run.out
    assert gpuconform(*flags, "--worker", HOST_WORKER).status == 0


def test_a_case_that_only_the_choice_of_subjects_leaves_out_is_counted() -> None:
    run = gpuconform("--worker", HOST_WORKER, "--subject", "openblas", *case_file(HARMLESS, MODULUS))
    assert run.status == 0
    assert "; not checked: 1 case without a subject." in run.last_line


@pytest.mark.parametrize(
    ("flags", "merged"),
    [
        (bad("greedy", HARMLESS, TRIGGER, "gemm float m=2 n=1 k=1", "gemm float m=2 n=2 k=1"), 3),
        (bad("right", HARMLESS, TRIGGER, MODULUS), 3),
        (bad("right", HARMLESS, EMPTY), 0),
        ([*sly("takes_no_terms", NO_TERMS, TRIGGER), "--subject", "honest"], 3),
    ],
    ids=["memory", "no_subject", "empty_in_one_shard", "hollow_only_as_a_whole"],
)
def test_merged_shards_are_as_complete_as_one_run(flags: list[str], merged: int) -> None:
    for index in "01":
        gpuconform(*flags, "--report", f"shards/{index}", GTEST_TOTAL_SHARDS="2", GTEST_SHARD_INDEX=index)
    summary = gpuconform("report", "shards", "--out", "merged", "--markdown")
    assert read_records(Path("merged/results.jsonl"))[-1]["exit_status"] == merged
    assert summary.out.startswith("## gpuconform: Incomplete") == (merged == 3)


DUPLICATES = [
    f"{op} pattern=duplicates density=0.5 {settings}"
    for op in ("spmv float m=9 k=12", "spmm double m=9 k=12 n=3", "spgemm float m=9 k=12 n=7")
    for settings in ("data=signed", "data=int8 trans=t")
]


@pytest.mark.parametrize(
    ("subject", "statuses"),
    [
        ("all_count", ["pass"] * 6),
        ("first_wins", ["unsupported"] * 6),
        ("last_wins", ["unsupported"] * 6),
        ("last_wins_in_b", ["pass"] * 4 + ["unsupported"] * 2),
        ("garbage", ["fail"] * 6),
        ("last_wins_and_garbage", ["fail"] * 6),
        ("last_wins_on_rerun", ["fail"] * 6),
    ],
)
def test_duplicates_are_unsupported_only_if_another_way_explains_the_output(subject: str, statuses: list[str]) -> None:
    verdicts = recorded(*sly(subject, *DUPLICATES)).verdicts
    assert [verdict["status"] for verdict in sorted(verdicts, key=lambda each: each["op"], reverse=True)] == statuses


def test_the_last_line_counts_what_was_not_checked_and_names_what_loosened_the_rule() -> None:
    Path("loose.yaml").write_text("gemm: {float: {scaled: 9}}")
    Path("known.yaml").write_text("faults: [{op: gemm, subject: slips, reason: it slips}]")
    subjects = [word for name in ("soils", "slips", "flushes", "takes_only_empty") for word in ("--subject", name)]
    run = recorded(*sly("loose", TRIGGER), *subjects, "--tolerances", "loose.yaml", "--known-faults", "known.yaml")
    totals = (
        "4 verdicts, 0 failed, 1 known fault; not checked: 1 unsupported; "
        "rule loosened by: known.yaml, loose.yaml, class tf32, flush_to_zero, may_lose_nan."
    )
    assert run.last_line.startswith(f"PASSED: {totals}")
    assert totals in gpuconform("report", "report", "--markdown").out


def test_files_that_loosen_nothing_are_not_named() -> None:
    Path("tight.yaml").write_text("gemm: {float: {scaled: 3.9}, double: {scaled: 9}}")
    Path("known.yaml").write_text("faults: [{op: gemm, subject: right, reason: it was wrong}]")
    run = gpuconform(*bad("right", TRIGGER), "--tolerances", "tight.yaml", "--known-faults", "known.yaml")
    assert run.last_line.startswith("PASSED: 1 verdict, 0 failed. ")


def test_diff_shows_a_change_of_class_or_tolerances_in_its_first_line() -> None:
    Path("loose.yaml").write_text("gemm: {float: {scaled: 9}}")
    gpuconform(*sly("loose", TRIGGER), "--report", "old", CLASS="ieee")
    gpuconform(*sly("loose", TRIGGER), "--report", "new", "--tolerances", "loose.yaml")
    diff = gpuconform("diff", "old", "new")
    assert diff.out.startswith("NO REGRESSION: 1 same bits; a class changed; the tolerances changed.")
    assert "class of loose in gemm float: ieee -> tf32" in diff.out
