"""The calls in which array frameworks differ. The defaults suit those that follow NumPy and SciPy."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from gpuconform._case import Array, Case, Csr
from gpuconform._ops import ConvolutionOp, Op, RowOp
from gpuconform._types import WIDE_TYPES, DType, Precision

Tensor: TypeAlias = Any  # a framework's dense array, or a Python scalar
Sparse: TypeAlias = Any

DENSE_OPS: Sequence[Op] = ("gemm", "syrk", "modulus", "int_divide", "reduce", "scan", "unary")
SPARSE_OPS: Sequence[Op] = ("spmv", "spmm", "spgemm")
CONVOLUTIONS: Sequence[Op] = get_args(ConvolutionOp)
ROW_OPS: Sequence[Op] = get_args(RowOp)


@dataclass(frozen=True)
class Convolution:
    """A cross-correlation. Stride, pad and dilation have one value for each spatial axis."""

    image_shape: tuple[int, ...]
    filter_shape: tuple[int, ...]
    stride: tuple[int, ...]
    pad: tuple[int, ...]
    dilation: tuple[int, ...]
    groups: int


class Framework:
    operands_in: Literal["numpy", "torch"] = "numpy"

    def __init__(self, name: str, ops: Sequence[Op], functions: ModuleType, csr_type: Any = None) -> None:
        """`functions` is the framework's module that follows NumPy; `csr_type` is built like SciPy's csr_array."""
        self.name = name
        self.ops = ops
        self._functions = functions
        self._csr_type = csr_type

    def narrow_types_of(self, op: Op) -> Sequence[Precision]:
        return ()

    def class_of(self, op: Op, precision: Precision) -> str:
        """As the framework's settings declare it."""
        return "ieee"

    def upload(self, array: Array) -> Tensor:
        return self._functions.asarray(array)

    def upload_factor(self, array: Array) -> Tensor:
        return self.upload(array)

    def download(self, tensor: Tensor) -> Array:
        return np.asarray(tensor)

    def flip(self, weights: Tensor, axes: tuple[int, ...]) -> Tensor:
        """Of an operand, before it is uploaded."""
        return np.flip(weights, axes)

    def upload_sparse(self, matrix: Csr, *, transposed: bool) -> Sparse:
        parts = (self.upload_factor(matrix.data), self.upload(matrix.indices), self.upload(matrix.indptr))
        stored = self._csr_type(parts, shape=matrix.shape)
        return stored.T if transposed else stored

    def download_sparse(self, matrix: Sparse) -> Csr:
        csr = matrix.tocsr()
        return Csr(self.download(csr.indptr), self.download(csr.indices), self.download(csr.data), csr.shape)

    def matmul(self, a: Tensor | Sparse, b: Tensor) -> Tensor:
        return a @ b

    def narrow_matmul(self, a: Tensor, b: Tensor, dtype: DType) -> Tensor:
        """The product of narrow factors: as `dtype` if the framework can, and else in the type that it gives."""
        return self.matmul(a, b)

    def self_product(self, a: Tensor) -> Tensor:
        return a @ a.T

    def sparse_product(self, a: Sparse, b: Sparse) -> Sparse:
        return a @ b

    def convolve(self, x: Tensor, weights: Tensor, convolution: Convolution) -> Tensor:
        raise NotImplementedError

    def image_gradient(self, dy: Tensor, weights: Tensor, convolution: Convolution) -> Tensor:
        raise NotImplementedError

    def filter_gradient(self, x: Tensor, dy: Tensor, convolution: Convolution) -> Tensor:
        raise NotImplementedError

    def fmod(self, x: Tensor, y: Tensor) -> Tensor:
        return self._functions.fmod(x, y)

    def has_trunc_divide(self, precision: str) -> bool:
        return precision in WIDE_TYPES

    def trunc_divide(self, x: Tensor, y: Tensor) -> Tensor:
        return self._functions.trunc(x / y)

    def reduce(self, fn: str, x: Tensor, axis: int) -> Tensor:
        return getattr(self._functions, fn)(x, axis)

    def scan(self, x: Tensor, axis: int) -> Tensor:
        return self._functions.cumsum(x, axis)

    def softmax(self, x: Tensor, axis: int, *, log: bool) -> Tensor:
        raise NotImplementedError

    def normalise(self, x: Tensor, weight: Tensor, bias: Tensor | None, eps: float) -> Tensor:
        """An RMS norm if there is no bias."""
        raise NotImplementedError

    def attend(self, case: Case, q: Tensor, k: Tensor, v: Tensor, added: Tensor | None) -> Tensor:
        raise NotImplementedError

    def unary_functions(self) -> Mapping[str, Callable[[Tensor], Tensor]]:
        names = ("exp", "expm1", "log", "log1p", "sin", "cos", "tanh", "sqrt", "sign")
        return {name: getattr(self._functions, name) for name in names}
