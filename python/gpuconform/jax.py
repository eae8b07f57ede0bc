"""The subject `jax`: gpuconform --worker 'python3 -m gpuconform.jax [--cpu]'"""

import argparse
import operator
import os
from collections.abc import Sequence

import jax
import jax.numpy as jnp
import jaxlib
import numpy as np
from jax.experimental.sparse import BCOO

from gpuconform._case import Array, Csr
from gpuconform._cuda import Cuda
from gpuconform._device import Device
from gpuconform._errors import Unsupported
from gpuconform._framework import ALL_OPS, SPARSE_OPS, Convolution, Framework, Sparse, Tensor
from gpuconform._framework_ops import serve_framework
from gpuconform._subjects import Op
from gpuconform._types import TYPES_OF_8_BITS, TYPES_OF_16_BITS, DType, Precision

# JAX multiplies each entry of one sparse factor by each entry of the other, and then sorts all the products.
_MOST_PAIRS_OF_ENTRIES = 1 << 22


class JaxGpu(Cuda):
    def open(self, ordinal: int) -> dict[str, str]:
        facts = super().open(ordinal)
        # Asking for CUDA by name raises where JAX would fall back to the CPU.
        jax.config.update("jax_default_device", jax.devices("cuda")[ordinal])
        return facts


class Jax(Framework):
    def __init__(self) -> None:
        super().__init__("jax", ALL_OPS, jnp)
        # Compiling takes far longer than running. Under jit a shape costs one program, and not one for each step.
        self._matmul = jax.jit(operator.matmul)
        self._narrow_matmul = jax.jit(_narrow_matmul, static_argnums=2)
        self._self_product = jax.jit(super().self_product)
        self._filter_gradient = jax.jit(_filter_gradient, static_argnums=2)

    def narrow_types_of(self, op: Op) -> Sequence[Precision]:
        if op in SPARSE_OPS:
            return ()
        return (*TYPES_OF_16_BITS, *TYPES_OF_8_BITS) if op == "gemm" else TYPES_OF_16_BITS

    def upload(self, array: Array) -> Tensor:
        # On the CPU, JAX may alias the memory that it is given, which the next request overwrites.
        return jax.device_put(array.copy())

    def upload_sparse(self, matrix: Csr, *, transposed: bool) -> Sparse:
        # JAX's BCSR has no transpose and no sparse product. BCOO takes the entries in any order.
        coordinates, shape = np.column_stack((matrix.row_indices(), matrix.indices)), matrix.shape
        if transposed:
            coordinates, shape = coordinates[:, ::-1], shape[::-1]
        return BCOO((self.upload(matrix.data), self.upload(coordinates)), shape=shape)

    def download_sparse(self, matrix: Sparse) -> Csr:
        rows, columns = self.download(matrix.indices).T
        # BCOO pads with coordinates that are out of bounds.
        entries = np.flatnonzero((rows < matrix.shape[0]) & (columns < matrix.shape[1]))
        entries = entries[np.argsort(rows[entries], kind="stable")]
        indptr = np.searchsorted(rows[entries], np.arange(matrix.shape[0] + 1))
        return Csr(indptr, columns[entries], self.download(matrix.data)[entries], matrix.shape)

    def matmul(self, a: Tensor | Sparse, b: Tensor) -> Tensor:
        return self._matmul(a, b)

    def narrow_matmul(self, a: Tensor, b: Tensor, dtype: DType) -> Tensor:
        return self._narrow_matmul(a, b, dtype)

    def self_product(self, a: Tensor) -> Tensor:
        return self._self_product(a)

    def sparse_product(self, a: Sparse, b: Sparse) -> Sparse:
        if a.nse * b.nse > _MOST_PAIRS_OF_ENTRIES:
            raise Unsupported("JAX's sparse product takes memory for every pair of entries, and these are too many")
        return self._matmul(a, b)

    def filter_gradient(self, x: Tensor, dy: Tensor, convolution: Convolution) -> Tensor:
        return self._filter_gradient(x, dy, convolution)


def _narrow_matmul(a: Tensor, b: Tensor, dtype: DType) -> Tensor:
    # Unlike matmul, this takes factors of two types.
    batch = tuple(range(a.ndim - 2))
    return jax.lax.dot_general(a, b, (((a.ndim - 1,), (b.ndim - 2,)), (batch, batch)), preferred_element_type=dtype)


def _filter_gradient(x: Tensor, dy: Tensor, convolution: Convolution) -> Tensor:
    def convolve(weights: Tensor) -> Tensor:
        return jax.lax.conv_general_dilated(
            x,
            weights,
            window_strides=convolution.stride,
            padding=[(pad, pad) for pad in convolution.pad],
            rhs_dilation=convolution.dilation,
            feature_group_count=convolution.groups,
        )

    _, backward = jax.vjp(convolve, jnp.zeros(convolution.filter_shape, x.dtype))
    return backward(dy)[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", action="store_true", help="test JAX's CPU back end")
    on_cpu = parser.parse_args().cpu
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # other workers share the GPU
    jax.config.update("jax_enable_x64", True)  # or double would become float
    if on_cpu:
        jax.config.update("jax_platforms", "cpu")
    serve_framework(Jax(), Device() if on_cpu else JaxGpu(), [jax, jaxlib])


if __name__ == "__main__":
    main()
