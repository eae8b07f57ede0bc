"""The eight ops in terms of a framework's calls."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from types import ModuleType

import numpy as np

from gpuconform._case import Array, Case, Csr
from gpuconform._device import Device
from gpuconform._errors import Unsupported
from gpuconform._framework import SPARSE_OPS, Convolution, Framework, Sparse, Tensor
from gpuconform._serve import serve
from gpuconform._subjects import Feature, subject
from gpuconform._types import WIDE_TYPES, accumulator_of, is_installed

# On a GPU, the kernels that frameworks choose for these scatter their sums.
_OPS_WITH_ATOMICS = (*SPARSE_OPS, "conv_backward_filter")


def serve_framework(framework: Framework, device: Device, libraries: Sequence[ModuleType]) -> None:
    ops = FrameworkOps(framework)
    for op in framework.ops:
        features: Sequence[Feature] = ("layout", "out", "b_type") if op == "gemm" else ()
        for precision in filter(is_installed, (*WIDE_TYPES, *framework.narrow_types_of(op))):
            subject(
                framework.name,
                op=op,
                precisions=precision,
                features=features,
                arithmetic=framework.class_of(op, precision),
                atomics=device.is_gpu and op in _OPS_WITH_ATOMICS,
            )(getattr(ops, op))
    with np.errstate(all="ignore"):  # cases overflow and divide by zero on purpose
        serve(device, libraries=libraries)


class FrameworkOps:
    def __init__(self, framework: Framework) -> None:
        self._framework = framework

    def gemm(self, case: Case, a: Array, b: Array, c: Array) -> Array:
        left, right = self._framework.upload_factor(a), self._framework.upload_factor(b)
        if case.precision in WIDE_TYPES:
            product = self._framework.matmul(left, right)
        else:
            dtype = case.out_dtype if _is_plain(case) else accumulator_of(case.precision)
            product = self._framework.narrow_matmul(left, right, dtype)
        return _scaled(case, self._framework.download(product), c)

    def syrk(self, case: Case, a: Array, c: Array) -> Array:
        product = self._framework.download(self._framework.self_product(self._framework.upload_factor(a)))
        if case.fill == "full":
            # A general product does not promise the same bits in both triangles. The other two fills test each.
            product = np.where(np.tri(case.n, dtype=bool), product, product.T)
        return _scaled(case, product, c)

    def spmm(self, case: Case, a: Csr, b: Array, c: Array) -> Array:
        product = self._framework.matmul(self._left_factor(case, a), self._framework.upload_factor(b))
        return _scaled(case, self._framework.download(product), c)

    spmv = spmm

    def spgemm(self, case: Case, a: Csr, b: Csr) -> Csr:
        right = self._framework.upload_sparse(b, transposed=False)
        product = self._framework.download_sparse(self._framework.sparse_product(self._left_factor(case, a), right))
        return replace(product, data=_scaled(case, product.data, np.empty(product.data.shape, case.out_dtype)))

    def conv_backward_filter(self, case: Case, x: Array, dy: Array, dw: Array) -> Array:
        spatial_axes = tuple(range(2, x.ndim))
        stride, pad, dilation = (
            tuple(np.broadcast_to(values, len(spatial_axes)).tolist())
            for values in (case.stride, case.pad, case.dilation)
        )
        convolution = Convolution(dw.shape, stride, pad, dilation, case.groups)
        gradient = self._framework.download(
            self._framework.filter_gradient(self._framework.upload(x), self._framework.upload(dy), convolution)
        )
        return _scaled(case, np.flip(gradient, spatial_axes) if case.flip else gradient, dw)

    def modulus(self, case: Case, x: Array, y: Array) -> Array:
        return self._divide(case, x, y, floor=operator.mod, trunc=self._framework.fmod)

    def int_divide(self, case: Case, x: Array, y: Array) -> Array:
        return self._divide(case, x, y, floor=operator.floordiv, trunc=self._framework.trunc_divide)

    def _left_factor(self, case: Case, a: Csr) -> Sparse:
        return self._framework.upload_sparse(a, transposed=case.trans == "t")

    def _divide(self, case: Case, x: Array, y: Array, **rules: Callable[[Tensor, Tensor], Tensor]) -> Array:
        if case.rule not in rules:
            raise Unsupported(f"{self._framework.name} has no call for rule={case.rule}")
        if case.rule == "trunc" and case.op == "int_divide" and not self._framework.has_trunc_divide(case.precision):
            raise Unsupported(f"{self._framework.name} has no call for rule=trunc that rounds once")
        # A Python scalar, as users write it, takes another path through a framework than an array of one element.
        left = x.item() if case.scalar == "left" else self._framework.upload(x)
        right = y.item() if case.scalar == "right" else self._framework.upload(y)
        return self._framework.download(rules[case.rule](left, right))


def _is_plain(case: Case) -> bool:
    return bool(case.alpha == 1 and case.beta == 0)


def _scaled(case: Case, product: Array, old: Array) -> Array:
    """On the host: `@` has no alpha or beta to test, and JAX would compile each step for each shape."""
    sums = accumulator_of(case.precision)
    if (
        product.dtype != sums
        and case.precision not in WIDE_TYPES
        and not (_is_plain(case) and product.dtype == old.dtype)
    ):
        raise Unsupported("the framework rounds the product before alpha, beta or another output type can apply")
    if product.shape != old.shape or product.dtype != sums:
        return product  # a wrong one is refused as it is, since the sum below would broadcast or widen it
    result: Array = product if case.alpha == 1 else sums.type(case.alpha) * product
    if case.beta:
        result = result + sums.type(case.beta) * old.astype(sums, copy=False)
    return result.astype(old.dtype, copy=False)
