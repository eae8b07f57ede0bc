"""The ops, and the names of their operands."""

from typing import Literal, get_args

RowOp = Literal["reduce", "scan", "softmax", "layer_norm", "rms_norm", "attention", "unary"]
ConvolutionOp = Literal["conv_forward", "conv_backward_data", "conv_backward_filter"]
Op = Literal["gemm", "syrk", "spmv", "spmm", "spgemm", "modulus", "int_divide", ConvolutionOp, RowOp]

INPUTS: dict[str, tuple[str, ...]] = {
    "gemm": ("a", "b"),
    "syrk": ("a",),
    "spmv": ("a", "x"),
    "spmm": ("a", "b"),
    "spgemm": ("a", "b"),
    "conv_forward": ("x", "filter"),
    "conv_backward_data": ("dy", "filter"),
    "conv_backward_filter": ("x", "dy"),
    "modulus": ("x", "y"),
    "int_divide": ("x", "y"),
    "reduce": ("x",),
    "scan": ("x",),
    "softmax": ("x",),
    "layer_norm": ("x", "weight", "bias"),
    "rms_norm": ("x", "weight"),
    "attention": ("q", "k", "v"),
    "unary": ("x",),
}

# These go by name, in the cases that have them.
FURTHER_OPERANDS = {"gemm": ("a_scale", "b_scale", "bias"), "conv_forward": ("bias",), "attention": ("attn_mask",)}

# The result of these owes nothing to an old value, so their functions get the output only to work in place.
OPS_WITHOUT_BETA = ("spgemm", "modulus", "int_divide", *get_args(RowOp))


def expect_op(op: str) -> None:
    if op not in INPUTS:
        raise ValueError(f"{op!r} is no op; use one of {', '.join(INPUTS)}")
