"""The ready workers and the examples."""

import re
import shlex
from importlib.util import find_spec

import pytest

from conftest import PYTHON, ROOT, Suite, needed

NUMPY = f"{PYTHON} -m gpuconform.numpy"
OF_NUMPY_ALONE = {"gemm", "syrk", "modulus", "int_divide", "reduce", "scan", "unary"}


def test_numpy_passes_the_smoke_tier(suite: Suite) -> None:
    run = suite.run(NUMPY)

    assert run.status == 0, run.output
    passed = {verdict["op"] for verdict in run.verdicts if verdict["status"] == "pass"}
    of_scipy = {"spmv", "spmm", "spgemm", "softmax"} if find_spec("scipy") else set()
    assert passed == OF_NUMPY_ALONE | of_scipy
    functions = "rsqrt|silu|gelu|relu" if find_spec("scipy") else "rsqrt|silu|gelu|relu|erf|sigmoid"
    has_no_call = re.compile(f"rule=naive|int_divide (half|bfloat16) rule=trunc|fn=({functions})")
    assert all(bool(has_no_call.search(each["case"])) == (each["status"] == "unsupported") for each in run.verdicts)


def test_numpy_passes_empty_sizes_and_scalars(suite: Suite) -> None:
    cases = [
        "gemm float m=5 n=4 k=0 beta=1.3 offset=1",
        "gemm double m=0 n=4 k=3",
        "syrk float n=0 k=3 fill=upper",
        "modulus float count=9 scalar=left",
        "int_divide double rule=trunc count=9 scalar=right",
    ]

    assert suite.run(NUMPY, *cases).statuses == ["pass"] * len(cases)


def test_numpy_offers_the_dense_ops_without_scipy(suite: Suite) -> None:
    worker = suite.worker("import sys, gpuconform.numpy; sys.modules['scipy'] = None", "gpuconform.numpy.main()")

    run = suite.run(worker)

    assert run.status == 0, run.output
    assert {verdict["op"] for verdict in run.verdicts} == OF_NUMPY_ALONE


@pytest.mark.parametrize("framework", ["torch", "jax"])
def test_a_framework_passes_a_case_of_every_op_on_the_cpu(suite: Suite, framework: str) -> None:
    needed(framework)
    cases = [
        "gemm double m=5 n=4 k=3 trans=tn batch=2 ld_pad=1 alpha=0.7 beta=1.3",
        "syrk double n=33 k=65",
        "spmv float m=30 k=20 trans=t",
        "spmm float m=30 k=20 n=3 layout=row",
        "spgemm float m=30 k=20 n=10 trans=t alpha=0.7",
        "conv_backward_filter float n=2 c=4 d=4 h=7 w=8 k=4 t=2 r=3 s=2 stride=2,1,3 pad=1 groups=2 flip=true",
        "modulus float rule=trunc count=9 scalar=left",
        "int_divide double count=9 scalar=right",
        "conv_forward double n=2 c=4 h=7 w=8 k=4 r=3 s=2 stride=2,1 pad=1 groups=2 flip=true",
        "conv_backward_data double n=2 c=4 h=7 w=8 k=4 r=3 s=2 stride=2,1 pad=1 groups=2 flip=true beta=2",
        "reduce float m=5 n=9 axis=0 fn=argmax",
        "scan double m=5 n=9",
        "softmax float m=5 n=9 log=true",
        "attention float heads=4 kv_heads=2 q_len=5 kv_len=9 d=8 mask=causal_end window=3 additive_mask=true",
        "unary float fn=gelu count=9",
    ]

    run = suite.run(f"{PYTHON} -m gpuconform.{framework} --cpu", *cases, flags=("--subject", framework))

    assert run.statuses == ["pass"] * len(cases), run.output


def test_jax_declines_half_attention_on_the_cpu(suite: Suite) -> None:
    needed("jax")

    run = suite.run(f"{PYTHON} -m gpuconform.jax --cpu", "attention half q_len=2 kv_len=3 d=8", flags=())

    assert run.statuses == ["unsupported"], run.output


def test_the_numpy_example_passes_all_but_batches(suite: Suite) -> None:
    run = suite.run(f"{PYTHON} {shlex.quote(str(ROOT / 'examples/python/numpy_gemm.py'))}")

    assert run.status == 0, run.output
    assert all(
        verdict["status"] == ("unsupported" if "batch" in verdict["case"] else "pass") for verdict in run.verdicts
    )
