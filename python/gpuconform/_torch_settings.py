"""The arithmetic class that PyTorch's own settings declare."""

from typing import get_args

import torch

from gpuconform._ops import ConvolutionOp
from gpuconform._types import TYPES_OF_16_BITS


def class_of(op: str, precision: str | None, device: str) -> str:
    is_product, is_convolution = op in ("gemm", "syrk"), op in get_args(ConvolutionOp)
    if precision == "float" and (is_product or is_convolution):
        return "tf32" if _allows_tf32(device, is_convolution=is_convolution) else "ieee"
    if device == "cpu" or not is_product or precision not in TYPES_OF_16_BITS:
        return "ieee"
    matmul = torch.backends.cuda.matmul
    if precision == "half" and getattr(matmul, "allow_fp16_accumulation", False):
        return "narrow_sum"
    setting = f"allow_{'fp16' if precision == 'half' else 'bf16'}_reduced_precision_reduction"
    return "narrow_partials" if getattr(matmul, setting) else "ieee"


def _allows_tf32(device: str, *, is_convolution: bool) -> bool:
    backends = torch.backends
    if not hasattr(backends, "fp32_precision"):  # before PyTorch 2.9
        return device != "cpu" and bool((backends.cudnn if is_convolution else backends.cuda.matmul).allow_tf32)
    if device == "cpu":
        settings = backends.mkldnn.conv if is_convolution else backends.mkldnn.matmul
    else:
        settings = backends.cudnn.conv if is_convolution else backends.cuda.matmul
    return bool(settings.fp32_precision == "tf32")
