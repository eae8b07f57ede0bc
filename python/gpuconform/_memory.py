"""Operands as NumPy views of the memory that the client shares."""

import mmap
from collections.abc import Mapping
from typing import Any

import numpy as np

from gpuconform._case import Array, Csr
from gpuconform._types import dtype_of


class SharedMemory:
    def __init__(self, descriptor: int, *, writable: bool) -> None:
        self._descriptor = descriptor
        self._access = mmap.ACCESS_WRITE if writable else mmap.ACCESS_READ
        self._mapping: mmap.mmap | None = None

    def view(self, operand: Mapping[str, Any], case_dtype: np.dtype[Any], memory_size: int) -> Array | Csr:
        """`operand` is its description in a request."""
        mapping = self._mapped(memory_size)
        dtype = dtype_of(operand["type"]) if "type" in operand else case_dtype
        if "indptr" not in operand:
            start = operand["data"] + operand["offset"] * dtype.itemsize
            strides = [stride * dtype.itemsize for stride in operand["strides"]]
            return np.ndarray(operand["shape"], dtype, mapping, start, strides)
        rows, columns = operand["shape"]
        return Csr(
            indptr=np.frombuffer(mapping, np.int32, rows + 1, operand["indptr"]),
            indices=np.frombuffer(mapping, np.int32, operand["entries"], operand["indices"]),
            data=np.frombuffer(mapping, dtype, operand["entries"], operand["data"]),
            shape=(rows, columns),
        )

    def storage(self, operand: Mapping[str, Any], view: Array, memory_size: int) -> Array:
        """All that lies behind the view of a dense operand, gaps included."""
        return np.frombuffer(self._mapped(memory_size), view.dtype, operand["size"], operand["data"])

    def _mapped(self, size: int) -> mmap.mmap:
        # An old mapping is dropped and not closed, because a subject may still hold views of it.
        if self._mapping is None or len(self._mapping) != size:
            self._mapping = mmap.mmap(self._descriptor, size, access=self._access)
        return self._mapping
