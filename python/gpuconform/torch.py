"""The subject `torch`: gpuconform --worker 'python3 -m gpuconform.torch [--cpu]'"""

import argparse
from collections.abc import Sequence

import numpy as np
import torch

from gpuconform._case import Array, Csr
from gpuconform._cuda import Cuda
from gpuconform._device import Device
from gpuconform._errors import Unsupported
from gpuconform._framework import ALL_OPS, SPARSE_OPS, Convolution, Framework, Sparse, Tensor
from gpuconform._framework_ops import serve_framework
from gpuconform._subjects import Op
from gpuconform._types import TYPES_OF_8_BITS, TYPES_OF_16_BITS, DType, Precision

_FP8 = (torch.float8_e4m3fn, torch.float8_e5m2)


# Both libraries use the same names, but neither converts the other's narrow types.
def _torch_type(dtype: DType) -> torch.dtype:
    return getattr(torch, dtype.name)


def _bits_of_width(size: int) -> DType:
    return np.dtype(f"i{size}")


class TorchGpu(Cuda):
    def open(self, ordinal: int) -> dict[str, str]:
        facts = super().open(ordinal)
        torch.cuda.init()  # says so if this build of PyTorch has no CUDA
        torch.cuda.set_device(ordinal)
        return facts


class Torch(Framework):
    def __init__(self, device: str) -> None:
        super().__init__("torch", ALL_OPS, torch)
        self._device = device

    def narrow_types_of(self, op: Op) -> Sequence[Precision]:
        if op in SPARSE_OPS:
            return ()
        return (*TYPES_OF_16_BITS, *TYPES_OF_8_BITS) if op == "gemm" else TYPES_OF_16_BITS

    def class_of(self, op: Op, precision: Precision) -> str:
        if self._device == "cpu" or op not in ("gemm", "syrk") or precision not in TYPES_OF_16_BITS:
            return "ieee"
        setting = f"allow_{'fp16' if precision == 'half' else 'bf16'}_reduced_precision_reduction"
        return "narrow_partials" if getattr(torch.backends.cuda.matmul, setting) else "ieee"

    def upload(self, array: Array) -> Tensor:
        # A tensor cannot be read-only. The copy keeps the order of the axes, so transposes and NHWC reach the kernels.
        bits = array.copy(order="K").view(_bits_of_width(array.itemsize))
        return torch.from_numpy(bits).view(_torch_type(array.dtype)).to(self._device)

    def download(self, tensor: Tensor) -> Array:
        bits = tensor.cpu().view(_torch_type(_bits_of_width(tensor.element_size()))).numpy()
        return super().download(bits.view(str(tensor.dtype).removeprefix("torch.")))

    def upload_sparse(self, matrix: Csr, *, transposed: bool) -> Sparse:
        if not matrix.is_canonical():
            raise Unsupported("PyTorch's CSR needs the columns of each row sorted and distinct")
        parts = (self.upload(matrix.indptr), self.upload(matrix.indices), self.upload(matrix.data))
        stored = torch.sparse_csr_tensor(*parts, size=matrix.shape, device=self._device)
        # The transpose is CSC, and PyTorch documents these products for CSR.
        return stored.t().to_sparse_csr() if transposed else stored

    def download_sparse(self, matrix: Sparse) -> Csr:
        indptr, indices, data = map(self.download, (matrix.crow_indices(), matrix.col_indices(), matrix.values()))
        return Csr(indptr, indices, data, tuple(matrix.shape))

    def narrow_matmul(self, a: Tensor, b: Tensor, dtype: DType) -> Tensor:
        wanted = _torch_type(dtype)
        if a.element_size() == 1:
            return _matmul_of_8_bits(a, b, wanted)
        if wanted == torch.float32 and a.is_cuda:
            return (torch.mm if a.ndim == 2 else torch.bmm)(a, b, out_dtype=wanted)
        return a @ b

    def filter_gradient(self, x: Tensor, dy: Tensor, convolution: Convolution) -> Tensor:
        gradient = torch.nn.grad.conv2d_weight if x.ndim == 4 else torch.nn.grad.conv3d_weight
        return gradient(
            x,
            convolution.filter_shape,
            dy,
            stride=convolution.stride,
            padding=convolution.pad,
            dilation=convolution.dilation,
            groups=convolution.groups,
        )

    def fmod(self, x: Tensor, y: Tensor) -> Tensor:
        # torch.fmod takes a Python scalar on the right only.
        return torch.fmod(y.new_tensor(x) if isinstance(x, float) else x, y)

    def has_trunc_divide(self, precision: str) -> bool:
        return True

    def trunc_divide(self, x: Tensor, y: Tensor) -> Tensor:
        return torch.div(x, y, rounding_mode="trunc")


def _matmul_of_8_bits(a: Tensor, b: Tensor, dtype: torch.dtype) -> Tensor:
    if a.ndim > 2 or any(size == 0 or size % 16 for size in (*a.shape, *b.shape)) or len(a) == 16:
        raise Unsupported("PyTorch multiplies single 8-bit matrices of over 16 rows, with sizes in multiples of 16")
    if a.dtype == b.dtype == torch.float8_e5m2:
        raise Unsupported("PyTorch does not multiply e5m2 by e5m2")
    a, b = a.contiguous(), b.t().contiguous().t()
    if a.dtype not in _FP8:
        return torch._int_mm(a, b)
    one = torch.ones((), device=a.device)
    return torch._scaled_mm(a, b, scale_a=one, scale_b=one, out_dtype=dtype)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", action="store_true", help="test PyTorch's CPU kernels")
    if parser.parse_args().cpu:
        serve_framework(Torch("cpu"), Device(), [torch])
    else:
        serve_framework(Torch("cuda"), TorchGpu(), [torch])


if __name__ == "__main__":
    main()
