"""The test that a PyTorch user would write: rand, the op on the GPU, the op on the CPU, assert_close."""

import warnings
from collections import defaultdict
from collections.abc import Callable
from time import perf_counter
from typing import Any

import torch

from workloads import Effort, Laps, Workload

Tensor = Any
Generate = Callable[[], tuple[Tensor, ...]]
Compute = Callable[..., Tensor]

# What PyTorch's own tests allow between a GPU and a CPU. Its default is too tight for long sums.
TOLERANCES = {torch.float: 1e-3, torch.double: 1e-3, torch.bfloat16: 2e-2}


def describe() -> str:
    return f"PyTorch {torch.__version__} on {torch.get_num_threads()} threads"


def define(workload: Workload) -> tuple[Generate, Compute]:
    given = workload.parameters

    def rand(*axes: str) -> Tensor:
        return torch.rand(*(given[axis] for axis in axes), dtype=getattr(torch, workload.precision))

    def sparse(*axes: str) -> Tensor:
        values = rand(*axes)
        return (values * (values < given["density"])).to_sparse_csr()

    def backward_filter(x: Tensor, dy: Tensor) -> Tensor:
        return torch.nn.grad.conv2d_weight(x, [given[axis] for axis in "kcrs"], dy, padding=given["pad"])

    definitions: dict[str, tuple[Generate, Compute]] = {
        "gemm": (lambda: (rand(*"mk"), rand(*"kn")), torch.matmul),
        "conv_backward_filter": (lambda: (rand(*"nchw"), rand(*"nkhw")), backward_filter),
        "attention": (
            lambda: tuple(rand("batch", "heads", length, "d") for length in ("q_len", "kv_len", "kv_len")),
            torch.nn.functional.scaled_dot_product_attention,
        ),
        "spgemm": (lambda: (sparse(*"mk"), sparse(*"kn")), lambda a, b: (a @ b).to_dense()),
        "modulus": (lambda: (rand("count"), rand("count")), torch.remainder),
    }
    return definitions[workload.op]


def time_round(generate: Generate, compute: Compute, device: str, laps: Laps) -> None:
    def check() -> None:
        actual = compute(*(each.to(device) for each in inputs)).cpu()
        tolerance = TOLERANCES[actual.dtype]
        torch.testing.assert_close(actual, expected, rtol=tolerance, atol=tolerance, equal_nan=True)

    start = perf_counter()
    inputs = generate()
    generated = perf_counter()
    expected = compute(*inputs)
    computed = perf_counter()
    check()
    checked = perf_counter()
    check()
    laps["further"].append(perf_counter() - checked)
    laps["fresh"].append(checked - start)
    laps["reference"].append(computed - generated)


def time_workload(workload: Workload, effort: Effort, *, on_host: bool) -> Laps:
    torch.backends.cudnn.allow_tf32 = False  # as in our subjects
    warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")
    generate, compute = define(workload)
    device = "cpu" if on_host else "cuda"
    time_round(generate, compute, device, defaultdict(list))
    laps: Laps = defaultdict(list)
    end = perf_counter() + effort.seconds
    while len(laps["fresh"]) < effort.rounds or perf_counter() < end:
        time_round(generate, compute, device, laps)
    return laps
