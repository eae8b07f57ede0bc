"""PyTorch: audit() for a model, and a ready worker: gpuconform --worker 'python3 -m gpuconform.torch [--cpu]'"""

import argparse
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from typing import get_args

import torch
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.attention.bias import causal_lower_right

from gpuconform._audit import Audit, audit
from gpuconform._case import Array, Case, Csr
from gpuconform._cuda import Cuda
from gpuconform._device import Device
from gpuconform._errors import Unsupported
from gpuconform._framework import SPARSE_OPS, Convolution, Framework, Sparse, Tensor
from gpuconform._framework_ops import offer_framework, serve_framework
from gpuconform._framework_row_ops import visible_keys
from gpuconform._host_arrays import dense_on_host, on_host
from gpuconform._ops import Op
from gpuconform._tensors import torch_type
from gpuconform._torch_settings import class_of
from gpuconform._types import TYPES_OF_8_BITS, TYPES_OF_16_BITS, DType, Precision

__all__ = ["Audit", "audit", "main"]

_FP8 = (torch.float8_e4m3fn, torch.float8_e5m2)
_BACK_ENDS = {
    "math": SDPBackend.MATH,
    "flash": SDPBackend.FLASH_ATTENTION,
    "efficient": SDPBackend.EFFICIENT_ATTENTION,
    "cudnn": SDPBackend.CUDNN_ATTENTION,
}
_BACK_ENDS_OF_CPU = ("math", "flash")


class TorchGpu(Cuda):
    def open(self, ordinal: int) -> dict[str, str]:
        facts = super().open(ordinal)
        torch.cuda.init()  # says so if this build of PyTorch has no CUDA
        torch.cuda.set_device(ordinal)
        return facts


class Torch(Framework):
    operands_in = "torch"

    def __init__(self, device: str, back_end: str | None = None) -> None:
        """With a `back_end`, it offers attention alone, and forces that one."""
        super().__init__(
            f"torch_{back_end}" if back_end else "torch", ("attention",) if back_end else get_args(Op), torch
        )
        self._device = device
        self._back_end = back_end

    def narrow_types_of(self, op: Op) -> Sequence[Precision]:
        if op in SPARSE_OPS:
            return ()
        return (*TYPES_OF_16_BITS, *TYPES_OF_8_BITS) if op == "gemm" else TYPES_OF_16_BITS

    def class_of(self, op: Op, precision: Precision) -> str:
        return class_of(op, precision, self._device)

    def upload(self, array: Tensor) -> Tensor:
        return array

    def download(self, tensor: Tensor) -> Array:
        return dense_on_host(tensor)

    def flip(self, weights: Tensor, axes: tuple[int, ...]) -> Tensor:
        return weights.flip(axes)

    def upload_sparse(self, matrix: Csr, *, transposed: bool) -> Sparse:
        if not self.download_sparse(matrix).is_canonical():
            raise Unsupported("PyTorch's CSR needs the columns of each row sorted and distinct")
        stored = torch.sparse_csr_tensor(
            matrix.indptr, matrix.indices, matrix.data, size=matrix.shape, device=self._device
        )
        # The transpose is CSC, and PyTorch documents these products for CSR.
        return stored.t().to_sparse_csr() if transposed else stored

    def download_sparse(self, matrix: Sparse) -> Csr:
        csr = on_host(matrix)
        assert isinstance(csr, Csr)
        return csr

    def narrow_matmul(self, a: Tensor, b: Tensor, dtype: DType) -> Tensor:
        wanted = torch_type(dtype)
        if a.element_size() == 1:
            return _matmul_of_8_bits(a, b, wanted)
        if wanted == torch.float32 and a.is_cuda:
            return (torch.mm if a.ndim == 2 else torch.bmm)(a, b, out_dtype=wanted)
        return a @ b

    def convolve(self, x: Tensor, weights: Tensor, convolution: Convolution) -> Tensor:
        return (functional.conv2d if x.ndim == 4 else functional.conv3d)(x, weights, **_options_of(convolution))

    def image_gradient(self, dy: Tensor, weights: Tensor, convolution: Convolution) -> Tensor:
        gradient = torch.nn.grad.conv2d_input if dy.ndim == 4 else torch.nn.grad.conv3d_input
        return gradient(convolution.image_shape, weights, dy, **_options_of(convolution))

    def filter_gradient(self, x: Tensor, dy: Tensor, convolution: Convolution) -> Tensor:
        gradient = torch.nn.grad.conv2d_weight if x.ndim == 4 else torch.nn.grad.conv3d_weight
        return gradient(x, convolution.filter_shape, dy, **_options_of(convolution))

    def fmod(self, x: Tensor, y: Tensor) -> Tensor:
        # torch.fmod takes a Python scalar on the right only.
        return torch.fmod(y.new_tensor(x) if isinstance(x, float) else x, y)

    def has_trunc_divide(self, precision: str) -> bool:
        return True

    def trunc_divide(self, x: Tensor, y: Tensor) -> Tensor:
        return torch.div(x, y, rounding_mode="trunc")

    def reduce(self, fn: str, x: Tensor, axis: int) -> Tensor:
        return super().reduce({"max": "amax", "min": "amin"}.get(fn, fn), x, axis)

    def softmax(self, x: Tensor, axis: int, *, log: bool) -> Tensor:
        return (torch.log_softmax if log else torch.softmax)(x, axis)

    def normalise(self, x: Tensor, weight: Tensor, bias: Tensor | None, eps: float) -> Tensor:
        if bias is None:
            return functional.rms_norm(x, weight.shape, weight, eps)
        return functional.layer_norm(x, weight.shape, weight, bias, eps)

    def attend(self, case: Case, q: Tensor, k: Tensor, v: Tensor, added: Tensor | None) -> Tensor:
        options = {"scale": case.scale, "enable_gqa": case.kv_heads < case.heads, **self._mask_options(case, added)}
        try:
            with sdpa_kernel(_BACK_ENDS[self._back_end]) if self._back_end else nullcontext():
                return functional.scaled_dot_product_attention(q, k, v, **options)
        except RuntimeError as error:
            if str(error).startswith(("No available kernel", "No viable backend")):
                raise Unsupported("this back end does not take the case") from error
            raise

    def unary_functions(self) -> Mapping[str, Callable[[Tensor], Tensor]]:
        return {
            **super().unary_functions(),
            **{name: getattr(torch, name) for name in ("erf", "rsqrt", "sigmoid", "relu")},
            "silu": functional.silu,
            "gelu": functional.gelu,
            "gelu_tanh": partial(functional.gelu, approximate="tanh"),
        }

    def _mask_options(self, case: Case, added: Tensor | None) -> dict[str, object]:
        """A mask goes by name where it can, since the fused kernels for that are others than those for a tensor."""
        if case.window == 0 and case.mask == "none":
            return {"attn_mask": added}
        if case.window == 0 and added is None:
            if case.mask == "causal" or case.q_len == case.kv_len:
                return {"is_causal": True}
            if not self._back_end and case.q_len < case.kv_len:  # it chooses the back end itself
                return {"attn_mask": causal_lower_right(case.q_len, case.kv_len)}
        visible = torch.from_numpy(visible_keys(case)).to(self._device)
        return {"attn_mask": visible if added is None else added.masked_fill(~visible, -torch.inf)}


def _options_of(convolution: Convolution) -> dict[str, object]:
    return {
        "stride": convolution.stride,
        "padding": convolution.pad,
        "dilation": convolution.dilation,
        "groups": convolution.groups,
    }


def _matmul_of_8_bits(a: Tensor, b: Tensor, dtype: torch.dtype) -> Tensor:
    if a.ndim > 2 or any(size == 0 or size % 16 for size in (*a.shape, *b.shape)) or len(a) == 16:
        raise Unsupported("PyTorch multiplies single 8-bit matrices of over 16 rows, with sizes in multiples of 16")
    if a.dtype == b.dtype == torch.float8_e5m2:
        raise Unsupported("PyTorch does not multiply e5m2 by e5m2")
    a, b = (each.clone(memory_format=torch.contiguous_format) for each in (a, b.t()))  # aligned, and k-major
    b = b.t()
    if a.dtype not in _FP8:
        return torch._int_mm(a, b)
    one = torch.ones((), device=a.device)
    return torch._scaled_mm(a, b, scale_a=one, scale_b=one, out_dtype=dtype)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", action="store_true", help="test PyTorch's CPU kernels")
    on_cpu = parser.parse_args().cpu
    place, device = ("cpu", Device()) if on_cpu else ("cuda", TorchGpu())
    for back_end in _BACK_ENDS_OF_CPU if on_cpu else _BACK_ENDS:
        offer_framework(Torch(place, back_end), device)
    serve_framework(Torch(place), device, [torch])


if __name__ == "__main__":
    main()
