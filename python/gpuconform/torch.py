"""The subject `torch`: gpuconform --worker 'python3 -m gpuconform.torch [--cpu]'"""

import argparse

import torch

from gpuconform._case import Array, Csr
from gpuconform._cuda import Cuda
from gpuconform._device import Device
from gpuconform._errors import Unsupported
from gpuconform._framework import ALL_OPS, Convolution, Framework, Sparse, Tensor
from gpuconform._framework_ops import serve_framework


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

    def upload(self, array: Array) -> Tensor:
        # A tensor cannot be read-only. The copy keeps the order of the axes, so transposes and NHWC reach the kernels.
        return torch.from_numpy(array.copy(order="K")).to(self._device)

    def download(self, tensor: Tensor) -> Array:
        return super().download(tensor.cpu().numpy())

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

    def trunc_divide(self, x: Tensor, y: Tensor) -> Tensor:
        return torch.div(x, y, rounding_mode="trunc")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", action="store_true", help="test PyTorch's CPU kernels")
    if parser.parse_args().cpu:
        serve_framework(Torch("cpu"), Device(), [torch])
    else:
        serve_framework(Torch("cuda"), TorchGpu(), [torch])


if __name__ == "__main__":
    main()
