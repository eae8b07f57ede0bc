"""An online softmax in Triton: gpuconform --worker 'python3 triton_softmax.py [--plant-fault]'"""

# Triton reads a kernel's annotations itself, so they are not types.
# mypy: allow-untyped-defs, allow-incomplete-defs, allow-untyped-decorators

import argparse

import numpy as np
import torch
import triton
import triton.language as tl

import gpuconform
from gpuconform import Array, Case

BLOCK = 32


@triton.jit(do_not_specialize=["n"])
def softmax_kernel(x, y, n, block: tl.constexpr, rescales: tl.constexpr):
    """One program takes one row: a pass for its maximum and its sum, and one for the outputs."""
    row = tl.program_id(0).to(tl.int64) * n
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


def to_gpu(array: Array) -> torch.Tensor:
    """Through its bits, since PyTorch does not take NumPy's bfloat16."""
    bits = torch.from_numpy(array.copy(order="C").view(np.uint8))
    return bits.view(getattr(torch, array.dtype.name)).cuda()


@gpuconform.subject("triton", op="softmax", precisions=("float", "half", "bfloat16"), repeatable=True)
def softmax(case: Case, x: Array) -> object:
    if case.axis == 0 or case.log or x.size == 0:
        raise gpuconform.Unsupported("only the plain softmax of some rows")
    rows = to_gpu(x)
    y = torch.empty_like(rows)
    softmax_kernel[(case.m,)](rows, y, case.n, block=BLOCK, rescales=not options.plant_fault, num_warps=1)
    return y.view(torch.uint8).cpu().numpy().view(case.dtype)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plant-fault", action="store_true", help="do not rescale the sum when the maximum grows")
    options = parser.parse_args()
    gpuconform.serve(gpuconform.Cuda(), libraries=[triton, torch])
