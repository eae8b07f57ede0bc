"""The functions under test, and what they declare about themselves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar, get_args

from gpuconform._types import WIDE_TYPES, Precision, is_installed

RowOp = Literal["reduce", "scan", "softmax", "layer_norm", "rms_norm", "attention", "unary"]
ConvolutionOp = Literal["conv_forward", "conv_backward_data", "conv_backward_filter"]
Op = Literal["gemm", "syrk", "spmv", "spmm", "spgemm", "modulus", "int_divide", ConvolutionOp, RowOp]
Feature = Literal["out", "b_type", "layout", "scale", "bias_axis", "activation", "additive_mask"]
Function = TypeVar("Function", bound=Callable[..., object])

# The result of these owes nothing to an old value, so their functions do not get the output operand.
OPS_WITHOUT_BETA = ("spgemm", "modulus", "int_divide", *get_args(RowOp))


@dataclass(frozen=True)
class Subject:
    function: Callable[..., object]
    listing: dict[str, Any]  # its entry in the worker's greeting
    in_place: bool


# By name, op and precision.
registered: dict[tuple[str, str, str], Subject] = {}


def _as_list(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def subject(
    name: str,
    *,
    op: Op,
    precisions: Precision | Sequence[Precision] = WIDE_TYPES,
    features: Feature | Sequence[Feature] = (),
    arithmetic: str = "ieee",
    splits: int = 16,
    repeatable: bool = False,
    atomics: bool = False,
    flush_to_zero: bool = False,
    may_lose_nan: bool = False,
    in_place: bool = False,
) -> Callable[[Function], Function]:
    """Registers the decorated function as the subject `name` for one op.

    It gets a case with a key such as `out` or `bias_axis` off its default only if `features` lists that key. The
    operands that such a key adds then come by name: `a_scale`, `b_scale`, `bias` and `attn_mask`.

    `arithmetic` is its class, such as "ieee" or "tf32", which decides the rule that it is held to; under
    "narrow_partials" it may split a sum into `splits` parts. `repeatable`
    promises the same bits on every run. `atomics` says that it adds with atomics, which flush subnormal floats to zero.
    `flush_to_zero` says that it may take any subnormal input, step or result for zero. `may_lose_nan` promises nothing
    for an element that a NaN or an infinity reaches.

    With `in_place`, the function answers for the whole output, as a BLAS routine does: it writes to its last operand,
    or returns what that is to hold. So it fails if it touches the triangle that syrk must leave alone.
    """
    if in_place and op in OPS_WITHOUT_BETA:
        raise ValueError(f"a function for {op} does not get the output, so it cannot work in place")
    types = _as_list(precisions)
    if missing := [name for name in types if not is_installed(name)]:
        raise ModuleNotFoundError(f"arrays of {missing[0]} need ml_dtypes; run: pip install ml_dtypes")
    if unknown := [name for name in _as_list(features) if name not in get_args(Feature)]:
        raise ValueError(f"{unknown[0]!r} is no feature; use some of {', '.join(get_args(Feature))}")
    traits = {
        "features": _as_list(features),
        "class": arithmetic,
        "splits": splits,
        "repeatable": repeatable,
        "atomics": atomics,
        "flush_to_zero": flush_to_zero,
        "may_lose_nan": may_lose_nan,
    }

    def register(function: Function) -> Function:
        for precision in types:
            if (name, op, precision) in registered:
                raise ValueError(f"the subject {name} already has a function for {op} in {precision}")
            listing = {"name": name, "op": op, "precision": precision, **traits}
            registered[name, op, precision] = Subject(function, listing, in_place)
        return function

    return register
