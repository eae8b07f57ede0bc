"""--op, --precision, --list-subjects, --sweep, and the needs of a C++ subject."""

import re

import pytest

from conftest import BAD_WORKER, HOST_WORKER, bad, cases, gpuconform, recorded

HOST = ("--worker", HOST_WORKER)


def test_op_and_precision_select_what_the_filter_does():
    listing = (*HOST, "--tier", "smoke", "--gtest_list_tests")

    by_flags = gpuconform(*listing, "--op", "SP?V", "--op", "syrk", "--precision", "double,b*")
    by_filter = gpuconform(*listing, "--gtest_filter=double/Spmv.*:double/Syrk.*:bfloat16/Spmv.*:bfloat16/Syrk.*")

    assert "bfloat16/Syrk." in by_flags.out
    assert by_flags.out == by_filter.out


def test_they_narrow_a_filter():
    run = recorded(*HOST, "--tier", "smoke", "--op", "scan", "--gtest_filter=half/*")

    assert {(verdict["op"], verdict["precision"]) for verdict in run.verdicts} == {("scan", "half")}


@pytest.mark.parametrize(("flag", "value", "known"), [("--op", "matmul", "gemm"), ("--precision", "fp16", "half")])
def test_a_glob_that_matches_nothing_is_refused(flag, value, known):
    run = gpuconform(*HOST, flag, value)

    assert run.status == 2
    assert re.search(f"{flag}: .*{value}.* matches none of .*{known}", run.err)


def test_an_op_in_a_type_that_it_lacks_checks_nothing():
    assert gpuconform(*HOST, "--op", "softmax", "--precision", "int8").status == 3


def test_the_list_of_subjects():
    run = gpuconform(*HOST, "--list-subjects", "--op", "syrk")

    assert [re.split(" {2,}", line) for line in run.out.splitlines()] == [
        ["subject", "op", "class", "runs on", "types"],
        ["openblas", "syrk", "ieee", "host", "float, double"],
        ["thrust_host", "syrk", "ieee", "host", "float, double, half, bfloat16"],
    ]


def test_a_sweep_keeps_the_shape_and_gives_each_subject_its_features():
    run = recorded(*HOST, *cases("gemm float m=3 n=4 k=5 activation=relu"), *cases("gemm float m=3 n=4 k=6"), "--sweep")

    of = {
        name: [each["case"] for each in run.verdicts if each["subject"] == name] for name in ("openblas", "thrust_host")
    }
    assert run.status == 0, run.out
    assert all(re.match("gemm float m=3 n=4 k=(6|5 .*activation=relu)", case) for case in of["thrust_host"])
    assert "gemm float m=3 n=4 k=6 layout=row scale=block bias_axis=n activation=gelu data=cross" in of["thrust_host"]
    assert "gemm float m=3 n=4 k=6 data=nonfinite" in of["openblas"]
    assert not any("activation" in case for case in of["openblas"])


def test_a_sweep_keeps_the_scale_of_attention():
    run = recorded(*HOST, *cases("attention float q_len=4 kv_len=8 d=8 scale=0.5"), "--sweep")

    assert run.status == 0, run.err
    assert all("scale=0.5" in verdict["case"] for verdict in run.verdicts)
    assert any(verdict["case"].endswith("additive_mask=true data=census") for verdict in run.verdicts)


@pytest.mark.parametrize(
    ("flags", "words"), [((), "add --case"), (cases("gemm float a=1 b=2"), "give sizes in place of the operands")]
)
def test_a_sweep_needs_a_shape(flags, words):
    run = gpuconform(*HOST, "--sweep", *flags)

    assert run.status == 2
    assert words in run.err


def test_a_tier_is_fitted_to_the_needs_of_a_cpp_subject():
    run = recorded("--worker", BAD_WORKER, "--subject", "tiled", "--tier", "smoke")

    assert run.status == 0, run.out
    assert "gemm float m=33 n=17 k=96" in [verdict["case"] for verdict in run.verdicts]
    assert recorded(*bad("tiled", "gemm float m=33 n=17 k=65")).statuses == ["unsupported"]


def test_shards_share_the_fitted_cases_out():
    flags = ("--worker", BAD_WORKER, "--subject", "tiled", "--gtest_list_tests")

    def names(**shard):
        return re.findall(r"Conforms/\S+", gpuconform(*flags, **shard).out)

    shards = [names(GTEST_TOTAL_SHARDS="2", GTEST_SHARD_INDEX=index) for index in "01"]
    assert all(shards)
    assert sorted(shards[0] + shards[1]) == sorted(names())
