"""An entry excuses the fault that it describes, and no other."""

import shlex
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from conftest import HARMLESS, TRIGGER, bad, gpuconform, recorded, rerun_of, sly


def known(keys: str = "") -> list[str]:
    Path("known.yaml").write_text(f"faults:\n  - {{op: gemm, subject: '*', reason: row 2 is off, {keys}}}\n")
    return ["--known-faults", "known.yaml"]


def test_a_known_fault_keeps_the_run_green_and_is_shown() -> None:
    run = recorded(*bad("wrong", TRIGGER, HARMLESS), *known("library: badblas, from: 1.2, through: 1.2"))
    assert (run.status, run.statuses) == (0, ["known_fault", "pass"])
    assert "row 2 is off (known.yaml:2)" in run.out
    assert "1 known fault" in run.last_line
    assert "is it fixed?" not in run.out


def test_strict_fails_a_known_fault() -> None:
    run = recorded(*bad("wrong", TRIGGER), *known(), "--strict")
    assert (run.status, run.statuses) == (1, ["fail"])
    assert "a known fault: row 2 is off" in run.out
    assert "--known-faults known.yaml --strict" in run.verdicts[0]["rerun"]


@pytest.mark.parametrize("keys", ["library: badblas, through: 1.2.2", "when: {m: '> 3'}", "status: crash"])
def test_a_failure_outside_the_entry_is_new(keys: str) -> None:
    assert gpuconform(*bad("wrong", TRIGGER), *known(keys)).status == 1


def test_a_crash_is_known_only_if_the_entry_says_so() -> None:
    assert recorded(*bad("segfaults", TRIGGER), *known()).statuses == ["crash"]
    assert recorded(*bad("segfaults", TRIGGER), *known("status: crash")).statuses == ["known_fault"]


def test_an_entry_whose_cases_all_pass_is_reported_and_one_without_cases_is_not() -> None:
    stale = gpuconform(*bad("right", TRIGGER), *known())
    assert stale.status == 0
    assert "known.yaml:2: none of its cases in this run fails" in stale.out
    assert "known.yaml" not in gpuconform(*bad("right", TRIGGER), *known("when: {m: 99}")).out


def test_a_built_in_entry_is_reported_only_if_its_file_is_given() -> None:
    Path("cusparse.py").write_text(
        "import cusparse, gpuconform\n"
        "__version__ = '12.6.3'\n"
        "if __name__ == '__main__':\n"
        "    gpuconform.subject('cusparse', op='spmm')(lambda case, a, b, c: a.data * b)\n"
        "    gpuconform.serve(libraries=[cusparse])\n"
    )
    worker = shlex.join([sys.executable, "cusparse.py"])
    flags = ["--worker", worker, "--case", "spmm float m=1 k=1 n=1048561 density=1"]
    Path("known-faults.yaml").write_text("faults: []")
    run = recorded(*flags, "--known-faults", "known-faults.yaml")
    assert run.statuses == ["pass"]
    assert "is it fixed?" not in run.out
    assert "known-faults.yaml" not in run.err
    built_in = Path(__file__).parents[2] / "known-faults.yaml"
    assert "is it fixed?" in gpuconform(*flags, "--known-faults", str(built_in)).out


def test_the_rerun_line_of_a_known_fault_fails() -> None:
    (verdict,) = recorded(*bad("wrong", TRIGGER), *known()).verdicts
    assert "--strict" in rerun_of(verdict)
    assert gpuconform(*rerun_of(verdict)).status == 1


def test_a_known_fault_shows_in_the_xml() -> None:
    assert gpuconform(*bad("wrong", TRIGGER), *known(), "--gtest_output=xml:out.xml").status == 0
    (test,) = ElementTree.parse("out.xml").iter("testcase")
    assert "known fault: row 2 is off (known.yaml:2)" in test.findtext("skipped", "")
    assert [each.get("name") for each in test.iter("property")] == ["known_fault"]


@pytest.mark.parametrize(
    ("keys", "statuses"),
    [
        ("", ["known_fault", "known_fault"]),
        ("cause: lost_term", ["known_fault", "fail"]),
        ("cause: Alpha_Ignored", ["fail", "known_fault"]),
        ("cause: [lost_term, alpha_ignored]", ["known_fault", "known_fault"]),
        ("cause: race", ["fail", "fail"]),
    ],
)
def test_an_entry_that_names_a_diagnosed_cause_excuses_that_alone(keys: str, statuses: list[str]) -> None:
    case = "gemm float m=9 n=8 k=20"
    assert recorded(*sly("has_two_faults", case, f"{case} alpha=2"), *known(keys)).statuses == statuses


def test_an_entry_can_name_the_cause_of_a_crash_or_an_earlier_case() -> None:
    fenced = bad("reads_after", f"{TRIGGER} fence=end")
    assert gpuconform(*fenced, *known("status: crash, cause: stray_access")).status == 0
    assert gpuconform(*bad("segfaults", TRIGGER), *known("status: crash, cause: stray_access")).status == 1
    assert gpuconform(*sly("keeps_last_size", TRIGGER, HARMLESS), *known("cause: earlier_case")).status == 0


def test_an_entry_without_a_cause_hides_no_stray_write() -> None:
    assert gpuconform(*bad("writes_after", TRIGGER), *known()).status == 1
    assert gpuconform(*bad("writes_after", TRIGGER), *known("cause: stray_write")).status == 0


@pytest.mark.parametrize("data", ["signed", "positive", "int8"])
def test_max_error_excuses_a_small_error_but_no_gross_one_behind_it(data: str) -> None:
    # The rule has seen enough long before the last of these elements.
    texts = [f"gemm float m={m} n=300 k=1000 data={data}" for m in (3, 4)]
    run = recorded(*sly("scales", *texts), *known("max_error: 2e-3"))
    assert run.statuses == ["known_fault", "fail"]
    assert "not the known fault of known.yaml:2: the largest error is" in run.out


@pytest.mark.parametrize(("passes", "excused"), [(0, 3), (40, 5)])
def test_max_share_excuses_a_fault_only_while_it_is_rare(passes: int, excused: int) -> None:
    right = [f"gemm float m=1 n=1 k={k}" for k in range(1, passes + 1)]
    wrong = [f"gemm float m=3 n=2 k={k}" for k in range(5, 13)]
    run = recorded(*bad("wrong", *right, *wrong), *known("max_share: 0.05"))
    assert run.statuses == ["pass"] * passes + ["known_fault"] * excused + ["fail"] * (len(wrong) - excused)
    assert "max_share is 0.05" in run.out


def test_max_share_counts_a_verdict_once_though_both_of_its_runs_are_wrong() -> None:
    texts = [f"gemm float m=2 n=2 k={k}" for k in range(5, 10)]
    run = recorded(*sly("scales_and_goes_on", *texts), *known("max_share: 0.01"))
    assert run.statuses == ["known_fault"] * 3 + ["fail"] * 2
    assert "it has excused 3 of 5 verdicts" in run.out


def test_a_failure_that_another_entry_excuses_uses_no_share() -> None:
    entry = "{op: gemm, subject: wrong, reason: off, %s}"
    Path("known.yaml").write_text(f"faults: [{entry % 'max_share: 0.01'}, {entry % 'when: {k: 5..9}'}]")
    flags = bad("wrong", *(f"gemm float m=3 n=2 k={k}" for k in range(5, 14)))
    run = recorded(*flags, "--known-faults", "known.yaml")
    assert run.statuses == ["known_fault"] * 8 + ["fail"]
    assert ["rare_faults" in verdict for verdict in run.verdicts] == [False] * 5 + [True] * 3 + [False]


def test_within_class_excuses_what_that_class_allows_and_no_more() -> None:
    texts = [f"gemm float m={m} n=300 k=1000 data=positive" for m in (3, 4)]
    run = recorded(*sly("scales", *texts), *known("within_class: tf32"))
    assert run.statuses == ["known_fault", "fail"]
    assert "not the known fault of known.yaml:2: it fails in the class tf32 too" in run.out
    assert recorded(*sly("scales", texts[0]), *known("within_class: emulated")).statuses == ["fail"]


@pytest.mark.parametrize("bound", ["max_error: 2e-3", "within_class: tf32"])
def test_a_known_fault_in_the_first_run_excuses_no_other_in_the_second(bound: str) -> None:
    texts = [f"gemm float m={m} n=30 k=100 data=positive" for m in range(1, 6)]
    run = recorded(*sly("scales_and_goes_on", *texts), *known(bound))
    assert run.statuses == ["known_fault", "known_fault", "fail", "crash", "fail"]
    for verdict in run.verdicts[2:]:
        assert "the first run showed a known fault; this is the second" in verdict["details"]


@pytest.mark.parametrize("bound", ["max_error: 1e300", "within_class: half"])
@pytest.mark.parametrize("subject", ["trusts_workspace", "throws", "idle"])
def test_a_bound_excuses_no_nan_and_no_missing_output(subject: str, bound: str) -> None:
    assert gpuconform(*bad(subject, TRIGGER), *known(bound)).status == 1


def test_a_hang_that_is_avoided_is_skipped_unless_strict():
    flags = [*bad("hangs", HARMLESS, TRIGGER), *known("status: timeout, avoid: true, when: {m: 3}"), "--timeout", "0.5"]
    run = recorded(*flags)
    assert (run.status, run.statuses) == (0, ["pass", "skipped"])
    assert "not run, for a known fault: row 2 is off" in run.out
    assert not Path("hanging").exists()
    assert recorded(*flags, "--strict").statuses == ["pass", "timeout"]


def test_a_wrong_result_cannot_be_avoided():
    run = recorded(*bad("wrong", TRIGGER), *known("avoid: true"))
    assert run.status == 2
    assert "only a crash or a hang" in run.err
