"""The operands of a subject with framework="torch": tensors on its device, laid out as the case says."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from gpuconform._case import Array, Csr
from gpuconform._errors import BadResult
from gpuconform._types import DType

_GUARD_BYTES = 4096
_GUARD_BYTE = 0xFF  # a NaN in every float type, so that a stray read shows in the result


def torch_type(dtype: DType) -> torch.dtype:
    return getattr(torch, dtype.name)


class GuardedTensors:
    """Each lies between two guard bands."""

    def __init__(self, device: str) -> None:
        self._device = device
        self._buffers: list[tuple[str, torch.Tensor, torch.Tensor | None]] = []  # with a copy, for an input

    def upload_input(self, described: Mapping[str, Any], storage: Array) -> torch.Tensor:
        return _laid_out(self._upload(described["name"], storage, is_input=True), described)

    def upload_sparse(self, name: str, matrix: Csr) -> Csr:
        indptr, indices, data = (
            self._upload(name, part, is_input=True) for part in (matrix.indptr, matrix.indices, matrix.data)
        )
        return Csr(indptr, indices, data, matrix.shape)

    def upload_output(self, described: Mapping[str, Any], storage: Array) -> torch.Tensor:
        return _laid_out(self._upload(described["name"], storage, is_input=False), described)

    def download_output(self, storage: Array) -> None:
        """With its gaps, which the client checks."""
        for _, buffer, before in self._buffers:
            if before is None:
                storage.view(np.uint8)[...] = buffer[_GUARD_BYTES:-_GUARD_BYTES].cpu().numpy()

    def check(self) -> None:
        for name, buffer, before in self._buffers:
            for where, band in (("before the start", buffer[:_GUARD_BYTES]), ("past the end", buffer[-_GUARD_BYTES:])):
                if (band != _GUARD_BYTE).any():
                    raise BadResult(f"memory was written {where} of {name}", "stray_write")
            if before is not None and not torch.equal(buffer, before):
                raise BadResult(f"the input {name} was changed", "input_changed")

    def _upload(self, name: str, storage: Array, *, is_input: bool) -> torch.Tensor:
        staged = np.full(storage.nbytes + 2 * _GUARD_BYTES, _GUARD_BYTE, np.uint8)
        staged[_GUARD_BYTES:-_GUARD_BYTES] = storage.view(np.uint8)
        buffer = torch.empty(len(staged), dtype=torch.uint8, device=self._device).copy_(torch.from_numpy(staged))
        self._buffers.append((name, buffer, buffer.clone() if is_input else None))
        return buffer.view(torch_type(storage.dtype))[_GUARD_BYTES // storage.itemsize :][: storage.size]


def _laid_out(storage: torch.Tensor, described: Mapping[str, Any]) -> torch.Tensor:
    return storage.as_strided(described["shape"], described["strides"], storage.storage_offset() + described["offset"])
