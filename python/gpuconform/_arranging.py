"""Brings a call from the shapes that frameworks allow to those of a case, and adds the keys that follow from it."""

from collections.abc import Callable
from math import prod

import numpy as np

from gpuconform._call import Call
from gpuconform._case import Array

_HIDING_SCORE = -(2**13)  # masks of -10,000 are common


def arrange(call: Call) -> None:
    if call.op in _ARRANGERS:
        _ARRANGERS[call.op](call)


def _product(call: Call) -> None:
    """As matmul does: a vector is a row on the left and a column on the right, and leading axes broadcast."""
    for name in "ab":
        call.expect_axes(name, 1)
    a, b = call.dense("a"), call.dense("b")
    batch = call.common_shape(a=a.shape[:-2], b=b.shape[:-2])
    shape = (*batch, *a.shape[-2:-1], *(b.shape[-1:] if b.ndim > 1 else ()))
    a, b = np.atleast_2d(a), b if b.ndim > 1 else b[:, None]
    (m, k), n = a.shape[-2:], b.shape[-1]
    if b.shape[-2] != k:
        raise ValueError(f"b: its shape is {call.dense('b').shape}, but a of {call.dense('a').shape} needs {k} rows")
    call.expect_shape("actual", shape)
    call.broadcast("old", shape)
    _name_scales(call, m, n)
    if "bias" in call.operands:
        is_for_rows = call.dense("bias").shape[-2:] == (m, 1) or (n == 1 and call.dense("bias").size > 1)
        call.keys.setdefault("bias_axis", "m" if is_for_rows else "n")

    entries: tuple[int, ...]
    # One b for all entries, as in a linear layer, makes one tall product.
    if prod(b.shape[:-2]) == 1 and "a_scale" not in call.operands and call.keys.get("bias_axis") != "m":
        m, entries = m * prod(batch), ()
        a, b = a.reshape(m, k), b.reshape(k, n)
    else:
        entries = (prod(batch),)
        a = np.broadcast_to(a, (*batch, m, k)).reshape(*entries, m, k)
        b = np.broadcast_to(b, (*batch, k, n)).reshape(*entries, k, n)
    call.operands.update(a=a, b=b)
    for name in ("actual", "old"):
        call.reshape(name, (*entries, m, n))
    by_rows = call.keys.setdefault("layout", "row" if _is_by_rows(call.dense("actual")) else "col") == "row"
    call.keys.setdefault("trans", "".join("n" if _is_by_rows(each) == by_rows else "t" for each in (a, b)))


def _is_by_rows(matrices: Array) -> bool:
    return abs(matrices.strides[-1]) <= abs(matrices.strides[-2])


def _name_scales(call: Call, m: int, n: int) -> None:
    if "scale" in call.keys or not {"a_scale", "b_scale"} & call.operands.keys():
        return
    scales = {name: call.operands.setdefault(name, np.ones(1, np.float32)) for name in ("a_scale", "b_scale")}
    lengths = {"a_scale": m, "b_scale": n}
    if all(each.size == 1 for each in scales.values()):
        call.keys["scale"] = "tensor"
    elif all(scales[name].size in (1, length) for name, length in lengths.items()):
        call.keys["scale"] = "vector"
        call.operands.update({name: np.broadcast_to(scales[name].ravel(), size) for name, size in lengths.items()})
    else:
        call.keys["scale"] = "block"


def _convolution(call: Call) -> None:
    images, filters = {
        "conv_forward": ("x", "filter"),
        "conv_backward_data": ("actual", "filter"),
        "conv_backward_filter": ("x", "actual"),
    }[call.op]
    tensors = [name for name in call.operands if name not in ("bias", "old")]
    call.expect_axes(filters, 3)
    rank = call.dense(filters).ndim
    call.broadcast("old", call.dense("actual").shape)
    for name in tensors:
        if call.dense(name).ndim not in (rank, rank - 1):
            raise ValueError(
                f"{name}: its shape is {call.dense(name).shape}, but a filter of {rank} axes needs as many"
            )
    for name in {*tensors, "old"} & call.operands.keys():
        shape = (1,) * (rank - call.dense(name).ndim) + call.dense(name).shape  # one image may come without a batch
        call.reshape(name, (*shape[:2], 1, shape[2]) if rank == 3 else shape)
    is_flat = rank == 5 and call.dense(images).shape[2] == call.dense(filters).shape[2] == 1  # so a case is 2-D
    if is_flat and np.size(call.keys.get("pad", 0)) != 2 and np.ravel(call.keys.get("pad", 0))[0] > 0:
        raise ValueError("pad: gpuconform cannot pad the depth where both the images and the filter have a depth of 1")
    for key, of_height in {"stride": 1, "pad": 0, "dilation": 1}.items():
        if is_flat and np.size(call.keys.get(key, 1)) == 3:
            call.keys[key] = tuple(call.keys[key][1:])
        if rank == 3 and key in call.keys:
            call.keys[key] = (of_height, *np.ravel(call.keys[key]).tolist())
    channels, per_group = call.dense(images).shape[1], call.dense(filters).shape[1]
    if per_group and channels % per_group == 0 and len(call.dense(filters)) % max(channels // per_group, 1) == 0:
        call.keys.setdefault("groups", channels // per_group)
    if channels > 1 and call.dense(images).strides[1] < call.dense(images).strides[-1]:
        call.keys.setdefault("layout", "nhwc")
    if "bias" in call.operands:
        call.keys.setdefault("bias_axis", "k")


def _axes_of(call: Call) -> list[int]:
    """As NumPy takes them: one, several, or None for all."""
    call.expect_axes("x", 1)
    x, given = call.dense("x"), call.keys.get("axis", -1)
    axes = list(range(x.ndim)) if given is None else np.ravel(given).tolist()
    if not all(type(axis) is int and -x.ndim <= axis < x.ndim for axis in axes):
        raise ValueError(f"axis is {given}, but x has the shape {x.shape}")
    if len(axes) != 1 and call.op != "reduce":
        raise ValueError(f"axis is {given}, but {call.op} runs along one")
    return sorted(axis % x.ndim for axis in axes)


def _along_axis(call: Call) -> None:
    axes = _axes_of(call)
    x = call.dense("x")
    others = tuple(size for axis, size in enumerate(x.shape) if axis not in axes)
    if call.op == "reduce":
        call.expect_shape("actual", others, tuple(1 if axis in axes else size for axis, size in enumerate(x.shape)))
        call.reshape("actual", (prod(others),))
    else:
        call.expect_shape("actual", x.shape)
    if call.keys.get("fn") == "argmax" and call.dense("actual").dtype == np.int64:
        call.operands["actual"] = call.dense("actual").clip(-1, np.iinfo(np.int32).max).astype(np.int32)
    if x.ndim == 2 and len(axes) == 1:
        call.keys["axis"] = axes[0]
        return
    call.keys["axis"] = 1
    for name in ("x",) if call.op == "reduce" else ("x", "actual"):
        lines = np.moveaxis(call.dense(name), axes, range(-len(axes), 0))
        call.operands[name] = lines.reshape(prod(others), prod(x.shape[axis] for axis in axes))


def _norm(call: Call) -> None:
    """Over as many last axes as the weight has."""
    x, axes = call.dense("x"), max(call.dense("weight").ndim, 1)
    call.expect_shape("actual", x.shape)
    for name in {"weight", "bias"} & call.operands.keys():
        call.expect_shape(name, x.shape[-axes:])
        call.reshape(name, (prod(x.shape[-axes:]),))
    for name in ("x", "actual"):
        call.reshape(name, (prod(x.shape[:-axes]), prod(x.shape[-axes:])))


def _attention(call: Call) -> None:
    for name in "qkv":
        call.expect_axes(name, 2)
    q, k = call.dense("q"), call.dense("k")
    batch = call.common_shape(q=q.shape[:-3], k=k.shape[:-3])
    heads, key_heads = (each.shape[-3] if each.ndim > 2 else 1 for each in (q, k))
    call.expect_shape("v", k.shape)
    call.expect_shape("actual", (*batch, *q.shape[-3:]))
    if "attn_mask" in call.operands:
        call.operands["attn_mask"] = _additive(call.dense("attn_mask"), q.dtype)
        call.keys.setdefault("additive_mask", True)
    shapes = dict.fromkeys(("q", "actual"), (heads, *q.shape[-2:])) | dict.fromkeys("kv", (key_heads, *k.shape[-2:]))
    for name, shape in (shapes | {"attn_mask": (heads, q.shape[-2], k.shape[-2])}).items():
        call.broadcast(name, (*batch, *shape))
        call.reshape(name, (prod(batch), *shape))
    if heads > 1 and q.strides[-3] < q.strides[-2]:
        call.keys.setdefault("layout", "bshd")


def _additive(mask: Array, dtype: np.dtype[np.generic]) -> Array:
    """True lets a query see a key. Another type will do if its values fit, but for one that hides a key in either."""
    if mask.dtype == np.bool_:
        return np.where(mask, 0, -np.inf).astype(dtype)
    if mask.dtype == dtype:
        return mask
    with np.errstate(over="ignore"):
        converted = mask.astype(dtype)
    rounded = np.unique(mask[(converted != mask) & ~np.isneginf(converted)])
    return converted if rounded.size == 0 or (rounded.size == 1 and rounded[0] <= _HIDING_SCORE) else mask


def _elementwise(call: Call) -> None:
    inputs = [name for name in ("x", "y") if name in call.operands]
    shape = call.common_shape(**{name: call.dense(name).shape for name in inputs})
    call.expect_shape("actual", shape)
    for name in (*inputs, "actual"):
        if call.dense(name).size != 1:
            call.broadcast(name, shape)
        call.operands[name] = call.dense(name).ravel()


_ARRANGERS: dict[str, Callable[[Call], None]] = {
    "gemm": _product,
    **dict.fromkeys(("conv_forward", "conv_backward_data", "conv_backward_filter"), _convolution),
    **dict.fromkeys(("reduce", "scan", "softmax"), _along_axis),
    **dict.fromkeys(("layer_norm", "rms_norm"), _norm),
    "attention": _attention,
    **dict.fromkeys(("unary", "modulus", "int_divide"), _elementwise),
}
