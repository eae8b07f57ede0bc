"""What PyTorch's lowest-level operators compute, as calls of our ops."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from types import SimpleNamespace
from typing import Any, TypeAlias

import torch

from gpuconform._ops import Op

Arguments: TypeAlias = SimpleNamespace  # by the names in the operator's schema
Tensor: TypeAlias = Any


class NotJudged(Exception):
    """A call of an op that we have, in a form that we lack."""


@dataclass(frozen=True)
class AtenCall:
    """The arguments of judge()."""

    op: Op
    actual: Tensor
    inputs: tuple[Tensor, ...]
    options: dict[str, Any] = field(default_factory=dict)


Calls: TypeAlias = Iterator[AtenCall]


def _product_of(a: Tensor, b: Tensor, given: Arguments, result: Tensor) -> AtenCall:
    options = {"alpha": getattr(given, "alpha", 1)}
    op: Op = "gemm"
    if a.layout != torch.strided:
        op = "spgemm" if b.layout != torch.strided else "spmm" if b.ndim == 2 else "spmv"
    if getattr(given, "beta", 0) != 0:
        is_bias = op == "gemm" and given.beta == 1 and result.ndim > 1 and given.self.shape == result.shape[-1:]
        options |= {"bias": given.self} if is_bias else {"old": given.self.expand(result.shape), "beta": given.beta}
    return AtenCall(op, result, (a, b), options)


def _product(left: str, right: str, given: Arguments, result: Tensor) -> Calls:
    yield _product_of(getattr(given, left), getattr(given, right), given, result)


def _sum_of_products(given: Arguments, result: Tensor) -> Calls:
    yield _product_of(given.batch1.transpose(0, 1).flatten(1), given.batch2.flatten(0, 1), given, result)


def _activated_product(given: Arguments, result: Tensor) -> Calls:
    if given.use_gelu:
        raise NotJudged("it does not say which GELU it applies")
    call = _product_of(given.mat1, given.mat2, given, result)
    yield replace(call, options=call.options | {"activation": "relu"})


def _scaled_product(given: Arguments, result: Tensor) -> Calls:
    if given.scale_result is not None:
        raise NotJudged("it scales its result")
    options = {"a_scale": given.scale_a, "b_scale": given.scale_b, "bias": given.bias}
    yield AtenCall("gemm", result, (given.self, given.mat2), options | _class_if(given.use_fast_accum, "fast_sum"))


def _class_if(holds: bool, arithmetic: str) -> dict[str, Any]:
    return {"arithmetic": arithmetic} if holds else {}


def _geometry(given: Arguments) -> dict[str, Any]:
    return {"stride": given.stride, "pad": given.padding, "dilation": given.dilation, "groups": given.groups}


def _convolution(given: Arguments, result: Tensor) -> Calls:
    options = _geometry(given)
    if not given.transposed:
        yield AtenCall("conv_forward", result, (given.input, given.weight), options | {"bias": given.bias})
        return
    if given.bias is not None:
        options |= {"old": given.bias.view(-1, *[1] * (result.ndim - 2)), "beta": 1}
    yield AtenCall("conv_backward_data", result, (given.input, given.weight), options)


def _convolution_gradients(given: Arguments, results: tuple[Tensor, ...]) -> Calls:
    of_input, of_weight, of_bias = results
    dy, options = given.grad_output, _geometry(given)
    if given.output_mask[0]:
        op: Op = "conv_forward" if given.transposed else "conv_backward_data"
        yield AtenCall(op, of_input, (dy, given.weight), options)
    if given.output_mask[1]:
        operands = (dy, given.input) if given.transposed else (given.input, dy)
        yield AtenCall("conv_backward_filter", of_weight, operands, options)
    if given.output_mask[2]:
        yield AtenCall("reduce", of_bias, (dy.transpose(0, 1).flatten(1),))


def _as_computed(x: Tensor, result: Tensor) -> Tensor:
    """A `dtype` converts the input first."""
    return x.to(result.dtype) if result.is_floating_point() else x


def _reduction(fn: str, given: Arguments, results: Tensor) -> Calls:
    if hasattr(given, "other"):
        raise NotJudged("it compares two tensors")
    result = results[0] if isinstance(results, tuple) else results
    x, dim = torch.atleast_1d(_as_computed(given.self, result)), getattr(given, "dim", None)
    if fn == "mean" and x.element_size() < given.self.element_size():
        raise NotJudged("its dtype is narrower than its input, which PyTorch rounds first on some devices only")
    axis = None if dim == [] else dim
    yield AtenCall("reduce", result, (x,), {"fn": fn, "axis": axis})
    if isinstance(results, tuple):
        yield AtenCall("reduce", results[1], (x if fn == "max" else -x,), {"fn": "argmax", "axis": axis})


def _along_axis(op: Op, options: dict[str, Any], given: Arguments, result: Tensor) -> Calls:
    x, y = torch.atleast_1d(_as_computed(given.self, result), result)
    yield AtenCall(op, y, (x,), options | {"axis": given.dim})


def _masked_softmax(given: Arguments, result: Tensor) -> Calls:
    x, mask = given.self, given.mask
    is_of_keys = given.mask_type == 1 and x.ndim == 4 and mask.ndim == 2  # a row for each entry of the batch
    hidden = mask[:, None, None] if is_of_keys else mask
    axis = -1 if given.dim is None else given.dim
    yield AtenCall("softmax", result, (x.masked_fill(hidden, -torch.inf),), {"axis": axis})


def _norm(op: Op, given: Arguments, results: tuple[Tensor, ...]) -> Calls:
    x, shape = given.input, given.normalized_shape
    operands = [x, x.new_ones(shape) if given.weight is None else given.weight]
    if op == "layer_norm":
        operands.append(torch.zeros_like(operands[1]) if given.bias is None else given.bias)
    eps = torch.finfo(torch.promote_types(x.dtype, torch.float32)).eps if given.eps is None else given.eps
    yield AtenCall(op, results[0], tuple(operands), {"eps": eps})


def _attention(causal_mask: str, given: Arguments, results: tuple[Tensor, ...]) -> Calls:
    if given.dropout_p > 0:
        raise NotJudged("it has dropout")
    added = getattr(given, "attn_mask", getattr(given, "attn_bias", None))
    options = {"attn_mask": added, "mask": causal_mask if given.is_causal else "none", "scale": given.scale}
    yield AtenCall("attention", results[0], (given.query, given.key, given.value), options)


def _function(fn: str, given: Arguments, result: Tensor) -> Calls:
    if given.self.is_floating_point() and given.self.dtype != result.dtype:
        raise NotJudged("it converts its result for out=")
    is_tanh_form = getattr(given, "approximate", "none") == "tanh"
    yield AtenCall("unary", result, (_as_computed(given.self, result),), {"fn": "gelu_tanh" if is_tanh_form else fn})


def _division(op: Op, rule: str | None, given: Arguments, result: Tensor) -> Calls:
    operands = [
        each if torch.is_tensor(each) else torch.tensor(each, dtype=torch.float64) for each in (given.self, given.other)
    ]
    if any(
        not torch.equal(each.to(result.dtype).to(each.dtype), each) for each in operands if each.dtype != result.dtype
    ):
        raise NotJudged("an operand does not fit the type of the result")
    yield AtenCall(op, result, tuple(each.to(result.dtype) for each in operands), {"rule": rule or given.rounding_mode})


_FUNCTIONS = "exp expm1 log log1p sin cos tanh erf sqrt rsqrt sigmoid silu gelu relu sign"
_REDUCTIONS = {"sum": "sum", "mean": "mean", "amax": "max", "max": "max", "amin": "min", "min": "min"}

_TRANSLATORS: dict[str, Callable[[Arguments, Any], Calls]] = {
    **dict.fromkeys(("mm", "bmm", "_int_mm"), partial(_product, "self", "mat2")),
    "mv": partial(_product, "self", "vec"),
    "dot": partial(_product, "self", "tensor"),
    "addmm": partial(_product, "mat1", "mat2"),
    "baddbmm": partial(_product, "batch1", "batch2"),
    "addmv": partial(_product, "mat", "vec"),
    "addbmm": _sum_of_products,
    "_addmm_activation": _activated_product,
    "_scaled_mm": _scaled_product,
    **dict.fromkeys(("convolution", "_convolution"), _convolution),
    "convolution_backward": _convolution_gradients,
    **{name: partial(_reduction, fn) for name, fn in (_REDUCTIONS | {"argmax": "argmax"}).items()},
    "cumsum": partial(_along_axis, "scan", {}),
    **dict.fromkeys(("_softmax", "_safe_softmax"), partial(_along_axis, "softmax", {})),
    "_masked_softmax": _masked_softmax,
    "_log_softmax": partial(_along_axis, "softmax", {"log": True}),
    "native_layer_norm": partial(_norm, "layer_norm"),
    "_fused_rms_norm": partial(_norm, "rms_norm"),
    "_scaled_dot_product_flash_attention": partial(_attention, "causal_end"),
    "_scaled_dot_product_flash_attention_for_cpu": partial(_attention, "causal"),
    "_scaled_dot_product_efficient_attention": partial(_attention, "causal"),
    "_scaled_dot_product_cudnn_attention": partial(_attention, "causal"),
    **{name: partial(_function, name) for name in _FUNCTIONS.split()},
    "remainder": partial(_division, "modulus", "floor"),
    "fmod": partial(_division, "modulus", "trunc"),
    "floor_divide": partial(_division, "int_divide", "floor"),
    "div": partial(_division, "int_divide", None),
}


def translator_of(name: str, keywords: dict[str, Any]) -> Callable[[Arguments, Any], Calls] | None:
    """`name` is that of an operator of aten, which may work in place."""
    name = name.removesuffix("_")
    return None if name == "div" and keywords.get("rounding_mode") is None else _TRANSLATORS.get(name)
