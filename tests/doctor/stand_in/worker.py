"""Stands in for the CUDA worker. STAND_IN_WRONG names a subject whose results are off by a thousandth."""

import os

import numpy as np

import gpuconform


def register(name, op, function):
    factor = 1.001 if os.environ.get("STAND_IN_WRONG") == name else 1
    gpuconform.subject(name, op=op)(lambda *arguments: function(*arguments) * factor)


def gemm(case, a, b, c):
    return a @ b


def spmv(case, a, x, y):
    rows = np.repeat(np.arange(a.shape[0]), np.diff(a.indptr))
    return np.bincount(rows, a.data * x[a.indices], a.shape[0]).astype(x.dtype)


def conv_backward_filter(case, x, dy, dw):
    windows = np.lib.stride_tricks.sliding_window_view(x, dw.shape[2:], axis=(2, 3))
    return np.einsum("ncpqrs,nkpq->kcrs", windows, dy, dtype=np.float64).astype(x.dtype)


for name in ("cublas", "cublaslt", "thrust"):
    register(name, "gemm", gemm)
register("cusparse", "spmv", spmv)
register("cudnn_algo1", "conv_backward_filter", conv_backward_filter)
gpuconform.serve()
