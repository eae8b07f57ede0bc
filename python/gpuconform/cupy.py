"""The subject `cupy`: gpuconform --worker 'python3 -m gpuconform.cupy'"""

from collections.abc import Sequence

import cupy
import cupyx.scipy.sparse

from gpuconform._case import Array
from gpuconform._cuda import Cuda
from gpuconform._framework import DENSE_OPS, SPARSE_OPS, Framework, Tensor
from gpuconform._framework_ops import serve_framework
from gpuconform._ops import Op
from gpuconform._types import Precision


class CupyGpu(Cuda):
    def open(self, ordinal: int) -> dict[str, str]:
        facts = super().open(ordinal)
        device = cupy.cuda.Device(ordinal)
        device.use()
        # CuPy loads a library at its first use, which would be too late for the records.
        _ = device.cublas_handle, device.cusparse_handle
        return facts


class Cupy(Framework):
    def __init__(self) -> None:
        super().__init__("cupy", (*DENSE_OPS, *SPARSE_OPS), cupy, cupyx.scipy.sparse.csr_matrix)

    def narrow_types_of(self, op: Op) -> Sequence[Precision]:
        return ("half",) if op in DENSE_OPS else ()

    def class_of(self, op: Op, precision: Precision) -> str:
        # cuBLAS's default math allows it.
        return "narrow_partials" if precision == "half" and op in ("gemm", "syrk") else "ieee"

    def upload(self, array: Array) -> Tensor:
        # Without its padding a column-major operand is contiguous, and CuPy then keeps its order.
        return cupy.asarray(array.copy(order="K"))

    def download(self, tensor: Tensor) -> Array:
        return super().download(tensor.get())


if __name__ == "__main__":
    serve_framework(Cupy(), CupyGpu(), [cupy])
