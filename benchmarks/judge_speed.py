#!/usr/bin/env python3
"""Times assert_conforms on a GEMM of 1024^3, beside a product on the CPU plus assert_close, and prints Markdown."""

import statistics
import timeit
from collections.abc import Callable

import torch

import gpuconform

SIZE = 1024
ROUNDS = 9
TARGET = 2


def milliseconds(function: Callable[[], object]) -> float:
    return 1e3 * statistics.median(timeit.repeat(function, number=1, repeat=ROUNDS))


def row_of(dtype: torch.dtype) -> str:
    a, b = torch.randn(2, SIZE, SIZE).to(dtype)
    actual = a @ b
    theirs = milliseconds(lambda: torch.testing.assert_close(actual, a @ b))
    ours = milliseconds(lambda: gpuconform.assert_conforms("gemm", actual, a, b))
    outcome = "met" if ours <= TARGET * theirs else "**missed**"
    return (
        f"| {str(dtype).removeprefix('torch.')} | {ours:.0f} ms | {theirs:.0f} ms | {ours / theirs:.2f} | {outcome} |"
    )


def main() -> None:
    torch.manual_seed(1)
    print(
        f"| type | `assert_conforms` | product and `assert_close` | ratio | at most {TARGET} |\n|---|---|---|---|---|"
    )
    for dtype in (torch.float32, torch.float64, torch.float16, torch.bfloat16):
        print(row_of(dtype))


if __name__ == "__main__":
    main()
