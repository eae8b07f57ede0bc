"""The cases of a tier are fitted to what a subject needs."""

import re

import pytest

import gpuconform
from conftest import Suite

TILED = """
    needs = {"k": gpuconform.multiple_of(32), "m": gpuconform.between(1, 20), "trans": ["nt"], "batch": 1}

    @gpuconform.subject("mine", op="gemm", precisions="float", needs=needs)
    def gemm(case, a, b, c):
        assert case.k %% 32 == 0 and 1 <= case.m <= 20 and case.trans == "nt" and case.batch == 1
        return case.alpha * (%s) + (case.beta * c if case.beta else 0)
"""


def test_the_tier_is_fitted_and_its_share_is_told(suite: Suite) -> None:
    run = suite.run(suite.worker(TILED % "a @ b"))

    assert run.status == 0, run.output
    assert set(run.statuses) == {"pass"}
    assert "gemm float m=20 n=17 k=96 trans=nt" in [verdict["case"] for verdict in run.verdicts]
    assert len({verdict["case"] for verdict in run.verdicts}) == len(run.verdicts)
    assert "17%  mine: 3 of 17 cases, 3 of them fitted" in run.output  # the others have features, or become the same


def test_cases_that_are_fitted_to_one_count_once(suite: Suite) -> None:
    source = """
        @gpuconform.subject("mine", op="unary", precisions="float", needs={"fn": "sign"})
        def sign(case, x):
            return np.sign(x)
    """
    run = suite.run(suite.worker(source))

    assert "6%  mine: 2 of 32 cases" in run.output


def test_declined_cases_lower_the_share(suite: Suite) -> None:
    source = """
        @gpuconform.subject("mine", op="gemm", precisions="float")
        def gemm(case, a, b, c):
            if case.beta:
                raise gpuconform.Unsupported("no beta")
            return case.alpha * (a @ b)
    """

    run = suite.run(suite.worker(source))

    assert "unsupported" in run.statuses
    assert f"mine: {run.statuses.count('pass')} of " in run.output
    assert "100%" not in run.output


def test_a_users_case_is_never_altered(suite: Suite) -> None:
    run = suite.run(suite.worker(TILED % "a @ b"), "gemm float m=2 n=2 k=65 trans=nt", flags=())

    assert run.status == 3
    assert [(each["case"], each["reason"]) for each in run.verdicts] == [
        ("gemm float m=2 n=2 k=65 trans=nt", "the subject needs k to be a multiple of 32")
    ]


def test_a_failure_is_rerun_and_shrunk_within_the_needs(suite: Suite) -> None:
    worker = suite.worker(TILED % "a[:, :64] @ b[:64]")
    failed = next(verdict for verdict in suite.run(worker).verdicts if verdict["status"] == "fail")

    shrunk = suite.call("shrink", "--worker", worker, "--subject", "mine", "--case", failed["case"])

    assert suite.run(worker, failed["case"], flags=()).statuses == ["fail"]
    assert "smallest failing case: gemm float m=1 n=1 k=96 trans=nt" in shrunk.stdout


@pytest.mark.parametrize(
    ("needs", "words"),
    [("{'kk': [1]}", "kk"), ("{'trans': ['xy']}", "xy"), ("{'trans': gpuconform.multiple_of(2)}", "trans is no size")],
)
def test_a_need_that_makes_no_sense_is_refused(suite: Suite, needs: str, words: str) -> None:
    run = suite.run(suite.worker(f"gpuconform.subject('mine', op='gemm', needs={needs})(print)"))

    assert run.status == 2
    assert re.search(f"mine.*needs.*{words}", run.output), run.output


def test_sizes_that_nothing_meets_are_refused_at_once() -> None:
    with pytest.raises(ValueError, match="no size is a multiple of 32 from 1 to 31"):
        gpuconform.multiple_of(32, at_least=1, at_most=31)
