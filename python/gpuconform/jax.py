"""The subject `jax`: gpuconform --worker 'python3 -m gpuconform.jax [--cpu]'"""

import argparse
import operator
import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import jax
import jax.numpy as jnp
import jaxlib
import numpy as np
from jax.experimental.sparse import BCOO

from gpuconform._case import Array, Case, Csr
from gpuconform._cuda import Cuda
from gpuconform._device import Device
from gpuconform._errors import Unsupported
from gpuconform._framework import CONVOLUTIONS, DENSE_OPS, SPARSE_OPS, Convolution, Framework, Sparse, Tensor
from gpuconform._framework_ops import serve_framework
from gpuconform._framework_row_ops import visible_keys
from gpuconform._ops import Op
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
        super().__init__("jax", (*DENSE_OPS, *SPARSE_OPS, *CONVOLUTIONS, "softmax", "attention"), jnp)
        # Compiling takes far longer than running. Under jit a shape costs one program, and not one for each step.
        self._matmul = jax.jit(operator.matmul)
        self._narrow_matmul = jax.jit(_narrow_matmul, static_argnums=2)
        self._self_product = jax.jit(super().self_product)
        self._convolve = jax.jit(_convolve, static_argnums=2)
        self._image_gradient = jax.jit(_image_gradient, static_argnums=2)
        self._softmax = jax.jit(jax.nn.softmax, static_argnums=1)
        self._log_softmax = jax.jit(jax.nn.log_softmax, static_argnums=1)
        self._attend = jax.jit(_attend, static_argnames=("scale", "is_causal"))
        self._unary_functions = {name: jax.jit(function) for name, function in _further_functions().items()}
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

    def convolve(self, x: Tensor, weights: Tensor, convolution: Convolution) -> Tensor:
        return self._convolve(x, weights, convolution)

    def image_gradient(self, dy: Tensor, weights: Tensor, convolution: Convolution) -> Tensor:
        return self._image_gradient(dy, weights, convolution)

    def filter_gradient(self, x: Tensor, dy: Tensor, convolution: Convolution) -> Tensor:
        return self._filter_gradient(x, dy, convolution)

    def softmax(self, x: Tensor, axis: int, *, log: bool) -> Tensor:
        return (self._log_softmax if log else self._softmax)(x, axis)

    def attend(self, case: Case, q: Tensor, k: Tensor, v: Tensor, added: Tensor | None) -> Tensor:
        is_causal = case.mask == "causal" and case.window == 0
        needs_mask = not is_causal and (case.mask != "none" or case.window > 0)
        mask = self.upload(visible_keys(case)[None, None]) if needs_mask else None
        return self._attend(q, k, v, bias=added, mask=mask, scale=case.scale, is_causal=is_causal)

    def unary_functions(self) -> Mapping[str, Callable[[Tensor], Tensor]]:
        return {**super().unary_functions(), **self._unary_functions}


def _further_functions() -> dict[str, Callable[[Tensor], Tensor]]:
    return {
        "erf": jax.lax.erf,
        "rsqrt": jax.lax.rsqrt,
        "sigmoid": jax.nn.sigmoid,
        "silu": jax.nn.silu,
        "gelu": partial(jax.nn.gelu, approximate=False),
        "gelu_tanh": partial(jax.nn.gelu, approximate=True),
        "relu": jax.nn.relu,
    }


def _attend(q: Tensor, k: Tensor, v: Tensor, **options: object) -> Tensor:
    if q.dtype == jnp.float16 and jax.default_backend() == "cpu":
        raise Unsupported("JAX has no attention in half on a CPU")
    # JAX has the positions before the heads.
    return jax.nn.dot_product_attention(*(each.swapaxes(1, 2) for each in (q, k, v)), **options).swapaxes(1, 2)


def _narrow_matmul(a: Tensor, b: Tensor, dtype: DType) -> Tensor:
    # Unlike matmul, this takes factors of two types.
    batch = tuple(range(a.ndim - 2))
    return jax.lax.dot_general(a, b, (((a.ndim - 1,), (b.ndim - 2,)), (batch, batch)), preferred_element_type=dtype)


def _convolve(x: Tensor, weights: Tensor, convolution: Convolution) -> Tensor:
    return jax.lax.conv_general_dilated(
        x,
        weights,
        window_strides=convolution.stride,
        padding=[(pad, pad) for pad in convolution.pad],
        rhs_dilation=convolution.dilation,
        feature_group_count=convolution.groups,
    )


def _image_gradient(dy: Tensor, weights: Tensor, convolution: Convolution) -> Tensor:
    _, backward = jax.vjp(lambda x: _convolve(x, weights, convolution), jnp.zeros(convolution.image_shape, dy.dtype))
    return backward(dy)[0]


def _filter_gradient(x: Tensor, dy: Tensor, convolution: Convolution) -> Tensor:
    _, backward = jax.vjp(
        lambda weights: _convolve(x, weights, convolution), jnp.zeros(convolution.filter_shape, x.dtype)
    )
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
