"""The subject `numpy`, with SciPy if it is installed: gpuconform --worker 'python3 -m gpuconform.numpy'"""

from collections.abc import Callable, Mapping, Sequence
from types import ModuleType

import numpy as np

from gpuconform._case import Array
from gpuconform._device import Device
from gpuconform._framework import DENSE_OPS, SPARSE_OPS, Framework, Tensor
from gpuconform._framework_ops import serve_framework
from gpuconform._ops import Op
from gpuconform._types import TYPES_OF_8_BITS, TYPES_OF_16_BITS, Precision


class Numpy(Framework):
    def narrow_types_of(self, op: Op) -> Sequence[Precision]:
        return (*TYPES_OF_16_BITS, *TYPES_OF_8_BITS) if op == "gemm" else TYPES_OF_16_BITS

    def upload_factor(self, array: Array) -> Tensor:
        """Neither BLAS nor SciPy has the narrow types, so their users widen them."""
        if array.dtype.itemsize >= 4:
            return array
        return array.astype(np.int32 if array.dtype == np.int8 else np.float32)


class NumpyWithScipy(Numpy):
    def __init__(self, scipy: ModuleType) -> None:
        super().__init__("numpy", (*DENSE_OPS, *SPARSE_OPS, "softmax"), np, scipy.sparse.csr_array)
        self._special = scipy.special

    def softmax(self, x: Tensor, axis: int, *, log: bool) -> Tensor:
        return (self._special.log_softmax if log else self._special.softmax)(x, axis)

    def unary_functions(self) -> Mapping[str, Callable[[Tensor], Tensor]]:
        return {**super().unary_functions(), "erf": self._special.erf, "sigmoid": self._special.expit}


def main() -> None:
    try:
        import scipy.sparse
        import scipy.special
    except ModuleNotFoundError:
        serve_framework(Numpy("numpy", DENSE_OPS, np), Device(), [np])
    else:
        serve_framework(NumpyWithScipy(scipy), Device(), [np, scipy])


if __name__ == "__main__":
    main()
