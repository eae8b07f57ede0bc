"""The arrays of any framework, as NumPy has them."""

import sys
from typing import Any

import numpy as np

from gpuconform._case import Array, Csr
from gpuconform._types import dtype_named, name_of_dtype


def on_host(value: Any) -> Array | Csr:
    """A view if it is there already, with its strides."""
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(value, torch.Tensor) and value.layout != torch.strided:
        csr = value.detach().to_sparse_csr()
        return _csr_of(csr.crow_indices(), csr.col_indices(), csr.values(), csr.shape)
    if hasattr(value, "tocsr"):  # SciPy and CuPy
        value = value.tocsr()
    if hasattr(value, "indptr"):
        return _csr_of(value.indptr, value.indices, value.data, value.shape)
    return dense_on_host(value.todense() if hasattr(value, "todense") else value)


def dense_on_host(value: Any) -> Array:
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    if torch is not None and isinstance(value, torch.Tensor):
        # Through the bits, since neither library takes the other's narrow types.
        bits = value.detach().resolve_neg().cpu().view(getattr(torch, f"int{8 * value.element_size()}"))
        return np.asarray(bits.numpy()).view(dtype_named(name_of_dtype(value.dtype)))
    return np.asarray(value.get() if cupy is not None and isinstance(value, cupy.ndarray) else value)


def _csr_of(indptr: Any, indices: Any, data: Any, shape: tuple[int, ...]) -> Csr:
    if len(shape) != 2:
        raise ValueError(f"a sparse operand has two axes, and this has the shape {tuple(shape)}")
    return Csr(dense_on_host(indptr), dense_on_host(indices), dense_on_host(data), (shape[0], shape[1]))
