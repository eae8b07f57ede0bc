"""An online softmax in Triton: gpuconform --worker 'python3 triton_softmax.py [--plant-fault]'"""

# Triton reads a kernel's annotations itself, so they are not types.
# mypy: allow-untyped-defs, allow-incomplete-defs, allow-untyped-decorators

import argparse

import torch
import triton
import triton.language as tl

import gpuconform
from gpuconform import Case

BLOCK = 32


@triton.jit(do_not_specialize=["n", "row_stride"])
def softmax_kernel(x, y, n, row_stride, block: tl.constexpr, rescales: tl.constexpr):
    """One program takes one row: a pass for its maximum and its sum, and one for the outputs."""
    row = tl.program_id(0).to(tl.int64) * row_stride
    largest = -3.4e38  # and not -inf, which would make NaN of a block that is all -inf
    total = 0.0
    for start in range(0, n, block):
        columns = start + tl.arange(0, block)
        values = tl.load(x + row + columns, mask=columns < n, other=-float("inf")).to(tl.float32)
        grown = tl.maximum(largest, tl.max(values))
        if rescales:
            total *= tl.exp(largest - grown)
        total += tl.sum(tl.exp(values - grown))
        largest = grown
    for start in range(0, n, block):
        columns = start + tl.arange(0, block)
        values = tl.load(x + row + columns, mask=columns < n).to(tl.float32)
        tl.store(y + row + columns, tl.exp(values - largest) / total, mask=columns < n)


@gpuconform.subject(
    "triton",
    op="softmax",
    precisions=("float", "half", "bfloat16"),
    needs={"axis": 1, "log": False},
    framework="torch",
    in_place=True,
    repeatable=True,
)
def softmax(case: Case, x: torch.Tensor, y: torch.Tensor) -> None:
    if x.numel() > 0:
        softmax_kernel[(case.m,)](x, y, case.n, x.stride(0), block=BLOCK, rescales=not options.plant_fault, num_warps=1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plant-fault", action="store_true", help="do not rescale the sum when the maximum grows")
    options = parser.parse_args()
    gpuconform.serve(gpuconform.Cuda(), libraries=[triton])
