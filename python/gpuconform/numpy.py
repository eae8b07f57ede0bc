"""The subject `numpy`, with SciPy for the sparse ops: gpuconform --worker 'python3 -m gpuconform.numpy'"""

from collections.abc import Sequence

import numpy as np

from gpuconform._case import Array
from gpuconform._device import Device
from gpuconform._framework import DENSE_OPS, SPARSE_OPS, Framework, Tensor
from gpuconform._framework_ops import serve_framework
from gpuconform._subjects import Op
from gpuconform._types import TYPES_OF_8_BITS, TYPES_OF_16_BITS, Precision


class Numpy(Framework):
    def narrow_types_of(self, op: Op) -> Sequence[Precision]:
        return (*TYPES_OF_16_BITS, *TYPES_OF_8_BITS) if op == "gemm" else TYPES_OF_16_BITS

    def upload_factor(self, array: Array) -> Tensor:
        """Neither BLAS nor SciPy has the narrow types, so their users widen them."""
        if array.dtype.itemsize >= 4:
            return array
        return array.astype(np.int32 if array.dtype == np.int8 else np.float32)


def main() -> None:
    try:
        import scipy.sparse
    except ModuleNotFoundError:
        serve_framework(Numpy("numpy", DENSE_OPS, np), Device(), [np])
    else:
        framework = Numpy("numpy", (*DENSE_OPS, *SPARSE_OPS), np, scipy.sparse.csr_array)
        serve_framework(framework, Device(), [np, scipy])


if __name__ == "__main__":
    main()
