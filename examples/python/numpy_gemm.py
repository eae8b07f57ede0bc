"""The smallest worker: gpuconform --worker 'python3 numpy_gemm.py'"""

import gpuconform
from gpuconform import Array, Case


@gpuconform.subject("mine", op="gemm")
def gemm(case: Case, a: Array, b: Array, c: Array) -> object:
    if case.batch > 1:
        raise gpuconform.Unsupported("no batches")
    # With beta = 0, c holds NaN and must not be read.
    return case.alpha * (a @ b) + (case.beta * c if case.beta else 0)


if __name__ == "__main__":  # and not under pytest
    gpuconform.serve()
