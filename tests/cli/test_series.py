"""Many runs in one request get the verdicts that they would get one by one."""

import shlex
import sys
from pathlib import Path

import pytest

from conftest import MANY_VARIANTS_WORKER as WORKER
from conftest import Run, cases, read_records, recorded, scripted

VARIANTS = [f"v{number}" for number in range(6)]
DECLINED = "gemm float m=2 n=2 k=0 batch=2"

# A device keeps a large output and takes its fingerprint, and an output that is read must be restored for each run.
SMALL, LARGE = "gemm float m=3 n=2 k=5", "gemm float m=200 n=100 k=5"
SETTINGS = [
    (SMALL, {}),
    (f"{SMALL} beta=1", {}),
    (LARGE, {"PAPER_HASHES": "right"}),
    (f"{LARGE} beta=1", {"PAPER_HASHES": "right"}),
    (f"{LARGE} beta=1", {"PAPER_HASHES": "wrong"}),
]
MISDEEDS = [("errs", "fail"), ("strays", "fail"), ("throws", "fail"), ("falls", "crash"), ("hangs", "timeout")]


def only_v3(status: str) -> list[str]:
    return [status if name == "v3" else "pass" for name in VARIANTS]


def relayed(case: str, *flags: str, **environment: str) -> tuple[Run, int]:
    """With the number of requests to run something."""
    relay = shlex.join([sys.executable, str(Path(__file__).with_name("relay.py")), WORKER])
    run = recorded("--worker", relay, *cases(case), *flags, RUN="0", **environment)
    return run, sum(request["request"] == "run" for request in read_records(Path("requests")))


@pytest.mark.parametrize(("case", "device"), SETTINGS)
def test_all_runs_after_the_first_take_one_request(case: str, device: dict[str, str]) -> None:
    run, requests = relayed(case, **device)
    assert [(each["status"], each["repeats"]) for each in run.verdicts] == [("pass", True)] * len(VARIANTS)
    assert Path("runs").read_text().split() == sorted(2 * VARIANTS)
    assert requests == 2


@pytest.mark.parametrize(("case", "device"), SETTINGS)
@pytest.mark.parametrize("which", ["1", "2"])
@pytest.mark.parametrize(("misdeed", "status"), MISDEEDS)
def test_a_fault_costs_one_verdict(case: str, device: dict[str, str], which: str, misdeed: str, status: str) -> None:
    run = recorded("--worker", WORKER, *cases(case), "--timeout", "0.3", MISDEED=misdeed, RUN=which, **device)
    assert (run.status, run.statuses) == (1, only_v3(status))
    assert ("this is the second" in run.out) == (which == "2")


@pytest.mark.parametrize(("misdeed", "status"), MISDEEDS)
def test_a_fault_costs_one_verdict_in_lanes_too(misdeed: str, status: str) -> None:
    texts = [f"gemm float m={m} n=2 k=5" for m in range(1, 5)]
    run = recorded("--worker", WORKER, *cases(*texts), "--jobs", "2", "--timeout", "0.2", MISDEED=misdeed, RUN="1")
    assert run.statuses == len(texts) * only_v3(status)


def test_a_crash_that_does_not_come_back_goes_to_its_variant() -> None:
    run = recorded("--worker", WORKER, *cases(SMALL, DECLINED), "--jobs", "2", MISDEED="falls_once", RUN="1")
    assert (run.status, run.statuses[: len(VARIANTS)]) == (1, only_v3("crash"))
    assert f"many v3 on {SMALL}" in run.out


@pytest.mark.parametrize(("misdeed", "in_run"), [("falls_once", "1"), ("falls", "2")])
def test_a_crash_that_does_not_come_back_is_not_blamed_on_a_fence(misdeed: str, in_run: str) -> None:
    run = recorded("--worker", WORKER, *cases(f"{SMALL} fence=end"), MISDEED=misdeed, RUN=in_run)
    assert [each["cause"] for each in run.verdicts if each["status"] == "crash"] == [None]


def statuses_with_a_crash_by_chance(case: str, **environment: str) -> list[str]:
    entry = "{op: gemm, subject: many, status: crash, cause: [intermittent, earlier_case], reason: a race}"
    Path("faults.yaml").write_text(f"version: 1\nfaults: [{entry}]\n")
    texts = cases(case, DECLINED)
    run = recorded("--worker", WORKER, *texts, "--jobs", "2", "--known-faults", "faults.yaml", **environment)
    return run.statuses[: len(VARIANTS)]


@pytest.mark.parametrize("in_run", ["1", "2"])
@pytest.mark.parametrize(("misdeed", "status"), [("falls_once", "known_fault"), ("falls", "crash")])
def test_an_entry_for_an_intermittent_crash_excuses_no_lasting_one(misdeed: str, status: str, in_run: str) -> None:
    assert statuses_with_a_crash_by_chance(SMALL, MISDEED=misdeed, RUN=in_run) == only_v3(status)


@pytest.mark.parametrize("in_run", ["1", "2"])
@pytest.mark.parametrize("fallen", [0, 1, 2])
def test_the_search_for_a_crashs_cause_spares_the_output_of_a_later_variant(fallen: int, in_run: str) -> None:
    expected = only_v3("fail")
    expected[fallen] = "known_fault"
    fenced = f"{SMALL} fence=end"
    assert statuses_with_a_crash_by_chance(fenced, MISDEED="errs", RUN=in_run, FALLS_ONCE=f"v{fallen}") == expected


def test_each_verdict_gets_the_time_of_its_own_runs() -> None:
    run = recorded("--worker", WORKER, *cases(SMALL), MISDEED="dawdles", RUN="1")
    assert max(run.verdicts, key=lambda each: each["seconds"])["variant"] == "v3"


@pytest.mark.parametrize(("avoid", "runs_of_v3", "requests"), [("false", 2, 5), ("true", 0, 2)])
def test_a_known_crash_joins_no_series(avoid: str, runs_of_v3: int, requests: int) -> None:
    entry = f"{{op: gemm, subject: many, variant: v3, status: crash, avoid: {avoid}, reason: it falls}}"
    Path("faults.yaml").write_text(f"version: 1\nfaults: [{entry}]\n")
    run, made = relayed(SMALL, "--known-faults", "faults.yaml")
    assert run.statuses == only_v3("pass" if runs_of_v3 else "skipped")
    assert (Path("runs").read_text().split().count("v3"), made) == (runs_of_v3, requests)


def test_variants_that_have_their_turn_under_another_seed_count_as_skipped() -> None:
    run = recorded("--worker", WORKER, "--tier", "full", "--gtest_filter=*_m2_n2_k131069_*", RUN="0")
    assert (run.status, sorted(run.statuses)) == (0, ["pass"] * 2 + ["skipped"] * 6)
    assert len(set(Path("runs").read_text().split())) == 2
    assert "not checked: 6 skipped" in run.out


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_no_variant_passes_for_another_of_its_name(jobs: str) -> None:
    run = recorded("--worker", WORKER, *cases(SMALL, LARGE), "--jobs", jobs, MISDEED="errs", RUN="1", NAMESAKES="1")
    assert (run.status, run.statuses) == (1, ["fail", "fail"])
    assert "two variants are named 'v1'" in run.out


def test_a_worker_cannot_vouch_for_runs_that_nobody_asked_for() -> None:
    run = recorded(*scripted(answer='+{"status": "ok"}'), *cases(SMALL))
    assert run.statuses == ["crash"]
    assert "more runs than it was asked for" in run.out
