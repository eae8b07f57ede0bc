"""Faults in real GPU code are caught and named. Without a GPU these are skipped."""

import pytest

from conftest import FAULTY_WORKER


@pytest.fixture
def verdicts(on_gpu):
    return lambda subject, *cases: on_gpu(["--worker", FAULTY_WORKER, "--subject", subject], cases).verdicts


def outcomes(records):
    return [(record["status"], record["cause"]) for record in records]


def test_tf32_declared_as_ieee_is_named(verdicts):
    (verdict,) = verdicts("undeclared_tf32", "gemm float m=128 n=128 k=256")
    assert outcomes([verdict]) == [("fail", "inputs_rounded")]
    assert "11 bits" in verdict["explanation"]


def test_fast_math_shows_as_flushing_and_as_a_reciprocal(verdicts):
    found = verdicts(
        "fast_math",
        "gemm float m=33 n=17 k=65 data=subnormal",
        "int_divide float rule=trunc count=4099 data=near_multiple",
    )
    assert outcomes(found)[0] == ("fail", "flush_to_zero")
    assert outcomes(found)[1] in (("fail", "fast_math"), ("fail", "reciprocal"))


def test_a_read_past_the_input_faults_only_against_the_fence(verdicts):
    found = verdicts("reads_past_input", "gemm float m=8 n=8 k=64", "gemm float m=8 n=8 k=64 fence=end")
    assert outcomes(found) == [("pass", None), ("crash", "stray_access")]


def test_a_race_is_named(verdicts):
    assert outcomes(verdicts("racy", "gemm float m=64 n=64 k=1000")) == [("fail", "race")]


def test_an_illegal_access_fails_alone(verdicts):
    found = verdicts("illegal_access", *(f"gemm float m={m} n=8 k=8" for m in (12, 13, 14)))
    assert [record["status"] for record in found] == ["pass", "crash", "pass"]
    assert "cudaErrorIllegalAddress" in found[1]["reason"]


def test_too_little_device_memory_is_a_skip_with_the_sizes(verdicts):
    (verdict,) = verdicts("greedy", "gemm float m=8 n=8 k=8")
    assert verdict["status"] == "skipped"
    assert "needs 1024.0 GiB" in verdict["reason"]
