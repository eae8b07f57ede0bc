"""Each stress shows the fault that it is for, and leaves correct code alone. Without a GPU these are skipped."""

import pytest

from conftest import FAULTY_WORKER

ONE = "gemm float m=1 n=1 k=1"
STRESSES = ["stream", "late_inputs", "graph", "shared_nan", "dirty_workspace", "tight_workspace", "load"]


def statuses(run):
    return {verdict["status"] for verdict in run.verdicts}


@pytest.mark.parametrize(
    ("subject", "stress"),
    [
        ("trusts_default_stream", "late_inputs"),
        ("trusts_default_stream", "graph"),
        ("trusts_shared_memory", "shared_nan"),
        ("trusts_fresh_counter", "graph"),
        ("trusts_fresh_counter", "dirty_workspace"),
    ],
)
def test_a_stress_shows_what_an_idle_gpu_hides(on_gpu, subject, stress):
    flags = ["--worker", FAULTY_WORKER, "--subject", subject]
    if subject != "trusts_shared_memory":  # which holds whatever ran before
        assert statuses(on_gpu(flags, [ONE])) == {"pass"}
    assert statuses(on_gpu([*flags, "--stress", stress], [ONE])) == {"fail"}


def test_correct_code_passes_under_all_at_once(on_gpu):
    flags = ["--worker", FAULTY_WORKER, "--subject", "trusts_nothing", "--stress", ",".join(STRESSES)]
    assert statuses(on_gpu(flags, [ONE])) == {"pass"}


@pytest.mark.parametrize("stress", ["stream", ",".join(STRESSES)])
def test_the_libraries_take_the_stresses_on_drawn_variants(on_gpu, stress):
    cases = ["gemm float m=65 n=64 k=96", "spmm float m=65 k=64 n=8", "conv_forward float n=2 c=8 h=9 w=8 k=8 r=3 s=3"]
    subjects = [f"--subject={name}" for name in ("cublaslt", "cusparse", "cudnn_graph")]
    passes = [
        each for each in on_gpu([*subjects, "--draw=1", "--stress", stress], cases).verdicts if each["status"] == "pass"
    ]
    assert {each["subject"] for each in passes if ":" in each["variant"]} == {"cublaslt", "cusparse", "cudnn_graph"}


def test_a_refusal_does_not_unmap_operands_that_are_still_on_their_way(on_gpu):
    case = "spmm bfloat16 m=243 k=12 n=1 trans=t beta=1.3 density=0.5 offset=4 data=spike_a fence=start"
    assert statuses(on_gpu(["--subject", "cusparse_alg3", "--gtest_repeat=50"], [case])) <= {"unsupported", "pass"}
