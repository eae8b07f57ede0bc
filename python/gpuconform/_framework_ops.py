"""Offers a framework's ops, and has the products and divisions in terms of its calls."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from types import ModuleType

import numpy as np

from gpuconform._case import Array, Case, Csr
from gpuconform._device import Device
from gpuconform._errors import Unsupported
from gpuconform._framework import CONVOLUTIONS, ROW_OPS, SPARSE_OPS, Convolution, Framework, Sparse, Tensor
from gpuconform._framework_row_ops import FrameworkRowOps
from gpuconform._host_arrays import dense_on_host
from gpuconform._ops import Op
from gpuconform._serve import serve
from gpuconform._subjects import Feature, subject
from gpuconform._types import WIDE_TYPES, accumulator_of, is_installed

# On a GPU, the kernels that frameworks choose for these scatter their sums.
_OPS_WITH_ATOMICS = (*SPARSE_OPS, *CONVOLUTIONS)
_FEATURES: dict[Op, Sequence[Feature]] = {"gemm": ("layout", "out", "b_type"), "attention": ("additive_mask",)}


def offer_framework(framework: Framework, device: Device) -> None:
    for op in framework.ops:
        ops = FrameworkRowOps(framework) if op in ROW_OPS else FrameworkOps(framework)
        for precision in filter(is_installed, (*WIDE_TYPES, *framework.narrow_types_of(op))):
            subject(
                framework.name,
                op=op,
                precisions=precision,
                features=_FEATURES.get(op, ()),
                framework=framework.operands_in,
                arithmetic=framework.class_of(op, precision),
                atomics=device.is_gpu and op in _OPS_WITH_ATOMICS,
            )(getattr(ops, op))


def serve_framework(framework: Framework, device: Device, libraries: Sequence[ModuleType]) -> None:
    offer_framework(framework, device)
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

    def conv_forward(self, case: Case, x: Array, weights: Array, y: Array) -> Array:
        operands = self._framework.upload(x), self._framework.upload(_flipped(case, weights, self._framework.flip))
        maps = self._framework.convolve(*operands, _convolution_of(case, x, weights))
        return _scaled(case, self._framework.download(maps), y)

    def conv_backward_data(self, case: Case, dy: Array, weights: Array, dx: Array) -> Array:
        operands = self._framework.upload(dy), self._framework.upload(_flipped(case, weights, self._framework.flip))
        gradient = self._framework.image_gradient(*operands, _convolution_of(case, dx, weights))
        return _scaled(case, self._framework.download(gradient), dx)

    def conv_backward_filter(self, case: Case, x: Array, dy: Array, dw: Array) -> Array:
        operands = self._framework.upload(x), self._framework.upload(dy)
        gradient = self._framework.filter_gradient(*operands, _convolution_of(case, x, dw))
        return _scaled(case, _flipped(case, self._framework.download(gradient), np.flip), dw)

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


def _convolution_of(case: Case, images: Array, weights: Array) -> Convolution:
    stride, pad, dilation = (
        tuple(np.broadcast_to(values, images.ndim - 2).tolist()) for values in (case.stride, case.pad, case.dilation)
    )
    return Convolution(tuple(images.shape), tuple(weights.shape), stride, pad, dilation, case.groups)


def _flipped(case: Case, weights: Tensor, flip: Callable[[Tensor, tuple[int, ...]], Tensor]) -> Tensor:
    return flip(weights, tuple(range(2, weights.ndim))) if case.flip else weights


def _is_plain(case: Case) -> bool:
    return bool(case.alpha == 1 and case.beta == 0)


def _scaled(case: Case, product: Array, old: Array) -> Array:
    """On the host: `@` has no alpha or beta to test, and JAX would compile each step for each shape."""
    sums, old = accumulator_of(case.precision), dense_on_host(old)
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
