"""What a subject is given."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gpuconform._types import dtype_of

Array: TypeAlias = NDArray[Any]


class Case:
    """An op, a precision and every parameter. Each key of the case text is an attribute, defaults included."""

    def __init__(self, op: str, precision: str, text: str, parameters: Mapping[str, Any]) -> None:
        vars(self).update(parameters)
        self.op = op
        self.precision = precision
        self.text = text
        self.dtype = dtype_of(precision)
        self.out_dtype = dtype_of(parameters.get("out", precision))

    def __repr__(self) -> str:
        return f"<Case {self.text}>"

    if TYPE_CHECKING:

        def __getattr__(self, key: str) -> Any: ...


@dataclass(frozen=True, eq=False)
class Csr:
    """A sparse matrix as it is stored. A row may hold its columns in any order, and a column more than once."""

    indptr: Array
    indices: Array
    data: Array
    shape: tuple[int, int]

    def row_indices(self) -> Array:
        """The row of each entry."""
        return np.repeat(np.arange(self.shape[0], dtype=self.indices.dtype), np.diff(self.indptr))

    def is_canonical(self) -> bool:
        """Whether the columns of every row are sorted and distinct."""
        return bool(np.all((np.diff(self.indices) > 0) | (np.diff(self.row_indices()) > 0)))
