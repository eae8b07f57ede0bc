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
        # An old mapping is dropped and not closed, because a subject may still hold views of it.
        if self._mapping is None or len(self._mapping) != memory_size:
            self._mapping = mmap.mmap(self._descriptor, memory_size, access=self._access)
        dtype = dtype_of(operand["type"]) if "type" in operand else case_dtype
        if "indptr" not in operand:
            start = operand["data"] + operand["offset"] * dtype.itemsize
            strides = [stride * dtype.itemsize for stride in operand["strides"]]
            return np.ndarray(operand["shape"], dtype, self._mapping, start, strides)
        rows, columns = operand["shape"]
        return Csr(
            indptr=np.frombuffer(self._mapping, np.int32, rows + 1, operand["indptr"]),
            indices=np.frombuffer(self._mapping, np.int32, operand["entries"], operand["indices"]),
            data=np.frombuffer(self._mapping, dtype, operand["entries"], operand["data"]),
            shape=(rows, columns),
        )
