"""Judges a result in this process, by the rule of the suite."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np

from gpuconform._arranging import arrange
from gpuconform._call import Call
from gpuconform._case import Array, Csr
from gpuconform._host_arrays import on_host
from gpuconform._ops import FURTHER_OPERANDS, INPUTS, Op, expect_op
from gpuconform._types import as_case_text, precision_of
from gpuconform._verdict import Verdict

if TYPE_CHECKING:
    from gpuconform._core import Operand


def judge(
    op: Op,
    actual: Any,
    *inputs: Any,
    old: Any = None,
    bias: Any = None,
    a_scale: Any = None,
    b_scale: Any = None,
    attn_mask: Any = None,
    arithmetic: str = "ieee",
    splits: int = 16,
    atomics: bool = False,
    flush_to_zero: bool = False,
    may_lose_nan: bool = False,
    tolerances: str | os.PathLike[str] | None = None,
    **keys: Any,
) -> Verdict:
    """Tells whether `actual` is what `op` makes of `inputs`.

    The operands are arrays of NumPy, SciPy, PyTorch, CuPy or JAX in logical shape, on any device and with any strides.
    Sizes and types follow from them. `old` is what the output held before, for a `beta`. `keys` are the other keys of a
    case, such as alpha=2 or mask="causal". `arithmetic` and the four options after it are those of subject().
    `tolerances` is a file to lay over the built-in thresholds.

    Raises a ValueError that names the operand whose shape or type does not fit.
    """
    expect_op(op)
    if old is not None and keys.get("beta") is None:
        raise ValueError("old: say how much of it the result has, as with beta=1")
    further = {"bias": bias, "a_scale": a_scale, "b_scale": b_scale, "attn_mask": attn_mask}
    given = _by_name(op, inputs, {name: each for name, each in further.items() if each is not None})
    given |= {"actual": actual} | ({} if old is None else {"old": old})
    call = Call(op, _on_host(given), {key: value for key, value in keys.items() if value is not None or key == "axis"})
    arrange(call)
    operands = {name: _for_core(name, each) for name, each in call.operands.items()}
    fields = import_module("gpuconform._core").judge(
        op,
        " ".join(f"{key}={as_case_text(value)}" for key, value in call.keys.items()),
        operands.pop("actual"),
        [operands.pop(name) for name in INPUTS[op]],
        operands.pop("old", None),
        operands,
        arithmetic,
        splits,
        atomics,
        flush_to_zero,
        may_lose_nan,
        None if tolerances is None else os.fspath(tolerances),
    )
    return Verdict(**fields)


def assert_conforms(op: Op, actual: Any, *inputs: Any, **options: Any) -> Verdict:
    """Takes what judge() does, and raises an AssertionError unless the verdict is a pass."""
    __tracebackhide__ = True  # for pytest
    verdict = judge(op, actual, *inputs, **options)
    if not verdict.passed:
        raise AssertionError(str(verdict))
    return verdict


def _by_name(op: str, inputs: tuple[Any, ...], further: dict[str, Any]) -> dict[str, Any]:
    positional = [name for name in INPUTS[op] if name not in further]
    if len(inputs) != len(positional):
        raise ValueError(f"{op} takes actual and then {', '.join(positional)}, but the inputs number {len(inputs)}")
    if needless := further.keys() - {*INPUTS[op], *FURTHER_OPERANDS.get(op, ())}:
        raise ValueError(f"{min(needless)}: {op} has no such operand; leave it out")
    return dict(zip(positional, inputs, strict=True)) | further


def _on_host(given: dict[str, Any]) -> dict[str, Array | Csr]:
    """A Python number takes the type that a framework would give it."""
    numbers = {name: each for name, each in given.items() if type(each) in (int, float) and name != "actual"}
    arrays = {}
    for name in [name for name in given if name not in numbers]:
        try:
            arrays[name] = on_host(given[name])
        except (TypeError, ValueError, AttributeError) as error:
            raise ValueError(f"{name}: {error}") from error
    actual = arrays["actual"]
    dtype = (actual.data if isinstance(actual, Csr) else actual).dtype
    for name, number in numbers.items():
        arrays[name] = np.array(number, np.float32 if name.endswith("_scale") and dtype != np.float64 else dtype)
    return arrays


def _for_core(name: str, operand: Array | Csr) -> "Operand":
    if isinstance(operand, Csr):
        indptr, indices = (_as_indices(name, each) for each in (operand.indptr, operand.indices))
        if indptr.shape != (operand.shape[0] + 1,) or indices.shape != operand.data.shape or indices.ndim != 1:
            raise ValueError(f"{name}: the lengths of indptr, indices and data do not make a CSR matrix")
        of_entries, entries, _ = _for_core(name, np.ascontiguousarray(operand.data))
        return of_entries, entries, (*operand.shape, indptr, indices)
    values = np.atleast_1d(operand)
    precision = precision_of(values.dtype)
    if precision is None:
        raise ValueError(f"{name}: it is {values.dtype}, which gpuconform does not judge")
    if not (values.dtype.isnative and values.flags.aligned) or any(
        stride < 0 or stride % values.itemsize for stride in values.strides
    ):
        values = values.astype(values.dtype.newbyteorder("="), order="C")
    return precision, values.view(f"u{values.itemsize}"), None


def _as_indices(name: str, indices: Array) -> Array:
    narrowed = np.ascontiguousarray(indices, np.int32)
    if not np.array_equal(narrowed, indices):
        raise ValueError(f"{name}: its indices do not fit 32 bits")
    return narrowed
