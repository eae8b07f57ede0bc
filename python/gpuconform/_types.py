"""The types of a case's operands, as NumPy knows them."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any, Literal, TypeAlias

import numpy as np

Precision = Literal["float", "double", "half", "bfloat16", "e4m3", "e5m2", "int8"]
DType: TypeAlias = np.dtype[Any]

WIDE_TYPES: tuple[Precision, ...] = ("float", "double")
TYPES_OF_16_BITS: tuple[Precision, ...] = ("half", "bfloat16")
TYPES_OF_8_BITS: tuple[Precision, ...] = ("e4m3", "e5m2", "int8")

_OF_NUMPY = {"float": "float32", "double": "float64", "half": "float16", "int8": "int8", "int32": "int32"}
_OF_ML_DTYPES = {"bfloat16": "bfloat16", "e4m3": "float8_e4m3fn", "e5m2": "float8_e5m2"}
_PRECISIONS = {theirs: ours for ours, theirs in (_OF_NUMPY | _OF_ML_DTYPES).items()}


@cache
def dtype_of(name: str) -> DType:
    return dtype_named((_OF_NUMPY | _OF_ML_DTYPES)[name])


def dtype_named(name: str) -> DType:
    """By the name that NumPy, ml_dtypes and PyTorch share. The other types work without ml_dtypes."""
    dtype: DType = np.dtype(getattr(import_module("ml_dtypes"), name) if name in _OF_ML_DTYPES.values() else name)
    return dtype


def name_of_dtype(dtype: Any) -> str:
    """Of NumPy or of PyTorch."""
    return str(getattr(dtype, "name", dtype)).removeprefix("torch.")


def precision_of(dtype: Any) -> str | None:
    return _PRECISIONS.get(name_of_dtype(dtype))


def as_case_text(value: object) -> str:
    """The value of a key, as a case spells it."""
    if isinstance(value, tuple | list):
        return ",".join(map(as_case_text, value))
    plain = value.item() if hasattr(value, "item") else value
    text = str(plain).lower() if isinstance(plain, bool) else str(plain)
    if len(text.split()) != 1:
        raise ValueError(f"{text!r} is no value of a key; write one word or number")
    return text


def is_installed(name: str) -> bool:
    return name not in _OF_ML_DTYPES or find_spec("ml_dtypes") is not None


def accumulator_of(precision: str) -> DType:
    """The type of the sums, and of alpha and beta."""
    return dtype_of({"double": "double", "int8": "int32"}.get(precision, "float"))
