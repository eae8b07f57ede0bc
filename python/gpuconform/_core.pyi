from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from gpuconform._case import Array

# The name of a type; the bits of the values; and for CSR the rows, the columns, indptr and the indices.
Operand: TypeAlias = tuple[str, Array, tuple[int, int, Array, Array] | None]

def judge(
    op: str,
    settings: str,
    actual: Operand,
    inputs: Sequence[Operand],
    old: Operand | None,
    further: Mapping[str, Operand],
    arithmetic: str,
    splits: int,
    atomics: bool,
    flush_to_zero: bool,
    may_lose_nan: bool,
    tolerances: str | None,
) -> dict[str, Any]:
    """Returns the fields of a Verdict."""
